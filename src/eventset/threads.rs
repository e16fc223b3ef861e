//! The threads that have used the library. Any thread may call anything: it is registered when that is first needed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{c_int, c_ulong, c_void};
use std::ops::Deref;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

use crate::abi::{PAPI_ENOMEM, PAPI_NULL, PAPI_NUM_TLS};
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::mask::Signals;
use crate::sys::perf::Tripwire;
use crate::sys::signal;
use crate::sys::thread::{Callback, PerThread, current_tid};

/// The most sets with overflow or profiling that run on one thread at once.
const MAX_OVERFLOWING: usize = 16;

static CURRENT: PerThread<Registration> = PerThread::new();
/// The registered threads, in the order of their first calls.
static LISTED: Lock<BTreeMap<u64, Arc<Thread>>> = Lock::new(BTreeMap::new());
/// Deals with the sets of a thread that is exiting. Whoever creates the first set provides it.
pub(super) static ON_EXIT: OnceLock<fn(&Arc<Thread>)> = OnceLock::new();
/// The program's function that names the calling thread.
pub static ID_FUNCTION: Callback = Callback::new();

#[repr(align(64))]
pub struct Thread {
    number: u64,
    is_listed: AtomicBool,
    id: AtomicU64,
    pub specific: [AtomicPtr<c_void>; PAPI_NUM_TLS as usize],
    overflowing: [AtomicI32; MAX_OVERFLOWING],
    /// The handles of the sets that it owns.
    sets: Lock<BTreeSet<c_int>>,
    /// Stays set if a handler leaves by a jump.
    pub(super) is_in_handler: AtomicBool,
    /// Its running sets that hold hardware counters.
    hardware_runs: AtomicU32,
    /// The highest place in the order of opening that was given out, and the highest that any of the present runs may have.
    youngest_opened: AtomicU64,
    youngest_running: AtomicU64,
    tripwire: Lock<Option<Tripwire>>,
}

struct Registration(Arc<Thread>);

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.unlist();
        ON_EXIT.get().inspect(|release_sets| release_sets(&self.0));
    }
}

/// A set's entry in its thread's list, so that the thread's exit need not look at any other set.
pub struct Ownership {
    thread: Arc<Thread>,
    handle: c_int,
}

impl Ownership {
    pub(super) fn new(thread: Arc<Thread>, handle: c_int) -> Self {
        thread.sets.lock().insert(handle);
        Self { thread, handle }
    }

    pub(super) fn for_successor(&self) -> Self {
        Self::new(self.thread.clone(), self.handle)
    }

    pub(super) fn is_of(&self, thread: &Arc<Thread>) -> bool {
        Arc::ptr_eq(&self.thread, thread)
    }
}

impl Deref for Ownership {
    type Target = Thread;

    #[inline(always)]
    fn deref(&self) -> &Thread {
        &self.thread
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        if let Some(mut sets) = self.thread.sets.lock_patiently() {
            sets.remove(&self.handle);
        }
    }
}

impl Thread {
    fn new() -> Self {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        Self {
            number: CREATED.fetch_add(1, Relaxed),
            is_listed: false.into(),
            id: 0.into(),
            specific: Default::default(),
            overflowing: [const { AtomicI32::new(PAPI_NULL) }; MAX_OVERFLOWING],
            sets: Lock::default(),
            is_in_handler: false.into(),
            hardware_runs: 0.into(),
            youngest_opened: 0.into(),
            youngest_running: 0.into(),
            tripwire: Lock::default(),
        }
    }

    /// What the program's id function gave, or without one the kernel's thread id.
    pub fn id(&self) -> c_ulong {
        self.id.load(Relaxed)
    }

    fn identify(&self) {
        self.id.store(
            ID_FUNCTION
                .call()
                .unwrap_or_else(|| current_tid() as c_ulong),
            Relaxed,
        );
    }

    fn unlist(&self) {
        LISTED.lock().remove(&self.number);
        self.forget_registration();
    }

    fn forget_registration(&self) {
        self.is_listed.store(false, Relaxed);
        let tripwire = self.tripwire.lock().take();
        drop(tripwire);
        self.specific
            .iter()
            .for_each(|pointer| pointer.store(std::ptr::null_mut(), Relaxed));
    }

    /// One that has not been tripped, for the calling thread, which this must be.
    pub(super) fn tripwire(&self) -> Tripwire {
        let kept = self.tripwire.lock().take();
        let usable = kept.filter(|wire| wire.page().is_mapped() && !wire.is_tripped());
        let tripwire = usable.or_else(Tripwire::new);
        self.tripwire.lock().clone_from(&tripwire);
        tripwire.unwrap_or_default()
    }

