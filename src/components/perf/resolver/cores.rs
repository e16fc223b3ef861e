//! The core PMUs, their tables, and what each can be trusted to count.

use once_cell::race::OnceBox;
use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_RAW};

use super::sysfs::{Device, device_names};
use super::{Pmus, intel};
use crate::components::perf::encoding::{Class, Encoding, NativeEvent, Part};
use crate::components::perf::table::{self, CoreRole, Table};
use crate::error::Result;
use crate::formula::add_note;
use crate::machine::cpu::{Identity, X86Vendor, arm_identity_of, is_hybrid};

/// Where a generic event's `config` names the PMU of a hybrid CPU.
const PMU_TYPE_SHIFT: u32 = 32;

const APPLE: &str = "apple_";

pub struct CorePmu {
    /// Its folder in sysfs.
    pub name: String,
    pub pmu_type: u32,
    /// Empty if the CPU has one kind of core.
    pub cpus: Vec<u32>,
    pub table: Option<&'static Table>,
    pub(super) identity: Identity,
    index: u8,
    /// The kernel drives several kinds of core through this one PMU, so only architectural events mean one thing.
    pub(super) spans_core_kinds: bool,
    /// What an x86 PMU has in `caps/pmu_name`.
    pub(super) driver: OnceBox<Option<String>>,
    /// The numbers of the events that an Arm PMU lists.
    pub(super) advertised: OnceBox<Vec<u64>>,
}

pub(super) struct Cores {
    /// Never empty: without a PMU, names are still encoded for this CPU, so that opening them tells the true cause.
    all: Vec<CorePmu>,
    exist: bool,
}

impl CorePmu {
    fn new(
        name: &str,
        pmu_type: u32,
        cpus: Vec<u32>,
        identity: Identity,
        index: usize,
    ) -> Result<Self> {
        let role = match name {
            "cpu_core" => CoreRole::Performance,
            "cpu_atom" => CoreRole::Efficient,
            "cpu_lowpower" => CoreRole::LowPower,
            _ => CoreRole::Only,
        };
        // Apple's PMU is not Arm's: the catch-all table's event numbers mean something else on it.
        let table = table::for_cpu(&identity, role)?
            .filter(|table| !(name.starts_with(APPLE) && table.name == "arm_pmuv3"));
        Ok(Self {
            name: name.to_owned(),
            pmu_type,
            cpus,
            table,
            identity,
            index: index as u8,
            spans_core_kinds: false,
            driver: OnceBox::new(),
            advertised: OnceBox::new(),
        })
    }

    /// Whether `prefix::` names this PMU, as libpfm4 or as sysfs does.
    pub(super) fn answers_to(&self, prefix: &str) -> bool {
        self.libpfm_names()
            .chain([self.name.as_str()])
            .any(|name| name.eq_ignore_ascii_case(prefix))
    }

    pub(super) fn libpfm_names(&self) -> impl Iterator<Item = &str> {
        self.table.into_iter().flat_map(|table| {
            [table.name]
                .into_iter()
                .chain(table.aliases.iter().copied())
        })
    }

    pub(super) fn is_apple(&self) -> bool {
        self.name.starts_with(APPLE)
    }

    pub(super) fn is_intel(&self) -> bool {
        matches!(
            self.identity,
            Identity::X86 {
                vendor: X86Vendor::Intel,
                ..
            }
        )
    }

    /// Whether a driver for Arm's architectural PMU is loaded for it.
    fn is_pmuv3(&self) -> bool {
        self.name.starts_with("armv")
    }

    pub(super) fn is_x86(&self) -> bool {
        matches!(self.identity, Identity::X86 { .. })
    }
}

impl Pmus {
    /// Empty without a PMU.
    pub fn core_pmus(&self) -> Result<&[CorePmu]> {
        let cores = self
            .cores
            .get_or_try_init(|| self.detect_cores().map(Box::new))?;
        Ok(if cores.exist { &cores.all } else { &[] })
    }

    /// The PMUs to encode for.
    pub(super) fn cores(&self) -> Result<&[CorePmu]> {
        self.core_pmus()?;
        Ok(self.cores.get().map_or(&[], |cores| &cores.all))
    }

    pub(super) fn device<'a>(&'a self, name: &'a str) -> Device<'a> {
        Device {
            root: &self.root,
            name,
        }
    }

