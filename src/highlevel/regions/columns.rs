//! The events that regions count, and the arithmetic of their values.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::settings::{Settings, warn};
use super::split_event_list;
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_ECNFLCT, PAPI_ENOMEM, PAPI_ESYS};
use crate::components::perf::resolver::generic_names;
use crate::components::{self, Reading};
use crate::error::{Error, Result};
use crate::events::{self, Event};
use crate::eventset::check_countable;
use crate::metrics::{self, Chosen, Group};
use crate::sys::lock::Lock;

/// In place of a value that was not measured. As a `double` it is -0, which the arithmetic here never gives.
pub const UNCOUNTED: i64 = i64::MIN;
/// The values that come before the events'.
pub const CLOCKS: [&str; 2] = ["cycles", "real_time_nsec"];

/// Of each line, the first that can be counted.
const DEFAULTS: [&[&str]; 5] = [
    &["perf::TASK-CLOCK"],
    &["PAPI_TOT_INS"],
    &["PAPI_TOT_CYC"],
    &["PAPI_FP_INS", "PAPI_VEC_SP", "PAPI_VEC_DP"],
    &["PAPI_FP_OPS", "PAPI_SP_OPS", "PAPI_DP_OPS"],
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Kind {
    /// The value at the end counts, and not the rise.
    pub is_instant: bool,
    pub is_real: bool,
    may_fall: bool,
}

pub struct Column {
    pub name: String,
    pub event: Arc<Event>,
    pub was_counted: AtomicBool,
}

pub struct Columns {
    pub events: Vec<Column>,
    /// For the clocks, then the events.
    pub kinds: Vec<Kind>,
    /// Why each event was left out, of all regions or of some.
    pub dropped: Lock<BTreeMap<String, String>>,
    /// Those of the groups in `PAPI_EVENTS`.
    pub(super) metrics: Vec<Chosen>,
    /// The components that multiplex because the groups do not fit.
    pub crowded: Vec<usize>,
    are_defaults: bool,
}

fn real(word: i64) -> f64 {
    f64::from_bits(word as u64)
}

fn word(real: f64) -> i64 {
    (real + 0.0).to_bits() as i64
}

impl Kind {
    pub fn is_plain_count(self) -> bool {
        !(self.is_instant || self.is_real || self.may_fall)
    }

    /// A region's value, from the samples at its two ends.
    #[inline]
    pub fn between(self, start: i64, end: i64) -> i64 {
        match self {
            _ if end == UNCOUNTED || self.is_instant => end,
            _ if start == UNCOUNTED => start,
            Self { is_real: true, .. } => word(real(end) - real(start)),
            Self { may_fall: true, .. } => end.wrapping_sub(start),
            _ => end.wrapping_sub(start).max(0),
        }
    }

    /// Adds a call to those before it. Of an instant value, the latest stands.
    #[inline]
    pub fn combine(self, total: i64, earlier_calls: i64, value: i64) -> i64 {
        match self {
            _ if earlier_calls == 0 || self.is_instant => value,
            _ if total == UNCOUNTED || value == UNCOUNTED => UNCOUNTED,
            Self { is_real: true, .. } => word(real(total) + real(value)),
            _ => total.saturating_add(value),
        }
    }

    /// A value as a set gave it, made distinct from [`UNCOUNTED`].
    #[inline]
    pub fn sample(self, value: i64) -> i64 {
        if value == UNCOUNTED && self.is_real {
            0
        } else {
            value
        }
    }

    pub fn text(self, value: i64) -> Option<String> {
        match value {
            UNCOUNTED => None,
            _ if self.is_real => real(value).is_finite().then(|| real(value).to_string()),
            _ => Some(value.to_string()),
        }
    }
}

/// Takes `=instant` or `=delta` off a name. Returns whether it was the first.
fn split_suffix(item: &str) -> (&str, bool) {
    match item.rsplit_once('=') {
        Some((name, suffix)) if suffix.eq_ignore_ascii_case("instant") => (name, true),
        Some((name, suffix)) if suffix.eq_ignore_ascii_case("delta") => (name, false),
        _ => (item, false),
    }
}

/// An event, unless this machine can never count it. One that lacks only a descriptor or a counter gets more tries.
/// Makes a name that is both an event's and a group's, such as `branches`, mean the group.
const GROUP_PREFIX: &str = "group:";

/// `None` if the item is meant as an event. Upstream knows no groups, so an event of the same name comes first.
fn group_named(item: &str) -> Option<Result<&'static Group>> {
    match item.split_at_checked(GROUP_PREFIX.len()) {
        Some((start, name)) if start.eq_ignore_ascii_case(GROUP_PREFIX) => {
            Some(metrics::find(name))
        }
        _ if item.to_ascii_lowercase().ends_with(".txt") => Some(metrics::find(item)),
        _ if item.contains([':', '/']) || components::preset::has_prefix(item) => None,
        _ => match metrics::all() {
            // Intel's event TOPDOWN has no use without a unit mask.
            Ok(_) if item.eq_ignore_ascii_case("topdown") => Some(metrics::find(item)),
            Ok(_) => metrics::find(item)
                .ok()
                .filter(|_| events::code_of(item).is_err())
                .map(Ok),
            Err(error) => events::code_of(item).is_err().then_some(Err(error)),
        },
    }
}

