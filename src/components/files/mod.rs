//! Components whose values are numbers in `/proc` and `/sys`. Each is a table of where its numbers are.

pub mod coretemp;
mod field;
pub mod infiniband;
pub mod lmsensors;
pub mod lustre;
pub mod powercap;
pub mod procfs;
mod reader;
pub mod rocm_smi;

use std::ffi::c_int;
use std::sync::Arc;

pub use field::{Field, Kind};
pub use reader::Reader;

use super::{Component, Descriptor, Native, Request, Source, any_works, unknown_name};
use crate::abi::{PAPI_DATATYPE_INT64, PAPI_DOM_KERNEL, PAPI_DOM_USER, PAPI_ECMP};
use crate::error::{Error, Result};
use crate::sys::lock::Lock;
use crate::sys::root::Root;

/// One event of a table.
pub struct Entry {
    pub name: String,
    /// Another spelling, which is not listed.
    pub alias: Option<String>,
    pub description: String,
    pub note: &'static str,
    pub units: &'static str,
    pub data_type: c_int,
    pub field: Field,
}

impl Entry {
    pub fn new(name: String, description: String, field: Field) -> Self {
        Self {
            name,
            alias: None,
            description,
            note: "",
            units: "",
            data_type: PAPI_DATATYPE_INT64,
            field,
        }
    }
}

pub struct FileComponent {
    descriptor: &'static Descriptor,
    table: fn(&Root) -> Result<Vec<Entry>>,
    /// Why the table may be empty, and what would fix that.
    if_empty: &'static str,
    /// The table as last seen.
    known: Lock<Option<Arc<[Entry]>>>,
    /// As given to [`Self::on_demand`].
    on_demand: Option<(&'static str, &'static str)>,
}

impl FileComponent {
    pub const fn new(
        descriptor: &'static Descriptor,
        table: fn(&Root) -> Result<Vec<Entry>>,
        if_empty: &'static str,
    ) -> Self {
        Self {
            descriptor,
            table,
            if_empty,
            known: Lock::new(None),
            on_demand: None,
        }
    }

    /// For a table whose making wakes devices, which it does where the path `driver` exists. Of the names without a
    /// prefix, only those that contain `mark` are looked up in it.
    pub const fn on_demand(mut self, driver: &'static str, mark: &'static str) -> Self {
        self.on_demand = Some((driver, mark));
        self
    }

    /// Devices come and go, so a listing or an unknown name looks again.
    fn fresh_entries(&self) -> Result<Arc<[Entry]>> {
        let entries: Arc<[Entry]> = (self.table)(&Root::system())?.into();
        if entries.is_empty() {
            return Err(Error::new(PAPI_ECMP, self.if_empty));
        }
        *self.known.lock() = Some(entries.clone());
        Ok(entries)
    }

    fn entries(&self) -> Result<Arc<[Entry]>> {
        let known = self.known.lock().clone();
        known.map_or_else(|| self.fresh_entries(), Ok)
    }

    fn find(&self, entries: &[Entry], name: &str) -> Option<Native> {
        let answers = |entry: &&Entry| {
            let mut names = [Some(&entry.name), entry.alias.as_ref()]
                .into_iter()
                .flatten();
            names.any(|own| own.eq_ignore_ascii_case(name))
        };
        // Two interfaces may differ only in case.
        let exact = entries.iter().find(|entry| entry.name == name);
        Some(self.native(exact.or_else(|| entries.iter().find(answers))?))
    }

    fn native(&self, entry: &Entry) -> Native {
        let name = format!("{}:::{}", self.descriptor.name, entry.name);
        Native {
            note: entry.note.to_owned(),
            units: entry.units.to_owned(),
            reading: entry.field.kind.reading(),
            data_type: entry.data_type,
            ..Native::new(name, entry.description.clone(), entry.field.clone())
        }
    }
}

impl Component for FileComponent {
    fn descriptor(&self) -> &'static Descriptor {
        self.descriptor
    }

    fn status(&self) -> Result<()> {
        self.entries().map(drop)
    }

    fn usability(&self) -> Result<()> {
        any_works(
            self.entries()?
                .iter()
                .map(|entry| Reader::check([&entry.field])),
        )
    }

    fn is_deferred(&self) -> bool {
        let has_driver = |(driver, _)| Root::system().path(driver).exists();
        self.known.lock().is_none() && self.on_demand.is_some_and(has_driver)
    }

    fn list(&self) -> Result<Vec<Native>> {
        let entries = self.fresh_entries()?;
        Ok(entries.iter().map(|entry| self.native(entry)).collect())
    }

    fn is_offered(&self, native: &Native) -> bool {
        Reader::check(native.selector.downcast_ref()).is_ok()
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        if let Some(native) = self.find(&self.entries()?, name) {
            return Ok(native);
        }
        let entries = self.fresh_entries()?;
        let names = entries.iter().map(|entry| entry.name.as_str());
        self.find(&entries, name)
            .ok_or_else(|| unknown_name(self.descriptor, name, names))
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        let found = match self.on_demand {
            Some((_, mark)) if !name.contains(mark) => None,
            _ => self.find(&self.entries()?, name),
        };
        found.ok_or_else(|| Error::no_event("It is another component's."))
    }

    fn open(&self, request: &Request) -> Result<Source> {
        if let Some(process) = request.settings.io_of {
            return procfs::open_io_of(process, request);
        }
        Ok(Source::Other(Box::new(Reader::open(request.selectors()?)?)))
    }

    fn domains(&self) -> c_int {
        self.descriptor.default_domain | PAPI_DOM_USER | PAPI_DOM_KERNEL
    }
}
