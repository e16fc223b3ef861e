//! The lines of a CPU table.

use super::contents::{Counters, Entry, MAX_ALTERNATIVES, MAX_NESTING, Rule, Table};
use crate::components::perf::cpu_match::{CoreRole, matches, number, one_of};
use crate::components::perf::lists;
use crate::components::preset::{self, PRESETS};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::machine::cpu::Identity;
use crate::sys::bytes::{find, pieces, split_at_byte};
use crate::text::{self, first_word, quoted};

/// The most `include` lines followed for one table, which also ends a circle of them.
const MAX_INCLUDES: usize = 32;
const MAX_EVENTS: usize = 4096;

/// The text of one file.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// What messages call the file.
    pub file: &'static str,
    /// What `include` lines call it: its name without folder or extension.
    pub stem: &'static str,
    pub text: &'static str,
    pub built_in: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Name,
    Title,
    Match,
    Counters,
    Include,
    Event,
    Mask,
    Correction,
    Note,
    Synonym,
    Preset,
    Fallback,
    Absent,
}

impl Keyword {
    fn parse(word: &str) -> Result<Self> {
        static ALL: [(&str, Keyword); 13] = [
            ("event", Keyword::Event),
            ("mask", Keyword::Mask),
            ("preset", Keyword::Preset),
            ("correction", Keyword::Correction),
            ("note", Keyword::Note),
            ("fallback", Keyword::Fallback),
            ("absent", Keyword::Absent),
            ("synonym", Keyword::Synonym),
            ("include", Keyword::Include),
            ("name", Keyword::Name),
            ("title", Keyword::Title),
            ("match", Keyword::Match),
            ("counters", Keyword::Counters),
        ];
        one_of(word, &ALL)
    }

    fn is_heading(self) -> bool {
        matches!(self, Self::Name | Self::Title | Self::Match)
    }
}

impl Source {
    /// Built-in tables are read at start-up. They have one space after a word, which is quicker to find.
    fn first_word(&self, text: &'static str) -> (&'static str, &'static str) {
        match self.built_in {
            true => split_at_byte(text, b' ').unwrap_or((text, "")),
            false => first_word(text),
        }
    }

    /// The `name`, `title` and `match` lines at the top, which are all that a search reads.
    fn heading(&self, wanted: Keyword) -> impl Iterator<Item = &'static str> {
        text::statements(self.text)
            .map_while(|(_, line)| {
                let (word, rest) = self.first_word(line);
                let keyword = Keyword::parse(word).ok().filter(|k| k.is_heading())?;
                Some((keyword, rest))
            })
            .filter_map(move |(keyword, rest)| (keyword == wanted).then_some(rest))
    }

    /// The table's name and aliases. A file that only serves `include` has none.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.heading(Keyword::Name).flat_map(str::split_whitespace)
    }

    pub fn serves(&self, cpu: &Identity, role: CoreRole) -> bool {
        (self.heading(Keyword::Match)).any(|line| matches(line, cpu, role) == Ok(true))
    }
}

/// Builds the table of `sources[index]`. With `thorough`, every formula is parsed and its events are looked up.
pub fn table(sources: &[Source], index: usize, thorough: bool) -> Result<Table> {
    let source = &sources[index];
    let mut names = source.names();
    let mut table = Table::empty();
    table.name = names.next().unwrap_or_default();
    table.aliases = names.collect();
    table.description = source.heading(Keyword::Title).next().unwrap_or_default();
    let mut builder = Builder {
        table,
        sources,
        included: Vec::new(),
        thorough,
    };
    builder.read(index)?;
    if thorough {
        builder.check()?;
    }
    Ok(builder.table)
}

struct Builder<'a> {
    table: Table,
    sources: &'a [Source],
    /// The files that `include` lines have named.
    included: Vec<usize>,
    thorough: bool,
}

