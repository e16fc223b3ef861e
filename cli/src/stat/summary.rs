//! The results of a run, as a table, JSON or CSV.

use std::io::{self, Write};

use indexmap::IndexMap;
use papi::{Launch, Metric};
use serde::Serialize;
use serde_json::{Number, Value, json};

use super::Format;
use super::row::Row;
use super::selection::Selection;
use crate::functions::Functions;
use crate::output;

pub const CSV_HEADER: [&str; 12] = [
    "kind",
    "name",
    "value",
    "unit",
    "source",
    "coverage",
    "scope",
    "note",
    "deviation",
    "time",
    "function",
    "file",
];

#[derive(Serialize)]
pub struct Interval {
    /// Its end, in seconds from the start.
    pub time: f64,
    pub events: Vec<Row>,
    pub metrics: Vec<Row>,
}

/// What `papi report` needs to merge ranks, in the form that region reports have it in.
#[derive(Serialize)]
pub struct Origin {
    format: u32,
    job: String,
    rank: Option<String>,
    launch: Option<String>,
    launcher: String,
    metrics: IndexMap<String, Value>,
}

#[derive(Serialize)]
pub struct Summary {
    pub papix: Origin,
    pub cpu_info: Option<String>,
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<u32>,
    pub all_cpus: bool,
    pub exit_status: Option<i32>,
    pub signal: Option<i32>,
    pub runs: usize,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_deviation: Option<f64>,
    pub emulated: bool,
    pub kernel_mode: bool,
    pub events: Vec<Row>,
    pub metrics: Vec<Row>,
    /// Empty if they have been written already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Vec<Interval>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_function: Option<Functions>,
    pub notes: Vec<String>,
}

impl Origin {
    pub fn new(selection: &Selection, events: &[Row]) -> Self {
        let counted = Vec::from_iter(
            events
                .iter()
                .filter(|row| row.value.is_some())
                .map(|row| row.name.as_str()),
        );
        let record = |metric: &Metric| {
            Metric::recorded(metric.name(), metric.formula(), None, &counted).ok()?;
            let (min, max) = metric
                .range()
                .map(|(min, max)| (min.to_string(), max.to_string()))
                .unwrap_or_default();
            let members = json!({"formula": metric.formula(), "unit": metric.unit(), "note": metric.note(), "min": min, "max": max});
            Some((metric.name().to_owned(), members))
        };
        let launch = Launch::current();
        Self {
            format: papi::Region::REPORT_FORMAT,
            job: std::process::id().to_string(),
            rank: launch.rank.map(|rank| rank.to_string()),
            launch: launch.name,
            launcher: std::os::unix::process::parent_id().to_string(),
            metrics: selection
                .metrics
                .iter()
                .filter_map(|chosen| record(&chosen.metric))
                .collect(),
        }
    }
}

pub fn for_reading(value: &Number) -> String {
    match (value.as_u64(), value.as_f64()) {
        (Some(whole), _) => indicatif::HumanCount(whole).to_string(),
        (_, Some(real)) if value.is_f64() && real != 0.0 && real.abs() < 0.01 => {
            format!("{real:.2e}")
        }
        (_, Some(real)) if real >= 1e3 => indicatif::HumanCount(real.round() as u64).to_string(),
        (_, Some(real)) if value.is_f64() => format!("{real:.3}"),
        _ => value.to_string(),
    }
}

fn relative(deviation: f64, mean: f64) -> String {
    format!(
        "±{:.1}%",
        if deviation == 0.0 {
            0.0
        } else {
            100.0 * deviation / mean.abs()
        }
    )
}

