//! The columns of figures that the table and the page share.

use super::amount::Amount;
use super::metric::Metric;
use super::summary::Summary;

pub struct Column {
    pub title: &'static str,
    pub cell: fn(&Metric) -> Option<String>,
}

const fn column(title: &'static str, cell: fn(&Metric) -> Option<String>) -> Column {
    Column { title, cell }
}

const OF_RANKS: [Column; 4] = [
    column("Total", |own| own.total().map(Amount::readable)),
    column("Mean per rank", |own| {
        Some(own.ranks().mean_amount().readable())
    }),
    column("Min", |own| Some(own.ranks().min.readable())),
    column("Max", |own| Some(own.ranks().max.readable())),
];
const OF_THREADS: [Column; 2] = [
    column("Thread min", |own| Some(own.threads()?.min.readable())),
    column("Thread max", |own| Some(own.threads()?.max.readable())),
];
const JOB: Column = column("Whole job", |own| Some(Amount::Real(own.job()?).readable()));
const LIBRARY: Column = column("Library", |own| {
    let share = 100.0 * own.overhead()?.real() / own.total()?.real();
    (share > 0.0).then(|| {
        if share < 0.05 {
            "<0.1%".to_owned()
        } else {
            format!("{share:.1}%")
        }
    })
});

/// Those that say something about this job.
pub fn of(summary: &Summary) -> Vec<Column> {
    let has_threads = summary
        .regions
        .iter()
        .any(|region| region.threads > region.ranks);
    let mut columns = Vec::from(OF_RANKS);
    columns.extend(OF_THREADS.into_iter().filter(|_| has_threads));
    columns.extend(summary.is_parallel().then_some(JOB));
    columns.extend((!summary.overhead.is_empty()).then_some(LIBRARY));
    columns
}
