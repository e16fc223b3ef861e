//! The kernel's perf events: `perf_event` follows tasks, and `perf_event_uncore` counts for a CPU or a socket.

mod capacity;
mod counters;
mod cpu_match;
mod diagnosis;
pub mod encoding;
mod filter;
mod group;
pub mod lease;
#[allow(unsafe_code)]
pub mod libpfm;
pub mod lists;
mod offered;
mod open;
mod pages;
mod places;
mod plan;
mod profiler;
pub mod resolver;
mod samples;
mod slots;
pub mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ffi::c_int;

pub use capacity::reads_from_user_space;
pub use counters::KernelCounters;
pub use group::PlainGroup;
pub use pages::Pages;
pub use plan::USER_READ;
pub use profiler::Profiler;

use self::encoding::{Class, NativeEvent};
use self::open::Opener;
use self::resolver::{GUARD_SUFFIX, Pmus, QUALIFIERS, Scope};
use super::preset::PRESETS;
use super::{Component, Descriptor, Native, Request, Source};
use crate::abi::{
    PAPI_DOM_KERNEL, PAPI_DOM_USER, PAPI_ECMP, PAPI_GRN_PROC, PAPI_GRN_PROCG, PAPI_GRN_SYS,
    PAPI_GRN_SYS_CPU, PAPI_GRN_THR,
};
use crate::error::{Error, Result};
use crate::formula::Definition;

pub struct Perf {
    scope: Scope,
    descriptor: &'static Descriptor,
    pmus: fn() -> &'static Pmus,
}

pub const GRANULARITIES: c_int =
    PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_PROCG | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;

pub static CORE: Perf = Perf {
    scope: Scope::Task,
    descriptor: &Descriptor {
        short_name: "perf",
        granularities: GRANULARITIES,
        follows_tasks: true,
        presets: &PRESETS,
        qualifiers: &QUALIFIERS,
        follows_cpus: true,
        ..Descriptor::new("perf_event", "Linux perf_event CPU counters")
    },
    pmus: Pmus::host,
};

pub static UNCORE: Perf = Perf {
    scope: Scope::Uncore,
    descriptor: &Descriptor {
        short_name: "peu",
        default_domain: PAPI_DOM_USER | PAPI_DOM_KERNEL,
        default_granularity: PAPI_GRN_SYS,
        granularities: PAPI_GRN_SYS,
        qualifiers: &QUALIFIERS,
        follows_cpus: true,
        ..Descriptor::new(
            "perf_event_uncore",
            "Linux perf_event CPU uncore and northbridge",
        )
    },
    pmus: Pmus::host,
};

/// On a hybrid CPU, the names of the core PMUs that count these events, unless those are all of them.
pub fn confining_pmus(natives: &[&Native]) -> Result<Vec<&'static str>> {
    let events = (natives.iter()).filter_map(|native| plan::kernel_event(native).ok());
    let cores = events
        .flat_map(|event| &event.parts)
        .filter_map(|part| match part.class {
            Class::Core { core, .. } => Some(usize::from(core)),
            _ => None,
        });
    let used = BTreeSet::from_iter(cores);
    if used.is_empty() {
        return Ok(Vec::new());
    }
    let pmus = Pmus::host().core_pmus()?;
    let confined = used.iter().filter(|_| used.len() < pmus.len());
    Ok(confined.map(|&core| pmus[core].name.as_str()).collect())
}

/// Whether an event needs the counter of slots, and no other, on some kind of core.
pub fn is_of_top_down_register(native: &Native) -> bool {
    let has_role = |&part| Pmus::host().top_down_role(part).is_some();
    plan::kernel_event(native).is_ok_and(|event| event.parts.iter().any(has_role))
}

/// What `:freq=` asks for, if the event has it.
pub fn frequency_of(native: &Native) -> Option<u64> {
    let event: &encoding::KernelEvent = native.selector.downcast_ref()?;
    (event.frequency > 0).then_some(event.frequency)
}

impl Perf {
    /// Leaves out those of the other perf component.
    fn natives(&self, events: Vec<NativeEvent>) -> Vec<Native> {
        events
            .into_iter()
            .flat_map(|event| self.native(event))
            .collect()
    }

    fn native(&self, event: NativeEvent) -> Result<Native> {
        let name = &event.name;
        let is_uncore = event
            .kernel
            .parts
            .iter()
            .any(|part| part.class == Class::Uncore);
        if is_uncore != (self.scope == Scope::Uncore) {
            let owner = if is_uncore { &UNCORE } else { &CORE }.descriptor.name;
            return Err(Error::no_event(format!(
                "{name} belongs to the {owner} component."
            )));
        }
        // Values are the counter's own, so a unit that needs a factor is described, not claimed.
        let (units, description) = match event.scale.filter(|&scale| scale != 1.0) {
            Some(scale) => (
                String::new(),
                format!(
                    "{} One count is {scale:e} {}.",
                    event.description, event.units
                ),
            ),
            None => (event.units, event.description),
        };
        Ok(Native {
            units,
            note: [&event.note, filter::note(self.pmus(), &event.kernel.parts)]
                .join(" ")
                .trim()
                .to_owned(),
            ..Native::new(event.name, description, event.kernel)
        })
    }

