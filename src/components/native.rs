//! A component's own events, and what an event set asks of it.

use std::any::Any;
use std::ffi::c_int;
use std::ops::Range;

use super::settings::Settings;
use crate::abi::{PAPI_DATATYPE_INT64, PAPI_EBUG, PAPI_UPDATETYPE_ARBITRARY};
use crate::error::{Error, Result};

/// How an event's word becomes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The word only rises, and the value is its rise since the last start or reset.
    Rising,
    /// The word is the value, such as a temperature. Only such a word can be the bits of a `double`.
    Instant,
}

/// An event of one component. Equal names count the same thing.
#[derive(Debug)]
pub struct Native {
    /// With the `component:::` prefix, where listings show one. Resolving it again gives the same event.
    pub name: String,
    pub description: String,
    /// A caveat that event information and reports carry, such as that the event is emulated.
    pub note: String,
    pub units: String,
    pub reading: Reading,
    /// It must not rise. If it does, the thread has run where the other terms of its event cannot count.
    pub is_guard: bool,
    pub data_type: c_int,
    pub update_type: c_int,
    /// Whatever the component needs to open it.
    pub selector: Box<dyn Any + Send + Sync>,
}

impl Native {
    /// A rising 64-bit count.
    pub fn new(name: String, description: String, selector: impl Any + Send + Sync) -> Self {
        Self {
            name,
            description,
            note: String::new(),
            units: String::new(),
            reading: Reading::Rising,
            is_guard: false,
            data_type: PAPI_DATATYPE_INT64,
            update_type: PAPI_UPDATETYPE_ARBITRARY,
            selector: Box::new(selector),
        }
    }
}

/// The counters that an event set wants. They are read as an array of words, one for each of `natives`.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub natives: &'a [&'a Native],
    pub settings: &'a Settings,
    /// Empty unless the counters take turns. Each range of `natives` is scheduled together, and has two more words
    /// after all the natives': the time that it wanted a counter, and the time that it had one.
    pub multiplex_groups: &'a [Range<usize>],
    /// Empty, or for each word the count after which the calling thread gets the overflow signal; 0 is never. A
    /// component that signals, but cannot for these events, gives `PAPI_ENOSUPP`. Then, as for the other components, a
    /// timer sends the signal.
    pub periods: &'a [u64],
    /// Whether the counters may be run for a moment to see if they fit. That could evict the thread's running sets.
    pub may_probe: bool,
    /// The program reads the set through the C interface, and knows upstream's marks for a missing value.
    pub is_for_c: bool,
}

impl<'a> Request<'a> {
    /// Counters that neither multiplex nor overflow.
    pub fn plain(natives: &'a [&'a Native], settings: &'a Settings) -> Self {
        Self {
            natives,
            settings,
            multiplex_groups: &[],
            periods: &[],
            may_probe: false,
            is_for_c: false,
        }
    }

    /// What a component put in each of the events.
    pub fn selectors<T: 'static>(&self) -> Result<Vec<&'a T>> {
        let all = self
            .natives
            .iter()
            .map(|native| native.selector.downcast_ref());
        all.collect::<Option<_>>()
            .ok_or_else(|| Error::new(PAPI_EBUG, "The event belongs to another component."))
    }
}
