//! PAPI 5's counter calls, and the rates. Each thread has its own, and none needs `PAPI_library_init`.

use std::ffi::{c_float, c_int, c_longlong};

use super::guard::{cold, counted};
use super::pointers::{array, place};
use crate::abi::{PAPI_FP_INS, PAPI_FP_OPS};
use crate::error::Result;
use crate::highlevel::counters;
use crate::highlevel::rates::{self, Measurement, Rate};

/// Returns how many hardware events can be counted at once: 0 without a PMU.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_num_counters() -> c_int {
    cold(counters::count)
}

/// Starts counting these events from zero.
///
/// # Arguments
/// - `events`: their codes.
/// - `array_len`: how many there are.
///
/// # Errors
/// - `PAPI_EINVAL`: this thread has counters or a rate running.
/// - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
/// - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
/// - `PAPI_EPERM`: this user may not count it.
///
/// # Example
/// ```c
/// int event;
/// long long nanoseconds;
/// PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
/// PAPI_start_counters(&event, 1);
/// work();
/// assert(PAPI_stop_counters(&nanoseconds, 1) == PAPI_OK);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_start_counters(events: *mut c_int, array_len: c_int) -> c_int {
    // SAFETY: `events` is NULL or has `array_len` codes.
    counted(|| counters::start(unsafe { array(events, array_len) }?))
}

/// Copies the counts, zeroes them, and keeps counting.
///
/// # Arguments
/// - `array_len`: the length of `values`.
///
/// # Errors
/// - `PAPI_EINVAL`: the array is too short, or this thread has not called `PAPI_start_counters`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_read_counters(values: *mut c_longlong, array_len: c_int) -> c_int {
    // SAFETY: `values` is NULL or has `array_len` elements.
    counted(|| counters::read(unsafe { array(values, array_len) }?))
}

/// Adds the counts to `values`, zeroes them, and keeps counting.
///
/// # Arguments
/// - `array_len`: the length of `values`.
///
/// # Errors
/// - `PAPI_EINVAL`: the array is too short, or this thread has not called `PAPI_start_counters`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_accum_counters(values: *mut c_longlong, array_len: c_int) -> c_int {
    // SAFETY: `values` is NULL or has `array_len` elements.
    counted(|| counters::accumulate(unsafe { array(values, array_len) }?))
}

/// Copies the counts and stops. It also ends a rate, and then ignores its arguments.
///
/// # Arguments
/// - `array_len`: the length of `values`.
///
/// # Errors
/// - `PAPI_ENOTRUN`: this thread has no counters or rate running.
/// - `PAPI_EINVAL`: the array is too short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_stop_counters(values: *mut c_longlong, array_len: c_int) -> c_int {
    // SAFETY: `values` is NULL or has `array_len` elements.
    counted(|| counters::stop(unsafe { array(values, array_len) }.unwrap_or_default()))
}

/// Checks every pointer before the counters are touched.
unsafe fn measure(
    rate: Rate,
    real: *mut c_float,
    cpu: *mut c_float,
    count: *mut c_longlong,
    ratio: *mut c_float,
) -> Result<Measurement> {
    // SAFETY: each pointer is checked for NULL before it is written, and points to a variable of its type. Programs
    // pass one variable for all the results that they ignore, so no two references are held at once.
    unsafe {
        [real, cpu, ratio]
            .into_iter()
            .try_for_each(|pointer| place(pointer).map(drop))?;
        place(count)?;
        let measured = rates::measure(rate)?;
        (*real, *cpu, *count, *ratio) = (
            measured.real_seconds,
            measured.cpu_seconds,
            measured.count,
            measured.rate,
        );
        Ok(measured)
    }
}

unsafe fn simple(
    rate: Rate,
    real: *mut c_float,
    cpu: *mut c_float,
    count: *mut c_longlong,
    ratio: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `measure` needs.
    counted(|| unsafe { measure(rate, real, cpu, count, ratio) }.map(drop))
}

/// Gives real seconds, CPU seconds and `PAPI_FP_OPS` since the first call, and MFLOPS since the previous one.
///
/// The first call starts the counters, and gives zeroes. `PAPI_stop_counters` ends the rate.
///
/// # Arguments
/// - `rtime`: gets the real seconds.
/// - `ptime`: gets the thread's CPU seconds.
/// - `flpops`: gets the count.
/// - `mflops`: gets the rate.
///
/// # Errors
/// - `PAPI_ENOEVNT`: this machine cannot count the event.
/// - `PAPI_EINVAL`: the thread has counters or another rate running.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_flops(
    rtime: *mut c_float,
    ptime: *mut c_float,
    flpops: *mut c_longlong,
    mflops: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `simple` needs.
    unsafe { simple(Rate::Papi5(PAPI_FP_OPS), rtime, ptime, flpops, mflops) }
}

