//! The formats that the files in `/proc` and `/sys` share.

use std::path::Path;
use std::str::FromStr;

use super::cpulist;
use crate::abi::PAPI_ESYS;
use crate::error::{Error, Result};
use crate::sys::bytes::pieces;
use crate::sys::root::Root;
use crate::sys::{arch, valgrind};

pub const CPUS: &str = "sys/devices/system/cpu";

/// The value on the first `key: value` line with this key.
pub fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    pieces(text, b'\n').find_map(|line| {
        let rest = line.trim_ascii_start().strip_prefix(key)?;
        Some(rest.trim_ascii_start().strip_prefix(':')?.trim())
    })
}

/// A decimal number, or a hexadecimal one after `0x`.
pub fn integer(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// The amount on a line such as `VmSize: 12 kB`.
pub fn kilobytes(text: &str, key: &str) -> Option<u64> {
    field(text, key)?.strip_suffix("kB")?.trim().parse().ok()
}

/// The ascending numbers of a directory's entries that are named like `cpu12`.
pub fn numbered(root: &Root, directory: &str, prefix: &str) -> Result<Vec<u32>> {
    let mut numbers: Vec<u32> = (root.names(directory)?.iter())
        .filter_map(|name| name.strip_prefix(prefix)?.parse().ok())
        .collect();
    numbers.sort_unstable();
    Ok(numbers)
}

/// The number that a file holds.
pub fn number<T: FromStr>(root: &Root, path: impl AsRef<Path>) -> Result<Option<T>> {
    Ok(root.text(path)?.and_then(|text| text.parse().ok()))
}

/// The list of CPUs that a file holds.
pub fn cpu_list(root: &Root, path: impl AsRef<Path>) -> Result<Option<Vec<u32>>> {
    Ok(root.text(path)?.and_then(|text| cpulist::parse(&text)))
}

/// The text of a file whose absence is an error.
pub fn required(root: &Root, path: &str) -> Result<String> {
    root.text(path)?.ok_or_else(|| unreadable(root, path))
}

pub fn unreadable(root: &Root, path: &str) -> Error {
    let path = root.path(path);
    Error::new(
        PAPI_ESYS,
        format!(
            "Cannot read {}: mount /proc and /sys where this process can see them.",
            path.display()
        ),
    )
}

/// Whether the tree describes the processor that runs this code.
pub fn is_live(root: &Root) -> bool {
    root.path("") == Path::new("/")
}

/// The CPUID instruction, if there is one and the tree describes this processor.
pub fn cpuid_of(root: &Root) -> Option<fn(u32, u32) -> [u32; 4]> {
    let real = |leaf: u32, subleaf: u32| {
        valgrind::with_real_cpuid(|| arch::CPUID.map_or([0; 4], |cpuid| cpuid(leaf, subleaf)))
    };
    (arch::CPUID.is_some() && is_live(root)).then_some(real)
}
