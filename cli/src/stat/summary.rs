//! The results of a run, as a table, JSON or CSV.

use std::io::{self, Write};

use papi::error::{Error, Result};
use serde::Serialize;
use serde_json::Number;

use super::emulation::Totals;
use super::gauge::{Count, Origin, Witness};
use super::selection::{Chosen, Metric, Selection};
use crate::output::{self, Format};

#[derive(Serialize)]
pub struct Row {
    name: String,
    /// `None` if it was not counted.
    value: Option<Number>,
    unit: String,
    source: &'static str,
    coverage: Option<f64>,
    scope: Option<&'static str>,
    /// A caveat, or why it was not counted.
    note: String,
}

#[derive(Serialize)]
pub struct Summary {
    pub command: Vec<String>,
    pub exit_status: Option<i32>,
    pub signal: Option<i32>,
    pub seconds: f64,
    pub emulated: bool,
    pub kernel_mode: bool,
    pub events: Vec<Row>,
    pub metrics: Vec<Row>,
    pub notes: Vec<String>,
}

impl Row {
    fn new(
        name: &str,
        unit: &str,
        follows_program: bool,
        count: &Result<Count>,
        caveat: &str,
    ) -> Self {
        let counted = count.as_ref().ok();
        Self {
            name: name.to_owned(),
            value: counted.map(|count| count.value.clone()),
            unit: unit.to_owned(),
            source: match counted.map(|count| count.origin) {
                None => "not counted",
                Some(Origin::Measured) => "measured",
                Some(Origin::Scaled) => "scaled",
                Some(Origin::EmulatedExact) => "emulated, exact",
                Some(Origin::EmulatedModelled) => "emulated, modelled",
                Some(Origin::EmulatedIncomplete) => "emulated, incomplete",
            },
            coverage: counted.map(|count| count.coverage),
            scope: counted.map(|_| {
                if follows_program {
                    "program"
                } else {
                    "machine"
                }
            }),
            note: count.as_ref().map_or_else(reason, |_| caveat.to_owned()),
        }
    }

    fn of_event(chosen: &Chosen, count: &Result<Count>) -> Self {
        let Ok(gauge) = &chosen.gauge else {
            return Self::new(&chosen.name, "", true, count, "");
        };
        let event = &gauge.event;
        let unit = if event.formula.is_identity() {
            &event.terms[0].units
        } else {
            ""
        };
        // The source says all that an emulated event's note does.
        let caveat = if gauge.emulator_mask() == 0 {
            &event.note
        } else {
            ""
        };
        Self::new(&chosen.name, unit, gauge.counts_program(), count, caveat)
    }
}

/// Without the names of events that errors begin with, so that one cause reads the same for all.
pub fn reason(error: &Error) -> String {
    let text = error.to_string();
    let mut rest = text.as_str();
    while let Some((_, after)) = rest
        .split_once(": ")
        .filter(|(subject, _)| papi::catalog::code_of(subject).is_ok())
    {
        rest = after;
    }
    rest.to_owned()
}

fn compute(metric: &Metric, counts: &[Result<Count>], seconds: f64) -> Result<Count> {
    let operands = metric.operands.as_ref().map_err(Clone::clone)?;
    let used: Vec<Count> = operands
        .all()
        .map(|index| counts[index].clone())
        .collect::<Result<_>>()?;
    let origin = used
        .iter()
        .map(|count| count.origin)
        .max()
        .unwrap_or(Origin::Measured);
    let mut values = used.iter().filter_map(|count| count.value.as_f64());
    let sum: f64 = values.by_ref().take(operands.summands.len()).sum();
    let divisor = match metric.recipe.is_rate() {
        true if origin > Origin::Scaled => {
            return Err(Error::invalid(
                "The emulator slows the program down, so a rate would mean nothing.",
            ));
        }
        true => seconds,
        false => values.next().unwrap_or(1.0),
    };
    let value = Number::from_f64(metric.recipe.factor * sum / divisor);
    Ok(Count {
        value: value.ok_or_else(|| Error::invalid("Its divisor is zero."))?,
        origin,
        coverage: used.iter().map(|count| count.coverage).fold(1.0, f64::min),
    })
}

