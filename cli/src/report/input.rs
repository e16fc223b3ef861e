//! Reads one report, a region at a time: this library's, upstream 7's or 6's, or a result of `papi stat`.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::amount::Amount;
use super::contents::{Extension, Header, Region};
use super::program::{self, Program};
use super::values::WithoutReads;

/// How much of a report is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// What comes before the regions.
    Origin,
    /// The regions, but not the values of each `PAPI_hl_read`.
    Totals,
    Reads,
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
    depth: Depth,
    of_program: Map<String, Value>,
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
                (Level::Report, "partial") => {
                    let value: Value = map.next_value()?;
                    reader.header.is_partial = value == true || value == "true" || value == "1";
                }
                (Level::Report, own) if program::MEMBERS.contains(&own) => {
                    reader.of_program.insert(key, map.next_value()?);
                }
                (Level::Report, "threads") => {
                    reader.has_threads = true;
                    if reader.depth == Depth::Origin {
                        return Err(de::Error::custom("the rest is not needed"));
                    }
                    map.next_value_seed(At(Level::Threads, reader))?;
                }
                (Level::Threads, _) => {
                    reader.thread = key;
                    map.next_value_seed(At(Level::Thread, reader))?;
                }
                (Level::Thread, "regions") => map.next_value_seed(At(Level::Regions, reader))?,
                (Level::Regions, _) => {
                    let (value, reads) = match reader.depth {
                        Depth::Reads => (map.next_value()?, 0),
                        _ => map
                            .next_value()
                            .map(|own: WithoutReads| (own.value, own.reads))?,
                    };
                    let members = match value {
                        Value::Object(members) => members,
                        _ => Map::new(),
                    };
                    reader.take(Region {
                        id: key,
                        members,
                        reads,
                    })?
                }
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
pub fn read(path: &Path, depth: Depth, mut deliver: impl FnMut(&str, Region)) -> Result<Header> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
    }
    let mut reader = Reader {
        header: Header::default(),
        depth,
        of_program: Map::new(),
        has_threads: false,
        mhz: 0.0,
        thread: String::new(),
        deliver: &mut deliver,
    };
    let mut json = serde_json::Deserializer::from_reader(file);
    let outcome = At(Level::Report, &mut reader)
        .deserialize(&mut json)
        .and_then(|()| json.end());
    if depth == Depth::Origin && reader.has_threads {
        return Ok(reader.header);
    }
    outcome.map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => anyhow!("it is cut short at line {}", error.line()),
        serde_json::error::Category::Syntax => anyhow!("it is not JSON in UTF-8: {error}"),
        _ => error.into(),
    })?;
    if !reader.has_threads && reader.of_program.contains_key("events") {
        let mut program = Program::deserialize(Value::from(reader.of_program))
            .map_err(|error| anyhow!("it is not a whole result of papi stat: {error}"))?;
        (reader.deliver)("0", reader.header.describe(&mut program));
        reader.header.program = Some(program);
        return Ok(reader.header);
    }
    if !reader.has_threads
        || (reader.header.definitions.is_empty()
            && reader.thread.is_empty()
            && reader.header.cpu.is_none())
    {
        bail!("it is JSON, but not a region report or a result of papi stat");
    }
    Ok(reader.header)
}