impl Summary {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Table => self.write_table(out)?,
            Format::Json => output::json(out, self)?,
            Format::Csv => self.write_csv(out)?,
            Format::Callgrind => (self.by_function.iter())
                .try_for_each(|own| own.write_callgrind(out, &self.command.join(" ")))?,
        }
        out.flush()
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let elapsed = Row {
            name: "Elapsed".to_owned(),
            value: Number::from_f64(self.seconds),
            unit: "s".to_owned(),
            source: if self.emulated {
                "emulated"
            } else {
                "measured"
            }
            .to_owned(),
            coverage: Some(1.0),
            scope: Some("program"),
            note: self.notes.join(" "),
            deviation: self.seconds_deviation,
            ..Row::default()
        };
        let mut rows = Vec::from_iter(self.events.iter().map(|row| row.csv_cells("event", None)));
        rows.extend(self.metrics.iter().map(|row| row.csv_cells("metric", None)));
        rows.push(elapsed.csv_cells("time", None));
        for all in self.by_function.iter() {
            for (function, event) in all
                .functions
                .iter()
                .flat_map(|own| all.events.iter().map(move |event| (own, event)))
            {
                let value = Some(function.count(event).into());
                let row = Row {
                    name: event.name.clone(),
                    value,
                    source: event.source.clone(),
                    ..Row::default()
                };
                let mut cells = row.csv_cells("function", None);
                cells.splice(
                    CSV_HEADER.len() - 2..,
                    [function.name.clone(), function.file.clone()],
                );
                rows.push(cells);
            }
        }
        match self.intervals {
            Some(_) => output::csv_rows(out, rows),
            None => output::csv(out, &CSV_HEADER, rows),
        }
    }

    fn headline(&self) -> String {
        let ids = Vec::from_iter(self.processes.iter().map(u32::to_string)).join(", ");
        let subject = match (self.all_cpus, ids.is_empty()) {
            (true, _) => "All CPUs".to_owned(),
            (_, false) => format!("Process {ids}"),
            _ => output::printable(&self.command.join(" ")),
        };
        let rank = self
            .papix
            .rank
            .as_ref()
            .map(|rank| format!("Rank {rank}, "))
            .unwrap_or_default();
        let time = format!(
            "{:.3} s{}",
            self.seconds,
            if self.emulated {
                " under the emulator"
            } else {
                ""
            }
        );
        let runs = (self.seconds_deviation).map(|deviation| {
            format!(
                "{} in {} runs",
                relative(deviation, self.seconds),
                self.runs
            )
        });
        let end = match self.signal {
            Some(signal) => Some(format!("killed by signal {signal}")),
            None => self
                .exit_status
                .map(|status| format!("exit status {status}")),
        };
        let mode = if self.kernel_mode {
            "user and kernel mode"
        } else {
            "user mode"
        };
        let parts = [Some(time), runs, end, Some(mode.to_owned())];
        format!(
            "{rank}{subject}: {}",
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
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
            let mut cells = vec![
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
            ];
            if self.runs > 1 {
                let mean = row.value.as_ref().and_then(Number::as_f64);
                cells.insert(
                    2,
                    row.deviation
                        .zip(mean)
                        .map(|(own, mean)| relative(own, mean))
                        .unwrap_or_default(),
                );
            }
            cells
        };
        writeln!(out, "\n{}", self.headline())?;
        for (title, rows) in [("Event", &self.events), ("Metric", &self.metrics)] {
            if !rows.is_empty() {
                writeln!(out)?;
                let (header, numeric): (&[&str], &[usize]) = match self.runs {
                    1 => (&[title, "Value", "Unit", "Coverage", "Source"], &[1, 3]),
                    _ => (
                        &[title, "Mean", "Deviation", "Unit", "Coverage", "Source"],
                        &[1, 2, 4],
                    ),
                };
                output::table(out, header, rows.iter().map(cells), numeric.iter().copied())?;
            }
        }
        self.by_function
            .iter()
            .try_for_each(|functions| functions.write_table(out))?;
        if !footnotes.is_empty() || !self.notes.is_empty() {
            writeln!(out)?;
        }
        for (number, note) in (1..).zip(&footnotes) {
            writeln!(out, "[{number}] {}", output::printable(note))?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(out, "{}", output::printable(note)))
    }
}
