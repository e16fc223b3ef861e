//! Working out which overflow calls are due, and pacing the signals.
//!
//! A signal only prompts a look at the counts, which say how many calls are due. So signals may merge, come from a
//! timer, or be for one term of a derived event, and the calls still equal the count over the threshold.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::layout::Layout;
use super::overflow::{Action, Handler, Overflow, STRIKES};
use super::set::EventSet;
use super::threads::Thread;
use super::values::evaluate;
use crate::abi::{PAPI_ECOUNT, PAPI_NULL};
use crate::components::perf::encoding::{Class, KernelEvent};
use crate::error::{Fault, Hot};
use crate::machine::clock;
use crate::sys::signal;

/// How often the timer looks at counters that cannot signal. The kernel rounds it up to its tick.
const TICK: Duration = Duration::from_millis(1);
/// The cost of signals and of handlers is checked once in this many of them, and at each while it is too high.
pub(super) const CHECK_EVERY: u64 = 16;
/// A larger backlog is a leap of a value that is no count, such as a `double`.
const MOST_DUE: u64 = 1 << 24;

static TOO_MANY: Fault = Fault::new(
    PAPI_ECOUNT,
    c"A thread runs at most 16 event sets with overflow or profiling at once.",
);

impl EventSet {
    pub(super) fn overflows(&self) -> impl Iterator<Item = (usize, &Overflow)> {
        self.members
            .iter()
            .enumerate()
            .filter_map(|(index, member)| Some((index, member.overflow.as_ref()?)))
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
                // A component that cannot signal still learns which words are watched.
                if !can_signal {
                    periods.resize(layout.natives.len(), 0);
                    own_words
                        .terms
                        .iter()
                        .for_each(|&word| periods[word] = overflow.threshold);
                }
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
            if let Some(clock) = &overflow.clock {
                clock.restart();
            }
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
    pub(super) fn look(&self, mut visit: impl FnMut(usize, &Overflow, u64)) -> Hot {
        self.open.with_words(|words| {
            self.open.totals(words)?;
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
                        overflow.progress(member.event.as_whole_number(count).max(0) as u64),
                    );
                }
            }
            Ok(())
        })
    }

    pub(super) fn count_of(&self, wanted: usize) -> u64 {
        let mut found = 0;
        let _ = self.look(|index, _, count| found = if index == wanted { count } else { found });
        found
    }

    /// Works out what is due, and serves the profiles.
    pub(super) fn take_stock(&self, address: usize) -> Hot {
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
    pub(super) fn next_call(&self) -> Option<(usize, Handler)> {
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
    pub(super) fn judge_cost(&self, index: usize, cost: u64) {
        let Some((_, overflow)) = self.overflows().find(|&(own, _)| own == index) else {
            return;
        };
        if cost < overflow.threshold - overflow.threshold / 8 {
            overflow.strikes.store(0, Relaxed);
            if self.pace.for_handler.load(Relaxed) > 1
                && !self.overflows().any(|(_, other)| other.is_outpaced())
            {
                // The signals were late because of the handler too.
                self.pace.for_signals.store(1, Relaxed);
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
    pub(super) fn leave_time_for_the_program(&self) {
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
