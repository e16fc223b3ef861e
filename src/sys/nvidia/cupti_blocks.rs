//! CUPTI's functions, and the block of parameters that each takes. They are the same from CUDA 12.6 to 13.0, and later
//! releases tell an older block by its size.

#![allow(
    non_snake_case,
    non_camel_case_types,
    reason = "they are NVIDIA's names"
)]

use std::ffi::{c_char, c_int, c_void};
use std::mem::{self, offset_of};

use super::library::Library;
use crate::abi::{PAPI_ECMP, PAPI_ECNFLCT, PAPI_ENOMEM, PAPI_ENOSUPP, PAPI_EPERM};
use crate::error::{Error, Result};

pub const RANGE_PROFILER: c_int = 0;
pub const USER_RANGE: c_int = 2;
pub const USER_REPLAY: c_int = 3;
pub const UNSUPPORTED: c_int = 1;
pub const DISABLED: c_int = 2;

pub const NOT_PERMITTED: &str = "The driver lets only root count on the GPU. Set the nvidia module's option NVreg_RestrictProfilingToAdminUsers=0, or have CAP_SYS_ADMIN.";
const BUSY: &str = "Another profiler has the GPU's counters. End Nsight or the other counting process, or run `dcgmi profile --pause`.";

pub trait Block {
    /// All zeroes, but for its size.
    fn blank() -> Self;
}

pub struct Function<B> {
    name: &'static str,
    pointer: unsafe extern "C" fn(&mut B) -> c_int,
}

impl<B: Block> Function<B> {
    /// Calls it with the block that `fill` fills in, and returns that block.
    ///
    /// # Safety
    /// The pointers that `fill` stores must be valid for what the function does with them.
    pub unsafe fn call(&self, fill: impl FnOnce(&mut B)) -> Result<B> {
        let mut block = B::blank();
        fill(&mut block);
        // SAFETY: the block has this function's layout, and the caller vouches for its pointers.
        let status = unsafe { (self.pointer)(&mut block) };
        let (code, cause) = match status {
            0 => return Ok(block),
            8 => (PAPI_ENOMEM, "CUPTI is out of memory."),
            26 | 36 | 39 => (PAPI_ECNFLCT, BUSY),
            35 | 40 => (PAPI_EPERM, NOT_PERMITTED),
            27 | 33 | 41..=45 => (
                PAPI_ENOSUPP,
                "CUPTI cannot count on this GPU in its present mode.",
            ),
            46 => (
                PAPI_ENOSUPP,
                "This release of CUPTI does not know the GPU's chip. Use one of the GPU's time.",
            ),
            _ => (
                PAPI_ECMP,
                "CUPTI failed. Check that the driver is no older than CUPTI, and dmesg for an Xid.",
            ),
        };
        Err(Error::new(
            code,
            format!("{cause} ({} gave {status})", self.name),
        ))
    }
}

/// A block's name in C, the size that it states, and the name, offset and size of each field.
#[cfg(test)]
pub type Layout = (&'static str, usize, &'static [(&'static str, usize, usize)]);

macro_rules! cupti {
    ($($function:ident($block:ident { $($field:ident: $type:ty),* });)+) => {
        $(
            #[repr(C)]
            pub struct $block {
                structSize: usize,
                pPriv: *mut c_void,
                $(pub $field: $type,)*
            }

            impl Block for $block {
                fn blank() -> Self {
                    // CUPTI wants the end of the last field, without the padding after it.
                    let ends = [2 * size_of::<usize>(), $(offset_of!(Self, $field) + size_of::<$type>()),*];
                    // SAFETY: the fields are numbers and raw pointers, so zeroes are a value of each.
                    let mut block: Self = unsafe { mem::zeroed() };
                    block.structSize = ends[ends.len() - 1];
                    block
                }
            }
        )+

        pub struct Functions {
            $(pub $function: Function<$block>,)+
        }

        impl Functions {
            /// # Safety
            /// They must not outlive the library.
            pub unsafe fn of(library: &Library) -> Result<Self> {
                Ok(Self {$(
                    $function: Function {
                        name: stringify!($function),
                        // SAFETY: each of these takes a pointer to its block, as `layout_tests` checks.
                        pointer: unsafe { library.function(stringify!($function)) }?,
                    },
                )+})
            }
        }

        /// Each function's name and block.
        #[cfg(test)]
        pub fn layouts() -> Vec<(&'static str, Layout)> {
            vec![$((stringify!($function), (
                stringify!($block),
                $block::blank().structSize,
                &[$((stringify!($field), offset_of!($block, $field), size_of::<$type>())),*],
            ))),+]
        }
    };
}

type Object = *mut c_void;
type Text = *const c_char;

cupti! {
    cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params {});
    cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params { deviceIndex: usize, pChipName: Text });
    cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params {
        cuDevice: c_int, isSupported: c_int, architecture: c_int, sli: c_int, vGpu: c_int,
        confidentialCompute: c_int, cmp: c_int, wsl: c_int, api: c_int
    });
    cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params {
        ctx: Object, counterAvailabilityImageSize: usize, pCounterAvailabilityImage: *mut u8
    });

    cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params {
        profilerType: c_int, pChipName: Text, pCounterAvailabilityImage: *const u8, pHostObject: Object
    });
    cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params { pHostObject: Object });
    cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params {
        pHostObject: Object, metricType: c_int, ppMetricNames: *const Text, numMetrics: usize
    });
    cuptiProfilerHostGetMetricProperties(CUpti_Profiler_Host_GetMetricProperties_Params {
        pHostObject: Object, pMetricName: Text, pDescription: Text, pHwUnit: Text, pDimUnit: Text, metricType: c_int
    });
    cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params {
        pHostObject: Object, ppMetricNames: *const Text, numMetrics: usize
    });
    cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params {
        pHostObject: Object, configImageSize: usize
    });
    cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params {
        pHostObject: Object, configImageSize: usize, pConfigImage: *mut u8
    });
    cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params {
        configImageSize: usize, pConfigImage: *mut u8, numOfPasses: usize
    });
    cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params {
        pHostObject: Object, pCounterDataImage: *const u8, counterDataImageSize: usize, rangeIndex: usize,
        ppMetricNames: *const Text, numMetrics: usize, pMetricValues: *mut f64
    });

    cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params { ctx: Object, pRangeProfilerObject: Object });
    cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params { pRangeProfilerObject: Object });
    cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params {
        pRangeProfilerObject: Object, pMetricNames: *const Text, numMetrics: usize, maxNumOfRanges: usize,
        maxNumRangeTreeNodes: u32, counterDataSize: usize
    });
    cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params {
        pRangeProfilerObject: Object, counterDataSize: usize, pCounterData: *mut u8
    });
    cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params {
        pRangeProfilerObject: Object, configSize: usize, pConfig: *const u8, counterDataImageSize: usize,
        pCounterDataImage: *mut u8, range: c_int, replayMode: c_int, maxRangesPerPass: usize,
        numNestingLevels: u16, minNestingLevel: u16, passIndex: usize, targetNestingLevel: u16
    });
    cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params { pRangeProfilerObject: Object });
    cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params {
        pRangeProfilerObject: Object, passIndex: usize, targetNestingLevel: usize, isAllPassSubmitted: u8
    });
    cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params { pRangeProfilerObject: Object, pRangeName: Text });
    cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params { pRangeProfilerObject: Object });
    cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params {
        pRangeProfilerObject: Object, numOfRangeDropped: usize
    });
}
