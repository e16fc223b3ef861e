//! What a component provides.

use std::any::Any;
use std::ffi::c_int;
use std::fmt;
use std::ops::Range;

use super::{Settings, Source};
use crate::abi::{
    PAPI_DATATYPE_INT64, PAPI_DOM_KERNEL, PAPI_DOM_USER, PAPI_EBUG, PAPI_GRN_SYS, PAPI_GRN_THR,
    PAPI_UPDATETYPE_ARBITRARY,
};
use crate::error::{Error, Result};
use crate::formula::Definition;

/// What is known of a component without starting it.
#[derive(Debug)]
pub struct Descriptor {
    pub name: &'static str,
    pub short_name: &'static str,
    pub description: &'static str,
    pub default_domain: c_int,
    pub default_granularity: c_int,
    /// All the `PAPI_GRN_` values that it takes.
    pub granularities: c_int,
    /// It can count another task, and a task's children.
    pub follows_tasks: bool,
    /// It can count one CPU.
    pub follows_cpus: bool,
}

impl Descriptor {
    /// A component whose values are the same whoever asks.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            short_name: name,
            description,
            default_domain: PAPI_DOM_USER,
            default_granularity: PAPI_GRN_THR,
            granularities: PAPI_GRN_THR,
            follows_tasks: false,
            follows_cpus: false,
        }
    }

    /// A component that counts for the whole machine.
    pub const fn of_machine(name: &'static str, description: &'static str, domain: c_int) -> Self {
        Self {
            default_domain: domain,
            default_granularity: PAPI_GRN_SYS,
            granularities: PAPI_GRN_SYS,
            ..Self::new(name, description)
        }
    }
}

/// As the subject of a sentence.
impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The {} component ({})", self.name, self.description)
    }
}

/// How an event's word becomes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The word only rises, and the value is its rise since the last start or reset.
    Rising,
    /// The word is the value, such as a temperature.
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
    /// component that cannot do that for these events gives `PAPI_ENOSUPP`, and a timer is used instead.
    pub periods: &'a [u64],
    /// Whether the counters may be run for a moment to see if they fit. That could evict the thread's running sets.
    pub may_probe: bool,
}

impl<'a> Request<'a> {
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

pub trait Component: Sync {
    fn descriptor(&self) -> &'static Descriptor;

    /// Starts the component if need be. The error says why it cannot work here, and what would fix that.
    fn status(&self) -> Result<()>;

    /// Like [`Self::status`], for listings. It may also make checks that would only slow down counting.
    fn usability(&self) -> Result<()> {
        self.status()
    }

    /// The names to list. Those that cannot be opened are left out later.
    fn names(&self) -> Result<Vec<String>>;

    /// Finds an event by its name, in any case and without the `component:::` prefix.
    fn resolve(&self, name: &str) -> Result<Native>;

    /// Like [`Self::resolve`], for a name that may be meant for any component.
    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        self.resolve(name)
    }

    /// Opens counters, stopped, for the calling thread.
    fn open(&self, request: &Request) -> Result<Source>;

    /// Turns counters that this thread opened into those of `request`, if that is quicker than opening them anew.
    /// Returns whether it did. After an error they are as they were.
    fn reshape(&self, _source: &mut Source, _request: &Request) -> Result<bool> {
        Ok(false)
    }

    /// The full names of a listed event's variants.
    fn unit_masks(&self, _name: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// What may follow a listed event's name after a colon, such as `k=1`, each with a description.
    fn qualifiers(&self, _name: &str) -> Vec<(String, String)> {
        Vec::new()
    }

    /// A preset's definitions here, the best first; never none.
    fn preset(&self, _index: usize) -> Result<Vec<Definition>> {
        Err(Error::no_event("This component has no presets."))
    }

    /// How many events it can count at once.
    fn counter_count(&self) -> Result<usize> {
        Ok(self.names()?.len())
    }

    fn pmu_names(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The domains that this user may count in.
    fn domains(&self) -> c_int {
        PAPI_DOM_USER | PAPI_DOM_KERNEL
    }

    /// Whether a multiplexed set needs [`Request::multiplex_groups`]. If not, it is opened as a plain one.
    fn multiplexes(&self) -> bool {
        false
    }

    /// Whether this thread's counters are read without a system call.
    fn reads_from_user_space(&self) -> bool {
        false
    }

    /// The program wants overflow on an event, whose counters are about to be opened anew.
    fn prepare_overflow(&self, _native: &Native) -> Result<()> {
        Ok(())
    }

    /// Whether it heeds [`Request::periods`].
    fn signals_overflow(&self) -> bool {
        false
    }
}
