//! `lustre`: what this client has read from and written to each mounted Lustre file system.

use super::{Entry, Field, FileComponent, Kind};
use crate::abi::PAPI_DOM_ALL;
use crate::components::Descriptor;
use crate::error::Result;
use crate::sys::host::page_size;
use crate::sys::root::Root;

pub static LUSTRE: FileComponent = FileComponent::new(
    &Descriptor::of_machine("lustre", "Lustre filesystem statistics", PAPI_DOM_ALL),
    mounts,
    "No Lustre statistics are readable. From Lustre 2.12 they are in /sys/kernel/debug/lustre, which is root's.",
);

/// A client has each file in one of these, by its release.
const FOLDERS: [&str; 2] = ["proc/fs/lustre/llite", "sys/kernel/debug/lustre/llite"];
/// A row is `name COUNT samples [unit] MIN MAX SUM`.
const COUNT: usize = 0;
const SUM: usize = 5;

/// The end of the event's name, its meaning, its file, and its row and column there.
#[rustfmt::skip]
const EVENTS: [(&str, &str, &str, &str, usize); 3] = [
    ("llread", "Bytes that this client read", "stats", "read_bytes", SUM),
    ("llwrite", "Bytes that this client wrote", "stats", "write_bytes", SUM),
    ("wrong_readahead", "Bytes that this client read ahead and discarded", "read_ahead_stats", "read but discarded", COUNT),
];

/// A mount's folder is the file system's name, a dash, and a number that differs from node to node.
fn file_system(mount: &str) -> &str {
    mount.rsplit_once('-').map_or(mount, |(name, _)| name)
}

fn mounts(root: &Root) -> Result<Vec<Entry>> {
    let mut mounts = [root.names(FOLDERS[0])?, root.names(FOLDERS[1])?].concat();
    mounts.sort();
    mounts.dedup();
    let mut entries = Vec::new();
    for mount in &mounts {
        let name = file_system(mount);
        let is_only_mount = mounts
            .iter()
            .filter(|other| file_system(other) == name)
            .count()
            == 1;
        for (suffix, meaning, file, row, column) in EVENTS {
            let paths = FOLDERS.map(|folder| root.path(format!("{folder}/{mount}/{file}")));
            let Some(path) = paths.into_iter().find(|path| path.is_file()) else {
                continue;
            };
            let field = Field {
                // The read-ahead statistics count pages.
                factor: if column == COUNT { page_size() } else { 1 },
                is_sparse: true,
                ..Field::cell(path, row, column, Kind::Count)
            };
            entries.push(Entry {
                alias: is_only_mount.then(|| format!("{name}_{suffix}")),
                units: "bytes",
                ..Entry::new(
                    format!("{mount}/stats_{suffix}"),
                    format!("{meaning} on {name}."),
                    field,
                )
            });
        }
    }
    Ok(entries)
}
