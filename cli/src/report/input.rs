//! Reads one report, a region at a time: this library's, upstream 7's or upstream 6's.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::amount::Amount;
use super::computed::Recorded;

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
    component: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    pub note: String,
    /// `exact` or `modelled`.
    pub emulated: Option<String>,
    multiplexed: Option<Value>,
}

#[derive(Deserialize)]
pub struct Dropped {
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Unfinished {
    pub calls: Value,
}

/// What this library adds to upstream's schema.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extension {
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
}

/// A region in upstream 7's form. It has a name and a time, and each of its values is an [`Amount`].
pub struct Region {
    pub id: String,
    pub members: Map<String, Value>,
}

impl Definition {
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

    fn check(self) -> Result<Self, String> {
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
    fn from_version_6(id: usize, name: String, values: Map<String, Value>, mhz: f64) -> Self {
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
        }
    }
}

#[derive(Clone, Copy)]
enum Level {
    Report,
    Threads,
    Thread,
    Regions,
}

struct Reader<'a> {
    header: Header,
    has_threads: bool,
    mhz: f64,
    thread: String,
    deliver: &'a mut dyn FnMut(&str, Region),
}

struct At<'a, 'b>(Level, &'a mut Reader<'b>);

impl<'de> DeserializeSeed<'de> for At<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl Reader<'_> {
    fn take<E: de::Error>(&mut self, region: Region) -> Result<(), E> {
        (self.deliver)(&self.thread, region.check().map_err(E::custom)?);
        Ok(())
    }

    fn take_extension<E: de::Error>(&mut self, extension: Value) -> Result<(), E> {
        let format = extension
            .get("format")
            .and_then(Amount::of)
            .unwrap_or_default();
        if format.real() > papi::Region::REPORT_FORMAT.into() {
            let format = format.exact();
            return Err(E::custom(format!(
                "its format is {format}, which needs a later release of papi than this"
            )));
        }
        self.header.extension = Extension::deserialize(extension).map_err(E::custom)?;
        Ok(())
    }
}

impl<'de> Visitor<'de> for At<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self.0 {
            Level::Report => "a region report",
            Level::Threads => "a report's threads",
            Level::Thread => "a thread",
            Level::Regions => "a thread's regions",
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(level, reader) = self;
        while let Some(key) = map.next_key::<String>()? {
            match (level, key.as_str()) {
                (Level::Report, "papix") => reader.take_extension(map.next_value()?)?,
                (Level::Report, "cpu_info") => reader.header.cpu = map.next_value()?,
                (Level::Report, "cpu in mhz") => {
                    reader.mhz = Amount::of(&map.next_value()?).unwrap_or_default().real()
                }
                (Level::Report, "event_definitions") => {
                    reader.header.definitions = map.next_value()?
                }
                (Level::Report, "threads") => {
                    reader.has_threads = true;
                    map.next_value_seed(At(Level::Threads, reader))?;
                }
                (Level::Threads, _) => {
                    reader.thread = key;
                    map.next_value_seed(At(Level::Thread, reader))?;
                }
                (Level::Thread, "regions") => map.next_value_seed(At(Level::Regions, reader))?,
                (Level::Regions, _) => reader.take(Region {
                    id: key,
                    members: map.next_value()?,
                })?,
                _ => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }

    /// Upstream 6 has arrays.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(level, reader) = self;
        for number in 0.. {
            match level {
                Level::Threads => {
                    reader.thread = number.to_string();
                    if items
                        .next_element_seed(At(Level::Thread, reader))?
                        .is_none()
                    {
                        break;
                    }
                }
                Level::Regions => {
                    let Some(named) = items.next_element::<BTreeMap<String, _>>()? else {
                        break;
                    };
                    for (name, values) in named {
                        reader.take(Region::from_version_6(number, name, values, reader.mhz))?;
                    }
                }
                _ => {
                    return Err(de::Error::invalid_type(
                        de::Unexpected::Seq,
                        &At(level, reader),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Passes each region, with its thread, to `deliver`. After an error, the caller must discard them.
pub fn read(path: &Path, mut deliver: impl FnMut(&str, Region)) -> Result<Header> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
    }
    let mut reader = Reader {
        header: Header::default(),
        has_threads: false,
        mhz: 0.0,
        thread: String::new(),
        deliver: &mut deliver,
    };
    let mut json = serde_json::Deserializer::from_reader(file);
    let outcome = At(Level::Report, &mut reader)
        .deserialize(&mut json)
        .and_then(|()| json.end());
    outcome.map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => anyhow!("it is cut short at line {}", error.line()),
        serde_json::error::Category::Syntax => anyhow!("it is not JSON in UTF-8: {error}"),
        _ => error.into(),
    })?;
    if !reader.has_threads
        || (reader.header.definitions.is_empty()
            && reader.thread.is_empty()
            && reader.header.cpu.is_none())
    {
        bail!("it is JSON, but not a region report");
    }
    Ok(reader.header)
}
