//! A set's open counters, and the baselines that turn their words into counts.
//!
//! Counters are never reset in the kernel. A reset moves a baseline up to the word just read, so no count is lost,
//! and since words and baselines only rise, a signal handler can reset in the middle of any other call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::layout::{Layout, MAX_WORDS};
use crate::components::perf::PlainGroup;
use crate::components::{Counters, Reading, Source};
use crate::error::Hot;
use crate::sys::perf::UserPage;
use crate::sys::signal::CpuTimer;
use crate::sys::thread::{Affinity, OnThread};

/// What is kept for one word. Its thread writes to it as it counts, so it has a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
pub struct CounterState {
    pub page: UserPage,
    /// The word at the last start or reset.
    pub baseline: AtomicU64,
    /// The word at the last start.
    pub origin: AtomicU64,
    /// The word at the last stop.
    pub last: AtomicU64,
    pub is_instant: bool,
}

/// Zero if `from` is the later one, which means that a reset overtook the read.
#[inline(always)]
pub fn rise(from: u64, to: u64) -> u64 {
    (to.wrapping_sub(from) as i64).max(0) as u64
}

impl CounterState {
    #[inline(always)]
    pub fn since_baseline(&self, word: u64) -> u64 {
        rise(self.baseline.load(Relaxed), word)
    }

    /// Moves the baseline up to `word`. Of racing callers, each gets its own share of the rise.
    #[inline(always)]
    pub fn advance(&self, word: u64) -> u64 {
        let raised = self.baseline.fetch_update(Relaxed, Relaxed, |baseline| {
            (rise(baseline, word) > 0).then_some(word)
        });
        raised.map_or(0, |baseline| word.wrapping_sub(baseline))
    }

    #[inline(always)]
    pub fn begin_at(&self, word: u64) {
        self.baseline.store(word, Relaxed);
        self.origin.store(word, Relaxed);
    }
}

#[derive(Default)]
pub struct OpenCounters {
    pub states: Vec<CounterState>,
    pub source: Option<Source>,
    pub layout: Layout,
    pub opener: Affinity,
    /// The counters are one kernel group, and its words are the events' values.
    pub is_plain: bool,
    /// Every word has a page, and the words are the events' values.
    pub is_direct: bool,
    /// The counters cannot be trusted for another run.
    pub needs_reopen: AtomicBool,
    /// Where its pinned hardware counters stand in the order that the kernel serves this thread's in, or 0.
    pub open_order: u64,
    /// Sends the overflow signal for counters that cannot.
    pub timer: Option<CpuTimer>,
}

impl OpenCounters {
    pub fn counters(&self) -> Option<&dyn Counters> {
        self.source.as_ref().map(Source::counters)
    }

    #[inline(always)]
    pub fn plain_group(&self) -> Option<PlainGroup<'_>> {
        match &self.source {
            Some(Source::Kernel(kernel)) if self.is_plain => kernel.plain_group(),
            _ => None,
        }
    }

    /// Makes the states for stopped counters, with every count at zero.
    pub fn settle(&mut self, layout_is_direct: bool) -> Hot {
        let is_instant = |word: usize| {
            self.layout
                .natives
                .get(word)
                .is_some_and(|native| native.reading == Reading::Instant)
        };
        self.states = (0..self.layout.words())
            .map(|word| CounterState {
                is_instant: is_instant(word),
                ..CounterState::default()
            })
            .collect();
        (self.is_plain, self.is_direct) = (false, false);
        let Some(Source::Kernel(kernel)) = &self.source else {
            return Ok(());
        };
        self.is_plain = layout_is_direct && kernel.is_plain() && self.timer.is_none();
        if let Some(pages) = kernel.map_pages() {
            self.is_direct = layout_is_direct;
            self.states
                .iter_mut()
                .zip(pages)
                .for_each(|(state, page)| state.page = page);
        }
        self.with_words(|words| {
            kernel.read(words)?;
            self.store_last(words);
            self.states
                .iter()
                .zip(&*words)
                .for_each(|(state, &word)| state.begin_at(word));
            Ok(())
        })
    }

    /// Lends a zeroed word for each state.
    #[inline(always)]
    pub fn with_words<R>(&self, action: impl FnOnce(&mut [u64]) -> R) -> R {
        const FEW: usize = 16;
        // Apart, so that a small set neither clears nor reserves the large array: it may be on a signal stack.
        #[inline(never)]
        fn with_many<R>(count: usize, action: impl FnOnce(&mut [u64]) -> R) -> R {
            action(&mut [0; MAX_WORDS][..count.min(MAX_WORDS)])
        }
        match self.states.len() {
            count @ ..=FEW => action(&mut [0; FEW][..count]),
            count => with_many(count, action),
        }
    }

    /// The words as they are now, from user space if possible.
    #[inline]
    pub fn read(&self, words: &mut [u64]) -> Hot {
        if self
            .opener
            .is_current()
            .is_some_and(|here| self.read_pages(here, words).is_some())
        {
            return Ok(());
        }
        words.fill(0);
        self.counters()
            .map_or(Ok(()), |counters| counters.read(words))
    }

    /// Like [`Self::read`], for words that the program never sees.
    #[inline]
    pub fn peek(&self, words: &mut [u64]) -> Hot {
        match &self.source {
            Some(Source::Other(counters)) => counters.peek(words),
            _ => self.read(words),
        }
    }

    #[inline]
    fn read_pages(&self, here: OnThread, words: &mut [u64]) -> Option<()> {
        for (state, word) in self.states.iter().zip(words) {
            *word = state.page.read(here)?;
        }
        Some(())
    }

    #[inline(always)]
    pub fn store_last(&self, words: &[u64]) {
        self.states
            .iter()
            .zip(words)
            .for_each(|(state, &word)| state.last.store(word, Relaxed));
    }

    pub fn load_last(&self, words: &mut [u64]) {
        self.states
            .iter()
            .zip(words)
            .for_each(|(state, word)| *word = state.last.load(Relaxed));
    }

    /// Fails if counters that were just enabled did not get onto the hardware.
    #[inline(always)]
    pub fn check_scheduled(&self) -> Hot {
        match (self.states.first(), &self.source) {
            (Some(state), _) if state.page.is_scheduled() => Ok(()),
            (_, Some(Source::Kernel(kernel))) if self.open_order != 0 => kernel.check_scheduled(),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_carries_across_the_top_of_a_word() {
        let state = CounterState::default();
        state.begin_at(u64::MAX - 4);
        assert_eq!(state.since_baseline(5), 10);
        assert_eq!(state.advance(5), 10);
        assert_eq!(state.since_baseline(7), 2);
    }

    #[test]
    fn a_word_read_before_a_reset_counts_nothing_and_moves_nothing() {
        let state = CounterState::default();
        assert_eq!(state.advance(100), 100);
        assert_eq!((state.since_baseline(90), state.advance(90)), (0, 0));
        assert_eq!(state.advance(130), 30);
    }
}
