//! The debug level: what happens when a call fails, beyond its return value.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};

use crate::abi::{PAPI_QUIET, PAPI_VERB_ECONT, PAPI_VERB_ESTOP};
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::mask::with_signals_blocked;
use crate::sys::signal::write_stderr;

pub type Handler = extern "C" fn(c_int) -> c_int;

static LEVEL: AtomicI32 = AtomicI32::new(PAPI_QUIET);
static IS_VERBOSE: AtomicBool = AtomicBool::new(false);
static HANDLER: Lock<Option<Handler>> = Lock::new(None);

/// Reads `PAPI_VERBOSE`, which has the cause of each failure printed. As in upstream, any value switches that on.
pub(super) fn read_environment() {
    IS_VERBOSE.store(std::env::var_os("PAPI_VERBOSE").is_some(), Relaxed);
}

pub fn level() -> c_int {
    LEVEL.load(Relaxed)
}

pub fn set_level(level: c_int) -> Result<()> {
    if ![PAPI_QUIET, PAPI_VERB_ECONT, PAPI_VERB_ESTOP].contains(&level) {
        return Err(Error::invalid(format!(
            "{level} is not a debug level: use PAPI_QUIET, PAPI_VERB_ECONT or PAPI_VERB_ESTOP."
        )));
    }
    LEVEL.store(level, Relaxed);
    Ok(())
}

pub fn handler() -> Option<Handler> {
    // A hot call gets here too, and a jump out of it must not leave the lock held.
    with_signals_blocked(|| *HANDLER.lock_patiently()?)
}

pub fn set_handler(handler: Option<Handler>) {
    *HANDLER.lock() = handler;
}

/// Acts on a failure as the level says. The program's handler, if it gave one, acts instead.
pub fn announce(code: c_int, detail: &[u8]) {
    let level = level();
    if level == PAPI_QUIET {
        if IS_VERBOSE.load(Relaxed) {
            write_stderr([b"PAPI Error: ", detail, b""]);
        }
        return;
    }
    if let Some(handler) = handler() {
        handler(code);
        return;
    }
    write_stderr([b"PAPI Error: ", detail, b""]);
    if level == PAPI_VERB_ESTOP {
        std::process::exit(-code);
    }
}
