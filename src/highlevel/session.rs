//! The one run of counters or rates that each thread may have.

use std::ffi::c_int;

use super::meter::Meter;
use crate::abi::{PAPI_EINVAL, PAPI_ENOMEM, PAPI_HIGH_LEVEL_INITED, PAPI_NOT_INITED};
use crate::error::{Error, Fault, Result};
use crate::events;
use crate::eventset::PrivateSet;
use crate::library::{self, version};
use crate::sys::stack::CallCell;
use crate::sys::thread::PerThread;

pub struct Session {
    pub set: PrivateSet,
    /// Absent if `PAPI_start_counters` began it.
    pub meter: Option<Meter>,
}

static CURRENT: PerThread<CallCell<Option<Session>>> = PerThread::new();

static INTERRUPTED: Fault = Fault::new(
    PAPI_EINVAL,
    c"This signal handler interrupted a call that uses the same counters.",
);

/// Every call that PAPI 6 removed begins with this.
pub(super) fn begin_papi5_call() {
    version::note_papi5_call();
    if library::level() == PAPI_NOT_INITED {
        let _section = library::enter();
        library::initialise(PAPI_HIGH_LEVEL_INITED);
    }
}

/// Lends this thread's session. One that a shutdown or a fork has ended is gone.
#[inline]
pub fn with<T>(action: impl FnOnce(&mut Option<Session>) -> Result<T>) -> Result<T> {
    let outcome = CURRENT.with_or_init(CallCell::default, |session| {
        let outcome = session.with(
            |_| {},
            |session| {
                session.take_if(|session| !session.set.is_running());
                action(session)
            },
        );
        outcome.unwrap_or_else(|| Err((&INTERRUPTED).into()))
    });
    outcome.unwrap_or_else(|| {
        Err(Error::new(
            PAPI_ENOMEM,
            "The process has used up its pthread keys.",
        ))
    })
}

/// A stopped set with these events.
pub fn set_of(codes: &[c_int]) -> Result<PrivateSet> {
    let _section = library::enter();
    library::require_memory()?;
    let set = PrivateSet::create()?;
    codes
        .iter()
        .try_for_each(|&code| set.add(events::event(code)?))?;
    Ok(set)
}
