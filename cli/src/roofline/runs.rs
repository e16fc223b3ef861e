//! Running the program under `papi stat`, natively or emulated, with its regions recorded.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use tempfile::TempDir;

use crate::child::Supervised;
use crate::report::{self, Summary};
use crate::run::prefix::Prefix;

const LOOK_INTERVAL: Duration = Duration::from_millis(20);

pub struct Plan<'a> {
    /// Options of `papi stat`.
    pub stat: &'a [&'a str],
    /// The value of `PAPI_EVENTS`.
    pub region_events: &'a str,
}

pub struct Run {
    pub program: Summary,
    pub regions: Option<Summary>,
    /// A script ran several programs with regions, and these are only the last one's.
    pub lacks_earlier_regions: bool,
    /// How many threads were at work at once, if it ran long enough to see.
    pub busy_threads: Option<usize>,
}

/// The program, or `papi stat`, ended with this status.
#[derive(Debug)]
pub struct Failed(pub ExitStatus);

impl std::fmt::Display for Failed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the program failed ({})", self.0)
    }
}

impl std::error::Error for Failed {}

pub struct Runner<'a> {
    command: &'a [OsString],
    folder: TempDir,
    runs: u32,
    /// Standard input and where it stood, if it can be read again.
    input: Option<(File, u64)>,
}

/// The runnable threads of all that `process` has started.
fn runnable_below(process: &str, is_counted: bool) -> usize {
    let tasks = fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let of_task = |task: fs::DirEntry| {
        let read = |name: &str| {
            String::from_utf8_lossy(&fs::read(task.path().join(name)).unwrap_or_default())
                .into_owned()
        };
        let runs = is_counted
            && read("stat")
                .rsplit_once(") ")
                .is_some_and(|(_, fields)| fields.starts_with('R'));
        usize::from(runs)
            + read("children")
                .split_whitespace()
                .map(|child| runnable_below(child, true))
                .sum::<usize>()
    };
    tasks.map(of_task).sum()
}

/// The most threads that were runnable in at least a tenth of the looks. Helpers that wake now and then do not count.
fn usual_peak(looks: &BTreeMap<usize, usize>) -> Option<usize> {
    let (all, mut seen) = (looks.range(1..).map(|(_, times)| times).sum::<usize>(), 0);
    let mut from_most = looks.range(1..).rev();
    let reaches = |(_, times): &(&usize, &usize)| {
        seen += *times;
        10 * seen >= all
    };
    from_most.find(reaches).map(|(threads, _)| *threads)
}

/// In memory if possible: the program's time includes that of flushing its report.
fn make_folder() -> io::Result<TempDir> {
    const PREFIX: &str = "papi-roofline-";
    TempDir::with_prefix_in(PREFIX, "/dev/shm").or_else(|_| TempDir::with_prefix(PREFIX))
}

impl<'a> Runner<'a> {
    pub fn new(command: &'a [OsString]) -> Result<Self> {
        let input = io::stdin()
            .as_fd()
            .try_clone_to_owned()
            .map(File::from)
            .ok();
        let input = input.filter(|file| file.metadata().is_ok_and(|own| own.is_file()));
        Ok(Self {
            command,
            folder: make_folder().context("cannot make a temporary folder")?,
            runs: 0,
            input: input
                .and_then(|mut file| file.stream_position().ok().map(|position| (file, position))),
        })
    }

    /// Every run must do the same work, so it gets the same input or none.
    fn input(&mut self) -> io::Result<Stdio> {
        let Some((file, position)) = &mut self.input else {
            return Ok(Stdio::null());
        };
        file.seek(SeekFrom::Start(*position))?;
        Ok(file.try_clone()?.into())
    }

    /// Only the first run's output is shown, and the messages of a later one that fails.
    pub fn run(&mut self, plan: &Plan, progress: &ProgressBar) -> Result<Run> {
        self.runs += 1;
        let folder = self.folder.path().join(self.runs.to_string());
        let (result, messages, reports) = (
            folder.join("stat.json"),
            folder.join("messages"),
            folder.join("papi_hl_output"),
        );
        fs::create_dir(&folder)?;
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("stat")
            .args(plan.stat)
            .arg("-o")
            .arg(result.to_string_lossy().replace('%', "%%"));
        command.arg("--").args(self.command).stdin(self.input()?);
        command
            .envs(Prefix::find()?.environment()?)
            .env("PAPI_OUTPUT_DIRECTORY", &folder);
        command
            .env("PAPI_EVENTS", plan.region_events)
            .env("PAPIX_HL_AGGREGATE", "1")
            .env("PAPI_MULTIPLEX", "1");
        if self.runs > 1 {
            command
                .stdout(Stdio::null())
                .stderr(File::create(&messages)?);
        }
        let mut child = Supervised::spawn(&mut command).context("cannot start papi stat")?;
        let mut looks = BTreeMap::new();
        let status = loop {
            // Ever more rarely, to stay out of a long program's way.
            if let Some(status) = child
                .wait(LOOK_INTERVAL * (1 + looks.values().sum::<usize>() as u32 / 50).min(10))?
            {
                break status;
            }
            *looks
                .entry(runnable_below(&child.id().to_string(), false))
                .or_default() += 1;
            progress.tick();
        };
        child.release();
        if !status.success() {
            progress.finish_and_clear();
            let _ =
                File::open(&messages).and_then(|mut file| io::copy(&mut file, &mut io::stderr()));
            return Err(Failed(status).into());
        }
        let load = |path| anyhow::Ok(report::load(path, true)?.swap_remove(0));
        let is_set_aside = |entry: fs::DirEntry| {
            entry
                .file_name()
                .to_string_lossy()
                .starts_with("papi_hl_output-")
        };
        Ok(Run {
            lacks_earlier_regions: fs::read_dir(&folder)?.flatten().any(is_set_aside),
            program: load(result)?,
            regions: reports.exists().then(|| load(reports)).transpose()?,
            busy_threads: usual_peak(&looks),
        })
    }
}
