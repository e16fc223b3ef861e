//! Names and presets on machines that these tests do not run on.

use super::Scope;
use super::fixtures::{ATOM_TYPE, Fake};
use crate::abi::{PAPI_EATTR, PAPI_ENOEVNT};
use crate::components::perf::encoding::Levels;
use crate::components::perf::libpfm;
use crate::components::{perf::table, preset};

const EMULATED_ARM: [(&str, u32); 2] = [("inst_retired", 8), ("cpu_cycles", 0x11)];
const REAL_ARM: [(&str, u32); 4] = [
    ("inst_retired", 8),
    ("cpu_cycles", 0x11),
    ("l1d_cache_refill", 3),
    ("br_pred", 0x12),
];

impl Fake {
    /// The type and config of each counter that a name opens.
    fn encodings(&self, name: &str) -> Vec<(u32, u64)> {
        let parts = self.pmus.resolve(name).unwrap().kernel.parts;
        parts
            .iter()
            .map(|part| (part.encoding.pmu_type, part.encoding.config))
            .collect()
    }

    fn preset_encodings(&self, name: &str) -> Option<Vec<(u32, u64)>> {
        let definitions = self.pmus.preset(preset::index_of(name).unwrap()).unwrap();
        Some(
            definitions
                .first()?
                .terms
                .iter()
                .flat_map(|term| self.encodings(term))
                .collect(),
        )
    }

    /// The caveats of a preset's best definition and of its terms.
    fn preset_note(&self, name: &str) -> String {
        let definitions = self.pmus.preset(preset::index_of(name).unwrap()).unwrap();
        let of_terms = definitions[0].terms.iter().map(|term| self.note(term));
        of_terms.fold(definitions[0].note.clone(), |all, note| all + &note)
    }

    fn note(&self, name: &str) -> String {
        self.pmus.resolve(name).unwrap().note
    }

    fn refuses(&self, name: &str, code: i32, because: &str) {
        let error = self.pmus.resolve(name).unwrap_err();
        assert_eq!(error.code(), code, "{name}: {error}");
        assert!(error.to_string().contains(because), "{name}: {error}");
    }

    fn tables(&self) -> Vec<&str> {
        let cores = self.pmus.core_pmus().unwrap().iter();
        cores
            .map(|core| core.table.map_or("generic", |table| table.name))
            .collect()
    }
}

#[test]
fn each_cpu_gets_its_table() {
    for (model, table) in [
        (0x2d, "snb"),
        (0x4f, "bdw"),
        (0x55, "skx"),
        (0x6a, "icx"),
        (0xcf, "spr"),
        (0xad, "gnr"),
        (0x5c, "generic"),
    ] {
        assert_eq!(Fake::intel(model).tables(), [table]);
    }
    for (family, model, table) in [
        (0x17, 0x01, "amd64_fam17h_zen1"),
        (0x17, 0x31, "amd64_fam17h_zen2"),
        (0x19, 0x01, "amd64_fam19h_zen3"),
        (0x19, 0x11, "amd64_fam19h_zen4"),
        (0x19, 0x21, "amd64_fam19h_zen3"),
        (0x1a, 0x02, "amd64_fam1ah_zen5"),
    ] {
        assert_eq!(Fake::amd(family, model).tables(), [table]);
    }
    assert_eq!(Fake::alder_lake().tables(), ["adl_grt", "adl_glc"]);
    assert_eq!(
        Fake::arm(&[0xd03, 0xd08], &REAL_ARM).tables(),
        ["arm_ac53", "arm_ac57"]
    );
    assert_eq!(Fake::arm(&[0xfff], &REAL_ARM).tables(), ["arm_pmuv3"]);
    assert!(
        Fake::x86_without_pmu("GenuineIntel", 6, 0x55)
            .tables()
            .is_empty()
    );
}

#[test]
fn every_spelling_of_an_event_has_one_encoding() {
    let skylake = Fake::skylake();
    for name in [
        "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE",
        "fp_arith_inst_retired.scalar_double",
        "skx::FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:u=1",
        " CLX::Fp_Arith_Inst_Retired:Scalar_Double ",
        "r01c7",
        "r0x1c7:u",
        "cpu/event=0xc7,umask=1/",
        "CPU/ EVENT=199, UMASK=0x01 /u",
        "cpu/r01c7/",
    ] {
        assert_eq!(skylake.encodings(name), [(4, 0x01c7)], "{name}");
    }
    for (name, encoding) in [
        ("cycles", (0, 0)),
        ("perf::PAGE-FAULTS", (1, 2)),
        ("page-faults:u", (1, 2)),
        ("L1-dcache-load-misses", (3, 0x10000)),
        ("perf::PERF_COUNT_HW_CACHE_LL:WRITE:ACCESS", (3, 0x102)),
        ("mem-stores", (4, 0x82d0)),
        ("cpu/mem-stores,cmask=2,edge/", (4, 0x0204_82d0)),
        (
            "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:c=3:i",
            (4, 0x0380_01c7),
        ),
        (
            "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE:SCALAR_SINGLE",
            (4, 0x03c7),
        ),
    ] {
        assert_eq!(skylake.encodings(name), [encoding], "{name}");
    }
}

