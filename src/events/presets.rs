//! The definition that each preset has on this machine.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Code, Event};
use crate::components::preset::PRESETS;
use crate::components::{self, Request, Settings};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::sys::lock::Lock;

static CHOSEN: Lock<BTreeMap<usize, Arc<Event>>> = Lock::new(BTreeMap::new());

pub(super) fn forget() {
    CHOSEN.lock().clear();
}

/// The first definition that the kernel accepts. A lone one needs no trial, since adding it is one.
pub(super) fn event(index: usize) -> Result<Arc<Event>> {
    if let Some(event) = CHOSEN.lock().get(&index) {
        return Ok(event.clone());
    }
    let definitions = components::enabled(components::CPU)?.preset(index)?;
    let mut first_refusal: Option<Error> = None;
    for definition in &definitions {
        let event = Event::defined_as(
            Code::Preset(index).number(),
            PRESETS[index].name,
            definition,
        );
        let is_only_one = definitions.len() == 1;
        match event.and_then(|event| {
            if is_only_one {
                Ok(event)
            } else {
                opens(&event).map(|()| event)
            }
        }) {
            Ok(event) => {
                return Ok(CHOSEN
                    .lock()
                    .entry(index)
                    .or_insert(Arc::new(event))
                    .clone());
            }
            // A passing failure must not make a lesser definition the choice for good.
            Err(error) if error.code() == crate::abi::PAPI_ESYS => return Err(error),
            Err(error) => first_refusal = first_refusal.or(Some(error)),
        }
    }
    Err(first_refusal.unwrap_or_else(|| Error::no_event("It has no definition.")))
}

/// The chosen definition, over native events' names.
pub(super) fn definition(index: usize) -> Result<Definition> {
    let event = event(index)?;
    let terms = event
        .terms
        .iter()
        .map(|native| native.name.clone())
        .collect();
    Ok(Definition {
        formula: event.formula.clone(),
        terms,
        note: event.note.clone(),
    })
}

fn opens(event: &Event) -> Result<()> {
    let component = components::enabled(event.component)?;
    let settings = Settings::of(component.descriptor());
    let request = Request {
        natives: &event.terms,
        settings: &settings,
        multiplex_groups: &[],
        periods: &[],
        may_probe: false,
    };
    component.open(&request).map(drop)
}
