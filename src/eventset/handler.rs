//! The overflow signal's handler, which calls the program's.

use std::ffi::{c_int, c_longlong};
use std::sync::atomic::Ordering::Relaxed;

use super::overflow::Overflow;
use super::registry::{SharedSet, share};
use super::sampling::CHECK_EVERY;
use super::set::EventSet;
use super::state::{Phase, RunState};
use super::threads::{self, Thread};
use crate::abi::PAPI_ECOUNT;
use crate::components::Source;
use crate::error::{Error, Result};
use crate::sys::signal::{self, Interruption};

impl EventSet {
    pub(super) fn prepare_overflow(&self, position: usize) -> Result<()> {
        Overflow::check_target(&self.settings)?;
        if position >= c_longlong::BITS as usize {
            return Err(Error::new(
                PAPI_ECOUNT,
                "The overflow vector has bits for only the first 64 events of a set.",
            ));
        }
        signal::listen(on_signal)
            .map_err(|cause| Error::system("install the overflow signal's handler", &cause))
    }
}

/// The set, if the same run is still on.
fn share_during(handle: c_int, run: RunState) -> Option<SharedSet> {
    share(handle).ok().filter(|set| set.state.get() == run)
}

fn serve(handle: c_int, at: Interruption) -> Option<()> {
    let mut set = share(handle).ok()?;
    let run = set.state.get();
    (run.phase() == Phase::Running).then_some(())?;
    set.take_stock(at.address).ok()?;
    while let Some((index, handler)) = set.next_call() {
        let suspect = set
            .overflows()
            .any(|(own, overflow)| own == index && overflow.strikes.load(Relaxed) > 0);
        let checking = suspect || (set.pace.calls.fetch_add(1, Relaxed) + 1) % CHECK_EVERY == 0;
        let before = checking.then(|| set.count_of(index));
        // The handler may stop the set, destroy it, or never return.
        drop(set);
        handler(
            handle,
            std::ptr::with_exposed_provenance_mut(at.address),
            1 << index,
            at.context,
        );
        set = share_during(handle, run)?;
        if let Some(before) = before {
            set.judge_cost(index, set.count_of(index).saturating_sub(before));
        }
    }
    set.leave_time_for_the_program();
    Some(())
}

fn on_signal(at: Interruption) {
    let serve_all = |thread: &Thread| {
        thread.is_in_handler.store(true, Relaxed);
        thread
            .overflowing()
            .for_each(|handle| _ = serve(handle, at));
        thread.is_in_handler.store(false, Relaxed);
    };
    let _ = std::panic::catch_unwind(|| threads::with_current(serve_all));
}

/// Tells this thread's overflowing sets a counter's new total, and sends the overflow signal if a call is due.
pub fn announce_total(counter: u32, total: i64) {
    let is_due = |set: &SharedSet| {
        let mut is_due = false;
        if let (Some(Source::Blocking(blocking)), Phase::Running) =
            (&set.open.source, set.state.get().phase())
        {
            blocking.announce(counter, total);
            let _ = set.look(|_, overflow, count| {
                is_due |= count / overflow.threshold > overflow.passed.load(Relaxed)
            });
        }
        is_due
    };
    if threads::with_current(|thread| thread.overflowing().flat_map(share).filter(is_due).count())
        > Some(0)
    {
        signal::raise();
    }
}
