//! What a `match` line can ask about a machine.

use crate::components::emulated;
use crate::components::perf::resolver::Pmus;
use crate::components::perf::table::{self, CoreRole};
use crate::error::{Error, Result};
use crate::machine::cpu::Identity;
use crate::machine::files::{self, CPUS};
use crate::sys::root::Root;
use crate::text::{number, quoted};

/// One kind of core.
#[derive(Clone, Debug)]
pub struct Core {
    pub identity: Identity,
    pub role: CoreRole,
    /// Its PMU, if the CPU has several kinds.
    pub pmu: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Machine {
    /// Never empty.
    pub(super) cores: Vec<Core>,
    is_emulated: bool,
    has_smt: bool,
    /// Of an Arm core: 0x12 is r1p2.
    revision: Option<u64>,
}

fn arm_revision(root: &Root) -> Result<Option<u64>> {
    let midr = root.text(format!("{CPUS}/cpu0/regs/identification/midr_el1"))?;
    let midr = midr.and_then(|text| number(&text));
    Ok(midr.map(|midr| midr >> 16 & 0xf0 | midr & 0xf))
}

impl Machine {
    pub fn of(pmus: &Pmus) -> Result<Self> {
        let (root, all) = (pmus.root(), pmus.cores()?);
        let cores = all.iter().map(|core| Core {
            // Behind one PMU, an event means something else on each kind of core.
            identity: if core.spans_core_kinds {
                Identity::Unknown
            } else {
                core.identity
            },
            role: core.role,
            pmu: (all.len() > 1).then(|| core.name.clone()),
        });
        Ok(Self {
            cores: cores.collect(),
            is_emulated: emulated::component().is_some(),
            has_smt: files::number::<u32>(root, format!("{CPUS}/smt/active"))? == Some(1),
            revision: arm_revision(root)?,
        })
    }

    /// A machine with one kind of core, and none of the other traits.
    pub fn plain(identity: Identity, is_emulated: bool) -> Self {
        let (role, pmu) = (CoreRole::Only, None);
        Self {
            cores: vec![Core {
                identity,
                role,
                pmu,
            }],
            is_emulated,
            has_smt: false,
            revision: None,
        }
    }

    /// Whether what follows `match` holds for one of its kinds of core. A bad line fails on any machine.
    pub(super) fn matches(&self, condition: &str, core: &Core) -> Result<bool> {
        let condition = condition.to_ascii_lowercase();
        let words: Vec<&str> = condition.split_whitespace().collect();
        let mut alternatives = words.split(|&word| word == "or");
        alternatives.try_fold(false, |found, words| Ok(found | self.has_all(words, core)?))
    }

    fn has_all(&self, words: &[&str], core: &Core) -> Result<bool> {
        let (mut holds, mut cpu) = (true, Vec::new());
        for &word in words {
            match (word, word.strip_prefix("before-r")) {
                ("any", _) => {}
                ("emulator", _) => holds &= self.is_emulated,
                ("smt", _) => holds &= self.has_smt,
                (_, Some(digits)) => {
                    let first_without = u64::from_str_radix(&digits.replace('p', ""), 16);
                    let first_without = first_without.map_err(|_| {
                        Error::invalid(format!("{} is not like before-r0p3.", quoted(word)))
                    })?;
                    holds &= self.revision.is_some_and(|own| own < first_without);
                }
                _ => cpu.push(word),
            }
        }
        if cpu.is_empty() && !words.is_empty() {
            return Ok(holds);
        }
        Ok(table::matches(&cpu.join(" "), &core.identity, core.role)? && holds)
    }
}
