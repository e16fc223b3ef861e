//! One run: the counters are opened, the program runs, and the counts become a summary.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use papi::{Component, Event, Metric, emulator};
use tempfile::NamedTempFile;

use super::intervals::Intervals;
use super::profile::Profiler;
use super::selection::{Scope, Selection};
use super::subject::{self, Subject};
use super::summary::{Origin, Summary};
use super::{Args, row};
use crate::child::Supervised;
use crate::run::prefix::Prefix;

/// Energy counters take minutes to wrap around.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Another process takes its counts of input and output with it when it ends.
const ATTACHED_POLL_INTERVAL: Duration = Duration::from_millis(100);
const SAMPLING_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// Few enough events to fit any PMU at once.
const USUAL_GROUPS: [&str; 4] = ["system", "ipc", "branches", "gpu_energy"];
const USUAL_EMULATED_GROUPS: [&str; 4] = ["ipc", "branches", "flops", "cache"];
const USUAL_BY_FUNCTION: [&str; 4] = [
    "perf::TASK-CLOCK",
    "PAPI_TOT_CYC",
    "PAPI_TOT_INS",
    "perf::PAGE-FAULTS",
];
const USUAL_EMULATED_BY_FUNCTION: [&str; 3] = ["PAPI_TOT_INS", "PAPI_FP_OPS", "PAPI_LST_INS"];

/// A run whose counters are open.
pub struct Prepared {
    selection: Selection,
    command: Option<Command>,
    /// The file in which the emulator reports.
    totals: Option<NamedTempFile>,
    profiler: Option<Profiler>,
    notes: Vec<String>,
}

pub struct Run {
    pub summary: Summary,
    pub status: ExitStatus,
    pub subject: Subject,
    /// Whether the intervals could be written.
    pub written: io::Result<()>,
}

/// Why the program could not be started.
#[derive(Debug)]
pub struct NotStarted(pub io::Error);

impl std::fmt::Display for NotStarted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for NotStarted {}

fn add_usual(args: &Args, selection: &mut Selection, notes: &mut Vec<String>) -> Result<()> {
    let (events, groups): (&[&str], &[&str]) = match (args.by_function, args.emulate) {
        (true, true) => (&USUAL_EMULATED_BY_FUNCTION, &[]),
        (true, false) => (&USUAL_BY_FUNCTION, &[]),
        (false, true) => (&[], &USUAL_EMULATED_GROUPS),
        (false, false) => (&[], &USUAL_GROUPS),
    };
    for name in events
        .iter()
        .filter(|name| Event::named(name).is_ok_and(|event| event.check().is_ok()))
    {
        selection.add_named(name)?;
    }
    for group in groups {
        selection.add_group(group, Metric::is_available)?;
    }
    (selection.metrics).retain(|chosen| !(args.emulate && chosen.metric.is_rate()));
    if let Err(error) = Selection::new(args.scope(), args.kernel).open("PAPI_TOT_INS") {
        notes.push(format!("No hardware events. {}", row::reason(&error)));
    }
    Ok(())
}

/// Opens the counters. It fails if none opens, so that a long job does not run for nothing.
fn select(args: &Args, notes: &mut Vec<String>) -> Result<Selection> {
    if args.kernel && !Component::CPU.may_count_kernel() {
        bail!("this user may not count in kernel mode. `papi doctor` gives the remedy.");
    }
    if let Some(process) = args
        .processes
        .iter()
        .find(|&&process| !subject::is_alive(process))
    {
        bail!("there is no process {process}.");
    }
    let mut selection = Selection::new(args.scope(), args.kernel);
    for name in args.events.iter().flat_map(|list| Event::split_list(list)) {
        selection.add_named(&name)?;
    }
    for group in args.groups.iter().filter(|name| !name.trim().is_empty()) {
        selection.add_group(group, |_| true)?;
    }
    let is_usual = args.events.is_empty() && args.groups.is_empty();
    if is_usual {
        add_usual(args, &mut selection, notes)?;
    }
    // A program is still worth timing.
    if selection.counters().next().is_none() && !(is_usual && args.scope() == Scope::Program) {
        let of_events = (selection.events.iter()).map(|chosen| chosen.counter.as_ref().err());
        let of_metrics = (selection.metrics.iter()).map(|chosen| chosen.operands.as_ref().err());
        match of_events.chain(of_metrics).flatten().next() {
            Some(cause) => bail!("nothing can be counted. {cause}"),
            None => bail!("nothing can be counted. The list of events is empty."),
        }
    }
    Ok(selection)
}

/// The command that runs a program under the emulator, and the file that it reports its counts in.
fn emulated(program: &OsStr) -> Result<(Command, NamedTempFile)> {
    let mut command = Command::new(Prefix::find()?.emulator()?);
    let totals = NamedTempFile::with_prefix("papi-stat-")
        .context("cannot create a file for the emulator's counts")?;
    ensure!(
        !(totals.path().to_string_lossy()).contains(char::is_whitespace),
        "the emulator's options cannot hold the path \"{}\". Set TMPDIR to a folder without spaces.",
        totals.path().display()
    );
    command.arg(program);
    Ok((command, totals))
}

