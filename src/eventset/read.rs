//! Reading, resetting and writing a set's counts. No call here locks, allocates or panics.

use std::sync::atomic::Ordering::Relaxed;

use super::direct::Loan;
use super::open_counters::FEW_WORDS;
use super::set::EventSet;
use super::state::Phase;
use super::values::Effect;
use crate::abi::PAPI_ENOSUPP;
use crate::components::Reading;
use crate::components::perf::PlainGroup;
use crate::error::{Fault, Hot};

static READ_ONLY: Fault = Fault::new(
    PAPI_ENOSUPP,
    c"The event set holds a reading, such as a temperature, that cannot be written.",
);

impl EventSet {
    /// Whether [`Self::add_up`] gives the events' values.
    #[inline(always)]
    pub(super) fn has_only_sums(&self) -> bool {
        (1..=FEW_WORDS).contains(&self.open.layout.sums.len()) && !self.has_offsets.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn add_up(&self, words: &[u64; FEW_WORDS], values: &mut [i64]) {
        let mut sum = 0u64;
        for summand in &self.open.layout.sums {
            let rise = (self.open.states.get(summand.word)).map_or(0, |state| {
                state.since_baseline(words[summand.word % FEW_WORDS])
            });
            sum = sum.wrapping_add(rise.wrapping_mul(summand.weight));
            if let Some(value) = values.get_mut(summand.last_of_event) {
                *value = std::mem::take(&mut sum) as i64;
            }
        }
    }

    /// Runs `read` on running counters, and fails if there is a sign that somebody else has switched them. Regions
    /// never stop their sets, so a stop's own check is not enough.
    #[inline(always)]
    pub(super) fn checking(&self, read: impl FnOnce() -> Hot) -> Hot {
        self.open.check_untouched()?;
        let Some(kernel) = self.open.kernel() else {
            return read();
        };
        let (run, clock) = (self.state.get(), kernel.clock());
        read()?;
        if kernel.clock() != clock && kernel.pages().is_none() {
            return Ok(());
        }
        // A stop may have come in between.
        let is_stopping = || {
            self.state.get() != run
                || run.phase() != Phase::Running
                || self.switched_off.get() == run
        };
        self.open
            .ask_whether_on()
            .or_else(|fault| if is_stopping() { Ok(()) } else { Err(fault) })
    }

    /// The kernel group, if it is running and one `read` of it is the best way to the events' values.
    #[inline(always)]
    fn group_to_read(&self) -> Option<PlainGroup<'_>> {
        let suits = !self.open.is_direct
            && !self.has_offsets.load(Relaxed)
            && self.state.get().phase() == Phase::Running;
        self.open.plain_group().filter(|_| suits)
    }

    #[inline(always)]
    fn deliver(
        &self,
        effect: Effect,
        values: &mut [i64],
        combine: impl Fn(i64, i64) -> i64,
    ) -> Hot {
        let Some(group) = self.group_to_read() else {
            return self.report(effect, |index, counted| {
                if let Some(value) = values.get_mut(index) {
                    *value = combine(*value, counted);
                }
            });
        };
        self.checking(
            #[inline(always)]
            || {
                group.read(
                    #[inline(always)]
                    |words| {
                        for (index, (state, &word)) in
                            self.open.states.iter().zip(words).enumerate()
                        {
                            let counted = if effect == Effect::Keep {
                                state.since_baseline(word)
                            } else {
                                state.advance(word)
                            };
                            if let Some(value) = values.get_mut(index) {
                                *value = combine(*value, counted as i64);
                            }
                        }
                    },
                )
            },
        )
    }

    #[inline(always)]
    pub fn read(&self, values: &mut [i64]) -> Hot {
        self.deliver(Effect::Keep, values, |_, counted| counted)
    }

    /// Adds the counts to `values`, and zeroes them.
    #[inline(always)]
    pub fn accumulate(&self, values: &mut [i64]) -> Hot {
        if self.open.kernel().is_none() {
            return self.accumulate_any_type(values);
        }
        self.deliver(Effect::Accumulate, values, i64::wrapping_add)
    }

    /// Only other components than the kernel's have values that are the bits of a `double`.
    #[inline(never)]
    fn accumulate_any_type(&self, values: &mut [i64]) -> Hot {
        self.report(Effect::Accumulate, |index, counted| {
            if let (Some(value), Some(member)) = (values.get_mut(index), self.members.get(index)) {
                *value = member.event.add_values(*value, counted);
            }
        })
    }

    /// Copies the counts to `values`, and zeroes them.
    #[inline(always)]
    pub fn take(&self, values: &mut [i64]) -> Hot {
        self.deliver(Effect::Accumulate, values, |_, counted| counted)
    }

    #[inline(always)]
    pub fn reset(&self) -> Hot {
        let seen = self.state.get();
        if seen.phase() == Phase::Lost && self.state.claim(seen, Phase::Stopping) {
            self.state.set(seen.with(Phase::Stopped));
        }
        self.deliver(Effect::Reset, &mut [], |_, counted| counted)
    }

    /// Makes the counts carry on from `values`, or sets what the component lets be set.
    pub fn write(&self, values: &[i64]) -> Hot {
        self.component()?;
        self.check_may_block()?;
        self.open.direct.iter().for_each(Loan::withdraw);
        self.has_offsets.store(true, Relaxed);
        self.report(Effect::Reset, |_, _| {})?;
        for (index, (member, &value)) in self.members.iter().zip(values).enumerate() {
            let word = self
                .open
                .layout
                .event_words
                .get(index)
                .and_then(|own_words| own_words.terms.first());
            let taken = match (self.open.counters(), word) {
                (Some(counters), Some(&word)) if member.event.formula.is_identity() => {
                    counters.write(word, value)?
                }
                _ => false,
            };
            if !taken {
                if member
                    .event
                    .terms
                    .iter()
                    .any(|native| native.reading == Reading::Instant)
                {
                    return Err(&READ_ONLY);
                }
                member.offset.store(value, Relaxed);
            }
        }
        Ok(())
    }
}
