//! The state of the library as a whole: whether it has been started, by which callers, and how it reports errors.

pub mod debug;
pub mod locks;
pub mod messages;
pub mod version;

use std::ffi::c_int;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::abi::{PAPI_ENOINIT, PAPI_ENOMEM, PAPI_NOT_INITED};
use crate::error::{Fault, Hot};
use crate::eventset::{self, threads};
use crate::sys::lock::Lock;
use crate::sys::section::CriticalSection;
use crate::sys::{allocator, fork};
use crate::{components, events};

static NOT_INITIALISED: Fault = Fault::new(
    PAPI_ENOINIT,
    c"The library is not initialised: call PAPI_library_init first.",
);

static OUT_OF_MEMORY: Fault = Fault::new(
    PAPI_ENOMEM,
    c"The process is out of memory. Event sets can still be read, stopped and destroyed.",
);

/// What `PAPI_is_initialized` gives.
static LEVEL: AtomicI32 = AtomicI32::new(PAPI_NOT_INITED);
/// Held while the library starts or shuts down.
static TRANSITION: Lock<()> = Lock::new(());

/// Begins a cold call, which lasts as long as the result.
pub fn enter() -> CriticalSection {
    extern "C" fn in_child() {
        let _section = CriticalSection::without_barrier();
        let _ = std::panic::catch_unwind(begin_as_child);
    }
    let mut section = CriticalSection::without_barrier();
    fork::install_handlers(in_child);
    if eventset::was_forked() {
        notice_fork();
    }
    section.raise_barrier();
    threads::note_mask(section.blocked_before());
    section
}

/// Refuses a call that would need more memory than is left. Those that free some do not ask.
#[inline]
pub fn require_memory() -> Hot {
    if allocator::is_exhausted() {
        Err(&OUT_OF_MEMORY)
    } else {
        Ok(())
    }
}

/// For a fork that skipped the handlers, such as `_Fork` or a raw `clone`.
#[cold]
fn notice_fork() {
    static NOTICING: Lock<()> = Lock::new(());
    let _one_at_a_time = NOTICING.lock_patiently();
    if eventset::was_forked() {
        begin_as_child();
    }
}

fn begin_as_child() {
    fork::begin_generation();
    locks::release_those_of_other_threads();
    components::after_fork();
    eventset::disown_after_fork();
}

pub fn level() -> c_int {
    LEVEL.load(Acquire)
}

pub fn require_initialised() -> Hot {
    if level() == PAPI_NOT_INITED {
        Err(&NOT_INITIALISED)
    } else {
        Ok(())
    }
}

/// Starts the library if need be, and adds to its level. Everything else is gathered on first use.
pub fn initialise(level: c_int) {
    // Starting twice does no harm, and the holder may be in a wrapper of `open` that waits for this thread.
    let _transition = TRANSITION.lock_patiently();
    if require_initialised().is_err() {
        debug::read_environment();
        components::read_disabled_from_environment();
        events::user::load_from_environment();
        // `PAPI_read_ts` then needs the clock rate, and finding it must not land in a measurement.
        if crate::sys::arch::TIME_STAMP.is_none() {
            crate::machine::clock::max_mhz();
        }
    }
    LEVEL.fetch_or(level, AcqRel);
}

/// Stops and destroys every event set, and forgets the threads, the defaults and the user-defined events.
pub fn shut_down() {
    let Some(_transition) = TRANSITION.lock_patiently() else {
        return;
    };
    LEVEL.store(PAPI_NOT_INITED, Release);
    eventset::destroy_all();
    threads::forget_all();
    components::defaults::forget();
    components::shut_down();
    events::forget_definitions();
    events::component_info::forget();
}
