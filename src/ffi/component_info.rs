//! `PAPI_component_info_t`, filled so that callers of every release can read it.
//!
//! Each older layout has its numbers where the newer ones have the unused end of a string, so one block serves all.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int};
use std::mem::offset_of;

use super::pointers::fill;
use crate::abi::{
    PAPI_EDELAY_INIT, PAPI_MAX_STR_LEN, PAPI_component_info_t as Info, component_flags as flags,
};
use crate::components;
use crate::error::Fault;
use crate::events::component_info::{self, ComponentInfo};
use crate::library;
use crate::library::version::{self, Version};
use crate::sys::lock::Lock;
use crate::sys::root::Root;
use crate::sys::signal::overflow_signal;

/// The offsets of the fields that moved. `CmpIdx` is followed by ten more numbers.
struct OldLayout {
    disabled: usize,
    initialized: Option<usize>,
    numbers: usize,
    pmu_names: (usize, usize),
    flags: usize,
}

const UNTIL_6_0: OldLayout = OldLayout {
    disabled: 640,
    initialized: None,
    numbers: 644,
    pmu_names: (688, 40),
    flags: 1040,
};
const UNTIL_7_1: OldLayout = OldLayout {
    disabled: 1536,
    initialized: Some(1540),
    numbers: 1544,
    pmu_names: (1592, 80),
    flags: 2264,
};
/// Where 5.2 and 5.3 have the flags, and their successors a PMU's name.
const FLAGS_UNTIL_5_3: usize = 720;

type Block = [u64; size_of::<Info>() / size_of::<u64>()];

struct Published {
    /// Callers keep pointers to these, so they are never freed or moved.
    blocks: BTreeMap<usize, Box<Block>>,
    names: BTreeMap<String, CString>,
}

static PUBLISHED: Lock<Published> = Lock::new(Published {
    blocks: BTreeMap::new(),
    names: BTreeMap::new(),
});

static DEFERRED: Fault = Fault::new(
    PAPI_EDELAY_INIT,
    c"Not started yet. Naming or listing one of its events starts it.",
);

/// Programs start a deferred component by listing its events, and then look at the block that they got before.
pub fn refresh_if_deferred(index: usize) {
    let disabled = |block: &Block| {
        // SAFETY: the block has the structure's size and alignment, and holds a value of it.
        unsafe { &*block.as_ptr().cast::<Info>() }.disabled
    };
    let published = PUBLISHED
        .lock()
        .blocks
        .get(&index)
        .map(|block| disabled(block));
    if published == Some(PAPI_EDELAY_INIT) {
        of(index);
    }
}

/// Brings a component's block up to date.
pub fn of(index: usize) -> *mut Info {
    let is_initialised = library::require_initialised().is_ok();
    // Programs from before PAPI 7 would take `PAPI_EDELAY_INIT` to mean that the component never works.
    let is_deferred = is_initialised
        && version::expected() >= Version(7, 0)
        && components::enabled(index).is_ok_and(|component| component.is_deferred());
    let mut described = component_info::describe(index, is_initialised && !is_deferred);
    if is_deferred {
        described.problem = Some((&DEFERRED).into());
    }
    let kernel = crate::machine::kernel_release(&Root::system());
    let mut fresh: Block = [0; size_of::<Info>() / size_of::<u64>()];
    // SAFETY: the block has the structure's size and alignment, and zeroes are a value of it.
    let info = unsafe { &mut *fresh.as_mut_ptr().cast::<Info>() };
    fill_current(info, index, &described, &kernel);
    info.initialized = (is_initialised && described.problem.is_none()).into();

    let Published { blocks, names } = &mut *PUBLISHED.lock();
    // The last entry stays NULL, in the oldest layout too, since callers look for that.
    for (place, name) in info
        .pmu_names
        .iter_mut()
        .zip(&described.capacity.pmu_names)
        .take(UNTIL_7_1.pmu_names.1 - 1)
    {
        let text = names
            .entry(name.clone())
            .or_insert_with(|| CString::new(name.as_str()).unwrap_or_default());
        *place = text.as_ptr().cast_mut();
    }
    overlay_older_layouts(info);
    let block = blocks.entry(index).or_insert_with(|| Box::new(fresh));
    // Other threads may be reading it, so only what changed is written.
    block
        .iter_mut()
        .zip(fresh)
        .filter(|(old, new)| **old != *new)
        .for_each(|(old, new)| *old = new);
    block.as_mut_ptr().cast()
}

