//! The summary of the machine that heads the listings.

use std::io::{self, Write};

use papi::components::{self, CPU};
use papi::discovery::component;
use papi::error::Result;
use papi::platform::cpu::Identity;
use papi::platform::machine::Machine;
use papi::sys::root::Root;
use serde::Serialize;

use super::{is_emulated, rule, version};

#[derive(Serialize)]
pub struct Hardware {
    pub papi_version: String,
    pub kernel: String,
    pub vendor: &'static str,
    pub vendor_code: i32,
    pub model: &'static str,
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
    pub hypervisor: Option<&'static str>,
    pub counters: usize,
    pub multiplex_counters: usize,
    pub fast_counter_read: bool,
    pub emulated: bool,
}

impl Hardware {
    pub fn of_host() -> Result<Self> {
        let machine = Machine::host()?;
        let (processor, topology) = (&machine.processor, &machine.topology);
        let node_sizes = topology.nodes.iter().map(|node| topology.online_in(node));
        let kernel = Root::system().text("proc/sys/kernel/osrelease")?;
        let counters = component::counter_count(CPU)?;
        Ok(Self {
            papi_version: version(),
            kernel: kernel.unwrap_or_default(),
            vendor: &processor.vendor_name,
            vendor_code: processor.vendor,
            model: &processor.model_name,
            model_code: match processor.identity {
                Identity::Arm { .. } => processor.revision,
                _ => processor.model,
            },
            revision: processor.revision,
            cpuid_family: processor.family,
            cpuid_model: processor.model,
            cpuid_stepping: processor.stepping,
            max_mhz: machine.max_mhz,
            min_mhz: machine.min_mhz,
            cpus: topology.present.len(),
            threads_per_core: topology.threads_per_core,
            cores_per_socket: topology.cores_per_socket,
            sockets: topology.sockets,
            cpus_per_numa_node: node_sizes.fold(1, usize::max),
            numa_nodes: topology.nodes.len(),
            hypervisor: machine.hypervisor.as_deref(),
            counters,
            multiplex_counters: component::multiplex_limit(CPU)?,
            fast_counter_read: counters > 0
                && !is_emulated()
                && components::perf::reads_from_user_space(),
            emulated: is_emulated(),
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
                coded(self.vendor, self.vendor_code as u32),
            ),
            ("Model string and code", coded(self.model, self.model_code)),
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
        rows.extend(self.hypervisor.map(|name| ("VM Vendor", name.to_owned())));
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
