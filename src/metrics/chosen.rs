//! A metric with one formula: choosing that for this machine, and computing the value.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::components;
use crate::components::groups::{Expanded, GroupFile, Machine, MetricLines, SECONDS};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::{events, eventset};

#[derive(Clone, Debug)]
pub struct Chosen {
    pub name: String,
    pub unit: String,
    pub meaning: String,
    pub range: Option<[f64; 2]>,
    pub is_countable: bool,
    /// Or why this machine has none.
    formula: Result<Formula>,
}

#[derive(Clone, Debug)]
struct Formula {
    expanded: Expanded,
    /// For each term, the events whose sum it is. The elapsed time has none.
    summands: Vec<Vec<String>>,
}

impl Formula {
    fn new(expanded: Expanded, events_of: impl Fn(&str) -> Result<Vec<String>>) -> Result<Self> {
        let summands =
            expanded
                .definition
                .terms
                .iter()
                .map(|term| match term.eq_ignore_ascii_case(SECONDS) {
                    true => Ok(Vec::new()),
                    false => events_of(term),
                });
        Ok(Self {
            summands: summands.collect::<Result<_>>()?,
            expanded,
        })
    }
}

/// Applies `test` to each event of a term, once for each term: formulas repeat them, and a test may open the event.
fn remembering(test: fn(&str) -> Result<()>) -> impl Fn(&str) -> Result<()> {
    let verdicts = RefCell::new(BTreeMap::<String, Result<()>>::new());
    move |term| {
        let judge = || {
            on_this_machine(term)?
                .iter()
                .try_for_each(|event| test(event))
        };
        verdicts
            .borrow_mut()
            .entry(term.to_owned())
            .or_insert_with(judge)
            .clone()
    }
}

/// For each metric, the first formula that can be counted. Failing that, the first whose events at least exist here,
/// since their refusals tell the user most.
pub(super) fn choose_all(file: &GroupFile, machine: &Machine) -> Vec<Chosen> {
    let exists = remembering(|event| events::code_of(event).map(drop));
    let counts = remembering(|event| events::named(event).and_then(eventset::check_countable));
    let is_countable = |term: &str| exists(term).and_then(|()| counts(term));
    let choose = |metric: &MetricLines| {
        let countable = file.expand(metric, machine, &is_countable);
        let is_countable = countable.is_ok();
        let expanded = countable.or_else(|_| file.expand(metric, machine, &exists));
        (expanded.is_ok() || !metric.is_optional).then(|| Chosen {
            name: metric.name.to_owned(),
            unit: metric.unit.to_owned(),
            meaning: metric.meaning.to_owned(),
            range: metric.range,
            is_countable,
            formula: expanded.and_then(|expanded| Formula::new(expanded, on_this_machine)),
        })
    };
    file.metrics.iter().filter_map(choose).collect()
}

impl Chosen {
    /// A metric whose formula a report has recorded, over the events of that report.
    pub fn recorded(
        name: &str,
        text: &str,
        range: Option<[f64; 2]>,
        events: &[&str],
    ) -> Result<Self> {
        let expanded = Expanded {
            text: text.to_owned(),
            definition: Definition::parse_named(text, "")?,
        };
        let in_report = |term: &str| {
            let term = term.to_ascii_lowercase();
            let fits = |event: &&&str| match term.split_once('*') {
                Some((before, after)) => {
                    number_between(&event.to_ascii_lowercase(), before, after).is_some()
                }
                None => event.eq_ignore_ascii_case(&term),
            };
            let found = Vec::from_iter(events.iter().filter(fits).map(|&event| event.to_owned()));
            (!found.is_empty())
                .then_some(found)
                .ok_or_else(|| Error::no_event(format!("The report has no {term}.")))
        };
        Ok(Self {
            name: name.to_owned(),
            unit: String::new(),
            meaning: String::new(),
            range: range.filter(|[low, high]| low <= high),
            is_countable: false,
            formula: Ok(Formula::new(expanded, in_report)?),
        })
    }

    fn formula(&self) -> Result<&Formula> {
        self.formula.as_ref().map_err(Clone::clone)
    }

    /// The formula over events alone. Empty if this machine has none.
    pub fn text(&self) -> &str {
        self.formula().map_or("", |own| &own.expanded.text)
    }

    /// The formula's own caveats, without those of its events.
    pub fn note(&self) -> &str {
        self.formula()
            .map_or("", |own| &own.expanded.definition.note)
    }

    pub fn is_rate(&self) -> bool {
        self.formula()
            .is_ok_and(|own| own.summands.iter().any(Vec::is_empty))
    }

    pub fn events(&self) -> Result<Vec<&str>> {
        Ok(self
            .formula()?
            .summands
            .iter()
            .flatten()
            .map(String::as_str)
            .collect())
    }

    pub fn evaluate(&self, counts: &[f64], seconds: f64) -> Result<f64> {
        let (expected, given) = (self.events()?.len(), counts.len());
        if given != expected {
            return Err(Error::invalid(format!(
                "The metric has {expected} events, and {given} counts were given."
            )));
        }
        let (formula, mut counts) = (self.formula()?, counts.iter());
        let value_of = |names: &Vec<String>| match names.len() {
            0 => seconds,
            length => counts.by_ref().take(length).sum(),
        };
        let terms: Vec<f64> = formula.summands.iter().map(value_of).collect();
        let value = formula.expanded.definition.formula.evaluate_checked(&terms);
        let value = value.ok_or_else(|| Error::invalid("Its divisor is zero."))?;
        Ok(self
            .range
            .map_or(value, |[low, high]| value.clamp(low, high)))
    }
}

fn number_between(name: &str, before: &str, after: &str) -> Option<u32> {
    name.strip_prefix(before)?.strip_suffix(after)?.parse().ok()
}

/// The events that a term stands for. A `*` is each number that this machine has in that place: in
/// the name of a component's event, or else in that of an uncore PMU.
fn on_this_machine(term: &str) -> Result<Vec<String>> {
    let Some((before, after)) = term.split_once('*') else {
        return Ok(vec![term.to_owned()]);
    };
    let owner = term.split_once(":::").map(|(owner, _)| owner);
    let index = components::index_of(owner.unwrap_or("perf_event_uncore"))?;
    let component = components::enabled(index)?;
    component.status()?;
    let known = match owner {
        Some(_) => Vec::from_iter(component.list()?.into_iter().map(|native| native.name)),
        None => component.pmu_names()?,
    };
    let bare = |name: &str| {
        name.rsplit(":::")
            .next()
            .unwrap_or(name)
            .to_ascii_lowercase()
    };
    let number_in = |name: &String| number_between(&bare(name), &bare(before), "");
    let mut numbers: Vec<u32> = known.iter().filter_map(number_in).collect();
    numbers.sort_unstable();
    if numbers.is_empty() {
        return Err(Error::no_event(format!("This machine has no {term}.")));
    }
    let name = |number| format!("{before}{number}{after}");
    Ok(numbers.into_iter().map(name).collect())
}
