//! An event set's counters, on each of its GPUs.
//!
//! CUPTI gives values only for a range that has ended, so a read ends one and begins the next. Sums are then added up
//! here. For any other event the ranges stay in CUPTI's image, which merges their raw counts: a maximum or a ratio is
//! so computed once over the whole time, and is the same however often the set is read.

use std::collections::BTreeMap;

use super::gpus::Gpus;
use super::metric::Metric;
use super::passes;
use super::run::{self, Run};
use super::total::Total;
use crate::components::{BlockingCounters, Request};
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::nvidia::driver::Context;

/// The events of one GPU. Its vectors are in step.
#[derive(Default)]
struct Device {
    number: usize,
    words: Vec<usize>,
    names: Vec<String>,
    metrics: Vec<Metric>,
    totals: Vec<Total>,
    /// The context that was current when its first event was added.
    context: Option<Context>,
    run: Option<Run>,
    /// How many ranges CUPTI's image holds.
    ranges: u32,
    /// Why the run's counts cannot be trusted any more.
    failure: Option<Error>,
}

pub struct CudaCounters {
    gpus: &'static Gpus,
    devices: Lock<Vec<Device>>,
}

/// What follows the end of a range.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Continue,
    Reset,
    Stop,
}

impl Device {
    fn start(&mut self, gpus: &'static Gpus) -> Result<()> {
        self.totals.fill(Total::default());
        (self.ranges, self.failure) = (0, None);
        let configure = || passes::configure(gpus, self.number, &self.metrics, &self.names);
        self.run = Some(Run::prepare(gpus, self.number, self.context, configure)?.begin()?);
        Ok(())
    }

    /// Brings the totals up to date. After a failure the counters are given back.
    fn collect(&mut self, next: Next) -> Result<()> {
        if let Some(mut run) = self.run.take() {
            match self.end_range(&mut run, next) {
                Ok(()) => self.run = (next != Next::Stop).then_some(run),
                Err(error) => self.failure = Some(error.about(format_args!("GPU {}", self.number))),
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn end_range(&mut self, run: &mut Run, next: Next) -> Result<()> {
        let means = run.profiler.end_range()?;
        self.ranges += 1;
        for ((total, metric), mean) in self.totals.iter_mut().zip(&self.metrics).zip(means) {
            total.update(metric, mean, self.ranges)?;
        }
        if next == Next::Stop {
            return Ok(());
        }
        if next == Next::Reset || self.metrics.iter().all(|metric| metric.adds_up) {
            self.totals.iter_mut().for_each(Total::settle);
            self.ranges = 0;
            run.profiler.clear()?;
        }
        run.profiler.begin_range()
    }

    /// With `after_read`, a sum keeps what other threads have launched since that read.
    fn reset(&mut self, after_read: bool) -> Result<()> {
        if after_read {
            self.totals.iter_mut().for_each(Total::count_from_here);
        }
        let needs_new_range =
            |metric: &Metric| !metric.adds_up || (metric.is_double && !after_read);
        if self.metrics.iter().any(needs_new_range) {
            self.collect(Next::Reset)?;
        }
        for (total, metric) in self.totals.iter_mut().zip(&self.metrics) {
            if !metric.adds_up {
                *total = Total::default();
            } else if !after_read {
                total.count_from_here();
            }
        }
        Ok(())
    }
}

/// Sorts a request's events by device, and checks those that differ from the `earlier` ones.
fn plan(gpus: &'static Gpus, request: &Request, earlier: &[Device]) -> Result<Vec<Device>> {
    let mut devices: BTreeMap<usize, Device> = BTreeMap::new();
    for (word, metric) in request.selectors::<Metric>()?.into_iter().enumerate() {
        let device = devices.entry(metric.device).or_default();
        device.words.push(word);
        device.names.push(request.natives[word].name.clone());
        device.metrics.push(metric.clone());
        device.totals.push(Total::default());
    }
    let current = gpus.driver.current();
    for (&number, device) in &mut devices {
        let before = earlier.iter().find(|own| own.number == number);
        if before.is_none_or(|before| before.metrics != device.metrics) {
            passes::configure(gpus, number, &device.metrics, &device.names)?;
        }
        device.number = number;
        device.context = before.map_or(current.filter(|own| own.device == number), |before| {
            before.context
        });
    }
    Ok(devices.into_values().collect())
}

impl CudaCounters {
    /// It takes no GPU, and creates no context.
    pub fn new(request: &Request) -> Result<Self> {
        let gpus = Gpus::get()?;
        let devices = Lock::new(plan(gpus, request, &[])?);
        Ok(Self { gpus, devices })
    }

    /// Acts on every device, even after one has failed.
    fn on_each(&self, action: impl FnMut(&mut Device) -> Result<()>) -> Result<()> {
        Vec::from_iter(self.devices.lock().iter_mut().map(action))
            .into_iter()
            .collect()
    }
}

impl BlockingCounters for CudaCounters {
    fn start(&self) -> Result<()> {
        let mut devices = self.devices.lock();
        if let Some(Context { device: other, .. }) = self.gpus.driver.current() {
            if (devices.iter()).all(|own| own.number != other && own.context.is_none()) {
                run::warn_once(&format!(
                    "this thread uses GPU {other}, and the cuda events count another. Add :device={other} to them, or set CUDA_VISIBLE_DEVICES."
                ));
            }
        }
        let started = devices
            .iter_mut()
            .try_for_each(|device| device.start(self.gpus));
        started.inspect_err(|_| devices.iter_mut().for_each(|device| device.run = None))
    }

    fn read(&self, words: &mut [u64]) -> Result<()> {
        self.on_each(|device| {
            device.collect(Next::Continue)?;
            for ((&word, total), metric) in
                device.words.iter().zip(&device.totals).zip(&device.metrics)
            {
                words[word] = total.word(metric);
            }
            Ok(())
        })
    }

    fn reset(&self, after_read: bool) -> Result<()> {
        self.on_each(|device| device.reset(after_read))
    }

    fn stop(&self) -> Result<()> {
        self.on_each(|device| device.collect(Next::Stop))
    }

    fn reshape(&self, request: &Request) -> Result<bool> {
        let mut devices = self.devices.lock();
        *devices = plan(self.gpus, request, &devices)?;
        Ok(true)
    }
}
