//! Real and virtual time. Nothing here allocates or locks, even on first use.

use std::ffi::CStr;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use libc::{CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME, CLOCK_THREAD_CPUTIME_ID};

use crate::sys::arch;
use crate::sys::host::clock_nsec;

const MAX_FREQUENCY: &CStr = c"/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq";

static MHZ: AtomicI64 = AtomicI64::new(0);
static TIME_STAMP_MHZ: AtomicI64 = AtomicI64::new(0);

/// Nanoseconds since 1970. Setting the date after the first call does not move it.
#[inline]
pub fn real_nsec() -> i64 {
    static BOOT: AtomicI64 = AtomicI64::new(0);
    let boot = cached(&BOOT, || {
        let (since_boot, date) = paired(CLOCK_MONOTONIC, || clock_nsec(CLOCK_REALTIME));
        date - since_boot
    });
    boot + clock_nsec(CLOCK_MONOTONIC)
}

/// [`real_nsec`] from another origin, for differences.
#[inline(always)]
pub fn monotonic_nsec() -> i64 {
    clock_nsec(CLOCK_MONOTONIC)
}

/// The time-stamp counter or, without one, the time since boot at [`max_mhz`].
#[inline]
pub fn real_cycles() -> i64 {
    match arch::TIME_STAMP {
        Some(time_stamp) => time_stamp(),
        None => cycles_on(CLOCK_MONOTONIC),
    }
}

/// The calling thread's time on a CPU, in user and kernel mode.
#[inline]
pub fn virtual_nsec() -> i64 {
    clock_nsec(CLOCK_THREAD_CPUTIME_ID)
}

/// [`virtual_nsec`] at [`max_mhz`].
pub fn virtual_cycles() -> i64 {
    cycles_on(CLOCK_THREAD_CPUTIME_ID)
}

/// The first CPU's highest clock rate, or a measured rate where the kernel states none.
#[inline]
pub fn max_mhz() -> i64 {
    cached(&MHZ, || {
        match crate::sys::files::number_in_file(MAX_FREQUENCY) {
            Some(khz @ 1000..) => i64::from(khz / 1000),
            _ => measured_mhz().max(1),
        }
    })
}

/// Takes the rate that a counter's page states. On Arm that is the system counter's, and says nothing about the core.
pub fn learn_time_stamp_mhz(mhz: u32) {
    if arch::CPUID.is_some() {
        TIME_STAMP_MHZ.store(mhz.into(), Relaxed);
    }
}

pub(super) fn learnt_time_stamp_mhz() -> Option<u32> {
    Some(TIME_STAMP_MHZ.load(Relaxed) as u32).filter(|&mhz| mhz > 0)
}

/// Spares [`max_mhz`] its measurement, unless it has given an answer already.
pub(super) fn adopt_mhz(mhz: u32) {
    let _ = MHZ.compare_exchange(0, mhz.into(), Relaxed, Relaxed);
}

#[inline]
fn cycles_on(clock: libc::clockid_t) -> i64 {
    // The rate comes first, so that finding it falls outside the caller's interval.
    let mhz = max_mhz();
    let nsec = clock_nsec(clock);
    nsec / 1000 * mhz + nsec % 1000 * mhz / 1000
}

/// The value in `cell`, where 0 means none yet. Racing callers all get the first that was stored.
#[inline]
fn cached(cell: &AtomicI64, find: fn() -> i64) -> i64 {
    #[cold]
    fn fill(cell: &AtomicI64, find: fn() -> i64) -> i64 {
        let found = find();
        (cell.compare_exchange(0, found, Relaxed, Relaxed).err()).unwrap_or(found)
    }
    match cell.load(Relaxed) {
        0 => fill(cell, find),
        value => value,
    }
}

/// A time on `clock` and the value of `other` at that moment, from the least disturbed of a few tries.
fn paired(clock: libc::clockid_t, other: fn() -> i64) -> (i64, i64) {
    let attempt = |_| {
        let (before, value, after) = (clock_nsec(clock), other(), clock_nsec(clock));
        (after - before, before + (after - before) / 2, value)
    };
    let (_, time, value) = (0..4).map(attempt).min().unwrap_or_default();
    (time, value)
}

fn measured_mhz() -> i64 {
    let of_counter = arch::TIME_STAMP.map(mhz_of_counter);
    (of_counter.or_else(|| arch::CALIBRATION_LOOP.map(mhz_of_loop))).unwrap_or_default()
}

/// The rate of the time-stamp counter, which is what a virtual machine's kernel calls its CPU's.
fn mhz_of_counter(time_stamp: fn() -> i64) -> i64 {
    const SPAN_NSEC: i64 = 200_000;
    let (began, first) = paired(CLOCK_MONOTONIC_RAW, time_stamp);
    // The bound on tries matters only where a sandbox has frozen the clock.
    (0..SPAN_NSEC).find(|_| clock_nsec(CLOCK_MONOTONIC_RAW) - began >= SPAN_NSEC);
    let (ended, last) = paired(CLOCK_MONOTONIC_RAW, time_stamp);
    megahertz(last - first, ended - began)
}

/// The rate in the fastest of a few runs.
fn mhz_of_loop(run: fn() -> i64) -> i64 {
    let timed = |_| {
        let (began, cycles) = (clock_nsec(CLOCK_MONOTONIC_RAW), run());
        megahertz(cycles, clock_nsec(CLOCK_MONOTONIC_RAW) - began)
    };
    (0..3).map(timed).max().unwrap_or_default()
}

fn megahertz(cycles: i64, nsec: i64) -> i64 {
    (cycles.saturating_mul(1000).saturating_add(nsec / 2)) / nsec.max(1)
}
