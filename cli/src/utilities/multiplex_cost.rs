//! `papi_multiplex_cost`.

use std::fs;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use papi::{Component, Event, EventSet, emulator};

use super::Outcome;
use super::c_calls::CSet;
use super::cost::{Call, EMULATED};
use super::samples::{self, Samples};

const COLUMNS: &str = "#number of events\tmin cycles\tmax cycles\tmean cycles\tstd deviation\t\
    sw min cycles\tsw max cycles\tsw avg cycles\tsw std dev";

/// Measure how the cost of each call grows with the number of multiplexed events
///
/// The results replace papi_startstop.dat, papi_read.dat, papi_read_ts.dat, papi_accum.dat and papi_reset.dat in the
/// current folder. The "sw" columns are upstream's for PAPI_MULTIPLEX_FORCE_SW. That flag changes nothing here, so they
/// hold a second run of the same test. The columns of a test that is left out hold 0.
#[derive(clap::Args)]
pub struct Args {
    /// Start with this many events
    #[arg(short = 'm', value_name = "COUNT", default_value_t = 1, value_parser = samples::count_parser())]
    first: u32,
    /// Stop before this many events
    #[arg(short = 'x', value_name = "COUNT", default_value_t = 10)]
    end: u32,
    /// Leave out the test with PAPI_MULTIPLEX_FORCE_SW
    #[arg(short = 's', conflicts_with = "no_kernel")]
    no_software: bool,
    /// Leave out the test with default multiplexing
    #[arg(short = 'k')]
    no_kernel: bool,
    /// The number of calls in each test
    #[arg(short = 't', value_name = "COUNT", default_value_t = 100_000, value_parser = samples::count_parser())]
    calls: u32,
}

fn columns(samples: Option<Samples>) -> String {
    let (min, max, mean, deviation) = samples.map_or((0, 0, 0.0, 0.0), |samples| {
        (
            samples.min(),
            samples.max(),
            samples.mean(),
            samples.deviation(),
        )
    });
    format!("\t{min:10}\t{max:10}\t{mean:10.6}\t{deviation:10.6}")
}

/// A multiplexed set of the first `size` events that it accepts.
fn set_of(events: &[Event], size: u32) -> anyhow::Result<CSet> {
    let mut set = EventSet::builder().multiplex(true).build_empty()?;
    let accepted = events.iter().filter(|event| set.add(event).is_ok());
    let added = accepted.take(size as usize).count();
    ensure!(
        added == size as usize,
        "only {added} events can be counted at once, not {size}. Lower -x, or see papi_component_avail"
    );
    Ok(CSet::new(set))
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    ensure!(
        args.first < args.end,
        "-x must be greater than -m, since the tests stop before it"
    );
    let events = Component::CPU.native_events()?;
    // Fails before the tests, which can take minutes.
    set_of(&events, args.end - 1)?;
    let remark = if emulator::is_active() {
        format!("#{EMULATED}\n")
    } else {
        String::new()
    };
    let mut files = Vec::new();
    for call in Call::ALL {
        let name = format!("papi_{}.dat", call.name().replace('/', ""));
        let heading = format!("###Multiplexed PAPI_{}()\n{COLUMNS}\n{remark}", call.name());
        let file = fs::File::create(&name)
            .and_then(|mut file| file.write_all(heading.as_bytes()).map(|()| file))
            .with_context(|| format!("cannot write {name}"))?;
        files.push((call, name, file));
    }
    for size in args.first..args.end {
        writeln!(out, "Measuring with {size} of {} events", args.end - 1)?;
        out.flush()?;
        let mut rows = Call::ALL.map(|_| format!("{size:20}"));
        for is_left_out in [args.no_kernel, args.no_software] {
            let mut set = (!is_left_out).then(|| set_of(&events, size)).transpose()?;
            for (row, call) in rows.iter_mut().zip(Call::ALL) {
                *row += &columns(
                    set.as_mut()
                        .map(|set| call.time(set, args.calls))
                        .transpose()?,
                );
            }
        }
        for (call, name, file) in &mut files {
            writeln!(file, "{}", rows[*call as usize])
                .with_context(|| format!("cannot write {name}"))?;
        }
    }
    let names: Vec<_> = files.iter().map(|(_, name, _)| name.as_str()).collect();
    writeln!(out, "Wrote {}", names.join(", "))?;
    Ok(ExitCode::SUCCESS)
}
