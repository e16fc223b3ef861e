//! Walking through the presets and the user-defined events.

use std::ffi::c_int;

use super::{is_available, query};
use crate::components::preset::PRESETS;
use crate::error::Result;
use crate::events::{Code, user};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    All,
    Available,
    /// Those with this `PAPI_PRESET_BIT_`.
    Kind(u32),
}

fn first_accepted(codes: impl Iterator<Item = Code>, filter: Filter) -> Result<Option<c_int>> {
    for code in codes {
        let accepted = match (filter, code) {
            (Filter::All, _) => true,
            (Filter::Available, _) => is_available(query(code.number()))?,
            (Filter::Kind(bit), Code::Preset(index)) => PRESETS[index].kinds & bit != 0,
            (Filter::Kind(_), _) => false,
        };
        if accepted {
            return Ok(Some(code.number()));
        }
    }
    Ok(None)
}

pub fn preset_from(index: usize, filter: Filter) -> Result<Option<c_int>> {
    first_accepted((index..PRESETS.len()).map(Code::Preset), filter)
}

pub fn user_event_from(index: usize, filter: Filter) -> Result<Option<c_int>> {
    first_accepted(
        (index..)
            .take_while(|&index| user::at(index).is_some())
            .map(Code::User),
        filter,
    )
}

pub fn count_available() -> Result<usize> {
    let available = (0..PRESETS.len())
        .map(|index| is_available(query(Code::Preset(index).number())).map(usize::from));
    available.sum()
}
