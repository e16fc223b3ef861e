//! The components that read tables in `/proc`: `net`, `io` and `stealtime`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::field::words;
use super::{Entry, Field, FileComponent, Kind, Reader};
use crate::components::{Counters, Descriptor, Request, Source};
use crate::error::{Hot, Result};
use crate::machine::files::is_live;
use crate::sys::root::Root;

pub static NET: FileComponent = FileComponent::new(
    &Descriptor::new("net", "Linux network driver statistics"),
    interfaces,
    "Cannot read any interface from /proc/net/dev: mount /proc where this process can see it.",
);

pub static IO: FileComponent = FileComponent::new(
    &Descriptor::new("io", "A component to read /proc/self/io"),
    input_and_output,
    "Cannot read /proc/self/io: it needs /proc, CONFIG_TASK_IO_ACCOUNTING and a dumpable process.",
);

pub static STEALTIME: FileComponent = FileComponent::new(
    &Descriptor::new("stealtime", "Stealtime filesystem statistics"),
    stolen_time,
    "Cannot read any CPU from /proc/stat: mount /proc where this process can see it.",
);

/// In the order of the columns.
const NET_COLUMNS: [(&str, &str); 16] = [
    ("rx:bytes", "bytes received"),
    ("rx:packets", "packets received"),
    ("rx:errors", "bad packets received"),
    ("rx:dropped", "incoming packets dropped or missed"),
    ("rx:fifo", "overruns of the receive queue"),
    (
        "rx:frame",
        "packets received with a bad length, checksum or framing",
    ),
    ("rx:compressed", "compressed packets received"),
    ("rx:multicast", "multicast packets received"),
    ("tx:bytes", "bytes sent"),
    ("tx:packets", "packets sent"),
    ("tx:errors", "failures to send"),
    ("tx:dropped", "outgoing packets dropped"),
    ("tx:fifo", "underruns of the send queue"),
    ("tx:colls", "collisions"),
    ("tx:carrier", "packets not sent for faults of the link"),
    ("tx:compressed", "compressed packets sent"),
];

const IO_ROWS: [(&str, Kind, &str); 7] = [
    (
        "rchar",
        Kind::BytesRead,
        "Bytes that the process's read calls returned.",
    ),
    (
        "wchar",
        Kind::Count,
        "Bytes that the process's write calls took.",
    ),
    ("syscr", Kind::Reads, "Read calls of the process."),
    ("syscw", Kind::Count, "Write calls of the process."),
    (
        "read_bytes",
        Kind::Count,
        "Bytes fetched from storage for the process.",
    ),
    (
        "write_bytes",
        Kind::Count,
        "Bytes that the process sent to storage, or made dirty.",
    ),
    (
        "cancelled_write_bytes",
        Kind::Count,
        "Dirty bytes that the process truncated before they were stored.",
    ),
];

const STEAL_COLUMN: usize = 7;
/// The kernel's USER_HZ is 100 on x86-64 and arm64.
const MICROSECONDS_PER_TICK: u64 = 10_000;

/// The first word of each line that has at least `columns` numbers after it.
fn rows(root: &Root, file: &str, columns: usize) -> Result<Vec<String>> {
    let text = root.text(file)?.unwrap_or_default();
    let row = |line: &str| {
        let is_number = |word: &&str| word.parse::<u64>().is_ok();
        let is_whole = words(line).skip(1).take_while(is_number).count() >= columns;
        words(line).next().filter(|_| is_whole).map(str::to_owned)
    };
    Ok(text.lines().filter_map(row).collect())
}

fn interfaces(root: &Root) -> Result<Vec<Entry>> {
    const FILE: &str = "proc/net/dev";
    let mut entries = Vec::new();
    for interface in rows(root, FILE, NET_COLUMNS.len())? {
        for (column, (name, meaning)) in NET_COLUMNS.iter().enumerate() {
            entries.push(Entry::new(
                format!("{interface}:{name}"),
                format!("{interface} {meaning}"),
                Field::cell(root.path(FILE), &interface, column, Kind::Count),
            ));
        }
    }
    Ok(entries)
}

fn input_and_output(root: &Root) -> Result<Vec<Entry>> {
    const FILE: &str = "proc/self/io";
    let present = rows(root, FILE, 1)?;
    let known = IO_ROWS
        .iter()
        .filter(|(name, ..)| present.iter().any(|row| row == name));
    let entry = |&(name, kind, meaning): &(&str, Kind, &str)| {
        // Reading a copy of the file does not change it.
        let kind = if is_live(root) { kind } else { Kind::Count };
        Entry::new(
            name.into(),
            meaning.into(),
            Field::cell(root.path(FILE), name, 0, kind),
        )
    };
    Ok(known.map(entry).collect())
}

/// Counts another process's input and output, to which our own reads add nothing.
pub(super) fn open_io_of(process: u32, request: &Request) -> Result<Source> {
    let of_process = |field: &Field| Field {
        path: Root::system().path(format!("proc/{process}/io")),
        kind: Kind::Count,
        ..field.clone()
    };
    let fields = Vec::from_iter(request.selectors::<Field>()?.into_iter().map(of_process));
    let reader = Reader::open(Vec::from_iter(&fields))?;
    Ok(Source::Other(match request.settings.io_since_creation {
        true => Box::new(FromZero(reader, false.into())),
        false => Box::new(reader),
    }))
}

/// The read after a start gives the set its baselines. This makes them zero.
struct FromZero(Reader, AtomicBool);

impl Counters for FromZero {
    fn start(&self) -> Hot {
        self.1.store(true, Relaxed);
        self.0.start()
    }

    fn read(&self, words: &mut [u64]) -> Hot {
        match self.1.swap(false, Relaxed) {
            true => Ok(()),
            false => self.0.read(words),
        }
    }
}

fn stolen_time(root: &Root) -> Result<Vec<Entry>> {
    const FILE: &str = "proc/stat";
    let entry = |row: &String| {
        let (name, whom) = match row.strip_prefix("cpu")? {
            "" => ("TOTAL".to_owned(), "all CPUs"),
            // Upstream's names count from 1.
            number => (
                format!("CPU{}", number.parse::<u64>().ok()? + 1),
                row.as_str(),
            ),
        };
        let description = format!("Time that the hypervisor took from {whom}.");
        let field = Field {
            factor: MICROSECONDS_PER_TICK,
            ..Field::cell(root.path(FILE), row, STEAL_COLUMN, Kind::Count)
        };
        Some(Entry {
            units: "us",
            ..Entry::new(name, description, field)
        })
    };
    Ok(rows(root, FILE, STEAL_COLUMN + 1)?
        .iter()
        .filter_map(entry)
        .collect())
}
