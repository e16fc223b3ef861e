//! Native events. Each gets its code when it is first named, unless its component numbers its events.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::Arc;

use super::code::{Code, all_presets, unknown};
use super::event::Event;
use super::numbered::NumberedCode;
use crate::abi::{PAPI_EBUG, PAPI_ENOEVNT};
use crate::components::{self, CPU, Native, Qualifier, preset};
use crate::error::{Error, Fault, Result};
use crate::formula::Definition;
use crate::sys::lock::Lock;
use crate::text::nearest;

static INTERRUPTED: Fault = Fault::new(
    PAPI_EBUG,
    c"This signal handler interrupted a look-up of an event, which it cannot repeat.",
);

struct Known {
    events: BTreeMap<c_int, Arc<Event>>,
    /// By component and name, both as resolved and as typed. A name without a prefix has no component.
    codes: BTreeMap<(Option<usize>, String), c_int>,
}

static KNOWN: Lock<Known> = Lock::new(Known {
    events: BTreeMap::new(),
    codes: BTreeMap::new(),
});

pub fn with_code(code: c_int) -> Result<Arc<Event>> {
    let known = KNOWN
        .lock_patiently()
        .ok_or(&INTERRUPTED)?
        .events
        .get(&code)
        .cloned();
    match (known, NumberedCode::split(code)) {
        (Some(event), _) => Ok(event),
        (None, Some(numbered)) => native_of(numbered.component, &numbered.name()?),
        (None, None) => Err(unknown(code)),
    }
}

/// A native event of any component, with or without the `component:::` prefix.
pub fn native(name: &str) -> Result<Arc<Event>> {
    match name.split_once(":::") {
        Some((prefix, rest)) => {
            let component = components::index_of(prefix.trim())
                .map_err(|error| Error::no_event(error.to_string()))?;
            native_of(component, rest.trim())
        }
        None => remembered(None, name, || in_any_component(name)),
    }
}

/// A native event of one component.
pub fn native_of(index: usize, name: &str) -> Result<Arc<Event>> {
    let own_prefix = |(prefix, _): &(&str, &str)| components::index_of(prefix) == Ok(index);
    let name = (name.split_once(":::").filter(own_prefix)).map_or(name, |(_, rest)| rest);
    remembered(Some(index), name, || {
        let component = components::enabled(index)?;
        component.status()?;
        Qualifier::check_all(component.descriptor().qualifiers, name)?;
        Ok((index, component.resolve(name)?))
    })
}

/// The event for a definition that names only native events.
pub fn defined_as(code: c_int, name: &str, definition: &Definition) -> Result<Event> {
    let terms: Result<Vec<_>> = definition.terms.iter().map(|term| native(term)).collect();
    Event::of_formula(code, name, definition, &terms?)
}

fn in_any_component(name: &str) -> Result<(usize, Native)> {
    if preset::has_prefix(name) {
        return Err(misspelt_preset(name, &[]));
    }
    let resolve = |component| components::enabled(component)?.resolve_unprefixed(name);
    let refusal = match resolve(CPU) {
        Ok(native) => return Ok((CPU, native)),
        Err(error) if error.code() == PAPI_ENOEVNT || components::enabled(CPU).is_err() => error,
        Err(error) => return Err(error),
    };
    let others = (0..components::count()).filter(|&component| component != CPU);
    let mut found = others.filter_map(|component| Some((component, resolve(component).ok()?)));
    // `READ_BYTES` is appio's, and `read_bytes` is io's.
    let has_same_case = |(_, native): &(usize, Native)| native.name.ends_with(name);
    match found.next().ok_or(refusal)? {
        first if has_same_case(&first) => Ok(first),
        first => Ok(found.find(has_same_case).unwrap_or(first)),
    }
}

pub fn misspelt_preset(name: &str, user_events: &[String]) -> Error {
    let presets = all_presets().map(|slot| slot.preset.name as &str);
    let known = presets.chain(user_events.iter().map(String::as_str));
    Error::no_event(format!(
        "There is no event \"{name}\". Did you mean {}?",
        nearest(&[name], known, |name| [name]).unwrap_or_default()
    ))
}

fn remembered(
    component: Option<usize>,
    name: &str,
    find: impl FnOnce() -> Result<(usize, Native)>,
) -> Result<Arc<Event>> {
    let typed = (component, name.to_owned());
    {
        let known = KNOWN.lock_patiently().ok_or(&INTERRUPTED)?;
        if let Some(code) = known.codes.get(&typed) {
            return Ok(known.events[code].clone());
        }
    }
    let (component, native) = find()?;
    let event = keep(component, native);
    KNOWN.lock().codes.insert(typed, event.code);
    Ok(event)
}

/// Gives an event its code, for the life of the process. One of the same name keeps the code that it has.
pub fn keep(component: usize, native: Native) -> Arc<Event> {
    let numbered = NumberedCode::of_name(component, &native.name);
    let Known { events, codes } = &mut *KNOWN.lock();
    let code = codes
        .entry((Some(component), native.name.clone()))
        .or_insert_with(|| {
            let code = numbered.unwrap_or(Code::Native(events.len()).number());
            let native = Box::leak(Box::new(native));
            events.insert(code, Arc::new(Event::of_native(code, component, native)));
            code
        });
    events[code].clone()
}

/// Like [`keep`], for a formula. The event gets a native code in place of the one that it has.
pub fn keep_defined(mut event: Event) -> Arc<Event> {
    let Known { events, codes } = &mut *KNOWN.lock();
    let key = (Some(event.component), event.name.clone());
    let code = codes.entry(key).or_insert_with(|| {
        let code = Code::Native(events.len()).number();
        event.code = code;
        events.insert(code, Arc::new(event));
        code
    });
    events[code].clone()
}

#[cfg(test)]
pub fn count_kept(component: usize) -> usize {
    let known = KNOWN.lock();
    known
        .events
        .values()
        .filter(|event| event.component == component)
        .count()
}
