//! `papi report`: the region reports of a job, or its results of `papi stat`, merged over its threads and ranks.

mod amount;
mod columns;
mod computed;
mod contents;
mod figures;
mod files;
mod input;
mod jobs;
mod marks;
mod metric;
mod page;
mod program;
mod rank;
mod summary;
mod text;
mod tree;
mod values;
mod writer;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

pub use amount::Amount;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
pub use figures::Kind;
use files::Source;
use input::Depth;
use jobs::Job;
pub use marks::Mark;
pub use metric::Metric;
pub use summary::{Region, Summary};
pub use writer::{WriterArgs, run_writer};

use crate::output;

pub const CALLS: &str = "calls";
pub const SECONDS: &str = "time (s)";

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
    /// Folders of region reports or of `papi stat`'s JSON results, or single files
    #[arg(value_name = "DIR", default_value = "papi_hl_output")]
    paths: Vec<PathBuf>,
    /// The output's format [default: that of FILE's extension, or else table]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take all files for ranks of one job, whatever they say
    #[arg(long)]
    merge: bool,
}

pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        Amount::Whole(count.into()).readable(),
        if count == 1 { "" } else { "s" }
    )
}

/// The item at `index`, after adding defaults up to it. Most lists have one or two items, so they start without room to spare.
fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        if index < 4 {
            list.reserve_exact(index + 1 - list.len());
        }
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

/// At least one summary.
fn summarise(sources: Vec<Source>, merges: bool, keeps_bins: bool) -> Result<Vec<Summary>> {
    let jobs = match merges {
        true => vec![Job {
            name: String::new(),
            sources,
        }],
        false => jobs::split(sources),
    };
    let summaries = jobs
        .iter()
        .map(|job| Summary::of(job, keeps_bins))
        .collect::<Result<Vec<_>>>()?;
    let (mut read, unread): (Vec<_>, Vec<_>) =
        summaries.into_iter().partition(|summary| summary.ranks > 0);
    let first = read.first_mut().context(files::NONE_READABLE)?;
    first
        .skipped_files
        .extend(unread.into_iter().flat_map(|summary| summary.skipped_files));
    Ok(read)
}

/// A summary of each job in a folder or a file. With `merges`, all is one job.
pub fn load(path: PathBuf, merges: bool) -> Result<Vec<Summary>> {
    summarise(files::find(&[path])?, merges, false)
}

fn write(out: &mut dyn Write, jobs: &[Summary], format: Format) -> io::Result<()> {
    match (format, jobs) {
        (Format::Table, [only]) => text::write_table(out, only),
        (Format::Table, _) => jobs.iter().zip(1..).try_for_each(|(summary, number)| {
            let gap = if number > 1 { "\n" } else { "" };
            writeln!(
                out,
                "{gap}Job {number} of {}: {}",
                jobs.len(),
                output::printable(&summary.job)
            )?;
            text::write_table(out, summary)
        }),
        (Format::Json, [only]) => output::json(out, only),
        (Format::Json, _) => output::json(out, &serde_json::json!({"format": 1, "jobs": jobs})),
        (Format::Csv, _) => text::write_csv(out, jobs),
        (Format::Html, _) => writeln!(out, "{}", page::render(jobs)),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let format = args
        .format
        .or_else(|| output::format_of(args.output.as_deref()?))
        .unwrap_or(Format::Table);
    let target = args
        .output
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    let is_target = |source: &Source| target.is_some() && source.path.canonicalize().ok() == target;
    let (overwritten, sources): (Vec<_>, Vec<_>) =
        files::find(&args.paths)?.into_iter().partition(is_target);
    for source in overwritten {
        ensure!(
            input::read(&source.path, Depth::Origin, |_, _| {}).is_err(),
            "{} is one of the reports: choose another output file",
            source.path.display()
        );
    }
    let jobs = summarise(sources, args.merge, format == Format::Html)?;
    if jobs.len() > 1 {
        files::complain(&format!(
            "these are the reports of {} jobs, and are shown apart. --merge adds them up",
            jobs.len()
        ));
    }
    // The other formats have a place for these.
    for warning in jobs
        .iter()
        .flat_map(|job| &job.warnings)
        .filter(|_| format == Format::Csv)
    {
        files::complain(warning);
    }
    let mut out = output::open(args.output.as_deref())?;
    write(&mut out, &jobs, format)
        .and_then(|()| out.flush())
        .context("cannot write the output")?;
    Ok(files::status(&Vec::from_iter(
        jobs.into_iter().flat_map(|job| job.skipped_files),
    )))
}
