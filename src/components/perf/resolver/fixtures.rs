//! Other machines' `/sys` and `/proc`, laid out as `sysfs-bus-event_source-devices` in the kernel's documents says.

use std::fs;

use tempfile::TempDir;

use super::Pmus;
use crate::sys::root::Root;

pub const ATOM_TYPE: u32 = 10;

pub struct Fake {
    folder: TempDir,
    pub pmus: Pmus,
}

impl Fake {
    fn with_cpuinfo(cpuinfo: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let pmus = Pmus::new(Root::at(folder.path()));
        Self { folder, pmus }
            .file("proc/cpuinfo", cpuinfo)
            .file("sys/devices/system/cpu/online", "0-7")
            .pmu("software", 1, &[])
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
        self
    }

    pub fn pmu(self, name: &str, pmu_type: u32, files: &[(&str, &str)]) -> Self {
        let pmu_type = pmu_type.to_string();
        let files = files.iter().copied().chain([("type", &*pmu_type)]);
        files.fold(self, |fake, (file, text)| {
            fake.file(&format!("sys/bus/event_source/devices/{name}/{file}"), text)
        })
    }

    /// Gives a core PMU the first `shares` bytes of Intel's top-down register.
    pub fn with_register(self, pmu: &str, shares: usize) -> Self {
        let names =
            "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound";
        let fake = self.pmu(pmu, 4, &[("events/slots", "event=0x00,umask=0x4")]);
        let masks = (0x80..).zip(names.split(' ')).take(shares);
        masks.fold(fake, |fake, (mask, name)| {
            let file = format!("events/topdown-{name}");
            fake.pmu(pmu, 4, &[(&file, &format!("event=0x00,umask={mask:#x}"))])
        })
    }

    /// A virtual machine that hides its PMU.
    pub fn x86_without_pmu(vendor: &str, family: u32, model: u32) -> Self {
        Self::with_cpuinfo(&format!(
            "processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\nflags\t\t: hypervisor"
        ))
    }

    pub fn intel(model: u32) -> Self {
        Self::x86_without_pmu("GenuineIntel", 6, model).pmu("cpu", 4, &INTEL_FORMAT)
    }

    /// An Intel CPU under a kernel that does not know its model.
    pub fn intel_on_old_kernel(model: u32, flags: &str) -> Self {
        let cpuinfo =
            format!("vendor_id : GenuineIntel\ncpu family : 6\nmodel : {model}\nflags : {flags}");
        Self::with_cpuinfo(&cpuinfo)
            .pmu("cpu", 4, &INTEL_FORMAT)
            .pmu("cpu", 4, &[("caps/pmu_name", "generic_arch_v2+")])
    }

    pub fn apple_m1() -> Self {
        let describe = |cpu| {
            format!(
                "processor : {cpu}\nCPU implementer : 0x61\nCPU part : 0x2{}\n",
                cpu + 2
            )
        };
        let files = |cpus| {
            [
                ("cpus", cpus),
                ("format/event", "config:0-7"),
                ("events/cycles", "event=0x0002"),
                ("events/instructions", "event=0x008c"),
            ]
        };
        Self::with_cpuinfo(&[0, 1].map(describe).join("\n"))
            .pmu("apple_icestorm_pmu", 8, &files("0"))
            .pmu("apple_firestorm_pmu", 9, &files("1"))
    }

    pub fn skylake() -> Self {
        Self::intel(0x55)
    }

    pub fn amd(family: u32, model: u32) -> Self {
        let format = [
            ("format/event", "config:0-7,32-35"),
            ("format/umask", "config:8-15"),
        ];
        Self::x86_without_pmu("AuthenticAMD", family, model).pmu("cpu", 4, &format)
    }

    pub fn alder_lake() -> Self {
        Self::x86_without_pmu("GenuineIntel", 6, 0x97)
            .pmu("cpu_core", 4, &INTEL_FORMAT)
            .pmu("cpu_core", 4, &[("cpus", "0-3")])
            .pmu("cpu_atom", ATOM_TYPE, &INTEL_FORMAT)
            .pmu("cpu_atom", ATOM_TYPE, &[("cpus", "4-7")])
    }

    /// One CPU, with a PMU of type 8 and up, for each part number. Each PMU advertises `events`.
    pub fn arm(parts: &[u32], events: &[(&str, u32)]) -> Self {
        let describe = |(cpu, part)| {
            format!("processor\t: {cpu}\nCPU implementer\t: 0x41\nCPU part\t: {part:#x}\n")
        };
        let cpuinfo: Vec<_> = parts.iter().enumerate().map(describe).collect();
        let mut fake = Self::with_cpuinfo(&cpuinfo.join("\n"));
        for cpu in 0..parts.len() as u32 {
            let pmu = format!("armv8_pmuv3_{cpu}");
            fake = fake.pmu(
                &pmu,
                8 + cpu,
                &[("cpus", &cpu.to_string()), ("format/event", "config:0-15")],
            );
            for (name, number) in events {
                fake = fake.pmu(
                    &pmu,
                    8 + cpu,
                    &[(&format!("events/{name}"), &format!("event={number:#06x}"))],
                );
            }
        }
        fake
    }
}

const INTEL_FORMAT: [(&str, &str); 6] = [
    ("format/event", "config:0-7"),
    ("format/umask", "config:8-15"),
    ("format/edge", "config:18"),
    ("format/cmask", "config:24-31"),
    ("format/offcore_rsp", "config1:0-63"),
    ("events/mem-stores", "event=0xd0,umask=0x82"),
];
