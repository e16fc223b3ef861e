//! Counters served by binary instrumentation.

mod counters;
mod events;
pub mod places;
pub mod programs;

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use events::Sum;

use self::counters::EmulatedCounters;
use self::events::TRAFFIC;
use super::{Component, Descriptor, Native, Request, Source, perf};
use crate::abi::{PAPI_DOM_USER, PAPI_ECMP, PAPI_GRN_PROC, PAPI_GRN_THR};
use crate::components::perf::encoding::{Class, KernelEvent};
use crate::components::preset::{self, PRESETS};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::sys::valgrind::{self, PROTOCOL_VERSION};

const PMU: &str = "emulated";

/// The component that stands in for `perf_event` when the program runs under the emulator.
pub fn component() -> Option<&'static dyn Component> {
    (valgrind::version() != 0 || FOR_CHILD.load(Relaxed)).then_some(&Emulated)
}

static FOR_CHILD: AtomicBool = AtomicBool::new(false);

/// Gives events the meaning that they have under the emulator, in a process that only starts it.
pub fn stand_in_for_child() {
    FOR_CHILD.store(true, Relaxed);
}

struct Emulated;

fn native_name(preset: &str) -> Option<String> {
    let event = preset.strip_prefix("PAPI_")?;
    Sum::named(event).map(|_| format!("{PMU}::{event}"))
}

fn emulated_event(name: &str) -> Result<Native> {
    let name = name.to_ascii_uppercase();
    let preset = preset::index_of(&format!("PAPI_{name}")).map(|index| PRESETS[index].long);
    let traffic = TRAFFIC.iter().find(|(own, _)| *own == name);
    let description = preset.or(traffic.map(|&(_, description)| description));
    let (description, sum) = description.zip(Sum::named(&name)).ok_or_else(|| {
        Error::no_event(format!(
            "The emulator has no event \"{name}\", and its events take no modifiers. `papi run --emulate -- papi_avail \
             -a` lists them."
        ))
    })?;
    Ok(Native {
        note: sum.note().to_owned(),
        units: traffic.map_or("", |_| "bytes").to_owned(),
        ..Native::new(format!("{PMU}::{name}"), description.to_owned(), sum)
    })
}

/// One of the kernel's events, unless it needs the PMU.
fn software_event(native: Native) -> Result<Native> {
    let name = &native.name;
    let parts = native
        .selector
        .downcast_ref::<KernelEvent>()
        .map(|event| &event.parts);
    if parts.is_some_and(|parts| {
        parts
            .iter()
            .any(|part| matches!(part.class, Class::Core { .. }))
    }) {
        return Err(Error::no_event(format!(
            "{name} is a hardware event, which would count the emulator's own instructions. Use a preset, or run \
             without --emulate."
        )));
    }
    Ok(Native {
        note: "Counted by the kernel, so it includes the emulator's own work.".to_owned(),
        ..native
    })
}

impl Component for Emulated {
    /// It keeps the name by which programs look for the CPU's counters.
    fn descriptor(&self) -> &'static Descriptor {
        static DESCRIPTOR: Descriptor = Descriptor {
            short_name: "perf",
            granularities: PAPI_GRN_THR | PAPI_GRN_PROC,
            presets: &PRESETS,
            ..Descriptor::new(
                "perf_event",
                "Emulated CPU counters, by binary instrumentation",
            )
        };
        &DESCRIPTOR
    }

    fn status(&self) -> Result<()> {
        match valgrind::version() {
            PROTOCOL_VERSION => Ok(()),
            0 if FOR_CHILD.load(Relaxed) => Ok(()),
            other => Err(Error::new(
                PAPI_ECMP,
                format!(
                    "The emulator speaks protocol {other}, and this library {PROTOCOL_VERSION}. Install both from one build."
                ),
            )),
        }
    }

    fn list(&self) -> Result<Vec<Native>> {
        let emulated = PRESETS
            .iter()
            .map(|preset| &preset.name["PAPI_".len()..])
            .chain(TRAFFIC.map(|(name, _)| name))
            .map(emulated_event);
        let software = perf::CORE.list()?.into_iter().map(software_event);
        Ok(emulated.chain(software).flatten().collect())
    }

    fn is_offered(&self, native: &Native) -> bool {
        perf::CORE.is_offered(native)
    }

    fn native_count_bound(&self) -> Result<Option<usize>> {
        Ok(perf::CORE
            .native_count_bound()?
            .map(|bound| bound + PRESETS.len() + TRAFFIC.len()))
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        self.status().and_then(|()| self.resolve(name))
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        match name.split_once("::") {
            Some((pmu, event)) if pmu.eq_ignore_ascii_case(PMU) => emulated_event(event),
            _ => software_event(perf::CORE.resolve(name)?),
        }
    }

    fn open(&self, request: &Request) -> Result<Source> {
        Ok(Source::Other(Box::new(EmulatedCounters::open(request)?)))
    }

    fn preset(&self, index: usize) -> Result<Vec<Definition>> {
        let name = native_name(PRESETS[index].name).ok_or_else(|| {
            Error::no_event(
                "The emulator neither counts nor models it. `papi run --emulate -- papi_avail -a` lists what it does.",
            )
        })?;
        Ok(vec![Definition::single(name)])
    }

    fn counter_count(&self) -> Result<usize> {
        Ok(PRESETS
            .iter()
            .filter_map(|preset| native_name(preset.name))
            .count())
    }

    fn pmu_names(&self) -> Result<Vec<String>> {
        Ok(vec![PMU.to_owned(), "perf".to_owned()])
    }

    fn domains(&self) -> c_int {
        PAPI_DOM_USER
    }

    fn signals_overflow(&self) -> bool {
        true
    }
}
