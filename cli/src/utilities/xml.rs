//! `papi_xml_event_info`.

use std::ffi::c_int;
use std::io::{self, Write};
use std::process::ExitCode;

use papi::components::{self, CPU};
use papi::discovery::natives;
use papi::error::Result;

use super::Outcome;
use super::chooser::Chosen;
use super::hardware::Hardware;
use super::listed::{Listed, preset_codes};
use super::suggest::Suggest;
use crate::output;

/// Write the hardware and its available events as XML
#[derive(clap::Args)]
pub struct Args {
    /// List only the presets
    #[arg(short, overrides_with = "natives")]
    presets: bool,
    /// List only the native events
    #[arg(short)]
    natives: bool,
    /// List only the component with this index
    #[arg(short, value_name = "INDEX")]
    component: Option<c_int>,
    /// List only the events that can be counted together with these
    #[arg(value_name = "EVENT", value_parser = Suggest::PRESETS, hide_possible_values = true)]
    events: Vec<String>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let only = args.component.map(components::checked_index).transpose()?;
    let chosen = (!args.events.is_empty()).then(|| Chosen::new(&args.events));
    let chosen = chosen.transpose()?;
    let shown = |code| match &chosen {
        Some(chosen) => chosen.fitting(code),
        None => Ok(Some(Listed::here(code)?.with_qualifiers()?).filter(|event| event.available)),
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<eventinfo>")?;
    write_hardware(out, &Hardware::of_host()?)?;
    for index in (0..components::count()).filter(|&index| only.is_none_or(|only| only == index)) {
        let kind = if index == CPU { "CPU" } else { "Unknown" };
        let name = components::get(index).descriptor().name;
        writeln!(
            out,
            r#"<component index="{index}" type="{kind}" id="{name}">"#
        )?;
        if !args.presets {
            write_events(out, "NATIVE", natives::list(index)?.into_iter().map(shown))?;
        }
        if !args.natives {
            write_events(
                out,
                "PRESET",
                preset_codes().filter(|_| index == CPU).map(shown),
            )?;
        }
        writeln!(out, "</component>")?;
    }
    writeln!(out, "</eventinfo>")?;
    Ok(ExitCode::SUCCESS)
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(output::printable(text)).into_owned()
}

fn write_events(
    out: &mut dyn Write,
    kind: &str,
    events: impl Iterator<Item = Result<Option<Listed>>>,
) -> anyhow::Result<()> {
    writeln!(out, r#"  <eventset type="{kind}">"#)?;
    for (index, event) in events.enumerate() {
        let Some(event) = event? else { continue };
        let (name, description) = (escaped(&event.name), escaped(&event.marked_description()));
        writeln!(
            out,
            r#"    <event index="{index}" name="{name}" desc="{description}">"#
        )?;
        for qualifier in event.qualifiers.iter().flatten() {
            let (name, own) = (escaped(&qualifier.name), escaped(&qualifier.description));
            writeln!(
                out,
                r#"        <modifier name="{name}" desc="{description}, masks:{own}"> </modifier>"#
            )?;
        }
        writeln!(out, "    </event>")?;
    }
    Ok(writeln!(out, "  </eventset>")?)
}

fn write_hardware(out: &mut dyn Write, hardware: &Hardware) -> io::Result<()> {
    let text = |name, text| format!(r#"<{name} string="{}"/>"#, escaped(text));
    let value = |name, value: &dyn std::fmt::Display| format!(r#"<{name} value="{value}"/>"#);
    let lines = [
        text("vendor", hardware.vendor),
        value("vendorCode", &hardware.vendor_code),
        text("model", hardware.model),
        value("modelCode", &hardware.model_code),
        value("cpuRevision", &format!("{}.000000", hardware.revision)),
        "<cpuID>".to_owned(),
        format!("  {}", value("family", &hardware.cpuid_family)),
        format!("  {}", value("model", &hardware.cpuid_model)),
        format!("  {}", value("stepping", &hardware.cpuid_stepping)),
        "</cpuID>".to_owned(),
        value("cpuMaxMegahertz", &hardware.max_mhz),
        value("cpuMinMegahertz", &hardware.min_mhz),
        value("threads", &hardware.threads_per_core),
        value("cores", &hardware.cores_per_socket),
        value("sockets", &hardware.sockets),
        value("nodes", &hardware.numa_nodes),
        value("cpuPerNode", &hardware.cpus_per_numa_node),
        value("totalCPUs", &hardware.cpus),
    ];
    writeln!(out, "<hardware>\n  {}\n</hardware>", lines.join("\n  "))
}
