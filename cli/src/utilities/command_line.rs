//! `papi_command_line`.

use std::hint::black_box;
use std::io::Write;
use std::process::ExitCode;

use papi::abi::{PAPI_DATATYPE_BIT64, PAPI_DATATYPE_FP64, PAPI_DATATYPE_UINT64};
use papi::catalog::{self, Event};
use papi::error::{Error, Result};
use papi::eventset::PrivateSet;
use papi::library::messages;

use super::suggest::Suggest;
use super::{Outcome, explain, is_emulated, rule};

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
    fn format(&self, event: &Event, value: i64) -> String {
        let hexadecimal = if value == 0 {
            "0".to_owned()
        } else {
            format!("0X{value:X}")
        };
        let unsigned = format!("{}(u)", value as u64);
        let number = match event.data_type() {
            _ if self.unsigned => return unsigned,
            _ if self.hexadecimal => return hexadecimal,
            PAPI_DATATYPE_UINT64 => unsigned,
            PAPI_DATATYPE_BIT64 => hexadecimal,
            PAPI_DATATYPE_FP64 => format!("{:.3}", f64::from_bits(value as u64)),
            _ => value.to_string(),
        };
        let units = event.formula.is_identity().then(|| &*event.terms[0].units);
        format!("{number} {}", units.unwrap_or_default())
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

fn count(set: &PrivateSet, events: usize) -> Result<Vec<i64>> {
    let mut values = vec![0; events];
    set.start()?;
    work();
    set.share()?.stop(&mut values).map_err(Error::from)?;
    Ok(values)
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    writeln!(
        out,
        "\nCounting the given events over a short piece of work.\n"
    )?;
    let set = PrivateSet::create()?;
    let mut added = Vec::new();
    for name in &args.events {
        match catalog::named(name).and_then(|event| set.add(event.clone()).map(|()| event)) {
            Ok(event) => {
                writeln!(out, "Successfully added: {name}")?;
                added.push((name, event));
            }
            Err(error) => {
                let text = messages::text(error.code()).unwrap_or_default();
                writeln!(
                    out,
                    "Failed adding: {name}\nbecause: {}",
                    text.to_string_lossy()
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
    for ((name, event), value) in added.iter().zip(count(&set, added.len())?) {
        write!(out, "{name} : \t{}", args.format(event, value))?;
        if is_emulated() && !event.note.is_empty() {
            write!(out, "\t({})", event.note)?;
        }
        writeln!(out)?;
    }
    writeln!(out, "\n{}", rule('-', 34))?;
    Ok(ExitCode::SUCCESS)
}
