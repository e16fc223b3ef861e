//! One report's totals for each region name, over its calls and threads.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::amount::Amount;
use super::input::{self, CYCLES, Header, PARENT, Region, TIME};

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

#[derive(Default)]
pub struct EventSum {
    pub sum: Amount,
    pub records: u64,
    /// The sum of the thread that has the most.
    pub largest_thread: Amount,
    this_thread: Amount,
}

#[derive(Default)]
pub struct Totals {
    pub calls: Amount,
    pub threads: u64,
    /// The records behind the sums: those that are not inside a region of the same name.
    pub records: u64,
    pub time: Amount,
    /// The time of the thread that spent the most here.
    pub longest_thread: Amount,
    time_on_this_thread: Amount,
    pub events: IndexMap<String, EventSum>,
    /// For each of [`RATIOS`], its two sums over the records that have both.
    pub ratios: [(f64, f64); RATIOS.len()],
    is_on_this_thread: bool,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Option<u32>,
    name: u32,
}

/// One thread's tree of regions. It reveals recursion: a region inside one of the same name is
/// already part of that one's values, and must not be added again.
#[derive(Default)]
struct Thread {
    key: String,
    nodes: Vec<Option<Node>>,
    /// Regions that came before their parents.
    waiting: Vec<Region>,
    names: Vec<usize>,
}

#[derive(Default)]
pub struct Rank {
    pub regions: IndexMap<String, Totals>,
    pub header: Header,
    thread: Thread,
    /// Region ids from here on are taken for damage, so that they cannot exhaust the memory.
    id_limit: u64,
}

/// The position and value of `key`, which is added if it is new. Unlike `IndexMap::entry`, it copies
/// only a new key: a report repeats a few names millions of times.
pub fn entry<'a, T: Default>(map: &'a mut IndexMap<String, T>, key: &str) -> (usize, &'a mut T) {
    let index = map
        .get_index_of(key)
        .unwrap_or_else(|| map.insert_full(key.to_owned(), T::default()).0);
    (index, &mut map[index])
}

fn parent_of(region: &Region) -> Option<u32> {
    match region.amount(PARENT)? {
        Amount::Whole(id) => id.try_into().ok(),
        Amount::Real(_) => None,
    }
}

impl Thread {
    fn node(&self, id: u32) -> Option<Node> {
        *self.nodes.get(id as usize)?
    }
}

impl Totals {
    fn add(&mut self, region: &Region) {
        self.records += 1;
        for (key, amount) in region
            .values()
            .filter_map(|(key, value)| Some((key, Amount::of(value)?)))
        {
            match key {
                TIME => self.time_on_this_thread += amount,
                CYCLES => {}
                _ => {
                    let event = entry(&mut self.events, key).1;
                    event.this_thread += amount;
                    event.records += 1;
                }
            }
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

    fn end_thread(&mut self) {
        (self.threads, self.is_on_this_thread) = (self.threads + 1, false);
        let time = std::mem::take(&mut self.time_on_this_thread);
        self.time += time;
        self.longest_thread = std::cmp::max_by(self.longest_thread, time, Amount::order);
        for event in self.events.values_mut() {
            let own = std::mem::take(&mut event.this_thread);
            event.sum += own;
            event.largest_thread = std::cmp::max_by(event.largest_thread, own, |a, b| {
                a.real().abs().total_cmp(&b.real().abs())
            });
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
        rank.header = input::read(path, |thread, region| {
            if rank.thread.key != thread {
                rank.end_thread();
                rank.thread.key = thread.to_owned();
            }
            match parent_of(&region) {
                Some(parent) if rank.thread.node(parent).is_none() => {
                    rank.thread.waiting.push(region)
                }
                _ => rank.add(&region),
            }
        })?;
        rank.end_thread();
        Ok(rank)
    }

    fn add(&mut self, region: &Region) {
        let (name, totals) = entry(&mut self.regions, region.name());
        let thread = &mut self.thread;
        let parent = parent_of(region).filter(|&parent| thread.node(parent).is_some());
        let mut callers = std::iter::successors(parent.and_then(|id| thread.node(id)), |node| {
            thread.node(node.parent?)
        });
        let is_recursive = totals.is_on_this_thread && callers.any(|node| node.name == name as u32);
        let node = match parent.and_then(|id| thread.node(id)) {
            // A recursive call shares its parent's node, which keeps the chain of callers short.
            Some(outer) if is_recursive => outer,
            _ => {
                totals.add(region);
                Node {
                    parent,
                    name: name as u32,
                }
            }
        };
        totals.calls += region.calls();
        if !std::mem::replace(&mut totals.is_on_this_thread, true) {
            thread.names.push(name);
        }
        if let Some(id) = region
            .id
            .parse::<usize>()
            .ok()
            .filter(|&id| (id as u64) < self.id_limit)
        {
            thread.nodes.resize(thread.nodes.len().max(id + 1), None);
            thread.nodes[id].get_or_insert(node);
        }
    }

    fn end_thread(&mut self) {
        let mut waiting = std::mem::take(&mut self.thread.waiting);
        waiting.sort_by_cached_key(|region| region.id.parse::<u64>().ok());
        waiting.iter().for_each(|region| self.add(region));
        for name in std::mem::take(&mut self.thread).names {
            self.regions[name].end_thread();
        }
    }
}
