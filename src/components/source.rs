//! The kinds of open counters.

use super::blocking::Blocking;
use super::counters::Counters;
use super::perf::KernelCounters;

pub enum Source {
    /// Named, so that the hot calls reach them without an indirect call.
    Kernel(KernelCounters),
    /// Others that are safe in a signal handler.
    Other(Box<dyn Counters>),
    Blocking(Blocking),
}

impl Source {
    pub fn counters(&self) -> &dyn Counters {
        match self {
            Self::Kernel(kernel) => kernel,
            Self::Other(other) => other.as_ref(),
            Self::Blocking(blocking) => blocking,
        }
    }
}
