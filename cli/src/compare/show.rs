//! A comparison as a table, Markdown or a page.

use std::collections::BTreeSet;
use std::io::{self, Write};

use maud::html;

use super::changes::{Change, Comparison};
use crate::output::{self, printable};
use crate::page;
use crate::report::{Amount, Mark};

/// For each event. JSON has them all.
const FUNCTIONS_SHOWN: usize = 10;
const NUMERIC: std::ops::Range<usize> = 2..6;

struct Table {
    header: [&'static str; 7],
    rows: Vec<Vec<String>>,
}

/// A change never shows as zero.
pub fn percent(change: &Change) -> String {
    match (change.percent, change.old, change.new) {
        (Some(0.0), ..) => "=".to_owned(),
        (Some(percent), ..) if percent.abs() < 0.01 => format!("{percent:+.0e}%"),
        (Some(percent), ..) => format!("{percent:+.2}%"),
        (_, None, _) => "only new".to_owned(),
        (_, _, None) => "only old".to_owned(),
        _ => "from 0".to_owned(),
    }
}

fn cells(change: &Change, name: &str) -> Vec<String> {
    let text = |amount: Option<Amount>| amount.map(Amount::readable).unwrap_or_default();
    let sign = if change.difference.is_some_and(|own| own.real() > 0.0) {
        "+"
    } else {
        ""
    };
    vec![
        name.to_owned(),
        Mark::label(&change.metric, &change.marks),
        text(change.old),
        text(change.new),
        format!("{sign}{}", text(change.difference)),
        percent(change),
        if change.is_regression {
            "REGRESSION"
        } else {
            ""
        }
        .to_owned(),
    ]
}

fn tables(comparison: &Comparison) -> Vec<Table> {
    let regions = comparison
        .regions
        .chunk_by(|own, next| own.name == next.name);
    let regions = regions.flat_map(|changes| {
        changes
            .iter()
            .enumerate()
            .map(|(row, change)| cells(change, if row == 0 { &change.name } else { "" }))
    });
    let functions = comparison
        .functions
        .chunk_by(|own, next| own.metric == next.metric);
    let functions = functions
        .flat_map(|changes| changes.iter().take(FUNCTIONS_SHOWN))
        .map(|own| cells(own, &own.name));
    let table = |title, rows: Vec<_>| Table {
        header: [title, "Metric", "Old", "New", "Difference", "Change", ""],
        rows,
    };
    let tables = [
        table("Region", regions.collect()),
        table("Function", functions.collect()),
    ];
    tables
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect()
}

fn headline(comparison: &Comparison) -> String {
    format!("From {} to {}", comparison.old, comparison.new)
}

fn verdict(comparison: &Comparison) -> Vec<String> {
    match comparison.regressions.is_empty() && !comparison.limits.is_empty() {
        true => vec![format!("No regression: {}.", comparison.limits.join("; "))],
        false => comparison.regressions.clone(),
    }
}

fn notes(comparison: &Comparison) -> Vec<String> {
    let changes = comparison.regions.iter().chain(&comparison.functions);
    Mark::legend(BTreeSet::from_iter(
        changes.flat_map(|change| change.marks.iter().copied()),
    ))
}

pub fn table(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(out, "{}", printable(&headline(comparison)))?;
    for warning in &comparison.warnings {
        writeln!(out, "Warning: {}", printable(warning))?;
    }
    for table in tables(comparison) {
        writeln!(out)?;
        output::table(out, &table.header, table.rows, NUMERIC)?;
    }
    for lines in [notes(comparison), verdict(comparison)]
        .into_iter()
        .filter(|lines| !lines.is_empty())
    {
        writeln!(out)?;
        lines
            .iter()
            .try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    Ok(())
}

/// Text that Markdown shows as it is. An underscore within a word means nothing there.
fn escaped(text: &str) -> String {
    let characters = Vec::from_iter(printable(text).chars());
    let is_in_word = |at: usize| {
        [at.wrapping_sub(1), at + 1]
            .map(|at| characters.get(at))
            .iter()
            .all(|own| own.is_some_and(|own| own.is_alphanumeric()))
    };
    let escape = |(at, &character): (usize, &char)| {
        let is_special =
            "\\`*[]<>|~&#!$@:".contains(character) || (character == '_' && !is_in_word(at));
        is_special.then_some('\\').into_iter().chain([character])
    };
    characters.iter().enumerate().flat_map(escape).collect()
}

pub fn markdown(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(out, "### {}", escaped(&headline(comparison)))?;
    for line in verdict(comparison) {
        writeln!(out, "\n**{}**", escaped(&line))?;
    }
    for warning in &comparison.warnings {
        writeln!(out, "\n> Warning: {}", escaped(warning))?;
    }
    for table in tables(comparison) {
        writeln!(
            out,
            "\n| {} |\n|---|---|--:|--:|--:|--:|---|",
            table.header.join(" | ")
        )?;
        for row in table.rows {
            writeln!(
                out,
                "| {} |",
                Vec::from_iter(row.iter().map(|cell| escaped(cell))).join(" | ")
            )?;
        }
    }
    notes(comparison)
        .iter()
        .try_for_each(|note| writeln!(out, "\n{}", escaped(note)))
}

pub fn page(comparison: &Comparison) -> String {
    page::render(
        "Comparison",
        html! {
            p { (printable(&headline(comparison))) }
            @for line in verdict(comparison) { div.failed[!comparison.regressions.is_empty()] { (printable(&line)) } }
            (page::warnings(&comparison.warnings))
            @for table in tables(comparison) {
                h2 { (table.header[0]) "s" }
                (page::table(&table.header, table.rows, NUMERIC))
            }
            (page::notes(&notes(comparison)))
        },
    )
}
