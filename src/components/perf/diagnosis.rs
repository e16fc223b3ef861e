//! Why the kernel refused a counter, and what would help.

use std::io;

use super::encoding::Class;
use super::places::Inherit;
use super::plan::Spec;
use super::resolver::Pmus;
use crate::abi::{PAPI_ECNFLCT, PAPI_ENOSUPP, PAPI_EPERM, PAPI_ESYS};
use crate::error::{Error, Result};
use crate::machine::access::{Access, Seccomp};
use crate::machine::hypervisor;
use crate::sys::perf::Place;
use crate::sys::root::Root;

pub struct Attempt {
    pub spec: Spec,
    pub place: Place,
    pub inherit: Inherit,
}

pub fn explain(pmus: &Pmus, cause: &io::Error, attempt: &Attempt) -> Error {
    let errno = cause.raw_os_error().unwrap_or_default();
    let Place { task, cpu } = attempt.place;
    let lacks_pmu = || attempt.spec.is_core() && pmus.core_pmus().is_ok_and(<[_]>::is_empty);
    match errno {
        libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EBADF => {
            Error::system("open a counter", cause)
        }
        libc::EACCES | libc::EPERM | libc::ENOSYS => forbidden(
            &Access::read(pmus.root()).unwrap_or_default(),
            errno,
            attempt,
        ),
        libc::ESRCH => Error::new(
            PAPI_ESYS,
            format!("Thread or process {task} does not exist, or has exited."),
        ),
        _ if lacks_pmu() => no_pmu(pmus.root()),
        libc::EBUSY | libc::ENOSPC => Error::new(
            PAPI_ECNFLCT,
            "Another tool has this PMU to itself, or holds all its counters. End that tool.",
        ),
        libc::EOPNOTSUPP if attempt.spec.period > 0 => {
            Error::new(PAPI_ENOSUPP, "Its PMU has no interrupt.")
        }
        libc::ENODEV | libc::EINVAL if cpu >= 0 && !is_online(pmus.root(), cpu) => {
            Error::invalid(format!("CPU {cpu} does not exist or is offline."))
        }
        libc::EINVAL if attempt.inherit == Inherit::Threads => Error::new(
            PAPI_ENOSUPP,
            "The kernel refuses to count it for a whole process. Before Linux 5.13, PAPI_GRN_PROC needs PAPI_INHERIT, \
             which counts child processes too.",
        ),
        _ => Error::no_event(format!(
            "This CPU or kernel cannot count it: {cause}. `papi_avail` and `papi_native_avail` list what it can."
        )),
    }
}

fn is_online(root: &Root, cpu: i32) -> bool {
    crate::machine::topology::online_cpus(root).is_ok_and(|cpus| cpus.contains(&(cpu as u32)))
}

/// The events were each accepted alone.
pub fn conflict(names: &[&str]) -> Error {
    let what = match names {
        [others @ .., last] if !others.is_empty() => {
            format!("{last} does not fit beside {}", others.join(", "))
        }
        _ => format!("{} gets none", names.join("")),
    };
    Error::new(
        PAPI_ECNFLCT,
        format!(
            "Out of counters: {what}. Count fewer events, use PAPI_set_multiplex, or, if the NMI watchdog holds a \
             counter, free it with `sysctl kernel.nmi_watchdog=0`."
        ),
    )
}

pub fn no_pmu(root: &Root) -> Error {
    let cause = match hypervisor(root) {
        Some(name) => format!("There is no PMU in this virtual machine: its hypervisor ({name}) hides the hardware counters. Enable its virtual PMU"),
        None => "There is no PMU on this machine, or its kernel has no driver for the hardware counters. Try a newer kernel".to_owned(),
    };
    Error::no_event(format!(
        "{cause}, count perf:: software events, or get emulated counts with `papi run --emulate -- PROGRAM`."
    ))
}

/// The error for a preset that has no definition here.
pub fn no_definition(pmus: &Pmus) -> Result<Error> {
    Ok(if pmus.core_pmus()?.is_empty() {
        no_pmu(pmus.root())
    } else {
        Error::no_event(
            "This CPU has no native events that are known to count it correctly. `papi_avail -a` lists the presets \
             that it has.",
        )
    })
}

fn forbidden(access: &Access, errno: i32, attempt: &Attempt) -> Error {
    let (highest_level, what) = match attempt {
        Attempt {
            place: Place { task: -1, .. },
            ..
        } => (0, "counting a whole CPU"),
        Attempt { spec, .. } if spec.levels.kernel || spec.part.class == Class::Auxiliary => {
            (1, "counting in the kernel")
        }
        _ => (2, "all counting"),
    };
    // Debian's levels above 2 yield only to CAP_SYS_ADMIN.
    let too_paranoid = |&level: &i32| {
        level > highest_level
            && !if level > 2 {
                access.cap_sys_admin
            } else {
                access.privileged()
            }
    };
    let paranoid = access.paranoid.filter(too_paranoid);
    // The paranoid level gives EACCES; seccomp profiles choose EPERM or ENOSYS.
    let filtered = access.seccomp != Seccomp::Off;
    let (code, detail) = match paranoid {
        Some(level) if errno == libc::EACCES || (errno == libc::EPERM && !filtered) => (
            PAPI_EPERM,
            format!(
                "kernel.perf_event_paranoid is {level}, which forbids {what} to this user. Run \
                 `sysctl kernel.perf_event_paranoid={highest_level}`, or give the program CAP_PERFMON."
            ),
        ),
        _ if errno == libc::EACCES && attempt.place.task > 0 => (
            PAPI_EPERM,
            format!(
                "This user may not observe task {}: it must be the user's own and dumpable, or the program needs \
                 CAP_PERFMON.",
                attempt.place.task
            ),
        ),
        _ if filtered => (
            PAPI_EPERM,
            "A seccomp filter blocks perf_event_open. Start the container with `--cap-add PERFMON`, or with a seccomp \
             profile that allows the call."
                .to_owned(),
        ),
        _ if errno == libc::ENOSYS => {
            (PAPI_ENOSUPP, "This kernel has no perf_event_open: it needs CONFIG_PERF_EVENTS.".to_owned())
        }
        _ => (
            PAPI_EPERM,
            "The kernel denies it. It may need CAP_PERFMON, or a security module such as SELinux forbids perf events."
                .to_owned(),
        ),
    };
    Error::new(code, detail)
}
