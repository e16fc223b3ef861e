//! The tasks and CPUs that an event set's settings stand for.

use std::ffi::c_int;

use super::encoding::{Class, KernelEvent};
use crate::abi::{PAPI_ECOMBO, PAPI_GRN_PROC, PAPI_GRN_PROCG, PAPI_GRN_SYS, PAPI_GRN_SYS_CPU};
use crate::components::Settings;
use crate::error::{Error, Result};
use crate::machine::topology::online_cpus;
use crate::sys::perf::Place;
use crate::sys::root::Root;
use crate::sys::thread::{Tid, current_cpu, process_group};

const CALLER: Tid = 0;
const ANY: c_int = -1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inherit {
    #[default]
    No,
    Threads,
    ThreadsAndProcesses,
}

#[derive(Clone, Debug)]
pub struct Target {
    tasks: Vec<Tid>,
    cpus: Vec<c_int>,
    /// The program named the CPU, so an uncore event counts there and not on its PMU's own, unless its name has `cpu=`.
    cpu_named: bool,
    pub inherit: Inherit,
}

impl Target {
    pub fn of(settings: &Settings) -> Result<Self> {
        let system_wide = matches!(settings.granularity, PAPI_GRN_SYS | PAPI_GRN_SYS_CPU);
        if settings.attached.is_some() && (system_wide || settings.cpu.is_some()) {
            return Err(Error::new(
                PAPI_ECOMBO,
                "An event set counts either a task or CPUs: detach it first.",
            ));
        }
        let process = settings.attached.unwrap_or(CALLER);
        let (tasks, cpus) = match (settings.cpu, settings.granularity) {
            (Some(cpu), _) => (vec![ANY], vec![cpu as c_int]),
            (_, PAPI_GRN_SYS) => (vec![ANY], vec![current_cpu() as c_int]),
            (_, PAPI_GRN_SYS_CPU) => (
                vec![ANY],
                online_cpus(&Root::system())?
                    .into_iter()
                    .map(|cpu| cpu as c_int)
                    .collect(),
            ),
            (_, PAPI_GRN_PROC) => (threads_of(process)?, vec![ANY]),
            (_, PAPI_GRN_PROCG) => (threads_in_group_of(process)?, vec![ANY]),
            _ => (vec![process], vec![ANY]),
        };
        let inherit = match settings.granularity {
            _ if tasks == [ANY] => Inherit::No,
            _ if settings.inherit => Inherit::ThreadsAndProcesses,
            PAPI_GRN_PROCG => Inherit::ThreadsAndProcesses,
            PAPI_GRN_PROC => Inherit::Threads,
            _ => Inherit::No,
        };
        Ok(Self {
            tasks,
            cpus,
            cpu_named: settings.cpu.is_some(),
            inherit,
        })
    }

    pub fn is_own_thread(&self) -> bool {
        self.tasks == [CALLER] && self.inherit == Inherit::No
    }

    /// Whether it has no task that `earlier` lacks.
    pub fn is_within(&self, earlier: &Self) -> bool {
        self.tasks
            .iter()
            .all(|task| earlier.tasks.binary_search(task).is_ok())
    }

    /// Where an event is opened. Its count is the sum over these.
    pub fn places<'a>(
        &'a self,
        event: &'a KernelEvent,
        class: Class,
        name: &str,
    ) -> impl Iterator<Item = Place> + use<'a> {
        let uncore = class == Class::Uncore;
        let tasks = if uncore { &[ANY][..] } else { &self.tasks };
        let yields_to_set = uncore && self.cpu_named && !name.to_ascii_lowercase().contains("cpu=");
        let own_cpus = !event.cpus.is_empty() && !yields_to_set;
        let (chosen, inherited) = if own_cpus {
            (&event.cpus[..], &[][..])
        } else {
            (&[][..], &self.cpus[..])
        };
        let cpus = chosen
            .iter()
            .map(|&cpu| cpu as c_int)
            .chain(inherited.iter().copied());
        cpus.flat_map(move |cpu| tasks.iter().map(move |&task| Place { task, cpu }))
    }
}

/// The numbers in a directory of the real `/proc`, in order.
fn numbers_in(directory: &str) -> Result<Vec<Tid>> {
    let mut numbers: Vec<Tid> = Root::at("/proc")
        .names(directory)?
        .iter()
        .filter_map(|name| name.parse().ok())
        .collect();
    numbers.sort_unstable();
    Ok(numbers)
}

fn threads_of(process: Tid) -> Result<Vec<Tid>> {
    let directory = match process {
        CALLER => "self/task".to_owned(),
        _ => format!("{process}/task"),
    };
    let threads = numbers_in(&directory)?;
    if threads.is_empty() {
        return Err(Error::invalid(format!(
            "Cannot list /proc/{directory}: the process has exited, or /proc is not mounted."
        )));
    }
    Ok(threads)
}

fn threads_in_group_of(process: Tid) -> Result<Vec<Tid>> {
    let group = process_group(process);
    let mut threads = threads_of(process)?;
    for other in numbers_in("")?
        .into_iter()
        .filter(|&other| process_group(other) == group)
    {
        threads.extend(numbers_in(&format!("{other}/task"))?);
    }
    threads.sort_unstable();
    threads.dedup();
    Ok(threads)
}
