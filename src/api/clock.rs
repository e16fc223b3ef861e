//! PAPI's timers. They cannot fail, and are safe in a signal handler.
//!
//! ```
//! let before = papi::clock::thread_time();
//! while papi::clock::thread_time() == before {}
//! assert!(papi::clock::thread_time() > before);
//! ```

use std::time::Duration;

use crate::machine::clock;

/// Elapsed time in cycles of a clock with a constant rate, from an arbitrary start.
#[inline]
pub fn real_cycles() -> i64 {
    clock::real_cycles()
}

/// The CPU time that the calling thread has used.
pub fn thread_time() -> Duration {
    Duration::from_nanos(clock::virtual_nsec() as u64)
}
