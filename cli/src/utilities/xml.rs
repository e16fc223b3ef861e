//! `papi_xml_event_info`.

use std::io::{self, Write};
use std::process::ExitCode;

use papi::{Component, Event, Result};

use super::Outcome;
use super::chooser::Chosen;
use super::hardware::Overview;
use super::listed::Listed;
use super::suggest::Suggest;
use crate::output;

/// Write the hardware and its events as XML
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
    component: Option<i32>,
    /// List only the events that can be counted together with these
    #[arg(value_name = "EVENT", value_parser = Suggest::PRESETS, hide_possible_values = true)]
    events: Vec<String>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let only = args.component.map(Component::at).transpose()?;
    let chosen = (!args.events.is_empty()).then(|| Chosen::new(&args.events));
    let mut chosen = chosen.transpose()?;
    let mut shown = |event: Event| match &mut chosen {
        Some(chosen) => chosen.fitting(&event),
        None => listed(&event),
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<eventinfo>")?;
    write_hardware(out, &Overview::of_host()?)?;
    for component in Component::all().filter(|&own| only.is_none_or(|only| only == own)) {
        let (index, is_cpu) = (component.index(), component == Component::CPU);
        let kind = if is_cpu { "CPU" } else { "Unknown" };
        writeln!(
            out,
            r#"<component index="{index}" type="{kind}" id="{component}">"#
        )?;
        if !args.presets {
            write_events(
                out,
                "NATIVE",
                component.native_events()?.into_iter().map(&mut shown),
            )?;
        }
        if !args.natives {
            write_events(out, "PRESET", component.presets().map(&mut shown))?;
        }
        writeln!(out, "</component>")?;
    }
    writeln!(out, "</eventinfo>")?;
    Ok(ExitCode::SUCCESS)
}

/// As in upstream's program, a native event's qualifiers are opened, and the event itself is not.
fn listed(event: &Event) -> Result<Option<Listed>> {
    let mut listed = Listed::with_qualifiers(event, false)?;
    if let Some(qualifiers) = &mut listed.qualifiers {
        qualifiers.retain(|own| Event::named(&own.name).is_ok_and(|own| own.check().is_ok()));
    }
    Ok(listed.is_available().then_some(listed))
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

fn write_hardware(out: &mut dyn Write, hardware: &Overview) -> io::Result<()> {
    let text = |name, text| format!(r#"<{name} string="{}"/>"#, escaped(text));
    let value = |name, value: &dyn std::fmt::Display| format!(r#"<{name} value="{value}"/>"#);
    let lines = [
        text("vendor", &hardware.vendor),
        value("vendorCode", &hardware.vendor_code),
        text("model", &hardware.model),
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