#[test]
fn a_field_may_be_split_or_in_another_word() {
    assert_eq!(
        Fake::amd(0x19, 1).encodings("cpu/event=0x1c0,umask=2/"),
        [(4, 0x1_0000_02c0)]
    );
    let event = Fake::skylake()
        .pmus
        .resolve("cpu/event=0xb7,offcore_rsp=0x3f80/");
    assert_eq!(event.unwrap().kernel.parts[0].encoding.config1, 0x3f80);
}

#[test]
fn modifiers_choose_levels_and_a_cpu() {
    let machine = Fake::skylake().pmus;
    let levels = |user, kernel| Levels {
        user,
        kernel,
        hypervisor: false,
    };
    for (name, in_user_domain) in [
        ("cycles", levels(true, false)),
        ("cycles:k", levels(false, true)),
        ("cycles:uk", levels(true, true)),
        ("cycles:k=1", levels(true, true)),
        ("cycles:u=0:k=1", levels(false, true)),
    ] {
        let event = machine.resolve(name).unwrap().kernel;
        assert_eq!(
            event.levels_in(levels(true, false)),
            in_user_domain,
            "{name}"
        );
    }
    assert_eq!(machine.resolve("cycles:cpu=3").unwrap().kernel.cpus, [3]);
}

#[test]
fn a_refusal_names_its_cause() {
    let skylake = Fake::skylake();
    skylake.refuses(
        "page-falts",
        PAPI_ENOEVNT,
        "Did you mean perf::PAGE-FAULTS?",
    );
    skylake.refuses("cpu/event=0x100/", PAPI_ENOEVNT, "too large");
    skylake.refuses("cpu/event=1,colour=2/", PAPI_ENOEVNT, "`colour`");
    skylake.refuses("cpu/event=1", PAPI_ENOEVNT, "closing slash");
    skylake.refuses("cycles,instructions", PAPI_ENOEVNT, "one by one");
    skylake.refuses("cpu/event=0,umask=0x80/", PAPI_ENOEVNT, "top-down");
    skylake.refuses("dummy", PAPI_ENOEVNT, "zero");
    skylake.refuses("context-switches:u", PAPI_EATTR, "zero");
    skylake.refuses("cycles:u=0:k=0", PAPI_EATTR, "nothing is counted");
    skylake.refuses(
        "cycles:period=1000:freq=10",
        PAPI_EATTR,
        "exclude each other",
    );
    // These tests may run on the CPU that libpfm4 knows the event from.
    let other_vendors = skylake.pmus.resolve("RETIRED_SSE_AVX_FLOPS:ANY");
    assert_eq!(other_vendors.unwrap_err().code(), PAPI_ENOEVNT);
    Fake::x86_without_pmu("GenuineIntel", 6, 0x55).refuses("cpu/event=1/", PAPI_ENOEVNT, "no PMU");
}

#[test]
fn sysfs_and_tracefs_name_events() {
    let fake = Fake::skylake()
        .pmu(
            "msr",
            9,
            &[
                ("format/event", "config:0-63"),
                ("events/smi", "event=0x04"),
            ],
        )
        .file("sys/kernel/tracing/events/sched/sched_switch/id", "316");
    assert_eq!(fake.encodings("msr/smi/"), [(9, 4)]);
    assert_eq!(fake.encodings("MSR::SMI"), [(9, 4)]);
    assert_eq!(fake.encodings("sched:sched_switch"), [(2, 316)]);
    assert_eq!(fake.encodings("perf::SCHED:SCHED_SWITCH"), [(2, 316)]);
    assert!(
        fake.pmus
            .names(Scope::Task)
            .unwrap()
            .contains(&"msr/smi/".to_owned())
    );
}

