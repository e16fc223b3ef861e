//! What an event set is, and what can be asked of one.

use std::ffi::c_int;
use std::sync::Arc;

use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};

use super::open_counters::OpenCounters;
use super::overflow::{Action, Overflow, Pace};
use super::state::{Phase, State};
use super::threads::{self, Ownership};
use crate::abi::{
    PAPI_ATTACHED, PAPI_CPU_ATTACHED, PAPI_EISRUN, PAPI_ENOCMP, PAPI_ENOSUPP, PAPI_MULTIPLEXING,
    PAPI_OVERFLOWING, PAPI_PROFILING, PAPI_RUNNING, PAPI_STOPPED,
};
use crate::components::{Settings, Source};
use crate::error::{Fault, Hot};
use crate::events::Event;
use crate::sys::signal::Listening;
use crate::sys::stack::is_in_signal_handler;

pub(super) static IS_RUNNING: Fault = Fault::new(
    PAPI_EISRUN,
    c"The event set is running: call PAPI_stop first.",
);
static WOULD_BLOCK: Fault = Fault::new(
    PAPI_ENOSUPP,
    c"An overflow handler cannot use this event set: its component takes locks, which the interrupted code may hold. Set a flag, and use the set after the handler.",
);
static NO_COMPONENT: Fault = Fault::new(
    PAPI_ENOCMP,
    c"The event set has no component yet: add an event, or call PAPI_assign_eventset_component.",
);

/// An event in a set. Its thread writes to it as it counts, so it has a cache line of its own.
#[repr(align(64))]
pub(super) struct Member {
    pub event: Arc<Event>,
    /// Added to the value: what `PAPI_write` set, or what counters that are now closed had counted.
    pub offset: AtomicI64,
    /// The highest multiplexed estimate since the last reset.
    pub floor: AtomicI64,
    pub overflow: Option<Overflow>,
}

pub struct EventSet {
    pub(super) state: State,
    /// The last run that a stop began to switch off.
    pub(super) switched_off: State,
    /// Some member has an offset.
    pub(super) has_offsets: AtomicBool,
    /// Counts resets, so that a read can tell that a signal handler made one.
    pub(super) resets: AtomicU32,
    pub(super) open: OpenCounters,
    pub(super) members: Vec<Member>,
    pub(super) pace: Pace,
    pub(super) handle: c_int,
    /// Tells a [`super::PrivateSet`] from a later set with its handle. 0 for the program's own sets.
    pub(super) private_key: u64,
    pub(super) component: Option<usize>,
    pub(super) settings: Settings,
    /// The thread that opened its counters last, or else created it.
    pub(super) owner: Option<Ownership>,
    /// Present if some member has overflow. It comes after `open`, so that the signal's sources are closed first.
    pub(super) listening: Option<Listening>,
}

impl EventSet {
    pub(super) fn new(handle: c_int, owner: Option<Ownership>) -> Self {
        Self {
            state: State::default(),
            switched_off: State::default(),
            has_offsets: AtomicBool::new(false),
            resets: AtomicU32::new(0),
            open: OpenCounters::default(),
            members: Vec::new(),
            pace: Pace::default(),
            handle,
            private_key: 0,
            component: None,
            settings: Settings::default(),
            owner,
            listening: None,
        }
    }

    pub(super) fn close_counters(&mut self) {
        self.open = OpenCounters::default();
    }

    #[inline(always)]
    pub fn event_count(&self) -> usize {
        self.members.len()
    }

    pub fn events(&self) -> impl ExactSizeIterator<Item = &Arc<Event>> {
        self.members.iter().map(|member| &member.event)
    }

    #[inline(always)]
    pub fn component(&self) -> Hot<usize> {
        self.component.ok_or(&NO_COMPONENT)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[inline(always)]
    pub fn is_running(&self) -> bool {
        !matches!(self.state.get().phase(), Phase::Stopped | Phase::Lost)
    }

    pub(super) fn check_stopped(&self) -> Hot {
        if self.is_running() {
            Err(&IS_RUNNING)
        } else {
            Ok(())
        }
    }

    /// Also lets through a set that is half started or half stopped, unless this call may have interrupted that.
    /// Exclusive access then waits for the other call, or finds that it was left by a jump.
    pub(super) fn check_stopped_or_abandoned(&self) -> Hot {
        match self.state.get().phase() {
            Phase::Starting | Phase::Stopping if !is_in_signal_handler() => Ok(()),
            _ => self.check_stopped(),
        }
    }

    pub(super) fn check_may_block(&self) -> Hot {
        match self.open.source {
            Some(Source::Blocking(_)) if threads::is_in_overflow_handler() => Err(&WOULD_BLOCK),
            _ => Ok(()),
        }
    }

    /// The bits that `PAPI_state` gives.
    pub fn state_bits(&self) -> c_int {
        let mut overflows = self
            .members
            .iter()
            .filter_map(|member| member.overflow.as_ref());
        let flags = [
            (PAPI_RUNNING, self.is_running()),
            (PAPI_OVERFLOWING, overflows.clone().next().is_some()),
            (
                PAPI_PROFILING,
                overflows.any(|overflow| matches!(overflow.action, Action::Profile(_))),
            ),
            (PAPI_MULTIPLEXING, self.settings.multiplex.is_some()),
            (PAPI_ATTACHED, self.settings.attached.is_some()),
            (PAPI_CPU_ATTACHED, self.settings.cpu.is_some()),
        ];
        let bits = flags
            .iter()
            .filter(|(_, set)| *set)
            .fold(0, |bits, (bit, _)| bits | bit);
        if bits & PAPI_RUNNING == 0 {
            bits | PAPI_STOPPED
        } else {
            bits
        }
    }
}
