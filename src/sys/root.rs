//! Access to `/sys` and `/proc`, which tests replace with a tree of their own.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::error::{Error, Result};

const CHUNK_BYTES: usize = 2048;

/// The directory that holds `sys` and `proc`.
#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    /// `/`, or the directory that `PAPIX_SYSROOT` names.
    pub fn system() -> Self {
        let chosen = env::var_os("PAPIX_SYSROOT").filter(|path| !path.is_empty());
        Self::at(chosen.unwrap_or_else(|| "/".into()))
    }

    pub fn at(directory: impl Into<PathBuf>) -> Self {
        Self(directory.into())
    }

    /// `relative` has no leading slash: `sys/devices/system/cpu`.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.join(relative)
    }

    /// A file's trimmed text, or `None` if the file is absent or withheld.
    ///
    /// A passing failure, such as having no descriptors, is an error, so that nobody caches it as absence.
    pub fn text(&self, relative: impl AsRef<Path>) -> Result<Option<String>> {
        // A setting comes whole with the first read, so a short one needs no second.
        let name = relative.as_ref().as_os_str().as_encoded_bytes();
        match name.starts_with(b"sys/") || name.starts_with(b"proc/sys/") {
            true => self.text_until(relative.as_ref(), |bytes| {
                Some(bytes.len()).filter(|&length| length < CHUNK_BYTES)
            }),
            false => self.text_until(relative.as_ref(), |_| None),
        }
    }

    /// Like [`Self::text`], up to the first empty line. The kernel then does not compose the rest of `/proc/cpuinfo`.
    pub fn first_paragraph(&self, relative: impl AsRef<Path>) -> Result<Option<String>> {
        self.text_until(relative.as_ref(), |bytes| {
            super::bytes::find(bytes, b"\n\n")
        })
    }

    fn text_until(
        &self,
        relative: &Path,
        find_end: fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<String>> {
        let path = self.path(relative);
        // `fs::read` would first ask for the size, which these files do not know.
        let read = || {
            let (mut file, mut bytes, mut chunk) =
                (fs::File::open(&path)?, Vec::new(), [0; CHUNK_BYTES]);
            loop {
                match file.read(&mut chunk) {
                    Ok(0) => return Ok(bytes),
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    length => bytes.extend_from_slice(&chunk[..length?]),
                }
                if let Some(end) = find_end(&bytes) {
                    bytes.truncate(end);
                    return Ok(bytes);
                }
            }
        };
        let bytes = unless_absent(read(), &path)?;
        Ok(bytes.map(|bytes| match std::str::from_utf8(&bytes) {
            // This check is many times quicker than the one below.
            Ok(text) => text.trim().to_owned(),
            Err(_) => String::from_utf8_lossy(&bytes).trim().to_owned(),
        }))
    }

    /// The sorted names in a directory; none if it is absent or withheld.
    pub fn names(&self, relative: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = self.path(relative);
        let entries = unless_absent(fs::read_dir(&path), &path)?;
        let mut names: Vec<String> = (entries.into_iter().flatten().flatten())
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        Ok(names)
    }
}

fn unless_absent<T>(outcome: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match outcome {
        Ok(found) => Ok(Some(found)),
        Err(cause) => match cause.raw_os_error() {
            Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM) => Err(Error::system(
                format_args!("read {}", path.display()),
                &cause,
            )),
            _ => Ok(None),
        },
    }
}
