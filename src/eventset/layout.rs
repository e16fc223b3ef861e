//! Which word of a set's counters serves which term of which event.

use std::ops::Range;

use super::set::Member;
use crate::abi::PAPI_ECOUNT;
use crate::components::Native;
use crate::error::{Error, Result};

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
}

impl Layout {
    /// Events share the counter of a native event, unless they take turns: then each brings its own terms, so that
    /// they are always counted over the same time.
    pub fn of(members: &[Member], multiplexed: bool) -> Result<Self> {
        let mut layout = Self::default();
        for member in members {
            let first = if multiplexed { layout.natives.len() } else { 0 };
            let terms = member
                .event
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
        Ok(layout)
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

    /// Whether the events' values are simply the words' rises, in order.
    pub fn is_direct(&self, members: &[Member]) -> bool {
        let in_place = |(index, (own_words, member)): (usize, (&EventWords, &Member))| {
            own_words.terms == [index] && member.event.formula.is_identity()
        };
        self.words() == members.len()
            && self
                .event_words
                .iter()
                .zip(members)
                .enumerate()
                .all(in_place)
    }
}