fn find(name: &str) -> Result<Arc<Event>> {
    let event = events::named(name)?;
    match check_countable(event.clone()) {
        Err(error) if ![PAPI_ESYS, PAPI_ENOMEM, PAPI_ECNFLCT].contains(&error.code()) => Err(error),
        _ => Ok(event),
    }
}

/// The name in the report. Its readers look for the one that was asked for, which may be an alias, in the usual case.
fn spelling(typed: &str, event: &Event) -> String {
    let mut usual = generic_names().into_iter().chain([event.name.clone()]);
    usual
        .find(|name| name.eq_ignore_ascii_case(typed))
        .unwrap_or_else(|| typed.to_owned())
}

impl Column {
    /// Whether the emulator counts it exactly or models it, as its note says.
    pub fn emulation(&self) -> Option<&'static str> {
        let says = |kind: &&str| self.event.note.contains(&format!("Emulated, {kind}"));
        ["modelled", "exact"].into_iter().find(says)
    }
}

impl Columns {
    pub fn choose(settings: &Settings) -> Self {
        let mut columns = Self {
            events: Vec::new(),
            kinds: vec![Kind::default(); CLOCKS.len()],
            dropped: Lock::default(),
            metrics: Vec::new(),
            crowded: Vec::new(),
            are_defaults: false,
        };
        let wanted = split_event_list(&settings.events);
        for (name, is_instant) in wanted.iter().map(|item| split_suffix(item)) {
            let added = match group_named(name) {
                Some(group) => group.and_then(|group| columns.add_group(group, settings)),
                None => columns.add(name, is_instant),
            };
            if let Err(error) = added {
                columns.note_dropped(name, &error, settings);
            }
        }
        columns.multiplex_where_needed(settings);
        if columns.events.is_empty() {
            if !wanted.is_empty() {
                warn(
                    "No event in PAPI_EVENTS can be counted, so regions count the default events.",
                );
            }
            columns.are_defaults = true;
            for choices in DEFAULTS {
                let Err(error) = columns.add(choices[0], false) else {
                    continue;
                };
                if choices[1..]
                    .iter()
                    .all(|name| columns.add(name, false).is_err())
                {
                    columns.note_dropped(choices[0], &error, settings);
                }
            }
        }
        columns
    }

    pub(super) fn truncate(&mut self, events: usize) {
        self.events.truncate(events);
        self.kinds.truncate(CLOCKS.len() + events);
    }

