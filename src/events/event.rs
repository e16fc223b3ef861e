//! An event that a set can hold: a formula over native events of one component.

use std::ffi::c_int;
use std::sync::Arc;

use super::code::Code;
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_DATATYPE_INT64};
use crate::components::{self, Native, Reading, Request, defaults};
use crate::error::{Error, Result};
use crate::formula::{Definition, Formula, add_note, is_approximate};
use crate::machine::clock;

/// Fails if the event cannot be counted. Only the event sets, a layer above, can tell that for every component.
pub type Check = fn(Arc<Event>) -> Result<()>;

#[derive(Debug)]
pub struct Event {
    pub code: c_int,
    pub name: String,
    pub component: usize,
    pub terms: Vec<&'static Native>,
    pub term_codes: Vec<c_int>,
    pub formula: Formula,
    /// The definition's caveats and those of its terms.
    pub note: String,
    /// Whether its value may go down or below zero. A preset's never does: its terms are read a moment apart, so a
    /// small negative difference counts as 0.
    pub may_fall: bool,
    /// Its value is the bits of a `double`, as that of one of its terms is.
    is_double: bool,
}

impl Event {
    pub(super) fn of_native(code: c_int, component: usize, native: &'static Native) -> Self {
        Self {
            code,
            name: native.name.clone(),
            component,
            terms: vec![native],
            term_codes: vec![code],
            formula: Formula::identity(),
            note: native.note.clone(),
            may_fall: native.reading == Reading::Instant,
            is_double: native.data_type == PAPI_DATATYPE_FP64,
        }
    }

    /// `terms` are the native events that `definition` names.
    pub(super) fn of_formula(
        code: c_int,
        name: &str,
        definition: &Definition,
        terms: &[Arc<Self>],
    ) -> Result<Self> {
        let component = terms
            .first()
            .ok_or_else(|| Error::no_event("Its definition names no event."))?
            .component;
        if terms.iter().any(|term| term.component != component) {
            return Err(Error::no_event(
                "Its terms belong to different components, which one event set cannot count.",
            ));
        }
        let mut note = definition.note.clone();
        for term in terms {
            add_note(&mut note, &term.note);
        }
        let mut event = Self {
            code,
            name: name.to_owned(),
            component,
            terms: terms.iter().map(|term| term.terms[0]).collect(),
            term_codes: terms.iter().map(|term| term.code).collect(),
            formula: definition.formula.clone(),
            note,
            may_fall: false,
            is_double: terms.iter().any(|term| term.is_double),
        };
        let is_preset = matches!(Code::split(code), Ok(Code::Preset(_)));
        event.may_fall = match event.weights() {
            Some(weights) => !is_preset && weights.iter().any(|&weight| weight < 0),
            None => true,
        };
        Ok(event)
    }

    pub fn is_native(&self) -> bool {
        matches!(Code::split(self.code), Ok(Code::Native(_)))
    }

    /// Safe in a signal handler.
    #[inline]
    pub fn evaluate(&self, term: impl Fn(usize) -> i64) -> i64 {
        if self.formula.is_identity() {
            return term(0);
        }
        self.evaluate_formula(term)
    }

    // Not inlined, or every event would pay for a formula's stack.
    #[inline(never)]
    fn evaluate_formula(&self, term: impl Fn(usize) -> i64) -> i64 {
        if self.is_double {
            let as_double = |index: usize| match self.terms.get(index) {
                Some(native) if native.data_type == PAPI_DATATYPE_FP64 => {
                    f64::from_bits(term(index) as u64)
                }
                _ => term(index) as f64,
            };
            return self
                .formula
                .evaluate_double(as_double, self.hertz())
                .to_bits() as i64;
        }
        let value = self.formula.evaluate(term, self.hertz());
        if self.may_fall { value } else { value.max(0) }
    }

    fn hertz(&self) -> f64 {
        match self.formula.needs_clock_rate() {
            true => clock::max_mhz() as f64 * 1e6,
            false => 0.0,
        }
    }

    pub fn data_type(&self) -> c_int {
        match self.terms[..] {
            [only] if self.formula.is_identity() => only.data_type,
            _ if self.is_double => PAPI_DATATYPE_FP64,
            _ => PAPI_DATATYPE_INT64,
        }
    }

    /// Whether it fits in a set of its own, if its component can tell without opening it.
    pub fn check_fit(&self) -> Option<Result<()>> {
        let settings = defaults::of(self.component);
        let request = Request::plain(&self.terms, &settings);
        components::enabled(self.component).ok()?.check(&request)
    }

    pub fn add_values(&self, one: i64, other: i64) -> i64 {
        match self.is_double {
            true => (f64::from_bits(one as u64) + f64::from_bits(other as u64)).to_bits() as i64,
            false => one.wrapping_add(other),
        }
    }

    /// Whether its note says that it only comes near to what its name means.
    pub fn is_approximate(&self) -> bool {
        is_approximate(&self.note)
    }

    /// A value as a number, where it is the bits of a `double`.
    pub fn as_whole_number(&self, value: i64) -> i64 {
        if self.is_double {
            f64::from_bits(value as u64) as i64
        } else {
            value
        }
    }

    /// If the event is a weighted sum of rising counts: the weights, rounded away from zero.
    pub fn weights(&self) -> Option<Vec<i64>> {
        let weights = self.formula.weights(self.terms.len(), self.hertz())?;
        let rises = self
            .terms
            .iter()
            .all(|native| native.reading == Reading::Rising);
        let rounded = |weight: &f64| weight.abs().ceil().copysign(*weight) as i64;
        (rises && weights.iter().any(|&weight| weight > 0.0))
            .then(|| weights.iter().map(rounded).collect())
    }

    /// Like [`Self::weights`], but not rounded.
    pub fn real_weights(&self) -> Option<Vec<f64>> {
        (self.weights()).and(self.formula.weights(self.terms.len(), self.hertz()))
    }

    /// Like [`Self::weights`], if summing with them gives exactly the formula's value.
    pub fn whole_weights(&self) -> Option<Vec<i64>> {
        // Larger whole numbers lose digits in a `double`.
        let is_exact = |weights: &Vec<i64>| {
            weights
                .iter()
                .all(|weight| weight.unsigned_abs() < 1 << f64::MANTISSA_DIGITS)
        };
        self.weights()
            .filter(|weights| self.formula.is_integral() && is_exact(weights))
    }
}
