//! `papi_component_avail`.

use std::io::{self, Write};
use std::process::ExitCode;

use papi::components;
use papi::discovery::component::{self, ComponentInfo};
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
    let all: Vec<_> = (0..components::count())
        .map(|index| component::describe(index, true))
        .collect();
    if args.json.wanted {
        let all: Vec<_> = all.iter().enumerate().map(as_json).collect();
        Subject::Host.write_json(out, json!({ "components": all }))?;
        return Ok(ExitCode::SUCCESS);
    }
    Subject::Host.write_banner(out, "Available components and hardware information.")?;
    writeln!(out, "Compiled-in components:")?;
    for component in &all {
        write_name(out, component)?;
        if let Some(problem) = &component.problem {
            writeln!(out, "   \\-> Disabled: {problem}")?;
        }
        if args.detail {
            let census = &component.census;
            writeln!(out, "{INDENT}Version:\t\t\t{VERSION}")?;
            writeln!(out, "{INDENT}Number of native events:\t{}", census.natives)?;
            writeln!(
                out,
                "{INDENT}Number of preset events:\t{}\n",
                census.presets
            )?;
        }
    }
    writeln!(out, "\nActive components:")?;
    for component in all.iter().filter(|component| component.problem.is_none()) {
        let census = &component.census;
        write_name(out, component)?;
        let (natives, presets, counters) = (census.natives, census.presets, census.counters);
        writeln!(
            out,
            "{INDENT}Native: {natives}, Preset: {presets}, Counters: {counters}"
        )?;
        write_pmus(out, &census.pmu_names)?;
        writeln!(out)?;
        if args.detail {
            let is_fast = u8::from(census.reads_from_user_space);
            writeln!(out, "{INDENT}Version:\t\t\t{VERSION}")?;
            writeln!(out, "{INDENT}Fast counter read:\t\t{is_fast}\n")?;
        }
    }
    writeln!(out, "\n{}", rule('-', 80))?;
    Ok(ExitCode::SUCCESS)
}

fn write_name(out: &mut dyn Write, component: &ComponentInfo) -> io::Result<()> {
    let descriptor = component.descriptor;
    writeln!(
        out,
        "Name:   {:<23} {}",
        descriptor.name, descriptor.description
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

fn as_json((index, component): (usize, &ComponentInfo)) -> Value {
    let (descriptor, census) = (component.descriptor, &component.census);
    json!({
        "index": index,
        "name": descriptor.name,
        "description": descriptor.description,
        "version": VERSION,
        "active": component.problem.is_none(),
        "reason": component.problem.as_ref().map(ToString::to_string),
        "native_events": census.natives,
        "presets": census.presets,
        "counters": census.counters,
        "multiplex_counters": component.multiplex_limit,
        "fast_counter_read": census.reads_from_user_space,
        "pmus": census.pmu_names,
    })
}
