//! Native event names in every spelling, and the presets that this machine has.

mod arm;
mod cores;
mod definitions;
#[cfg(test)]
pub mod fixtures;
mod generic;
mod intel;
mod listing;
mod modifiers;
mod resolve;
mod slashes;
mod syntax;
mod sysfs;
#[cfg(test)]
mod tests;
mod vendor;

use std::collections::BTreeMap;

pub use cores::CorePmu;
pub use generic::names as generic_names;
use once_cell::race::OnceBox;

use super::encoding::NativeEvent;
use crate::error::Result;
use crate::sys::lock::Lock;
use crate::sys::root::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Events that can follow a task.
    Task,
    /// Events that count for a CPU or a socket.
    Uncore,
}

/// A machine's PMUs. Nothing is read until a name needs it.
pub struct Pmus {
    root: Root,
    cores: OnceBox<cores::Cores>,
    /// The first spelling of each name, by its upper case.
    spellings: Lock<BTreeMap<String, NativeEvent>>,
}

impl Pmus {
    pub fn new(root: Root) -> Self {
        Self {
            root,
            cores: OnceBox::new(),
            spellings: Lock::default(),
        }
    }

    pub fn host() -> &'static Self {
        static HOST: OnceBox<Pmus> = OnceBox::new();
        HOST.get_or_init(|| Box::new(Self::new(Root::system())))
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The event keeps its name as typed. Spellings that differ only in case keep the first, so they get one code.
    pub fn resolve(&self, name: &str) -> Result<NativeEvent> {
        let name = name.trim();
        let event = NativeEvent {
            name: name.to_owned(),
            ..self.find(name)?
        };
        let mut spellings = self.spellings.lock();
        let first = spellings
            .entry(name.to_ascii_uppercase())
            .or_insert_with(|| event.clone());
        Ok(if first.kernel == event.kernel {
            first.clone()
        } else {
            event
        })
    }
}
