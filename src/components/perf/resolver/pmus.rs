//! A machine's PMUs, and what has been read about them.

use std::collections::BTreeMap;
use std::sync::Arc;

use once_cell::race::OnceBox;

use super::boxes::UncoreBox;
use super::core_pmu::Cores;
use crate::components::perf::encoding::NativeEvent;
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
    pub(super) root: Root,
    pub(super) cores: OnceBox<Cores>,
    /// The names of the tables' events, as listings spell them.
    pub(super) table_names: OnceBox<Vec<String>>,
    /// The PMUs' names in sysfs, by their type.
    pub(super) names_by_type: Lock<BTreeMap<u32, String>>,
    /// The uncore PMUs of each family that the lists have events for.
    pub(super) boxes: Lock<BTreeMap<&'static str, Arc<[UncoreBox]>>>,
    /// The first spelling of each name, by its upper case.
    pub(super) spellings: Lock<BTreeMap<String, NativeEvent>>,
}

impl Pmus {
    pub fn new(root: Root) -> Self {
        Self {
            root,
            cores: OnceBox::new(),
            table_names: OnceBox::new(),
            names_by_type: Lock::default(),
            boxes: Lock::default(),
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
}
