//! `papi_mem_info` and `papi_hardware_avail`.

use std::io::{self, Write};
use std::process::ExitCode;

use papi::hardware::{
    self, Associativity, Cache, Contents, Gpu, GpuAttribute, GpuVendor, Hardware, NumaNode, Tlb,
};
use serde_json::{Value, json};

use super::hardware::Overview;
use super::subject::Subject;
use super::{Json, Outcome, rule};

const GPU_VENDORS: [(GpuVendor, &str); 2] =
    [(GpuVendor::Nvidia, "NVIDIA"), (GpuVendor::Amd, "AMD/ATI")];

fn contents_name(contents: Contents) -> &'static str {
    match contents {
        Contents::Data => "Data",
        Contents::Instructions => "Instruction",
        Contents::Unified => "Unified",
    }
}

fn ways_json(associativity: Associativity) -> Value {
    match associativity {
        Associativity::Unknown => Value::Null,
        Associativity::Full => "full".into(),
        Associativity::Ways(ways) => ways.into(),
    }
}

fn cache_json(cache: &Cache) -> Value {
    json!({
        "level": cache.level,
        "contents": contents_name(cache.contents).to_lowercase(),
        "bytes": cache.size,
        "line_bytes": cache.line_size,
        "lines": cache.lines(),
        "associativity": ways_json(cache.associativity),
    })
}

fn tlb_json(tlb: &Tlb) -> Value {
    json!({
        "level": tlb.level,
        "contents": contents_name(tlb.contents).to_lowercase(),
        "page_bytes": tlb.page_size,
        "entries": tlb.entries,
        "associativity": ways_json(tlb.associativity),
    })
}

fn write_ways(out: &mut dyn Write, associativity: Associativity) -> io::Result<()> {
    match associativity {
        Associativity::Unknown => Ok(()),
        Associativity::Full => writeln!(out, "  Associativity:       Full\n"),
        Associativity::Ways(1) => writeln!(out, "  Associativity:      Direct Mapped\n"),
        Associativity::Ways(ways) => writeln!(out, "  Associativity:     {ways:6}\n"),
    }
}

