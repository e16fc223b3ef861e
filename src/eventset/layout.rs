//! Which word of a set's counters serves which term of which event.

use std::ops::Range;

use crate::abi::PAPI_ECOUNT;
use crate::components::Native;
use crate::error::{Error, Result};
use crate::events::Event;

/// The most words in one set. Hot calls keep them all on the stack.
pub const MAX_WORDS: usize = 768;

/// How one event's value comes from the words.
pub struct EventWords {
    /// The word of each term.
    pub terms: Vec<usize>,
    /// If it takes turns: the word of the time that it wanted a counter. The next is the time that it had one.
    pub times: Option<usize>,
}

#[derive(Default)]
pub struct Layout {
    pub natives: Vec<&'static Native>,
    pub multiplex_groups: Vec<Range<usize>>,
    pub event_words: Vec<EventWords>,
    /// The events' values are simply the words' rises, in order.
    pub words_are_values: bool,
    /// Not empty if each event's value is a sum of whole multiples of its words' rises.
    pub sums: Vec<Summand>,
    /// These count on the kinds of core that lack one of the presets, and so must not rise.
    pub wrong_core_words: Vec<usize>,
}

pub struct Summand {
    /// The event's position if this is its last summand, and otherwise beyond any position.
    pub last_of_event: usize,
    pub word: usize,
    pub weight: u64,
}

impl Layout {
    /// Events share the counter of a native event, unless they take turns: then each brings its own terms, so that
    /// they are always counted over the same time.
    pub fn of<'a>(
        events: impl Iterator<Item = &'a Event> + Clone,
        multiplexed: bool,
    ) -> Result<Self> {
        let mut layout = Self::default();
        for event in events.clone() {
            let first = if multiplexed { layout.natives.len() } else { 0 };
            let terms = event
                .terms
                .iter()
                .map(|&native| layout.word_of(native, first))
                .collect();
            layout.event_words.push(EventWords { terms, times: None });
            if multiplexed {
                layout.multiplex_groups.push(first..layout.natives.len());
            }
        }
        for (bundle, own_words) in layout
            .event_words
            .iter_mut()
            .enumerate()
            .filter(|_| multiplexed)
        {
            own_words.times = Some(layout.natives.len() + 2 * bundle);
        }
        if layout.words() > MAX_WORDS {
            return Err(Error::new(
                PAPI_ECOUNT,
                format!(
                    "An event set holds at most {MAX_WORDS} counters, and a multiplexed event takes two more. Use a second set."
                ),
            ));
        }
        let in_place = |(index, event): (usize, &Event)| {
            layout.event_words[index].terms == [index] && event.formula.is_identity()
        };
        layout.words_are_values =
            layout.words() == layout.event_words.len() && events.clone().enumerate().all(in_place);
        layout.wrong_core_words = (0..layout.natives.len())
            .filter(|&word| layout.natives[word].is_guard)
            .collect();
        if !multiplexed && layout.wrong_core_words.is_empty() {
            layout.sums = layout.sums_of(events).unwrap_or_default();
        }
        Ok(layout)
    }

    fn sums_of<'a>(&self, events: impl Iterator<Item = &'a Event>) -> Option<Vec<Summand>> {
        let mut sums = Vec::new();
        for (index, (event, own_words)) in events.zip(&self.event_words).enumerate() {
            let weights = event.whole_weights()?;
            for (&word, weight) in own_words.terms.iter().zip(weights) {
                sums.push(Summand {
                    last_of_event: usize::MAX,
                    word,
                    weight: weight.try_into().ok()?,
                });
            }
            sums.last_mut()?.last_of_event = index;
        }
        Some(sums)
    }

    fn word_of(&mut self, native: &'static Native, first: usize) -> usize {
        let shared =
            (first..self.natives.len()).find(|&word| std::ptr::eq(self.natives[word], native));
        shared.unwrap_or_else(|| {
            self.natives.push(native);
            self.natives.len() - 1
        })
    }

    pub fn words(&self) -> usize {
        self.natives.len() + 2 * self.multiplex_groups.len()
    }
}
