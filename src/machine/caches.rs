//! The caches and TLBs that one CPU sees.

use super::files::{self, CPUS};
use crate::error::Result;
use crate::sys::root::Root;

/// What a cache or a TLB holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    /// Only data.
    Data,
    /// Only instructions.
    Instructions,
    /// Both.
    Unified,
}

/// In how many places a cache or a TLB can keep an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    /// The machine does not say.
    Unknown,
    /// In this many. 1 is direct mapping.
    Ways(u32),
    /// In any.
    Full,
}

/// One cache, as a CPU sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// From 1.
    pub level: u32,
    /// What it holds.
    pub contents: Contents,
    /// In bytes, of one instance. Some firmware states no size, and then it is 0.
    pub size: u64,
    /// In bytes, or 0 if unknown.
    pub line_size: u32,
    /// In how many places it can keep an entry.
    pub associativity: Associativity,
    /// The kernel says that writes reach the next level only on eviction.
    pub write_back: bool,
    /// The kernel says that a read miss fills a line.
    pub read_allocate: bool,
    /// The kernel says that a write miss fills a line.
    pub write_allocate: bool,
}

/// A TLB as one page size sees it. One that holds several sizes appears once for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tlb {
    /// From 1.
    pub level: u32,
    /// What it holds.
    pub contents: Contents,
    /// In bytes.
    pub page_size: u32,
    /// The number of pages that it maps.
    pub entries: u32,
    /// In how many places it can keep an entry.
    pub associativity: Associativity,
}

impl Cache {
    /// The number of its lines, or 0 if unknown.
    pub fn lines(&self) -> u64 {
        self.size.checked_div(self.line_size.into()).unwrap_or(0)
    }
}

/// The caches that sysfs shows for a CPU.
pub(super) fn in_sysfs(root: &Root, cpu: u32) -> Result<Vec<Cache>> {
    let directory = format!("{CPUS}/cpu{cpu}/cache");
    let mut caches = Vec::new();
    for index in files::numbered(root, &directory, "index")? {
        caches.extend(from_sysfs(root, &format!("{directory}/index{index}"))?);
    }
    Ok(caches)
}

fn from_sysfs(root: &Root, directory: &str) -> Result<Option<Cache>> {
    let text = |name| (root.text(format!("{directory}/{name}"))).map(Option::unwrap_or_default);
    let number = |name| files::number::<u32>(root, format!("{directory}/{name}"));
    let contents = match text("type")?.as_str() {
        "Data" => Contents::Data,
        "Instruction" => Contents::Instructions,
        "Unified" => Contents::Unified,
        _ => return Ok(None),
    };
    let Some(level @ 1..) = number("level")? else {
        return Ok(None);
    };
    let kilobytes: u32 = text("size")?.trim_end_matches('K').parse().unwrap_or(0);
    let allocation = text("allocation_policy")?;
    Ok(Some(Cache {
        level,
        contents,
        size: u64::from(kilobytes) * 1024,
        line_size: number("coherency_line_size")?.unwrap_or(0),
        associativity: match (number("ways_of_associativity")?, number("number_of_sets")?) {
            // The kernel shows 0 ways only for a fully associative cache.
            (Some(0), _) | (_, Some(1)) => Associativity::Full,
            (Some(ways), _) => Associativity::Ways(ways),
            (None, _) => Associativity::Unknown,
        },
        write_back: text("write_policy")? == "WriteBack",
        read_allocate: allocation.contains("Read"),
        write_allocate: allocation.contains("Write"),
    }))
}
