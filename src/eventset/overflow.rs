//! Calling the program each time an event's count passes a threshold.
//!
//! A signal only prompts a look at the counts, which say how many calls are due. So signals may merge, come from a
//! timer, or be for one term of a derived event, and the calls still equal the count over the threshold.

use std::ffi::{c_int, c_longlong, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};
use std::time::Duration;

use super::layout::Layout;
use super::registry::{SharedSet, share};
use super::state::{Phase, RunState};
use super::threads::{self, Thread};
use super::values::evaluate;
use super::{EventSet, Profile};
use crate::abi::{PAPI_ECOUNT, PAPI_GRN_THR, PAPI_NULL};
use crate::components::perf::encoding::{Class, KernelEvent};
use crate::components::{self, Settings};
use crate::error::{Error, Fault, Hot, Result};
use crate::machine::clock;
use crate::sys::signal::{self, Interruption};

/// How often the timer looks at counters that cannot signal. The kernel rounds it up to its tick.
const TICK: Duration = Duration::from_millis(1);
/// The cost of signals and of handlers is checked once in this many of them, and at each while it is too high.
const CHECK_EVERY: u64 = 16;
/// The first call of a handler is often dear, so one check decides nothing.
const STRIKES: u32 = 2;
/// A larger backlog is a leap of a value that is no count, such as a `double`.
const MOST_DUE: u64 = 1 << 24;

static TOO_MANY: Fault = Fault::new(
    PAPI_ECOUNT,
    c"A thread runs at most 16 event sets with overflow or profiling at once.",
);

pub type Handler =
    extern "C" fn(set: c_int, address: *mut c_void, vector: c_longlong, context: *mut c_void);

pub enum Action {
    Call(Handler),
    Profile(Profile),
}

/// Overflow or profiling on one event.
pub struct Overflow {
    pub(super) action: Action,
    threshold: u64,
    by_timer: bool,
    /// Thresholds passed since the start, as of the last signal.
    passed: AtomicU64,
    served: AtomicU64,
    /// Checks in a row at which one call cost more events than the threshold.
    strikes: AtomicU32,
    /// `passed` at the last check of the pace.
    passed_at_check: AtomicU64,
}

/// How fast a set's signals come.
#[derive(Default)]
pub(super) struct Pace {
    calls: AtomicU64,
    checked_at: AtomicI64,
    /// What the periods are multiplied by: the greatest of the next three.
    applied: AtomicU64,
    /// What keeps the kernel from throttling a counter.
    for_throttling: AtomicU64,
    /// What lets the program run between the calls of a dear handler.
    for_handler: AtomicU64,
    /// What lets it run between signals, whatever they cost.
    for_signals: AtomicU64,
    signals: AtomicU64,
    /// Checks in a row at which the next signal was waiting before this one had been served.
    late: AtomicU32,
}

impl Overflow {
    pub fn new(action: Action, threshold: u64, by_timer: bool) -> Self {
        Self {
            action,
            threshold: threshold.max(1),
            by_timer,
            passed: 0.into(),
            served: 0.into(),
            strikes: 0.into(),
            passed_at_check: 0.into(),
        }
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
    fn is_outpaced(&self) -> bool {
        self.strikes.load(Relaxed) >= STRIKES
    }
}

impl EventSet {
    fn overflows(&self) -> impl Iterator<Item = (usize, &Overflow)> {
        self.members
            .iter()
            .enumerate()
            .filter_map(|(index, member)| Some((index, member.overflow.as_ref()?)))
    }

    pub(super) fn prepare_overflow(&self, position: usize) -> Result<()> {
        Overflow::check_target(&self.settings)?;
        if position >= c_longlong::BITS as usize {
            return Err(Error::new(
                PAPI_ECOUNT,
                "The overflow vector has bits for only the first 64 events of a set.",
            ));
        }
        let event = &self.members[position].event;
        let component = components::get(event.component);
        event
            .terms
            .iter()
            .try_for_each(|native| component.prepare_overflow(native))?;
        signal::listen(on_signal)
            .map_err(|cause| Error::system("install the overflow signal's handler", &cause))
    }

