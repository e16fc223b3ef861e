//! `-I`: the counts of each interval, written as they come.

use std::io::{self, Write};
use std::time::Duration;

use papi::{Count, Value};

use super::Format;
use super::row;
use super::selection::Selection;
use super::summary::{CSV_HEADER, Interval, for_reading};
use crate::output::{self, printable};

pub struct Intervals<'a> {
    length: Duration,
    format: Format,
    out: &'a mut dyn Write,
    /// When the last one ended.
    time: Duration,
    /// The latest count of each event that had one.
    earlier: Vec<Option<Value>>,
    /// Only JSON keeps them until the end.
    kept: Vec<Interval>,
    outcome: io::Result<()>,
}

/// A scaled total is an estimate, and may fall.
fn rise(earlier: Value, later: Value) -> Value {
    match (earlier, later) {
        (Value::Signed(earlier), Value::Signed(later)) => {
            Value::Signed(later.saturating_sub(earlier).max(0))
        }
        (Value::Unsigned(earlier), Value::Unsigned(later)) => {
            Value::Unsigned(later.saturating_sub(earlier))
        }
        (Value::Real(earlier), Value::Real(later)) => Value::Real(later - earlier),
        _ => later,
    }
}

impl<'a> Intervals<'a> {
    pub fn new(length: Duration, format: Format, out: &'a mut dyn Write) -> Self {
        let outcome = match format {
            Format::Csv => output::csv(out, &CSV_HEADER, []),
            _ => Ok(()),
        };
        Self {
            length,
            format,
            out,
            time: Duration::ZERO,
            earlier: Vec::new(),
            kept: Vec::new(),
            outcome,
        }
    }

    /// When the present one ends. They keep to multiples of the length, however late one was.
    pub fn due(&self) -> Duration {
        self.length
            .mul_f64(self.time.div_duration_f64(self.length).floor() + 1.0)
    }

    /// `counts` are those since the start.
    pub fn add(
        &mut self,
        selection: &Selection,
        mut counts: Vec<papi::Result<Count>>,
        time: Duration,
    ) {
        self.earlier.resize(counts.len(), None);
        for ((count, earlier), chosen) in counts
            .iter_mut()
            .zip(&mut self.earlier)
            .zip(&selection.events)
        {
            let is_reading = chosen
                .counter
                .as_ref()
                .is_ok_and(|counter| counter.info.is_reading);
            if let Some(count) = count.as_mut().ok().filter(|_| !is_reading) {
                count.value = earlier
                    .replace(count.value)
                    .map_or(count.value, |earlier| rise(earlier, count.value));
            }
        }
        let seconds = (time - std::mem::replace(&mut self.time, time)).as_secs_f64();
        let (events, metrics) = row::rows(selection, &counts, seconds);
        let written = self.write(Interval {
            time: time.as_secs_f64(),
            events,
            metrics,
        });
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(written);
    }

    fn write(&mut self, interval: Interval) -> io::Result<()> {
        let rows = || interval.events.iter().chain(&interval.metrics);
        match self.format {
            Format::Csv => output::csv_rows(
                self.out,
                rows().map(|row| row.csv_cells("interval", Some(interval.time))),
            )?,
            Format::Table => {
                let width = rows()
                    .map(|row| row.name.chars().count())
                    .max()
                    .unwrap_or_default();
                for row in rows() {
                    let (name, value) = (
                        printable(&row.name),
                        row.value.as_ref().map_or("-".to_owned(), for_reading),
                    );
                    writeln!(
                        self.out,
                        "{:10.3}  {name:width$}  {value:>18}  {:6}  {}",
                        interval.time,
                        printable(&row.unit),
                        row.source
                    )?;
                }
            }
            _ => self.kept.push(interval),
        }
        self.out.flush()
    }

    pub fn finish(self) -> io::Result<Vec<Interval>> {
        self.outcome.map(|()| self.kept)
    }
}
