//! An event as the listings show it.

use std::ops::Deref;

use papi::{Event, EventInfo, EventKind, Result, Source, Term, emulator};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::perf_list;

pub struct Listed {
    info: EventInfo,
    /// Its unit masks and qualifiers, if it is a native event of this machine and they were asked for.
    pub qualifiers: Option<Vec<Term>>,
    /// Nobody has found out whether it can be counted.
    pub is_unchecked: bool,
}

impl From<EventInfo> for Listed {
    fn from(info: EventInfo) -> Self {
        Self {
            info,
            qualifiers: None,
            is_unchecked: false,
        }
    }
}

impl Deref for Listed {
    type Target = EventInfo;

    fn deref(&self) -> &EventInfo {
        &self.info
    }
}

impl Listed {
    /// Describes an event. A native one is opened only with `check`.
    pub fn plain(event: &Event, check: bool) -> Result<Self> {
        let mut info = match check {
            true => event.info()?,
            false => event.unchecked_info()?,
        };
        perf_list::describe(&info.name, &mut info.description);
        Ok(Self::from(info))
    }

    /// The same, with its qualifiers.
    pub fn with_qualifiers(event: &Event, check: bool) -> Result<Self> {
        let is_native = event.kind() == EventKind::Native;
        let mut qualifiers = is_native.then(|| event.variants()).transpose()?;
        for variant in qualifiers.iter_mut().flatten() {
            perf_list::describe(&variant.name, &mut variant.description);
        }
        Ok(Self {
            qualifiers,
            ..Self::plain(event, check)?
        })
    }

    /// The description for a format that has no place for notes. Under the emulator it has the note all the same.
    pub fn marked_description(&self) -> String {
        match emulator::is_active() {
            true => self.description_and_note(),
            false => self.description.clone(),
        }
    }

    pub fn description_and_note(&self) -> String {
        match self.note.as_str() {
            "" => self.description.clone(),
            note => format!("{} ({note})", self.description),
        }
    }
}

/// The unit masks and qualifiers in an event's name, from their first colon.
pub fn qualifiers_in(name: &str) -> Option<&str> {
    let own = name.rsplit("::").next()?.trim_start_matches(':');
    Some(&own[own.find(':')?..])
}

/// How a variant is shown under its event.
pub fn suffix(variant: &Term) -> &str {
    let own = variant.name.rsplit("::").next().unwrap_or_default();
    qualifiers_in(&variant.name).unwrap_or(own.trim_start_matches(':'))
}

pub fn hex(code: Option<i32>) -> String {
    format!("{:#x}", code.unwrap_or(0))
}

fn terms_json(terms: &[Term]) -> Value {
    let entry = |term: &Term| {
        let code = term.code.map(|code| code as u32);
        json!({ "name": term.name, "code": code, "description": term.description })
    };
    terms.iter().map(entry).collect()
}

impl Serialize for Listed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let emulated = self.emulated.map(|source| match source {
            Source::EmulatedExact => "exact",
            _ => "modelled",
        });
        let kinds = self.topics.iter().map(|topic| topic.name);
        let members = [
            ("name", Some(json!(self.name))),
            ("code", Some(json!(self.code.map(|code| code as u32)))),
            (
                "available",
                Some(json!((!self.is_unchecked).then(|| self.is_available()))),
            ),
            (
                "reason",
                (self.refusal.as_ref()).map(|error| json!(error.to_string())),
            ),
            ("component", Some(json!(self.component.name()))),
            ("short_description", Some(json!(self.short_description))),
            ("description", Some(json!(self.description))),
            ("note", Some(json!(self.note))),
            ("approximate", Some(json!(papi::is_approximate(&self.note)))),
            ("emulated", Some(json!(emulated))),
            ("units", Some(json!(self.units))),
            ("kinds", Some(kinds.collect())),
            ("derived", Some(json!(self.derived))),
            ("postfix", Some(json!(self.postfix))),
            ("terms", Some(terms_json(&self.terms))),
            ("qualifiers", self.qualifiers.as_deref().map(terms_json)),
        ];
        serializer.collect_map(
            members
                .into_iter()
                .filter_map(|(key, value)| Some((key, value?))),
        )
    }
}
