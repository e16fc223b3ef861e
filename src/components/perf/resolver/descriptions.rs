//! Descriptions of the listed events, from a libpfm4 that is installed.

use super::syntax::base_of;
use crate::components::perf::libpfm::{self, Event};

/// The description of the event, and those of the unit masks in `name`.
pub(super) fn with_masks(event: &Event, name: &str) -> String {
    let is_named =
        |mask: &str| (name.split([':', '.']).skip(1)).any(|word| word.eq_ignore_ascii_case(mask));
    let named = event.unit_masks.iter().filter(|(mask, _)| is_named(mask));
    let meanings = named.map(|(_, meaning)| meaning.as_str());
    Vec::from_iter([event.description.as_str()].into_iter().chain(meanings)).join(": ")
}

/// `None` without libpfm4, or if it lacks the event or its first unit mask.
pub fn from_libpfm(name: &str) -> Option<String> {
    let name = name.replace('.', ":");
    let base = base_of(&name);
    let event = libpfm::with(|library| library.event(base)).ok()??;
    let description = with_masks(&event, &name);
    let has_mask =
        (name[base.len()..].split(':')).any(|word| word.len() > 1 && !word.contains('='));
    (!has_mask || description != event.description).then_some(description)
}
