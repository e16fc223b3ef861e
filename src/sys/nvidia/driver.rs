//! The CUDA driver: devices and contexts.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use once_cell::race::OnceBox;

use super::library::{Library, functions, text_in};
use crate::abi::{PAPI_ECLOST, PAPI_ECMP, PAPI_ENOMEM};
use crate::error::{Error, Result};
use crate::sys::fork;

functions!(Calls {
    cuInit(c_uint);
    cuDriverGetVersion(&mut c_int);
    cuDeviceGetCount(&mut c_int);
    cuDeviceGetName(*mut u8, c_int, c_int);
    cuDeviceGetUuid(&mut [u8; 16], c_int);
    cuDeviceGetAttribute(&mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(&mut *mut c_void, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxGetCurrent(&mut *mut c_void);
    cuCtxGetDevice(&mut c_int);
    cuCtxGetId(*mut c_void, &mut u64);
    cuCtxPushCurrent_v2(*mut c_void);
    cuCtxPopCurrent_v2(&mut *mut c_void);
    cuCtxSynchronize();
});

const FORKED: &str = "CUDA does not work in the child of a process that has used it. Fork before the first CUDA call or cuda event, or exec.";

/// The initialised driver. A device is its ordinal, which follows `CUDA_VISIBLE_DEVICES`.
pub struct Driver {
    calls: Calls,
    generation: u32,
}

/// A context that its owner may destroy at any time. Its address can then be reused, but not its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    address: usize,
    id: u64,
    pub device: usize,
}

/// Keeps a device's primary context, which is the runtime API's, alive.
pub struct Primary {
    driver: &'static Driver,
    device: usize,
}

fn checked(call: &str, status: c_int) -> Result<()> {
    let (code, cause) = match status {
        0 => return Ok(()),
        2 => (PAPI_ENOMEM, "The GPU is out of memory."),
        3 => (PAPI_ECMP, FORKED),
        34 => (
            PAPI_ECMP,
            "libcuda is the toolkit's stub. Take its stubs folder out of LD_LIBRARY_PATH.",
        ),
        46 => (
            PAPI_ECMP,
            "The GPU is unavailable: in exclusive mode, another process may have it.",
        ),
        100 => (
            PAPI_ECMP,
            "No NVIDIA GPU is visible. Check nvidia-smi and CUDA_VISIBLE_DEVICES.",
        ),
        803 | 804 => (
            PAPI_ECMP,
            "libcuda does not match the kernel's driver. Reboot after an update of the driver.",
        ),
        4 | 201 | 709 => (PAPI_ECLOST, "The CUDA context has been destroyed."),
        700..=719 => (
            PAPI_ECLOST,
            "A kernel has failed, and the CUDA context with it.",
        ),
        _ => (
            PAPI_ECMP,
            "The CUDA driver failed. Check nvidia-smi, and dmesg for an Xid.",
        ),
    };
    Err(Error::new(code, format!("{cause} ({call} gave {status})")))
}

/// Calls a function that touches no memory but that of its arguments.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: each pointer is a reference, a buffer of the stated length, or a handle that the driver checks.
        checked(stringify!($name), unsafe { ($driver.calls.$name)($($argument),*) })
    };
}

