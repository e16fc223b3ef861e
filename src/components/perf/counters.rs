//! Running and reading the kernel's counters. Nothing here locks or allocates.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::group::{CLOSED, Group, OUT_OF_COUNTERS, PlainGroup};
use super::lease::{Rival, Tenant};
use super::pages::{MAX_GROUPS, Pages};
use super::places::Inherit;
use super::plan::{Member, Schedule};
use crate::abi::PAPI_ESYS;
use crate::components::Counters;
use crate::error::{Fault, Hot};
use crate::sys::perf::{Counter, Place, UserPage, switch_across_clones, task_has_exited};
use crate::sys::thread::{OnThread, Tid, current_tid};

static TARGET_EXITED: Fault = Fault::new(
    PAPI_ESYS,
    c"The thread or process that this event set is attached to has exited. Detach the set, or attach it to another.",
);

pub(super) struct Trigger {
    pub member: Member,
    pub counter: Counter,
}

#[derive(Default)]
pub struct KernelCounters {
    /// Present if the set may earn a lease. It comes first, so that the lease ends before the descriptors are closed.
    pub(super) tenant: Option<Tenant>,
    pub(super) rival: Option<Rival>,
    /// Present if the opening thread can read every counter from user space.
    pub(super) pages: Option<Pages>,
    pub(super) groups: Vec<Group>,
    pub(super) triggers: Vec<Trigger>,
    pub(super) clocked_words: BTreeSet<usize>,
    pub(super) inherit: Inherit,
    pub(super) own_thread: bool,
    pub(super) attached: Option<Tid>,
    /// A child's exec enables its copies, so a start leaves the counters off.
    pub(super) from_exec: bool,
    pub(super) least_overflow_interval: Duration,
    /// Between [`Counters::start`] and [`Counters::stop`].
    pub(super) is_on: AtomicBool,
}

