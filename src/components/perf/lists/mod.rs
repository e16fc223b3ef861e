//! The built-in lists of native events: the files of `data/events/`, which `scripts/event-lists/write` makes.
//!
//! Nothing here is touched until a name that the CPU's table lacks is looked up, or the events are listed.
//!
//! A list is a heading, an empty line and a body.
//!
//! | Heading | Meaning |
//! |---|---|
//! | `name NAME` | libpfm4's name for the PMU, without a box's number. A list without one has the vendor's names |
//! | `table NAME` | The CPU table that shows a vendor's list |
//! | `box NAME` | The events are those of this family of uncore PMUs in sysfs |
//! | `match CPU` | As in a CPU table |
//! | `steppings LOW-HIGH` | Narrows the `match` lines |
//!
//! | Body | Meaning |
//! |---|---|
//! | `modifiers NAME...` | What the events below take |
//! | `event NAME [ENCODING]` | An event, and its encoding if it needs no unit mask |
//! | ` MASK ENCODING [CLASS]` | A unit mask. Only those with a class combine, and within it only if that is a capital |
//! | `join CLASSES BITS` | Masks of just these classes combine, and the default masks then add these bits. `-` forbids it |
//!
//! An encoding is `config[,config1[,config2]]`, or the fields of a box as sysfs has them.

mod event;
mod modifiers;

use once_cell::race::OnceBox;

pub use event::{Configs, ListedEvent, Selector};
pub use modifiers::Layout;

use super::cpu_match::{CoreRole, matches};
use crate::machine::cpu::Identity;
use crate::machine::cpulist;
use crate::text::first_word;

static HEADINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/event-headings.txt"));
static BODIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/event-bodies.deflate"));

/// Intel's architectural events, which mean the same on all its cores.
pub const ARCHITECTURAL: &str = "ix86arch";

pub struct List {
    heading: &'static str,
    events: OnceBox<Vec<ListedEvent>>,
}

impl List {
    fn lines(&self, keyword: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        let lines = self.heading.lines().map(first_word);
        lines.filter_map(move |(word, rest)| (word == keyword).then_some(rest))
    }

    /// libpfm4's names for the PMU. A vendor's list has none.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.lines("name")
    }

    pub fn is_vendors(&self) -> bool {
        self.names().next().is_none()
    }

    pub fn is_architectural(&self) -> bool {
        self.names().any(|name| name == ARCHITECTURAL)
    }

    /// The family of uncore PMUs that counts its events, if a core does not.
    pub fn family(&self) -> Option<&'static str> {
        self.lines("box").next()
    }

    pub fn serves(&self, cpu: &Identity, role: CoreRole) -> bool {
        let has_stepping = |list: &str| match *cpu {
            Identity::X86 { stepping, .. } => {
                cpulist::parse(list).is_some_and(|steppings| steppings.contains(&stepping))
            }
            _ => false,
        };
        (self.lines("match")).any(|line| matches(line, cpu, role) == Ok(true))
            && self.lines("steppings").all(has_stepping)
    }

    /// Where the body starts and ends among the packed ones, and its number of lines.
    fn extent(&self) -> [usize; 3] {
        let mut numbers = self.lines("body").flat_map(str::split_whitespace);
        [(); 3].map(|()| numbers.next().and_then(|n| n.parse().ok()).unwrap_or(0))
    }

    /// At least the number of its events and unit masks, known without unpacking them.
    pub fn name_count_bound(&self) -> usize {
        self.extent()[2]
    }

    pub fn events(&self) -> &[ListedEvent] {
        self.events.get_or_init(|| {
            let [start, end, _] = self.extent();
            // The tests unpack every list.
            let bytes = miniz_oxide::inflate::decompress_to_vec(&BODIES[start..end]);
            let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
            Box::new(event::parse(text.leak()))
        })
    }

    pub fn event(&self, name: &str) -> Option<&ListedEvent> {
        (self.events().iter()).find(|event| event.name.eq_ignore_ascii_case(name))
    }

    /// Whether it encodes `EVENT[:MASK]...`.
    pub fn takes(&self, name: &str) -> bool {
        let words = Vec::from_iter(name.split(':'));
        (self.event(words[0])).is_some_and(|event| event.select(&words[1..], |_| None).is_ok())
    }
}

/// libpfm4's lists come first, as upstream would read a name, and the vendors' last.
pub fn all() -> &'static [List] {
    static ALL: OnceBox<Vec<List>> = OnceBox::new();
    ALL.get_or_init(|| {
        let list = |heading| List {
            heading,
            events: OnceBox::new(),
        };
        let mut lists: Vec<List> = HEADINGS.split_terminator("\n\n").map(list).collect();
        lists.sort_by_cached_key(|list| (list.is_vendors(), list.is_architectural()));
        Box::new(lists)
    })
}

/// The lists of one kind of core and of the CPU's uncore.
pub fn for_cpu(cpu: &Identity, role: CoreRole) -> Vec<&'static List> {
    Vec::from_iter(all().iter().filter(|list| list.serves(cpu, role)))
}

/// The core's lists of the first CPU that a table serves: libpfm4's, and the vendor's.
pub fn for_table(table: &str) -> Vec<&'static List> {
    let is_named = |list: &&List| list.names().any(|name| name == table);
    let is_shown = |list: &&List| list.lines("table").any(|name| name == table);
    let mut libpfms = all().iter().filter(is_named);
    let mut vendors = all().iter().filter(|list| list.is_vendors());
    Vec::from_iter(libpfms.next().into_iter().chain(vendors.find(is_shown)))
}
