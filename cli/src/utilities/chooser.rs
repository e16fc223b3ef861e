//! `papi_event_chooser`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use papi::{Component, ErrorKind, Event, EventSet, Result, ToEvent};
use serde_json::json;

use super::listed::{Listed, hex};
use super::subject::Subject;
use super::suggest::Suggest;
use super::{Json, Outcome, avail, rule};

/// List the events that can be counted together with the given ones
#[derive(clap::Args)]
pub struct Args {
    /// The kind of event to list
    #[arg(ignore_case = true)]
    kind: Kind,
    /// The events that are in the set already
    #[arg(required = true, value_name = "EVENT", value_parser = Suggest::PRESETS, hide_possible_values = true)]
    events: Vec<String>,
    #[command(flatten)]
    json: Json,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
enum Kind {
    Native,
    Preset,
}

/// A set of chosen events, beside which others are tried.
pub struct Chosen {
    set: EventSet,
    component: Component,
}

impl Chosen {
    pub fn new(names: &[String]) -> anyhow::Result<Self> {
        let (mut set, mut component) = (EventSet::builder().build_empty()?, Component::CPU);
        for name in names {
            let event =
                Event::named(name).with_context(|| format!("Event {name} can't be found"))?;
            (set.add(&event))
                .with_context(|| format!("Event {name} can't be counted with others"))?;
            component = event.component()?;
        }
        Ok(Self { set, component })
    }

    fn has_room_for(&mut self, event: impl ToEvent) -> Result<bool> {
        match self.set.add(&event) {
            Ok(()) => self.set.remove(&event).map(|()| true),
            Err(error) if error.kind() == ErrorKind::System => Err(error),
            Err(_) => Ok(false),
        }
    }

    /// The event with those of its qualifiers that fit, if it fits itself.
    pub fn fitting(&mut self, event: &Event) -> Result<Option<Listed>> {
        if !self.has_room_for(event)? {
            return Ok(None);
        }
        let mut listed = Listed::with_qualifiers(event, false)?;
        if let Some(qualifiers) = &mut listed.qualifiers {
            for qualifier in std::mem::take(qualifiers) {
                if self.has_room_for(&qualifier.name)? {
                    qualifiers.push(qualifier);
                }
            }
        }
        Ok(Some(listed))
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    if !args.json.wanted {
        let title = "Event Chooser: Available events which can be added with given events.";
        Subject::Host.write_banner(out, title)?;
    }
    let mut chosen = Chosen::new(&args.events)?;
    let candidates = match args.kind {
        Kind::Native => chosen.component.native_events()?,
        Kind::Preset => chosen.component.presets().collect(),
    };
    let fitting = (candidates.iter()).filter_map(|event| chosen.fitting(event).transpose());
    let events = fitting.collect::<Result<Vec<_>>>()?;
    if args.json.wanted {
        Subject::Host.write_json(out, json!({ "events": events }))?;
        return Ok(ExitCode::SUCCESS);
    }
    match args.kind {
        Kind::Native => events
            .iter()
            .try_for_each(|event| write_native(out, event))?,
        Kind::Preset => avail::write_table(out, &events, false)?,
    }
    writeln!(
        out,
        "{}\nTotal events reported: {}",
        rule('-', 73),
        events.len()
    )?;
    Ok(ExitCode::SUCCESS)
}

fn write_native(out: &mut dyn Write, event: &Listed) -> io::Result<()> {
    writeln!(
        out,
        "{}\t{}\n |{}|",
        event.name,
        hex(event.code),
        event.marked_description()
    )?;
    for qualifier in event.qualifiers.iter().flatten() {
        let tail = &qualifier.name[qualifier.name.find(':').unwrap_or(0)..];
        writeln!(
            out,
            "    {}{tail}  |{}|",
            hex(qualifier.code),
            qualifier.description
        )?;
    }
    writeln!(out, "{}", rule('-', 73))
}
