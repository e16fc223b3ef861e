//! The emulator's counts by the place of the code. `emulator/src/totals.h` gives the format.

use std::ffi::OsString;
use std::io::BufRead;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::programs::damaged;
use crate::components::code::Code;
use crate::error::Result;
use crate::sys::valgrind::{COUNTERS, Counts};

fn parse_path(hex: &str) -> Option<Arc<Path>> {
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    Some(PathBuf::from(OsString::from_vec(bytes)).into())
}

fn parse_code(text: &str, path: &Arc<Path>) -> Option<(Code, Counts)> {
    let mut words = text.split(' ');
    let (offset, mut counts) = (words.next()?.parse().ok()?, [0; COUNTERS]);
    for word in words {
        let (counter, count) = word.split_once(':')?;
        *counts.get_mut(counter.parse::<usize>().ok()?)? = count.parse::<i64>().ok()? as u64;
    }
    let code = match path.as_os_str().is_empty() {
        true => Code::Anonymous,
        false => Code::File {
            path: path.clone(),
            offset,
        },
    };
    Some((code, counts))
}

/// Passes each place to `deliver`, once for each process that ran it.
pub fn read(file: impl BufRead, mut deliver: impl FnMut(Code, &Counts)) -> Result<()> {
    let mut path = None;
    for line in file.lines() {
        match line.map_err(|_| damaged())?.split_once(' ') {
            Some(("file", hex)) => path = parse_path(hex),
            Some(("code", rest)) => {
                let parsed = path.as_ref().and_then(|path| parse_code(rest, path));
                let (code, counts) = parsed.ok_or_else(damaged)?;
                deliver(code, &counts);
            }
            _ => path = None,
        }
    }
    Ok(())
}
