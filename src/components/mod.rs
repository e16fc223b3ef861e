//! Sources of counts, behind one small interface.

mod appio;
mod blocking;
pub mod code;
mod component;
mod counters;
mod cuda;
pub mod defaults;
mod descriptor;
pub mod emulated;
mod files;
pub mod groups;
mod native;
mod nvml;
pub mod perf;
pub mod preset;
mod qualifier;
mod rapl;
mod refusals;
mod sde;
mod settings;
mod source;
mod sysdetect;
#[cfg(test)]
pub mod test_gpu;
mod topdown;

use std::env;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use blocking::{Blocking, BlockingCounters};
pub use component::{Component, NumberedEvents};
pub use counters::Counters;
pub use descriptor::Descriptor;
pub use native::{Native, Reading, Request};
pub use qualifier::{Qualifier, Values};
use refusals::{any_works, unknown_name};
pub use settings::{Multiplex, Settings};
pub use source::Source;

use crate::abi::{PAPI_ECMP_DISABLED, PAPI_ENOCMP};
use crate::error::{Error, Result};

/// The component that counts a CPU's own events.
pub const CPU: usize = 0;

/// Programs rely on the first two indices.
static ALL: &[&dyn Component] = &[
    &perf::CORE,
    &perf::UNCORE,
    &rapl::Rapl,
    &files::powercap::POWERCAP,
    &files::procfs::NET,
    &files::procfs::IO,
    &files::procfs::STEALTIME,
    &files::coretemp::CORETEMP,
    &files::infiniband::INFINIBAND,
    &sde::Sde,
    &sysdetect::Sysdetect,
    &topdown::Topdown,
    &cuda::Cuda,
    &nvml::Nvml,
    &files::rocm_smi::ROCM_SMI,
    &appio::Appio,
    &files::lustre::LUSTRE,
    &files::lmsensors::LMSENSORS,
    #[cfg(test)]
    &test_gpu::TestGpu,
];

/// One bit for each component that the program disabled. It outlasts a shutdown.
static DISABLED_BY_CALL: AtomicU64 = AtomicU64::new(0);
static DISABLED_BY_VARIABLE: AtomicU64 = AtomicU64::new(0);

pub fn count() -> usize {
    ALL.len()
}

/// Checks an index that a caller gave.
pub fn checked_index(index: std::ffi::c_int) -> Result<usize> {
    let valid = usize::try_from(index).ok().filter(|&index| index < count());
    valid.ok_or_else(|| {
        let last = count() - 1;
        Error::new(
            PAPI_ENOCMP,
            format!("There is no component {index}: they are numbered 0 to {last}."),
        )
    })
}

/// A component, whether or not it is disabled.
pub fn get(index: usize) -> &'static dyn Component {
    let stand_in = (index == CPU).then(emulated::component).flatten();
    stand_in.unwrap_or(ALL[index])
}

/// A component that nobody has disabled.
pub fn enabled(index: usize) -> Result<&'static dyn Component> {
    let by = if DISABLED_BY_CALL.load(Relaxed) >> index & 1 != 0 {
        "PAPI_disable_component()"
    } else if DISABLED_BY_VARIABLE.load(Relaxed) >> index & 1 != 0 {
        "PAPI_DISABLE_COMPONENTS"
    } else {
        return Ok(get(index));
    };
    Err(Error::new(PAPI_ECMP_DISABLED, format!("Disabled by {by}")))
}

/// By its name or its short name, in any case.
pub fn index_of(name: &str) -> Result<usize> {
    let is_named = |component: &&dyn Component| {
        let descriptor = component.descriptor();
        [descriptor.name, descriptor.short_name]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    ALL.iter().position(is_named).ok_or_else(|| {
        let names: Vec<_> = ALL
            .iter()
            .map(|component| component.descriptor().name)
            .collect();
        Error::new(
            PAPI_ENOCMP,
            format!(
                "There is no component \"{name}\". There are: {}.",
                names.join(", ")
            ),
        )
    })
}

pub fn after_fork() {
    ALL.iter().for_each(|component| component.after_fork());
}

pub fn shut_down() {
    ALL.iter().for_each(|component| component.shut_down());
}

pub fn disable(index: usize) {
    DISABLED_BY_CALL.fetch_or(1 << index, Relaxed);
}

/// Reads `PAPI_DISABLE_COMPONENTS`. Names of components that only upstream has are passed over.
pub fn read_disabled_from_environment() {
    let names = env::var_os("PAPI_DISABLE_COMPONENTS").unwrap_or_default();
    let names = names.to_string_lossy();
    let listed = names
        .split([',', ':', ';', ' ', '\t', '\r', '\n'])
        .filter(|name| !name.is_empty());
    let bits = listed
        .filter_map(|name| index_of(name).ok())
        .fold(0, |bits, index| bits | 1 << index);
    DISABLED_BY_VARIABLE.store(bits, Relaxed);
}
