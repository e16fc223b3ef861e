//! A region's members, without the values of its `PAPI_hl_read` calls, of which there may be millions.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

pub struct WithoutReads {
    pub value: Value,
    pub reads: u64,
}

struct Skipper;

fn plain<E>(value: impl Into<Value>) -> Result<WithoutReads, E> {
    Ok(WithoutReads {
        value: value.into(),
        reads: 0,
    })
}

impl<'de> Visitor<'de> for Skipper {
    type Value = WithoutReads;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a region's values")
    }

    fn visit_str<E>(self, value: &str) -> Result<WithoutReads, E> {
        plain(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<WithoutReads, E> {
        plain(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<WithoutReads, E> {
        plain(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<WithoutReads, E> {
        plain(value)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<WithoutReads, A::Error> {
        let (mut members, mut reads) = (Map::new(), 0);
        while let Some(key) = map.next_key::<String>()? {
            if key
                .strip_prefix("read_")
                .is_some_and(|number| number.parse::<u64>().is_ok())
            {
                map.next_value::<IgnoredAny>()?;
                reads += 1;
            } else {
                let own: WithoutReads = map.next_value()?;
                members.insert(key, own.value);
                // Each event has every read.
                reads = reads.max(own.reads);
            }
        }
        Ok(WithoutReads {
            value: members.into(),
            reads,
        })
    }
}

impl<'de> Deserialize<'de> for WithoutReads {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Skipper)
    }
}
