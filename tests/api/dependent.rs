use std::fs;
use std::path::Path;
use std::process::Command;

use crate::output_of;

/// Builds `examples/count.rs` as a crate that depends on the last commit, as `docs/rust.md` says to.
#[test]
#[ignore = "needs a git checkout and the registry, and compiles the library again"]
fn the_example_works_from_a_git_dependency() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let url = format!("file://{}", project.display());
    let manual = include_str!("../../docs/rust.md");
    let line = manual.lines().find(|line| line.starts_with("papi-rs = "));
    let dependency = line.unwrap().replace("URL", &url);
    // It is kept, so that a later run compiles only what has changed.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dependent");
    fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = 'dependent'\nedition = '2024'\n\
         [profile.dev]\ndebug = false\nincremental = false\n[dependencies]\n{dependency}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    // The project's versions of the other crates have been downloaded already.
    fs::copy(project.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::copy(
        project.join("examples/count.rs"),
        folder.join("src/main.rs"),
    )
    .unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--target-dir", "target"]);
    let printed = output_of(cargo.current_dir(folder));
    let rows = printed.lines().filter(|line| line.ends_with("measured"));
    let counts: Vec<u64> = rows
        .map(|row| row.split_whitespace().nth(1).unwrap().parse().unwrap())
        .collect();
    assert!(counts.len() == 2 && !counts.contains(&0), "{printed}");
}
