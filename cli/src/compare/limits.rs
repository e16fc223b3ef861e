//! `--fail-above` and `--fail-below`. A limit that cannot be checked never passes.

use std::collections::HashSet;

use super::changes::{Change, Comparison};
use crate::report::{Mark, SECONDS, Summary};

#[derive(Clone)]
pub struct Limit {
    metric: String,
    percent: f64,
    /// 1 if a rise is bad, and -1 if a fall is.
    direction: f64,
}

impl Limit {
    pub fn above(text: &str) -> Result<Self, String> {
        Self::parse(text, 1.0)
    }

    pub fn below(text: &str) -> Result<Self, String> {
        Self::parse(text, -1.0)
    }

    fn parse(text: &str, direction: f64) -> Result<Self, String> {
        let parsed = text.rsplit_once('=').and_then(|(metric, percent)| {
            let percent = percent
                .trim()
                .trim_end_matches('%')
                .trim_end()
                .parse::<f64>()
                .ok()?;
            let metric = metric.trim().to_owned();
            (percent.is_finite() && percent >= 0.0 && !metric.is_empty()).then_some(Self {
                metric,
                percent,
                direction,
            })
        });
        parsed.ok_or_else(|| {
            "give a name and a percentage from 0, such as PAPI_TOT_INS=1.5".to_owned()
        })
    }

    /// A metric's unit may be left out.
    fn is_on(&self, metric: &str) -> bool {
        let without_unit = metric.rsplit_once(" (").map_or(metric, |(name, _)| name);
        [metric, without_unit]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(&self.metric))
    }

    fn is_passed_by(&self, change: &Change) -> bool {
        let difference = change.difference.unwrap_or_default().real() * self.direction;
        100.0 * difference > self.percent * change.old.unwrap_or_default().real().abs()
    }

    fn verb(&self) -> &str {
        if self.direction > 0.0 { "rise" } else { "fall" }
    }

    fn absence(&self, comparison: &Comparison, runs: [&Summary; 2]) -> String {
        let mut dropped = runs.into_iter().flat_map(|run| &run.dropped_events);
        if let Some((event, reason)) = dropped.find(|(event, _)| self.is_on(event)) {
            return format!("{event} was not counted. {}", reason.trim_end_matches('.'));
        }
        if self.is_on(SECONDS) {
            return "an emulated run's times are not the program's".to_owned();
        }
        let names = indexmap::IndexSet::<&str>::from_iter(
            comparison
                .regions
                .iter()
                .map(|change| change.metric.as_str()),
        );
        format!(
            "they have no {}. They have {}",
            self.metric,
            Vec::from_iter(names).join(", ")
        )
    }
}

/// Marks the regressions. An error says why a limit cannot be checked.
pub fn apply(
    limits: &[Limit],
    comparison: &mut Comparison,
    runs: [&Summary; 2],
) -> Result<(), String> {
    // A run that stopped early has done less, which would pass for an improvement.
    if let Some(warning) = runs
        .iter()
        .flat_map(|run| &run.warnings)
        .next()
        .filter(|_| !limits.is_empty())
    {
        return Err(format!(
            "a limit needs two whole runs. {}",
            warning.trim_end_matches('.')
        ));
    }
    if runs[0].ranks != runs[1].ranks && !limits.is_empty() {
        let [old, new] = runs.map(|run| run.ranks);
        return Err(format!(
            "a limit needs runs with as many ranks, and these have {old} and {new}"
        ));
    }
    let [old, new] =
        runs.map(|run| HashSet::<&str>::from_iter(run.regions.iter().map(|region| &*region.name)));
    for limit in limits {
        let mut is_checked = false;
        let in_both =
            |change: &&mut Change| old.contains(&*change.name) && new.contains(&*change.name);
        for change in comparison
            .regions
            .iter_mut()
            .filter(in_both)
            .filter(|change| limit.is_on(&change.metric))
        {
            let (metric, name) = (&change.metric, &change.name);
            let Some((old, new)) = change.old.zip(change.new) else {
                return Err(format!("only one has {metric} in \"{name}\""));
            };
            if change.marks.contains(&Mark::Partial) {
                return Err(format!(
                    "{metric} was not counted in all calls of \"{name}\""
                ));
            }
            if runs
                .iter()
                .any(|run| run.unfinished_regions.contains_key(&**name))
            {
                return Err(format!("calls of \"{name}\" never ended"));
            }
            is_checked = true;
            if limit.is_passed_by(change) {
                comparison.regressions.push(format!(
                    "Regression: {metric} in \"{name}\" went from {} to {} ({}), and may {} by {}%.",
                    old.readable(),
                    new.readable(),
                    super::show::percent(change),
                    limit.verb(),
                    limit.percent
                ));
                change.is_regression = true;
            }
        }
        if !is_checked {
            return Err(limit.absence(comparison, runs));
        }
        comparison.limits.push(format!(
            "{} may {} by {}%",
            limit.metric,
            limit.verb(),
            limit.percent
        ));
    }
    Ok(())
}
