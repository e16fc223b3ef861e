//! `papi report`: the region reports of a job, merged over its threads and ranks.

mod amount;
mod computed;
mod files;
mod input;
mod page;
mod rank;
mod summary;
mod writer;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use amount::Amount;
use anyhow::{Context, Result};
use clap::ValueEnum;
use summary::Summary;
pub use writer::{WriterArgs, run_writer};

use crate::output;

const FIGURES: [&str; 4] = ["Total", "Mean per rank", "Min", "Max"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    /// One self-contained page, with charts
    Html,
}

#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is 3 if a file was skipped, and 1 if none could be read."
)]
pub struct Args {
    /// Folders of reports, or single reports
    #[arg(value_name = "DIR", default_value = "papi_hl_output")]
    paths: Vec<PathBuf>,
    /// The output's format [default: that of FILE's extension, or else table]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        Amount::Whole(count.into()).readable(),
        if count == 1 { "" } else { "s" }
    )
}

fn headline(summary: &Summary) -> String {
    let counts = [
        counted(summary.regions.len() as u64, "region"),
        counted(summary.ranks as u64, "rank"),
    ];
    Vec::from_iter(counts.into_iter().chain(summary.cpus.iter().cloned())).join(", ")
}

fn write_table(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let mut rows = Vec::new();
    for region in &summary.regions {
        let mut lead = vec![
            region.name.clone(),
            region.ranks.to_string(),
            region.threads.to_string(),
        ];
        for metric in &region.metrics {
            let mut row = std::mem::replace(&mut lead, vec![String::new(); 3]);
            row.push(if metric.marks.is_empty() {
                metric.name.clone()
            } else {
                format!("{} [{}]", metric.name, metric.mark_words())
            });
            row.extend(metric.figures(Amount::readable));
            rows.push(row);
        }
    }
    writeln!(out, "{}\n", output::printable(&headline(summary)))?;
    output::table(
        out,
        &[["Region", "Ranks", "Threads", "Metric"], FIGURES].concat(),
        rows,
        [1, 2, 4, 5, 6, 7],
    )?;
    let notes = summary.notes();
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", output::printable(note)))
}

fn write_csv(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let header = [
        "region", "ranks", "threads", "metric", "total", "mean", "min", "max", "min_rank",
        "max_rank", "marks",
    ];
    let rows = summary.regions.iter().flat_map(|region| {
        region.metrics.iter().map(|metric| {
            let mut row = vec![
                region.name.clone(),
                region.ranks.to_string(),
                region.threads.to_string(),
                metric.name.clone(),
            ];
            row.extend(metric.figures(Amount::exact));
            row.extend([
                metric.min_rank.to_string(),
                metric.max_rank.to_string(),
                metric.mark_words(),
            ]);
            row
        })
    });
    output::csv(out, &header, rows)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let by_extension = || Format::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    let format = args.format.or_else(by_extension).unwrap_or(Format::Table);
    let sources = files::find(&args.paths)?;
    let target = args
        .output
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    let is_target =
        |source: &files::Source| target.is_some() && source.path.canonicalize().ok() == target;
    let (overwritten, sources): (Vec<_>, Vec<_>) = sources.into_iter().partition(is_target);
    if let Some(report) = overwritten
        .iter()
        .find(|source| input::read(&source.path, |_, _| {}).is_ok())
    {
        anyhow::bail!(
            "{} is one of the reports: choose another output file",
            report.path.display()
        );
    }
    let summary = Summary::of(&sources, format == Format::Html)?;
    let mut out: Box<dyn Write> = match &args.output {
        Some(path) => Box::new(BufWriter::new(
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?,
        )),
        None => Box::new(output::stdout()),
    };
    let written = match format {
        Format::Table => write_table(&mut out, &summary),
        Format::Json => output::json(&mut out, &summary),
        Format::Csv => write_csv(&mut out, &summary),
        Format::Html => writeln!(out, "{}", page::render(&summary)),
    };
    written
        .and_then(|()| out.flush())
        .context("cannot write the output")?;
    Ok(files::status(&summary.skipped_files))
}
