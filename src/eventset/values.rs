//! From words to events' values: baselines, scaling of multiplexed counts, formulas and offsets. All of it is hot.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use super::baseline::{CounterState, rise};
use super::layout::EventWords;
use super::set::{EventSet, Member};
use super::state::Phase;
use crate::abi::{PAPI_ECLOST, PAPI_ECNFLCT};
use crate::error::{Fault, Hot};
use crate::events::Event;
use crate::sys::signal::write_stderr;

/// Several times what the kernel needs to give each of the most events that a set holds a turn.
const STARVED_AFTER: Duration = Duration::from_secs(5);

/// The first and last moments of a turn go to the kernel's switching, so less than this says little of a longer time.
/// It is just under the shortest whole turn, which is a tick of 1 ms.
const SLIVER: Duration = Duration::from_micros(900);

/// An event that is enabled early also spends its first turn on enabling the others, so a first rate needs longer.
const FIRST_RATE: Duration = Duration::from_millis(4);

static LOST: Fault = Fault::new(
    PAPI_ECLOST,
    c"The counts of this event set's last run were lost, or belong to the parent process. Start it again.",
);
static STARVED: Fault = Fault::new(
    PAPI_ECNFLCT,
    c"A multiplexed event has waited seconds for a counter and never had one: pinned events or another tool hold them all.",
);

static RAN_ELSEWHERE: Fault = Fault::new(
    PAPI_ECLOST,
    c"The thread has run on a kind of core that cannot count one of this set's presets. Keep it bound to the kind that it had when the preset was added, and start the set again.",
);

/// What a call does to the counts that it reports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Keep,
    /// Zeroes the counts, which the caller has no use for.
    Reset,
    /// Zeroes the counts, which the set keeps elsewhere.
    Save,
    /// Zeroes the counts, which the caller adds up.
    Accumulate,
}

/// Scales a count from the time that it was measured over to the time that it stands for.
fn scaled(count: u64, wanted: u64, measured: u64) -> u64 {
    let exact = (u128::from(count) * u128::from(wanted)).checked_div(measured.into());
    exact.map_or(0, |exact| exact.min(i64::MAX as u128) as u64)
}

/// Whether the `measured` nanoseconds on a counter can stand for the `wanted` ones.
fn suffices(least: Duration, wanted: u64, measured: u64) -> bool {
    u128::from(measured) >= least.as_nanos() || measured > wanted / 4
}

/// An event's value, given the rise of any word.
#[inline]
pub fn evaluate(event: &Event, own_words: &EventWords, rise_of: impl Fn(usize) -> u64) -> i64 {
    let times = own_words
        .times
        .map(|word| (rise_of(word), rise_of(word + 1)));
    event.evaluate(|term| {
        let count = own_words.terms.get(term).map_or(0, |&word| rise_of(word));
        times.map_or(count, |(wanted, measured)| scaled(count, wanted, measured)) as i64
    })
}

impl EventSet {
    /// The words as they are now, or were at the last stop.
    #[inline]
    pub(super) fn current_words(&self, words: &mut [u64]) -> Hot {
        let kept: fn(&CounterState) -> &AtomicU64 = match self.state.get().phase() {
            Phase::Running | Phase::Stopping => {
                return self.checking(|| self.open.read(words));
            }
            Phase::Starting => |state| &state.baseline,
            Phase::Stopped => |state| &state.last,
            Phase::Lost => return Err(&LOST),
        };
        for (state, word) in self.open.states.iter().zip(words) {
            *word = kept(state).load(Relaxed);
        }
        Ok(())
    }

    fn check_kind_of_core(&self, words: &[u64]) -> Hot {
        let has_risen = |&word: &usize| self.open.states[word].since_baseline(words[word]) > 0;
        match self.open.layout.wrong_core_words.iter().any(has_risen) {
            true => Err(&RAN_ELSEWHERE),
            false => Ok(()),
        }
    }

