//! The functions that libraries call. `include/sde_lib.h` describes each, and what its pointers must be.
//!
//! A NULL handle makes a call succeed and do nothing, so a library need not check whether its events are set up.

use std::cmp::Ordering;
use std::ffi::{CStr, c_char, c_int, c_longlong, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::{ptr, slice};

use crate::counter::{Counter, Mode, Source};
use crate::counting_set::CountingSet;
use crate::foreign::{Callback, Compare, Order, Probe};
use crate::recorder::Recorder;
use crate::registry::Library;
use crate::status::{self, Result, invalid};
use crate::value::{Operation, Type};
use crate::{hook, lock};

type LibraryHandle = Option<&'static Library>;
type CounterHandle = Option<&'static Counter>;

/// An argument that is NULL or a C string. Only C makes one.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> Result<&CStr> {
        if self.0.is_null() {
            return Err(invalid("a name or a description is NULL"));
        }
        // SAFETY: the caller passed a C string, which outlasts the call.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }

    fn bytes(&self) -> Result<&[u8]> {
        self.get().map(CStr::to_bytes)
    }
}

/// # Safety
/// `start` is NULL, or has `size` bytes that outlast the result.
unsafe fn element<'a>(start: *const c_void, size: usize) -> Result<&'a [u8]> {
    if start.is_null() {
        return Err(invalid("the element is NULL"));
    }
    // SAFETY: the caller vouches for the bytes.
    Ok(unsafe { slice::from_raw_parts(start.cast(), size) })
}

fn with<T>(name: &str, handle: Option<T>, body: impl FnOnce(T) -> Result) -> c_int {
    status::code(name, || handle.map_or(Ok(()), body))
}

