//! `papi stat`: counts a program that knows nothing of PAPI.

mod destination;
mod intervals;
mod measure;
mod profile;
mod repeats;
mod row;
mod selection;
mod subject;
mod summary;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};

use anyhow::{Result, ensure};
use papi::{Launch, emulator};

use crate::run::{LAUNCHER_FAILED, program, status_for};
use crate::utilities::Suggest;
use crate::{child, output};
use measure::{NotStarted, Prepared};
use selection::Scope;
use subject::Subject;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    /// With --by-function, for KCachegrind and callgrind_annotate
    Callgrind,
}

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
    /// Give each event by function: exact with --emulate, and otherwise sampled
    #[arg(long, conflicts_with_all = ["processes", "all_cpus", "repeat"])]
    by_function: bool,
    /// Count these running processes, until they or PROGRAM end, or until an interrupt
    #[arg(short, long = "pid", value_name = "PIDS", value_delimiter = ',', conflicts_with_all = ["emulate", "all_cpus"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    processes: Vec<u32>,
    /// Count all that runs on the machine, until PROGRAM ends or until an interrupt
    #[arg(short, long, conflicts_with = "emulate")]
    all_cpus: bool,
    /// Also give the counts of every interval of this many milliseconds
    #[arg(short = 'I', long, visible_alias = "interval-print", value_name = "MS", conflicts_with_all = ["emulate", "repeat"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400_000))]
    interval: Option<u64>,
    /// Run the program this many times, and give means and standard deviations
    #[arg(short, long, value_name = "RUNS", requires = "command", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// The output's format [default: that of FILE's extension, or else table]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, or with - to standard output, and not to standard error. %r stands for the MPI rank, %h for
    /// the host, %p for the process and %% for a percent sign
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required_unless_present_any = ["processes", "all_cpus"], trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "papi stat: {message}");
}

impl Args {
    fn format(&self) -> Format {
        let by_extension = || output::format_of(self.output.as_deref()?);
        self.format.or_else(by_extension).unwrap_or(Format::Table)
    }

    fn scope(&self) -> Scope {
        match (self.all_cpus, self.processes.is_empty()) {
            (true, _) => Scope::Machine,
            (_, true) => Scope::Program,
            _ => Scope::Processes(self.processes.iter().copied().collect()),
        }
    }
}

/// Gives the status of the last run, and whether the results were written.
fn count(args: &Args) -> Result<(ExitStatus, io::Result<()>)> {
    ensure!(
        args.by_function || args.format() != Format::Callgrind,
        "the callgrind format needs --by-function."
    );
    if let Some(name) = args.command.first() {
        program::find(name).map_err(NotStarted)?;
    }
    if args.emulate {
        emulator::use_for_programs()?;
        if io::stderr().is_terminal() {
            complain("counting under the emulator, which slows the program down");
        }
    }
    let mut prepared = Prepared::new(args)?;
    let mut out = destination::open(args.output.as_deref(), Launch::current().rank)?;
    let (wanted, mut earlier) = (args.repeat.unwrap_or(1) as usize, Vec::new());
    let mut last = loop {
        if wanted > 1 && io::stderr().is_terminal() {
            complain(format_args!("run {} of {wanted}", earlier.len() + 1));
        }
        let run = prepared.run(args, &mut out)?;
        if earlier.len() + 1 == wanted || !run.status.success() {
            break run;
        }
        if let Subject::Program(program) = run.subject {
            program.release();
        }
        earlier.push(run.summary);
        prepared = Prepared::new(args)?;
    };
    if wanted > 1 && !last.status.success() {
        let note = format!(
            "Run {} of {wanted} failed. These are its counts alone.",
            earlier.len() + 1
        );
        last.summary.notes.push(note);
        earlier.clear();
    }
    let written = repeats::combine(earlier, last.summary).write(&mut out, args.format());
    Ok((last.status, last.written.and(written)))
}

/// Ends as the program did, if that was by a signal.
pub fn pass_on(status: ExitStatus) -> u8 {
    status
        .signal()
        .map_or(status.code().unwrap_or_default() as u8, |signal| {
            child::die_of(signal)
        })
}

pub fn run(args: Args) -> Result<ExitCode> {
    let status = match count(&args).map_err(anyhow::Error::downcast) {
        Ok((status, Err(error))) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(format_args!("cannot write the counts: {error}"));
            if status.success() {
                LAUNCHER_FAILED
            } else {
                pass_on(status)
            }
        }
        Ok((status, _)) => pass_on(status),
        Err(Ok(NotStarted(error))) => {
            complain(format_args!(
                "cannot run {}: {error}",
                Path::new(&args.command[0]).display()
            ));
            status_for(&error)
        }
        Err(Err(error)) => {
            complain(format_args!("{error:#}"));
            LAUNCHER_FAILED
        }
    };
    Ok(status.into())
}
