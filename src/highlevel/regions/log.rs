//! What one thread has measured.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, fence};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::append_log::{self, AppendLog, Published};
use super::columns::{Kind, UNCOUNTED};
use super::faults::OUT_OF_MEMORY;
use super::lifetime::{Alive, Lifetime};
use super::names::{self, Names, as_text};
use crate::error::Hot;
use crate::sys::lock::retry_within;
use crate::sys::section::CriticalSection;

// The words of a region's row. The values follow them.
/// The number of its name, and above that the index of its parent's row.
const PLACE: usize = 0;
/// The calls that are open, and above that a sequence: twice the calls that have ended, and odd while one is added.
const CALLS: usize = 1;
const HEADER: usize = 2;

/// The width of the lower part of both words.
const LOW_BITS: u32 = names::MOST_NAMES.ilog2();
const LOW: i64 = (1 << LOW_BITS) - 1;
const SEQUENCE_STEP: i64 = 1 << LOW_BITS;

pub const NO_PARENT: i64 = -1;

/// A place in the tree of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// A row's index, or [`NO_PARENT`].
    pub parent: i64,
    pub name: usize,
    /// Calls without counts are kept apart, so that they do not spoil the others' totals.
    pub is_counted: bool,
}

impl Place {
    #[inline(always)]
    fn word(self) -> i64 {
        self.parent << LOW_BITS | self.name as i64
    }
}

/// A region's row, as its own thread has it.
#[derive(Clone, Copy)]
pub struct RowRef {
    pub index: i64,
    header: &'static [AtomicI64; HEADER],
    totals: append_log::Row,
}

pub struct Log {
    pub names: Names,
    alive: Alive,
    regions: AppendLog,
    /// A region's row index, then the values.
    reads: AppendLog,
    /// Present if the calls from one place share a row.
    shared_rows: Option<FxHashMap<Place, RowRef>>,
}

/// A log as the report sees it, from any thread.
#[derive(Clone)]
pub struct LogView {
    pub lifetime: &'static Lifetime,
    names: &'static names::List,
    regions: &'static Published,
    reads: &'static Published,
}

pub struct Row {
    pub name: usize,
    pub parent: Option<usize>,
    pub open: i64,
    pub calls: i64,
    pub values: Vec<i64>,
}

impl RowRef {
    /// Only the owner writes, so this needs no locked instruction.
    #[inline(always)]
    fn add_to_calls(self, amount: i64) {
        let word = &self.header[CALLS];
        word.store(word.load(Relaxed).wrapping_add(amount), Release);
    }

    /// One of its open calls will be reported in another row.
    pub fn leave(self) {
        self.add_to_calls(-1);
    }

    /// If an end was left half done, tells readers that nobody is writing.
    pub fn abandon_end(self) {
        self.header[CALLS].fetch_and(!SEQUENCE_STEP, Release);
    }

    /// Ends one of its open calls. `update` gets the totals and the number of earlier calls.
    #[inline(always)]
    fn end_call(self, update: impl FnOnce(append_log::Row, i64)) {
        let word = &self.header[CALLS];
        let before = word.load(Relaxed);
        word.store(before.wrapping_add(SEQUENCE_STEP), Relaxed);
        fence(Release);
        update(self.totals, before >> (LOW_BITS + 1));
        word.store(before.wrapping_add(2 * SEQUENCE_STEP - 1), Release);
    }

    pub fn end_with_values(self, kinds: &[Kind], values: &[i64]) {
        self.end_call(|totals, earlier_calls| {
            for ((total, kind), &value) in totals.iter().zip(kinds).zip(values) {
                total.store(
                    kind.combine(total.load(Relaxed), earlier_calls, value),
                    Relaxed,
                );
            }
        });
    }

    /// The same for values that are all plain counts, and were all measured in every call.
    #[inline(always)]
    pub fn end_with_rises(self, start: &[i64], end: &[i64]) {
        self.end_call(|totals, _| {
            for ((total, &start), &end) in totals.iter().zip(start).zip(end) {
                total.store(
                    total
                        .load(Relaxed)
                        .wrapping_add(end.max(start).wrapping_sub(start)),
                    Relaxed,
                );
            }
        });
    }
}

impl Log {
    pub fn new(values: usize, aggregates: bool) -> Self {
        Self {
            names: Names::new(),
            alive: Alive::new(),
            regions: AppendLog::new(HEADER + values),
            reads: AppendLog::new(1 + values),
            shared_rows: aggregates.then(FxHashMap::default),
        }
    }

