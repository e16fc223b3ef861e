//! What the architectures share whose counters are read only by system call.

use std::sync::atomic::{AtomicU64, Ordering};

use perf_event_open_sys::bindings::perf_event_mmap_page;

/// Whether [`read_counter`] can succeed.
pub const READS_COUNTERS: bool = false;

/// No counter is read from user space, so `config1` needs nothing.
pub const USER_READ_CONFIG1: u64 = 0;

/// Their timers run far slower than their cores.
pub const TIME_STAMP: Option<fn() -> i64> = None;

/// Only x86 has the instruction.
pub const CPUID: Option<fn(u32, u32) -> [u32; 4]> = None;

/// Always -1, as for an event that is not on a counter, so that the caller asks the kernel.
///
/// # Safety
/// As on the other architectures: the page must be mapped, and its event must count this thread.
#[inline(always)]
pub unsafe fn read_counter(_page: *const perf_event_mmap_page) -> i64 {
    -1
}

/// Adds one, with acquire ordering, and returns the sum.
#[inline(always)]
pub fn increment(word: &AtomicU64) -> u64 {
    word.fetch_add(1, Ordering::Acquire).wrapping_add(1)
}

/// Subtracts one, with release ordering.
#[inline(always)]
pub fn decrement(word: &AtomicU64) {
    word.fetch_sub(1, Ordering::Release);
}

/// Only the kernel knows the number of counters.
pub fn hardware_counters() -> Option<usize> {
    None
}

/// Gives 0, as outside Valgrind: the emulator does not run here.
///
/// # Safety
/// As on the other architectures: the arguments must be valid for the request.
pub unsafe fn valgrind_request(_request: &[usize; 6]) -> usize {
    0
}
