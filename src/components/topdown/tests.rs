//! Each core's formulas, on counts whose shares follow from the vendor's own formulas. Events go by their encodings.

use super::{EVENTS, Recipes};
use crate::components::perf::resolver::fixtures::{ATOM_TYPE, Fake};
use crate::formula::is_approximate;

const NONE: f64 = -1.0;

/// The twelve shares in upstream's order, and [`NONE`] for those that the core lacks.
fn shares(fake: &Fake, count: impl Fn(u32, u64) -> Option<f64>) -> Vec<f64> {
    let recipes = Recipes::of(&fake.pmus).unwrap();
    let count_of = |term: &String| {
        let encoding = fake.pmus.resolve(term).unwrap().kernel.parts[0].encoding;
        count(encoding.pmu_type, encoding.config)
            .unwrap_or_else(|| panic!("{term} is {encoding:x?}"))
    };
    let share = |(_, metric): &(&str, &str)| {
        let (_, definition) = recipes.definition(&fake.pmus, metric).ok()?;
        let counts = Vec::from_iter(definition.terms.iter().map(count_of));
        Some((definition.formula.evaluate_checked(&counts).unwrap() * 1e6).round() / 1e6)
    };
    EVENTS
        .iter()
        .map(|event| share(event).unwrap_or(NONE))
        .collect()
}

fn of_counts(fake: &Fake, counts: &[(u64, u32)]) -> Vec<f64> {
    shares(fake, |_, config| {
        Some(counts.iter().find(|own| own.0 == config)?.1.into())
    })
}

const REGISTER: [(u64, u32); 9] = [
    (0x0400, 1000),
    (0x8000, 400),
    (0x8100, 100),
    (0x8200, 200),
    (0x8300, 300),
    (0x8400, 50),
    (0x8500, 80),
    (0x8600, 150),
    (0x8700, 210),
];
const BOTH_LEVELS: [f64; 12] = [40., 10., 20., 30., 5., 8., 15., 21., 35., 2., 5., 9.];

#[test]
fn the_register_gives_one_level_on_ice_lake_and_two_from_golden_cove_on() {
    let ice_lake = of_counts(&Fake::intel(0x6a).with_register("cpu", 4), &REGISTER);
    assert_eq!(
        (&ice_lake[..4], &ice_lake[4..]),
        (&BOTH_LEVELS[..4], &[NONE; 8][..])
    );
    for model in [0x8f, 0xcf, 0xad] {
        assert_eq!(
            of_counts(&Fake::intel(model).with_register("cpu", 8), &REGISTER),
            BOTH_LEVELS
        );
    }
}

#[test]
fn a_guest_without_the_register_uses_plain_events() {
    let counts = [
        (0x01a4, 1000),
        (0x02c2, 400),
        (0x019c, 200),
        (0x02a4, 300),
        (0x01c2, 50),
        (0x08a4, 80),
        (0x600_019c, 25),
        (0x10a4, 210),
    ];
    assert_eq!(of_counts(&Fake::intel(0x8f), &counts), BOTH_LEVELS);
    assert_eq!(
        of_counts(&Fake::intel(0x6a), &counts)[..4],
        BOTH_LEVELS[..4]
    );
}

#[test]
fn skylake_has_four_slots_in_a_cycle_and_shares_them_with_its_other_thread() {
    let counts = [
        (0x003c, 1000),
        (0x02c2, 1600),
        (0x019c, 800),
        (0x010e, 1900),
        (0x010d, 25),
        (0x00c5, 8),
        (0x104_01c3, 2),
        (0x400_019c, 150),
        (0x023c, 0),
        (0x013c, 40),
    ];
    let alone = [40., 10., 20., 30., NONE, 8., 15., NONE, NONE, 2., 5., NONE];
    assert_eq!(of_counts(&Fake::skylake(), &counts), alone);
    let shared = Fake::skylake().file("sys/devices/system/cpu/smt/active", "1");
    assert_eq!(of_counts(&shared, &counts)[0], 80.0);
    let recipes = Recipes::of(&shared.pmus).unwrap();
    let (_, retiring) = recipes.definition(&shared.pmus, "Retiring").unwrap();
    assert!(is_approximate(&retiring.note));
}

#[test]
fn each_small_core_has_its_width_and_its_events() {
    // The model, its slots in a cycle, and the events for retiring, bad speculation, front end and back end.
    for (model, width, [retiring, bad, front, back]) in [
        (0xbe, 5, [0x00c2, 0x0073, 0x0071, 0x0074]),
        (0xaf, 6, [0x0072, 0x0073, 0x0071, 0x0074]),
        (0xdd, 8, [0x02c2, 0x0073, 0x019c, 0x02a4]),
    ] {
        let counts = [
            (0x003c, 100),
            (retiring, 40 * width),
            (bad, 10 * width),
            (front, 20 * width),
            (back, 30 * width),
            (0x0473, 8 * width),
            (0x7271, 15 * width),
        ];
        assert_eq!(
            of_counts(&Fake::intel(model), &counts)[..4],
            BOTH_LEVELS[..4],
            "{model:#x}"
        );
    }
}

