//! What CUPTI's metrics are made of: a base, a statistic over the GPU's units, and an ending such as `.per_second`.

use std::ffi::CString;

use crate::sys::nvidia::cupti::MetricType;

pub struct Ending {
    pub text: &'static str,
    /// Twice the work in twice the time gives twice the value. Otherwise it gives the same value.
    pub grows: bool,
    /// What follows the base's unit, or replaces it if it has no slash in front.
    unit: &'static str,
    pub meaning: &'static str,
}

const fn ending(
    text: &'static str,
    grows: bool,
    unit: &'static str,
    meaning: &'static str,
) -> Ending {
    Ending {
        text,
        grows,
        unit,
        meaning,
    }
}

#[rustfmt::skip]
static OF_COUNTER: [Ending; 11] = [
    ending("", true, "", ""),
    ending(".peak_sustained", false, "/cycle", ", at most in a cycle"),
    ending(".peak_sustained_active", true, "", ", at most in the active cycles"),
    ending(".peak_sustained_active.per_second", false, "/second", ", at most in the active cycles, per second"),
    ending(".peak_sustained_elapsed", true, "", ", at most in the elapsed cycles"),
    ending(".peak_sustained_elapsed.per_second", false, "/second", ", at most in a second"),
    ending(".per_cycle_active", false, "/cycle", ", per active cycle"),
    ending(".per_cycle_elapsed", false, "/cycle", ", per elapsed cycle"),
    ending(".per_second", false, "/second", ", per second"),
    ending(".pct_of_peak_sustained_active", false, "percent", ", as a share of the peak in the active cycles"),
    ending(".pct_of_peak_sustained_elapsed", false, "percent", ", as a share of the peak in the elapsed cycles"),
];
static OF_RATIO: [Ending; 1] = [ending("", false, "", "")];

/// The four of a counter or a throughput, then the three of a ratio. The first of each is upstream's default.
pub const STATS: [&str; 7] = ["avg", "sum", "min", "max", "max_rate", "pct", "ratio"];

pub fn endings(kind: MetricType) -> &'static [Ending] {
    match kind {
        MetricType::Counter => &OF_COUNTER,
        MetricType::Ratio => &OF_RATIO,
        MetricType::Throughput => &OF_COUNTER[9..],
    }
}

pub fn stats(kind: MetricType) -> &'static [&'static str] {
    match kind {
        MetricType::Ratio => &STATS[4..],
        _ => &STATS[..4],
    }
}

/// CUPTI's spelling.
pub fn full_name(base: &str, stat: &str, ending: &Ending) -> CString {
    CString::new(format!("{base}.{stat}{}", ending.text)).unwrap_or_default()
}

pub fn unit(of_base: &str, stat: &str, ending: &Ending) -> String {
    match ending.unit {
        _ if stat == "pct" => "percent".to_owned(),
        own if own.is_empty() || own.starts_with('/') => format!("{of_base}{own}"),
        own => own.to_owned(),
    }
}

/// One event, as a run needs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metric {
    pub full_name: CString,
    pub device: usize,
    /// As [`Ending::grows`].
    pub grows: bool,
    /// Its value over two ranges is the sum of its values over each.
    pub adds_up: bool,
    pub is_double: bool,
}

impl Metric {
    /// Whether its word only rises, so that the event set can take differences.
    pub fn rises(&self) -> bool {
        self.adds_up && !self.is_double
    }
}
