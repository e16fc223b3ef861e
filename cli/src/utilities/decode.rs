//! `papi_decode`.

use std::io::Write;
use std::process::ExitCode;

use serde_json::json;

use super::subject::CpuOption;
use super::{Json, Outcome};
use crate::output;

/// Write the definitions of the presets as CSV
#[derive(clap::Args)]
pub struct Args {
    /// Leave out the presets that are not available
    #[arg(short)]
    available: bool,
    #[command(flatten)]
    cpu: CpuOption,
    #[command(flatten)]
    json: Json,
}

/// Upstream quotes by column, which a CSV writer cannot.
fn quoted(text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!("\"{}\"", output::inert(text).replace('"', "\"\"")),
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let subject = args.cpu.subject()?;
    let mut presets = subject.presets()?;
    presets.retain(|preset| preset.is_available() || !args.available);
    if args.json.wanted {
        subject.write_json(out, json!({ "presets": presets }))?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(
        out,
        "name,derived,postfix,short_descr,long_descr,note,[native,...]\n"
    )?;
    for preset in presets {
        write!(out, "{},{},{}", preset.name, preset.derived, preset.postfix)?;
        for text in [&preset.short_description, &preset.description, &preset.note] {
            write!(out, ",{}", quoted(text))?;
        }
        for term in &preset.terms {
            match term.name.contains([',', '"']) {
                true => write!(out, ",{}", quoted(&term.name))?,
                false => write!(out, ",{}", term.name)?,
            }
        }
        writeln!(out)?;
    }
    Ok(ExitCode::SUCCESS)
}
