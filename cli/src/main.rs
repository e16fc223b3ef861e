//! The `papi` command. Through a link, it is also each of upstream's utilities.

#[allow(unsafe_code)]
mod child;
mod compare;
mod doctor;
mod functions;
mod groups;
#[allow(unsafe_code)]
mod inherited;
mod manuals;
mod output;
mod page;
mod report;
mod roofline;
mod run;
mod stat;
mod utilities;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use utilities::Utility;

const WRITER: &str = "papi_hl_output_writer.py";

/// Count hardware events, and find out what this machine can count
#[derive(Parser)]
#[command(name = "papi", version)]
enum Papi {
    Run(run::Args),
    Doctor(doctor::Args),
    Stat(stat::Args),
    Groups(groups::Args),
    /// Merge the region reports of a job over its threads and ranks
    Report(report::Args),
    Compare(compare::Args),
    Roofline(roofline::Args),
    #[command(flatten)]
    Utility(Utility),
    #[command(hide = true, bin_name = WRITER)]
    HlOutputWriter(report::WriterArgs),
    /// Write the links, manual pages and shell completions under a prefix
    #[command(hide = true)]
    Generate {
        prefix: PathBuf,
    },
}

/// The arguments of `papi_hl_output_writer.py`.
fn writer() -> clap::Command {
    report::WriterArgs::command().name(WRITER)
}

fn dispatch(program: &str) -> anyhow::Result<ExitCode> {
    if program == WRITER {
        let args = report::WriterArgs::from_arg_matches(&writer().get_matches())?;
        return report::run_writer(args);
    }
    if let Some(outcome) = utilities::run_as(program) {
        return outcome;
    }
    match Papi::parse() {
        Papi::Run(args) => run::run(args),
        Papi::Doctor(args) => doctor::run(args),
        Papi::Stat(args) => stat::run(args),
        Papi::Groups(args) => groups::run(args),
        Papi::Report(args) => report::run(args),
        Papi::Compare(args) => compare::run(args),
        Papi::Roofline(args) => roofline::run(args),
        Papi::Utility(utility) => utility.run(),
        Papi::HlOutputWriter(args) => report::run_writer(args),
        Papi::Generate { prefix } => {
            let links = utilities::programs().chain([writer()]);
            manuals::generate(&prefix, Papi::command(), links).map(|()| ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    let path = std::env::args_os().next().unwrap_or_default();
    let program = Path::new(&path).file_name().unwrap_or("papi".as_ref());
    let program = program.to_string_lossy();
    dispatch(&program).unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "{program}: {error:#}");
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn argument_definitions_are_consistent() {
        utilities::programs()
            .chain([Papi::command(), writer()])
            .for_each(clap::Command::debug_assert);
    }
}
