//! The description of one component.

use std::collections::BTreeMap;
use std::ffi::c_int;

use super::{natives, presets};
use crate::components::{self, Descriptor, Settings, defaults};
use crate::error::{Error, Result};
use crate::eventset::MULTIPLEX_LIMIT;
use crate::sys::lock::Lock;

/// What takes many system calls to find, and is kept until shutdown.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pub counters: usize,
    pub presets: usize,
    pub natives: usize,
    pub pmu_names: Vec<String>,
    pub reads_from_user_space: bool,
}

pub struct ComponentInfo {
    pub descriptor: &'static Descriptor,
    /// Why it cannot be used.
    pub problem: Option<Error>,
    pub census: Census,
    pub multiplex_limit: usize,
    pub defaults: Settings,
    pub domains: c_int,
    pub signals_overflow: bool,
    pub multiplexes: bool,
}

static CENSUSES: Lock<BTreeMap<usize, Census>> = Lock::new(BTreeMap::new());

pub fn forget() {
    CENSUSES.lock().clear();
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

fn census(index: usize) -> Result<Census> {
    if let Some(known) = CENSUSES.lock().get(&index) {
        return Ok(known.clone());
    }
    let is_cpu = index == components::CPU;
    let census = Census {
        counters: counter_count(index)?,
        presets: if is_cpu {
            presets::count_available()?
        } else {
            0
        },
        natives: natives::list(index)?.len(),
        pmu_names: components::get(index).pmu_names()?,
        reads_from_user_space: components::get(index).reads_from_user_space(),
    };
    CENSUSES.lock().insert(index, census.clone());
    Ok(census)
}

/// `counted` is false before the library is initialised, when the program may yet disable the component: nothing is
/// started then, and the census is empty.
pub fn describe(index: usize, counted: bool) -> ComponentInfo {
    let component = components::get(index);
    let census = components::enabled(index).and_then(|component| match counted {
        true => component.usability().and_then(|()| census(index)),
        false => Ok(Census::default()),
    });
    let multiplex_limit = match &census {
        Ok(_) if component.multiplexes() => MULTIPLEX_LIMIT,
        Ok(census) => census.counters,
        Err(_) => 0,
    };
    ComponentInfo {
        descriptor: component.descriptor(),
        problem: census.as_ref().err().cloned(),
        census: census.unwrap_or_default(),
        multiplex_limit,
        defaults: defaults::of(index),
        domains: component.domains(),
        signals_overflow: component.signals_overflow(),
        multiplexes: component.multiplexes(),
    }
}
