//! Setting a GPU's power limit, and putting it back.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::sys::fork;
use crate::sys::lock::Lock;
use crate::sys::nvidia::nvml::{Nvml, Query};

/// The limit before this process first changed it. The key has the fork generation, as a child must not undo what its
/// parent did, and the device.
static ORIGINAL: Lock<BTreeMap<(u32, u32), u32>> = Lock::new(BTreeMap::new());

pub fn set(device: u32, milliwatts: i64) -> Result<()> {
    let nvml = Nvml::get()?;
    let read = |query: Query| nvml.read(device, query).map(|limit| limit as i64);
    let mut original = ORIGINAL.lock();
    let present = read(Query::PowerLimit)?;
    if milliwatts == present {
        return Ok(());
    }
    let (lowest, highest) = (
        read(Query::LowestPowerLimit)?,
        read(Query::HighestPowerLimit)?,
    );
    if !(lowest..=highest).contains(&milliwatts) {
        return Err(Error::invalid(format!(
            "The power limit of GPU {device} must be from {lowest} to {highest} mW."
        )));
    }
    nvml.set_power_limit(device, milliwatts as u32)?;
    original
        .entry((fork::generation(), device))
        .or_insert(present as u32);
    Ok(())
}

/// Restores the limits that this process has changed, of the devices that `wanted` accepts.
pub fn restore(wanted: impl Fn(u32) -> bool) -> Result<()> {
    let mut outcome = Ok(());
    ORIGINAL.lock().retain(|&(generation, device), &mut limit| {
        if generation != fork::generation() || !wanted(device) {
            return true;
        }
        let restored = Nvml::get().and_then(|nvml| nvml.set_power_limit(device, limit));
        restored.map_err(|error| outcome = Err(error)).is_err()
    });
    outcome
}
