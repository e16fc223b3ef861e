//! The arithmetic of a rate, from one sample of counts and clocks to the next.

use std::ffi::c_int;

use crate::abi::{
    PAPI_DP_OPS, PAPI_FP_INS, PAPI_FP_OPS, PAPI_SP_OPS, PAPI_TOT_INS, PAPI_VEC_DP, PAPI_VEC_SP,
};
use crate::error::{Error, Result};
use crate::library::version::{self, Version};
use crate::machine::clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// `PAPI_flops` and `PAPI_flips`, which only PAPI 5 has.
    Papi5(c_int),
    Operations(c_int),
    Instructions(c_int),
    InstructionsPerCycle,
    EventsPerCycle(c_int),
}

/// Times and counts are totals for PAPI 5's callers, and since the previous call for later ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurement {
    pub real_seconds: f32,
    pub cpu_seconds: f32,
    pub count: i64,
    pub cycles: i64,
    /// 0 on a CPU without `PAPI_REF_CYC`.
    pub reference_cycles: i64,
    /// Always since the previous call: per CPU microsecond, or per cycle.
    pub rate: f32,
}

#[derive(Clone, Copy, Default)]
struct Sample {
    real_nsec: i64,
    cpu_nsec: i64,
    /// The event, cycles and reference cycles.
    counts: [i64; 3],
}

pub struct Meter {
    pub rate: Rate,
    gives_totals: bool,
    /// Where each of a sample's counts is in the set.
    positions: [Option<usize>; 3],
    first: Sample,
    previous: Sample,
}

impl Rate {
    pub(super) fn event(self) -> Result<c_int> {
        match self {
            Self::InstructionsPerCycle | Self::EventsPerCycle(0) => Ok(PAPI_TOT_INS),
            Self::Papi5(event)
            | Self::EventsPerCycle(event)
            | Self::Operations(event @ (PAPI_FP_OPS | PAPI_SP_OPS | PAPI_DP_OPS))
            | Self::Instructions(event @ (PAPI_FP_INS | PAPI_VEC_SP | PAPI_VEC_DP)) => Ok(event),
            Self::Operations(_) => Err(Error::no_event(
                "PAPI_flops_rate takes PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS.",
            )),
            Self::Instructions(_) => Err(Error::no_event(
                "PAPI_flips_rate takes PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP.",
            )),
        }
    }

    pub(super) fn is_per_cycle(self) -> bool {
        matches!(self, Self::InstructionsPerCycle | Self::EventsPerCycle(_))
    }

    pub(super) fn follows_papi5(self) -> bool {
        matches!(self, Self::Papi5(_))
            || (self.is_per_cycle() && version::expected() < Version(6, 0))
    }
}

impl Sample {
    fn now(counts: [i64; 3]) -> Self {
        Self {
            real_nsec: clock::real_nsec(),
            cpu_nsec: clock::virtual_nsec(),
            counts,
        }
    }
}

impl Meter {
    pub(super) fn start(rate: Rate, gives_totals: bool, positions: [Option<usize>; 3]) -> Self {
        let first = Sample::now([0; 3]);
        Self {
            rate,
            gives_totals,
            positions,
            first,
            previous: first,
        }
    }

    pub(super) fn advance(&mut self, values: [i64; 3]) -> Measurement {
        let now = Sample::now(
            self.positions
                .map(|position| position.map_or(0, |position| values[position])),
        );
        let previous = std::mem::replace(&mut self.previous, now);
        let since = if self.gives_totals {
            self.first
        } else {
            previous
        };
        let per = match self.rate.is_per_cycle() {
            true => (now.counts[1] - previous.counts[1]) as f64,
            false => (now.cpu_nsec - previous.cpu_nsec) as f64 / 1e3,
        };
        Measurement {
            real_seconds: ((now.real_nsec - since.real_nsec) as f64 / 1e9) as f32,
            cpu_seconds: ((now.cpu_nsec - since.cpu_nsec) as f64 / 1e9) as f32,
            count: now.counts[0] - since.counts[0],
            cycles: now.counts[1] - since.counts[1],
            reference_cycles: now.counts[2] - since.counts[2],
            rate: if per > 0.0 {
                ((now.counts[0] - previous.counts[0]) as f64 / per) as f32
            } else {
                0.0
            },
        }
    }
}
