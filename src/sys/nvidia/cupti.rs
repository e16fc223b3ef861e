//! CUPTI itself, and its host interface: a chip's metrics, configurations, and the evaluation of counter data.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::{ptr, slice};

pub use super::cupti_blocks::NOT_PERMITTED;
use super::cupti_blocks::{DISABLED, Functions, RANGE_PROFILER, UNSUPPORTED};
use super::driver::{Context, Driver};
use super::library::{Library, path_in};
use crate::abi::PAPI_ENOSUPP;
use crate::error::{Error, Result};
use crate::sys::c_string::text;
use crate::sys::fork;

/// A CUPTI that has the range profiler. Nothing in it has been called.
pub struct Candidate {
    functions: Functions,
    library: Library,
}

/// An initialised CUPTI. Several of its functions crash in one that is not.
pub struct Cupti {
    pub(super) functions: Functions,
    pub(super) driver: &'static Driver,
}

/// In the order of `CUpti_MetricType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricType {
    Counter,
    Ratio,
    Throughput,
}

/// CUPTI's knowledge of one chip. It needs no GPU.
pub struct Host {
    cupti: &'static Cupti,
    object: *mut c_void,
    generation: u32,
}

// SAFETY: a host object belongs to no thread.
unsafe impl Send for Host {}

/// How the counters are programmed for some metrics.
pub struct Config {
    host: Host,
    pub(super) metrics: Vec<CString>,
    pub(super) image: Vec<u8>,
    pub passes: usize,
}