#[test]
fn a_hybrid_cpu_counts_on_every_kind_of_core() {
    let hybrid = Fake::alder_lake();
    assert_eq!(
        hybrid.encodings("instructions"),
        [(0, u64::from(ATOM_TYPE) << 32 | 1), (0, 4 << 32 | 1)]
    );
    assert_eq!(
        hybrid.encodings("cpu_atom/event=0xc4/"),
        [(ATOM_TYPE, 0xc4)]
    );
    assert_eq!(
        hybrid.preset_encodings("PAPI_LD_INS").unwrap(),
        [(ATOM_TYPE, 0x81d0), (4, 0x81d0)]
    );
    // Whether it is served depends on the CPUs that this thread may use.
    match hybrid.pmus.preset(preset::index_of("PAPI_DP_OPS").unwrap()) {
        Ok(found) => assert_eq!(
            found[0].terms.last().unwrap(),
            "cpu_atom::INSTRUCTIONS:guard"
        ),
        Err(error) => assert!(error.to_string().contains("taskset -c"), "{error}"),
    }
    hybrid.refuses("r00c4", PAPI_ENOEVNT, "each kind of core");
    let big_little = Fake::arm(&[0xd03, 0xd08], &REAL_ARM);
    assert_eq!(
        big_little.preset_encodings("PAPI_TOT_INS").unwrap(),
        [(8, 8), (9, 8)]
    );
}

#[test]
fn an_arm_core_offers_only_what_it_counts() {
    let real = Fake::arm(&[0xfff], &REAL_ARM);
    assert_eq!(real.preset_encodings("PAPI_L1_DCM").unwrap(), [(8, 3)]);
    assert_eq!(real.preset_encodings("PAPI_BR_INS").unwrap(), [(8, 0x12)]);
    assert_eq!(real.preset_encodings("PAPI_LD_INS"), None);
    real.refuses("r0006", PAPI_ENOEVNT, "would read zero");

    let emulated = Fake::arm(&[0xd07], &EMULATED_ARM);
    assert_eq!(
        emulated.preset_encodings("PAPI_TOT_CYC").unwrap(),
        [(8, 0x11)]
    );
    assert_eq!(emulated.preset_encodings("PAPI_LD_INS"), None);
    emulated.refuses("cache-misses", PAPI_ENOEVNT, "would read zero");
}

#[test]
fn a_hybrid_cpu_behind_one_pmu_gets_only_architectural_presets() {
    let arrow_lake = Fake::intel_on_old_kernel(0xc6, "hybrid_cpu");
    assert_eq!(arrow_lake.tables(), ["generic"]);
    assert_eq!(arrow_lake.preset_encodings("PAPI_DP_OPS"), None);
    assert_eq!(
        arrow_lake.preset_encodings("PAPI_TOT_INS").unwrap(),
        [(0, 1)]
    );
    assert!(arrow_lake.note("r01c7").contains("kinds of core"));
    assert_eq!(arrow_lake.note("r00c0"), "");
    // The same model is sold with large cores only.
    assert_eq!(Fake::intel_on_old_kernel(0x97, "").tables(), ["adl_glc"]);
}

#[test]
fn a_kernel_without_counter_constraints_marks_or_refuses_the_events_that_have_them() {
    let old = Fake::intel_on_old_kernel(0xad, "");
    assert!(old.pmus.kernel_limitation().unwrap().is_some());
    assert!(old.preset_note("PAPI_L1_DCM").contains("constraints"));
    assert!(
        old.note("cpu/event=0xd0,umask=0x81/")
            .contains("constraints")
    );
    for preset in ["PAPI_TOT_CYC", "PAPI_REF_CYC", "PAPI_DP_OPS", "PAPI_L3_TCM"] {
        assert!(!old.preset_note(preset).contains("kernel"), "{preset}");
    }
    old.refuses("UOPS_RETIRED:MS", PAPI_ENOEVNT, "newer kernel");
    old.refuses("r0400", PAPI_ENOEVNT, "newer kernel");

    let new = Fake::intel(0xad).pmu("cpu", 4, &[("caps/pmu_name", "granite_rapids")]);
    assert_eq!(new.pmus.kernel_limitation().unwrap(), None);
    assert_eq!(
        new.note("L1D:REPLACEMENT") + &new.note("UOPS_RETIRED:MS"),
        ""
    );
}

#[test]
fn intels_encodings_take_the_place_of_libpfms() {
    for (model, name, config) in [
        (0x8f, "TOPDOWN:BAD_SPEC_SLOTS", 0x04a4),
        (0xad, "TOPDOWN:MEMORY_BOUND_SLOTS", 0x10a4),
        (0x6a, "TOPDOWN:BACKEND_BOUND_SLOTS", 0x02a4),
        (0x3f, "L2_RQSTS:CODE_RD_HIT", 0xc424),
        (0x4f, "L2_RQSTS:PF_MISS", 0x3024),
        (0x55, "L2_RQSTS:PF_MISS", 0x3824),
        (0x55, "UOPS_RETIRED:STALL_CYCLES", 0x180_02c2),
    ] {
        assert_eq!(Fake::intel(model).encodings(name), [(4, config)], "{name}");
    }
    Fake::intel(0x6a).refuses("r0800", PAPI_ENOEVNT, "read zero");
}

