//! Presets, formulas and the files that define events.

mod formulas;
mod lists;
mod tables;
mod upstream;
mod user_files;

use std::io::Write;

use tempfile::NamedTempFile;

fn file_of(text: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_ref()).unwrap();
    file
}

/// `text` with a few bytes replaced by others of its own.
fn damaged(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..6) {
        bytes[random.usize(..text.len())] = text.as_bytes()[random.usize(..text.len())];
    }
    bytes
}

/// `text` as editors and people may save it.
fn saved_forms(text: &str) -> [String; 4] {
    [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n  "),
        text.trim_end().to_owned(),
    ]
}
