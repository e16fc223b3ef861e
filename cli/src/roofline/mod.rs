//! `papi roofline`: a program and its regions, against this machine's peak rate and bandwidths.

mod chart;
mod counts;
#[allow(unsafe_code)]
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code)
)]
mod kernels;
mod model;
mod placement;
mod roofs;
mod runs;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use indexmap::IndexSet;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use maud::html;

use crate::output::{self, printable};
use crate::run::{LAUNCHER_FAILED, program, status_for};
use crate::{page, stat};
use model::{Point, Roofline};
use roofs::Roofs;
use runs::{Failed, Runner};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One self-contained page
    Html,
    Json,
    /// The chart alone
    Svg,
}

/// Place a program and its regions under this machine's peak rate and bandwidths
///
/// The program runs more than once: natively for its times, and again for what that run cannot count. Every run must
/// do the same work. Its standard input is empty, unless that is a file.
#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is that of a run that failed; or 125 if papi roofline failed, \
    126 if the program cannot be executed, and 127 if it was not found."
)]
pub struct Args {
    /// Write to this file, or with - to standard output. May be repeated. A table goes to standard error in any case
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The files' format [default: that of each extension, or else html]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Measure the roofs with this many threads [default: as many as the program keeps busy]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Take operations and bytes from the emulator, even where the hardware counts them
    #[arg(long)]
    emulate: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "papi roofline: {message}");
}

/// Shows a step on a terminal. While the program may print, that is one plain line.
fn step(message: &str, is_quiet: bool) -> ProgressBar {
    if !is_quiet {
        if io::stderr().is_terminal() {
            complain(format_args!("{message}"));
        }
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
        .unwrap_or(ProgressStyle::default_spinner());
    ProgressBar::new_spinner()
        .with_style(style)
        .with_message(message.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

fn measure(args: &Args) -> Result<Roofline> {
    let mut counts = counts::gather(
        &mut Runner::new(&args.command)?,
        args.emulate,
        args.threads.map(usize::from),
        step,
    )?;
    let (cpus, threads) = (placement::allowed_cpus()?.len(), counts.works[0].threads);
    if threads > cpus {
        counts.warnings.push(format!(
            "The program has {threads} threads, and the roofs are those of the {cpus} CPUs at hand."
        ));
    }
    let (progress, teams) = (
        step("Measuring", true),
        IndexSet::<usize>::from_iter(counts.works.iter().map(|work| work.threads.min(cpus))),
    );
    let roofs = teams
        .iter()
        .map(|&threads| Roofs::measure(threads, &progress))
        .collect::<Result<Vec<_>>>()?;
    let place = |work: counts::Work| {
        let own = &roofs[teams
            .get_index_of(&work.threads.min(cpus))
            .unwrap_or_default()];
        Point::new(work, own)
    };
    let mut roofline = Roofline {
        format: 1,
        command: args
            .command
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect(),
        cpu: papi::hardware::Cpu::host()?.model_name,
        flops_from: counts.flops_from,
        bytes_from: counts.bytes_from,
        points: counts.works.into_iter().map(place).collect(),
        roofs,
        warnings: counts.warnings,
        notes: Vec::new(),
    };
    roofline.explain();
    Ok(roofline)
}

fn write_table(out: &mut dyn Write, roofline: &Roofline) -> io::Result<()> {
    writeln!(out, "\n{}\n", printable(&roofline.headline()))?;
    let (header, rows) = roofline.roof_cells();
    output::table(out, &header, rows, 0..header.len())?;
    writeln!(out)?;
    let (header, rows) = roofline.point_cells();
    output::table(out, &header, rows, 1..header.len() - 1)?;
    writeln!(out, "\n{}", roofline.provenance())?;
    (roofline.warnings.iter())
        .try_for_each(|warning| writeln!(out, "Warning: {}", printable(warning)))
}

fn render_page(roofline: &Roofline) -> String {
    let ((of_points, points), (of_roofs, roofs)) = (roofline.point_cells(), roofline.roof_cells());
    page::render(
        "Roofline",
        html! {
            p { (printable(&roofline.headline())) }
            (page::warnings(&roofline.warnings))
            (chart::render(roofline))
            p {
                "Each piece of work has a marker for each level, in that level's colour. Its number stands on the level whose roof "
                "is lowest, or on the farthest if the peak rate is lower still."
            }
            h2 { "The program and its regions" }
            (page::table(&of_points, points, 1..of_points.len() - 1))
            h2 { "The roofs" }
            p { "The best of many short tries, with " (roofline.roofs[0].instructions) " instructions." }
            (page::table(&of_roofs, roofs, 0..of_roofs.len()))
            (page::notes(&roofline.notes))
        },
    )
}

/// Fails before the long work, and leaves an earlier result as it is.
fn check_writable(path: &Path) -> Result<()> {
    let checked = match path.parent().filter(|_| !path.exists()) {
        Some(folder) => tempfile::tempfile_in(Path::new(".").join(folder)),
        None => File::options().append(true).open(path),
    };
    checked
        .map(drop)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn chart_program(args: &Args) -> Result<()> {
    args.output
        .iter()
        .filter(|path| *path != Path::new("-"))
        .try_for_each(|path| check_writable(path))?;
    let roofline = measure(args)?;
    let _ = write_table(&mut io::stderr(), &roofline);
    for path in &args.output {
        let mut out = output::open(Some(path))?;
        let written = match args
            .format
            .or_else(|| output::format_of(path))
            .unwrap_or(Format::Html)
        {
            Format::Html => writeln!(out, "{}", render_page(&roofline)),
            Format::Json => output::json(&mut out, &roofline),
            Format::Svg => writeln!(out, "{}", chart::render(&roofline).into_string()),
        };
        written
            .and_then(|()| out.flush())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Err(error) = program::find(&args.command[0]) {
        complain(format_args!(
            "cannot run {}: {error}",
            Path::new(&args.command[0]).display()
        ));
        return Ok(status_for(&error).into());
    }
    let Err(error) = chart_program(&args) else {
        return Ok(ExitCode::SUCCESS);
    };
    complain(format_args!("{error:#}"));
    Ok(error
        .downcast()
        .map_or(LAUNCHER_FAILED, |Failed(status)| stat::pass_on(status))
        .into())
}
