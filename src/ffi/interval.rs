//! The interval timer and the multiplexing interval that options set.

use std::ffi::c_int;

use crate::abi::PAPI_itimer_option_t;
use crate::sys::lock::Lock;

/// The library uses no interval timer, but programs set one and expect to read it back.
pub(super) static TIMER: Lock<PAPI_itimer_option_t> = Lock::new(PAPI_itimer_option_t {
    itimer_num: libc::ITIMER_PROF,
    itimer_sig: libc::SIGPROF,
    ns: 10_000_000,
    flags: 0,
});

pub(super) fn multiplex_ns() -> c_int {
    TIMER.lock().ns
}
