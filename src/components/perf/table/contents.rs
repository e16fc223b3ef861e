//! One CPU's native events and presets, and looking them up.

use std::borrow::Cow;
use std::iter;

use crate::components::preset::{self, PRESETS};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::sys::bytes::split_at_byte;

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
    /// The [`key`] of each entry's event, or 0 once it has been removed.
    keys: Vec<u16>,
    /// Another name for an event, and the name that `events` has.
    pub(super) synonyms: Vec<(&'static str, &'static str)>,
    /// An event, with or without a unit mask, and a caveat about its count.
    pub(super) notes: Vec<(&'static str, &'static str)>,
    /// In the order of their lines, with those that were replaced.
    rules: Vec<Rule>,
    /// For each preset, the positions in `rules` of those in force, the best first.
    in_force: Vec<[Option<u32>; MAX_ALTERNATIVES]>,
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
    /// The formula is known to name no other preset.
    pub has_only_events: bool,
    pub note: Cow<'static, str>,
    /// Its file and line.
    pub place: (&'static str, usize),
}

/// Of the event in `EVENT[:MASK]...`, in any case. Never 0.
fn key(name: &str) -> u16 {
    let event = split_at_byte(name, b':').map_or(name, |(event, _)| event);
    let last = event.bytes().next_back().unwrap_or_default();
    u16::from_le_bytes([event.len() as u8, last | 0x20])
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
    /// With room for a built-in table, since growing would touch more pages at start-up.
    pub(super) fn empty() -> Self {
        Self {
            events: Vec::with_capacity(96),
            keys: Vec::with_capacity(96),
            rules: Vec::with_capacity(72),
            in_force: vec![[None; MAX_ALTERNATIVES]; PRESETS.len()],
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, entry: Entry) {
        self.keys.push(key(entry.name));
        self.events.push(entry);
    }

    /// Forgets an event with all its unit masks. Returns whether there was one.
    pub(super) fn remove(&mut self, event: &str) -> bool {
        let positions = Vec::from_iter(self.entries_of(event));
        positions.iter().for_each(|&own| self.keys[own] = 0);
        !positions.is_empty()
    }

    /// The positions of an event's entries, the latest first.
    pub(super) fn entries_of(&self, event: &str) -> impl Iterator<Item = usize> {
        let (wanted, keys) = (key(event), self.keys.iter().enumerate().rev());
        keys.filter(move |&(position, &own)| {
            own == wanted && self.events[position].belongs_to(event)
        })
        .map(|(position, _)| position)
    }

    /// Adds a last choice for a preset. Returns false if it has too many.
    pub(super) fn add_rule(&mut self, preset_index: usize, rule: Rule) -> bool {
        let free = self.in_force[preset_index]
            .iter_mut()
            .find(|own| own.is_none());
        let added = free.map(|free| *free = Some(self.rules.len() as u32));
        self.rules.push(rule);
        added.is_some()
    }

    pub(super) fn remove_rules(&mut self, preset_index: usize) {
        self.in_force[preset_index] = [None; MAX_ALTERNATIVES];
    }

    pub(super) fn add_to_notes(&mut self, preset_index: usize, text: &str) {
        for position in self.in_force[preset_index].into_iter().flatten() {
            let note = &mut self.rules[position as usize].note;
            *note = [note, text].join(" ").trim_start().to_owned().into();
        }
    }

    /// A preset's rules, the best first, with numbers that rise as their lines were read.
    pub(super) fn rules_of(&self, preset_index: usize) -> impl Iterator<Item = (u32, &Rule)> {
        let positions = self.in_force.get(preset_index).map_or(&[][..], |own| own);
        (positions.iter().map_while(|&own| own)).map(|own| (own, &self.rules[own as usize]))
    }

    /// At least as many as [`Self::native_names`] gives.
    pub fn native_count(&self) -> usize {
        self.events.len()
    }

    /// Whether one of its events has one of these bits in `config`.
    pub fn sets_any_of(&self, bits: u64) -> bool {
        self.events.iter().any(|entry| entry.config & bits != 0)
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
        self.rules_of(preset_index).any(|(_, rule)| {
            if rule.has_only_events {
                return true;
            }
            let words = rule.formula.split_ascii_whitespace();
            let terms = words.map(|word| word.trim_matches(['(', ')']));
            (terms.filter_map(preset::index_of)).all(|inner| self.defines(inner))
        })
    }

    pub(super) fn expand(
        &self,
        preset_index: usize,
        nesting_left: usize,
    ) -> Result<Vec<Definition>> {
        let mut found = Vec::new();
        for (_, rule) in self.rules_of(preset_index) {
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
