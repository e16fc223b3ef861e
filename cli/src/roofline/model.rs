//! The roofline: where each piece of work stands under the roofs, and what limits it.

use indexmap::IndexMap;
use serde::Serialize;

use super::counts::{Origin, Work};
use super::placement::Level;
use super::roofs::Roofs;
use crate::report::{Amount, counted};

/// Below this share of its roof, work is not said to be bound by it.
const NEAR: f64 = 0.5;

#[derive(Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub work: Work,
    pub flops_per_second: f64,
    /// Operations for each byte, at each level that moved any.
    pub intensity: IndexMap<Level, f64>,
    /// The level of the lowest roof above it. `None` is the peak rate.
    pub roof: Option<Level>,
    pub share_of_roof: f64,
}

#[derive(Serialize)]
pub struct Roofline {
    pub format: u32,
    pub command: Vec<String>,
    pub cpu: String,
    pub flops_from: Origin,
    pub bytes_from: Origin,
    /// For the program's number of threads, then for each other number that a region has.
    pub roofs: Vec<Roofs>,
    pub points: Vec<Point>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

pub fn giga(value: f64) -> String {
    Amount::Real(value / 1e9).readable()
}

impl Point {
    pub fn new(work: Work, roofs: &Roofs) -> Self {
        // The time that each resource alone would need.
        let of_levels = work
            .bytes
            .iter()
            .filter_map(|(&level, bytes)| Some((Some(level), bytes / roofs.bandwidth(level)?)));
        let of_peak = (None, work.flops / roofs.peak(work.is_single));
        let (roof, least_seconds) =
            of_levels.fold(of_peak, |most, own| if own.1 > most.1 { own } else { most });
        let moved = work.bytes.iter().filter(|(_, bytes)| **bytes > 0.0);
        Self {
            flops_per_second: work.flops / work.seconds,
            intensity: moved
                .map(|(&level, bytes)| (level, work.flops / bytes))
                .collect(),
            roof,
            share_of_roof: least_seconds / work.seconds,
            work,
        }
    }

    fn verdict(&self) -> String {
        let roof = self
            .roof
            .map_or("arithmetic".to_owned(), |level| level.to_string());
        match self.share_of_roof >= NEAR {
            true => format!("bound by {roof}"),
            false => format!("below the roof of {roof}"),
        }
    }
}

impl Roofline {
    pub fn headline(&self) -> String {
        let roofs = &self.roofs[0];
        format!(
            "{} on {}, {}, {}",
            self.command.join(" "),
            self.cpu,
            counted(roofs.threads as u64, "thread"),
            roofs.instructions
        )
    }

    pub fn levels(&self) -> Vec<Level> {
        self.points[0].work.bytes.keys().copied().collect()
    }

    /// A header and rows. The first and the last column are text.
    pub fn point_cells(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let (levels, real) = (self.levels(), |value: f64| Amount::Real(value).readable());
        let row = |point: &Point| {
            let work = &point.work;
            let mut cells = vec![
                work.name.clone(),
                work.threads.to_string(),
                real(work.seconds),
                giga(point.flops_per_second),
            ];
            cells.extend(levels.iter().map(|level| {
                point
                    .intensity
                    .get(level)
                    .copied()
                    .map_or("-".to_owned(), real)
            }));
            cells.extend([
                format!("{:.0}%", 100.0 * point.share_of_roof),
                point.verdict(),
            ]);
            cells
        };
        let mut header = Vec::from(["Region", "Threads", "Time (s)", "GFLOP/s"].map(String::from));
        header.extend(levels.iter().map(|level| format!("FLOP/B {level}")));
        header.extend(["Of its roof", "Verdict"].map(String::from));
        (header, self.points.iter().map(row).collect())
    }

    pub fn roof_cells(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let levels = Vec::from_iter(self.roofs[0].bandwidths.iter().map(|own| own.level));
        let row = |roofs: &Roofs| {
            let bandwidths = levels
                .iter()
                .map(|&level| roofs.bandwidth(level).map(giga).unwrap_or_default());
            [
                roofs.threads.to_string(),
                giga(roofs.peak(false)),
                giga(roofs.peak(true)),
            ]
            .into_iter()
            .chain(bandwidths)
            .collect()
        };
        let titles = ["Threads", "GFLOP/s double", "GFLOP/s single"]
            .map(String::from)
            .into_iter();
        (
            titles
                .chain(levels.iter().map(|level| format!("GB/s {level}")))
                .collect(),
            self.roofs.iter().map(row).collect(),
        )
    }

    /// Where the figures come from, in a few words.
    pub fn provenance(&self) -> String {
        let flops = if self.flops_from == Origin::Hardware {
            "hardware counters"
        } else {
            "emulated, exact"
        };
        let bytes = if self.bytes_from == Origin::Hardware {
            "hardware counters"
        } else {
            "modelled caches"
        };
        format!("FLOPs: {flops}. Bytes: {bytes}. Times and roofs: measured natively.")
    }

    pub fn explain(&mut self) {
        let is_emulated = [self.flops_from, self.bytes_from] != [Origin::Hardware; 2];
        if (self.points.iter()).any(|point| point.work.threads < self.roofs[0].threads) {
            self.warnings.push("A region holds only the work of the threads that begin it, and is compared with the roofs of that many. To see a parallel loop whole, begin the region in each thread.".to_owned());
        }
        let notes = [
            (
                is_emulated,
                "The program ran natively for its times, and again under the emulator for what the hardware does not count. Both runs must do the same work.",
            ),
            (
                self.bytes_from == Origin::Modelled,
                "The bytes at L1 are those of the program's loads and stores. Those at L2, L3 and memory are modelled: the fills and write-backs of LRU caches of this machine's sizes, with an L3 for each process, no prefetching and no work of the kernel.",
            ),
            (
                self.bytes_from == Origin::Hardware,
                "The bytes are those at the memory controllers, of all that ran on the machine. The caches' traffic is not counted; --emulate models it.",
            ),
            (
                self.points.iter().any(|point| point.share_of_roof > 1.1),
                "Work can stand above its roof if the machine was busy while the roofs were measured, or if the real caches kept more than the model's.",
            ),
            (
                self.points.iter().any(|point| point.share_of_roof < NEAR),
                "Work far below its roof waits for something else: scalar code, chains of dependent operations, the latency of misses, or the kernel.",
            ),
            (
                self.points.iter().any(|point| point.work.flops == 0.0),
                "Work without floating-point operations has no place on the chart.",
            ),
        ];
        self.notes = notes
            .into_iter()
            .filter(|note| note.0)
            .map(|note| note.1.to_owned())
            .collect();
    }
}
