//! `rapl`: energy by package, from the kernel's power PMUs or else from powercap.

use std::collections::BTreeMap;
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::files::powercap::{ONE_CORE, Zone};
use super::files::{Field, Kind, Reader};
use super::{
    Component, Counters, Descriptor, Native, Request, Settings, Source, any_works, perf,
    unknown_name,
};
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_DATATYPE_UINT64, PAPI_DOM_ALL, PAPI_ECMP, PAPI_ECOUNT};
use crate::components::perf::encoding::KernelEvent;
use crate::components::perf::resolver::Pmus;
use crate::error::{Error, Hot, Result};
use crate::machine::files::{CPUS, number};
use crate::sys::root::Root;
use crate::sys::thread::OnThread;

/// Upstream's name, what uses the energy, the power PMUs' events, and the powercap zone.
const DOMAINS: [(&str, &str, &[&str], &str); 5] = [
    (
        "PACKAGE_ENERGY",
        "the whole",
        &["power/energy-pkg/"],
        "package",
    ),
    (
        "PP0_ENERGY",
        "the cores",
        &["power/energy-cores/", "power_core/energy-core/"],
        "core",
    ),
    (
        "PP1_ENERGY",
        "the graphics",
        &["power/energy-gpu/"],
        "uncore",
    ),
    ("DRAM_ENERGY", "the memory", &["power/energy-ram/"], "dram"),
    (
        "PSYS_ENERGY",
        "the platform",
        &["power/energy-psys/"],
        "psys",
    ),
];

const RATINGS: [(&str, &str, &str); 2] = [
    (
        "THERMAL_SPEC",
        "Thermal design power",
        "constraint_0_max_power_uw",
    ),
    (
        "MAXIMUM_POWER",
        "Highest power",
        "constraint_1_max_power_uw",
    ),
];

/// Upstream's names for what only the CPU's own registers tell.
const ONLY_IN_REGISTERS: [&str; 4] = [
    "THERMAL_SPEC_CNT",
    "MAXIMUM_POWER_CNT",
    "MINIMUM_POWER",
    "MAXIMUM_TIME_WINDOW",
];

/// Hot calls keep a word for each file on the stack.
const MOST_FILES: usize = 128;

pub struct Rapl;

/// The two sources of one event's value: the kernel's counter, and powercap's files. Each is a sum, since a package may have several dies.
#[derive(Clone, Default)]
struct Meter {
    description: String,
    note: &'static str,
    /// With the joules of one count.
    kernel: Option<(KernelEvent, f64)>,
    files: Vec<Field>,
    /// The value is in steps of the CPU's register, and not in nanojoules.
    in_steps: bool,
}

impl Meter {
    fn into_native(self, name: &str) -> Native {
        let kind = self.files.first().map_or(Kind::Count, |field| field.kind);
        let (units, data_type) = match kind {
            Kind::Millionths => ("W", PAPI_DATATYPE_FP64),
            _ if self.in_steps => ("", PAPI_DATATYPE_UINT64),
            _ => ("nJ", PAPI_DATATYPE_UINT64),
        };
        Native {
            note: self.note.to_owned(),
            units: units.to_owned(),
            reading: kind.reading(),
            data_type,
            ..Native::new(format!("rapl:::{name}"), self.description.clone(), self)
        }
    }

    /// The nanojoules of one step of the register, as powercap rounds them. Its range is 2^32 steps.
    fn step(&self) -> Option<f64> {
        match self.files.first()?.kind {
            Kind::Wrapping(modulus) => Some(modulus as f64 * 1e3 / 2f64.powi(32)),
            _ => None,
        }
    }

    /// The same energy as upstream's `_CNT` event gives it.
    fn counting_steps(&self) -> Option<Self> {
        let step = self.step()?;
        Some(Self {
            description: format!("{} In steps of {step:.0} nJ.", self.description),
            in_steps: true,
            ..self.clone()
        })
    }

    /// Whether this user has the permission for one of its sources.
    fn check_access(&self) -> Result<()> {
        let kernel = self.kernel.as_ref().map(|_| perf::UNCORE.usability());
        self.or_files(kernel).map(drop)
    }

    fn open_kernel(&self, name: &str) -> Option<Result<Scaled>> {
        let (event, joules) = self.kernel.clone()?;
        let native = Native::new(name.to_owned(), String::new(), event);
        let (natives, settings) = ([&native], Settings::of(perf::UNCORE.descriptor()));
        let request = Request::plain(&natives, &settings);
        Some(
            perf::UNCORE
                .open(&request)
                .map(|source| Scaled::new(source, joules)),
        )
    }

    /// The kernel's counter, or `None` if the files are to be read.
    fn open(&self, name: &str) -> Result<Option<Scaled>> {
        self.or_files(self.open_kernel(name))
    }

    fn or_files<T>(&self, kernel: Option<Result<T>>) -> Result<Option<T>> {
        match kernel {
            Some(Err(refusal)) if !self.files.is_empty() => {
                Reader::check(&self.files).map(|()| None).map_err(|second| {
                    Error::new(refusal.code(), format!("{refusal} Or else: {second}"))
                })
            }
            Some(opened) => opened.map(Some),
            None => Reader::check(&self.files).map(|()| None),
        }
    }
}

