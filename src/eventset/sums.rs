//! Reading events that are sums of counters straight from their pages: derived presets, and all on a hybrid CPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::baseline::CounterState;
use super::layout::Layout;
use crate::components::perf::Pages;
use crate::sys::perf::UserPage;
use crate::sys::thread::OnThread;

/// Beyond any event.
const NONE: usize = usize::MAX;
static NO_BASELINE: AtomicU64 = AtomicU64::new(0);

/// One counter's share of one event. The default is no share.
struct Term {
    page: UserPage,
    weight: u64,
    /// Points to [`NO_BASELINE`], or into the states that [`Sums`] keeps. An index would cost each read a tenth more.
    /// Of a word's several counters, only one takes its baseline off.
    baseline: *const AtomicU64,
}

/// A counter of the present kind of core, and one of another kind. Most events of a hybrid CPU are one such pair.
struct Step {
    present: Term,
    elsewhere: Term,
    /// The event's position if this is its last step.
    last_of_event: usize,
}

pub struct Sums {
    /// For each kind of core that the thread may be on.
    steps: Vec<Vec<Step>>,
    pages: Pages,
    _states: Arc<[CounterState]>,
    events: usize,
}

impl Default for Term {
    fn default() -> Self {
        Self {
            page: UserPage::default(),
            weight: 0,
            baseline: &NO_BASELINE,
        }
    }
}

impl Term {
    #[inline(always)]
    fn share(&self, count: u64) -> u64 {
        // SAFETY: the baseline is a static, or lives as long as the `Sums` that this term is part of.
        let baseline = unsafe { &*self.baseline }.load(Relaxed);
        count.wrapping_sub(baseline).wrapping_mul(self.weight)
    }
}

fn steps_on(
    present_kind: usize,
    layout: &Layout,
    pages: &Pages,
    states: &[CounterState],
) -> Vec<Step> {
    let mut steps = Vec::new();
    for (event, summands) in layout
        .sums
        .split_inclusive(|summand| summand.last_of_event != NONE)
        .enumerate()
    {
        let (mut present, mut elsewhere) = (Vec::new(), Vec::new());
        for summand in summands {
            for (index, (kind, page)) in pages.of_word(summand.word).enumerate() {
                let baseline = if index == 0 {
                    &states[summand.word].baseline
                } else {
                    &NO_BASELINE
                };
                let terms = if kind == present_kind {
                    &mut present
                } else {
                    &mut elsewhere
                };
                terms.push(Term {
                    page: page.clone(),
                    weight: summand.weight,
                    baseline,
                });
            }
        }
        for left in (0..present.len().max(elsewhere.len()).max(1)).rev() {
            steps.push(Step {
                present: present.pop().unwrap_or_default(),
                elsewhere: elsewhere.pop().unwrap_or_default(),
                last_of_event: if left == 0 { event } else { NONE },
            });
        }
    }
    steps
}

impl Sums {
    /// `None` if some event is no sum.
    pub fn new(layout: &Layout, pages: &Pages, states: &Arc<[CounterState]>) -> Option<Self> {
        (!layout.sums.is_empty()).then(|| Self {
            steps: (0..pages.kinds())
                .map(|kind| steps_on(kind, layout, pages, states))
                .collect(),
            pages: pages.clone(),
            _states: states.clone(),
            events: layout.event_words.len(),
        })
    }

    #[inline(always)]
    pub fn events(&self) -> usize {
        self.events
    }

    #[inline(always)]
    pub fn read(&self, here: OnThread, values: &mut [i64]) -> Option<()> {
        self.pages.on_present_kind(
            #[inline(always)]
            |kind| {
                let mut sum = 0u64;
                for Step {
                    present,
                    elsewhere,
                    last_of_event,
                } in self.steps.get(kind)?
                {
                    if present.weight != 0 {
                        sum = sum.wrapping_add(present.share(present.page.try_read(here)?));
                    }
                    sum = sum.wrapping_add(elsewhere.share(elsewhere.page.count_while_off()));
                    if let Some(value) = values.get_mut(*last_of_event) {
                        // Below zero, a reset has overtaken this read.
                        *value = std::mem::take(&mut sum).try_into().ok()?;
                    }
                }
                Some(())
            },
        )
    }
}
