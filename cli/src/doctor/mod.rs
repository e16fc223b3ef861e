//! `papi doctor`: what stands between this user and the counters. It changes nothing.

mod access;
mod comparison;
mod expectations;
#[allow(unsafe_code)]
mod gpu_kernels;
mod gpus;
#[allow(unsafe_code)]
mod kernels;
mod machine;
mod software;
mod validate;
mod validate_gpus;

pub use kernels::bind_to;
use std::io::Write;
use std::process::ExitCode;

use papi::diagnosis::Access;
use serde::Serialize;

use crate::output::{self, Format};
use access::Probe;

/// Explain what this machine can count, and why not more
///
/// Each problem comes with the command that fixes it. Nothing is changed.
#[derive(clap::Args)]
#[command(
    after_long_help = "The exit status is 0 if a diagnosis was made, whatever it is. With --validate it is 1 after \
    a mismatch, and 3 if no preset could be checked."
)]
pub struct Args {
    /// Run loops of known counts, and compare each preset with what it should read
    #[arg(long)]
    validate: bool,
    /// The output's format
    #[arg(short, long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Try perf_event_open, and exit with its error number
    #[arg(long, hide = true)]
    probe: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Ok,
    /// Counting works, but something is slower or missing.
    Limit,
    /// Hardware events cannot be counted until it is fixed.
    Problem,
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Limit => "limit",
            Self::Problem => "problem",
        }
    }
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: &'static str,
    detail: String,
    fixes: Vec<String>,
}

impl Finding {
    fn new(check: &'static str, status: Status, detail: impl ToString) -> Self {
        Self {
            check,
            status: status.word(),
            detail: detail.to_string(),
            fixes: Vec::new(),
        }
    }

    fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fixes.push(fix.into());
        self
    }
}

fn diagnose() -> anyhow::Result<Vec<Finding>> {
    let access = Access::current()?;
    let probe = Probe::run()?;
    let mut findings = machine::processor()?;
    findings.push(access::system_call(&access, probe));
    findings.extend(access::permission(&access, probe));
    if machine::has_pmu() {
        findings.push(machine::watchdog(&access));
        findings.extend((probe == Probe::Opens).then(|| machine::user_reads(&access)));
    }
    findings.extend([software::libpfm(), software::emulator()]);
    findings.extend(gpus::findings());
    // These open counters, which a filter might answer by killing this process.
    if probe == Probe::Opens {
        findings.extend([software::components(), software::presets()]);
    }
    Ok(findings)
}

fn write(findings: &[Finding], format: Format) -> std::io::Result<()> {
    let mut out = output::stdout();
    let cells = |finding: &Finding| {
        [finding.check, finding.status, &finding.detail]
            .map(String::from)
            .to_vec()
    };
    match format {
        Format::Json => output::json(&mut out, &findings)?,
        Format::Csv => {
            let row = |finding| [cells(finding), vec![finding.fixes.join("\n")]].concat();
            output::csv(
                &mut out,
                &["check", "status", "detail", "fixes"],
                findings.iter().map(row),
            )?
        }
        Format::Table => {
            let rows = findings.iter().flat_map(|finding| {
                let fix = |fix: &String| vec![String::new(), "  fix:".to_owned(), fix.clone()];
                std::iter::once(cells(finding)).chain(finding.fixes.iter().map(fix))
            });
            output::table(&mut out, &["Check", "Status", "Detail"], rows, [])?
        }
    }
    out.flush()
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.probe {
        return Ok(access::try_system_call().into());
    }
    if args.validate {
        return validate::run(args.format);
    }
    write(&diagnose()?, args.format)?;
    Ok(ExitCode::SUCCESS)
}
