//! `coretemp`: the voltages, temperatures and fans of every hwmon driver.

use super::{Entry, Field, FileComponent, Kind};
use crate::components::Descriptor;
use crate::error::Result;
use crate::machine::files::numbered;
use crate::sys::root::Root;

pub static CORETEMP: FileComponent = FileComponent::new(
    &Descriptor::new("coretemp", "Linux hwmon temperature and other info"),
    sensors,
    "No sensor is in /sys/class/hwmon. Virtual machines hide them; on hardware, load coretemp or k10temp.",
);

const HWMON: &str = "sys/class/hwmon";
const THOUSANDTHS: &str = "The value is in thousandths of the unit.";

/// The start of the file's name, the units as upstream states them, and the note.
const SENSORS: [(&str, &str, &str); 3] = [
    ("in", "V", THOUSANDTHS),
    ("temp", "degrees C", THOUSANDTHS),
    ("fan", "RPM", ""),
];

pub struct Chip {
    pub number: u32,
    /// Where its files are.
    pub folder: String,
    pub driver: String,
}

impl Chip {
    pub fn hwmon(&self) -> String {
        format!("{HWMON}/hwmon{}", self.number)
    }
}

pub fn chips(root: &Root) -> Result<Vec<Chip>> {
    let chip = |number| {
        let mut folder = format!("{HWMON}/hwmon{number}");
        // Old drivers keep their files with the device.
        if !root.path(format!("{folder}/name")).exists() {
            folder += "/device";
        }
        let driver = root.text(format!("{folder}/name"))?.unwrap_or_default();
        Ok(Chip {
            number,
            folder,
            driver,
        })
    };
    numbered(root, HWMON, "hwmon")?
        .into_iter()
        .map(chip)
        .collect()
}

fn sensors(root: &Root) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for Chip {
        number: chip,
        folder,
        driver,
    } in chips(root)?
    {
        let files = root.names(&folder)?;
        for (kind, units, note) in SENSORS {
            let number = |file: &String| {
                file.strip_prefix(kind)?
                    .strip_suffix("_input")?
                    .parse()
                    .ok()
            };
            let mut numbers: Vec<u32> = files.iter().filter_map(number).collect();
            numbers.sort_unstable();
            for number in numbers {
                let file = format!("{kind}{number}_input");
                let label = root.text(format!("{folder}/{kind}{number}_label"))?;
                // Programs find a sensor by these parts of its description.
                let description = format!(
                    "{units}, {driver} module, label {}",
                    label.as_deref().unwrap_or("?")
                );
                let field = Field::whole(root.path(format!("{folder}/{file}")), Kind::Level);
                entries.push(Entry {
                    units,
                    note,
                    ..Entry::new(format!("hwmon{chip}:{file}"), description, field)
                });
            }
        }
    }
    Ok(entries)
}
