//! The overflow signal's handler, which calls the program's.

use std::ffi::{c_int, c_longlong};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::overflow::Overflow;
use super::registry::{SharedSet, share};
use super::sampling::CHECK_EVERY;
use super::set::EventSet;
use super::state::{Phase, RunState};
use super::threads::{self, Thread};
use crate::abi::PAPI_ECOUNT;
use crate::components::Source;
use crate::error::{Error, Result};
use crate::sys::mask::Signals;
use crate::sys::signal::{self, Interruption, Listening};
use crate::sys::stack::is_in_signal_handler;

impl EventSet {
    pub(super) fn check_overflow(&self, position: usize) -> Result<()> {
        Overflow::check_target(&self.settings)?;
        if position >= c_longlong::BITS as usize {
            return Err(Error::new(
                PAPI_ECOUNT,
                "The overflow vector has bits for only the first 64 events of a set.",
            ));
        }
        Ok(())
    }

    /// At a stop, once the counters are off: makes the calls that no signal got through for, or says why not.
    #[cold]
    #[inline(never)]
    pub(super) fn make_overdue_calls(&self) {
        let Some(owner) = &self.owner else { return };
        let (mut is_overdue, mut had_none) = (false, false);
        if owner.overflowing().any(|handle| handle == self.handle) {
            let _ = self.look(|_, overflow, count| {
                let served = overflow.served.load(Relaxed);
                if count / overflow.threshold > served + 1 && !overflow.is_outpaced() {
                    (is_overdue, had_none) = (true, had_none || served == 0);
                }
            });
        }
        let has_timer = self.open.timer.is_some();
        let were_signals_held_up = match is_overdue.then(|| self.open.opener.is_current()) {
            None => false,
            Some(None) => had_none && !has_timer,
            Some(Some(_)) if owner.is_in_handler.load(Relaxed) && is_in_signal_handler() => false,
            Some(Some(_)) if signal::blocks_overflow(Signals::blocked()) => {
                signal::discard_pending_overflows();
                signal::deliver_now();
                true
            }
            Some(Some(_)) => !has_timer && !signal::deliver_now(),
        };
        static WARNED: AtomicBool = AtomicBool::new(false);
        if were_signals_held_up && !WARNED.swap(true, Relaxed) {
            signal::write_stderr([
                b"PAPI Warning: ",
                b"an event set stopped with overflow samples still due, which are lost or have the address of PAPI_stop. ",
                b"Leave SIGRTMIN+2 unblocked on the thread that starts the set, and to this library.",
            ]);
        }
    }
}

pub(super) fn listen() -> Listening {
    Listening::new(on_signal)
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
