//! A result of `papi stat`, read as a report with one region.

use serde::Deserialize;
use serde_json::Number;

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
pub struct Row {
    pub name: String,
    pub value: Option<Number>,
    pub source: String,
    pub scope: Option<String>,
    pub note: String,
}

#[derive(Deserialize)]
pub struct Program {
    exit_status: Option<i32>,
    signal: Option<i32>,
    pub seconds: f64,
    pub emulated: bool,
    pub kernel_mode: bool,
    #[serde(default)]
    pub all_cpus: bool,
    pub events: Vec<Row>,
    pub by_function: Option<Functions>,
}

impl Program {
    pub fn has_failed(&self) -> bool {
        self.signal.is_some() || self.exit_status.is_some_and(|status| status != 0)
    }
}
