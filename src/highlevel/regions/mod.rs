//! Named regions. Each thread records its own without a lock, and the process reports them all when it exits.

mod append_log;
mod columns;
mod folder;
mod job;
mod json;
pub mod list;
mod log;
mod recorder;
mod run;
mod sampler;
mod settings;

use std::cell::RefCell;

pub use list::split_event_list;
use recorder::Recorder;

use crate::abi::{PAPI_EINVAL, PAPI_EMISC, PAPI_ENOEVNT, PAPI_ENOMEM};
use crate::error::{Fault, Hot};
use crate::sys::thread::PerThread;

/// The version of the report's format. It rises only when a reader of the last one would misread a report.
pub const FORMAT: u32 = 1;
/// The release whose schema the report has.
const UPSTREAM_VERSION: &str = "7.2.0.0";

static NEVER_BEGUN: Fault = Fault::new(
    PAPI_EMISC,
    c"This thread has not called PAPI_hl_region_begin.",
);
static NOT_OPEN: Fault = Fault::new(
    PAPI_EINVAL,
    c"This thread has no open region of that name. A region ends on the thread that began it.",
);
static NOT_STARTED: Fault = Fault::new(PAPI_ENOEVNT, c"This thread is not counting for regions.");
static INTERRUPTED: Fault = Fault::new(
    PAPI_EINVAL,
    c"This signal handler interrupted another region call.",
);
static OUT_OF_KEYS: Fault = Fault::new(PAPI_ENOMEM, c"The process has used up its pthread keys.");
static OUT_OF_MEMORY: Fault = Fault::new(
    PAPI_ENOMEM,
    c"There is no memory for another region. With PAPIX_HL_AGGREGATE=1, repeated calls take none.",
);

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
