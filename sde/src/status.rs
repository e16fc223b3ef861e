//! Return codes, and the messages that `PAPI_VERBOSE` asks for.

use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

pub const SDE_OK: c_int = 0;
pub const SDE_EINVAL: c_int = -1;
pub const SDE_ENOMEM: c_int = -2;
pub const SDE_ECMP: c_int = -4;
pub const SDE_ENOEVNT: c_int = -7;

/// The macros of `sde_lib.h` read these two.
#[unsafe(export_name = "_sde_be_verbose")]
static VERBOSE: AtomicI32 = AtomicI32::new(0);
#[unsafe(export_name = "_sde_debug")]
static DEBUG: AtomicI32 = AtomicI32::new(0);

/// A code, and its cause.
pub struct Failure(pub c_int, pub &'static str);

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub const NO_MEMORY: Failure = Failure(SDE_ENOMEM, "there is no memory left");

pub fn invalid(cause: &'static str) -> Failure {
    Failure(SDE_EINVAL, cause)
}

pub fn read_environment() {
    VERBOSE.store(std::env::var_os("PAPI_VERBOSE").is_some().into(), Relaxed);
    let debug = std::env::var("PAPI_DEBUG").unwrap_or_default();
    DEBUG.store(
        (debug.contains("SUBSTRATE") || debug.contains("ALL")).into(),
        Relaxed,
    );
}

/// Runs the body of the C function `name`, and gives its return code.
pub fn code(name: &str, body: impl FnOnce() -> Result) -> c_int {
    let Err(Failure(code, cause)) = body() else {
        return SDE_OK;
    };
    if VERBOSE.load(Relaxed) != 0 {
        let _ = writeln!(std::io::stderr(), "PAPI SDE Error: {name}: {cause}.");
    }
    code
}
