//! Events by name, and their descriptions.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::{Component, Error, Result, Source, enter};
use crate::abi::*;
use crate::components::Reading;
use crate::components::emulated::Sum;
use crate::components::perf;
use crate::events::{self, Code, listing, user};
use crate::eventset::check_countable;
use crate::formula::Formula;
use crate::highlevel::regions::split_event_list;

/// An event whose name the library knows. This machine may still be unable to count it.
///
/// ```
/// use papi::Event;
///
/// assert_eq!(Event::named("papi_tot_ins")?.name(), "PAPI_TOT_INS");
/// for preset in Event::presets() {
///     match preset.check() {
///         Ok(()) => println!("{preset}: {}", preset.info()?.description),
///         Err(reason) => println!("{reason}"),
///     }
/// }
/// # Ok::<(), papi::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    code: i32,
    name: Arc<str>,
}

/// Who defines an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// PAPI: a name that means the same on every CPU, such as `PAPI_TOT_INS`.
    Preset,
    /// A component: a name of the vendor's or the kernel's, such as `perf::PAGE-FAULTS`.
    Native,
    /// The file that the variable `PAPI_USER_EVENTS_FILE` names.
    UserDefined,
}

/// What is known of an event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventInfo {
    /// The spelling that listings show.
    pub name: String,
    /// Who defines it.
    pub kind: EventKind,
    /// Its code in the C interface. The native events of a [`CpuTable`](super::CpuTable) have none.
    pub code: Option<i32>,
    /// Why it cannot be counted, or `None` if it can.
    pub refusal: Option<Error>,
    /// The component that counts it.
    pub component: Component,
    /// A few words. Native events have none.
    pub short_description: String,
    /// What it counts.
    pub description: String,
    /// A caveat, such as that it includes speculative work. It may be empty.
    pub note: String,
    /// Under the emulator, whether it is exact or modelled.
    pub emulated: Option<Source>,
    /// On a hybrid CPU, the PMUs that count it, if those are not all. It then counts only what
    /// happens on their cores.
    pub only_on: Vec<&'static str>,
    /// It is read from Intel's top-down register. Such events take turns unless they are in one set.
    pub is_of_top_down_register: bool,
    /// Its value is the present state, such as a temperature, and not a rise.
    pub is_reading: bool,
    /// Empty for a plain count.
    pub units: String,
    /// What a preset is about.
    pub topics: Vec<Topic>,
    /// PAPI's name for the form of its formula, such as `NOT_DERIVED` or `DERIVED_ADD`.
    pub derived: &'static str,
    /// For `DERIVED_POSTFIX`, the formula over the terms `N0`, `N1` and so on.
    pub postfix: String,
    /// The native events that a preset or user-defined event is computed from.
    pub terms: Vec<Term>,
}

/// A native event that is part of another event's description.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Term {
    /// Its full name.
    pub name: String,
    /// Its code in the C interface. The native events of a [`CpuTable`](super::CpuTable) have none.
    pub code: Option<i32>,
    /// What it counts or, for a unit mask or qualifier, what that changes.
    pub description: String,
}

/// A subject by which presets are filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic {
    bit: i32,
    /// A short name, such as `tlb`.
    pub name: &'static str,
    /// What it covers, such as "address translation".
    pub description: &'static str,
}

/// An [`Event`], or the name of one.
pub trait ToEvent {
    /// Looks the name up, if it is one.
    fn to_event(&self) -> Result<Event>;
}

impl Component {
    /// Its presets, whether or not this machine can count them.
    pub fn presets(self) -> impl Iterator<Item = Event> {
        let own = events::all_presets().filter(move |slot| slot.component == self.0);
        own.map(|slot| Event {
            code: Code::Preset(slot.index).number(),
            name: slot.preset.name.into(),
        })
    }

    /// Its native events. None is opened: [`Event::check`] tells for certain whether one can be counted.
    pub fn native_events(self) -> Result<Vec<Event>> {
        enter(|| {
            listing::natives(self.0)
                .map(|code| Event::from_code(code?))
                .collect()
        })
    }
}

impl Event {
    pub(super) fn from_code(code: i32) -> crate::error::Result<Self> {
        let name = events::name_of(code)?.into();
        Ok(Self { code, name })
    }

