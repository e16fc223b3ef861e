//! The whole description of a machine.

use once_cell::race::OnceBox;

use super::caches::{self, Cache, Contents, Tlb};
use super::cpu::is_hybrid;
use super::files::{self, CPUS};
use super::processor::Processor;
use super::topology::Topology;
use super::{clock, cpuid, hypervisor};
use crate::error::Result;
use crate::sys::root::Root;
use crate::sys::{host, valgrind};

/// Where cores differ, the processor, clock rates and caches are those of the first online CPU.
#[derive(Clone, Debug)]
pub struct HardwareInfo {
    pub processor: Processor,
    pub topology: Topology,
    /// By level, data first.
    pub caches: Vec<Cache>,
    /// By level and page size. Only x86 describes them.
    pub tlbs: Vec<Tlb>,
    pub max_mhz: u32,
    pub min_mhz: u32,
    /// What the hypervisor calls itself, such as `KVMKVMKVM`.
    pub hypervisor: Option<String>,
}

impl HardwareInfo {
    /// This machine, as it was at the first call that succeeded.
    pub fn host() -> Result<&'static Self> {
        static HOST: OnceBox<HardwareInfo> = OnceBox::new();
        HOST.get_or_try_init(|| Self::read(&Root::system()).map(Box::new))
    }

    pub fn read(root: &Root) -> Result<Self> {
        let topology = Topology::read(root)?;
        let first = topology.online[0];
        let mhz = |bound| -> Result<Option<u32>> {
            let path = format!("{CPUS}/cpu{first}/cpufreq/cpuinfo_{bound}_freq");
            let khz = files::number::<u32>(root, path)?;
            Ok(khz.map(|khz| khz / 1000).filter(|&mhz| mhz > 0))
        };
        let (stated_max, cpuid) = (mhz("max")?, files::cpuid_of(root).map(cpuid::reader));
        let known_mhz = stated_max.or_else(clock::learnt_time_stamp_mhz);
        // The kernel takes long to compose /proc/cpuinfo, and CPUID tells all of it but the clock rate.
        let of_cpuid = known_mhz
            .filter(|_| !valgrind::is_running())
            .and_then(|_| Processor::from_cpuid(root));
        let processor = of_cpuid.map_or_else(|| Processor::read(root), Ok)?;
        if let Some(mhz) = known_mhz
            .or(processor.time_stamp_mhz)
            .filter(|_| files::is_live(root))
        {
            clock::adopt_mhz(mhz);
        }
        let max_mhz = stated_max.unwrap_or_else(|| clock::max_mhz() as u32);
        // CPUID spares some thirty files. But it describes the core that it runs on, and Valgrind's own tools make it up.
        let is_made_up = valgrind::is_running() && valgrind::version() == 0;
        let trusts_cpuid = cpuid.is_some() && !is_made_up && !is_hybrid(root)?;
        let from_cpuid = || cpuid.clone().map(cpuid::caches).unwrap_or_default();
        let mut caches = if trusts_cpuid {
            from_cpuid()
        } else {
            Vec::new()
        };
        if caches.is_empty() {
            caches = caches::in_sysfs(root, first)?;
        }
        if caches.is_empty() {
            caches = from_cpuid();
        }
        caches.sort_by_key(|cache| (cache.level, cache.contents));
        Ok(Self {
            processor,
            caches,
            tlbs: cpuid.map(cpuid::tlbs).unwrap_or_default(),
            max_mhz,
            min_mhz: stated_max
                .map(|_| mhz("min"))
                .transpose()?
                .flatten()
                .unwrap_or(max_mhz),
            hypervisor: hypervisor::signature(root)?,
            topology,
        })
    }

    /// The cache at `level` that holds `contents`, which may be a unified one.
    pub fn cache(&self, level: u32, contents: Contents) -> Option<&Cache> {
        let holds = |cache: &Cache| [contents, Contents::Unified].contains(&cache.contents);
        (self.caches.iter()).find(|cache| cache.level == level && holds(cache))
    }
}

/// Empty if the tree does not state it.
pub fn kernel_release(root: &Root) -> String {
    match files::is_live(root) {
        true => host::kernel_release(),
        false => root
            .text("proc/sys/kernel/osrelease")
            .ok()
            .flatten()
            .unwrap_or_default(),
    }
}
