//! Whether the kernel lets this user open counters: the system call, the paranoid level and capabilities.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::{env, io};

use anyhow::{Context, bail};
use papi::diagnosis::{self, Access, Seccomp};

use super::{Finding, Status};

/// The outcome of opening the plainest counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    Opens,
    Fails(i32),
    Kills,
}

/// The exit status of `papi doctor --probe`: 0, or the error number.
pub fn try_system_call() -> u8 {
    crate::child::disable_core_dump();
    diagnosis::try_perf_event_open().map_or_else(
        |error| error.raw_os_error().unwrap_or(libc::EIO) as u8,
        |_| 0,
    )
}

impl Probe {
    /// In a second process, because a seccomp filter may kill the caller.
    pub fn run() -> anyhow::Result<Self> {
        let output = env::current_exe()
            .and_then(|own| Command::new(own).args(["doctor", "--probe"]).output())
            .context("cannot start a process to try perf_event_open")?;
        Ok(match (output.status.code(), output.status.signal()) {
            (Some(0), _) => Self::Opens,
            (Some(errno), _) => Self::Fails(errno),
            (_, Some(libc::SIGSYS)) => Self::Kills,
            _ => bail!(
                "the process that tried perf_event_open ended with {}",
                output.status
            ),
        })
    }
}

/// Levels above 2 are a patch of Debian and Ubuntu, and only CAP_SYS_ADMIN is exempt from them.
fn paranoia_forbids_all(access: &Access) -> bool {
    access.paranoid > Some(2) && !access.cap_sys_admin
}

pub fn system_call(access: &Access, probe: Probe) -> Finding {
    let finding = |status, detail: &str| Finding::new("System call", status, detail);
    let filtered = access.seccomp != Seccomp::Off;
    let filter = match &access.container {
        Some(runtime) => format!("The seccomp filter of this {runtime} container"),
        None => "A seccomp filter".to_owned(),
    };
    let blocked = |verb| {
        finding(Status::Problem, &format!("{filter} {verb} perf_event_open")).fix(unblock(access))
    };
    match probe {
        Probe::Opens if filtered => {
            finding(Status::Ok, &format!("{filter} allows perf_event_open"))
        }
        Probe::Opens => finding(
            Status::Ok,
            "perf_event_open works, and there is no seccomp filter",
        ),
        Probe::Kills => blocked("kills a process that calls"),
        Probe::Fails(libc::EACCES) if paranoia_forbids_all(access) => {
            finding(Status::Problem, "The paranoid level denies perf_event_open")
                .fix(set_paranoid(access, 2))
        }
        // Every kernel with perf events has the paranoid setting.
        Probe::Fails(libc::ENOSYS) if !filtered || access.paranoid.is_none() => finding(
            Status::Problem,
            "This kernel or sandbox has no perf_event_open",
        )
        .fix("boot a kernel with CONFIG_PERF_EVENTS=y"),
        Probe::Fails(libc::EPERM | libc::ENOSYS) if filtered => blocked("blocks"),
        Probe::Fails(libc::EACCES | libc::EPERM) => {
            let suspects = if filtered {
                "A security module or the seccomp filter"
            } else {
                "A security module"
            };
            let denied = finding(Status::Problem, &format!("{suspects} denies perf_event_open"))
                .fix("sudo ausearch -m avc -ts recent   # shows SELinux's rule; allow its perf_event class");
            if filtered {
                denied.fix(unblock(access))
            } else {
                denied
            }
        }
        Probe::Fails(errno) => finding(
            Status::Problem,
            &format!(
                "perf_event_open fails: {}",
                io::Error::from_raw_os_error(errno)
            ),
        ),
    }
}

fn unblock(access: &Access) -> &'static str {
    match access.container.as_deref() {
        Some("docker") => "docker run --cap-add PERFMON ...",
        Some("podman") => {
            "podman run --security-opt seccomp=unconfined ...   # or a profile that allows the call"
        }
        Some("kubernetes") => {
            "securityContext: {capabilities: {add: [PERFMON]}}   # in the container's spec"
        }
        Some("systemd-nspawn") => "systemd-nspawn --system-call-filter=perf_event_open ...",
        _ => {
            "allow perf_event_open in the filter; in a systemd unit, add SystemCallFilter=perf_event_open"
        }
    }
}

fn set_paranoid(access: &Access, level: i32) -> String {
    let place = if access.container.is_some() {
        "   # on the host"
    } else {
        ""
    };
    format!("sudo sysctl kernel.perf_event_paranoid={level}{place}")
}

pub fn permission(access: &Access, probe: Probe) -> Option<Finding> {
    let level = access.paranoid?;
    let capability = match (access.cap_sys_admin, access.cap_perfmon) {
        (true, _) => "with CAP_SYS_ADMIN",
        (_, true) => "with CAP_PERFMON",
        _ => "without CAP_PERFMON",
    };
    let finding = |status, scope: &str| {
        Finding::new(
            "Permission",
            status,
            format!("perf_event_paranoid is {level}, {capability}: {scope}"),
        )
    };
    let for_all = || {
        format!(
            "{}   # whole CPUs too: uncore, energy",
            set_paranoid(access, 0)
        )
    };
    Some(match level {
        // A kernel without the patch takes any higher level for 2.
        _ if paranoia_forbids_all(access) && probe != Probe::Opens => {
            finding(Status::Problem, "nothing may be counted").fix(set_paranoid(access, 2))
        }
        _ if level <= 0 || access.privileged() => finding(Status::Ok, "everything may be counted"),
        1 => finding(Status::Limit, "own processes, in user and kernel mode").fix(for_all()),
        _ => finding(Status::Limit, "own processes, in user mode only")
            .fix(format!("{}   # kernel mode too", set_paranoid(access, 1)))
            .fix(for_all()),
    })
}
