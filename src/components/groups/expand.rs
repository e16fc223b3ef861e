//! A metric's formula over events alone: each defined name is replaced by its formula for this machine.

use super::SECONDS;
use super::file::{Choices, GroupFile, MetricLines, Quantity, Written};
use super::machine::{Core, Machine};
use crate::error::{Error, Result};
use crate::formula::{Definition, add_note};

/// How deeply definitions may use others, which also ends a circle of them.
const MAX_NESTING: usize = 8;
/// Longer than any formula that could be parsed.
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Fails for an event that a formula should do without, if it has another choice.
pub type Test<'a> = &'a dyn Fn(&str) -> Result<()>;

#[derive(Clone, Debug)]
pub struct Expanded {
    /// What `definition` was parsed from.
    pub text: String,
    pub definition: Definition,
}

#[derive(Clone, Default)]
struct Part {
    text: String,
    note: String,
}

#[derive(Clone, Copy)]
struct Expander<'a> {
    file: &'a GroupFile,
    machine: &'a Machine,
    test: Test<'a>,
    /// The kinds of core that a `per-core` name is summed over.
    cores: &'a [&'a Core],
    /// The formula is that of one kind of core, so its events get that one's prefix.
    is_per_core: bool,
    depth: usize,
}

fn no_formula() -> Error {
    Error::no_event("This CPU has no events for it.")
}

/// The first success, or else the first failure.
fn first_that_works<T>(attempts: impl Iterator<Item = Result<T>>) -> Result<T> {
    let mut refusal = None;
    for attempt in attempts {
        match attempt {
            Ok(found) => return Ok(found),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal.unwrap_or_else(no_formula))
}

impl Expander<'_> {
    fn holds(self, choices: &Choices) -> bool {
        // The lines were checked when they were read.
        self.machine.matches(choices.condition, self.cores[0]) == Ok(true)
    }

    fn best(self, choices: Option<&Choices>) -> Result<Part> {
        let formulas = choices.into_iter().flat_map(|choices| &choices.formulas);
        first_that_works(formulas.map(|&written| self.formula(written)))
    }

    fn formula(self, written: Written) -> Result<Part> {
        let spaced = written.text.replace('(', " ( ").replace(')', " ) ");
        let (mut words, mut note) = (Vec::new(), written.note.to_owned());
        for word in spaced.split_whitespace() {
            let part = self.word(word)?;
            add_note(&mut note, &part.note);
            words.push(part.text);
        }
        let text = words.join(" ");
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::invalid(
                "The formula is too long once its names are replaced.",
            ));
        }
        Ok(Part { text, note })
    }

    fn word(self, word: &str) -> Result<Part> {
        let named = |quantity: &&Quantity| quantity.name.eq_ignore_ascii_case(word);
        let plain = |text: String| {
            Ok(Part {
                text,
                ..Part::default()
            })
        };
        let is_number = word.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && word.parse::<f64>().is_ok();
        let Some(any) = self.file.quantities.iter().find(named) else {
            if is_number || "()+-*/".contains(word) || word.eq_ignore_ascii_case(SECONDS) {
                return plain(word.to_owned());
            }
            let event = match &self.cores[0].pmu {
                Some(pmu) if self.is_per_core => {
                    format!("{pmu}::{}", word.trim_start_matches("perf::"))
                }
                _ => word.to_owned(),
            };
            return (self.test)(&event).and_then(|()| plain(event));
        };
        if self.depth == MAX_NESTING {
            return Err(Error::invalid(format!(
                "{word} is defined by itself, or through too many other names."
            )));
        }
        let is_per_core = any.is_per_core || self.is_per_core;
        let mut sum = Part::default();
        for cores in self
            .cores
            .chunks(if is_per_core { 1 } else { self.cores.len() })
        {
            let inner = Self {
                cores,
                is_per_core,
                depth: self.depth + 1,
                ..self
            };
            let all = self.file.quantities.iter().filter(named);
            let part = inner.best(all.map(|own| &own.choices).rfind(|own| inner.holds(own)))?;
            sum.text += if sum.text.is_empty() { "" } else { " + " };
            sum.text += &part.text;
            add_note(&mut sum.note, &part.note);
        }
        if sum.text.contains(' ') {
            sum.text = format!("( {} )", sum.text);
        }
        Ok(sum)
    }
}

impl GroupFile {
    /// The first of the metric's formulas whose events all pass `test`, over the kinds of core that have one.
    pub fn expand(&self, metric: &MetricLines, machine: &Machine, test: Test) -> Result<Expanded> {
        let on = |cores: &[&Core]| {
            let expander = Expander {
                file: self,
                machine,
                test,
                cores,
                is_per_core: false,
                depth: 0,
            };
            expander.best(metric.choices.iter().rfind(|own| expander.holds(own)))
        };
        let all = Vec::from_iter(&machine.cores);
        let part = on(&all).or_else(|refusal| {
            let is_able = |core: &&Core| all.len() > 1 && on(&[core]).is_ok();
            let able = Vec::from_iter(all.iter().copied().filter(is_able));
            if able.is_empty() {
                return Err(refusal);
            }
            let pmus = Vec::from_iter(able.iter().filter_map(|core| core.pmu.as_deref()));
            let mut part = on(&able)?;
            add_note(
                &mut part.note,
                &format!(
                    "It is about the time on the cores of {} alone.",
                    pmus.join(" and ")
                ),
            );
            Ok(part)
        })?;
        Ok(Expanded {
            definition: Definition::parse_named(&part.text, &part.note)?,
            text: part.text,
        })
    }
}
