//! The functions that a PAPI looks up by name. No header declares them.

use std::ffi::{c_char, c_int, c_longlong};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use crate::counter::{Counter, Id, Source};
use crate::producer::Text;
use crate::status::{Failure, Result, SDE_EINVAL, SDE_ENOEVNT, SDE_OK, code, invalid};
use crate::{hook, lock, registry};

/// Tells the tool that it must poll the counter to notice an overflow.
const NEEDS_POLLING: c_int = 0xff;

fn counter(id: Id) -> Result<&'static Counter> {
    registry::by_id(id).ok_or(invalid("no counter has that number"))
}

/// One more than the highest number, with removed counters included.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_get_num_reg_events() -> c_int {
    registry::count() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_get_event_name(id: Id) -> *const c_char {
    registry::by_id(id).map_or(ptr::null(), |counter| counter.name.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_get_event_description(id: Id) -> *const c_char {
    let latest = |counter: &Counter| Some(lock(&counter.descriptions).last()?.as_ptr());
    registry::by_id(id).and_then(latest).unwrap_or(ptr::null())
}

/// Any `library::counter` gets a number, which a later registration takes over.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_name_to_code(name: Text, id: &mut Id) -> c_int {
    code("sde_ti_name_to_code", || {
        let name = name.get()?;
        if !name.to_bytes().windows(2).any(|pair| pair == b"::") {
            return Err(Failure(SDE_ENOEVNT, "the name has no library::"));
        }
        *id = registry::named(name).id;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_read_counter(id: Id, value: &mut c_longlong) -> c_int {
    code("sde_ti_read_counter", || {
        counter(id)?.read().map(|read| *value = read)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_write_counter(id: Id, value: c_longlong) -> c_int {
    code("sde_ti_write_counter", || counter(id)?.write(value))
}

/// Tools reset every counter of a set, so one that is gone is no error.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_reset_counter(id: Id) -> c_int {
    if let Some(counter) = registry::by_id(id) {
        counter.reset();
    }
    SDE_OK
}

/// Whether the counter is a variable of its library.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_is_simple_counter(id: Id) -> c_int {
    let is_variable =
        |source: &Source| matches!(source, Source::Registered(_, probe) if probe.is_variable());
    (registry::by_id(id).is_some_and(|counter| counter.is(is_variable))).into()
}

/// Whether the tool must poll the counter, having asked for overflow before its library registered it.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_is_counter_set_to_overflow(id: Id) -> c_int {
    let is_polled =
        |counter: &Counter| counter.is_watched.load(Relaxed) && counter.total().is_err();
    registry::by_id(id).is_some_and(is_polled).into()
}

/// The answer tells the kind of counter. A threshold of 0 withdraws the request.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_set_counter_overflow(id: Id, threshold: c_int) -> c_int {
    let Some(counter) = registry::by_id(id) else {
        return SDE_EINVAL;
    };
    if counter.total().is_ok() {
        hook::find();
        return SDE_OK;
    }
    if threshold == 0 {
        counter.is_watched.store(false, Relaxed);
        return NEEDS_POLLING;
    }
    match *lock(&counter.source) {
        Source::Awaited => {
            counter.is_watched.store(true, Relaxed);
            SDE_OK
        }
        Source::Recorder(_) | Source::Quantile(..) | Source::CountingSet(_) => SDE_EINVAL,
        _ => NEEDS_POLLING,
    }
}

/// The counters belong to their libraries, and outlast a tool.
#[unsafe(no_mangle)]
pub extern "C" fn sde_ti_shutdown() -> c_int {
    SDE_OK
}
