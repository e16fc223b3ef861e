//! Which events an Arm core really counts.

use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE};

use super::{CorePmu, Pmus};
use crate::error::{Error, Result};

const ARM_SOFTWARE_INCREMENT: u64 = 0x00;
const ARM_L1D_CACHE_REFILL: u64 = 0x03;
const ARM_INST_RETIRED: u64 = 0x08;
const ARM_CPU_CYCLES: u64 = 0x11;
const ARM_CHAIN: u64 = 0x1e;

/// The sysfs names of the events that Arm's and Apple's drivers count for a generic event, the preferred first.
fn equivalents(pmu_type: u32, config: u64) -> &'static [&'static str] {
    match (pmu_type, config) {
        (PERF_TYPE_HARDWARE, 0) => &["cpu_cycles", "cycles"],
        (PERF_TYPE_HARDWARE, 1) => &["inst_retired", "instructions"],
        (PERF_TYPE_HARDWARE, 2) | (PERF_TYPE_HW_CACHE, 0) => &["l1d_cache"],
        (PERF_TYPE_HARDWARE, 3) | (PERF_TYPE_HW_CACHE, 0x10000) => &["l1d_cache_refill"],
        (PERF_TYPE_HARDWARE, 4) => &["br_retired", "pc_write_retired"],
        (PERF_TYPE_HARDWARE, 5) | (PERF_TYPE_HW_CACHE, 0x10005) => &["br_mis_pred"],
        (PERF_TYPE_HARDWARE, 6) => &["bus_cycles"],
        (PERF_TYPE_HARDWARE, 7) => &["stall_frontend"],
        (PERF_TYPE_HARDWARE, 8) => &["stall_backend"],
        (PERF_TYPE_HW_CACHE, 1) => &["l1i_cache"],
        (PERF_TYPE_HW_CACHE, 0x10001) => &["l1i_cache_refill"],
        (PERF_TYPE_HW_CACHE, 2) => &["ll_cache_rd"],
        (PERF_TYPE_HW_CACHE, 0x10002) => &["ll_cache_miss_rd"],
        (PERF_TYPE_HW_CACHE, 3) => &["l1d_tlb"],
        (PERF_TYPE_HW_CACHE, 0x10003) => &["l1d_tlb_refill"],
        (PERF_TYPE_HW_CACHE, 4) => &["l1i_tlb"],
        (PERF_TYPE_HW_CACHE, 0x10004) => &["l1i_tlb_refill"],
        (PERF_TYPE_HW_CACHE, 5) => &["br_pred"],
        _ => &[],
    }
}

impl Pmus {
    /// The name and number of the core's own event for a generic one, if it advertises one.
    pub(super) fn arm_equivalent(
        &self,
        core: &CorePmu,
        pmu_type: u32,
        config: u64,
    ) -> Result<Option<(&'static str, u64)>> {
        for name in equivalents(pmu_type, config) {
            if let Some(number) = self.device(&core.name).event_number(name)? {
                return Ok(Some((name, number)));
            }
        }
        Ok(None)
    }

    /// Arm's driver opens any number, and one that the core lacks stays at zero.
    pub(super) fn check_arm_event(
        &self,
        core: &CorePmu,
        number: u64,
        sysfs_name: &str,
    ) -> Result<()> {
        let is_common = matches!(number, 0..=0x3f | 0x4000..=0x403f);
        if [ARM_SOFTWARE_INCREMENT, ARM_CHAIN].contains(&number)
            || (is_common && !self.advertises(core, number, sysfs_name)?)
        {
            return Err(Error::no_event(format!(
                "This core does not implement event {number:#x}, so it would read zero. `papi_native_avail` lists its events."
            )));
        }
        if [ARM_INST_RETIRED, ARM_CPU_CYCLES].contains(&number) {
            Ok(())
        } else {
            self.check_real_arm_core(core)
        }
    }

    /// The architecture requires this event of any core with a cache.
    pub(super) fn check_real_arm_core(&self, core: &CorePmu) -> Result<()> {
        if self.advertises(core, ARM_L1D_CACHE_REFILL, "l1d_cache_refill")? {
            return Ok(());
        }
        Err(Error::no_event(
            "This PMU is an emulator's, and counts only instructions and cycles: the event would read zero.",
        ))
    }

    fn advertises(&self, core: &CorePmu, number: u64, sysfs_name: &str) -> Result<bool> {
        let device = self.device(&core.name);
        if core.advertised.get().is_none()
            && device.event_number(&sysfs_name.to_ascii_lowercase())? == Some(number)
        {
            return Ok(true);
        }
        let read_all = || {
            let names = device.event_names()?;
            names
                .iter()
                .filter_map(|name| device.event_number(name).transpose())
                .collect::<Result<_>>()
                .map(Box::new)
        };
        Ok(core.advertised.get_or_try_init(read_all)?.contains(&number))
    }
}
