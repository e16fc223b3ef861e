//! `papi compare`: what changed between two runs, and whether that is too much.

mod changes;
mod limits;
mod show;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::output::{self, printable};
use crate::report::{self, Summary};
use changes::Comparison;
use limits::Limit;

const REGRESSION: u8 = 1;
/// As for a wrong argument.
const BAD_INPUT: u8 = 2;
const NOT_COMPARABLE: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    #[value(alias = "md")]
    Markdown,
    /// One self-contained page
    Html,
}

/// Show what changed between two runs, and fail on a regression
#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is 1 if a limit was passed, 2 on bad input, and 3 if the runs cannot be compared."
)]
pub struct Args {
    /// A folder of region reports, or the JSON result of `papi stat`, or a folder with one for each rank
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// Fail if this event, metric or `time` rose by more than this, in any region. May be repeated
    #[arg(long, value_name = "EVENT=PERCENT", value_parser = Limit::above)]
    fail_above: Vec<Limit>,
    /// Fail if it fell by more than this, as IPC should not. May be repeated
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = Limit::below)]
    fail_below: Vec<Limit>,
    /// Compare only this region. May be repeated
    #[arg(long = "region", value_name = "NAME")]
    regions: Vec<String>,
    /// Take the files of each side for one job, whatever they say
    #[arg(long)]
    merge: bool,
    /// The output's format [default: that of FILE's extension, or else table]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "papi compare: {}", printable(message));
}

fn load(path: &Path, merges: bool) -> Result<Summary> {
    let shown = path.display();
    let mut jobs = report::load(path.to_owned(), merges).with_context(|| shown.to_string())?;
    ensure!(
        jobs.len() == 1,
        "{shown} holds the reports of {} jobs. Give one of them, or add them up with --merge",
        jobs.len()
    );
    let summary = jobs.swap_remove(0);
    ensure!(
        summary.skipped_files.is_empty(),
        "{shown} has files that cannot be read, so its totals would be too low"
    );
    Ok(summary)
}

fn compare(args: &Args) -> Result<u8> {
    let target = args
        .output
        .as_ref()
        .and_then(|path| path.canonicalize().ok());
    let is_input = |path: &PathBuf| {
        path.canonicalize()
            .ok()
            .zip(target.as_ref())
            .is_some_and(|(path, target)| {
                *target == path
                    || (target.starts_with(&path) && report::load(target.clone(), true).is_ok())
            })
    };
    ensure!(
        !is_input(&args.old) && !is_input(&args.new),
        "the output would overwrite one of the runs"
    );
    let (old, new) = (load(&args.old, args.merge)?, load(&args.new, args.merge)?);
    let limits = [&args.fail_above[..], &args.fail_below].concat();
    let compared = Comparison::of([(&args.old, &old), (&args.new, &new)], &args.regions).and_then(
        |mut comparison| {
            limits::apply(&limits, &mut comparison, [&old, &new])?;
            Ok(comparison)
        },
    );
    let comparison = match compared {
        Ok(comparison) => comparison,
        Err(reason) => {
            complain(&format!("the runs cannot be compared: {reason}."));
            return Ok(NOT_COMPARABLE);
        }
    };
    let format = args
        .format
        .or_else(|| output::format_of(args.output.as_deref()?))
        .unwrap_or(Format::Table);
    let mut out = output::open(args.output.as_deref())?;
    let written = match format {
        Format::Table => show::table(&mut out, &comparison),
        Format::Json => output::json(&mut out, &comparison),
        Format::Markdown => show::markdown(&mut out, &comparison),
        Format::Html => writeln!(out, "{}", show::page(&comparison)),
    };
    written
        .and_then(|()| out.flush())
        .context("cannot write the output")?;
    if format != Format::Table || args.output.is_some() {
        comparison
            .regressions
            .iter()
            .for_each(|regression| complain(regression));
    }
    Ok(if comparison.regressions.is_empty() {
        0
    } else {
        REGRESSION
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let status = compare(&args).unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        BAD_INPUT
    });
    Ok(status.into())
}
