//! The machine: its CPU, caches, memory nodes, PMUs and GPUs.
//!
//! ```
//! use papi::hardware::{Contents, Hardware};
//!
//! let hardware = Hardware::host()?;
//! println!("{}, {} CPUs", hardware.cpu.model_name, hardware.cpus);
//! if let Some(cache) = hardware.cache(1, Contents::Data) {
//!     println!("{} bytes of L1 data cache", cache.size);
//! }
//! assert!(hardware.cpus >= hardware.sockets);
//! # Ok::<(), papi::Error>(())
//! ```

use super::{CpuTable, Error, Result};
use crate::components::perf::resolver;
use crate::components::perf::table::{self, CoreRole};
use crate::machine::HardwareInfo;
pub use crate::machine::caches::{Associativity, Cache, Contents, Tlb};
use crate::machine::cpu::Identity;
pub use crate::machine::gpus::{Gpu, GpuAttribute, GpuVendor};
use crate::machine::processor::Processor;
use crate::sys::root::Root;

/// A description of the machine. Where cores differ, it is that of the first online CPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hardware {
    /// The processor's names and numbers.
    pub cpu: Cpu,
    /// The kernel's release, as `uname -r` prints it.
    pub kernel_release: String,
    /// The number of hardware threads, online or not.
    pub cpus: usize,
    /// The most online threads that a core has.
    pub threads_per_core: usize,
    /// The most online cores that a socket has.
    pub cores_per_socket: usize,
    /// The number of online sockets.
    pub sockets: usize,
    /// At least one, in the kernel's order.
    pub numa_nodes: Vec<NumaNode>,
    /// By level.
    pub caches: Vec<Cache>,
    /// Empty where the CPU does not describe them.
    pub tlbs: Vec<Tlb>,
    /// The highest clock rate.
    pub max_mhz: u32,
    /// The lowest clock rate.
    pub min_mhz: u32,
    /// What the hypervisor calls itself, such as `KVMKVMKVM`. [`hypervisor`] gives its usual name.
    pub hypervisor_signature: Option<String>,
}

/// A processor's names and numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cpu {
    /// It decides what the numbers mean.
    pub architecture: Architecture,
    /// Such as `GenuineIntel`.
    pub vendor: String,
    /// A `PAPI_VENDOR_` number. On Arm, the implementer.
    pub vendor_code: i32,
    /// The name under which it is sold.
    pub model_name: String,
    /// On Arm, the architecture's version.
    pub family: u32,
    /// On Arm, the part number.
    pub model: u32,
    /// On Arm, the variant.
    pub stepping: u32,
    /// On x86, the stepping again.
    pub revision: u32,
    identity: Identity,
}

/// A family of instruction sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Architecture {
    /// x86-64.
    X86,
    /// arm64.
    Arm,
    /// One whose CPUs the library cannot identify.
    Other,
}

/// Memory, and the CPUs that are nearest to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NumaNode {
    /// The kernel's number for it. The numbers may have gaps.
    pub id: u32,
    /// Its online CPUs.
    pub cpus: Vec<u32>,
    /// `None` if the kernel does not say.
    pub memory_bytes: Option<u64>,
}

/// The counters of one kind of core.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CorePmu {
    /// Its name in sysfs, such as `cpu` or `cpu_atom`.
    pub name: &'static str,
    /// Its CPUs. It may be empty if all cores are of this kind.
    pub cpus: &'static [u32],
    /// The table that its presets come from.
    pub table: Option<CpuTable>,
}

impl Hardware {
    /// This machine, as it was at the first call.
    pub fn host() -> Result<Self> {
        let machine = HardwareInfo::host().map_err(Error)?;
        let topology = &machine.topology;
        let release = Root::system().text("proc/sys/kernel/osrelease");
        let is_online = |cpu: &u32| topology.online.contains(cpu);
        let nodes = topology.nodes.iter().map(|node| NumaNode {
            id: node.id,
            cpus: node.cpus.iter().copied().filter(is_online).collect(),
            memory_bytes: node
                .memory_kb(&Root::system())
                .ok()
                .flatten()
                .map(|kilobytes| kilobytes * 1024),
        });
        Ok(Self {
            cpu: Cpu::from_processor(machine.processor.clone()),
            kernel_release: release.map_err(Error)?.unwrap_or_default(),
            cpus: topology.present.len(),
            threads_per_core: topology.threads_per_core,
            cores_per_socket: topology.cores_per_socket,
            sockets: topology.sockets,
            numa_nodes: nodes.collect(),
            caches: machine.caches.clone(),
            tlbs: machine.tlbs.clone(),
            max_mhz: machine.max_mhz,
            min_mhz: machine.min_mhz,
            hypervisor_signature: machine.hypervisor.clone(),
        })
    }

    /// The cache at `level` that holds `contents`, which may be a unified one.
    pub fn cache(&self, level: u32, contents: Contents) -> Option<&Cache> {
        let holds = |cache: &Cache| [contents, Contents::Unified].contains(&cache.contents);
        (self.caches.iter()).find(|cache| cache.level == level && holds(cache))
    }
}

impl Cpu {
    /// This machine's first CPU.
    pub fn host() -> Result<Self> {
        let processor = Processor::read(&Root::system());
        processor.map(Self::from_processor).map_err(Error)
    }

    fn from_processor(processor: Processor) -> Self {
        Self {
            architecture: match processor.identity {
                Identity::X86 { .. } => Architecture::X86,
                Identity::Arm { .. } => Architecture::Arm,
                Identity::Unknown => Architecture::Other,
            },
            vendor: processor.vendor_name,
            vendor_code: processor.vendor,
            model_name: processor.model_name,
            family: processor.family,
            model: processor.model,
            stepping: processor.stepping,
            revision: processor.revision,
            identity: processor.identity,
        }
    }

    /// The table that serves this model where it shows one kind of core, whether or not it has a PMU.
    pub fn table(&self) -> Result<Option<CpuTable>> {
        let table = table::for_cpu(&self.identity, CoreRole::Only);
        Ok(table.map_err(Error)?.map(CpuTable))
    }
}

/// One PMU for each kind of core: several on a hybrid CPU, and none in most virtual machines.
pub fn core_pmus() -> Result<Vec<CorePmu>> {
    let pmus = resolver::Pmus::host().core_pmus().map_err(Error)?;
    let public = pmus.iter().map(|pmu| CorePmu {
        name: &pmu.name,
        cpus: &pmu.cpus,
        table: pmu.table.map(CpuTable),
    });
    Ok(public.collect())
}

/// The usual name of the hypervisor, such as `KVM`, or `None` if there is no sign of one.
pub fn hypervisor() -> Option<String> {
    crate::machine::hypervisor(&Root::system())
}

/// A vendor's GPUs, or why none is found. Asking for NVIDIA's starts CUDA, which then does not work in a forked child.
pub fn gpus(vendor: GpuVendor) -> Result<&'static [Gpu]> {
    super::enter(|| vendor.find_gpus())
}
