use crate::components::perf::table::{CoreRole, TableRegistry};
use crate::components::preset::{PRESETS, index_of};
use crate::error::Result;
use crate::machine::cpu::{Identity, X86Vendor};

use super::{damaged, file_of, saved_forms};

const SAMPLE: &str = "name mine
title Mön CPU
match intel 6 0x55,0xf0-0xf3
include skx
event WORK:HARD 0x1234,0x56 Hard work
preset PAPI_TLB_DM = 2 * (work:hard - PAPI_TOT_INS) ; A note.
";

fn x86(vendor: X86Vendor, family: u32, model: u32) -> Identity {
    Identity::X86 {
        vendor,
        family,
        model,
        stepping: 0,
    }
}

fn registry_with(text: impl AsRef<[u8]>) -> Result<TableRegistry> {
    TableRegistry::with_files(file_of(text).path())
}

#[test]
fn each_cpu_finds_its_table() {
    use CoreRole::{Efficient, LowPower, Only, Performance};
    let intel = |model| x86(X86Vendor::Intel, 6, model);
    let amd = |family, model| x86(X86Vendor::Amd, family, model);
    let arm = |implementer, part| Identity::Arm { implementer, part };
    let registry = TableRegistry::built_in();
    for (cpu, role, name) in [
        (intel(0x55), Only, Some("skx")),
        (intel(0x97), Only, Some("adl_glc")),
        (intel(0xb7), Efficient, Some("adl_grt")),
        (intel(0xc5), Performance, Some("lnl_lnc")),
        (intel(0xc5), LowPower, Some("arl_cmt")),
        (intel(0x1a), Only, Some("nhm")),
        (intel(0x5c), Only, None),
        (intel(0xaf), Only, Some("srf")),
        (intel(0xd7), Only, Some("adl_glc")),
        (intel(0xe5), LowPower, Some("ptl_dkt")),
        (x86(X86Vendor::Intel, 18, 1), Efficient, Some("nvl_arw")),
        (
            x86(X86Vendor::Hygon, 0x18, 1),
            Only,
            Some("amd64_fam17h_zen1"),
        ),
        (amd(0x1a, 0xd0), Only, Some("amd64_fam1ah_zen5")),
        (amd(0x1a, 0xd8), Only, Some("amd64_fam1ah_zen6")),
        (arm(0x6d, 0xd49), Only, Some("arm_n2")),
        (amd(0x19, 0x01), Only, Some("amd64_fam19h_zen3")),
        (amd(0x19, 0x11), Only, Some("amd64_fam19h_zen4")),
        (amd(6, 0x55), Only, None),
        (arm(0x41, 0xd4f), Only, Some("arm_v2")),
        (arm(0x51, 0x001), Efficient, Some("arm_pmuv3")),
        (Identity::Unknown, Only, None),
    ] {
        assert_eq!(
            registry.for_cpu(&cpu, role).unwrap().map(|t| t.name),
            name,
            "{cpu:?}"
        );
    }
}

#[test]
fn every_preset_is_found_by_its_name_in_any_case() {
    for (index, preset) in PRESETS.iter().enumerate() {
        assert_eq!(index_of(&preset.name.to_lowercase()), Some(index));
    }
    for name in [
        "PAPI_",
        "PAPI_TOT_IN",
        "PAPI_\0TOT_INS",
        "PAPI_XXTOT_INS",
        "TOT_INS",
    ] {
        assert_eq!(index_of(name), None, "{name}");
    }
}

#[test]
fn only_marked_masks_combine() {
    let registry = TableRegistry::built_in();
    let skx = registry.by_name("CLX").unwrap().unwrap();
    let config = |name| skx.native(name).map(|event| event.config);
    assert_eq!(config("fp_arith:scalar_single:Scalar_Double"), Some(0x03c7));
    assert_eq!(config("L2_RQSTS:CODE_RD_HIT:RFO_MISS"), None);
    assert_eq!(config("FP_ARITH"), None);
}

#[test]
fn a_users_table_overrides_and_extends() {
    for form in saved_forms(SAMPLE)
        .into_iter()
        .chain([SAMPLE.to_uppercase()])
    {
        let registry = registry_with(form).unwrap();
        let cpu = x86(X86Vendor::Intel, 6, 0x55);
        let table = registry.for_cpu(&cpu, CoreRole::Only).unwrap().unwrap();
        let event = table.native("WORK:HARD").unwrap();
        assert_eq!((event.config, event.config1), (0x1234, 0x56));
        let total = &table.definitions(index_of("papi_tlb_tl").unwrap())[0];
        assert_eq!(total.formula.evaluate(|i| [50, 8, 1][i], 0.0), 85);
    }
}

#[test]
fn a_formula_may_use_the_lists_and_an_event_may_be_absent() {
    let text = format!(
        "{SAMPLE}absent L1D PAPI_L1_DCM PAPI_L2_DCA\npreset PAPI_SYC_INS = MACHINE_CLEARS:COUNT\n"
    );
    let registry = registry_with(text).unwrap();
    let table = registry.by_name("mine").unwrap().unwrap();
    assert!(table.defines(index_of("PAPI_SYC_INS").unwrap()));
    assert!(table.native_names().all(|name| !name.starts_with("L1D:")));
    assert_eq!(table.native("L1D:REPLACEMENT"), None);
}

#[test]
fn a_bad_line_is_named() {
    for (line, cause) in [
        ("evnt A 1", "is not one of"),
        ("event A c0", "not a number"),
        ("include nothing", "No table"),
        ("match intel 6 1", "must come before"),
        ("preset PAPI_NONE = WORK:HARD", "not a preset"),
        ("preset PAPI_FP_OPS = WORK:EASY", "not an event"),
        ("preset PAPI_FP_OPS = PAPI_FP_OPS", "by itself"),
    ] {
        let refusal = registry_with(format!("{SAMPLE}{line}"))
            .err()
            .unwrap()
            .to_string();
        assert!(
            refusal.contains(":7: ") && refusal.contains(cause),
            "{refusal}"
        );
    }
}

#[test]
fn a_damaged_table_works_or_is_refused_by_name() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let file = file_of(damaged(SAMPLE, &mut random));
        match TableRegistry::with_files(file.path()) {
            Ok(registry) => assert!(registry.all().is_ok()),
            Err(cause) => assert!(cause.to_string().starts_with(file.path().to_str().unwrap())),
        }
    }
}

#[test]
fn the_manual_has_each_tables_preset_count() {
    let registry = TableRegistry::built_in();
    let rows = registry.all().unwrap().into_iter().map(|table| {
        let count = (0..crate::components::preset::COUNT)
            .filter(|&i| !table.definitions(i).is_empty())
            .count();
        format!("| `{}` | {} | {count} |", table.name, table.description)
    });
    let missing: Vec<_> = rows
        .filter(|row| !include_str!("../../docs/cpus.md").contains(row))
        .collect();
    assert!(missing.is_empty(), "\n{}", missing.join("\n"));
}
