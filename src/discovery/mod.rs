//! What can be counted here, by this user. An event is listed as available only if adding it has just worked.

pub mod component;
mod info;
pub mod natives;
pub mod presets;

use std::ffi::c_int;

pub use info::{EventInfo, describe};

use crate::abi::{PAPI_ENOMEM, PAPI_ESYS};
use crate::error::Result;
use crate::{events, eventset};

/// Fails as adding the event to a new set would.
pub fn query(code: c_int) -> Result<()> {
    eventset::check_countable(events::event(code)?)
}

/// Turns a refusal into "no", but passes on a failure that says nothing about the event.
fn is_available(outcome: Result<()>) -> Result<bool> {
    match outcome {
        Err(error) if [PAPI_ESYS, PAPI_ENOMEM].contains(&error.code()) => Err(error),
        outcome => Ok(outcome.is_ok()),
    }
}
