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
    /// Open each event, and mark those that cannot be counted with <NA>. --json checks all but cuda's anyway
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

    /// A component's selected events. A GPU has too many to keep, so each is described when it is asked for.
    fn events(&self, subject: Subject, component: Component) -> Result<Events<'_>> {
        if let Subject::Table(table) = subject {
            let events = (table.native_events()).filter(|event| self.selects(&event.name));
            return Ok(Box::new(events.map(|event| Ok(event.into()))));
        }
        // Counting the passes of all a GPU's events takes minutes.
        let check = self.check || (self.json.wanted && component.name() != "cuda");
        let describe = move |event: Event| {
            let mut listed = match self.noqual {
                true => Listed::plain(&event, check)?,
                false => Listed::with_qualifiers(&event, check)?,
            };
            listed.is_unchecked = !check;
            Ok(listed)
        };
        let selected =
            (component.native_events()?.into_iter()).filter(|event| self.selects(event.name()));
        Ok(Box::new(selected.map(describe)))
    }
}

type Events<'a> = Box<dyn Iterator<Item = Result<Listed>> + 'a>;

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
    let components: Vec<Component> = match subject {
        Subject::Table(_) => vec![Component::CPU],
        Subject::Host => (Component::all().filter(|own| own.check().is_ok())).collect(),
    };
    if args.json.wanted {
        let mut all: Vec<Listed> = Vec::new();
        for component in components {
            all.extend(
                args.events(subject, component)?
                    .collect::<Result<Vec<_>>>()?,
            );
        }
        subject.write_json(out, json!({ "events": all }))?;
        return Ok(ExitCode::SUCCESS);
    }
    subject.write_banner(out, TITLE)?;
    let (mut total, mut in_component) = (0, 0);
    for component in components {
        writeln!(
            out,
            "{0}\n Native Events in Component: {component}\n{0}",
            rule('=', 79)
        )?;
        in_component = 0;
        for event in args.events(subject, component)? {
            if in_component > 0 {
                writeln!(out, "{}", rule('-', 80))?;
            }
            write_box(out, &event?)?;
            in_component += 1;
        }
        total += in_component;
    }
    if in_component > 0 {
        writeln!(out, "{}", rule('-', 80))?;
    }
    writeln!(out, "\nTotal events reported: {total}")?;
    if total == 0 {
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
