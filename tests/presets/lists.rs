//! The built-in lists against upstream's libpfm4, through the resolver of a machine that has no libpfm4 itself.

use std::collections::BTreeSet;
use std::env;
use std::io::Seek;
use std::path::PathBuf;
use std::process::Command;

use super::upstream::{built_with_libpfm, upstream};
use crate::components::perf::lists::{self, Configs, List};
use crate::components::perf::resolver::fixtures::Fake;
use crate::components::perf::resolver::{Scope, listed_for};
use crate::components::perf::table::{CoreRole, Table, TableRegistry};
use crate::components::preset::PRESETS;
use crate::machine::cpu::{Identity, X86Vendor};

/// How many random combinations of its unit masks each event is tried with.
const COMBINATIONS: usize = 6;
const MODIFIERS: [&str; 6] = ["c=3", "e:c=1", "i=1:c=2", "t=1", "intx", "c=0"];

struct Libpfm {
    program: PathBuf,
    pmu: String,
}

#[derive(Default)]
struct Event {
    name: String,
    masks: Vec<String>,
}

impl Libpfm {
    fn run(&self, arguments: &[&str], input: &str) -> String {
        let mut input = super::file_of(input).into_file();
        input.rewind().unwrap();
        let mut command = Command::new(&self.program);
        command.env("LD_LIBRARY_PATH", upstream().join("lib"));
        command.env("LIBPFM_FORCE_PMU", &self.pmu);
        let output = command.args(arguments).stdin(input).output().unwrap();
        assert!(output.status.success(), "{}", self.pmu);
        String::from_utf8(output.stdout).unwrap()
    }

    fn events(&self) -> Vec<Event> {
        let mut events = Vec::<Event>::new();
        for line in self.run(&["list"], "").lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["event", name, _] => events.push(Event {
                    name: format!("{}::{name}", self.pmu),
                    ..Event::default()
                }),
                ["mask", name, _] => events.last_mut().unwrap().masks.push(name.to_owned()),
                _ => {}
            }
        }
        events
    }

    fn encodings(&self, names: &[String]) -> Vec<Option<Configs>> {
        let encoding = |line: &str| {
            let mut words = (line.split(' ')).map(|word| u64::from_str_radix(word, 16).ok());
            Some([words.next()??, words.next()??, words.next()??])
        };
        let answers = self.run(&[], &(names.join("\n") + "\n"));
        let answers = Vec::from_iter(answers.lines().map(encoding));
        assert_eq!(answers.len(), names.len());
        answers
    }
}

/// An x86 machine with this PMU, one box of its family, and Intel's top-down register.
fn machine_with(list: &List, pmu: &str) -> Fake {
    let intel = (0..256).flat_map(|model| [0, 5].map(|stepping| (6, model, stepping)));
    let amd = (0xf..=0x1a).flat_map(|family| (0..256).map(move |model| (family, model, 0)));
    let fits = |&(family, model, stepping): &(u32, u32, u32)| {
        let vendor = [X86Vendor::Amd, X86Vendor::Intel][usize::from(family == 6)];
        let cpu = Identity::X86 {
            vendor,
            family,
            model,
            stepping,
        };
        list.serves(&cpu, CoreRole::Only)
    };
    let (family, model, stepping) = intel.chain(amd).find(fits).expect(pmu);
    let (fake, vendor) = match family {
        6 => (Fake::intel(model).with_register("cpu", 8), "GenuineIntel"),
        _ => (Fake::amd(family, model), "AuthenticAMD"),
    };
    let cpuinfo = format!(
        "vendor_id : {vendor}\ncpu family : {family}\nmodel : {model}\nstepping : {stepping}"
    );
    let fake = fake.file("proc/cpuinfo", &cpuinfo);
    match list.family() {
        Some(family) if vendor == "AuthenticAMD" => fake.pmu(family, 20, &[("cpumask", "0")]),
        Some(family) => fake.pmu(&format!("{family}_0"), 20, &[("cpumask", "0")]),
        None => fake,
    }
}

/// Each event and each of its unit masks, and then random combinations of masks and modifiers.
fn questions(events: &[Event], random: &mut fastrand::Rng) -> [Vec<String>; 2] {
    let (mut single, mut combined) = (Vec::new(), Vec::new());
    for Event { name, masks } in events {
        single.push(name.clone());
        single.extend(masks.iter().map(|mask| format!("{name}:{mask}")));
        for turn in 0..COMBINATIONS.min(masks.len().saturating_sub(1)) {
            let chosen = random.choose_multiple(masks.iter().map(String::as_str), 2 + turn / 2);
            combined.push(format!("{name}:{}", chosen.join(":")));
        }
        let mask = (random.choice(masks)).map_or(String::new(), |mask| format!(":{mask}"));
        combined.push(format!(
            "{name}{mask}:{}",
            random.choice(MODIFIERS).unwrap()
        ));
    }
    [single, combined]
}

/// The tests in `upstream.rs` account for each encoding in which a table departs from libpfm4.
fn is_the_tables(table: Option<&Table>, name: &str) -> bool {
    let words = name.split_once("::").unwrap().1;
    let (event, masks) = words.split_once(':').unwrap_or((words, ""));
    let is_corrected = |table: &Table, mask| {
        (table.native(&format!("{event}:{mask}"))).is_some_and(|own| own.corrects_libpfm)
    };
    table.is_some_and(|table| {
        table.native(words).is_some() || masks.split(':').any(|mask| is_corrected(table, mask))
    })
}

