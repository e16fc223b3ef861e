//! An event that a set can hold: a formula over native events of one component.

use std::ffi::c_int;

use super::{Code, natives};
use crate::abi::PAPI_DATATYPE_FP64;
use crate::components::{Native, Reading};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::formula::{Definition, add_note};
use crate::machine::clock;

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
    /// Whether its value may truly go down or below zero. A preset's does so only through skew between its terms.
    pub may_fall: bool,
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
        }
    }

    /// `definition` names only native events.
    pub(super) fn defined_as(code: c_int, name: &str, definition: &Definition) -> Result<Self> {
        let terms = definition
            .terms
            .iter()
            .map(|term| natives::native(term))
            .collect::<Result<Vec<_>>>()?;
        let component = terms
            .first()
            .ok_or_else(|| Error::no_event("Its definition names no event."))?
            .component;
        if terms.iter().any(|term| term.component != component) {
            return Err(Error::no_event(
                "Its terms belong to different components, which one event set cannot count.",
            ));
        }
        let is_identity = definition.formula.is_identity();
        if !is_identity
            && terms
                .iter()
                .any(|term| term.terms[0].data_type == PAPI_DATATYPE_FP64)
        {
            return Err(Error::no_event("A formula takes only whole-number events."));
        }
        let mut note = definition.note.clone();
        for term in &terms {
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
        let value = self.evaluate_formula(term);
        if self.may_fall { value } else { value.max(0) }
    }

    fn evaluate_formula(&self, term: impl Fn(usize) -> i64) -> i64 {
        let hertz = if self.formula.needs_clock_rate() {
            clock::max_mhz() as f64 * 1e6
        } else {
            0.0
        };
        self.formula.evaluate(term, hertz)
    }

    pub fn data_type(&self) -> c_int {
        match self.terms[..] {
            [only] if self.formula.is_identity() => only.data_type,
            _ => crate::abi::PAPI_DATATYPE_INT64,
        }
    }

    /// A value as a number, where it is the bits of a `double`.
    pub fn as_whole_number(&self, value: i64) -> i64 {
        if self.data_type() == PAPI_DATATYPE_FP64 {
            f64::from_bits(value as u64) as i64
        } else {
            value
        }
    }

    /// If the event is a weighted sum of rising counts: the weights, rounded away from zero.
    pub fn weights(&self) -> Option<Vec<i64>> {
        const UNIT: i64 = 1 << 24;
        let alone = |only: usize| self.evaluate_formula(|term| if term == only { UNIT } else { 0 });
        let parts: Vec<i64> = (0..self.terms.len()).map(alone).collect();
        let together = self.evaluate_formula(|term| UNIT * (term as i64 + 2));
        let expected: i128 = parts
            .iter()
            .zip(2..)
            .map(|(&part, times)| i128::from(part) * times)
            .sum();
        // Each part may have been truncated.
        let is_sum =
            (i128::from(together) - expected).abs() <= 128 && parts.iter().any(|&part| part > 128);
        let rises = self
            .terms
            .iter()
            .all(|native| native.reading == Reading::Rising);
        let rounded = |part: i64| part.signum() * part.unsigned_abs().div_ceil(UNIT as u64) as i64;
        (is_sum && rises).then(|| parts.into_iter().map(rounded).collect())
    }
}
