//! `rocm_smi`: the power, energy, temperatures, clocks and memory of AMD's GPUs, from amdgpu's files and without ROCm.

use std::fs;

use super::{Entry, Field, FileComponent, Kind};
use crate::components::Descriptor;
use crate::error::Result;
use crate::machine::files::numbered;
use crate::sys::root::Root;

pub static ROCM_SMI: FileComponent = FileComponent::new(
    &Descriptor::new("rocm_smi", "AMD GPU power, energy and sensors, from amdgpu"),
    events,
    "No AMD GPU is in /sys/class/drm. Load the amdgpu driver, or give the container its GPUs.",
)
.on_demand("sys/module/amdgpu", ":device=");

const DRM: &str = "sys/class/drm";

/// An event's name, its file, its units and its description.
type Row = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const OF_DEVICE: [Row; 9] = [
    ("busy_percent", "gpu_busy_percent", "%", "How busy the GPU is"),
    ("memory_busy_percent", "mem_busy_percent", "%", "How busy its memory is"),
    ("mem_total_VRAM", "mem_info_vram_total", "bytes", "Installed memory"),
    ("mem_total_VIS_VRAM", "mem_info_vis_vram_total", "bytes", "Memory that the CPU can address"),
    ("mem_total_GTT", "mem_info_gtt_total", "bytes", "Host memory that the GPU can map"),
    ("mem_usage_VRAM", "mem_info_vram_used", "bytes", "Memory in use"),
    ("mem_usage_VIS_VRAM", "mem_info_vis_vram_used", "bytes", "Memory in use that the CPU can address"),
    ("mem_usage_GTT", "mem_info_gtt_used", "bytes", "Host memory that the GPU has mapped"),
    ("pci_replay_counter", "pcie_replay_count", "", "PCIe packets sent again"),
];

#[rustfmt::skip]
const IDENTITY: [Row; 4] = [
    ("device_id", "device", "", "The PCI device id"),
    ("vendor_id", "vendor", "", "The PCI vendor id"),
    ("subsystem_id", "subsystem_device", "", "The PCI subsystem id"),
    ("subsystem_vendor_id", "subsystem_vendor", "", "The PCI subsystem's vendor id"),
];

#[rustfmt::skip]
const OF_FIRST_SENSOR: [Row; 7] = [
    ("power_average", "power1_average", "uW", "Average power"),
    ("power_cap", "power1_cap", "uW", "The power limit, which PAPI_write sets"),
    ("power_cap_range_min", "power1_cap_min", "uW", "The lowest power limit"),
    ("power_cap_range_max", "power1_cap_max", "uW", "The highest power limit"),
    ("fan_rpms", "fan1_input", "RPM", "The fan's speed"),
    ("fan_speed", "pwm1", "", "The fan's duty, up to fan_speed_max"),
    ("fan_speed_max", "pwm1_max", "", "The fan's highest duty"),
];

/// In the order of upstream's `sensor=` numbers. A GPU may lack any of them.
const TEMPERATURE_LABELS: [&str; 3] = ["edge", "junction", "mem"];
const TEMPERATURES: [(&str, &str, &str); 4] = [
    ("temp_current", "input", "present"),
    ("temp_critical", "crit", "critical"),
    ("temp_critical_hyst", "crit_hyst", "critical hysteresis"),
    ("temp_emergency", "emergency", "shutdown"),
];

const CLOCKS: [(&str, &str); 5] = [
    ("System", "pp_dpm_sclk"),
    ("DataFabric", "pp_dpm_fclk"),
    ("DisplayEngine", "pp_dpm_dcefclk"),
    ("SOC", "pp_dpm_socclk"),
    ("Memory", "pp_dpm_mclk"),
];

struct Gpu<'a> {
    root: &'a Root,
    number: usize,
    folder: String,
    entries: Vec<Entry>,
}

/// The folders of the GPUs, in ROCm SMI's order, which is that of their PCI addresses.
fn folders(root: &Root) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for card in numbered(root, DRM, "card")? {
        let folder = format!("{DRM}/card{card}/device");
        let uevent = root.text(format!("{folder}/uevent"))?.unwrap_or_default();
        let address = uevent
            .lines()
            .find_map(|line| line.strip_prefix("PCI_SLOT_NAME="));
        if let Some(address) =
            address.filter(|_| uevent.lines().any(|line| line == "DRIVER=amdgpu"))
        {
            found.push((address.to_owned(), folder));
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(_, folder)| folder).collect())
}

/// Where the `gpu_metrics` table has `energy_accumulator`, by the version in its header.
fn energy_offset(table: &[u8]) -> Option<usize> {
    match table.get(2..4)? {
        [1, 1..=4 | 7 | 8] => Some(24),
        [1, 5] => Some(88),
        [1, 6] => Some(16),
        _ => None,
    }
}

