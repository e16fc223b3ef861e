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
use std::time::Duration;

use super::direct;
use super::gate::{Gate, Status};
use super::set::{EventSet, IS_RUNNING};
use super::state::Phase;
use crate::abi::{PAPI_ECLOST, PAPI_EISRUN, PAPI_ENOEVST, PAPI_ENOMEM};
use crate::error::{Error, Fault, Hot, Result};
use crate::sys::lock::{Lock, PATIENCE, retry_within};
use crate::sys::mapping;
use crate::sys::stack::is_in_signal_handler;
use crate::sys::thread::Affinity;

const CHUNK: usize = 1024;
const CHUNKS: usize = 1024;
/// A share that lasts longer is taken for that of a call which was left by a jump.
const LONGEST_SHARE: Duration = Duration::from_millis(20);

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
    /// The slot that has the handle now, if this one's set was retired. This gate then stays held for good.
    successor: AtomicPtr<Slot>,
    /// Keeps the retired set within a leak checker's reach.
    _predecessor: Option<&'static Slot>,
}

impl Slot {
    fn current(&'static self) -> &'static Self {
        // SAFETY: a successor is complete before it is published, and is never freed.
        unsafe { self.successor.load(Acquire).as_ref() }.unwrap_or(self)
    }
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

fn enter(handle: c_int, limit: Duration, attempt: fn(&Gate) -> bool) -> Hot<&'static Slot> {
    let slot = slot_in(view(), handle).ok_or_else(|| {
        if was_forked() {
            &INHERITED
        } else {
            &NO_SUCH_SET
        }
    })?;
    let outcome = retry_within(limit, || {
        let slot = slot.current();
        match slot.gate.status() {
            Status::Open => attempt(&slot.gate).then_some(Ok(slot)),
            Status::Vacant => Some(Err(&NO_SUCH_SET)),
            Status::Held => slot.holder.is_current().map(|_| Err(&BUSY)),
        }
    });
    outcome.unwrap_or(Err(&BUSY))
}

/// Sole access to a set.
pub struct Exclusive {
    slot: &'static Slot,
    handle: c_int,
}

/// A run that has a share which never ends is stopped.
pub fn exclusive(handle: c_int) -> Hot<Exclusive> {
    hold(handle, true)
}

pub fn exclusive_if_stopped(handle: c_int) -> Hot<Exclusive> {
    let set = hold(handle, false)?;
    set.check_stopped().map(|()| set)
}

fn hold(handle: c_int, may_stop: bool) -> Hot<Exclusive> {
    let slot = enter(handle, PATIENCE, Gate::try_hold)?;
    slot.holder.set_to_current();
    let access = Exclusive { slot, handle };
    let drains_within =
        |limit| retry_within(limit, || slot.gate.is_drained().then_some(())).is_some();
    if drains_within(LONGEST_SHARE) {
        return Ok(access);
    }
    let phase = access.state.get().phase();
    if phase == Phase::Running && !may_stop {
        return Err(&IS_RUNNING);
    }
    // The share may be the interrupted call's, or that of another thread which is slow to start or stop the set.
    let is_in_handler = is_in_signal_handler();
    let is_in_transition = matches!(phase, Phase::Starting | Phase::Stopping);
    if (is_in_handler || (is_in_transition && access.open.opener.is_current().is_none()))
        && drains_within(PATIENCE)
    {
        return Ok(access);
    }
    if is_in_handler {
        return Err(&BUSY);
    }
    let successor = access.retire();
    Ok(access.pass_to(successor))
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
        // SAFETY: the gate is held, and was seen drained or is a new one, so this is the only reference.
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
    /// Leaves the set where it is for good, and gives its handle to `set` in a new slot.
    fn pass_to(self, set: EventSet) -> Self {
        let slot: &Slot = Box::leak(Box::new(Slot {
            gate: Gate::held(),
            holder: Affinity::default(),
            set: UnsafeCell::new(MaybeUninit::new(set)),
            successor: AtomicPtr::default(),
            _predecessor: Some(self.slot),
        }));
        slot.holder.set_to_current();
        let handle = ManuallyDrop::new(self).handle;
        slot_in(&DIRECTORY, handle).inspect(|first| {
            first
                .successor
                .store(ptr::from_ref(slot).cast_mut(), Release)
        });
        Self { slot, handle }
    }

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
        (
            handle,
            slot_in(&DIRECTORY, handle).ok_or(&NO_SUCH_SET)?.current(),
        )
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
            let copy = mapping::wiped_on_fork(size_of::<Directory>()).map_err(no_memory)?;
            direct::prepare().map_err(no_memory)?;
            VIEW.store(copy.as_ptr().cast(), Release);
        }
        let chunk = mapping::zeroed(CHUNK * size_of::<Slot>()).map_err(no_memory)?;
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
    for (handle, slot) in
        handles().filter_map(|handle| Some((handle, slot_in(&DIRECTORY, handle)?.current())))
    {
        // The thread that was changing this set does not exist here.
        if slot.gate.status() == Status::Held && slot.holder.is_current().is_none() {
            slot.holder.clear();
            slot.gate.vacate();
        }
        if slot.gate.try_hold() {
            let mut access = Exclusive { slot, handle };
            // A share may be that of the call whose signal handler forked, and that call goes on.
            if !slot.gate.is_drained() {
                let successor = access.retire_in_child();
                access = access.pass_to(successor);
            }
            disown(&mut access);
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
