//! The GPU's part of `papi doctor --validate`: kernels of known work, on each GPU.

use std::ffi::CStr;

use anyhow::Result;
use papi::hardware::{self, GpuVendor};
use papi::{Component, Event, EventSet};

use super::comparison::{Comparison, complain};
use super::gpu_kernels::{COPY_BYTES, Kernels, THREADS};

const ROUNDS: u32 = 100;
const DRAM_READS: &str = "cuda:::dram__bytes_read.sum";
/// The cache keeps some of the data, and the driver and a display have traffic of their own.
const DRAM_TOLERANCE: f64 = 0.1;

/// A kernel, and what each preset counts in one round of one thread. These counts are exact.
#[rustfmt::skip]
const TRIALS: [(&CStr, &[(&str, i64)]); 3] = [
    (c"fp16", &[("PAPI_CUDA_FP16_FMA", 4), ("PAPI_CUDA_FP16_OPS", 22), ("PAPI_CUDA_FP_FMA", 4)]),
    (c"fp32", &[("PAPI_CUDA_FP32_FMA", 4), ("PAPI_CUDA_FP32_OPS", 11), ("PAPI_CUDA_FP64_OPS", 0)]),
    (c"fp64", &[("PAPI_CUDA_FP64_FMA", 4), ("PAPI_CUDA_FP64_OPS", 11), ("PAPI_CUDA_FP32_OPS", 0)]),
];

/// One comparison for each event that the GPU has, with its expected count.
fn compare(
    device: usize,
    kernel: &str,
    expectations: &[(&'static str, i64)],
    tolerance: f64,
    work: impl FnOnce() -> Result<()>,
) -> Vec<Comparison> {
    let named = |&(name, expected): &(&'static str, i64)| {
        let event = Event::named(&format!("{name}:device={device}")).ok()?;
        Some((event, (name, expected)))
    };
    let (events, expectations): (Vec<Event>, Vec<(&str, i64)>) =
        expectations.iter().filter_map(named).unzip();
    let measure = || -> Result<Vec<i64>> {
        let (worked, counts) = EventSet::new(&events)?.measure(work)?;
        worked.map(|()| counts.iter().map(|count| count.value.to_raw()).collect())
    };
    let counts = measure();
    let comparison = |(index, (preset, expected)): (usize, (&'static str, i64))| {
        let measured = counts.as_ref().ok().map(|counts| counts[index]);
        let error =
            measured.map(|measured| (measured - expected) as f64 / expected.max(THREADS) as f64);
        Comparison {
            preset,
            kernel: format!("{kernel} on GPU {device}"),
            expected,
            measured,
            error_percent: error.map(|error| 100.0 * error),
            passed: error.is_some_and(|error| error.abs() <= tolerance),
            note: counts
                .as_ref()
                .err()
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    };
    expectations
        .into_iter()
        .enumerate()
        .map(comparison)
        .collect()
}

fn compare_on(device: usize) -> Result<Vec<Comparison>> {
    Event::named(&format!("PAPI_CUDA_FP32_FMA:device={device}"))?;
    let kernels = Kernels::load(device)?;
    let read = [(DRAM_READS, COPY_BYTES.into())];
    let mut comparisons = compare(device, "copy", &read, DRAM_TOLERANCE, || kernels.copy());
    for (kernel, per_round) in TRIALS {
        let total =
            |&(preset, count): &(&'static str, i64)| (preset, count * THREADS * i64::from(ROUNDS));
        let totals = Vec::from_iter(per_round.iter().map(total));
        let work = || kernels.compute(kernel, ROUNDS);
        comparisons.extend(compare(
            device,
            &kernel.to_string_lossy(),
            &totals,
            0.0,
            work,
        ));
    }
    Ok(comparisons)
}

/// The comparisons, and the names of the presets that the GPUs have.
pub fn measure() -> papi::Result<(Vec<Comparison>, Vec<String>)> {
    let cuda = Component::named("cuda")?;
    let mut comparisons = Vec::new();
    for device in 0..hardware::gpus(GpuVendor::Nvidia).map_or(0, <[_]>::len) {
        match compare_on(device) {
            Ok(own) => comparisons.extend(own),
            Err(error) => complain(format_args!("GPU {device} is not checked: {error}")),
        }
    }
    let available = cuda.presets().filter(|preset| preset.check().is_ok());
    Ok((
        comparisons,
        available.map(|preset| preset.to_string()).collect(),
    ))
}
