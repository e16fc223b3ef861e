//! From handles to event sets. Handles are small dense integers, and slots sit in chunks that never move.

use std::cell::UnsafeCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ffi::c_int;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use super::direct;
use super::gate::{Gate, Status};
use super::set::EventSet;
use crate::abi::{PAPI_ECLOST, PAPI_EISRUN, PAPI_ENOEVST, PAPI_ENOMEM};
use crate::error::{Error, Fault, Hot, Result};
use crate::sys::fork;
use crate::sys::lock::{Lock, PATIENCE, retry_within};
use crate::sys::thread::Affinity;

const CHUNK: usize = 1024;
const CHUNKS: usize = 1024;

static NO_SUCH_SET: Fault = Fault::new(
    PAPI_ENOEVST,
    c"No event set has this handle: it was never created, or was destroyed, or the library was shut down.",
);
static BUSY: Fault = Fault::new(
    PAPI_EISRUN,
    c"The event set is in use by another thread, or by the call that this signal handler interrupted.",
);
static INHERITED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The event set's counters belong to the parent process. Start the set again to count this one.",
);

/// All zeroes is a vacant slot. The alignment keeps two sets off one pair of cache lines.
#[repr(C, align(128))]
struct Slot {
    gate: Gate,

    /// The thread that has exclusive access, so that its own signal handler does not wait for it.
    holder: Affinity,
    /// Initialised unless the gate is vacant.
    set: UnsafeCell<MaybeUninit<EventSet>>,
}

type Directory = [AtomicPtr<Slot>; CHUNKS];

static DIRECTORY: Directory = [const { AtomicPtr::new(ptr::null_mut()) }; CHUNKS];
static EMPTY: Directory = [const { AtomicPtr::new(ptr::null_mut()) }; CHUNKS];
/// A copy of `DIRECTORY` in memory that a fork wipes. Handles are looked up here, so in a child none is found until
/// the parent's counters have been disowned, and the check costs nothing.
static VIEW: AtomicPtr<Directory> = AtomicPtr::new(ptr::from_ref(&EMPTY).cast_mut());
/// Handles below this have a slot.
static ISSUED: AtomicUsize = AtomicUsize::new(0);
static FREE: Lock<BinaryHeap<Reverse<c_int>>> = Lock::new(BinaryHeap::new());

#[inline(always)]
fn view() -> &'static Directory {
    // SAFETY: it points to a directory that is never freed. Only zeroes precede its publication, so nothing needs
    // ordering.
    unsafe { &*VIEW.load(Relaxed) }
}

#[inline(always)]
fn slot_in(directory: &Directory, handle: c_int) -> Option<&'static Slot> {
    let index = handle as u32 as usize;
    let chunk = ptr::NonNull::new(directory.get(index / CHUNK)?.load(Relaxed))?;
    // SAFETY: a chunk is `CHUNK` slots that began as zeroes, and is never freed.
    Some(unsafe { chunk.add(index % CHUNK).as_ref() })
}

/// Shared access to a set. While it lasts the set is neither reconfigured nor destroyed.
#[repr(transparent)]
pub struct SharedSet(&'static Slot);

impl Deref for SharedSet {
    type Target = EventSet;

    #[inline(always)]
    fn deref(&self) -> &EventSet {
        // SAFETY: the gate admitted this share, so the set exists and nobody has exclusive access.
        unsafe { (*self.0.set.get()).assume_init_ref() }
    }
}

impl Drop for SharedSet {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.gate.unshare();
    }
}

/// Shares a set if that is quick. If not, [`share`] does the work.
#[inline(always)]
pub fn try_share(handle: c_int) -> Option<SharedSet> {
    // Knowing that the handle is in the first chunk saves four instructions.
    if handle as u32 as usize >= CHUNK {
        return None;
    }
    let slot = slot_in(view(), handle)?;
    slot.gate.try_share().then(|| SharedSet(slot))
}

#[inline(always)]
pub fn share(handle: c_int) -> Hot<SharedSet> {
    match try_share(handle) {
        Some(set) => Ok(set),
        None => share_after_waiting(handle),
    }
}

#[cold]
fn share_after_waiting(handle: c_int) -> Hot<SharedSet> {
    // Longer than a cold call waits for shares, in case it is waiting for the frame that this call interrupted.
    enter(handle, 2 * PATIENCE, Gate::try_share).map(SharedSet)
}

fn enter(
    handle: c_int,
    limit: std::time::Duration,
    attempt: fn(&Gate) -> bool,
) -> Hot<&'static Slot> {
    let slot = slot_in(view(), handle).ok_or_else(|| {
        if was_forked() {
            &INHERITED
        } else {
            &NO_SUCH_SET
        }
    })?;
    let outcome = retry_within(limit, || match slot.gate.status() {
        Status::Open => attempt(&slot.gate).then_some(Ok(slot)),
        Status::Vacant => Some(Err(&NO_SUCH_SET)),
        Status::Held => slot.holder.is_current().map(|_| Err(&BUSY)),
    });
    outcome.unwrap_or(Err(&BUSY))
}

