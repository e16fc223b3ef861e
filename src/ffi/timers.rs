//! The timers. They cannot fail, work before init and are safe in a signal handler.

use std::ffi::c_longlong;

use crate::machine::clock;

/// Elapsed time in cycles, from an arbitrary start.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_real_cyc() -> c_longlong {
    clock::real_cycles()
}

/// Nanoseconds since 1970. It never decreases.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_real_nsec() -> c_longlong {
    clock::real_nsec()
}

/// Microseconds since 1970. It never decreases.
///
/// # Example
/// ```c
/// long long start = PAPI_get_real_usec();
/// work();
/// printf("%lld us\n", PAPI_get_real_usec() - start);
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_real_usec() -> c_longlong {
    clock::real_nsec() / 1000
}

/// The calling thread's CPU time, in cycles at `cpu_max_mhz`.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_virt_cyc() -> c_longlong {
    clock::virtual_cycles()
}

/// The calling thread's CPU time, in nanoseconds.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_virt_nsec() -> c_longlong {
    clock::virtual_nsec()
}

/// The calling thread's CPU time, in microseconds.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_virt_usec() -> c_longlong {
    clock::virtual_nsec() / 1000
}
