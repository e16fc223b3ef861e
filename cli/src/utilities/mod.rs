//! Upstream's utilities. Scripts parse their output, so the columns and exit statuses are upstream's.

mod avail;
#[allow(unsafe_code)]
mod c_calls;
mod chooser;
mod clockres;
mod command_line;
mod component_avail;
mod constants;
mod cost;
mod decode;
mod hardware;
mod listed;
mod machine;
mod multiplex_cost;
mod native_avail;
mod perf_list;
mod samples;
mod subject;
mod suggest;
mod xml;

pub use suggest::Suggest;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, FromArgMatches, Subcommand};

use crate::output;

type Outcome = anyhow::Result<ExitCode>;

const NO_EVENTS: &str = "No events detected!  Check papi_component_avail to find out why.";

#[derive(Subcommand)]
pub enum Utility {
    Avail(avail::Args),
    NativeAvail(native_avail::Args),
    ComponentAvail(component_avail::Args),
    CommandLine(command_line::Args),
    EventChooser(chooser::Args),
    Decode(decode::Args),
    XmlEventInfo(xml::Args),
    /// Describe the caches and TLBs
    MemInfo(Json),
    /// Describe the CPUs, their caches and the NUMA nodes
    HardwareAvail(Json),
    Clockres(clockres::Args),
    Cost(cost::Args),
    MultiplexCost(multiplex_cost::Args),
    /// List the error codes and their texts
    ErrorCodes(Json),
    /// Print the version of the PAPI interface
    Version(Json),
}

#[derive(Clone, Copy, clap::Args)]
pub struct Json {
    /// Write JSON
    #[arg(long = "json")]
    wanted: bool,
}

impl Utility {
    pub fn run(self) -> Outcome {
        let out = &mut output::stdout();
        let outcome = match self {
            Self::Avail(args) => avail::run(args, out),
            Self::NativeAvail(args) => native_avail::run(args, out),
            Self::ComponentAvail(args) => component_avail::run(args, out),
            Self::CommandLine(args) => command_line::run(args, out),
            Self::EventChooser(args) => chooser::run(args, out),
            Self::Decode(args) => decode::run(args, out),
            Self::XmlEventInfo(args) => xml::run(args, out),
            Self::MemInfo(json) => machine::mem_info(json, out),
            Self::HardwareAvail(json) => machine::hardware_avail(json, out),
            Self::Clockres(args) => clockres::run(args, out),
            Self::Cost(args) => cost::run(args, out),
            Self::MultiplexCost(args) => multiplex_cost::run(args, out),
            Self::ErrorCodes(json) => constants::error_codes(json, out),
            Self::Version(json) => constants::version(json, out),
        };
        out.flush()?;
        outcome
    }
}

fn version() -> String {
    let [major, minor, revision, increment] = papi::PAPI_VERSION;
    format!("{major}.{minor}.{revision}.{increment}")
}

fn rule(character: char, length: usize) -> String {
    String::from(character).repeat(length)
}

/// Adds what upstream's format has no place for. It goes to standard error, which scripts do not parse.
fn explain(out: &mut dyn Write, text: impl Display) -> io::Result<()> {
    out.flush()?;
    let _ = writeln!(io::stderr(), "{text}");
    Ok(())
}

fn definitions() -> Command {
    Utility::augment_subcommands(Command::new("papi")).args_override_self(true)
}

fn program_name(subcommand: &Command) -> String {
    format!("papi_{}", subcommand.get_name().replace('-', "_"))
}

/// Each utility as a program of its own: `papi native-avail` is `papi_native_avail`.
pub fn programs() -> impl Iterator<Item = Command> {
    let subcommands: Vec<_> = definitions().get_subcommands().cloned().collect();
    subcommands
        .into_iter()
        .map(|command| command.clone().name(program_name(&command)))
}

/// Upstream's test scripts pass `TESTS_QUIET` to every program, and its programs take some long options with one dash.
fn in_usual_form(argument: OsString) -> Option<OsString> {
    match argument.to_str() {
        Some("TESTS_QUIET") => None,
        Some(flag @ ("-sde" | "-help" | "-avail" | "-check" | "-detail")) => {
            Some(format!("-{flag}").into())
        }
        _ => Some(argument),
    }
}

/// Runs the utility that is installed as `program`, if there is one.
pub fn run_as(program: &str) -> Option<Outcome> {
    let all = definitions();
    let is_program = |command: &&Command| program_name(command) == program;
    let name = all
        .get_subcommands()
        .find(is_program)?
        .get_name()
        .to_owned();
    let arguments = ["papi".into(), name.clone().into()]
        .into_iter()
        .chain(std::env::args_os().skip(1).filter_map(in_usual_form));
    let mut all = all.mut_subcommand(&name, |command| command.bin_name(program));
    // Building it now keeps that name in the usage lines.
    all.build();
    let utility = (all.try_get_matches_from(arguments))
        .and_then(|matches| Utility::from_arg_matches(&matches));
    Some(utility.map_or_else(
        |error| {
            let _ = error.print();
            Ok(ExitCode::from(u8::from(error.use_stderr())))
        },
        Utility::run,
    ))
}
