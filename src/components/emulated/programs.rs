//! The counts of programs that this process runs under the emulator, which they report in a file.
//! `emulator/src/totals.h` gives the format.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::abi::PAPI_ECLOST;
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::valgrind::{COUNTERS, Counts};

/// A bit for each of the emulator's counters that a started set needs.
static WANTED: AtomicU64 = AtomicU64::new(0);
static TOTALS: [AtomicU64; COUNTERS] = [const { AtomicU64::new(0) }; COUNTERS];
/// The outcome of [`collect`] for the last program, once there is one.
static COLLECTED: Lock<Option<Result<u64>>> = Lock::new(None);

pub(super) fn enable(mask: u64) {
    WANTED.fetch_or(mask, Relaxed);
}

pub(super) fn totals() -> Counts {
    std::array::from_fn(|counter| TOTALS[counter].load(Relaxed))
}

/// Notes that a program is about to run, and gives the mask of the counters that it must count.
pub fn expect() -> u64 {
    *COLLECTED.lock() = None;
    WANTED.load(Relaxed)
}

/// Adds a program's report to the totals. Gives the number of processes that did not report their end.
pub fn collect(report: io::Result<impl BufRead>) -> Result<u64> {
    let report = report.map_err(|cause| Error::system("read the emulator's counts", &cause));
    let outcome = report.and_then(add_up).map(|(counts, missing)| {
        for (total, count) in TOTALS.iter().zip(counts) {
            total.fetch_add(count, Relaxed);
        }
        missing
    });
    COLLECTED.lock().insert(outcome).clone()
}

/// What [`collect`] gave for the last program.
pub fn missing() -> Result<u64> {
    let pending = || Error::invalid("No counts have been collected from the emulator.");
    COLLECTED.lock().clone().ok_or_else(pending)?
}

pub(super) fn damaged() -> Error {
    Error::new(
        PAPI_ECLOST,
        "The emulator's counts are damaged. Is the temporary folder full?",
    )
}

fn add_up(file: impl BufRead) -> Result<(Counts, u64)> {
    let (mut counts, mut started, mut ended) = ([0u64; COUNTERS], 1u64, 0);
    for line in file.lines() {
        let line = line.map_err(|_| damaged())?;
        let mut words = line.split(' ');
        let occasion = words.next();
        if matches!(occasion, Some("file" | "code")) {
            continue;
        }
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
    Ok((counts, started.abs_diff(ended)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_add_up_and_a_cut_one_is_refused() {
        let ones = " 1".repeat(COUNTERS);
        let text = format!("fork\nexec{ones}\nexit{ones}\nfork\nexit{ones}\n");
        assert_eq!(add_up(text.as_bytes()), Ok(([3; COUNTERS], 1)));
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
