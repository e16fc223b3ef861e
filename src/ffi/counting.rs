//! Running an event set. All of these are safe in a signal handler.

use std::ffi::{c_double, c_int, c_longlong};
use std::slice;

use super::guard::{counted, fail_with, hot};
use super::pointers::{NULL_POINTER, place};
use crate::abi::{PAPI_ECLOST, PAPI_EISRUN, PAPI_OK};
use crate::error::Hot;
use crate::eventset::{self, EventSet, SharedSet, Started, SwitchedOff};
use crate::library;
use crate::machine::clock;

/// Shares a set, and passes it to `call` with the caller's array, which has a place for each event.
#[inline(always)]
unsafe fn with_values<T>(
    handle: c_int,
    values: *mut T,
    call: impl FnOnce(&EventSet, &mut [T]) -> Hot,
) -> c_int {
    hot(|| {
        let set = eventset::share(handle)?;
        if values.is_null() {
            return Err(&NULL_POINTER);
        }
        // SAFETY: the caller's array is not NULL, and has a place for each event.
        call(&set, unsafe {
            slice::from_raw_parts_mut(values, set.event_count())
        })
    })
}

/// Zeroes the set's counts and starts counting on the calling thread.
///
/// `PAPI_read` gives the counts so far, and `PAPI_stop` ends the run.
///
/// # Errors
/// - `PAPI_EISRUN`: the set is running already.
/// - `PAPI_ENOCMP`: the set has no component yet.
/// - `PAPI_EINVAL`: the set has no events.
/// - `PAPI_ECNFLCT`: other sets or programs hold the counters that it needs.
///
/// # Example
/// ```c
/// int set = PAPI_NULL;
/// PAPI_create_eventset(&set);
/// PAPI_add_named_event(set, "perf::TASK-CLOCK");
/// long long nanoseconds;
/// PAPI_start(set);
/// work();
/// PAPI_stop(set, &nanoseconds);
/// assert(nanoseconds > 0);
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_start(EventSet: c_int) -> c_int {
    const REOPEN: c_int = 1;
    let code = hot(|| match eventset::share(EventSet) {
        Ok(set) => Ok(if set.try_start()? == Started::Yes {
            PAPI_OK
        } else {
            REOPEN
        }),
        Err(fault) if fault.code == PAPI_ECLOST => Ok(REOPEN),
        Err(fault) => Err(fault),
    });
    if code == REOPEN {
        start_anew(EventSet)
    } else {
        code
    }
}

#[cold]
#[inline(never)]
fn start_anew(handle: c_int) -> c_int {
    counted(|| {
        eventset::start(handle, || {
            let _section = library::enter();
            library::require_memory()?;
            eventset::reopen(handle)
        })
    })
}

/// Stops counting, and copies the counts to `values` unless it is NULL.
///
/// # Errors
/// - `PAPI_ENOTRUN`: the set is not running.
/// - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_stop(EventSet: c_int, values: *mut c_longlong) -> c_int {
    // Like `PAPI_read`, this needs no stack frame, whose making would be counted.
    match eventset::try_share(EventSet) {
        Some(set) => {
            let off = set.switch_off();
            // SAFETY: the caller's array is passed on.
            unsafe { stop_shared(set, values, off) }
        }
        // SAFETY: the caller's array is passed on.
        None => unsafe { stop_after_waiting(EventSet, values) },
    }
}

#[cold]
#[inline(never)]
unsafe extern "C" fn stop_after_waiting(handle: c_int, values: *mut c_longlong) -> c_int {
    hot(|| match eventset::share(handle) {
        // SAFETY: the caller's array is passed on.
        Ok(set) => Ok(unsafe { stop_shared(set, values, SwitchedOff::default()) }),
        // Only a stopped set is ever held for a change.
        Err(fault) if fault.code == PAPI_EISRUN => Err(&eventset::NOT_RUNNING),
        Err(fault) => Err(fault),
    })
}

#[inline(never)]
#[allow(
    improper_ctypes_definitions,
    reason = "only Rust calls it; the C ABI says that it cannot unwind"
)]
unsafe extern "C" fn stop_shared(
    set: SharedSet,
    values: *mut c_longlong,
    off: SwitchedOff,
) -> c_int {
    let array = |count| match values.is_null() {
        true => &mut [],
        // SAFETY: the caller's array is not NULL, and has a place for each event.
        false => unsafe { slice::from_raw_parts_mut(values, count) },
    };
    hot(move || set.stop_after(off, array))
}

