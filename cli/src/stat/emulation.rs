//! Running a program under the emulator, and adding up what its processes report.
//! `emulator/src/totals.h` gives the format.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::Command;

use anyhow::{Context, ensure};
use papi::abi::PAPI_ECLOST;
use papi::error::{Error, Result};
use papi::sys::valgrind::{COUNTERS, Counts};
use tempfile::NamedTempFile;

use crate::run::prefix::Prefix;

const OPTIONS: &str = "PAPIX_EMULATE_OPTIONS";

#[derive(Debug, PartialEq)]
pub struct Totals {
    pub counts: Counts,
    /// The processes that did not report their end.
    pub missing: u64,
}

pub struct Emulation(NamedTempFile);

impl Emulation {
    /// The caller adds the program's arguments to the command.
    pub fn prepare(program: &OsStr, counters: u64) -> anyhow::Result<(Self, Command)> {
        let mut command = Command::new(Prefix::find()?.emulator()?);
        let file = NamedTempFile::with_prefix("papi-stat-")
            .context("cannot create a file for the emulator's counts")?;
        ensure!(
            !file.path().to_string_lossy().contains(char::is_whitespace),
            "the emulator's options cannot hold the path \"{}\". Set TMPDIR to a folder without spaces.",
            file.path().display()
        );
        let mut options = std::env::var_os(OPTIONS).unwrap_or_default();
        options.push(format!(" --count={counters:#x} --totals="));
        options.push(file.path());
        command.arg(program).env(OPTIONS, options);
        Ok((Self(file), command))
    }

    pub fn totals(self) -> Result<Totals> {
        add_up(BufReader::new(self.0.as_file()))
    }
}

fn add_up(file: impl BufRead) -> Result<Totals> {
    let damaged = || {
        Error::new(
            PAPI_ECLOST,
            "The emulator's counts are damaged. Is the temporary folder full?",
        )
    };
    let (mut counts, mut started, mut ended) = ([0u64; COUNTERS], 1u64, 0);
    for line in file.lines() {
        let line = line.map_err(|_| damaged())?;
        let mut words = line.split(' ');
        let occasion = words.next();
        let reported: Vec<u64> = words
            .map(|word| word.parse().map_err(|_| damaged()))
            .collect::<Result<_>>()?;
        match (occasion, reported.len()) {
            (Some("fork"), 0) => started += 1,
            (Some("exit"), COUNTERS) => ended += 1,
            (Some("exec"), COUNTERS) => {}
            _ => return Err(damaged()),
        }
        for (total, count) in counts.iter_mut().zip(reported) {
            *total = total.wrapping_add(count);
        }
    }
    if ended == 0 {
        return Err(Error::new(
            PAPI_ECLOST,
            "The program reported no counts: the emulator did not start, or the program was killed by SIGKILL or \
             changed its user.",
        ));
    }
    Ok(Totals {
        counts,
        missing: started.abs_diff(ended),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_add_up_and_a_cut_one_is_refused() {
        let ones = " 1".repeat(COUNTERS);
        let text = format!("fork\nexec{ones}\nexit{ones}\nfork\nexit{ones}\n");
        let expected = Totals {
            counts: [3; COUNTERS],
            missing: 1,
        };
        assert_eq!(add_up(text.as_bytes()), Ok(expected));
        for bad in [
            "",
            "exit 1 2\n",
            &format!("{text}exit 1fork\n"),
            &format!("exec{ones}\n"),
        ] {
            assert!(add_up(bad.as_bytes()).is_err(), "{bad}");
        }
    }
}
