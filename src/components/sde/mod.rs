//! `sde`: the counters that libraries register with libsde.

mod counters;

use self::counters::SdeCounters;
use super::{Blocking, Component, Descriptor, Native, Reading, Request, Source, unknown_name};
use crate::error::{Error, Result};
use crate::sys::sde::{Id, Libsde};

pub struct Sde;

/// The name that libsde knows. A counter that is registered anew keeps it, but has a new number.
struct Selector(String);

impl Sde {
    fn registered(&self, name: &str) -> Result<String> {
        let names = Libsde::get()?.names();
        let exact = names.iter().find(|own| *own == name);
        let found = exact.or_else(|| names.iter().find(|own| own.eq_ignore_ascii_case(name)));
        found
            .cloned()
            .ok_or_else(|| unknown_name(self.descriptor(), name, names.iter().map(String::as_str)))
    }

    fn native(&self, name: String) -> Result<Native> {
        let libsde = Libsde::get()?;
        let (full_name, description) = (
            format!("sde:::{name}"),
            libsde.description(id_of(libsde, &name)?),
        );
        Ok(Native {
            reading: Reading::Instant,
            ..Native::new(full_name, description, Selector(name))
        })
    }
}

fn id_of(libsde: &Libsde, name: &str) -> Result<Id> {
    libsde
        .find(name)
        .ok_or_else(|| Error::no_event(format!("libsde does not take the name \"{name}\".")))
}

impl Component for Sde {
    fn descriptor(&self) -> &'static Descriptor {
        &const { Descriptor::new("sde", "Software Defined Events (SDE) component") }
    }

    fn status(&self) -> Result<()> {
        Libsde::get().map(drop)
    }

    fn list(&self) -> Result<Vec<Native>> {
        let names = Libsde::get()?.names();
        names.into_iter().map(|name| self.native(name)).collect()
    }

    /// Programs add a library's events before it has registered them.
    fn resolve(&self, name: &str) -> Result<Native> {
        match self.registered(name) {
            Err(_) if name.contains("::") => self.native(name.to_owned()),
            found => self.native(found?),
        }
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        self.native(self.registered(name)?)
    }

    fn open(&self, request: &Request) -> Result<Source> {
        let libsde = Libsde::get()?;
        let selectors = request.selectors::<Selector>()?;
        let ids: Result<Vec<_>> = selectors
            .iter()
            .map(|name| Ok((name.0.as_str(), id_of(libsde, &name.0)?)))
            .collect();
        let counters = SdeCounters::new(libsde, &ids?, request.is_for_c);
        Blocking::new(counters, request.periods).map(Source::Blocking)
    }
}