fn meters() -> Result<BTreeMap<String, Meter>> {
    let (pmus, mut meters) = (Pmus::host(), BTreeMap::new());
    let root = pmus.root();
    let zones = Zone::all(root)?;
    for (name, user, events, zone_name) in DOMAINS {
        let mut by_package: BTreeMap<u32, Meter> = BTreeMap::new();
        let event = events
            .iter()
            .filter(|event| is_in_sysfs(root, event))
            .filter_map(|event| pmus.resolve(event).ok())
            .find(|event| event.units == "Joules");
        if let Some((event, joules)) = event.and_then(|event| Some((event.kernel, event.scale?))) {
            for &cpu in &event.cpus {
                let empty = || {
                    (
                        KernelEvent {
                            cpus: Vec::new(),
                            ..event.clone()
                        },
                        joules,
                    )
                };
                let meter = by_package.entry(package_of(root, cpu)?).or_default();
                meter.kernel.get_or_insert_with(empty).0.cpus.push(cpu);
            }
        }
        for parent in &zones {
            let family = [parent].into_iter().chain(&parent.subzones);
            for zone in family.filter(|zone| zone.name.split('-').next() == Some(zone_name)) {
                let in_nanojoules = zone.energy(root)?.map(|field| Field {
                    factor: 1000,
                    ..field
                });
                let Some(field) = in_nanojoules else { continue };
                let meter = by_package
                    .entry(parent.package().unwrap_or_default())
                    .or_default();
                if zone.is_one_core(root)? {
                    // It is no stand-in for the kernel's sum over all cores.
                    if meter.kernel.is_some() {
                        continue;
                    }
                    meter.note = ONE_CORE;
                }
                meter.files.push(field);
            }
        }
        for (package, mut meter) in by_package {
            let user = if meter.note == ONE_CORE {
                "one core"
            } else {
                user
            };
            meter.description = format!("Energy used by {user} of package {package}.");
            let steps = meter.counting_steps();
            meters.extend(steps.map(|own| (format!("{name}_CNT:PACKAGE{package}"), own)));
            meters.insert(format!("{name}:PACKAGE{package}"), meter);
        }
    }
    for (name, meaning, file) in RATINGS {
        for (package, field) in zones
            .iter()
            .filter_map(|zone| Some((zone.package()?, zone.field(root, file, Kind::Millionths)?)))
        {
            meters
                .entry(format!("{name}:PACKAGE{package}"))
                .or_insert(Meter {
                    description: format!("{meaning} of package {package}."),
                    files: vec![field],
                    ..Meter::default()
                });
        }
    }
    if meters.is_empty() {
        return Err(Error::new(
            PAPI_ECMP,
            "There is no power PMU and no RAPL zone. Virtual machines hide them; on hardware, load rapl or intel_rapl_msr.",
        ));
    }
    Ok(meters)
}

/// Checked before resolving, since an unknown name starts a slow search for a similar one.
fn is_in_sysfs(root: &Root, event: &str) -> bool {
    let file = event.trim_end_matches('/').replace('/', "/events/");
    root.path("sys/bus/event_source/devices")
        .join(file)
        .exists()
}

fn package_of(root: &Root, cpu: u32) -> Result<u32> {
    Ok(number(
        root,
        format!("{CPUS}/cpu{cpu}/topology/physical_package_id"),
    )?
    .unwrap_or_default())
}

/// By its bits, so that `libpapi.a` needs no libm.
fn nearest_power_of_two(value: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits((value * std::f64::consts::SQRT_2).to_bits() & EXPONENT)
}

