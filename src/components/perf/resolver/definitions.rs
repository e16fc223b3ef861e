//! The definitions of the presets on this machine.

use super::{CorePmu, Pmus};
use crate::components::perf::encoding::KernelEvent;
use crate::components::perf::table;
use crate::components::preset::PRESETS;
use crate::error::{Result, unless_refused};
use crate::formula::Formula;
use crate::formula::{Definition, MAX_TERMS};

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
        let mut parts = Vec::new();
        for core in cores {
            parts.extend(
                self.on_core(core, index, &format!("{}::", core.name))?
                    .into_iter()
                    .next(),
            );
        }
        if parts.len() < cores.len()
            || parts.iter().map(|part| part.terms.len()).sum::<usize>() > MAX_TERMS
        {
            return Ok(Vec::new());
        }
        let sum = Definition {
            formula: Formula::sum(parts.len())?,
            terms: vec![String::new(); parts.len()],
            note: String::new(),
        };
        Ok(vec![sum.compose(&parts)?])
    }

    /// How many presets have a definition on every kind of core. On x86 the tables tell, without a formula being parsed.
    pub fn preset_count(&self) -> Result<usize> {
        let cores = self.cores()?;
        if !cores.iter().all(CorePmu::is_x86) {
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

    /// Events to open together, to see how many counters there are. The last may be repeated.
    pub fn counter_probes(&self) -> Result<Vec<KernelEvent>> {
        // Reference cycles have a counter of their own on Intel, and instructions also run on any general one.
        let names = ["perf::CYCLES", "perf::REF-CYCLES", "perf::INSTRUCTIONS"];
        self.core_pmus()?;
        Ok(names
            .iter()
            .filter_map(|name| self.resolve(name).ok())
            .map(|event| event.kernel)
            .collect())
    }
}
