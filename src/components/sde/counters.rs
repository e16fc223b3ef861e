//! Reading software-defined events.
//!
//! libsde keeps the zero of a delta counter itself, and tells neither a counter's mode nor its type. So every word
//! is passed on as it is.
//!
//! Since 7.1 a read takes libsde's spin lock, which the thread that a signal interrupts may hold.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use crate::abi::PAPI_ECLOST;
use crate::components::BlockingCounters;
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::sde::{Class, Id, Libsde};
use crate::sys::signal::write_stderr;

/// Upstream's value for a counter that no library has registered.
const UNREGISTERED: i64 = -1;

/// What all sets know of one counter.
#[derive(Default)]
struct Shared {
    /// How often a start, a reset or a write has changed its value.
    moves: AtomicU64,
    /// What libsde takes off the library's variable.
    zero: AtomicU64,
}

fn shared(id: Id) -> Arc<Shared> {
    static ALL: Lock<BTreeMap<Id, Arc<Shared>>> = Lock::new(BTreeMap::new());
    ALL.lock().entry(id).or_default().clone()
}

struct Counter {
    libsde: &'static Libsde,
    id: Id,
    name: String,
    shared: Arc<Shared>,
    moves_seen: AtomicU64,
    /// Before it is registered it reads as [`UNREGISTERED`], and is no error.
    may_be_awaited: bool,
}

impl Counter {
    fn class(&self) -> Class {
        self.libsde.class(self.id)
    }

    fn number(&self) -> Option<i64> {
        (self.class() == Class::Number).then(|| self.libsde.read(self.id))?
    }

    fn reset(&self) {
        if let Some(before) = self.number() {
            self.libsde.reset(self.id);
            let after = self.libsde.read(self.id).unwrap_or(before);
            // Another thread may count meanwhile, and an instantaneous value may drift.
            if before != 0 && after.unsigned_abs() <= before.unsigned_abs() / 2 {
                self.shared.zero.fetch_add(before as u64, SeqCst);
                self.shared.moves.fetch_add(1, SeqCst);
            }
        }
        self.moves_seen
            .store(self.shared.moves.load(SeqCst), SeqCst);
    }

    fn gone(&self) -> Error {
        let detail = "Its library has removed it. Stop the set before the library shuts down.";
        Error::new(PAPI_ECLOST, detail).about(&self.name)
    }

    fn value(&self) -> Result<i64> {
        static HAS_WARNED: AtomicBool = AtomicBool::new(false);
        if self.class() != Class::Awaited {
            return self.libsde.read(self.id).ok_or_else(|| self.gone());
        }
        if !HAS_WARNED.swap(true, SeqCst) {
            write_stderr([
                b"PAPI Warning: no library has registered sde:::",
                self.name.as_bytes(),
                b", so it reads as -1.",
            ]);
        }
        Ok(UNREGISTERED)
    }

    fn check(&self) -> Result<()> {
        let error = match self.class() {
            Class::Gone => return Err(self.gone()),
            Class::Awaited if self.may_be_awaited => return Ok(()),
            Class::Awaited => Error::no_event(
                "No library has registered it. Check its name, and initialise its library.",
            ),
            _ if self.shared.moves.load(SeqCst) != self.moves_seen.load(SeqCst) => Error::new(
                PAPI_ECLOST,
                "Another event set was started or reset, and libsde keeps one zero for each counter. Count it in one set at a time.",
            ),
            _ => return Ok(()),
        };
        Err(error.about(&self.name))
    }
}

pub struct SdeCounters(Vec<Counter>);

impl SdeCounters {
    pub fn new(libsde: &'static Libsde, ids: &[(&str, Id)], may_be_awaited: bool) -> Self {
        let counter = |&(name, id): &(&str, Id)| Counter {
            libsde,
            id,
            name: name.to_owned(),
            shared: shared(id),
            moves_seen: 0.into(),
            may_be_awaited,
        };
        Self(ids.iter().map(counter).collect())
    }
}

impl BlockingCounters for SdeCounters {
    fn read(&self, words: &mut [u64]) -> Result<()> {
        // First, so that no buffer is made and then lost.
        self.0.iter().try_for_each(Counter::check)?;
        for (counter, word) in self.0.iter().zip(words) {
            *word = counter.value()? as u64;
        }
        Ok(())
    }

    fn start(&self) -> Result<()> {
        match self.0.iter().find(|counter| counter.class() == Class::Gone) {
            Some(counter) => Err(counter.gone()),
            None => self.reset(false),
        }
    }

    fn reset(&self, _after_read: bool) -> Result<()> {
        self.0.iter().for_each(Counter::reset);
        Ok(())
    }

    fn total(&self, word: usize) -> Result<Option<i64>> {
        let counter = &self.0[word];
        if counter.class() == Class::Buffer {
            return Err(Error::invalid(
                "A recorder or a counting set has no count that could overflow.",
            ));
        }
        // In this order, a reset in between can only make the total too low.
        let zero = counter.shared.zero.load(SeqCst) as i64;
        Ok(counter.number().map(|value| zero.wrapping_add(value)))
    }

    fn source_id(&self, word: usize) -> Option<u32> {
        Some(self.0.get(word)?.id)
    }

    /// With the zero at 0, a delta counter too reads as the value that was written.
    fn write(&self, word: usize, value: i64) -> Result<bool> {
        let Some(
            counter @ Counter {
                libsde, id, shared, ..
            },
        ) = self.0.get(word)
        else {
            return Ok(false);
        };
        if !libsde.write(*id, 0) {
            return Ok(counter.number() == Some(value));
        }
        libsde.reset(*id);
        shared.zero.store(0, SeqCst);
        counter
            .moves_seen
            .store(shared.moves.fetch_add(1, SeqCst) + 1, SeqCst);
        Ok(libsde.write(*id, value))
    }
}
