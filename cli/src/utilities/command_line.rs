//! `papi_command_line`.

use std::hint::black_box;
use std::io::Write;
use std::process::ExitCode;

use papi::{Event, EventSet, Value, emulator};

use super::suggest::Suggest;
use super::{Outcome, explain, rule};

/// More than most caches hold.
const BUFFER_BYTES: usize = 64 << 20;
const MULTIPLY_ADDS: usize = 5_000_000;

/// Count events over a short piece of work, to see that they work
///
/// The work is 5,000,000 multiplications and additions in double precision, and a write to each line of 64 MiB of new
/// memory. An event that cannot be added is reported and left out, and the exit status is still 0.
#[derive(clap::Args)]
pub struct Args {
    /// Show the values as unsigned numbers
    #[arg(short, overrides_with = "hexadecimal")]
    unsigned: bool,
    /// Show the values in hexadecimal
    #[arg(short = 'x')]
    hexadecimal: bool,
    /// Presets, user-defined events or native events
    #[arg(value_name = "EVENT", value_parser = Suggest::PRESETS, hide_possible_values = true)]
    events: Vec<String>,
}

impl Args {
    fn format(&self, value: Value, units: &str) -> String {
        let hexadecimal = match value.to_raw() {
            0 => "0".to_owned(),
            raw => format!("0X{raw:X}"),
        };
        let unsigned = format!("{}(u)", value.to_raw() as u64);
        match value {
            _ if self.unsigned => unsigned,
            _ if self.hexadecimal => hexadecimal,
            Value::Unsigned(_) => format!("{unsigned} {units}"),
            Value::Bits(_) => format!("{hexadecimal} {units}"),
            Value::Real(real) => format!("{real:.3} {units}"),
            Value::Signed(whole) => format!("{whole} {units}"),
        }
    }
}

fn work() {
    let mut sum = 0.0;
    for _ in 0..MULTIPLY_ADDS {
        sum += black_box(0.5) * black_box(1.5);
    }
    let mut buffer = vec![0_u8; BUFFER_BYTES];
    buffer.iter_mut().step_by(64).for_each(|byte| *byte = 1);
    black_box((sum, buffer));
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    writeln!(
        out,
        "\nCounting the given events over a short piece of work.\n"
    )?;
    let mut set = EventSet::builder().build_empty()?;
    let mut added = Vec::new();
    for name in &args.events {
        match Event::named(name).and_then(|event| set.add(&event).and_then(|()| event.info())) {
            Ok(info) => {
                writeln!(out, "Successfully added: {name}")?;
                added.push((name, info));
            }
            Err(error) => {
                writeln!(
                    out,
                    "Failed adding: {name}\nbecause: {}",
                    error.code().text()
                )?;
                explain(out, error)?;
            }
        }
    }
    if added.is_empty() {
        writeln!(out, "No events specified!")?;
        writeln!(
            out,
            "Try running something like: papi_command_line PAPI_TOT_CYC\n"
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out)?;
    let ((), counts) = set.measure(work)?;
    for ((name, event), count) in added.iter().zip(counts) {
        write!(out, "{name} : \t{}", args.format(count.value, &event.units))?;
        if emulator::is_active() && !event.note.is_empty() {
            write!(out, "\t({})", event.note)?;
        }
        writeln!(out)?;
    }
    writeln!(out, "\n{}", rule('-', 34))?;
    Ok(ExitCode::SUCCESS)
}