    /// Finds an event of any kind and component, in any case. The error suggests a similar name.
    pub fn named(name: &str) -> Result<Self> {
        enter(|| Self::from_code(events::code_of(name)?))
    }

    /// Every preset of the CPU, whether or not this machine can count it. [`Component::presets`] has a GPU's.
    pub fn presets() -> impl Iterator<Item = Self> {
        Component::CPU.presets()
    }

    /// The events of the file that the variable `PAPI_USER_EVENTS_FILE` names.
    pub fn user_defined() -> Result<Vec<Self>> {
        let indices = (0..).take_while(|&index| user::at(index).is_some());
        let codes = indices.map(|index| Code::User(index).number());
        enter(|| codes.map(Self::from_code).collect())
    }

    /// Splits a list of names as people type it, and as the variable `PAPI_EVENTS` takes it.
    ///
    /// ```
    /// let names = papi::Event::split_list("PAPI_TOT_INS, cpu/event=0x3c,umask=1/");
    /// assert_eq!(names, ["PAPI_TOT_INS", "cpu/event=0x3c,umask=1/"]);
    /// ```
    pub fn split_list(list: &str) -> Vec<String> {
        split_event_list(list)
    }

    /// Loads a shared library, and has it register its software-defined events for a listing.
    ///
    /// # Safety
    /// The library's initialisers and its listing hook run in this process, and must be sound.
    #[allow(unsafe_code)]
    pub unsafe fn load_software_defined(library: &Path) -> Result<()> {
        enter(|| crate::sys::sde::register_counters_of(library))
    }

    /// The spelling that listings show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its code in the C interface. That of a native event holds only in this process.
    pub fn code(&self) -> i32 {
        self.code
    }

    /// Who defines it.
    pub fn kind(&self) -> EventKind {
        match Code::split(self.code) {
            Ok(Code::Preset(_)) => EventKind::Preset,
            Ok(Code::User(_)) => EventKind::UserDefined,
            _ => EventKind::Native,
        }
    }

    /// The component that counts it. This fails if the event has no definition on this machine.
    pub fn component(&self) -> Result<Component> {
        enter(|| Ok(Component(events::event(self.code)?.component)))
    }

    /// Fails, with the reason, if adding the event to a new set would.
    pub fn check(&self) -> Result<()> {
        enter(|| check_countable(events::event(self.code)?))
    }

    /// Describes the event, and checks it.
    pub fn info(&self) -> Result<EventInfo> {
        let mut info = self.unchecked_info()?;
        if info.kind == EventKind::Native {
            info.refusal = self.check().err();
        }
        Ok(info)
    }

    /// Like [`Self::info`], for a long listing: a native event is not opened, and so has no refusal.
    pub fn unchecked_info(&self) -> Result<EventInfo> {
        enter(|| self.describe())
    }

    fn describe(&self) -> crate::error::Result<EventInfo> {
        let described = events::describe(self.code, check_countable)?;
        let is_refused = described.event.is_none() && self.kind() != EventKind::Native;
        let refusal = is_refused.then(|| events::event(self.code).and_then(check_countable).err());
        let mut info = EventInfo {
            code: Some(self.code),
            refusal: refusal.flatten().map(Error),
            short_description: described.short,
            description: described.long,
            component: Component(described.component),
            note: described.note,
            units: described.units,
            topics: Topic::among(described.kinds),
            ..EventInfo::new(described.name, self.kind())
        };
        let Some(event) = described.event else {
            return Ok(info);
        };
        info.emulated = emulation_of(&event);
        info.only_on = perf::confining_pmus(&event.terms)?;
        info.is_of_top_down_register =
            (event.terms.iter()).all(|term| perf::is_of_top_down_register(term));
        info.is_reading = (event.terms.iter()).any(|term| term.reading == Reading::Instant);
        info.set_formula(&event.formula);
        if info.kind != EventKind::Native {
            let terms = event.terms.iter().zip(&event.term_codes);
            info.terms.extend(terms.map(|(native, &code)| Term {
                name: native.name.clone(),
                code: Some(code),
                description: native.description.clone(),
            }));
        }
        Ok(info)
    }

