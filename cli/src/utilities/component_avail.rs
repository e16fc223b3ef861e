//! `papi_component_avail`.

use std::io::{self, Write};
use std::process::ExitCode;

use papi::{Component, ComponentInfo};
use serde_json::{Value, json};

use super::subject::Subject;
use super::{Json, Outcome, rule};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const INDENT: &str = "                                ";
const PMU_LINE_WIDTH: usize = 130;

/// List the components, and say why any of them cannot be used
#[derive(clap::Args)]
pub struct Args {
    /// Add each component's version and numbers of events
    #[arg(short)]
    detail: bool,
    #[command(flatten)]
    json: Json,
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let described = Component::all().map(|component| Ok((component, component.info()?)));
    let all = described.collect::<papi::Result<Vec<_>>>()?;
    if args.json.wanted {
        let all: Vec<_> = all.iter().map(as_json).collect();
        Subject::Host.write_json(out, json!({ "components": all }))?;
        return Ok(ExitCode::SUCCESS);
    }
    Subject::Host.write_banner(out, "Available components and hardware information.")?;
    writeln!(out, "Compiled-in components:")?;
    for (component, info) in &all {
        write_name(out, component)?;
        if let Some(problem) = &info.refusal {
            writeln!(out, "   \\-> Disabled: {problem}")?;
        }
        if args.detail {
            writeln!(out, "{INDENT}Version:\t\t\t{VERSION}")?;
            writeln!(
                out,
                "{INDENT}Number of native events:\t{}",
                info.native_events
            )?;
            writeln!(out, "{INDENT}Number of preset events:\t{}\n", info.presets)?;
        }
    }
    writeln!(out, "\nActive components:")?;
    for (component, info) in all.iter().filter(|(_, info)| info.refusal.is_none()) {
        write_name(out, component)?;
        let (natives, presets, counters) = (info.native_events, info.presets, info.counters);
        writeln!(
            out,
            "{INDENT}Native: {natives}, Preset: {presets}, Counters: {counters}"
        )?;
        write_pmus(out, &info.pmus)?;
        writeln!(out)?;
        if args.detail {
            let is_fast = u8::from(info.reads_from_user_space);
            writeln!(out, "{INDENT}Version:\t\t\t{VERSION}")?;
            writeln!(out, "{INDENT}Fast counter read:\t\t{is_fast}\n")?;
        }
    }
    writeln!(out, "\n{}", rule('-', 80))?;
    Ok(ExitCode::SUCCESS)
}

fn write_name(out: &mut dyn Write, component: &Component) -> io::Result<()> {
    writeln!(
        out,
        "Name:   {:<23} {}",
        component.name(),
        component.description()
    )
}

fn write_pmus(out: &mut dyn Write, names: &[String]) -> io::Result<()> {
    let Some((first, rest)) = names.split_first() else {
        return Ok(());
    };
    let label = format!("{INDENT}PMUs supported: ");
    let mut line = format!("{label}{first}");
    for name in rest {
        if line.len() + name.len() > PMU_LINE_WIDTH {
            writeln!(out, "{line}")?;
            line = " ".repeat(label.len()) + name;
        } else {
            line = format!("{line}, {name}");
        }
    }
    writeln!(out, "{line}")
}

fn as_json((component, info): &(Component, ComponentInfo)) -> Value {
    json!({
        "index": component.index(),
        "name": component.name(),
        "description": component.description(),
        "version": VERSION,
        "active": info.refusal.is_none(),
        "reason": info.refusal.as_ref().map(ToString::to_string),
        "native_events": info.native_events,
        "presets": info.presets,
        "counters": info.counters,
        "multiplex_counters": info.multiplex_limit,
        "fast_counter_read": info.reads_from_user_space,
        "pmus": info.pmus,
    })
}
