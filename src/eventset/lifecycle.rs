//! How sets begin and end: by the program's calls, with their thread, at shutdown and across a fork.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::configure::configure;
use super::direct::{self, Loan};
use super::registry::{self, Exclusive, exclusive, exclusive_if_stopped, share};
use super::run::Started;
use super::set::EventSet;
use super::state::Phase;
use super::threads::{self, Ownership, Thread};
use crate::abi::PAPI_ECLOST;
use crate::components::Counters;

use crate::error::{Error, Result};

pub fn create() -> Result<c_int> {
    create_with_key(0)
}

pub(super) fn create_with_key(private_key: u64) -> Result<c_int> {
    threads::ON_EXIT.get_or_init(|| release_sets_of);
    let owner = threads::current()?;
    registry::insert(|handle| EventSet {
        private_key,
        ..EventSet::new(handle, Some(Ownership::new(owner, handle)))
    })
}

/// Destroys a set that is stopped and empty.
pub fn destroy(handle: c_int) -> Result<()> {
    share(handle)?.check_stopped_or_abandoned()?;
    let set = exclusive_if_stopped(handle)?;
    if set.event_count() > 0 {
        return Err(Error::invalid(
            "The event set still has events: call PAPI_cleanup_eventset first.",
        ));
    }
    set.destroy();
    Ok(())
}

/// Opens new counters for the calling thread.
pub fn reopen(handle: c_int) -> Result<()> {
    configure(handle, |set| {
        set.save_counts();
        // Closed first, since descriptors may be what is lacking.
        set.close_counters();
        set.open_counters()
    })
}

/// Starts a set on the calling thread. If it needs counters first, `reopen` must run [`reopen`] in a critical
/// section. That ends before the start, so its end is not counted.
pub fn start(handle: c_int, reopen: impl Fn() -> Result<()>) -> Result<()> {
    // More than one round is needed only if other threads keep taking the set over.
    for _ in 0..3 {
        if !registry::was_forked() && share(handle)?.try_start()? == Started::Yes {
            return Ok(());
        }
        reopen()?;
    }
    Err(Error::new(
        PAPI_ECLOST,
        "The event set's counters could not be kept: other threads are using the set.",
    ))
}

/// Closing is not enough to stop a counter that a forked child has not yet closed too.
pub(super) fn stop_and_destroy(set: Exclusive) {
    let _ = set.stop(&mut []);
    set.destroy();
}

pub fn destroy_all() {
    registry::handles()
        .filter_map(|handle| exclusive(handle).ok())
        .for_each(stop_and_destroy);
}

/// Holds only those that `wanted` accepts, since a set that is held cannot be read by a signal handler.
fn owned_by(
    thread: &Arc<Thread>,
    wanted: fn(&EventSet) -> bool,
) -> impl Iterator<Item = Exclusive> {
    let is_own = move |set: &EventSet| {
        wanted(set) && set.owner.as_ref().is_some_and(|owner| owner.is_of(thread))
    };
    let candidates = thread
        .sets()
        .into_iter()
        .filter(move |&handle| share(handle).is_ok_and(|set| is_own(&set)));
    candidates
        .filter_map(|handle| exclusive(handle).ok())
        .filter(move |set| is_own(set))
}

/// Destroys the calling thread's sets, and forgets its id and its pointers.
pub fn unregister_thread() {
    threads::unregister(|thread| {
        owned_by(thread, |set| set.private_key == 0).for_each(stop_and_destroy)
    });
}

/// Whether it is running, and counts something other than its own thread.
fn outlasts_owner(set: &EventSet) -> bool {
    let is_others = |counters: &dyn Counters| !counters.follows_opener();
    set.state.get().phase() == Phase::Running && set.open.counters().is_some_and(is_others)
}

/// Closes the counters of a thread that is exiting. Its sets keep their events and counts for other threads to use.
fn release_sets_of(thread: &Arc<Thread>) {
    let sets = thread.sets().into_iter().flat_map(share);
    // Such a run needs no change, and others may be in the middle of reading it.
    for set in sets.filter(|set| {
        outlasts_owner(set) && set.owner.as_ref().is_some_and(|owner| owner.is_of(thread))
    }) {
        set.end_bookkeeping();
        set.open.opener.clear();
    }
    for mut set in owned_by(thread, |set| !outlasts_owner(set)) {
        if set.is_running() {
            set.end_bookkeeping();
        }
        if !outlasts_owner(&set) {
            set.save_counts();
            set.close_counters();
        }
        set.open.opener.clear();
        set.owner = None;
    }
    direct::free_returned();
}

/// In a forked child: closes the parent's counters without disabling or reading them. The sets keep their events.
pub fn disown_after_fork() {
    threads::forget_others();
    registry::adopt_after_fork(|set| {
        if set.open.direct.as_ref().is_some_and(Loan::is_being_read) {
            set.open.blank_pages();
        }
        let phase = if set.is_running() {
            Phase::Lost
        } else {
            set.state.get().phase()
        };
        if phase == Phase::Stopped {
            set.save_counts();
        }
        set.state.set(set.state.get().with(phase));
        set.has_offsets.store(true, Relaxed);

        set.close_counters();
        set.owner = None;
    });
}
