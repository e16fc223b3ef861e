//! `papi_avail`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};
use papi::{EventKind, Topic};
use serde_json::json;

use super::listed::{Listed, hex, suffix};
use super::subject::{self, CpuOption, Subject};
use super::suggest::Suggest;
use super::{Json, NO_EVENTS, Outcome, explain, rule};

const TITLE: &str = "Available PAPI preset and user defined events plus hardware information.";

/// List the presets and user-defined events, and which of them this machine can count
///
/// An event is shown as available only if it has just been opened.
#[derive(clap::Args)]
pub struct Args {
    /// Leave out the events that are not available
    #[arg(short, long)]
    avail: bool,
    /// The same as --avail
    #[arg(short, long)]
    check: bool,
    /// Show each event's formula and native events
    #[arg(short, long)]
    detail: bool,
    /// Describe one event, which may be a native one
    #[arg(short, value_name = "EVENT", value_parser = Suggest::PRESETS, hide_possible_values = true)]
    event: Option<String>,
    #[command(flatten)]
    cpu: CpuOption,
    /// List the CPUs that have a table of presets
    #[arg(long, conflicts_with_all = ["cpu", "event"])]
    list_cpus: bool,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    topics: Topics,
}

/// The topics of presets that were asked for.
struct Topics(Vec<Topic>);

