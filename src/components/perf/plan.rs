//! From an event set's request to the kernel groups that serve it.

use std::collections::BTreeSet;

use perf_event_open_sys::bindings::PERF_TYPE_SOFTWARE;

use super::encoding::{Class, Encoding, KernelEvent, Levels, Part};
use super::places::{self, Inherit};
use super::resolver::Pmus;
use crate::abi::{
    PAPI_DOM_KERNEL, PAPI_DOM_SUPERVISOR, PAPI_DOM_USER, PAPI_EBUG, PAPI_ECOMBO, PAPI_ENOSUPP,
};
use crate::components::{Native, Request};
use crate::error::{Error, Result};
use crate::sys::arch::USER_READ_CONFIG1;
use crate::sys::environment::Feature;
use crate::sys::perf::{
    Attributes, DUMMY_EVENT, PERF_FORMAT_GROUP, PERF_FORMAT_TOTAL_TIME_ENABLED,
    PERF_FORMAT_TOTAL_TIME_RUNNING, Place, kernel_is_before_4_13,
};
use crate::sys::valgrind;

/// The word of a counter whose count nobody wants.
pub const NO_WORD: usize = usize::MAX;

const TIMES: u64 = (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING) as u64;

/// One counter's attributes, without its task, CPU or group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub part: Part,
    pub levels: Levels,
    pub exclude_host: bool,
    pub exclude_guest: bool,
    /// The sampling period, or 0.
    pub period: u64,
    /// `period` is a number of samples in a second.
    pub is_frequency: bool,
    pub user_read: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub spec: Spec,
    pub word: usize,
}

/// How a group gets its counters, and where its times go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// It has them all the time, or fails.
    Pinned,
    /// It takes turns. Its enabled time goes to `word`, and its running time to the next.
    Multiplexed {
        word: usize,
        /// False where another group gives that time.
        reports_enabled: bool,
    },
    /// It is pinned, so its running time is the task's time, or that on its kind of core. That goes to `words`, as the
    /// enabled time of events whose own would mislead.
    Clock { words: Vec<usize> },
}

#[derive(Clone, Debug)]
pub struct GroupPlan {
    pub place: Place,
    /// The PMU that the group is confined to. The kernel refuses a group that spans two.
    pmu: Option<Pmu>,
    pub schedule: Schedule,
    pub members: Vec<Member>,
    /// The times of further multiplexed events that share the group, as [`Schedule::Multiplexed`] has them.
    pub further_times: Vec<(usize, bool)>,
    /// A member's word, and a further one that gets its count.
    pub further_words: Vec<(usize, usize)>,
    /// Each member is read by itself.
    pub reads_singly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pmu {
    /// One kind of core of a hybrid CPU.
    Core(u8),
    Uncore(u32),
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub groups: Vec<GroupPlan>,
    /// Events overflow on a counter of their own, since the kernel stops a counter that interrupts too often.
    pub triggers: Vec<Member>,
    /// The words of enabled time that may fall short of the task clocks.
    pub clocked_words: BTreeSet<usize>,
    pub inherit: Inherit,
    /// Only the calling thread is counted, on any CPU.
    pub own_thread: bool,
}

impl Spec {
    pub fn in_user_mode(part: Part) -> Self {
        let levels = Levels {
            user: true,
            kernel: false,
            hypervisor: false,
        };
        Self {
            part,
            levels,
            exclude_host: false,
            exclude_guest: false,
            period: 0,
            is_frequency: false,
            user_read: false,
        }
    }

    /// An event that every kernel has, and that counts nothing.
    pub fn dummy() -> Self {
        let (pmu_type, config) = DUMMY_EVENT;
        Self::in_user_mode(Part {
            encoding: Encoding {
                pmu_type,
                config,
                ..Encoding::default()
            },
            class: Class::Software,
        })
    }

    /// The `period` that gives `factor` times fewer samples.
    pub fn stretched_period(&self, factor: u64) -> u64 {
        match self.is_frequency {
            true => (self.period / factor.max(1)).max(1),
            false => self.period.saturating_mul(factor).min(i64::MAX as u64),
        }
    }

    /// Samples this often in a second, if it samples at all. The kernel's clocks count nanoseconds, and keep no frequency.
    fn at_frequency(self, frequency: u64) -> Self {
        let Encoding {
            pmu_type, config, ..
        } = self.part.encoding;
        let is_clock = pmu_type == PERF_TYPE_SOFTWARE && config <= 1;
        match (self.period, frequency) {
            (0, _) | (_, 0) => self,
            _ if is_clock => Self {
                period: 1_000_000_000 / frequency,
                ..self
            },
            _ => Self {
                period: frequency,
                is_frequency: true,
                ..self
            },
        }
    }

