//! The GPUs' attributes: NVIDIA's from the CUDA driver, and AMD's from the kernel's topology.

use std::ffi::c_int;

use once_cell::race::OnceBox;

use super::access::Access;
use super::files::{field, numbered};
use crate::abi::*;
use crate::error::{Error, Result};
use crate::sys::nvidia::driver::Driver;
use crate::sys::root::Root;

/// A maker of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuVendor {
    /// Its GPUs are numbered as CUDA numbers them.
    Nvidia,
    /// Its GPUs are in the kernel's order.
    Amd,
}

/// One GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// NVIDIA's product, or AMD's instruction set, such as `gfx90a`.
    pub name: String,
    /// A hash of NVIDIA's UUID, or AMD's PCI address.
    pub uid: u64,
    /// The major and minor version of its architecture.
    pub compute_capability: [u32; 2],
    /// Its sizes and features.
    pub attributes: Vec<GpuAttribute>,
}

/// A size or a feature of a GPU.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GpuAttribute {
    /// Its `PAPI_DEV_ATTR__` number in the C interface.
    pub code: i32,
    /// What `papi_hardware_avail` calls it.
    pub label: &'static str,
    /// For a feature, 1 if the GPU has it.
    pub value: u32,
    /// Whether it is a feature, and not a size.
    pub is_feature: bool,
}

/// PAPI's number, the driver's number and the label.
#[rustfmt::skip]
const NVIDIA_SIZES: [(c_int, c_int, &str); 12] = [
    (PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE, 10, "Warp size"),
    (PAPI_DEV_ATTR__CUDA_UINT_THR_PER_BLK, 1, "Max threads per block"),
    (PAPI_DEV_ATTR__CUDA_UINT_BLK_PER_SM, 106, "Max blocks per multiprocessor"),
    (PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_BLK, 8, "Max shared memory per block"),
    (PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_SM, 81, "Max shared memory per multiprocessor"),
    (PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_X, 2, "Max block dim x"),
    (PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Y, 3, "Max block dim y"),
    (PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Z, 4, "Max block dim z"),
    (PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_X, 5, "Max grid dim x"),
    (PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Y, 6, "Max grid dim y"),
    (PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Z, 7, "Max grid dim z"),
    (PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, 16, "Multiprocessor count"),
];
#[rustfmt::skip]
const NVIDIA_FEATURES: [(c_int, c_int, &str); 5] = [
    (PAPI_DEV_ATTR__CUDA_UINT_MULTI_KERNEL, 31, "Multiple kernels per context"),
    (PAPI_DEV_ATTR__CUDA_UINT_MAP_HOST_MEM, 19, "Can map host memory"),
    (PAPI_DEV_ATTR__CUDA_UINT_MEMCPY_OVERLAP, 15, "Can overlap compute and data transfer"),
    (PAPI_DEV_ATTR__CUDA_UINT_UNIFIED_ADDR, 41, "Has unified addressing"),
    (PAPI_DEV_ATTR__CUDA_UINT_MANAGED_MEM, 83, "Has managed memory"),
];
const NVIDIA_CAPABILITY: [c_int; 2] = [75, 76];

const KFD_NODES: &str = "sys/class/kfd/kfd/topology/nodes";
/// The kernel does not state these. Every GPU that ROCm runs on has them.
const AMD_WORKGROUP: u32 = 1024;
const AMD_GRID: u32 = u32::MAX;

impl GpuVendor {
    /// Its GPUs, as they were at the first call that found one.
    pub(crate) fn find_gpus(self) -> Result<&'static [Gpu]> {
        static FOUND: [OnceBox<Vec<Gpu>>; 2] = [OnceBox::new(), OnceBox::new()];
        let find = || match self {
            Self::Nvidia => nvidia_gpus(),
            Self::Amd => amd_gpus(&Root::system()),
        };
        Ok(FOUND[self as usize].get_or_try_init(|| find().map(Box::new))?)
    }
}

/// As in upstream, the djb2 hash of the UUID as NVML writes it.
fn nvidia_uid(uuid: [u8; 16]) -> u64 {
    let hex = format!("{:032x}", u128::from_be_bytes(uuid));
    let text = [
        "GPU",
        &hex[..8],
        &hex[8..12],
        &hex[12..16],
        &hex[16..20],
        &hex[20..],
    ]
    .join("-");
    (text.bytes()).fold(5381, |hash: u64, byte| {
        hash.wrapping_mul(33).wrapping_add(byte.into())
    })
}

