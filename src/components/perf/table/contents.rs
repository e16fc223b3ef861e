//! One CPU's native events and presets, and looking them up.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use crate::components::preset::{self, PRESETS};
use crate::error::{Error, Result};
use crate::formula::Definition;

/// How deeply presets may be defined by other presets.
pub(super) const MAX_NESTING: usize = 4;
/// The most alternatives kept for one preset.
pub(super) const MAX_ALTERNATIVES: usize = 4;

/// The counters that a hardware thread has, by the vendor's manual. A hypervisor or a watchdog may leave fewer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub general: u32,
    pub fixed: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableEvent {
    pub name: String,
    pub config: u64,
    pub config1: u64,
    pub description: String,
    /// libpfm4 has this name with an encoding that is not the vendor's.
    pub corrects_libpfm: bool,
}

#[derive(Debug, Default)]
pub struct Table {
    /// libpfm4's name for the PMU.
    pub name: &'static str,
    /// libpfm4's names for the other PMUs that the table serves.
    pub aliases: Vec<&'static str>,
    pub description: &'static str,
    pub counters: Counters,
    /// In the order of their lines.
    events: Vec<Entry>,
    /// The [`hash`] of each entry's event, and its position in `events`.
    index: BTreeSet<(u32, usize)>,
    /// Another name for an event, and the name that `events` has.
    pub(super) synonyms: Vec<(&'static str, &'static str)>,
    /// An event, with or without a unit mask, and a caveat about its count.
    pub(super) notes: Vec<(&'static str, &'static str)>,
    /// By preset, the best first.
    pub(super) rules: BTreeMap<usize, Vec<Rule>>,
}

/// An `event`, `mask` or `correction` line.
#[derive(Debug)]
pub(super) struct Entry {
    pub name: &'static str,
    pub config: u64,
    pub config1: u64,
    pub combines: bool,
    pub corrects_libpfm: bool,
    pub description: &'static str,
}

/// A `preset` or `fallback` line. Its formula is parsed when the preset is asked for.
#[derive(Debug)]
pub(super) struct Rule {
    pub formula: &'static str,
    pub note: Cow<'static, str>,
    /// How many lines were read before it, and its own file and line.
    pub place: (usize, &'static str, usize),
}

/// Of the event in `EVENT[:MASK]...`, in any case.
fn hash(name: &str) -> u32 {
    let event = name.bytes().take_while(|&byte| byte != b':');
    event.fold(0, |hash, byte| {
        hash.wrapping_mul(31) ^ u32::from(byte | 0x20)
    })
}

impl Entry {
    fn belongs_to(&self, event: &str) -> bool {
        self.name
            .split_at_checked(event.len())
            .is_some_and(|(own, masks)| {
                own.eq_ignore_ascii_case(event) && (masks.is_empty() || masks.starts_with(':'))
            })
    }

    fn has(&self, masks: &[&str]) -> bool {
        let mut own = self.name.split(':').skip(1);
        own.clone().count() == masks.len()
            && own.all(|own| masks.iter().any(|mask| mask.eq_ignore_ascii_case(own)))
    }

    fn to_event(&self) -> TableEvent {
        TableEvent {
            name: self.name.to_owned(),
            config: self.config,
            config1: self.config1,
            description: self.description.to_owned(),
            corrects_libpfm: self.corrects_libpfm,
        }
    }
}

impl Table {
    pub(super) fn add(&mut self, entry: Entry) {
        self.index.insert((hash(entry.name), self.events.len()));
        self.events.push(entry);
    }

    /// Forgets an event with all its unit masks. Returns whether there was one.
    pub(super) fn remove(&mut self, event: &str) -> bool {
        let positions = Vec::from_iter(self.entries_of(event));
        self.index.retain(|(_, own)| !positions.contains(own));
        !positions.is_empty()
    }

    /// The positions of an event's entries, the latest first.
    pub(super) fn entries_of(&self, event: &str) -> impl Iterator<Item = usize> {
        let candidates = self
            .index
            .range((hash(event), 0)..=(hash(event), usize::MAX));
        let positions = candidates.rev().map(|&(_, position)| position);
        positions.filter(move |&position| self.events[position].belongs_to(event))
    }

    /// At least as many as [`Self::native_names`] gives.
    pub fn native_count(&self) -> usize {
        self.events.len()
    }

