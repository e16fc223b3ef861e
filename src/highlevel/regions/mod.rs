//! Named regions. Each thread records its own without a lock, and the process reports them all when it exits.

mod append_log;
mod checkpoint;
mod columns;
mod faults;
mod folder;
mod groups;
mod job;
mod json;
mod launch;
mod lifetime;
pub mod list;
mod log;
mod names;
mod output;
mod overhead;
mod recorder;
mod run;
mod sampler;
mod settings;
mod setup;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use faults::{INTERRUPTED, NEVER_BEGUN, NOT_STARTED, OUT_OF_KEYS};
pub use json::FORMAT;
pub use launch::Launch;
pub use list::split_event_list;
pub use names::GivenName;
use recorder::Recorder;

use once_cell::race::OnceBox;

use crate::error::Hot;
use crate::library;
use crate::sys::stack::CallCell;
use crate::sys::thread::PerThread;

type Slot = CallCell<Option<Recorder>>;
static RECORDER: PerThread<Slot> = PerThread::new();

fn repair(slot: &mut Option<Recorder>) {
    slot.iter_mut().for_each(Recorder::repair);
}

/// Lends this thread's recorder, if it has begun a region.
#[inline(always)]
fn with_recorder(
    otherwise: impl FnOnce() -> Hot,
    action: impl FnOnce(&mut Recorder) -> Hot,
) -> Hot {
    let outcome = RECORDER.with(
        #[inline(always)]
        |slot| {
            let outcome = slot.with(
                repair,
                #[inline(always)]
                |slot| {
                    let recorder = slot.as_mut()?;
                    recorder.refresh();
                    Some(action(recorder))
                },
            );
            outcome.unwrap_or(Some(Err(&INTERRUPTED)))
        },
    );
    outcome.flatten().unwrap_or_else(otherwise)
}

#[inline(always)]
pub fn begin(name: impl GivenName) -> Hot {
    with_recorder(
        #[inline(always)]
        || first_begin(name.bytes()?),
        #[inline(always)]
        |recorder| recorder.begin(name),
    )
}

#[cold]
#[inline(never)]
fn first_begin(name: &[u8]) -> Hot {
    static IS_FIRST_THREAD: AtomicBool = AtomicBool::new(true);
    if IS_FIRST_THREAD.swap(false, Relaxed) {
        // A signal handler must not find its regions in the scratch log, or jump out and leave that in place.
        let _section = library::enter();
        let reported = with_new_recorder(|recorder| Ok(recorder.swap_log(None)))?;
        let rounds = overhead::run_rounds();
        let scratch = with_new_recorder(|recorder| Ok(recorder.swap_log(Some(reported))))?;
        // A log's memory is never freed, and leak checkers must not find it lost.
        static SCRATCH: OnceBox<log::LogView> = OnceBox::new();
        let scratch = SCRATCH.get_or_init(|| scratch.view().into());
        if rounds.is_ok() {
            let _ = overhead::MEASURED.set(overhead::evaluate(scratch).into());
        }
    }
    with_new_recorder(|recorder| recorder.begin(name))
}

/// Lends this thread's recorder, after making it if need be.
fn with_new_recorder<T>(action: impl FnOnce(&mut Recorder) -> Hot<T>) -> Hot<T> {
    let begin = |slot: &Slot| {
        let outcome = slot.with(repair, |slot| {
            let section = library::enter();
            library::require_memory()?;
            let recorder = slot.get_or_insert_with(Recorder::new);
            drop(section);
            action(recorder)
        });
        outcome.unwrap_or(Err(&INTERRUPTED))
    };
    RECORDER
        .with_or_init(Slot::default, begin)
        .unwrap_or(Err(&OUT_OF_KEYS))
}

/// Records the values so far of an open region.
pub fn read(name: impl GivenName) -> Hot {
    let name = name.bytes()?;
    with_recorder(|| Err(&NEVER_BEGUN), |recorder| recorder.read(name))
}

#[inline(always)]
pub fn end(name: impl GivenName) -> Hot {
    with_recorder(
        || name.bytes().and(Err(&NEVER_BEGUN)),
        #[inline(always)]
        |recorder| recorder.end(name),
    )
}

/// Frees this thread's counters until its next region.
pub fn stop() -> Hot {
    with_recorder(|| Err(&NOT_STARTED), Recorder::stop)
}
