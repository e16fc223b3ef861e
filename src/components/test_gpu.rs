//! A component shaped like a GPU's, for the tests of what the interface allows.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::blocking::{Blocking, BlockingCounters};
use super::preset::Preset;
use super::qualifier::{Qualifier, Values};
use super::source::Source;
use super::{Component, Descriptor, Native, NumberedEvents, Reading, Request};
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_ECMP, PAPI_ECNFLCT};
use crate::error::{Error, Result};
use crate::formula::Definition;

pub const EVENTS: usize = 64_550;
/// It needs more counters than there are.
pub const TOO_LARGE: usize = 13;
/// A set with it cannot be started.
pub const LOST: usize = 14;

pub static OPENS: AtomicUsize = AtomicUsize::new(0);
/// The calls that would need the vendor's library.
pub static CONSULTATIONS: AtomicUsize = AtomicUsize::new(0);

/// Event `test_gpu:::metric_N` has the value N, and an odd one N + 0.5 as a `double`.
pub struct TestGpu;

const fn preset(name: &'static str) -> Preset {
    Preset {
        name,
        short: "",
        long: "",
        kinds: 0,
    }
}

static DESCRIPTOR: Descriptor = Descriptor {
    presets: &[preset("PAPI_GPU_RATIO"), preset("PAPI_GPU_ABSENT")],
    qualifiers: &[
        Qualifier {
            name: "device",
            values: Values::UpTo(3),
            description: "the GPU",
        },
        Qualifier {
            name: "stat",
            values: Values::OneOf(&["sum", "max"]),
            description: "how units combine",
        },
    ],
    ..Descriptor::new("test_gpu", "A GPU for tests")
};

impl NumberedEvents for TestGpu {
    fn count(&self) -> usize {
        EVENTS
    }

    fn get(&self, number: usize) -> Result<Native> {
        let mut native = Native::new(
            format!("test_gpu:::metric_{number}"),
            format!("Metric {number}"),
            number,
        );
        native.reading = Reading::Instant;
        if number % 2 == 1 {
            native.data_type = PAPI_DATATYPE_FP64;
        }
        Ok(native)
    }

    fn number_of(&self, name: &str) -> Option<usize> {
        name.strip_prefix("test_gpu:::metric_")?
            .parse()
            .ok()
            .filter(|&number| number < EVENTS)
    }
}

impl Component for TestGpu {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn status(&self) -> Result<()> {
        CONSULTATIONS.fetch_add(1, Relaxed);
        Ok(())
    }

    fn numbered(&self) -> Option<&dyn NumberedEvents> {
        Some(self)
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        CONSULTATIONS.fetch_add(1, Relaxed);
        let number = self.number_of(&format!("test_gpu:::{}", name.split(':').next().unwrap()));
        let native =
            self.get(number.ok_or_else(|| Error::no_event("There is no such metric."))?)?;
        Ok(Native {
            name: format!("test_gpu:::{name}"),
            ..native
        })
    }

    fn check(&self, request: &Request) -> Option<Result<()>> {
        Some(
            match request.selectors::<usize>().unwrap().contains(&&TOO_LARGE) {
                true => Err(Error::new(PAPI_ECNFLCT, "It needs two passes.")),
                false => Ok(()),
            },
        )
    }

    fn open(&self, request: &Request) -> Result<Source> {
        OPENS.fetch_add(1, Relaxed);
        let numbers = request.selectors::<usize>()?.into_iter().copied();
        Ok(Source::Blocking(Blocking::new(
            Metrics(numbers.collect()),
            request.periods,
        )?))
    }

    fn preset(&self, position: usize) -> Result<Vec<Definition>> {
        let formula = ["test_gpu:::metric_7 / test_gpu:::metric_2"].get(position);
        let formula = formula.ok_or_else(|| Error::no_event("This GPU lacks it."))?;
        Ok(vec![Definition::parse_named(formula, "")?])
    }
}

struct Metrics(Vec<usize>);

impl BlockingCounters for Metrics {
    fn start(&self) -> Result<()> {
        match self.0.contains(&LOST) {
            true => Err(Error::new(
                PAPI_ECMP,
                format!("GPU {} has fallen off the bus.", self.0.len()),
            )),
            false => Ok(()),
        }
    }

    fn read(&self, words: &mut [u64]) -> Result<()> {
        for (word, &number) in words.iter_mut().zip(&self.0) {
            *word = if number % 2 == 1 {
                (number as f64 + 0.5).to_bits()
            } else {
                number as u64
            };
        }
        Ok(())
    }
}
