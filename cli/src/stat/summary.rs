//! The results of a run, as a table, JSON or CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Number;

use super::row::Row;
use crate::output::{self, Format};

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
                kind,
                &row.name,
                &value,
                &row.unit,
                &row.source,
                &coverage,
                scope,
                &row.note,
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
            let scope = match row.scope {
                Some("machine") => ", whole machine".to_owned(),
                _ if row.only_on.is_empty() => String::new(),
                _ => format!(", {} only", row.only_on.join(" and ")),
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
                    "{}{}{scope}{}",
                    row.source,
                    if row.approximate { ", approximate" } else { "" },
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
