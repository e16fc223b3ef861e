//! The sources of counts.

use std::fmt;

use super::{Error, Result, enter};
use crate::abi::PAPI_DOM_KERNEL;
use crate::components;
use crate::events::{component_info, listing};

/// A source of counts, such as the CPU, the energy meters or the network.
///
/// ```
/// for component in papi::Component::all() {
///     match component.check() {
///         Ok(()) => println!("{component}: {} events", component.native_events()?.len()),
///         Err(reason) => println!("{component}: {reason}"),
///     }
/// }
/// assert_eq!(papi::Component::named("perf")?, papi::Component::CPU);
/// # Ok::<(), papi::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Component(pub(super) usize);

/// What a component offers on this machine. One that cannot be used offers nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentInfo {
    /// Why it cannot be used, or `None` if it can.
    pub refusal: Option<Error>,
    /// The number of its native events.
    pub native_events: usize,
    /// The number of its presets that have a definition on this machine.
    pub presets: usize,
    /// How many events it counts at once.
    pub counters: usize,
    /// How many events a multiplexed set holds.
    pub multiplex_limit: usize,
    /// The names of the PMUs behind it.
    pub pmus: Vec<String>,
    /// Whether a thread reads its own counters without a system call.
    pub reads_from_user_space: bool,
}

impl Component {
    /// `perf_event`: the CPU's counters, and the kernel's software events.
    pub const CPU: Self = Self(components::CPU);

    /// Every component, whether or not it can be used here.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..components::count()).map(Self)
    }

    /// Finds a component by its name or its short name, in any case.
    pub fn named(name: &str) -> Result<Self> {
        components::index_of(name).map(Self).map_err(Error)
    }

    /// Finds a component by its index in the C interface.
    pub fn at(index: i32) -> Result<Self> {
        components::checked_index(index).map(Self).map_err(Error)
    }

    /// Its index in the C interface.
    pub fn index(self) -> usize {
        self.0
    }

    /// Its name, which is also the prefix in `name:::EVENT`.
    pub fn name(self) -> &'static str {
        components::get(self.0).descriptor().name
    }

    /// What it counts, in a few words.
    pub fn description(self) -> &'static str {
        components::get(self.0).descriptor().description
    }

    /// Fails, with the cause and the remedy, if this user cannot use it here.
    pub fn check(self) -> Result<()> {
        enter(|| components::enabled(self.0)?.usability())
    }

    /// Whether this user may count what the kernel does.
    pub fn may_count_kernel(self) -> bool {
        enter(|| Ok(components::get(self.0).domains() & PAPI_DOM_KERNEL != 0)) == Ok(true)
    }

    /// How many events it counts at once.
    pub fn counters(self) -> Result<usize> {
        enter(|| component_info::counter_count(self.0))
    }

    /// How many events a multiplexed set holds.
    pub fn multiplex_limit(self) -> Result<usize> {
        enter(|| component_info::multiplex_limit(self.0))
    }

    /// Describes the component.
    pub fn info(self) -> Result<ComponentInfo> {
        let described = enter(|| {
            // A listing turns the number of native events from a bound into the exact one.
            listing::first_native(self.0)?;
            Ok(component_info::describe(self.0, true))
        })?;
        Ok(ComponentInfo {
            refusal: described.problem.map(Error),
            native_events: described.capacity.natives,
            presets: described.capacity.presets,
            counters: described.capacity.counters,
            multiplex_limit: described.multiplex_limit,
            pmus: described.capacity.pmu_names,
            reads_from_user_space: described.capacity.reads_from_user_space,
        })
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Component").field(&self.name()).finish()
    }
}
