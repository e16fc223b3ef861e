//! Taking one GPU's counters, for the time from a start to a stop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::gpus::Gpus;
use crate::abi::{PAPI_ECLOST, PAPI_ECMP, PAPI_ECNFLCT, PAPI_EISRUN, PAPI_EPERM};
use crate::error::{Error, Result};
use crate::machine::gpus::nvidia_denies_counting;
use crate::sys::fork;
use crate::sys::lock::Lock;
use crate::sys::nvidia::cupti::{Config, NOT_PERMITTED};
use crate::sys::nvidia::driver::{Context, Primary};
use crate::sys::nvidia::range_profiler::RangeProfiler;
use crate::sys::signal::write_stderr;
use crate::sys::thread::{Tid, current_tid};

/// The thread that started the run on each device. CUPTI would let a second run begin, and mix the two.
static RUNNING: Lock<BTreeMap<usize, Tid>> = Lock::new(BTreeMap::new());

struct Claim {
    device: usize,
    generation: u32,
}

/// The fields are dropped in their order, which matters.
pub struct Run {
    pub profiler: RangeProfiler,
    _primary: Option<Primary>,
    _claim: Claim,
}

impl Claim {
    fn new(device: usize) -> Result<Self> {
        let mut running = RUNNING.lock();
        if let Some(&thread) = running.get(&device) {
            let code = if thread == current_tid() {
                PAPI_EISRUN
            } else {
                PAPI_ECNFLCT
            };
            let detail = format!(
                "GPU {device} counts for one event set at a time, and thread {thread} has one running."
            );
            return Err(Error::new(code, detail));
        }
        running.insert(device, current_tid());
        let generation = fork::generation();
        Ok(Self { device, generation })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.generation == fork::generation() {
            RUNNING.lock().remove(&self.device);
        }
    }
}

/// Counting another context than the program meant gives zeroes, which must not pass in silence.
pub fn warn_once(text: &str) {
    static WAS_GIVEN: AtomicBool = AtomicBool::new(false);
    if !WAS_GIVEN.swap(true, Relaxed) {
        write_stderr([b"PAPI Warning: ", text.as_bytes(), b""]);
    }
}

/// As in upstream, the context of the first add. Failing that the current one, and failing that the primary one.
fn choose_context(
    gpus: &Gpus,
    device: usize,
    at_add: Option<Context>,
) -> Result<(Context, Option<Primary>)> {
    let at_add = at_add.filter(|&context| gpus.driver.is_alive(context));
    let current = gpus.driver.current().filter(|own| own.device == device);
    if at_add.is_some() && current.is_some() && at_add != current {
        warn_once(
            "a cuda event set counts the context that was current when its events were added, and another is current at its start. Kernels in that one are not counted.",
        );
    }
    match at_add.or(current) {
        Some(context) => Ok((context, None)),
        None => {
            (gpus.driver.retain_primary(device)).map(|(context, primary)| (context, Some(primary)))
        }
    }
}

fn explained(error: Error) -> Error {
    match error.code() {
        // Not every release of CUPTI says that permission is what it lacks.
        PAPI_ECMP if nvidia_denies_counting() => {
            Error::new(PAPI_EPERM, format!("{NOT_PERMITTED} {error}"))
        }
        // No count has been lost yet, and that code would have the start tried again.
        PAPI_ECLOST => Error::new(PAPI_ECMP, error.to_string()),
        _ => error,
    }
}

impl Run {
    /// Its first range has not begun yet.
    pub fn prepare(
        gpus: &'static Gpus,
        device: usize,
        at_add: Option<Context>,
        configure: impl FnOnce() -> Result<Config>,
    ) -> Result<Self> {
        gpus.driver.check_not_forked()?;
        let claim = Claim::new(device)?;
        let (context, primary) = choose_context(gpus, device, at_add).map_err(explained)?;
        let enable = || {
            // Work from before the start must not be counted.
            gpus.driver.within(context, || gpus.driver.synchronize())?;
            gpus.learn_availability(context)?;
            RangeProfiler::enable(gpus.cupti, context, configure()?)
        };
        Ok(Self {
            profiler: enable().map_err(explained)?,
            _primary: primary,
            _claim: claim,
        })
    }

    pub fn begin(mut self) -> Result<Self> {
        self.profiler.begin_range().map_err(explained)?;
        Ok(self)
    }
}
