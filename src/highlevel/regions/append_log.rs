//! Rows of words that one thread adds, and any thread may read at any moment.
//!
//! It has no lock and its rows never move, so `exit` can report it from a signal handler that interrupted its owner.
//! The report outlives the threads, so the memory is never freed.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicI64, AtomicUsize};

use once_cell::race::OnceRef;

use super::faults::OUT_OF_MEMORY;
use crate::error::Hot;
use crate::sys::memory::{leak, zeroed_words};
use crate::sys::section::CriticalSection;

/// A thread with few regions takes little memory. Later chunks are small too, since the work of making one lands in
/// the regions that are open then.
const FIRST_ROWS: usize = 16;
const LATER_WORDS: usize = 4096;

pub type Row = &'static [AtomicI64];

struct Chunk {
    words: Row,
    next: OnceRef<'static, Chunk>,
}

/// The readers' side.
pub struct Published {
    width: usize,
    rows: AtomicUsize,
    first: OnceRef<'static, Chunk>,
}

/// The owner's side.
pub struct AppendLog {
    published: &'static Published,
    width: usize,
    rows: usize,
    /// What is left of the last chunk, and the place for the next.
    unused: Row,
    end: &'static OnceRef<'static, Chunk>,
}

impl AppendLog {
    pub fn new(width: usize) -> Self {
        let published: &Published = Box::leak(Box::new(Published {
            width,
            rows: AtomicUsize::new(0),
            first: OnceRef::new(),
        }));
        Self {
            published,
            width,
            rows: 0,
            unused: &[],
            end: &published.first,
        }
    }

    pub fn published(&self) -> &'static Published {
        self.published
    }

    /// Adds a row of zeroes, which readers see only once it is filled. Returns its index too.
    #[inline(always)]
    pub fn push(&mut self, fill: impl FnOnce(Row)) -> Hot<(usize, Row)> {
        let (row, unused) = match self.unused.split_at_checked(self.width) {
            Some(split) => split,
            None => self.grow()?.split_at(self.width),
        };
        fill(row);
        let index = self.rows;
        (self.unused, self.rows) = (unused, index + 1);
        self.published.rows.store(index + 1, Release);
        Ok((index, row))
    }

    /// Goes back to what readers see, after a jump out of [`Self::push`].
    pub fn repair(&mut self) {
        self.rows = self.published.rows.load(Acquire);
        let mut used = self.rows * self.width;
        self.unused = &[];
        for chunk in self.published.chunks() {
            match used.checked_sub(chunk.words.len()) {
                Some(in_later_chunks) => used = in_later_chunks,
                None => return self.unused = &chunk.words[used..],
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) -> Hot<Row> {
        let _section = CriticalSection::enter();
        let rows = if self.rows == 0 {
            FIRST_ROWS
        } else {
            (LATER_WORDS / self.width).max(FIRST_ROWS)
        };
        let words = zeroed_words(rows * self.width).ok_or(&OUT_OF_MEMORY)?;
        let chunk = leak(Chunk {
            words,
            next: OnceRef::new(),
        })
        .ok_or(&OUT_OF_MEMORY)?;
        self.end = &self.end.get_or_init(|| chunk).next;
        Ok(words)
    }
}

impl Published {
    fn chunks(&self) -> impl Iterator<Item = &'static Chunk> + Clone + use<> {
        std::iter::successors(self.first.get(), |chunk| chunk.next.get())
    }

    /// The rows that there are now. Later ones do not join.
    pub fn rows(&self) -> impl Iterator<Item = Row> + Clone + use<> {
        let (rows, width) = (self.rows.load(Acquire), self.width);
        self.chunks()
            .flat_map(move |chunk| chunk.words.chunks_exact(width))
            .take(rows)
    }
}