/// Reads the counters for the last time. Gives the rows of the events, and those of the metrics.
pub fn rows(
    selection: &Selection,
    witness: &Witness,
    emulated: &Result<Totals>,
    seconds: f64,
) -> (Vec<Row>, Vec<Row>) {
    let finish = |chosen: &Chosen| {
        let gauge = chosen.gauge.as_ref().map_err(Clone::clone)?;
        witness.vouch_for(gauge, emulated)?;
        gauge.finish(emulated)
    };
    let counts: Vec<_> = selection.events.iter().map(finish).collect();
    let events = selection.events.iter().zip(&counts);
    let events: Vec<_> = events
        .map(|(chosen, count)| Row::of_event(chosen, count))
        .collect();
    let of_metric = |metric: &Metric| {
        let mut operands = metric.operands.iter().flat_map(|operands| operands.all());
        let follows_program = operands.all(|index| events[index].scope == Some("program"));
        let count = compute(metric, &counts, seconds);
        Row::new(
            &metric.recipe.metric,
            &metric.recipe.unit,
            follows_program,
            &count,
            "",
        )
    };
    let metrics = selection.metrics.iter().map(of_metric).collect();
    (events, metrics)
}

fn for_reading(value: &Number) -> String {
    match (value.as_u64(), value.as_f64()) {
        (Some(whole), _) => indicatif::HumanCount(whole).to_string(),
        (_, Some(real)) if value.is_f64() && real != 0.0 && real.abs() < 0.01 => {
            format!("{real:.2e}")
        }
        (_, Some(real)) if value.is_f64() => format!("{real:.3}"),
        _ => value.to_string(),
    }
}

impl Summary {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Table => self.write_table(out)?,
            Format::Json => output::json(out, self)?,
            Format::Csv => self.write_csv(out)?,
        }
        out.flush()
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let cells = |kind: &str, row: &Row| {
            let value = row
                .value
                .as_ref()
                .map(Number::to_string)
                .unwrap_or_default();
            let coverage = row
                .coverage
                .map(|share| share.to_string())
                .unwrap_or_default();
            let scope = row.scope.unwrap_or_default();
            [
                kind, &row.name, &value, &row.unit, row.source, &coverage, scope, &row.note,
            ]
            .map(String::from)
            .to_vec()
        };
        let (seconds, notes) = (self.seconds.to_string(), self.notes.join(" "));
        let elapsed = [
            "time", "Elapsed", &seconds, "s", "measured", "1", "program", &notes,
        ];
        let rows = (self.events.iter().map(|row| cells("event", row)))
            .chain(self.metrics.iter().map(|row| cells("metric", row)))
            .chain([elapsed.map(String::from).to_vec()]);
        output::csv(
            out,
            &[
                "kind", "name", "value", "unit", "source", "coverage", "scope", "note",
            ],
            rows,
        )
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut footnotes: Vec<&str> = Vec::new();
        for row in self.events.iter().chain(&self.metrics) {
            if !row.note.is_empty() && !footnotes.contains(&row.note.as_str()) {
                footnotes.push(&row.note);
            }
        }
        let cells = |row: &Row| {
            let footnote = footnotes.iter().position(|note| *note == row.note);
            let scope = if row.scope == Some("machine") {
                ", whole machine"
            } else {
                ""
            };
            vec![
                row.name.clone(),
                row.value.as_ref().map_or("-".to_owned(), for_reading),
                row.unit.clone(),
                // Rounded down, so that only a whole count shows 100%.
                row.coverage
                    .map(|share| format!("{:.1}%", (share * 1000.0).floor() / 10.0))
                    .unwrap_or_default(),
                format!(
                    "{}{scope}{}",
                    row.source,
                    footnote
                        .map(|index| format!(" [{}]", index + 1))
                        .unwrap_or_default()
                ),
            ]
        };
        let end = match self.signal {
            Some(signal) => format!("killed by signal {signal}"),
            None => format!("exit status {}", self.exit_status.unwrap_or_default()),
        };
        let mode = if self.kernel_mode {
            "user and kernel mode"
        } else {
            "user mode"
        };
        let command = output::printable(&self.command.join(" "));
        writeln!(out, "\n{command}: {:.3} s, {end}, {mode}", self.seconds)?;
        for (title, rows) in [("Event", &self.events), ("Metric", &self.metrics)] {
            if !rows.is_empty() {
                writeln!(out)?;
                output::table(
                    out,
                    &[title, "Value", "Unit", "Coverage", "Source"],
                    rows.iter().map(cells),
                    [1, 3],
                )?;
            }
        }
        if !footnotes.is_empty() || !self.notes.is_empty() {
            writeln!(out)?;
        }
        for (number, note) in (1..).zip(&footnotes) {
            writeln!(out, "[{number}] {}", output::printable(note))?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(out, "{note}"))
    }
}