    /// A native event with each of its unit masks and qualifiers.
    pub fn variants(&self) -> Result<Vec<Term>> {
        let term = |code: crate::error::Result<i32>| {
            let code = code?;
            let info = events::describe(code, check_countable)?;
            let own = (info.long.split_once(", masks:")).map_or(&*info.long, |(_, own)| own);
            Ok(Term {
                description: own.to_owned(),
                name: info.name,
                code: Some(code),
            })
        };
        match self.kind() {
            EventKind::Native => enter(|| listing::variants(self.code).map(term).collect()),
            _ => Ok(Vec::new()),
        }
    }
}

/// `None` unless the emulator counts one of its terms. One modelled term makes it modelled.
pub(super) fn emulation_of(event: &events::Event) -> Option<Source> {
    let sums = (event.terms.iter()).filter_map(|term| term.selector.downcast_ref::<Sum>());
    sums.map(|sum| match sum.is_exact() {
        true => Source::EmulatedExact,
        false => Source::EmulatedModelled,
    })
    .max()
}

impl EventInfo {
    /// How a description starts that tells only the encoding, because no libpfm4 here knows the event.
    pub const UNDESCRIBED: &str = perf::resolver::UNDESCRIBED;

    /// A countable event of the CPU that is not derived, and has no description yet.
    pub(super) fn new(name: String, kind: EventKind) -> Self {
        Self {
            name,
            kind,
            code: None,
            refusal: None,
            component: Component::CPU,
            short_description: String::new(),
            description: String::new(),
            note: String::new(),
            emulated: None,
            only_on: Vec::new(),
            is_of_top_down_register: false,
            is_reading: false,
            units: String::new(),
            topics: Vec::new(),
            derived: Formula::identity().derived_name(),
            postfix: String::new(),
            terms: Vec::new(),
        }
    }

    pub(super) fn set_formula(&mut self, formula: &Formula) {
        (self.derived, self.postfix) = (formula.derived_name(), formula.postfix());
    }

    /// Whether it can be counted.
    pub fn is_available(&self) -> bool {
        self.refusal.is_none()
    }

    /// Whether its value is computed, and is not that of one native event.
    pub fn is_derived(&self) -> bool {
        !matches!(self.derived, "NOT_DERIVED" | "DERIVED_CMPD")
    }
}

impl Topic {
    /// Every topic.
    pub const ALL: [Self; 12] = [
        Self::new(PAPI_PRESET_BIT_BR, "br", "branches"),
        Self::new(PAPI_PRESET_BIT_CACH, "cache", "caches"),
        Self::new(PAPI_PRESET_BIT_CND, "cnd", "conditions"),
        Self::new(PAPI_PRESET_BIT_FP, "fp", "floating-point arithmetic"),
        Self::new(PAPI_PRESET_BIT_INS, "ins", "instructions"),
        Self::new(PAPI_PRESET_BIT_IDL, "idl", "stalled and idle cycles"),
        Self::new(PAPI_PRESET_BIT_L1, "l1", "the first cache level"),
        Self::new(PAPI_PRESET_BIT_L2, "l2", "the second cache level"),
        Self::new(PAPI_PRESET_BIT_L3, "l3", "the third cache level"),
        Self::new(PAPI_PRESET_BIT_MEM, "mem", "memory"),
        Self::new(PAPI_PRESET_BIT_MSC, "msc", "other things"),
        Self::new(PAPI_PRESET_BIT_TLB, "tlb", "address translation"),
    ];

    const fn new(bit: i32, name: &'static str, description: &'static str) -> Self {
        Self {
            bit,
            name,
            description,
        }
    }

    pub(super) fn among(bits: u32) -> Vec<Self> {
        let is_set = |topic: &Self| bits & topic.bit as u32 != 0;
        Self::ALL.into_iter().filter(is_set).collect()
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named(name)
    }
}

impl ToEvent for Event {
    fn to_event(&self) -> Result<Event> {
        Ok(self.clone())
    }
}

impl ToEvent for str {
    fn to_event(&self) -> Result<Event> {
        Event::named(self)
    }
}

impl ToEvent for String {
    fn to_event(&self) -> Result<Event> {
        Event::named(self)
    }
}

impl<T: ToEvent + ?Sized> ToEvent for &T {
    fn to_event(&self) -> Result<Event> {
        T::to_event(self)
    }
}
