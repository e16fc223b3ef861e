//! What the threads of a process share.

use std::ffi::c_ulong;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};
use std::time::Duration;
use std::{panic, process};

use once_cell::race::OnceBox;

use super::columns::Columns;
use super::job::Job;
use super::log::Log;
use super::output::{Occasion, Output};
use super::sampler::Sampler;
use super::settings::{Settings, warn};
use super::setup::Setup;
use super::{checkpoint, folder};
use crate::abi::{PAPI_LOW_LEVEL_INITED, PAPI_THREAD_LEVEL_INITED};
use crate::eventset::threads::ID_FUNCTION;
use crate::highlevel::rates;
use crate::library;
use crate::sys::exit;
use crate::sys::lock::Lock;
use crate::sys::root::Root;
use crate::sys::section::CriticalSection;
use crate::sys::thread::current_tid;

static RUN: OnceBox<Run> = OnceBox::new();

/// Mistakes that a loop may repeat.
#[derive(Clone, Copy)]
pub enum Warning {
    NotOpen = 1,
    Interrupted = 2,
}

pub struct Run {
    pub setup: Setup,
    first_output: &'static Output,
    checkpoint_interval: Option<Duration>,
    warned: AtomicU32,
    has_started: AtomicBool,
    /// The thread that is running exit handlers, once ours has run. Otherwise 0.
    exiting_thread: AtomicI32,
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
        // Not for ever: the holder may be in a wrapper of `open` that waits for this thread.
        let _alone = RUN.get().is_none().then(|| STARTING.lock_patiently());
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
            first_output: Output::first(),
            checkpoint_interval: checkpoint::interval_from_environment(),
            warned: 0.into(),
            has_started: false.into(),
            exiting_thread: 0.into(),
        }
    }

    /// A log for the calling thread. It is reported even if the thread has ended by then.
    pub fn new_log(&'static self) -> Log {
        let log = Log::new(
            self.setup.columns.kinds.len(),
            self.setup.settings.aggregates,
        );
        let output = self.first_output.own();
        if let (true, Some(interval)) = (output.add(log.view()), self.checkpoint_interval) {
            checkpoint::start(interval, || output.write(&self.setup, Occasion::Checkpoint));
        }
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
            let _section = CriticalSection::enter();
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
        let _section = library::enter();
        self.exiting_thread.store(current_tid(), Relaxed);
        self.first_output.own().write(&self.setup, Occasion::Exit);
    }
}
