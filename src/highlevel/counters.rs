//! PAPI 5's counter calls.

use std::ffi::c_int;

use super::session::{self, Session, begin_papi5_call};
use crate::abi::PAPI_ENOTRUN;
use crate::error::{Error, Hot, Result};
use crate::eventset::EventSet;
use crate::{components, events};

pub fn count() -> Result<usize> {
    begin_papi5_call();
    events::component_info::counter_count(components::CPU)
}

pub fn start(codes: &[c_int]) -> Result<()> {
    begin_papi5_call();
    session::with(|session| {
        if session.is_some() {
            return Err(Error::invalid(
                "This thread has counters or a rate running: call PAPI_stop_counters first.",
            ));
        }
        // A set that fails to start is dropped by the next call.
        session
            .insert(Session {
                set: session::set_of(codes)?,
                meter: None,
            })
            .set
            .start()
    })
}

/// Applies `call` to this thread's counters and the first of `values`.
#[inline]
fn apply(
    session: &Option<Session>,
    values: &mut [i64],
    call: impl FnOnce(&EventSet, &mut [i64]) -> Hot,
) -> Result<()> {
    let counting = session.as_ref().filter(|session| session.meter.is_none());
    let set = counting
        .ok_or_else(|| Error::invalid("This thread has not called PAPI_start_counters."))?
        .set
        .share()?;
    let events = set.event_count();
    let too_short = || {
        Error::invalid(format!(
            "The array must have room for the {events} events that were started."
        ))
    };
    Ok(call(&set, values.get_mut(..events).ok_or_else(too_short)?)?)
}

/// Copies the counts, and zeroes them.
pub fn read(values: &mut [i64]) -> Result<()> {
    begin_papi5_call();
    session::with(|session| apply(session, values, EventSet::take))
}

/// Adds the counts to `values`, and zeroes them.
pub fn accumulate(values: &mut [i64]) -> Result<()> {
    begin_papi5_call();
    session::with(|session| apply(session, values, EventSet::accumulate))
}

/// Ends the counters, or a rate, which has no use for `values`.
pub fn stop(values: &mut [i64]) -> Result<()> {
    begin_papi5_call();
    session::with(|session| {
        match session {
            None => {
                return Err(Error::new(
                    PAPI_ENOTRUN,
                    "This thread has no counters or rate running.",
                ));
            }
            Some(Session { meter: None, .. }) => apply(session, values, |set, values| {
                set.stop_after(set.switch_off(), |_| values)
            })?,
            Some(_) => {}
        }
        *session = None;
        Ok(())
    })
}