    /// The rise of a word since the start, which no reset affects.
    #[inline]
    pub(super) fn since_start(&self, words: &[u64], word: usize) -> u64 {
        match (self.open.states.get(word), words.get(word)) {
            (Some(state), Some(&now)) => rise(state.origin.load(Relaxed), now),
            _ => 0,
        }
    }

    /// Passes each event's index and value to `deliver`. After an error it has passed none.
    #[inline(never)]
    pub(super) fn report(&self, effect: Effect, mut deliver: impl FnMut(usize, i64)) -> Hot {
        self.component()?;
        let resets = self.resets.load(Relaxed);
        self.open.with_words(|words| {
            let is_running = self.is_running();
            if is_running {
                self.check_may_block()?;
            }
            if !matches!(effect, Effect::Reset | Effect::Save)
                || !is_running
                || self.open.has_baselines()
            {
                self.current_words(words)?;
            }
            self.check_not_starved(words)?;
            if effect != Effect::Reset {
                self.check_kind_of_core(words)?;
            }
            for (state, word) in self.open.states.iter().zip(words.iter_mut()) {
                *word = match effect {
                    _ if state.is_instant => *word,
                    Effect::Keep => state.since_baseline(*word),
                    _ => state.advance(*word),
                };
            }
            self.deliver_values(words, effect, resets, &mut deliver);
            if effect != Effect::Keep {
                self.resets.fetch_add(1, Relaxed);
                if let Some(counters) = self.open.counters().filter(|_| is_running) {
                    counters.reset(effect == Effect::Accumulate)?;
                }
            }
            Ok(())
        })
    }

    /// Apart from [`Self::report`], so that the formulas' stack does not add to the read's.
    #[inline(never)]
    fn deliver_values(
        &self,
        rises: &[u64],
        effect: Effect,
        resets: u32,
        deliver: &mut impl FnMut(usize, i64),
    ) {
        for (index, member) in self.members.iter().enumerate() {
            let rise_of = |word: usize| rises.get(word).copied().unwrap_or_default();
            let (counted, repeated) =
                self.open
                    .layout
                    .event_words
                    .get(index)
                    .map_or((0, 0), |own_words| match own_words.times {
                        None => (evaluate(&member.event, own_words, rise_of), 0),
                        Some(times) => {
                            self.estimate(member, own_words, times, rises, effect, resets)
                        }
                    });
            let offset = match effect {
                Effect::Keep => member.offset.load(Relaxed),
                _ => member.offset.swap(repeated.wrapping_neg(), Relaxed),
            };
            deliver(index, counted.wrapping_add(offset));
        }
    }

    /// A multiplexed event's value over the interval whose `rises` these are, and the part of it that the next
    /// interval will report again.
    fn estimate(
        &self,
        member: &Member,
        own_words: &EventWords,
        times: usize,
        rises: &[u64],
        effect: Effect,
        resets: u32,
    ) -> (i64, i64) {
        let in_interval = |word: usize| rises.get(word).copied().unwrap_or_default();
        let in_run = |word: usize| {
            let to_baseline = |state: &CounterState| {
                rise(state.origin.load(Relaxed), state.baseline.load(Relaxed))
            };
            // The other effects have already moved the baseline past the interval.
            let beyond = if effect == Effect::Keep {
                in_interval(word)
            } else {
                0
            };
            self.open.states.get(word).map_or(0, to_baseline) + beyond
        };
        let wanted = in_interval(times);
        let measured = in_interval(times + 1);
        let has_own_rate = suffices(SLIVER, wanted, measured);
        let value = evaluate(&member.event, own_words, |word| {
            match (has_own_rate, word == times) {
                // Where the two times come from different groups, they are read a moment apart.
                (true, true) => wanted.max(measured),
                (true, false) => in_interval(word),
                // Its rate over the whole run stands in.
                (false, true) => wanted,
                (false, false) => in_run(word),
            }
        });
        // A later estimate can be lower than an earlier one, and callers subtract them.
        let value = match effect {
            _ if member.event.may_fall => value,
            Effect::Keep => {
                let floor = member.floor.fetch_max(value, Relaxed);
                if self.resets.load(Relaxed) != resets {
                    member.floor.store(0, Relaxed);
                }
                value.max(floor)
            }
            _ => value.max(member.floor.swap(0, Relaxed)),
        };
        if effect != Effect::Accumulate || suffices(FIRST_RATE, in_run(times), in_run(times + 1)) {
            return (value, 0);
        }
        // The event has had too little time on a counter to be scaled well. Leave this interval in the next one, which
        // will have a better rate, and take off there what is reported now.
        if let Some(state) = self.open.states.get(times) {
            state.baseline.fetch_sub(wanted, Relaxed);
        }
        member.floor.store(value, Relaxed);
        (value, value)
    }

