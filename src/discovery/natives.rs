//! Walking through a component's native events, and through each one's unit masks and qualifiers.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;

use super::is_available;
use crate::error::Result;
use crate::sys::lock::Lock;
use crate::{components, events, eventset};

/// The walks that have begun. A step gets only a code, so each code leads to the next.
#[derive(Default)]
struct Walks {
    next_event: BTreeMap<c_int, Option<c_int>>,
    next_variant: BTreeMap<c_int, Option<c_int>>,
    /// For a variant: the event that it is listed under, and what it adds to that.
    parents: BTreeMap<c_int, (c_int, String)>,
}

static WALKS: Lock<Option<Walks>> = Lock::new(None);

fn with_walks<T>(action: impl FnOnce(&mut Walks) -> T) -> T {
    action(WALKS.lock().get_or_insert_default())
}

fn link(links: &mut BTreeMap<c_int, Option<c_int>>, codes: &[c_int]) {
    links.extend(
        codes
            .iter()
            .enumerate()
            .map(|(index, &code)| (code, codes.get(index + 1).copied())),
    );
}

fn countable(component: usize, name: &str) -> Result<Option<c_int>> {
    let event = events::native_of(component, name);
    let code = event.as_ref().ok().map(|event| event.code);
    let available = is_available(event.and_then(eventset::check_countable))?;
    Ok(code.filter(|_| available))
}

/// The codes of a component's events. One that cannot be counted without a unit mask is listed as its masks.
pub fn list(index: usize) -> Result<Vec<c_int>> {
    if !is_available(components::enabled(index).and_then(|component| component.usability()))? {
        return Ok(Vec::new());
    }
    let component = components::get(index);
    let mut codes = Vec::new();
    for name in component.names()? {
        match countable(index, &name)? {
            Some(code) => codes.push(code),
            // If the name is whole and the kernel refuses it, it refuses the masks too.
            None if events::native_of(index, &name).is_ok() => {}
            None => {
                for mask in component.unit_masks(&name).unwrap_or_default() {
                    codes.extend(countable(index, &mask)?);
                }
            }
        }
    }
    let mut seen = BTreeSet::new();
    codes.retain(|&code| seen.insert(code));
    with_walks(|walks| link(&mut walks.next_event, &codes));
    Ok(codes)
}

/// The event that is listed after this one, or after the one that this is a variant of.
pub fn next_event(code: c_int) -> Result<Option<c_int>> {
    let follow = |walks: &mut Walks| {
        let parent = walks.parents.get(&code).map(|(parent, _)| parent);
        walks
            .next_event
            .get(&code)
            .or_else(|| walks.next_event.get(parent?))
            .copied()
    };
    if let Some(next) = with_walks(follow) {
        return Ok(next);
    }
    list(events::event(code)?.component)?;
    Ok(with_walks(follow).flatten())
}

/// The codes of an event's unit masks and qualifiers, as far as they can be counted.
pub fn variants(code: c_int) -> Result<Vec<c_int>> {
    let event = events::event(code)?;
    let component = components::enabled(event.component)?;
    let masks = component
        .unit_masks(&event.name)
        .unwrap_or_default()
        .into_iter()
        .map(|mask| (mask, None));
    let qualified = |(qualifier, meaning)| (format!("{}:{qualifier}", event.name), Some(meaning));
    let mut found: Vec<(c_int, String)> = Vec::new();
    for (name, meaning) in masks.chain(component.qualifiers(&event.name).into_iter().map(qualified))
    {
        let is_new =
            |variant: &c_int| *variant != code && found.iter().all(|(other, _)| other != variant);
        if let Some(variant) = countable(event.component, &name)?.filter(is_new) {
            let own = || events::event(variant).map(|event| event.terms[0].description.clone());
            found.push((variant, meaning.map_or_else(own, Ok)?));
        }
    }
    let codes: Vec<c_int> = found.iter().map(|&(variant, _)| variant).collect();
    with_walks(|walks| {
        link(&mut walks.next_variant, &codes);
        walks.parents.extend(
            found
                .into_iter()
                .map(|(variant, meaning)| (variant, (code, meaning))),
        );
    });
    Ok(codes)
}

/// An event's first variant, or the one after this variant.
pub fn next_variant(code: c_int) -> Result<Option<c_int>> {
    match with_walks(|walks| walks.next_variant.get(&code).copied()) {
        Some(next) => Ok(next),
        None => Ok(variants(code)?.first().copied()),
    }
}

/// The event that a variant was listed under, and what the variant means.
pub(super) fn parent_of(code: c_int) -> Option<(c_int, String)> {
    with_walks(|walks| walks.parents.get(&code).cloned())
}