impl Prepared {
    pub fn new(args: &Args) -> Result<Self> {
        let mut notes = Vec::new();
        let selection = select(args, &mut notes)?;
        let (mut command, totals) = match args.command.first() {
            Some(name) if args.emulate => {
                emulated(name).map(|(command, totals)| (Some(command), Some(totals)))?
            }
            name => (name.map(Command::new), None),
        };
        if let Some(command) = &mut command {
            command.args(&args.command[1..]);
        }
        let profiler =
            (args.by_function).then(|| Profiler::new(&selection, args.emulate, args.kernel));
        Ok(Self {
            profiler: profiler.transpose()?,
            selection,
            command,
            totals,
            notes,
        })
    }

    fn start(&mut self, args: &Args) -> Result<(Subject, Instant)> {
        let Some(command) = &mut self.command else {
            let subject = Subject::until_end_of(args.processes.clone());
            self.selection.start();
            return Ok((subject, Instant::now()));
        };
        self.selection.start();
        match &self.totals {
            Some(totals) if args.by_function => emulator::prepare_by_code(command, totals.path())?,
            Some(totals) => emulator::prepare(command, totals.path())?,
            None => {}
        }
        let began = Instant::now();
        let program = Supervised::spawn(command).map_err(NotStarted)?;
        if args.interval.is_some() {
            self.selection.follow(program.id());
        }
        Ok((Subject::Program(program.into()), began))
    }

    fn wait(
        &mut self,
        subject: &mut Subject,
        began: Instant,
        intervals: &mut Option<Intervals>,
        period: Duration,
    ) -> io::Result<ExitStatus> {
        let is_sampling = self.profiler.as_ref().is_some_and(Profiler::is_sampling);
        let mut polled = began;
        loop {
            let until_due = intervals
                .as_ref()
                .map_or(period, |own| own.due().saturating_sub(began.elapsed()));
            let limit = if is_sampling {
                SAMPLING_POLL_INTERVAL
            } else {
                period
            };
            self.selection.forget_own_io();
            if let Some(status) = subject.wait(limit.min(until_due))? {
                return Ok(status);
            }
            self.profiler.iter_mut().for_each(Profiler::poll);
            if let Some(intervals) = intervals
                .as_mut()
                .filter(|own| own.due() <= began.elapsed())
            {
                let (counts, time) = (self.selection.read(), began.elapsed());
                intervals.add(&self.selection, counts, time);
            }
            if polled.elapsed() >= period {
                self.selection.poll();
                polled = Instant::now();
            }
        }
    }

    pub fn run(mut self, args: &Args, out: &mut dyn Write) -> Result<Run> {
        let mut intervals = (args.interval)
            .map(|length| Intervals::new(Duration::from_millis(length), args.format(), out));
        let (mut subject, began) = self.start(args)?;
        let period = if args.processes.is_empty() {
            POLL_INTERVAL
        } else {
            ATTACHED_POLL_INTERVAL
        };
        let status = (self.wait(&mut subject, began, &mut intervals, period))
            .context("cannot wait for the program")?;
        let elapsed = began.elapsed();
        let Self {
            mut selection,
            mut notes,
            totals,
            profiler,
            ..
        } = self;
        let totals = totals.as_ref().map(NamedTempFile::path);

        // A failure to collect shows in each emulated event's row.
        if let Some(Ok(missing @ 1..)) = totals.map(emulator::collect) {
            notes.push(format!(
                "The emulated counts lack {missing} of the processes: they still run, were killed by SIGKILL or changed their user."
            ));
        }
        let counts = selection.stop();
        if let Some(intervals) = &mut intervals {
            intervals.add(&selection, counts.clone(), elapsed);
        }
        let by_function = profiler.map(|profiler| profiler.finish(&counts, totals, &mut notes));
        let (events, metrics) = row::rows(&selection, &counts, elapsed.as_secs_f64());
        if metrics
            .iter()
            .any(|row| row.coverage.is_some_and(|share| share < 1.0))
        {
            notes.push(
                "The events did not all fit, and were multiplexed: a scaled metric is an estimate."
                    .to_owned(),
            );
        }
        let (intervals, written) = match intervals.map(Intervals::finish).transpose() {
            Ok(kept) => (kept, Ok(())),
            Err(error) => (Some(Vec::new()), Err(error)),
        };
        let summary = Summary {
            papix: Origin::new(&selection, &events),
            cpu_info: papi::hardware::Cpu::host().ok().map(|cpu| cpu.model_name),
            command: Vec::from_iter(
                args.command
                    .iter()
                    .map(|word| word.to_string_lossy().into_owned()),
            ),
            processes: args.processes.clone(),
            all_cpus: args.all_cpus,
            exit_status: status.code().filter(|_| !args.command.is_empty()),
            signal: status.signal(),
            runs: 1,
            seconds: elapsed.as_secs_f64(),
            seconds_deviation: None,
            emulated: args.emulate,
            kernel_mode: args.kernel,
            events,
            metrics,
            intervals,
            by_function,
            notes,
        };
        Ok(Run {
            summary,
            status,
            subject,
            written,
        })
    }
}
