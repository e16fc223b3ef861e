//! Counts by function.

mod demangle;
pub mod symbols;

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::output::{self, printable};
use crate::report::{Amount, counted};

/// A table leaves out the functions that have less than this share of every event.
const LEAST_SHARE: f64 = 0.005;

#[derive(Clone, Deserialize, Serialize)]
pub struct Column {
    pub name: String,
    /// `sampled`, or the source of the emulated count.
    pub source: String,
    pub samples: Option<u64>,
}

#[derive(Deserialize, Serialize)]
pub struct Function {
    pub name: String,
    /// The program or library. Empty for code that is in no file.
    pub file: String,
    /// Without those of the functions that it calls.
    pub counts: IndexMap<String, i64>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Functions {
    pub events: Vec<Column>,
    /// By the first event, the largest first.
    pub functions: Vec<Function>,
}

impl Function {
    pub fn count(&self, event: &Column) -> i64 {
        self.counts.get(&event.name).copied().unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        Path::new(&self.file)
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
    }
}

impl Functions {
    /// Adds another rank's or another event's. A function may occur in `other` many times.
    pub fn merge(&mut self, other: Self) {
        for event in other.events {
            match self.events.iter_mut().find(|own| own.name == event.name) {
                Some(own) => {
                    own.samples = own
                        .samples
                        .zip(event.samples)
                        .map(|(own, other)| own.saturating_add(other))
                }
                None => self.events.push(event),
            }
        }
        let mut sums = IndexMap::<_, IndexMap<String, i64>>::new();
        for function in self.functions.drain(..).chain(other.functions) {
            let counts = sums.entry((function.name, function.file)).or_default();
            for (event, count) in function.counts {
                let sum = counts.entry(event).or_default();
                *sum = sum.saturating_add(count);
            }
        }
        self.functions
            .extend(
                sums.into_iter()
                    .map(|((name, file), counts)| Function { name, file, counts }),
            );
        self.functions.sort_by_cached_key(|function| {
            let counts = Vec::from_iter(self.events.iter().map(|event| function.count(event)));
            (
                std::cmp::Reverse(counts),
                function.name.clone(),
                function.file.clone(),
            )
        });
    }

    fn sums<'a>(&self, functions: impl IntoIterator<Item = &'a Function> + Clone) -> Vec<i128> {
        let sum = |event| {
            functions
                .clone()
                .into_iter()
                .map(|own| i128::from(own.count(event)))
                .sum()
        };
        self.events.iter().map(sum).collect()
    }

    /// A table's header and rows. The last two columns are text.
    pub fn cells(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let totals = self.sums(&self.functions);
        let share = |count: i128, total: i128| {
            if total == 0 {
                0.0
            } else {
                count as f64 / total as f64
            }
        };
        let matters = |function: &&Function| {
            (self.events.iter().zip(&totals))
                .any(|(event, &total)| share(function.count(event).into(), total) >= LEAST_SHARE)
        };
        let row = |functions: &[&Function], file: &str, name: &str| {
            let sums = self
                .sums(functions.iter().copied())
                .into_iter()
                .zip(&totals);
            let cells = sums.flat_map(|(sum, &total)| {
                [
                    Amount::Whole(sum).readable(),
                    format!("{:.1}%", 100.0 * share(sum, total)),
                ]
            });
            cells.chain([file.to_owned(), name.to_owned()]).collect()
        };
        let (shown, rest): (Vec<_>, Vec<_>) = self.functions.iter().partition(matters);
        let mut rows = Vec::from_iter(
            shown
                .iter()
                .map(|own| row(&[own], own.file_name(), &own.name)),
        );
        if !rest.is_empty() {
            rows.push(row(
                &rest,
                "",
                &format!("[{}]", counted(rest.len() as u64, "other function")),
            ));
        }
        let titles = self.events.iter().flat_map(|event| {
            [
                event.name.clone(),
                event.source.trim_start_matches("emulated, ").to_owned(),
            ]
        });
        (
            titles
                .chain(["File", "Function"].map(String::from))
                .collect(),
            rows,
        )
    }

    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.events.is_empty() {
            return Ok(());
        }
        let (header, rows) = self.cells();
        writeln!(out)?;
        output::table(out, &header, rows, 0..header.len() - 2)
    }

    /// The format that KCachegrind and `callgrind_annotate` open. It has no negative counts.
    pub fn write_callgrind(&self, out: &mut dyn Write, command: &str) -> io::Result<()> {
        writeln!(
            out,
            "# callgrind format\nversion: 1\ncreator: papi stat\ncmd: {}",
            printable(command)
        )?;
        let words = self.events.iter().map(|event| {
            event
                .name
                .replace(|own: char| !own.is_ascii_alphanumeric(), "_")
        });
        let words = Vec::from_iter(words);
        for (word, event) in words.iter().zip(&self.events) {
            writeln!(
                out,
                "event: {word} : {} ({})",
                printable(&event.name),
                event.source
            )?;
            writeln!(out, "desc: {word}: {}", event.source)?;
        }
        writeln!(out, "positions: line\nevents: {}", words.join(" "))?;
        // With a number in front, a name that starts with a bracket is not taken for one.
        for (function, number) in self.functions.iter().zip(1..) {
            let file = if function.file.is_empty() {
                "???".to_owned()
            } else {
                printable(&function.file)
            };
            let counts = self
                .events
                .iter()
                .map(|event| function.count(event).max(0).to_string());
            writeln!(
                out,
                "\nob=({number}) {file}\nfl=({number}) ???\nfn=({number}) {}",
                printable(&function.name)
            )?;
            writeln!(out, "0 {}", Vec::from_iter(counts).join(" "))?;
        }
        Ok(())
    }
}
