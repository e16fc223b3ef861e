//! One report's totals for each region name and thread.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::amount::Amount;
use super::contents::{CYCLES, Definition, Header, PARENT, Region, TIME};
use super::input::{self, Depth};
use super::tree::{Position, Tree};

pub struct Ratio {
    pub name: &'static str,
    pub numerator: &'static str,
    pub denominator: &'static str,
    pub scale: f64,
}

const fn per_microsecond(name: &'static str, numerator: &'static str) -> Ratio {
    Ratio {
        name,
        numerator,
        denominator: TIME,
        scale: 1e3,
    }
}

pub const RATIOS: [Ratio; 5] = [
    Ratio {
        name: "IPC",
        numerator: "PAPI_TOT_INS",
        denominator: "PAPI_TOT_CYC",
        scale: 1.0,
    },
    per_microsecond("MFLOPS", "PAPI_FP_OPS"),
    per_microsecond("SP MFLOPS", "PAPI_SP_OPS"),
    per_microsecond("DP MFLOPS", "PAPI_DP_OPS"),
    per_microsecond("MFLIPS", "PAPI_FP_INS"),
];

#[derive(Clone, Copy, Default)]
pub struct EventSum {
    pub sum: Amount,
    pub records: u64,
}

/// The sums of one region on one thread, or on all of a rank.
#[derive(Default)]
pub struct Totals {
    /// The thread's place in the report.
    pub thread: u32,
    pub calls: Amount,
    /// The records behind the sums: those that are not inside a region of the same name.
    pub records: u64,
    pub time: Amount,
    /// In the order of the rank's events. Those at the end may be absent.
    pub events: Vec<EventSum>,
    /// For each of [`RATIOS`], its two sums over the records that have both.
    pub ratios: [(f64, f64); RATIOS.len()],
}

/// In nanoseconds.
#[derive(Clone, Copy)]
pub struct Times {
    pub longest_thread: f64,
    /// The same, but threads that ran one after another count as one.
    pub elapsed: f64,
}

#[derive(Default)]
struct Thread {
    /// By region id.
    positions: Vec<Option<Position>>,
    /// Regions that came before their parents.
    waiting: Vec<Region>,
}

#[derive(Default)]
pub struct Rank {
    /// The totals of each thread that has the region.
    pub regions: IndexMap<Rc<str>, Vec<Totals>>,
    pub events: IndexSet<String>,
    pub tree: Tree,
    pub header: Header,
    /// The threads' keys in the report.
    threads: Vec<String>,
    thread: Thread,
    /// Region ids from here on are taken for damage, so that they cannot exhaust the memory.
    id_limit: u64,
}

/// The value of `key`, which is added if it is new. Unlike `IndexMap::entry`, it copies only a new
/// key: a report repeats a few names millions of times.
pub fn entry<'a, T: Default>(map: &'a mut IndexMap<String, T>, key: &str) -> &'a mut T {
    let index = map
        .get_index_of(key)
        .unwrap_or_else(|| map.insert_full(key.to_owned(), T::default()).0);
    &mut map[index]
}

fn parent_of(region: &Region) -> Option<u32> {
    match region.amount(PARENT)? {
        Amount::Whole(id) => id.try_into().ok(),
        Amount::Real(_) => None,
    }
}

impl Thread {
    fn position(&self, id: u32) -> Option<Position> {
        *self.positions.get(id as usize)?
    }
}

impl Totals {
    fn add(&mut self, region: &Region, time: Amount, events: &[(usize, Amount)]) {
        self.records += 1;
        self.time += time;
        for &(index, amount) in events {
            let event = super::grown_to(&mut self.events, index);
            event.sum += amount;
            event.records += 1;
        }
        for (ratio, sums) in RATIOS.iter().zip(&mut self.ratios) {
            if let Some((numerator, denominator)) = region
                .amount(ratio.numerator)
                .and_then(|numerator| Some((numerator, region.amount(ratio.denominator)?)))
            {
                *sums = (sums.0 + numerator.real(), sums.1 + denominator.real());
            }
        }
    }
}

