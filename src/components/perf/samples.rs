//! From the kernel's records of samples and mappings to sums by the place of the code.
//! `perf_event_open(2)` gives the layouts.

use std::collections::HashMap;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use perf_event_open_sys::bindings::*;

use crate::components::code::Code;

/// The fields of a sample, in this order. Other records end with the process, the time and the identifier.
pub const SAMPLE_TYPE: u64 = (PERF_SAMPLE_IDENTIFIER
    | PERF_SAMPLE_IP
    | PERF_SAMPLE_TID
    | PERF_SAMPLE_TIME
    | PERF_SAMPLE_PERIOD) as u64;
const HEADER_BYTES: usize = 8;

#[derive(Clone)]
struct Mapping {
    start: u64,
    length: u64,
    offset: u64,
    path: Option<Arc<Path>>,
}

enum Record {
    Sample {
        counter: u64,
        address: Option<u64>,
        period: u64,
    },
    Mapped(Mapping),
    Executed,
    ForkedFrom(u32),
}

/// The samples of one counter at one place.
#[derive(Clone, Copy, Default)]
pub struct Hits {
    pub samples: u64,
    /// The events that they stand for.
    pub events: u64,
}

#[derive(Default)]
pub struct Samples {
    /// By the counter's identifier.
    pub hits: HashMap<(u64, Code), Hits>,
    pub lost: u64,
    /// With their times and processes. Each CPU has its own buffer, so a sample may come before its mapping.
    pending: Vec<(u64, u32, Record)>,
    /// The latest time in the rounds before this one. No record that is yet to come is older.
    settled_until: u64,
    /// The newest last.
    mappings: HashMap<u32, Arc<Vec<Mapping>>>,
}

fn bytes_at<const N: usize>(record: &[u8], offset: usize) -> Option<[u8; N]> {
    record.get(offset..)?.first_chunk().copied()
}

impl Samples {
    pub fn parse(&mut self, mut records: &[u8]) {
        let size_of_next =
            |rest: &[u8]| bytes_at(rest, 6).map(|size| usize::from(u16::from_ne_bytes(size)));
        while let Some((record, rest)) = size_of_next(records)
            .filter(|&size| size >= HEADER_BYTES)
            .and_then(|size| records.split_at_checked(size))
        {
            self.parse_one(record);
            records = rest;
        }
    }

    fn parse_one(&mut self, record: &[u8]) -> Option<()> {
        let word = |offset: usize| bytes_at(record, offset).map(u64::from_ne_bytes);
        let half = |offset: usize| bytes_at(record, offset).map(u32::from_ne_bytes);
        let flags = u32::from(u16::from_ne_bytes(bytes_at(record, 4)?));
        let parsed = match half(0)? {
            PERF_RECORD_SAMPLE => {
                let in_user_mode = flags & PERF_RECORD_MISC_CPUMODE_MASK == PERF_RECORD_MISC_USER;
                let (counter, address, period) =
                    (word(8)?, word(16).filter(|_| in_user_mode), word(40)?);
                self.pending.push((
                    word(32)?,
                    half(24)?,
                    Record::Sample {
                        counter,
                        address,
                        period,
                    },
                ));
                return Some(());
            }
            PERF_RECORD_MMAP => {
                let name = CStr::from_bytes_until_nul(record.get(40..)?)
                    .ok()?
                    .to_bytes();
                let is_file = name.starts_with(b"/") && !name.starts_with(b"//");
                Record::Mapped(Mapping {
                    start: word(16)?,
                    length: word(24)?,
                    offset: word(32)?,
                    path: is_file.then(|| Path::new(OsStr::from_bytes(name)).into()),
                })
            }
            PERF_RECORD_COMM if flags & PERF_RECORD_MISC_COMM_EXEC != 0 => Record::Executed,
            PERF_RECORD_FORK if half(8) != half(12) => Record::ForkedFrom(half(12)?),
            PERF_RECORD_LOST => {
                self.lost += word(16)?;
                return Some(());
            }
            _ => return None,
        };
        self.pending
            .push((word(record.len().checked_sub(16)?)?, half(8)?, parsed));
        Some(())
    }

    /// Call it after each round over all buffers. Only the last round may use every record.
    pub fn settle(&mut self, is_last: bool) {
        self.pending.sort_by_key(|&(time, ..)| time);
        let until = if is_last {
            u64::MAX
        } else {
            self.settled_until
        };
        self.settled_until = self
            .pending
            .last()
            .map_or(self.settled_until, |&(time, ..)| time);
        let later = self
            .pending
            .split_off(self.pending.partition_point(|&(time, ..)| time <= until));
        for (_, process, record) in std::mem::replace(&mut self.pending, later) {
            match record {
                Record::Sample {
                    counter,
                    address,
                    period,
                } => {
                    let code =
                        address.map_or(Code::Kernel, |address| self.locate(process, address));
                    let hits = self.hits.entry((counter, code)).or_default();
                    (hits.samples, hits.events) = (hits.samples + 1, hits.events + period);
                }
                Record::Mapped(mapping) => {
                    Arc::make_mut(self.mappings.entry(process).or_default()).push(mapping)
                }
                Record::Executed => drop(self.mappings.remove(&process)),
                Record::ForkedFrom(parent) => {
                    let inherited = self.mappings.get(&parent).cloned().unwrap_or_default();
                    self.mappings.insert(process, inherited);
                }
            }
        }
    }

    fn locate(&self, process: u32, address: u64) -> Code {
        let mut mappings = self
            .mappings
            .get(&process)
            .into_iter()
            .flat_map(|own| own.iter().rev());
        match mappings.find(|mapping| address.wrapping_sub(mapping.start) < mapping.length) {
            Some(Mapping {
                path: Some(path),
                start,
                offset,
                ..
            }) => Code::File {
                path: path.clone(),
                offset: address - start + offset,
            },
            _ => Code::Anonymous,
        }
    }
}
