//! The definition that each preset has on this machine.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::code::{Code, preset_at, preset_named};
use super::event::Event;
use super::natives;
use crate::components::{self, Request, Settings};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::sys::lock::Lock;

static CHOSEN: Lock<BTreeMap<usize, Arc<Event>>> = Lock::new(BTreeMap::new());

pub(super) fn forget() {
    CHOSEN.lock().clear();
}

/// The first definition that the component accepts. A lone one is not tried here: adding it will tell.
pub(super) fn event(index: usize) -> Result<Arc<Event>> {
    if let Some(event) = CHOSEN.lock().get(&index) {
        return Ok(event.clone());
    }
    let slot = preset_at(index)?;
    let definitions = components::enabled(slot.component)?.preset(slot.position)?;
    let mut first_refusal: Option<Error> = None;
    for definition in &definitions {
        let event = natives::defined_as(Code::Preset(index).number(), slot.preset.name, definition);
        let is_only_one = definitions.len() == 1;
        match event.and_then(|event| {
            if is_only_one {
                Ok(event)
            } else {
                opens(&event).map(|()| event)
            }
        }) {
            // It depends on the affinity of the calling thread.
            Ok(event) if event.terms.iter().any(|term| term.is_guard) => {
                return Ok(Arc::new(event));
            }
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

/// A preset with qualifiers, such as `PAPI_CUDA_FP32_FMA:device=1`. It is an event of its own, with a native code.
/// `None` if the name is not of that form.
pub(super) fn qualified(name: &str) -> Option<Result<Arc<Event>>> {
    let (preset, qualifiers) = name.split_at(name.find(':')?);
    let slot = preset_at(preset_named(preset.trim())?).ok()?;
    let name = format!("{}{}", slot.preset.name, qualifiers.to_ascii_lowercase());
    let define = || {
        let component = components::enabled(slot.component)?;
        let definitions = component.qualified_preset(slot.position, qualifiers)?;
        let mut events = Vec::new();
        for definition in &definitions {
            events.push(natives::defined_as(
                Code::Preset(slot.index).number(),
                &name,
                definition,
            )?);
        }
        // If none fits, adding the best one tells why.
        let best = events.iter().position(|event| opens(event).is_ok());
        Ok(natives::keep_defined(events.swap_remove(best.unwrap_or(0))))
    };
    let takes_qualifiers = slot.component != components::CPU;
    takes_qualifiers.then(|| define().map_err(|error: Error| error.about(&name)))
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
    let request = Request::plain(&event.terms, &settings);
    (component.check(&request)).unwrap_or_else(|| component.open(&request).map(drop))
}
