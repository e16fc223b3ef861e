//! A table that one thread adds to, and any thread may read at any moment.
//!
//! It has no lock and its rows never move, so `exit` can report it from a signal handler that interrupted its owner.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use once_cell::race::OnceBox;

use super::faults::OUT_OF_MEMORY;
use crate::error::Hot;

/// Small, since a chunk's page faults land in the regions that are open when it is made.
const CHUNK_ROWS: usize = 64;

struct Chunk<T> {
    cells: Vec<T>,
    next: OnceBox<Arc<Chunk<T>>>,
}

struct Head<T> {
    width: usize,
    rows: AtomicUsize,
    first: OnceBox<Arc<Chunk<T>>>,
}

/// The owner's side.
pub struct AppendLog<T> {
    head: Arc<Head<T>>,
    chunks: Vec<Arc<Chunk<T>>>,
    rows: usize,
}

/// Everyone else's side.
pub struct View<T>(Arc<Head<T>>);

impl<T: Default> AppendLog<T> {
    pub fn new(width: usize) -> Self {
        let head = Head {
            width,
            rows: AtomicUsize::new(0),
            first: OnceBox::new(),
        };
        Self {
            head: Arc::new(head),
            chunks: Vec::new(),
            rows: 0,
        }
    }

    pub fn view(&self) -> View<T> {
        View(self.head.clone())
    }

    /// Adds a row, which readers see only once it is filled. Returns its index.
    #[inline]
    pub fn push(&mut self, fill: impl FnOnce(&[T])) -> Hot<usize> {
        let index = self.rows;
        if index == self.chunks.len() * CHUNK_ROWS {
            self.grow()?;
        }
        fill(self.row(index));
        self.rows += 1;
        self.head.rows.store(self.rows, Release);
        Ok(index)
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        let width = self.head.width;
        &self.chunks[index / CHUNK_ROWS].cells[index % CHUNK_ROWS * width..][..width]
    }

    #[cold]
    fn grow(&mut self) -> Hot {
        let (mut cells, count) = (Vec::new(), CHUNK_ROWS * self.head.width);
        (self
            .chunks
            .try_reserve(1)
            .and(cells.try_reserve_exact(count)))
        .map_err(|_| &OUT_OF_MEMORY)?;
        cells.resize_with(count, T::default);
        let chunk = Arc::new(Chunk {
            cells,
            next: OnceBox::new(),
        });
        let link = self
            .chunks
            .last()
            .map_or(&self.head.first, |last| &last.next);
        link.get_or_init(|| Box::new(chunk.clone()));
        self.chunks.push(chunk);
        Ok(())
    }
}

impl<T> View<T> {
    /// The rows that there are now. Later ones do not join.
    pub fn rows(&self) -> impl Iterator<Item = &[T]> + Clone {
        let rows = self.0.rows.load(Acquire);
        std::iter::successors(self.0.first.get(), |chunk| chunk.next.get())
            .flat_map(|chunk| chunk.cells.chunks_exact(self.0.width))
            .take(rows)
    }
}

impl<T> Drop for Head<T> {
    /// The chunks are kept: freeing a long chain would recurse once for each of them.
    fn drop(&mut self) {
        std::mem::forget(std::mem::take(&mut self.first));
    }
}