impl clap::Args for Topics {
    fn augment_args(command: Command) -> Command {
        command.args(Topic::ALL.map(|topic| {
            (Arg::new(topic.name)
                .long(topic.name)
                .action(ArgAction::SetTrue))
            .help(format!("Presets about {}", topic.description))
            .help_heading("Filters, of which a preset must pass one")
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Topics {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_wanted = |topic: &Topic| matches.get_flag(topic.name);
        Ok(Self(Topic::ALL.into_iter().filter(is_wanted).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|topics| *self = topics)
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let subject = args.cpu.subject()?;
    if args.list_cpus {
        subject::write_tables(out, args.json.wanted)?;
    } else if let Some(name) = &args.event {
        describe(subject, name, args.json, out)?;
    } else {
        list(subject, &args, out)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list(subject: Subject, args: &Args, out: &mut dyn Write) -> anyhow::Result<()> {
    let (only_available, Topics(topics)) = (args.avail || args.check, &args.topics);
    let (mut presets, mut user_events) = (subject.presets()?, subject.user_events()?);
    presets
        .retain(|event| topics.is_empty() || event.topics.iter().any(|own| topics.contains(own)));
    let has_user_events = !user_events.is_empty();
    for events in [&mut presets, &mut user_events] {
        events.retain(|event| event.is_available() || !only_available);
    }
    if args.json.wanted {
        let listing = json!({ "presets": presets, "user_events": user_events });
        return subject.write_json(out, listing);
    }
    subject.write_banner(out, TITLE)?;
    let mut section = |title: &str, events: &[Listed]| {
        writeln!(out, "{title}\n{}", rule('=', 80))?;
        match args.detail {
            true => write_details(out, events),
            false => write_table(out, events, !only_available),
        }
    };
    section(
        &format!("{}\n  PAPI Preset Events", rule('=', 80)),
        &presets,
    )?;
    if has_user_events {
        section(
            &format!("\n{}\n  User Defined Events", rule('=', 80)),
            &user_events,
        )?;
    }
    let all = || presets.iter().chain(&user_events);
    let available = all().filter(|event| event.is_available()).count();
    let derived = all().filter(|event| event.is_derived()).count();
    match only_available {
        true => write!(out, "Of {available} available events, ")?,
        false => write!(
            out,
            "Of {} possible events, {available} are available, of which ",
            all().count()
        )?,
    }
    writeln!(
        out,
        "{derived} {} derived.\n",
        if derived == 1 { "is" } else { "are" }
    )?;
    if available == 0 {
        writeln!(out, "{NO_EVENTS}\n")?;
        if let (Subject::Host, Some(reason)) = (subject, &subject.event("PAPI_TOT_INS")?.refusal) {
            explain(out, reason)?;
        }
    }
    Ok(())
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}

pub fn write_table(out: &mut dyn Write, events: &[Listed], with_avail: bool) -> io::Result<()> {
    let column = if with_avail { "Avail " } else { "" };
    writeln!(
        out,
        "    Name        Code    {column}Deriv Description (Note)"
    )?;
    for event in events {
        write!(out, "{:<12} {}  ", event.name, hex(event.code))?;
        if with_avail {
            write!(out, "{:<6}", yes_or_no(event.is_available()))?;
        }
        writeln!(
            out,
            "{:<5}{}",
            yes_or_no(event.is_derived()),
            event.description_and_note()
        )?;
    }
    Ok(())
}

fn write_details(out: &mut dyn Write, events: &[Listed]) -> io::Result<()> {
    writeln!(out, "Symbol       Event Code Count   |Short Description|")?;
    for field in [
        "Long Description",
        "Developer's Notes",
        "Derived",
        "PostFix",
    ] {
        writeln!(out, " |{field}|")?;
    }
    writeln!(out, " Native Code[n]: <hex> |name|")?;
    for event in events {
        let (code, count) = (hex(event.code), event.terms.len());
        writeln!(
            out,
            "{}\t{code}\t{count}\t|{}|",
            event.name, event.short_description
        )?;
        for field in [
            &event.description,
            &event.note,
            event.derived,
            &event.postfix,
        ] {
            writeln!(out, " |{field}|")?;
        }
        for (index, term) in event.terms.iter().enumerate() {
            writeln!(
                out,
                " Native Code[{index}]: {} |{}|",
                hex(term.code),
                term.name
            )?;
        }
    }
    Ok(())
}

fn describe(subject: Subject, name: &str, json: Json, out: &mut dyn Write) -> anyhow::Result<()> {
    let event = subject.event(name);
    if json.wanted {
        return subject.write_json(out, json!({ "event": event? }));
    }
    subject.write_banner(out, TITLE)?;
    let event = match event {
        Ok(event) => event,
        Err(error) => {
            writeln!(
                out,
                "Sorry, an event by the name '{name}' could not be found."
            )?;
            writeln!(out, " Is it typed correctly?\n")?;
            return Ok(explain(out, error)?);
        }
    };
    writeln!(out, "{:<30}{}", "Event name:", event.name)?;
    writeln!(out, "{:<30}{}", "Event Code:", hex(event.code))?;
    match event.kind == EventKind::Native {
        true => describe_native(out, &event)?,
        false => describe_defined(out, &event)?,
    }
    Ok((event.refusal.as_ref()).map_or(Ok(()), |reason| explain(out, reason))?)
}

fn describe_native(out: &mut dyn Write, event: &Listed) -> io::Result<()> {
    writeln!(out, "{:<30}0", "Number of Register Values:")?;
    writeln!(
        out,
        "{:<29}|{}|",
        "Description:",
        event.marked_description()
    )?;
    let masks = event.qualifiers.as_deref().unwrap_or_default();
    if !event.name.contains(':') && !masks.is_empty() {
        writeln!(out, "\nUnit Masks:")?;
        for mask in masks {
            writeln!(
                out,
                "{:<29}|{}|{}|",
                " Mask Info:",
                suffix(mask),
                mask.description
            )?;
        }
    }
    Ok(())
}

fn describe_defined(out: &mut dyn Write, event: &Listed) -> io::Result<()> {
    writeln!(
        out,
        "{:<30}{}",
        "Number of Native Events:",
        event.terms.len()
    )?;
    for (label, value) in [
        ("Short Description:", event.short_description.as_str()),
        ("Long Description:", &event.description),
        ("Developer's Notes:", &event.note),
        ("Derived Type:", event.derived),
        ("Postfix Processing String:", &event.postfix),
    ] {
        writeln!(out, "{label:<29}|{value}|")?;
    }
    for (index, term) in event.terms.iter().enumerate() {
        writeln!(
            out,
            " Native Code[{index}]: {} |{}|",
            hex(term.code),
            term.name
        )?;
        writeln!(out, " Number of Register Values: 0")?;
        writeln!(out, " Native Event Description: |{}|\n", term.description)?;
    }
    if !event.is_available() {
        writeln!(
            out,
            "\nPRESET event {} is NOT available on this architecture!\n",
            event.name
        )?;
    }
    Ok(())
}