#[test]
fn a_hybrid_cpu_weighs_each_kind_of_core_by_its_slots() {
    let small = [
        (0x003c, 600),
        (0x00c2, 0),
        (0x0071, 600),
        (0x0074, 2400),
        (0x0473, 0),
        (0x7271, 250),
    ];
    let found = shares(
        &Fake::alder_lake().with_register("cpu_core", 8),
        |pmu_type, config| {
            let counts: &[(u64, u32)] = if pmu_type == ATOM_TYPE {
                &small
            } else {
                &REGISTER
            };
            Some(counts.iter().find(|own| own.0 == config)?.1.into())
        },
    );
    assert_eq!(found[..4], [10., 2.5, 20., 67.5]);
    assert_eq!(
        found[7], 21.0,
        "the small cores have no share for memory, so it is the large cores'"
    );
}

#[test]
fn zen_4_and_5_have_both_levels_and_zen_3_has_none() {
    for (family, model, width, restarts) in [(0x19, 0x11, 6, 0x0096), (0x1a, 0x02, 8, 0x019f)] {
        let counts = [
            (0x76, 100),
            (0xc1, 40 * width),
            (0x07aa, 50 * width),
            (0x1_0000_01a0, 20 * width),
            (0x1_0000_1ea0, 30 * width),
            (0x1_0000_00c2, 5 * width),
            (0xc3, 8),
            (restarts, 2),
            (0x1_0000_01a0 | u64::from(width) << 24, 15),
            (0xa2d6, 7),
            (0x02d6, 10),
        ];
        assert_eq!(
            of_counts(&Fake::amd(family, model), &counts),
            BOTH_LEVELS,
            "{family:#x}"
        );
    }
    assert_eq!(of_counts(&Fake::amd(0x19, 0x01), &[]), [NONE; 12]);
}

fn neoverse(part: u32) -> Fake {
    let events = [
        ("l1d_cache_refill", 3),
        ("br_mis_pred", 0x10),
        ("cpu_cycles", 0x11),
        ("stall_frontend", 0x23),
        ("stall_backend", 0x24),
        ("op_retired", 0x3a),
        ("op_spec", 0x3b),
        ("stall_slot_backend", 0x3d),
        ("stall_slot_frontend", 0x3e),
        ("stall_slot", 0x3f),
    ];
    Fake::arm(&[part], &events)
}

#[test]
fn neoverse_gives_the_slots_of_a_flush_to_bad_speculation() {
    // Of 100 cycles, half are stalled and one is a mispredicted branch. Two are flushes.
    for (part, width, expected) in [
        (0xd40, 8, [40., 14., 16., 30.]),
        (0xd49, 5, [40., 14., 19., 27.]),
        (0xd4f, 8, [40., 14., 19., 27.]),
        (0xd8e, 5, [40., 12., 18., 30.]),
        (0xd84, 10, [40., 12., 18., 30.]),
    ] {
        let counts = [
            (0x11, 100),
            (0x3a, 8),
            (0x3b, 10),
            (0x3f, 50 * width),
            (0x3e, 20 * width),
            (0x3d, 30 * width),
            (0x10, 1),
            (0x8162, 2),
            (0x8164, 1),
            (0x24, 2),
        ];
        assert_eq!(
            of_counts(&neoverse(part), &counts)[..4],
            expected,
            "{part:#x}"
        );
    }
}

#[test]
fn early_n2_cores_stall_one_slot_too_many_and_n1_has_only_cycles() {
    let counts = [
        (0x11, 100),
        (0x3a, 8),
        (0x3b, 10),
        (0x3f, 350),
        (0x3e, 200),
        (0x3d, 150),
        (0x10, 1),
        (0x23, 20),
        (0x24, 30),
    ];
    let revised = |midr| {
        neoverse(0xd49).file(
            "sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
            midr,
        )
    };
    assert_eq!(
        of_counts(&revised("0x00000000410fd492"), &counts)[..4],
        [40., 14., 19., 27.]
    );
    assert_eq!(of_counts(&revised("0x00000000410fd493"), &counts)[2], 39.0);
    assert_eq!(
        of_counts(&neoverse(0xd0c), &counts)[..4],
        [NONE, NONE, 20., 30.]
    );
}
