//! Named regions. Each thread records its own without a lock, and the process reports them all when it exits.

mod append_log;
mod columns;
mod faults;
mod folder;
mod job;
mod json;
pub mod list;
mod log;
mod recorder;
mod run;
mod sampler;
mod settings;
mod setup;

use std::cell::RefCell;

use faults::{INTERRUPTED, NEVER_BEGUN, NOT_STARTED, OUT_OF_KEYS};
pub use json::FORMAT;
pub use list::split_event_list;
use recorder::Recorder;

use crate::error::{Fault, Hot};
use crate::sys::thread::PerThread;

type Slot = RefCell<Option<Recorder>>;
static RECORDER: PerThread<Slot> = PerThread::new();

/// Lends this thread's recorder, if it has begun a region.
#[inline(always)]
fn with_recorder(otherwise: &'static Fault, action: impl FnOnce(&mut Recorder) -> Hot) -> Hot {
    let lend = |slot: &Slot| {
        let mut slot = slot.try_borrow_mut().map_err(|_| &INTERRUPTED)?;
        let recorder = slot.as_mut().ok_or(otherwise)?;
        recorder.refresh()?;
        action(recorder)
    };
    RECORDER.with(lend).unwrap_or(Err(otherwise))
}

#[inline]
pub fn begin(name: &[u8]) -> Hot {
    let begin = |slot: &Slot| {
        let mut slot = slot.try_borrow_mut().map_err(|_| &INTERRUPTED)?;
        let recorder = slot.get_or_insert_with(Recorder::new);
        recorder.refresh()?;
        recorder.begin(name)
    };
    RECORDER
        .with_or_init(Slot::default, begin)
        .unwrap_or(Err(&OUT_OF_KEYS))
}

/// Records the values so far of an open region.
pub fn read(name: &[u8]) -> Hot {
    with_recorder(&NEVER_BEGUN, |recorder| recorder.read(name))
}

#[inline]
pub fn end(name: &[u8]) -> Hot {
    with_recorder(&NEVER_BEGUN, |recorder| recorder.end(name))
}

/// Frees this thread's counters until its next region.
pub fn stop() -> Hot {
    with_recorder(&NOT_STARTED, Recorder::stop)
}
