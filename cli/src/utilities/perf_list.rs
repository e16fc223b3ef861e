//! Descriptions of the vendors' events, from a `perf` that is installed.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// `perf list` prints a name after two spaces, and its description in brackets on the lines below.
fn parse(listing: &str) -> HashMap<String, String> {
    let (mut found, mut name) = (HashMap::<String, String>::new(), String::new());
    for line in listing.lines() {
        match line.strip_prefix("       ") {
            Some(text) if !name.is_empty() => {
                let description = found.entry(name.clone()).or_default();
                *description = format!("{description} {}", text.trim());
            }
            _ => {
                name = line
                    .split_whitespace()
                    .next()
                    .unwrap_or_default()
                    .to_ascii_lowercase()
            }
        }
    }
    for text in found.values_mut() {
        let inner = text.trim().trim_start_matches('[').trim_end_matches(']');
        *text = inner.split(". Unit: ").next().unwrap_or(inner).to_owned();
    }
    found
}

/// Replaces a description that only tells the encoding. perf runs once, at the first such event.
pub fn describe(name: &str, description: &mut String) {
    static KNOWN: OnceLock<HashMap<String, String>> = OnceLock::new();
    if !description.starts_with(papi::EventInfo::UNDESCRIBED) {
        return;
    }
    let known = KNOWN.get_or_init(|| {
        let output = Command::new("perf")
            .args(["list", "pmu"])
            .stdin(Stdio::null())
            .output();
        parse(&String::from_utf8_lossy(
            &output.map(|own| own.stdout).unwrap_or_default(),
        ))
    });
    let own = name.rsplit("::").next().unwrap_or(name);
    if let Some(text) = known.get(&own.replace(':', ".").to_ascii_lowercase()) {
        description.clone_from(text);
    }
}

#[test]
fn a_description_may_span_lines_and_name_its_unit() {
    let listing = "cache:\n  a.b       \n       [First half,\n        second half. Unit: cpu_core]\n  msr/tsc/   [Kernel PMU event]\n  c\n       [Short]\n";
    let expected = [("a.b", "First half, second half"), ("c", "Short")];
    assert_eq!(
        parse(listing),
        HashMap::from(expected.map(|(name, text)| (name.into(), text.into())))
    );
}
