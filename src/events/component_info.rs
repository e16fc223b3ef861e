//! The description of one component.

use std::collections::BTreeMap;
use std::ffi::c_int;

use super::listing;
use crate::components::{self, Descriptor, Settings, defaults};
use crate::error::{Error, Result};
use crate::sys::lock::Lock;

/// The most events that a multiplexed set is said to hold.
const MULTIPLEX_LIMIT: usize = 192;

/// What a component has on this machine. It is found without opening any of the events, and kept until shutdown.
#[derive(Clone, Debug, Default)]
pub struct Capacity {
    pub counters: usize,
    /// Those that have a definition here.
    pub presets: usize,
    /// At least as many as a listing gives, and exactly as many once one has been made.
    pub natives: usize,
    pub pmu_names: Vec<String>,
    pub reads_from_user_space: bool,
}

pub struct ComponentInfo {
    pub descriptor: &'static Descriptor,
    /// Why it cannot be used.
    pub problem: Option<Error>,
    pub capacity: Capacity,
    pub multiplex_limit: usize,
    pub defaults: Settings,
    pub domains: c_int,
    pub signals_overflow: bool,
    pub multiplexes: bool,
}

static CAPACITIES: Lock<BTreeMap<usize, Capacity>> = Lock::new(BTreeMap::new());

pub fn forget() {
    CAPACITIES.lock().clear();
}

/// 0 for a component that cannot be used.
pub fn counter_count(index: usize) -> Result<usize> {
    let working =
        components::enabled(index).and_then(|component| component.status().map(|()| component));
    working.map_or(Ok(0), |component| component.counter_count())
}

pub fn multiplex_limit(index: usize) -> Result<usize> {
    if components::get(index).multiplexes() {
        Ok(MULTIPLEX_LIMIT)
    } else {
        counter_count(index)
    }
}

fn native_count(index: usize) -> Result<usize> {
    let component = components::get(index);
    if let Some(events) = component.numbered() {
        return Ok(events.count());
    }
    if let Some(bound) = component.native_count_bound()? {
        return Ok(bound);
    }
    listing::first_native(index)?;
    Ok(listing::latest_length(index).unwrap_or_default())
}

fn capacity(index: usize) -> Result<Capacity> {
    let (component, known) = (
        components::get(index),
        CAPACITIES.lock().get(&index).cloned(),
    );
    let mut capacity = match known {
        Some(known) => known,
        None => Capacity {
            counters: counter_count(index)?,
            presets: component.preset_count()?,
            natives: native_count(index)?,
            pmu_names: component.pmu_names()?,
            reads_from_user_space: component.reads_from_user_space(),
        },
    };
    capacity.natives = listing::latest_length(index).unwrap_or(capacity.natives);
    CAPACITIES.lock().insert(index, capacity.clone());
    Ok(capacity)
}

/// `counted` is false before the library is initialised, when the program may yet disable the component: nothing is
/// asked of it then, and the capacity is empty.
pub fn describe(index: usize, counted: bool) -> ComponentInfo {
    let component = components::get(index);
    let capacity = components::enabled(index).and_then(|component| match counted {
        true => component.usability().and_then(|()| capacity(index)),
        false => Ok(Capacity::default()),
    });
    let multiplex_limit = match &capacity {
        Ok(_) if component.multiplexes() => MULTIPLEX_LIMIT,
        Ok(capacity) => capacity.counters,
        Err(_) => 0,
    };
    ComponentInfo {
        descriptor: component.descriptor(),
        problem: capacity.as_ref().err().cloned(),
        capacity: capacity.unwrap_or_default(),
        multiplex_limit,
        defaults: defaults::of(index),
        domains: component.domains(),
        signals_overflow: component.signals_overflow(),
        multiplexes: component.multiplexes(),
    }
}
