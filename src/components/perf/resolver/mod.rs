//! Native event names in every spelling, and the presets that this machine has.

mod arm;
mod boxes;
mod core_pmu;
mod cores;
mod definitions;
mod descriptions;
#[cfg(test)]
pub mod fixtures;
mod generic;
mod intel;
mod listed;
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
pub use descriptions::from_libpfm;
pub use generic::names as generic_names;
pub use intel::{SLOTS, TopDown};
pub use listed::{UNDESCRIBED, description, listed_for};
pub use modifiers::QUALIFIERS;
pub use pmus::{Pmus, Scope};
