//! The process's GPUs as CUPTI sees them. They are found at the first use, and kept for good.

use std::ffi::{CStr, CString};

use once_cell::race::OnceBox;

use super::catalog::{Catalog, MOST_DEVICES};
use super::locate;
use crate::components::any_works;
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::nvidia::cupti::{Config, Cupti, Host};
use crate::sys::nvidia::driver::{Context, Driver};
use crate::sys::nvidia::has_kernel_driver;

pub struct Gpus {
    pub driver: &'static Driver,
    pub cupti: &'static Cupti,
    pub catalog: Catalog,
    devices: Vec<Device>,
}

struct Device {
    /// Or why CUPTI cannot count on it.
    chip: Result<CString>,
    /// Asking for it needs a context, so it is unknown until the first start.
    availability: OnceBox<Vec<u8>>,
}

static GPUS: OnceBox<Gpus> = OnceBox::new();
/// Why loading failed. It is held during the loading.
static FAILURE: Lock<Option<Error>> = Lock::new(None);

pub fn is_deferred() -> bool {
    GPUS.get().is_none() && has_kernel_driver() && FAILURE.lock().is_none()
}

pub fn forget_failure() {
    FAILURE
        .lock_patiently()
        .and_then(|mut failure| failure.take());
}

impl Gpus {
    pub fn get() -> Result<&'static Self> {
        if let Some(gpus) = GPUS.get() {
            return Ok(gpus);
        }
        let mut failure = FAILURE.lock();
        if let Some(error) = &*failure {
            return Err(error.clone());
        }
        GPUS.get_or_try_init(|| Self::load().map(Box::new))
            .inspect_err(|error| *failure = Some(error.clone()))
    }

    fn load() -> Result<Self> {
        let driver = Driver::get()?;
        driver.check_not_forked()?;
        let cupti = locate::cupti(driver.major_version()?)?.initialise(driver)?;
        let cupti: &'static Cupti = Box::leak(Box::new(cupti));
        let count = driver.device_count()?.min(MOST_DEVICES);
        let mut chips: Vec<Result<CString>> = (0..count).map(|device| cupti.chip(device)).collect();
        let catalog = Catalog::read(cupti, &mut chips);
        any_works(chips.iter().cloned())?;
        let device = |chip| Device {
            chip,
            availability: OnceBox::new(),
        };
        Ok(Self {
            driver,
            cupti,
            catalog,
            devices: chips.into_iter().map(device).collect(),
        })
    }

    pub fn chip(&self, device: usize) -> Result<&CStr> {
        match self.devices.get(device) {
            Some(found) => found.chip.as_deref().map_err(Clone::clone),
            None => Err(Error::no_event(format!(
                "There is no GPU {device}: CUDA sees {}, numbered from 0.",
                self.devices.len()
            ))),
        }
    }

    /// From then on, [`Self::configure`] refuses what the chip has and this GPU lacks.
    pub fn learn_availability(&self, context: Context) -> Result<()> {
        let known = &self.devices[context.device].availability;
        (known.get_or_try_init(|| self.cupti.availability(context).map(Box::new))).map(drop)
    }

    pub fn configure(&'static self, device: usize, metrics: Vec<CString>) -> Result<Config> {
        let chip = self.chip(device)?;
        let availability = self.devices[device].availability.get();
        Host::new(self.cupti, chip, availability.map(Vec::as_slice))?.configure(metrics)
    }
}
