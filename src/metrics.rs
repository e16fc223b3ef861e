//! Metric groups: the files of `data/groups/`, whose format `docs/commands.md` gives.

use crate::components::perf::table::{self, CoreRole};
use crate::components::{self, emulated};
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::machine::cpu::Identity;
use crate::sys::root::Root;
use crate::text::{at_line, first_word, statements};
use crate::{events, eventset};

/// The term that stands for the elapsed time.
const SECONDS: &str = "SECONDS";

#[derive(Debug)]
pub struct Group {
    pub name: &'static str,
    text: &'static str,
}

macro_rules! groups {
    ($($name:literal),+) => {
        &[$(Group { name: $name, text: include_str!(concat!("../data/groups/", $name, ".txt")) }),+]
    };
}

pub static GROUPS: &[Group] = groups![
    "system", "ipc", "flops", "cache", "branches", "tlb", "energy", "memory"
];

/// A metric with the formulas that apply to one machine, the best first.
#[derive(Default)]
struct Metric {
    name: &'static str,
    unit: &'static str,
    formulas: Vec<Definition>,
}

/// A metric with one formula.
#[derive(Clone, Debug)]
pub struct Chosen {
    pub name: &'static str,
    pub unit: &'static str,
    pub is_countable: bool,
    definition: Definition,
    /// For each term, the events whose sum it is. The elapsed time has none.
    summands: Result<Vec<Vec<String>>>,
}

impl Group {
    pub fn choose_formulas(&self) -> Result<Vec<Chosen>> {
        let cpu = Identity::of_host(&Root::system())?;
        let metrics = self.parse(&cpu, emulated::component().is_some())?;
        Ok(metrics.iter().filter_map(Metric::choose).collect())
    }

    fn parse(&self, cpu: &Identity, is_emulated: bool) -> Result<Vec<Metric>> {
        let mut metrics: Vec<Metric> = Vec::new();
        let mut applies = true;
        for (number, line) in statements(self.text) {
            let located = |error| at_line(error, self.name, number);
            match (first_word(line), metrics.last_mut()) {
                (("metric", name), _) => {
                    applies = true;
                    metrics.push(Metric {
                        name,
                        ..Metric::default()
                    });
                }
                (("unit", unit), Some(metric)) => metric.unit = unit,
                (("match", machine), Some(metric)) => {
                    applies = match machine {
                        "emulator" => is_emulated,
                        _ => table::matches(machine, cpu, CoreRole::Only).map_err(located)?,
                    };
                    // The earlier formulas may be countable on this machine, and give a wrong value.
                    if applies {
                        metric.formulas.clear();
                    }
                }
                (("formula", text), Some(metric)) => {
                    let formula = Definition::parse_named(text, "").map_err(located)?;
                    metric.formulas.extend(applies.then_some(formula));
                }
                _ => {
                    let expected = "Expected `metric`, and after it `unit`, `match` or `formula`.";
                    return Err(located(Error::invalid(expected)));
                }
            }
        }
        Ok(metrics)
    }
}

impl Metric {
    /// The first formula that can be counted. Failing that, the first whose events at least exist
    /// here, since their refusals tell the user most.
    fn choose(&self) -> Option<Chosen> {
        let all_events = |chosen: &Chosen, test: fn(&str) -> bool| {
            (chosen.events()).is_ok_and(|names| names.into_iter().all(test))
        };
        let mut refused = Vec::new();
        for definition in &self.formulas {
            let mut chosen = Chosen {
                name: self.name,
                unit: self.unit,
                is_countable: false,
                summands: definition.terms.iter().map(|term| expand(term)).collect(),
                definition: definition.clone(),
            };
            chosen.is_countable = all_events(&chosen, |name| {
                events::named(name)
                    .and_then(eventset::check_countable)
                    .is_ok()
            });
            if chosen.is_countable {
                return Some(chosen);
            }
            refused.push(chosen);
        }
        let exists = |chosen: &&Chosen| all_events(chosen, |name| events::code_of(name).is_ok());
        refused.iter().find(exists).or(refused.first()).cloned()
    }
}

impl Chosen {
    pub fn is_rate(&self) -> bool {
        self.definition.terms.iter().any(|term| term == SECONDS)
    }

    pub fn events(&self) -> Result<Vec<&str>> {
        let summands = self.summands.as_ref().map_err(Clone::clone)?;
        Ok(summands.iter().flatten().map(String::as_str).collect())
    }

