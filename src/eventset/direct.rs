//! The shortest read: by the measured thread, from the counters' pages, with no locked instruction.
//!
//! Such a read does not pass the gate, so the set may be changed or destroyed under it. What it uses is therefore kept
//! in a [`View`]. A view belongs to one thread pointer for good, and only the thread that has it writes to the view or
//! frees its contents, when it is not inside a read.

use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicUsize, compiler_fence};
use std::{io, ptr};

use super::baseline::CounterState;
use super::sums::Sums;
use crate::sys::arch::thread_pointer;
use crate::sys::lock::Lock;
use crate::sys::mapping;
use crate::sys::stack::is_in_signal_handler;
use crate::sys::thread::{Affinity, OnThread};

/// Sets with higher handles are read through the gate.
const HANDLES: usize = 1024;

type Offers = [Offer; HANDLES];

static NO_OFFERS: Offers = [const { Offer::none() }; HANDLES];
/// By handle, in memory that a fork wipes: a child has no pages to read.
static OFFERS: AtomicPtr<Offers> = AtomicPtr::new(ptr::from_ref(&NO_OFFERS).cast_mut());
/// The views that no set has, by thread pointer.
static RETURNED: Lock<BTreeMap<usize, Returned>> = Lock::new(BTreeMap::new());

#[derive(Default)]
struct Returned {
    /// Their thread may still be reading through these.
    full: Vec<&'static View>,
    empty: Vec<&'static View>,
}

#[derive(Default)]
#[repr(align(64))]
struct View {
    thread: Affinity,
    /// Reads in progress: more than one if a signal handler interrupted a read.
    depth: AtomicUsize,
    contents: UnsafeCell<Contents>,
}

// SAFETY: `contents` is used only by the thread that `thread` names.
unsafe impl Sync for View {}

#[derive(Default)]
pub struct Contents {
    pub states: Arc<[CounterState]>,
    /// Absent if the events' values are simply the rises of `states`.
    pub sums: Option<Sums>,
    pub private_key: u64,
}

/// Where a set offers its view, while it runs and has no offsets. Its thread writes to it at each start and stop, so
/// it has a cache line of its own.
#[repr(align(64))]
struct Offer {
    plain: AtomicPtr<View>,
    with_sums: AtomicPtr<View>,
}

impl Offer {
    const fn none() -> Self {
        Self {
            plain: AtomicPtr::new(ptr::null_mut()),
            with_sums: AtomicPtr::new(ptr::null_mut()),
        }
    }
}

#[inline(always)]
fn offer_of(handle: c_int) -> Option<&'static Offer> {
    // SAFETY: it points to offers that are never freed. Only zeroes precede their publication, so no order is needed.
    unsafe { &*OFFERS.load(Relaxed) }.get(handle as u32 as usize)
}

/// Called once, before the first set exists.
pub fn prepare() -> io::Result<()> {
    OFFERS.store(
        mapping::wiped_on_fork(size_of::<Offers>())?.as_ptr().cast(),
        Release,
    );
    Ok(())
}

/// Lends the contents of the view in `place`, if there is one and it is this thread's.
#[inline(always)]
fn with_view(
    place: &AtomicPtr<View>,
    read: impl FnOnce(&Contents, OnThread) -> Option<()>,
) -> Option<()> {
    let offered = place.load(Relaxed);
    // SAFETY: views are never freed.
    let view = unsafe { offered.as_ref() }?;
    let here = view.thread.is_current()?;
    view.depth
        .store(view.depth.load(Relaxed).wrapping_add(1), Relaxed);
    compiler_fence(SeqCst);
    // A signal handler may have given the view to another set before the depth was raised.
    let is_still_offered = place.load(Relaxed) == offered;
    compiler_fence(SeqCst);
    let outcome = match is_still_offered {
        // SAFETY: this is the view's thread, which leaves the contents alone while the depth is not 0.
        true => read(unsafe { &*view.contents.get() }, here),
        false => None,
    };
    compiler_fence(SeqCst);
    view.depth
        .store(view.depth.load(Relaxed).wrapping_sub(1), Relaxed);
    outcome
}

