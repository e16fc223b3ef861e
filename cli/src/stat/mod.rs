//! `papi stat`: counts a program that knows nothing of PAPI.

mod row;
mod selection;
mod summary;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use papi::{Component, Event, Metric, emulator};
use tempfile::NamedTempFile;

use crate::child::{self, Supervised};
use crate::output::{self, Format};
use crate::run::prefix::Prefix;
use crate::run::{LAUNCHER_FAILED, program, status_for};
use crate::utilities::Suggest;
use selection::Selection;
use summary::Summary;

/// Energy counters take minutes to wrap around.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Few enough events to fit any PMU at once.
const USUAL_GROUPS: [&str; 4] = ["system", "ipc", "branches", "gpu_energy"];
const USUAL_EMULATED_GROUPS: [&str; 4] = ["ipc", "branches", "flops", "cache"];

/// Count a program, with its threads and children
///
/// Without -e and -g, it shows the usual events that this machine can count.
#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is the program's; or 125 if papi stat failed, \
    126 if the program cannot be executed, and 127 if it was not found."
)]
pub struct Args {
    /// Events of any components, separated by commas
    #[arg(short, long = "events", value_name = "EVENTS")]
    events: Vec<String>,
    /// Groups of metrics or their .txt files, separated by commas. `papi groups` lists them
    #[arg(
        short,
        long = "groups",
        value_name = "GROUPS",
        value_delimiter = ',',
        value_parser = Suggest::GROUPS,
        hide_possible_values = true
    )]
    groups: Vec<String>,
    /// Count with the emulator, for machines that have no hardware counters
    #[arg(long)]
    emulate: bool,
    /// Also count what the kernel does for the program
    #[arg(long, conflicts_with = "emulate")]
    kernel: bool,
    /// The output's format [default: that of FILE's extension, or else table]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, or with - to standard output, and not to standard error
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "papi stat: {message}");
}

/// Opens the counters. It fails if none opens, so that a long job does not run for nothing.
fn select(args: &Args, notes: &mut Vec<String>) -> Result<Selection> {
    if args.kernel && !Component::CPU.may_count_kernel() {
        bail!("this user may not count in kernel mode. `papi doctor` gives the remedy.");
    }
    let mut selection = Selection::new(args.kernel);
    for name in args.events.iter().flat_map(|list| Event::split_list(list)) {
        selection.add_named(&name)?;
    }
    for group in args.groups.iter().filter(|name| !name.trim().is_empty()) {
        selection.add_group(group, |_| true)?;
    }
    if args.events.is_empty() && args.groups.is_empty() {
        let usual = match args.emulate {
            true => &USUAL_EMULATED_GROUPS[..],
            false => &USUAL_GROUPS,
        };
        for group in usual {
            selection.add_group(group, Metric::is_available)?;
        }
        (selection.metrics).retain(|chosen| !(args.emulate && chosen.metric.is_rate()));
        if let Err(error) = Selection::new(args.kernel).open("PAPI_TOT_INS") {
            notes.push(format!("No hardware events. {}", row::reason(&error)));
        }
    } else if selection.counters().next().is_none() {
        let of_events = (selection.events.iter()).map(|chosen| chosen.counter.as_ref().err());
        let of_metrics = (selection.metrics.iter()).map(|chosen| chosen.operands.as_ref().err());
        match of_events.chain(of_metrics).flatten().next() {
            Some(cause) => bail!("nothing can be counted. {cause}"),
            None => bail!("nothing can be counted. The list of events is empty."),
        }
    }
    Ok(selection)
}

fn destination(path: Option<&Path>) -> Result<Box<dyn Write>> {
    Ok(match path {
        None => Box::new(BufWriter::new(io::stderr())),
        Some(path) if path == Path::new("-") => Box::new(output::stdout()),
        Some(path) => {
            let file =
                File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
            Box::new(BufWriter::new(file))
        }
    })
}

