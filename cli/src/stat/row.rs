//! One line of the results: an event or a metric.

use papi::{Count, Error, Event, Source, Value};
use serde::Serialize;
use serde_json::Number;

use super::selection::{ChosenEvent, ChosenMetric, Selection};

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
    /// A caveat, or why it was not counted.
    pub note: String,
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
    fn with_figure(mut self, figure: Figure, counts_program: bool) -> Self {
        match figure {
            Ok((value, source, coverage)) => {
                (self.value, self.coverage) = (Some(value), Some(coverage));
                self.source = source.to_string();
                self.scope = Some(if counts_program { "program" } else { "machine" });
                if !self.only_on.is_empty() {
                    let caveat = format!(
                        "{} It holds only what happened on the cores of {}, and nothing for the program's time on the others.",
                        self.note,
                        self.only_on.join(" and ")
                    );
                    self.note = caveat.trim_start().to_owned();
                }
            }
            Err(reason) => {
                (self.source, self.note) = ("not counted".to_owned(), reason);
                self.only_on.clear();
            }
        }
        self
    }

    fn of_event(chosen: &ChosenEvent, count: &papi::Result<Count>) -> Self {
        let mut row = Self {
            name: chosen.name.clone(),
            ..Self::default()
        };
        if let Ok(counter) = &chosen.counter {
            row.unit.clone_from(&counter.info.units);
            row.only_on.clone_from(&counter.info.only_on);
            // The source says all that an emulated event's note does.
            if counter.info.emulated.is_none() {
                row.note.clone_from(&counter.info.note);
            }
        }
        let figure = (count.as_ref().map_err(reason))
            .and_then(|count| Ok((number(count.value)?, count.source, count.coverage)));
        let counts_program = (chosen.counter.as_ref()).is_ok_and(|own| own.counts_program());
        row.with_figure(figure, counts_program)
    }

    fn of_metric(chosen: &ChosenMetric, events: &[Self], figure: Figure) -> Self {
        let operands = || chosen.operands.iter().flatten().map(|&at| &events[at]);
        let mut only_on: Vec<_> = operands().flat_map(|row| row.only_on.clone()).collect();
        only_on.sort_unstable();
        only_on.dedup();
        let row = Self {
            name: chosen.metric.name().to_owned(),
            unit: chosen.metric.unit().to_owned(),
            only_on,
            ..Self::default()
        };
        row.with_figure(figure, operands().all(|row| row.scope == Some("program")))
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
    let events: Vec<_> = (selection.events.iter().zip(counts))
        .map(|(chosen, count)| Row::of_event(chosen, count))
        .collect();
    let of_metric = |chosen| Row::of_metric(chosen, &events, compute(chosen, counts, seconds));
    let metrics = selection.metrics.iter().map(of_metric).collect();
    (events, metrics)
}
