//! Counters' values, and how a group combines them.

use std::ffi::c_int;

use crate::status::{Result, invalid};

/// The C type of a library's variable, or of what its callback returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    LongLong,
    Int,
    Double,
    Float,
}

impl Type {
    pub fn from_c(number: c_int) -> Result<Self> {
        match number {
            0 => Ok(Self::LongLong),
            1 => Ok(Self::Int),
            2 => Ok(Self::Double),
            3 => Ok(Self::Float),
            _ => Err(invalid("the type is not one of the four PAPI_SDE_ types")),
        }
    }

    /// The value whose bytes are at the low end of `bits`.
    pub fn value_of(self, bits: i64) -> Value {
        match self {
            Self::LongLong => Value::Integer(bits),
            Self::Int => Value::Integer((bits as i32).into()),
            Self::Double => Value::Real(f64::from_bits(bits as u64)),
            Self::Float => Value::Real(f32::from_bits(bits as u32).into()),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Value {
    Integer(i64),
    Real(f64),
}

impl Value {
    /// As PAPI passes it on: a real number is the bits of a `double`.
    pub fn bits(self) -> i64 {
        match self {
            Self::Integer(integer) => integer,
            Self::Real(real) => real.to_bits() as i64,
        }
    }

    fn real(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    /// The result is real if either value is.
    fn with(self, other: Self, integers: fn(i64, i64) -> i64, reals: fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => Self::Integer(integers(left, right)),
            _ => Self::Real(reals(self.real(), other.real())),
        }
    }

    pub fn minus(self, zero: Self) -> Self {
        self.with(zero, i64::wrapping_sub, |left, right| left - right)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Sum,
    Max,
    Min,
}

impl Operation {
    pub fn from_c(flags: u32) -> Result<Self> {
        match flags {
            0 => Ok(Self::Sum),
            1 => Ok(Self::Max),
            2 => Ok(Self::Min),
            _ => Err(invalid(
                "the flags are not PAPI_SDE_SUM, PAPI_SDE_MAX or PAPI_SDE_MIN",
            )),
        }
    }

    pub fn apply(self, left: Value, right: Value) -> Value {
        match self {
            Self::Sum => left.with(right, i64::wrapping_add, |left, right| left + right),
            Self::Max => left.with(right, i64::max, f64::max),
            Self::Min => left.with(right, i64::min, f64::min),
        }
    }
}
