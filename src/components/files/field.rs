//! Where a number is in a file, and how it behaves.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::abi::{PAPI_ECLOST, PAPI_ENOSUPP};
use crate::components::Reading;
use crate::error::{Fault, Hot};
use crate::sys::files::Traffic;

static FELL: Fault = Fault::new(
    PAPI_ECLOST,
    c"A counter was reset, or its device was replaced, during the run, so its count is lost. Stop the set and start it again.",
);
static SATURATED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The port's counter has stopped at its maximum. Clear it with `perfquery -R`.",
);
pub static NOT_A_NUMBER: Fault = Fault::new(
    PAPI_ENOSUPP,
    c"The kernel gives no valid number for this event: its device or driver does not provide one.",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Only rises. A fall means that it was reset, which gives `PAPI_ECLOST`.
    Count,
    /// A count that stops at this value.
    Saturating(u64),
    /// A count of microjoules that starts again from 0 on reaching this value.
    Wrapping(u64),
    /// A count of packets of which only the low 32 bits are reliable.
    Wrapping32,
    /// A count of bytes read. The library's own reads of the file are subtracted.
    BytesRead,
    /// A count of read calls. The library's own are subtracted.
    Reads,
    /// A signed value that is not a count, such as a temperature.
    Level,
    /// A level that `PAPI_write` sets.
    Setting,
    /// A level in millionths, given as a `double` in whole units.
    Millionths,
    /// A level of which this many make a unit, given in thousandths of the unit.
    Thousandths { per_unit: i64 },
    /// A text, which the event's description has. The value is 0.
    Label,
    /// A level that is known, and holds while the file can be read.
    Constant(u64),
    /// A level such as `1700Mhz`, given in hertz.
    Megahertz,
}

/// No RAPL zone draws more, and no port receives more.
const MOST_WATTS: u64 = 1000;
const MOST_PACKETS_PER_MICROSECOND: u64 = 500;
/// Real RAPL zones take longer than this to wrap, whatever range they state.
const SHORTEST_ENERGY_WRAP: Duration = Duration::from_secs(30);

impl Kind {
    /// The least time in which the count can go all the way round.
    pub fn wrap_time(self) -> Option<Duration> {
        match self {
            Self::Wrapping(modulus) => Some(Duration::from_micros(modulus / MOST_WATTS)),
            Self::Wrapping32 => Some(Duration::from_micros(
                (1 << 32) / MOST_PACKETS_PER_MICROSECOND,
            )),
            _ => None,
        }
    }

    /// After this long without a read, a wrap-around may have been missed.
    pub fn longest_gap(self) -> Option<Duration> {
        match self {
            Self::Wrapping(_) => self.wrap_time().max(Some(SHORTEST_ENERGY_WRAP)),
            _ => self.wrap_time(),
        }
    }

    pub fn reading(self) -> Reading {
        match self {
            Self::Level | Self::Setting | Self::Millionths | Self::Label => Reading::Instant,
            Self::Constant(_) | Self::Megahertz => Reading::Instant,
            Self::Thousandths { .. } => Reading::Instant,
            _ => Reading::Rising,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub path: PathBuf,
    /// In a table: the word that starts its row, and its column after that word. `None` if the file is one number.
    pub cell: Option<(String, usize)>,
    pub kind: Kind,
    /// What one step of a count is worth in the event's units.
    pub factor: u64,
    /// The file is binary, and has a 64-bit count of 2^-16 joules at this offset. Its number is that in microjoules.
    pub accumulator_at: Option<usize>,
    /// Its row is left out while its count is 0, and may have underscores for the spaces in its name.
    pub is_sparse: bool,
}

impl Field {
    /// In place of a row's first word: the row that ends with a star.
    pub const STARRED: &str = "*";

    pub fn whole(path: PathBuf, kind: Kind) -> Self {
        Self {
            // The program may change its directory.
            path: std::path::absolute(&path).unwrap_or(path),
            cell: None,
            kind,
            factor: 1,
            accumulator_at: None,
            is_sparse: false,
        }
    }

    pub fn cell(path: PathBuf, row: &str, column: usize, kind: Kind) -> Self {
        Self {
            cell: Some((row.to_owned(), column)),
            ..Self::whole(path, kind)
        }
    }

    /// Its text, if this is its line.
    pub fn text_in<'a>(&self, line: &'a str) -> Option<&'a str> {
        let Some((row, column)) = &self.cell else {
            return Some(line.trim());
        };
        if self.is_sparse {
            let (start, rest) = line.split_at_checked(row.len())?;
            let is_same = |(own, other)| own == other || (own, other) == (b' ', b'_');
            let is_its_row =
                row.bytes().zip(start.bytes()).all(is_same) && rest.starts_with([' ', '\t']);
            return is_its_row.then(|| words(rest).nth(*column).unwrap_or_default());
        }
        let mut words = words(line);
        let is_starred = row == Self::STARRED && line.trim_end().ends_with(row);
        (words.next()? == row || is_starred).then(|| words.nth(*column).unwrap_or_default())
    }
}

