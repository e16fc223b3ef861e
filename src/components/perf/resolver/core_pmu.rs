//! The PMU of one kind of core.

use std::env;

use once_cell::race::OnceBox;

use crate::components::perf::lists::List;
use crate::components::perf::table::{self, CoreRole, Table};
use crate::error::Result;
use crate::machine::cpu::{Identity, X86Vendor};

pub(super) const APPLE: &str = "apple_";

pub struct CorePmu {
    /// Its folder in sysfs.
    pub name: String,
    pub pmu_type: u32,
    /// Empty if the CPU has one kind of core.
    pub cpus: Vec<u32>,
    pub table: Option<&'static Table>,
    pub identity: Identity,
    pub role: CoreRole,
    pub(super) index: u8,
    /// The kernel drives several kinds of core through this one PMU, so only architectural events mean one thing.
    pub spans_core_kinds: bool,
    /// What an x86 PMU has in `caps/pmu_name`.
    pub(super) driver: OnceBox<Option<String>>,
    /// The names in its `events` folder.
    pub(super) sysfs_events: OnceBox<Vec<String>>,
    /// The numbers of the events that an Arm PMU lists.
    pub(super) advertised: OnceBox<Vec<u64>>,
    pub(super) lists: OnceBox<Vec<&'static List>>,
    /// `LIBPFM_FORCE_PMU` chose its table, since none is for this CPU.
    pub(super) has_forced_table: bool,
}

pub(super) struct Cores {
    /// Never empty: without a PMU, names are still encoded for this CPU, so that opening them tells the true cause.
    pub all: Vec<CorePmu>,
    pub exist: bool,
}

/// Job scripts set `LIBPFM_FORCE_PMU` to have an unknown CPU taken for a known one.
fn forced_table() -> Result<Option<&'static Table>> {
    let value = env::var("LIBPFM_FORCE_PMU").unwrap_or_default();
    match value.split(',').next().unwrap_or_default().trim() {
        "" => Ok(None),
        name => table::by_name(name),
    }
}

impl CorePmu {
    pub(super) fn new(
        name: &str,
        pmu_type: u32,
        cpus: Vec<u32>,
        identity: Identity,
        index: usize,
    ) -> Result<Self> {
        let role = match name {
            "cpu_core" => CoreRole::Performance,
            "cpu_atom" => CoreRole::Efficient,
            "cpu_lowpower" => CoreRole::LowPower,
            _ => CoreRole::Only,
        };
        // Apple's PMU is not Arm's: the catch-all table's event numbers mean something else on it.
        let table = table::for_cpu(&identity, role)?
            .filter(|table| !(name.starts_with(APPLE) && table.name == "arm_pmuv3"));
        let forced = match table {
            None if name == "cpu" => forced_table()?,
            _ => None,
        };
        Ok(Self {
            name: name.to_owned(),
            pmu_type,
            cpus,
            table: table.or(forced),
            identity,
            role,
            index: index as u8,
            spans_core_kinds: false,
            driver: OnceBox::new(),
            sysfs_events: OnceBox::new(),
            advertised: OnceBox::new(),
            lists: OnceBox::new(),
            has_forced_table: forced.is_some(),
        })
    }

    /// Whether `prefix::` names this PMU, as libpfm4 or as sysfs does.
    pub(super) fn answers_to(&self, prefix: &str) -> bool {
        self.libpfm_names()
            .chain([self.name.as_str()])
            .any(|name| name.eq_ignore_ascii_case(prefix))
    }

    pub(super) fn libpfm_names(&self) -> impl Iterator<Item = &str> {
        self.table.into_iter().flat_map(|table| {
            [table.name]
                .into_iter()
                .chain(table.aliases.iter().copied())
        })
    }

    pub(super) fn is_apple(&self) -> bool {
        self.name.starts_with(APPLE)
    }

    pub(super) fn is_intel(&self) -> bool {
        matches!(
            self.identity,
            Identity::X86 {
                vendor: X86Vendor::Intel,
                ..
            }
        )
    }

    /// Whether a driver for Arm's architectural PMU is loaded for it.
    pub(super) fn is_pmuv3(&self) -> bool {
        self.name.starts_with("armv")
    }

    pub fn is_x86(&self) -> bool {
        matches!(self.identity, Identity::X86 { .. })
    }
}
