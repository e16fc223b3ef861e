//! The built-in tables against upstream PAPI 7.2.0 and its libpfm4.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::components::perf::lists;
use crate::components::perf::resolver::listed_for;
use crate::components::perf::table::{Table, TableRegistry};
use crate::components::preset;
use crate::events::user_file;
use crate::formula::Definition;

type Configs = (u64, u64);

pub fn upstream() -> PathBuf {
    let variable = |name| {
        env::var_os(name)
            .filter(|v| !v.is_empty())
            .map(PathBuf::from)
    };
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let prefix = variable("PAPIX_UPSTREAM").or_else(|| Some(cache?.join("papi-rs/upstream")));
    prefix
        .filter(|prefix| prefix.join("lib/libpfm.so").exists())
        .expect("upstream PAPI 7.2.0 is missing: run `make deps`")
}

fn data(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines()
        .filter(|l| !l.is_empty() && !l.starts_with('#'))
}

fn spellings() -> impl Iterator<Item = (&'static str, &'static str)> {
    data(include_str!("spellings.txt")).map(|line| line.split_once(' ').unwrap())
}

fn pmus(table: &Table) -> impl Iterator<Item = &'static str> + '_ {
    [table.name]
        .into_iter()
        .chain(table.aliases.iter().copied())
}

/// Compiles one of the project's C files against upstream's libpfm4.
pub fn built_with_libpfm(source: &str) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let program = (env::current_exe().unwrap()).with_file_name(source.file_stem().unwrap());
    let mut cc = Command::new("cc");
    cc.arg(source).arg("-o").arg(&program);
    cc.args(["-Wall", "-Wextra", "-Werror", "-lpfm"]);
    cc.arg("-I").arg(upstream().join("include"));
    cc.arg("-L").arg(upstream().join("lib"));
    assert!(cc.status().unwrap().success());
    program
}

fn libpfm_encodings(prefix: &Path, pmu: &str, names: &[&str]) -> BTreeMap<String, Configs> {
    static ENCODER: OnceLock<PathBuf> = OnceLock::new();
    let encoder = ENCODER.get_or_init(|| built_with_libpfm("tests/presets/encode.c"));
    let mut run = Command::new(encoder);
    run.env("LD_LIBRARY_PATH", prefix.join("lib"))
        .env("LIBPFM_FORCE_PMU", pmu);
    let output = String::from_utf8(run.args(names).output().unwrap().stdout).unwrap();
    let known = names.iter().zip(output.lines()).filter_map(|(name, line)| {
        let (config, config1) = line.split_once(' ')?;
        Some((
            name.to_string(),
            (config.parse().ok()?, config1.parse().ok()?),
        ))
    });
    known.collect()
}

fn our_encoding(table: &Table, name: &str) -> Option<Configs> {
    let ours = spellings().find(|s| s.1 == name).map(|s| s.0);
    let event = table.native(name).or_else(|| table.native(ours?));
    let listed = || listed_for(table, name).map(|[config, config1, _]| (config, config1));
    event.map(|own| (own.config, own.config1)).or_else(listed)
}

/// Asserts that `found` is exactly what differences.txt lists for its PMUs, among presets or among native events.
fn assert_listed(found: &BTreeMap<(&str, String), String>, presets: bool) {
    let mut listed = BTreeSet::new();
    for line in data(include_str!("differences.txt")) {
        let [pmus, names, reason] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("not PMUS | EVENTS | REASON: {line}");
        };
        assert!(reason.ends_with('.'), "no reason: {line}");
        for name in names
            .split(' ')
            .filter(|n| n.starts_with("PAPI_") == presets)
        {
            listed.extend(pmus.split(' ').map(|pmu| (pmu, name.to_owned())));
        }
    }
    let unlisted = (found.iter().filter(|(key, _)| !listed.contains(*key)))
        .map(|((pmu, name), detail)| format!("unlisted {pmu} {name} {detail}\n"));
    let stale = (listed.iter().filter(|key| !found.contains_key(*key)))
        .map(|(pmu, name)| format!("stale {pmu} {name}\n"));
    let faults: String = unlisted.chain(stale).collect();
    assert!(faults.is_empty(), "\n{faults}");
}

