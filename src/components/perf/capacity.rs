//! What this machine and user can count, and what fits on a core's counters at once.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::diagnosis::{self, Attempt};
use super::encoding::Class;
use super::places::Inherit;
use super::plan::{Spec, user_reads_allowed};
use super::resolver::{Pmus, Scope};
use crate::abi::PAPI_EPERM;
use crate::error::{Error, Result};
use crate::machine::{clock, files};
use crate::sys::arch;
use crate::sys::lock::Lock;
use crate::sys::perf::{Counter, Place, UserPage};

/// More than any core PMU has.
const MOST_COUNTERS: usize = 40;

/// The page of a disabled hardware event, which keeps that event in being without a descriptor or a counter.
///
/// When a machine's first hardware event is opened, Intel's driver allocates buffers for every CPU, and it frees them
/// after the last. A program that queries many events would pay for that each time.
static RESERVATION: Lock<Option<UserPage>> = Lock::new(None);

/// Opens an event that counts nothing, so that only permission can be lacking.
fn try_dummy(pmus: &Pmus, place: Place, kernel: bool) -> Result<()> {
    let mut spec = Spec::dummy();
    spec.levels.kernel = kernel;
    let mut attributes = spec.attributes(Inherit::No);
    attributes.set_disabled(1);
    let attempt = Attempt {
        spec,
        place,
        inherit: Inherit::No,
    };
    Counter::probe(&attributes, place).map_err(|cause| diagnosis::explain(pmus, &cause, &attempt))
}

pub fn may_count_kernel() -> bool {
    !try_dummy(Pmus::host(), Place::CALLER, true).is_err_and(|error| error.code() == PAPI_EPERM)
}

pub fn check_permitted(pmus: &Pmus, scope: Scope) -> Result<()> {
    let place = match scope {
        Scope::Task => Place::CALLER,
        Scope::Uncore => Place {
            task: -1,
            cpu: crate::sys::thread::current_cpu() as i32,
        },
    };
    try_dummy(pmus, place, false)
}

/// One of the kernel's generic events, on one kind of core.
pub fn generic_event(pmus: &Pmus, name: &str, kind: u8) -> Option<Spec> {
    let event = pmus.resolve(name).ok()?.kernel;
    let mut parts = event.parts.into_iter();
    let part = parts.find(|part| matches!(part.class, Class::Core { core, .. } if core == kind))?;
    let mut spec = Spec::in_user_mode(part);
    spec.exclude_guest = event.exclude_guest;
    Some(spec)
}

/// A disabled group on the calling thread, for the kernel to check against an idle PMU.
#[derive(Default)]
struct TrialGroup(Vec<Counter>);

