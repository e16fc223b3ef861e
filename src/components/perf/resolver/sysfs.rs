//! A PMU as `/sys/bus/event_source/devices` describes it, and tracepoints.

use crate::components::perf::encoding::Encoding;
use crate::error::{Error, Result};
use crate::machine::cpulist;
use crate::sys::root::Root;
use crate::text::number;

const DEVICES: &str = "sys/bus/event_source/devices";
const TRACING: [&str; 2] = [
    "sys/kernel/tracing/events",
    "sys/kernel/debug/tracing/events",
];

#[derive(Clone, Copy)]
pub struct Device<'a> {
    pub root: &'a Root,
    pub name: &'a str,
}

pub fn device_names(root: &Root) -> Result<Vec<String>> {
    root.names(DEVICES)
}

impl Device<'_> {
    pub fn text(&self, file: &str) -> Result<Option<String>> {
        self.root.text(format!("{DEVICES}/{}/{file}", self.name))
    }

    pub fn pmu_type(&self) -> Result<Option<u32>> {
        Ok(self.text("type")?.and_then(|text| text.parse().ok()))
    }

    /// `cpus` of a core PMU, or `cpumask` of one that counts for a CPU or a socket.
    pub fn cpu_list(&self, file: &str) -> Result<Option<Vec<u32>>> {
        Ok(self
            .text(file)?
            .map(|text| cpulist::parse(&text).unwrap_or_default()))
    }

    /// Without the files that only describe an event, such as `.scale`.
    pub fn event_names(&self) -> Result<Vec<String>> {
        let mut names = self.root.names(format!("{DEVICES}/{}/events", self.name))?;
        let describing = [".scale", ".unit", ".per-pkg", ".snapshot"];
        names.retain(|name| !describing.iter().any(|ending| name.ends_with(ending)));
        Ok(names)
    }

    /// The name as sysfs spells it.
    pub fn event_named(&self, typed: &str) -> Result<Option<String>> {
        Ok(self
            .event_names()?
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(typed)))
    }

    /// Puts `value` in the bits that the PMU's `format` folder gives `field`. Returns whether there is such a field.
    pub fn set_field(&self, encoding: &mut Encoding, field: &str, value: u64) -> Result<bool> {
        let field = field.to_ascii_lowercase();
        let format = match field.as_str() {
            "config" | "config1" | "config2" => Some(format!("{field}:0-63")),
            _ => self.text(&format!("format/{field}"))?,
        };
        let Some((word, bits)) = format.as_deref().and_then(|format| format.split_once(':')) else {
            return Ok(false);
        };
        let word = match word {
            "config" => &mut encoding.config,
            "config1" => &mut encoding.config1,
            "config2" => &mut encoding.config2,
            _ => {
                return Err(Error::no_event(format!(
                    "`{field}` lies in {word}, which this library cannot set."
                )));
            }
        };
        // Bit ranges are written as CPU lists are, and are filled from the lowest bit.
        let mut rest = value;
        for bit in cpulist::parse(bits)
            .unwrap_or_default()
            .into_iter()
            .filter(|&bit| bit < u64::BITS)
        {
            *word = *word & !(1 << bit) | (rest & 1) << bit;
            rest >>= 1;
        }
        if rest != 0 {
            return Err(Error::no_event(format!(
                "{value:#x} is too large for `{field}`, which has bits {bits}."
            )));
        }
        Ok(true)
    }

    /// The number of an event that is only `event=NUMBER`, as Arm's are.
    pub fn event_number(&self, name: &str) -> Result<Option<u64>> {
        let text = self.text(&format!("events/{name}"))?;
        Ok(text.and_then(|text| number(text.strip_prefix("event=")?)))
    }
}

pub fn tracepoint_id(root: &Root, system: &str, name: &str) -> Result<Option<u64>> {
    for folder in TRACING {
        let path = format!("{folder}/{system}/{name}/id");
        if let Some(id) = root.text(&path)?.or(root.text(path.to_ascii_lowercase())?) {
            return Ok(id.parse().ok());
        }
    }
    Ok(None)
}

pub fn lists_tracepoints(root: &Root) -> bool {
    TRACING.iter().any(|folder| root.path(folder).is_dir())
}
