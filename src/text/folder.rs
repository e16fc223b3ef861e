//! The text files that a variable names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const MAX_FILES: usize = 64;

/// The file `path`, or the `.txt` files in the folder `path` in the order of their names.
pub fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let unreadable = |cause| Error::system(format_args!("list {}", path.display()), &cause);
    let mut files = Vec::new();
    for entry in fs::read_dir(path).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
        if name.ends_with(".txt") && !name.starts_with('.') {
            files.push(entry.path());
        }
        if files.len() > MAX_FILES {
            let cause = format!("The folder has more than {MAX_FILES} .txt files.");
            return Err(Error::invalid(cause).about(path.display()));
        }
    }
    files.sort();
    Ok(files)
}