/// Like `PAPI_flops`, for `PAPI_FP_INS`.
///
/// # Arguments
/// - `flpins`: gets the count.
/// - `mflips`: gets the count in millions for each CPU second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_flips(
    rtime: *mut c_float,
    ptime: *mut c_float,
    flpins: *mut c_longlong,
    mflips: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `simple` needs.
    unsafe { simple(Rate::Papi5(PAPI_FP_INS), rtime, ptime, flpins, mflips) }
}

/// Gives the times, count and rate of `PAPI_FP_OPS`, `PAPI_SP_OPS` or `PAPI_DP_OPS` since the previous call.
///
/// The first call starts the counters, and gives zeroes.
///
/// # Arguments
/// - `event`: the preset to count.
/// - `rtime`: gets the real seconds.
/// - `ptime`: gets the thread's CPU seconds.
/// - `flpops`: gets the count.
/// - `mflops`: gets the count in millions for each CPU second.
///
/// # Errors
/// - `PAPI_ENOEVNT`: this machine cannot count the event.
/// - `PAPI_EINVAL`: the thread has called `PAPI_start_counters`, or the event is not one that the call takes.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// float real, cpu, mflops;
/// long long count;
/// if (PAPI_flops_rate(PAPI_DP_OPS, &real, &cpu, &count, &mflops) == PAPI_OK) {
///     work();
///     PAPI_flops_rate(PAPI_DP_OPS, &real, &cpu, &count, &mflops);
///     printf("%.0f MFLOPS\n", mflops);
///     PAPI_rate_stop();
/// }
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_flops_rate(
    event: c_int,
    rtime: *mut c_float,
    ptime: *mut c_float,
    flpops: *mut c_longlong,
    mflops: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `simple` needs.
    unsafe { simple(Rate::Operations(event), rtime, ptime, flpops, mflops) }
}

/// Like `PAPI_flops_rate`, for `PAPI_FP_INS`, `PAPI_VEC_SP` or `PAPI_VEC_DP`.
///
/// # Arguments
/// - `flpins`: gets the count.
/// - `mflips`: gets the count in millions for each CPU second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_flips_rate(
    event: c_int,
    rtime: *mut c_float,
    ptime: *mut c_float,
    flpins: *mut c_longlong,
    mflips: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `simple` needs.
    unsafe { simple(Rate::Instructions(event), rtime, ptime, flpins, mflips) }
}

/// Gives the times, instructions and instructions per cycle since the previous call. Programs built for PAPI 5 get
/// the times and instructions since the first call.
///
/// The first call starts the counters, and gives zeroes.
///
/// # Arguments
/// - `rtime`: gets the real seconds.
/// - `ptime`: gets the thread's CPU seconds.
/// - `ins`: gets the instructions.
/// - `ipc`: gets the instructions for each cycle.
///
/// # Errors
/// - `PAPI_ENOEVNT`: this machine cannot count the event.
/// - `PAPI_EINVAL`: the thread has called `PAPI_start_counters`.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_ipc(
    rtime: *mut c_float,
    ptime: *mut c_float,
    ins: *mut c_longlong,
    ipc: *mut c_float,
) -> c_int {
    // SAFETY: each pointer is NULL or points to a variable of its type, which is what `simple` needs.
    unsafe { simple(Rate::InstructionsPerCycle, rtime, ptime, ins, ipc) }
}

/// Like `PAPI_ipc`, for any event (0 is `PAPI_TOT_INS`), with reference and core cycles. `*ref` is 0 on a CPU that
/// cannot count `PAPI_REF_CYC`.
///
/// # Arguments
/// - `event`: the code of the event.
/// - `ref`: gets the reference cycles.
/// - `core`: gets the core's cycles.
/// - `evt`: gets the event's count.
/// - `epc`: gets the events for each core cycle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_epc(
    event: c_int,
    rtime: *mut c_float,
    ptime: *mut c_float,
    r#ref: *mut c_longlong,
    core: *mut c_longlong,
    evt: *mut c_longlong,
    epc: *mut c_float,
) -> c_int {
    // SAFETY: `ref` and `core` are checked for NULL before they are written, and `measure` checks the others.
    counted(|| unsafe {
        [r#ref, core]
            .into_iter()
            .try_for_each(|pointer| place(pointer).map(drop))?;
        let measured = measure(Rate::EventsPerCycle(event), rtime, ptime, evt, epc)?;
        (*r#ref, *core) = (measured.reference_cycles, measured.cycles);
        Ok(())
    })
}

/// Ends the calling thread's rate, and frees its counters.
///
/// # Errors
/// - `PAPI_ENOEVNT`: this thread has no rate running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_rate_stop() -> c_int {
    counted(rates::stop)
}
