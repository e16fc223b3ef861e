//! What a component provides.

use std::ffi::c_int;

use super::descriptor::Descriptor;
use super::native::{Native, Request};
use super::qualifier::Qualifier;
use super::source::Source;
use crate::abi::{PAPI_DOM_KERNEL, PAPI_DOM_USER};
use crate::error::{Error, Result, unless_refused};
use crate::formula::Definition;

/// A long list of events that never changes, such as a GPU's. Listings walk it by number, and keep nothing.
pub trait NumberedEvents: Sync {
    /// At most 2^20.
    fn count(&self) -> usize;

    fn get(&self, number: usize) -> Result<Native>;

    /// The inverse of [`Self::get`], for a [`Native::name`].
    fn number_of(&self, name: &str) -> Option<usize>;

    /// How listings show one of the component's qualifiers after this event.
    fn example(&self, _number: usize, qualifier: &Qualifier) -> String {
        qualifier.example()
    }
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

    /// Whether [`Self::status`] would now load a vendor's library or wake a device. A program that only walks through
    /// the components or the presets does not cause that.
    fn is_deferred(&self) -> bool {
        false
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

    /// An event's description, where a better one than its own takes time to find.
    fn description(&self, native: &Native) -> String {
        native.description.clone()
    }

    /// A listed event with each of its unit masks.
    fn unit_masks(&self, _name: &str) -> Result<Vec<Native>> {
        Ok(Vec::new())
    }

    /// The definitions here of one of [`Descriptor::presets`], the best first; never none.
    fn preset(&self, _position: usize) -> Result<Vec<Definition>> {
        Err(Error::no_event("This component has no presets."))
    }

    /// Like [`Self::preset`], with what follows the preset's name from its first colon.
    fn qualified_preset(&self, _position: usize, _qualifiers: &str) -> Result<Vec<Definition>> {
        Err(Error::no_event("This preset takes no qualifiers."))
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

    /// Whether its counters can send the overflow signal.
    fn signals_overflow(&self) -> bool {
        false
    }

    /// Runs in a forked child, before the inherited sets drop their counters. The child's devices, contexts and threads
    /// are its parent's, and must be left alone.
    fn after_fork(&self) {}

    /// Runs at `PAPI_shutdown`, once every set is gone.
    fn shut_down(&self) {}
}
