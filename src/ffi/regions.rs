//! Named regions. None of these needs `PAPI_library_init`.
//!
//! They use the lean guard, and raise the fork barrier themselves when they have more to do than read and record.

use std::ffi::{c_char, c_int};

use super::guard::hot;
use super::pointers::bytes;
use crate::highlevel::regions;

const NAME_LIMIT: usize = 1 << 16;

/// Begins a region on this thread. It counts the events in `PAPI_EVENTS`, and is reported when the process exits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_region_begin(region: *const c_char) -> c_int {
    // SAFETY: `region` is NULL or a C string.
    hot(|| regions::begin(unsafe { bytes(region, NAME_LIMIT) }?))
}

/// Records the counts so far of an open region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_read(region: *const c_char) -> c_int {
    // SAFETY: `region` is NULL or a C string.
    hot(|| regions::read(unsafe { bytes(region, NAME_LIMIT) }?))
}

/// Ends this thread's innermost open region of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_hl_region_end(region: *const c_char) -> c_int {
    // SAFETY: `region` is NULL or a C string.
    hot(|| regions::end(unsafe { bytes(region, NAME_LIMIT) }?))
}

/// Frees the counters that this thread's regions use, until the next one begins. Call it outside regions.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_hl_stop() -> c_int {
    hot(regions::stop)
}
