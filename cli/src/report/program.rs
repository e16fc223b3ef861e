//! A result of `papi stat`, read as a report with one region.

use serde::Deserialize;
use serde_json::{Map, Number, Value};

use super::input::{Definition, Dropped, Header, NAME, Region, TIME};
use crate::functions::Functions;

pub const REGION: &str = "whole program";
/// The members that are read.
pub const MEMBERS: [&str; 8] = [
    "all_cpus",
    "exit_status",
    "signal",
    "seconds",
    "emulated",
    "kernel_mode",
    "events",
    "by_function",
];

#[derive(Deserialize)]
struct Row {
    name: String,
    value: Option<Number>,
    source: String,
    scope: Option<String>,
    note: String,
}

#[derive(Deserialize)]
pub struct Program {
    exit_status: Option<i32>,
    signal: Option<i32>,
    seconds: f64,
    emulated: bool,
    pub kernel_mode: bool,
    #[serde(default)]
    pub all_cpus: bool,
    events: Vec<Row>,
    pub by_function: Option<Functions>,
}

impl Program {
    pub fn has_failed(&self) -> bool {
        self.signal.is_some() || self.exit_status.is_some_and(|status| status != 0)
    }

    /// Describes its events in `header`, and gives their values.
    pub fn describe(&mut self, header: &mut Header) -> Region {
        let nanoseconds = (self.seconds * 1e9).round() as i64;
        let mut members = Map::from_iter([
            (NAME.to_owned(), REGION.into()),
            (TIME.to_owned(), nanoseconds.into()),
        ]);
        header.extension.emulated = self.emulated.then_some(Value::Bool(true));
        for row in self.events.drain(..) {
            let Some(value) = row.value else {
                header
                    .extension
                    .dropped_events
                    .insert(row.name, Dropped { reason: row.note });
                continue;
            };
            let emulated = row.source.strip_prefix("emulated, ").map(str::to_owned);
            header.is_partial |= emulated.as_deref() == Some("incomplete");
            let definition = Definition {
                component: row.scope.filter(|scope| scope != "program"),
                multiplexed: (row.source == "scaled").then_some(Value::Bool(true)),
                note: row.note,
                emulated,
                ..Definition::PLAIN
            };
            header.definitions.insert(row.name.clone(), definition);
            members.insert(row.name, value.into());
        }
        Region {
            id: "0".to_owned(),
            members,
            reads: 0,
        }
    }
}
