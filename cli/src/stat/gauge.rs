//! One event, counted over the life of a program.
//!
//! The CPU's events are opened on this process, stopped. The program inherits them, its exec starts them, and the
//! kernel adds up the copies. Each is a kernel group that may take turns: a pinned copy that found no counter would
//! fall silent, whereas the times tell for how long it counted.

use std::sync::Arc;

use papi::abi::{PAPI_DATATYPE_FP64, PAPI_DATATYPE_UINT64, PAPI_DOM_KERNEL, PAPI_DOM_USER};
use papi::catalog::{self, Event};
use papi::components::emulated::Sum;
use papi::components::{self, Component, Reading, Request, Settings, Source, perf};
use papi::error::{Error, Result};
use papi::events::encoding::KernelEvent;
use serde_json::Number;

use super::emulation::Totals;

/// How far a value can be trusted. A metric has the greatest of its events'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Measured,
    /// Measured for part of the time, and scaled up.
    Scaled,
    EmulatedExact,
    EmulatedModelled,
    /// Some processes are missing from it.
    EmulatedIncomplete,
}

#[derive(Clone)]
pub struct Count {
    pub value: Number,
    pub origin: Origin,
    /// The share of the time that it was on a counter.
    pub coverage: f64,
}

enum Meter {
    Emulator(Vec<&'static Sum>),
    Counters {
        source: Source,
        /// The words at the start: one for each term, and two times if it takes turns.
        baseline: Vec<u64>,
    },
}

pub struct Gauge {
    pub event: Arc<Event>,
    meter: Meter,
}

/// Tells whether the kernel followed the program. It drops the counters during the exec of a privileged one, and
/// they then read as a zero that was measured. No program runs without a page fault.
pub struct Witness(Result<Gauge>);

impl Witness {
    pub fn open() -> Self {
        Self(Gauge::open("perf::PAGE-FAULTS", false))
    }

    pub fn vouch_for(&self, gauge: &Gauge, emulated: &Result<Totals>) -> Result<()> {
        if !gauge.follows_program() || matches!(gauge.meter, Meter::Emulator(_)) {
            return Ok(());
        }
        let faults = self.0.as_ref().map_err(Clone::clone)?.finish(emulated);
        match faults {
            Ok(faults) if faults.value != 0.into() => Ok(()),
            _ => Err(Error::no_event(
                "The kernel does not count a program that is setuid, has file capabilities or cannot be read.",
            )),
        }
    }
}

fn settings_for(event: &Event, component: &dyn Component, in_kernel: bool) -> Result<Settings> {
    let settings = Settings::of(component.descriptor());
    if event.component != components::CPU {
        return Ok(settings);
    }
    let mut kernel_events = event
        .terms
        .iter()
        .filter_map(|term| term.selector.downcast_ref::<KernelEvent>());
    // Its time on other CPUs would look like time without a counter, and be scaled up.
    if kernel_events.any(|event| !event.cpus.is_empty()) {
        return Err(Error::invalid(
            "The program is followed on every CPU: leave out cpu=.",
        ));
    }
    let domain = PAPI_DOM_USER | if in_kernel { PAPI_DOM_KERNEL } else { 0 };
    Ok(Settings {
        domain: Settings::allowed_domain(component, domain)?,
        inherit: true,
        from_exec: true,
        ..settings
    })
}

impl Gauge {
    pub fn open(name: &str, in_kernel: bool) -> Result<Self> {
        let event = catalog::named(name)?;
        let sums: Vec<&Sum> = event
            .terms
            .iter()
            .filter_map(|&term| term.selector.downcast_ref())
            .collect();
        let meter = match sums.len() {
            0 => Self::open_counters(&event, in_kernel)?,
            all if all == event.terms.len() => Meter::Emulator(sums),
            _ => {
                return Err(Error::no_event(
                    "It mixes emulated events with the kernel's. Count them apart.",
                ));
            }
        };
        Ok(Self { event, meter })
    }