    /// Unlike a thread pointer, this never takes a later thread for one that has exited.
    #[inline(always)]
    pub(super) fn is_caller(&self) -> bool {
        CURRENT.with(|own| std::ptr::eq(&*own.0, self)) == Some(true)
    }

    pub(super) fn sets(&self) -> Vec<c_int> {
        self.sets.lock().iter().copied().collect()
    }

    pub(super) fn runs_hardware(&self) -> bool {
        self.hardware_runs.load(Relaxed) > 0
    }

    pub(super) fn next_open_order(&self) -> u64 {
        self.youngest_opened.fetch_add(1, Relaxed) + 1
    }

    /// The kernel serves pinned groups oldest first, so starting an older one could take a running one's counters.
    pub(super) fn would_evict(&self, open_order: u64) -> bool {
        open_order != 0 && self.runs_hardware() && open_order < self.youngest_running.load(Relaxed)
    }

    pub(super) fn began_run(&self, open_order: u64) {
        if open_order != 0 {
            self.hardware_runs.fetch_add(1, Relaxed);
            self.youngest_running.store(open_order, Relaxed);
        }
    }

    pub(super) fn ended_run(&self, open_order: u64) {
        if open_order != 0 {
            // Never below zero: of a call that was left by a jump, nobody knows how far it got.
            let _ = self
                .hardware_runs
                .fetch_update(Relaxed, Relaxed, |runs| runs.checked_sub(1));
        }
    }

    /// The handles of its running sets that have overflow or profiling.
    pub(super) fn overflowing(&self) -> impl Iterator<Item = c_int> {
        let entries = self.overflowing.iter().map(|entry| entry.load(Relaxed));
        entries.filter(|&handle| handle != PAPI_NULL)
    }

    /// Replaces one entry of `overflowing`. Returns whether there was such an entry.
    pub(super) fn replace_overflowing(&self, old: c_int, new: c_int) -> bool {
        self.overflowing
            .iter()
            .any(|entry| entry.compare_exchange(old, new, AcqRel, Relaxed).is_ok())
    }
}

/// The calling thread, which this registers.
pub fn current() -> Result<Arc<Thread>> {
    let thread = CURRENT.with_or_init(
        || Registration(Arc::new(Thread::new())),
        |own| own.0.clone(),
    );
    let thread = thread
        .ok_or_else(|| Error::new(PAPI_ENOMEM, "The process has used up its pthread keys."))?;
    if !thread.is_listed.load(Relaxed) {
        thread.identify();
        thread.is_listed.store(true, Relaxed);
        LISTED.lock().insert(thread.number, thread.clone());
    }
    Ok(thread)
}

/// Uses the calling thread if it is registered. Safe in a signal handler.
#[inline]
pub fn with_current<R>(action: impl FnOnce(&Thread) -> R) -> Option<R> {
    CURRENT
        .with(|own| own.0.is_listed.load(Relaxed).then(|| action(&own.0)))
        .flatten()
}

/// Registers the calling thread under the id that it has now.
pub fn register() -> Result<()> {
    current().map(|thread| thread.identify())
}

/// Passes the calling thread to `last_use`, and then forgets its id and its pointers.
pub(super) fn unregister(last_use: fn(&Arc<Thread>)) {
    CURRENT.with(|own| {
        last_use(&own.0);
        own.0.unlist();
    });
}

pub(super) fn is_in_overflow_handler() -> bool {
    with_current(|thread| thread.is_in_handler.load(Relaxed)) == Some(true)
        && signal::blocks_overflow(Signals::blocked())
}

/// A thread that does not have the overflow signal blocked has left its handler, if only by a jump.
pub fn note_mask(blocked: Signals) {
    if !signal::blocks_overflow(blocked) {
        with_current(|thread| thread.is_in_handler.store(false, Relaxed));
    }
}

pub fn listed() -> Vec<Arc<Thread>> {
    LISTED.lock().values().cloned().collect()
}

pub fn forget_all() {
    ID_FUNCTION.set(None);
    std::mem::take(&mut *LISTED.lock())
        .values()
        .for_each(|thread| thread.forget_registration());
}

/// In a forked child only the forking thread exists, and it runs nothing.
pub(super) fn forget_others() {
    let own = CURRENT.with(|own| {
        own.0.hardware_runs.store(0, Relaxed);
        own.0
            .overflowing
            .iter()
            .for_each(|entry| entry.store(PAPI_NULL, Relaxed));
        if !ID_FUNCTION.is_set() {
            own.0.identify();
        }
        own.0.number
    });
    if let Some(mut listed) = LISTED.lock_patiently() {
        listed.retain(|&number, _| Some(number) == own);
    }
}
