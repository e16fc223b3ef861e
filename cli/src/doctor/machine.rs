//! The CPU, its table of presets and its PMU.

use papi::CpuTable;
use papi::diagnosis::{self, Access};
use papi::hardware::{Architecture, CorePmu, Cpu, core_pmus, hypervisor};

use super::{Finding, Status};

const PMUS: &str = "sys/bus/event_source/devices";

pub fn has_pmu() -> bool {
    core_pmus().is_ok_and(|pmus| !pmus.is_empty())
}

pub fn processor() -> anyhow::Result<Vec<Finding>> {
    let cpu = Cpu::host()?;
    let numbers = match cpu.architecture {
        Architecture::X86 => format!(" (family {:#x}, model {:#x})", cpu.family, cpu.model),
        Architecture::Arm => {
            format!(
                " (implementer {:#x}, part {:#x})",
                cpu.vendor_code, cpu.model
            )
        }
        _ => String::new(),
    };
    let mut findings = vec![Finding::new(
        "CPU",
        Status::Ok,
        cpu.model_name.clone() + &numbers,
    )];
    match core_pmus().as_deref() {
        Ok([]) => findings.extend([table_finding(cpu.table()?), no_pmu()]),
        Ok(pmus) => {
            findings.extend(pmus.iter().map(|pmu| table_finding(pmu.table)));
            findings.push(pmu(pmus));
            let limitation = diagnosis::kernel_limitation()?;
            findings.extend(limitation.map(|text| Finding::new("Kernel", Status::Limit, text)));
        }
        Err(error) => findings.push(
            Finding::new("Table", Status::Problem, error)
                .fix("unset PAPIX_CPU_TABLES   # or correct the table"),
        ),
    }
    Ok(findings)
}

fn table_finding(table: Option<CpuTable>) -> Finding {
    match table.filter(|table| table.name() != "generic") {
        Some(table) => Finding::new(
            "Table",
            Status::Ok,
            format!("{}: {}", table.name(), table.description()),
        ),
        None => Finding::new(
            "Table",
            Status::Limit,
            "None matches, so only the kernel's generic events serve presets",
        )
        .fix("export PAPIX_CPU_TABLES=FILE   # a table of your own; see docs/cpus.md"),
    }
}

fn pmu(pmus: &[CorePmu]) -> Finding {
    let names: Vec<&str> = pmus.iter().map(|pmu| pmu.name).collect();
    let through = hypervisor().map(|name| format!(", provided by the hypervisor ({name})"));
    Finding::new(
        "PMU",
        Status::Ok,
        names.join(", ") + &through.unwrap_or_default(),
    )
}

fn no_pmu() -> Finding {
    let problem = |detail: &str| Finding::new("PMU", Status::Problem, detail);
    let finding = match hypervisor() {
        _ if !diagnosis::has_sysfs() => {
            problem("Unknown, because /sys is not mounted").fix("sudo mount -t sysfs sysfs /sys")
        }
        Some(name) => problem(&format!("None: the hypervisor ({name}) hides it")).fix(match name.as_str() {
            "KVM" | "QEMU" => "qemu-system-... -accel kvm -cpu host,pmu=on   # on the host; or rent a type with a PMU",
            "VMware" => "vpmc.enable = \"TRUE\"   # in the machine's .vmx file",
            "Hyper-V" => "Set-VMProcessor NAME -Perfmon @(\"pmu\")   # on the host",
            "Xen" => "vpmu=on   # on Xen's command line",
            "Google Compute Engine" => "gcloud compute instances create ... --performance-monitoring-unit=standard",
            _ => "enable the virtual PMU in the hypervisor's settings, if it has one",
        }),
        None => problem(&format!("None in /{PMUS}: the kernel has no driver for it"))
            .fix("sudo dmesg | grep -i -e 'Performance Events' -e perfevents   # says why; try a newer kernel"),
    };
    match cfg!(target_arch = "x86_64") {
        true => finding.fix("papi run --emulate -- PROGRAM   # emulated counts, without a PMU"),
        false => finding,
    }
}

pub fn watchdog(access: &Access) -> Finding {
    match access.nmi_watchdog {
        Some(true) => Finding::new(
            "NMI watchdog",
            Status::Limit,
            "On, and may hold one hardware counter",
        )
        .fix("sudo sysctl kernel.nmi_watchdog=0"),
        _ => Finding::new("NMI watchdog", Status::Ok, "Off"),
    }
}

pub fn user_reads(access: &Access) -> Finding {
    let slow = |cause: &str| {
        Finding::new(
            "User-space reads",
            Status::Limit,
            format!("{cause}, so each read is a system call"),
        )
    };
    if access.rdpmc == Some(0) {
        slow("rdpmc is off").fix(format!("echo 1 | sudo tee /{PMUS}/cpu*/rdpmc"))
    } else if access.perf_user_access == Some(false) {
        slow("They are off").fix("sudo sysctl kernel.perf_user_access=1")
    } else if diagnosis::user_reads_are_switched_off() {
        slow("PAPIX_USER_READ turns them off").fix("unset PAPIX_USER_READ")
    } else if diagnosis::reads_from_user_space() {
        Finding::new("User-space reads", Status::Ok, "On")
    } else {
        slow("The kernel does not offer them for this PMU, or this is Valgrind")
    }
}