impl Component for Rapl {
    fn descriptor(&self) -> &'static Descriptor {
        &const { Descriptor::of_machine("rapl", "Linux RAPL energy measurements", PAPI_DOM_ALL) }
    }

    fn status(&self) -> Result<()> {
        meters().map(drop)
    }

    fn usability(&self) -> Result<()> {
        let meters = meters()?;
        let of_energy = meters.iter().filter(|(name, _)| name.contains("ENERGY"));
        any_works(of_energy.map(|(_, meter)| meter.check_access()))
    }

    fn list(&self) -> Result<Vec<Native>> {
        let meters = meters()?.into_iter();
        Ok(meters
            .map(|(name, meter)| meter.into_native(&name))
            .collect())
    }

    fn is_offered(&self, native: &Native) -> bool {
        (native.selector.downcast_ref()).is_some_and(|meter: &Meter| meter.check_access().is_ok())
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        let mut meters = meters()?;
        let wanted = name.to_ascii_uppercase();
        let Some((name, meter)) = meters.remove_entry(&wanted) else {
            if ONLY_IN_REGISTERS.iter().any(|own| wanted.starts_with(own)) {
                return Err(Error::no_event(format!(
                    "{name} is in a register of the CPU that the kernel does not show."
                )));
            }
            if meters.contains_key(&wanted.replace("_CNT", "")) {
                return Err(Error::no_event(format!(
                    "{name} needs the register's unit, which only powercap tells: load intel_rapl_msr, or leave out _CNT."
                )));
            }
            return Err(unknown_name(
                self.descriptor(),
                name,
                meters.keys().map(String::as_str),
            ));
        };
        Ok(meter.into_native(&name))
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        self.resolve(name)
    }

    fn open(&self, request: &Request) -> Result<Source> {
        let (mut kernel, mut fields, mut words_of_fields) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = Vec::new();
        for (word, meter) in request.selectors::<Meter>()?.into_iter().enumerate() {
            let counter = meter.open(&request.natives[word].name)?;
            steps.push(
                meter
                    .step()
                    .filter(|_| meter.in_steps)
                    .map(|step| match counter {
                        // The kernel's counter has the exact step, which is a power of two in joules.
                        Some(_) => 1e9 * nearest_power_of_two(step / 1e9),
                        None => step,
                    }),
            );
            match counter {
                Some(counter) => kernel.push((word, counter)),
                None => {
                    fields.extend(&meter.files);
                    words_of_fields.resize(fields.len(), word);
                }
            }
        }
        if fields.len() > MOST_FILES {
            return Err(Error::new(
                PAPI_ECOUNT,
                format!("A set reads at most {MOST_FILES} powercap zones."),
            ));
        }
        let files = Reader::open(fields)?;
        Ok(Source::Other(Box::new(Energy {
            kernel,
            files,
            words_of_fields,
            steps,
        })))
    }

    fn domains(&self) -> std::ffi::c_int {
        PAPI_DOM_ALL
    }
}

/// A power PMU's counter, in nanojoules.
struct Scaled {
    source: Source,
    /// The nanojoules of 2^32 counts.
    factor: u128,
    /// The highest count so far, carried past 64 bits, without its lowest [`Self::FINE_BITS`].
    coarse: AtomicU64,
}

impl Scaled {
    const FINE_BITS: u32 = 16;

    fn new(source: Source, joules: f64) -> Self {
        Self {
            source,
            factor: (joules * 1e9 * 2f64.powi(32)).round() as u128,
            coarse: 0.into(),
        }
    }

    /// At the kernel's 2^-32 J, 64 bits last a package some three months.
    fn carried(earlier: u64, count: u64) -> u128 {
        let earlier = u128::from(earlier) << Self::FINE_BITS;
        earlier + u128::from(count.wrapping_sub(earlier as u64))
    }

    fn read(&self) -> Hot<u64> {
        let (earlier, mut count) = (self.coarse.load(Relaxed), 0);
        self.source.counters().read(slice::from_mut(&mut count))?;
        let count = Self::carried(earlier, count);
        self.coarse
            .fetch_max((count >> Self::FINE_BITS) as u64, Relaxed);
        Ok((count.wrapping_mul(self.factor) >> 32) as u64)
    }
}

struct Energy {
    kernel: Vec<(usize, Scaled)>,
    files: Reader,
    words_of_fields: Vec<usize>,
    /// For each word that counts steps of the register, the nanojoules of one.
    steps: Vec<Option<f64>>,
}

impl Energy {
    fn each(&self, action: impl Fn(&dyn Counters) -> Hot) -> Hot {
        let kernel = self
            .kernel
            .iter()
            .map(|(_, counter)| counter.source.counters());
        kernel.chain([&self.files as _]).try_for_each(action)
    }
}

impl Counters for Energy {
    fn read(&self, words: &mut [u64]) -> Hot {
        let mut fields = [0; MOST_FILES];
        self.files.read(&mut fields)?;
        let from_kernel = self
            .kernel
            .iter()
            .map(|(word, counter)| (*word, counter.read()));
        let from_files = self.words_of_fields.iter().copied().zip(fields.map(Ok));
        for (word, value) in from_kernel.chain(from_files) {
            if let Some(sum) = words.get_mut(word) {
                *sum = sum.wrapping_add(value?);
            }
        }
        for (word, step) in words.iter_mut().zip(&self.steps) {
            *word = step.map_or(*word, |step| (*word as f64 / step).round() as u64);
        }
        Ok(())
    }

    fn start(&self) -> Hot {
        self.each(|counters| counters.start())
    }

    fn uses_perf(&self) -> bool {
        !self.kernel.is_empty()
    }

    fn check_still_on(&self, opener: Option<OnThread>) -> Hot {
        self.each(|counters| counters.check_still_on(opener))
    }

    fn stop(&self) -> Hot {
        self.each(|counters| counters.stop())
    }
}

#[cfg(test)]
mod tests {
    use super::Scaled;

    #[test]
    fn the_kernels_count_is_carried_past_64_bits() {
        let coarse = |count: u128| (count >> Scaled::FINE_BITS) as u64;
        for count in [
            0,
            12_345,
            u128::from(u64::MAX),
            (1 << 64) + 7,
            (3 << 64) + (1 << 63),
        ] {
            let earlier = count.saturating_sub(1 << 40);
            assert_eq!(Scaled::carried(coarse(earlier), count as u64), count);
            assert_eq!(Scaled::carried(coarse(count), count as u64), count);
        }
    }
}
