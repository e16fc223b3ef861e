//! The headers and the Rust definitions, against PAPI 7.2's binary interface.
//!
//! `7.2.layout` and `7.2.constants` hold what a compiler makes of upstream's 7.2.0 headers on a
//! 64-bit Linux, with the two presets that 7.3 adds.
//! `packaging/tests/install` checks the libraries against `exports.txt`.

mod facts;
mod header;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{command:?}: {}\n{errors}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Saves `source` as `file`, builds it with `compiler`, and returns what the program prints.
fn build_and_run(compiler: &mut Command, file: &str, source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (file, program) = (folder.path().join(file), folder.path().join("program"));
    fs::write(&file, source).unwrap();
    output_of(compiler.arg(file).arg("-o").arg(&program));
    output_of(&mut Command::new(program))
}

/// A C or C++ compiler that finds this project's headers and allows no warning.
fn strict(compiler: &str) -> Command {
    let mut command = Command::new(compiler);
    command
        .args(["-Wall", "-Wextra", "-Wundef", "-pedantic", "-Werror", "-I"])
        .arg(project("include"));
    command
}

fn assert_same_lines(actual: &str, expected: &str) {
    let differences: Vec<_> = actual
        .lines()
        .zip(expected.lines())
        .filter(|(a, b)| a != b)
        .collect();
    assert!(
        differences.is_empty(),
        "(actual, expected): {differences:#?}"
    );
    assert_eq!(actual.lines().count(), expected.lines().count());
}

#[test]
fn the_manual_lists_every_function() {
    let page = include_str!("../../docs/functions.md");
    let exports = include_str!("exports.txt").lines();
    let functions: Vec<_> = exports
        .filter_map(|name| name.strip_prefix("PAPI_"))
        .collect();
    assert!(functions.len() > 90);
    for name in functions {
        assert!(page.contains(&format!("`{name}`")), "PAPI_{name}");
    }
}