/// libpfm4 picks its PMUs once, from the environment. So the calling test runs again, in a process of its own.
fn in_process_with_libpfm_for(pmu: &str) -> bool {
    if std::env::var_os("LIBPFM_FORCE_PMU").is_some() {
        return true;
    }
    assert!(libpfm::with(|_| ()).is_ok(), "libpfm4 is missing");
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--include-ignored", "--exact"]);
    again.arg(std::thread::current().name().unwrap());
    let output = again.env("LIBPFM_FORCE_PMU", pmu).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    false
}

#[test]
#[ignore = "needs libpfm4 for x86-64"]
fn corrections_hold_with_libpfms_modifiers() {
    if in_process_with_libpfm_for("spr") {
        let spr = Fake::intel(0x8f);
        assert_eq!(spr.encodings("ARITH:IDIV_ACTIVE:intx=0"), [(4, 0x100_08b0)]);
        assert_eq!(spr.encodings("ARITH:IDIV_ACTIVE:c=2"), [(4, 0x200_08b0)]);
        let event = spr.pmus.resolve("UOPS_RETIRED:MS:intx=1").unwrap();
        let encoding = event.kernel.parts[0].encoding;
        assert_eq!((encoding.config, encoding.config1), (1 << 32 | 0x04c2, 8));
        // libpfm4 fills in as many bytes as it is told, and `config2` ends at 72.
        let attributes = libpfm::with(|library| library.encode("INST_RETIRED:ANY_P"));
        assert!(attributes.unwrap().unwrap().size >= 72);
    }
}

#[test]
fn errata_and_omissions_are_noted() {
    for (fake, preset, caveat) in [
        (Fake::skylake(), "PAPI_BR_UCN", "SKL091"),
        (Fake::skylake(), "PAPI_L3_TCM", "SKL057"),
        (Fake::intel(0x3f), "PAPI_LD_INS", "HSD29"),
        (Fake::intel(0x4f), "PAPI_TLB_DM", "BDM69"),
        (Fake::intel(0x8f), "PAPI_FP_OPS", "half precision and AMX"),
        (Fake::intel(0xad), "PAPI_FP_INS", "half precision and AMX"),
    ] {
        assert!(fake.preset_note(preset).contains(caveat), "{preset}");
    }
    assert!(
        Fake::skylake()
            .note("skx::br_inst_retired.conditional:u")
            .contains("SKL091")
    );
    assert!(!Fake::intel(0x4f).preset_note("PAPI_LD_INS").contains("HSD"));
    let note_on = |table| {
        table::by_name(table)
            .unwrap()
            .unwrap()
            .note("BR_INST_RETIRED:COND")
    };
    assert!(note_on("mtl_cmt").contains("MTL013"));
    assert_eq!(note_on("lnl_skt"), "");
}

#[test]
fn l3_misses_on_neoverse_are_those_of_the_system_cache() {
    let events = [
        ("l1d_cache_refill", 3),
        ("l3d_cache_refill", 0x2a),
        ("l3d_cache", 0x2b),
        ("ll_cache_miss_rd", 0x37),
    ];
    for part in [0xd0c, 0xd40, 0xd49, 0xd4f] {
        let server = Fake::arm(&[part], &events);
        assert_eq!(server.preset_encodings("PAPI_L3_DCM").unwrap(), [(8, 0x37)]);
        assert_eq!(server.preset_encodings("PAPI_L3_TCH"), None);
    }
    let without = Fake::arm(&[0xd4f], &events[..3]);
    assert!(without.preset_note("PAPI_L3_DCM").contains("includes hits"));
}

#[test]
fn apple_cores_count_their_own_events_outside_guests() {
    let m1 = Fake::apple_m1();
    assert_eq!(
        m1.preset_encodings("PAPI_TOT_INS").unwrap(),
        [(9, 0x8c), (8, 0x8c)]
    );
    assert_eq!(
        m1.preset_encodings("PAPI_TOT_CYC").unwrap(),
        [(9, 2), (8, 2)]
    );
    assert_eq!(m1.preset_encodings("PAPI_L1_DCM"), None);
    for name in ["cycles", "apple_icestorm_pmu/event=0x08/"] {
        assert!(
            m1.pmus.resolve(name).unwrap().kernel.exclude_guest,
            "{name}"
        );
    }
}

