//! `papi_native_avail`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use papi::{Component, Event, Result};
use serde_json::json;

use super::listed::{Listed, qualifiers_in, suffix};
use super::subject::{CpuOption, Subject};
use super::{Json, NO_EVENTS, Outcome, explain, rule};

const TITLE: &str = "Available native events and hardware information.";
const DESCRIPTION_WIDTH: usize = 66;
const OTHER_PROCESSORS: &str = "Options for Itanium and POWER";

/// List the native events of every component, with their unit masks and qualifiers
///
/// The listing opens no event, so the kernel may still refuse one. --check finds those.
#[derive(clap::Args)]
pub struct Args {
    /// Open each event, and mark those that cannot be counted with <NA>. --json always checks
    #[arg(short, long)]
    check: bool,
    /// Describe one event
    #[arg(short, value_name = "EVENT")]
    event: Option<String>,
    /// List only the events whose names contain TEXT
    #[arg(short, value_name = "TEXT")]
    include: Option<String>,
    /// Leave out the events whose names contain TEXT
    #[arg(short = 'x', value_name = "TEXT")]
    exclude: Option<String>,
    /// Leave out unit masks and qualifiers
    #[arg(long)]
    noqual: bool,
    /// Also list the software-defined events of the library FILE
    #[arg(long, value_name = "FILE")]
    sde: Option<PathBuf>,
    #[command(flatten)]
    cpu: CpuOption,
    #[command(flatten)]
    json: Json,
    /// Select events by features that no supported CPU has, and so list none
    #[arg(long = "darr", visible_aliases = ["dear", "iarr", "iear", "opcm"], help_heading = OTHER_PROCESSORS)]
    itanium: bool,
    /// Has no effect, since no supported CPU has event groups
    #[arg(long, help_heading = OTHER_PROCESSORS)]
    nogroups: bool,
}

impl Args {
    fn selects(&self, name: &str) -> bool {
        let is_part = |text: &String| name.contains(text);
        !self.itanium
            && self.include.as_ref().is_none_or(is_part)
            && !self.exclude.as_ref().is_some_and(is_part)
    }

    /// Each working component, with its selected events.
    fn list(&self, subject: Subject) -> Result<Vec<(Component, Vec<Listed>)>> {
        if let Subject::Table(table) = subject {
            let events = (table.native_events()).filter(|event| self.selects(&event.name));
            return Ok(vec![(Component::CPU, events.map(Listed::from).collect())]);
        }
        let check = self.check || self.json.wanted;
        let describe = |event: &Event| match self.noqual {
            true => Listed::plain(event, check),
            false => Listed::with_qualifiers(event, check),
        };
        let list = |component: Component| {
            let events = component.native_events()?;
            let selected = events.iter().filter(|event| self.selects(event.name()));
            Ok((component, selected.map(describe).collect::<Result<_>>()?))
        };
        let working = Component::all().filter(|component| component.check().is_ok());
        working.map(list).collect()
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    if let Some(file) = &args.sde {
        // The loader would look for a bare name only among the installed libraries.
        let file = file.canonicalize().unwrap_or_else(|_| file.clone());
        // SAFETY: the user names this library in order to have its code run.
        #[allow(unsafe_code)]
        unsafe { Event::load_software_defined(&file) }?;
    }
    let subject = args.cpu.subject()?;
    if let Some(name) = &args.event {
        return describe(subject, name, args.json, out);
    }
    let components = args.list(subject)?;
    let all: Vec<_> = components.iter().flat_map(|(_, events)| events).collect();
    if args.json.wanted {
        subject.write_json(out, json!({ "events": all }))?;
        return Ok(ExitCode::SUCCESS);
    }
    subject.write_banner(out, TITLE)?;
    for (name, events) in &components {
        writeln!(
            out,
            "{0}\n Native Events in Component: {name}\n{0}",
            rule('=', 79)
        )?;
        for (index, event) in events.iter().enumerate() {
            if index > 0 {
                writeln!(out, "{}", rule('-', 80))?;
            }
            write_box(out, event)?;
        }
    }
    if components
        .last()
        .is_some_and(|(_, events)| !events.is_empty())
    {
        writeln!(out, "{}", rule('-', 80))?;
    }
    writeln!(out, "\nTotal events reported: {}", all.len())?;
    if all.is_empty() {
        writeln!(out, "\n{NO_EVENTS}\n")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_box(out: &mut dyn Write, event: &Listed) -> io::Result<()> {
    let mut entry = |heading: String, description: &str| {
        writeln!(out, "|{heading}|")?;
        let characters: Vec<char> = description.replace(['\n', '\r'], " ").chars().collect();
        for line in characters.chunks(DESCRIPTION_WIDTH) {
            writeln!(
                out,
                "|{:12}{:<DESCRIPTION_WIDTH$}|",
                "",
                String::from_iter(line)
            )?;
        }
        match event.units.as_str() {
            "" => Ok(()),
            units => writeln!(out, "|     Units: {units:<DESCRIPTION_WIDTH$}|"),
        }
    };
    let mark = if event.is_available() { "" } else { "<NA>" };
    entry(
        format!(" {:<73}{mark:4}", event.name),
        &event.marked_description(),
    )?;
    for qualifier in event.qualifiers.iter().flatten() {
        entry(
            format!("     {:<73}", suffix(qualifier)),
            &qualifier.description,
        )?;
    }
    Ok(())
}

fn describe(subject: Subject, name: &str, json: Json, out: &mut dyn Write) -> Outcome {
    let event = subject.event(name);
    if json.wanted {
        subject.write_json(out, json!({ "event": event? }))?;
        return Ok(ExitCode::SUCCESS);
    }
    subject.write_banner(out, TITLE)?;
    let event = match event {
        Ok(event) => event,
        Err(error) => {
            writeln!(
                out,
                "Sorry, an event by the name '{name}' could not be found."
            )?;
            writeln!(out, "Is it typed correctly?\n")?;
            explain(out, error)?;
            return Ok(ExitCode::FAILURE);
        }
    };
    writeln!(out, "Event name:     {}", event.name)?;
    writeln!(out, "Description:    {}", event.marked_description())?;
    let qualifiers = event.qualifiers.as_deref().unwrap_or_default();
    if qualifiers_in(&event.name).is_none() && !qualifiers.is_empty() {
        writeln!(out, "\nQualifiers:         Name -- Description")?;
        for qualifier in qualifiers {
            writeln!(
                out,
                "      Info:   {:>10} -- {}",
                suffix(qualifier),
                qualifier.description
            )?;
        }
    }
    (event.refusal.as_ref()).map_or(Ok(()), |reason| explain(out, reason))?;
    Ok(ExitCode::SUCCESS)
}