    pub fn view(&self) -> LogView {
        LogView {
            lifetime: self.alive.0,
            names: self.names.list(),
            regions: self.regions.published(),
            reads: self.reads.published(),
        }
    }

    pub fn repair(&mut self) {
        self.regions.repair();
        self.reads.repair();
    }

    pub fn aggregates(&self) -> bool {
        self.shared_rows.is_some()
    }

    /// Opens a call from this place.
    #[inline(always)]
    pub fn enter(&mut self, parent: i64, name: usize) -> Hot<RowRef> {
        let place = Place {
            parent,
            name,
            is_counted: true,
        };
        match self.shared_rows {
            None => self.new_row(place),
            Some(_) => self.shared_row(place),
        }
    }

    #[inline(always)]
    fn new_row(&mut self, place: Place) -> Hot<RowRef> {
        let (index, row) = self.regions.push(|row| {
            if let Some(header) = row.first_chunk::<HEADER>() {
                header[PLACE].store(place.word(), Relaxed);
                header[CALLS].store(1, Relaxed);
            }
        })?;
        let (header, totals) = row.split_first_chunk().ok_or(&OUT_OF_MEMORY)?;
        Ok(RowRef {
            index: index as i64,
            header,
            totals,
        })
    }

    #[inline(never)]
    fn shared_row(&mut self, place: Place) -> Hot<RowRef> {
        let rows = self.shared_rows.get_or_insert_default();
        if let Some(&row) = rows.get(&place) {
            row.add_to_calls(1);
            return Ok(row);
        }
        let _section = CriticalSection::enter();
        rows.try_reserve(1).map_err(|_| &OUT_OF_MEMORY)?;
        let row = self.new_row(place)?;
        self.shared_rows.get_or_insert_default().insert(place, row);
        Ok(row)
    }

    /// Gives an open call another place. Returns its row.
    pub fn move_open_call(&mut self, row: RowRef, place: Place) -> Hot<RowRef> {
        if !self.aggregates() {
            row.header[PLACE].store(place.word(), Relaxed);
            return Ok(row);
        }
        self.shared_row(place).inspect(|_| row.leave())
    }

    pub fn add_read(&mut self, row: RowRef, values: &[i64]) -> Hot {
        let words = std::iter::once(row.index).chain(values.iter().copied());
        let fill = |read: append_log::Row| {
            read.iter()
                .zip(words)
                .for_each(|(cell, word)| cell.store(word, Relaxed))
        };
        self.reads.push(fill).map(drop)
    }
}

impl LogView {
    /// Taken after [`Self::rows`], it has the name of each of them.
    pub fn names(&self) -> Vec<String> {
        names::all(self.names)
            .map(|name| as_text(name.text.to_bytes()))
            .collect()
    }

    /// The regions in the order in which they began. A parent comes before its children.
    pub fn rows(&self) -> impl Iterator<Item = Row> + Clone {
        self.regions.rows().map(|words| {
            let copy = |calls: i64| {
                let place = words[PLACE].load(Relaxed);
                Row {
                    name: (place & LOW) as usize,
                    parent: usize::try_from(place >> LOW_BITS).ok(),
                    open: calls & LOW,
                    calls: (calls as u64 >> (LOW_BITS + 1)) as i64,
                    values: words[HEADER..]
                        .iter()
                        .map(|word| word.load(Relaxed))
                        .collect(),
                }
            };
            let settled = || {
                let calls = words[CALLS].load(Acquire);
                let row = copy(calls);
                fence(Acquire);
                (calls & SEQUENCE_STEP == 0 && words[CALLS].load(Relaxed) == calls).then_some(row)
            };
            // If the owner was interrupted for good, its totals may hold a part of one more call.
            settled()
                .or_else(|| retry_within(Duration::from_millis(100), settled))
                .unwrap_or_else(|| copy(words[CALLS].load(Acquire)))
        })
    }

    /// The values of each `PAPI_hl_read`, in order, by row.
    pub fn reads(&self) -> Vec<(usize, &[AtomicI64])> {
        let mut reads: Vec<_> = (self.reads.rows())
            .map(|read| (read[0].load(Relaxed) as usize, &read[1..]))
            .collect();
        reads.sort_by_key(|read| read.0);
        reads
    }
}

impl Row {
    pub fn gaps(&self) -> usize {
        self.values
            .iter()
            .filter(|&&value| value == UNCOUNTED)
            .count()
    }
}
