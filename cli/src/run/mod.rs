//! `papi run`: starts a program with this library in place of the PAPI that it was built with.

pub mod prefix;
pub mod program;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::ExitCode;

use prefix::Prefix;

/// The statuses of `env` and of shells, which programs seldom use themselves.
pub const LAUNCHER_FAILED: u8 = 125;
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Run a program with this library in place of its own PAPI
///
/// The program, and all that it starts, may be built for any PAPI from 5.2 to 7.3, which need not be installed.
#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is the program's; or 125 if the launcher failed, \
    126 if the program cannot be executed, and 127 if it was not found."
)]
pub struct Args {
    /// Count with the emulator, for machines that have no hardware counters
    #[arg(long)]
    emulate: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

/// The exit status for a program that could not be started.
pub fn status_for(error: &io::Error) -> u8 {
    match error.kind() {
        io::ErrorKind::NotFound => NOT_FOUND,
        _ => CANNOT_EXECUTE,
    }
}

fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "papi run: {message}");
}

/// Returns only if the program could not take this process over.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (name, arguments) = (&args.command[0], &args.command[1..]);
    let shown = Path::new(name).display();
    let mut command = match Prefix::find().and_then(|prefix| prefix.command(name, args.emulate)) {
        Ok(command) => command,
        Err(error) => {
            complain(format_args!("{error:#}"));
            return Ok(LAUNCHER_FAILED.into());
        }
    };
    let error = match program::find(name) {
        Ok(path) => {
            if let Some(obstacle) = program::obstacle_to_preloading(&path) {
                complain(format_args!("warning: {shown} {obstacle}"));
            }
            let error = crate::inherited::pass_on(command.args(arguments)).exec();
            match error.kind() {
                io::ErrorKind::NotFound => {
                    io::Error::new(error.kind(), "its interpreter is missing")
                }
                _ => error,
            }
        }
        Err(error) => error,
    };
    complain(format_args!("cannot run {shown}: {error}"));
    Ok(status_for(&error).into())
}
