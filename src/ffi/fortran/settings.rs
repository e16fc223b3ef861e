//! Starting the library, threads, and options.

use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::arguments::*;
use crate::abi::*;
use crate::error::Error;
use crate::ffi::components::*;
use crate::ffi::guard::{cold, fail};
use crate::ffi::options::{PAPI_get_opt, PAPI_set_opt};
use crate::ffi::startup::*;
use crate::ffi::threads::*;
use crate::library;

/// `PAPIF_set_inherit` takes no event set, so it sets a default, as `PAPIF_set_domain` does.
static NEW_SETS_INHERIT: AtomicBool = AtomicBool::new(false);

pub fn apply_inheritance(eventset: Int) -> Int {
    if !NEW_SETS_INHERIT.load(Relaxed) {
        return PAPI_OK;
    }
    let mut option = PAPI_inherit_option_t {
        eventset,
        inherit: PAPI_INHERIT_ALL,
    };
    // SAFETY: `option` has the layout of the union's member for this option, and outlives the call.
    unsafe { PAPI_set_opt(PAPI_INHERIT, (&raw mut option).cast()) }
}

/// Gets a domain or a granularity: the default or an event set's, whichever of the two options `mode` is.
fn get_scope(eventset: Int, scope: IntVariable, mode: Int, [default, own]: [Int; 2]) -> Int {
    // The option for a granularity has the same layout.
    let mut option = PAPI_domain_option_t {
        def_cidx: 0,
        eventset,
        domain: 0,
    };
    if mode != default && mode != own {
        return fail(&Error::invalid(
            "The mode is PAPI_DEFDOM or PAPI_DOMAIN for a domain, and PAPI_DEFGRN or PAPI_GRANUL for a granularity.",
        ));
    }
    // SAFETY: `option` has the layout of the union's member for this option, and outlives the call.
    let answer = unsafe { PAPI_get_opt(mode, (&raw mut option).cast()) };
    if answer < PAPI_OK {
        return answer;
    }
    scope.set(if mode == own { option.domain } else { answer });
    PAPI_OK
}

