//! Listings, as cursors: each step leads from one code to the next. Only the filter `Available` opens an event.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::iter;

use super::code::{Code, all_presets};
use super::event::Check;
use super::numbered::NumberedCode;
use super::{lookup, natives, user};
use crate::components::{self, CPU, Component};
use crate::error::{Result, unless_refused};
use crate::sys::lock::Lock;

#[derive(Clone, Copy, Debug)]
pub enum Filter {
    All,
    Available(Check),
    /// Presets with this `PAPI_PRESET_BIT_`.
    Kind(u32),
}

impl Filter {
    fn accepts(self, code: c_int, kinds: u32) -> Result<bool> {
        Ok(match self {
            Self::All => true,
            Self::Available(check) => {
                unless_refused(lookup::event(code).and_then(check))?.is_some()
            }
            Self::Kind(bit) => kinds & bit != 0,
        })
    }

    /// The first that passes, of codes with their kinds.
    fn first(self, events: impl Iterator<Item = (Code, u32)>) -> Result<Option<c_int>> {
        for (code, kinds) in events {
            if self.accepts(code.number(), kinds)? {
                return Ok(Some(code.number()));
            }
        }
        Ok(None)
    }
}

/// Whether a walk through all presets includes a component's. A GPU's join it once the program has used that GPU.
fn shows_presets(index: usize) -> bool {
    let works = |component: &dyn Component| !component.is_deferred() && component.status().is_ok();
    index == CPU || components::enabled(index).is_ok_and(works)
}

/// The first preset from `index` on, of one component or of any.
pub fn preset_from(
    index: usize,
    component: Option<usize>,
    filter: Filter,
) -> Result<Option<c_int>> {
    let is_wanted = |own: usize| component.map_or_else(|| shows_presets(own), |only| only == own);
    let slots = all_presets().filter(|slot| slot.index >= index && is_wanted(slot.component));
    filter.first(slots.map(|slot| (Code::Preset(slot.index), slot.preset.kinds)))
}

pub fn user_event_from(index: usize, filter: Filter) -> Result<Option<c_int>> {
    let indices = (index..).take_while(|&index| user::at(index).is_some());
    filter.first(indices.map(|index| (Code::User(index), 0)))
}

/// The latest listings of the components that do not number their events.
struct Links {
    next_event: BTreeMap<c_int, Option<c_int>>,
    next_variant: BTreeMap<c_int, Option<c_int>>,
    /// For a variant: the event that it is listed under, and what it adds to that.
    parents: BTreeMap<c_int, (c_int, String)>,
    /// By component.
    lengths: BTreeMap<usize, usize>,
}

static LINKS: Lock<Links> = Lock::new(Links {
    next_event: BTreeMap::new(),
    next_variant: BTreeMap::new(),
    parents: BTreeMap::new(),
    lengths: BTreeMap::new(),
});

fn link(links: &mut BTreeMap<c_int, Option<c_int>>, codes: &[c_int]) {
    let followers = codes.iter().skip(1).copied().map(Some).chain([None]);
    links.extend(codes.iter().copied().zip(followers));
}

/// Begins a listing of a component's native events. One that cannot be used has none.
pub fn first_native(index: usize) -> Result<Option<c_int>> {
    let usable =
        components::enabled(index).and_then(|component| component.usability().map(|()| component));
    let Some(component) = unless_refused(usable)? else {
        return Ok(None);
    };
    if component.numbered().is_some() {
        return Ok(NumberedCode {
            component: index,
            qualifier: 0,
            number: 0,
        }
        .code());
    }
    let offered = component
        .list()?
        .into_iter()
        .filter(|native| component.is_offered(native));
    let mut seen = BTreeSet::new();
    let codes = offered.map(|native| natives::keep(index, native).code);
    let codes: Vec<c_int> = codes.filter(|&code| seen.insert(code)).collect();
    let mut links = LINKS.lock();
    link(&mut links.next_event, &codes);
    links.lengths.insert(index, codes.len());
    Ok(codes.first().copied())
}

/// The event that is listed after this one, or after the one that this is a variant of.
pub fn next_native(code: c_int) -> Result<Option<c_int>> {
    if let Some(numbered) = NumberedCode::split(code) {
        return Ok(NumberedCode {
            qualifier: 0,
            number: numbered.number + 1,
            ..numbered
        }
        .code());
    }
    let follow = || {
        let links = LINKS.lock();
        let of_parent = || links.next_event.get(&links.parents.get(&code)?.0);
        links.next_event.get(&code).or_else(of_parent).copied()
    };
    if follow().is_none() {
        first_native(lookup::component_of(code)?)?;
    }
    Ok(follow().flatten())
}

/// An event's first unit mask or qualifier, or the one after this variant.
pub fn next_variant(code: c_int) -> Result<Option<c_int>> {
    if let Some(numbered) = NumberedCode::split(code) {
        return Ok(NumberedCode {
            qualifier: numbered.qualifier + 1,
            ..numbered
        }
        .code());
    }
    let known = LINKS.lock().next_variant.get(&code).copied();
    known.map_or_else(|| first_variant(code), Ok)
}

fn first_variant(code: c_int) -> Result<Option<c_int>> {
    if NumberedCode::split(code).is_some() {
        return next_variant(code);
    }
    let event = lookup::event(code)?;
    let component = components::enabled(event.component)?;
    let masks = component.unit_masks(&event.name)?.into_iter();
    let mut found: Vec<_> = masks
        .map(|mask| (component.description(&mask), mask))
        .collect();
    for qualifier in component.descriptor().qualifiers {
        let name = format!("{}:{}", event.name, qualifier.example());
        let qualified =
            unless_refused(component.resolve(name.rsplit(":::").next().unwrap_or_default()))?;
        found.extend(qualified.map(|native| (qualifier.description.to_owned(), native)));
    }
    let (mut codes, mut seen) = (Vec::new(), BTreeSet::from([code]));
    for (meaning, native) in found
        .into_iter()
        .filter(|(_, native)| component.is_offered(native))
    {
        let variant = natives::keep(event.component, native).code;
        if seen.insert(variant) {
            LINKS.lock().parents.insert(variant, (code, meaning));
            codes.push(variant);
        }
    }
    link(&mut LINKS.lock().next_variant, &codes);
    Ok(codes.first().copied())
}

fn walk(
    first: Result<Option<c_int>>,
    next: fn(c_int) -> Result<Option<c_int>>,
) -> impl Iterator<Item = Result<c_int>> {
    iter::successors(first.transpose(), move |last| {
        next(*last.as_ref().ok()?).transpose()
    })
}

/// The codes of a component's native events.
pub fn natives(component: usize) -> impl Iterator<Item = Result<c_int>> {
    walk(first_native(component), next_native)
}

/// The codes of a native event with each of its unit masks and qualifiers.
pub fn variants(code: c_int) -> impl Iterator<Item = Result<c_int>> {
    walk(first_variant(code), next_variant)
}

/// How many events the component's latest listing had.
pub(super) fn latest_length(component: usize) -> Option<usize> {
    LINKS.lock().lengths.get(&component).copied()
}

/// The event that a variant was listed under, and what the variant means.
pub(super) fn parent_of(code: c_int) -> Option<(c_int, String)> {
    LINKS.lock().parents.get(&code).cloned()
}