    pub fn is_core(&self) -> bool {
        matches!(self.part.class, Class::Core { .. })
    }

    /// Whether it competes for a limited number of counters.
    pub fn is_scarce(&self) -> bool {
        self.is_core() || self.part.class == Class::Uncore
    }

    /// The attributes of a group member.
    pub fn attributes(&self, inherit: Inherit) -> Attributes {
        let encoding = self.part.encoding;
        let mut attributes = Attributes {
            type_: encoding.pmu_type,
            config: encoding.config,
            ..Attributes::default()
        };
        attributes.__bindgen_anon_1.sample_period = self.period;
        attributes.set_freq((self.is_frequency && self.period > 0).into());
        attributes.__bindgen_anon_3.config1 =
            encoding.config1 | if self.user_read { USER_READ_CONFIG1 } else { 0 };
        attributes.__bindgen_anon_4.config2 = encoding.config2;
        attributes.set_exclude_user((!self.levels.user).into());
        attributes.set_exclude_kernel((!self.levels.kernel).into());
        attributes.set_exclude_hv((!self.levels.hypervisor).into());
        attributes.set_exclude_host(self.exclude_host.into());
        attributes.set_exclude_guest(self.exclude_guest.into());
        attributes.set_inherit((inherit != Inherit::No).into());
        attributes.set_inherit_thread((inherit == Inherit::Threads).into());
        attributes
    }

    /// The attributes of a counter that is read by itself, with its times.
    pub fn timed_attributes(&self, inherit: Inherit) -> Attributes {
        Attributes {
            read_format: TIMES,
            ..self.attributes(inherit)
        }
    }
}

impl GroupPlan {
    pub fn is_multiplexed(&self) -> bool {
        matches!(self.schedule, Schedule::Multiplexed { .. })
    }

    pub fn is_on_one_kind_of_core(&self) -> bool {
        matches!(self.pmu, Some(Pmu::Core(_)))
    }

    /// Such a clock's one word is not the set's: see [`Plan::clocked_words`].
    pub fn is_task_clock(&self) -> bool {
        self.pmu.is_none() && matches!(self.schedule, Schedule::Clock { .. })
    }

    pub fn core_specs(&self) -> impl Iterator<Item = Spec> {
        self.members
            .iter()
            .map(|member| member.spec)
            .filter(Spec::is_core)
    }

    /// A pinned group that cannot have its counters fails its reads, instead of giving less.
    pub fn leader_attributes(&self, spec: &Spec, inherit: Inherit) -> Attributes {
        let mut attributes = spec.timed_attributes(inherit);
        attributes.set_disabled(1);
        attributes.set_pinned((!self.is_multiplexed()).into());
        if !self.reads_singly {
            attributes.read_format = u64::from(PERF_FORMAT_GROUP) | TIMES;
        }
        attributes
    }
}

pub fn kernel_event(native: &Native) -> Result<&KernelEvent> {
    let event = native.selector.downcast_ref();
    event.ok_or_else(|| Error::new(PAPI_EBUG, format!("{} is not a kernel event.", native.name)))
}

impl Plan {
    pub fn new(pmus: &Pmus, request: &Request, target: &places::Target) -> Result<Self> {
        let mut plan = Self {
            groups: Vec::new(),
            triggers: Vec::new(),
            clocked_words: BTreeSet::new(),
            inherit: target.inherit,
            own_thread: target.is_own_thread(),
        };
        for (word, native) in request.natives.iter().enumerate() {
            plan.add(pmus, request, target, word)
                .map_err(|error| error.about(&native.name))?;
        }
        if !request.multiplex_groups.is_empty() {
            plan.share_times(pmus)?;
        }
        if plan.inherit != Inherit::No {
            plan.add_task_clocks();
        }
        plan.lead_with_slots(pmus)?;
        if plan.inherit != Inherit::No && kernel_is_before_4_13() {
            plan.groups
                .iter_mut()
                .for_each(|group| group.reads_singly = true);
        }
        Ok(plan)
    }

    /// Moves each pinned group's sampling to triggers, where the core has counters to spare for them.
    pub fn separate_triggers(&mut self, fit: impl Fn(&[Spec]) -> bool) {
        let on_one_cpu = self.groups.iter().filter(|group| group.place.cpu >= 0);
        let beside = Vec::from_iter(on_one_cpu.flat_map(GroupPlan::core_specs));
        for group in self
            .groups
            .iter_mut()
            .filter(|group| group.place == Place::CALLER)
        {
            let sampled = group.core_specs().filter(|spec| spec.period > 0);
            let specs: Vec<Spec> = group.core_specs().chain(sampled).collect();
            if specs.len() > group.core_specs().count() && fit(&[&specs[..], &beside].concat()) {
                for member in group
                    .members
                    .iter_mut()
                    .filter(|member| member.spec.period > 0)
                {
                    let spec = Spec {
                        user_read: false,
                        ..member.spec
                    };
                    self.triggers.push(Member { spec, ..*member });
                    member.spec.period = 0;
                }
            }
        }
    }

