//! A CPU's native events and presets. `docs/cpus.md` gives the format of the tables.
//!
//! For the layer that opens these events:
//! - `config` and `config1` are raw values for the core PMU.
//! - A term that starts with `perf::` is one of the kernel's generic events.
//! - An Arm event from 0 to 0x3f or from 0x4000 to 0x403f is optional, and reads zero where it is missing. Offer it
//!   only if the PMU lists that number in sysfs, and take the first of `definitions` whose terms are all offered.
//! - Built-in formulas are sums of multiples of their terms, so a hybrid CPU's preset is the sum of its cores'.

mod contents;
mod parse;
mod registry;

pub use super::cpu_match::{CoreRole, matches};
pub use contents::Table;
#[cfg(test)]
pub use registry::TableRegistry;
pub use registry::{all, by_name, for_cpu, generic};
