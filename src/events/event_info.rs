//! The description of one event.

use std::ffi::c_int;
use std::sync::Arc;

use super::code::{Code, preset_at};
use super::event::{Check, Event};
use super::numbered::NumberedCode;
use super::{listing, lookup, user};
use crate::components::{self, Native, Reading};
use crate::error::{Result, unless_refused};

#[derive(Debug, Default)]
pub struct EventInfo {
    pub name: String,
    pub short: String,
    pub long: String,
    /// `PAPI_PRESET_BIT_` values, as PAPI 7.2 numbers them.
    pub kinds: u32,
    pub component: usize,
    pub note: String,
    pub units: String,
    pub data_type: c_int,
    pub update_type: c_int,
    pub is_instant: bool,
    /// Absent for a preset or user-defined event that cannot be counted here. Also absent for a numbered event, so
    /// that describing all of those keeps none.
    pub event: Option<Arc<Event>>,
}

impl EventInfo {
    fn of_native(native: &Native) -> Self {
        Self {
            long: native.description.clone(),
            note: native.note.clone(),
            units: native.units.clone(),
            data_type: native.data_type,
            update_type: native.update_type,
            is_instant: native.reading == Reading::Instant,
            ..Self::default()
        }
    }

    fn of_event(event: Arc<Event>) -> Self {
        let of_only_term = match event.terms[..] {
            [native] if event.formula.is_identity() => Self::of_native(native),
            _ => Self::default(),
        };
        Self {
            component: event.component,
            note: event.note.clone(),
            data_type: event.data_type(),
            event: Some(event),
            ..of_only_term
        }
    }
}

/// `check` decides whether a preset or a user-defined event is available. A native event is not checked.
pub fn describe(code: c_int, check: Check) -> Result<EventInfo> {
    let name = lookup::name_of(code)?;
    let (short, long, kinds) = match Code::split(code)? {
        Code::Native(_) => {
            return Ok(EventInfo {
                name,
                ..describe_native(code)?
            });
        }
        Code::Preset(index) => {
            let preset = preset_at(index)?.preset;
            (
                preset.short.to_owned(),
                preset.long.to_owned(),
                preset.kinds,
            )
        }
        Code::User(index) => user::at(index)
            .map(|defined| (defined.short, defined.long, 0))
            .unwrap_or_default(),
    };
    let countable = lookup::event(code).and_then(|event| check(event.clone()).map(|()| event));
    let defined = unless_refused(countable)?.map(EventInfo::of_event);
    Ok(EventInfo {
        name,
        short,
        long,
        kinds,
        ..defined.unwrap_or_default()
    })
}

fn describe_native(code: c_int) -> Result<EventInfo> {
    let (mut info, meaning);
    if let Some(numbered) = NumberedCode::split(code) {
        info = EventInfo::of_native(&numbered.native()?);
        info.component = numbered.component;
        meaning = numbered
            .appended()
            .map(|qualifier| qualifier.description.to_owned());
    } else {
        info = EventInfo::of_event(lookup::event(code)?);
        let parent = listing::parent_of(code);
        let described = lookup::event(parent.as_ref().map_or(code, |&(parent, _)| parent))?;
        info.long = components::get(described.component).description(described.terms[0]);
        meaning = parent.map(|(_, meaning)| meaning);
    }
    if let Some(meaning) = meaning {
        // Programs that list events find a variant's own description after this marker.
        info.long = format!("{}, masks:{meaning}", info.long);
    }
    Ok(info)
}
