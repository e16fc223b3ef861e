//! System calls, signals, fork and per-architecture instructions, behind safe interfaces.

pub mod allocator;
pub mod arch;
pub mod bare_thread;
pub mod buckets;
pub mod bytes;
pub mod c_string;
#[cfg(feature = "c-library")]
mod embedding;
pub mod environment;
pub mod exit;
pub mod files;
pub mod fork;
pub mod host;
pub mod imports;
pub mod io_calls;
pub mod last_error;
pub mod lock;
pub mod mapping;
pub mod mask;
pub mod memory;
pub mod needed;
pub mod nvidia;
pub mod perf;
pub mod process;
pub mod repeater;
pub mod root;
pub mod sde;
pub mod section;
pub mod signal;
pub mod stack;
pub mod termination;
pub mod thread;
pub mod valgrind;
