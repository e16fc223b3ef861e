//! An event as the listings show it.

use std::ffi::c_int;

use papi::abi::*;
use papi::catalog::{self, Code, Event};
use papi::components;
use papi::discovery::{self, natives};
use papi::error::Result;
use papi::events::definitions::formula::Formula;
use papi::events::definitions::preset::PRESETS;
use serde::Serialize;

/// Each kind of preset: its bit, its option, and what it covers.
pub const KINDS: [(c_int, &str, &str); 12] = [
    (PAPI_PRESET_BIT_BR, "br", "branches"),
    (PAPI_PRESET_BIT_CACH, "cache", "caches"),
    (PAPI_PRESET_BIT_CND, "cnd", "conditions"),
    (PAPI_PRESET_BIT_FP, "fp", "floating-point arithmetic"),
    (PAPI_PRESET_BIT_INS, "ins", "instructions"),
    (PAPI_PRESET_BIT_IDL, "idl", "stalled and idle cycles"),
    (PAPI_PRESET_BIT_L1, "l1", "the first cache level"),
    (PAPI_PRESET_BIT_L2, "l2", "the second cache level"),
    (PAPI_PRESET_BIT_L3, "l3", "the third cache level"),
    (PAPI_PRESET_BIT_MEM, "mem", "memory"),
    (PAPI_PRESET_BIT_MSC, "msc", "other things"),
    (PAPI_PRESET_BIT_TLB, "tlb", "address translation"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Emulated {
    Exact,
    Modelled,
}

impl Emulated {
    /// An event with one modelled term is modelled.
    pub fn of(event: &Event) -> Option<Self> {
        let of_note = |note: &str| match note.strip_prefix("Emulated, ")?.starts_with("exact") {
            true => Some(Self::Exact),
            false => Some(Self::Modelled),
        };
        (event.terms.iter())
            .filter_map(|term| of_note(&term.note))
            .max()
    }
}

#[derive(Default, Serialize)]
pub struct Listed {
    pub name: String,
    /// Another CPU's native events have none.
    pub code: Option<u32>,
    pub available: bool,
    /// Why it is not available.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub component: &'static str,
    pub short_description: String,
    pub description: String,
    pub note: String,
    pub emulated: Option<Emulated>,
    pub units: String,
    pub kinds: Vec<&'static str>,
    pub derived: &'static str,
    pub postfix: String,
    pub terms: Vec<Part>,
    /// Filled only on request: finding them opens each one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qualifiers: Option<Vec<Part>>,
}

/// A native event that a preset is computed from, or that a unit mask or qualifier makes of another.
#[derive(Serialize)]
pub struct Part {
    pub name: String,
    pub code: Option<u32>,
    pub description: String,
}

impl Part {
    /// Its masks and qualifiers, from their first colon.
    pub fn suffix(&self) -> &str {
        let name = self.name.rsplit("::").next().unwrap_or_default();
        let name = name.trim_start_matches(':');
        name.find(':').map_or(name, |colon| &name[colon..])
    }
}

pub fn kind_names(bits: u32) -> Vec<&'static str> {
    let kinds = KINDS.iter().filter(|(bit, ..)| bits & *bit as u32 != 0);
    kinds.map(|&(_, name, _)| name).collect()
}

pub fn preset_codes() -> impl Iterator<Item = c_int> {
    (0..PRESETS.len()).map(|index| Code::Preset(index).number())
}

impl Listed {
    pub fn here(code: c_int) -> Result<Self> {
        let info = discovery::describe(code)?;
        let component = (info.event.as_ref()).map_or(components::CPU, |event| event.component);
        // A native event is described whether or not the kernel would open it.
        let is_proven = info.event.as_ref().is_some_and(|event| !event.is_native());
        let refusal = (!is_proven).then(|| discovery::query(code).err()).flatten();
        let mut listed = Self {
            name: info.name,
            code: Some(code as u32),
            available: info.event.is_some() && refusal.is_none(),
            reason: refusal.map(|error| error.to_string()),
            component: components::get(component).descriptor().name,
            short_description: info.short,
            description: info.long,
            kinds: kind_names(info.kinds),
            ..Self::default()
        };
        let Some(event) = info.event else {
            return Ok(listed.with_formula(&Formula::identity()));
        };
        listed.note.clone_from(&event.note);
        listed.emulated = Emulated::of(&event);
        if event.formula.is_identity() {
            listed.units.clone_from(&event.terms[0].units);
        }
        if !event.is_native() {
            let terms = event.terms.iter().zip(&event.term_codes);
            listed.terms.extend(terms.map(|(native, &code)| Part {
                name: native.name.clone(),
                code: Some(code as u32),
                description: native.description.clone(),
            }));
        }
        Ok(listed.with_formula(&event.formula))
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::here(catalog::code_of(name)?)
    }

    pub fn with_formula(self, formula: &Formula) -> Self {
        Self {
            derived: formula.derived_name(),
            postfix: formula.postfix(),
            ..self
        }
    }

    /// Adds a native event's unit masks and qualifiers.
    pub fn with_qualifiers(mut self) -> Result<Self> {
        let Some(code) = self.code.filter(|_| self.is_native()) else {
            return Ok(self);
        };
        let part = |code: c_int| {
            let info = discovery::describe(code)?;
            let own = (info.long.split_once(", masks:")).map_or(&*info.long, |(_, own)| own);
            Ok(Part {
                description: own.to_owned(),
                name: info.name,
                code: Some(code as u32),
            })
        };
        let variants = natives::variants(code as c_int)?.into_iter();
        self.qualifiers = Some(variants.map(part).collect::<Result<_>>()?);
        Ok(self)
    }

    pub fn is_native(&self) -> bool {
        let kind = self.code.map(|code| Code::split(code as c_int));
        matches!(kind, None | Some(Ok(Code::Native(_))))
    }

    /// Whether its name has a unit mask or a qualifier.
    pub fn is_qualified(&self) -> bool {
        let own = self.name.rsplit("::").next().unwrap_or_default();
        own.trim_start_matches(':').contains(':')
    }

    pub fn is_derived(&self) -> bool {
        !matches!(self.derived, "NOT_DERIVED" | "DERIVED_CMPD")
    }

    /// The description for a format that has no place for notes. Under the emulator it gains the note all the same.
    pub fn marked_description(&self) -> String {
        match super::is_emulated() && !self.note.is_empty() {
            true => format!("{} ({})", self.description, self.note),
            false => self.description.clone(),
        }
    }

    /// The name and the code, as the first two columns of a table of presets.
    pub fn row_start(&self) -> String {
        format!("{:<12} {}", self.name, hex(self.code))
    }

    /// The last column of a table of presets.
    pub fn row_end(&self) -> String {
        match self.note.as_str() {
            "" => self.description.clone(),
            note => format!("{} ({note})", self.description),
        }
    }
}

pub fn hex(code: Option<u32>) -> String {
    format!("{:#x}", code.unwrap_or(0))
}

pub fn yes_or_no(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}
