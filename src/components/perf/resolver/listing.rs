//! The names that this machine has, and the nearest of them to one that it has not.

use std::collections::BTreeSet;

use super::syntax::base_of;
use super::sysfs::device_names;
use super::{Pmus, Scope, generic};
use crate::components::perf::encoding::NativeEvent;
use crate::components::perf::libpfm::{self, Libpfm, PmuKind};
use crate::components::perf::table::Table;
use crate::components::preset::PRESETS;
use crate::error::{Error, Result, unless_refused};
use crate::text::nearest;

/// More names than the lists, libpfm4, sysfs and the kernel's generic events together have for one kind of core, even if
/// each unit mask is listed. Cascade Lake has about 1,900.
const NAMES_BESIDE_TABLE: usize = 4096;

/// No similar name is suggested for a longer one, since comparing it with every name would be slow.
const LONGEST_COMPARED: usize = 128;

impl Pmus {
    /// The events to list. One that needs a unit mask is listed as each of its masks.
    pub fn list(&self, scope: Scope) -> Result<Vec<NativeEvent>> {
        let mut events = Vec::new();
        for name in self.names(scope)? {
            match self.if_known(&name)? {
                Some(event) => events.push(event),
                None => events.extend(self.unit_masks(&name)?),
            }
        }
        Ok(events)
    }

    /// A length that [`Self::list`] does not exceed, or `None` if listing is cheap. For the cores, libpfm4 stays unloaded.
    pub fn listing_bound(&self, scope: Scope) -> Result<Option<usize>> {
        if scope == Scope::Task {
            let tables = self
                .core_pmus()?
                .iter()
                .map(|core| core.table.map_or(0, Table::native_count));
            return Ok(tables
                .map(|own| own + NAMES_BESIDE_TABLE)
                .reduce(|sum, more| sum + more));
        }
        let of_vendor = libpfm::with(|library| {
            let boxes = library
                .pmus()
                .iter()
                .filter(|pmu| pmu.kind == PmuKind::Uncore);
            boxes
                .map(|pmu| library.name_count_bound(pmu))
                .sum::<usize>()
        });
        let mut bound @ 1.. = of_vendor.unwrap_or(0) + self.box_list_bound()? else {
            return Ok(None);
        };
        for pmu in self.devices(scope)? {
            bound += self.device(&pmu).event_names()?.len();
        }
        Ok(Some(bound))
    }

    fn if_known(&self, name: &str) -> Result<Option<NativeEvent>> {
        Ok(unless_refused(self.look_up(name))?.and_then(|found| found.ok()))
    }

    /// Events without their unit masks. Tracepoints are left out: there are thousands.
    pub(super) fn names(&self, scope: Scope) -> Result<Vec<String>> {
        let has_hardware = scope == Scope::Uncore || !self.core_pmus()?.is_empty();
        let mut names = Vec::new();
        if scope == Scope::Task {
            names = generic::names();
            names.extend(
                self.table_names()?
                    .iter()
                    .filter(|_| has_hardware)
                    .map(|name| base_of(name).to_owned()),
            );
        }
        if has_hardware {
            names.extend(match scope {
                Scope::Task => self.core_list_names()?,
                Scope::Uncore => self.box_list_names()?,
            });
            names.extend(
                libpfm::with(|library| self.vendor_names(library, scope)).unwrap_or_default(),
            );
        }
        for pmu in self.devices(scope)? {
            names.extend(
                self.device(&pmu)
                    .event_names()?
                    .iter()
                    .map(|event| format!("{pmu}/{event}/")),
            );
        }
        Ok(without_repeats(names))
    }

    /// With their unit masks, and on a hybrid CPU with their PMU.
    fn table_names(&self) -> Result<&[String]> {
        let cores = self.cores()?;
        let tables = cores.iter().filter_map(|core| core.table);
        let spelt = |pmu: &str, name: &str| {
            if cores.len() > 1 {
                format!("{pmu}::{name}")
            } else {
                name.to_owned()
            }
        };
        let names =
            tables.flat_map(|table| table.native_names().map(|name| spelt(table.name, name)));
        Ok(self.table_names.get_or_init(|| Box::new(names.collect())))
    }

