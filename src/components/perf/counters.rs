//! Running and reading the kernel's counters. Nothing here locks or allocates.

use std::mem::MaybeUninit;
use std::time::Duration;

use super::plan::{GroupPlan, Inherit, Member};
use crate::abi::{PAPI_ECLOST, PAPI_ECNFLCT, PAPI_ESYS};
use crate::components::Counters;
use crate::error::{Fault, Hot};
use crate::sys::lock::{PATIENCE, retry_within};
use crate::sys::perf::{Counter, Errno, UserPage, task_has_exited};
use crate::sys::thread::Tid;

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

pub struct KernelCounters {
    pub(super) groups: Vec<Group>,
    pub(super) triggers: Vec<Trigger>,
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
        self.plan.times.is_none()
            && self
                .plan
                .members
                .iter()
                .any(|member| member.spec.is_scarce())
    }

    /// What follows the group's size: two times if it is multiplexed, then its counts.
    #[inline(always)]
    pub fn read<'a>(&self, buffer: &'a mut GroupBuffer) -> Hot<&'a [u64]> {
        let size = self.plan.members.len();
        let expected = size + if self.plan.times.is_some() { 2 } else { 0 };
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

    fn add_to(&self, words: &mut [u64]) -> Hot {
        let mut add = |word: usize, amount: u64| {
            if let Some(total) = words.get_mut(word) {
                *total = total.wrapping_add(amount);
            }
        };
        let mut buffer = group_buffer();
        let mut counts = self.read(&mut buffer)?;
        if let (Some(times), [enabled, running, rest @ ..]) = (self.plan.times, counts) {
            add(times.word, if times.reports_enabled { *enabled } else { 0 });
            add(times.word + 1, *running);
            counts = rest;
        }
        for (member, &count) in self.plan.members.iter().zip(counts) {
            add(member.word, count);
        }
        Ok(())
    }

    /// An inherited group cannot be read while a task is half-way through gaining or losing its copy.
    fn add_to_when_settled(&self, words: &mut [u64]) -> Hot {
        let attempt = || Some(self.add_to(words)).filter(|outcome| *outcome != Err(&UNSETTLED));
        retry_within(PATIENCE, attempt).unwrap_or(Err(&UNSETTLED))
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
        (in_order && group.plan.times.is_none()).then_some(group)
    }

    pub fn is_pinned_to_hardware(&self) -> bool {
        self.groups.iter().any(Group::is_pinned_to_hardware)
    }

    /// A page for each word, if the opening thread can read them all from user space. A page keeps its event alive.
    pub fn map_pages(&self) -> Option<Vec<UserPage>> {
        let group = self.sole_group().filter(|group| {
            group
                .plan
                .members
                .iter()
                .all(|member| member.spec.user_read)
        })?;
        group
            .counters()
            .map(|(_, counter)| counter.page())
            .collect()
    }

    /// Fails if a pinned group did not get its counters.
    pub fn check_scheduled(&self) -> Hot {
        let mut pinned = self
            .groups
            .iter()
            .filter(|group| group.is_pinned_to_hardware());
        pinned.try_for_each(|group| group.add_to_when_settled(&mut []))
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

    /// Triggers come last, so that a count has always reached the threshold that its trigger reports.
    fn switches(&self) -> impl Iterator<Item = &Counter> {
        let leaders = self.groups.iter().map(|group| &group.leader);
        leaders.chain(self.triggers.iter().map(|trigger| &trigger.counter))
    }
}

impl Counters for KernelCounters {
    fn read(&self, words: &mut [u64]) -> Hot {
        self.groups
            .iter()
            .try_for_each(|group| group.add_to_when_settled(words))
    }

    fn start(&self) -> Hot {
        if self.attached.is_some_and(task_has_exited) {
            return Err(&TARGET_EXITED);
        }
        if self.from_exec {
            return Ok(());
        }
        self.stretch_periods(1);
        self.switches()
            .try_for_each(Counter::enable)
            .map_err(|_| &CLOSED)
    }

    fn stop(&self) -> Hot {
        let failures = self
            .switches()
            .filter(|counter| counter.disable().is_err())
            .count();
        if failures == 0 { Ok(()) } else { Err(&CLOSED) }
    }

    fn stretch_periods(&self, factor: u64) {
        for (member, counter) in self.sampled() {
            // A closed descriptor shows at the next read.
            let _ = counter.set_period(
                member
                    .spec
                    .period
                    .saturating_mul(factor)
                    .min(i64::MAX as u64),
            );
        }
    }

    fn least_overflow_interval(&self) -> Duration {
        self.least_overflow_interval
    }

    fn follows_opener(&self) -> bool {
        self.own_thread
    }
}