#[test]
#[ignore = "needs upstream PAPI, which `make deps` installs"]
fn x86_encodings_are_libpfms() {
    let prefix = upstream();
    let registry = TableRegistry::built_in();
    let mut found = BTreeMap::new();
    for table in registry.all().unwrap() {
        let is_known = (lists::for_table(table.name).iter()).any(|list| !list.is_vendors());
        if table.name.starts_with("arm_") || !is_known {
            continue;
        }
        let terms = (0..crate::components::preset::COUNT)
            .flat_map(|i| table.definitions(i))
            .flat_map(|d| d.terms);
        let used: Vec<_> = terms.filter_map(|term| table.native(&term)).collect();
        let names: Vec<&str> = (table.native_names().map(|name| name as &str))
            .chain(used.iter().map(|e| e.name.as_str()))
            .collect();
        let asked: Vec<&str> = names
            .iter()
            .copied()
            .chain(spellings().map(|s| s.1))
            .collect();
        for pmu in pmus(table) {
            let known = libpfm_encodings(&prefix, pmu, &asked);
            for &name in &names {
                let other = || {
                    spellings()
                        .filter(|s| s.0 == name)
                        .find_map(|s| known.get(s.1))
                };
                let theirs = known.get(name).or_else(other).copied();
                let ours = our_encoding(table, name);
                // From Ice Lake on, libpfm4 joins none of these masks, though Intel's SCALAR, 4_FLOPS, 8_FLOPS and
                // VECTOR are such unions. Each mask is still checked alone.
                let is_union = name.starts_with("FP_ARITH") && name.matches(':').count() > 1;
                let is_correction = table
                    .native(name)
                    .is_some_and(|event| event.corrects_libpfm);
                if ours != theirs && !is_correction && !(is_union && theirs.is_none()) {
                    found.insert((pmu, name.to_owned()), format!("{ours:x?} {theirs:x?}"));
                }
            }
        }
    }
    assert_listed(&found, false);
}

/// The weight of each counter in a linear formula. Masks that merely share a counter are taken apart.
fn weights(
    definition: &Definition,
    encode: impl Fn(&str) -> Option<Configs>,
) -> Option<BTreeMap<Configs, i64>> {
    let mut weights = BTreeMap::new();
    for (index, term) in definition.terms.iter().enumerate() {
        let weight = definition.formula.evaluate(|i| (i == index).into(), 0.0);
        let (event, masks) = term.split_once(':').unwrap_or((term, ""));
        let apart = masks
            .split(':')
            .map(|mask| encode(&format!("{event}:{mask}")));
        let is_merged = ["FP_ARITH", "CORE_TO_L2", "LS_DISPATCH", "REQUESTS_TO_L2"]
            .iter()
            .any(|start| event.starts_with(start));
        let parts = if is_merged {
            apart.collect()
        } else {
            vec![encode(term)]
        };
        for part in parts {
            *weights.entry(part?).or_default() += weight;
        }
    }
    weights.retain(|_, weight| *weight != 0);
    Some(weights)
}

#[test]
#[ignore = "needs upstream PAPI, which `make deps` installs"]
fn formulas_are_upstreams_and_no_preset_is_lost() {
    let prefix = upstream();
    let registry = TableRegistry::built_in();
    let (mut found, mut lost) = (BTreeMap::new(), Vec::new());
    for table in registry.all().unwrap() {
        for pmu in pmus(table) {
            let file = user_file::parse_file(&prefix.join("share/papi/papi_events.csv"), &[pmu]);
            let events = file.unwrap().events.into_iter();
            let theirs: BTreeMap<_, _> = events.map(|e| (e.name, e.definition)).collect();
            let terms = theirs.values().flat_map(|d| &d.terms).map(String::as_str);
            let known = libpfm_encodings(&prefix, pmu, &terms.collect::<Vec<_>>());
            let encode = |name: &str| known.get(name).copied().or(our_encoding(table, name));
            for (name, definition) in &theirs {
                let Some(index) = preset::index_of(name) else {
                    continue;
                };
                let wanted = weights(definition, encode);
                let ours = table.definitions(index);
                // Upstream has some definitions whose events its own libpfm4 lacks.
                if wanted.is_none() && ours.is_empty() {
                    continue;
                }
                if ours.is_empty() {
                    lost.push(format!("{pmu} {name}"));
                }
                let is_same = |ours| weights(ours, |name| our_encoding(table, name)) == wanted;
                if !ours.iter().any(is_same) {
                    let ours = ours.first().map(|d| &d.terms);
                    found.insert(
                        (pmu, name.clone()),
                        format!("{ours:?} {:?}", definition.terms),
                    );
                }
            }
        }
    }
    assert_listed(&found, true);
    assert!(lost.is_empty(), "only upstream has {lost:?}");
}
