//! Reading all of a set's counters from user space, on the thread that they count.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::sys::perf::UserPage;
use crate::sys::thread::OnThread;

/// One group for each kind of core.
pub const MAX_GROUPS: usize = 4;

/// A counter's page, and the word that its count goes to.
pub type WordPage = (usize, UserPage);

/// The pages of one group, or on a hybrid CPU of one group for each kind of core.
///
/// Only the present kind's group is on counters, and the others' pages hold their counts. A page does not show whether
/// its group was evicted while the thread was on that kind of core: only a system call does. So the pages serve until
/// the thread has been on another kind, and again after one such call.
#[derive(Clone)]
pub struct Pages(Arc<Shared>);

struct Shared {
    groups: Vec<Vec<WordPage>>,
    /// The groups' leaders, if there are several.
    leaders: Vec<UserPage>,
    /// The [`Residence`] at the last system call.
    checked: AtomicU64,
}

/// Stays the same for as long as the thread stays on one kind of core.
#[derive(Clone, Copy)]
pub struct Residence(u64);

impl Residence {
    #[inline(always)]
    fn new(kind: usize, leader: &UserPage) -> Self {
        Self(
            leader
                .time_off_counters()
                .wrapping_mul(MAX_GROUPS as u64)
                .wrapping_add(kind as u64),
        )
    }
}

impl Pages {
    /// There are at most [`MAX_GROUPS`], and none is empty.
    pub fn new(groups: Vec<Vec<WordPage>>) -> Self {
        // It stands for "never checked": it matches no residence, and decodes as kind 0.
        let checked = u64::MAX - (MAX_GROUPS as u64 - 1);
        let leaders = groups
            .iter()
            .filter(|_| groups.len() > 1)
            .map(|group| group[0].1.clone())
            .collect();
        Self(Arc::new(Shared {
            groups,
            leaders,
            checked: checked.into(),
        }))
    }

    /// The pages whose counts add up to a word, each with the number of its kind of core.
    pub fn of_word(&self, wanted: usize) -> impl Iterator<Item = (usize, &UserPage)> {
        self.0
            .groups
            .iter()
            .enumerate()
            .flat_map(move |(kind, group)| {
                group
                    .iter()
                    .filter(move |(word, _)| *word == wanted)
                    .map(move |(_, page)| (kind, page))
            })
    }

    pub fn all(&self) -> impl Iterator<Item = &UserPage> {
        self.0.groups.iter().flatten().map(|(_, page)| page)
    }

    pub fn kinds(&self) -> usize {
        self.0.groups.len()
    }

    /// The present kind of core, and its group's leader.
    #[inline(always)]
    fn present(&self) -> Option<(usize, &UserPage)> {
        self.0
            .leaders
            .iter()
            .enumerate()
            .find(|(_, leader)| leader.is_scheduled())
    }

    #[inline(always)]
    pub fn residence(&self) -> Option<Residence> {
        self.present()
            .map(|(kind, leader)| Residence::new(kind, leader))
    }

    /// No group had been evicted at that point.
    #[inline(always)]
    pub fn mark_checked(&self, residence: Residence) {
        self.0.checked.store(residence.0, Relaxed);
    }

    /// After the counters were enabled: whether the pages show that they got onto the hardware.
    #[inline(always)]
    pub fn confirm_start(&self) -> bool {
        match &self.0.groups[..] {
            [group] => group
                .first()
                .is_some_and(|(_, leader)| leader.is_scheduled()),
            _ => self
                .residence()
                .inspect(|&now| self.mark_checked(now))
                .is_some(),
        }
    }

    /// Lets `read` use the pages, given the present kind of core. Declines if only a system call can tell the counts.
    #[inline(always)]
    pub fn on_present_kind(&self, read: impl FnOnce(usize) -> Option<()>) -> Option<()> {
        let checked = self.0.checked.load(Relaxed);
        let present = checked as usize % MAX_GROUPS;
        let watched = self
            .0
            .leaders
            .get(present)
            .map(|leader| (leader, leader.sequence()));
        if watched.is_some_and(|(leader, _)| {
            !leader.is_scheduled() || Residence::new(present, leader).0 != checked
        }) {
            return None;
        }
        read(present)?;
        // Every context switch changes the sequence.
        watched
            .is_none_or(|(leader, sequence)| leader.sequence() == sequence)
            .then_some(())
    }

    /// Adds the counts to the words. After `None`, they are undefined.
    #[inline(always)]
    pub fn read(&self, here: OnThread, words: &mut [u64]) -> Option<()> {
        self.on_present_kind(
            #[inline(always)]
            |present| {
                for (kind, group) in self.0.groups.iter().enumerate() {
                    for (word, page) in group {
                        let count = if kind == present {
                            page.try_read(here)?
                        } else {
                            page.count_while_off()
                        };
                        *words.get_mut(*word)? += count;
                    }
                }
                Some(())
            },
        )
    }
}
