//! NVIDIA's libraries, loaded at first use: the CUDA driver, CUPTI and NVML. Nothing of theirs is needed to build.

pub mod cupti;
mod cupti_blocks;
pub mod driver;
#[cfg(test)]
mod layout_tests;
mod library;
pub mod nvml;
pub mod range_profiler;

pub use library::{Library, path_in};

use super::root::Root;

/// Whether the kernel has NVIDIA's driver, or WSL's way to one. Finding out loads nothing.
pub fn has_kernel_driver() -> bool {
    let signs = ["proc/driver/nvidia", "dev/nvidiactl", "dev/dxg"];
    signs.iter().any(|sign| Root::system().path(sign).exists())
}
