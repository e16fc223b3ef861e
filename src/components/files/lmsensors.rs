//! `lmsensors`: hwmon's sensors, limits and alarms, under the names that libsensors gives them.

use std::fs;
use std::path::Path;

use super::coretemp::chips;
use super::{Entry, Field, FileComponent, Kind};
use crate::abi::PAPI_DOM_ALL;
use crate::components::Descriptor;
use crate::error::Result;
use crate::sys::root::Root;

pub static LMSENSORS: FileComponent = FileComponent::new(
    &Descriptor::of_machine("lmsensors", "Linux LMsensor statistics", PAPI_DOM_ALL),
    sensors,
    "No sensor is in /sys/class/hwmon. Virtual machines hide them; on hardware, run sensors-detect.",
);

/// What starts a sensor's files, the units of its events, and how many of the file's units make one whole unit.
const SENSORS: [(&str, &str, i64); 9] = [
    ("in", "mV", 1000),
    ("fan", "RPM / 1000", 1),
    ("temp", "degrees C / 1000", 1000),
    ("power", "mW", 1_000_000),
    ("energy", "mJ", 1_000_000),
    ("curr", "mA", 1000),
    ("humidity", "% / 1000", 1000),
    ("cpu", "mV", 1000),
    ("intrusion", "", 1),
];
/// The last words of the files that hold a value in the sensor's unit.
#[rustfmt::skip]
const MEASURES: [&str; 13] = [
    "input", "min", "max", "crit", "lcrit", "emergency", "hyst", "average", "lowest", "highest", "offset", "cap", "vid",
];
/// The last words of those that hold a flag or a plain number.
const NUMBERS: [&str; 6] = ["alarm", "fault", "beep", "type", "div", "pulses"];

fn file_name(path: &Path) -> Option<String> {
    let path = fs::canonicalize(path).ok()?;
    Some(path.file_name()?.to_str()?.to_owned())
}

/// The bus and address in a chip's name, such as `isa-0000`, for a device on a bus that libsensors knows.
fn bus_and_address(device: &Path) -> Option<String> {
    let (bus, name) = (file_name(&device.join("subsystem"))?, file_name(device)?);
    let parts: Vec<&str> = name.split([':', '.', '-']).collect();
    let part = |index: usize, radix| u32::from_str_radix(parts.get(index)?, radix).ok();
    let (decimal, hex) = (|index| part(index, 10), |index| part(index, 16));
    Some(match bus.as_str() {
        "platform" | "of_platform" => {
            let is_numbered = name.starts_with(&format!("{}.", parts[0]));
            format!(
                "isa-{:04x}",
                decimal(1).filter(|_| is_numbered).unwrap_or(0)
            )
        }
        "pci" => format!(
            "pci-{:04x}",
            (hex(0)? << 16) + (hex(1)? << 8) + (hex(2)? << 3) + hex(3)?
        ),
        "i2c" => format!("i2c-{}-{:02x}", decimal(0)?, hex(1)?),
        "spi" => format!("spi-{}-{:x}", parts[0].strip_prefix("spi")?, decimal(1)?),
        "scsi" => format!(
            "scsi-{}-{:x}",
            decimal(0)?,
            (decimal(1)? << 8) + (decimal(2)? << 4) + hex(3)?
        ),
        "hid" => format!("hid-{}-{:x}", hex(0)?, hex(3)?),
        "mdio_bus" => format!("mdio-{:x}", name.split_once(':')?.1.parse().unwrap_or(0u32)),
        "acpi" => "acpi-0".to_owned(),
        _ => return None,
    })
}

/// A device on no such bus, such as an NVMe controller, goes by its parent.
fn place_of(hwmon: &Path) -> String {
    const DEEPEST: usize = 8;
    let devices =
        std::iter::successors(Some(hwmon.join("device")), |path| Some(path.join("device")));
    let found = devices
        .take(DEEPEST)
        .find_map(|device| bus_and_address(&device));
    found.unwrap_or_else(|| "virtual-0".to_owned())
}

/// A file such as `temp2_crit_hyst`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Attribute<'a> {
    /// Its place in [`SENSORS`].
    kind: usize,
    number: u32,
    file: &'a str,
    units: &'static str,
    per_unit: i64,
}

fn attribute(file: &str) -> Option<Attribute<'_>> {
    let (sensor, item) = file.split_once('_')?;
    let prefix = sensor.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let kind = SENSORS.iter().position(|known| known.0 == prefix)?;
    let last_word = item.rsplit('_').next()?;
    let (units, per_unit) = match item {
        "average_interval" => ("ms", 1000),
        _ if item.contains("interval") || item.contains("auto") || item.contains("rated") => {
            return None;
        }
        _ if MEASURES.contains(&last_word) => (SENSORS[kind].1, SENSORS[kind].2),
        _ if NUMBERS.contains(&last_word) => ("", 1),
        _ => return None,
    };
    let number = sensor[prefix.len()..].parse().ok()?;
    Some(Attribute {
        kind,
        number,
        file,
        units,
        per_unit,
    })
}

fn sensors(root: &Root) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for chip in chips(root)? {
        let place = place_of(&root.path(chip.hwmon()));
        let files = root.names(&chip.folder)?;
        let mut attributes: Vec<_> = files.iter().filter_map(|file| attribute(file)).collect();
        attributes.sort();
        for Attribute {
            kind,
            number,
            file,
            units,
            per_unit,
        } in attributes
        {
            let sensor = match SENSORS[kind].0 {
                "cpu" => file.to_owned(),
                prefix => format!("{prefix}{number}"),
            };
            let label = root
                .text(format!("{}/{sensor}_label", chip.folder))?
                .unwrap_or(sensor);
            let name = format!("{}-{place}.{}.{file}", chip.driver, label.replace(' ', "_"));
            // Two virtual devices of one driver have the same names. `coretemp` tells them apart.
            if entries.iter().any(|known| known.name == name) {
                continue;
            }
            let description = format!(
                "{file} of hwmon{}, {} module, label {label}",
                chip.number, chip.driver
            );
            let path = root.path(format!("{}/{file}", chip.folder));
            entries.push(Entry {
                units,
                note: "The value is 1000 times what libsensors gives without a sensors.conf.",
                ..Entry::new(
                    name,
                    description,
                    Field::whole(path, Kind::Thousandths { per_unit }),
                )
            });
        }
    }
    Ok(entries)
}
