//! `nvml`: the power, energy, clocks, temperature, memory and errors of NVIDIA's GPUs.

mod counters;
mod events;
mod power_limit;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use once_cell::race::OnceBox;

use super::{Blocking, Component, Descriptor, Native, Request, Source, unknown_name};
use crate::error::{Error, Result};
use crate::sys::nvidia::has_kernel_driver;
use counters::NvmlCounters;
use events::Entry;

pub struct Nvml;

static DESCRIPTOR: Descriptor =
    Descriptor::new("nvml", "NVIDIA GPU power, energy and sensors, through NVML");
static WAS_USED: AtomicBool = AtomicBool::new(false);

fn entries() -> Result<&'static [Entry]> {
    static ENTRIES: OnceBox<Vec<Entry>> = OnceBox::new();
    WAS_USED.store(true, Relaxed);
    Ok(ENTRIES.get_or_try_init(|| events::discover().map(Box::new))?)
}

impl Component for Nvml {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn status(&self) -> Result<()> {
        entries().map(drop)
    }

    fn is_deferred(&self) -> bool {
        !WAS_USED.load(Relaxed) && has_kernel_driver()
    }

    fn list(&self) -> Result<Vec<Native>> {
        Ok(entries()?.iter().map(Entry::native).collect())
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        let entries = entries()?;
        let found = entries.iter().find(|entry| entry.answers_to(name));
        let names = entries.iter().map(|entry| entry.name.as_str());
        (found.map(Entry::native)).ok_or_else(|| unknown_name(&DESCRIPTOR, name, names))
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        match name.contains(":device_") {
            true => self.resolve(name),
            false => Err(Error::no_event("It is another component's.")),
        }
    }

    fn open(&self, request: &Request) -> Result<Source> {
        Blocking::new(NvmlCounters::new(request)?, request.periods).map(Source::Blocking)
    }

    fn shut_down(&self) {
        // Nobody is left to tell of a failure.
        let _ = power_limit::restore(|_| true);
    }
}
