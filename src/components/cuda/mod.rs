//! `cuda`: the counters of NVIDIA's GPUs, through CUPTI's range profiler.

mod catalog;
mod counters;
mod gpus;
mod locate;
mod metric;
mod name;
mod passes;
mod presets;
mod run;
mod total;

use super::{Blocking, Component, Descriptor, Native, NumberedEvents, Qualifier, Request, Source};
use crate::error::Result;
use crate::formula::Definition;
use counters::CudaCounters;
use gpus::Gpus;

/// What upstream says. The real limit is that a set's events must fit one pass.
const COUNTERS: usize = 30;

pub struct Cuda;

static DESCRIPTOR: Descriptor = Descriptor {
    presets: &presets::PRESETS,
    qualifiers: &[name::STAT, name::DEVICE],
    ..Descriptor::new("cuda", "NVIDIA GPU counters, through CUPTI")
};

impl Component for Cuda {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn status(&self) -> Result<()> {
        Gpus::get().map(drop)
    }

    fn is_deferred(&self) -> bool {
        gpus::is_deferred()
    }

    fn numbered(&self) -> Option<&dyn NumberedEvents> {
        Some(self)
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        name::resolve(Gpus::get()?, name)
    }

    fn check(&self, request: &Request) -> Option<Result<()>> {
        Some(CudaCounters::new(request).map(drop))
    }

    fn open(&self, request: &Request) -> Result<Source> {
        Blocking::new(CudaCounters::new(request)?, request.periods).map(Source::Blocking)
    }

    fn reshape(&self, source: &mut Source, request: &Request) -> Result<bool> {
        match source {
            Source::Blocking(blocking) => blocking.reshape(request),
            _ => Ok(false),
        }
    }

    fn preset(&self, position: usize) -> Result<Vec<Definition>> {
        presets::definitions(Gpus::get()?, position, "")
    }

    fn qualified_preset(&self, position: usize, qualifiers: &str) -> Result<Vec<Definition>> {
        presets::definitions(Gpus::get()?, position, qualifiers)
    }

    fn counter_count(&self) -> Result<usize> {
        Ok(COUNTERS)
    }

    fn shut_down(&self) {
        gpus::forget_failure();
    }
}

impl NumberedEvents for Cuda {
    fn count(&self) -> usize {
        Gpus::get().map_or(0, |gpus| gpus.catalog.listed_count())
    }

    fn get(&self, number: usize) -> Result<Native> {
        name::listed(&Gpus::get()?.catalog, number)
    }

    fn number_of(&self, name: &str) -> Option<usize> {
        name::number_of(&Gpus::get().ok()?.catalog, name)
    }

    fn example(&self, number: usize, qualifier: &Qualifier) -> String {
        let listed = Gpus::get()
            .ok()
            .and_then(|gpus| gpus.catalog.listed(number));
        listed.map_or_else(
            || qualifier.example(),
            |(base, _)| name::default_of(base, qualifier),
        )
    }
}
