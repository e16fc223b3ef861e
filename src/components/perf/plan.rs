//! From an event set's request to the kernel groups that serve it.

use std::env;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::encoding::{Class, KernelEvent, Levels, Part};
use super::places;
use super::resolver::Pmus;
use crate::abi::{
    PAPI_DOM_KERNEL, PAPI_DOM_SUPERVISOR, PAPI_DOM_USER, PAPI_EBUG, PAPI_ECOMBO, PAPI_ENOSUPP,
};
use crate::components::{Native, Request};
use crate::error::{Error, Result};
use crate::sys::arch::USER_READ_CONFIG1;
use crate::sys::perf::{
    Attributes, PERF_FORMAT_GROUP, PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING,
    Place,
};

/// One counter, apart from where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub part: Part,
    pub levels: Levels,
    pub exclude_host: bool,
    pub exclude_guest: bool,
    /// The sampling period, or 0.
    pub period: u64,
    pub user_read: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub spec: Spec,
    pub word: usize,
}

/// Where a multiplexed group's times go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Times {
    /// The word of the enabled time. The running time has the next one.
    pub word: usize,
    /// The core PMUs of a hybrid CPU are enabled for the same time, which only one of them reports.
    pub reports_enabled: bool,
}

#[derive(Clone, Debug)]
pub struct GroupPlan {
    pub place: Place,
    /// The PMU that the group is confined to. The kernel refuses a group that spans two.
    pmu: Option<(Class, u32)>,
    pub times: Option<Times>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inherit {
    No,
    Threads,
    ThreadsAndProcesses,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub groups: Vec<GroupPlan>,
    /// Software events overflow on a counter of their own, so that the kernel's throttling cannot touch the count.
    pub triggers: Vec<Member>,
    pub inherit: Inherit,
    /// Only the calling thread is counted, on any CPU.
    pub own_thread: bool,
}

impl Spec {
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
}

impl GroupPlan {
    /// A plain group is pinned: if it cannot have its counters, reading it fails instead of giving less.
    pub fn leader_attributes(&self, mut attributes: Attributes) -> Attributes {
        attributes.set_disabled(1);
        attributes.set_pinned(self.times.is_none().into());
        attributes.read_format = match self.times {
            Some(_) => {
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING
            }
            None => PERF_FORMAT_GROUP,
        }
        .into();
        attributes
    }
}

pub fn kernel_event(native: &Native) -> Result<&KernelEvent> {
    let event = native.selector.downcast_ref();
    event.ok_or_else(|| Error::new(PAPI_EBUG, format!("{} is not a kernel event.", native.name)))
}

impl Plan {
    pub fn new(machine: &Pmus, request: &Request, target: &places::Target) -> Result<Self> {
        let mut plan = Self {
            groups: Vec::new(),
            triggers: Vec::new(),
            inherit: target.inherit,
            own_thread: target.is_own_thread(),
        };
        for (word, native) in request.natives.iter().enumerate() {
            plan.add(machine, request, target, word)
                .map_err(|error| error.about(&native.name))?;
        }
        if !request.multiplex_groups.is_empty() {
            plan.share_times(machine)?;
        }
        Ok(plan)
    }

    fn add(
        &mut self,
        machine: &Pmus,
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
        let bundle = request
            .multiplex_groups
            .iter()
            .position(|bundle| bundle.contains(&word));
        let times = bundle.map(|bundle| Times {
            word: request.natives.len() + 2 * bundle,
            reports_enabled: true,
        });
        let mut is_placed = false;
        for (index, &part) in event.parts.iter().enumerate() {
            let mut spec = Spec {
                part,
                levels: levels(event, part.class, request.settings.domain)?,
                exclude_host: event.exclude_host,
                exclude_guest: event.exclude_guest,
                period,
                user_read: false,
            };
            let mut pmu = None;
            match part.class {
                Class::Core {
                    core,
                    user_readable,
                } => {
                    let alone = self.own_thread && event.cpus.is_empty() && times.is_none();
                    spec.user_read = user_readable && alone && user_reads_wanted();
                    let any_core = Class::Core {
                        core,
                        user_readable: true,
                    };
                    pmu = (machine.core_pmus()?.len() > 1).then_some((any_core, 0));
                }
                Class::Software if period > 0 && event.cpus.is_empty() => {
                    self.triggers.push(Member { spec, word });
                    spec.period = 0;
                }
                _ if period > 0 => {
                    return Err(Error::new(PAPI_ENOSUPP, "Its PMU has no interrupt."));
                }
                Class::Uncore => pmu = Some((Class::Uncore, part.encoding.pmu_type)),
                Class::Software | Class::Auxiliary => {}
            }
            for place in target.places(event, part.class, &request.natives[word].name) {
                if event.part_counts_on(index, place.cpu) {
                    is_placed = true;
                    self.group(place, pmu, times)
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

    fn group(
        &mut self,
        place: Place,
        pmu: Option<(Class, u32)>,
        times: Option<Times>,
    ) -> &mut GroupPlan {
        let found = self
            .groups
            .iter()
            .position(|group| (group.place, group.pmu, group.times) == (place, pmu, times));
        let index = found.unwrap_or_else(|| {
            self.groups.push(GroupPlan {
                place,
                pmu,
                times,
                members: Vec::new(),
            });
            self.groups.len() - 1
        });
        &mut self.groups[index]
    }

    /// On a hybrid CPU, a bundle's groups must between them be able to run all the time. Otherwise time spent on the
    /// other kind of core would look like time without a counter, and be scaled up.
    fn share_times(&mut self, machine: &Pmus) -> Result<()> {
        for index in 0..self.groups.len() {
            let group = &self.groups[index];
            let Some((Class::Core { core, .. }, _)) = group.pmu else {
                continue;
            };
            let word = |group: &GroupPlan| group.times.map(|times| times.word);
            let bundle = self
                .groups
                .iter()
                .filter(|other| (other.place, word(other)) == (group.place, word(group)));
            let cores: Vec<_> = bundle.map(|other| other.pmu.is_some()).collect();
            if cores.contains(&false) || cores.len() != machine.core_pmus()?.len() {
                return Err(Error::new(
                    PAPI_ECOMBO,
                    "On a hybrid CPU, a multiplexed event must be made of hardware events, on every kind of core. \
                     Count this one in a set that is not multiplexed.",
                ));
            }
            if let Some(times) = &mut self.groups[index].times {
                times.reports_enabled = core == 0;
            }
        }
        Ok(())
    }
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

/// `PAPIX_USER_READ=0` turns user-space reads off, for hypervisors that trap the instruction.
pub fn user_reads_wanted() -> bool {
    const UNREAD: u8 = 2;
    static WANTED: AtomicU8 = AtomicU8::new(UNREAD);
    if WANTED.load(Relaxed) == UNREAD {
        let value = env::var("PAPIX_USER_READ").unwrap_or_default();
        let off = ["0", "no", "off", "false"]
            .iter()
            .any(|word| value.trim().eq_ignore_ascii_case(word));
        WANTED.store((!off).into(), Relaxed);
    }
    WANTED.load(Relaxed) != 0
}
