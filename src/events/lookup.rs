//! From a name or a code to an event of any kind.

use std::ffi::c_int;
use std::sync::Arc;

use super::code::{Code, preset_at, preset_named, unknown};
use super::event::Event;
use super::numbered::NumberedCode;
use super::{natives, presets, user};
use crate::components::preset;
use crate::error::Result;

/// A preset has its code whether or not this machine can count it.
pub fn code_of(name: &str) -> Result<c_int> {
    let name = name.trim();
    let defined = preset_named(name)
        .map(Code::Preset)
        .or_else(|| user::index_of(name).map(Code::User));
    match defined {
        Some(code) => Ok(code.number()),
        None if preset::has_prefix(name) => match presets::qualified(name) {
            Some(event) => Ok(event?.code),
            None => Err(natives::misspelt_preset(name, &user::names())),
        },
        None => Ok(natives::native(name)?.code),
    }
}

pub fn name_of(code: c_int) -> Result<String> {
    match (Code::split(code)?, NumberedCode::split(code)) {
        (Code::Preset(index), _) => Ok(preset_at(index)?.preset.name.to_owned()),
        (Code::User(index), _) => Ok(user::at(index).ok_or_else(|| unknown(code))?.name),
        (_, Some(numbered)) => numbered.name(),
        (_, None) => Ok(event(code)?.name.clone()),
    }
}

/// The index of the component that counts an event.
pub fn component_of(code: c_int) -> Result<usize> {
    match (Code::split(code)?, NumberedCode::split(code)) {
        (Code::Preset(index), _) => Ok(preset_at(index)?.component),
        (_, Some(numbered)) => Ok(numbered.component),
        (_, None) => Ok(event(code)?.component),
    }
}

/// An event as this machine defines it. That does not show whether it can be counted.
pub fn event(code: c_int) -> Result<Arc<Event>> {
    match Code::split(code)? {
        Code::Preset(index) => {
            let name = preset_at(index)?.preset.name;
            user::replacement_for(name, code)
                .unwrap_or_else(|| presets::event(index))
                .map_err(|error| error.about(name))
        }
        Code::Native(_) => natives::with_code(code),
        Code::User(index) => user::event(&user::at(index).ok_or_else(|| unknown(code))?, code),
    }
}

pub fn named(name: &str) -> Result<Arc<Event>> {
    event(code_of(name)?)
}

/// At shutdown. Native events keep their codes, so that a program's stored codes outlast it.
pub fn forget_definitions() {
    presets::forget();
    user::forget();
}
