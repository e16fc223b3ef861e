//! Gathering the time, operations and bytes of the program and of each region, from hardware or else from the emulator.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use indicatif::ProgressBar;
use papi::{Metric, MetricGroup};
use serde::Serialize;

use super::placement::Level;
use super::runs::{Plan, Run, Runner};
use crate::report::{CALLS, Mark, Region, Summary};
use crate::run::prefix::Prefix;

/// The metrics of the group `intensity`, and their titles in a report.
const FLOPS: (&str, &str) = ("MFLOPS", "MFLOPS");
const TRAFFIC: (&str, &str) = ("Memory traffic", "Memory traffic (MB/s)");
const EMULATED_BYTES: [&str; 4] = [
    "emulated::L1_BYTES",
    "emulated::L2_BYTES",
    "emulated::L3_BYTES",
    "emulated::MEM_BYTES",
];
const CPU_TIME: &str = "perf::TASK-CLOCK";
const LEAST_BUSY: f64 = 0.75;
/// The share of a region's time from which the library's own calls are named.
const MOST_OVERHEAD: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Hardware,
    /// Operations that the emulator counted exactly.
    Emulated,
    /// Bytes from the emulator's model of the caches.
    Modelled,
}

/// Of the program or of one region.
#[derive(Serialize)]
pub struct Work {
    pub name: String,
    pub is_region: bool,
    pub threads: usize,
    /// Of the native run.
    pub seconds: f64,
    pub flops: f64,
    /// Most of the operations are in single precision. Only the emulator tells.
    pub is_single: bool,
    pub bytes: IndexMap<Level, f64>,
}

pub struct Counts {
    pub flops_from: Origin,
    pub bytes_from: Origin,
    /// The program, then its regions with the longest first.
    pub works: Vec<Work>,
    pub warnings: Vec<String>,
}

/// A metric as a count: its rate times its time, in millions.
fn from_rate(region: &Region, title: &str) -> Option<f64> {
    let metric = region
        .metric(title)
        .filter(|metric| !metric.marks.contains(&Mark::Partial))?;
    // Ranks on one machine all read its memory controllers.
    Some(1e6 * metric.job().unwrap_or(metric.ranks().mean) * region.seconds().job()?)
}

fn total(region: &Region, name: &str) -> Option<f64> {
    Some(
        region
            .metric(name)
            .filter(|metric| !metric.marks.contains(&Mark::Partial))?
            .total()?
            .real(),
    )
}

fn find<'a>(summary: Option<&'a Summary>, name: &str) -> Option<&'a Region> {
    summary?.regions.iter().find(|region| *region.name == *name)
}

/// The runs that count, either of which may be absent. Each has the same regions, or the whole program as one.
struct Counted<'a> {
    hardware: Option<&'a Summary>,
    emulated: Option<&'a Summary>,
    flops_from: Origin,
    bytes_from: Origin,
}

impl Counted<'_> {
    fn work(&self, timed: &Region, is_region: bool, threads: usize) -> Result<Work, &'static str> {
        let (hardware, emulated) = (
            find(self.hardware, &timed.name),
            find(self.emulated, &timed.name),
        );
        if hardware
            .into_iter()
            .chain(emulated)
            .any(|other| total(other, CALLS) != total(timed, CALLS))
        {
            return Err("its number of calls differs from run to run");
        }
        let flops = match self.flops_from {
            Origin::Hardware => hardware.and_then(|region| from_rate(region, FLOPS.1)),
            _ => emulated.and_then(|region| total(region, "PAPI_FP_OPS")),
        };
        let bytes = match self.bytes_from {
            Origin::Hardware => hardware
                .and_then(|region| Some([(Level::Memory, from_rate(region, TRAFFIC.1)?)].into())),
            _ => Level::ALL
                .into_iter()
                .zip(EMULATED_BYTES)
                .map(|(level, event)| Some((level, total(emulated?, event)?)))
                .collect(),
        };
        let (flops, bytes) = flops.zip(bytes).ok_or("it was not counted")?;
        let seconds = timed
            .seconds()
            .job()
            .filter(|&seconds| seconds > 0.0)
            .ok_or("it took no time")?;
        let single = emulated.and_then(|region| total(region, "PAPI_SP_OPS"));
        let is_single = single.is_some_and(|single| single > flops / 2.0);
        Ok(Work {
            name: timed.name.to_string(),
            is_region,
            threads,
            seconds,
            flops,
            is_single,
            bytes,
        })
    }
}

/// What the runs say against themselves.
fn caveats<'a>(summaries: impl Iterator<Item = &'a Summary>) -> Vec<String> {
    let mut warnings = BTreeSet::new();
    for summary in summaries {
        warnings.extend(summary.warnings.iter().cloned());
        let metrics = summary
            .regions
            .iter()
            .flat_map(|region| [FLOPS.1, TRAFFIC.1].map(|title| region.metric(title)))
            .flatten();
        for metric in metrics {
            let marks = metric
                .marks
                .iter()
                .copied()
                .filter(|mark| [Mark::Approximate, Mark::Multiplexed].contains(mark));
            warnings.extend(
                Mark::legend(marks)
                    .into_iter()
                    .map(|meaning| format!("{} is {meaning}", metric.name)),
            );
        }
        let notes = summary
            .event_notes
            .values()
            .flatten()
            .filter(|note| papi::is_approximate(note) || note.contains("Holds only"));
        warnings.extend(notes.cloned());
    }
    warnings.into_iter().collect()
}

