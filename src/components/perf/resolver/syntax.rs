//! The shape of an event name, before any of its words is looked up.

use crate::components::Values;
use crate::error::{Error, Result};
use crate::text::number;

/// `pmu::EVENT`, without unit masks and modifiers.
pub(super) fn base_of(name: &str) -> &str {
    let start = name.find("::").map_or(0, |position| position + 2);
    &name[..name[start..]
        .find(':')
        .map_or(name.len(), |length| start + length)]
}

#[derive(Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// `[pmu::]EVENT[:attribute]...`, where a dot may stand for a colon.
    Colons {
        pmu: Option<&'a str>,
        event: &'a str,
        attributes: Vec<Attribute<'a>>,
    },
    /// `pmu/term,.../[attribute[:attribute]...]`
    Slashes {
        pmu: &'a str,
        terms: Vec<Attribute<'a>>,
        attributes: Vec<Attribute<'a>>,
    },
}

/// A name in libpfm4's form.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub pmu: Option<&'a str>,
    pub event: &'a str,
    pub attributes: &'a [Attribute<'a>],
}

/// A unit mask, a modifier or a term: `key` or `key=value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    pub key: &'a str,
    pub value: Option<&'a str>,
}

impl<'a> Attribute<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (key, value) = match text.split_once('=') {
            Some((key, value)) => (key, Some(word(value)?)),
            None => (text, None),
        };
        let key = word(key)?;
        Ok(Self { key, value })
    }

    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    pub fn flag(&self) -> Result<bool> {
        Ok(Values::Flag.parse(self.key, self.value)? == 1)
    }

    pub fn number_up_to(&self, limit: u64) -> Result<u64> {
        Values::UpTo(limit).parse(self.key, self.value)
    }
}

impl std::fmt::Display for Attribute<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.key)?;
        self.value.map_or(Ok(()), |value| write!(f, "={value}"))
    }
}

pub fn parse(text: &str) -> Result<Name<'_>> {
    let Some((pmu, rest)) = text.split_once('/') else {
        let (pmu, rest) = match text.split_once("::") {
            Some((pmu, rest)) => (Some(word(pmu)?), rest),
            None => (None, text),
        };
        let mut words = rest.split([':', '.']);
        return Ok(Name::Colons {
            pmu,
            event: word(words.next().unwrap_or_default())?,
            attributes: words.map(Attribute::parse).collect::<Result<_>>()?,
        });
    };
    let Some((terms, tail)) = rest.split_once('/') else {
        return Err(Error::no_event(
            "The closing slash is missing. Write `pmu/event/`, as in `msr/tsc/`.",
        ));
    };
    let tail = tail.trim().strip_prefix(':').unwrap_or(tail).trim();
    Ok(Name::Slashes {
        pmu: word(pmu)?,
        terms: terms_of(terms)?,
        attributes: (tail.split_terminator(':').map(Attribute::parse)).collect::<Result<_>>()?,
    })
}

/// The terms between slashes, or in one of sysfs's event files.
pub fn terms_of(text: &str) -> Result<Vec<Attribute<'_>>> {
    text.split(',').map(Attribute::parse).collect()
}

/// Words become parts of paths and of libpfm4's input, where a slash or a comma would change their meaning.
fn word(text: &str) -> Result<&str> {
    let text = text.trim();
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_-.:?+".contains(c);
    match text.chars().find(|c| !allowed(*c)) {
        Some(',') => Err(Error::no_event(
            "A name stands for one event and has no comma. Add the events one by one.",
        )),
        Some(stray) => Err(Error::no_event(format!(
            "An event name cannot have {stray:?} there."
        ))),
        None if text.bytes().all(|byte| byte == b'.') => Err(Error::no_event(
            "A part of the name is empty. Look for a doubled or trailing separator.",
        )),
        None => Ok(text),
    }
}

/// The code in a raw event's name: `r01c7` or `r0x1c7`.
pub fn raw_code(event: &str) -> Option<u64> {
    let digits = event.strip_prefix(['r', 'R'])?;
    number(digits)
        .filter(|_| digits.contains(['x', 'X']))
        .or_else(|| u64::from_str_radix(digits, 16).ok())
}

/// `EVENT:attribute:...`
pub fn join(event: &str, attributes: &[Attribute]) -> String {
    let attributes = attributes.iter().map(|attribute| format!(":{attribute}"));
    std::iter::once(event.to_owned())
        .chain(attributes)
        .collect()
}
