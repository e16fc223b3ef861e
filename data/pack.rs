//! Packs `data/events/` for the library. Part of `build.rs`.
//!
//! The lists become two files without pointers, so that loading the library does nothing for them.

use std::path::{Path, PathBuf};
use std::{env, fs};

const FOLDER: &str = "data/events";

/// Writes the deflated bodies side by side, and the headings, each with a `body START END NAMES` line.
pub fn event_lists() {
    println!("cargo::rerun-if-changed={FOLDER}");
    let entries = fs::read_dir(FOLDER).expect("data/events is missing");
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "txt"));
    files.sort();
    let (mut headings, mut bodies) = (String::new(), Vec::<u8>::new());
    for file in files {
        let text = fs::read_to_string(&file).unwrap().replace('\r', "");
        let (heading, body) = text.split_once("\n\n").expect("a list has two parts");
        let (start, names) = (bodies.len(), body.lines().count());
        bodies.extend(miniz_oxide::deflate::compress_to_vec(body.as_bytes(), 6));
        for line in heading.lines().filter(|line| !line.starts_with('#')) {
            headings += &format!("{line}\n");
        }
        headings += &format!("body {start} {} {names}\n\n", bodies.len());
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("event-headings.txt"), headings).unwrap();
    fs::write(Path::new(&out).join("event-bodies.deflate"), bodies).unwrap();
}