impl KernelCounters {
    /// The first group, which is all there is if [`Self::is_plain`].
    #[inline(always)]
    pub fn plain_group(&self) -> Option<PlainGroup<'_>> {
        self.groups.first().map(PlainGroup)
    }

    pub fn is_plain(&self) -> bool {
        self.sole_group().is_some()
            && self.rival.is_none()
            && self.inherit == Inherit::No
            && self.attached.is_none()
            && !self.counts_cpus()
            && self.sampled().next().is_none()
    }

    fn sole_group(&self) -> Option<&Group> {
        let [group] = &self.groups[..] else {
            return None;
        };
        let in_order = group
            .plan
            .members
            .iter()
            .enumerate()
            .all(|(index, member)| member.word == index);
        (in_order && group.plan.schedule == Schedule::Pinned).then_some(group)
    }

    pub fn is_pinned_to_hardware(&self) -> bool {
        self.groups.iter().any(Group::is_pinned_to_hardware)
    }

    /// Whether any counter serves this word. On a CPU of one kind, none serves the events of the other kinds of core.
    pub fn counts(&self, word: usize) -> bool {
        self.groups
            .iter()
            .flat_map(|group| &group.plan.members)
            .any(|member| member.word == word)
    }

    /// Whether the start itself is uneven, so that the counts must begin after it: groups that take turns are enabled
    /// one by one, and a child's copy may have missed the last stop.
    pub fn begins_after_start(&self) -> bool {
        self.inherit != Inherit::No || self.groups.iter().any(|group| group.plan.is_multiplexed())
    }

    /// Prepares reads from user space and restarts without a system call, where the counters allow them.
    pub fn map_pages(&mut self) {
        let page_of = |(member, counter): (&Member, &Counter)| {
            Some((member.word, counter.page().filter(UserPage::allows_reads)?))
        };
        let mut members = self.groups.iter().flat_map(|group| &group.plan.members);
        let is_sampled = self.sampled().next().is_some();
        // The pages of a throttled counter would pass for those of another kind of core.
        let may_map = members.all(|member| member.spec.user_read)
            && self.groups.len() <= if is_sampled { 1 } else { MAX_GROUPS };
        let groups = self
            .groups
            .iter()
            .map(|group| group.counters().map(page_of).collect());
        self.pages = may_map
            .then(|| groups.collect::<Option<_>>())
            .flatten()
            .map(Pages::new);
        let leaders = self.groups.iter().map(|group| group.leader.descriptor());
        self.tenant = (self.pages.is_some() && !is_sampled)
            .then(|| Tenant::new(leaders.collect()))
            .flatten();
    }

    /// A mapped page would keep a closed sibling in its group.
    pub fn unmap_pages(&mut self) {
        (self.tenant, self.pages) = (None, None);
    }

    #[inline(always)]
    pub fn pages(&self) -> Option<&Pages> {
        self.pages.as_ref()
    }

    #[inline(always)]
    pub fn tenant(&self) -> Option<&Tenant> {
        self.tenant.as_ref()
    }

    /// Like [`Counters::read`], on the thread that opened them: from user space if possible.
    #[inline(never)]
    pub fn read_here(&self, here: OnThread, words: &mut [u64]) -> Hot {
        /// A read of the pages fails if the kernel interrupts it.
        const ATTEMPTS: usize = 3;
        let Some(pages) = &self.pages else {
            return self.read(words);
        };
        for _ in 0..ATTEMPTS {
            words.fill(0);
            if pages.read(here, words).is_some() {
                return Ok(());
            }
        }
        words.fill(0);
        let residence = pages.residence();
        self.read(words)?;
        residence.inspect(|&residence| pages.mark_checked(residence));
        Ok(())
    }

    /// Fails if a pinned group did not get its counters.
    pub fn check_scheduled(&self) -> Hot {
        if self.triggers.is_empty() && self.pages.as_ref().is_some_and(Pages::confirm_start) {
            return Ok(());
        }
        let mut pinned = self
            .groups
            .iter()
            .filter(|group| group.is_pinned_to_hardware());
        pinned.try_for_each(|group| group.add_to_when_settled(&mut []))?;
        let mut triggers = self
            .triggers
            .iter()
            .filter(|trigger| trigger.member.spec.is_core());
        match triggers.any(|trigger| trigger.counter.read_with_times() == Ok(None)) {
            true => Err(&OUT_OF_COUNTERS),
            false => Ok(()),
        }
    }

    /// A time that rises from one read by system call to the next, while the counters are on and their task runs.
    #[inline(always)]
    pub fn clock(&self) -> u64 {
        self.groups
            .first()
            .map_or(0, |group| group.clock.load(Relaxed))
    }

    pub fn counts_cpus(&self) -> bool {
        self.groups_of_cpus().next().is_some()
    }

    fn groups_of_cpus(&self) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(|group| group.plan.place.task < 0 && !self.from_exec)
    }

    /// For counters that will never be dropped.
    pub fn close_descriptors(&self) {
        let counting = self
            .groups
            .iter()
            .flat_map(Group::counters)
            .map(|(_, counter)| counter);
        counting
            .chain(self.triggers.iter().map(|trigger| &trigger.counter))
            .for_each(Counter::close);
    }

    /// Calls `switch`, and again as long as a task that inherits the counters may have missed it.
    fn switch_all(&self, switch: impl Fn() -> Hot) -> Hot {
        if self.inherit == Inherit::No || self.from_exec {
            return switch();
        }
        let process = self.attached.unwrap_or_else(|| std::process::id() as Tid);
        let probes = [true, false].map(|is_core| {
            let mut members = self.groups.iter().flat_map(|group| &group.plan.members);
            let member = members.find(|member| member.spec.is_core() == is_core)?;
            let mut probe = member.spec.attributes(Inherit::No);
            probe.set_disabled(1);
            Some(probe)
        });
        switch_across_clones(process, &probes, switch)
    }

    fn sampled(&self) -> impl Iterator<Item = (&Member, &Counter)> {
        let counting = self
            .groups
            .iter()
            .flat_map(Group::counters)
            .filter(|(member, _)| member.spec.period > 0);
        counting.chain(
            self.triggers
                .iter()
                .map(|trigger| (&trigger.member, &trigger.counter)),
        )
    }

    /// The counters to enable and disable, in order. A clock runs only while the groups that it times do. Triggers
    /// come last, so that a count has always reached the threshold that its trigger reports.
    #[inline(always)]
    fn switches(&self, clocks_first: bool) -> impl Iterator<Item = &Counter> {
        let clocks = self
            .groups
            .partition_point(|group| matches!(group.plan.schedule, Schedule::Clock { .. }));
        let (clocks, others) = self.groups.split_at(clocks);
        let (first, second) = if clocks_first {
            (clocks, others)
        } else {
            (others, clocks)
        };
        let leaders = first.iter().chain(second).map(|group| &group.leader);
        leaders.chain(self.triggers.iter().map(|trigger| &trigger.counter))
    }
}

