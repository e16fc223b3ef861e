//! Numbers that stay exact while they are whole.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Whole(i128),
    Real(f64),
}

impl Default for Amount {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Amount {
    /// A report's value. With `PAPI_hl_read` it is an object, which has the region's own value too.
    pub fn of(value: &Value) -> Option<Self> {
        let parse = |text: &str| match text.trim().parse::<i64>() {
            Ok(whole) => Some(Self::Whole(whole.into())),
            Err(_) => text
                .trim()
                .parse()
                .ok()
                .filter(|real: &f64| real.is_finite())
                .map(Self::Real),
        };
        match value {
            Value::String(text) => parse(text),
            Value::Number(number) => parse(&number.to_string()),
            Value::Object(reads) => ["region_value", "total", "avg"]
                .iter()
                .find_map(|&key| Self::of(reads.get(key)?)),
            _ => None,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        match (self, other) {
            (Self::Whole(own), Self::Whole(other)) => own.cmp(other),
            _ => self.real().total_cmp(&other.real()),
        }
    }

    /// Every digit.
    pub fn exact(self) -> String {
        match self {
            Self::Whole(whole) => whole.to_string(),
            Self::Real(real) => real.to_string(),
        }
    }

    /// For people: thousands are grouped, and a fraction has four significant digits.
    pub fn readable(self) -> String {
        let text = match self {
            Self::Real(real) if real != 0.0 => {
                let decimals = (3.0 - real.abs().log10().floor()).clamp(0.0, 12.0) as usize;
                format!("{real:.decimals$}")
            }
            _ => self.exact(),
        };
        let (mut text, first) = (text, usize::from(self.real().is_sign_negative()));
        let mut at = text.find('.').unwrap_or(text.len());
        while at > first + 3 {
            at -= 3;
            text.insert(at, ',');
        }
        text
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(own), Self::Whole(other)) => Self::Whole(own.saturating_add(other)),
            _ => Self::Real(self.real() + other.real()),
        }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Amount {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Whole(whole) => Self::Whole(whole.saturating_neg()),
            Self::Real(real) => Self::Real(-real),
        }
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(from)?;
        Self::of(&value).ok_or_else(|| de::Error::custom(format!("{value} is not a number")))
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Whole(whole) if (i64::MIN.into()..=u64::MAX.into()).contains(&whole) => {
                serializer.serialize_i128(whole)
            }
            _ => serializer.serialize_f64(self.real()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Amount::{self, Real, Whole};

    #[test]
    fn large_counts_add_exactly() {
        let count = Amount::of(&json!("9007199254740993")).unwrap();
        assert_eq!((count + count + Whole(1)).exact(), "18014398509481987");
    }

    #[test]
    fn what_is_no_number_is_refused() {
        for value in [
            json!("n/a"),
            json!("NaN"),
            json!("inf"),
            json!(null),
            json!({"read_1": "1"}),
        ] {
            assert_eq!(Amount::of(&value), None, "{value}");
        }
    }

    #[test]
    fn readable_numbers() {
        let amounts = [
            Whole(-123_456),
            Whole(999),
            Real(1234.56),
            Real(0.000_012_341),
            Real(2.0),
            Real(0.0),
        ];
        assert_eq!(
            amounts.map(Amount::readable),
            ["-123,456", "999", "1,235", "0.00001234", "2.000", "0"]
        );
    }
}
