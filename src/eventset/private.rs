//! Event sets that the library keeps for its own higher layers.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::configure::configure;
use super::registry::{self, SharedSet};
use super::run::Started;
use super::set::EventSet;
use super::state::Phase;
use super::{direct, lifecycle};
use crate::abi::PAPI_ENOEVST;
use crate::error::{Fault, Hot, Result};
use crate::events::Event;
use crate::sys::section::CriticalSection;

static SHUT_DOWN: Fault = Fault::new(
    PAPI_ENOEVST,
    c"PAPI_shutdown ended the counting that this call continues.",
);

/// A set that ends when this is dropped, or at shutdown. `PAPI_unregister_thread` spares it.
pub struct PrivateSet {
    handle: c_int,
    key: u64,
}

impl PrivateSet {
    pub fn create() -> Result<Self> {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        let key = CREATED.fetch_add(1, Relaxed) + 1;
        let handle = lifecycle::create_with_key(key)?;
        Ok(Self { handle, key })
    }

    #[inline(always)]
    pub fn share(&self) -> Hot<SharedSet> {
        registry::share(self.handle)
            .ok()
            .filter(|set| set.private_key == self.key)
            .ok_or(&SHUT_DOWN)
    }

    /// `values` has a place for each event.
    #[inline(always)]
    pub fn read(&self, values: &mut [i64]) -> Hot {
        match direct::read_plain(self.handle, |_, key| {
            (key == self.key).then_some(&mut *values)
        }) {
            Some(()) => Ok(()),
            None => self.read_otherwise(values),
        }
    }

    #[inline(never)]
    fn read_otherwise(&self, values: &mut [i64]) -> Hot {
        match direct::read_sums(self.handle, |_, key| {
            (key == self.key).then_some(&mut *values)
        }) {
            Some(()) => Ok(()),
            None => self.share()?.read(values),
        }
    }

    /// False after a shutdown, in a forked child, and after a jump out of its start or stop.
    pub fn is_running(&self) -> bool {
        self.share()
            .is_ok_and(|set| set.state.get().phase() == Phase::Running)
    }

    pub fn configure<T>(&self, change: impl FnOnce(&mut EventSet) -> Result<T>) -> Result<T> {
        self.share()?;
        configure(self.handle, change)
    }

    pub fn add(&self, event: Arc<Event>) -> Result<()> {
        self.configure(|set| set.add(event))
    }

    pub fn handle(&self) -> c_int {
        self.handle
    }

    /// Starts the set if that takes no lock. After `false`, [`Self::start`] does the work.
    #[inline(always)]
    pub fn try_start(&self) -> Hot<bool> {
        let started = self
            .share()
            .map_or(Ok(Started::NeedsCounters), |set| set.try_start())?;
        Ok(started == Started::Yes)
    }

    pub fn start(&self) -> Result<()> {
        self.share()?;
        lifecycle::start(self.handle, || {
            let _section = CriticalSection::enter();
            lifecycle::reopen(self.handle)
        })
    }
}

impl Drop for PrivateSet {
    fn drop(&mut self) {
        let _section = CriticalSection::enter();
        if self.share().is_ok() {
            registry::exclusive(self.handle)
                .into_iter()
                .for_each(lifecycle::stop_and_destroy);
        }
    }
}
