//! Rates: floating-point operations a second, and events a cycle.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::meter::Meter;
pub use super::meter::{Measurement, Rate};
use super::session::{self, Session, begin_papi5_call};
use crate::abi::{
    PAPI_ENOEVNT, PAPI_LOW_LEVEL_INITED, PAPI_NOT_INITED, PAPI_REF_CYC, PAPI_THREAD_LEVEL_INITED,
    PAPI_TOT_CYC,
};
use crate::error::{Error, Result};
use crate::events;
use crate::library;
use crate::sys::signal::write_stderr;

fn begin(rate: Rate, session: &mut Option<Session>) -> Result<()> {
    let section = library::enter();
    let event = rate.event()?;
    let gives_totals = rate.follows_papi5();
    if session
        .as_ref()
        .is_some_and(|running| gives_totals || running.meter.is_none())
    {
        return Err(Error::invalid(
            "This thread has counters or another rate running: call PAPI_stop_counters first.",
        ));
    }
    *session = None;
    if gives_totals {
        begin_papi5_call();
    } else if library::level() == PAPI_NOT_INITED {
        library::initialise(PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    }
    let mut codes = vec![event];
    codes.extend(Some(PAPI_TOT_CYC).filter(|&cycles| rate.is_per_cycle() && cycles != event));
    let set = session::set_of(&codes)?;
    let wants_reference = matches!(rate, Rate::EventsPerCycle(_)) && event != PAPI_REF_CYC;
    if wants_reference {
        static WARNED: AtomicBool = AtomicBool::new(false);
        match events::event(PAPI_REF_CYC).and_then(|reference| set.add(reference)) {
            Ok(()) => codes.push(PAPI_REF_CYC),
            // The other results are good, so the call succeeds, but the zero must not pass in silence.
            Err(_) if WARNED.swap(true, Relaxed) => {}
            Err(error) => write_stderr([
                b"PAPI Warning: PAPI_epc gives 0 reference cycles. ",
                error.to_string().as_bytes(),
                b"",
            ]),
        }
    }
    let positions = [event, PAPI_TOT_CYC, PAPI_REF_CYC]
        .map(|wanted| codes.iter().position(|&code| code == wanted));
    drop((codes, section));
    let meter = Meter::start(rate, gives_totals, positions);
    session
        .insert(Session {
            set,
            meter: Some(meter),
        })
        .set
        .start()
}

/// The first call starts the counters, and gives zeroes.
pub fn measure(rate: Rate) -> Result<Measurement> {
    session::with(|session| match session {
        Some(Session {
            set,
            meter: Some(meter),
        }) if meter.rate == rate => {
            let mut values = [0; 3];
            set.share()?.read(&mut values)?;
            Ok(meter.advance(values))
        }
        _ => begin(rate, session).map(|()| Measurement::default()),
    })
}

pub fn stop() -> Result<()> {
    session::with(|session| {
        let stopped = session.take_if(|session| session.meter.is_some());
        stopped
            .map(drop)
            .ok_or_else(|| Error::new(PAPI_ENOEVNT, "This thread has no rate running."))
    })
}
