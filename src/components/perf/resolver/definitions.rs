//! The definitions of the presets on this machine.

use super::{CorePmu, Pmus};
use crate::components::perf::encoding::KernelEvent;
use crate::components::perf::table;
use crate::error::Result;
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