/// The command that runs a program under the emulator, and the file that it reports its counts in.
fn emulated(program: &OsStr) -> Result<(Command, Option<NamedTempFile>)> {
    let mut command = Command::new(Prefix::find()?.emulator()?);
    let totals = NamedTempFile::with_prefix("papi-stat-")
        .context("cannot create a file for the emulator's counts")?;
    ensure!(
        !(totals.path().to_string_lossy()).contains(char::is_whitespace),
        "the emulator's options cannot hold the path \"{}\". Set TMPDIR to a folder without spaces.",
        totals.path().display()
    );
    command.arg(program);
    Ok((command, Some(totals)))
}

enum Outcome {
    NotStarted(io::Error),
    Ended(ExitStatus),
    Unreported(ExitStatus, io::Error),
}

fn count(args: &Args) -> Result<Outcome> {
    let name = &args.command[0];
    if let Err(error) = program::find(name) {
        return Ok(Outcome::NotStarted(error));
    }
    if args.emulate {
        emulator::use_for_programs()?;
    }
    let mut notes = Vec::new();
    let mut selection = select(args, &mut notes)?;
    let (mut command, totals) = match args.emulate {
        true => emulated(name)?,
        false => (Command::new(name), None),
    };
    let mut out = destination(args.output.as_deref())?;

    selection.start();
    if let Some(totals) = &totals {
        emulator::prepare(&mut command, totals.path())?;
    }
    let began = Instant::now();
    let mut program = match Supervised::spawn(command.args(&args.command[1..])) {
        Ok(program) => program,
        Err(error) => return Ok(Outcome::NotStarted(error)),
    };
    let status = loop {
        match program
            .wait(POLL_INTERVAL)
            .context("cannot wait for the program")?
        {
            Some(status) => break status,
            None => selection.poll(),
        }
    };
    let seconds = began.elapsed().as_secs_f64();

    // A failure to collect shows in each emulated event's row.
    if let Some(Ok(missing @ 1..)) = totals.map(|totals| emulator::collect(totals.path())) {
        notes.push(format!(
            "The emulated counts lack {missing} of the processes: they still run, were killed by SIGKILL or changed their user."
        ));
    }
    let counts = selection.stop();
    let (events, metrics) = row::rows(&selection, &counts, seconds);
    if metrics
        .iter()
        .any(|row| row.coverage.is_some_and(|share| share < 1.0))
    {
        notes.push(
            "The events did not all fit, and were multiplexed: a scaled metric is an estimate."
                .to_owned(),
        );
    }
    let summary = Summary {
        command: args
            .command
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .collect(),
        exit_status: status.code(),
        signal: status.signal(),
        seconds,
        emulated: args.emulate,
        kernel_mode: args.kernel,
        events,
        metrics,
        notes,
    };
    let by_extension = || Format::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    Ok(
        match summary.write(
            &mut out,
            args.format.or_else(by_extension).unwrap_or_default(),
        ) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Outcome::Unreported(status, error)
            }
            _ => Outcome::Ended(status),
        },
    )
}

fn pass_on(status: ExitStatus) -> u8 {
    status
        .signal()
        .map_or(status.code().unwrap_or_default() as u8, |signal| {
            child::die_of(signal)
        })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let status = match count(&args) {
        Ok(Outcome::Ended(status)) => pass_on(status),
        Ok(Outcome::Unreported(status, error)) => {
            complain(format_args!("cannot write the counts: {error}"));
            if status.success() {
                LAUNCHER_FAILED
            } else {
                pass_on(status)
            }
        }
        Ok(Outcome::NotStarted(error)) => {
            complain(format_args!(
                "cannot run {}: {error}",
                Path::new(&args.command[0]).display()
            ));
            status_for(&error)
        }
        Err(error) => {
            complain(format_args!("{error:#}"));
            LAUNCHER_FAILED
        }
    };
    Ok(status.into())
}