    /// Looks up `EVENT[:MASK]...`, in any case and with the masks in any order. `name` has no PMU and no modifiers.
    pub fn native(&self, name: &str) -> Option<TableEvent> {
        let mut words = name.split(':');
        let event = self.listed_name(words.next()?);
        let masks: Vec<&str> = words.collect();
        let position = |masks: &[&str]| {
            self.entries_of(event)
                .find(|&position| self.events[position].has(masks))
        };
        if let Some(whole) = position(&masks) {
            return Some(self.events[whole].to_event());
        }
        let parts = masks
            .iter()
            .map(|mask| position(&[mask]).filter(|&part| self.events[part].combines));
        let mut parts: Vec<usize> = parts.collect::<Option<_>>()?;
        parts.sort_unstable();
        parts.dedup();
        let mut parts = parts.into_iter().map(|part| &self.events[part]);
        let mut sum = parts.next()?.to_event();
        for part in parts {
            sum.name += part.name.get(event.len()..)?;
            sum.config |= part.config;
            sum.config1 |= part.config1;
            sum.description = format!("{}; {}", sum.description, part.description);
        }
        Some(sum)
    }

    fn listed_name<'a>(&self, event: &'a str) -> &'a str {
        let synonym = (self.synonyms.iter()).find(|(other, _)| other.eq_ignore_ascii_case(event));
        synonym.map_or(event, |(_, listed)| listed)
    }

    /// The caveat about `EVENT[:ATTRIBUTE]...`, whether or not the table has its encoding.
    pub fn note(&self, name: &str) -> &'static str {
        let mut attributes = name.split(':');
        let event = self.listed_name(attributes.next().unwrap_or_default());
        let applies = |subject: &str| {
            let mut wanted = subject.split(':');
            wanted
                .next()
                .is_some_and(|own| own.eq_ignore_ascii_case(event))
                && wanted.all(|mask| {
                    attributes
                        .clone()
                        .any(|given| given.eq_ignore_ascii_case(mask))
                })
        };
        let found = self.notes.iter().rfind(|(subject, _)| applies(subject));
        found.map_or("", |(_, note)| note)
    }

    /// Every name that the table lists, once.
    pub fn native_names(&self) -> impl Iterator<Item = &'static str> + '_ {
        let is_last = |&(index, entry): &(usize, &Entry)| {
            let mut same_event = self.entries_of(entry.name.split(':').next().unwrap_or_default());
            same_event.find(|&other| self.events[other].name.eq_ignore_ascii_case(entry.name))
                == Some(index)
        };
        let entries = self.events.iter().enumerate().filter(is_last);
        entries.map(|(_, entry)| entry.name)
    }

    /// The ways to count a preset, best first. Their terms are events of this table or of the lists, or `perf::` events.
    pub fn definitions(&self, preset_index: usize) -> Vec<Definition> {
        // A user's table is checked when it is read, and the built-in ones by the tests.
        self.expand(preset_index, MAX_NESTING).unwrap_or_default()
    }

    /// Whether [`Self::definitions`] has any, found without parsing a formula.
    pub fn defines(&self, preset_index: usize) -> bool {
        // A user's table has been checked for circles.
        self.rules
            .get(&preset_index)
            .into_iter()
            .flatten()
            .any(|rule| {
                let terms = rule
                    .formula
                    .split_ascii_whitespace()
                    .map(|word| word.trim_matches(['(', ')']));
                terms
                    .filter_map(preset::index_of)
                    .all(|inner| self.defines(inner))
            })
    }

    pub(super) fn expand(
        &self,
        preset_index: usize,
        nesting_left: usize,
    ) -> Result<Vec<Definition>> {
        let mut found = Vec::new();
        for rule in self.rules.get(&preset_index).into_iter().flatten() {
            let written = Definition::parse_named(rule.formula, &rule.note)?;
            let mut choices = vec![Vec::new()];
            for term in &written.terms {
                let meanings = match preset::index_of(term) {
                    None => vec![Definition {
                        note: self.note(term).to_owned(),
                        ..Definition::single(term)
                    }],
                    Some(inner) if nesting_left > 0 => self.expand(inner, nesting_left - 1)?,
                    Some(inner) => return Err(circular(inner)),
                };
                choices = extended(&choices, &meanings);
            }
            for parts in choices {
                found.push(written.compose(&parts)?);
            }
        }
        found.truncate(MAX_ALTERNATIVES);
        Ok(found)
    }
}

/// Each of `choices` followed by each of `meanings`.
fn extended(choices: &[Vec<Definition>], meanings: &[Definition]) -> Vec<Vec<Definition>> {
    let pairs = choices.iter().flat_map(|start| {
        (meanings.iter()).map(move |last| start.iter().chain(iter::once(last)).cloned().collect())
    });
    pairs.take(MAX_ALTERNATIVES).collect()
}

fn circular(preset_index: usize) -> Error {
    Error::invalid(format!(
        "{} is defined by itself, or through more than {MAX_NESTING} other presets.",
        PRESETS[preset_index].name
    ))
}
