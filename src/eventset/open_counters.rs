//! A set's open counters, with a baseline for each of their words.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use super::baseline::CounterState;
use super::direct::{Contents, Loan};
use super::layout::{Layout, MAX_WORDS};
use super::sums::Sums;
use crate::abi::PAPI_ECLOST;
use crate::components::perf::lease::Tenant;
use crate::components::perf::{KernelCounters, PlainGroup};
use crate::components::{Counters, Reading, Source};
use crate::error::{Fault, Hot};
use crate::machine::clock;
use crate::sys::perf::{Tripwire, UserPage};

use crate::sys::signal::CpuTimer;
use crate::sys::thread::{Affinity, OnThread};

/// Most sets have no more words than this.
pub const FEW_WORDS: usize = 16;
/// Enough for 16 multiplexed events.
const SOME_WORDS: usize = 48;
/// About 20 µs. To ask the kernel whether the counters are still on would cost a shorter run much of its time.
const SHORT_RUN_CYCLES: i64 = 50_000;

static TOUCHED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The program switched the event set's counters during the run, with prctl(PR_TASK_PERF_EVENTS_ENABLE). Stop the set and start it again.",
);

#[derive(Default)]
pub struct OpenCounters {
    pub states: Arc<[CounterState]>,
    /// Present if the opening thread can read the events' values from the counters' pages.
    pub direct: Option<Loan>,
    pub source: Option<Source>,
    pub layout: Layout,
    pub opener: Affinity,
    /// The counters are one kernel group, and its words are the events' values.
    pub is_plain: bool,
    /// Each state has a page, and its rise is an event's value.
    pub is_direct: bool,
    /// The counters cannot be trusted for another run.
    pub needs_reopen: AtomicBool,
    /// The kernel serves a thread's pinned groups oldest first. This is their place in that order, or 0 if the set has
    /// none on hardware.
    pub open_order: u64,
    /// Some event has overflow or profiling.
    pub has_overflow: bool,
    /// Sends the overflow signal for counters that cannot.
    pub timer: Option<CpuTimer>,
    /// The first state's page, where a start and a stop find it soonest.
    pub first_page: UserPage,
    pub tripwire: Tripwire,
    /// The real cycles at the last start of a plain set without pages.
    pub started_at: AtomicI64,
}

impl OpenCounters {
    pub fn counters(&self) -> Option<&dyn Counters> {
        self.source.as_ref().map(Source::counters)
    }

