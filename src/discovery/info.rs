//! The description of one event.

use std::ffi::c_int;
use std::sync::Arc;

use super::{is_available, natives};
use crate::error::Result;
use crate::events::{self, Code, Event, user};
use crate::eventset;

#[derive(Debug, Default)]
pub struct EventInfo {
    pub name: String,
    pub short: String,
    pub long: String,
    /// `PAPI_PRESET_BIT_` values, as PAPI 7.2 numbers them.
    pub kinds: u32,
    /// Absent for a preset or user-defined event that cannot be counted here.
    pub event: Option<Arc<Event>>,
}

pub fn describe(code: c_int) -> Result<EventInfo> {
    let name = events::name_of(code)?;
    let countable = || {
        let event = events::event(code);
        let available = is_available(event.clone().and_then(eventset::check_countable))?;
        Result::Ok(event.ok().filter(|_| available))
    };
    match Code::split(code)? {
        Code::Preset(index) => {
            let preset = events::preset_at(index)?;
            let (short, long) = (preset.short.to_owned(), preset.long.to_owned());
            Ok(EventInfo {
                name,
                short,
                long,
                kinds: preset.kinds,
                event: countable()?,
            })
        }
        Code::User(index) => {
            let (short, long) = user::at(index)
                .map(|defined| (defined.short, defined.long))
                .unwrap_or_default();
            Ok(EventInfo {
                name,
                short,
                long,
                kinds: 0,
                event: countable()?,
            })
        }
        Code::Native(_) => {
            let event = events::event(code)?;
            let description = |event: &Event| event.terms[0].description.clone();
            let long = match natives::parent_of(code) {
                // Listings find a variant's own description after this marker.
                Some((parent, meaning)) => {
                    format!("{}, masks:{meaning}", description(&*events::event(parent)?))
                }
                None => description(&event),
            };
            Ok(EventInfo {
                name,
                long,
                event: Some(event),
                ..EventInfo::default()
            })
        }
    }
}
