//! System calls, signals, fork and per-architecture instructions, behind safe interfaces.

pub mod arch;
pub mod bare_thread;
pub mod buckets;
pub mod c_string;
pub mod environment;
pub mod exit;
pub mod files;
pub mod fork;
pub mod host;
pub mod last_error;
pub mod lock;
pub mod memory;
pub mod needed;
pub mod perf;
pub mod process;
pub mod repeater;
pub mod root;
pub mod sde;
pub mod signal;
pub mod thread;
pub mod valgrind;
