//! Reading software-defined events.
//!
//! libsde keeps the zero of a delta counter itself, and tells neither a counter's mode nor its type. So every word
//! is passed on as it is.
//!
//! Since 7.1 a read takes libsde's spin lock, which the thread that a signal interrupts may hold. So overflow goes
//! by totals that a thread of our own polls, and that libsde's hook brings up to date.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use crate::abi::{PAPI_ECLOST, PAPI_ENOEVNT};
use crate::components::Counters;
use crate::error::{Error, Fault, Hot, Result};
use crate::sys::fork::ForkBarrier;
use crate::sys::lock::Lock;
use crate::sys::repeater::Repeater;
use crate::sys::sde::{Class, Id, Libsde};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

static AWAITED: Fault = Fault::new(
    PAPI_ENOEVNT,
    c"No library has registered one of the set's software-defined events. Check its name, and initialise its library.",
);
static GONE: Fault = Fault::new(
    PAPI_ECLOST,
    c"The library of one of the set's software-defined events has removed it. Stop the set before the library shuts down.",
);
static ZERO_MOVED: Fault = Fault::new(
    PAPI_ECLOST,
    c"Another event set was started or reset, and libsde keeps one zero for each counter. Count it in one set at a time.",
);

/// What all sets know of one counter.
#[derive(Default)]
struct Shared {
    /// How often a start, a reset or a write has changed its value.
    moves: AtomicU64,
    /// What libsde takes off the library's variable.
    zero: AtomicU64,
    /// The library's variable as last seen, if `is_watched`.
    total: AtomicU64,
    is_watched: AtomicBool,
}

fn shared(id: Id) -> Arc<Shared> {
    static ALL: Lock<BTreeMap<Id, Arc<Shared>>> = Lock::new(BTreeMap::new());
    ALL.lock().entry(id).or_default().clone()
}

pub fn prepare_overflow(libsde: &Libsde, id: Id) -> Result<()> {
    if libsde.class(id) == Class::Buffer {
        return Err(Error::invalid(
            "A recorder or a counting set has no count that could overflow.",
        ));
    }
    shared(id).is_watched.store(true, SeqCst);
    Ok(())
}

struct Counter {
    libsde: &'static Libsde,
    id: Id,
    shared: Arc<Shared>,
    moves_seen: AtomicU64,
}

impl Counter {
    fn class(&self) -> Class {
        self.libsde.class(self.id)
    }

    fn number(&self) -> Option<i64> {
        (self.class() == Class::Number).then(|| self.libsde.read(self.id))?
    }

    fn poll(&self) {
        // In this order, a reset in between can only make the total too low, and only until the next poll.
        let zero = self.shared.zero.load(SeqCst);
        if let Some(value) = self
            .shared
            .is_watched
            .load(SeqCst)
            .then(|| self.number())
            .flatten()
        {
            self.shared
                .total
                .store(zero.wrapping_add(value as u64), SeqCst);
        }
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

    fn check(&self) -> Hot {
        match self.class() {
            Class::Awaited => Err(&AWAITED),
            Class::Gone => Err(&GONE),
            _ if self.shared.moves.load(SeqCst) != self.moves_seen.load(SeqCst) => Err(&ZERO_MOVED),
            _ => Ok(()),
        }
    }
}

pub struct SdeCounters {
    counters: Arc<[Counter]>,
    is_running: Arc<AtomicBool>,
    _poller: Option<Repeater>,
}

impl SdeCounters {
    pub fn open(libsde: &'static Libsde, ids: &[Id]) -> Result<Self> {
        let counter = |&id: &Id| Counter {
            libsde,
            id,
            shared: shared(id),
            moves_seen: 0.into(),
        };
        let counters: Arc<[Counter]> = ids.iter().map(counter).collect();
        let is_running = Arc::new(AtomicBool::new(false));
        let (polled, is_wanted) = (counters.clone(), is_running.clone());
        let poll = move || {
            if is_wanted.load(SeqCst) {
                let _barrier = ForkBarrier::raise();
                polled.iter().for_each(Counter::poll);
            }
        };
        let is_watched = counters
            .iter()
            .any(|counter| counter.shared.is_watched.load(SeqCst));
        let poller = is_watched
            .then(|| Repeater::new(POLL_INTERVAL, poll))
            .transpose();
        Ok(Self {
            _poller: poller
                .map_err(|cause| Error::system("start a thread to watch for overflow", &cause))?,
            counters,
            is_running,
        })
    }
}

impl Counters for SdeCounters {
    fn read(&self, words: &mut [u64]) -> Hot {
        // First, so that no buffer is made and then lost.
        self.counters.iter().try_for_each(Counter::check)?;
        for (counter, word) in self.counters.iter().zip(words) {
            *word = counter.libsde.read(counter.id).ok_or(&GONE)? as u64;
        }
        Ok(())
    }

    fn peek(&self, words: &mut [u64]) -> Hot {
        for (counter, word) in self.counters.iter().zip(words) {
            *word = counter.shared.total.load(SeqCst);
        }
        Ok(())
    }

    fn update_total(&self, id: u32, total: i64) {
        for counter in self.counters.iter().filter(|counter| counter.id == id) {
            counter.shared.total.store(total as u64, SeqCst);
        }
    }

    fn start(&self) -> Hot {
        if self
            .counters
            .iter()
            .any(|counter| counter.class() == Class::Gone)
        {
            return Err(&GONE);
        }
        self.counters.iter().for_each(Counter::reset);
        self.counters.iter().for_each(Counter::poll);
        self.is_running.store(true, SeqCst);
        Ok(())
    }

    fn stop(&self) -> Hot {
        self.is_running.store(false, SeqCst);
        Ok(())
    }

    fn reset(&self) {
        if self.is_running.load(SeqCst) {
            self.counters.iter().for_each(Counter::reset);
        }
    }

    /// With the zero at 0, a delta counter too reads as the value that was written.
    fn write(&self, word: usize, value: i64) -> Hot<bool> {
        let Some(
            counter @ Counter {
                libsde, id, shared, ..
            },
        ) = self.counters.get(word)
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
