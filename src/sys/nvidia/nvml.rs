//! NVML: the sensors and the power limit of each GPU.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use once_cell::race::OnceBox;

use super::library::{Library, functions, text_in};
use crate::abi::{PAPI_ECLOST, PAPI_ECMP, PAPI_EINVAL, PAPI_ENOSUPP, PAPI_EPERM};
use crate::error::{Error, Result};
use crate::sys::fork;

type Handle = *mut c_void;

/// `nvmlFieldValue_t`.
#[repr(C)]
#[derive(Default)]
pub(super) struct FieldValue {
    pub field: c_uint,
    pub scope: c_uint,
    times: [i64; 2],
    pub value_type: c_int,
    pub status: c_int,
    pub value: u64,
}

pub(super) const UNSIGNED_INT: c_int = 1;

// The other structures are arrays of one type of number.
functions!(Calls {
    nvmlInit_v2();
    nvmlDeviceGetCount_v2(&mut c_uint);
    nvmlDeviceGetHandleByIndex_v2(c_uint, &mut Handle);
    nvmlDeviceGetName(Handle, *mut u8, c_uint);
    nvmlDeviceGetClockInfo(Handle, c_int, &mut c_uint);
    nvmlDeviceGetMaxClockInfo(Handle, c_int, &mut c_uint);
    nvmlDeviceGetDetailedEccErrors(Handle, c_int, c_int, &mut [u64; 4]);
    nvmlDeviceGetTotalEccErrors(Handle, c_int, c_int, &mut u64);
    nvmlDeviceGetFanSpeed(Handle, &mut c_uint);
    nvmlDeviceGetMemoryInfo(Handle, &mut [u64; 3]);
    nvmlDeviceGetPerformanceState(Handle, &mut c_uint);
    nvmlDeviceGetPowerUsage(Handle, &mut c_uint);
    nvmlDeviceGetTotalEnergyConsumption(Handle, &mut u64);
    nvmlDeviceGetFieldValues(Handle, c_int, &mut FieldValue);
    nvmlDeviceGetTemperature(Handle, c_int, &mut c_uint);
    nvmlDeviceGetUtilizationRates(Handle, &mut [c_uint; 2]);
    nvmlDeviceGetPowerManagementLimit(Handle, &mut c_uint);
    nvmlDeviceGetPowerManagementLimitConstraints(Handle, &mut c_uint, &mut c_uint);
    nvmlDeviceSetPowerManagementLimit(Handle, c_uint);
});

/// One number that NVML gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Clock(Clock),
    MaxClock(Clock),
    /// Since the driver was loaded.
    EccErrors(Ecc, Option<Place>),
    FanSpeed,
    TotalMemory,
    FreeMemory,
    UsedMemory,
    PerformanceState,
    Power,
    InstantPower,
    MemoryPower,
    Energy,
    Temperature,
    GpuUtilization,
    MemoryUtilization,
    PowerLimit,
    LowestPowerLimit,
    HighestPowerLimit,
}

/// In the order of `nvmlClockType_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Graphics,
    Sm,
    Memory,
}

/// In the order of `nvmlMemoryErrorType_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ecc {
    Corrected,
    Uncorrected,
}

/// In the order of the fields of `nvmlEccErrorCounts_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    L1,
    L2,
    Memory,
    Registers,
}

/// A field's id and scope.
pub(super) const INSTANT_POWER: [c_uint; 2] = [186, 0];
pub(super) const MEMORY_POWER: [c_uint; 2] = [185, 2];

/// A device is its NVML index, which ignores `CUDA_VISIBLE_DEVICES`.
pub struct Nvml {
    calls: Calls,
    /// One more than the generation in which it was initialised. A forked child must do that again.
    initialised_in: AtomicU32,
}

fn checked(call: &str, status: c_int) -> Result<()> {
    let (code, cause) = match status {
        0 => return Ok(()),
        2 => (PAPI_EINVAL, "NVML does not accept the value."),
        3 => (PAPI_ENOSUPP, "This GPU does not provide it."),
        4 | 17 => (
            PAPI_EPERM,
            "This user may not do that to the GPU. Setting a limit needs root.",
        ),
        9 => (
            PAPI_ECMP,
            "NVIDIA's kernel driver is not loaded. Check nvidia-smi.",
        ),
        15 | 16 => (
            PAPI_ECLOST,
            "The GPU has fallen off the bus or needs a reset. Check dmesg for an Xid.",
        ),
        18 => (
            PAPI_ECMP,
            "NVML does not match the kernel's driver. Reboot after an update of the driver.",
        ),
        _ => (PAPI_ECMP, "NVML failed. Check nvidia-smi."),
    };
    Err(Error::new(code, format!("{cause} ({call} gave {status})")))
}

/// Calls a function that touches no memory but that of its arguments.
macro_rules! call {
    ($nvml:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: each pointer is a reference, a buffer of the stated length, or a handle that NVML has just given.
        checked(stringify!($name), unsafe { ($nvml.calls.$name)($($argument),*) })
    };
}

/// What a call stores.
fn stored<T: Default>(call: impl FnOnce(&mut T) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    call(&mut value).map(|()| value)
}

