//! What programs rely on when they are compiled.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{assert_same_lines, build_and_run, output_of, project, strict};

const USAGE: &str = include_str!("usage.c");

#[test]
fn the_committed_headers_are_current() {
    for generated in fs::read_dir(Path::new(env!("OUT_DIR")).join("include")).unwrap() {
        let header = &generated.unwrap().file_name().into_string().unwrap();
        let read = |folder: &Path| fs::read_to_string(folder.join("include").join(header)).unwrap();
        let current = read(Path::new(env!("OUT_DIR"))) == read(&project(""));
        assert!(
            current,
            "include/{header} is out of date: run `make headers`"
        );
    }
}

#[test]
fn compiles_cleanly_as_c() {
    for standard in ["-std=c99", "-std=gnu89", "-std=gnu17"] {
        let mut cc = strict("cc");
        cc.args([standard, "-Wno-long-long", "-Wstrict-prototypes"]);
        assert_eq!(build_and_run(&mut cc, "usage.c", USAGE), "7.2\n");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn compiles_cleanly_as_cxx() {
    for standard in ["-std=c++98", "-std=c++17"] {
        let mut cxx = strict("c++");
        cxx.args([standard, "-Wno-long-long"]);
        assert_eq!(build_and_run(&mut cxx, "usage.cc", USAGE), "7.2\n");
    }
}

#[test]
fn the_version_line_is_as_build_systems_expect() {
    let header = fs::read_to_string(project("include/papi.h")).unwrap();
    assert!(header.contains("\n#define PAPI_VERSION PAPI_VERSION_NUMBER(7,2,0,0)\n"));
}

/// The functions of the preprocessed `papi.h` that `compiler` finds.
fn declared_functions(mut compiler: Command) -> Vec<String> {
    let text = output_of(compiler.args(["-E", "-P", "-include", "papi.h", "-xc", "/dev/null"]));
    let before_parentheses = text.split('(').filter_map(|code| {
        code.trim_end()
            .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    });
    before_parentheses
        .filter(|name| name.starts_with("PAPI_"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_legacy_calls_can_be_hidden() {
    let mut without_legacy = strict("cc");
    without_legacy.arg("-DPAPIX_NO_LEGACY_API");
    let kept = declared_functions(without_legacy);
    let mut hidden = declared_functions(strict("cc"));
    hidden.retain(|name| !kept.contains(name));
    hidden.sort();
    let expected = "PAPI_accum_counters PAPI_flips PAPI_flops PAPI_num_counters \
                    PAPI_read_counters PAPI_start_counters PAPI_stop_counters";
    assert_eq!(hidden.join(" "), expected);
}

/// C++ type names show constness and the tags of structures.
#[test]
#[ignore = "needs a C++ compiler, and upstream PAPI in PAPIX_UPSTREAM"]
fn prototypes_are_those_of_upstream() {
    let prefix = env::var_os("PAPIX_UPSTREAM").expect("PAPIX_UPSTREAM is not set");
    let upstream = PathBuf::from(prefix).join("include");
    assert!(upstream.join("papi.h").exists(), "run `make deps`");
    let against_upstream = || {
        let mut cxx = Command::new("c++");
        cxx.arg("-I").arg(&upstream);
        cxx
    };
    let ours = declared_functions(strict("cc"));
    let theirs = declared_functions(against_upstream());
    assert_eq!(theirs.len(), 89);
    let (functions, missing): (Vec<_>, Vec<_>) =
        theirs.iter().partition(|name| ours.contains(name));
    let body: String = functions
        .iter()
        .map(|name| format!("std::printf(\"{name} %s\\n\", typeid({name}).name());\n"))
        .collect();
    let source = format!(
        "#include <papi.h>\n#include <cstdio>\n#include <typeinfo>\nint main() {{\n{body}}}\n"
    );
    assert_same_lines(
        &build_and_run(&mut strict("c++"), "types.cc", &source),
        &build_and_run(&mut against_upstream(), "types.cc", &source),
    );
    assert!(missing.is_empty(), "papi.h lacks {missing:?}");
}
