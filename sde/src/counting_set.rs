//! A multiset: how often each element was inserted and not removed.

use std::collections::BTreeMap;
use std::ffi::c_void;

use crate::foreign::List;
use crate::status::{Result, invalid};

struct Member {
    count: u32,
    /// All the bytes of its first insertion.
    element: Box<[u8]>,
}

/// By type, and then by the leading bytes that identify an element.
#[derive(Default)]
pub struct CountingSet(BTreeMap<u32, BTreeMap<Box<[u8]>, Member>>);

impl CountingSet {
    pub fn insert(&mut self, type_id: u32, element: &[u8], key_size: usize) -> Result {
        let key = (element.get(..key_size))
            .ok_or(invalid("the hashable size is more than the element's"))?;
        let members = self.0.entry(type_id).or_default();
        if let Some(member) = members.get_mut(key) {
            member.count = (member.count.checked_add(1))
                .ok_or(invalid("the element's count would not fit in 32 bits"))?;
        } else {
            let element = element.into();
            members.insert(key.into(), Member { count: 1, element });
        }
        Ok(())
    }

    /// An absent element is no error: it may have been inserted before a tool emptied the set.
    pub fn remove(&mut self, type_id: u32, key: &[u8]) {
        let Some(members) = self.0.get_mut(&type_id) else {
            return;
        };
        match members.get_mut(key) {
            Some(Member {
                count: count @ 2.., ..
            }) => *count -= 1,
            _ => drop(members.remove(key)),
        }
    }

    /// A list of `cset_list_object_t` that the caller frees; NULL if the set is empty.
    pub fn to_list(&self) -> Result<*mut c_void> {
        let mut list = List::new();
        for (&type_id, members) in self.0.iter().rev() {
            for member in members.values().rev() {
                list.push_front(member.count, type_id, &member.element)?;
            }
        }
        Ok(list.hand_over())
    }
}
