use super::{Chosen, GROUPS, Group, among};
use crate::components::groups::Machine;
use crate::components::perf::resolver::fixtures::Fake;
use crate::error::{Error, Result};
use crate::events;
use crate::machine::cpu::{Identity, X86Vendor};
use crate::text::statements;

fn x86(vendor: X86Vendor, family: u32, model: u32) -> Identity {
    Identity::X86 {
        vendor,
        family,
        model,
        stepping: 0,
    }
}

fn own(text: &'static str) -> Group {
    Group {
        name: "own",
        label: "own.txt",
        text,
    }
}

/// A metric's formula on a machine that has every event but those with `lacking` in their name.
fn formula(group: &Group, metric: &str, machine: &Machine, lacking: &str) -> Result<String> {
    let file = group.parse()?;
    let lines = file.metrics.iter().find(|own| own.name == metric).unwrap();
    let test = |event: &str| match event.contains(lacking) {
        true => Err(Error::no_event(event)),
        false => Ok(()),
    };
    Ok(file.expand(lines, machine, &test)?.text)
}

fn built_in(group: &str, metric: &str, cpu: Identity, lacking: &str) -> Result<String> {
    let group = among(&Vec::from_iter(GROUPS), group)?;
    formula(group, metric, &Machine::plain(cpu, false), lacking)
}

#[test]
fn every_group_is_built_in_documented_and_names_real_presets() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/data/groups");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), GROUPS.len());
    for group in GROUPS {
        let row = format!("| `{}` |", group.name);
        assert!(
            include_str!("../../docs/metrics.md").contains(&row),
            "{row}"
        );
        let file = group.parse().unwrap();
        assert!(!file.about.is_empty(), "{}", group.name);
        for metric in &file.metrics {
            assert!(!metric.meaning.is_empty(), "{}", metric.name);
        }
        let words = statements(group.text).flat_map(|(_, line)| line.split([' ', '(', ')']));
        for word in words.filter(|word| word.starts_with("PAPI_")) {
            assert!(events::code_of(word).is_ok(), "{word}");
        }
    }
}

#[test]
fn mispredictions_and_branches_are_of_the_same_kinds() {
    let (intel, amd) = (x86(X86Vendor::Intel, 6, 0x8f), x86(X86Vendor::Amd, 0x19, 1));
    let of = |cpu, is_emulated| {
        let group = among(&Vec::from_iter(GROUPS), "branches").unwrap();
        formula(
            group,
            "Mispredictions",
            &Machine::plain(cpu, is_emulated),
            "?",
        )
        .unwrap()
    };
    assert_eq!(of(amd, false), "100 * PAPI_BR_MSP / PAPI_BR_INS");
    assert_eq!(of(intel, false), "100 * perf::BRANCH-MISSES / PAPI_BR_INS");
    for cpu in [intel, amd] {
        assert_eq!(
            of(cpu, true),
            "100 * ( PAPI_BR_MSP + PAPI_BTAC_M ) / PAPI_BR_INS"
        );
    }
}

#[test]
fn xeon_6_never_falls_back_to_one_of_two_schedulers() {
    for metric in ["Memory reads", "Memory writes", "Memory traffic"] {
        for model in [0xad, 0xae, 0xaf, 0xb6, 0xdd] {
            let cpu = x86(X86Vendor::Intel, 6, model);
            let both = built_in("memory", metric, cpu, "hbm").unwrap();
            assert!(both.contains("event=0x05") && both.contains("event=0x06"));
            assert!(built_in("memory", metric, cpu, "event=0x05").is_err());
        }
    }
}

#[test]
fn each_kind_of_memory_has_its_recipe() {
    let arm = |implementer, part| Identity::Arm { implementer, part };
    for (cpu, lacking, part) in [
        (
            x86(X86Vendor::Intel, 6, 0x8f),
            "?",
            "uncore_hbm_*/event=0x05,umask=0xf0/",
        ),
        (
            x86(X86Vendor::Amd, 0x17, 0x31),
            "?",
            "amd_df/event=0x1c7,umask=0x38/",
        ),
        (
            x86(X86Vendor::Amd, 0x19, 0x01),
            "?",
            "amd_df/event=0x07,umask=0x38/",
        ),
        (
            x86(X86Vendor::Amd, 0x19, 0x11),
            "uncore",
            "amd_umc_*/event=0x0a,rdwrmask=2/",
        ),
        (
            arm(0x41, 0xd4f),
            "uncore",
            "32 * nvidia_scf_pmu_*/cmem_rd_data/",
        ),
        (arm(0x46, 0x001), "uncore", "256 * L2D_CACHE_WB"),
    ] {
        for (group, metric) in [
            ("memory", "Memory traffic"),
            ("intensity", "Arithmetic intensity"),
        ] {
            let found = built_in(group, metric, cpu, lacking).unwrap();
            assert!(found.contains(part), "{found}");
        }
    }
}

