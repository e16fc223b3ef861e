//! What is asked of a kernel with other PMUs, and what comes of its refusals.

use std::ffi::c_int;
use std::ops::Range;

use super::open::Opener;
use super::resolver::fixtures::{ATOM_TYPE, Fake};
use super::{CORE, KernelCounters, capacity};
use crate::abi::{PAPI_ECLOST, PAPI_ECNFLCT, PAPI_ENOEVNT, PAPI_ENOSUPP, PAPI_EPERM, PAPI_ESYS};
use crate::components::{Component, Counters, Native, Request, Settings};
use crate::error::{Error, Result};
use crate::sys::perf::fake::{self, Opened};

fn open_multiplexed(
    fake: &Fake,
    names: &[&str],
    multiplex_groups: &[Range<usize>],
) -> Result<KernelCounters> {
    let pmus = &fake.pmus;
    let native = |name: &&str| {
        Native::new(
            (*name).to_owned(),
            String::new(),
            pmus.resolve(name).unwrap().kernel,
        )
    };
    let natives: Vec<_> = names.iter().map(native).collect();
    let request = &Request {
        natives: &natives.iter().collect::<Vec<_>>(),
        settings: &Settings::of(CORE.descriptor()),
        multiplex_groups,
        periods: &[],
        may_probe: true,
        is_for_c: true,
    };
    Opener { pmus, request }.open()
}

fn open(fake: &Fake, names: &[&str]) -> Result<KernelCounters> {
    open_multiplexed(fake, names, &[])
}

fn assert_refused(outcome: Result<KernelCounters>, code: c_int, because: &str) {
    let error: Error = outcome.err().expect("it was opened");
    assert_eq!(error.code(), code, "{error}");
    assert!(error.to_string().contains(because), "{error}");
}

/// A PMU whose groups hold this many events.
fn limit_groups_to(counters: usize) {
    fake::refuse(move |request, earlier| {
        let siblings = earlier
            .iter()
            .filter(|other| other.leader == request.leader);
        (request.leader.is_some() && siblings.count() + 2 > counters).then_some(libc::EINVAL)
    });
}

#[test]
fn a_plain_set_is_one_pinned_group_in_user_mode() {
    fake::install();
    open(&Fake::skylake(), &["r01c7", "page-faults", "cycles:k"]).unwrap();
    let asked = |open: &Opened| {
        let attributes = open.attributes;
        let flags = [
            attributes.pinned(),
            attributes.disabled(),
            attributes.exclude_user(),
            attributes.exclude_kernel(),
        ];
        (attributes.type_, attributes.config, open.leader, flags)
    };
    assert_eq!(
        fake::opened().iter().map(asked).collect::<Vec<_>>(),
        [
            (4, 0x01c7, None, [1, 1, 0, 1]),
            (1, 2, Some(0), [0, 0, 0, 1]),
            (0, 0, Some(0), [0, 0, 1, 0])
        ]
    );
}

fn is_atom(leader: &Opened) -> bool {
    leader.attributes.config >> 32 == u64::from(ATOM_TYPE)
}

#[test]
fn a_hybrid_cpu_has_a_group_for_each_kind_of_core_and_their_sum_is_the_count() {
    fake::install();
    fake::answer_reads(|leader, _| {
        Ok(if is_atom(leader) {
            vec![2, 9, 9, 30, 400]
        } else {
            vec![2, 9, 9, 5, 60]
        })
    });
    let counters = open(&Fake::alder_lake(), &["instructions", "cycles"]).unwrap();
    let leaders: Vec<_> = fake::opened().iter().map(|open| open.leader).collect();
    assert_eq!(leaders, [None, Some(0), None, Some(2)]);
    let mut words = [0; 2];
    counters.read(&mut words).unwrap();
    assert_eq!(words, [35, 460]);
}

#[test]
fn time_on_the_other_kind_of_core_is_not_scaled_up() {
    fake::install();
    fake::answer_reads(|leader, _| {
        Ok(if is_atom(leader) {
            vec![1, 1000, 300, 7]
        } else {
            vec![1, 1000, 700, 20]
        })
    });
    let (hybrid, one_group) = (Fake::alder_lake(), &[const { 0..1 }; 1]);
    let mut words = [0; 3];
    open_multiplexed(&hybrid, &["instructions"], one_group)
        .unwrap()
        .read(&mut words)
        .unwrap();
    assert_eq!(words, [27, 1000, 1000]);
    // The clock's group is pinned, and its running time is the time on that kind of core.
    fake::answer_reads(|leader, _| {
        Ok(vec![
            1,
            1000,
            if leader.attributes.pinned() == 1 {
                300
            } else {
                150
            },
            7,
        ])
    });
    let mut words = [0; 3];
    let counters = open_multiplexed(&hybrid, &["cpu_atom/cycles/"], one_group).unwrap();
    counters.read(&mut words).unwrap();
    assert_eq!(words, [7, 300, 150]);
}

