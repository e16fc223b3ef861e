//! What one thread has measured.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, fence};
use std::time::Duration;

use once_cell::race::OnceBox;

use super::append_log::{AppendLog, View};
use super::columns::{Kind, UNCOUNTED};
use super::faults::OUT_OF_MEMORY;
use crate::error::Hot;
use crate::sys::lock::retry_within;

/// The standard seed comes from a thread-local.
type Map<K> = HashMap<K, usize, BuildHasherDefault<DefaultHasher>>;

// The words of a region's row. The values follow them.
const NAME: usize = 0;
const PARENT: usize = 1;
/// Calls that have begun and not ended.
const OPEN: usize = 2;
/// Twice the calls that have ended, and odd while one is being added.
const SEQUENCE: usize = 3;
const HEADER: usize = 4;

/// A place in the tree of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub parent: Option<usize>,
    pub name: usize,
    /// Calls without counts are kept apart, so that they do not spoil the others' totals.
    pub is_counted: bool,
}

impl Place {
    fn parent_word(self) -> i64 {
        self.parent.map_or(-1, |parent| parent as i64)
    }
}

pub struct Log {
    names: AppendLog<OnceBox<Arc<[u8]>>>,
    name_numbers: Map<Arc<[u8]>>,
    regions: AppendLog<AtomicI64>,
    /// A region's row number, then the values.
    reads: AppendLog<AtomicI64>,
    /// Present if the calls from one place share a row.
    shared_rows: Option<Map<Place>>,
}

/// A log as the report sees it, from any thread.
pub struct LogView {
    names: View<OnceBox<Arc<[u8]>>>,
    regions: View<AtomicI64>,
    reads: View<AtomicI64>,
}

pub struct Row {
    pub name: usize,
    pub parent: Option<usize>,
    pub open: i64,
    pub calls: i64,
    pub values: Vec<i64>,
}

fn remember<K: Hash + Eq>(map: &mut Map<K>, key: K, number: usize) -> Hot<usize> {
    map.try_reserve(1).map_err(|_| &OUT_OF_MEMORY)?;
    map.insert(key, number);
    Ok(number)
}

/// Only the owner writes, so this needs no locked instruction.
#[inline]
fn add(word: &AtomicI64, amount: i64) {
    word.store(word.load(Relaxed) + amount, Release);
}

impl Log {
    pub fn new(values: usize, aggregates: bool) -> Self {
        Self {
            names: AppendLog::new(1),
            name_numbers: Map::default(),
            regions: AppendLog::new(HEADER + values),
            reads: AppendLog::new(1 + values),
            shared_rows: aggregates.then(Map::default),
        }
    }

    pub fn view(&self) -> LogView {
        LogView {
            names: self.names.view(),
            regions: self.regions.view(),
            reads: self.reads.view(),
        }
    }

    pub fn aggregates(&self) -> bool {
        self.shared_rows.is_some()
    }

    #[inline]
    pub fn number_of(&mut self, name: &[u8]) -> Hot<usize> {
        if let Some(&number) = self.name_numbers.get(name) {
            return Ok(number);
        }
        let name = Arc::<[u8]>::from(name);
        let number = self
            .names
            .push(|row| drop(row[0].set(Box::new(name.clone()))))?;
        remember(&mut self.name_numbers, name, number)
    }

    #[inline]
    pub fn name(&self, number: usize) -> &[u8] {
        self.names.row(number)[0].get().map_or(&[], |name| name)
    }

    /// The row for a call from this place.
    #[inline]
    pub fn row_for(&mut self, place: Place) -> Hot<usize> {
        if let Some(&row) = self.shared_rows.as_ref().and_then(|rows| rows.get(&place)) {
            return Ok(row);
        }
        let row = self.regions.push(|row| {
            row[NAME].store(place.name as i64, Relaxed);
            row[PARENT].store(place.parent_word(), Relaxed);
        })?;
        self.shared_rows
            .as_mut()
            .map_or(Ok(row), |rows| remember(rows, place, row))
    }

    /// Gives an open call another parent. Returns its row.
    pub fn move_open_call(&mut self, row: usize, place: Place) -> Hot<usize> {
        if !self.aggregates() {
            self.regions.row(row)[PARENT].store(place.parent_word(), Relaxed);
            return Ok(row);
        }
        let moved = self.row_for(Place {
            is_counted: true,
            ..place
        })?;
        self.change_open_calls(moved, 1);
        self.change_open_calls(row, -1);
        Ok(moved)
    }

    #[inline]
    pub fn change_open_calls(&self, row: usize, change: i64) {
        add(&self.regions.row(row)[OPEN], change);
    }

    #[inline]
    pub fn add_call(&self, row: usize, kinds: &[Kind], values: &[i64]) {
        let (header, totals) = self.regions.row(row).split_at(HEADER);
        let earlier_calls = header[SEQUENCE].load(Relaxed) / 2;
        add(&header[SEQUENCE], 1);
        fence(Release);
        for ((total, kind), &value) in totals.iter().zip(kinds).zip(values) {
            total.store(
                kind.combine(total.load(Relaxed), earlier_calls, value),
                Relaxed,
            );
        }
        add(&header[SEQUENCE], 1);
    }

    pub fn add_read(&mut self, row: usize, values: &[i64]) -> Hot {
        let words = std::iter::once(row as i64).chain(values.iter().copied());
        let fill = |read: &[AtomicI64]| {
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
        let names = self.names.rows().filter_map(|row| row[0].get());
        names.map(|name| as_text(name)).collect()
    }

    /// The regions in the order in which they began. A parent comes before its children.
    pub fn rows(&self) -> impl Iterator<Item = Row> + Clone {
        self.regions.rows().map(|words| {
            let copy = |sequence: i64| Row {
                name: words[NAME].load(Relaxed) as usize,
                parent: usize::try_from(words[PARENT].load(Relaxed)).ok(),
                open: words[OPEN].load(Relaxed),
                calls: sequence / 2,
                values: words[HEADER..]
                    .iter()
                    .map(|word| word.load(Relaxed))
                    .collect(),
            };
            let settled = || {
                let sequence = words[SEQUENCE].load(Acquire);
                let row = copy(sequence);
                fence(Acquire);
                (sequence % 2 == 0 && words[SEQUENCE].load(Relaxed) == sequence).then_some(row)
            };
            // If the owner was interrupted for good, its totals may hold a part of one more call.
            settled()
                .or_else(|| retry_within(Duration::from_millis(100), settled))
                .unwrap_or_else(|| copy(words[SEQUENCE].load(Acquire)))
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

/// Bytes that are not UTF-8 become `\xE9`, so that different names stay different.
pub fn as_text(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}
