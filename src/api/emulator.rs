//! Counts by binary instrumentation, for machines without a PMU.
//!
//! A program needs nothing from here to be counted: under `papi run --emulate`, its event sets and
//! regions are served by the emulator, and each [`Count`](super::Count) says so. This module is for
//! a tool that runs natively and counts other programs, as `papi stat --emulate` does.
//!
//! ```no_run
//! use std::{path::Path, process::Command};
//! use papi::{EventSet, Target, emulator};
//!
//! emulator::use_for_programs()?;
//! let mut set = EventSet::builder().target(Target::Programs).build(["PAPI_FP_OPS"])?;
//! set.start()?;
//! let (mut command, totals) = (Command::new("papi"), Path::new("/tmp/totals"));
//! emulator::prepare(command.args(["run", "--emulate", "./solver"]), totals)?;
//! command.status()?;
//! emulator::collect(totals)?;
//! println!("{} operations", set.stop()?[0].value);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use super::profile::as_sum;
use super::{Code, Error, Event, Result};
use crate::abi::{PAPI_ECMP, PAPI_EINVAL};
use crate::components::emulated::{self, Sum, places, programs};
use crate::library;

const OPTIONS: &str = "PAPIX_EMULATE_OPTIONS";

/// Whether the emulator serves the CPU's events.
pub fn is_active() -> bool {
    emulated::component().is_some()
}

/// Gives the CPU's events the meaning that they have under the emulator, for the life of this
/// process. It fails if an event has been looked up already. Only sets for
/// [`Target::Programs`](super::Target::Programs) can count them then.
pub fn use_for_programs() -> Result<()> {
    if library::require_initialised().is_ok() && !is_active() {
        let detail = "The library already uses the CPU's own events. Choose the emulator first.";
        return Err(Error::new(PAPI_EINVAL, detail));
    }
    emulated::stand_in_for_child();
    Ok(())
}

/// Has the emulator that `command` starts count what the started sets need, and write the counts
/// of every process to the file `totals`, which this empties.
pub fn prepare(command: &mut Command, totals: &Path) -> Result<()> {
    prepare_with(command, totals, "")
}

/// Like [`prepare`], and also has the counts kept for [`counts_by_code`].
pub fn prepare_by_code(command: &mut Command, totals: &Path) -> Result<()> {
    prepare_with(command, totals, " --by-place=yes")
}

fn prepare_with(command: &mut Command, totals: &Path, more_options: &str) -> Result<()> {
    let shown = totals.display();
    if totals.to_string_lossy().contains(char::is_whitespace) {
        let detail = format!("The emulator's options cannot hold the spaces in \"{shown}\".");
        return Err(Error::new(PAPI_EINVAL, detail));
    }
    let unusable = |cause| {
        Error(crate::error::Error::system(
            format!("write {shown}"),
            &cause,
        ))
    };
    File::create(totals).map_err(unusable)?;
    let mut options = std::env::var_os(OPTIONS).unwrap_or_default();
    options.push(format!(" --count={:#x} --totals=", programs::expect()));
    // The program may change its directory.
    options.push(std::path::absolute(totals).map_err(unusable)?);
    options.push(more_options);
    command.env(OPTIONS, options);
    Ok(())
}

/// Adds the counts in `totals` to the running sets, once the program has ended. Gives the number of
/// its processes that did not report: they still run, were killed by `SIGKILL` or changed their user.
pub fn collect(totals: &Path) -> Result<u64> {
    programs::collect(File::open(totals).map(BufReader::new)).map_err(Error)
}

/// The part of an emulated event's count that each piece of code caused, from the file of
/// [`prepare_by_code`]. The parts add up to the count. Each lies within one function.
pub fn counts_by_code(totals: &Path, event: &Event) -> Result<HashMap<Code, f64>> {
    let (definition, weights) = as_sum(event)?;
    let sums = definition
        .terms
        .iter()
        .map(|term| term.selector.downcast_ref::<Sum>());
    let sums: Vec<&Sum> = sums.collect::<Option<_>>().ok_or_else(|| {
        let detail = "The kernel counts it, and sees only the emulator's code. Sample it without the emulator.";
        Error::new(PAPI_ECMP, detail)
    })?;
    let unreadable = |cause| crate::error::Error::system("read the emulator's counts", &cause);
    let file = File::open(totals).map_err(unreadable).map_err(Error)?;
    let mut parts: HashMap<Code, f64> = HashMap::new();
    let read = places::read(BufReader::new(file), |code, counts| {
        let terms = sums.iter().zip(&weights);
        let part: f64 = terms
            .map(|(sum, weight)| sum.value(counts) as i64 as f64 * weight)
            .sum();
        if part != 0.0 {
            *parts.entry(code).or_default() += part;
        }
    });
    read.map(|()| parts).map_err(Error)
}
