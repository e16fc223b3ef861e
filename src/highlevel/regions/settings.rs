//! The variables that control regions, and the messages.

use std::env;
use std::path::PathBuf;

use crate::sys::environment::switch;
use crate::sys::{exit, signal};

/// A launcher's own variable comes before that of the batch system around it.
const RANK_VARIABLES: [&str; 7] = [
    "OMPI_COMM_WORLD_RANK",
    "ALPS_APP_PE",
    "PMI_RANK",
    "PMIX_RANK",
    "PALS_RANKID",
    "FLUX_TASK_RANK",
    "SLURM_PROCID",
];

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

fn text(variable: &str) -> String {
    env::var_os(variable)
        .unwrap_or_default()
        .to_string_lossy()
        .trim()
        .to_owned()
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
            events: text("PAPI_EVENTS"),
            folder: std::path::absolute(&folder).unwrap_or(folder),
            rank: RANK_VARIABLES
                .iter()
                .find_map(|variable| text(variable).parse().ok()),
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

/// On stderr.
pub fn warn(message: &str) {
    signal::write_stderr([b"PAPI-HL Warning: ", message.as_bytes(), b""]);
}
