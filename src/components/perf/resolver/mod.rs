//! Native event names in every spelling, and the presets that this machine has.

mod arm;
mod core_pmu;
mod cores;
mod definitions;
#[cfg(test)]
pub mod fixtures;
mod generic;
mod intel;
mod listing;
mod modifiers;
mod pmus;
mod resolve;
mod slashes;
mod syntax;
mod sysfs;
#[cfg(test)]
mod tests;
mod vendor;

pub use core_pmu::CorePmu;
pub use definitions::GUARD_SUFFIX;
pub use generic::names as generic_names;
pub use modifiers::QUALIFIERS;
pub use pmus::{Pmus, Scope};