    fn vendor_names(&self, library: &Libpfm, scope: Scope) -> Vec<String> {
        let kind = if scope == Scope::Task {
            PmuKind::Core
        } else {
            PmuKind::Uncore
        };
        let is_hybrid = self.cores().is_ok_and(|cores| cores.len() > 1);
        let mut names = Vec::new();
        for pmu in library.pmus().iter().filter(|pmu| pmu.kind == kind) {
            let prefix = if pmu.is_default && !is_hybrid {
                String::new()
            } else {
                format!("{}::", pmu.name)
            };
            names.extend(
                library
                    .event_names(pmu)
                    .iter()
                    .map(|name| format!("{prefix}{name}")),
            );
        }
        names
    }

    fn devices(&self, scope: Scope) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for name in device_names(&self.root)? {
            if self.device(&name).text("cpumask")?.is_some() == (scope == Scope::Uncore) {
                found.push(name);
            }
        }
        Ok(found)
    }

    /// A listed event with each of its unit masks.
    pub fn unit_masks(&self, base: &str) -> Result<Vec<NativeEvent>> {
        let names = self.unit_mask_names(base)?;
        names
            .iter()
            .filter_map(|name| self.if_known(name).transpose())
            .collect()
    }

    pub(super) fn unit_mask_names(&self, base: &str) -> Result<Vec<String>> {
        let spelt = |mask: &str| format!("{base}:{mask}");
        if let Some(event) = base
            .get(..6)
            .filter(|prefix| prefix.eq_ignore_ascii_case("perf::"))
            .map(|_| &base[6..])
        {
            return Ok(generic::unit_masks(event).into_iter().map(spelt).collect());
        }
        if base.contains('/') || base_of(base) != base {
            return Ok(Vec::new());
        }
        let is_mask = |name: &&String| {
            let split = name.split_at_checked(base.len());
            split.is_some_and(|(event, mask)| {
                mask.starts_with(':') && event.eq_ignore_ascii_case(base)
            })
        };
        let mut masks = Vec::from_iter(self.table_names()?.iter().filter(is_mask).cloned());
        masks.extend(self.listed_masks(base)?.into_iter().map(spelt));
        let known = libpfm::with(|library| library.event(base)).ok().flatten();
        masks.extend(
            known
                .iter()
                .flat_map(|event| &event.unit_masks)
                .map(|(mask, _)| spelt(mask)),
        );
        Ok(without_repeats(masks))
    }

    /// The names that a `pmu::` prefix and a user's `CPU` line can have. It does not load libpfm4.
    pub fn pmu_names(&self, scope: Scope) -> Result<Vec<String>> {
        if scope == Scope::Uncore {
            return self.devices(scope);
        }
        // An optimised chain of these iterators branches on unset fields, which memcheck reports to users.
        let mut names = Vec::new();
        for core in self.cores()? {
            names.extend(core.libpfm_names().map(str::to_owned));
        }
        names.extend(["perf", "perf_raw"].map(str::to_owned));
        Ok(without_repeats(names))
    }

    /// The error for a name that nothing knows. `hint` says where else it might be.
    pub(super) fn unknown(&self, name: &str, hint: &str) -> Error {
        let nearest = self
            .nearest(name)
            .map(|nearest| format!(" Did you mean {nearest}?"))
            .unwrap_or_default();
        Error::no_event(format!("There is no event \"{name}\".{nearest} {hint}").trim_end())
    }

    fn nearest(&self, name: &str) -> Option<String> {
        fn spellings(name: &str) -> [&str; 2] {
            [
                name,
                name.split_once("::")
                    .map_or(name.trim_start_matches("PAPI_"), |(_, bare)| bare),
            ]
        }
        let mut known = self
            .names(Scope::Task)
            .ok()
            .filter(|_| name.len() <= LONGEST_COMPARED)?;
        known.extend_from_slice(self.table_names().ok()?);
        let known = known
            .iter()
            .map(String::as_str)
            .chain(PRESETS.iter().map(|preset| preset.name));
        nearest(&[name, base_of(name)], known, spellings).map(str::to_owned)
    }
}

fn without_repeats(mut names: Vec<String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.to_ascii_uppercase()));
    names
}