/// Prints how many of libpfm4's names resolve, and gives each fault.
fn compare(list: &List, libpfm: &Libpfm, fake: &Fake) -> Vec<String> {
    let [single, combined] = questions(&libpfm.events(), &mut fastrand::Rng::with_seed(15));
    assert!(!single.is_empty(), "libpfm4 lacks {}", libpfm.pmu);
    let table = fake.pmus.cores().unwrap()[0].table;
    let scope = list.family().map_or(Scope::Task, |_| Scope::Uncore);
    let bare = |name: &str| name.rsplit("::").next().unwrap().to_ascii_uppercase();
    let mut listed = BTreeSet::new();
    for event in fake.pmus.list(scope).unwrap() {
        let masks = fake.pmus.unit_masks(&event.name).unwrap();
        listed.extend(masks.iter().chain([&event]).map(|own| bare(&own.name)));
    }
    let mut faults = Vec::new();
    for (names, is_single) in [(single, true), (combined, false)] {
        let mut tally = [0, 0];
        for (name, theirs) in names.iter().zip(libpfm.encodings(&names)) {
            let found = (fake.pmus.check_name(name)).and_then(|()| fake.pmus.resolve(name));
            let ours = found.as_ref().ok().map(|event| {
                let encoding = event.kernel.parts[0].encoding;
                [encoding.config, encoding.config1, encoding.config2]
            });
            let is_right = match (ours, theirs) {
                (_, None) => true,
                // The opcode filters of old Xeons' boxes are left to an installed libpfm4.
                (None, Some(_)) => list.family().is_some() && name.contains(":OPC") && !is_single,
                // libpfm4 adds the bits of `c=2` to a unit mask's own counter mask of 1.
                (Some(ours), Some([theirs, ..])) if name.ends_with("c=2") => {
                    ours[0] == theirs & !(1 << 24) || is_the_tables(table, name)
                }
                _ => ours == theirs || is_the_tables(table, name),
            };
            if !is_right {
                faults.push(format!("{name} {ours:x?} {theirs:x?} {:?}", found.err()));
            } else if is_single && theirs.is_some() && !listed.contains(&bare(name)) {
                faults.push(format!("{name} is not listed"));
            }
            tally[0] += usize::from(theirs.is_some() && ours.is_some());
            tally[1] += usize::from(theirs.is_some());
        }
        let kind = if is_single { "names" } else { "combinations" };
        println!("{}: {} of {} {kind}", libpfm.pmu, tally[0], tally[1]);
    }
    faults
}

#[test]
#[ignore = "needs upstream PAPI, which `make deps` installs"]
fn every_x86_name_of_upstream_resolves_alike_and_is_listed() {
    // The library reads this variable once, so the test runs again in a process of its own.
    const ABSENT: &str = "/absent/libpfm.so.4";
    if env::var_os("PAPIX_LIBPFM").is_none_or(|path| path != ABSENT) {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(["--include-ignored", "--nocapture", "--exact"]);
        again.arg(std::thread::current().name().unwrap());
        let output = again.env("PAPIX_LIBPFM", ABSENT).output().unwrap();
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{report}");
        return assert!(report.contains("ok. 1 passed"));
    }
    let program = built_with_libpfm("scripts/event-lists/ask-libpfm.c");
    let mut faults = Vec::new();
    for list in lists::all() {
        for name in list.names().filter(|name| !name.starts_with("arm_")) {
            let is_numbered = list.family().is_some() && !name.starts_with("amd");
            let libpfm = Libpfm {
                program: program.clone(),
                pmu: format!("{name}{}", if is_numbered { "0" } else { "" }),
            };
            let fake = machine_with(list, name);
            faults.extend(compare(list, &libpfm, &fake));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_list_unpacks_and_encodes_its_events() {
    for list in lists::all() {
        let names = list.events().iter().flat_map(|event| {
            let masks = event.mask_names();
            (masks.map(|mask| format!("{}:{mask}", event.name))).chain([event.name.to_owned()])
        });
        let names = Vec::from_iter(names);
        assert!(names.len() <= list.name_count_bound());
        assert!(names.iter().any(|name| list.takes(name)), "{names:?}");
    }
}

/// An Arm core counts nothing for an event that it lacks, and advertises only the common ones.
#[test]
fn the_tables_agree_with_the_vendors_lists() {
    let mut faults = Vec::new();
    for table in TableRegistry::built_in().all().unwrap() {
        let lists = lists::for_table(table.name);
        let is_arm = table.name.starts_with("arm_") && !lists.is_empty();
        let events = lists.iter().flat_map(|list| list.events());
        let numbers = events.filter_map(|event| event.select(&[], |_| None).ok());
        let numbers = Vec::from_iter(numbers);
        for event in table.native_names().filter_map(|name| table.native(name)) {
            let ours = lists::Selector::Configs([event.config, event.config1, 0]);
            let words = Vec::from_iter(event.name.split(':'));
            let selected = |list: &&List| list.event(words[0])?.select(&words[1..], |_| None).ok();
            let vendors = lists
                .last()
                .filter(|list| list.is_vendors())
                .and_then(selected);
            // On Sandy Bridge, libpfm4 takes the vendor's other encoding of all branches.
            let is_libpfms = table.name == "snb" && lists.first().and_then(selected) == Some(ours);
            let is_common = matches!(event.config, 0..=0x3f | 0x4000..=0x403f);
            if vendors.is_some_and(|theirs| theirs != ours && !is_libpfms)
                || is_arm && !is_common && !numbers.contains(&ours)
            {
                faults.push(format!(
                    "{} {} {ours:x?} {vendors:x?}",
                    table.name, event.name
                ));
            }
        }
        for term in (0..PRESETS.len())
            .flat_map(|index| table.definitions(index))
            .flat_map(|own| own.terms)
        {
            let is_known = table.native(&term).is_some() || listed_for(table, &term).is_some();
            assert!(
                is_known || term.starts_with("perf::"),
                "{} {term}",
                table.name
            );
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
