//! Arithmetic over the counts of an event's terms.

use std::array;
use std::fmt::Write;

use crate::error::{Error, Result};

/// The most events that one definition can combine: what `PAPI_event_info_t` has room for.
pub const MAX_TERMS: usize = 12;
/// The most operands and operators in a formula.
pub const MAX_STEPS: usize = 256;
/// The most values, or open parentheses, that a formula may have pending at once.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}

/// One step of a postfix program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Term(usize),
    Integer(i64),
    Real(f64),
    ClockRate,
    Apply(Operator),
}

/// PAPI's kinds of derived event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    NotDerived,
    Add,
    Subtract,
    PerSecond,
    AddPerSecond,
    Compound,
    Postfix,
}

/// A formula over the terms `N0` to `Nk`. Its steps always leave one value and keep within the limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    kind: Kind,
    steps: Vec<Step>,
    integral: bool,
}

impl Formula {
    /// `N0`.
    pub fn identity() -> Self {
        Self {
            kind: Kind::NotDerived,
            steps: vec![Step::Term(0)],
            integral: true,
        }
    }

    /// `N0 + N1 + ...` over `count` terms.
    pub fn sum(count: usize) -> Result<Self> {
        Self::classified(chain(0..count, Operator::Add))
    }

    pub(super) fn new(kind: Kind, steps: Vec<Step>) -> Result<Self> {
        check_shape(&steps)?;
        let integral = !steps.iter().any(|step| {
            matches!(
                step,
                Step::Real(_) | Step::ClockRate | Step::Apply(Operator::Divide)
            )
        });
        Ok(Self {
            kind,
            steps,
            integral,
        })
    }

    /// A formula of the plainest kind that describes `steps`.
    pub(super) fn classified(steps: Vec<Step>) -> Result<Self> {
        let terms = 0..steps.len().div_ceil(2);
        let kind = if steps == [Step::Term(0)] {
            Kind::NotDerived
        } else if steps == chain(terms.clone(), Operator::Add) {
            Kind::Add
        } else if steps == chain(terms, Operator::Subtract) {
            Kind::Subtract
        } else {
            Kind::Postfix
        };
        Self::new(kind, steps)
    }

    /// The value for the counts that `term` gives. It neither allocates nor panics.
    ///
    /// Without division, fractions or the clock rate it is exact, modulo 2^64 like the counters. Otherwise it is
    /// computed in double precision and truncated, and a quotient by zero is zero.
    pub fn evaluate(&self, term: impl Fn(usize) -> i64, cycles_per_second: f64) -> i64 {
        if self.integral {
            let operand = |step| match step {
                Step::Term(index) => term(index),
                Step::Integer(value) => value,
                _ => 0,
            };
            return self.run(operand, |operator, left: i64, right| match operator {
                Operator::Add => left.wrapping_add(right),
                Operator::Subtract => left.wrapping_sub(right),
                Operator::Multiply | Operator::Divide => left.wrapping_mul(right),
            });
        }
        self.evaluate_double(|index| term(index) as f64, cycles_per_second) as i64
    }

