//! The state of the library as a whole: whether it has been started, by which callers, and how it reports errors.

pub mod debug;
pub mod locks;
pub mod messages;
pub mod version;

use std::ffi::c_int;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::abi::{PAPI_ENOINIT, PAPI_NOT_INITED};
use crate::error::{Fault, Hot};
use crate::eventset::{self, threads};
use crate::sys::fork::{self, ForkBarrier};
use crate::sys::lock::Lock;
use crate::{components, events};

static NOT_INITIALISED: Fault = Fault::new(
    PAPI_ENOINIT,
    c"The library is not initialised: call PAPI_library_init first.",
);

/// What `PAPI_is_initialized` gives.
static LEVEL: AtomicI32 = AtomicI32::new(PAPI_NOT_INITED);
/// Held while the library starts or shuts down.
static TRANSITION: Lock<()> = Lock::new(());

/// Begins a cold call, which lasts as long as the result.
#[inline]
pub fn enter() -> ForkBarrier {
    extern "C" fn in_child() {
        let _ = std::panic::catch_unwind(begin_as_child);
    }
    fork::install_handlers(in_child);
    if eventset::was_forked() {
        notice_fork();
    }
    ForkBarrier::raise()
}

/// For a fork that skipped the handlers, such as `_Fork` or a raw `clone`.
#[cold]
fn notice_fork() {
    static NOTICING: Lock<()> = Lock::new(());
    let _one_at_a_time = NOTICING.lock();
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
    let _transition = TRANSITION.lock();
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
    components::shut_down();
    events::forget_definitions();
    events::component_info::forget();
}