/// The words of a line of a table in `/proc`. A colon may end the first.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ':']).filter(|word| !word.is_empty())
}

/// A field that is being counted.
pub struct Tracked {
    pub field: Field,
    pub word: usize,
    /// The highest count so far, carried past any wrap-around.
    highest: AtomicU64,
    is_lost: AtomicBool,
}

impl Tracked {
    pub fn new(field: Field, word: usize) -> Self {
        Self {
            field,
            word,
            highest: 0.into(),
            is_lost: false.into(),
        }
    }

    /// Call it before reading the file. Otherwise a concurrent read could store a newer count, and this read would
    /// take its own, older count for a reset.
    pub fn highest(&self) -> u64 {
        self.highest.load(Relaxed)
    }

    pub fn begin_run(&self) {
        self.is_lost.store(false, Relaxed);
        if self.field.kind.wrap_time().is_none() {
            self.highest.store(0, Relaxed);
        }
    }

    /// A count cannot be trusted for the rest of the run, even if a device of the same name appears.
    pub fn lose(&self) {
        self.is_lost.store(true, Relaxed);
    }

    /// The word for a field's text. `own` is what earlier reads of this file cost.
    pub fn word_of(&self, text: &str, earlier: u64, own: Traffic) -> Hot<u64> {
        let level = || text.parse::<i64>().map_err(|_| &NOT_A_NUMBER);
        let count = || text.parse::<u64>().map_err(|_| &NOT_A_NUMBER);
        let count = match self.field.kind {
            Kind::Label => return Ok(0),
            Kind::Constant(value) => return Ok(value),
            Kind::Megahertz => {
                let megahertz = text.trim_end_matches(char::is_alphabetic).parse::<u32>();
                return Ok(u64::from(megahertz.map_err(|_| &NOT_A_NUMBER)?) * 1_000_000);
            }
            Kind::Level | Kind::Setting => return Ok(level()? as u64),
            Kind::Millionths => return Ok((level()? as f64 / 1e6).to_bits()),
            Kind::Thousandths { per_unit } => {
                return Ok((i128::from(level()?) * 1000 / i128::from(per_unit)) as u64);
            }
            Kind::Saturating(top) if count()? == top => return Err(&SATURATED),
            Kind::Count | Kind::Saturating(_) => count()?,
            Kind::Wrapping(modulus) if count()? >= modulus => return Err(&NOT_A_NUMBER),
            Kind::Wrapping(modulus) => {
                let rise = count()?.wrapping_add(modulus - earlier % modulus) % modulus;
                earlier.wrapping_add(rise)
            }
            Kind::Wrapping32 => earlier.wrapping_add(count()?.wrapping_sub(earlier) & 0xffff_ffff),
            // A concurrent read is missing from `own`, so an earlier result may have been too high: never go below it.
            Kind::BytesRead => count()?.saturating_sub(own.bytes).max(earlier),
            Kind::Reads => count()?.saturating_sub(own.calls).max(earlier),
        };
        if count < earlier {
            self.lose();
        }
        if self.is_lost.load(Relaxed) {
            return Err(&FELL);
        }
        self.highest.fetch_max(count, Relaxed);
        Ok(count.wrapping_mul(self.field.factor))
    }
}
