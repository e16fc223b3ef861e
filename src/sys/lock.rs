//! Locks and waiting that are safe in a forked child, and are no cancellation points.
//!
//! Nothing here parks a thread: a fork can copy a table of parked threads in the middle of an update.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};
use std::{fmt, hint, panic, thread};

use super::arch::thread_pointer;
use super::bare_thread::sleep;

/// How long to wait for something whose holder may in turn be waiting for this thread.
pub const PATIENCE: Duration = Duration::from_secs(2);

const SPINS: u32 = 50;
const YIELDS: u32 = 200;
const NAP: Duration = Duration::from_micros(100);

/// Calls `attempt` until it succeeds or `limit` has passed. Safe in a signal handler.
pub fn retry_within<T>(limit: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let mut began = None;
    for round in 0.. {
        if let Some(done) = attempt() {
            return Some(done);
        }
        if round < SPINS.into() {
            hint::spin_loop();
        } else if began.get_or_insert_with(Instant::now).elapsed() >= limit {
            break;
        } else if round < u64::from(SPINS + YIELDS) {
            thread::yield_now();
        } else {
            sleep(NAP);
        }
    }
    attempt()
}

/// Calls `attempt` until it succeeds.
pub fn retry<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    loop {
        if let Some(done) = retry_within(Duration::MAX, &mut attempt) {
            return done;
        }
    }
}

/// What a call unwinds with if its own thread holds a lock that it needs. That happens when the program wraps a
/// function that the library calls, and the wrapper calls the library.
pub struct Reentered;

const FREE: usize = 0;

/// A mutex for cold paths. Hold it only across code that the program cannot wrap: no I/O, and no other library.
#[derive(Default)]
pub struct Lock<T> {
    /// The holder's thread pointer.
    holder: AtomicUsize,
    value: UnsafeCell<T>,
}

// SAFETY: only the one holder reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Guard<'a, T> {
    lock: &'a Lock<T>,
    /// It may go to other threads only as far as a `&mut T` may.
    value: PhantomData<&'a mut T>,
}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self {
            holder: AtomicUsize::new(FREE),
            value: UnsafeCell::new(value),
        }
    }

    pub fn lock(&self) -> Guard<'_, T> {
        self.lock_within(Duration::MAX)
            .unwrap_or_else(|| panic::resume_unwind(Box::new(Reentered)))
    }

    /// Gives up after [`PATIENCE`], or at once if this thread is the holder.
    pub fn lock_patiently(&self) -> Option<Guard<'_, T>> {
        self.lock_within(PATIENCE)
    }

    /// Gives up after `limit`, or at once if this thread is the holder.
    pub fn lock_within(&self, limit: Duration) -> Option<Guard<'_, T>> {
        let (holder, own) = (&self.holder, thread_pointer());
        (holder.load(Relaxed) != own).then_some(())?;
        retry_within(limit, || {
            holder.compare_exchange(FREE, own, Acquire, Relaxed).ok()
        })?;
        Some(Guard {
            lock: self,
            value: PhantomData,
        })
    }
}

impl<T> fmt::Debug for Lock<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Lock")
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this guard is the lock's only one.
        unsafe { &*self.lock.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard is the lock's only one, and is borrowed mutably.
        unsafe { &mut *self.lock.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.lock.holder.store(FREE, Release);
    }
}
