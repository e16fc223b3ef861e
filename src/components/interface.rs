//! What a component provides.

use std::any::Any;
use std::ffi::c_int;
use std::fmt;
use std::ops::Range;

use super::preset::Preset;
use super::qualifier::Qualifier;
use super::{Settings, Source};
use crate::abi::{
    PAPI_DATATYPE_INT64, PAPI_DOM_KERNEL, PAPI_DOM_USER, PAPI_EBUG, PAPI_GRN_SYS, PAPI_GRN_THR,
    PAPI_UPDATETYPE_ARBITRARY,
};
use crate::error::{Error, Result, unless_refused};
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
    /// The presets that it may have a definition for. They get a range of codes of their own.
    pub presets: &'static [Preset],
    pub qualifiers: &'static [Qualifier],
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
            presets: &[],
            qualifiers: &[],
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
    /// component that cannot do that for these events gives `PAPI_ENOSUPP`, and a timer is used instead.
    pub periods: &'a [u64],
    /// Whether the counters may be run for a moment to see if they fit. That could evict the thread's running sets.
    pub may_probe: bool,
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

/// A long list of events that never changes, such as a GPU's. Listings walk it by number, and keep nothing.
pub trait NumberedEvents: Sync {
    /// At most 2^20.
    fn count(&self) -> usize;

    fn get(&self, number: usize) -> Result<Native>;

    /// The inverse of [`Self::get`], for a [`Native::name`].
    fn number_of(&self, name: &str) -> Option<usize>;
}

/// A source of counts. Only [`Self::open`] may start it, that is, take a device, a counter or a thread.
pub trait Component: Sync {
    fn descriptor(&self) -> &'static Descriptor;

    /// Fails if it cannot work here, with the cause and the remedy.
    fn status(&self) -> Result<()>;

    /// Like [`Self::status`], for listings. It may also check permissions, which an add would learn from opening.
    fn usability(&self) -> Result<()> {
        self.status()
    }

    /// The events to list, unless it has [`Self::numbered`] ones.
    fn list(&self) -> Result<Vec<Native>> {
        Ok(Vec::new())
    }

    fn numbered(&self) -> Option<&dyn NumberedEvents> {
        None
    }

    /// Whether a listing should show an event, by facts that are known without opening it.
    fn is_offered(&self, _native: &Native) -> bool {
        true
    }

    /// A number that [`Self::list`] does not exceed, if listing is too slow to do just for its length.
    fn native_count_bound(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Finds an event by its name, in any case and without the `component:::` prefix.
    fn resolve(&self, name: &str) -> Result<Native>;

    /// Like [`Self::resolve`], for a name that may be meant for any component. Every misspelt name comes here, so
    /// only a component that can answer cheaply takes such names.
    fn resolve_unprefixed(&self, _name: &str) -> Result<Native> {
        Err(Error::no_event("Its events need their prefix."))
    }

    /// Whether [`Self::open`] would succeed, or `None` if only opening can tell.
    fn check(&self, _request: &Request) -> Option<Result<()>> {
        None
    }

    /// Opens counters, stopped, for the calling thread.
    fn open(&self, request: &Request) -> Result<Source>;

    /// Turns counters that this thread opened into those of `request`, if that is quicker than opening them anew.
    /// Returns whether it did. After an error they are as they were.
    fn reshape(&self, _source: &mut Source, _request: &Request) -> Result<bool> {
        Ok(false)
    }

    /// A listed event with each of its unit masks.
    fn unit_masks(&self, _name: &str) -> Result<Vec<Native>> {
        Ok(Vec::new())
    }

    /// The definitions here of one of [`Descriptor::presets`], the best first; never none.
    fn preset(&self, _position: usize) -> Result<Vec<Definition>> {
        Err(Error::no_event("This component has no presets."))
    }

    /// How many of its presets have a definition here.
    fn preset_count(&self) -> Result<usize> {
        let positions = 0..self.descriptor().presets.len();
        positions
            .map(|position| Ok(unless_refused(self.preset(position))?.map_or(0, |_| 1)))
            .sum()
    }

    /// How many events it can count at once.
    fn counter_count(&self) -> Result<usize> {
        Ok(self.list()?.len())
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