impl Builder<'_> {
    fn read(&mut self, index: usize) -> Result<()> {
        let source = self.sources[index];
        let mut in_heading = true;
        for (number, line) in text::statements(source.text) {
            let (word, rest) = source.first_word(line);
            let located = |cause| text::at_line(cause, source.file, number);
            let keyword = Keyword::parse(word).map_err(located)?;
            in_heading &= keyword.is_heading();
            let outcome = match keyword {
                _ if keyword.is_heading() && !in_heading => Err(Error::invalid(
                    "The name, title and match lines must come before all others.",
                )),
                Keyword::Name | Keyword::Title => Ok(()),
                Keyword::Match if source.built_in && !self.thorough => Ok(()),
                Keyword::Match if source.names().next().is_none() => Err(Error::invalid(
                    "A table with a match line needs a name line.",
                )),
                Keyword::Match => matches(rest, &Identity::Unknown, CoreRole::Only).map(drop),
                Keyword::Counters => self.counters(rest),
                Keyword::Include => {
                    let included = self.included(rest, index).map_err(located)?;
                    self.read(included)?;
                    Ok(())
                }
                Keyword::Event | Keyword::Mask | Keyword::Correction => {
                    self.event(&source, rest, keyword)
                }
                Keyword::Note => self.note(rest),
                Keyword::Synonym => self.synonym(rest),
                Keyword::Absent => rest
                    .split_whitespace()
                    .try_for_each(|name| self.absent(name)),
                Keyword::Preset | Keyword::Fallback => {
                    self.rule(rest, keyword == Keyword::Preset, (&source, number))
                }
            };
            outcome.map_err(located)?;
        }
        Ok(())
    }

    /// A file never includes itself, so a user's `skx.txt` can extend the built-in one. Built-in files include
    /// only each other.
    fn included(&mut self, stem: &str, from: usize) -> Result<usize> {
        if self.included.len() == MAX_INCLUDES {
            return Err(Error::invalid(format!(
                "The table has more than {MAX_INCLUDES} includes, or they form a circle."
            )));
        }
        let may_see = |other: &Source| other.built_in || !self.sources[from].built_in;
        let found = (self.sources.iter().enumerate()).position(|(index, other)| {
            index != from && may_see(other) && other.stem.eq_ignore_ascii_case(stem)
        });
        self.included.extend(found);
        found.ok_or_else(|| Error::invalid(format!("No table has the file name {}.", quoted(stem))))
    }

    fn counters(&mut self, rest: &str) -> Result<()> {
        let (general, fixed) = first_word(rest);
        let (Ok(general), Ok(fixed)) = (general.parse(), fixed.parse()) else {
            return Err(Error::invalid(
                "A counters line has two numbers: general and fixed counters.",
            ));
        };
        self.table.counters = Counters { general, fixed };
        Ok(())
    }

    fn event(&mut self, source: &Source, rest: &'static str, keyword: Keyword) -> Result<()> {
        let (name, rest) = source.first_word(rest);
        let (configs, description) = source.first_word(rest);
        let (config, config1) = match split_at_byte(configs, b',') {
            Some((config, config1)) => (number(config)?, number(config1)?),
            None => (number(configs)?, 0),
        };
        if self.table.native_count() == MAX_EVENTS {
            return Err(Error::invalid(format!(
                "The table has more than {MAX_EVENTS} events."
            )));
        }
        self.table.add(Entry {
            name,
            config,
            config1,
            combines: keyword == Keyword::Mask,
            corrects_libpfm: keyword == Keyword::Correction,
            description,
        });
        Ok(())
    }

    /// Reads `NAME[,NAME]... TEXT`. A preset's note goes with its present definitions, so a later one drops it.
    fn note(&mut self, rest: &'static str) -> Result<()> {
        let (names, text) = first_word(rest);
        if text.is_empty() {
            return Err(Error::invalid("A note is written NAME[,NAME]... TEXT."));
        }
        for name in pieces(names, b',') {
            match preset::index_of(name) {
                Some(preset) => self.table.add_to_notes(preset, text),
                None => self.table.notes.push((name, text)),
            }
        }
        Ok(())
    }

    fn absent(&mut self, name: &str) -> Result<()> {
        if !self.table.remove(name) {
            self.table.remove_rules(preset_index(name)?);
        }
        Ok(())
    }

    fn synonym(&mut self, rest: &'static str) -> Result<()> {
        let (other, listed) = first_word(rest);
        if self.table.entries_of(listed).next().is_none() {
            return Err(Error::invalid(format!(
                "No earlier line gives the event {}.",
                quoted(listed)
            )));
        }
        self.table.synonyms.push((other, listed));
        Ok(())
    }

    /// Reads `NAME = FORMULA [; NOTE]`.
    fn rule(
        &mut self,
        rest: &'static str,
        replaces: bool,
        (source, line): (&Source, usize),
    ) -> Result<()> {
        let (name, rest) = split_at_byte(rest, b'=')
            .ok_or_else(|| Error::invalid("A preset is written NAME = FORMULA ; NOTE."))?;
        let (formula, note) = split_at_byte(rest, b';').unwrap_or((rest, ""));
        let preset = preset_index(name.trim_end())?;
        if replaces {
            self.table.remove_rules(preset);
        }
        let rule = Rule {
            place: (source.file, line),
            // Built-in tables spell presets in capitals.
            has_only_events: source.built_in && find(formula.as_bytes(), b"PI").is_none(),
            formula,
            note: note.trim_ascii_start().into(),
        };
        match self.table.add_rule(preset, rule) {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "A preset has at most {MAX_ALTERNATIVES} definitions."
            ))),
        }
    }

    /// Checks the rules that are in force: first each by itself, so that a fault is blamed on its own line.
    fn check(&self) -> Result<()> {
        let of_preset =
            |preset| (self.table.rules_of(preset)).map(move |(order, rule)| (order, preset, rule));
        let mut rules = Vec::from_iter((0..PRESETS.len()).flat_map(of_preset));
        rules.sort_by_key(|&(order, ..)| order);
        let located = |rule: &Rule, cause| text::at_line(cause, rule.place.0, rule.place.1);
        for (.., rule) in &rules {
            self.check_terms(rule).map_err(|e| located(rule, e))?;
        }
        for &(_, preset, rule) in rules.iter().rev() {
            (self.table.expand(preset, MAX_NESTING)).map_err(|e| located(rule, e))?;
        }
        Ok(())
    }

    fn check_terms(&self, rule: &Rule) -> Result<()> {
        let is_known = |term: &str| {
            let is_generic = term
                .get(..6)
                .is_some_and(|p| p.eq_ignore_ascii_case("perf::"));
            let of_included = (self.included.iter()).flat_map(|&own| self.sources[own].names());
            let mut names = [self.table.name].into_iter().chain(of_included);
            is_generic
                || preset::index_of(term).is_some()
                || self.table.native(term).is_some()
                || names.any(|name| lists::for_table(name).iter().any(|list| list.takes(term)))
        };
        let written = Definition::parse_named(rule.formula, "")?;
        match written.terms.iter().find(|term| !is_known(term)) {
            Some(term) => Err(Error::invalid(format!(
                "{} is not an event of this table or of its CPU's lists, a preset or a perf:: event. Operators need spaces around them.",
                quoted(term)
            ))),
            None => Ok(()),
        }
    }
}

fn preset_index(name: &str) -> Result<usize> {
    preset::index_of(name).ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a preset like PAPI_TOT_INS.",
            quoted(name)
        ))
    })
}
