//! The summary as one HTML page, which has no script and loads nothing.

use maud::{Markup, html};

use super::amount::Amount;
use super::marks::Mark;
use super::summary::{Region, Summary};
use super::text::DEEPEST_INDENT;
use super::{columns, counted};
use crate::output::printable;
use crate::page;

/// The charts show this many of the longest regions. The table has them all.
const CHARTED: usize = 24;

fn seconds(value: f64) -> String {
    format!("{} s", Amount::Real(value).readable())
}

/// A length as a percentage of a chart.
fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 {
        (part / whole * 1e4).round().clamp(0.0, 1e4) / 100.0
    } else {
        0.0
    }
}

fn name(region: &Region) -> Markup {
    html! { span.name { (printable(&region.name)) } }
}

fn imbalance(region: &Region) -> String {
    let time = region.seconds().ranks();
    format!(
        "{:.2}",
        if time.mean > 0.0 {
            time.max.real() / time.mean
        } else {
            1.0
        }
    )
}

fn time_chart(job: usize, regions: &[Region], has_ranks: bool) -> Markup {
    let longest = regions
        .iter()
        .map(|region| region.seconds().ranks().max.real())
        .fold(0.0, f64::max);
    html! {
        div.scroll { table {
            thead { tr {
                th { "Region" } th {} th.number { @if has_ranks { "Mean" } @else { "Time" } }
                @if has_ranks { th.number { "Slowest" } th.number { "Slowest / mean" } }
            } }
            tbody { @for (number, region) in regions.iter().enumerate() {
                @let time = region.seconds().ranks();
                tr {
                    th { a href={ "#region-" (job) "-" (number) } { (name(region)) } }
                    td.track { svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" {
                        rect.reach width=(share(time.max.real(), longest)) height="1" {}
                        rect.bar width=(share(time.mean, longest)) height="1" {}
                    } }
                    td.number { (seconds(time.mean)) }
                    @if has_ranks { td.number { (seconds(time.max.real())) } td.number { (imbalance(region)) } }
                }
            } }
        } }
    }
}

fn rank_chart(region: &Region, bin_ranks: &[(u64, u64)]) -> Markup {
    let (time, columns) = (region.seconds().ranks(), bin_ranks.len());
    let height = |value: f64| share(value, time.max.real());
    let top = |value: f64| format!("{:.2}", 100.0 - height(value));
    let width = if columns > 48 { 1.0 } else { 0.85 };
    html! {
        figure {
            figcaption {
                b { (name(region)) } br;
                small { "Slowest: rank " (time.max_rank) ", " (seconds(time.max.real())) ", " (imbalance(region)) " × the mean" }
            }
            svg viewBox={ "0 0 " (columns) " 100" } preserveAspectRatio="none" shape-rendering="crispEdges" role="img" aria-label="Time of each rank" {
                @for (column, (bin, (first, last))) in region.bins.iter().zip(bin_ranks).enumerate() {
                    @if let Some(bin) = bin { g {
                        title {
                            @if first == last { "Rank " (first) ": " (seconds(bin.max)) }
                            @else { "Ranks " (first) " to " (last) ": " (seconds(bin.min)) " to " (seconds(bin.max)) }
                        }
                        rect.reach x=(column) y=(top(bin.max)) width=(width) height=(height(bin.max)) {}
                        rect.bar x=(column) y=(top(bin.min)) width=(width) height=(height(bin.min)) {}
                    } }
                }
                line.mean x2=(columns) y1=(top(time.mean)) y2=(top(time.mean)) {}
            }
            div.axis { small { "rank " (bin_ranks[0].0) } small { "rank " (bin_ranks[columns - 1].1) } }
        }
    }
}