/// Reads a running set whose events are one counter each, or declines. `values` gets the number of events and the
/// set's private key.
#[inline(always)]
pub fn read_plain<'a>(
    handle: c_int,
    values: impl FnOnce(usize, u64) -> Option<&'a mut [i64]>,
) -> Option<()> {
    with_view(
        &offer_of(handle)?.plain,
        #[inline(always)]
        |contents, here| {
            /// Most sets are no larger, and are read without a loop's bookkeeping.
            const UNROLLED: usize = 4;
            let states: &[CounterState] = &contents.states;
            // SAFETY: `Loan::new` takes no empty contents.
            unsafe { std::hint::assert_unchecked(!states.is_empty()) };
            let values = values(states.len(), contents.private_key)?.get_mut(..states.len())?;
            #[allow(
                clippy::needless_range_loop,
                reason = "only a constant bound is unrolled"
            )]
            for index in 0..UNROLLED {
                let Some(state) = states.get(index) else {
                    return Some(());
                };
                values[index] = state.read_since_baseline(here)?;
            }
            for index in UNROLLED..states.len() {
                values[index] = states[index].read_since_baseline(here)?;
            }
            Some(())
        },
    )
}

/// The same for a set with derived events, or on a hybrid CPU.
#[inline(always)]
pub fn read_sums<'a>(
    handle: c_int,
    values: impl FnOnce(usize, u64) -> Option<&'a mut [i64]>,
) -> Option<()> {
    with_view(
        &offer_of(handle)?.with_sums,
        #[inline(always)]
        |contents, here| {
            let sums = contents.sums.as_ref()?;
            sums.read(here, values(sums.events(), contents.private_key)?)
        },
    )
}

/// A view, lent to one set's open counters.
pub struct Loan {
    view: &'static View,
    place: &'static AtomicPtr<View>,
    thread_pointer: usize,
}

impl Loan {
    /// For the calling thread.
    pub fn new(handle: c_int, contents: Contents) -> Option<Self> {
        let offer = offer_of(handle).filter(|_| !contents.states.is_empty())?;
        let place = if contents.sums.is_some() {
            &offer.with_sums
        } else {
            &offer.plain
        };
        free_returned();
        let thread_pointer = thread_pointer();
        let spare = RETURNED
            .lock()
            .entry(thread_pointer)
            .or_default()
            .empty
            .pop();
        let view = spare.unwrap_or_else(|| Box::leak(Box::default()));
        view.thread.set_to_current();
        // SAFETY: this is the view's thread, and the view is offered nowhere, so no read gets as far as the contents.
        unsafe { *view.contents.get() = contents };
        Some(Self {
            view,
            place,
            thread_pointer,
        })
    }

    #[inline(always)]
    pub fn offer(&self) {
        self.place
            .store(ptr::from_ref(self.view).cast_mut(), Relaxed);
    }

    pub fn is_being_read(&self) -> bool {
        self.view.depth.load(Relaxed) > 0
    }

    #[inline(always)]
    pub fn withdraw(&self) {
        self.place.store(ptr::null_mut(), Relaxed);
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.withdraw();
        if let Some(mut returned) = RETURNED.lock_patiently() {
            returned
                .entry(self.thread_pointer)
                .or_default()
                .full
                .push(self.view);
        }
        free_returned();
    }
}

/// Frees the contents of the calling thread's returned views, except those that an interrupted read is using.
pub fn free_returned() {
    let with_own = |action: &mut dyn FnMut(&mut Returned)| {
        let mut returned = RETURNED.lock_patiently();
        returned
            .as_mut()
            .and_then(|all| all.get_mut(&thread_pointer()))
            .map(action);
    };
    // To free them unmaps pages, which is not done under a lock.
    let (mut full, mut empty) = (Vec::new(), Vec::new());
    with_own(&mut |own| full = std::mem::take(&mut own.full));
    if full.is_empty() {
        return;
    }
    full.retain(|&view| {
        // Outside a signal handler, a read in progress is one that was left by a jump.
        let is_in_use = view.depth.load(Relaxed) > 0 && is_in_signal_handler();
        if !is_in_use {
            view.depth.store(0, Relaxed);
            // SAFETY: this is the view's thread, it is in no read of it, and the view is offered nowhere.
            unsafe { *view.contents.get() = Contents::default() };
            empty.push(view);
        }
        is_in_use
    });
    with_own(&mut |own| {
        own.full.append(&mut full);
        own.empty.append(&mut empty);
    });
}
