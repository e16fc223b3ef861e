//! The baselines that turn a counter's words into counts.
//!
//! Counters are never reset in the kernel. A reset moves a baseline up to the word just read, so no count is lost,
//! and since words and baselines only rise, a signal handler can reset in the middle of any other call.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::sys::perf::UserPage;
use crate::sys::thread::OnThread;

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

    /// The rise by the counter's page. `None` if that cannot tell, or a reset has overtaken the read.
    #[inline(always)]
    pub fn read_since_baseline(&self, here: OnThread) -> Option<i64> {
        let count = self.page.read_or_negative(here);
        Some(count.wrapping_sub(self.baseline.load(Relaxed) as i64)).filter(|&rise| rise >= 0)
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
