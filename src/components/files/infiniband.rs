//! `infiniband`: the counters of each port of each RDMA device.

use super::{Entry, Field, FileComponent, Kind};
use crate::abi::{PAPI_DOM_KERNEL, PAPI_DOM_USER};
use crate::components::Descriptor;
use crate::error::Result;
use crate::machine::files::numbered;
use crate::sys::root::Root;

pub static INFINIBAND: FileComponent = FileComponent::new(
    &Descriptor::of_machine(
        "infiniband",
        "Linux Infiniband statistics using the sysfs interface",
        PAPI_DOM_USER | PAPI_DOM_KERNEL,
    ),
    ports,
    "No port with counters is in /sys/class/infiniband. If there is an adapter, load its driver, such as mlx5_ib.",
);

const DEVICES: &str = "sys/class/infiniband";

/// The files in `counters` that stop at their maximum, with their widths in bits. The first four have 64 bits
/// on newer adapters, where a read is very unlikely to find exactly the 32-bit maximum.
const STANDARD: [(&str, u32, &str); 17] = [
    ("port_rcv_data", 32, "Data received, in units of 4 bytes"),
    ("port_xmit_data", 32, "Data sent, in units of 4 bytes"),
    ("port_rcv_packets", 32, "Packets received"),
    ("port_xmit_packets", 32, "Packets sent"),
    (
        "port_xmit_wait",
        32,
        "Ticks in which data waited and none was sent",
    ),
    ("symbol_error", 16, "Minor errors on the physical lanes"),
    ("port_rcv_errors", 16, "Bad packets received"),
    (
        "port_rcv_remote_physical_errors",
        16,
        "Packets received that were marked as bad",
    ),
    (
        "port_rcv_switch_relay_errors",
        16,
        "Incoming packets that could not be forwarded",
    ),
    (
        "port_xmit_discards",
        16,
        "Outgoing packets dropped by a down or congested port",
    ),
    (
        "VL15_dropped",
        16,
        "Management packets dropped for lack of buffers",
    ),
    ("link_error_recovery", 8, "Recoveries of the link"),
    ("link_downed", 8, "Failures to recover the link"),
    (
        "port_rcv_constraint_errors",
        8,
        "Incoming packets dropped by a filter or partition check",
    ),
    (
        "port_xmit_constraint_errors",
        8,
        "Outgoing packets dropped by a filter or partition check",
    ),
    (
        "local_link_integrity_errors",
        4,
        "Times that physical errors passed their threshold",
    ),
    (
        "excessive_buffer_overrun_errors",
        4,
        "Runs of buffer overruns",
    ),
];

/// Upstream names these as if they were in `hw_counters`.
const NAMED_AS_EXTENDED: [&str; 3] = ["port_rcv_data", "port_rcv_packets", "port_xmit_data"];

/// How the names start of the `hw_counters` that have 32 bits and wrap: mlx5's queue counters, and mlx4's.
#[rustfmt::skip]
const NARROW: [&str; 18] = [
    "rx_write_requests", "rx_read_requests", "rx_atomic_requests", "rx_dct_connect", "out_of_buffer",
    "out_of_sequence", "duplicate_request", "rnr_nak_retry_err", "packet_seq_err", "implied_nak_seq_err",
    "local_ack_timeout_err", "req_", "resp_", "roce_adp_", "roce_slow_", "vport_", "rq_num_", "sq_num_",
];

fn ports(root: &Root) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for device in root.names(DEVICES)? {
        let ports = format!("{DEVICES}/{device}/ports");
        for port in numbered(root, &ports, "")? {
            entries.extend(counters(
                root,
                &format!("{ports}/{port}"),
                &format!("{device}_{port}"),
            )?);
        }
    }
    Ok(entries)
}

fn counters(root: &Root, folder: &str, port: &str) -> Result<Vec<Entry>> {
    let is_old_driver = root.path(format!("{folder}/counters_ext")).is_dir();
    let extended = if is_old_driver {
        "counters_ext"
    } else {
        "hw_counters"
    };
    let extended_files = root.names(format!("{folder}/{extended}"))?;
    let entry = |name: String, group: &str, file: &str| {
        let standard = STANDARD.iter().find(|(own, ..)| *own == file);
        let kind = match standard {
            Some((_, bits, _)) if group == "counters" => Kind::Saturating((1 << bits) - 1),
            // The milliseconds for which the driver keeps its readings.
            _ if file == "lifespan" => Kind::Level,
            _ if NARROW.iter().any(|start| file.starts_with(start)) => Kind::Wrapping32,
            _ => Kind::Count,
        };
        let description = match standard {
            Some((.., meaning)) => format!("{meaning}, on {port}."),
            None => format!("The driver's {file} of {port}."),
        };
        Entry::new(
            name,
            description,
            Field::whole(root.path(format!("{folder}/{group}/{file}")), kind),
        )
    };
    let mut entries = Vec::new();
    for file in root.names(format!("{folder}/counters"))? {
        let (mut name, mut alias) = (format!("{port}:{file}"), format!("{port}_ext:{file}"));
        let is_taken = extended_files.contains(&file);
        if NAMED_AS_EXTENDED.contains(&file.as_str()) && !is_taken {
            (name, alias) = (alias, name);
        }
        entries.push(Entry {
            alias: (!is_taken).then_some(alias),
            ..entry(name, "counters", &file)
        });
    }
    entries.extend(
        extended_files
            .iter()
            .map(|file| entry(format!("{port}_ext:{file}"), extended, file)),
    );
    Ok(entries)
}
