//! One kernel group, and its reads. Nothing here locks or allocates.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::plan::{GroupPlan, Member, Schedule};
use crate::abi::{PAPI_ECLOST, PAPI_ECNFLCT, PAPI_ESYS};
use crate::error::{Fault, Hot};
use crate::sys::lock::{PATIENCE, retry_within};
use crate::sys::perf::{Counter, Errno};

/// The most counters in one kernel group.
pub const MAX_GROUP: usize = 256;
/// A group this small is read without the large buffer, which a signal stack may have no room for.
const SMALL_GROUP: usize = 16;
/// What a read has beside the counts: the group's size, two times, and a spare word that shows a reused descriptor.
const OTHER_WORDS: usize = 4;

pub static OUT_OF_COUNTERS: Fault = Fault::new(
    PAPI_ECNFLCT,
    c"The CPU is out of counters: another event set, another tool or the NMI watchdog holds some. Count fewer events, use PAPI_set_multiplex, or free one with `sysctl kernel.nmi_watchdog=0`.",
);
pub(super) static CLOSED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The program closed a descriptor of this event set, so its counts are lost. Stop the set and start it again.",
);
static UNSETTLED: Fault = Fault::new(
    PAPI_ESYS,
    c"The kernel cannot total the counts while the counted tasks keep starting and exiting. Try again.",
);

static SWITCHED_OFF: Fault = Fault::new(
    PAPI_ECLOST,
    c"The event set's counters were switched off during the run: their CPU went offline, or the program called prctl(PR_TASK_PERF_EVENTS_DISABLE). Start the set again.",
);

pub(super) struct Group {
    pub plan: GroupPlan,
    pub leader: Counter,
    pub siblings: Vec<Counter>,
    /// A time that rises for as long as the group is on, as of the last [`Self::add_to`].
    pub clock: AtomicU64,
}

impl Group {
    pub fn counters(&self) -> impl Iterator<Item = (&Member, &Counter)> {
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

    /// Passes the times enabled and running, and the counts, to `take`.
    #[inline(always)]
    fn read(&self, mut take: impl FnMut([u64; 2], &[u64])) -> Hot {
        #[inline(never)]
        fn read_large(group: &Group, take: &mut dyn FnMut([u64; 2], &[u64])) -> Hot {
            group.read_into(&mut [MaybeUninit::uninit(); MAX_GROUP + OTHER_WORDS], take)
        }
        match self.plan.members.len() {
            ..=SMALL_GROUP => self.read_into(
                &mut [MaybeUninit::uninit(); SMALL_GROUP + OTHER_WORDS],
                take,
            ),
            _ => read_large(self, &mut take),
        }
    }

    #[inline(always)]
    fn read_into(
        &self,
        buffer: &mut [MaybeUninit<u64>],
        take: impl FnOnce([u64; 2], &[u64]),
    ) -> Hot {
        let size = self.plan.members.len();
        match self.leader.read(buffer) {
            Ok([found, enabled, running, counts @ ..])
                if *found == size as u64 && counts.len() == size =>
            {
                take([*enabled, *running], counts);
                Ok(())
            }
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
        self.read(|[enabled, running], counts| {
            self.add_times(words, enabled, running);
            for (member, &count) in self.plan.members.iter().zip(counts) {
                add(words, member.word, count);
                let further = self.plan.further_words.iter();
                for &(_, word) in further.filter(|&&(own, _)| own == member.word) {
                    add(words, word, count);
                }
            }
        })
    }

    /// Fails if the group's clock stands still. Call it only while the group's task or CPU is certain to be running.
    pub fn check_ticking(&self) -> Hot {
        // A sibling's clock stops with its leader's, and also if it alone is off.
        let sibling = self.siblings.last().filter(|_| self.plan.place.task == 0);
        let time_of =
            |sibling: &Counter| Ok(sibling.read_with_times().ok().flatten().ok_or(&CLOSED)?[1]);
        let sibling_ticks = sibling.map(|sibling| check_rising(|| time_of(sibling)));
        if sibling_ticks == Some(Ok(())) {
            return Ok(());
        }
        // The leader's read names other causes, such as an eviction.
        check_rising(|| {
            self.add_to_when_settled(&mut [])
                .map(|()| self.clock.load(Relaxed))
        })?;
        sibling_ticks.unwrap_or(Ok(()))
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
        // A group that its CPU dropped as it went offline can be enabled again, but never runs.
        let always_runs = self.plan.place.task < 0 && !self.plan.is_multiplexed();
        self.clock
            .store(if always_runs { running } else { enabled }, Relaxed);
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
    pub fn add_to_when_settled(&self, words: &mut [u64]) -> Hot {
        let attempt = || Some(self.add_to(words)).filter(|outcome| *outcome != Err(&UNSETTLED));
        retry_within(PATIENCE, attempt).unwrap_or(Err(&UNSETTLED))
    }
}

fn check_rising(time: impl Fn() -> Hot<u64>) -> Hot {
    /// The kernel's clock may be coarser than one read.
    const MOST_READS: usize = 32;
    let first = time()?;
    for _ in 0..MOST_READS {
        if time()? != first {
            return Ok(());
        }
    }
    Err(&SWITCHED_OFF)
}

fn add(words: &mut [u64], word: usize, amount: u64) {
    if let Some(total) = words.get_mut(word) {
        *total = total.wrapping_add(amount);
    }
}

/// Counters that are one pinned group with the words in order, and have no overflow or target to look after.
#[derive(Clone, Copy)]
pub struct PlainGroup<'a>(pub(super) &'a Group);

impl PlainGroup<'_> {
    #[inline(always)]
    pub fn enable(self, with_siblings: bool) -> Hot {
        let leader = &self.0.leader;
        if with_siblings {
            leader.enable()
        } else {
            leader.enable_alone()
        }
        .map_err(|_| &CLOSED)
    }

    #[inline(always)]
    pub fn disable(self) -> Hot {
        self.0.leader.disable().map_err(|_| &CLOSED)
    }

    #[inline(always)]
    pub fn read(self, mut take: impl FnMut(&[u64])) -> Hot {
        self.0.read(
            #[inline(always)]
            |[enabled, _], counts| {
                self.0.clock.store(enabled, Relaxed);
                take(counts);
            },
        )
    }
}
