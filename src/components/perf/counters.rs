//! Running and reading the kernel's counters. Nothing here locks or allocates.

use std::collections::BTreeSet;
use std::mem::MaybeUninit;
use std::time::Duration;

use super::lease::{Rival, Tenant};
use super::pages::{MAX_GROUPS, Pages};
use super::places::Inherit;
use super::plan::{GroupPlan, Member, Schedule};
use crate::abi::{PAPI_ECLOST, PAPI_ECNFLCT, PAPI_ESYS};
use crate::components::Counters;
use crate::error::{Fault, Hot};
use crate::sys::lock::{PATIENCE, retry_within};
use crate::sys::perf::{Counter, Errno, UserPage, task_has_exited};
use crate::sys::thread::{OnThread, Tid};

/// The most counters in one kernel group.
pub const MAX_GROUP: usize = 256;

/// Room for a group's read: its size, two times and the counts, and one word that only a foreign file would fill.
pub type GroupBuffer = [MaybeUninit<u64>; MAX_GROUP + 4];
pub const fn group_buffer() -> GroupBuffer {
    [const { MaybeUninit::uninit() }; MAX_GROUP + 4]
}

pub static OUT_OF_COUNTERS: Fault = Fault::new(
    PAPI_ECNFLCT,
    c"The CPU is out of counters: another event set, another tool or the NMI watchdog holds some. Count fewer events, use PAPI_set_multiplex, or free one with `sysctl kernel.nmi_watchdog=0`.",
);
static CLOSED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The program closed a descriptor of this event set, so its counts are lost. Stop the set and start it again.",
);
static TARGET_EXITED: Fault = Fault::new(
    PAPI_ESYS,
    c"The thread or process that this event set is attached to has exited. Detach the set, or attach it to another.",
);
static UNSETTLED: Fault = Fault::new(
    PAPI_ESYS,
    c"The kernel cannot total the counts while the counted tasks keep starting and exiting. Try again.",
);

pub(super) struct Group {
    pub plan: GroupPlan,
    pub leader: Counter,
    pub siblings: Vec<Counter>,
}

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
}

impl Group {
    fn counters(&self) -> impl Iterator<Item = (&Member, &Counter)> {
        self.plan
            .members
            .iter()
            .zip(std::iter::once(&self.leader).chain(&self.siblings))
    }

    /// Whether it holds scarce counters for as long as it is enabled.
    pub fn is_pinned_to_hardware(&self) -> bool {
        !self.plan.is_multiplexed()
            && self
                .plan
                .members
                .iter()
                .any(|member| member.spec.is_scarce())
    }

    /// What follows the group's size: its two times unless it is simply pinned, then its counts.
    #[inline(always)]
    pub fn read<'a>(&self, buffer: &'a mut GroupBuffer) -> Hot<&'a [u64]> {
        let size = self.plan.members.len();
        let expected = size
            + if matches!(self.plan.schedule, Schedule::Pinned) {
                0
            } else {
                2
            };
        match self.leader.read(buffer) {
            Ok([found, rest @ ..]) if *found == size as u64 && rest.len() == expected => Ok(rest),
            outcome => Err(self.read_fault(outcome.map(<[u64]>::len))),
        }
    }

    #[cold]
    fn read_fault(&self, words: Result<usize, Errno>) -> &'static Fault {
        match words {
            Ok(0) if self.leader.is_intact() => &OUT_OF_COUNTERS,
            Err(libc::ECHILD) => &UNSETTLED,
            _ => &CLOSED,
        }
    }

    pub fn add_to(&self, words: &mut [u64]) -> Hot {
        if self.plan.reads_singly {
            return self.add_singly_to(words);
        }
        let mut buffer = group_buffer();
        let read = self.read(&mut buffer)?;
        let (times, counts) = read.split_at(read.len() - self.plan.members.len());
        if let &[enabled, running] = times {
            self.add_times(words, enabled, running);
        }
        for (member, &count) in self.plan.members.iter().zip(counts) {
            add(words, member.word, count);
            let further = self.plan.further_words.iter();
            for &(_, word) in further.filter(|&&(own, _)| own == member.word) {
                add(words, word, count);
            }
        }
        Ok(())
    }

    #[cold]
    fn add_singly_to(&self, words: &mut [u64]) -> Hot {
        for (index, (member, counter)) in self.counters().enumerate() {
            let read = counter.read_with_times().map_err(|_| &CLOSED)?;
            let [count, enabled, running] = read.ok_or_else(|| self.read_fault(Ok(0)))?;
            add(words, member.word, count);
            if index == 0 {
                self.add_times(words, enabled, running);
            }
        }
        Ok(())
    }

    fn add_times(&self, words: &mut [u64], enabled: u64, running: u64) {
        match &self.plan.schedule {
            Schedule::Pinned => {}
            &Schedule::Multiplexed {
                word,
                reports_enabled,
            } => {
                for &(word, reports_enabled) in [(word, reports_enabled)]
                    .iter()
                    .chain(&self.plan.further_times)
                {
                    add(words, word, if reports_enabled { enabled } else { 0 });
                    add(words, word + 1, running);
                }
            }
            Schedule::Clock { words: timed } => {
                timed.iter().for_each(|&word| add(words, word, running))
            }
        }
    }

    /// An inherited group cannot be read while a task is half-way through gaining or losing its copy.
    fn add_to_when_settled(&self, words: &mut [u64]) -> Hot {
        let attempt = || Some(self.add_to(words)).filter(|outcome| *outcome != Err(&UNSETTLED));
        retry_within(PATIENCE, attempt).unwrap_or(Err(&UNSETTLED))
    }
}

fn add(words: &mut [u64], word: usize, amount: u64) {
    if let Some(total) = words.get_mut(word) {
        *total = total.wrapping_add(amount);
    }
}

/// Counters that are one pinned group with the words in order, and have no overflow or target to look after.
#[derive(Clone, Copy)]
pub struct PlainGroup<'a>(&'a Group);

impl PlainGroup<'_> {
    #[inline(always)]
    pub fn enable(self) -> Hot {
        self.0.leader.enable().map_err(|_| &CLOSED)
    }

    #[inline(always)]
    pub fn disable(self) -> Hot {
        self.0.leader.disable().map_err(|_| &CLOSED)
    }

    #[inline(always)]
    pub fn read(self, buffer: &mut GroupBuffer) -> Hot<&[u64]> {
        self.0.read(buffer)
    }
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
            group.add_to_when_settled(if group.plan.is_task_clock() {
                &mut clock
            } else {
                words
            })?;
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
        self.switches(false)
            .try_for_each(Counter::enable)
            .map_err(|_| &CLOSED)
    }

    fn stop(&self) -> Hot {
        let failures = self
            .switches(true)
            .filter(|counter| counter.disable().is_err())
            .count();
        self.rival.iter().for_each(Rival::end);
        if failures == 0 { Ok(()) } else { Err(&CLOSED) }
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

    fn follows_opener(&self) -> bool {
        self.own_thread
    }
}