/// Sole access to a set.
pub struct Exclusive {
    slot: &'static Slot,
    handle: c_int,
}

pub fn exclusive(handle: c_int) -> Hot<Exclusive> {
    let slot = enter(handle, PATIENCE, Gate::try_hold)?;
    slot.holder.set_to_current();
    let access = Exclusive { slot, handle };
    retry_within(PATIENCE, || slot.gate.is_drained().then_some(())).ok_or(&BUSY)?;
    Ok(access)
}

impl Deref for Exclusive {
    type Target = EventSet;

    fn deref(&self) -> &EventSet {
        // SAFETY: the gate is held, so the set exists.
        unsafe { (*self.slot.set.get()).assume_init_ref() }
    }
}

impl DerefMut for Exclusive {
    fn deref_mut(&mut self) -> &mut EventSet {
        // SAFETY: the gate is held and was seen drained, so this is the only reference.
        unsafe { (*self.slot.set.get()).assume_init_mut() }
    }
}

impl Drop for Exclusive {
    fn drop(&mut self) {
        self.slot.holder.clear();
        self.slot.gate.release();
    }
}

impl Exclusive {
    pub fn destroy(self) {
        let this = ManuallyDrop::new(self);
        // SAFETY: this is the only reference, and the gate becomes vacant without opening again.
        let set = unsafe { (*this.slot.set.get()).assume_init_read() };
        this.slot.holder.clear();
        this.slot.gate.vacate();
        // First, since it withdraws its handle's offer of direct reads, which must not be a later set's.
        drop(set);
        FREE.lock().push(Reverse(this.handle));
    }
}

/// Stores a set under the lowest free handle.
pub fn insert(make: impl FnOnce(c_int) -> EventSet) -> Result<c_int> {
    let (handle, slot) = {
        let mut free = FREE.lock();
        let handle = match free.pop() {
            Some(Reverse(handle)) => handle,
            None => issue_handle()?,
        };
        (handle, slot_in(&DIRECTORY, handle).ok_or(&NO_SUCH_SET)?)
    };
    // SAFETY: the slot is vacant, and only this call has its handle.
    unsafe { (*slot.set.get()).write(make(handle)) };
    slot.gate.occupy();
    Ok(handle)
}

/// The caller holds `FREE`.
fn issue_handle() -> Result<c_int> {
    let index = ISSUED.load(Relaxed);
    if index == CHUNK * CHUNKS {
        return Err(Error::new(
            PAPI_ENOMEM,
            format!("{index} event sets exist, which is the limit: destroy some."),
        ));
    }
    if index % CHUNK == 0 {
        let no_memory = |cause| Error::system("map memory for event sets", &cause);
        if ptr::eq(view(), &EMPTY) {
            let copy = fork::map_wiped_on_fork(size_of::<Directory>()).map_err(no_memory)?;
            direct::prepare().map_err(no_memory)?;
            VIEW.store(copy.as_ptr().cast(), Release);
        }
        let chunk = fork::map_zeroed(CHUNK * size_of::<Slot>()).map_err(no_memory)?;
        for directory in [view(), &DIRECTORY] {
            directory[index / CHUNK].store(chunk.as_ptr().cast(), Release);
        }
    }
    ISSUED.store(index + 1, Release);
    Ok(index as c_int)
}

/// Every handle that has been issued, whether or not it has a set now.
pub fn handles() -> std::ops::Range<c_int> {
    0..ISSUED.load(Acquire) as c_int
}

/// Whether this is a forked child that has not yet called [`adopt_after_fork`].
#[inline]
pub fn was_forked() -> bool {
    !DIRECTORY[0].load(Acquire).is_null() && view()[0].load(Relaxed).is_null()
}

/// Passes each inherited set to `disown`, and only then lets handles be found again.
pub fn adopt_after_fork(disown: impl Fn(&mut EventSet)) {
    for slot in handles().filter_map(|handle| slot_in(&DIRECTORY, handle)) {
        slot.holder.clear();

        slot.gate.forget_other_threads();
        if slot.gate.status() == Status::Open {
            // SAFETY: the set exists, and nobody can reach it: either this is the child's only thread, or the view
            // is still wiped.
            disown(unsafe { (*slot.set.get()).assume_init_mut() });
        }
    }
    let chunks = DIRECTORY
        .iter()
        .map(|chunk| chunk.load(Relaxed))
        .take_while(|chunk| !chunk.is_null());
    for (copy, chunk) in view().iter().zip(chunks) {
        copy.store(chunk, Release);
    }
}