    #[inline(always)]
    pub fn kernel(&self) -> Option<&KernelCounters> {
        match &self.source {
            Some(Source::Kernel(kernel)) => Some(kernel),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn plain_group(&self) -> Option<PlainGroup<'_>> {
        self.kernel().filter(|_| self.is_plain)?.plain_group()
    }

    #[inline(always)]
    pub fn tenant(&self) -> Option<&Tenant> {
        self.kernel()?.tenant()
    }

    /// Maps the pages of stopped counters and makes their baselines, with every count at zero.
    pub fn map_and_zero(&mut self, handle: c_int, private_key: u64) -> Hot {
        self.direct = None;
        let is_opener = self.opener.is_current().is_some();
        if let (Some(Source::Kernel(kernel)), true) = (&mut self.source, is_opener) {
            kernel.map_pages();
        }
        let pages = self
            .kernel()
            .and_then(KernelCounters::pages)
            .filter(|_| is_opener)
            .cloned();
        let direct_pages = pages
            .as_ref()
            .filter(|pages| self.layout.words_are_values && pages.kinds() == 1);
        self.is_direct = direct_pages.is_some();
        let state = |word: usize| CounterState {
            page: direct_pages
                .and_then(|pages| Some(pages.of_word(word).next()?.1.clone()))
                .unwrap_or_default(),
            is_instant: (self.layout.natives.get(word))
                .is_some_and(|native| native.reading == Reading::Instant),
            ..CounterState::default()
        };
        self.states = (0..self.layout.words()).map(state).collect();
        self.first_page = self
            .states
            .first()
            .map(|state| state.page.clone())
            .unwrap_or_default();
        let sums = pages
            .filter(|_| !self.is_direct)
            .and_then(|pages| Sums::new(&self.layout, &pages, &self.states));
        if self.is_direct || sums.is_some() {
            self.direct = Loan::new(
                handle,
                Contents {
                    states: self.states.clone(),
                    sums,
                    private_key,
                },
            );
        }
        self.is_plain = self.layout.words_are_values
            && self.timer.is_none()
            && self.kernel().is_some_and(KernelCounters::is_plain);
        if self.kernel().is_some() {
            self.read_last()?;
            self.begin_at_last();
        }
        Ok(())
    }

    /// Lends a zeroed word for each state.
    #[inline(always)]
    pub fn with_words<R>(&self, action: impl FnOnce(&mut [u64]) -> R) -> R {
        // Apart, so that a set neither clears nor reserves a larger array than it needs: it may be on a signal stack.
        #[inline(never)]
        fn with_array<const WORDS: usize, R>(
            count: usize,
            action: impl FnOnce(&mut [u64]) -> R,
        ) -> R {
            action(&mut [0; WORDS][..count.min(WORDS)])
        }
        match self.states.len() {
            count @ ..=FEW_WORDS => action(&mut [0; FEW_WORDS][..count]),
            count if count <= SOME_WORDS => with_array::<SOME_WORDS, R>(count, action),
            count => with_array::<MAX_WORDS, R>(count, action),
        }
    }

    /// The words as they are now, from user space if possible.
    #[inline(always)]
    pub fn read(&self, words: &mut [u64]) -> Hot {
        match (self.kernel(), self.opener.is_current()) {
            (Some(kernel), Some(here)) => kernel.read_here(here, words),
            _ => self
                .counters()
                .map_or(Ok(()), |counters| counters.read(words)),
        }
    }

    /// The words that overflow goes by. Safe in a signal handler.
    pub fn totals(&self, words: &mut [u64]) -> Hot {
        match &self.source {
            Some(Source::Blocking(blocking)) => {
                blocking.totals(words);
                Ok(())
            }
            _ => self.read(words),
        }
    }

    /// Whether a start or a reset needs a read. A read may cost much, or hand out a buffer that nobody would free.
    pub fn has_baselines(&self) -> bool {
        self.states.iter().any(|state| !state.is_instant)
    }

    /// Moves the baselines and origins to the present words of counters that have just been started.
    pub fn begin_now(&self) -> Hot {
        if self.has_baselines() {
            self.with_words(|words| self.read(words).map(|()| self.begin_at(words)))?;
        }
        if !self.has_overflow
            || (self.has_baselines() && !matches!(self.source, Some(Source::Blocking(_))))
        {
            return Ok(());
        }
        self.with_words(|words| {
            self.totals(words)?;
            self.states
                .iter()
                .zip(words)
                .for_each(|(state, word)| state.origin.store(*word, Relaxed));
            Ok(())
        })
    }

    /// Reads counters that are off, and keeps their words as the last ones.
    #[inline(never)]
    pub fn read_last(&self) -> Hot {
        self.with_words(|words| {
            self.counters()
                .map_or(Ok(()), |counters| counters.read(words))?;
            self.store_last(words);
            Ok(())
        })
    }

    #[inline(always)]
    pub fn store_last(&self, words: &[u64]) {
        for (state, &word) in self.states.iter().zip(words) {
            state.last.store(word, Relaxed);
        }
    }

    #[inline(always)]
    pub fn begin_at(&self, words: &[u64]) {
        for (state, &word) in self.states.iter().zip(words) {
            state.begin_at(word);
        }
    }

    /// Begins a count at the present values of the pages, if they can tell. The origins stay: only multiplexing and
    /// overflow use those, and such sets have no lease.
    #[inline(always)]
    pub fn begin_at_pages(&self, here: OnThread) -> Option<()> {
        self.is_direct.then_some(())?;
        for state in self.states.iter() {
            state.baseline.store(state.page.try_read(here)?, Relaxed);
        }
        Some(())
    }

    /// Keeps the present values of the pages as the last words, and gives their rises, if they can tell.
    #[inline(always)]
    pub fn end_at_pages(&self, values: &mut [i64]) -> Option<()> {
        let here = self.opener.is_current().filter(|_| self.is_direct)?;
        for (index, state) in self.states.iter().enumerate() {
            let word = state.page.try_read(here)?;
            state.last.store(word, Relaxed);
            if let Some(value) = values.get_mut(index) {
                *value = state.since_baseline(word) as i64;
            }
        }
        Some(())
    }

    #[inline(always)]
    pub fn begin_at_last(&self) {
        for state in self.states.iter() {
            state.begin_at(state.last.load(Relaxed));
        }
    }

    /// Fails if counters that were just enabled did not get onto the hardware.
    #[inline(always)]
    pub fn check_scheduled(&self) -> Hot {
        match self.kernel() {
            _ if self.first_page.is_scheduled() && self.is_plain => Ok(()),
            Some(kernel) if self.open_order != 0 => kernel.check_scheduled(),
            _ => Ok(()),
        }
    }

    /// Fails if the program has turned the counters on itself since they were opened.
    #[inline(always)]
    pub fn check_untouched(&self) -> Hot {
        if self.tripwire.is_tripped() {
            Err(&TOUCHED)
        } else {
            Ok(())
        }
    }

    /// Fails if somebody else has turned the running counters off.
    #[inline(always)]
    pub fn check_still_on(&self) -> Hot {
        let is_short =
            || clock::real_cycles().wrapping_sub(self.started_at.load(Relaxed)) < SHORT_RUN_CYCLES;
        match self.is_plain && !self.is_direct && is_short() {
            true => Ok(()),
            false => self.ask_whether_on(),
        }
    }

    #[inline(never)]
    pub fn ask_whether_on(&self) -> Hot {
        self.counters().map_or(Ok(()), |counters| {
            counters.check_still_on(self.opener.is_current())
        })
    }

    /// For a plain set. Returns whether to enable the siblings too, which would cost a tight loop a tenth of its time.
    #[inline(always)]
    pub fn note_start(&self) -> bool {
        if self.is_direct {
            return true;
        }
        let (now, before) = (clock::real_cycles(), self.started_at.load(Relaxed));
        self.started_at.store(now, Relaxed);
        now.wrapping_sub(before) >= SHORT_RUN_CYCLES
    }

    /// In a forked child, which has none of the pages: lets a call that the fork interrupted find them empty.
    pub fn blank_pages(&self) {
        let pages = self.kernel().and_then(KernelCounters::pages);
        let pages = pages.into_iter().flat_map(|pages| pages.all());
        pages
            .chain([self.tripwire.page()])
            .for_each(UserPage::replace_with_zeroes);
    }
}
