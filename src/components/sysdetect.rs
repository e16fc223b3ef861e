//! `sysdetect` has no events. Programs look for it in the list before they make the device calls.

use super::{Component, Descriptor, Native, Request, Source};
use crate::error::{Error, Result};

pub struct Sysdetect;

fn no_events() -> Error {
    Error::no_event(
        "The sysdetect component has no events. It answers PAPI_enum_dev_type and PAPI_get_dev_attr.",
    )
}

impl Component for Sysdetect {
    fn descriptor(&self) -> &'static Descriptor {
        &const { Descriptor::new("sysdetect", "System info detection component") }
    }

    fn status(&self) -> Result<()> {
        Ok(())
    }

    fn resolve(&self, _name: &str) -> Result<Native> {
        Err(no_events())
    }

    fn open(&self, _request: &Request) -> Result<Source> {
        Err(no_events())
    }
}
