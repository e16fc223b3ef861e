//! One line of the results: an event or a metric.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use papi::{Count, Error, Event, Source, Value};
use serde::Serialize;
use serde_json::Number;

use super::selection::{ChosenEvent, ChosenMetric, Counter, Selection};

#[derive(Default, Serialize)]
pub struct Row {
    pub name: String,
    /// `None` if it was not counted.
    pub value: Option<Number>,
    pub unit: String,
    pub source: String,
    pub coverage: Option<f64>,
    pub scope: Option<&'static str>,
    /// On a hybrid CPU, the PMUs of the cores that it was counted on, if those are not all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_on: Vec<&'static str>,
    /// Its note says that the CPU counts only something like it.
    pub approximate: bool,
    /// A caveat, or why it was not counted.
    pub note: String,
    /// With `-r`, the value of each run, and their standard deviation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deviation: Option<f64>,
}

/// A value with its source and coverage, or the reason why there is none.
type Figure = Result<(Number, Source, f64), String>;

/// An error's text without the names of events in front, so that one cause reads the same for all.
pub fn reason(error: &Error) -> String {
    let text = error.to_string();
    let mut rest = text.as_str();
    let is_event = |(subject, _): &(&str, &str)| Event::named(subject).is_ok();
    while let Some((_, after)) = rest.split_once(": ").filter(is_event) {
        rest = after;
    }
    rest.to_owned()
}

fn number(value: Value) -> Result<Number, String> {
    match value {
        Value::Unsigned(value) => Ok(value.into()),
        Value::Real(value) => Number::from_f64(value).ok_or("Its value is not a number.".into()),
        _ => Ok(value.to_raw().into()),
    }
}

impl Row {
    /// A row with the caveats of the events that it is made of.
    fn new(name: &str, unit: &str, figure: Figure, counters: &[&Counter], caveat: &str) -> Self {
        let (name, unit) = (name.to_owned(), unit.to_owned());
        let (value, source, coverage) = match figure {
            Ok(figure) => figure,
            Err(note) => {
                let source = "not counted".to_owned();
                return Self {
                    name,
                    unit,
                    source,
                    note,
                    ..Self::default()
                };
            }
        };
        let infos = counters.iter().map(|counter| &counter.info);
        let only_on: BTreeSet<_> = infos.clone().flat_map(|info| &info.only_on).collect();
        let only_on: Vec<_> = only_on.into_iter().copied().collect();
        // The source says all that an emulated event's note does.
        let noted = infos.filter(|info| info.emulated.is_none() && !info.note.is_empty());
        let notes = noted.map(|info| info.note.as_str()).chain([caveat]);
        let notes = notes.flat_map(|note| note.split_inclusive(". "));
        let mut notes: IndexSet<_> = notes.map(|sentence| sentence.trim().to_owned()).collect();
        if !only_on.is_empty() {
            notes.insert(format!(
                "Holds only what happened on the cores of {}, and nothing for the program's time on the others.",
                only_on.join(" and ")
            ));
        }
        let counts_program = counters.iter().all(|counter| counter.counts_program);
        Self {
            name,
            value: Some(value),
            unit,
            source: source.to_string(),
            coverage: Some(coverage),
            scope: Some(if counts_program { "program" } else { "machine" }),
            only_on,
            approximate: notes.iter().any(|note| papi::is_approximate(note)),
            note: Vec::from_iter(notes).join(" "),
            ..Self::default()
        }
    }

    /// `time` is the end of its interval.
    pub fn csv_cells(&self, kind: &str, time: Option<f64>) -> Vec<String> {
        let text = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        vec![
            kind.to_owned(),
            self.name.clone(),
            self.value
                .as_ref()
                .map(Number::to_string)
                .unwrap_or_default(),
            self.unit.clone(),
            self.source.clone(),
            text(self.coverage),
            self.scope.unwrap_or_default().to_owned(),
            self.note.clone(),
            text(self.deviation),
            text(time),
            String::new(),
            String::new(),
        ]
    }
}

fn compute(chosen: &ChosenMetric, counts: &[papi::Result<Count>], seconds: f64) -> Figure {
    let (mut values, mut source, mut coverage) = (Vec::new(), Source::Measured, 1.0_f64);
    for &operand in chosen.operands.as_ref().map_err(reason)? {
        let count = counts[operand].as_ref().map_err(reason)?;
        values.push(count.value.as_f64());
        (source, coverage) = (source.max(count.source), coverage.min(count.coverage));
    }
    if chosen.metric.is_rate() && source.is_emulated() {
        return Err("The emulator slows the program down, so a rate would mean nothing.".into());
    }
    let value = (chosen.metric.evaluate(&values, seconds)).map_err(|error| reason(&error))?;
    Ok((number(Value::Real(value))?, source, coverage))
}

/// The rows of the events, and those of the metrics.
pub fn rows(
    selection: &Selection,
    counts: &[papi::Result<Count>],
    seconds: f64,
) -> (Vec<Row>, Vec<Row>) {
    let of_event = |(chosen, count): (&ChosenEvent, &papi::Result<Count>)| {
        let figure = (count.as_ref().map_err(reason))
            .and_then(|count| Ok((number(count.value)?, count.source, count.coverage)));
        let counter = chosen.counter.as_ref().ok();
        let unit = counter.map_or("", |counter| &counter.info.units);
        let caveat = match counter.is_some_and(|counter| selection.is_stale(counter)) {
            true => {
                "Approximate: it lacks what the process did between the last reading and its end."
            }
            false => "",
        };
        Row::new(&chosen.name, unit, figure, counter.as_slice(), caveat)
    };
    let of_metric = |chosen: &ChosenMetric| {
        let operands = chosen.operands.iter().flatten();
        let counters = Vec::from_iter(operands.flat_map(|&at| &selection.events[at].counter));
        let figure = compute(chosen, counts, seconds);
        Row::new(
            chosen.metric.name(),
            chosen.metric.unit(),
            figure,
            &counters,
            chosen.metric.note(),
        )
    };
    (
        selection.events.iter().zip(counts).map(of_event).collect(),
        selection.metrics.iter().map(of_metric).collect(),
    )
}