    pub(super) fn add(&mut self, typed: &str, wants_instant: bool) -> Result<()> {
        let event = find(typed)?;
        if !wants_instant && components::get(event.component).descriptor().name == "topdown" {
            return Err(Error::invalid(
                "It is a share of all slots since counting began. For each region's own, name the group topdown.",
            ));
        }
        let is_instant = wants_instant
            || event
                .terms
                .iter()
                .any(|term| term.reading == Reading::Instant);
        if !is_instant && event.weights().is_none() {
            return Err(Error::invalid(
                "Its formula is not a sum, so the difference of two values means nothing. Count its terms, or add =instant.",
            ));
        }
        let name = &spelling(typed, &event);
        if self
            .events
            .iter()
            .all(|column| !column.name.eq_ignore_ascii_case(name))
        {
            let is_real = event.data_type() == PAPI_DATATYPE_FP64;
            self.kinds.push(Kind {
                is_instant,
                is_real,
                may_fall: event.may_fall,
            });
            // The kernel's `cycles` would clash with the clock.
            let name = if CLOCKS.contains(&name.as_str()) {
                name.to_uppercase()
            } else {
                name.to_owned()
            };
            self.events.push(Column {
                name,
                event,
                was_counted: false.into(),
            });
        }
        Ok(())
    }

    /// Tells the user, once for each event. Nobody asked for the defaults, so they go quietly.
    pub fn note_dropped(&self, name: &str, error: &Error, settings: &Settings) {
        let detail = error.to_string();
        let mut reason = detail
            .strip_prefix(&format!("{name}: "))
            .unwrap_or(&detail)
            .to_owned();
        if error.code() == PAPI_ECNFLCT && !settings.multiplexes {
            reason.push_str(" With PAPI_MULTIPLEX=1 the events take turns.");
        }
        let message = format!("Regions do not count {}: {reason}", name.escape_debug());
        match self.dropped.lock().insert(name.to_owned(), reason) {
            Some(_) => {}
            None if self.are_defaults => settings.inform(&message),
            None => warn(&message),
        }
    }

    pub fn counted(&self) -> impl Iterator<Item = (&Column, Kind)> {
        let kinds = self.kinds[CLOCKS.len()..].iter().copied();
        self.events
            .iter()
            .zip(kinds)
            .filter(|(column, _)| column.was_counted.load(Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: Kind = Kind {
        is_instant: false,
        is_real: false,
        may_fall: false,
    };

    #[test]
    fn a_count_never_runs_backwards() {
        assert_eq!(COUNT.between(10, 25), 15);
        assert_eq!(COUNT.between(10, 9), 0);
        assert_eq!(
            Kind {
                may_fall: true,
                ..COUNT
            }
            .between(10, 9),
            -1
        );
    }

    #[test]
    fn a_missing_sample_never_becomes_a_number() {
        assert_eq!(COUNT.text(COUNT.between(UNCOUNTED, 9)), None);
        assert_eq!(COUNT.text(COUNT.between(9, UNCOUNTED)), None);
        assert_eq!(COUNT.text(COUNT.combine(9, 1, UNCOUNTED)), None);
        assert_eq!(COUNT.text(COUNT.combine(UNCOUNTED, 1, 9)), None);
    }

    #[test]
    fn doubles_are_subtracted_and_added_as_doubles() {
        let kind = Kind {
            is_real: true,
            ..COUNT
        };
        let rise = kind.between(word(1.25), word(3.0));
        assert_eq!(kind.text(kind.combine(rise, 1, rise)).unwrap(), "3.5");
        assert_eq!(
            kind.text(kind.sample((-0.0f64).to_bits() as i64)).unwrap(),
            "0"
        );
        assert_eq!(kind.text(word(f64::NAN)), None);
    }

    #[test]
    fn only_the_two_suffixes_are_taken_off() {
        assert_eq!(split_suffix("A:u=1=INSTANT"), ("A:u=1", true));
        assert_eq!(split_suffix("A=delta"), ("A", false));
        assert_eq!(split_suffix("A:u=1"), ("A:u=1", false));
    }
}