    fn pmus(&self) -> &'static Pmus {
        (self.pmus)()
    }
}

impl Component for Perf {
    fn descriptor(&self) -> &'static Descriptor {
        self.descriptor
    }

    /// A missing PMU leaves the software events, so only the uncore component can be without use.
    fn status(&self) -> Result<()> {
        if self.scope == Scope::Uncore && self.pmu_names()?.is_empty() {
            return Err(Error::new(
                PAPI_ECMP,
                "The kernel has no uncore PMU. Virtual machines hide them; on hardware, load a driver such as amd_uncore.",
            ));
        }
        Ok(())
    }

    /// The status, or else why this user cannot open even the plainest counter.
    fn usability(&self) -> Result<()> {
        self.status()?;
        capacity::check_permitted(self.pmus(), self.scope)
    }

    fn list(&self) -> Result<Vec<Native>> {
        offered::forget_permission();
        Ok(self.natives(self.pmus().list(self.scope)?))
    }

    fn is_offered(&self, native: &Native) -> bool {
        let event = native.selector.downcast_ref();
        event.is_none_or(|event| offered::is_offered(self.pmus(), event))
    }

    fn native_count_bound(&self) -> Result<Option<usize>> {
        self.pmus().listing_bound(self.scope)
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        self.status().and_then(|()| self.resolve(name))
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        if let Some(guarded) = name.strip_suffix(GUARD_SUFFIX) {
            let native = self.resolve(guarded)?;
            return Ok(Native {
                name: native.name + GUARD_SUFFIX,
                is_guard: true,
                ..native
            });
        }
        self.native(self.pmus().resolve(name)?)
    }

    fn open(&self, request: &Request) -> Result<Source> {
        let pmus = self.pmus();
        let counters = Opener { pmus, request }.open()?;
        if counters
            .groups
            .iter()
            .any(|group| group.plan.core_specs().next().is_some())
        {
            capacity::reserve_pmu_from_second_use(pmus);
        }
        Ok(Source::Kernel(counters))
    }

    fn reshape(&self, source: &mut Source, request: &Request) -> Result<bool> {
        match source {
            Source::Kernel(counters) => Opener {
                pmus: self.pmus(),
                request,
            }
            .reshape(counters),
            _ => Ok(false),
        }
    }

    fn unit_masks(&self, name: &str) -> Result<Vec<Native>> {
        Ok(self.natives(self.pmus().unit_masks(name)?))
    }

    fn description(&self, native: &Native) -> String {
        let is_listed = native.description.starts_with(resolver::UNDESCRIBED);
        let borrowed = is_listed.then(|| resolver::from_libpfm(&native.name));
        (borrowed.flatten()).unwrap_or_else(|| native.description.clone())
    }

    fn preset_count(&self) -> Result<usize> {
        // Without a PMU in sysfs, which may only be unmounted, the kernel is asked.
        let has_pmu =
            || Result::Ok(!self.pmus().core_pmus()?.is_empty() || self.counter_count()? > 0);
        match self.scope == Scope::Task && has_pmu()? {
            true => self.pmus().preset_count(),
            false => Ok(0),
        }
    }

    fn preset(&self, index: usize) -> Result<Vec<Definition>> {
        let definitions = self.pmus().preset(index)?;
        if definitions.is_empty() {
            return Err(diagnosis::no_definition(self.pmus())?);
        }
        Ok(definitions)
    }

    fn counter_count(&self) -> Result<usize> {
        match self.scope {
            Scope::Task => capacity::hardware_counters(self.pmus()),
            // Every box has counters of its own, and sysfs does not say how many.
            Scope::Uncore => Ok(self.pmu_names()?.len()),
        }
    }

    fn pmu_names(&self) -> Result<Vec<String>> {
        self.pmus().pmu_names(self.scope)
    }

    fn domains(&self) -> c_int {
        PAPI_DOM_USER
            | if capacity::may_count_kernel() {
                PAPI_DOM_KERNEL
            } else {
                0
            }
    }

    fn reads_from_user_space(&self) -> bool {
        self.scope == Scope::Task && reads_from_user_space()
    }

    fn multiplexes(&self) -> bool {
        true
    }

    fn signals_overflow(&self) -> bool {
        true
    }

    fn after_fork(&self) {
        lease::forget_after_fork();
    }

    fn shut_down(&self) {
        capacity::release_pmu();
    }
}