#[test]
fn a_cpu_of_a_hybrid_machine_gets_only_its_own_kinds_events() {
    fake::install();
    let fake = Fake::alder_lake();
    let atom = *fake
        .pmus
        .core_pmus()
        .unwrap()
        .iter()
        .find(|core| core.pmu_type == ATOM_TYPE)
        .unwrap()
        .cpus
        .first()
        .unwrap();
    let event = Native::new(
        String::new(),
        String::new(),
        fake.pmus.resolve("cycles").unwrap().kernel,
    );
    let settings = Settings {
        cpu: Some(atom),
        ..Settings::of(CORE.descriptor())
    };
    Opener {
        pmus: &fake.pmus,
        request: &Request::plain(&[&event], &settings),
    }
    .open()
    .unwrap();
    let asked = |open: &Opened| (open.place.cpu, is_atom(open));
    assert_eq!(
        Vec::from_iter(fake::opened().iter().map(asked)),
        [(atom as i32, true)]
    );
}

#[test]
fn a_conflict_names_the_events() {
    fake::install();
    limit_groups_to(2);
    assert_refused(
        open(&Fake::skylake(), &["r01c7", "r02c7", "r04c7"]),
        PAPI_ECNFLCT,
        "r04c7 does not fit beside r01c7, r02c7",
    );
}

#[test]
fn a_counter_that_the_watchdog_holds_is_not_offered() {
    fake::install();
    limit_groups_to(6);
    let counters = |watchdog| {
        let fake = Fake::skylake().file("proc/sys/kernel/nmi_watchdog", watchdog);
        capacity::hardware_counters(&fake.pmus).unwrap()
    };
    assert_eq!(counters("0"), 6);
    // A pinned group that does not get its counters reads as empty.
    fake::answer_reads(|leader, words| {
        Ok(if leader.members > 5 {
            Vec::new()
        } else {
            words.to_vec()
        })
    });
    assert_eq!(counters("1"), 5);
    assert_refused(
        open(&Fake::skylake(), &["cycles"; 6]),
        PAPI_ECNFLCT,
        "nmi_watchdog=0",
    );
}

#[test]
fn each_refusal_of_the_kernel_has_its_cause_and_remedy() {
    let strict = || Fake::skylake().file("proc/sys/kernel/perf_event_paranoid", "3");
    let filtered = || Fake::skylake().file("proc/self/status", "Seccomp:\t2");
    for (fake, errno, code, because) in [
        (strict(), libc::EACCES, PAPI_EPERM, "perf_event_paranoid=2"),
        (filtered(), libc::EPERM, PAPI_EPERM, "seccomp"),
        (filtered(), libc::ENOSYS, PAPI_EPERM, "seccomp"),
        (
            Fake::skylake(),
            libc::ENOSYS,
            PAPI_ENOSUPP,
            "CONFIG_PERF_EVENTS",
        ),
        (Fake::skylake(), libc::EMFILE, PAPI_ESYS, "ulimit -n"),
        (Fake::skylake(), libc::EBUSY, PAPI_ECNFLCT, "Another tool"),
        (
            Fake::skylake(),
            libc::ENOENT,
            PAPI_ENOEVNT,
            "cannot count it",
        ),
        (
            Fake::x86_without_pmu("GenuineIntel", 6, 0x55),
            libc::ENOENT,
            PAPI_ENOEVNT,
            "--emulate",
        ),
    ] {
        fake::install();
        fake::refuse(move |_, _| Some(errno));
        assert_refused(open(&fake, &["cycles"]), code, because);
    }
}

#[test]
fn a_read_of_the_wrong_shape_is_an_error_and_no_count() {
    fake::install();
    let counters = open(&Fake::skylake(), &["cycles", "instructions"]).unwrap();
    for (answer, code) in [
        (Ok(vec![2, 7]), PAPI_ECLOST),
        (Ok(vec![3, 7, 8]), PAPI_ECLOST),
        (Ok(vec![2, 7, 8, 9]), PAPI_ECLOST),
        (Err(libc::EBADF), PAPI_ECLOST),
        (Ok(vec![]), PAPI_ECNFLCT),
    ] {
        fake::answer_reads(move |_, _| answer.clone());
        assert_eq!(counters.read(&mut [0; 2]).unwrap_err().code, code);
    }
}
