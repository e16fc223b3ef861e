//! The open counters of any component.

use super::counters::Counters;
use super::perf::KernelCounters;

/// The kernel's counters are named, so that the hot calls reach them without an indirect call.
pub enum Source {
    Kernel(KernelCounters),
    Other(Box<dyn Counters>),
}

impl Source {
    pub fn counters(&self) -> &dyn Counters {
        match self {
            Self::Kernel(kernel) => kernel,
            Self::Other(other) => other.as_ref(),
        }
    }
}
