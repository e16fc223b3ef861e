//! A formula together with the names of its terms.

use super::program::{Formula, MAX_TERMS};
use crate::error::{Error, Result};

/// An event computed from other events. Term `Ni` of the formula is `terms[i]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub formula: Formula,
    pub terms: Vec<String>,
    pub note: String,
}

impl Definition {
    /// The event `name` itself.
    pub fn single(name: impl Into<String>) -> Self {
        Self {
            formula: Formula::identity(),
            terms: vec![name.into()],
            note: String::new(),
        }
    }

    /// Replaces term `i` by `parts[i]`. An event that occurs twice becomes one term, and the notes are joined.
    pub fn compose(&self, parts: &[Self]) -> Result<Self> {
        let mut terms = Vec::new();
        let mut note = self.note.clone();
        let mut numbered = Vec::new();
        for part in parts {
            let numbers = part.terms.iter().map(|name| number_of(name, &mut terms));
            numbered.push((part.formula.clone(), numbers.collect()));
            add_note(&mut note, &part.note);
        }
        check_term_count(terms.len())?;
        Ok(Self {
            formula: self.formula.substitute(&numbered)?,
            terms,
            note,
        })
    }
}

/// Whether a note has the mark of a value that only comes near to what its name means.
pub fn is_approximate(note: &str) -> bool {
    note.contains("Approximate:")
}

/// Appends the sentences of `addition` that `note` does not have yet.
pub fn add_note(note: &mut String, addition: &str) {
    for sentence in addition.split_inclusive(". ").map(str::trim) {
        if !note.contains(sentence) {
            *note = format!("{note} {sentence}").trim_start().to_owned();
        }
    }
}

/// The position of `name` in `terms`, to which it is added if it is new.
pub(super) fn number_of(name: &str, terms: &mut Vec<String>) -> usize {
    let known = terms.iter().position(|t| t.eq_ignore_ascii_case(name));
    known.unwrap_or_else(|| {
        terms.push(name.to_owned());
        terms.len() - 1
    })
}

pub fn check_term_count(count: usize) -> Result<()> {
    if count > MAX_TERMS {
        return Err(Error::invalid(format!(
            "The definition combines {count} events, and the limit is {MAX_TERMS}."
        )));
    }
    Ok(())
}
