//! The facts behind `papi doctor`: what may stand between this process and the counters.
//!
//! A program seldom needs them, because each [`Error`] already gives its cause and remedy.
//!
//! ```
//! let access = papi::diagnosis::Access::current()?;
//! if access.paranoid > Some(1) && !access.privileged() {
//!     assert!(!papi::Component::CPU.may_count_kernel());
//! }
//! # Ok::<(), papi::Error>(())
//! ```

use std::io;

use super::{Error, Result, enter};
use crate::components::perf;
use crate::components::perf::libpfm;
use crate::components::perf::resolver::Pmus;
pub use crate::machine::access::{Access, Seccomp};
use crate::machine::gpus::{self, GpuVendor};
use crate::sys::nvidia;
use crate::sys::perf::{Attributes, Counter, DUMMY_EVENT, Place};
use crate::sys::root::Root;

impl Access {
    /// The settings that apply to this process now.
    pub fn current() -> Result<Self> {
        Self::read(&Root::system()).map_err(Error)
    }
}

/// Opens and closes the plainest counter. A seccomp filter may answer by killing the process.
pub fn try_perf_event_open() -> io::Result<()> {
    let (type_, config) = DUMMY_EVENT;
    let mut attributes = Attributes {
        type_,
        config,
        ..Attributes::default()
    };
    attributes.set_exclude_kernel(1);
    attributes.set_exclude_hv(1);
    Counter::open(&attributes, Place { task: 0, cpu: -1 }, None).map(drop)
}

/// Whether `/sys` is mounted. The kernel lists its PMUs there.
pub fn has_sysfs() -> bool {
    Root::system().path("sys/bus").is_dir()
}

/// What is lost because the kernel is older than the CPU, and the remedy.
pub fn kernel_limitation() -> Result<Option<&'static str>> {
    Pmus::host().kernel_limitation().map_err(Error)
}

/// Loads libpfm4, which knows the native events that the built-in tables lack.
pub fn check_libpfm() -> Result<()> {
    enter(|| libpfm::with(|_| ()))
}

/// Whether a thread reads its own hardware counters without a system call.
pub fn reads_from_user_space() -> bool {
    enter(|| Ok(perf::reads_from_user_space())) == Ok(true)
}

/// Whether the variable `PAPIX_USER_READ` makes every read a system call.
pub fn user_reads_are_switched_off() -> bool {
    !perf::USER_READ.is_on()
}

/// Whether the machine has one of a vendor's GPUs, whether or not its driver works.
pub fn has_gpu(vendor: GpuVendor) -> bool {
    gpus::is_on_pci_bus(vendor) || (vendor == GpuVendor::Nvidia && nvidia::has_kernel_driver())
}
