//! The overview of the machine that heads the listings.

use std::io::{self, Write};

use papi::hardware::{Architecture, Hardware};
use papi::{Component, Result, diagnosis, emulator};
use serde::Serialize;

use super::{rule, version};

#[derive(Serialize)]
pub struct Overview {
    pub papi_version: String,
    pub kernel: String,
    pub vendor: String,
    pub vendor_code: i32,
    pub model: String,
    pub model_code: u32,
    pub revision: u32,
    pub cpuid_family: u32,
    pub cpuid_model: u32,
    pub cpuid_stepping: u32,
    pub max_mhz: u32,
    pub min_mhz: u32,
    pub cpus: usize,
    pub threads_per_core: usize,
    pub cores_per_socket: usize,
    pub sockets: usize,
    pub cpus_per_numa_node: usize,
    pub numa_nodes: usize,
    pub hypervisor: Option<String>,
    pub counters: usize,
    pub multiplex_counters: usize,
    pub fast_counter_read: bool,
    pub emulated: bool,
}

impl Overview {
    pub fn of_host() -> Result<Self> {
        let host = Hardware::host()?;
        let node_sizes = host.numa_nodes.iter().map(|node| node.cpus.len());
        let (cpu, counters) = (host.cpu, Component::CPU.counters()?);
        Ok(Self {
            papi_version: version(),
            kernel: host.kernel_release,
            vendor: cpu.vendor,
            vendor_code: cpu.vendor_code,
            model: cpu.model_name,
            model_code: match cpu.architecture {
                Architecture::Arm => cpu.revision,
                _ => cpu.model,
            },
            revision: cpu.revision,
            cpuid_family: cpu.family,
            cpuid_model: cpu.model,
            cpuid_stepping: cpu.stepping,
            max_mhz: host.max_mhz,
            min_mhz: host.min_mhz,
            cpus: host.cpus,
            threads_per_core: host.threads_per_core,
            cores_per_socket: host.cores_per_socket,
            sockets: host.sockets,
            cpus_per_numa_node: node_sizes.fold(1, usize::max),
            numa_nodes: host.numa_nodes.len(),
            hypervisor: host.hypervisor_signature,
            counters,
            multiplex_counters: Component::CPU.multiplex_limit()?,
            fast_counter_read: counters > 0
                && !emulator::is_active()
                && diagnosis::reads_from_user_space(),
            emulated: emulator::is_active(),
        })
    }

    /// The family, model and stepping: in decimal, then `separator`, then in hexadecimal.
    pub fn cpuid(&self, separator: &str) -> String {
        let (family, model, stepping) = (self.cpuid_family, self.cpuid_model, self.cpuid_stepping);
        format!(
            "Family/Model/Stepping {family}/{model}/{stepping}{separator}{family:#04x}/{model:#04x}/{stepping:#04x}"
        )
    }

    pub fn write_banner(&self, out: &mut dyn Write, title: &str) -> io::Result<()> {
        let coded = |name, code| format!("{name} ({code}, {code:#x})");
        let answer = |yes| String::from(if yes { "yes" } else { "no" });
        let mut rows = vec![
            ("Operating system", format!("Linux {}", self.kernel)),
            (
                "Vendor string and code",
                coded(&self.vendor, self.vendor_code as u32),
            ),
            ("Model string and code", coded(&self.model, self.model_code)),
            ("CPU revision", format!("{}.000000", self.revision)),
            ("CPUID", self.cpuid(", ")),
            ("CPU Max MHz", self.max_mhz.to_string()),
            ("CPU Min MHz", self.min_mhz.to_string()),
            ("Total cores", self.cpus.to_string()),
            ("SMT threads per core", self.threads_per_core.to_string()),
            ("Cores per socket", self.cores_per_socket.to_string()),
            ("Sockets", self.sockets.to_string()),
            ("Cores per NUMA region", self.cpus_per_numa_node.to_string()),
            ("NUMA regions", self.numa_nodes.to_string()),
            ("Running in a VM", answer(self.hypervisor.is_some())),
        ];
        rows.extend(self.hypervisor.clone().map(|name| ("VM Vendor", name)));
        rows.extend([
            ("Number Hardware Counters", self.counters.to_string()),
            (
                "Max Multiplex Counters",
                self.multiplex_counters.to_string(),
            ),
            ("Fast counter read (rdpmc)", answer(self.fast_counter_read)),
        ]);
        rows.extend(self.emulated.then(|| ("Emulated counters", answer(true))));
        write_banner(out, title, &rows)
    }
}

pub fn write_banner(out: &mut dyn Write, title: &str, rows: &[(&str, String)]) -> io::Result<()> {
    writeln!(out, "{title}\n{}", rule('-', 80))?;
    for (label, value) in [("PAPI version", version())].iter().chain(rows) {
        writeln!(out, "{label:<25}: {value}")?;
    }
    writeln!(out, "{}\n", rule('-', 80))
}