#[test]
fn generic_events_on_mixed_arm_cores_need_no_pmu_type_in_their_config() {
    let mixed = Fake::arm(&[0xd03, 0xd08], &REAL_ARM);
    assert_eq!(mixed.encodings("perf::CYCLES"), [(8, 0x11), (9, 0x11)]);
    assert_eq!(mixed.encodings("L1-dcache-load-misses"), [(8, 3), (9, 3)]);
    assert_eq!(mixed.encodings("armv8_pmuv3_1/instructions/"), [(9, 8)]);
}

#[test]
fn the_counts_of_events_need_no_listing_and_are_never_too_low() {
    let machines = [
        Fake::skylake(),
        Fake::intel(0x8f),
        Fake::amd(0x19, 0x11),
        Fake::intel(0x1a),
        Fake::arm(&[0xd4f], &REAL_ARM),
    ];
    for Fake { pmus: machine, .. } in &machines {
        let defined = (0..crate::components::preset::COUNT)
            .filter(|&index| !machine.preset(index).unwrap().is_empty());
        assert_eq!(machine.preset_count().unwrap(), defined.count());
        let listed = machine.list(Scope::Task).unwrap().len();
        assert!(listed > 0 && Some(listed) <= machine.listing_bound(Scope::Task).unwrap());
    }
}

#[test]
fn sysfs_tells_which_generic_events_to_list() {
    let fake = Fake::skylake().pmu("cpu", 4, &[("events/cpu-cycles", "event=0x3c")]);
    let has = |fake: &Fake, name| {
        fake.pmus
            .has_counter_for(&fake.pmus.resolve(name).unwrap().kernel.parts[0])
    };
    assert_eq!(has(&fake, "cycles"), Ok(true));
    assert_eq!(has(&fake, "stalled-cycles-backend"), Ok(false));
    assert_eq!(
        has(&Fake::x86_without_pmu("GenuineIntel", 6, 0x55), "cycles"),
        Ok(false)
    );
}

#[test]
fn an_unknown_cpu_keeps_the_generic_events() {
    let unknown = Fake::intel(0x5c);
    assert_eq!(unknown.preset_encodings("PAPI_TOT_INS").unwrap(), [(0, 1)]);
    assert_eq!(unknown.preset_encodings("PAPI_FP_OPS"), None);
}

#[test]
fn case_and_surrounding_blanks_never_matter() {
    let (fake, mut random) = (Fake::skylake(), fastrand::Rng::with_seed(3));
    let names = fake.pmus.names(Scope::Task).unwrap();
    let variants = names
        .iter()
        .take(100)
        .flat_map(|name| fake.pmus.unit_mask_names(name).unwrap());
    let mut compared = 0;
    for name in variants.chain(names.iter().take(100).cloned()) {
        let mut flip = |c: char| {
            if random.bool() {
                c.to_ascii_lowercase()
            } else {
                c.to_ascii_uppercase()
            }
        };
        let typed = format!(" {}\t\r", name.chars().map(&mut flip).collect::<String>());
        if let Ok(Ok(event)) = fake.pmus.in_any_source(&name) {
            assert_eq!(
                fake.pmus.resolve(&typed).unwrap().kernel,
                event.kernel,
                "{typed}"
            );
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn any_text_is_refused_or_resolves_to_a_name_for_the_same_event() {
    const PIECES: [&str; 22] = [
        "cpu",
        "skx",
        "perf",
        "cycles",
        "r1c7",
        "event",
        "umask",
        "mem-stores",
        "u",
        "k",
        "1",
        "0x",
        "99999999999999999999",
        "/",
        ":",
        "::",
        ".",
        "..",
        "=",
        ",",
        " ",
        "é\0",
    ];
    let (fake, mut random) = (Fake::skylake(), fastrand::Rng::with_seed(5));
    let mut accepted = 0;
    for _ in 0..300 {
        let (start, end) = [("", ""), ("cpu/", "/"), ("cycles:", "")][random.usize(..3)];
        let middle: String = (0..random.usize(1..5))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        match fake.pmus.resolve(&format!("{start}{middle}{end}")) {
            Ok(event) => {
                assert_eq!(fake.pmus.resolve(&event.name).unwrap(), event);
                accepted += 1;
            }
            Err(error) => assert!(
                [PAPI_ENOEVNT, PAPI_EATTR].contains(&error.code()),
                "{error}"
            ),
        }
    }
    assert!(accepted > 5, "{accepted}");
}
