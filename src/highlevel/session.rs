//! The one run of counters or rates that each thread may have.

use std::cell::RefCell;
use std::ffi::c_int;

use super::meter::Meter;
use crate::abi::{PAPI_ENOMEM, PAPI_HIGH_LEVEL_INITED, PAPI_NOT_INITED};
use crate::error::{Error, Result};
use crate::events;
use crate::eventset::PrivateSet;
use crate::library::{self, version};
use crate::sys::thread::PerThread;

pub struct Session {
    pub set: PrivateSet,
    /// Absent if `PAPI_start_counters` began it.
    pub meter: Option<Meter>,
}

static CURRENT: PerThread<RefCell<Option<Session>>> = PerThread::new();

/// Every call that PAPI 6 removed begins with this.
pub(super) fn begin_papi5_call() {
    version::note_papi5_call();
    if library::level() == PAPI_NOT_INITED {
        library::initialise(PAPI_HIGH_LEVEL_INITED);
    }
}

/// Lends this thread's session. One that a shutdown or a fork has ended is gone.
#[inline]
pub fn with<T>(action: impl FnOnce(&mut Option<Session>) -> Result<T>) -> Result<T> {
    let outcome = CURRENT.with_or_init(RefCell::default, |session| {
        let interrupted = |_| {
            Error::invalid("This signal handler interrupted a call that uses the same counters.")
        };
        let mut session = session.try_borrow_mut().map_err(interrupted)?;
        session.take_if(|session| !session.set.is_running());
        action(&mut session)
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
    let set = PrivateSet::create()?;
    codes
        .iter()
        .try_for_each(|&code| set.add(events::event(code)?))?;
    Ok(set)
}
