//! The whole description of a machine.

use once_cell::race::OnceBox;

use super::caches::{self, Cache, Contents, Tlb};
use super::files::{self, CPUS};
use super::processor::Processor;
use super::topology::Topology;
use super::{clock, hypervisor};
use crate::error::Result;
use crate::sys::root::Root;

/// Where cores differ, the processor, clock rates and caches are those of the first online CPU.
#[derive(Clone, Debug)]
pub struct HardwareInfo {
    pub processor: Processor,
    pub topology: Topology,
    pub caches: Vec<Cache>,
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
        let max_mhz = mhz("max")?.unwrap_or_else(|| clock::max_mhz() as u32);
        Ok(Self {
            processor: Processor::read(root)?,
            caches: caches::caches(root, first)?,
            tlbs: caches::tlbs(root),
            max_mhz,
            min_mhz: mhz("min")?.unwrap_or(max_mhz),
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
