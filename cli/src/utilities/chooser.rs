//! `papi_event_chooser`.

use std::ffi::c_int;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use papi::abi::{PAPI_ENOMEM, PAPI_ESYS};
use papi::discovery::natives;
use papi::error::Result;
use papi::eventset::PrivateSet;
use papi::{catalog, components};
use serde_json::json;

use super::listed::{Listed, hex, preset_codes};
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
    set: PrivateSet,
    component: usize,
}

impl Chosen {
    pub fn new(names: &[String]) -> anyhow::Result<Self> {
        let (set, mut component) = (PrivateSet::create()?, components::CPU);
        for name in names {
            let code = catalog::code_of(name);
            let code = code.with_context(|| format!("Event {name} can't be found"))?;
            (catalog::event(code).inspect(|event| component = event.component))
                .and_then(|event| set.add(event))
                .with_context(|| format!("Event {name} can't be counted with others"))?;
        }
        Ok(Self { set, component })
    }

    pub fn has_room_for(&self, code: c_int) -> Result<bool> {
        match catalog::event(code).and_then(|event| self.set.add(event)) {
            Ok(()) => self.set.configure(|set| set.remove(code)).map(|()| true),
            Err(error) if [PAPI_ESYS, PAPI_ENOMEM].contains(&error.code()) => Err(error),
            Err(_) => Ok(false),
        }
    }

    /// The event with those of its qualifiers that fit, if it fits itself.
    pub fn fitting(&self, code: c_int) -> Result<Option<Listed>> {
        if !self.has_room_for(code)? {
            return Ok(None);
        }
        let mut event = Listed::here(code)?.with_qualifiers()?;
        if let Some(qualifiers) = &mut event.qualifiers {
            for qualifier in std::mem::take(qualifiers) {
                if self.has_room_for(qualifier.code.unwrap_or(0) as c_int)? {
                    qualifiers.push(qualifier);
                }
            }
        }
        Ok(Some(event))
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    if !args.json.wanted {
        let title = "Event Chooser: Available events which can be added with given events.";
        Subject::Host.write_banner(out, title)?;
    }
    let chosen = Chosen::new(&args.events)?;
    let candidates = match args.kind {
        Kind::Native => natives::list(chosen.component)?,
        Kind::Preset => preset_codes().collect(),
    };
    let fitting = (candidates.into_iter()).filter_map(|code| chosen.fitting(code).transpose());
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
