//! libsde. Libraries call `producer`, and any PAPI, upstream's too, calls `tool`.
//!
//! It is apart from libpapi, so that a library can offer events to programs that have no PAPI.

mod counter;
mod counting_set;
#[allow(unsafe_code)]
mod foreign;
#[allow(unsafe_code)]
mod hook;
#[allow(unsafe_code)]
mod producer;
mod recorder;
mod registry;
#[allow(unsafe_code)]
mod status;
#[allow(unsafe_code)]
mod tool;
mod value;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic ends the process at the C boundary, so no lock is ever seen poisoned.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