fn figures(job: usize, summary: &Summary) -> Markup {
    let columns = columns::of(summary);
    html! {
        div.scroll { table {
            thead { tr { th { "Region" } th { "Metric" } @for column in &columns { th.number { (column.title) } } } }
            @for (number, region) in summary.regions.iter().enumerate() {
                tbody id={ "region-" (job) "-" (number) } { @for (row, metric) in region.metrics.iter().enumerate() { tr {
                    @if row == 0 {
                        th rowspan=(region.metrics.len()) {
                            (name(region)) br;
                            small { (counted(region.ranks, "rank")) ", " (counted(region.threads, "thread")) }
                        }
                    }
                    td { (printable(&metric.name)) @if !metric.marks.is_empty() { " " small.mark { (Mark::words(&metric.marks)) } } }
                    @for column in &columns { td.number { ((column.cell)(metric).unwrap_or_default()) } }
                } } }
            }
        } }
    }
}

fn call_tree(summary: &Summary) -> Markup {
    html! {
        div.scroll { table {
            thead { tr { th { "Region" } th { "Metric" } th.number { "Inclusive" } th.number { "Exclusive" } } }
            @for line in summary.tree.lines() {
                tbody { @for (row, (metric, share)) in line.metrics.iter().enumerate() { tr {
                    @if row == 0 {
                        th.path rowspan=(line.metrics.len()) style={ "--depth:" (line.depth.min(DEEPEST_INDENT)) } {
                            span.name { (printable(line.name)) } " " small { (counted(line.calls.real() as u64, "call")) }
                        }
                    }
                    td { (printable(metric)) }
                    td.number { (share.inclusive.readable()) }
                    td.number { (share.exclusive.map(Amount::readable).unwrap_or_default()) }
                } } }
            }
        } }
    }
}

fn section(job: usize, summary: &Summary) -> Markup {
    let charted = &summary.regions[..summary.regions.len().min(CHARTED)];
    let has_ranks = summary.ranks > 1;
    let shares_columns = summary.bin_ranks.iter().any(|(first, last)| first != last);
    html! {
        p { (printable(&summary.headline())) }
        (page::warnings(&summary.warnings))
        @if !summary.skipped_files.is_empty() {
            div.warning {
                b { "The figures lack " (counted(summary.skipped_files.len() as u64, "file")) "." }
                ul { @for skipped in &summary.skipped_files { li { (printable(&skipped.file)) ": " (printable(&skipped.reason)) } } }
            }
        }
        h2 { "Time per region" }
        p {
            "A rank's time is the sum over its threads, and includes the regions inside."
            @if summary.emulated { " It is that of the slower, emulated run." }
            @if has_ranks { " The solid bar is the mean of the ranks, and the faint one reaches to the slowest." }
            @if charted.len() < summary.regions.len() { " The charts show the " (CHARTED) " longest regions." }
        }
        (time_chart(job, charted, has_ranks))
        @if has_ranks {
            h2 { "Imbalance across ranks" }
            p {
                "The time of each rank, from zero. The dashed line is the mean."
                @if shares_columns { " Neighbours share a column: it is solid up to the quickest, and faint up to the slowest." }
            }
            div.charts { @for region in charted { (rank_chart(region, &summary.bin_ranks)) } }
        }
        h2 { "All figures" }
        p { "The mean, minimum and maximum are over the ranks that have the region." }
        (figures(job, summary))
        @if summary.tree.is_nested() {
            h2 { "Call tree" }
            p { "Sums over all threads and ranks. An exclusive figure leaves out the regions inside." }
            (call_tree(summary))
        }
        @if let Some((header, rows)) = summary.by_function.as_ref().map(|functions| functions.cells()) {
            h2 { "Functions" }
            (page::table(&header, rows, 0..header.len() - 2))
        }
        (page::notes(&summary.notes()))
    }
}

pub fn render(jobs: &[Summary]) -> String {
    page::render(
        "Region report",
        html! {
            @for (job, summary) in jobs.iter().enumerate() {
                @if jobs.len() > 1 { h2.job { "Job " (job + 1) " of " (jobs.len()) ": " span.name { (printable(&summary.job)) } } }
                (section(job, summary))
            }
        },
    )
}
