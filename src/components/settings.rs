//! Whom an event set counts, and how.

use std::ffi::c_int;

use super::Descriptor;
use crate::abi::{PAPI_ECMP, PAPI_GRN_MAX, PAPI_GRN_MIN};
use crate::error::{Error, Result};
use crate::sys::thread::Tid;

/// What the program asked for. The kernel decides the turns, so both numbers are only handed back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Multiplex {
    pub ns: c_int,
    pub flags: c_int,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// `PAPI_DOM_` bits. 0 until the program or the component has chosen.
    pub domain: c_int,
    /// One `PAPI_GRN_` value. 0 until the program or the component has chosen.
    pub granularity: c_int,
    pub attached: Option<Tid>,
    /// For the `io` component: the process whose file is read in place of this one's.
    pub io_of: Option<u32>,
    /// With `io_of`: what the process did before the start counts too.
    pub io_since_creation: bool,
    pub cpu: Option<u32>,
    pub inherit: bool,
    /// With `inherit`: the counters start by themselves in a child, when it calls exec.
    pub from_exec: bool,
    pub multiplex: Option<Multiplex>,
    /// The owner reports a multiplexed event that was never on a counter, so a stop prints no warning.
    pub owner_checks_coverage: bool,
}

impl Settings {
    /// A component's own defaults.
    pub fn of(descriptor: &Descriptor) -> Self {
        Self {
            domain: descriptor.default_domain,
            granularity: descriptor.default_granularity,
            ..Self::default()
        }
    }

    pub fn allowed_granularity(descriptor: &Descriptor, wanted: c_int) -> Result<c_int> {
        if !(PAPI_GRN_MIN..=PAPI_GRN_MAX).contains(&wanted) || wanted.count_ones() != 1 {
            return Err(Error::invalid(format!(
                "{wanted} is not one of the PAPI_GRN_ values."
            )));
        }
        if descriptor.granularities & wanted == 0 {
            return Err(Error::invalid(format!(
                "{descriptor} does not count at granularity {wanted}."
            )));
        }
        Ok(wanted)
    }

    /// Refuses a target that the component would ignore.
    pub fn check_target(&self, descriptor: &Descriptor) -> Result<()> {
        // Only the CPU's component is asked to count from an exec, and the emulator can do that too.
        let has_other_tasks = self.attached.is_some() || (self.inherit && !self.from_exec);
        let beyond = if has_other_tasks && !descriptor.follows_tasks {
            "other threads or processes"
        } else if self.cpu.is_some() && !descriptor.follows_cpus {
            "one CPU"
        } else {
            return Ok(());
        };
        Err(Error::new(
            PAPI_ECMP,
            format!("{descriptor} cannot count {beyond}."),
        ))
    }
}