    fn add(
        &mut self,
        pmus: &Pmus,
        request: &Request,
        target: &places::Target,
        word: usize,
    ) -> Result<()> {
        let event = kernel_event(request.natives[word])?;
        // The program's time on other CPUs would look like time without a counter, and be scaled up.
        if request.settings.from_exec && !event.cpus.is_empty() {
            return Err(Error::invalid(
                "The program is followed on every CPU: leave out cpu=.",
            ));
        }
        let period = request.periods.get(word).copied().unwrap_or_default();
        let mut multiplex_groups = request.multiplex_groups.iter();
        let schedule = match multiplex_groups.position(|words| words.contains(&word)) {
            Some(index) => Schedule::Multiplexed {
                word: request.natives.len() + 2 * index,
                reports_enabled: true,
            },
            None => Schedule::Pinned,
        };
        let mut is_placed = false;
        for (index, &part) in event.parts.iter().enumerate() {
            let mut spec = Spec {
                part,
                levels: levels(event, part.class, request.settings.domain)?,
                exclude_host: event.exclude_host,
                exclude_guest: event.exclude_guest,
                period,
                is_frequency: false,
                user_read: false,
            }
            .at_frequency(event.frequency);
            let mut pmu = None;
            match part.class {
                Class::Core {
                    core,
                    user_readable,
                } => {
                    let alone =
                        self.own_thread && event.cpus.is_empty() && schedule == Schedule::Pinned;
                    spec.user_read = user_readable && alone && user_reads_allowed();
                    pmu = (pmus.core_pmus()?.len() > 1).then_some(Pmu::Core(core));
                }
                Class::Software if period > 0 && event.cpus.is_empty() => {
                    self.triggers.push(Member { spec, word });
                    spec.period = 0;
                }
                _ if period > 0 => {
                    return Err(Error::new(PAPI_ENOSUPP, "Its PMU has no interrupt."));
                }
                Class::Uncore => pmu = Some(Pmu::Uncore(part.encoding.pmu_type)),
                Class::Software | Class::Auxiliary => {}
            }
            for place in target.places(event, part.class, &request.natives[word].name) {
                let counts_there = event.part_counts_on(index, place.cpu);
                is_placed |= counts_there;
                if counts_there && !is_on_other_kind_of_core(pmus, pmu, place)? {
                    self.group(place, pmu, &schedule)
                        .members
                        .push(Member { spec, word });
                }
            }
        }
        if !is_placed {
            return Err(Error::no_event(
                "None of its PMUs counts on the CPU that was named. Name a CPU from a PMU's `cpumask` in sysfs.",
            ));
        }
        Ok(())
    }

    fn group(&mut self, place: Place, pmu: Option<Pmu>, schedule: &Schedule) -> &mut GroupPlan {
        let is_it =
            |group: &GroupPlan| (group.place, group.pmu, &group.schedule) == (place, pmu, schedule);
        let index = self.groups.iter().position(is_it).unwrap_or_else(|| {
            self.groups.push(GroupPlan {
                place,
                pmu,
                schedule: schedule.clone(),
                members: Vec::new(),
                further_times: Vec::new(),
                further_words: Vec::new(),
                reads_singly: false,
            });
            self.groups.len() - 1
        });
        &mut self.groups[index]
    }

    /// On a hybrid CPU a group is enabled, but cannot run, while its task is on another kind of core. That must not
    /// look like time without a counter, or the count would be scaled up for it.
    fn share_times(&mut self, pmus: &Pmus) -> Result<()> {
        let word_of = |group: &GroupPlan| match group.schedule {
            Schedule::Multiplexed { word, .. } => Some(word),
            _ => None,
        };
        for index in 0..self.groups.len() {
            let group @ &GroupPlan { place, .. } = &self.groups[index];
            let (Some(Pmu::Core(kind)), Some(word)) = (group.pmu, word_of(group)) else {
                continue;
            };
            let of_event = self
                .groups
                .iter()
                .filter(|other| (other.place, word_of(other)) == (place, Some(word)));
            let used: Vec<_> = of_event.map(|other| other.pmu).collect();
            if used.contains(&None) {
                return Err(Error::new(
                    PAPI_ECOMBO,
                    "On a hybrid CPU, a multiplexed event cannot mix hardware events with others. \
                     Count this one in a set that is not multiplexed.",
                ));
            }
            if place.cpu < 0 {
                let is_on_every_kind = used.len() == pmus.core_pmus()?.len();
                let spec = group.members[0].spec;
                self.groups[index].schedule = Schedule::Multiplexed {
                    word,
                    reports_enabled: is_on_every_kind && kind == 0,
                };
                if !is_on_every_kind {
                    self.add_to_clock(pmus, place, kind, spec, word)?;
                }
            }
        }
        // Read first, a clock never shows more time than a group that ran all along.
        self.groups.sort_by_key(GroupPlan::is_multiplexed);
        Ok(())
    }

