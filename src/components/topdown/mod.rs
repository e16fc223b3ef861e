//! `topdown`: the shares of a core's pipeline slots, in percent. The formulas are those of the `topdown` group.

mod counters;
#[cfg(test)]
mod tests;

use std::ffi::c_int;
use std::sync::Arc;

use super::groups::{GroupFile, Machine, MetricLines, TOPDOWN};
use super::perf::resolver::Pmus;
use super::{Component, Descriptor, Native, Reading, Request, Source, perf, unknown_name};
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_ECMP};
use crate::error::{Error, Result, unless_refused};
use crate::formula::{Definition, Formula, add_note};
use crate::sys::lock::Lock;

/// Upstream's events in its order, and the group's metrics. The first four are level 1.
const EVENTS: [(&str, &str); 12] = [
    ("TOPDOWN_RETIRING_PERC", "Retiring"),
    ("TOPDOWN_BAD_SPEC_PERC", "Bad speculation"),
    ("TOPDOWN_FE_BOUND_PERC", "Front-end bound"),
    ("TOPDOWN_BE_BOUND_PERC", "Back-end bound"),
    ("TOPDOWN_HEAVY_OPS_PERC", "Heavy operations"),
    ("TOPDOWN_BR_MISPREDICT_PERC", "Branch mispredicts"),
    ("TOPDOWN_FETCH_LAT_PERC", "Fetch latency"),
    ("TOPDOWN_MEM_BOUND_PERC", "Memory bound"),
    ("TOPDOWN_LIGHT_OPS_PERC", "Light operations"),
    ("TOPDOWN_MACHINE_CLEARS_PERC", "Machine clears"),
    ("TOPDOWN_FETCH_BAND_PERC", "Fetch bandwidth"),
    ("TOPDOWN_CORE_BOUND_PERC", "Core bound"),
];

const TAKES_TURNS: &str =
    "If the set needs more counters than the core has, its events take turns and are estimates.";

pub struct Topdown;

/// An event's value, as a formula over the rise of the core's own events.
struct Share {
    formula: Formula,
    terms: Vec<Native>,
}

struct Recipes {
    file: GroupFile,
    machine: Machine,
}

impl Recipes {
    fn of(pmus: &Pmus) -> Result<Self> {
        let no_includes = |_: &str| Err(Error::invalid("This group includes no other."));
        Ok(Self {
            file: GroupFile::parse("topdown", TOPDOWN, &no_includes)?,
            machine: Machine::of(pmus)?,
        })
    }

    fn host() -> Result<Arc<Self>> {
        static HOST: Lock<Option<Arc<Recipes>>> = Lock::new(None);
        let mut known = HOST.lock();
        match &*known {
            Some(recipes) => Ok(recipes.clone()),
            None => Ok(known.insert(Arc::new(Self::of(Pmus::host())?)).clone()),
        }
    }

    fn definition(&self, pmus: &Pmus, metric: &str) -> Result<(&MetricLines, Definition)> {
        let lines = self.file.metrics.iter().find(|own| own.name == metric);
        let lines = lines.ok_or_else(|| Error::no_event("The topdown group lacks it."))?;
        let expanded = (self.file).expand(lines, &self.machine, &|event| pmus.check_name(event))?;
        Ok((lines, expanded.definition))
    }
}

fn native(&(name, metric): &(&str, &str)) -> Result<Native> {
    let recipes = Recipes::host()?;
    let (lines, definition) =
        (recipes.definition(Pmus::host(), metric)).map_err(|error| error.about(name))?;
    let terms = (definition.terms.iter()).map(|term| perf::CORE.resolve(term));
    let terms: Vec<Native> = terms.collect::<Result<_>>()?;
    let mut note = definition.note;
    terms
        .iter()
        .for_each(|term| add_note(&mut note, &term.note));
    if !terms.iter().all(perf::is_of_top_down_register) {
        add_note(&mut note, TAKES_TURNS);
    }
    let description = format!(
        "{} In percent, since the start or the last reset.",
        lines.meaning
    );
    let share = Share {
        formula: definition.formula,
        terms,
    };
    Ok(Native {
        note,
        units: "%".to_owned(),
        reading: Reading::Instant,
        data_type: PAPI_DATATYPE_FP64,
        ..Native::new(format!("topdown:::{name}"), description, share)
    })
}

fn event_named(name: &str) -> Option<&'static (&'static str, &'static str)> {
    EVENTS
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
}

impl Component for Topdown {
    fn descriptor(&self) -> &'static Descriptor {
        &const {
            Descriptor {
                granularities: perf::GRANULARITIES,
                follows_tasks: true,
                follows_cpus: true,
                ..Descriptor::new(
                    "topdown",
                    "Top-down analysis: how the core's pipeline slots were used",
                )
            }
        }
    }

    fn status(&self) -> Result<()> {
        let unusable = |cause: &str| Err(Error::new(PAPI_ECMP, cause));
        if Pmus::host().core_pmus()?.is_empty() {
            return unusable(
                "There is no PMU on this machine or in this virtual machine. `papi doctor` tells why.",
            );
        }
        for event in &EVENTS[..4] {
            if unless_refused(native(event))?.is_some() {
                return Ok(());
            }
        }
        unusable(
            "This CPU has no events for top-down analysis, or the kernel is older than the CPU.",
        )
    }

    fn usability(&self) -> Result<()> {
        self.status().and_then(|()| perf::CORE.usability())
    }

    fn list(&self) -> Result<Vec<Native>> {
        (EVENTS
            .iter()
            .filter_map(|event| unless_refused(native(event)).transpose()))
        .collect()
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        let unknown = || unknown_name(self.descriptor(), name, EVENTS.iter().map(|event| event.0));
        native(event_named(name).ok_or_else(unknown)?)
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        let event =
            event_named(name).ok_or_else(|| Error::no_event("It is another component's."))?;
        self.status().and_then(|()| native(event))
    }

    fn open(&self, request: &Request) -> Result<Source> {
        Ok(Source::Other(Box::new(counters::Shares::open(request)?)))
    }

    fn domains(&self) -> c_int {
        perf::CORE.domains()
    }
}
