//! The base metrics of all the GPUs, and the numbers of the events that are listed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};

use super::metric::{self, Ending};
use crate::error::Result;
use crate::sys::nvidia::cupti::{Cupti, Host, MetricType};

/// As many as [`Base::devices`] has bits.
pub const MOST_DEVICES: usize = 64;

pub struct Base {
    pub name: String,
    pub kind: MetricType,
    pub description: String,
    pub unit: String,
    /// A bit for each device whose chip has it.
    devices: u64,
    /// That of its first listed event.
    first_number: usize,
}

pub struct Catalog {
    /// By name, ignoring case.
    bases: Vec<Base>,
    listed_count: usize,
}

impl Base {
    pub fn is_on(&self, device: usize) -> bool {
        device < MOST_DEVICES && self.devices >> device & 1 != 0
    }

    pub fn first_device(&self) -> usize {
        self.devices.trailing_zeros() as usize
    }

    /// As in upstream, the link to a Grace CPU is not listed: the chips of all other systems claim it too.
    fn listed_endings(&self) -> &'static [Ending] {
        match self.name.contains("ctc__") {
            true => &[],
            false => metric::endings(self.kind),
        }
    }

    pub fn number_of(&self, ending: &Ending) -> Option<usize> {
        let position = self
            .listed_endings()
            .iter()
            .position(|own| own.text == ending.text);
        Some(self.first_number + position?)
    }
}

fn compare_names(left: &str, right: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    left.bytes().map(lower).cmp(right.bytes().map(lower))
}

fn bases_of(cupti: &'static Cupti, chip: &CStr) -> Result<Vec<Base>> {
    let (host, mut bases) = (Host::new(cupti, chip, None)?, Vec::new());
    for kind in [
        MetricType::Counter,
        MetricType::Ratio,
        MetricType::Throughput,
    ] {
        // CUPTI 12 describes only full names.
        let stat = if kind == MetricType::Ratio {
            "ratio"
        } else {
            "avg"
        };
        for name in host.base_metrics(kind)? {
            let full_name = metric::full_name(&name, stat, &metric::endings(kind)[0]);
            let [description, unit] = host.properties(&full_name)?;
            bases.push(Base {
                name,
                kind,
                description,
                unit,
                devices: 0,
                first_number: 0,
            });
        }
    }
    Ok(bases)
}

impl Catalog {
    /// `chips` has each device's. One that CUPTI cannot list becomes the reason.
    pub fn read(cupti: &'static Cupti, chips: &mut [Result<CString>]) -> Self {
        let mut by_name: BTreeMap<String, Base> = BTreeMap::new();
        let mut devices_of: BTreeMap<CString, Vec<usize>> = BTreeMap::new();
        for (device, chip) in chips.iter().enumerate() {
            if let Ok(chip) = chip {
                devices_of.entry(chip.clone()).or_default().push(device);
            }
        }
        for (chip, devices) in devices_of {
            let bits: u64 = devices.iter().map(|device| 1 << device).sum();
            match bases_of(cupti, &chip) {
                Ok(bases) => bases.into_iter().for_each(|base| {
                    by_name
                        .entry(base.name.to_ascii_lowercase())
                        .or_insert(base)
                        .devices |= bits;
                }),
                Err(error) => devices.into_iter().for_each(|device| {
                    chips[device] = Err(error.clone().about(chip.to_string_lossy()));
                }),
            }
        }
        let (mut bases, mut listed_count) = (Vec::from_iter(by_name.into_values()), 0);
        for base in &mut bases {
            base.first_number = listed_count;
            listed_count += base.listed_endings().len();
        }
        Self {
            bases,
            listed_count,
        }
    }

    /// By its name, in any case.
    pub fn find(&self, name: &str) -> Option<&Base> {
        let position = self
            .bases
            .binary_search_by(|base| compare_names(&base.name, name));
        Some(&self.bases[position.ok()?])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bases.iter().map(|base| base.name.as_str())
    }

    pub fn listed_count(&self) -> usize {
        self.listed_count
    }

    pub fn listed(&self, number: usize) -> Option<(&Base, &'static Ending)> {
        let after = self
            .bases
            .partition_point(|base| base.first_number <= number);
        let base = &self.bases[after.checked_sub(1)?];
        Some((base, base.listed_endings().get(number - base.first_number)?))
    }
}
