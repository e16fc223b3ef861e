//! A series of elements of one size.

use crate::foreign::Order;
use crate::status::{NO_MEMORY, Result, invalid};

/// The suffix of each event that gives an element by its rank, and that rank in percent.
pub const QUANTILES: [(&str, usize); 5] = [
    (":MIN", 0),
    (":Q1", 25),
    (":MED", 50),
    (":Q3", 75),
    (":MAX", 100),
];

pub struct Recorder {
    size: usize,
    elements: Vec<u8>,
    /// The elements so far, or fewer if more have come since the last quantile.
    sorted: Vec<u8>,
}

impl Recorder {
    pub fn new(size: usize) -> Result<Self> {
        if size == 0 {
            return Err(invalid("an element cannot have 0 bytes"));
        }
        Ok(Self {
            size,
            elements: Vec::new(),
            sorted: Vec::new(),
        })
    }

    pub fn record(&mut self, element: &[u8]) -> Result {
        if element.len() != self.size {
            return Err(invalid("the size is not that of the recorder's elements"));
        }
        self.elements.try_reserve(self.size).or(Err(NO_MEMORY))?;
        self.elements.extend_from_slice(element);
        Ok(())
    }

    pub fn clear(&mut self) {
        self.elements.clear();
        self.sorted.clear();
    }

    pub fn count(&self) -> usize {
        self.elements.len() / self.size
    }

    pub fn elements(&self) -> &[u8] {
        &self.elements
    }

    /// `None` if nothing is recorded.
    pub fn quantile(&mut self, percent: usize, order: Order) -> Result<Option<&[u8]>> {
        let added = &self.elements[self.sorted.len()..];
        if !added.is_empty() {
            self.sorted.try_reserve(added.len()).or(Err(NO_MEMORY))?;
            self.sorted.extend_from_slice(added);
            order.sort(&mut self.sorted);
        }
        let rank = (self.count() * percent / 100).min(self.count().saturating_sub(1));
        Ok(self.sorted.chunks(self.size).nth(rank))
    }
}
