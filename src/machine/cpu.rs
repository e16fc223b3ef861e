//! Which processor this is, cheaply enough to ask on the way to the first count.

use super::files::{self, CPUS, field, integer};
use crate::error::Result;
use crate::sys::root::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum X86Vendor {
    Intel,
    Amd,
    Hygon,
    Other,
}

impl X86Vendor {
    fn named(name: &str) -> Self {
        match name {
            "GenuineIntel" => Self::Intel,
            "AuthenticAMD" => Self::Amd,
            "HygonGenuine" => Self::Hygon,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// The family and model include their extensions, as in `/proc/cpuinfo`.
    X86 {
        vendor: X86Vendor,
        family: u32,
        model: u32,
        stepping: u32,
    },
    Arm {
        implementer: u32,
        part: u32,
    },
    Unknown,
}

impl Identity {
    /// The first CPU of the machine that `root` describes.
    pub fn of_host(root: &Root) -> Result<Self> {
        if let Some(cpuid) = files::cpuid_of(root) {
            return Ok(Self::from_cpuid(cpuid));
        }
        if let Some(identity) = from_main_id_register(root, 0)? {
            return Ok(identity);
        }
        let cpuinfo = root.first_paragraph("proc/cpuinfo")?.unwrap_or_default();
        Ok(Self::from_cpuinfo(&cpuinfo))
    }

    /// Reads two leaves and no more, because each traps in a virtual machine.
    fn from_cpuid(cpuid: fn(u32, u32) -> [u32; 4]) -> Self {
        let ([_, ebx, ecx, edx], [signature, ..]) = (cpuid(0, 0), cpuid(1, 0));
        let name = [ebx, edx, ecx].map(u32::to_le_bytes);
        let vendor = X86Vendor::named(&String::from_utf8_lossy(name.as_flattened()));
        let nibble = |index: u32| (signature >> (4 * index)) & 0xf;
        let (mut family, mut model) = (nibble(2), nibble(1));
        if family == 0xf {
            family += (signature >> 20) & 0xff;
        }
        if family >= 6 {
            model += nibble(4) << 4;
        }
        Self::X86 {
            vendor,
            family,
            model,
            stepping: nibble(0),
        }
    }

    pub(super) fn from_cpuinfo(text: &str) -> Self {
        let number = |key| integer(field(text, key)?);
        let x86 = || {
            Some(Self::X86 {
                vendor: X86Vendor::named(field(text, "vendor_id")?),
                family: number("cpu family")?,
                model: number("model")?,
                stepping: number("stepping").unwrap_or(0),
            })
        };
        let arm = || {
            Some(Self::Arm {
                implementer: number("CPU implementer")?,
                part: number("CPU part")?,
            })
        };
        x86().or_else(arm).unwrap_or(Self::Unknown)
    }
}

/// Whether an x86 CPU says that it has several kinds of core, whether or not the kernel knows them.
pub fn is_hybrid(root: &Root) -> Result<bool> {
    if let Some(cpuid) = files::cpuid_of(root) {
        // A CPU without leaf 7 answers with another leaf.
        return Ok(cpuid(7, 0)[3] & 1 << 15 != 0 && cpuid(0, 0)[0] >= 7);
    }
    // Linux hides this flag, but a tree that stands in for another machine can state it.
    let cpuinfo = root.text("proc/cpuinfo")?.unwrap_or_default();
    Ok(field(&cpuinfo, "flags")
        .is_some_and(|flags| flags.split(' ').any(|flag| flag == "hybrid_cpu")))
}

/// One CPU of an Arm machine, whose cores may be of several kinds.
pub fn arm_identity_of(root: &Root, cpu: u32) -> Result<Identity> {
    if let Some(identity) = from_main_id_register(root, cpu)? {
        return Ok(identity);
    }
    let cpuinfo = root.text("proc/cpuinfo")?.unwrap_or_default();
    let is_wanted = |block: &&str| field(block, "processor").and_then(integer) == Some(cpu);
    let block = cpuinfo.split("\n\n").find(is_wanted);
    Ok(block.map_or(Identity::Unknown, Identity::from_cpuinfo))
}

fn from_main_id_register(root: &Root, cpu: u32) -> Result<Option<Identity>> {
    let text = root.text(format!("{CPUS}/cpu{cpu}/regs/identification/midr_el1"))?;
    Ok(text.as_deref().and_then(integer).map(|midr| Identity::Arm {
        implementer: midr >> 24,
        part: (midr >> 4) & 0xfff,
    }))
}
