//! Events by name and by code: presets, user-defined events, and every component's native events.

mod event;
mod natives;
mod presets;
pub mod user;
pub mod user_file;

use std::ffi::c_int;
use std::sync::Arc;

pub use event::Event;
pub use natives::{native, native_of};

use crate::abi::{
    PAPI_ENOTPRESET, PAPI_MAX_PRESET_EVENTS, PAPI_NATIVE_MASK, PAPI_PRESET_MASK, PAPI_UE_MASK,
};
use crate::components::preset::{self, PRESETS};
use crate::error::{Error, Result};

/// What an event code stands for. Its top two bits give the kind, and the rest an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Preset(usize),
    Native(usize),
    User(usize),
}

impl Code {
    /// Tells the kind, without checking that there is such an event.
    pub fn split(code: c_int) -> Result<Self> {
        let index = (code & !PAPI_UE_MASK) as usize;
        match code & PAPI_UE_MASK {
            PAPI_PRESET_MASK => Ok(Self::Preset(index)),
            PAPI_NATIVE_MASK => Ok(Self::Native(index)),
            PAPI_UE_MASK => Ok(Self::User(index)),
            _ => Err(unknown(code)),
        }
    }

    pub fn number(self) -> c_int {
        match self {
            Self::Preset(index) => PAPI_PRESET_MASK | index as c_int,
            Self::Native(index) => PAPI_NATIVE_MASK | index as c_int,
            Self::User(index) => PAPI_UE_MASK | index as c_int,
        }
    }
}

fn unknown(code: c_int) -> Error {
    Error::no_event(format!(
        "No event has the code {code:#x}. PAPI_event_name_to_code gives an event's code."
    ))
}

pub fn preset_at(index: usize) -> Result<&'static preset::Preset> {
    PRESETS
        .get(index)
        .ok_or_else(|| match index < PAPI_MAX_PRESET_EVENTS {
            true => unknown(Code::Preset(index).number()),
            false => Error::new(
                PAPI_ENOTPRESET,
                format!("There is no preset number {index}."),
            ),
        })
}

/// A preset has its code whether or not this machine can count it.
pub fn code_of(name: &str) -> Result<c_int> {
    let name = name.trim();
    let defined = preset::index_of(name)
        .map(Code::Preset)
        .or_else(|| user::index_of(name).map(Code::User));
    match defined {
        Some(code) => Ok(code.number()),
        None => Ok(native(name)?.code),
    }
}

pub fn name_of(code: c_int) -> Result<String> {
    match Code::split(code)? {
        Code::Preset(index) => Ok(preset_at(index)?.name.to_owned()),
        Code::User(index) => Ok(user::at(index).ok_or_else(|| unknown(code))?.name),
        Code::Native(_) => Ok(event(code)?.name.clone()),
    }
}

/// An event as this machine defines it. Only opening it shows whether it can be counted.
pub fn event(code: c_int) -> Result<Arc<Event>> {
    match Code::split(code)? {
        Code::Preset(index) => {
            let name = preset_at(index)?.name;
            user::replacement_for(name, code)
                .unwrap_or_else(|| presets::event(index))
                .map_err(|error| error.about(name))
        }
        Code::Native(index) => natives::at(index).ok_or_else(|| unknown(code)),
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
