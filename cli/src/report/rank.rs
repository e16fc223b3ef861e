//! One report's totals for each region name, over its calls and threads.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::amount::Amount;
use super::input::{self, CYCLES, Header, PARENT, Region, TIME};

pub struct Ratio {
    pub name: &'static str,
    pub above: &'static str,
    pub below: &'static str,
    pub scale: f64,
}

const fn per_microsecond(name: &'static str, above: &'static str) -> Ratio {
    Ratio {
        name,
        above,
        below: TIME,
        scale: 1e3,
    }
}

pub const RATIOS: [Ratio; 5] = [
    Ratio {
        name: "IPC",
        above: "PAPI_TOT_INS",
        below: "PAPI_TOT_CYC",
        scale: 1.0,
    },
    per_microsecond("MFLOPS", "PAPI_FP_OPS"),
    per_microsecond("SP MFLOPS", "PAPI_SP_OPS"),
    per_microsecond("DP MFLOPS", "PAPI_DP_OPS"),
    per_microsecond("MFLIPS", "PAPI_FP_INS"),
];

#[derive(Default)]
pub struct Tally {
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
    pub events: IndexMap<String, Tally>,
    /// For each of [`RATIOS`], its two sums over the records that have both.
    pub ratios: [(f64, f64); RATIOS.len()],
    is_on_this_thread: bool,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Option<u32>,
    name: u32,
}

/// One thread's tree of regions. It shows which are recursive, whose values their callers' include.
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
    /// No sound report has this many regions.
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
                TIME => self.time += amount,
                CYCLES => {}
                _ => {
                    let tally = entry(&mut self.events, key).1;
                    tally.this_thread += amount;
                    tally.records += 1;
                }
            }
        }
        for (ratio, sums) in RATIOS.iter().zip(&mut self.ratios) {
            if let Some((above, below)) = region
                .amount(ratio.above)
                .and_then(|above| Some((above, region.amount(ratio.below)?)))
            {
                *sums = (sums.0 + above.real(), sums.1 + below.real());
            }
        }
    }

    fn end_thread(&mut self) {
        (self.threads, self.is_on_this_thread) = (self.threads + 1, false);
        for tally in self.events.values_mut() {
            let own = std::mem::take(&mut tally.this_thread);
            tally.sum += own;
            tally.largest_thread = std::cmp::max_by(tally.largest_thread, own, |a, b| {
                a.real().abs().total_cmp(&b.real().abs())
            });
        }
    }
}

impl Rank {
    pub fn read(path: &Path) -> Result<Self> {
        // A pipe has no length.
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
            // It adds no name to its parent's chain, which so stays short however deep the recursion is.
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
