//! The summary as a table or as CSV.

use std::collections::HashMap;
use std::io::{self, Write};

use super::amount::Amount;
use super::columns;
use super::marks::Mark;
use super::summary::Summary;
use crate::output::{self, printable};

/// Deeper regions are not indented further.
pub const DEEPEST_INDENT: usize = 24;

/// The cells of `lead` stand only in the first row.
fn under<'a>(
    mut lead: Vec<String>,
    rows: impl Iterator<Item = Vec<String>> + 'a,
) -> impl Iterator<Item = Vec<String>> + 'a {
    rows.map(move |row| lead.iter_mut().map(std::mem::take).chain(row).collect())
}

fn write_tree(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let rows = summary.tree.lines().flat_map(|line| {
        let name = "  ".repeat(line.depth.min(DEEPEST_INDENT)) + line.name;
        let shares = line.metrics.into_iter().map(|(metric, share)| {
            let exclusive = share.exclusive.map(Amount::readable).unwrap_or_default();
            vec![metric.to_owned(), share.inclusive.readable(), exclusive]
        });
        under(vec![name, line.calls.readable()], shares)
    });
    writeln!(out)?;
    output::table(
        out,
        &["Call tree", "Calls", "Metric", "Inclusive", "Exclusive"],
        rows,
        [1, 3, 4],
    )
}

pub fn write_table(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let columns = &columns::of(summary);
    let rows = summary.regions.iter().flat_map(|region| {
        let lead = vec![
            region.name.to_string(),
            region.ranks.to_string(),
            region.threads.to_string(),
        ];
        let metrics = region.metrics.iter().map(|metric| {
            let cells = columns
                .iter()
                .map(|column| (column.cell)(metric).unwrap_or_default());
            [Mark::label(&metric.name, &metric.marks)]
                .into_iter()
                .chain(cells)
                .collect()
        });
        under(lead, metrics)
    });
    writeln!(out, "{}", printable(&summary.headline()))?;
    for warning in &summary.warnings {
        writeln!(out, "Warning: {}", printable(warning))?;
    }
    writeln!(out)?;
    let titles = columns.iter().map(|column| column.title);
    let header = Vec::from_iter(
        ["Region", "Ranks", "Threads", "Metric"]
            .into_iter()
            .chain(titles),
    );
    output::table(
        out,
        &header,
        rows,
        [1, 2].into_iter().chain(4..header.len()),
    )?;
    if summary.tree.is_nested() {
        write_tree(out, summary)?;
    }
    if let Some(functions) = &summary.by_function {
        functions.write_table(out)?;
    }
    let notes = summary.notes();
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", printable(note)))
}

/// By region and metric, over all call paths.
fn exclusive_sums(summary: &Summary) -> HashMap<(&str, &str), Option<Amount>> {
    let mut sums = HashMap::new();
    for line in summary.tree.lines() {
        for (metric, share) in line.metrics {
            let sum = sums
                .entry((line.name, metric))
                .or_insert(Some(Amount::default()));
            *sum = sum.zip(share.exclusive).map(|(sum, own)| sum + own);
        }
    }
    sums
}

pub fn write_csv(out: &mut dyn Write, jobs: &[Summary]) -> io::Result<()> {
    let header = [
        "region",
        "ranks",
        "threads",
        "metric",
        "total",
        "mean",
        "min",
        "max",
        "min_rank",
        "max_rank",
        "marks",
        "thread_mean",
        "thread_min",
        "thread_max",
        "whole_job",
        "exclusive",
        "overhead",
        "job",
    ];
    output::csv(out, &header, [])?;
    for (summary, number) in jobs.iter().zip(1_u64..) {
        let exclusive = &exclusive_sums(summary);
        let metrics = (summary.regions.iter())
            .flat_map(|region| region.metrics.iter().map(move |own| (region, own)));
        let rows = metrics.map(|(region, metric)| {
            let text = |amount: Option<Amount>| amount.map(Amount::exact).unwrap_or_default();
            let (ranks, threads) = (metric.ranks(), metric.threads());
            let is_whole = !metric.marks.contains(&Mark::Partial);
            vec![
                region.name.to_string(),
                region.ranks.to_string(),
                region.threads.to_string(),
                metric.name.to_string(),
                text(metric.total()),
                ranks.mean_amount().exact(),
                ranks.min.exact(),
                ranks.max.exact(),
                ranks.min_rank.to_string(),
                ranks.max_rank.to_string(),
                Mark::words(&metric.marks),
                text(threads.map(|own| own.mean_amount())),
                text(threads.map(|own| own.min)),
                text(threads.map(|own| own.max)),
                text(metric.job().map(Amount::Real)),
                text(
                    exclusive
                        .get(&(&*region.name, &*metric.name))
                        .copied()
                        .flatten()
                        .filter(|_| is_whole),
                ),
                text(metric.overhead()),
                number.to_string(),
            ]
        });
        output::csv_rows(out, rows)?;
    }
    Ok(())
}
