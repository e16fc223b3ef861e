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

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use super::{Error, Result};
use crate::abi::PAPI_EINVAL;
use crate::components::emulated::{self, programs};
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
    command.env(OPTIONS, options);
    Ok(())
}

/// Adds the counts in `totals` to the running sets, once the program has ended. Gives the number of
/// its processes that did not report: they still run, were killed by `SIGKILL` or changed their user.
pub fn collect(totals: &Path) -> Result<u64> {
    programs::collect(File::open(totals).map(BufReader::new)).map_err(Error)
}