impl Counters for KernelCounters {
    fn read(&self, words: &mut [u64]) -> Hot {
        let mut clock = [0];
        for group in &self.groups {
            let before = group.clock.load(Relaxed);
            group.add_to_when_settled(if group.plan.is_task_clock() {
                &mut clock
            } else {
                words
            })?;
            // A CPU that has been offline never turns its counters on again.
            if group.plan.place.task < 0
                && group.clock.load(Relaxed) == before
                && self.is_on.load(Relaxed)
            {
                group.check_ticking().or_else(|fault| {
                    if self.is_on.load(Relaxed) {
                        Err(fault)
                    } else {
                        Ok(())
                    }
                })?;
            }
        }
        // A task's groups end one after the other, so a clock may show a little more than one that never waited.
        let least = clock[0].saturating_sub(clock[0] / 200 + 50_000);
        for &word in &self.clocked_words {
            if let Some(enabled) = words.get_mut(word) {
                *enabled = least.max(*enabled);
            }
        }
        Ok(())
    }

    fn start(&self) -> Hot {
        if self.attached.is_some_and(task_has_exited) {
            return Err(&TARGET_EXITED);
        }
        self.rival.iter().for_each(Rival::begin);
        if self.from_exec {
            return Ok(());
        }
        self.stretch_periods(1);
        self.switch_all(|| {
            self.switches(false)
                .try_for_each(Counter::enable)
                .map_err(|_| &CLOSED)
        })?;
        self.is_on.store(true, Relaxed);
        self.groups_of_cpus().try_for_each(Group::check_ticking)
    }

    fn stop(&self) -> Hot {
        self.is_on.store(false, Relaxed);
        let stopped = self.switch_all(|| {
            let failures = self
                .switches(true)
                .filter(|counter| counter.disable().is_err());
            if failures.count() == 0 {
                Ok(())
            } else {
                Err(&CLOSED)
            }
        });
        self.rival.iter().for_each(Rival::end);
        stopped
    }

    fn stretch_periods(&self, factor: u64) {
        for (member, counter) in self.sampled() {
            // A closed descriptor shows at the next read.
            let _ = counter.set_period(member.spec.stretched_period(factor));
        }
    }

    fn least_overflow_interval(&self) -> Duration {
        self.least_overflow_interval
    }

    fn uses_perf(&self) -> bool {
        true
    }

    /// A task's counters show that only to the task itself, since their clock also stands still while it sleeps.
    fn check_still_on(&self, opener: Option<OnThread>) -> Hot {
        if opener.is_some()
            && self
                .pages
                .iter()
                .flat_map(Pages::all)
                .any(UserPage::is_scheduled)
        {
            return Ok(());
        }
        let caller = LazyCell::new(current_tid);
        let is_own = |group: &&Group| match group.plan.place {
            Place::CALLER => opener.is_some(),
            Place { task, cpu } => task > 0 && cpu < 0 && task == *caller,
        };
        let own = self.groups.iter().find(is_own).filter(|_| !self.from_exec);
        own.into_iter()
            .chain(self.groups_of_cpus())
            .try_for_each(Group::check_ticking)
    }

    fn follows_opener(&self) -> bool {
        self.own_thread
    }
}