/// `threads` overrides the number that the native run shows.
pub fn gather(
    runner: &mut Runner,
    only_emulated: bool,
    threads: Option<usize>,
    step: impl Fn(&str, bool) -> ProgressBar,
) -> Result<Counts> {
    let metrics = MetricGroup::find("intensity")?.metrics()?;
    let is_countable = |name: &str| {
        !only_emulated
            && metrics
                .iter()
                .any(|own: &Metric| own.name() == name && own.is_available())
    };
    let has_hardware = is_countable(FLOPS.0) || is_countable(TRAFFIC.0);
    if !(is_countable(FLOPS.0) && is_countable(TRAFFIC.0)) {
        Prefix::find()?
            .emulator()
            .context("this machine does not count both operations and bytes, and")?;
    }
    // Without events, `papi stat` times the program even where it may count nothing.
    let timing = Plan {
        stat: &[],
        region_events: CPU_TIME,
    };
    let counting = Plan {
        stat: &["-g", "intensity", "-e", CPU_TIME],
        ..timing
    };
    let native = runner.run(
        if has_hardware { &counting } else { &timing },
        &step("Timing the program", false),
    )?;
    // A counter may open and still give nothing.
    let origin = |title: &str, otherwise| match from_rate(&native.program.regions[0], title) {
        Some(_) => Origin::Hardware,
        None => otherwise,
    };
    let (flops_from, bytes_from) = (
        origin(FLOPS.1, Origin::Emulated),
        origin(TRAFFIC.1, Origin::Modelled),
    );
    let in_hardware = [flops_from, bytes_from].map(|own| own == Origin::Hardware);

    // A run of its own, because the regions' counters and the program's would compete.
    let of_regions = Plan {
        stat: &["-e", CPU_TIME],
        region_events: "group:intensity",
    };
    let of_regions = (in_hardware.contains(&true) && native.regions.is_some())
        .then(|| runner.run(&of_regions, &step("Counting the regions", true)))
        .transpose()?;
    let bytes = if bytes_from == Origin::Hardware {
        &[][..]
    } else {
        &EMULATED_BYTES
    };
    let events = [&["PAPI_FP_OPS", "PAPI_SP_OPS"], bytes].concat().join(",");
    let emulated = Plan {
        stat: &["--emulate", "-e", &events],
        region_events: &events,
    };
    let message = format!(
        "Counting under the emulator, which is much slower than the native {:.2} s",
        native.program.regions[0]
            .seconds()
            .job()
            .unwrap_or_default()
    );
    let emulated = in_hardware
        .contains(&false)
        .then(|| runner.run(&emulated, &step(&message, true)))
        .transpose()?;

    let regions = || native.regions.iter().flat_map(|summary| &summary.regions);
    let in_regions = regions()
        .map(|region| region.concurrent_threads as usize)
        .max();
    // MPI's launcher is busy while the ranks start, which a short run would take for one more thread.
    let busy_threads = native.busy_threads.filter(|&busy| {
        let has_ranks = native.regions.as_ref().is_some_and(|own| own.ranks > 1);
        !has_ranks || in_regions.is_none_or(|known| busy != known + 1)
    });
    let threads = threads.or(busy_threads.max(in_regions)).unwrap_or(1);
    let counted = Counted {
        hardware: Some(&native.program),
        emulated: emulated.as_ref().map(|run| &run.program),
        flops_from,
        bytes_from,
    };
    let program = counted.work(&native.program.regions[0], false, threads);
    let mut works =
        vec![program.map_err(|reason| anyhow::anyhow!("the program cannot be placed: {reason}"))?];
    fn regions_of(run: &Option<Run>) -> Option<&Summary> {
        run.as_ref()?.regions.as_ref()
    }
    let counted = Counted {
        hardware: regions_of(&of_regions),
        emulated: regions_of(&emulated),
        ..counted
    };
    let runs = [&of_regions, &emulated]
        .into_iter()
        .flatten()
        .chain([&native]);
    let mut warnings = caveats(runs.flat_map(|run| run.regions.iter().chain([&run.program])));
    let busy = total(&native.program.regions[0], CPU_TIME)
        .map(|time| time / 1e9 / works[0].seconds / threads as f64);
    if let Some(busy) = busy.filter(|&busy| busy < LEAST_BUSY) {
        warnings.push(format!(
            "The program's threads ran for only {:.0}% of the time, which lowers every rate. They waited, or the machine was busy.",
            100.0 * busy
        ));
    }
    if native.lacks_earlier_regions {
        warnings.push("Several programs with regions ran one after another. Only the last one's regions are placed.".to_owned());
    }
    for region in regions() {
        let seconds = region.seconds();
        let overhead = seconds
            .overhead()
            .zip(seconds.total())
            .map(|(own, all)| own.real() / all.real());
        if let Some(share) = overhead.filter(|&share| share > MOST_OVERHEAD) {
            warnings.push(format!(
                "The library's own calls take about {:.0}% of \"{}\", which lowers its rate and its intensity at L1. Put the region around more work.",
                100.0 * share, region.name
            ));
        }
        match counted.work(
            region,
            true,
            threads.min(region.concurrent_threads as usize),
        ) {
            Ok(work) => works.push(work),
            Err(reason) => warnings.push(format!(
                "The region \"{}\" is left out: {reason}.",
                region.name
            )),
        }
    }
    Ok(Counts {
        flops_from,
        bytes_from,
        works,
        warnings,
    })
}