    pub fn evaluate(&self, counts: &[f64], seconds: f64) -> Result<f64> {
        let (expected, given) = (self.events()?.len(), counts.len());
        if given != expected {
            return Err(Error::invalid(format!(
                "The metric has {expected} events, and {given} counts were given."
            )));
        }
        let mut counts = counts.iter();
        let value_of = |names: &Vec<String>| match names.len() {
            0 => seconds,
            length => counts.by_ref().take(length).sum(),
        };
        let terms: Vec<f64> = self.summands.iter().flatten().map(value_of).collect();
        let value = self.definition.formula.evaluate_checked(&terms);
        value.ok_or_else(|| Error::invalid("Its divisor is zero."))
    }
}

/// The events that a term stands for. A `*` is each number that this machine has in that place: in
/// the name of a component's event, or else in that of an uncore PMU.
fn expand(term: &str) -> Result<Vec<String>> {
    let Some((before, after)) = term.split_once('*') else {
        return Ok(Vec::from_iter((term != SECONDS).then(|| term.to_owned())));
    };
    let owner = term.split_once(":::").map(|(owner, _)| owner);
    let index = components::index_of(owner.unwrap_or("perf_event_uncore"))?;
    let component = components::enabled(index)?;
    component.status()?;
    let known = match owner {
        Some(_) => Vec::from_iter(component.list()?.into_iter().map(|native| native.name)),
        None => component.pmu_names()?,
    };
    fn bare(name: &str) -> &str {
        name.rsplit(":::").next().unwrap_or(name)
    }
    let number_in = |name: &String| bare(name).strip_prefix(bare(before))?.parse().ok();
    let mut numbers: Vec<u32> = known.iter().filter_map(number_in).collect();
    numbers.sort_unstable();
    if numbers.is_empty() {
        return Err(Error::no_event(format!("This machine has no {term}.")));
    }
    let name = |number| format!("{before}{number}{after}");
    Ok(numbers.into_iter().map(name).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::components::preset;
    use crate::machine::cpu::X86Vendor;

    fn x86(vendor: X86Vendor, family: u32, model: u32) -> Identity {
        Identity::X86 {
            vendor,
            family,
            model,
            stepping: 0,
        }
    }

    /// The terms of each formula that a metric has on a machine.
    fn terms(metric: &str, cpu: Identity, is_emulated: bool) -> Vec<Vec<String>> {
        let parse = |group: &Group| group.parse(&cpu, is_emulated).unwrap();
        let found = GROUPS.iter().flat_map(parse).find(|own| own.name == metric);
        let formulas = found.unwrap().formulas.into_iter();
        formulas.map(|formula| formula.terms).collect()
    }

    #[test]
    fn every_group_is_built_in_documented_and_names_real_presets() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/data/groups");
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), GROUPS.len());
        for group in GROUPS {
            let row = format!("| `{}` |", group.name);
            assert!(include_str!("../docs/commands.md").contains(&row), "{row}");
            let metrics = group.parse(&Identity::Unknown, false).unwrap();
            assert!(metrics.iter().all(|metric| !metric.formulas.is_empty()));
            let formulas = statements(group.text).filter(|(_, line)| line.starts_with("formula"));
            for word in formulas.flat_map(|(_, line)| line.split([' ', '(', ')'])) {
                let is_other = word.contains([':', '/']) || !word.contains('_');
                assert!(is_other || preset::index_of(word).is_some(), "{word}");
            }
        }
    }

    #[test]
    fn mispredictions_and_branches_are_of_the_same_kinds() {
        let (intel, amd) = (x86(X86Vendor::Intel, 6, 0x8f), x86(X86Vendor::Amd, 0x19, 1));
        let of = |cpu, is_emulated| terms("Mispredictions", cpu, is_emulated);
        assert_eq!(of(amd, false), [["PAPI_BR_MSP", "PAPI_BR_INS"]]);
        assert_eq!(of(intel, false), [["perf::BRANCH-MISSES", "PAPI_BR_INS"]]);
        for cpu in [intel, amd] {
            let emulated = [["PAPI_BR_MSP", "PAPI_BTAC_M", "PAPI_BR_INS"]];
            assert_eq!(of(cpu, true), emulated);
        }
    }

    #[test]
    fn xeon_6_never_falls_back_to_one_of_two_schedulers() {
        for metric in ["Memory reads", "Memory writes"] {
            for model in [0xad, 0xae, 0xaf, 0xb6, 0xdd] {
                let formulas = terms(metric, x86(X86Vendor::Intel, 6, model), false);
                let [both] = &formulas[..] else {
                    panic!("{formulas:?}")
                };
                assert!(both[0].contains("event=0x05") && both[1].contains("event=0x06"));
            }
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        for text in ["\nformula A", "metric M\nformula A +", "metric M\nmatch x"] {
            let group = Group { name: "bad", text };
            let error = group.parse(&Identity::Unknown, false).err().unwrap();
            assert!(error.to_string().starts_with("bad:2: "), "{error}");
        }
    }
}
