//! What a native event name stands for, in the kernel's terms.

use std::collections::BTreeSet;

/// The part of a `perf_event_attr` that selects an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub pmu_type: u32,
    pub config: u64,
    pub config1: u64,
    pub config2: u64,
}

impl Encoding {
    pub fn of_configs(pmu_type: u32, [config, config1, config2]: [u64; 3]) -> Self {
        Self {
            pmu_type,
            config,
            config1,
            config2,
        }
    }
}

/// The kind of PMU that counts an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// A core PMU, which has few counters. `core` tells apart the PMUs of a hybrid CPU, and is 0 elsewhere.
    Core { core: u8, user_readable: bool },
    /// The kernel's software events and tracepoints.
    Software,
    /// Another PMU that follows a task, such as `msr`. It may be unable to tell user from kernel mode.
    Auxiliary,
    /// A PMU that counts for a CPU or a socket.
    Uncore,
}

/// One counter to open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub encoding: Encoding,
    pub class: Class,
}

/// The privilege levels at which an event counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Levels {
    pub user: bool,
    pub kernel: bool,
    pub hypervisor: bool,
}

/// Equal values count the same thing, so they can share a counter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KernelEvent {
    /// The count is their sum: one part, or one for each core PMU of a hybrid CPU.
    pub parts: Vec<Part>,
    /// Levels that the name asks for. Without them the event set's domain decides.
    pub levels: Option<Levels>,
    /// The event happens only inside the kernel, so it would read zero in the user domain.
    pub kernel_only: bool,
    /// The CPUs to count on and sum: `:cpu=`, or an uncore PMU's mask. Empty follows the event set's target.
    pub cpus: Vec<u32>,
    /// Empty, or each part's own CPU mask, where the boxes that are summed sit on different sockets.
    pub part_cpus: Vec<Vec<u32>>,
    pub exclude_host: bool,
    pub exclude_guest: bool,
    /// The levels that a name such as `EVENT:k=1` leaves to the domain. For them, `levels` holds
    /// the default domain's choice; [`KernelEvent::levels_in`] is right in every domain.
    pub left_to_domain: Option<Levels>,
    /// From `:freq=`: an overflow comes this often in a second of CPU time, whatever its threshold. 0 without it.
    pub frequency: u64,
}

impl KernelEvent {
    /// Takes each part's CPU mask. AMD's and NVIDIA's boxes each belong to one socket, while Intel's have a CPU of every
    /// socket in their mask.
    pub fn count_on_masks(&mut self, masks: Vec<Vec<u32>>) {
        self.cpus = Vec::from_iter(BTreeSet::from_iter(masks.concat()));
        if masks.iter().any(|mask| *mask != masks[0]) {
            self.part_cpus = masks;
        }
    }

    /// Whether `parts[part]` is to be opened on this one of the event's CPUs.
    pub fn part_counts_on(&self, part: usize, cpu: i32) -> bool {
        (self.part_cpus.get(part)).is_none_or(|mask| mask.contains(&(cpu as u32)))
    }

    /// The levels to count at in an event set whose domain is `domain`.
    pub fn levels_in(&self, domain: Levels) -> Levels {
        match (self.levels, self.left_to_domain) {
            (None, _) => domain,
            (Some(named), None) => named,
            (Some(named), Some(left)) => {
                let pick =
                    |level: fn(Levels) -> bool| level(if level(left) { domain } else { named });
                Levels {
                    user: pick(|levels| levels.user),
                    kernel: pick(|levels| levels.kernel),
                    hypervisor: pick(|levels| levels.hypervisor),
                }
            }
        }
    }
}

/// A resolved native event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NativeEvent {
    /// The spelling that listings show. Resolving it again gives the same event.
    pub name: String,
    pub description: String,
    /// Why the count may be off, such as an erratum.
    pub note: String,
    pub units: String,
    /// What sysfs says one count is worth in `units`.
    pub scale: Option<f64>,
    pub kernel: KernelEvent,
}
