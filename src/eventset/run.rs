//! Starting and stopping a set. No call here locks, allocates or panics.
//!
//! Whatever runs between enabling the counters and disabling them lands in the caller's counts, so bookkeeping comes
//! before the one and after the other. A set with a lease leaves its counters on, and reads them at those two points.

use std::sync::atomic::Ordering::Relaxed;

use super::open_counters::FEW_WORDS;
use super::set::{EventSet, IS_RUNNING};
use super::state::{Phase, RunState};
use super::threads::Thread;
use super::values::Effect;
use crate::abi::{PAPI_ECLOST, PAPI_EINVAL, PAPI_ENOTRUN};

use crate::components::perf::PlainGroup;
use crate::components::perf::lease::{self, Tenant};
use crate::error::{Fault, Hot};
use crate::sys::mask::Signals;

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
        match self.open.plain_group() {
            Some(group) => self.finish_start(run, group.enable(self.open.note_start())),
            None => self.start_others(run),
        }
    }

    #[inline(always)]
    fn finish_start(&self, run: RunState, enabled: Hot) -> Hot<Started> {
        match enabled.and_then(|()| self.open.check_scheduled()) {
            Ok(()) => {
                self.state.set(run);
                Ok(Started::Yes)
            }
            Err(fault) => self.abandon_run(run, fault),
        }
    }

    #[inline(never)]
    fn start_others(&self, run: RunState) -> Hot<Started> {
        // Signals are paced only once the set runs, and with a tiny threshold it would never get that far.
        let mask = self
            .open
            .has_overflow
            .then(|| Signals::ASYNCHRONOUS.block());
        let started = self.finish_start(run, self.enable_others());
        mask.inspect(|mask| mask.restore());
        started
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
        if self.read_leased(&mut words).is_err() {
            self.end_bookkeeping();
            self.discard_counters();
            self.state.set(seen);
            return None;
        }
        self.open.begin_at(&words);
        Some(())
    }

    #[inline(always)]
    fn read_leased(&self, words: &mut [u64]) -> Hot {
        self.open.read(words)?;
        self.open.check_untouched()?;
        self.open.check_still_on()
    }

    /// Turns the counters off, and has the next start open new ones.
    #[cold]
    pub(super) fn discard_counters(&self) {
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
        if self.is_running() {
            return self.check_stopped_or_abandoned().map(|()| None);
        }
        self.component()?;
        self.check_may_block()?;
        if self.members.is_empty() {
            return Err(&NO_EVENTS);
        }
        let open = &self.open;
        let usable = open.opener.is_current().is_some()
            && !open.needs_reopen.load(Relaxed)
            && !open.tripwire.is_tripped();
        let Some(owner) = (self.owner.as_ref())
            .filter(|owner| usable && owner.is_caller() && !owner.would_evict(open.open_order))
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

    fn enable_others(&self) -> Hot {
        self.start_timer();
        let started = self
            .open
            .counters()
            .map_or(Ok(()), |counters| counters.start());
        // Counters that run on their own are not running for this set until their baselines have been read.
        match self.open.kernel() {
            Some(kernel) if !kernel.begins_after_start() => started,
            _ => started.and_then(|()| self.open.begin_now()),
        }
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

    /// The start failed.
    #[cold]
    fn abandon_run(&self, run: RunState, fault: &'static Fault) -> Hot<Started> {
        self.discard_counters();
        self.end_bookkeeping();
        self.open.begin_at_last();
        self.state.set(run.with(Phase::Stopped));
        if fault.code == PAPI_ECLOST {
            Ok(Started::NeedsCounters)
        } else {
            Err(fault)
        }
    }

    /// The shortest way to the end of counting, for a plain set whose page shows it counting.
    /// [`Self::stop_after`] must follow.
    #[inline(always)]
    pub fn switch_off(&self) -> SwitchedOff {
        let seen = self.state.get();
        let group = (seen.is(Phase::Running, false) && self.open.first_page.is_scheduled())
            .then(|| self.open.plain_group())
            .flatten();
        match group
            .inspect(|_| self.switched_off.set(seen))
            .map(PlainGroup::disable)
        {
            Some(Ok(())) => SwitchedOff(seen),
            _ => SwitchedOff::default(),
        }
    }

    /// For the library's own ends, so it makes no more overflow calls.
    pub(super) fn stop(&self, values: &mut [i64]) -> Hot {
        self.owner.iter().for_each(|owner| self.end_overflow(owner));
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
                    let was_on = self.check_on_until_now(seen);
                    let disabled = self.disable().and(was_on);
                    if self.open.has_overflow {
                        self.make_overdue_calls();
                    }
                    disabled
                };
                if self.state.claim(seen, Phase::Stopping) {
                    return self.finish_run(seen, disabled, values(self.members.len()));
                }
            } else {
                return Err(self.component().err().unwrap_or(&NOT_RUNNING));
            }
        }
    }

    /// Fails if the run's counters are off, unless another stop of the same run has turned them off.
    #[inline(always)]
    fn check_on_until_now(&self, run: RunState) -> Hot {
        match self.open.check_still_on() {
            Err(fault) if self.switched_off.get() != run => return Err(fault),
            _ => self.switched_off.set(run),
        }
        Ok(())
    }

    #[inline(always)]
    fn finish_leased_run(&self, run: RunState, values: &mut [i64]) -> Hot {
        if self.has_offsets.load(Relaxed)
            || self.open.end_at_pages(values).is_none()
            || self.open.tripwire.is_tripped()
        {
            return self.finish_leased_run_by_words(run, values);
        }
        self.end_leased_run(run)
    }

    #[inline(never)]
    fn finish_leased_run_by_words(&self, run: RunState, values: &mut [i64]) -> Hot {
        let mut words = [0; FEW_WORDS];
        if let Err(fault) = self.read_leased(&mut words) {
            self.end_bookkeeping();
            self.lose_run(run);
            return Err(fault);
        }
        self.open.store_last(&words);
        if self.has_only_sums() {
            self.add_up(&words, values);
            return self.end_leased_run(run);
        }
        self.end_leased_run(run)
            .and_then(|()| self.read_stopped(values))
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
        let finished = disabled
            .and(self.open.check_untouched())
            .and_then(|()| match group {
                Some(group) => self.read_last_of_plain(group, values),
                None => self.open.read_last(),
            });
        finished.inspect_err(|_| self.lose_run(run))?;
        self.state.set(run.with(Phase::Stopped));
        if group.is_some() {
            return Ok(());
        }
        self.warn_of_unmeasured();
        self.read_stopped(values)
    }

    /// Apart, so that its buffer is not on the stack under the general way.
    #[inline(never)]
    fn read_last_of_plain(&self, group: PlainGroup, values: &mut [i64]) -> Hot {
        group.read(|words| {
            self.open.store_last(words);
            for ((state, &word), value) in self.open.states.iter().zip(words).zip(&mut *values) {
                *value = state.since_baseline(word) as i64;
            }
        })
    }

    fn read_stopped(&self, values: &mut [i64]) -> Hot {
        self.report(Effect::Keep, |index, count| {
            if let Some(value) = values.get_mut(index) {
                *value = count;
            }
        })
    }

    #[cold]
    #[inline(never)]
    fn lose_run(&self, run: RunState) {
        self.discard_counters();
        self.state.set(run.with(Phase::Lost));
    }
}
