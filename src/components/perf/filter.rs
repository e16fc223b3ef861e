//! Finding the events that a hypervisor filters out.
//!
//! KVM lets an x86 guest open an event that the host forbids, and never programs the counter, which then reads 0.

use std::hint::black_box;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::encoding::{Class, Encoding, Part};
use super::places::Inherit;
use super::plan::Spec;
use super::resolver::Pmus;
use crate::error::{Error, Result};
use crate::machine::{files, hypervisor};
use crate::sys::environment::Feature;
use crate::sys::lock::Lock;
use crate::sys::perf::{Counter, PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE, Place};

const EDGE: u64 = 1 << 18;
const INVERT: u64 = 1 << 23;
const COUNTER_MASK: u64 = 0xff << 24;

/// The kernel's generic events that the probe's loop need not cause, by their `config` and their name in sysfs.
const RARE_GENERIC: [(u64, &str); 5] = [
    (2, "cache-references"),
    (3, "cache-misses"),
    (5, "branch-misses"),
    (7, "stalled-cycles-frontend"),
    (8, "stalled-cycles-backend"),
];

static CHECKS: Feature = Feature::new("PAPIX_CHECK_FILTER");
static KNOWN_TO_COUNT: Lock<FxHashSet<Encoding>> = Lock::new(FxHashSet::with_hasher(FxBuildHasher));

fn may_be_filtered(pmus: &Pmus, part: Part) -> bool {
    matches!(part.class, Class::Core { .. })
        && pmus
            .core_pmus()
            .is_ok_and(|cores| cores.iter().any(|core| core.is_x86()))
        && files::is_live(pmus.root())
        && hypervisor(pmus.root()).is_some()
}

/// The caveat of an event that [`check`] cannot decide on: the kernel keeps a generic cache event's encoding to itself.
pub fn note(pmus: &Pmus, parts: &[Part]) -> &'static str {
    let is_undecidable =
        |&part: &Part| part.encoding.pmu_type == PERF_TYPE_HW_CACHE && may_be_filtered(pmus, part);
    if parts.iter().any(is_undecidable) {
        "In a virtual machine it reads 0 if the host filters it out, and that cannot be detected."
    } else {
        ""
    }
}

/// Refuses an event whose counter never moves.
pub fn check(pmus: &Pmus, part: Part) -> Result<()> {
    if KNOWN_TO_COUNT.lock().contains(&part.encoding) {
        return Ok(());
    }
    let counts = match CHECKS.is_on() && may_be_filtered(pmus, part) {
        true => ever_counts(pmus, part),
        false => Some(true),
    };
    match counts {
        Some(false) => Err(Error::no_event(
            "The host of this virtual machine filters it out, so it would read 0. Choose a kind of VM with the full PMU, \
             or get emulated counts with `papi run --emulate -- PROGRAM`. PAPIX_CHECK_FILTER=0 skips this check.",
        )),
        Some(true) => {
            KNOWN_TO_COUNT.lock().insert(part.encoding);
            Ok(())
        }
        None => Ok(()),
    }
}

/// In each cycle an event either occurs or does not. So of the event and its inverse, which a filter does not tell
/// apart, at least one counts. `None` if that could not be tried.
fn ever_counts(pmus: &Pmus, part: Part) -> Option<bool> {
    if count_of_a_loop(part)? > 0 {
        return Some(true);
    }
    let Encoding {
        pmu_type, config, ..
    } = part.encoding;
    let raw = match pmu_type {
        PERF_TYPE_HW_CACHE => return None,
        PERF_TYPE_HARDWARE => {
            let Some((_, name)) = RARE_GENERIC.iter().find(|row| row.0 == config & 0xff) else {
                return Some(false);
            };
            let mut parts = pmus.resolve(&format!("cpu/{name}/")).ok()?.kernel.parts;
            parts.pop()?
        }
        _ => part,
    };
    let cycles_with_it =
        raw.encoding.config & !(EDGE | INVERT | COUNTER_MASK) | 1 << COUNTER_MASK.trailing_zeros();
    for config in [cycles_with_it | INVERT, cycles_with_it] {
        let encoding = Encoding {
            config,
            ..raw.encoding
        };
        if count_of_a_loop(Part { encoding, ..raw })? > 0 {
            return Some(true);
        }
    }
    Some(false)
}

/// `None` if the event could not be opened, or got no counter.
fn count_of_a_loop(part: Part) -> Option<u64> {
    let counter = Counter::open(
        &Spec::in_user_mode(part).timed_attributes(Inherit::No),
        Place::CALLER,
        None,
    )
    .ok()?;
    (0..1000).for_each(|turn| _ = black_box(turn));
    let [count, _, running] = counter.read_with_times().ok()??;
    (running > 0).then_some(count)
}
