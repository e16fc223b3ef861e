//! `papi_cost`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use papi::{Event, EventSet, emulator};

use super::c_calls::CSet;
use super::samples::{self, Samples};
use super::suggest::Suggest;
use super::{Outcome, explain};

pub const EMULATED: &str =
    "These are the costs under the emulator, not those of hardware counters.";
const LONGEST_BAR: usize = 100;

/// Measure what it costs to start, stop, read, accumulate and reset counters
///
/// Costs are in cycles of PAPI_get_real_cyc. Each includes one call of that timer, which the first test measures alone.
#[derive(clap::Args)]
pub struct Args {
    /// The number of calls in each test
    #[arg(short = 't', value_name = "COUNT", default_value_t = 1_000_000, value_parser = samples::count_parser())]
    calls: u32,
    /// Count these events, separated by spaces, such as perf::TASK-CLOCK where there is no PMU
    #[arg(short, value_name = "EVENT", num_args = 1.., default_values = ["PAPI_TOT_CYC", "PAPI_TOT_INS"],
        value_parser = Suggest::PRESETS, hide_possible_values = true)]
    events: Vec<String>,
    /// Add a histogram
    #[arg(short = 'd')]
    histogram: bool,
    /// The most bins in the histogram
    #[arg(short, value_name = "COUNT", default_value_t = 100, value_parser = samples::count_parser())]
    bins: u32,
    /// Add the quartiles and the 99th percentile
    #[arg(short)]
    percentiles: bool,
    /// Add how many calls were more than 0, 1 ... 9 standard deviations above the mean
    #[arg(short = 's')]
    deviations: bool,
}

#[derive(Clone, Copy)]
pub enum Call {
    StartStop,
    Read,
    ReadTs,
    Accum,
    Reset,
}

impl Call {
    pub const ALL: [Self; 5] = [
        Self::StartStop,
        Self::Read,
        Self::ReadTs,
        Self::Accum,
        Self::Reset,
    ];

    pub fn name(self) -> &'static str {
        ["start/stop", "read", "read_ts", "accum", "reset"][self as usize]
    }

    /// The set is stopped before and after.
    pub fn time(self, set: &mut CSet, count: u32) -> Result<Samples> {
        let action = match self {
            Self::StartStop => {
                return Samples::time(count, || set.start().and_then(|()| set.stop()));
            }
            Self::Read => CSet::read,
            Self::ReadTs => CSet::read_ts,
            Self::Accum => CSet::accum,
            Self::Reset => CSet::reset,
        };
        set.start()?;
        let samples = Samples::time(count, || action(set))?;
        set.stop().map(|()| samples)
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    writeln!(
        out,
        "Cost of execution for PAPI start/stop, read and accum."
    )?;
    writeln!(out, "Each test makes {} calls.", args.calls)?;
    if emulator::is_active() {
        writeln!(out, "{EMULATED}")?;
    }
    let mut set = match EventSet::new(&args.events) {
        Ok(set) => CSet::new(set),
        Err(error) => {
            explain(out, format_args!("{error}\nChoose other events with -e."))?;
            // Upstream exits with the error code.
            return Ok(ExitCode::from(error.code().number() as u8));
        }
    };
    writeln!(out, "\nPerforming loop latency test...")?;
    args.report(out, "loop latency", &Samples::time(args.calls, || Ok(()))?)?;
    for call in Call::ALL {
        writeln!(
            out,
            "\nPerforming {} test...",
            call.name().replace("_ts", " with timestamp")
        )?;
        out.flush()?;
        let subject = format!("PAPI_{} ({} counters)", call.name(), args.events.len());
        args.report(out, &subject, &call.time(&mut set, args.calls)?)?;
    }
    drop(set);
    let presets = Event::presets().map(|preset| preset.info());
    let presets = presets.collect::<papi::Result<Vec<_>>>()?;
    for (label, kinds) in [
        ("DERIVED_POSTFIX", &["DERIVED_POSTFIX"][..]),
        ("DERIVED_[ADD|SUB]", &["DERIVED_ADD", "DERIVED_SUB"]),
    ] {
        let of_kind = |kind: &&str| presets.iter().find(|preset| preset.derived == *kind);
        let Some(preset) = kinds.iter().find_map(of_kind) else {
            writeln!(
                out,
                "\n\tNo available preset is {label}, so that test is skipped."
            )?;
            continue;
        };
        let (name, terms) = (&preset.name, preset.terms.len());
        write!(
            out,
            "\nPerforming {label} PAPI_read({terms} counters)  test ({name})..."
        )?;
        out.flush()?;
        let samples = Call::Read.time(&mut CSet::new(EventSet::new([name])?), args.calls)?;
        args.report(
            out,
            &format!("PAPI_read (1 {} counter)", label.to_lowercase()),
            &samples,
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn report(&self, out: &mut dyn Write, subject: &str, samples: &Samples) -> io::Result<()> {
        let (mean, deviation) = (samples.mean(), samples.deviation());
        writeln!(
            out,
            "\nTotal cost for {subject} over {} iterations",
            samples.count()
        )?;
        writeln!(
            out,
            "min cycles   : {}\nmax cycles   : {}",
            samples.min(),
            samples.max()
        )?;
        writeln!(
            out,
            "mean cycles  : {mean:.6}\nstd deviation: {deviation:.6}"
        )?;
        if self.percentiles {
            for percent in [25, 50, 75, 99] {
                writeln!(out, "{percent}% cycles   : {}", samples.percentile(percent))?;
            }
        }
        if self.deviations {
            writeln!(
                out,
                "\n{:14}--------# Standard Deviations Above the Mean--------",
                ""
            )?;
            (0..9).try_for_each(|tick| write!(out, "{tick:-<8}"))?;
            writeln!(out, "9-----10")?;
            for times in 0..10 {
                write!(
                    out,
                    "  {}\t",
                    samples.count_above(mean + f64::from(times) * deviation)
                )?;
            }
            writeln!(out, "\n")?;
        }
        if self.histogram {
            writeln!(out, "\nCost distribution profile\n")?;
            for (start, count) in samples.histogram(self.bins) {
                match count > LONGEST_BAR {
                    true => writeln!(out, "{start:8}:{0} {count} counts {0}", "*".repeat(28))?,
                    false => writeln!(out, "{start:8}:{}", "*".repeat(count))?,
                }
            }
        }
        Ok(())
    }
}