    /// For each multiplexed event that has had no turn since the start, how long it has waited.
    fn waiting(&self, words: &[u64]) -> impl Iterator<Item = u64> {
        let times = self
            .open
            .layout
            .event_words
            .iter()
            .map_while(|own_words| own_words.times);
        times
            .map(|word| {
                (
                    self.since_start(words, word),
                    self.since_start(words, word + 1),
                )
            })
            .filter(|&(wanted, measured)| !suffices(SLIVER, wanted, measured))
            .map(|(wanted, _)| wanted)
    }

    #[inline]
    fn check_not_starved(&self, words: &[u64]) -> Hot {
        let starved = self
            .waiting(words)
            .any(|nanoseconds| u128::from(nanoseconds) > STARVED_AFTER.as_nanos());
        if starved { Err(&STARVED) } else { Ok(()) }
    }

    /// A run can end before every multiplexed event has had a turn. Programs do that on purpose, so it is no error,
    /// but the zero must not pass in silence.
    #[inline(never)]
    pub(super) fn warn_of_unmeasured(&self) {
        static WARNED: AtomicBool = AtomicBool::new(false);
        let is_unmeasured = self.open.with_words(|words| {
            self.current_words(words).is_ok()
                && self.waiting(words).any(|nanoseconds| nanoseconds > 0)
        });
        // Its CPU may have been offline, and then only new counters get turns again.
        if is_unmeasured
            && self
                .open
                .kernel()
                .is_some_and(|kernel| kernel.counts_cpus())
        {
            self.open.needs_reopen.store(true, Relaxed);
        }
        if is_unmeasured && !self.settings.owner_checks_coverage && !WARNED.swap(true, Relaxed) {
            write_stderr([
                b"PAPI Warning: ",
                b"a multiplexed event set stopped before each event had a turn on a counter, and those events read 0 or a rough guess. ",
                b"Count for longer; PAPIX_get_coverage tells which they are.",
            ]);
        }
    }

    /// For each event, the share of the time since the last start or reset in which it was on a counter.
    pub fn coverage(&self, shares: &mut [f64]) -> Hot {
        self.component()?;
        self.open.with_words(|words| {
            self.current_words(words)?;
            let rise_of = |word: usize| match (self.open.states.get(word), words.get(word)) {
                (Some(state), Some(&now)) => state.since_baseline(now) as f64,
                _ => 0.0,
            };
            for (index, share) in shares.iter_mut().enumerate() {
                let times = self
                    .open
                    .layout
                    .event_words
                    .get(index)
                    .and_then(|own_words| own_words.times);
                // `min` also turns the NaN of an empty interval into 1.
                *share = times.map_or(1.0, |word| (rise_of(word + 1) / rise_of(word)).min(1.0));
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::scaled;

    #[test]
    fn scaling_is_exact_and_bounded() {
        assert_eq!(
            scaled((1 << 60) + 1, 7_000_000_000, 7_000_000_000),
            (1 << 60) + 1
        );
        assert_eq!(scaled(700, 12, 7), 1200);
        assert_eq!(scaled(5, 10, 0), 0);
        assert_eq!(scaled(u64::MAX, u64::MAX, 1), i64::MAX as u64);
    }
}
