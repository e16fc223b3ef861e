//! The modifiers that any event takes: privilege levels, guest and host, the CPU, and sampling.

use super::syntax::Attribute;
use crate::abi::PAPI_EATTR;
use crate::components::perf::encoding::{Class, KernelEvent, Levels};
use crate::components::{Qualifier, Values};
use crate::error::{Error, Result};

const MOST_CPU: u64 = i32::MAX as u64;

/// The modifiers that listings show. Those that do not apply to an event fail to resolve.
pub const QUALIFIERS: [Qualifier; 3] = [
    Qualifier {
        name: "u",
        values: Values::Flag,
        description: "count in user mode",
    },
    Qualifier {
        name: "k",
        values: Values::Flag,
        description: "count in kernel mode",
    },
    Qualifier {
        name: "cpu",
        values: Values::UpTo(MOST_CPU),
        description: "count only on this CPU",
    },
];

/// Which letters count as perf's modifiers in a word such as the `uk` of `cycles:uk`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Letters {
    /// All of them. `H` is then perf's host, not libpfm4's hypervisor.
    Perf,
    /// Only those that cannot be a vendor's unit mask.
    Unambiguous,
}

/// The kernel's timer cannot sample more often.
const MOST_FREQUENCY: u64 = 100_000;
const NOT_PRECISE: &str =
    "`precise` has no effect: an overflow's address is where the signal arrived.";

#[derive(Debug, Default)]
pub struct Modifiers {
    user: Option<bool>,
    kernel: Option<bool>,
    hypervisor: Option<bool>,
    /// A level was named without a value, which selects the named levels and no other.
    bare_level: bool,
    guest: Option<bool>,
    host: Option<bool>,
    cpu: Option<u32>,
    period: Option<u64>,
    frequency: Option<u64>,
    is_precise: bool,
}

impl Modifiers {
    /// Takes the modifiers out of `attributes`, which leaves unit masks and a PMU's own modifiers.
    pub fn extract(attributes: &mut Vec<Attribute>, letters: Letters) -> Result<Self> {
        let mut modifiers = Self::default();
        let mut others = Vec::new();
        for attribute in attributes.drain(..) {
            if !modifiers.take_letters(attribute, letters)? && !modifiers.take(attribute)? {
                others.push(attribute);
            }
        }
        *attributes = others;
        Ok(modifiers)
    }

    fn take(&mut self, attribute: Attribute) -> Result<bool> {
        let key = attribute.key.to_ascii_lowercase();
        let slot = match key.as_str() {
            "u" => &mut self.user,
            "k" => &mut self.kernel,
            "h" | "hv" => &mut self.hypervisor,
            "mg" => &mut self.guest,
            "mh" => &mut self.host,
            "cpu" => {
                let cpu = attribute.number_up_to(MOST_CPU)? as u32;
                return set_once(&mut self.cpu, cpu, attribute).map(|()| true);
            }
            _ => return self.take_sampling(&key, attribute),
        };
        set_once(slot, attribute.flag()?, attribute)?;
        self.bare_level |= key.len() == 1 && attribute.value.is_none();
        Ok(true)
    }

