//! Named regions. None of these needs `PAPI_library_init`.
//!
//! They use the lean guard, and enter a critical section themselves when they have more to do than read and record.

use std::ffi::{CStr, c_char, c_int};

use super::guard::hot;
use super::pointers::{NULL_POINTER, bytes};
use crate::error::Hot;
use crate::highlevel::regions::{self, GivenName};

const NAME_LIMIT: usize = 1 << 16;

/// A C string that is measured only if it is not the expected one.
#[derive(Clone, Copy)]
struct CName(*const c_char);

impl CName {
    /// # Safety
    /// The pointer is NULL, or a C string that outlasts the result and what is borrowed from it.
    #[inline(always)]
    unsafe fn new(pointer: *const c_char) -> Hot<Self> {
        if pointer.is_null() {
            Err(&NULL_POINTER)
        } else {
            Ok(Self(pointer))
        }
    }
}

impl GivenName for CName {
    const IS_TERMINATED: bool = true;

    #[inline(always)]
    fn address(self) -> usize {
        self.0.addr()
    }

    #[inline(always)]
    fn is(self, known: &CStr) -> bool {
        // SAFETY: both are C strings.
        unsafe { libc::strcmp(self.0, known.as_ptr()) == 0 }
    }

    fn bytes<'a>(self) -> Hot<&'a [u8]> {
        // SAFETY: `new` was promised a C string that lasts.
        unsafe { bytes(self.0, NAME_LIMIT) }
    }
}

/// Begins a region on this thread. It counts the events in `PAPI_EVENTS`, and is reported when the process exits.
///
/// It needs no `PAPI_library_init`. `PAPI_hl_region_end` ends the region, and `papi report` reads the reports.
///
/// # Arguments
/// - `region`: its name. Regions may nest and repeat.
///
/// # Errors
/// - `PAPI_ENOMEM`: there is no memory for another region.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// PAPI_hl_region_begin("solve");
/// work();
/// assert(PAPI_hl_region_end("solve") == PAPI_OK);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_region_begin(region: *const c_char) -> c_int {
    // SAFETY: the caller passes a C string or NULL.
    hot(|| regions::begin(unsafe { CName::new(region) }?))
}

/// Records the counts so far of an open region.
///
/// # Arguments
/// - `region`: its name.
///
/// # Errors
/// - `PAPI_EINVAL`: this thread has no open region of that name.
/// - `PAPI_EMISC`: this thread has not begun any region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_read(region: *const c_char) -> c_int {
    // SAFETY: the caller passes a C string or NULL.
    hot(|| regions::read(unsafe { CName::new(region) }?))
}

/// Ends this thread's innermost open region of that name.
///
/// # Arguments
/// - `region`: its name.
///
/// # Errors
/// - `PAPI_EINVAL`: this thread has no open region of that name.
/// - `PAPI_EMISC`: this thread has not begun any region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_region_end(region: *const c_char) -> c_int {
    // SAFETY: the caller passes a C string or NULL.
    hot(|| regions::end(unsafe { CName::new(region) }?))
}

/// Frees the counters that this thread's regions use, until the next one begins. Call it outside regions.
///
/// # Errors
/// - `PAPI_ENOEVNT`: this thread is not counting for regions.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_hl_stop() -> c_int {
    hot(regions::stop)
}