fn fill_current(info: &mut Info, index: usize, described: &ComponentInfo, kernel: &str) {
    let (descriptor, capacity) = (described.descriptor, &described.capacity);
    fill(&mut info.name, descriptor.name);
    fill(&mut info.short_name, descriptor.short_name);
    fill(&mut info.description, descriptor.description);
    fill(&mut info.version, env!("CARGO_PKG_VERSION"));
    fill(&mut info.support_version, env!("CARGO_PKG_NAME"));
    fill(&mut info.kernel_version, kernel);
    if let Some(problem) = &described.problem {
        fill(&mut info.disabled_reason, &problem.to_string());
        info.disabled = problem.code();
    }
    info.CmpIdx = index as c_int;
    info.num_cntrs = capacity.counters as c_int;
    info.num_mpx_cntrs = described.multiplex_limit as c_int;
    info.num_preset_events = capacity.presets as c_int;
    info.num_native_events = capacity.natives as c_int;
    info.default_domain = described.defaults.domain;
    info.available_domains = described.domains;
    info.default_granularity = described.defaults.granularity;
    info.available_granularities = descriptor.granularities;
    info.hardware_intr_sig = overflow_signal();
    let flags = [
        (flags::HARDWARE_INTR, described.signals_overflow),
        (
            flags::KERNEL_MULTIPLEX | flags::CNTR_UMASKS,
            described.multiplexes,
        ),
        (flags::FAST_COUNTER_READ, capacity.reads_from_user_space),
        (flags::FAST_REAL_TIMER, true),
        // Attaching needs no ptrace, but programs continue the child that they stopped only if told that it does.
        (
            flags::ATTACH | flags::ATTACH_MUST_PTRACE | flags::INHERIT,
            descriptor.follows_tasks,
        ),
        (flags::CPU, descriptor.follows_cpus),
    ];
    info.flags = flags
        .iter()
        .filter(|(_, set)| *set)
        .map(|(bits, _)| bits)
        .sum();
}

fn overlay_older_layouts(info: &mut Info) {
    // The oldest layouts need the end of the reason, so only callers known to be newer get a long one.
    let reason_is_long =
        info.disabled_reason[PAPI_MAX_STR_LEN - 1] != 0 && version::all_at_least(Version(7, 0));
    if !reason_is_long {
        info.disabled_reason[PAPI_MAX_STR_LEN - 1..].fill(0);
    }
    // SAFETY: the structure lies in a block of words, so all its bytes are initialised.
    let bytes = unsafe {
        std::slice::from_raw_parts_mut(std::ptr::from_mut(info).cast::<u8>(), size_of::<Info>())
    };
    let mut copy =
        |from: usize, to: usize, length: usize| bytes.copy_within(from..from + length, to);
    let number = size_of::<c_int>();
    for layout in [&UNTIL_7_1]
        .into_iter()
        .chain((!reason_is_long).then_some(&UNTIL_6_0))
    {
        copy(offset_of!(Info, disabled), layout.disabled, number);
        layout
            .initialized
            .into_iter()
            .for_each(|to| copy(offset_of!(Info, initialized), to, number));
        copy(offset_of!(Info, CmpIdx), layout.numbers, 11 * number);
        copy(
            offset_of!(Info, pmu_names),
            layout.pmu_names.0,
            (layout.pmu_names.1 - 1) * size_of::<*mut c_char>(),
        );
        copy(offset_of!(Info, flags), layout.flags, number);
    }
    if version::expected() < Version(5, 4) {
        copy(offset_of!(Info, flags), FLAGS_UNTIL_5_3, number);
    }
}
