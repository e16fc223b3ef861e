//! Starting, reading and stopping a set. No call here locks, allocates or panics.
//!
//! Whatever runs between enabling the counters and disabling them lands in the caller's counts, so bookkeeping comes
//! before the one and after the other.

use std::sync::atomic::Ordering::Relaxed;

use super::EventSet;
use super::open_counters::CounterState;
use super::set::{IS_RUNNING, Phase, RunState};
use super::values::Effect;
use crate::abi::{PAPI_ECLOST, PAPI_EINVAL, PAPI_ENOSUPP, PAPI_ENOTRUN};
use crate::components::perf::{PlainGroup, group_buffer};
use crate::components::{Reading, Source};
use crate::error::{Fault, Hot};

pub static NOT_RUNNING: Fault = Fault::new(
    PAPI_ENOTRUN,
    c"The event set is not running. A forked child does not inherit a run: it starts the set for itself.",
);
static NO_EVENTS: Fault = Fault::new(
    PAPI_EINVAL,
    c"The event set has no events: add one before starting it.",
);
static READ_ONLY: Fault = Fault::new(
    PAPI_ENOSUPP,
    c"The event set holds a reading, such as a temperature, that cannot be written.",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Started {
    Yes,
    /// The counters are closed, spoilt or another thread's. `eventset::start` sees to that.
    NeedsCounters,
}

/// The run whose counters are off already. The default is none.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct SwitchedOff(RunState);

impl EventSet {
    /// The shortest read: from user space, on the measured thread. If it declines, [`Self::read`] does the work.
    #[inline(always)]
    pub fn read_directly<'a>(&self, values: impl FnOnce(usize) -> &'a mut [i64]) -> Option<()> {
        /// Most sets are no larger, and are read without a loop's bookkeeping.
        const UNROLLED: usize = 4;
        let here = self.direct_reader.is_current()?;
        let states = &self.open.states[..];
        let values = values(states.len());
        let count =
            |state: &CounterState| Some(state.since_baseline(state.page.try_read(here)?) as i64);
        for index in 0..UNROLLED {
            let (Some(state), Some(value)) = (states.get(index), values.get_mut(index)) else {
                return Some(());
            };
            *value = count(state)?;
        }
        for (state, value) in states.iter().zip(values).skip(UNROLLED) {
            *value = count(state)?;
        }
        Some(())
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
        let mut buffer = group_buffer();
        for (index, (state, &word)) in self
            .open
            .states
            .iter()
            .zip(group.read(&mut buffer)?)
            .enumerate()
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
        Ok(())
    }

    #[inline(always)]
    pub fn read(&self, values: &mut [i64]) -> Hot {
        self.deliver(Effect::Keep, values, |_, counted| counted)
    }

    /// Adds the counts to `values`, and zeroes them.
    #[inline(always)]
    pub fn accumulate(&self, values: &mut [i64]) -> Hot {
        self.deliver(Effect::Accumulate, values, i64::wrapping_add)
    }

    /// Copies the counts to `values`, and zeroes them.
    #[inline(always)]
    pub fn take(&self, values: &mut [i64]) -> Hot {
        self.deliver(Effect::Accumulate, values, |_, counted| counted)
    }

    #[inline(always)]
    pub fn reset(&self) -> Hot {
        let seen = self.state.get();
        if seen.phase() == Phase::Lost && self.state.claim(seen) {
            self.state.set(seen.with(Phase::Stopped));
        }
        self.deliver(Effect::Reset, &mut [], |_, counted| counted)
    }

    /// Makes the counts carry on from `values`, or sets what the component lets be set.
    pub fn write(&self, values: &[i64]) -> Hot {
        self.component()?;
        self.direct_reader.clear();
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

    #[inline(always)]
    pub fn try_start(&self) -> Hot<Started> {
        let Some(run) = self.prepare_run()? else {
            return Ok(Started::NeedsCounters);
        };
        let enabled = match self.open.plain_group() {
            Some(group) => group.enable(),
            None => self.enable_others(run),
        };
        match enabled.and_then(|()| self.open.check_scheduled()) {
            Ok(()) if self.state.get() == run => Ok(Started::Yes),
            outcome => self.abandon_run(run, outcome),
        }
    }

    /// Everything that can be done before the counters are enabled.
    #[inline(never)]
    fn prepare_run(&self) -> Hot<Option<RunState>> {
        let seen = self.state.get();
        self.check_stopped()?;
        self.component()?;
        if self.members.is_empty() {
            return Err(&NO_EVENTS);
        }
        let open = &self.open;
        let usable = open.opener.is_current().is_some() && !open.needs_reopen.load(Relaxed);
        let Some(owner) = self
            .owner
            .as_ref()
            .filter(|owner| usable && !owner.would_evict(open.open_order))
        else {
            return Ok(None);
        };
        if !self.state.claim(seen) {
            return Err(&IS_RUNNING);
        }
        if let Err(fault) = self.begin_overflow(owner) {
            self.state.set(seen);
            return Err(fault);
        }
        owner.began_run(open.open_order);
        open.states
            .iter()
            .for_each(|state| state.begin_at(state.last.load(Relaxed)));
        for member in &self.members {
            member.offset.store(0, Relaxed);
            member.floor.store(0, Relaxed);
        }
        self.has_offsets.store(false, Relaxed);
        if open.is_direct {
            self.direct_reader.set_to_current();
        }
        // Counters that run on their own are not running for this set until their baselines have been read.
        if matches!(open.source, Some(Source::Kernel(_))) {
            self.state.set(seen.next_run());
        }
        Ok(Some(seen.next_run()))
    }

    #[inline(never)]
    fn enable_others(&self, run: RunState) -> Hot {
        self.start_timer();
        match &self.open.source {
            Some(Source::Other(counters)) => {
                let begun = counters.start().and_then(|()| {
                    self.open.with_words(|words| {
                        self.open.peek(words)?;
                        self.open
                            .states
                            .iter()
                            .zip(&*words)
                            .for_each(|(state, &word)| CounterState::begin_at(state, word));
                        Ok(())
                    })
                });
                self.state.set(run);
                begun
            }
            _ => self
                .open
                .counters()
                .map_or(Ok(()), |counters| counters.start()),
        }
    }

    /// The start failed, or a stop overtook it and may have come before the counters were enabled.
    #[cold]
    fn abandon_run(&self, run: RunState, outcome: Hot) -> Hot<Started> {
        self.open.needs_reopen.store(true, Relaxed);
        if !self.is_running() || self.state.get() == run {
            let _ = self.open.counters().map(|counters| counters.stop());
        }
        if self.state.claim(run) {
            self.end_bookkeeping();
            self.open
                .states
                .iter()
                .for_each(|state| state.begin_at(state.last.load(Relaxed)));
            self.state.set(run.with(Phase::Stopped));
        }
        match outcome {
            Err(fault) if fault.code == PAPI_ECLOST => Ok(Started::NeedsCounters),
            _ => outcome.map(|()| Started::Yes),
        }
    }

    /// The shortest way to the end of counting, for a plain set. [`Self::stop_after`] must follow.
    #[inline(always)]
    pub fn switch_off(&self) -> SwitchedOff {
        let seen = self.state.get();
        let group = self
            .open
            .plain_group()
            .filter(|_| seen.phase() == Phase::Running);
        match group.map(PlainGroup::disable) {
            Some(Ok(())) => SwitchedOff(seen),
            _ => SwitchedOff::default(),
        }
    }

    pub fn stop(&self, values: &mut [i64]) -> Hot {
        self.stop_after(SwitchedOff::default(), |_| values)
    }

    /// Stops the set. `values` is asked for once the counters are off.
    #[inline(always)]
    pub fn stop_after<'a>(
        &self,
        off: SwitchedOff,
        values: impl FnOnce(usize) -> &'a mut [i64],
    ) -> Hot {
        loop {
            let seen = self.state.get();
            if seen.phase() != Phase::Running {
                return Err(self.component().err().unwrap_or(&NOT_RUNNING));
            }
            let disabled = match self.open.plain_group() {
                _ if off.0 == seen => Ok(()),
                Some(group) => group.disable(),
                None => self
                    .open
                    .counters()
                    .map_or(Ok(()), |counters| counters.stop()),
            };
            if self.state.claim(seen) {
                return self.finish_run(seen, disabled, values(self.members.len()));
            }
        }
    }

    #[inline(always)]
    fn finish_run(&self, run: RunState, disabled: Hot, values: &mut [i64]) -> Hot {
        self.end_bookkeeping();
        let group = self
            .open
            .plain_group()
            .filter(|_| !self.has_offsets.load(Relaxed));
        let finished = disabled.and_then(|()| match group {
            Some(group) => {
                let mut buffer = group_buffer();
                let words = group.read(&mut buffer)?;
                self.open.store_last(words);
                for ((state, &word), value) in self.open.states.iter().zip(words).zip(&mut *values)
                {
                    *value = state.since_baseline(word) as i64;
                }
                Ok(())
            }
            None => self.keep_last_words(),
        });
        if finished.is_err() {
            self.open.needs_reopen.store(true, Relaxed);
            self.state.set(run.with(Phase::Lost));
            return finished;
        }
        self.state.set(run.with(Phase::Stopped));
        if group.is_some() {
            Ok(())
        } else {
            self.read(values)
        }
    }

    #[inline(never)]
    fn keep_last_words(&self) -> Hot {
        self.open.with_words(|words| {
            self.open
                .counters()
                .map_or(Ok(()), |counters| counters.read(words))?;
            self.open.store_last(words);
            self.warn_of_unmeasured(words);
            Ok(())
        })
    }

    /// Undoes what [`Self::prepare_run`] told others about the run.
    pub(super) fn end_bookkeeping(&self) {
        self.direct_reader.clear();
        if let Some(owner) = &self.owner {
            owner.ended_run(self.open.open_order);
            self.end_overflow(owner);
        }
    }
}