routines! {
    /// # Arguments
    /// - `check`: set it to `PAPI_VER_CURRENT`. It keeps that value, or gets a negative error code.
    fn library_init as LIBRARY_INIT(check: IntVariable) { check.set(PAPI_library_init(check.get())) }
    /// Tells whether the library has been started.
    ///
    /// # Arguments
    /// - `level`: gets `PAPI_NOT_INITED`, or the `_INITED` bits of how it was started.
    fn is_initialized as IS_INITIALIZED() -> level: Int { PAPI_is_initialized() }
    fn shutdown as SHUTDOWN() {
        NEW_SETS_INHERIT.store(false, Relaxed);
        PAPI_shutdown()
    }
    /// # Arguments
    /// - `level`: `PAPI_QUIET`, `PAPI_VERB_ECONT` or `PAPI_VERB_ESTOP`.
    fn set_debug as SET_DEBUG(level: Int) -> check: Int { PAPI_set_debug(level) }
    /// Writes a message and the calling thread's last error to stderr.
    ///
    /// # Arguments
    /// - `message`: what to write first.
    fn perror as PERROR(message: Text) where length { message.pass(length, PAPI_perror) }

    /// Gives the library a function that names the calling thread.
    ///
    /// # Arguments
    /// - `id_function`: a function without arguments, such as `omp_get_thread_num`.
    fn thread_init as THREAD_INIT(id_function: IdFunction) -> check: Int { PAPI_thread_init(id_function) }
    /// Gives the calling thread's id.
    ///
    /// # Arguments
    /// - `id`: gets the result of the function that `PAPIF_thread_init` was given.
    fn thread_id as THREAD_ID() -> id: Long { PAPI_thread_id() as Long }
    fn register_thread as REGISTER_THREAD() -> check: Int { PAPI_register_thread() }
    fn unregister_thread as UNREGISTER_THREAD() -> check: Int { PAPI_unregister_thread() }
    // The only spelling before PAPI 5.6.
    /// The spelling of `PAPIF_unregister_thread` before PAPI 5.6.
    ///
    /// # Errors
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn unregster_thread as UNREGSTER_THREAD() -> check: Int { PAPI_unregister_thread() }
    fn lock as LOCK(lock: Int) -> check: Int { PAPI_lock(lock) }
    fn unlock as UNLOCK or unlock(lock: Int) -> check: Int { PAPI_unlock(lock) }

    /// Gives how many hardware events can be counted at once.
    ///
    /// # Arguments
    /// - `number`: gets that, or a negative error code.
    fn num_hwctrs as NUM_HWCTRS or num_hwctrs() -> number: Int { PAPI_num_hwctrs() }
    /// Gives how many events a component can count at once.
    ///
    /// # Arguments
    /// - `number`: gets that, or a negative error code.
    fn num_cmp_hwctrs as NUM_CMP_HWCTRS or num_cmp_hwctrs(component: Int) -> number: Int {
        PAPI_num_cmp_hwctrs(component)
    }
    /// Gives the processor's highest clock rate.
    ///
    /// # Arguments
    /// - `mhz`: gets it in MHz, or a negative error code.
    fn get_clockrate as GET_CLOCKRATE() -> mhz: Int { PAPI_get_opt(PAPI_CLOCKRATE, ptr::null_mut()) }
    /// Gives the name of the variable that preloads a library.
    ///
    /// # Arguments
    /// - `variable`: gets the name, which is `LD_PRELOAD`.
    ///
    /// # Errors
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn get_preload as GET_PRELOAD(variable: TextVariable) -> check: Int where length {
        let mut preload: PAPI_preload_info_t = std::mem::zeroed();
        let check = PAPI_get_opt(PAPI_PRELOAD, (&raw mut preload).cast());
        if check == PAPI_OK {
            variable.assign_c(length, preload.lib_preload_env.as_ptr());
        }
        check
    }

    fn set_domain as SET_DOMAIN(domain: Int) -> check: Int { PAPI_set_domain(domain) }
    fn set_cmp_domain as SET_CMP_DOMAIN(domain: Int, component: Int) -> check: Int {
        PAPI_set_cmp_domain(domain, component)
    }
    /// Sets the domain of one stopped event set.
    ///
    /// # Errors
    /// - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
    /// - `PAPI_EISRUN`: the set is running.
    fn set_event_domain as SET_EVENT_DOMAIN(event_set: Int, domain: Int) -> check: Int {
        let mut option = PAPI_domain_option_t { def_cidx: 0, eventset: event_set, domain };
        PAPI_set_opt(PAPI_DOMAIN, (&raw mut option).cast())
    }
    /// Gives the default domain, or that of an event set.
    ///
    /// # Arguments
    /// - `domain`: gets it.
    /// - `mode`: `PAPI_DEFDOM` for the default, or `PAPI_DOMAIN` for the set's.
    ///
    /// # Errors
    /// - `PAPI_EINVAL`: the mode is another.
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn get_domain as GET_DOMAIN(event_set: Int, domain: IntVariable, mode: Int) -> check: Int {
        get_scope(event_set, domain, mode, [PAPI_DEFDOM, PAPI_DOMAIN])
    }
    fn set_granularity as SET_GRANULARITY(granularity: Int) -> check: Int { PAPI_set_granularity(granularity) }
    fn set_cmp_granularity as SET_CMP_GRANULARITY(granularity: Int, component: Int) -> check: Int {
        PAPI_set_cmp_granularity(granularity, component)
    }
    /// Gives the default granularity, or that of an event set.
    ///
    /// # Arguments
    /// - `granularity`: gets it.
    /// - `mode`: `PAPI_DEFGRN` for the default, or `PAPI_GRANUL` for the set's.
    ///
    /// # Errors
    /// - `PAPI_EINVAL`: the mode is another.
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn get_granularity as GET_GRANULARITY(event_set: Int, granularity: IntVariable, mode: Int) -> check: Int {
        get_scope(event_set, granularity, mode, [PAPI_DEFGRN, PAPI_GRANUL])
    }
    /// Chooses whether the sets that Fortran creates from now on also count child threads and processes.
    ///
    /// # Arguments
    /// - `inherit`: `PAPI_INHERIT_ALL` or `PAPI_INHERIT_NONE`.
    ///
    /// # Errors
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn set_inherit as SET_INHERIT(inherit: Int) -> check: Int {
        cold(|| {
            library::require_initialised()?;
            NEW_SETS_INHERIT.store(inherit != PAPI_INHERIT_NONE, Relaxed);
            Ok(())
        })
    }
}
