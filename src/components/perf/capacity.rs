//! What this machine and user can count, found by trying.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::diagnosis::{self, Attempt};
use super::encoding::{Class, Encoding, KernelEvent, Levels, Part};
use super::open::Opener;
use super::plan::{Inherit, Spec};
use super::resolver::{Pmus, Scope};
use crate::abi::{PAPI_ECNFLCT, PAPI_ENOEVNT, PAPI_EPERM};
use crate::components::{Component, Native, Request, Settings};
use crate::error::Result;
use crate::machine::access::Access;
use crate::sys::perf::{Counter, DUMMY_EVENT, Place};

/// More than any core PMU has.
const MOST_COUNTERS: usize = 40;

/// Opens an event that counts nothing, so that only permission can be lacking.
fn try_dummy(machine: &Pmus, place: Place, kernel: bool) -> Result<()> {
    let (pmu_type, config) = DUMMY_EVENT;
    let spec = Spec {
        part: Part {
            encoding: Encoding {
                pmu_type,
                config,
                ..Encoding::default()
            },
            class: Class::Software,
        },
        levels: Levels {
            user: true,
            kernel,
            hypervisor: false,
        },
        exclude_host: false,
        exclude_guest: false,
        period: 0,
        user_read: false,
    };
    let opened = Counter::open(&spec.attributes(Inherit::No), place, None);
    opened.map(drop).map_err(|cause| {
        diagnosis::explain(
            machine,
            &cause,
            &Attempt {
                spec,
                place,
                inherit: Inherit::No,
            },
        )
    })
}

pub fn may_count_kernel() -> bool {
    !try_dummy(Pmus::host(), Place { task: 0, cpu: -1 }, true)
        .is_err_and(|error| error.code() == PAPI_EPERM)
}

pub fn check_permitted(machine: &Pmus, scope: Scope) -> Result<()> {
    let cpu = crate::sys::thread::current_cpu() as i32;
    try_dummy(
        machine,
        if scope == Scope::Task {
            Place { task: 0, cpu: -1 }
        } else {
            Place { task: -1, cpu }
        },
        false,
    )
}

fn open_together(
    machine: &Pmus,
    natives: &[&Native],
    may_probe: bool,
) -> Result<super::KernelCounters> {
    let settings = Settings::of(super::CORE.descriptor());
    let request = Request {
        natives,
        settings: &settings,
        multiplex_groups: &[],
        periods: &[],
        may_probe,
    };
    Opener {
        machine,
        request: &request,
    }
    .open()
}

fn probes(machine: &Pmus) -> Result<Vec<Native>> {
    let named = |event: KernelEvent| Native::new("a probe".to_owned(), String::new(), event);
    Ok(machine.counter_probes()?.into_iter().map(named).collect())
}

/// The most hardware events that count at once: cycles, instructions, and as many others as fit beside them.
pub fn hardware_counters(machine: &Pmus) -> Result<usize> {
    static OF_HOST: AtomicUsize = AtomicUsize::new(0);
    let is_host = std::ptr::eq(machine, Pmus::host());
    if is_host && OF_HOST.load(Relaxed) > 0 {
        return Ok(OF_HOST.load(Relaxed));
    }
    let probes = probes(machine)?;
    let mut fitting: Vec<&Native> = Vec::new();
    let candidates = probes
        .iter()
        .chain(probes.last().into_iter().cycle())
        .take(MOST_COUNTERS);
    for (round, candidate) in candidates.enumerate() {
        fitting.push(candidate);
        match open_together(machine, &fitting, false) {
            Ok(_) => continue,
            Err(error) if [PAPI_ECNFLCT, PAPI_ENOEVNT, PAPI_EPERM].contains(&error.code()) => {
                fitting.pop()
            }
            Err(error) => return Err(error),
        };
        if round + 1 >= probes.len() {
            break;
        }
    }
    // The kernel accepts a group that would fit an idle PMU.
    let watchdog_holds_one = Access::read(machine.root())?.nmi_watchdog == Some(true)
        && !fitting.is_empty()
        && open_together(machine, &fitting, true).is_err();
    let count = fitting.len() - usize::from(watchdog_holds_one);
    if is_host {
        OF_HOST.store(count, Relaxed);
    }
    Ok(count)
}

/// Whether this thread's hardware counters are read without a system call.
pub fn reads_from_user_space() -> bool {
    let machine = Pmus::host();
    let probes = probes(machine).unwrap_or_default();
    let mapped = probes
        .first()
        .and_then(|probe| open_together(machine, &[probe], false).ok()?.map_pages());
    mapped.is_some()
        && Access::read(machine.root()).is_ok_and(|access| access.perf_user_access != Some(false))
}
