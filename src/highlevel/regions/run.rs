//! What the threads of a process share, and the report at its exit.

use std::ffi::c_ulong;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::{panic, process};

use once_cell::race::OnceBox;

use super::columns::Columns;
use super::folder;
use super::job::Job;
use super::json::Report;
use super::log::{Log, LogView};
use super::sampler::Sampler;
use super::settings::{Settings, warn};
use super::setup::Setup;
use crate::abi::{PAPI_LOW_LEVEL_INITED, PAPI_THREAD_LEVEL_INITED};
use crate::eventset::threads::ID_FUNCTION;
use crate::highlevel::rates;
use crate::library;
use crate::sys::lock::Lock;
use crate::sys::root::Root;
use crate::sys::thread::current_tid;
use crate::sys::{exit, signal};

static RUN: OnceBox<Run> = OnceBox::new();

/// Mistakes that a loop may repeat.
#[derive(Clone, Copy)]
pub enum Warning {
    NotOpen = 1,
    Interrupted = 2,
}

pub struct Run {
    pub setup: Setup,
    first_process: u32,
    output: Lock<Output>,
    warned: AtomicU32,
    has_started: AtomicBool,
    /// The thread that is running exit handlers, once ours has run. Otherwise 0.
    exiting_thread: AtomicI32,
}

#[derive(Default)]
struct Output {
    process: u32,
    logs: Vec<LogView>,
    /// This process's report, if it has been written before.
    file: Option<PathBuf>,
}

impl Output {
    /// What a forked child inherited is its parent's to report.
    fn own(&mut self) -> &mut Self {
        if self.process != process::id() {
            *self = Self {
                process: process::id(),
                ..Self::default()
            };
        }
        self
    }
}

fn initialise_library(settings: &Settings) {
    extern "C" fn thread_id() -> c_ulong {
        current_tid() as c_ulong
    }
    extern "C" fn process_id() -> c_ulong {
        process::id().into()
    }
    library::initialise(PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    if !ID_FUNCTION.is_set() {
        ID_FUNCTION.set(Some(if settings.has_threads {
            thread_id
        } else {
            process_id
        }));
    }
}

extern "C" fn at_exit() {
    let _ = panic::catch_unwind(|| RUN.get().map(Run::finish));
}

fn arrange_report() {
    if !exit::at_exit(at_exit) {
        warn(
            "The regions from here on will not be reported: the process takes no more exit handlers.",
        );
    }
}

impl Run {
    pub fn get() -> &'static Self {
        static STARTING: Lock<()> = Lock::new(());
        let _alone = STARTING.lock();
        RUN.get_or_init(|| Box::new(Self::new()))
    }

    fn new() -> Self {
        let settings = Settings::from_environment();
        initialise_library(&settings);
        settings.inform("PAPI has been initiated!");
        let job = Job::find(&Root::system());
        folder::prepare(&settings, &job);
        arrange_report();
        Self {
            setup: Setup {
                columns: Columns::choose(&settings),
                settings,
                job,
            },
            first_process: process::id(),
            output: Lock::default(),
            warned: 0.into(),
            has_started: false.into(),
            exiting_thread: 0.into(),
        }
    }

    /// A log for the calling thread. It is reported even if the thread has ended by then.
    pub fn new_log(&self) -> Log {
        let log = Log::new(
            self.setup.columns.kinds.len(),
            self.setup.settings.aggregates,
        );
        self.output.lock().own().logs.push(log.view());
        log
    }

    pub fn start_sampler(&'static self) -> Sampler {
        initialise_library(&self.setup.settings);
        // Regions take over the counters of a rate, if there is one.
        let _ = rates::stop();
        let sampler = Sampler::start(&self.setup);
        if !self.has_started.swap(true, Relaxed) {
            let names: String = self
                .setup
                .columns
                .counted()
                .map(|(column, _)| format!("\n  {}", column.name))
                .collect();
            self.setup
                .settings
                .inform(&format!("Using the following events:{names}"));
        }
        sampler
    }

    pub fn warn_once(&self, warning: Warning, message: impl FnOnce() -> String) {
        if self.warned.fetch_or(warning as u32, Relaxed) & warning as u32 == 0 {
            warn(&message());
        }
    }

    /// Exit handlers and destructors that run after ours may have regions too. Then the report is written again.
    #[inline(always)]
    pub fn expect_more(&self) {
        if self.exiting_thread.load(Relaxed) != 0 {
            self.report_again_if_exiting();
        }
    }

    #[cold]
    #[inline(never)]
    fn report_again_if_exiting(&self) {
        if self.exiting_thread.load(Relaxed) == current_tid() {
            self.exiting_thread.store(0, Relaxed);
            arrange_report();
        }
    }

    fn finish(&self) {
        let _barrier = library::enter();
        self.exiting_thread.store(current_tid(), Relaxed);
        let written = match self.output.lock_patiently() {
            Some(mut output) => self.write(output.own()),
            None => Err(io::Error::other("exit interrupted a thread's first region")),
        };
        if let Err(cause) = written {
            let folder = self.setup.settings.folder.display();
            let message = format!(
                "Cannot write the report in {folder}: {cause}. PAPI_OUTPUT_DIRECTORY chooses another place."
            );
            signal::write_stderr([b"PAPI-HL Error: ", message.as_bytes(), b""]);
        }
    }

    fn write(&self, output: &mut Output) -> io::Result<()> {
        if output.logs.iter().all(|log| log.rows().next().is_none()) {
            return Ok(());
        }
        let report = Report {
            setup: &self.setup,
            logs: &output.logs,
        };
        if let Some((name, _)) = report.unfinished().first_key_value() {
            warn(&format!(
                "Regions that never ended, such as {name:?}, are left out of the report."
            ));
        }
        let fill = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            report.write(&mut out).and_then(|()| out.flush())
        };
        let is_child = output.process != self.first_process;
        let saved = folder::save(&self.setup.settings, is_child, output.file.as_deref(), fill);
        // Last, since a closed pipe may end the process.
        if let Ok(file) = &saved {
            self.setup
                .settings
                .inform(&format!("The report is {}", file.display()));
        }
        if self.setup.settings.prints_report {
            exit::print(b"\n\nPAPI-HL Output:\n");
            let _ = report.write(&mut BufWriter::new(exit::Stdout));
        }
        output.file = Some(saved?);
        Ok(())
    }
}