impl Nvml {
    pub fn get() -> Result<&'static Self> {
        static NVML: OnceBox<Nvml> = OnceBox::new();
        let nvml = NVML.get_or_try_init(|| {
            let library = Library::of_driver("PAPI_NVML_MAIN", "libnvidia-ml.so.1")?;
            let (calls, initialised_in) = (Calls::of(library)?, 0.into());
            Ok::<_, Error>(Box::new(Self {
                calls,
                initialised_in,
            }))
        })?;
        let stamp = fork::generation() + 1;
        if nvml.initialised_in.load(SeqCst) != stamp {
            call!(nvml, nvmlInit_v2())?;
            nvml.initialised_in.store(stamp, SeqCst);
        }
        Ok(nvml)
    }

    pub fn device_count(&self) -> Result<u32> {
        stored(|count| call!(self, nvmlDeviceGetCount_v2(count)))
    }

    fn handle(&self, device: u32) -> Result<Handle> {
        let mut handle = ptr::null_mut();
        call!(self, nvmlDeviceGetHandleByIndex_v2(device, &mut handle)).map(|()| handle)
    }

    pub fn name(&self, device: u32) -> Result<String> {
        let (gpu, mut name) = (self.handle(device)?, [0; 96]);
        call!(self, nvmlDeviceGetName(gpu, name.as_mut_ptr(), 96))?;
        Ok(text_in(&name))
    }

    fn field(&self, gpu: Handle, [field, scope]: [c_uint; 2]) -> Result<c_uint> {
        let mut asked = FieldValue {
            field,
            scope,
            ..FieldValue::default()
        };
        call!(self, nvmlDeviceGetFieldValues(gpu, 1, &mut asked))?;
        checked("nvmlDeviceGetFieldValues", asked.status)?;
        match asked.value_type {
            UNSIGNED_INT => Ok(asked.value as c_uint),
            _ => Err(Error::new(
                PAPI_ENOSUPP,
                "NVML gives it in an unexpected type.",
            )),
        }
    }

    pub fn read(&self, device: u32, query: Query) -> Result<u64> {
        let gpu = self.handle(device)?;
        let memory = || stored(|bytes| call!(self, nvmlDeviceGetMemoryInfo(gpu, bytes)));
        let rates = || stored(|rates| call!(self, nvmlDeviceGetUtilizationRates(gpu, rates)));
        let limits = || {
            stored(|[low, high]: &mut [c_uint; 2]| {
                call!(
                    self,
                    nvmlDeviceGetPowerManagementLimitConstraints(gpu, low, high)
                )
            })
        };
        Ok(match query {
            Query::Clock(clock) => {
                stored(|mhz| call!(self, nvmlDeviceGetClockInfo(gpu, clock as c_int, mhz)))?.into()
            }
            Query::MaxClock(clock) => {
                stored(|mhz| call!(self, nvmlDeviceGetMaxClockInfo(gpu, clock as c_int, mhz)))?
                    .into()
            }
            Query::EccErrors(kind, None) => stored(|count| {
                call!(
                    self,
                    nvmlDeviceGetTotalEccErrors(gpu, kind as c_int, 0, count)
                )
            })?,
            Query::EccErrors(kind, Some(place)) => stored(|counts| {
                call!(
                    self,
                    nvmlDeviceGetDetailedEccErrors(gpu, kind as c_int, 0, counts)
                )
            })?[place as usize],
            Query::FanSpeed => {
                stored(|percent| call!(self, nvmlDeviceGetFanSpeed(gpu, percent)))?.into()
            }
            Query::TotalMemory => memory()?[0],
            Query::FreeMemory => memory()?[1],
            Query::UsedMemory => memory()?[2],
            Query::PerformanceState => {
                stored(|state| call!(self, nvmlDeviceGetPerformanceState(gpu, state)))?.into()
            }
            Query::Power => {
                stored(|power| call!(self, nvmlDeviceGetPowerUsage(gpu, power)))?.into()
            }
            Query::InstantPower => self.field(gpu, INSTANT_POWER)?.into(),
            Query::MemoryPower => self.field(gpu, MEMORY_POWER)?.into(),
            Query::Energy => {
                stored(|energy| call!(self, nvmlDeviceGetTotalEnergyConsumption(gpu, energy)))?
            }
            Query::Temperature => {
                stored(|degrees| call!(self, nvmlDeviceGetTemperature(gpu, 0, degrees)))?.into()
            }
            Query::GpuUtilization => rates()?[0].into(),
            Query::MemoryUtilization => rates()?[1].into(),
            Query::PowerLimit => {
                stored(|limit| call!(self, nvmlDeviceGetPowerManagementLimit(gpu, limit)))?.into()
            }
            Query::LowestPowerLimit => limits()?[0].into(),
            Query::HighestPowerLimit => limits()?[1].into(),
        })
    }

    pub fn set_power_limit(&self, device: u32, milliwatts: u32) -> Result<()> {
        let gpu = self.handle(device)?;
        call!(self, nvmlDeviceSetPowerManagementLimit(gpu, milliwatts))
    }
}
