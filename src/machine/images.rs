//! Where the program and its libraries lie in memory.
//!
//! The loader gives the bounds, since the kernel's map cannot tell bss from its neighbours.
//! The kernel's map gives the names, since the loader's may be relative or empty.

use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::sys::host::{self, Segment};
use crate::sys::root::Root;

/// A part that an image lacks is `0..0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub path: PathBuf,
    /// Whole pages, so that it starts where the mapping does.
    pub text: Range<u64>,
    pub data: Range<u64>,
    pub bss: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Images {
    pub program: Image,
    /// Those that have code and a file, in order of address.
    pub libraries: Vec<Image>,
}

impl Images {
    pub fn of_this_process() -> Result<Self> {
        let objects = host::loaded_objects();
        // Always the real tree, and as bytes: a path need not be UTF-8.
        let read = |path| fs::read(Root::at("/").path(path));
        let maps = (read("proc/thread-self/maps").or_else(|_| read("proc/self/maps")))
            .map_err(|cause| Error::system("read /proc/self/maps", &cause))?;
        Ok(Self::new(&objects, &maps, host::page_size()))
    }

    pub(super) fn new(objects: &[Vec<Segment>], maps: &[u8], page: u64) -> Self {
        let files: Vec<_> = (maps.split(|&byte| byte == b'\n').filter_map(mapped_file)).collect();
        let image = |segments: &[Segment]| {
            let path = segments.iter().find_map(|segment| {
                let holder = files
                    .iter()
                    .find(|(range, _)| range.contains(&segment.start));
                holder.map(|(_, path)| path.to_path_buf())
            });
            Image::new(path.unwrap_or_default(), segments, page)
        };
        let mut libraries: Vec<Image> = (objects.iter().skip(1))
            .map(|segments| image(segments))
            .filter(|image| image.path.is_absolute() && !image.text.is_empty())
            .collect();
        libraries.sort_by_key(|image| image.text.start);
        let program = image(objects.first().map_or(&[], Vec::as_slice));
        Self { program, libraries }
    }
}

impl Image {
    fn new(path: PathBuf, segments: &[Segment], page: u64) -> Self {
        let ends = |wanted: fn(&&Segment) -> bool| {
            segments
                .iter()
                .find(wanted)
                .zip(segments.iter().rfind(wanted))
        };
        let text = ends(|segment| segment.executable).map_or(0..0, |(first, last)| {
            first.start / page * page..last.end.next_multiple_of(page)
        });
        let (data, bss) = ends(|segment| segment.writable).map_or((0..0, 0..0), |(first, last)| {
            (first.start..last.file_end, last.file_end..last.end)
        });
        Self {
            path,
            text,
            data,
            bss,
        }
    }
}

/// The addresses and path on a line of `maps`, if it maps a file.
fn mapped_file(line: &[u8]) -> Option<(Range<u64>, &Path)> {
    let mut columns = line.splitn(6, |&byte| byte == b' ');
    let (start, end) = std::str::from_utf8(columns.next()?).ok()?.split_once('-')?;
    let address = |hex| u64::from_str_radix(hex, 16).ok();
    let path = columns.nth(4)?.trim_ascii_start();
    let path = Path::new(OsStr::from_bytes(
        path.strip_suffix(b" (deleted)").unwrap_or(path),
    ));
    (path.is_absolute()).then_some((address(start)?..address(end)?, path))
}
