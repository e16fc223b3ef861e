//! Threads, their private pointers, and locks.

use std::ffi::{c_int, c_ulong, c_void};
use std::sync::atomic::Ordering::Relaxed;

use super::guard::{cold, fail_with, hot};
use super::pointers::{array, place};
use crate::abi::{
    PAPI_EINVAL, PAPI_EMISC, PAPI_THREAD_LEVEL_INITED, PAPI_TLS_ALL_THREADS, PAPI_TLS_NUM,
    PAPI_all_thr_spec_t,
};
use crate::error::{Fault, Hot, Result};
use crate::eventset::threads::{self, ID_FUNCTION};
use crate::library::{self, locks};

static NO_ID_FUNCTION: Fault = Fault::new(
    PAPI_EMISC,
    c"Threads have no ids until PAPI_thread_init has been called.",
);
static NO_SUCH_TAG: Fault = Fault::new(
    PAPI_EINVAL,
    c"The tags are PAPI_USR1_TLS and PAPI_USR2_TLS.",
);

/// Gives the library a function, such as `pthread_self`, that names the calling thread. Counting works without it.
///
/// # Arguments
/// - `id_fn`: gives a number that no other living thread has.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_thread_init(id_fn: Option<extern "C" fn() -> c_ulong>) -> c_int {
    cold(|| {
        library::require_initialised()?;
        ID_FUNCTION.set(id_fn);
        library::initialise(PAPI_THREAD_LEVEL_INITED);
        threads::register()
    })
}

/// Returns what the function of `PAPI_thread_init` does, or `PAPI_EMISC` without one.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_thread_id() -> c_ulong {
    ID_FUNCTION
        .call()
        .unwrap_or_else(|| fail_with(&NO_ID_FUNCTION) as c_ulong)
}

/// Adds the calling thread to the list of threads. Creating an event set does that too.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_register_thread() -> c_int {
    cold(|| {
        library::require_initialised()?;
        threads::register()
    })
}

/// Takes the calling thread off the list, and destroys its event sets.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_unregister_thread() -> c_int {
    cold(|| {
        library::require_initialised()?;
        crate::eventset::unregister_thread();
        Ok(())
    })
}

/// Copies up to `*number` ids of registered threads, and sets `*number` to how many it copied. With NULL for `tids`
/// it only counts them.
///
/// # Arguments
/// - `tids`: gets the ids, as `PAPI_thread_id` gives them.
/// - `number`: the address of the array's length.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_list_threads(tids: *mut c_ulong, number: *mut c_int) -> c_int {
    cold(|| {
        library::require_initialised()?;
        // SAFETY: `number` is NULL or points to an `int`, and `tids` is NULL or has that many elements.
        unsafe { list(tids, std::ptr::null_mut(), 0, place(number)?) }
    })
}

/// Fills whichever of the two arrays are not NULL.
unsafe fn list(
    ids: *mut c_ulong,
    pointers: *mut *mut c_void,
    tag: usize,
    number: &mut c_int,
) -> Result<()> {
    let mut listed = threads::listed();
    if !ids.is_null() {
        // SAFETY: `ids` has `*number` elements.
        unsafe { array(ids, *number) }?
            .iter_mut()
            .zip(&listed)
            .for_each(|(id, thread)| *id = thread.id());
    }
    if !pointers.is_null() {
        // SAFETY: `pointers` has `*number` elements.
        let pointers = unsafe { array(pointers, *number) }?.iter_mut();
        pointers
            .zip(&listed)
            .for_each(|(pointer, thread)| *pointer = thread.specific[tag].load(Relaxed));
    }
    if !ids.is_null() || !pointers.is_null() {
        listed.truncate(*number as usize);
    }
    *number = listed.len() as c_int;
    Ok(())
}

fn checked_tag(tag: c_int) -> Hot<usize> {
    library::require_initialised()?;
    if (0..PAPI_TLS_NUM).contains(&tag) {
        Ok(tag as usize)
    } else {
        Err(&NO_SUCH_TAG)
    }
}

/// Stores a pointer for the calling thread.
///
/// # Arguments
/// - `tag`: `PAPI_USR1_TLS` or `PAPI_USR2_TLS`.
/// - `ptr`: any pointer. `PAPI_get_thr_specific` gives it back.
///
/// # Errors
/// - `PAPI_EINVAL`: the tag is another.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_thr_specific(tag: c_int, ptr: *mut c_void) -> c_int {
    cold(|| {
        let tag = checked_tag(tag)?;
        threads::current().map(|thread| thread.specific[tag].store(ptr, Relaxed))
    })
}

/// Gives the calling thread's pointer, or NULL. With `PAPI_TLS_ALL_THREADS` in the tag, `ptr` is a
/// `PAPI_all_thr_spec_t`, and gets every thread's.
///
/// # Arguments
/// - `tag`: `PAPI_USR1_TLS` or `PAPI_USR2_TLS`.
/// - `ptr`: gets what `PAPI_set_thr_specific` stored.
///
/// # Errors
/// - `PAPI_EINVAL`: the tag is another.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_thr_specific(tag: c_int, ptr: *mut *mut c_void) -> c_int {
    if tag > 0 && tag & PAPI_TLS_ALL_THREADS != 0 {
        return cold(|| {
            let tag = checked_tag(tag & !PAPI_TLS_ALL_THREADS)?;
            // SAFETY: with this tag, `ptr` is NULL or a `PAPI_all_thr_spec_t` whose arrays have `num` elements.
            unsafe {
                let all = place(ptr.cast::<PAPI_all_thr_spec_t>())?;
                list(all.id, all.data, tag, &mut all.num)
            }
        });
    }
    hot(|| {
        let tag = checked_tag(tag)?;
        // SAFETY: `ptr` is NULL or points to the caller's pointer.
        *unsafe { place(ptr) }? =
            threads::with_current(|thread| thread.specific[tag].load(Relaxed))
                .unwrap_or(std::ptr::null_mut());
        Ok(())
    })
}

/// Takes `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`. They are not recursive.
///
/// # Arguments
/// - `lock`: `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`.
///
/// # Errors
/// - `PAPI_EINVAL`: the lock is another.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_lock(lock: c_int) -> c_int {
    hot(|| locks::acquire(lock))
}

/// Releases a lock.
///
/// # Arguments
/// - `lock`: `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`.
///
/// # Errors
/// - `PAPI_EINVAL`: the lock is another.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_unlock(lock: c_int) -> c_int {
    hot(|| locks::release(lock))
}