impl Driver {
    /// From then on, CUDA does not work in a forked child.
    pub fn get() -> Result<&'static Self> {
        static DRIVER: OnceBox<Driver> = OnceBox::new();
        DRIVER.get_or_try_init(|| {
            let library = Library::of_driver("PAPI_CUDA_MAIN", "libcuda.so.1")?;
            let driver = Box::new(Self {
                calls: Calls::of(library)?,
                generation: fork::generation(),
            });
            match call!(driver, cuInit(0)) {
                Ok(()) => Ok(driver),
                Err(error) => {
                    // It may have started threads or registered handlers, so it stays loaded.
                    Box::leak(driver);
                    Err(error)
                }
            }
        })
    }

    pub fn check_not_forked(&self) -> Result<()> {
        match self.generation == fork::generation() {
            true => Ok(()),
            false => Err(Error::new(PAPI_ECMP, FORKED)),
        }
    }

    /// The newest release of CUDA that it serves, such as 13.
    pub fn major_version(&self) -> Result<u32> {
        let mut version = 0;
        call!(self, cuDriverGetVersion(&mut version))?;
        Ok(version as u32 / 1000)
    }

    pub fn device_count(&self) -> Result<usize> {
        let mut count = 0;
        call!(self, cuDeviceGetCount(&mut count))?;
        Ok(count as usize)
    }

    pub fn name(&self, device: usize) -> Result<String> {
        let mut name = [0; 256];
        call!(
            self,
            cuDeviceGetName(name.as_mut_ptr(), 255, device as c_int)
        )?;
        Ok(text_in(&name))
    }

    pub fn uuid(&self, device: usize) -> Result<[u8; 16]> {
        let mut uuid = [0; 16];
        call!(self, cuDeviceGetUuid(&mut uuid, device as c_int))?;
        Ok(uuid)
    }

    /// `attribute` is a `CU_DEVICE_ATTRIBUTE_` number.
    pub fn attribute(&self, device: usize, attribute: c_int) -> Result<u32> {
        let mut value = 0;
        call!(
            self,
            cuDeviceGetAttribute(&mut value, attribute, device as c_int)
        )?;
        Ok(value as u32)
    }

    fn context_at(&self, handle: *mut c_void, device: usize) -> Result<Context> {
        let mut id = 0;
        call!(self, cuCtxGetId(handle, &mut id))?;
        let address = handle as usize;
        Ok(Context {
            address,
            id,
            device,
        })
    }

    /// The calling thread's context, if it has one that is alive.
    pub fn current(&self) -> Option<Context> {
        let (mut handle, mut device) = (ptr::null_mut(), 0);
        self.check_not_forked().ok()?;
        call!(self, cuCtxGetCurrent(&mut handle)).ok()?;
        call!(self, cuCtxGetDevice(&mut device)).ok()?;
        self.context_at(handle, device as usize).ok()
    }

    /// Creates the primary context if nobody has yet.
    pub fn retain_primary(&'static self, device: usize) -> Result<(Context, Primary)> {
        let mut handle = ptr::null_mut();
        call!(self, cuDevicePrimaryCtxRetain(&mut handle, device as c_int))?;
        let primary = Primary {
            driver: self,
            device,
        };
        Ok((self.context_at(handle, device)?, primary))
    }

    pub fn is_alive(&self, context: Context) -> bool {
        self.check_not_forked().is_ok()
            && self.context_at(context.handle(), context.device) == Ok(context)
    }

    /// Runs `action` with a context current. CUPTI crashes on one that has been destroyed, so that is an error here.
    pub fn within<T>(&self, context: Context, action: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.is_alive(context) {
            return Err(Error::new(
                PAPI_ECLOST,
                "The CUDA context was destroyed during the run. Stop the event set before cuCtxDestroy or cudaDeviceReset.",
            ));
        }
        call!(self, cuCtxPushCurrent_v2(context.handle()))?;
        let outcome = action();
        let popped = call!(self, cuCtxPopCurrent_v2(&mut ptr::null_mut()));
        outcome.and_then(|value| popped.map(|()| value))
    }

    /// Waits for the work of the current context.
    pub fn synchronize(&self) -> Result<()> {
        call!(self, cuCtxSynchronize())
    }
}

impl Context {
    pub(super) fn handle(self) -> *mut c_void {
        self.address as *mut c_void
    }
}

impl Drop for Primary {
    fn drop(&mut self) {
        if self.driver.check_not_forked().is_ok() {
            let _ = call!(
                self.driver,
                cuDevicePrimaryCtxRelease_v2(self.device as c_int)
            );
        }
    }
}