    /// When a child exits, Linux before 6.15 forgets how long its copy of a group has been waiting for a turn. One that
    /// never had any would pass for a measured zero. So each task gets a clock, which never waits.
    fn add_task_clocks(&mut self) {
        let mut places = BTreeSet::new();
        for group in self
            .groups
            .iter()
            .filter(|group| group.place.cpu < 0 && group.core_specs().next().is_some())
        {
            if let Schedule::Multiplexed {
                word,
                reports_enabled: true,
            } = group.schedule
            {
                places.insert(group.place);
                self.clocked_words.insert(word);
            }
        }
        let clocks = places.into_iter().map(|place| GroupPlan {
            place,
            pmu: None,
            schedule: Schedule::Clock { words: vec![0] },
            members: vec![Member {
                spec: Spec::dummy(),
                word: NO_WORD,
            }],
            further_times: Vec::new(),
            further_words: Vec::new(),
            reads_singly: false,
        });
        self.groups.splice(0..0, clocks);
    }

    /// Has the time that a task spends on one kind of core added to `word`.
    fn add_to_clock(
        &mut self,
        pmus: &Pmus,
        place: Place,
        kind: u8,
        like: Spec,
        word: usize,
    ) -> Result<()> {
        let pmu = Some(Pmu::Core(kind));
        let found = self
            .groups
            .iter_mut()
            .find_map(|group| match &mut group.schedule {
                Schedule::Clock { words } if (group.place, group.pmu) == (place, pmu) => {
                    Some(words)
                }
                _ => None,
            });
        if let Some(words) = found {
            words.push(word);
            return Ok(());
        }
        // Intel has a fixed counter for instructions, so this takes none that other events could use.
        let instructions = pmus.resolve("perf::INSTRUCTIONS")?.kernel.parts;
        let spec = Spec {
            part: instructions[usize::from(kind)],
            ..like
        };
        let clock = self.group(place, pmu, &Schedule::Clock { words: vec![word] });
        clock.members.push(Member {
            spec,
            word: NO_WORD,
        });
        Ok(())
    }
}

/// The kernel refuses an event of one kind of core on a CPU of another kind, where it would count nothing anyway.
fn is_on_other_kind_of_core(pmus: &Pmus, pmu: Option<Pmu>, place: Place) -> Result<bool> {
    let (Some(Pmu::Core(kind)), Ok(cpu)) = (pmu, u32::try_from(place.cpu)) else {
        return Ok(false);
    };
    let owner = pmus
        .core_pmus()?
        .iter()
        .position(|core| core.cpus.contains(&cpu));
    Ok(owner.is_some_and(|owner| owner != usize::from(kind)))
}

fn levels(event: &KernelEvent, class: Class, domain: std::ffi::c_int) -> Result<Levels> {
    const ALL: Levels = Levels {
        user: true,
        kernel: true,
        hypervisor: true,
    };
    let domain = Levels {
        user: domain & PAPI_DOM_USER != 0,
        kernel: domain & PAPI_DOM_KERNEL != 0,
        hypervisor: domain & PAPI_DOM_SUPERVISOR != 0,
    };
    let levels = event.levels_in(if event.kernel_only || class == Class::Uncore {
        ALL
    } else {
        domain
    });
    if event.kernel_only && !levels.kernel {
        return Err(Error::no_event(
            "It happens only inside the kernel, and would always be zero: leave out the privilege modifier.",
        ));
    }
    if !levels.user && !levels.kernel {
        return Err(Error::no_event(
            "Its modifiers leave it nothing to count in this domain: add :u or :k.",
        ));
    }
    Ok(levels)
}

pub static USER_READ: Feature = Feature::new("PAPIX_USER_READ");

/// Valgrind does not know the instructions that read a counter, and would end the program with SIGILL.
/// `PAPIX_USER_READ=0` is for hypervisors that trap them.
pub fn user_reads_allowed() -> bool {
    USER_READ.is_on() && !valgrind::is_running() && !kernel_is_before_4_13()
}
