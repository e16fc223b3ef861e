//! A thread that does a small job at intervals.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{io, mem};

use super::section::CriticalSection;
use super::{allocator, fork};

/// The thread ends when this is dropped. It takes none of the program's signals.
pub struct Repeater {
    thread: Option<JoinHandle<()>>,
    is_dismissed: Arc<AtomicBool>,
    generation: u32,
}

impl Repeater {
    pub fn new(interval: Duration, job: impl Fn() + Send + 'static) -> io::Result<Self> {
        let is_dismissed = Arc::new(AtomicBool::new(false));
        let seen = is_dismissed.clone();
        let repeat = move || {
            while !seen.load(SeqCst) {
                job();
                thread::park_timeout(interval);
            }
        };
        // The standard library allocates a thread's handle past our reserve, and aborts if that fails.
        if allocator::is_heap_full() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // The thread inherits the mask.
        let section = CriticalSection::enter();
        let thread = thread::Builder::new().name("papi".into()).spawn(repeat)?;
        drop(section);
        Ok(Self {
            thread: Some(thread),
            is_dismissed,
            generation: fork::generation(),
        })
    }

    /// Has the job done again at once. Safe in a signal handler.
    pub fn hurry(&self) {
        self.thread
            .iter()
            .for_each(|handle| handle.thread().unpark());
    }
}

impl Drop for Repeater {
    fn drop(&mut self) {
        self.is_dismissed.store(true, SeqCst);
        match self.thread.take() {
            Some(thread) if self.generation == fork::generation() => {
                thread.thread().unpark();
                let _ = thread.join();
            }
            // A forked child has no such thread.
            absent => mem::forget(absent),
        }
    }
}