    /// Like [`Self::evaluate`], in double precision throughout.
    pub fn evaluate_double(&self, term: impl Fn(usize) -> f64, cycles_per_second: f64) -> f64 {
        let operand = |step| match step {
            Step::Term(index) => term(index),
            Step::Integer(value) => value as f64,
            Step::Real(value) => value,
            _ => cycles_per_second,
        };
        self.run(operand, |operator, left: f64, right| match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide if right == 0.0 => 0.0,
            Operator::Divide => left / right,
        })
    }

    /// If the formula is a sum of multiples of its `terms` terms: each one's factor.
    pub fn weights(&self, terms: usize, cycles_per_second: f64) -> Option<Vec<f64>> {
        /// A factor for each term, after a constant.
        type Linear = [f64; 1 + MAX_TERMS];
        let only = |place: usize, value: f64| {
            let mut linear = Linear::default();
            *linear.get_mut(place)? = value;
            Some(linear)
        };
        let operand = |step| match step {
            Step::Term(index) => only(index.checked_add(1)?, 1.0),
            Step::Integer(value) => only(0, value as f64),
            Step::Real(value) => only(0, value),
            _ => only(0, cycles_per_second),
        };
        let constant = |linear: Linear| (linear[1..] == [0.0; MAX_TERMS]).then_some(linear[0]);
        let sum = self.run(operand, |operator, left, right| {
            let (left, right): (Linear, Linear) = (left?, right?);
            Some(match (operator, constant(left), constant(right)) {
                (Operator::Add, ..) => array::from_fn(|place| left[place] + right[place]),
                (Operator::Subtract, ..) => array::from_fn(|place| left[place] - right[place]),
                (Operator::Multiply, Some(factor), _) => right.map(|own| own * factor),
                (Operator::Multiply, _, Some(factor)) => left.map(|own| own * factor),
                (Operator::Divide, _, Some(divisor)) if divisor != 0.0 => {
                    left.map(|own| own / divisor)
                }
                _ => return None,
            })
        })?;
        (sum[0] == 0.0).then_some(sum.get(1..=terms)?.to_vec())
    }

    /// Whether it has no division, fraction or clock rate.
    pub fn is_integral(&self) -> bool {
        self.integral
    }

    /// The value in double precision, for a metric. `None` after a division by zero.
    pub fn evaluate_checked(&self, terms: &[f64]) -> Option<f64> {
        let operand = |step| match step {
            Step::Term(index) => terms.get(index).copied(),
            Step::Integer(value) => Some(value as f64),
            Step::Real(value) => Some(value),
            _ => None,
        };
        self.run(operand, |operator, left, right| match operator {
            Operator::Add => Some(left? + right?),
            Operator::Subtract => Some(left? - right?),
            Operator::Multiply => Some(left? * right?),
            Operator::Divide => Some(left? / right.filter(|&divisor| divisor != 0.0)?),
        })
    }

    fn run<T: Copy + Default>(
        &self,
        operand: impl Fn(Step) -> T,
        apply: impl Fn(Operator, T, T) -> T,
    ) -> T {
        // The indices are in range by `check_shape`; the remainder lets the compiler see it.
        let mut below = [T::default(); MAX_DEPTH];
        let mut depth = 0usize;
        let mut top = T::default();
        for &step in &self.steps {
            if let Step::Apply(operator) = step {
                depth = depth.wrapping_sub(1);
                top = apply(operator, below[depth % MAX_DEPTH], top);
            } else {
                below[depth % MAX_DEPTH] = top;
                depth = depth.wrapping_add(1);
                top = operand(step);
            }
        }
        top
    }

    /// Whether the event is its only term, unchanged.
    pub fn is_identity(&self) -> bool {
        self.kind == Kind::NotDerived
    }

    /// Whether `evaluate` uses `cycles_per_second`.
    pub fn needs_clock_rate(&self) -> bool {
        self.steps.contains(&Step::ClockRate)
    }

    /// One more than the highest term that the formula reads.
    pub fn term_count(&self) -> usize {
        let ends = self.steps.iter().map(|step| match step {
            Step::Term(index) => index.saturating_add(1),
            _ => 0,
        });
        ends.max().unwrap_or(0)
    }

    /// The `derived` field of `PAPI_event_info_t`.
    pub fn derived_name(&self) -> &'static str {
        match self.kind {
            Kind::NotDerived => "NOT_DERIVED",
            Kind::Add => "DERIVED_ADD",
            Kind::Subtract => "DERIVED_SUB",
            Kind::PerSecond => "DERIVED_PS",
            Kind::AddPerSecond => "DERIVED_ADD_PS",
            Kind::Compound => "DERIVED_CMPD",
            Kind::Postfix => "DERIVED_POSTFIX",
        }
    }

    /// The `postfix` field of `PAPI_event_info_t`: empty unless the kind is `DERIVED_POSTFIX`.
    pub fn postfix(&self) -> String {
        let mut text = String::new();
        if self.kind == Kind::Postfix {
            for step in &self.steps {
                // Writing to a string cannot fail.
                let _ = match step {
                    Step::Term(index) => write!(text, "N{index}|"),
                    Step::Integer(value) => write!(text, "{value}|"),
                    Step::Real(value) => write!(text, "{value:?}|"),
                    Step::ClockRate => write!(text, "#|"),
                    Step::Apply(operator) => write!(text, "{}|", operator.symbol()),
                };
            }
        }
        text
    }

    /// Replaces term `i` by the formula `parts[i].0`, whose term `j` becomes term `parts[i].1[j]`.
    pub fn substitute(&self, parts: &[(Self, Vec<usize>)]) -> Result<Self> {
        let missing = |index| Error::invalid(format!("No event is given for the term N{index}."));
        let mut steps = Vec::new();
        for &step in &self.steps {
            let Step::Term(index) = step else {
                steps.push(step);
                continue;
            };
            let (part, numbers) = parts.get(index).ok_or_else(|| missing(index))?;
            for &inner in &part.steps {
                steps.push(match inner {
                    Step::Term(old) => Step::Term(*numbers.get(old).ok_or_else(|| missing(old))?),
                    other => other,
                });
            }
        }
        // An alias has the kind of its target, and a formula that did not change keeps its own.
        let model = match parts.first() {
            Some((target, _)) if self.is_identity() => target,
            _ => self,
        };
        if steps == model.steps {
            return Ok(model.clone());
        }
        Self::classified(steps)
    }
}

/// The steps that join `terms` from left to right with `operator`.
pub(super) fn chain(terms: std::ops::Range<usize>, operator: Operator) -> Vec<Step> {
    let mut steps = Vec::new();
    for index in terms.take(MAX_STEPS) {
        steps.push(Step::Term(index));
        if steps.len() > 1 {
            steps.push(Step::Apply(operator));
        }
    }
    steps
}

pub(super) fn too_long() -> Error {
    Error::invalid(format!(
        "The formula has more than {MAX_STEPS} operands and operators."
    ))
}

pub(super) fn too_deep() -> Error {
    Error::invalid(format!("The formula is nested more than {MAX_DEPTH} deep."))
}

fn check_shape(steps: &[Step]) -> Result<()> {
    if steps.len() > MAX_STEPS {
        return Err(too_long());
    }
    let mut depth = 0;
    for step in steps {
        match step {
            Step::Apply(operator) if depth < 2 => {
                let symbol = operator.symbol();
                return Err(Error::invalid(format!(
                    "The operator {symbol} lacks an operand."
                )));
            }
            Step::Apply(_) => depth -= 1,
            _ if depth == MAX_DEPTH => return Err(too_deep()),
            _ => depth += 1,
        }
    }
    match depth {
        0 => Err(Error::invalid("The formula is empty.")),
        1 => Ok(()),
        _ => Err(Error::invalid(format!(
            "The formula leaves {depth} values: an operator is missing."
        ))),
    }
}
