//! Starting and shutting down the library, and its errors.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use super::guard::{cold, freeing};
use crate::abi::{PAPI_LOW_LEVEL_INITED, PAPI_OK};
use crate::error::Result;
use crate::eventset::threads;
use crate::library::{self, debug, version};
use crate::sys::last_error;
use crate::sys::signal::write_stderr;

/// Starts the library. Pass `PAPI_VER_CURRENT`; any release's from 5.2 to 7.3 works. Returns its argument.
///
/// Call it before the other functions, as the examples in their pages assume. It may be called again.
///
/// # Arguments
/// - `version`: the release that the program was compiled for.
///
/// # Errors
/// - `PAPI_EINVAL`: the version is not that of such a release.
///
/// # Example
/// ```c
/// if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
///     PAPI_perror("PAPI_library_init");
///     exit(1);
/// }
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_library_init(version: c_int) -> c_int {
    cold(|| {
        version::announce(version)?;
        threads::current()?;
        library::initialise(PAPI_LOW_LEVEL_INITED);
        Ok(version)
    })
}

/// Returns `PAPI_NOT_INITED`, or the `_INITED` bits of how the library was started.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_is_initialized() -> c_int {
    library::level()
}

/// Stops and destroys every event set. The library can be started again afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_shutdown() {
    freeing(|| {
        library::shut_down();
        Result::Ok(())
    });
}

/// Chooses what a failing call does: nothing more (`PAPI_QUIET`), write to stderr, or write to stderr and exit.
///
/// # Arguments
/// - `level`: `PAPI_QUIET`, `PAPI_VERB_ECONT` or `PAPI_VERB_ESTOP`.
///
/// # Errors
/// - `PAPI_EINVAL`: the level is another.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_debug(level: c_int) -> c_int {
    cold(|| debug::set_level(level))
}

/// Returns the fixed text of an error code, or NULL for a number that is none. Do not change or free it.
///
/// # Arguments
/// - `code`: what a call returned. `PAPIX_last_error` gives the cause.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_strerror(code: c_int) -> *mut c_char {
    library::messages::text(code).map_or(ptr::null_mut(), |text| text.as_ptr().cast_mut())
}

/// Writes `msg` and the calling thread's last error to stderr, and on a second line its cause and remedy.
///
/// # Arguments
/// - `msg`: what to write first, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_perror(msg: *const c_char) {
    let (code, detail) = last_error::last();
    let [message, detail] = [msg, detail].map(|text| {
        if text.is_null() {
            &[]
        } else {
            // SAFETY: `msg` is a C string, as it is not NULL. The detail lasts until this thread's next failure.
            unsafe { CStr::from_ptr(text) }.to_bytes()
        }
    });
    let text = library::messages::text(code).unwrap_or_default().to_bytes();
    write_stderr([message, if message.is_empty() { b"" } else { b": " }, text]);
    if code != PAPI_OK {
        write_stderr([b"  ", detail, b""]);
    }
}

/// Returns the cause of the calling thread's last failure, and what would fix it, or "" if no call has failed.
/// The text lasts until that thread's next failure.
///
/// # Example
/// ```c
/// if (PAPI_query_named_event("PAPI_TOT_ISN") != PAPI_OK)
///     puts(PAPIX_last_error());
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPIX_last_error() -> *const c_char {
    last_error::last().1
}
