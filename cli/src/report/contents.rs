//! What a report holds: its header and its regions.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::amount::Amount;
use super::program::{Program, REGION};

pub const NAME: &str = "name";
pub const PARENT: &str = "parent_region_id";
pub const CALLS: &str = "region_count";
pub const CYCLES: &str = "cycles";
pub const TIME: &str = "real_time_nsec";
/// The component whose counts belong to one thread.
const PER_THREAD: &str = "perf_event";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Definition {
    pub component: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub note: String,
    /// `exact` or `modelled`.
    pub emulated: Option<String>,
    pub multiplexed: Option<Value>,
}

#[derive(Deserialize)]
pub struct Dropped {
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Unfinished {
    pub calls: Value,
}

/// A metric as a report records it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Recorded {
    pub unit: String,
    pub note: String,
    pub formula: String,
    pub min: String,
    pub max: String,
}

/// What the library's own calls add to a clock or an event.
#[derive(Deserialize, Serialize)]
pub struct Overhead {
    pub own: Amount,
    pub parent: Amount,
    pub read: Amount,
}

/// What this library adds to upstream's schema.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extension {
    pub job: Option<String>,
    pub rank: Option<String>,
    pub launch: Option<String>,
    pub launcher: Option<String>,
    pub emulated: Option<Value>,
    pub lanes: BTreeMap<String, String>,
    pub overhead: IndexMap<String, Overhead>,
    pub dropped_events: BTreeMap<String, Dropped>,
    pub unfinished_regions: BTreeMap<String, Unfinished>,
    pub metrics: IndexMap<String, Recorded>,
}

/// All of a report but its regions.
#[derive(Default)]
pub struct Header {
    pub cpu: Option<String>,
    pub definitions: BTreeMap<String, Definition>,
    pub extension: Extension,
    pub is_partial: bool,
    /// Present in a result of `papi stat`.
    pub program: Option<Program>,
}

impl Header {
    /// Takes over the events of a result of `papi stat`, and gives their values.
    pub fn describe(&mut self, program: &mut Program) -> Region {
        let nanoseconds = (program.seconds * 1e9).round() as i64;
        let mut members = Map::from_iter([
            (NAME.to_owned(), REGION.into()),
            (TIME.to_owned(), nanoseconds.into()),
        ]);
        self.extension.emulated = program.emulated.then_some(Value::Bool(true));
        for row in program.events.drain(..) {
            let Some(value) = row.value else {
                self.extension
                    .dropped_events
                    .insert(row.name, Dropped { reason: row.note });
                continue;
            };
            let emulated = row.source.strip_prefix("emulated, ").map(str::to_owned);
            self.is_partial |= emulated.as_deref() == Some("incomplete");
            let definition = Definition {
                component: row.scope.filter(|scope| scope != "program"),
                multiplexed: (row.source == "scaled").then_some(Value::Bool(true)),
                note: row.note,
                emulated,
                ..Definition::PLAIN
            };
            self.definitions.insert(row.name.clone(), definition);
            members.insert(row.name, value.into());
        }
        Region {
            id: "0".to_owned(),
            members,
            reads: 0,
        }
    }

    pub fn is_emulated(&self) -> bool {
        self.extension.emulated.is_some()
            || self.definitions.values().any(|own| own.emulated.is_some())
    }
}

/// A region in upstream 7's form. It has a name and a time, and each of its values is an [`Amount`].
pub struct Region {
    pub id: String,
    pub members: Map<String, Value>,
    /// The calls of `PAPI_hl_read` whose values were skipped.
    pub reads: u64,
}

impl Definition {
    pub const PLAIN: Self = Self {
        component: None,
        kind: String::new(),
        note: String::new(),
        emulated: None,
        multiplexed: None,
    };

    pub fn is_instant(&self) -> bool {
        self.kind.eq_ignore_ascii_case("instant")
    }

    /// Whether other threads read the same counter, as with a socket's energy.
    pub fn is_shared(&self) -> bool {
        self.component
            .as_ref()
            .is_some_and(|component| component != PER_THREAD)
    }

    pub fn is_multiplexed(&self) -> bool {
        self.multiplexed.is_some()
    }
}

impl Region {
    pub fn name(&self) -> &str {
        self.members
            .get(NAME)
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    pub fn amount(&self, key: &str) -> Option<Amount> {
        Amount::of(self.members.get(key)?)
    }

    pub fn calls(&self) -> Amount {
        self.amount(CALLS).unwrap_or(Amount::Whole(1))
    }

    /// The clocks and the events.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let members = self
            .members
            .iter()
            .map(|(key, value)| (key.as_str(), value));
        members.filter(|(key, _)| ![NAME, PARENT, CALLS].contains(key))
    }

    pub fn check(self) -> Result<Self, String> {
        if !self.members.get(NAME).is_some_and(Value::is_string) || !self.members.contains_key(TIME)
        {
            return Err(format!(
                "region {:?} lacks its \"{NAME}\" or its \"{TIME}\"",
                self.id
            ));
        }
        let is_wrong =
            |(key, value): &(&String, &Value)| *key != NAME && Amount::of(value).is_none();
        match self.members.iter().find(is_wrong) {
            Some((key, _)) => Err(format!(
                "{key:?} of region {:?} is not a number",
                self.name()
            )),
            None => Ok(self),
        }
    }

    /// Upstream 6 has the name as the only key, and cycles for its only clock.
    pub fn from_version_6(id: usize, name: String, values: Map<String, Value>, mhz: f64) -> Self {
        let cycles = values
            .get(CYCLES)
            .and_then(Amount::of)
            .filter(|_| mhz > 0.0);
        let mut members = Map::from_iter([
            (NAME.to_owned(), name.into()),
            (PARENT.to_owned(), "-1".into()),
        ]);
        members.extend(cycles.map(|cycles| {
            (
                TIME.to_owned(),
                format!("{:.0}", cycles.real() * 1e3 / mhz).into(),
            )
        }));
        members.extend(values);
        Self {
            id: id.to_string(),
            members,
            reads: 0,
        }
    }
}
