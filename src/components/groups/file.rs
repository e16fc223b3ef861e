//! The lines of a group's file.

use super::Machine;
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::machine::cpu::Identity;
use crate::text::{at_line, first_word, quoted, statements};

/// How deeply groups may include others, which also ends a circle of them.
const MAX_INCLUDES: usize = 4;
const KEYWORDS: &str =
    "about, include, match, define, per-core, metric, unit, means, range, optional or formula";

/// What follows `formula`, or the `=` of a definition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    pub text: &'static str,
    pub note: &'static str,
}

/// A `match` line, and the formulas below it for one name or metric, the best first.
#[derive(Clone, Debug)]
pub(super) struct Choices {
    pub condition: &'static str,
    pub formulas: Vec<Written>,
}

#[derive(Clone, Debug)]
pub(super) struct Quantity {
    pub name: &'static str,
    pub is_per_core: bool,
    pub choices: Choices,
}

#[derive(Clone, Debug, Default)]
pub struct MetricLines {
    pub name: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
    /// The value is kept within these bounds.
    pub range: Option<[f64; 2]>,
    /// It is left out where its events do not exist.
    pub is_optional: bool,
    /// The last whose condition holds is in force.
    pub(super) choices: Vec<Choices>,
}

#[derive(Debug, Default)]
pub struct GroupFile {
    pub about: &'static str,
    /// Of those with one name, the last whose condition holds is in force.
    pub(super) quantities: Vec<Quantity>,
    pub metrics: Vec<MetricLines>,
}

/// Gives the label for messages and the text of the group that an `include` line names.
pub type Includes<'a> = &'a dyn Fn(&str) -> Result<(&'static str, &'static str)>;

impl Written {
    fn parse(line: &'static str) -> Result<Self> {
        let (text, note) = line.split_once(';').unwrap_or((line, ""));
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.parse::<f64>().is_err() {
            let terms = Definition::parse_named(text, "")?.terms;
            // Such a term would only fail later, as an unknown event.
            let is_number = |term: &str| term.bytes().all(|byte| b"0123456789,.".contains(&byte));
            let is_joined = |term: &str| term.contains(['+', '*']) && !term.contains(['/', ':']);
            if let Some(term) = terms
                .iter()
                .find(|term| !term.is_ascii() || is_number(term) || is_joined(term))
            {
                return Err(Error::invalid(format!(
                    "{} is neither an event nor a number. Put spaces around + - * /, and write numbers as 1000 or 0.5.",
                    quoted(term)
                )));
            }
        }
        Ok(Self {
            text,
            note: note.trim(),
        })
    }
}

fn range(text: &str) -> Result<[f64; 2]> {
    let (low, high) = first_word(text);
    match (low.parse(), high.parse()) {
        (Ok(low), Ok(high)) if low <= high => Ok([low, high]),
        _ => Err(Error::invalid("A range is two numbers, the lower first.")),
    }
}

impl GroupFile {
    /// `label` is what messages call the file.
    pub fn parse(label: &str, text: &'static str, includes: Includes) -> Result<Self> {
        let file = Self::nested(label, text, includes, 0)?;
        if file.metrics.is_empty() {
            return Err(Error::invalid("The file has no `metric` line.").about(label));
        }
        let has_formula =
            |own: &&MetricLines| own.choices.iter().any(|own| !own.formulas.is_empty());
        match file.metrics.iter().find(|metric| !has_formula(metric)) {
            Some(metric) => Err(Error::invalid(format!(
                "The metric {} has no formula.",
                quoted(metric.name)
            ))
            .about(label)),
            None => Ok(file),
        }
    }

    fn nested(label: &str, text: &'static str, includes: Includes, depth: usize) -> Result<Self> {
        let (mut file, mut condition) = (Self::default(), "any");
        for (number, line) in statements(text) {
            let (keyword, rest) = first_word(line);
            let keyword = keyword.to_ascii_lowercase();
            let outcome = match keyword.as_str() {
                "include" if depth == MAX_INCLUDES => Err(Error::invalid(
                    "The includes nest too deeply, or form a circle.",
                )),
                "include" => includes(rest).and_then(|(label, text)| {
                    file.quantities
                        .extend(Self::nested(label, text, includes, depth + 1)?.quantities);
                    Ok(())
                }),
                _ => file.statement(&keyword, rest, &mut condition),
            };
            outcome.map_err(|cause| at_line(cause, label, number))?;
        }
        Ok(file)
    }

    fn statement(
        &mut self,
        keyword: &str,
        rest: &'static str,
        condition: &mut &'static str,
    ) -> Result<()> {
        let choices = |condition| Choices {
            condition,
            formulas: Vec::new(),
        };
        match (keyword, self.metrics.last_mut()) {
            ("about", _) => self.about = rest,
            ("metric", _) if rest.is_empty() => {
                return Err(Error::invalid("The metric needs a name."));
            }
            ("metric", _) => {
                *condition = "any";
                self.metrics.push(MetricLines {
                    name: rest,
                    choices: vec![choices(*condition)],
                    ..MetricLines::default()
                });
            }
            ("match", metric) => {
                let anywhere = Machine::plain(Identity::Unknown, false);
                anywhere.matches(rest, &anywhere.cores[0])?;
                *condition = rest;
                metric
                    .into_iter()
                    .for_each(|metric| metric.choices.push(choices(rest)));
            }
            ("define" | "per-core", None) => {
                self.define(rest, keyword == "per-core", choices(*condition))?
            }
            ("define" | "per-core", Some(_)) => {
                return Err(Error::invalid("Definitions come before the first metric."));
            }
            ("unit", Some(metric)) => metric.unit = rest,
            ("means", Some(metric)) => metric.meaning = rest,
            ("range", Some(metric)) => metric.range = Some(range(rest)?),
            ("optional", Some(metric)) => metric.is_optional = true,
            ("formula", Some(metric)) => {
                let written = Written::parse(rest)?;
                metric
                    .choices
                    .last_mut()
                    .into_iter()
                    .for_each(|own| own.formulas.push(written));
            }
            ("unit" | "means" | "range" | "optional" | "formula", None) => {
                return Err(Error::invalid(format!(
                    "A `metric` line must come before `{keyword}`."
                )));
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{} is not one of {KEYWORDS}. The file must be UTF-8 text, with # before a comment.",
                    quoted(keyword)
                )));
            }
        }
        Ok(())
    }

    /// Reads `NAME = FORMULA [; NOTE]`. A line that repeats the name before it gives a second choice.
    fn define(
        &mut self,
        rest: &'static str,
        is_per_core: bool,
        mut choices: Choices,
    ) -> Result<()> {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let (name, formula) = (rest
            .split_once('=')
            .map(|(name, formula)| (name.trim(), formula)))
        .filter(|(name, _)| is_name(name))
        .ok_or_else(|| {
            Error::invalid("A definition is written NAME = FORMULA, with one word as its name.")
        })?;
        let written = Written::parse(formula)?;
        match self.quantities.last_mut() {
            Some(last)
                if last.name.eq_ignore_ascii_case(name)
                    && last.choices.condition == choices.condition =>
            {
                last.choices.formulas.push(written);
            }
            _ => {
                choices.formulas.push(written);
                self.quantities.push(Quantity {
                    name,
                    is_per_core,
                    choices,
                });
            }
        }
        Ok(())
    }
}
