//! Reading an event set's sensors.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::events::Sensor;
use super::power_limit;
use crate::components::{BlockingCounters, Reading, Request};
use crate::error::Result;
use crate::sys::nvidia::nvml::{Nvml, Query};

struct Counter {
    sensor: Sensor,
    reading: Reading,
    latest: AtomicU64,
}

pub struct NvmlCounters(Vec<Counter>);

impl NvmlCounters {
    pub fn new(request: &Request) -> Result<Self> {
        let sensors = request
            .selectors::<Sensor>()?
            .into_iter()
            .zip(request.natives);
        let counters = sensors.map(|(sensor, native)| Counter {
            sensor: sensor.clone(),
            reading: native.reading,
            latest: 0.into(),
        });
        Ok(Self(counters.collect()))
    }
}

impl BlockingCounters for NvmlCounters {
    fn read(&self, words: &mut [u64]) -> Result<()> {
        let nvml = Nvml::get()?;
        for (Counter { sensor, latest, .. }, word) in self.0.iter().zip(words) {
            for &device in &sensor.devices {
                let value = nvml.read(device, sensor.query);
                *word += value.map_err(|error| error.about(format_args!("GPU {device}")))?;
            }
            latest.store(*word, Relaxed);
        }
        Ok(())
    }

    /// Programs read a set, change the limit and write everything back, so a level as it was read is no error.
    fn write(&self, word: usize, value: i64) -> Result<bool> {
        let Counter {
            sensor,
            reading,
            latest,
        } = &self.0[word];
        match sensor.query {
            Query::PowerLimit => power_limit::set(sensor.devices[0], value).map(|()| true),
            _ => Ok(*reading == Reading::Instant && latest.load(Relaxed) == value as u64),
        }
    }
}
