//! Finding the core PMUs, and encoding an event for one of them.

use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE, PERF_TYPE_RAW};

use super::core_pmu::{APPLE, CorePmu, Cores};
use super::sysfs::{Device, device_names};
use super::{Pmus, generic, intel};
use crate::components::perf::encoding::{Class, Encoding, NativeEvent, Part};
use crate::error::Result;
use crate::formula::add_note;
use crate::machine::cpu::{Identity, arm_identity_of, is_hybrid};

/// Where a generic event's `config` names the PMU of a hybrid CPU.
const PMU_TYPE_SHIFT: u32 = 32;

const FORCED: &str =
    "Approximate: LIBPFM_FORCE_PMU has this CPU taken for another, whose events may differ.";

impl Pmus {
    /// Empty without a PMU.
    pub fn core_pmus(&self) -> Result<&[CorePmu]> {
        let cores = self
            .cores
            .get_or_try_init(|| self.detect_cores().map(Box::new))?;
        Ok(if cores.exist { &cores.all } else { &[] })
    }

    /// Like [`Self::core_pmus`], with a stand-in for this CPU where there is no PMU.
    pub fn cores(&self) -> Result<&[CorePmu]> {
        self.core_pmus()?;
        Ok(self.cores.get().map_or(&[], |cores| &cores.all))
    }

    pub(super) fn device<'a>(&'a self, name: &'a str) -> Device<'a> {
        Device {
            root: &self.root,
            name,
        }
    }

    /// Whether a core's `events` folder has this name, in any case.
    pub(super) fn is_in_sysfs(&self, core: &CorePmu, name: &str) -> Result<bool> {
        let read = || self.device(&core.name).event_names().map(Box::new);
        let names = core.sysfs_events.get_or_try_init(read)?;
        Ok(names.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// False if sysfs shows that the kernel would refuse the event. It says nothing about x86's generic cache events.
    pub fn has_counter_for(&self, part: &Part) -> Result<bool> {
        let Class::Core { core, .. } = part.class else {
            return Ok(true);
        };
        let Some(core) = self.core_pmus()?.get(usize::from(core)) else {
            return Ok(false);
        };
        let config = part.encoding.config & ((1 << PMU_TYPE_SHIFT) - 1);
        match part.encoding.pmu_type {
            generic @ (PERF_TYPE_HARDWARE | PERF_TYPE_HW_CACHE) if !core.is_x86() => {
                Ok(self.arm_equivalent(core, generic, config)?.is_some())
            }
            PERF_TYPE_HARDWARE => generic::hardware_names(config)
                .iter()
                .try_fold(false, |found, name| {
                    Ok(found || self.is_in_sysfs(core, name)?)
                }),
            _ => Ok(true),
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

    /// One of the core's own events. On Arm, the file `sysfs_name` is tried before all others are read for its number.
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
            user_readable: !(core.is_apple()
                || core.is_intel() && intel::top_down_role(number).is_some()),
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
            if core.has_forced_table && part.encoding.pmu_type == core.pmu_type {
                add_note(&mut event.note, FORCED);
            }
            if core.is_intel() && part.encoding.pmu_type == core.pmu_type {
                add_note(&mut event.note, self.intel_caveat(core, part.encoding)?);
            }
        }
        Ok(())
    }
}
