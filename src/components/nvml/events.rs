//! The events of each GPU: those of upstream's that it answers for, and energy as a count.

use crate::abi::PAPI_ECMP;
use crate::components::{Native, Reading, any_works};
use crate::error::{Error, Result};
use crate::sys::nvidia::nvml::Ecc::{Corrected, Uncorrected};
use crate::sys::nvidia::nvml::{Clock, Nvml, Place, Query};

/// What an event reads: the sum of one query over some devices.
#[derive(Clone)]
pub struct Sensor {
    pub devices: Vec<u32>,
    pub query: Query,
}

pub struct Entry {
    pub name: String,
    description: String,
    units: &'static str,
    reading: Reading,
    sensor: Sensor,
}

/// A name, its query, its units and its description. As in upstream, only milliwatts are stated as units.
type Row = (&'static str, Query, &'static str, &'static str);

/// In upstream's order, and with its spelling of `1l_double_ecc_errors`.
#[rustfmt::skip]
static LEVELS: [Row; 31] = [
    ("graphics_clock", Query::Clock(Clock::Graphics), "", "The graphics clock, in MHz"),
    ("sm_clock", Query::Clock(Clock::Sm), "", "The multiprocessors' clock, in MHz"),
    ("memory_clock", Query::Clock(Clock::Memory), "", "The memory's clock, in MHz"),
    ("l1_single_ecc_errors", Query::EccErrors(Corrected, Some(Place::L1)), "", "Corrected errors in the L1 caches"),
    ("l2_single_ecc_errors", Query::EccErrors(Corrected, Some(Place::L2)), "", "Corrected errors in the L2 cache"),
    ("memory_single_ecc_errors", Query::EccErrors(Corrected, Some(Place::Memory)), "", "Corrected errors in memory"),
    ("regfile_single_ecc_errors", Query::EccErrors(Corrected, Some(Place::Registers)), "", "Corrected errors in registers"),
    ("1l_double_ecc_errors", Query::EccErrors(Uncorrected, Some(Place::L1)), "", "Uncorrected errors in the L1 caches"),
    ("l2_double_ecc_errors", Query::EccErrors(Uncorrected, Some(Place::L2)), "", "Uncorrected errors in the L2 cache"),
    ("memory_double_ecc_errors", Query::EccErrors(Uncorrected, Some(Place::Memory)), "", "Uncorrected errors in memory"),
    ("regfile_double_ecc_errors", Query::EccErrors(Uncorrected, Some(Place::Registers)), "", "Uncorrected errors in registers"),
    ("fan_speed", Query::FanSpeed, "", "The fan's speed, in percent of its highest"),
    ("graphics_max_clock", Query::MaxClock(Clock::Graphics), "", "The highest graphics clock, in MHz"),
    ("sm_max_clock", Query::MaxClock(Clock::Sm), "", "The multiprocessors' highest clock, in MHz"),
    ("memory_max_clock", Query::MaxClock(Clock::Memory), "", "The memory's highest clock, in MHz"),
    ("total_memory", Query::TotalMemory, "", "Installed memory, in bytes"),
    ("unallocated_memory", Query::FreeMemory, "", "Free memory, in bytes"),
    ("allocated_memory", Query::UsedMemory, "", "Memory in use or reserved by the driver, in bytes"),
    ("pstate", Query::PerformanceState, "", "The performance state, from 0, the fastest, to 15"),
    ("power", Query::Power, "mW", "The board's power, which recent GPUs average over a second"),
    ("total_energy_consumption", Query::Energy, "", "The board's energy since the driver was loaded, in mJ"),
    ("gpu_inst_power", Query::InstantPower, "mW", "The GPU's power, not averaged"),
    ("gpu_memory_avg_power", Query::MemoryPower, "mW", "The memory's average power"),
    ("temperature", Query::Temperature, "", "The die's temperature, in degrees C"),
    ("total_ecc_errors", Query::EccErrors(Corrected, None), "", "Corrected errors since the driver was loaded"),
    // Upstream gives this one the name of the one before, so that no name leads to it.
    ("total_double_ecc_errors", Query::EccErrors(Uncorrected, None), "", "Uncorrected errors since the driver was loaded"),
    ("gpu_utilization", Query::GpuUtilization, "", "The percentage of the last sampling period in which a kernel ran"),
    ("memory_utilization", Query::MemoryUtilization, "", "The percentage of the last sampling period in which memory was busy"),
    ("power_management_limit", Query::PowerLimit, "mW", "The power limit. PAPI_write sets it, and PAPI_shutdown restores it"),
    ("power_management_limit_constraint_min", Query::LowestPowerLimit, "mW", "The lowest power limit that can be set"),
    ("power_management_limit_constraint_max", Query::HighestPowerLimit, "mW", "The highest power limit that can be set"),
];
static ENERGY: Row = (
    "energy",
    Query::Energy,
    "mJ",
    "The board's energy since the start",
);
static TOTAL_ENERGY: Row = (
    "total_energy",
    Query::Energy,
    "mJ",
    "The energy of all NVIDIA GPUs since the start",
);

impl Entry {
    fn new(
        prefix: &str,
        devices: Vec<u32>,
        &(name, query, units, description): &Row,
        reading: Reading,
    ) -> Self {
        Self {
            name: format!("{prefix}{name}"),
            description: format!("{description}."),
            units,
            reading,
            sensor: Sensor { devices, query },
        }
    }

    /// The product may be left out, so that one name serves on any machine.
    pub fn answers_to(&self, name: &str) -> bool {
        let short = self.name.split_once(':').map(|(_, short)| short);
        [Some(self.name.as_str()), short]
            .into_iter()
            .flatten()
            .any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn native(&self) -> Native {
        let note = match self.sensor.query {
            Query::Energy => "The GPU updates it about every 100 ms.",
            Query::EccErrors(_, Some(Place::L1 | Place::L2 | Place::Registers)) => {
                "Recent GPUs do not tell this place apart, and give 0. Use the totals."
            }
            _ => "",
        };
        let name = format!("nvml:::{}", self.name);
        Native {
            note: note.to_owned(),
            units: self.units.to_owned(),
            reading: self.reading,
            ..Native::new(name, self.description.clone(), self.sensor.clone())
        }
    }
}

/// A GPU that this process may not see is passed over, and the others keep their numbers.
pub fn discover() -> Result<Vec<Entry>> {
    let nvml = Nvml::get()?;
    let products = Vec::from_iter((0..nvml.device_count()?).map(|device| nvml.name(device)));
    any_works(products.iter().cloned())?;
    let (mut entries, mut visible, mut metered) = (Vec::new(), 0, Vec::new());
    for (device, product) in (0..).zip(products) {
        let Ok(product) = product else { continue };
        let prefix = format!("{}:device_{device}:", product.replace(' ', "_"));
        let answers = |row: &&Row| nvml.read(device, row.1).is_ok();
        let levels = LEVELS.iter().filter(answers);
        entries.extend(levels.map(|row| Entry::new(&prefix, vec![device], row, Reading::Instant)));
        if answers(&&ENERGY) {
            entries.push(Entry::new(&prefix, vec![device], &ENERGY, Reading::Rising));
            metered.push(device);
        }
        visible += 1;
    }
    if entries.is_empty() {
        return Err(Error::new(
            PAPI_ECMP,
            "NVML finds no GPU. Check nvidia-smi.",
        ));
    }
    if metered.len() == visible {
        entries.push(Entry::new("", metered, &TOTAL_ENERGY, Reading::Rising));
    }
    Ok(entries)
}
