//! Starting and stopping a set. No call here locks, allocates or panics.
//!
//! Whatever runs between enabling the counters and disabling them lands in the caller's counts, so bookkeeping comes
//! before the one and after the other. A set with a lease leaves its counters on, and reads them at those two points.

use std::sync::atomic::Ordering::Relaxed;

use super::open_counters::FEW_WORDS;
use super::set::{EventSet, IS_RUNNING};
use super::state::{Phase, RunState};
use super::threads::Thread;
use crate::abi::{PAPI_ECLOST, PAPI_EINVAL, PAPI_ENOTRUN};

use crate::components::perf::lease::{self, Tenant};
use crate::components::perf::{PlainGroup, group_buffer};
use crate::error::{Fault, Hot};

pub static NOT_RUNNING: Fault = Fault::new(
    PAPI_ENOTRUN,
    c"The event set is not running. A forked child does not inherit a run: it starts the set for itself.",
);
static NO_EVENTS: Fault = Fault::new(
    PAPI_EINVAL,
    c"The event set has no events: add one before starting it.",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Started {
    Yes,
    /// The counters are closed, untrustworthy or another thread's. `eventset::start` sees to that.
    NeedsCounters,
}

/// The run whose counters are off already. The default is none.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct SwitchedOff(RunState);

impl EventSet {
    #[inline(always)]
    pub fn try_start(&self) -> Hot<Started> {
        let seen = self.state.get();
        if seen.is(Phase::Stopped, true) && self.start_on_lease(seen).is_some() {
            return Ok(Started::Yes);
        }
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

    /// Starts a set whose counters are still on. If it declines, the set is as it was.
    #[inline(always)]
    fn start_on_lease(&self, seen: RunState) -> Option<()> {
        let (tenant, owner) = (self.open.tenant()?, self.owner.as_ref()?);
        let here = self.open.opener.is_current()?;
        self.state.claim(seen, Phase::Starting).then_some(())?;
        if !tenant.resume() {
            self.state.set(seen);
            return None;
        }
        self.begin_bookkeeping(owner);
        if self.open.begin_at_pages(here).is_none() {
            self.begin_at_words(seen)?;
        }
        self.offer_direct_reads();
        self.state.set(seen.next_run());
        Some(())
    }

    /// Declines if somebody with a better right took the counters while the set was stopped.
    #[inline(never)]
    fn begin_at_words(&self, seen: RunState) -> Option<()> {
        let mut words = [0; FEW_WORDS];
        if self.open.read(&mut words).is_err() {
            self.end_bookkeeping();
            self.discard_counters();
            self.state.set(seen);
            return None;
        }
        self.open.begin_at(&words);
        Some(())
    }

    /// Turns the counters off, and has the next start open new ones.
    #[cold]
    fn discard_counters(&self) {
        self.open.needs_reopen.store(true, Relaxed);
        self.open.tenant().inspect(|tenant| tenant.release());
        let _ = self.disable();
    }

    #[inline(always)]
    fn offer_direct_reads(&self) {
        if let Some(loan) = &self.open.direct {
            loan.offer();
        }
    }

    /// Everything that can be done before the counters are enabled.
    #[inline(never)]
    fn prepare_run(&self) -> Hot<Option<RunState>> {
        let seen = self.state.get();
        self.check_stopped()?;
        self.component()?;
        self.check_may_block()?;
        if self.members.is_empty() {
            return Err(&NO_EVENTS);
        }
        let open = &self.open;
        let usable = open.opener.is_current().is_some() && !open.needs_reopen.load(Relaxed);
        let Some(owner) =
            (self.owner.as_ref()).filter(|owner| usable && !owner.would_evict(open.open_order))
        else {
            return Ok(None);
        };
        if !self.state.claim(seen, Phase::Starting) {
            return Err(&IS_RUNNING);
        }
        if open.open_order != 0 {
            lease::give_way();
        }
        // Under a lease the counters ran on after the last stop.
        if seen.is_leased() && open.read_last().is_err() {
            self.discard_counters();
            self.state.set(seen.leased(false));
            return Ok(None);
        }
        if let Err(fault) = self.begin_overflow(owner) {
            self.state.set(seen);
            return Err(fault);
        }
        self.begin_bookkeeping(owner);
        open.begin_at_last();
        self.offer_direct_reads();
        let may_lease = open.states.len() <= FEW_WORDS && !open.has_overflow;
        let run = seen
            .next_run()
            .leased(may_lease && open.tenant().is_some_and(Tenant::earn));
        // Counters that run on their own are not running for this set until their baselines have been read.
        if open.kernel().is_some() {
            self.state.set(run);
        }
        Ok(Some(run))
    }

    #[inline(always)]
    fn begin_bookkeeping(&self, owner: &Thread) {
        owner.began_run(self.open.open_order);
        if self.has_offsets.load(Relaxed) || !self.open.layout.multiplex_groups.is_empty() {
            for member in &self.members {
                member.offset.store(0, Relaxed);
                member.floor.store(0, Relaxed);
            }
            self.has_offsets.store(false, Relaxed);
        }
    }

    /// Undoes what the start told others about the run.
    #[inline(always)]
    pub(super) fn end_bookkeeping(&self) {
        if let Some(loan) = &self.open.direct {
            loan.withdraw();
        }
        if let Some(owner) = &self.owner {
            owner.ended_run(self.open.open_order);
            self.end_overflow(owner);
        }
    }

    #[inline(never)]
    fn enable_others(&self, run: RunState) -> Hot {
        self.start_timer();
        let started = self
            .open
            .counters()
            .map_or(Ok(()), |counters| counters.start());
        if self
            .open
            .kernel()
            .is_some_and(|kernel| !kernel.begins_after_start())
        {
            return started;
        }
        let begun = started.and_then(|()| self.open.begin_now());
        self.state.set(run);
        begun
    }

    #[inline(always)]
    fn disable(&self) -> Hot {
        match self.open.plain_group() {
            Some(group) => group.disable(),
            None => self
                .open
                .counters()
                .map_or(Ok(()), |counters| counters.stop()),
        }
    }

    /// The start failed, or a stop overtook it and may have come before the counters were enabled.
    #[cold]
    fn abandon_run(&self, run: RunState, outcome: Hot) -> Hot<Started> {
        self.open.needs_reopen.store(true, Relaxed);
        if !self.is_running() || self.state.get() == run {
            self.discard_counters();
        }
        if self.state.claim(run, Phase::Stopping) {
            self.end_bookkeeping();
            self.open.begin_at_last();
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
        let group = seen
            .is(Phase::Running, false)
            .then(|| self.open.plain_group())
            .flatten();
        match group.map(PlainGroup::disable) {
            Some(Ok(())) => SwitchedOff(seen),
            _ => SwitchedOff::default(),
        }
    }

    pub fn stop(&self, values: &mut [i64]) -> Hot {
        self.stop_after(SwitchedOff::default(), |_| values)
    }

    /// Stops the set. `values` is asked for once the counting has ended.
    #[inline(always)]
    pub fn stop_after<'a>(
        &self,
        off: SwitchedOff,
        values: impl FnOnce(usize) -> &'a mut [i64],
    ) -> Hot {
        loop {
            let seen = self.state.get();
            if seen.is(Phase::Running, true) {
                if self.state.claim(seen, Phase::Stopping) {
                    return self.finish_leased_run(seen, values(self.members.len()));
                }
            } else if seen.phase() == Phase::Running {
                let disabled = if off.0 == seen {
                    Ok(())
                } else {
                    self.check_may_block()?;
                    self.disable()
                };
                if self.state.claim(seen, Phase::Stopping) {
                    return self.finish_run(seen, disabled, values(self.members.len()));
                }
            } else {
                return Err(self.component().err().unwrap_or(&NOT_RUNNING));
            }
        }
    }

    #[inline(always)]
    fn finish_leased_run(&self, run: RunState, values: &mut [i64]) -> Hot {
        if self.has_offsets.load(Relaxed) || self.open.end_at_pages(values).is_none() {
            return self.finish_leased_run_by_words(run, values);
        }
        self.end_leased_run(run)
    }

    #[inline(never)]
    fn finish_leased_run_by_words(&self, run: RunState, values: &mut [i64]) -> Hot {
        let mut words = [0; FEW_WORDS];
        if let Err(fault) = self.open.read(&mut words) {
            self.end_bookkeeping();
            self.lose_run(run);
            return Err(fault);
        }
        self.open.store_last(&words);
        if self.has_only_sums() {
            self.add_up(&words, values);
            return self.end_leased_run(run);
        }
        self.end_leased_run(run).and_then(|()| self.read(values))
    }

    #[inline(always)]
    fn end_leased_run(&self, run: RunState) -> Hot {
        self.end_bookkeeping();
        if !self.open.tenant().is_some_and(Tenant::pause) {
            self.disable_after_lease(run)?;
        }
        self.state.set(run.with(Phase::Stopped));
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn disable_after_lease(&self, run: RunState) -> Hot {
        self.disable().inspect_err(|_| self.lose_run(run))
    }

    #[inline(never)]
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
            None => self.open.read_last(),
        });
        finished.inspect_err(|_| self.lose_run(run))?;
        self.state.set(run.with(Phase::Stopped));
        if group.is_some() {
            return Ok(());
        }
        self.warn_of_unmeasured();
        self.read(values)
    }

    #[cold]
    #[inline(never)]
    fn lose_run(&self, run: RunState) {
        self.discard_counters();
        self.state.set(run.with(Phase::Lost));
    }
}
