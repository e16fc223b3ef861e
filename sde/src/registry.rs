//! The process's libraries and counters, by name and by number.
//!
//! No counter's lock is taken while the registry's is held, so a callback may register and look up counters.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::sync::Mutex;

use crate::counter::{Counter, Id, Source};
use crate::foreign::Order;
use crate::lock;
use crate::recorder::{QUANTILES, Recorder};
use crate::status::{Result, invalid};
use crate::value::Operation;

struct Registry {
    libraries: Vec<&'static Library>,
    /// By number. A removed counter keeps its place.
    all: Vec<&'static Counter>,
    living: BTreeMap<&'static CStr, &'static Counter>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    libraries: Vec::new(),
    all: Vec::new(),
    living: BTreeMap::new(),
});

pub fn count() -> usize {
    lock(&REGISTRY).all.len()
}

/// A counter that has not been removed.
pub fn by_id(id: Id) -> Option<&'static Counter> {
    let registry = lock(&REGISTRY);
    let counter = *registry.all.get(id as usize)?;
    let namesake = registry.living.get(&*counter.name)?;
    (namesake.id == id).then_some(counter)
}

/// The counter of a full name. If there is none, it is made, and awaits its definition.
pub fn named(name: &CStr) -> &'static Counter {
    let mut registry = lock(&REGISTRY);
    if let Some(counter) = registry.living.get(name) {
        return counter;
    }
    let counter: &'static Counter = Box::leak(Box::new(Counter::new(
        registry.all.len() as Id,
        name.to_owned(),
    )));
    registry.all.push(counter);
    registry.living.insert(&counter.name, counter);
    counter
}

/// What `papi_sde_init` hands out. It is never freed.
pub struct Library {
    /// `name::`.
    prefix: Vec<u8>,
}

impl Library {
    pub fn named(name: &[u8]) -> &'static Self {
        let prefix = [name, b"::"].concat();
        let libraries = &mut lock(&REGISTRY).libraries;
        if let Some(known) = libraries.iter().find(|known| known.prefix == prefix) {
            return known;
        }
        let library: &'static Self = Box::leak(Box::new(Self { prefix }));
        libraries.push(library);
        library
    }

    fn full_name(&self, name: &[u8], suffix: &str) -> CString {
        // The parts come from C strings, so they hold no NUL.
        CString::new([&self.prefix, name, suffix.as_bytes()].concat()).unwrap_or_default()
    }

    pub fn find(&self, name: &[u8]) -> Result<&'static Counter> {
        let full_name = self.full_name(name, "");
        let found = lock(&REGISTRY).living.get(&*full_name).copied();
        found.ok_or(invalid("the library has no counter of that name"))
    }

    /// A name that is registered again keeps its first definition.
    pub fn register(&self, name: &[u8], source: Source) -> &'static Counter {
        let counter = named(&self.full_name(name, ""));
        counter.define(source);
        counter
    }

    /// Also registers its `:CNT` and, with an order, its quantiles.
    pub fn register_recorder(
        &self,
        name: &[u8],
        recorder: Recorder,
        order: Option<Order>,
    ) -> &'static Counter {
        let counter = named(&self.full_name(name, ""));
        if counter.define(Source::Recorder(recorder)) {
            named(&self.full_name(name, ":CNT")).define(Source::Count(counter));
            for (order, (suffix, percent)) in order.into_iter().cycle().zip(QUANTILES) {
                named(&self.full_name(name, suffix))
                    .define(Source::Quantile(counter, percent, order));
            }
        }
        counter
    }

    pub fn add_to_group(&self, name: &[u8], group: &[u8], operation: Operation) -> Result {
        // Or two threads could each put one group into the other.
        static GROUPING: Mutex<()> = Mutex::new(());
        let _alone = lock(&GROUPING);
        let member = self.find(name)?;
        named(&self.full_name(group, "")).add_member(member, operation)
    }

    /// A recorder takes its statistics with it. A group leaves its members.
    pub fn unregister(&self, name: &[u8]) -> Result {
        let counter = self.find(name)?;
        if counter.is(|source| matches!(source, Source::Recorder(_))) {
            let suffixes = QUANTILES.map(|(suffix, _)| suffix);
            for suffix in suffixes.into_iter().chain([":CNT"]) {
                remove(&self.full_name(name, suffix));
            }
        }
        remove(&counter.name);
        Ok(())
    }

    pub fn shut_down(&self) {
        let all: Vec<&CStr> = lock(&REGISTRY).living.keys().copied().collect();
        let own = |name: &&CStr| name.to_bytes().starts_with(&self.prefix);
        for counter in all.into_iter().filter(own).filter_map(forget) {
            // No group is left to need a last value, and the library may have freed its variables.
            counter.remove(false);
        }
    }
}

fn forget(name: &CStr) -> Option<&'static Counter> {
    lock(&REGISTRY).living.remove(name)
}

fn remove(name: &CStr) {
    if let Some(counter) = forget(name) {
        counter.remove(true);
    }
}
