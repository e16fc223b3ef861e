//! The written forms of a formula: postfix, infix, and infix over event names.

use super::definition::{Definition, check_term_count, number_of};
use super::program::{
    Formula, Kind, MAX_DEPTH, MAX_STEPS, Operator, Step, chain, too_deep, too_long,
};
use crate::error::{Error, Result};
use crate::text::quoted;

impl Formula {
    /// Parses `N0|N1|3|*|+|`. `#` stands for the clock rate.
    pub fn parse_postfix(text: &str) -> Result<Self> {
        let tokens = text.split('|').map(str::trim).filter(|t| !t.is_empty());
        let steps = tokens.take(MAX_STEPS + 1).map(|token| {
            operator(token).map_or_else(|| numbered_operand(token), |o| Ok(Step::Apply(o)))
        });
        Self::new(Kind::Postfix, steps.collect::<Result<_>>()?)
    }

    /// Parses `N0+(N1*3)`. PAPI reports such a formula in its postfix form.
    pub fn parse_infix(text: &str) -> Result<Self> {
        let steps = reorder(tokens(text, "+-*/()"), numbered_operand)?;
        Self::new(Kind::Postfix, steps)
    }
}

impl Definition {
    /// Parses `LOADS + 2 * (A - B)`. Spaces must surround operators, because names may contain `-`.
    pub fn parse_named(text: &str, note: &str) -> Result<Self> {
        let mut terms = Vec::new();
        let steps = reorder(tokens(text, "()"), |token| {
            Ok(constant(token).unwrap_or_else(|| Step::Term(number_of(token, &mut terms))))
        })?;
        check_term_count(terms.len())?;
        if terms.is_empty() {
            return Err(Error::invalid("The formula names no event."));
        }
        Ok(Self {
            formula: Formula::classified(steps)?,
            terms,
            note: note.to_owned(),
        })
    }
}

/// The formula of a kind such as `DERIVED_ADD` over `count` terms.
pub fn implied_formula(kind: &str, count: usize) -> Result<Formula> {
    let per_second = || {
        let mut steps = chain(1..count, Operator::Add);
        steps.extend([Step::ClockRate, Step::Apply(Operator::Multiply)]);
        steps.extend([Step::Term(0), Step::Apply(Operator::Divide)]);
        steps
    };
    let takes = |what| Err(Error::invalid(format!("{kind} takes {what}, not {count}.")));
    match (kind, count) {
        ("NOT_DERIVED", 1) => Ok(Formula::identity()),
        ("NOT_DERIVED", _) => takes("one base event"),
        ("DERIVED_ADD", _) => Formula::new(Kind::Add, chain(0..count, Operator::Add)),
        ("DERIVED_SUB", _) => Formula::new(Kind::Subtract, chain(0..count, Operator::Subtract)),
        ("DERIVED_CMPD", _) => Formula::new(Kind::Compound, vec![Step::Term(0)]),
        ("DERIVED_PS", 2) => Formula::new(Kind::PerSecond, per_second()),
        ("DERIVED_PS", _) => takes("two base events, cycles first"),
        ("DERIVED_ADD_PS", 3) => Formula::new(Kind::AddPerSecond, per_second()),
        ("DERIVED_ADD_PS", _) => takes("three base events, cycles first"),
        _ => Err(Error::invalid(format!(
            "{} is not a kind of event. Use NOT_DERIVED, or DERIVED_ and one of ADD, SUB, PS, ADD_PS, CMPD, POSTFIX and INFIX.",
            quoted(kind)
        ))),
    }
}

/// Splits at white space and around each of the ASCII `marks`.
fn tokens<'a>(text: &'a str, marks: &'a str) -> impl Iterator<Item = &'a str> {
    let is_mark = move |c| marks.contains(c);
    (text.split_whitespace())
        .flat_map(move |word| word.split_inclusive(is_mark))
        .flat_map(move |piece| {
            let (word, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
            [word, mark]
        })
        .filter(|token| !token.is_empty())
}

fn operator(token: &str) -> Option<Operator> {
    use Operator::{Add, Divide, Multiply, Subtract};
    [Add, Subtract, Multiply, Divide]
        .into_iter()
        .find(|operator| operator.symbol() == token)
}

fn binds_tightly(operator: Operator) -> bool {
    matches!(operator, Operator::Multiply | Operator::Divide)
}

fn constant(token: &str) -> Option<Step> {
    if !token.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let real = || token.parse().ok().filter(|value: &f64| value.is_finite());
    (token.parse().ok().map(Step::Integer)).or_else(|| real().map(Step::Real))
}

fn numbered_operand(token: &str) -> Result<Step> {
    let index = token.strip_prefix(['N', 'n']);
    (index.and_then(|index| index.parse().ok()).map(Step::Term))
        .or_else(|| constant(token))
        .or((token == "#").then_some(Step::ClockRate))
        .ok_or_else(|| {
            Error::invalid(format!(
                "{} in the formula is not a term (N0, N1, ...), a number or one of + - * /.",
                quoted(token)
            ))
        })
}

/// Turns infix tokens into postfix steps, by the shunting-yard method.
fn reorder<'a>(
    tokens: impl Iterator<Item = &'a str>,
    mut operand: impl FnMut(&str) -> Result<Step>,
) -> Result<Vec<Step>> {
    let unbalanced = || Error::invalid("The formula's parentheses do not match.");
    let mut steps = Vec::new();
    let mut waiting: Vec<Operator> = Vec::new();
    // For each open parenthesis, how many operators were waiting before it.
    let mut floors: Vec<usize> = Vec::new();
    let mut wants_operand = true;
    for token in tokens {
        match (wants_operand, token, operator(token)) {
            (true, "(", _) if floors.len() == MAX_DEPTH => return Err(too_deep()),
            (true, "(", _) => floors.push(waiting.len()),
            (true, _, None) if token != ")" => {
                steps.push(operand(token)?);
                wants_operand = false;
            }
            (false, ")", _) => {
                let floor = floors.pop().ok_or_else(unbalanced)?;
                steps.extend(waiting.drain(floor..).rev().map(Step::Apply));
            }
            (false, _, Some(next)) => {
                let floor = floors.last().copied().unwrap_or(0);
                let due = (waiting[floor..].iter().rev())
                    .take_while(|&&earlier| binds_tightly(earlier) || !binds_tightly(next));
                let kept = waiting.len() - due.count();
                steps.extend(waiting.drain(kept..).rev().map(Step::Apply));
                waiting.push(next);
                wants_operand = true;
            }
            _ => {
                let wanted = if wants_operand { "operand" } else { "operator" };
                return Err(Error::invalid(format!(
                    "The formula lacks an {wanted} before {}.",
                    quoted(token)
                )));
            }
        }
        if steps.len() > MAX_STEPS {
            return Err(too_long());
        }
    }
    if !floors.is_empty() {
        return Err(unbalanced());
    }
    steps.extend(waiting.into_iter().rev().map(Step::Apply));
    Ok(steps)
}
