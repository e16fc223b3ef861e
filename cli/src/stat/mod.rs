//! `papi stat`: counts a program that knows nothing of PAPI.

mod emulation;
mod gauge;
mod groups;
mod selection;
mod summary;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use papi::abi::{PAPI_DOM_KERNEL, PAPI_LOW_LEVEL_INITED};
use papi::components::{self, Component, perf};
use papi::error::Error;
use papi::highlevel::regions::list::split_event_list;

use crate::child::{self, Supervised};
use crate::output::{self, Format};
use crate::run::{LAUNCHER_FAILED, program, status_for};
use emulation::Emulation;
use gauge::{Gauge, Witness};
use selection::Selection;
use summary::Summary;

/// Energy counters take minutes to wrap around.
const KEEP_UP: Duration = Duration::from_secs(5);
/// Few enough events to fit any PMU at once.
const USUAL_GROUPS: [&str; 3] = ["system", "ipc", "branches"];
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
    /// Groups of metrics, separated by commas
    #[arg(
        short,
        long = "groups",
        value_name = "GROUPS",
        value_delimiter = ',',
        ignore_case = true
    )]
    #[arg(value_parser = PossibleValuesParser::new(groups::names()))]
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

fn write_stderr(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "papi stat: {message}");
}

/// Opens the counters. A long job is not started for nothing.
fn select(args: &Args, notes: &mut Vec<String>) -> Result<Selection> {
    if args.kernel && perf::CORE.domains() & PAPI_DOM_KERNEL == 0 {
        bail!("this user may not count in kernel mode. `papi doctor` gives the remedy.");
    }
    let mut selection = Selection {
        in_kernel: args.kernel,
        ..Selection::default()
    };
    for name in args.events.iter().flat_map(|list| split_event_list(list)) {
        selection.add_named(&name)?;
    }
    args.groups
        .iter()
        .for_each(|group| selection.add_group(group, false));
    if args.events.is_empty() && args.groups.is_empty() {
        let usual = if args.emulate {
            &USUAL_EMULATED_GROUPS[..]
        } else {
            &USUAL_GROUPS
        };
        usual
            .iter()
            .for_each(|group| selection.add_group(group, true));
        selection
            .metrics
            .retain(|metric| !(args.emulate && metric.recipe.is_rate()));
        if let Err(error) = Gauge::open("PAPI_TOT_INS", args.kernel) {
            notes.push(format!("No hardware events. {}", summary::reason(&error)));
        }
    } else if selection.gauges().next().is_none() {
        let of_events = selection
            .events
            .iter()
            .filter_map(|chosen| chosen.gauge.as_ref().err());
        let of_metrics = selection
            .metrics
            .iter()
            .filter_map(|metric| metric.operands.as_ref().err());
        let cause = of_events.chain(of_metrics).next().map(Error::to_string);
        bail!(
            "nothing can be counted. {}",
            cause.unwrap_or("The list of events is empty.".to_owned())
        );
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
        components::emulated::stand_in_for_child();
    }
    papi::library::initialise(PAPI_LOW_LEVEL_INITED);
    let mut notes = Vec::new();
    let witness = Witness::open();
    let mut selection = select(args, &mut notes)?;
    let (emulation, mut command) = match args.emulate {
        true => {
            let counters = selection
                .gauges()
                .fold(0, |mask, gauge| mask | gauge.emulator_mask());
            Emulation::prepare(name, counters)
                .map(|(emulation, command)| (Some(emulation), command))?
        }
        false => (None, Command::new(name)),
    };
    let mut out = destination(args.output.as_deref())?;

    selection.start();
    let began = Instant::now();
    let mut program = match Supervised::spawn(command.args(&args.command[1..])) {
        Ok(program) => program,
        Err(error) => return Ok(Outcome::NotStarted(error)),
    };
    let status = loop {
        match program
            .wait(KEEP_UP)
            .context("cannot wait for the program")?
        {
            Some(status) => break status,
            None => selection.gauges().for_each(Gauge::keep_up),
        }
    };
    let seconds = began.elapsed().as_secs_f64();

    let emulated = emulation.map_or_else(
        || Err(Error::invalid("Nothing was emulated.")),
        Emulation::totals,
    );
    if let Ok(missing @ 1..) = emulated.as_ref().map(|totals| totals.missing) {
        notes.push(format!(
            "The emulated counts lack {missing} of the processes: they still run, were killed by SIGKILL or changed their user."
        ));
    }
    let (events, metrics) = summary::rows(&selection, &witness, &emulated, seconds);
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
            write_stderr(format_args!("cannot write the counts: {error}"));
            if status.success() {
                LAUNCHER_FAILED
            } else {
                pass_on(status)
            }
        }
        Ok(Outcome::NotStarted(error)) => {
            write_stderr(format_args!(
                "cannot run {}: {error}",
                Path::new(&args.command[0]).display()
            ));
            status_for(&error)
        }
        Err(error) => {
            write_stderr(format_args!("{error:#}"));
            LAUNCHER_FAILED
        }
    };
    Ok(status.into())
}
