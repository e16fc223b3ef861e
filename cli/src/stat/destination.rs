//! Where the results go: one file for each rank, by placeholders in its name.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::output;

/// Any other `%` stays as it is.
fn expand(pattern: &Path, rank: u32) -> PathBuf {
    let (mut rest, mut path) = (pattern.as_os_str().as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let value = match rest {
            [b'%', b'r', ..] => Some(rank.to_string().into_bytes()),
            [b'%', b'p', ..] => Some(std::process::id().to_string().into_bytes()),
            [b'%', b'h', ..] => Some(rustix::system::uname().nodename().to_bytes().to_vec()),
            [b'%', b'%', ..] => Some(b"%".to_vec()),
            _ => None,
        };
        rest = &after[usize::from(value.is_some())..];
        path.extend(value.unwrap_or(vec![*first]));
    }
    OsString::from_vec(path).into()
}

/// Standard error, if there is no pattern.
pub fn open(pattern: Option<&Path>, rank: Option<u32>) -> Result<Box<dyn Write>> {
    let Some(pattern) = pattern else {
        return Ok(Box::new(BufWriter::with_capacity(1 << 16, io::stderr())));
    };
    let path = expand(pattern, rank.unwrap_or_default());
    if let Some(folder) = path.parent().filter(|_| path != pattern) {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let out = output::open(Some(&path))?;
    // A script may have put the rank in the name by itself.
    if rank == Some(1) && path == pattern && path.is_file() && !path.to_string_lossy().contains('1')
    {
        super::complain(format_args!(
            "warning: every rank overwrites {}. Put %r in its name.",
            path.display()
        ));
    }
    Ok(out)
}