/// Copies the counts to `values`, and keeps counting.
///
/// A stopped set gives the counts at its stop. The call is safe in a signal handler.
///
/// # Errors
/// - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
/// - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// int set = PAPI_NULL;
/// PAPI_create_eventset(&set);
/// PAPI_add_named_event(set, "perf::TASK-CLOCK");
/// long long before, after;
/// PAPI_start(set);
/// PAPI_read(set, &before);
/// work();
/// PAPI_read(set, &after);
/// assert(after > before);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_read(EventSet: c_int, values: *mut c_longlong) -> c_int {
    // This path cannot panic, and calls nothing unless it leaves by a jump, so it needs no stack frame.
    if values.is_null() {
        return fail_for_null(EventSet);
    }
    // SAFETY: the caller's array has a place for each event.
    let array = |count, _| Some(unsafe { slice::from_raw_parts_mut(values, count) });
    match eventset::read_plain(EventSet, array) {
        Some(()) => PAPI_OK,
        // SAFETY: the same array is passed on, and is not NULL.
        None => unsafe { read_sums(EventSet, values) },
    }
}

// `extern "C"` says of the next three that they cannot unwind, so that their callers can jump to them.

#[cold]
#[inline(never)]
extern "C" fn fail_for_null(handle: c_int) -> c_int {
    hot(|| eventset::share(handle).and(Hot::<()>::Err(&NULL_POINTER)))
}

#[inline(never)]
unsafe extern "C" fn read_sums(handle: c_int, values: *mut c_longlong) -> c_int {
    // SAFETY: the caller's array is not NULL, and has a place for each event.
    let array = |count, _| Some(unsafe { slice::from_raw_parts_mut(values, count) });
    match eventset::read_sums(handle, array) {
        Some(()) => PAPI_OK,
        // SAFETY: the same array is passed on.
        None => unsafe { read_through_gate(handle, values) },
    }
}

#[inline(never)]
unsafe extern "C" fn read_through_gate(handle: c_int, values: *mut c_longlong) -> c_int {
    // SAFETY: the caller's array has a place for each event.
    unsafe { with_values(handle, values, EventSet::read) }
}

/// Like `PAPI_read`, and also gives the time of the read, as `PAPI_get_real_cyc` does.
///
/// # Arguments
/// - `cyc`: gets the time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_read_ts(
    EventSet: c_int,
    values: *mut c_longlong,
    cyc: *mut c_longlong,
) -> c_int {
    // SAFETY: `cyc` is NULL or points to the caller's number.
    let (cycles, code) = match unsafe { place(cyc) } {
        // SAFETY: the caller's array is passed on.
        Ok(cycles) => (cycles, unsafe { PAPI_read(EventSet, values) }),
        Err(fault) => return fail_with(fault),
    };
    if code == PAPI_OK {
        *cycles = clock::real_cycles();
    }
    code
}

/// Adds the counts to `values` and zeroes them, losing none in between.
///
/// # Errors
/// - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
/// - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_accum(EventSet: c_int, values: *mut c_longlong) -> c_int {
    // SAFETY: `values` is NULL or has a place for each event.
    unsafe { with_values(EventSet, values, EventSet::accumulate) }
}

/// Zeroes the counts.
///
/// # Errors
/// - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_reset(EventSet: c_int) -> c_int {
    hot(|| eventset::share(EventSet)?.reset())
}

/// Makes the counts carry on from `values`, or sets what a component lets be set.
///
/// # Arguments
/// - `values`: a number for each event, in the order of their adding.
///
/// # Errors
/// - `PAPI_ENOSUPP`: the set holds a reading, such as a temperature, that cannot be written.
/// - `PAPI_EPERM`: this user may not change the setting.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_write(EventSet: c_int, values: *mut c_longlong) -> c_int {
    // SAFETY: `values` is NULL or has a value for each event.
    unsafe { with_values(EventSet, values, |set, values| set.write(values)) }
}

/// Gives `PAPI_STOPPED` or `PAPI_RUNNING`, with the bits of the set's other modes.
///
/// # Arguments
/// - `status`: gets the bits. The others are `PAPI_OVERFLOWING`, `PAPI_PROFILING`, `PAPI_MULTIPLEXING`, `PAPI_ATTACHED`
///   and `PAPI_CPU_ATTACHED`.
///
/// # Errors
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_state(EventSet: c_int, status: *mut c_int) -> c_int {
    hot(|| {
        // SAFETY: `status` is NULL or points to the caller's number.
        let status = unsafe { place(status) }?;
        *status = super::sets::inspect(EventSet)?.state_bits();
        Ok(())
    })
}

/// Gives, for each event, the share of the time since the last start or reset in which it had a counter: from 0 to 1.
/// Below 1, the event's value is an estimate. At 0, nothing of that interval was measured.
///
/// # Arguments
/// - `EventSet`: the handle of an event set.
/// - `coverage`: has a place for each event.
///
/// # Errors
/// - `PAPI_ENOEVST`: no event set has that handle.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPIX_get_coverage(EventSet: c_int, coverage: *mut c_double) -> c_int {
    // SAFETY: `coverage` is NULL or has a place for each event.
    unsafe { with_values(EventSet, coverage, EventSet::coverage) }
}