    /// The period of each word (none if no word has one), and whether some event needs the timer instead.
    pub(super) fn overflow_periods(&self, layout: &Layout, can_signal: bool) -> (Vec<u64>, bool) {
        let (mut periods, mut needs_timer) = (Vec::new(), false);
        for (index, overflow) in self.overflows() {
            let (event, own_words) = (&self.members[index].event, &layout.event_words[index]);
            // The kernel's software events overflow in software already, and more exactly than a timer.
            let is_software = event.terms.iter().all(|native| {
                let kernel = native.selector.downcast_ref::<KernelEvent>();
                kernel.is_some_and(|kernel| {
                    kernel
                        .parts
                        .iter()
                        .all(|part| part.class == Class::Software)
                })
            });
            let weights = event.weights().filter(|_| {
                can_signal && (is_software || (!overflow.by_timer && own_words.times.is_none()))
            });
            let Some(weights) = weights else {
                needs_timer = true;
                continue;
            };
            // Between signals, the terms together then add less than one threshold.
            let rising = weights.iter().filter(|&&weight| weight > 0).count() as u64;
            periods.resize(layout.natives.len(), 0);
            for (&word, weight) in own_words
                .terms
                .iter()
                .zip(weights)
                .filter(|(_, weight)| *weight > 0)
            {
                let period = (overflow.threshold / rising / weight as u64).max(1);
                periods[word] = if periods[word] == 0 {
                    period
                } else {
                    period.min(periods[word])
                };
            }
        }
        (periods, needs_timer)
    }

    pub(super) fn begin_overflow(&self, owner: &Thread) -> Hot {
        if !self.open.has_overflow {
            return Ok(());
        }
        for (_, overflow) in self.overflows() {
            [
                &overflow.passed,
                &overflow.served,
                &overflow.passed_at_check,
            ]
            .iter()
            .for_each(|count| count.store(0, Relaxed));
            overflow.strikes.store(0, Relaxed);
        }

        let pace = &self.pace;
        for factor in [
            &pace.applied,
            &pace.for_throttling,
            &pace.for_handler,
            &pace.for_signals,
        ] {
            factor.store(1, Relaxed);
        }
        self.pace.signals.store(0, Relaxed);
        self.pace.late.store(0, Relaxed);
        self.pace.checked_at.store(clock::real_nsec(), Relaxed);
        if owner.replace_overflowing(PAPI_NULL, self.handle) {
            Ok(())
        } else {
            Err(&TOO_MANY)
        }
    }

    pub(super) fn start_timer(&self) {
        self.open
            .timer
            .iter()
            .for_each(|timer| timer.tick_every(TICK));
    }

    #[inline(always)]
    pub(super) fn end_overflow(&self, owner: &Thread) {
        if self.open.has_overflow {
            self.open
                .timer
                .iter()
                .for_each(|timer| timer.tick_every(Duration::ZERO));
            owner.replace_overflowing(self.handle, PAPI_NULL);
        }
    }

    /// Passes each overflow and its event's count since the start to `visit`.
    fn look(&self, mut visit: impl FnMut(usize, &Overflow, u64)) -> Hot {
        self.open.with_words(|words| {
            self.open.peek(words)?;
            for (index, overflow) in self.overflows() {
                if let (Some(member), Some(own_words)) = (
                    self.members.get(index),
                    self.open.layout.event_words.get(index),
                ) {
                    let count = evaluate(&member.event, own_words, |word| {
                        self.since_start(words, word)
                    });
                    visit(
                        index,
                        overflow,
                        member.event.as_whole_number(count).max(0) as u64,
                    );
                }
            }
            Ok(())
        })
    }

    fn count_of(&self, wanted: usize) -> u64 {
        let mut found = 0;
        let _ = self.look(|index, _, count| found = if index == wanted { count } else { found });
        found
    }

    /// Works out what is due, and serves the profiles.
    fn take_stock(&self, address: usize) -> Hot {
        self.look(|_, overflow, count| {
            let passed = overflow
                .passed
                .fetch_max(count / overflow.threshold, Relaxed)
                .max(count / overflow.threshold);
            match &overflow.action {
                Action::Profile(profile) => {
                    profile.record(address, passed - overflow.served.swap(passed, Relaxed))
                }
                // Working off the backlog would make a larger one, and the program would never run again.
                Action::Call(_)
                    if overflow.is_outpaced()
                        || passed.saturating_sub(overflow.served.load(Relaxed)) > MOST_DUE =>
                {
                    overflow.served.fetch_max(passed.saturating_sub(1), Relaxed);
                }
                Action::Call(_) => {}
            }
        })?;
        self.stay_below_throttling();
        Ok(())
    }

