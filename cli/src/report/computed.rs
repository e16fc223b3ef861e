//! The metrics of the groups that a job asked for, computed from a region's totals.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::input::{Definition, Header};
use super::rank::Totals;

/// A metric as a report records it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Recorded {
    pub unit: String,
    pub note: String,
    formula: String,
    min: String,
    max: String,
}

pub struct Computed {
    /// Its name and unit.
    pub title: String,
    pub is_approximate: bool,
    pub metric: papi::Metric,
}

/// What a metric is computed from: a count for each of its events, and the seconds.
#[derive(Clone, Default)]
pub struct Operands {
    counts: Vec<f64>,
    seconds: f64,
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
    pub fn operands(
        &self,
        totals: &Totals,
        definitions: &BTreeMap<String, Definition>,
    ) -> Option<Operands> {
        let (mut counts, mut time) = (Vec::new(), totals.time);
        for event in self.events() {
            let sums = totals
                .events
                .get(event)
                .filter(|sums| sums.records == totals.records)?;
            counts.push(match definitions.get(event)? {
                own if own.is_instant() => sums.sum.real() / sums.records as f64,
                own if own.is_shared() => {
                    time = totals.longest_thread;
                    sums.largest_thread.real()
                }
                _ => sums.sum.real(),
            });
        }
        Some(Operands {
            counts,
            seconds: time.real() / 1e9,
        })
    }
}

impl Operands {
    pub fn add(&mut self, other: &Self) {
        self.counts.resize(other.counts.len(), 0.0);
        (self.counts.iter_mut().zip(&other.counts)).for_each(|(sum, count)| *sum += count);
        self.seconds += other.seconds;
    }

    /// `None` if a divisor is zero.
    pub fn value(&self, metric: &papi::Metric) -> Option<f64> {
        metric
            .evaluate(&self.counts, self.seconds)
            .ok()
            .filter(|value| value.is_finite())
    }
}