    fn open_counters(event: &Event, in_kernel: bool) -> Result<Meter> {
        let component = match components::enabled(event.component)? {
            _ if event.component == components::CPU => &perf::CORE,
            other => other,
        };
        let whole = 0..event.terms.len();
        let request = Request {
            natives: &event.terms,
            settings: &settings_for(event, component, in_kernel)?,
            multiplex_groups: if component.multiplexes() {
                std::slice::from_ref(&whole)
            } else {
                &[]
            },
            periods: &[],
            may_probe: false,
        };
        Ok(Meter::Counters {
            source: component.open(&request)?,
            baseline: vec![0; request.words()],
        })
    }

    /// Whether it counts the program alone, and not all that happens while it runs.
    pub fn counts_program(&self) -> bool {
        // The kernel adds a child's I/O to that of the parent which waits for it.
        self.follows_program() || components::get(self.event.component).descriptor().name == "io"
    }

    fn follows_program(&self) -> bool {
        self.event.component == components::CPU
    }

    /// The emulator's counters that it needs.
    pub fn emulator_mask(&self) -> u64 {
        match &self.meter {
            Meter::Emulator(sums) => sums.iter().fold(0, |mask, sum| mask | sum.mask()),
            Meter::Counters { .. } => 0,
        }
    }

    pub fn start(&mut self) -> Result<()> {
        if let (false, Meter::Counters { source, baseline }) =
            (self.follows_program(), &mut self.meter)
        {
            source.counters().start()?;
            source.counters().read(baseline)?;
        }
        Ok(())
    }

    /// A counter that wraps around, as energy does, must be read before it does so twice.
    pub fn keep_up(&self) {
        if let (false, Meter::Counters { source, baseline }) = (self.follows_program(), &self.meter)
        {
            // A lasting failure shows in the last read.
            let _ = source.counters().read(&mut vec![0; baseline.len()]);
        }
    }

    pub fn finish(&self, emulated: &Result<Totals>) -> Result<Count> {
        let (terms, origin, coverage) = match &self.meter {
            Meter::Counters { source, baseline } => self.read(source, baseline)?,
            Meter::Emulator(sums) => {
                let totals = emulated.as_ref().map_err(Clone::clone)?;
                let origin = match sums.iter().all(|sum| sum.is_exact()) {
                    _ if totals.missing > 0 => Origin::EmulatedIncomplete,
                    true => Origin::EmulatedExact,
                    false => Origin::EmulatedModelled,
                };
                (
                    sums.iter().map(|sum| sum.value(&totals.counts)).collect(),
                    origin,
                    1.0,
                )
            }
        };
        let bits = self.event.evaluate(|term| terms[term] as i64);
        let value = match self.event.data_type() {
            PAPI_DATATYPE_FP64 => Number::from_f64(f64::from_bits(bits as u64)),
            PAPI_DATATYPE_UINT64 => Some((bits as u64).into()),
            _ => Some(bits.into()),
        };
        Ok(Count {
            value: value.ok_or_else(|| Error::invalid("Its value is not a number."))?,
            origin,
            coverage,
        })
    }

    fn read(&self, source: &Source, baseline: &[u64]) -> Result<(Vec<u64>, Origin, f64)> {
        let mut words = vec![0; baseline.len()];
        source.counters().read(&mut words)?;
        for (index, word) in words.iter_mut().enumerate() {
            if self
                .event
                .terms
                .get(index)
                .is_none_or(|term| term.reading == Reading::Rising)
            {
                *word = word.wrapping_sub(baseline[index]);
            }
        }
        match words.split_off(self.event.terms.len())[..] {
            [_, 0] => Err(Error::no_event(
                "It never had a turn on a counter. Count fewer events, or a longer run; another tool may hold the counters.",
            )),
            [wanted, had] if had < wanted => {
                let scaled = |&count: &u64| {
                    (u128::from(count) * u128::from(wanted) / u128::from(had)) as u64
                };
                Ok((
                    words.iter().map(scaled).collect(),
                    Origin::Scaled,
                    had as f64 / wanted as f64,
                ))
            }
            _ => Ok((words, Origin::Measured, 1.0)),
        }
    }
}
