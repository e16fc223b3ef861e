//! All that differs between architectures. Another one needs a file with the same items, and nothing elsewhere.
//!
//! Everything here is safe in a signal handler.

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(any(target_arch = "powerpc64", target_arch = "riscv64"))]
mod plain;
#[cfg(target_arch = "powerpc64")]
mod powerpc64;
#[cfg(target_arch = "riscv64")]
mod riscv64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
#[cfg(target_arch = "powerpc64")]
pub use powerpc64::*;
#[cfg(target_arch = "riscv64")]
pub use riscv64::*;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;
