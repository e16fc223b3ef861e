//! The domain and granularity that a set gets when it is bound to a component.

use std::collections::BTreeMap;
use std::ffi::c_int;

use super::{Component, Settings};
use crate::abi::{PAPI_DOM_ALL, PAPI_DOM_KERNEL, PAPI_DOM_USER, PAPI_EINVAL_DOM};
use crate::components;
use crate::error::{Error, Result};
use crate::sys::lock::Lock;

/// By component, for those that the program has changed.
static CHOSEN: Lock<BTreeMap<usize, Settings>> = Lock::new(BTreeMap::new());

pub fn of(component: usize) -> Settings {
    let chosen = CHOSEN.lock().get(&component).cloned();
    chosen.unwrap_or_else(|| Settings::of(components::get(component).descriptor()))
}

/// The domain that a request for `wanted` gets. `PAPI_DOM_ALL` means every domain that this user may count in.
pub fn allowed_domain(component: &dyn Component, wanted: c_int) -> Result<c_int> {
    let refused = |detail: &str| Err(Error::new(PAPI_EINVAL_DOM, detail));
    match wanted {
        PAPI_DOM_ALL => Ok(component.domains()),
        _ if wanted & !PAPI_DOM_ALL != 0 || wanted == 0 => {
            Err(Error::invalid("The domain is not made of PAPI_DOM_ bits."))
        }
        _ if wanted & (PAPI_DOM_USER | PAPI_DOM_KERNEL) == 0 => {
            refused("Nothing would be counted: the domain needs PAPI_DOM_USER or PAPI_DOM_KERNEL.")
        }
        _ if wanted & PAPI_DOM_KERNEL != 0 && component.domains() & PAPI_DOM_KERNEL == 0 => {
            refused(
                "The kernel domain cannot be counted here. It needs `sysctl kernel.perf_event_paranoid=1` or \
                 CAP_PERFMON, and counters that are not emulated; PAPI_DOM_ALL takes whatever is allowed.",
            )
        }
        _ => Ok(wanted),
    }
}

pub fn set_domain(component: usize, domain: c_int) -> Result<()> {
    let domain = allowed_domain(components::enabled(component)?, domain)?;
    let settings = Settings {
        domain,
        ..of(component)
    };
    CHOSEN.lock().insert(component, settings);
    Ok(())
}

pub fn set_granularity(component: usize, granularity: c_int) -> Result<()> {
    let granularity =
        Settings::allowed_granularity(components::enabled(component)?.descriptor(), granularity)?;
    let settings = Settings {
        granularity,
        ..of(component)
    };
    CHOSEN.lock().insert(component, settings);
    Ok(())
}

pub fn forget() {
    CHOSEN.lock().clear();
}

/// Fills in what the program has not chosen, and refuses what the component cannot do.
pub fn complete(settings: &Settings, index: usize) -> Result<Settings> {
    let (component, defaults) = (components::get(index), of(index));
    settings.check_target(component.descriptor())?;
    Ok(Settings {
        domain: match settings.domain {
            0 => defaults.domain,
            chosen => allowed_domain(component, chosen)?,
        },
        granularity: match settings.granularity {
            0 => defaults.granularity,
            chosen => Settings::allowed_granularity(component.descriptor(), chosen)?,
        },
        ..settings.clone()
    })
}