pub fn mem_info(json: Json, out: &mut dyn Write) -> Outcome {
    let machine = Hardware::host()?;
    let (mut tlbs, mut caches) = (
        Vec::from_iter(&machine.tlbs),
        Vec::from_iter(&machine.caches),
    );
    tlbs.sort_by_key(|tlb| tlb.level);
    caches.sort_by_key(|cache| cache.level);
    if json.wanted {
        let tlbs: Vec<_> = tlbs.into_iter().map(tlb_json).collect();
        let caches: Vec<_> = caches.into_iter().map(cache_json).collect();
        Subject::Host.write_json(out, json!({ "tlbs": tlbs, "caches": caches }))?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(
        out,
        "Memory Cache and TLB Hierarchy Information.\n{}",
        rule('-', 72)
    )?;
    writeln!(out, "TLB Information.")?;
    writeln!(out, "  A TLB that serves several page sizes")?;
    writeln!(out, "  is listed once for each.\n")?;
    for tlb in tlbs {
        writeln!(out, "L{} {} TLB:", tlb.level, contents_name(tlb.contents))?;
        writeln!(out, "  Page Size:         {:6} KB", tlb.page_size / 1024)?;
        writeln!(out, "  Number of Entries: {:6}", tlb.entries)?;
        write_ways(out, tlb.associativity)?;
    }
    writeln!(out, "\nCache Information.\n")?;
    for cache in caches {
        writeln!(
            out,
            "L{} {} Cache:",
            cache.level,
            contents_name(cache.contents)
        )?;
        writeln!(out, "  Total size:        {:6} KB", cache.size / 1024)?;
        writeln!(out, "  Line size:         {:6} B", cache.line_size)?;
        writeln!(out, "  Number of Lines:   {:6}", cache.lines())?;
        write_ways(out, cache.associativity)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn hardware_avail(json: Json, out: &mut dyn Write) -> Outcome {
    let machine = Hardware::host()?;
    let gpus = GPU_VENDORS.map(|(vendor, name)| (vendor, name, hardware::gpus(vendor)));
    if json.wanted {
        let gpus = gpus.iter().flat_map(|(_, name, found)| {
            let own = found.iter().copied().flatten().enumerate();
            own.map(|(id, gpu)| gpu_json(name, id, gpu))
        });
        let gpus: Vec<_> = gpus.collect();
        let node_json = |node: &NumaNode| json!({ "id": node.id, "memory_bytes": node.memory_bytes, "cpus": node.cpus });
        let nodes: Vec<_> = machine.numa_nodes.iter().map(node_json).collect();
        let caches: Vec<_> = machine.caches.iter().map(cache_json).collect();
        Subject::Host.write_json(
            out,
            json!({ "caches": caches, "numa_nodes": nodes, "gpus": gpus }),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let hardware = Overview::of_host()?;
    writeln!(
        out,
        "\n{:-<80}\nVendor           DevCount ",
        "Device Summary "
    )?;
    let counts = gpus
        .iter()
        .map(|(_, name, found)| (*name, found.clone().map(<[_]>::len)));
    for (vendor, count) in [(hardware.vendor.as_str(), Ok(1))]
        .into_iter()
        .chain(counts)
    {
        let (count, status) = match count {
            Ok(count) => (count, "Device Initialized".to_owned()),
            Err(reason) => (0, reason.to_string()),
        };
        writeln!(out, "{vendor:<18} ({count})\n \\-> Status: {status}\n")?;
    }
    writeln!(out, "\n{:-<80}", "Device Information ")?;
    write_cpu(out, &machine, &hardware)?;
    writeln!(out)?;
    for (vendor, name, found) in gpus {
        if let Ok(found @ [_, ..]) = found {
            write_gpus(out, vendor, name, found)?;
        }
    }
    writeln!(out, "{}", rule('-', 80))?;
    Ok(ExitCode::SUCCESS)
}

fn gpu_json(vendor: &str, id: usize, gpu: &Gpu) -> Value {
    let member = |own: &GpuAttribute| {
        let value: Value = if own.is_feature {
            (own.value != 0).into()
        } else {
            own.value.into()
        };
        (own.label.to_lowercase().replace(' ', "_"), value)
    };
    json!({
        "vendor": vendor,
        "id": id,
        "uid": gpu.uid,
        "name": gpu.name,
        "compute_capability": gpu.compute_capability,
        "attributes": Value::Object(gpu.attributes.iter().map(member).collect()),
    })
}

fn write_gpus(out: &mut dyn Write, vendor: GpuVendor, name: &str, gpus: &[Gpu]) -> io::Result<()> {
    let mut row =
        |label: &str, value: &dyn std::fmt::Display| writeln!(out, "{label:<38}: {value}");
    row("Vendor", &name)?;
    for (id, gpu) in gpus.iter().enumerate() {
        row("Id", &id)?;
        if vendor == GpuVendor::Nvidia {
            row("UID", &gpu.uid)?;
        }
        row("Name", &gpu.name)?;
        for own in &gpu.attributes {
            match own.is_feature {
                true => row(own.label, &if own.value != 0 { "yes" } else { "no" })?,
                false => row(own.label, &own.value)?,
            }
        }
        let [major, minor] = gpu.compute_capability;
        row("Compute capability", &format_args!("{major}.{minor}\n"))?;
    }
    Ok(())
}

fn write_cpu(out: &mut dyn Write, machine: &Hardware, hardware: &Overview) -> io::Result<()> {
    let mut row =
        |label: &str, value: &dyn std::fmt::Display| writeln!(out, "{label:<38}: {value}");
    row(
        "Vendor",
        &format!("{0} ({1},{1:#x})", hardware.vendor, hardware.vendor_code),
    )?;
    row("Id", &0)?;
    row("Name", &hardware.model)?;
    row("CPUID", &hardware.cpuid(" "))?;
    row("Sockets", &hardware.sockets)?;
    row("Numa regions", &hardware.numa_nodes)?;
    row("Cores per socket", &hardware.cores_per_socket)?;
    row("Cores per NUMA region", &hardware.cpus_per_numa_node)?;
    row("SMT threads per core", &hardware.threads_per_core)?;
    for (name, level, contents) in [
        ("L1i", 1, Contents::Instructions),
        ("L1d", 1, Contents::Data),
        ("L2", 2, Contents::Unified),
        ("L3", 3, Contents::Unified),
    ] {
        let Some(cache) = machine
            .cache(level, contents)
            .filter(|cache| cache.size > 0)
        else {
            continue;
        };
        let (kilobytes, line, lines) = (cache.size / 1024, cache.line_size, cache.lines());
        let ways = match cache.associativity {
            Associativity::Unknown => 0,
            Associativity::Ways(ways) => ways.into(),
            Associativity::Full => lines,
        };
        let figures = format!("Size/LineSize/Lines/Assoc {kilobytes}KB/{line}B/{lines}/{ways}");
        row(&format!("{name} Cache"), &figures)?;
    }
    for node in &machine.numa_nodes {
        if let Some(bytes) = node.memory_bytes {
            row(
                &format!("Numa Node {} Memory", node.id),
                &format!("{}MB", bytes >> 20),
            )?;
        }
        let cpus = node.cpus.iter().map(|cpu| cpu.to_string() + " ");
        row(
            &format!("Numa Node {} Threads", node.id),
            &String::from_iter(cpus),
        )?;
    }
    Ok(())
}
