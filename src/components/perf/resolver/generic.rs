//! The kernel's generic hardware, cache and software events: the `perf::` names.

use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE, PERF_TYPE_SOFTWARE};

use super::syntax::Attribute;
use crate::error::{Error, Result};

/// Names, then description. The index is the kernel's `config`.
type Row = (&'static [&'static str], &'static str);

#[rustfmt::skip]
const HARDWARE: [Row; 10] = [
    (&["PERF_COUNT_HW_CPU_CYCLES", "CYCLES", "CPU-CYCLES"], "Core cycles"),
    (&["PERF_COUNT_HW_INSTRUCTIONS", "INSTRUCTIONS"], "Instructions retired"),
    (&["PERF_COUNT_HW_CACHE_REFERENCES", "CACHE-REFERENCES"], "Cache accesses; the level depends on the CPU"),
    (&["PERF_COUNT_HW_CACHE_MISSES", "CACHE-MISSES"], "Cache misses; the level depends on the CPU"),
    (&["PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "BRANCH-INSTRUCTIONS", "BRANCHES"], "Branches retired"),
    (&["PERF_COUNT_HW_BRANCH_MISSES", "BRANCH-MISSES"], "Branches mispredicted"),
    (&["PERF_COUNT_HW_BUS_CYCLES", "BUS-CYCLES"], "Bus cycles"),
    (&["PERF_COUNT_HW_STALLED_CYCLES_FRONTEND", "STALLED-CYCLES-FRONTEND", "IDLE-CYCLES-FRONTEND"], "Cycles stalled in the front end"),
    (&["PERF_COUNT_HW_STALLED_CYCLES_BACKEND", "STALLED-CYCLES-BACKEND", "IDLE-CYCLES-BACKEND"], "Cycles stalled in the back end"),
    (&["PERF_COUNT_HW_REF_CPU_CYCLES", "REF-CYCLES"], "Cycles at the reference frequency"),
];

#[rustfmt::skip]
const SOFTWARE: [Row; 12] = [
    (&["PERF_COUNT_SW_CPU_CLOCK", "CPU-CLOCK"], "Nanoseconds on the CPU's clock while counting"),
    (&["PERF_COUNT_SW_TASK_CLOCK", "TASK-CLOCK"], "Nanoseconds that the task ran"),
    (&["PERF_COUNT_SW_PAGE_FAULTS", "PAGE-FAULTS", "FAULTS"], "Page faults"),
    (&["PERF_COUNT_SW_CONTEXT_SWITCHES", "CONTEXT-SWITCHES", "CS"], "Context switches"),
    (&["PERF_COUNT_SW_CPU_MIGRATIONS", "CPU-MIGRATIONS", "MIGRATIONS"], "Moves to another CPU"),
    (&["PERF_COUNT_SW_PAGE_FAULTS_MIN", "MINOR-FAULTS"], "Page faults served without I/O"),
    (&["PERF_COUNT_SW_PAGE_FAULTS_MAJ", "MAJOR-FAULTS"], "Page faults that needed I/O"),
    (&["PERF_COUNT_SW_ALIGNMENT_FAULTS", "ALIGNMENT-FAULTS"], "Unaligned accesses that the kernel fixed up"),
    (&["PERF_COUNT_SW_EMULATION_FAULTS", "EMULATION-FAULTS"], "Instructions that the kernel emulated"),
    (&["PERF_COUNT_SW_DUMMY", "DUMMY"], ""),
    (&["PERF_COUNT_SW_BPF_OUTPUT", "BPF-OUTPUT"], ""),
    (&["PERF_COUNT_SW_CGROUP_SWITCHES", "CGROUP-SWITCHES"], "Context switches to a task of another cgroup"),
];

struct Cache {
    name: &'static str,
    /// What its one-word names start with.
    stem: &'static str,
    description: &'static str,
    /// Indexes into [`OPERATIONS`].
    operations: &'static [usize],
}

#[rustfmt::skip]
const CACHES: [Cache; 7] = [
    Cache { name: "PERF_COUNT_HW_CACHE_L1D", stem: "L1-DCACHE", description: "Level 1 data cache", operations: &[0, 1, 2] },
    Cache { name: "PERF_COUNT_HW_CACHE_L1I", stem: "L1-ICACHE", description: "Level 1 instruction cache", operations: &[0, 2] },
    Cache { name: "PERF_COUNT_HW_CACHE_LL", stem: "LLC", description: "Last-level cache", operations: &[0, 1, 2] },
    Cache { name: "PERF_COUNT_HW_CACHE_DTLB", stem: "DTLB", description: "Data TLB", operations: &[0, 1, 2] },
    Cache { name: "PERF_COUNT_HW_CACHE_ITLB", stem: "ITLB", description: "Instruction TLB", operations: &[0] },
    Cache { name: "PERF_COUNT_HW_CACHE_BPU", stem: "BRANCH", description: "Branch predictor", operations: &[0] },
    Cache { name: "PERF_COUNT_HW_CACHE_NODE", stem: "NODE", description: "Memory node", operations: &[0, 1, 2] },
];

/// The unit mask, then the endings of the one-word names for each of [`RESULTS`].
const OPERATIONS: [(&str, [&str; 2]); 3] = [
    ("READ", ["LOADS", "LOAD-MISSES"]),
    ("WRITE", ["STORES", "STORE-MISSES"]),
    ("PREFETCH", ["PREFETCHES", "PREFETCH-MISSES"]),
];
const RESULTS: [&str; 2] = ["ACCESS", "MISS"];

#[derive(Debug, PartialEq, Eq)]
pub struct Generic {
    pub pmu_type: u32,
    pub config: u64,
    pub description: String,
}

impl Generic {
    pub fn units(&self) -> &'static str {
        let is_clock = self.pmu_type == PERF_TYPE_SOFTWARE && self.config <= 1;
        if is_clock { "ns" } else { "" }
    }
}

/// The names of a generic hardware event. One of them is its file in an x86 PMU's `events` folder.
pub fn hardware_names(config: u64) -> &'static [&'static str] {
    HARDWARE.get(config as usize).map_or(&[], |row| row.0)
}

