//! What an event set reports.

use std::fmt;

use super::{Event, Source};
use crate::abi::{PAPI_DATATYPE_BIT64, PAPI_DATATYPE_FP64, PAPI_DATATYPE_UINT64};

/// One event's value, and how it was obtained.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The event that was counted.
    pub event: Event,
    /// Its rise since the last start or reset. A reading, such as a temperature, is its present value.
    pub value: Value,
    /// How far the value can be trusted.
    pub source: Source,
    /// The share of the time in which the event was on a counter: above 0, and at most 1.
    pub coverage: f64,
}

/// An event's value, in the event's own type. Nearly all are [`Value::Signed`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A whole number.
    Signed(i64),
    /// A whole number that may need all 64 bits.
    Unsigned(u64),
    /// A pattern of bits.
    Bits(u64),
    /// A number with a fraction.
    Real(f64),
}

impl Value {
    /// Interprets what the C interface gives for an event with this `PAPI_DATATYPE_`.
    pub(super) fn from_raw(raw: i64, data_type: i32) -> Self {
        match data_type {
            PAPI_DATATYPE_UINT64 => Self::Unsigned(raw as u64),
            PAPI_DATATYPE_BIT64 => Self::Bits(raw as u64),
            PAPI_DATATYPE_FP64 => Self::Real(f64::from_bits(raw as u64)),
            _ => Self::Signed(raw),
        }
    }

    /// The nearest `f64`, for rates and ratios.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Signed(value) => value as f64,
            Self::Unsigned(value) | Self::Bits(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// The exact value, if it is a whole number that is not negative.
    pub fn as_u64(self) -> Option<u64> {
        match self {
            Self::Signed(value) => value.try_into().ok(),
            Self::Unsigned(value) | Self::Bits(value) => Some(value),
            Self::Real(_) => None,
        }
    }

    /// Its 64 bits, as [`EventSet::read_raw`](super::EventSet::read_raw) and the C interface give them.
    pub fn to_raw(self) -> i64 {
        match self {
            Self::Signed(value) => value,
            Self::Unsigned(value) | Self::Bits(value) => value as i64,
            Self::Real(value) => value.to_bits() as i64,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Bits(value) => f.pad(&format!("{value:#x}")),
            Self::Real(value) => value.fmt(f),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Scaled => "scaled",
            Self::EmulatedExact => "emulated, exact",
            Self::EmulatedModelled => "emulated, modelled",
            Self::EmulatedIncomplete => "emulated, incomplete",
        })
    }
}
