//! Counters whose calls may lock, allocate and wait, such as a GPU's or another library's.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::Duration;

use super::counters::Counters;
use super::native::Request;
use crate::abi::PAPI_ENOSUPP;
use crate::error::{Error, Fault, Hot, Result};
use crate::sys::repeater::Repeater;
use crate::sys::section::CriticalSection;

const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Like [`Counters`], but never called from an overflow handler. They are dropped in a forked child without a stop.
pub trait BlockingCounters: Send + Sync {
    /// Fills in every word. They are zero on entry.
    fn read(&self, words: &mut [u64]) -> Result<()>;

    /// Runs on the thread that starts the set, so it may bind the counters to that thread's context.
    fn start(&self) -> Result<()> {
        Ok(())
    }

    /// One more read follows.
    fn stop(&self) -> Result<()> {
        Ok(())
    }

    /// Zeroes the words that are values and not running totals. With `after_read`, the program has just been given
    /// them, and what has been counted since should stay.
    fn reset(&self, _after_read: bool) -> Result<()> {
        Ok(())
    }

    /// Serves `PAPI_write` for a word. Returns whether it did; if not, a rising count carries on from `value`.
    fn write(&self, _word: usize, _value: i64) -> Result<bool> {
        Ok(false)
    }

    /// As `Component::reshape`, for counters that have something to keep.
    fn reshape(&self, _request: &Request) -> Result<bool> {
        Ok(false)
    }

    /// For overflow: a word's value as if there had been no reset, if that is known now. Any thread may ask.
    fn total(&self, _word: usize) -> Result<Option<i64>> {
        Err(Error::new(PAPI_ENOSUPP, "This component has no overflow."))
    }

    /// The number by which the source of a word announces its totals.
    fn source_id(&self, _word: usize) -> Option<u32> {
        None
    }
}

/// Fits such counters into an event set. For overflow, a thread of the library copies their totals to where the signal
/// handler can look at them.
pub struct Blocking {
    shared: Arc<Shared>,
    poller: Option<Repeater>,
}

struct Shared {
    counters: Box<dyn BlockingCounters>,
    /// The words that have overflow, and the highest total of each since the start.
    totals: Vec<(usize, AtomicI64)>,
    is_running: AtomicBool,
}

impl Shared {
    fn poll(&self) {
        for (word, highest) in &self.totals {
            if let Ok(Some(total)) = self.counters.total(*word) {
                highest.fetch_max(total, SeqCst);
            }
        }
    }
}

impl Blocking {
    /// `periods` is that of the request.
    pub fn new(counters: impl BlockingCounters + 'static, periods: &[u64]) -> Result<Self> {
        let mut totals = Vec::new();
        for word in (0..periods.len()).filter(|&word| periods[word] > 0) {
            counters.total(word)?;
            totals.push((word, AtomicI64::new(0)));
        }
        let shared = Arc::new(Shared {
            counters: Box::new(counters),
            totals,
            is_running: false.into(),
        });
        let polled = shared.clone();
        let poll = move || {
            if polled.is_running.load(SeqCst) {
                let _section = CriticalSection::enter();
                polled.poll();
            }
        };
        let poller = (!shared.totals.is_empty())
            .then(|| Repeater::new(POLL_INTERVAL, poll))
            .transpose();
        let poller = poller
            .map_err(|cause| Error::system("start a thread to watch for overflow", &cause))?;
        Ok(Self { shared, poller })
    }

    /// Fills in the words that have overflow. Safe in a signal handler.
    pub fn totals(&self, words: &mut [u64]) {
        for (word, total) in &self.shared.totals {
            words[*word] = total.load(SeqCst) as u64;
        }
    }

    /// A source tells its latest total, sooner than the next poll would. Safe in a signal handler.
    pub fn announce(&self, source: u32, total: i64) {
        for (word, highest) in &self.shared.totals {
            if self.shared.counters.source_id(*word) == Some(source) {
                highest.fetch_max(total, SeqCst);
            }
        }
    }

    /// Counters with overflow are always opened anew.
    pub fn reshape(&self, request: &Request) -> Result<bool> {
        match self.poller.is_none() && request.periods.iter().all(|&period| period == 0) {
            true => self.shared.counters.reshape(request),
            false => Ok(false),
        }
    }

    fn call<T>(&self, call: impl FnOnce(&dyn BlockingCounters) -> Result<T>) -> Hot<T> {
        let _section = CriticalSection::enter();
        call(&*self.shared.counters).map_err(Fault::of)
    }
}

impl Counters for Blocking {
    fn read(&self, words: &mut [u64]) -> Hot {
        self.call(|counters| counters.read(words))
    }

    fn start(&self) -> Hot {
        self.call(|counters| {
            counters.start()?;
            for (word, highest) in &self.shared.totals {
                highest.store(counters.total(*word)?.unwrap_or(0), SeqCst);
            }
            Ok(())
        })?;
        self.shared.is_running.store(self.poller.is_some(), SeqCst);
        Ok(())
    }

    fn stop(&self) -> Hot {
        self.shared.is_running.store(false, SeqCst);
        self.call(|counters| counters.stop())
    }

    fn reset(&self, after_read: bool) -> Hot {
        self.call(|counters| counters.reset(after_read))
    }

    fn write(&self, word: usize, value: i64) -> Hot<bool> {
        self.call(|counters| counters.write(word, value))
    }
}
