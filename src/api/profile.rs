//! Where in their code other programs cause events.

use std::collections::HashMap;
use std::sync::Arc;

use super::event::emulation_of;
use super::{Component, Domain, Error, Event, Result, enter};
use crate::abi::PAPI_ECMP;
pub use crate::components::code::Code;
use crate::components::perf::Profiler;
use crate::events;

/// Samples the programs that this thread runs from now on, each from its `exec` and with its
/// threads and children.
///
/// ```
/// use papi::{Domain, Event, Sampler};
///
/// let mut sampler = Sampler::new()?;
/// sampler.add(&Event::named("perf::PAGE-FAULTS")?, Domain::User)?;
/// std::process::Command::new("true").status()?;
/// let (profiles, lost) = sampler.finish();
/// assert!(profiles[0].samples > 0 && lost == 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sampler(Profiler);

/// The samples of one event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// How many were taken.
    pub samples: u64,
    /// The events that the samples at each place stand for. Only the proportions hold, since a
    /// multiplexed counter samples for a part of the time.
    pub weights: HashMap<Code, f64>,
}

/// The definition of an event that can be split up by code, and the weights of its terms.
pub(super) fn as_sum(event: &Event) -> Result<(Arc<events::Event>, Vec<f64>)> {
    let definition = enter(|| events::event(event.code()))?;
    if Component(definition.component) != Component::CPU {
        let detail = "Its component does not know which code causes an event.";
        return Err(Error::new(PAPI_ECMP, detail));
    }
    let weights = definition.real_weights();
    let detail = "Its formula is not a sum, so it has no parts.";
    Ok((
        definition,
        weights.ok_or_else(|| Error::new(PAPI_ECMP, detail))?,
    ))
}

impl Sampler {
    /// Makes one without events.
    pub fn new() -> Result<Self> {
        enter(Profiler::open).map(Self)
    }

    /// Adds an event of the CPU's component that is a sum of native events.
    pub fn add(&mut self, event: &Event, domain: Domain) -> Result<()> {
        let (definition, weights) = as_sum(event)?;
        if emulation_of(&definition).is_some() || domain == Domain::Kernel {
            let detail = "Only the kernel's events are sampled, and always in user mode too.";
            return Err(Error::new(PAPI_ECMP, detail));
        }
        let terms = definition.terms.iter().copied().zip(weights);
        let terms = Vec::from_iter(terms.filter(|&(_, weight)| weight != 0.0));
        enter(|| self.0.add(&terms, domain == Domain::UserAndKernel))
    }

    /// Empties the kernel's buffers. Call it every few milliseconds while the programs run.
    pub fn poll(&mut self) {
        self.0.collect(false);
    }

    /// Gives a profile for each event that was added, and the number of records that found a buffer full.
    pub fn finish(mut self) -> (Vec<Profile>, u64) {
        self.0.collect(true);
        let profile = |(samples, weights)| Profile { samples, weights };
        (
            self.0.results().into_iter().map(profile).collect(),
            self.0.lost(),
        )
    }
}
