//! One process's logs, and the writing of their report.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process;
use std::time::Duration;

use once_cell::race::OnceRef;

use super::folder;
use super::json::Report;
use super::log::LogView;
use super::settings::warn;
use super::setup::Setup;
use crate::sys::lock::Lock;
use crate::sys::mask::without_write_signals;
use crate::sys::{exit, signal};

/// How long the exit waits for a checkpoint that is being written.
const LONGEST_WRITE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Exit,
    Checkpoint,
}

pub struct Output {
    process: u32,
    is_child: bool,
    logs: Lock<Vec<LogView>>,
    /// Held while a report is written. Only the exit and the checkpoints wait for it.
    written: Lock<Written>,
    /// That of this process's forked child, in the child. What it inherited is its parent's to report.
    next: OnceRef<'static, Output>,
}

#[derive(Default)]
struct Written {
    file: Option<PathBuf>,
    is_final: bool,
    has_failed: bool,
}

impl Output {
    pub fn first() -> &'static Self {
        static FIRST: OnceRef<Output> = OnceRef::new();
        FIRST.get_or_init(|| Self::new(false))
    }

    fn new(is_child: bool) -> &'static Self {
        Box::leak(Box::new(Self {
            process: process::id(),
            is_child,
            logs: Lock::default(),
            written: Lock::default(),
            next: OnceRef::new(),
        }))
    }

    /// The calling process's.
    pub fn own(&'static self) -> &'static Self {
        match self.next.get() {
            None if self.process == process::id() => self,
            _ => self.next.get_or_init(|| Self::new(true)).own(),
        }
    }

    /// Returns whether it is the first.
    pub fn add(&self, log: LogView) -> bool {
        let mut logs = self.logs.lock();
        logs.push(log);
        logs.len() == 1
    }

    pub fn write(&self, setup: &Setup, occasion: Occasion) {
        let Some(mut written) = self.written.lock_within(LONGEST_WRITE) else {
            return complain(
                setup,
                &io::Error::other("an earlier write of it has not ended"),
            );
        };
        let is_partial = occasion == Occasion::Checkpoint;
        let logs = self.logs.lock().clone();
        if (is_partial && written.is_final) || logs.iter().all(|log| log.rows().next().is_none()) {
            return;
        }
        written.is_final = !is_partial;
        let report = Report {
            setup,
            logs: &logs,
            is_partial,
        };
        let fill = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            report.write(&mut out).and_then(|()| out.flush())
        };
        let saved = without_write_signals(|| {
            folder::save(
                &setup.settings,
                self.is_child,
                written.file.as_deref(),
                fill,
            )
        });
        match &saved {
            Ok(file) => written.file = Some(file.clone()),
            Err(_) if is_partial && written.has_failed => {}
            Err(cause) => complain(setup, cause),
        }
        written.has_failed = saved.is_err();
        if !is_partial {
            announce(&report, saved.ok());
        }
    }
}

fn announce(report: &Report, file: Option<PathBuf>) {
    let settings = &report.setup.settings;
    if let Some((name, _)) = report.unfinished().first_key_value() {
        warn(&format!(
            "Regions that never ended, such as {name:?}, are left out of the report."
        ));
    }
    if let Some(file) = file {
        settings.inform(&format!("The report is {}", file.display()));
    }
    if settings.prints_report {
        exit::print(b"\n\nPAPI-HL Output:\n");
        let _ = without_write_signals(|| {
            let mut out = BufWriter::new(exit::Stdout);
            report.write(&mut out).and_then(|()| out.flush())
        });
    }
}

fn complain(setup: &Setup, cause: &io::Error) {
    let folder = setup.settings.folder.display();
    let message = format!(
        "Cannot write the report in {folder}: {cause}. PAPI_OUTPUT_DIRECTORY chooses another place."
    );
    signal::write_stderr([b"PAPI-HL Error: ", message.as_bytes(), b""]);
}
