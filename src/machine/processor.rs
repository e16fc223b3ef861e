//! The first CPU's names and numbers, as PAPI reports them.

use std::ffi::c_int;

use super::cpu::{Identity, X86Vendor};
use super::files::{self, field, integer};
use crate::abi::{PAPI_VENDOR_AMD, PAPI_VENDOR_IBM, PAPI_VENDOR_INTEL, PAPI_VENDOR_UNKNOWN};
use crate::error::Result;
use crate::sys::root::Root;

const ARM_VENDORS: &[(u32, &str)] = &[
    (0x41, "ARM_ARM"),
    (0x42, "ARM_BROADCOM"),
    (0x43, "ARM_CAVIUM"),
    (0x46, "ARM_FUJITSU"),
    (0x48, "ARM_HISILICON"),
    (0x4e, "ARM_NVIDIA"),
    (0x50, "ARM_APM"),
    (0x51, "ARM_QUALCOMM"),
    (0x61, "ARM_APPLE"),
    (0x6d, "ARM_MICROSOFT"),
    (0xc0, "ARM_AMPERE"),
];

/// An arm64 kernel gives no model name. The numbers are those of Linux's `asm/cputype.h`.
const ARM_MODELS: &[(u32, u32, &str)] = &[
    (0x41, 0xd03, "Cortex-A53"),
    (0x41, 0xd05, "Cortex-A55"),
    (0x41, 0xd07, "Cortex-A57"),
    (0x41, 0xd08, "Cortex-A72"),
    (0x41, 0xd0b, "Cortex-A76"),
    (0x41, 0xd0c, "Neoverse-N1"),
    (0x41, 0xd40, "Neoverse-V1"),
    (0x41, 0xd41, "Cortex-A78"),
    (0x41, 0xd44, "Cortex-X1"),
    (0x41, 0xd49, "Neoverse-N2"),
    (0x41, 0xd4f, "Neoverse-V2"),
    (0x41, 0xd84, "Neoverse-V3"),
    (0x41, 0xd8e, "Neoverse-N3"),
    (0x43, 0x0af, "ThunderX2"),
    (0x46, 0x001, "A64FX"),
    (0x48, 0xd01, "Kunpeng-920"),
    (0x4e, 0x004, "Carmel"),
    (0x6d, 0xd49, "Azure Cobalt 100"),
    (0xc0, 0xac3, "AmpereOne"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Processor {
    /// A `PAPI_VENDOR_` number, which on Arm is the implementer's.
    pub vendor: c_int,
    pub vendor_name: String,
    pub model_name: String,
    /// On Arm, the architecture's version.
    pub family: u32,
    /// On Arm, the part number.
    pub model: u32,
    /// On Arm, the variant.
    pub stepping: u32,
    /// On x86, the stepping again.
    pub revision: u32,
    pub identity: Identity,
    /// The rate of x86's time-stamp counter, if the kernel states it.
    pub time_stamp_mhz: Option<u32>,
}

impl Processor {
    /// A processor of which the kernel gives only a name.
    fn named(model_name: String, identity: Identity) -> Self {
        Self {
            vendor: PAPI_VENDOR_UNKNOWN,
            vendor_name: "unknown".to_owned(),
            model_name,
            family: 0,
            model: 0,
            stepping: 0,
            revision: 0,
            identity,
            time_stamp_mhz: None,
        }
    }

    /// `None` for another machine's tree, and for the vendors whose names the kernel may change.
    pub fn from_cpuid(root: &Root) -> Option<Self> {
        const BRAND_LEAVES: [u32; 3] = [0x8000_0002, 0x8000_0003, 0x8000_0004];
        let (cpuid, identity) = (files::cpuid_of(root)?, Identity::of_host(root).ok()?);
        let Identity::X86 {
            vendor,
            family,
            model,
            stepping,
        } = identity
        else {
            return None;
        };
        let (vendor, vendor_name) = match vendor {
            X86Vendor::Intel => (PAPI_VENDOR_INTEL, "GenuineIntel"),
            X86Vendor::Amd => (PAPI_VENDOR_AMD, "AuthenticAMD"),
            _ => return None,
        };
        // Every x86-64 CPU has these leaves.
        let brand = BRAND_LEAVES.map(|leaf| cpuid(leaf, 0).map(u32::to_le_bytes));
        let brand = brand
            .as_flattened()
            .as_flattened()
            .split(|&byte| byte == 0)
            .next()?;
        let brand = std::str::from_utf8(brand.trim_ascii())
            .ok()
            .filter(|name| !name.is_empty())?;
        Some(Self {
            vendor,
            vendor_name: vendor_name.to_owned(),
            family,
            model,
            stepping,
            revision: stepping,
            ..Self::named(brand.to_owned(), identity)
        })
    }

    pub fn read(root: &Root) -> Result<Self> {
        const PATH: &str = "proc/cpuinfo";
        let cpuinfo = root
            .first_paragraph(PATH)?
            .ok_or_else(|| files::unreadable(root, PATH))?;
        let text = |key| field(&cpuinfo, key).unwrap_or("unknown").to_owned();
        let number = |key| field(&cpuinfo, key).and_then(integer).unwrap_or(0);
        let identity = Identity::from_cpuinfo(&cpuinfo);
        // A kernel that can measure a core's rate of the moment shows that instead.
        let is_fixed = !text("flags").contains("aperfmperf");
        let stated_mhz = text("cpu MHz")
            .parse::<f64>()
            .ok()
            .filter(|&mhz| is_fixed && mhz >= 1.0);
        let time_stamp_mhz = stated_mhz.map(|mhz| mhz.round() as u32);
        Ok(match identity {
            Identity::Arm { implementer, part } => {
                let vendor = ARM_VENDORS.iter().find(|row| row.0 == implementer);
                let model = (ARM_MODELS.iter()).find(|row| (row.0, row.1) == (implementer, part));
                Self {
                    vendor: implementer as c_int,
                    vendor_name: vendor.map_or("ARM_UNKNOWN", |row| row.1).to_owned(),
                    model_name: model
                        .map_or_else(|| format!("Arm part {part:#05x}"), |row| row.2.to_owned()),
                    family: number("CPU architecture"),
                    model: part,
                    stepping: number("CPU variant"),
                    revision: number("CPU revision"),
                    identity,
                    time_stamp_mhz,
                }
            }
            _ if text("cpu").starts_with("POWER") => Self {
                vendor: PAPI_VENDOR_IBM,
                vendor_name: "IBM".to_owned(),
                ..Self::named(text("cpu"), identity)
            },
            _ if field(&cpuinfo, "isa").is_some() => {
                let name = field(&cpuinfo, "uarch").unwrap_or("RISC-V");
                Self::named(name.to_owned(), identity)
            }
            _ => Self {
                vendor: match identity {
                    Identity::X86 {
                        vendor: X86Vendor::Intel,
                        ..
                    } => PAPI_VENDOR_INTEL,
                    Identity::X86 {
                        vendor: X86Vendor::Amd,
                        ..
                    } => PAPI_VENDOR_AMD,
                    _ => PAPI_VENDOR_UNKNOWN,
                },
                vendor_name: text("vendor_id"),
                model_name: text("model name"),
                family: number("cpu family"),
                model: number("model"),
                stepping: number("stepping"),
                revision: number("stepping"),
                identity,
                time_stamp_mhz,
            },
        })
    }
}
