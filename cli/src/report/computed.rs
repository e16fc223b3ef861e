//! The metrics of the groups that a job asked for, computed from a region's totals.

use std::rc::Rc;

use super::contents::{Header, Recorded, TIME};
use super::rank::{Rank, Ratio, Times, Totals};

pub struct Computed {
    /// Its name and unit.
    pub title: String,
    pub is_approximate: bool,
    pub metric: Rc<papi::Metric>,
}

#[derive(Clone)]
pub enum Formula {
    Ratio(&'static Ratio),
    Group(Rc<papi::Metric>),
}

/// What a metric is computed from: a count for each of its events, and the seconds.
#[derive(Clone, Default)]
pub struct Operands {
    pub counts: Vec<f64>,
    /// Summed over the threads.
    pub seconds: f64,
    /// Those of the slowest thread.
    pub elapsed: f64,
}

fn title(name: &str, unit: &str) -> String {
    match unit {
        "" => name.to_owned(),
        _ => format!("{name} ({unit})"),
    }
}

/// Fails if a formula is damaged, or names an event that the report lacks.
pub fn metrics_of(header: &Header) -> anyhow::Result<Vec<Computed>> {
    let events = Vec::from_iter(header.definitions.keys().map(String::as_str));
    let parse = |(name, recorded): (&String, &Recorded)| {
        let range = recorded.min.parse().ok().zip(recorded.max.parse().ok());
        let metric = papi::Metric::recorded(name, &recorded.formula, range, &events);
        Ok(Computed {
            title: title(name, &recorded.unit),
            is_approximate: papi::is_approximate(&recorded.note),
            metric: metric
                .map(Rc::new)
                .map_err(|error| anyhow::anyhow!("the formula of {name:?} is wrong. {error}"))?,
        })
    };
    header.extension.metrics.iter().map(parse).collect()
}

impl Computed {
    pub fn events(&self) -> Vec<&str> {
        self.metric.events().unwrap_or_default()
    }

    /// `None` unless each event was counted in all of the region's calls.
    ///
    /// A counter that threads share is taken once, and its rate is over the time of one thread.
    pub fn operands(&self, rank: &Rank, totals: &Totals, times: Times) -> Option<Operands> {
        let (mut counts, mut time, mut elapsed) = (Vec::new(), totals.time.real(), times.elapsed);
        for event in self.events() {
            let sums = rank
                .sum_of(totals, event)
                .filter(|sums| sums.records == totals.records)?;
            let definition = rank.definition(event);
            if definition.is_shared() && !definition.is_instant() {
                (time, elapsed) = (times.longest_thread, times.longest_thread);
            }
            counts.push(
                sums.sum.real()
                    / if definition.is_instant() {
                        sums.records as f64
                    } else {
                        1.0
                    },
            );
        }
        Some(Operands {
            counts,
            seconds: time / 1e9,
            elapsed: elapsed / 1e9,
        })
    }
}

impl Operands {
    pub fn add(&mut self, other: &Self) {
        self.counts.resize(other.counts.len(), 0.0);
        (self.counts.iter_mut().zip(&other.counts)).for_each(|(sum, count)| *sum += count);
        self.seconds += other.seconds;
        self.elapsed = self.elapsed.max(other.elapsed);
    }
}

impl Formula {
    /// `None` if a divisor is zero.
    pub fn value(&self, counts: &[f64], seconds: f64) -> Option<f64> {
        let value = match self {
            Self::Ratio(ratio) => {
                Some(counts.first()? / counts.get(1).unwrap_or(&(seconds * 1e9)) * ratio.scale)
            }
            Self::Group(metric) => metric.evaluate(counts, seconds).ok(),
        };
        value.filter(|value| value.is_finite())
    }

    pub fn is_rate(&self) -> bool {
        match self {
            Self::Ratio(ratio) => ratio.denominator == TIME,
            Self::Group(metric) => metric.is_rate(),
        }
    }

    /// Whether the operands of both can be added up.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ratio(own), Self::Ratio(other)) => own.name == other.name,
            (Self::Group(own), Self::Group(other)) => {
                own.formula() == other.formula() && own.events().ok() == other.events().ok()
            }
            _ => false,
        }
    }
}