impl TrialGroup {
    /// Returns whether the event fits beside those before it.
    fn add(&mut self, spec: Spec) -> io::Result<bool> {
        let mut attributes = Spec {
            period: 0,
            user_read: false,
            ..spec
        }
        .attributes(Inherit::No);
        if self.0.is_empty() {
            attributes.set_disabled(1);
            attributes.set_pinned(1);
            // Arm's driver leaves a disabled leader out of its check, unless it has this flag.
            attributes.set_enable_on_exec(1);
        }
        match Counter::open(&attributes, Place::CALLER, self.0.first()) {
            Ok(counter) => self.0.push(counter),
            Err(cause)
                if matches!(
                    cause.raw_os_error(),
                    Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM)
                ) =>
            {
                return Err(cause);
            }
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Cycles, reference cycles, which have a counter of their own on Intel, and instructions on all the others.
    fn fullest(pmus: &Pmus, kind: u8) -> io::Result<Self> {
        let mut group = Self::default();
        for (name, copies) in [
            ("perf::CYCLES", 1),
            ("perf::REF-CYCLES", 1),
            ("perf::INSTRUCTIONS", MOST_COUNTERS),
        ] {
            for spec in generic_event(pmus, name, kind)
                .into_iter()
                .cycle()
                .take(copies)
            {
                if !group.add(spec)? {
                    break;
                }
            }
        }
        Ok(group)
    }

    /// Whether it gets its counters now.
    fn runs(&self) -> bool {
        self.0.first().is_none_or(|leader| {
            let _ = (leader.enable(), leader.disable());
            leader.read_with_times() != Ok(None)
        })
    }
}

fn has_nmi_watchdog(pmus: &Pmus) -> bool {
    files::number::<u32>(pmus.root(), "proc/sys/kernel/nmi_watchdog")
        .is_ok_and(|setting| setting > Some(0))
}

fn kinds_of_core(pmus: &Pmus) -> impl Iterator<Item = u8> {
    0..pmus.core_pmus().map_or(0, <[_]>::len).max(1) as u8
}

/// Some kernels' watchdogs need no counter, and `nohz_full` CPUs have none.
fn watchdog_holds_a_counter(pmus: &Pmus) -> bool {
    kinds_of_core(pmus).any(|kind| TrialGroup::fullest(pmus, kind).is_ok_and(|group| !group.runs()))
}

/// Whether counters of one kind of core fit together beside the NMI watchdog, found without running them.
///
/// `were_opened_as_group`: the kernel has taken them as one group already, which on x86 leaves only the watchdog.
pub fn fit(pmus: &Pmus, specs: &[Spec], were_opened_as_group: bool) -> bool {
    let Some(Class::Core { core: kind, .. }) = specs.first().map(|spec| spec.part.class) else {
        return true;
    };
    let has_watchdog = has_nmi_watchdog(pmus);
    let is_x86 = pmus
        .core_pmus()
        .is_ok_and(|cores| cores.iter().all(|core| core.is_x86()));
    if specs.len() == 1 || (were_opened_as_group && is_x86 && !has_watchdog) {
        return true;
    }
    let mut group = TrialGroup::default();
    // A lack of descriptors says nothing about the counters.
    let mut add = |spec| group.add(spec).unwrap_or(true);
    let watchdog = has_watchdog
        .then(|| generic_event(pmus, "perf::CYCLES", kind))
        .flatten();
    specs.iter().all(|&spec| add(spec))
        && (watchdog.is_none_or(add) || !watchdog_holds_a_counter(pmus))
}

/// The most hardware events that count at once, on every kind of core.
pub fn hardware_counters(pmus: &Pmus) -> Result<usize> {
    let is_described = !pmus.core_pmus()?.is_empty() && files::is_live(pmus.root());
    if let Some(count) = is_described.then(arch::hardware_counters).flatten() {
        return Ok(count.saturating_sub(has_nmi_watchdog(pmus).into()));
    }
    let mut count = usize::MAX;
    for kind in kinds_of_core(pmus) {
        let group = TrialGroup::fullest(pmus, kind)
            .map_err(|cause| Error::system("open a counter", &cause))?;
        count = count.min(group.0.len());
    }
    Ok(count - usize::from(count > 0 && has_nmi_watchdog(pmus) && watchdog_holds_a_counter(pmus)))
}

/// Holds [`RESERVATION`] until [`release_pmu`]. Returns whether its page allows reads from user space.
fn reserve_pmu(pmus: &Pmus) -> bool {
    let held = RESERVATION.lock().clone().filter(UserPage::is_mapped);
    let page = held.or_else(|| {
        let spec = Spec {
            user_read: true,
            ..generic_event(pmus, "perf::INSTRUCTIONS", 0)?
        };
        let mut attributes = spec.attributes(Inherit::No);
        attributes.set_disabled(1);
        let page = Counter::open(&attributes, Place::CALLER, None)
            .ok()?
            .page()?;
        page.time_stamp_mhz()
            .into_iter()
            .for_each(clock::learn_time_stamp_mhz);
        *RESERVATION.lock() = Some(page.clone());
        Some(page)
    });
    page.is_some_and(|page| page.allows_reads())
}

/// A program that opens hardware counters only once has no use for the reservation.
pub fn reserve_pmu_from_second_use(pmus: &Pmus) {
    static WAS_USED: AtomicBool = AtomicBool::new(false);
    if WAS_USED.swap(true, Relaxed) {
        reserve_pmu(pmus);
    }
}

pub fn release_pmu() {
    let held = RESERVATION
        .lock_patiently()
        .and_then(|mut held| held.take());
    drop(held);
}

/// Whether this thread's hardware counters are read without a system call.
pub fn reads_from_user_space() -> bool {
    let pmus = Pmus::host();
    // Arm's driver sets the page's flag whatever this setting is.
    let is_forbidden = || {
        arch::USER_READ_CONFIG1 != 0
            && files::number::<u32>(pmus.root(), "proc/sys/kernel/perf_user_access") == Ok(Some(0))
    };
    user_reads_allowed() && reserve_pmu(pmus) && !is_forbidden()
}
