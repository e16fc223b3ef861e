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
    /// Every built-in group.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        metrics::GROUPS.iter().map(Self)
    }

    /// The built-in groups, and those in the file or folder that the variable `PAPIX_GROUPS` names.
    pub fn with_users() -> Result<Vec<Self>> {
        Ok(enter(metrics::all)?.into_iter().map(Self).collect())
    }

    /// Finds a group by its name, in any case, or by the path of its `.txt` file.
    pub fn find(name: &str) -> Result<Self> {
        enter(|| metrics::find(name)).map(Self)
    }

    /// Like [`Self::find`], without the reason for a failure.
    pub fn named(name: &str) -> Option<Self> {
        Self::find(name).ok()
    }

    /// Its file.
    pub fn text(self) -> &'static str {
        self.0.text
    }

    /// A line on its subject. This fails if its file has a bad line.
    pub fn about(self) -> Result<&'static str> {
        Ok(enter(|| self.0.parse())?.about)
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
    /// A metric as a region report records it, over those of `events` that its formula names.
    pub fn recorded(
        name: &str,
        formula: &str,
        range: Option<(f64, f64)>,
        events: &[&str],
    ) -> Result<Self> {
        let range = range.map(|(low, high)| [low, high]);
        Chosen::recorded(name, formula, range, events)
            .map(Self)
            .map_err(Error)
    }

    /// Its name, such as "Instructions per cycle".
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its unit, which may be empty.
    pub fn unit(&self) -> &str {
        &self.0.unit
    }

    /// What the figure means. It may be empty.
    pub fn meaning(&self) -> &str {
        &self.0.meaning
    }

    /// Its formula over events. It is empty if this machine has none.
    pub fn formula(&self) -> &str {
        self.0.text()
    }

    /// The caveats of its formula, without those of its events. It may be empty.
    pub fn note(&self) -> &str {
        self.0.note()
    }

    /// The bounds that its value is kept within.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.0.range.map(|[low, high]| (low, high))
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
