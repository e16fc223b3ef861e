//! CUPTI's range profiler, on one context. A wrong order of its calls gives NaN or a crash, so only whole steps are offered.

use std::ffi::c_void;

use super::cupti::{Config, Cupti, pointers};
use super::cupti_blocks::{USER_RANGE, USER_REPLAY};
use super::driver::Context;
use crate::abi::PAPI_ECLOST;
use crate::error::{Error, Result};

pub struct RangeProfiler {
    cupti: &'static Cupti,
    context: Context,
    object: *mut c_void,
    config: Config,
    /// The counter-data image. CUPTI keeps its address.
    data: Vec<u8>,
    is_in_range: bool,
}

// SAFETY: any thread may use the object, one at a time.
unsafe impl Send for RangeProfiler {}

impl RangeProfiler {
    /// `config` must need one pass. The hardware is taken at the first [`Self::begin_range`].
    pub fn enable(cupti: &'static Cupti, context: Context, config: Config) -> Result<Self> {
        let functions = &cupti.functions;
        // SAFETY: `within` has checked the context, `names` points into the configuration, and the two images stay
        // where they are until the object has been disabled.
        cupti.driver.within(context, || unsafe {
            let enabled =
                (functions.cuptiRangeProfilerEnable).call(|block| block.ctx = context.handle())?;
            let mut profiler = Self {
                cupti,
                context,
                object: enabled.pRangeProfilerObject,
                config,
                data: Vec::new(),
                is_in_range: false,
            };
            let names = pointers(&profiler.config.metrics);
            let sized = functions
                .cuptiRangeProfilerGetCounterDataSize
                .call(|block| {
                    block.pRangeProfilerObject = profiler.object;
                    (block.pMetricNames, block.numMetrics) = (names.as_ptr(), names.len());
                    (block.maxNumOfRanges, block.maxNumRangeTreeNodes) = (1, 1);
                })?;
            profiler.data = vec![0; sized.counterDataSize];
            profiler.clear()?;
            let (image, data) = (&profiler.config.image, &mut profiler.data);
            functions.cuptiRangeProfilerSetConfig.call(|block| {
                block.pRangeProfilerObject = profiler.object;
                (block.pConfig, block.configSize) = (image.as_ptr(), image.len());
                (block.pCounterDataImage, block.counterDataImageSize) =
                    (data.as_mut_ptr(), data.len());
                (block.range, block.replayMode, block.maxRangesPerPass) =
                    (USER_RANGE, USER_REPLAY, 1);
                (
                    block.numNestingLevels,
                    block.minNestingLevel,
                    block.targetNestingLevel,
                ) = (1, 1, 1);
            })?;
            Ok(profiler)
        })
    }

    /// Forgets the ranges that have ended.
    pub fn clear(&mut self) -> Result<()> {
        let function = &self
            .cupti
            .functions
            .cuptiRangeProfilerCounterDataImageInitialize;
        // SAFETY: the object is enabled on a living context, and `data` has the size that CUPTI asked for.
        self.cupti.driver.within(self.context, || unsafe {
            function.call(|block| {
                block.pRangeProfilerObject = self.object;
                (block.pCounterData, block.counterDataSize) =
                    (self.data.as_mut_ptr(), self.data.len());
            })?;
            Ok(())
        })
    }

    pub fn begin_range(&mut self) -> Result<()> {
        let (functions, object) = (&self.cupti.functions, self.object);
        // SAFETY: the object is enabled and configured on a living context, and the name is a C string.
        self.cupti.driver.within(self.context, || unsafe {
            (functions.cuptiRangeProfilerStart)
                .call(|block| block.pRangeProfilerObject = object)?;
            functions.cuptiRangeProfilerPushRange.call(|block| {
                (block.pRangeProfilerObject, block.pRangeName) = (object, c"PAPI".as_ptr());
            })
        })?;
        self.is_in_range = true;
        Ok(())
    }

    /// Waits for the context's work. The values are those of the mean of the ranges since the last [`Self::clear`]:
    /// CUPTI averages each unit's raw counts over ranges of the same name, and then applies the metric's formula.
    pub fn end_range(&mut self) -> Result<Vec<f64>> {
        let (functions, object) = (&self.cupti.functions, self.object);
        let incomplete = || {
            Error::new(
                PAPI_ECLOST,
                "CUPTI has lost part of the counts. Start the set again.",
            )
        };
        if !std::mem::take(&mut self.is_in_range) {
            return Err(incomplete());
        }
        // SAFETY: a range is open on a living context, and the image that CUPTI decodes into is still `data`.
        let (stopped, decoded) = self.cupti.driver.within(self.context, || unsafe {
            (functions.cuptiRangeProfilerPopRange)
                .call(|block| block.pRangeProfilerObject = object)?;
            Ok((
                (functions.cuptiRangeProfilerStop)
                    .call(|block| block.pRangeProfilerObject = object)?,
                (functions.cuptiRangeProfilerDecodeData)
                    .call(|block| block.pRangeProfilerObject = object)?,
            ))
        })?;
        if stopped.isAllPassSubmitted == 0 || decoded.numOfRangeDropped > 0 {
            return Err(incomplete());
        }
        self.config.evaluate(&self.data)
    }
}

impl Drop for RangeProfiler {
    /// In a forked child `within` refuses, as it must: a disable there would spoil the parent's counts.
    fn drop(&mut self) {
        let function = &self.cupti.functions.cuptiRangeProfilerDisable;
        // SAFETY: the object is enabled on a living context, and is not used again.
        let disable = || unsafe { function.call(|block| block.pRangeProfilerObject = self.object) };
        let _ = self.cupti.driver.within(self.context, disable);
    }
}