impl Gpu<'_> {
    fn field(&self, file: &str, kind: Kind) -> Field {
        Field::whole(self.root.path(format!("{}/{file}", self.folder)), kind)
    }

    fn text(&self, file: &str) -> Result<String> {
        Ok((self.root.text(format!("{}/{file}", self.folder))?).unwrap_or_default())
    }

    /// `rest` follows the device in its name.
    fn add(
        &mut self,
        [name, rest]: [&str; 2],
        units: &'static str,
        description: &str,
        field: Field,
    ) {
        if field.path.exists() {
            let name = format!("{name}:device={}{rest}", self.number);
            let entry = Entry::new(name, format!("{description}."), field);
            self.entries.push(Entry { units, ..entry });
        }
    }

    fn add_device(&mut self) -> Result<()> {
        for (name, file, units, description) in IDENTITY {
            if let Some(id) = crate::text::number(&self.text(file)?) {
                self.add(
                    [name, ""],
                    units,
                    description,
                    self.field(file, Kind::Constant(id)),
                );
            }
        }
        for (name, file, units, description) in OF_DEVICE {
            self.add(
                [name, ""],
                units,
                description,
                self.field(file, Kind::Level),
            );
        }
        Ok(())
    }

    fn add_sensors(&mut self, hwmon: &str) -> Result<()> {
        for (name, file, units, description) in OF_FIRST_SENSOR {
            let kind = if name == "power_cap" {
                Kind::Setting
            } else {
                Kind::Level
            };
            self.add(
                [name, ":sensor=0"],
                units,
                description,
                self.field(&format!("{hwmon}/{file}"), kind),
            );
        }
        let socket = self.field(&format!("{hwmon}/power1_input"), Kind::Level);
        self.add(
            ["current_socket_power", ""],
            "uW",
            "The socket's power now",
            socket,
        );
        for number in 1..=TEMPERATURE_LABELS.len() {
            let label = self.text(&format!("{hwmon}/temp{number}_label"))?;
            let Some(sensor) = TEMPERATURE_LABELS.iter().position(|&own| own == label) else {
                continue;
            };
            for (name, file, meaning) in TEMPERATURES {
                let field = self.field(&format!("{hwmon}/temp{number}_{file}"), Kind::Level);
                let description = format!("The {meaning} temperature of the {label} sensor");
                self.add(
                    [name, &format!(":sensor={sensor}")],
                    "millidegrees C",
                    &description,
                    field,
                );
            }
        }
        Ok(())
    }

    /// Each file has a line such as `1: 1700Mhz` for each level, and a star after the present one.
    fn add_clocks(&mut self) -> Result<()> {
        for (clock, file) in CLOCKS {
            let (name, text) = (format!("gpu_clk_freq_{clock}"), self.text(file)?);
            let levels = Vec::from_iter(
                text.lines()
                    .filter_map(|line| line.split_once(':')?.0.trim().parse::<u32>().ok()),
            );
            if levels.is_empty() {
                continue;
            }
            let count = self.field(file, Kind::Constant(levels.len() as u64));
            let path = count.path.clone();
            let row = |row: &str| Field::cell(path.clone(), row, 0, Kind::Megahertz);
            self.add(
                [&name, ":count"],
                "",
                "The number of this clock's levels",
                count,
            );
            self.add(
                [&name, ":current"],
                "Hz",
                "This clock's present rate",
                row(Field::STARRED),
            );
            for (index, level) in levels.iter().enumerate() {
                self.add(
                    [&name, &format!(":idx={index}")],
                    "Hz",
                    "This level's rate",
                    row(&level.to_string()),
                );
            }
        }
        Ok(())
    }

    fn add_energy(&mut self) {
        let table = fs::read(self.field("gpu_metrics", Kind::Level).path).unwrap_or_default();
        let Some(offset) = energy_offset(&table) else {
            return;
        };
        for (name, kind, description) in [
            (
                "energy_count",
                Kind::Level,
                "Energy since the GPU was reset",
            ),
            ("energy", Kind::Count, "Energy since the start"),
        ] {
            let field = Field {
                accumulator_at: Some(offset),
                ..self.field("gpu_metrics", kind)
            };
            self.add([name, ""], "uJ", description, field);
        }
    }
}

fn events(root: &Root) -> Result<Vec<Entry>> {
    let (folders, mut entries) = (folders(root)?, Vec::new());
    if let Some(first) = folders.first() {
        let count = Field::whole(
            root.path(format!("{first}/uevent")),
            Kind::Constant(folders.len() as u64),
        );
        entries.push(Entry::new(
            "NUMDevices".into(),
            "The number of AMD GPUs.".into(),
            count,
        ));
    }
    for (number, folder) in folders.into_iter().enumerate() {
        let hwmon = numbered(root, &format!("{folder}/hwmon"), "hwmon")?;
        let mut gpu = Gpu {
            root,
            number,
            folder,
            entries,
        };
        gpu.add_device()?;
        if let Some(chip) = hwmon.first() {
            gpu.add_sensors(&format!("hwmon/hwmon{chip}"))?;
        }
        gpu.add_clocks()?;
        gpu.add_energy();
        entries = gpu.entries;
    }
    Ok(entries)
}