    fn detect_cores(&self) -> Result<Cores> {
        let host = Identity::of_host(&self.root)?;
        if let Some(pmu_type) = self.device("cpu").pmu_type()? {
            let mut core = CorePmu::new("cpu", pmu_type, Vec::new(), host, 0)?;
            if core.is_intel() && is_hybrid(&self.root)? {
                (core.table, core.spans_core_kinds) = (None, true);
            }
            return Ok(Cores {
                all: vec![core],
                exist: true,
            });
        }
        let mut all = Vec::new();
        // Servers have hundreds of other PMUs.
        for name in device_names(&self.root)?.iter().filter(|name| {
            ["cpu_", "armv", APPLE]
                .iter()
                .any(|start| name.starts_with(start))
        }) {
            let device = self.device(name);
            if let (Some(pmu_type), Some(cpus)) = (device.pmu_type()?, device.cpu_list("cpus")?) {
                let identity = match (host, cpus.first()) {
                    (_, None) => continue,
                    (Identity::Arm { .. }, Some(&cpu @ 1..)) => arm_identity_of(&self.root, cpu)?,
                    _ => host,
                };
                all.push(CorePmu::new(name, pmu_type, cpus, identity, all.len())?);
            }
        }
        let exist = !all.is_empty();
        if !exist {
            all.push(CorePmu::new("", PERF_TYPE_RAW, Vec::new(), host, 0)?);
        }
        Ok(Cores { all, exist })
    }

    /// One of the core's own events. `sysfs_name` is a guess at its file, which saves reading them all.
    pub(super) fn raw_part(
        &self,
        core: &CorePmu,
        encoding: Encoding,
        sysfs_name: &str,
    ) -> Result<Part> {
        let number = encoding.config & 0xffff;
        if core.is_pmuv3() {
            self.check_arm_event(core, number, sysfs_name)?;
        }
        if core.is_intel() {
            self.check_intel_event(core, encoding)?;
        }
        let class = Class::Core {
            core: core.index,
            user_readable: !(core.is_apple() || core.is_intel() && number == intel::SLOTS),
        };
        Ok(Part {
            encoding: Encoding {
                pmu_type: core.pmu_type,
                ..encoding
            },
            class,
        })
    }

    /// One of the kernel's generic hardware or cache events.
    pub(super) fn generic_part(&self, core: &CorePmu, pmu_type: u32, config: u64) -> Result<Part> {
        let is_cycles_or_instructions = pmu_type == PERF_TYPE_HARDWARE && config <= 1;
        if core.is_pmuv3() && !is_cycles_or_instructions {
            self.check_real_arm_core(core)?;
        }
        let is_hybrid = self.cores()?.len() > 1;
        // Before Linux 6.6, a generic event cannot name one of Arm's PMUs. The event that it stands for can.
        if is_hybrid && !core.is_x86() {
            if let Some((name, config)) = self.arm_equivalent(core, pmu_type, config)? {
                return self.raw_part(
                    core,
                    Encoding {
                        config,
                        ..Encoding::default()
                    },
                    name,
                );
            }
        }
        let pmu = if is_hybrid {
            u64::from(core.pmu_type) << PMU_TYPE_SHIFT
        } else {
            0
        };
        let encoding = Encoding {
            pmu_type,
            config: config | pmu,
            ..Encoding::default()
        };
        Ok(Part {
            encoding,
            class: Class::Core {
                core: core.index,
                user_readable: !core.is_apple(),
            },
        })
    }

    /// Adds what the core PMUs that count `event` demand of it, and their caveats. `name` is without its PMU.
    pub(super) fn adapt_to_cores(&self, event: &mut NativeEvent, name: &str) -> Result<()> {
        let kernel = &mut event.kernel;
        for part in &kernel.parts {
            let Class::Core { core, .. } = part.class else {
                continue;
            };
            let core = &self.cores()?[usize::from(core)];
            // Apple's driver refuses an event that would also count in guests.
            kernel.exclude_guest |= core.is_apple() && !kernel.exclude_host;
            add_note(
                &mut event.note,
                core.table.map_or("", |table| table.note(name)),
            );
            if core.is_intel() && part.encoding.pmu_type == core.pmu_type {
                add_note(&mut event.note, self.intel_caveat(core, part.encoding)?);
            }
        }
        Ok(())
    }
}
