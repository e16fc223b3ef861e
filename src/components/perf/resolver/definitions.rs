//! The definitions of the presets on this machine.

use super::intel::SECOND_MASK;
use super::{CorePmu, Pmus};
use crate::components::perf::table;
use crate::components::preset::PRESETS;
use crate::error::{Error, Result, unless_refused};
use crate::formula::Formula;
use crate::formula::{Definition, MAX_TERMS};
use crate::machine::cpulist;
use crate::sys::thread::allowed_cpus;

/// Makes an event a guard: a term that must not rise.
pub const GUARD_SUFFIX: &str = ":guard";

impl Pmus {
    /// The best first. Their terms are names that [`Self::resolve`] has accepted.
    pub fn preset(&self, index: usize) -> Result<Vec<Definition>> {
        let cores = self.core_pmus()?;
        if let [core] = cores {
            return self.on_core(core, index, "");
        }
        let generic = table::generic()?.definitions(index);
        if cores.is_empty() {
            // Sysfs may only be unmounted, so the kernel has the last word.
            return Ok(generic);
        }
        let mut definitions = Vec::new();
        for core in cores {
            definitions.push(
                self.on_core(core, index, &format!("{}::", core.name))?
                    .into_iter()
                    .next(),
            );
        }
        let is_on_every_kind = definitions.iter().all(Option::is_some);
        if is_on_every_kind
            && definitions
                .iter()
                .flatten()
                .map(|part| part.terms.len())
                .sum::<usize>()
                <= MAX_TERMS
        {
            return Ok(vec![sum(&Vec::from_iter(
                definitions.into_iter().flatten(),
            ))?]);
        }
        for_bound_thread(cores, definitions)
    }

    /// How many presets have a definition on every kind of core. On x86 the tables tell, without a formula being parsed.
    pub fn preset_count(&self) -> Result<usize> {
        let cores = self.cores()?;
        let mut tables_tell = cores.iter().all(CorePmu::is_x86);
        for core in cores {
            let needs_second_mask = core.table.is_some_and(|own| own.sets_any_of(SECOND_MASK));
            tables_tell &= !needs_second_mask || self.programs_second_mask(core)?;
        }
        if !tables_tell {
            let is_defined = |index| {
                Ok(unless_refused(self.preset(index))?.is_some_and(|found| !found.is_empty()))
            };
            return (0..PRESETS.len())
                .map(|index| is_defined(index).map(usize::from))
                .sum();
        }
        let tables = cores
            .iter()
            .map(|core| core.table.map_or_else(table::generic, Ok));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        Ok((0..PRESETS.len())
            .filter(|&index| tables.iter().all(|table| table.defines(index)))
            .count())
    }

    fn on_core(&self, core: &CorePmu, index: usize, prefix: &str) -> Result<Vec<Definition>> {
        let mut usable = Vec::new();
        'definitions: for mut definition in core
            .table
            .map_or_else(table::generic, Ok)?
            .definitions(index)
        {
            for term in &mut definition.terms {
                if !prefix.is_empty() {
                    *term = format!("{prefix}{}", term.trim_start_matches("perf::"));
                }
                match self.resolve(term) {
                    Err(error) if error.code() == crate::abi::PAPI_ESYS => return Err(error),
                    Err(_) => continue 'definitions,
                    Ok(_) => {}
                }
            }
            usable.push(definition);
        }
        Ok(usable)
    }
}

fn sum(parts: &[Definition]) -> Result<Definition> {
    let sum = Definition {
        formula: Formula::sum(parts.len())?,
        terms: vec![String::new(); parts.len()],
        note: String::new(),
    };
    sum.compose(parts)
}

/// A preset that only some kinds of core have is served to a thread that is bound to those. It gets a guard on each of
/// the others, so that a thread which strays there gets an error and not a short count.
fn for_bound_thread(
    cores: &[CorePmu],
    definitions: Vec<Option<Definition>>,
) -> Result<Vec<Definition>> {
    let Some((able, _)) = cores
        .iter()
        .zip(&definitions)
        .find(|(_, definition)| definition.is_some())
    else {
        return Ok(Vec::new());
    };
    let allowed = allowed_cpus();
    let (mut parts, mut guards) = (Vec::new(), Vec::new());
    for (core, definition) in cores.iter().zip(definitions) {
        match core.cpus.iter().any(|cpu| allowed.contains(cpu)) {
            true => parts.push(definition),
            false => guards.push(format!("{}::INSTRUCTIONS{GUARD_SUFFIX}", core.name)),
        }
    }
    let terms = parts
        .iter()
        .flatten()
        .map(|part| part.terms.len())
        .sum::<usize>()
        + guards.len();
    let Some(parts) =
        Option::<Vec<_>>::from_iter(parts).filter(|parts| !parts.is_empty() && terms <= MAX_TERMS)
    else {
        let cpus = cpulist::format(&able.cpus);
        return Err(Error::no_event(format!(
            "It cannot be counted on all of this CPU's kinds of core. Bind the thread to those of {} before the event \
             is added, as in `taskset -c {cpus} PROGRAM`.",
            able.name
        )));
    };
    let mut definition = sum(&parts)?;
    definition.terms.extend(guards);
    definition.note = format!(
        "{} The thread must stay on its present kind of core.",
        definition.note
    )
    .trim_start()
    .to_owned();
    Ok(vec![definition])
}
