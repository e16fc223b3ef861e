//! `papi doctor --validate`: counts loops of known instructions, and compares each preset with what it should read.

use std::collections::BTreeSet;
use std::io::Write;
use std::num::NonZeroU64;
use std::process::ExitCode;

use papi::hardware::{self, CorePmu};
use papi::{Event, EventSet, Result, emulator};
use serde::Serialize;

use super::comparison::{Comparison, complain};
use super::expectations::{Expectation, Trial, trials};
use super::kernels::{self, Kernel};
use super::software::{available_presets, refusal_of};
use super::validate_gpus;
use crate::output::{self, Format};

const MISMATCH: u8 = 1;
const NOTHING_CHECKED: u8 = 3;

const ROUNDS: u64 = 100_000;
/// Interrupts only ever add, so a measurement that is off is made again, up to this many times in all.
const ATTEMPTS: usize = 5;

#[derive(Serialize)]
struct Report {
    emulated: bool,
    comparisons: Vec<Comparison>,
    /// Presets that this machine counts, and that no kernel has a known count for.
    unchecked: BTreeSet<String>,
}

fn count(set: &mut EventSet, kernel: Kernel, rounds: u64) -> Result<i64> {
    let rounds = NonZeroU64::new(rounds).unwrap_or(NonZeroU64::MIN);
    let (_, counts) = set.measure(|| kernel.run(rounds))?;
    Ok(counts[0].value.to_raw())
}

impl Expectation {
    fn total(&self) -> i64 {
        (self.per_round * ROUNDS as f64) as i64
    }

    fn error(&self, measured: i64) -> f64 {
        let scale = if self.total() == 0 {
            ROUNDS as i64
        } else {
            self.total()
        };
        (measured - self.total()) as f64 / scale as f64
    }

    fn accepts(&self, measured: i64) -> bool {
        (self.tolerance.0..=self.tolerance.1).contains(&self.error(measured))
    }

    /// The difference of a long and a short run, which cancels the cost of starting and stopping.
    fn measure(&self, kernel: Kernel) -> Result<i64> {
        const SHORT: u64 = 100;
        let set = &mut EventSet::new([self.preset])?;
        count(set, kernel, SHORT)?;
        let (mut short, mut long) = (i64::MAX, i64::MAX);
        for _ in 0..ATTEMPTS {
            short = short.min(count(set, kernel, SHORT)?);
            long = long.min(count(set, kernel, SHORT + ROUNDS)?);
            if self.accepts(long - short) {
                break;
            }
        }
        Ok(long - short)
    }

    fn compare(&self, trial: &Trial, place: &str) -> Comparison {
        let outcome = self.measure(trial.kernel);
        let measured = outcome.as_ref().ok().copied();
        let note = outcome.and_then(|_| Event::named(self.preset)?.info());
        Comparison {
            preset: self.preset,
            kernel: format!("{}{place}", trial.name),
            expected: self.total(),
            measured,
            error_percent: measured.map(|measured| 100.0 * self.error(measured)),
            passed: measured.is_some_and(|measured| self.accepts(measured)),
            note: note.map_or_else(|error| error.to_string(), |event| event.note),
        }
    }
}

impl Report {
    /// Compares the presets that the calling thread can count on the CPUs that it is bound to.
    fn compare_all(&mut self, place: &str) -> Result<()> {
        let available = available_presets()?;
        let names = available.iter().map(Event::to_string);
        self.unchecked.extend(names);
        let is_available = |name| available.iter().any(|preset| preset.name() == name);
        let trials = trials();
        for trial in trials
            .iter()
            .filter(|trial| trial.kernel.run(NonZeroU64::MIN))
        {
            let checkable = (trial.expectations.iter()).filter(|own| is_available(own.preset));
            let compared = checkable.map(|expectation| expectation.compare(trial, place));
            self.comparisons.extend(compared);
        }
        Ok(())
    }

    /// Each kind of core of a hybrid CPU has presets of its own.
    fn measure() -> Result<Self> {
        let mut report = Self {
            emulated: emulator::is_active(),
            comparisons: Vec::new(),
            unchecked: BTreeSet::new(),
        };
        match &hardware::core_pmus()?[..] {
            [] | [_] => report.compare_all("")?,
            pmus => {
                for CorePmu { name, cpus, .. } in pmus {
                    match kernels::bind_to(cpus) {
                        Ok(()) => report.compare_all(&format!(" on {name}"))?,
                        Err(error) => complain(format_args!(
                            "{name} is not checked: cannot run on its CPUs: {error}"
                        )),
                    }
                }
            }
        }
        let (of_gpus, available) = validate_gpus::measure()?;
        report.comparisons.extend(of_gpus);
        report.unchecked.extend(available);
        report.comparisons.sort_by_key(|row| row.preset);
        for row in &report.comparisons {
            report.unchecked.remove(row.preset);
        }
        Ok(report)
    }
}

fn write_table(out: &mut dyn Write, report: &Report) -> std::io::Result<()> {
    let header = [
        "Preset", "Kernel", "Expected", "Measured", "Error %", "Result",
    ];
    output::table(
        out,
        &header,
        report.comparisons.iter().map(Comparison::cells),
        2..5,
    )?;
    let failed: Vec<_> = report
        .comparisons
        .iter()
        .filter(|row| !row.passed)
        .collect();
    let source = if report.emulated {
        "emulated"
    } else {
        "hardware"
    };
    let total = report.comparisons.len();
    writeln!(
        out,
        "\n{} of {total} comparisons pass, on {source} counters.",
        total - failed.len()
    )?;
    let noted = failed.iter().filter(|row| !row.note.is_empty());
    for (preset, note) in noted
        .map(|row| (row.preset, &row.note))
        .collect::<BTreeSet<_>>()
    {
        writeln!(out, "{preset}: {}", output::printable(note))?;
    }
    if !report.unchecked.is_empty() {
        let names = Vec::from_iter(report.unchecked.iter().cloned());
        writeln!(out, "No kernel checks {}.", names.join(" "))?;
    }
    Ok(())
}

pub fn run(format: Format) -> anyhow::Result<ExitCode> {
    let report = Report::measure()?;
    if report.comparisons.is_empty() {
        let cause = refusal_of("PAPI_TOT_INS");
        complain(format_args!("no preset can be checked. {cause}"));
        return Ok(NOTHING_CHECKED.into());
    }
    let mut out = output::stdout();
    match format {
        Format::Table => write_table(&mut out, &report)?,
        Format::Json => output::json(&mut out, &report)?,
        Format::Csv => {
            let header = [
                "preset",
                "kernel",
                "expected",
                "measured",
                "error_percent",
                "result",
                "note",
            ];
            let rows = report
                .comparisons
                .iter()
                .map(|row| [row.cells(), vec![row.note.clone()]].concat());
            output::csv(&mut out, &header, rows)?
        }
    }
    out.flush()?;
    Ok(match report.comparisons.iter().all(|row| row.passed) {
        true => ExitCode::SUCCESS,
        false => MISMATCH.into(),
    })
}