pub(super) fn pointers(names: &[CString]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

impl Candidate {
    pub fn new(library: Library) -> Result<Self> {
        // SAFETY: the library is kept beside its functions, and `initialise` never closes it.
        let functions = unsafe { Functions::of(&library) }?;
        Ok(Self { functions, library })
    }

    pub fn initialise(self, driver: &'static Driver) -> Result<Cupti> {
        // CUPTI opens these by their bare names, and so finds its own copies only if they are loaded already.
        let file = self.library.file_of("cuptiProfilerHostInitialize");
        let beside = |name: &str| file.clone().unwrap_or_default().with_file_name(name);
        let host = match path_in("PAPI_CUDA_PERFWORKS") {
            Some(path) => {
                Ok(Library::open(&path).map_err(|error| error.about("PAPI_CUDA_PERFWORKS"))?)
            }
            None => Library::open(&beside("libnvperf_host.so")),
        };
        let target = Library::open(&beside("libnvperf_target.so"));
        std::mem::forget((self.library, host.ok(), target.ok()));
        let functions = self.functions;
        // SAFETY: the block has no pointers, and the driver is initialised.
        unsafe { functions.cuptiProfilerInitialize.call(|_| ()) }?;
        Ok(Cupti { functions, driver })
    }
}

impl Cupti {
    /// The name of a device's chip, such as `GH100`, if CUPTI can count on it.
    pub fn chip(&self, device: usize) -> Result<CString> {
        let supported = &self.functions.cuptiProfilerDeviceSupported;
        // SAFETY: the block has no pointers.
        if let Ok(levels) = unsafe { supported.call(|block| block.cuDevice = device as c_int) } {
            let obstacles = [
                (
                    levels.architecture,
                    "its architecture is too old or too new for this release",
                ),
                (levels.sli, "it is in an SLI group"),
                (
                    levels.vGpu,
                    "it is a virtual GPU, and its host has not enabled profiling",
                ),
                (
                    levels.confidentialCompute,
                    "it is in confidential-computing mode",
                ),
                (levels.cmp, "it is a mining processor"),
                (levels.wsl, "WSL does not allow it"),
            ];
            let applies = |(level, _): &&(c_int, &str)| [UNSUPPORTED, DISABLED].contains(level);
            if let Some((_, obstacle)) = obstacles.iter().find(applies) {
                let detail = format!("CUPTI cannot count on GPU {device}: {obstacle}.");
                return Err(Error::new(PAPI_ENOSUPP, detail));
            }
        }
        // SAFETY: the only pointer is a result, and a C string.
        unsafe {
            let named =
                (self.functions.cuptiDeviceGetChipName).call(|block| block.deviceIndex = device)?;
            Ok(CStr::from_ptr(named.pChipName).to_owned())
        }
    }

    /// Which of its chip's counters a context's GPU really has. It fails while anybody counts there.
    pub fn availability(&self, context: Context) -> Result<Vec<u8>> {
        let function = &self.functions.cuptiProfilerGetCounterAvailability;
        // SAFETY: `within` has checked the context. The first call only gives the size that `image` has in the second.
        self.driver.within(context, || unsafe {
            let sized = function.call(|block| block.ctx = context.handle())?;
            let mut image = vec![0; sized.counterAvailabilityImageSize];
            function.call(|block| {
                block.ctx = context.handle();
                block.counterAvailabilityImageSize = image.len();
                block.pCounterAvailabilityImage = image.as_mut_ptr();
            })?;
            Ok(image)
        })
    }
}

impl Host {
    /// Without an image from [`Cupti::availability`], every counter of the chip is taken to be there.
    pub fn new(
        cupti: &'static Cupti,
        chip: &CStr,
        availability: Option<&'static [u8]>,
    ) -> Result<Self> {
        // SAFETY: the name is a C string, and the image is CUPTI's own and outlives the object.
        let block = unsafe {
            cupti.functions.cuptiProfilerHostInitialize.call(|block| {
                block.profilerType = RANGE_PROFILER;
                block.pChipName = chip.as_ptr();
                block.pCounterAvailabilityImage = availability.map_or(ptr::null(), <[u8]>::as_ptr);
            })
        }?;
        Ok(Self {
            cupti,
            object: block.pHostObject,
            generation: fork::generation(),
        })
    }

    pub fn base_metrics(&self, kind: MetricType) -> Result<Vec<String>> {
        // SAFETY: the object is alive, and the result is an array of that many C strings.
        unsafe {
            let listed = self
                .cupti
                .functions
                .cuptiProfilerHostGetBaseMetrics
                .call(|block| {
                    (block.pHostObject, block.metricType) = (self.object, kind as c_int);
                })?;
            let names = match listed.numMetrics {
                0 => &[],
                count => slice::from_raw_parts(listed.ppMetricNames, count),
            };
            Ok(names.iter().map(|&name| text(name)).collect())
        }
    }

    /// The description and the unit of a metric, by its full name.
    pub fn properties(&self, metric: &CStr) -> Result<[String; 2]> {
        // SAFETY: the object is alive, and the results are NULL or C strings.
        unsafe {
            let found = self
                .cupti
                .functions
                .cuptiProfilerHostGetMetricProperties
                .call(|block| {
                    (block.pHostObject, block.pMetricName) = (self.object, metric.as_ptr());
                })?;
            Ok([found.pDescription, found.pDimUnit].map(|own| text(own)))
        }
    }

    /// It uses the object up, because CUPTI would put later metrics into a new pass.
    pub fn configure(self, metrics: Vec<CString>) -> Result<Config> {
        let (functions, object, names) = (&self.cupti.functions, self.object, pointers(&metrics));
        // SAFETY: the object is alive, `names` points into `metrics`, and `image` has the size that CUPTI asks for.
        unsafe {
            functions.cuptiProfilerHostConfigAddMetrics.call(|block| {
                block.pHostObject = object;
                (block.ppMetricNames, block.numMetrics) = (names.as_ptr(), names.len());
            })?;
            let sized = (functions.cuptiProfilerHostGetConfigImageSize)
                .call(|block| block.pHostObject = object)?;
            let mut image = vec![0; sized.configImageSize];
            functions.cuptiProfilerHostGetConfigImage.call(|block| {
                block.pHostObject = object;
                (block.pConfigImage, block.configImageSize) = (image.as_mut_ptr(), image.len());
            })?;
            let counted = functions.cuptiProfilerHostGetNumOfPasses.call(|block| {
                (block.pConfigImage, block.configImageSize) = (image.as_mut_ptr(), image.len());
            })?;
            Ok(Config {
                host: self,
                metrics,
                image,
                passes: counted.numOfPasses,
            })
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // In a forked child, a thread that is gone may hold CUPTI's locks.
        if self.generation == fork::generation() {
            let function = &self.cupti.functions.cuptiProfilerHostDeinitialize;
            // SAFETY: the object is alive, and is not used again.
            let _ = unsafe { function.call(|block| block.pHostObject = self.object) };
        }
    }
}

impl Config {
    /// The metrics' values in the first range of a counter-data image. One that was not collected is NaN.
    pub(super) fn evaluate(&self, data: &[u8]) -> Result<Vec<f64>> {
        let (names, mut values) = (pointers(&self.metrics), vec![f64::NAN; self.metrics.len()]);
        // SAFETY: the object is alive, `data` is CUPTI's own image, and there is a value for each name.
        unsafe {
            self.host
                .cupti
                .functions
                .cuptiProfilerHostEvaluateToGpuValues
                .call(|block| {
                    block.pHostObject = self.host.object;
                    (block.pCounterDataImage, block.counterDataImageSize) =
                        (data.as_ptr(), data.len());
                    (block.ppMetricNames, block.numMetrics) = (names.as_ptr(), names.len());
                    block.pMetricValues = values.as_mut_ptr();
                })
        }?;
        Ok(values)
    }
}