    /// Keeps the periods just long enough that no counter interrupts more often than the kernel allows. It looks at
    /// every signal, since the kernel may allow only a few in a tick.
    fn stay_below_throttling(&self) {
        let least = self.open.counters().map_or(0, |counters| {
            counters.least_overflow_interval().as_nanos() as u64
        });
        if least == 0 {
            return;
        }
        let now = clock::real_nsec();
        let elapsed = now
            .wrapping_sub(self.pace.checked_at.swap(now, Relaxed))
            .max(1) as u64;
        let thresholds = self.overflows().map(|(_, overflow)| {
            let passed = overflow.passed.load(Relaxed);
            passed.saturating_sub(overflow.passed_at_check.swap(passed, Relaxed))
        });
        let needed = thresholds
            .max()
            .unwrap_or(0)
            .saturating_mul(least)
            .div_ceil(elapsed);
        let present = self.pace.for_throttling.load(Relaxed);
        if needed > present {
            self.stretch(&self.pace.for_throttling, needed);
        } else if needed.saturating_mul(2) <= present {
            self.stretch(&self.pace.for_throttling, present / 2);
        }
    }

    /// Changes one of the pace's factors.
    fn stretch(&self, factor: &AtomicU64, value: u64) {
        factor.store(value.clamp(1, MOST_DUE), Relaxed);
        let pace = &self.pace;
        let factors = [&pace.for_throttling, &pace.for_handler, &pace.for_signals];
        let greatest = factors
            .iter()
            .fold(1, |greatest, factor| factor.load(Relaxed).max(greatest));
        if pace.applied.swap(greatest, Relaxed) != greatest {
            self.open
                .counters()
                .inspect(|counters| counters.stretch_periods(greatest));
        }
    }

    /// Claims the next call that is due.
    fn next_call(&self) -> Option<(usize, Handler)> {
        self.overflows()
            .find_map(|(index, overflow)| match overflow.action {
                Action::Call(handler)
                    if overflow.served.load(Relaxed) < overflow.passed.load(Relaxed) =>
                {
                    overflow.served.fetch_add(1, Relaxed);
                    Some((index, handler))
                }
                _ => None,
            })
    }

    /// Notes how many of its own events one call of a handler caused.
    fn judge_cost(&self, index: usize, cost: u64) {
        let Some((_, overflow)) = self.overflows().find(|&(own, _)| own == index) else {
            return;
        };
        if cost < overflow.threshold - overflow.threshold / 8 {
            overflow.strikes.store(0, Relaxed);
            if !self.overflows().any(|(_, other)| other.is_outpaced()) {
                self.stretch(&self.pace.for_handler, 1);
            }
        } else if overflow.strikes.fetch_add(1, Relaxed) + 1 >= STRIKES {
            overflow
                .served
                .fetch_max(overflow.passed.load(Relaxed), Relaxed);
            // A power of two, so that the periods do not change with every call.
            let factor = cost
                .saturating_mul(4)
                .div_ceil(overflow.threshold)
                .min(MOST_DUE);
            self.stretch(&self.pace.for_handler, factor.next_power_of_two());
        }
    }

    /// At the end of a signal. If serving one takes a whole period, the program would never run again, so the periods
    /// double until it does not. Now and then they halve again.
    fn leave_time_for_the_program(&self) {
        const HALVE_EVERY: u64 = 4;
        let pace = &self.pace;
        let (factor, signals) = (
            pace.for_signals.load(Relaxed),
            pace.signals.fetch_add(1, Relaxed),
        );
        if signals % CHECK_EVERY != 0 && factor == 1 && pace.late.load(Relaxed) == 0 {
            return;
        }
        if !signal::is_overflow_pending() {
            pace.late.store(0, Relaxed);
            if signals % HALVE_EVERY == 0 {
                self.stretch(&pace.for_signals, factor / 2);
            }
        } else if pace.late.fetch_add(1, Relaxed) + 1 >= STRIKES || factor > 1 {
            self.stretch(&pace.for_signals, factor * 2);
            signal::discard_pending_overflows();
        }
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
        thread
            .overflowing()
            .for_each(|handle| _ = serve(handle, at))
    };
    let _ = std::panic::catch_unwind(|| threads::with_current(serve_all));
}

/// Tells this thread's overflowing sets a counter's new total, and sends the overflow signal if a call is due.
pub fn announce_total(counter: u32, total: i64) {
    let is_due = |set: &SharedSet| {
        let mut is_due = false;
        if set.open.timer.is_some() && set.state.get().phase() == Phase::Running {
            set.open
                .counters()
                .inspect(|counters| counters.update_total(counter, total));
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
