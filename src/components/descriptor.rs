//! What is known of a component without asking it.

use std::ffi::c_int;
use std::fmt;

use super::preset::Preset;
use super::qualifier::Qualifier;
use crate::abi::{PAPI_DOM_USER, PAPI_GRN_SYS, PAPI_GRN_THR};

#[derive(Debug)]
pub struct Descriptor {
    pub name: &'static str,
    pub short_name: &'static str,
    pub description: &'static str,
    pub default_domain: c_int,
    pub default_granularity: c_int,
    /// All the `PAPI_GRN_` values that it takes.
    pub granularities: c_int,
    /// It can count another task, and a task's children.
    pub follows_tasks: bool,
    /// It can count one CPU.
    pub follows_cpus: bool,
    /// The presets that it may have a definition for. They get a range of codes of their own.
    pub presets: &'static [Preset],
    pub qualifiers: &'static [Qualifier],
}

impl Descriptor {
    /// A component whose values are the same whoever asks.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            short_name: name,
            description,
            default_domain: PAPI_DOM_USER,
            default_granularity: PAPI_GRN_THR,
            granularities: PAPI_GRN_THR,
            follows_tasks: false,
            follows_cpus: false,
            presets: &[],
            qualifiers: &[],
        }
    }

    /// A component that counts for the whole machine.
    pub const fn of_machine(name: &'static str, description: &'static str, domain: c_int) -> Self {
        Self {
            default_domain: domain,
            default_granularity: PAPI_GRN_SYS,
            granularities: PAPI_GRN_SYS,
            ..Self::new(name, description)
        }
    }
}

/// As the subject of a sentence.
impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The {} component ({})", self.name, self.description)
    }
}
