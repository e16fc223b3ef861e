//! `-r`: the mean of several runs, and their spread.

use serde_json::Number;

use super::row::Row;
use super::summary::Summary;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation of a sample.
fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    (values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (values.len() - 1) as f64)
        .sqrt()
}

/// The row of the run that was counted least well gives the source and the note. One without a value voids the mean.
fn mean_row(rows: Vec<Row>) -> Option<Row> {
    let runs: Option<Vec<Number>> = rows.iter().map(|row| row.value.clone()).collect();
    let quality =
        |row: &Row| row.coverage.unwrap_or(-1.0) - f64::from(row.source.ends_with("incomplete"));
    let mut row = rows
        .into_iter()
        .min_by(|own, other| quality(own).total_cmp(&quality(other)))?;
    if let Some(runs) = runs {
        let values = Vec::from_iter(runs.iter().filter_map(Number::as_f64));
        let are_equal = runs.iter().all(|run| *run == runs[0]);
        if !are_equal {
            row.value = Number::from_f64(mean(&values));
        }
        row.deviation = Some(if are_equal { 0.0 } else { deviation(&values) });
        row.runs = runs;
    }
    Some(row)
}

fn mean_rows(runs: Vec<Vec<Row>>) -> Vec<Row> {
    let mut by_name = indexmap::IndexMap::<String, Vec<Row>>::new();
    for row in runs.into_iter().flatten() {
        by_name.entry(row.name.clone()).or_default().push(row);
    }
    by_name.into_values().filter_map(mean_row).collect()
}

/// `last` gives all that is not a figure.
pub fn combine(earlier: Vec<Summary>, mut last: Summary) -> Summary {
    if earlier.is_empty() {
        return last;
    }
    let seconds = Vec::from_iter(earlier.iter().chain([&last]).map(|run| run.seconds));
    let (mut events, mut metrics): (Vec<_>, Vec<_>) = earlier
        .into_iter()
        .map(|run| (run.events, run.metrics))
        .unzip();
    events.push(last.events);
    metrics.push(last.metrics);
    (last.events, last.metrics) = (mean_rows(events), mean_rows(metrics));
    (last.runs, last.seconds, last.seconds_deviation) =
        (seconds.len(), mean(&seconds), Some(deviation(&seconds)));
    last
}