    /// Only `freq` has an effect. `PAPI_overflow` gives the period, and a set is pinned as a whole or multiplexed.
    fn take_sampling(&mut self, key: &str, attribute: Attribute) -> Result<bool> {
        match key {
            "period" => set_once(
                &mut self.period,
                attribute.number_up_to(u64::MAX)?,
                attribute,
            )?,
            "freq" => set_once(
                &mut self.frequency,
                attribute.number_up_to(MOST_FREQUENCY)?,
                attribute,
            )?,
            "precise" if attribute.value.is_some() => {
                self.is_precise |= attribute.number_up_to(3)? > 0
            }
            "precise" | "hw_smpl" => self.is_precise |= attribute.flag()?,
            "pinned" | "excl" => drop(attribute.flag()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn caveat(&self) -> &'static str {
        if self.is_precise { NOT_PRECISE } else { "" }
    }

    fn take_letters(&mut self, attribute: Attribute, letters: Letters) -> Result<bool> {
        let known = match letters {
            Letters::Perf => "ukhUKGHpPD",
            Letters::Unambiguous => "ukhp",
        };
        if attribute.value.is_some() || !attribute.key.chars().all(|c| known.contains(c)) {
            return Ok(false);
        }
        for letter in attribute.key.chars() {
            let key = match letter {
                'u' | 'U' => "u",
                'k' | 'K' => "k",
                'h' => "h",
                'G' => "mg",
                'H' => "mh",
                'D' => "pinned",
                _ => "precise",
            };
            self.take(Attribute { key, value: None })?;
        }
        Ok(true)
    }

    pub fn apply(&self, event: &mut KernelEvent) -> Result<()> {
        if let Some(cpu) = self.cpu {
            event.cpus = vec![cpu];
        }
        event.frequency = self.frequency.unwrap_or(0);
        if event.frequency > 0 && self.period > Some(0) {
            return Err(refusal("`period` and `freq` exclude each other. Drop one."));
        }
        let class = event.parts.first().map(|part| part.class);
        if self.guest.is_some() || self.host.is_some() {
            let (guest, host) = (self.guest == Some(true), self.host == Some(true));
            // `mg=0` alone leaves the host, and `mh=0` alone the guest.
            event.exclude_guest = !self.guest.unwrap_or(!host);
            event.exclude_host = !self.host.unwrap_or(!guest);
            if event.exclude_guest && event.exclude_host {
                return Err(refusal("With `mg=0` and `mh=0` nothing is counted."));
            }
            if event.exclude_host && !matches!(class, Some(Class::Core { .. })) {
                return Err(refusal(
                    "Only a core PMU can count a guest apart from its host. Drop `mg` and `mh`.",
                ));
            }
        }
        let named = [self.user, self.kernel, self.hypervisor];
        if named == [None; 3] {
            return Ok(());
        }
        if matches!(class, Some(Class::Uncore | Class::Auxiliary)) {
            return match (self.user, self.kernel) {
                (Some(true), Some(true)) => Ok(()),
                _ => Err(refusal(
                    "This PMU cannot tell privilege levels apart. Drop `u`, `k` and `h`.",
                )),
            };
        }
        self.apply_levels(event)
    }

    fn apply_levels(&self, event: &mut KernelEvent) -> Result<()> {
        let open = |level: Option<bool>| level.is_none() && !self.bare_level;
        let hypervisor = self.hypervisor == Some(true);
        // `u=0` alone can only mean the kernel, and `k=0` alone only user mode.
        let only_kernel = self.user == Some(false) && open(self.kernel) && !hypervisor;
        let only_user = self.kernel == Some(false) && open(self.user) && !hypervisor;
        let left = Levels {
            user: open(self.user) && !only_user,
            kernel: open(self.kernel) && !only_kernel,
            hypervisor: open(self.hypervisor),
        };
        let levels = Levels {
            user: self.user.unwrap_or(open(self.user)),
            kernel: self.kernel.unwrap_or(only_kernel),
            hypervisor,
        };
        if !(levels.user || levels.kernel) {
            return Err(refusal(
                "With neither user nor kernel mode nothing is counted. Add `:u=1` or `:k=1`.",
            ));
        }
        if event.kernel_only && !levels.kernel && !left.kernel {
            return Err(refusal(
                "This event happens only in the kernel, so it would read zero. Add `:k=1`.",
            ));
        }
        event.levels = Some(levels);
        event.left_to_domain = (left.user || left.kernel || left.hypervisor).then_some(left);
        Ok(())
    }
}

fn set_once<T: PartialEq + Copy>(slot: &mut Option<T>, value: T, by: Attribute) -> Result<()> {
    if *slot.get_or_insert(value) == value {
        return Ok(());
    }
    Err(Error::no_event(format!(
        "`{}` is given twice, with different values.",
        by.key
    )))
}

pub fn refusal(detail: impl Into<String>) -> Error {
    Error::new(PAPI_EATTR, detail)
}