#[test]
fn vectorisation_is_not_taken_from_presets_that_count_elements() {
    for (family, model, has_it) in [(0x17, 0x01, false), (0x19, 0x01, false), (0x19, 0x11, true)] {
        let found = built_in(
            "vectorization",
            "Vectorisation",
            x86(X86Vendor::Amd, family, model),
            "?",
        );
        assert_eq!(found.is_ok(), has_it, "{family:#x} {model:#x}");
    }
}

#[test]
fn a_name_takes_its_first_choice_whose_events_exist() {
    let group = own("define WORK = A1 + B\ndefine WORK = 2 * C\nmetric M\nformula WORK / D");
    let machine = Machine::plain(Identity::Unknown, false);
    assert_eq!(
        formula(&group, "M", &machine, "?").unwrap(),
        "( A1 + B ) / D"
    );
    assert_eq!(
        formula(&group, "M", &machine, "B").unwrap(),
        "( 2 * C ) / D"
    );
    assert!(formula(&group, "M", &machine, "D").is_err());
}

#[test]
fn a_per_core_name_is_summed_over_the_kinds_of_core_that_have_it() {
    let group = own(
        "per-core WORK = A1\nmatch intel 6 * efficient\nper-core WORK = B1\nmetric M\nformula 2 * WORK",
    );
    let hybrid = Machine::of(&Fake::alder_lake().pmus).unwrap();
    let of = |lacking| formula(&group, "M", &hybrid, lacking).unwrap();
    assert_eq!(of("?"), "2 * ( cpu_atom::B1 + cpu_core::A1 )");
    assert_eq!(of("B1"), "2 * cpu_core::A1");
}

#[test]
fn a_bad_line_is_named() {
    for (text, cause) in [
        ("\nformula A", "must come before"),
        ("metric M\nformula A +", "operand"),
        ("metric M\nformula A+B", "spaces around"),
        ("metric M\nformula 0,5 * A", "write numbers as"),
        ("metric M\nmatch x", "a vendor"),
        ("metric M\nrange 9 1", "lower first"),
        ("metric M\ndefine A = B", "before the first metric"),
        ("about A\ninclude flop", "Did you mean flops?"),
        ("about A\nEVENTSET", "is not one of"),
    ] {
        let error = own(text).parse().unwrap_err().to_string();
        assert!(
            error.starts_with("own.txt:2: ") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_circle_of_names_is_refused() {
    let group = own("define A = B + B\ndefine B = A + A\nmetric M\nformula A");
    let error = formula(&group, "M", &Machine::plain(Identity::Unknown, false), "?").unwrap_err();
    assert!(error.to_string().contains("by itself"), "{error}");
}

#[test]
fn a_recorded_formula_sums_the_reports_events_and_keeps_its_range() {
    let events = ["box_0/rd/", "box_1/rd/", "box_x/rd/", "OTHER"];
    let metric = Chosen::recorded(
        "M",
        "box_*/rd/ / SECONDS - other",
        Some([0.0, 9.0]),
        &events,
    )
    .unwrap();
    assert_eq!(
        metric.events().unwrap(),
        ["box_0/rd/", "box_1/rd/", "OTHER"]
    );
    assert_eq!(metric.evaluate(&[10.0, 6.0, 3.0], 2.0), Ok(5.0));
    assert_eq!(metric.evaluate(&[10.0, 6.0, 30.0], 2.0), Ok(0.0));
    assert!(metric.evaluate(&[10.0, 6.0, 3.0], 0.0).is_err());
    assert!(Chosen::recorded("M", "ABSENT", None, &events).is_err());
}
