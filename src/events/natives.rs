//! Native events get their codes in the order that they are first named.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Code, Event, user};
use crate::abi::{PAPI_EBUG, PAPI_ENOEVNT};
use crate::components::preset::PRESETS;
use crate::components::{self, Component, Native};
use crate::error::{Error, Fault, Result};
use crate::sys::lock::Lock;
use crate::text::nearest;

static INTERRUPTED: Fault = Fault::new(
    PAPI_EBUG,
    c"This signal handler interrupted a look-up of an event, which it cannot repeat.",
);

struct Table {
    events: Vec<Arc<Event>>,
    /// By component and name, both as resolved and as typed. A name without a prefix has no component.
    indices: BTreeMap<(Option<usize>, String), usize>,
}

static TABLE: Lock<Table> = Lock::new(Table {
    events: Vec::new(),
    indices: BTreeMap::new(),
});

pub(super) fn at(index: usize) -> Option<Arc<Event>> {
    TABLE.lock_patiently()?.events.get(index).cloned()
}

/// A native event of any component, with or without the `component:::` prefix.
pub fn native(name: &str) -> Result<Arc<Event>> {
    match name.split_once(":::") {
        Some((prefix, rest)) => {
            let component = components::index_of(prefix.trim())
                .map_err(|error| Error::no_event(error.to_string()))?;
            native_of(component, rest.trim())
        }
        None => remembered((None, name), || in_any_component(name)),
    }
}

/// A native event of one component.
pub fn native_of(component: usize, name: &str) -> Result<Arc<Event>> {
    let own_prefix = |(prefix, _): &(&str, &str)| components::index_of(prefix) == Ok(component);
    let name = name
        .split_once(":::")
        .filter(own_prefix)
        .map_or(name, |(_, rest)| rest);
    remembered((Some(component), name), || {
        Ok((component, started(component)?.resolve(name)?))
    })
}

fn started(component: usize) -> Result<&'static dyn Component> {
    let component = components::enabled(component)?;
    component.status().map(|()| component)
}

fn in_any_component(name: &str) -> Result<(usize, Native)> {
    if name
        .get(..5)
        .is_some_and(|prefix| prefix.eq_ignore_ascii_case("PAPI_"))
    {
        return Err(misspelt_preset(name));
    }
    let resolve = |component| started(component)?.resolve_unprefixed(name);
    let refusal = match resolve(components::CPU) {
        Ok(native) => return Ok((components::CPU, native)),
        Err(error)
            if error.code() == PAPI_ENOEVNT || components::enabled(components::CPU).is_err() =>
        {
            error
        }
        Err(error) => return Err(error),
    };
    let mut others = (0..components::count()).filter(|&component| component != components::CPU);
    others
        .find_map(|component| Some((component, resolve(component).ok()?)))
        .ok_or(refusal)
}

fn misspelt_preset(name: &str) -> Error {
    let own = user::names();
    let known = PRESETS
        .iter()
        .map(|preset| preset.name)
        .chain(own.iter().map(String::as_str));
    let nearest = nearest(&[name], known, |name| [name]);
    Error::no_event(format!(
        "There is no event \"{name}\". Did you mean {}?",
        nearest.unwrap_or_default()
    ))
}

fn remembered(
    (component, name): (Option<usize>, &str),
    find: impl FnOnce() -> Result<(usize, Native)>,
) -> Result<Arc<Event>> {
    let typed = (component, name.to_owned());
    {
        let table = TABLE.lock_patiently().ok_or(&INTERRUPTED)?;
        if let Some(&index) = table.indices.get(&typed) {
            return Ok(table.events[index].clone());
        }
    }
    let (component, native) = find()?;
    let Table { events, indices } = &mut *TABLE.lock();
    let index = *indices
        .entry((Some(component), native.name.clone()))
        .or_insert_with(|| {
            let code = Code::Native(events.len()).number();
            events.push(Arc::new(Event::of_native(
                code,
                component,
                Box::leak(Box::new(native)),
            )));
            events.len() - 1
        });
    indices.insert(typed, index);
    Ok(events[index].clone())
}
