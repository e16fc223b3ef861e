//! Files of metrics, and their formulas for one machine. `docs/metrics.md` gives the format.

mod expand;
mod file;
mod machine;

pub use expand::Expanded;
pub use file::{GroupFile, MetricLines};
pub use machine::Machine;

/// The term that stands for the elapsed time.
pub const SECONDS: &str = "SECONDS";

/// The group that the `topdown` component also takes its formulas from.
pub const TOPDOWN: &str = include_str!("../../../data/groups/topdown.txt");
