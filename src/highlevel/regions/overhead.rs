//! What the library's own calls add to a region's values, measured once before the first region.

use std::hint::black_box;

use once_cell::race::OnceBox;

use super::columns::UNCOUNTED;
use super::log::{LogView, Row};
use crate::error::Hot;

const ROUNDS: usize = 5;
/// The regions of a round, in the order in which they begin.
const EMPTY: usize = 0;
const AROUND: usize = 1;
const AROUND_READ: usize = 3;
const ROWS_PER_ROUND: usize = 4;

pub static MEASURED: OnceBox<Vec<Option<Overhead>>> = OnceBox::new();

/// Of one clock or event.
#[derive(Clone, Copy)]
pub struct Overhead {
    /// The value of an empty region.
    pub own: i64,
    /// What an empty region adds to each region around it.
    pub parent: i64,
    /// What `PAPI_hl_read` adds to each open region.
    pub read: i64,
}

#[inline(never)]
fn begin(name: &[u8]) -> Hot {
    super::begin(black_box(name))
}

#[inline(never)]
fn end(name: &[u8]) -> Hot {
    super::end(black_box(name))
}

/// Runs empty regions. The thread must be recording in a log that nobody reports.
pub fn run_rounds() -> Hot {
    let (outer, inner) = (&b"outer"[..], &b"inner"[..]);
    for _ in 0..ROUNDS {
        begin(outer).and_then(|()| end(outer))?;
        begin(outer)?;
        let nested = begin(inner).and_then(|()| end(inner));
        end(outer).and(nested)?;
        begin(outer)?;
        let read = super::read(outer);
        end(outer).and(read)?;
    }
    Ok(())
}

/// Medians, since the first round is cold and any may be interrupted.
pub fn evaluate(log: &LogView) -> Vec<Option<Overhead>> {
    let rows: Vec<Row> = log.rows().collect();
    let of_column = |column: usize| {
        let median = |region: usize| {
            let rounds = rows.chunks_exact(ROWS_PER_ROUND);
            let mut values = Vec::from_iter(rounds.map(|round| round[region].values[column]));
            values.sort_unstable();
            (*values.first()? != UNCOUNTED).then(|| values[values.len() / 2].max(0))
        };
        let own = median(EMPTY)?;
        Some(Overhead {
            own,
            parent: (median(AROUND)? - own).max(0),
            read: (median(AROUND_READ)? - own).max(0),
        })
    };
    let columns = rows.first().map_or(0, |row| row.values.len());
    (0..columns).map(of_column).collect()
}
