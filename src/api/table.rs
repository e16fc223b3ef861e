//! What the library knows of CPUs other than this machine's.

use std::collections::BTreeSet;

use super::{Error, EventInfo, EventKind, Result, Term, Topic};
use crate::abi::PAPI_ENOEVNT;
use crate::components::perf::lists::{self, List};
use crate::components::perf::resolver;
use crate::components::perf::table::{self, Table};
use crate::components::preset::{self, PRESETS};
use crate::events::Code;

/// The presets and native events of one model of CPU. Nothing in it is checked on this machine.
///
/// ```
/// let skylake = papi::CpuTable::named("skx")?.expect("the table is built in");
/// let instructions = skylake.event("PAPI_TOT_INS")?;
/// assert_eq!(instructions.terms[0].name, "INST_RETIRED:ANY_P");
/// # Ok::<(), papi::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CpuTable(pub(super) &'static Table);

impl CpuTable {
    /// The built-in tables, and those that the variable `PAPIX_CPU_TABLES` names.
    pub fn all() -> Result<Vec<Self>> {
        Ok(table::all().map_err(Error)?.into_iter().map(Self).collect())
    }

    /// Finds a table by its name or one of its aliases.
    pub fn named(name: &str) -> Result<Option<Self>> {
        Ok(table::by_name(name.trim()).map_err(Error)?.map(Self))
    }

    /// libpfm4's name for the CPU's PMU.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// libpfm4's names for the other PMUs that the table serves.
    pub fn aliases(self) -> &'static [&'static str] {
        &self.0.aliases
    }

    /// The CPUs that it serves, by their usual names.
    pub fn description(self) -> &'static str {
        self.0.description
    }

    /// The counters of a hardware thread that take any event, by the vendor's manual.
    pub fn general_counters(self) -> u32 {
        self.0.counters.general
    }

    /// The counters of a hardware thread that take one event each, by the vendor's manual.
    pub fn fixed_counters(self) -> u32 {
        self.0.counters.fixed
    }

    /// Every preset. Those that the table does not define have a refusal.
    pub fn presets(self) -> impl Iterator<Item = EventInfo> {
        (0..PRESETS.len()).map(move |index| self.preset(index))
    }

    /// The native events that the table defines, and those of the built-in lists for the first CPU that it serves.
    pub fn native_events(self) -> impl Iterator<Item = EventInfo> {
        let mut names = Vec::from_iter(self.0.native_names().map(str::to_owned));
        for event in lists::for_table(self.0.name)
            .into_iter()
            .flat_map(List::events)
        {
            names.push(event.name.to_owned());
            names.extend(
                event
                    .mask_names()
                    .map(|mask| format!("{}:{mask}", event.name)),
            );
        }
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(name.to_ascii_uppercase()));
        names
            .into_iter()
            .filter_map(move |name| self.native_event(&name))
    }

    /// Describes a preset or a native event.
    pub fn event(self, name: &str) -> Result<EventInfo> {
        let name = name.trim();
        let preset = preset::index_of(name).map(|index| self.preset(index));
        preset.or_else(|| self.native_event(name)).ok_or_else(|| {
            let detail = format!("The table of {} has no event {name:?}.", self.name());
            Error::new(PAPI_ENOEVNT, detail)
        })
    }

    fn native_event(self, name: &str) -> Option<EventInfo> {
        let listed = || {
            Some((
                name.to_owned(),
                resolver::description(resolver::listed_for(self.0, name)?),
            ))
        };
        let own = self
            .0
            .native(name)
            .map(|event| (event.name, event.description));
        own.or_else(listed).map(|(name, description)| EventInfo {
            description,
            ..EventInfo::new(name, EventKind::Native)
        })
    }

    fn preset(self, index: usize) -> EventInfo {
        let preset = &PRESETS[index];
        let mut info = EventInfo {
            code: Some(Code::Preset(index).number()),
            short_description: preset.short.to_owned(),
            description: preset.long.to_owned(),
            topics: Topic::among(preset.kinds),
            ..EventInfo::new(preset.name.to_owned(), EventKind::Preset)
        };
        let Some(definition) = self.0.definitions(index).into_iter().next() else {
            let detail = format!("The table of {} does not define it.", self.name());
            info.refusal = Some(Error::new(PAPI_ENOEVNT, detail));
            return info;
        };
        let term = |name: String| Term {
            description: (self.native_event(&name))
                .map_or_else(String::new, |event| event.description),
            name,
            code: None,
        };
        info.set_formula(&definition.formula);
        info.note = definition.note;
        info.terms = definition.terms.into_iter().map(term).collect();
        info
    }
}
