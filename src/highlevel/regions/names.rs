//! One thread's region names.

use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use once_cell::race::{OnceBox, OnceRef};
use rustc_hash::FxHashMap;

use super::faults::OUT_OF_MEMORY;
use crate::error::Hot;
use crate::sys::host::{self, Segment};
use crate::sys::memory::leak;
use crate::sys::section::CriticalSection;

pub const MOST_NAMES: usize = 1 << 26;
const RECENT: usize = 32;

/// A name as a caller gives it. It ends at its first NUL.
pub trait GivenName: Copy {
    /// Whether its address alone says where it ends.
    const IS_TERMINATED: bool;

    /// Callers mostly pass one name from one address.
    fn address(self) -> usize;
    fn is(self, known: &CStr) -> bool;
    fn bytes<'a>(self) -> Hot<&'a [u8]>
    where
        Self: 'a;
}

impl GivenName for &[u8] {
    const IS_TERMINATED: bool = false;

    fn address(self) -> usize {
        self.as_ptr().addr()
    }

    fn is(self, known: &CStr) -> bool {
        self == known.to_bytes() || self.starts_with(known.to_bytes_with_nul())
    }

    fn bytes<'a>(self) -> Hot<&'a [u8]>
    where
        Self: 'a,
    {
        Ok(CStr::from_bytes_until_nul(self).map_or(self, CStr::to_bytes))
    }
}

/// Like the rows that refer to it, it is never freed.
pub struct Name {
    pub text: CString,
    /// Its position in the list.
    pub number: usize,
    /// In an aggregated log: it has ended before a region that began inside it. It is then nobody's parent, or every
    /// order in which such regions begin would be a call path with rows of its own.
    pub overlaps: AtomicBool,
    /// The address of a string literal of the program that has this text, or 0.
    literal: AtomicUsize,
    next: List,
}

impl Name {
    #[inline(always)]
    pub fn is<G: GivenName>(&self, given: G) -> bool {
        (G::IS_TERMINATED && given.address() == self.literal.load(Relaxed)) || given.is(&self.text)
    }
}

/// The program's own read-only memory. Unlike a library's, it holds the same text for good.
fn constant_segments() -> &'static [Segment] {
    static FOUND: OnceBox<Vec<Segment>> = OnceBox::new();
    FOUND.get_or_init(|| {
        let program = host::loaded_objects().into_iter().next();
        Box::new(
            program
                .into_iter()
                .flatten()
                .filter(|segment| !segment.writable)
                .collect(),
        )
    })
}

/// The names in the order of their first use. Any thread may read it.
pub type List = OnceRef<'static, Name>;

pub struct Names {
    list: &'static List,
    end: &'static List,
    by_text: FxHashMap<&'static [u8], &'static Name>,
    /// By the address that the name last came from, which spares measuring and hashing it.
    recent: [Option<&'static Name>; RECENT],
    constants: &'static [Segment],
}

impl Names {
    pub fn new() -> Self {
        let list = Box::leak(Box::default());
        Self {
            list,
            end: list,
            by_text: FxHashMap::default(),
            recent: [None; RECENT],
            constants: constant_segments(),
        }
    }

    pub fn list(&self) -> &'static List {
        self.list
    }

    #[inline(always)]
    pub fn find_or_add<G: GivenName>(&mut self, given: G) -> Hot<&'static Name> {
        // A first call comes as bytes, and must not keep the same literal from being looked up.
        let slot = (given.address() / 2 + usize::from(!G::IS_TERMINATED)) % RECENT;
        match self.recent[slot] {
            Some(name) if name.is(given) => Ok(name),
            _ => self.look_up(given.bytes()?, G::IS_TERMINATED, slot),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, text: &[u8], is_terminated: bool, slot: usize) -> Hot<&'static Name> {
        let name = match self.by_text.get(text) {
            Some(name) => name,
            None => self.add(text).ok_or(&OUT_OF_MEMORY)?,
        };
        let address = text.as_ptr().addr();
        let holds_it = |segment: &Segment| (segment.start..segment.end).contains(&(address as u64));
        if is_terminated && self.constants.iter().any(holds_it) {
            name.literal.store(address, Relaxed);
        }
        self.recent[slot] = Some(name);
        Ok(name)
    }

    #[cold]
    fn add(&mut self, text: &[u8]) -> Option<&'static Name> {
        (self.by_text.len() < MOST_NAMES).then_some(())?;
        let _section = CriticalSection::enter();
        let mut copy = Vec::new();
        self.by_text
            .try_reserve(1)
            .and(copy.try_reserve_exact(text.len() + 1))
            .ok()?;
        copy.extend(text);
        let name = leak(Name {
            text: CString::new(copy).ok()?,
            number: self.by_text.len(),
            overlaps: false.into(),
            literal: 0.into(),
            next: List::new(),
        })?;
        self.end = &self.end.get_or_init(|| name).next;
        self.by_text.insert(name.text.to_bytes(), name);
        Some(name)
    }
}

pub fn all(list: &List) -> impl Iterator<Item = &'static Name> + use<> {
    std::iter::successors(list.get(), |name| name.next.get())
}

/// Bytes that are not UTF-8 become `\xE9`, so that different names stay different.
pub fn as_text(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}