/// Stores the handle of a new counter, or NULL if none was made.
fn create(
    name: &str,
    library: LibraryHandle,
    result: Option<&mut CounterHandle>,
    make: impl FnOnce(&Library) -> Result<&'static Counter>,
) -> c_int {
    let mut made = None;
    let code = with(name, library, |library| {
        make(library).map(|counter| made = Some(counter))
    });
    if let Some(result) = result {
        *result = made;
    }
    code
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_init(name: Text) -> LibraryHandle {
    status::read_environment();
    hook::find();
    name.bytes().ok().map(Library::named)
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_shutdown(library: LibraryHandle) -> c_int {
    with("papi_sde_shutdown", library, |library| {
        library.shut_down();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_register_counter(
    library: LibraryHandle,
    name: Text,
    mode: c_int,
    kind: c_int,
    variable: *mut c_void,
) -> c_int {
    with("papi_sde_register_counter", library, |library| {
        // SAFETY: the library keeps a variable of this type there until it removes the counter.
        let probe = unsafe { Probe::new(Type::from_c(kind)?, variable, None) }?;
        library.register(
            name.bytes()?,
            Source::Registered(Mode::from_c(mode)?, probe),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_register_counter_cb(
    library: LibraryHandle,
    name: Text,
    mode: c_int,
    kind: c_int,
    callback: Option<Callback>,
    argument: *mut c_void,
) -> c_int {
    with("papi_sde_register_counter_cb", library, |library| {
        let callback = callback.ok_or(invalid("the callback is NULL"))?;
        // SAFETY: the callback takes this argument until the library removes the counter.
        let probe = unsafe { Probe::new(Type::from_c(kind)?, argument, Some(callback)) }?;
        library.register(
            name.bytes()?,
            Source::Registered(Mode::from_c(mode)?, probe),
        );
        Ok(())
    })
}

/// PAPI 6's name for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_register_fp_counter(
    library: LibraryHandle,
    name: Text,
    mode: c_int,
    kind: c_int,
    callback: Option<Callback>,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: both functions ask the same of their arguments.
    unsafe { papi_sde_register_counter_cb(library, name, mode, kind, callback, argument) }
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_unregister_counter(library: LibraryHandle, name: Text) -> c_int {
    with("papi_sde_unregister_counter", library, |library| {
        library.unregister(name.bytes()?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_describe_counter(
    library: LibraryHandle,
    name: Text,
    description: Text,
) -> c_int {
    with("papi_sde_describe_counter", library, |library| {
        let (counter, description) = (library.find(name.bytes()?)?, description.get()?);
        let mut descriptions = lock(&counter.descriptions);
        if descriptions
            .last()
            .is_none_or(|last| **last != *description)
        {
            descriptions.push(description.to_owned());
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_add_counter_to_group(
    library: LibraryHandle,
    name: Text,
    group: Text,
    flags: u32,
) -> c_int {
    with("papi_sde_add_counter_to_group", library, |library| {
        library.add_to_group(name.bytes()?, group.bytes()?, Operation::from_c(flags)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_get_counter_handle(library: LibraryHandle, name: Text) -> CounterHandle {
    library?.find(name.bytes().ok()?).ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_create_counter(
    library: LibraryHandle,
    name: Text,
    mode: c_int,
    result: Option<&mut CounterHandle>,
) -> c_int {
    create("papi_sde_create_counter", library, result, |library| {
        Ok(library.register(name.bytes()?, Source::Created(Mode::from_c(mode)?)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_inc_counter(counter: CounterHandle, increment: c_longlong) -> c_int {
    with("papi_sde_inc_counter", counter, |counter| {
        let before = counter.total()?.fetch_add(increment, Relaxed);
        hook::announce(counter.id, before.wrapping_add(increment));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_reset_counter(counter: CounterHandle) -> c_int {
    with("papi_sde_reset_counter", counter, |counter| {
        counter.total().map(|total| total.store(0, Relaxed))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_create_recorder(
    library: LibraryHandle,
    name: Text,
    size: usize,
    compare: Option<Compare>,
    result: Option<&mut CounterHandle>,
) -> c_int {
    create("papi_sde_create_recorder", library, result, |library| {
        let recorder = Recorder::new(size)?;
        // SAFETY: the size is not 0, and the library's function compares such elements.
        let order = compare.map(|compare| unsafe { Order::new(size, compare) });
        Ok(library.register_recorder(name.bytes()?, recorder, order))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_record(
    counter: CounterHandle,
    size: usize,
    value: *const c_void,
) -> c_int {
    with("papi_sde_record", counter, |counter| {
        // SAFETY: the caller passes that many bytes.
        counter.with_recorder(|recorder| recorder.record(unsafe { element(value, size) }?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_reset_recorder(counter: CounterHandle) -> c_int {
    with("papi_sde_reset_recorder", counter, |counter| {
        counter.with_recorder(|recorder| {
            recorder.clear();
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn papi_sde_create_counting_set(
    library: LibraryHandle,
    name: Text,
    result: Option<&mut CounterHandle>,
) -> c_int {
    create("papi_sde_create_counting_set", library, result, |library| {
        Ok(library.register(name.bytes()?, Source::CountingSet(CountingSet::default())))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_counting_set_insert(
    counter: CounterHandle,
    size: usize,
    key_size: usize,
    start: *const c_void,
    type_id: u32,
) -> c_int {
    with("papi_sde_counting_set_insert", counter, |counter| {
        // SAFETY: the caller passes that many bytes.
        counter.with_set(|set| set.insert(type_id, unsafe { element(start, size) }?, key_size))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn papi_sde_counting_set_remove(
    counter: CounterHandle,
    key_size: usize,
    start: *const c_void,
    type_id: u32,
) -> c_int {
    with("papi_sde_counting_set_remove", counter, |counter| {
        // SAFETY: the caller passes that many bytes.
        let key = unsafe { element(start, key_size) };
        counter.with_set(|set| key.map(|key| set.remove(type_id, key)))
    })
}

macro_rules! comparisons {
    ($($name:ident: $number:ty),*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(left: *const $number, right: *const $number) -> c_int {
            // SAFETY: both point to such numbers.
            let (left, right) = unsafe { (ptr::read_unaligned(left), ptr::read_unaligned(right)) };
            left.partial_cmp(&right).unwrap_or(Ordering::Equal) as c_int
        }
    )*};
}

comparisons! {
    papi_sde_compare_long_long: i64,
    papi_sde_compare_int: i32,
    papi_sde_compare_double: f64,
    papi_sde_compare_float: f32
}
