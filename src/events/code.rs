//! The numbers by which the C interface names events.

use std::ffi::c_int;

use crate::abi::{
    PAPI_ENOTPRESET, PAPI_MAX_PRESET_EVENTS, PAPI_NATIVE_MASK, PAPI_PRESET_MASK, PAPI_UE_MASK,
};
use crate::components::preset::{self, Preset};
use crate::components::{self, CPU};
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

pub fn unknown(code: c_int) -> Error {
    Error::no_event(format!(
        "No event has the code {code:#x}. PAPI_event_name_to_code gives an event's code."
    ))
}

/// A preset, and where it belongs.
#[derive(Clone, Copy)]
pub struct PresetSlot {
    /// What [`Code::Preset`] holds.
    pub index: usize,
    pub component: usize,
    /// Its place among its component's presets.
    pub position: usize,
    pub preset: &'static Preset,
}

/// In the order of their codes. As in upstream, the CPU has the first 128 and the other components follow without gaps.
pub fn all_presets() -> impl Iterator<Item = PresetSlot> {
    let mut next = 0;
    (0..components::count()).flat_map(move |component| {
        let (presets, first) = (components::get(component).descriptor().presets, next);
        next += if component == CPU {
            PAPI_MAX_PRESET_EVENTS
        } else {
            presets.len()
        };
        presets
            .iter()
            .enumerate()
            .map(move |(position, preset)| PresetSlot {
                index: first + position,
                component,
                position,
                preset,
            })
    })
}

pub fn preset_at(index: usize) -> Result<PresetSlot> {
    let of_cpu = preset::PRESETS.get(index).map(|preset| PresetSlot {
        index,
        component: CPU,
        position: index,
        preset,
    });
    let found = of_cpu.or_else(|| all_presets().find(|slot| slot.index == index));
    found.ok_or_else(|| match index < PAPI_MAX_PRESET_EVENTS {
        true => unknown(Code::Preset(index).number()),
        false => Error::new(
            PAPI_ENOTPRESET,
            format!("There is no preset number {index}."),
        ),
    })
}

/// The index of any component's preset, by its name in any case.
pub fn preset_named(name: &str) -> Option<usize> {
    preset::index_of(name).or_else(|| {
        let mut slots = preset::has_prefix(name).then(all_presets)?;
        Some(
            slots
                .find(|slot| slot.preset.name.eq_ignore_ascii_case(name))?
                .index,
        )
    })
}