/// Whether a software event happens only in the kernel. Those that never count are an error.
pub fn software_is_kernel_only(config: u64) -> Result<bool> {
    match config {
        9 | 10 => Err(Error::no_event(
            "This is a placeholder for sampling tools, and would always read zero.",
        )),
        _ => Ok(matches!(config, 3 | 4 | 11)),
    }
}

/// Looks up `event`, and takes the unit masks that it uses out of `attributes`.
pub fn find(event: &str, attributes: &mut Vec<Attribute>) -> Result<Option<Generic>> {
    let is_event = |name: &str| name.eq_ignore_ascii_case(event);
    for (pmu_type, rows) in [
        (PERF_TYPE_SOFTWARE, &SOFTWARE[..]),
        (PERF_TYPE_HARDWARE, &HARDWARE[..]),
    ] {
        if let Some(index) = (rows.iter()).position(|row| row.0.iter().any(|name| is_event(name))) {
            return Ok(Some(Generic {
                pmu_type,
                config: index as u64,
                description: rows[index].1.to_owned(),
            }));
        }
    }
    for (index, cache) in CACHES.iter().enumerate() {
        if is_event(cache.name) {
            let operations = cache.operations.iter().map(|&at| (at, OPERATIONS[at].0));
            let operation = take_one_of(attributes, operations)?;
            let result = take_one_of(attributes, RESULTS.into_iter().enumerate())?;
            // libpfm4's defaults are READ and MISS.
            return Ok(Some(cache_event(
                index,
                operation.unwrap_or(0),
                result.unwrap_or(1),
            )));
        }
        let ending = (event.split_at_checked(cache.stem.len()))
            .filter(|(stem, _)| stem.eq_ignore_ascii_case(cache.stem))
            .and_then(|(_, rest)| rest.strip_prefix('-'));
        let Some(ending) = ending else { continue };
        for &operation in cache.operations {
            let endings = OPERATIONS[operation].1;
            if let Some(result) = endings
                .iter()
                .position(|it| it.eq_ignore_ascii_case(ending))
            {
                return Ok(Some(cache_event(index, operation, result)));
            }
        }
    }
    Ok(None)
}

fn take_one_of(
    attributes: &mut Vec<Attribute>,
    masks: impl Iterator<Item = (usize, &'static str)>,
) -> Result<Option<usize>> {
    let mut chosen: Option<(usize, &str)> = None;
    for (index, mask) in masks {
        let before = attributes.len();
        attributes.retain(|attribute| !(attribute.is(mask) && attribute.value.is_none()));
        if attributes.len() == before {
            continue;
        }
        if let Some((_, other)) = chosen.replace((index, mask)) {
            return Err(Error::no_event(format!(
                "{other} and {mask} cannot be combined. Add two events."
            )));
        }
    }
    Ok(chosen.map(|(index, _)| index))
}

fn cache_event(cache: usize, operation: usize, result: usize) -> Generic {
    let what = OPERATIONS[operation].1[result].to_ascii_lowercase();
    Generic {
        pmu_type: PERF_TYPE_HW_CACHE,
        config: (cache | operation << 8 | result << 16) as u64,
        description: format!("{}, {}", CACHES[cache].description, what.replace('-', " ")),
    }
}

/// Every name that can count, with its `perf::` prefix.
pub fn names() -> Vec<String> {
    let counting = (HARDWARE.iter().chain(&SOFTWARE)).filter(|row| !row.1.is_empty());
    let mut names: Vec<String> = (counting.flat_map(|row| row.0))
        .map(|name| format!("perf::{name}"))
        .collect();
    for cache in &CACHES {
        names.push(format!("perf::{}", cache.name));
        let endings = cache.operations.iter().flat_map(|&at| OPERATIONS[at].1);
        names.extend(endings.map(|ending| format!("perf::{}-{ending}", cache.stem)));
    }
    names
}

pub fn unit_masks(event: &str) -> Vec<&'static str> {
    let cache = CACHES.iter().find(|it| it.name.eq_ignore_ascii_case(event));
    cache.map_or_else(Vec::new, |cache| {
        let operations = cache.operations.iter().map(|&at| OPERATIONS[at].0);
        operations.chain(RESULTS).collect()
    })
}
