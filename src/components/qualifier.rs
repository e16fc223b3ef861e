//! What may follow an event's name after a colon, such as `cpu=3`, and the values that it takes.

use crate::error::{Error, Result};
use crate::text::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Qualifier {
    pub name: &'static str,
    pub values: Values,
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// On or off. The bare name means on.
    Flag,
    /// Decimal, or hexadecimal after `0x`.
    UpTo(u64),
    /// One of these words, in any case. Its number is its position.
    OneOf(&'static [&'static str]),
}

impl Values {
    /// The number that `key=value`, or a bare `key`, stands for.
    pub fn parse(self, key: &str, value: Option<&str>) -> Result<u64> {
        let found = match (self, value) {
            (Self::Flag, None | Some("1" | "y" | "Y" | "t" | "T")) => Some(1),
            (Self::Flag, Some("0" | "n" | "N" | "f" | "F")) => Some(0),
            (Self::UpTo(limit), Some(text)) => number(text).filter(|&found| found <= limit),
            (Self::OneOf(words), Some(text)) => (0..)
                .zip(words)
                .find_map(|(position, word)| word.eq_ignore_ascii_case(text).then_some(position)),
            _ => None,
        };
        found.ok_or_else(|| {
            let typed = value.map_or_else(|| key.to_owned(), |value| format!("{key}={value}"));
            Error::no_event(match self {
                Self::Flag => format!("`{typed}` takes 0 or 1."),
                Self::UpTo(limit) => format!("`{typed}` takes a number from 0 to {limit}."),
                Self::OneOf(words) => format!("`{typed}` takes one of {}.", words.join(", ")),
            })
        })
    }
}

impl Qualifier {
    /// How listings show it.
    pub fn example(&self) -> String {
        let value = match self.values {
            Values::Flag => "1",
            Values::UpTo(_) => "0",
            Values::OneOf(words) => words.first().copied().unwrap_or_default(),
        };
        format!("{}={value}", self.name)
    }

    /// Refuses an event's name if it gives one of `qualifiers` a value of the wrong type. libpfm4's names may have a
    /// dot in place of a colon.
    pub fn check_all(qualifiers: &[Self], name: &str) -> Result<()> {
        let pairs = name
            .split([':', '.'])
            .skip(1)
            .filter_map(|word| word.split_once('='));
        for (key, value) in pairs {
            if let Some(own) = qualifiers
                .iter()
                .find(|own| own.name.eq_ignore_ascii_case(key.trim()))
            {
                own.values
                    .parse(key, Some(value.trim()))
                    .map_err(|error| error.about(name))?;
            }
        }
        Ok(())
    }
}
