//! Figures that are computed from counts.

use super::{Error, Result, enter};
use crate::metrics::{self, Chosen, Group};

/// Metrics that belong together, such as `ipc` or `memory`. `papi stat -g` shows them.
///
/// ```
/// let group = papi::MetricGroup::named("system").expect("the group is built in");
/// let busy = &group.metrics()?[0];
/// assert_eq!(busy.name(), "CPUs in use");
/// assert_eq!(busy.events()?, ["perf::TASK-CLOCK"]);
/// // Three seconds of CPU time, in nanoseconds, over two seconds.
/// assert_eq!(busy.evaluate(&[3e9], 2.0)?, 1.5);
/// # Ok::<(), papi::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MetricGroup(&'static Group);

/// A metric, with the one of its formulas that suits this machine best.
#[derive(Clone, Debug)]
pub struct Metric(Chosen);

impl MetricGroup {
    /// Every group.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        metrics::GROUPS.iter().map(Self)
    }

    /// Finds a group by its name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|group| group.name().eq_ignore_ascii_case(name))
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its metrics, also those that this machine cannot count.
    pub fn metrics(self) -> Result<Vec<Metric>> {
        let chosen = enter(|| self.0.choose_formulas())?;
        Ok(chosen.into_iter().map(Metric).collect())
    }
}

impl Metric {
    /// Its name, such as "Instructions per cycle".
    pub fn name(&self) -> &str {
        self.0.name
    }

    /// Its unit, which may be empty.
    pub fn unit(&self) -> &str {
        self.0.unit
    }

    /// Whether this machine can count each of its events.
    pub fn is_available(&self) -> bool {
        self.0.is_countable
    }

    /// Whether it depends on the elapsed time.
    pub fn is_rate(&self) -> bool {
        self.0.is_rate()
    }

    /// The names of the events to count. It fails if the machine has no device that counts them.
    pub fn events(&self) -> Result<Vec<&str>> {
        self.0.events().map_err(Error)
    }

    /// Its value, from a count for each of [`events`](Self::events) and the elapsed time.
    pub fn evaluate(&self, counts: &[f64], seconds: f64) -> Result<f64> {
        self.0.evaluate(counts, seconds).map_err(Error)
    }
}
