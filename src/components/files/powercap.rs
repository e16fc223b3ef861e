//! `powercap`: the energy and the limits of the kernel's RAPL zones.

use super::{Entry, Field, FileComponent, Kind};
use crate::abi::{PAPI_DATATYPE_UINT64, PAPI_DOM_ALL};
use crate::components::Descriptor;
use crate::error::Result;
use crate::machine::cpu::{Identity, X86Vendor};
use crate::machine::files::{number, numbered};
use crate::sys::root::Root;

pub static POWERCAP: FileComponent = FileComponent::new(
    &Descriptor::of_machine(
        "powercap",
        "Linux powercap energy measurements",
        PAPI_DOM_ALL,
    ),
    entries,
    "No RAPL zone is in /sys/class/powercap. Virtual machines hide them; on hardware, load intel_rapl_msr.",
);

pub const ONE_CORE: &str = "This is the energy of one core, not of all cores of the package.";

const ZONES: &str = "sys/class/powercap";

/// What a zone may have besides its energy.
const FILES: [(&str, &str, Kind, &str); 9] = [
    (
        "MAX_ENERGY_RANGE_UJ",
        "max_energy_range_uj",
        Kind::Level,
        "Range of the energy counter, in microjoules",
    ),
    (
        "MAX_POWER_A_UW",
        "constraint_0_max_power_uw",
        Kind::Level,
        "Highest first power limit, in microwatts",
    ),
    (
        "POWER_LIMIT_A_UW",
        "constraint_0_power_limit_uw",
        Kind::Setting,
        "First power limit, in microwatts",
    ),
    (
        "TIME_WINDOW_A_US",
        "constraint_0_time_window_us",
        Kind::Level,
        "Window of the first limit, in microseconds",
    ),
    (
        "MAX_POWER_B_UW",
        "constraint_1_max_power_uw",
        Kind::Level,
        "Highest second power limit, in microwatts",
    ),
    (
        "POWER_LIMIT_B_UW",
        "constraint_1_power_limit_uw",
        Kind::Setting,
        "Second power limit, in microwatts",
    ),
    (
        "TIME_WINDOW_B",
        "constraint_1_time_window_us",
        Kind::Level,
        "Window of the second limit, in microseconds",
    ),
    (
        "ENABLED",
        "enabled",
        Kind::Level,
        "1 if the limits are in force",
    ),
    ("NAME", "name", Kind::Label, ""),
];

/// AMD's zones are called `intel-rapl` too.
pub struct Zone {
    pub folder: String,
    /// Such as `package-0`, `package-0-die-1`, `psys`, `core` or `dram`.
    pub name: String,
    pub subzones: Vec<Zone>,
}

impl Zone {
    pub fn all(root: &Root) -> Result<Vec<Self>> {
        Self::within(root, "intel-rapl")
    }

    fn within(root: &Root, parent: &str) -> Result<Vec<Self>> {
        let zone = |number: u32| {
            let own = format!("{parent}:{number}");
            let folder = format!("{ZONES}/{own}");
            Ok(Self {
                name: root.text(format!("{folder}/name"))?.unwrap_or_default(),
                subzones: Self::within(root, &own)?,
                folder,
            })
        };
        numbered(root, ZONES, &format!("{parent}:"))?
            .into_iter()
            .map(zone)
            .collect()
    }

    pub fn package(&self) -> Option<u32> {
        self.name
            .strip_prefix("package-")?
            .split('-')
            .next()?
            .parse()
            .ok()
    }

    /// On AMD, the `core` zone reads the register of one core, where Intel's covers all cores of the package.
    pub fn is_one_core(&self, root: &Root) -> Result<bool> {
        Ok(self.name == "core"
            && matches!(
                Identity::of_host(root)?,
                Identity::X86 {
                    vendor: X86Vendor::Amd | X86Vendor::Hygon,
                    ..
                }
            ))
    }

    pub fn field(&self, root: &Root, file: &str, kind: Kind) -> Option<Field> {
        let path = root.path(format!("{}/{file}", self.folder));
        path.exists().then(|| Field::whole(path, kind))
    }

    /// In microjoules.
    pub fn energy(&self, root: &Root) -> Result<Option<Field>> {
        let range: Option<u64> = number(root, format!("{}/max_energy_range_uj", self.folder))?;
        // The range is a 32-bit register's highest value in microjoules, so the modulus is one unit of it more.
        let wrapping = |range: u64| Kind::Wrapping(range.saturating_add((range >> 32).max(1)));
        let kind = range
            .filter(|&range| range > 0)
            .map_or(Kind::Count, wrapping);
        Ok(self.field(root, "energy_uj", kind))
    }

    fn entries(&self, root: &Root, label: &str) -> Result<Vec<Entry>> {
        let energy = (
            "ENERGY_UJ",
            self.energy(root)?,
            "Energy used, in microjoules",
        );
        let others =
            FILES.map(|(name, file, kind, meaning)| (name, self.field(root, file, kind), meaning));
        let note = if self.is_one_core(root)? {
            ONE_CORE
        } else {
            ""
        };
        let entry = |(name, field, meaning): (&str, Option<Field>, &str)| {
            let field = field?;
            let (description, note) = match field.kind {
                Kind::Label => (
                    self.name.clone(),
                    "The description is the zone's name. The value is always 0.",
                ),
                _ => (format!("{meaning}, of {}.", self.name), note),
            };
            Some(Entry {
                // Releases differ in this name.
                alias: (name == "TIME_WINDOW_B").then(|| format!("{name}_US:{label}")),
                note,
                data_type: PAPI_DATATYPE_UINT64,
                ..Entry::new(format!("{name}:{label}"), description, field)
            })
        };
        Ok([energy]
            .into_iter()
            .chain(others)
            .filter_map(entry)
            .collect())
    }
}

/// A zone has the number of its package. Further dies and `psys` follow the last package.
fn entries(root: &Root) -> Result<Vec<Entry>> {
    let zones = Zone::all(root)?;
    let mut spare = zones
        .iter()
        .filter_map(Zone::package)
        .max()
        .map_or(0, |last| u64::from(last) + 1)..;
    let mut labelled = std::collections::BTreeMap::new();
    for zone in &zones {
        let own = zone
            .package()
            .map(u64::from)
            .filter(|package| !labelled.contains_key(package));
        labelled.insert(own.or_else(|| spare.next()).unwrap_or_default(), zone);
    }
    let mut entries = Vec::new();
    for (number, zone) in labelled {
        entries.extend(zone.entries(root, &format!("ZONE{number}"))?);
        for (index, subzone) in zone.subzones.iter().enumerate() {
            entries.extend(subzone.entries(root, &format!("ZONE{number}_SUBZONE{index}"))?);
        }
    }
    Ok(entries)
}
