//! What the program asked to happen each time an event's count passes a threshold, and how far that has got.

use std::ffi::{c_int, c_longlong, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

use super::profile::Profile;
use crate::abi::PAPI_GRN_THR;
use crate::components::{Settings, perf};
use crate::error::{Error, Result};
use crate::events::Event;
use crate::machine::clock;

/// The first call of a handler is often dear, so one check decides nothing.
pub(super) const STRIKES: u32 = 2;

pub type Handler =
    extern "C" fn(set: c_int, address: *mut c_void, vector: c_longlong, context: *mut c_void);

#[derive(Clone)]
pub enum Action {
    Call(Handler),
    Profile(Profile),
}

/// Overflow or profiling on one event.
pub struct Overflow {
    pub(super) action: Action,
    pub(super) threshold: u64,
    pub(super) by_timer: bool,
    /// The event has `:freq=`, so the threshold is in nanoseconds of this clock.
    pub(super) clock: Option<EventClock>,
    /// Thresholds passed since the start, as of the last signal.
    pub(super) passed: AtomicU64,
    pub(super) served: AtomicU64,
    /// Checks in a row at which one call cost more events than the threshold.
    pub(super) strikes: AtomicU32,
    /// `passed` at the last check of the pace.
    pub(super) passed_at_check: AtomicU64,
}

/// The thread's CPU time since the start, without the stretches in which the event was too rare for its rate.
#[derive(Default)]
pub(super) struct EventClock {
    zero: AtomicI64,
    /// The event's count at the last reading, and that reading.
    count: AtomicU64,
    nanoseconds: AtomicU64,
}

impl EventClock {
    pub(super) fn restart(&self) {
        self.zero.store(clock::virtual_nsec(), Relaxed);
        self.count.store(0, Relaxed);
        self.nanoseconds.store(0, Relaxed);
    }

    /// Each event advances it by at most `period`, so that there are no more calls than events.
    fn read(&self, count: u64, period: u64) -> u64 {
        let rise = count.saturating_sub(self.count.fetch_max(count, Relaxed));
        let last = self.nanoseconds.load(Relaxed);
        if rise == 0 {
            return last;
        }
        let elapsed = (clock::virtual_nsec() - self.zero.load(Relaxed)).max(0) as u64;
        let now = elapsed.min(last.saturating_add(rise.saturating_mul(period)));
        self.zero.fetch_add((elapsed - now) as i64, Relaxed);
        self.nanoseconds.store(now, Relaxed);
        now
    }
}

/// How fast a set's signals come.
#[derive(Default)]
pub(super) struct Pace {
    pub(super) calls: AtomicU64,
    pub(super) checked_at: AtomicI64,
    /// What the periods are multiplied by: the greatest of the next three.
    pub(super) applied: AtomicU64,
    /// What keeps the kernel from throttling a counter.
    pub(super) for_throttling: AtomicU64,
    /// What lets the program run between the calls of a dear handler.
    pub(super) for_handler: AtomicU64,
    /// What lets it run between signals, whatever they cost.
    pub(super) for_signals: AtomicU64,
    pub(super) signals: AtomicU64,
    /// Checks in a row at which the next signal was waiting before this one had been served.
    pub(super) late: AtomicU32,
}

impl Overflow {
    pub fn new(action: Action, threshold: u64, by_timer: bool) -> Self {
        Self {
            action,
            threshold: threshold.max(1),
            by_timer,
            clock: None,
            passed: 0.into(),
            served: 0.into(),
            strikes: 0.into(),
            passed_at_check: 0.into(),
        }
    }

    /// With `:freq=`, the calls follow the clock, and the event only decides where in the program they come.
    pub(super) fn for_event(self, event: &Event) -> Self {
        match event.terms.iter().find_map(|term| perf::frequency_of(term)) {
            Some(frequency) => Self {
                threshold: 1_000_000_000 / frequency,
                clock: Some(EventClock::default()),
                ..self
            },
            None => self,
        }
    }

    /// What is compared with the threshold, given the event's count. Only the counted thread may ask.
    pub(super) fn progress(&self, count: u64) -> u64 {
        (self.clock.as_ref()).map_or(count, |clock| clock.read(count, self.threshold))
    }

    /// The handler runs on the thread that started the set, so only that thread's events have an address there.
    pub(super) fn check_target(settings: &Settings) -> Result<()> {
        if settings.attached.is_some()
            || settings.cpu.is_some()
            || settings.inherit
            || settings.granularity != PAPI_GRN_THR
        {
            return Err(Error::invalid(
                "Overflow and profiling need an event set that counts only its own thread: give each thread a set.",
            ));
        }
        Ok(())
    }

    /// Whether its handler causes events faster than it can be called for them.
    pub(super) fn is_outpaced(&self) -> bool {
        self.strikes.load(Relaxed) >= STRIKES
    }
}