fn nvidia_gpus() -> Result<Vec<Gpu>> {
    let driver = Driver::get()?;
    driver.check_not_forked()?;
    let describe = |device: usize| {
        let mut attributes = Vec::new();
        for (rows, is_feature) in [(&NVIDIA_SIZES[..], false), (&NVIDIA_FEATURES, true)] {
            for &(code, number, label) in rows {
                let value = driver.attribute(device, number)?;
                attributes.push(GpuAttribute {
                    code,
                    label,
                    value,
                    is_feature,
                });
            }
        }
        let [major, minor] = NVIDIA_CAPABILITY.map(|number| driver.attribute(device, number));
        Ok(Gpu {
            name: driver.name(device)?,
            uid: nvidia_uid(driver.uuid(device)?),
            compute_capability: [major?, minor?],
            attributes,
        })
    };
    (0..driver.device_count()?).map(describe).collect()
}

/// `None` for a node that is a CPU, or whose properties are withheld.
fn amd_gpu(properties: &str) -> Option<Gpu> {
    let number = |key: &str| -> Option<u32> {
        (properties.lines())
            .find_map(|line| line.strip_prefix(key)?.strip_prefix(' ')?.parse().ok())
    };
    let (simds, per_unit) = (
        number("simd_count").filter(|&count| count > 0)?,
        number("simd_per_cu")?,
    );
    let version = number("gfx_target_version")?;
    let [major, minor, step] = [version / 10_000, version / 100 % 100, version % 100];
    #[rustfmt::skip]
    let sizes = [
        (PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE, "Wavefront size", number("wave_front_size")?),
        (PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU, "SIMD per compute unit", per_unit),
        (PAPI_DEV_ATTR__ROCM_UINT_WORKGROUP_SIZE, "Max threads per workgroup", AMD_WORKGROUP),
        (PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU, "Max waves per compute unit", number("max_waves_per_simd")?.checked_mul(per_unit)?),
        (PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG, "Max shared memory per workgroup", number("lds_size_in_kb")?.checked_mul(1024)?),
        (PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_X, "Max workgroup dim x", AMD_WORKGROUP),
        (PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Y, "Max workgroup dim y", AMD_WORKGROUP),
        (PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Z, "Max workgroup dim z", AMD_WORKGROUP),
        (PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_X, "Max grid dim x", AMD_GRID),
        (PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Y, "Max grid dim y", AMD_GRID),
        (PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Z, "Max grid dim z", AMD_GRID),
        (PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT, "Compute unit count", simds.checked_div(per_unit)?),
    ];
    let size = |(code, label, value)| GpuAttribute {
        code,
        label,
        value,
        is_feature: false,
    };
    Some(Gpu {
        name: format!("gfx{major}{minor:x}{step:x}"),
        uid: u64::from(number("domain").unwrap_or(0)) << 32 | u64::from(number("location_id")?),
        compute_capability: [major, minor],
        attributes: sizes.map(size).into(),
    })
}

fn amd_gpus(root: &Root) -> Result<Vec<Gpu>> {
    let mut gpus = Vec::new();
    for node in numbered(root, KFD_NODES, "")? {
        let properties = root.text(format!("{KFD_NODES}/{node}/properties"))?;
        gpus.extend(properties.as_deref().and_then(amd_gpu));
    }
    if gpus.is_empty() {
        let detail = "No AMD GPU is in /sys/class/kfd. Load the amdgpu driver, or give the container its GPUs.";
        return Err(Error::new(PAPI_ECMP, detail));
    }
    Ok(gpus)
}

/// Whether NVIDIA's driver keeps its counters for administrators, and this process is none.
pub fn nvidia_denies_counting() -> bool {
    let root = Root::system();
    let options = root
        .text("proc/driver/nvidia/params")
        .ok()
        .flatten()
        .unwrap_or_default();
    field(&options, "RmProfilingAdminOnly") == Some("1")
        && Access::read(&root).is_ok_and(|access| !access.privileged())
}

/// Whether one of the vendor's GPUs is on the PCI bus, with a driver or without.
pub fn is_on_pci_bus(vendor: GpuVendor) -> bool {
    const DEVICES: &str = "sys/bus/pci/devices";
    /// Display controllers and accelerators.
    const CLASSES: [&str; 2] = ["0x03", "0x12"];
    let id = match vendor {
        GpuVendor::Nvidia => "0x10de",
        GpuVendor::Amd => "0x1002",
    };
    let root = Root::system();
    root.names(DEVICES)
        .unwrap_or_default()
        .iter()
        .any(|device| {
            let text = |file: &str| {
                root.text(format!("{DEVICES}/{device}/{file}"))
                    .ok()
                    .flatten()
                    .unwrap_or_default()
            };
            text("vendor") == id && CLASSES.iter().any(|class| text("class").starts_with(class))
        })
}