impl Rank {
    pub fn read(path: &Path) -> Result<Self> {
        // The least limit is for a pipe, whose length is 0.
        let id_limit = (path.metadata()?.len() / 16).max(1 << 20);
        let mut rank = Self {
            id_limit,
            ..Self::default()
        };
        rank.header = input::read(path, Depth::Totals, |thread, region| {
            if rank.threads.last().is_none_or(|last| last != thread) {
                rank.end_thread();
                rank.threads.push(thread.to_owned());
            }
            match parent_of(&region) {
                Some(parent) if rank.thread.position(parent).is_none() => {
                    rank.thread.waiting.push(region)
                }
                _ => rank.add(&region),
            }
        })?;
        rank.end_thread();
        Ok(rank)
    }

    fn add(&mut self, region: &Region) {
        let time = region.amount(TIME).unwrap_or_default();
        let mut events = Vec::new();
        for (key, value) in region
            .values()
            .filter(|(key, _)| ![TIME, CYCLES].contains(key))
        {
            let known = self.events.get_index_of(key);
            let index = known.unwrap_or_else(|| self.events.insert_full(key.to_owned()).0);
            events.extend(Amount::of(value).map(|amount| (index, amount)));
        }
        let known = self.regions.get_key_value(region.name());
        let (is_new, name) = known.map_or((true, None), |(name, _)| (false, Some(name.clone())));
        let name = name.unwrap_or_else(|| region.name().into());
        let parent = parent_of(region).and_then(|id| self.thread.position(id));
        let (position, is_recursive) = self.tree.place(parent, &name, is_new);
        (self.tree).add(parent, position, is_recursive, region, time, &events);

        let (threads, thread) = (
            self.regions.entry(name).or_default(),
            self.threads.len() as u32 - 1,
        );
        let index =
            threads.len() - usize::from(threads.last().is_some_and(|last| last.thread == thread));
        let totals = super::grown_to(threads, index);
        totals.thread = thread;
        totals.calls += region.calls();
        // A region inside one of the same name is already part of that one's values.
        if !is_recursive {
            totals.add(region, time, &events);
        }
        let id = region.id.parse::<usize>().ok();
        if let Some(id) = id.filter(|&id| (id as u64) < self.id_limit) {
            super::grown_to(&mut self.thread.positions, id).get_or_insert(position);
        }
    }

    fn end_thread(&mut self) {
        let mut waiting = std::mem::take(&mut self.thread.waiting);
        waiting.sort_by_cached_key(|region| region.id.parse::<u64>().ok());
        waiting.iter().for_each(|region| self.add(region));
        self.thread = Thread::default();
    }

    pub fn definition(&self, event: &str) -> &Definition {
        static PLAIN: Definition = Definition::PLAIN;
        self.header.definitions.get(event).unwrap_or(&PLAIN)
    }

    /// `None` unless the event was counted in at least one of the calls.
    pub fn sum_of(&self, totals: &Totals, event: &str) -> Option<EventSum> {
        let sum = totals.events.get(self.events.get_index_of(event)?)?;
        (sum.records > 0).then_some(*sum)
    }

    /// Adds threads up. Of a counter that they share, it takes the thread that saw the most.
    pub fn combine(&self, threads: &[Totals]) -> Totals {
        let mut all = Totals::default();
        for thread in threads {
            all.thread = thread.thread;
            all.calls += thread.calls;
            all.records += thread.records;
            all.time += thread.time;
            for (sums, own) in all.ratios.iter_mut().zip(thread.ratios) {
                *sums = (sums.0 + own.0, sums.1 + own.1);
            }
            for (index, own) in thread.events.iter().enumerate() {
                let event = super::grown_to(&mut all.events, index);
                let definition = self.definition(&self.events[index]);
                event.records += own.records;
                if !definition.is_shared() || definition.is_instant() {
                    event.sum += own.sum;
                } else if own.sum.real().abs() >= event.sum.real().abs() {
                    event.sum = own.sum;
                }
            }
        }
        all
    }

    /// The time in each lane: a succession of threads of which no two were alive at once.
    pub fn lanes(&self, threads: &[Totals]) -> HashMap<&str, f64> {
        let mut lanes = HashMap::new();
        for totals in threads {
            let key = &self.threads[totals.thread as usize];
            let lane = self.header.extension.lanes.get(key).unwrap_or(key);
            *lanes.entry(lane.as_str()).or_default() += totals.time.real();
        }
        lanes
    }

    pub fn times(&self, threads: &[Totals]) -> Times {
        let times = threads.iter().map(|totals| totals.time.real());
        Times {
            longest_thread: times.fold(0.0, f64::max),
            elapsed: self.lanes(threads).into_values().fold(0.0, f64::max),
        }
    }
}
