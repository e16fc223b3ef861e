//! The CPU, its caches and topology, timers, memory use and address maps.

pub mod access;
pub mod caches;
pub mod clock;
pub mod cpu;
mod cpuid;
pub mod cpulist;
pub mod files;
pub mod gpus;
mod hardware_info;
mod hypervisor;
pub mod images;
pub mod memory;
pub mod processor;
#[cfg(test)]
mod tests;
pub mod topology;

pub use hardware_info::{HardwareInfo, kernel_release};
pub use hypervisor::hypervisor;
