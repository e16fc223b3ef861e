//! One line of `papi doctor --validate`: a count beside what it should be.

use std::io::Write;

use serde::Serialize;

#[derive(Serialize)]
pub struct Comparison {
    pub preset: &'static str,
    pub kernel: String,
    pub expected: i64,
    pub measured: Option<i64>,
    /// Relative to the expected count or, where that is zero, to the rounds.
    pub error_percent: Option<f64>,
    pub passed: bool,
    /// The preset's caveat, or why it could not be measured.
    pub note: String,
}

pub fn complain(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "papi doctor: {message}");
}

impl Comparison {
    pub fn cells(&self) -> Vec<String> {
        vec![
            self.preset.to_owned(),
            self.kernel.clone(),
            self.expected.to_string(),
            self.measured
                .map(|count| count.to_string())
                .unwrap_or_default(),
            self.error_percent
                .map(|error| format!("{error:.2}"))
                .unwrap_or_default(),
            if self.passed { "ok" } else { "MISMATCH" }.to_owned(),
        ]
    }
}
