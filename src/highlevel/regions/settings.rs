//! The variables that control regions, and the messages.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, process};

use rustc_hash::FxBuildHasher;

use super::launch::{Launch, variable};
use crate::sys::environment::switch;
use crate::sys::{exit, signal};

pub struct Settings {
    pub events: String,
    /// Absolute, so that a later `chdir` does not move it.
    pub folder: PathBuf,
    pub rank: Option<u32>,
    pub multiplexes: bool,
    pub aggregates: bool,
    pub prints_report: bool,
    pub has_threads: bool,
    is_verbose: bool,
}

impl Settings {
    pub fn from_environment() -> Self {
        // A job script saved on Windows leaves a carriage return.
        let parent = env::var_os("PAPI_OUTPUT_DIRECTORY").unwrap_or_default();
        let parent = parent
            .to_str()
            .map_or_else(|| PathBuf::from(&parent), |text| text.trim().into());
        let folder = parent.join("papi_hl_output");
        Self {
            events: variable("PAPI_EVENTS"),
            folder: std::path::absolute(&folder).unwrap_or(folder),
            rank: Launch::current().rank,
            multiplexes: switch("PAPI_MULTIPLEX").unwrap_or(false),
            aggregates: switch("PAPIX_HL_AGGREGATE").unwrap_or(false),
            prints_report: switch("PAPI_REPORT").unwrap_or(false),
            has_threads: switch("PAPI_HL_THREAD_MULTIPLE").unwrap_or(true),
            is_verbose: switch("PAPI_HL_VERBOSE").unwrap_or(false),
        }
    }

    /// On stdout, if `PAPI_HL_VERBOSE` asks for it.
    pub fn inform(&self, message: &str) {
        if self.is_verbose {
            exit::print(format!("PAPI-HL Info: {message}\n").as_bytes());
        }
    }
}

/// On stderr, and once in a process: threads that tire of waiting for a slow start each make their own.
pub fn warn(message: &str) {
    static SAID: [AtomicU64; 64] = [const { AtomicU64::new(0) }; 64];
    let hash = FxBuildHasher.hash_one((process::id(), message));
    let record = |place: &AtomicU64| match place.compare_exchange(0, hash, Relaxed, Relaxed) {
        Ok(_) => Some(true),
        Err(other) => (other == hash).then_some(false),
    };
    if SAID.iter().find_map(record).unwrap_or(true) {
        signal::write_stderr([b"PAPI-HL Warning: ", message.as_bytes(), b""]);
    }
}
