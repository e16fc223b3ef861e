//! Opening the groups of a plan, and changing a group in place.

use std::io;
use std::time::Duration;

use super::counters::{KernelCounters, Trigger};
use super::diagnosis::{self, Attempt};
use super::encoding::{Class, Levels};
use super::group::{Group, MAX_GROUP, OUT_OF_COUNTERS};
use super::lease::{self, Rival};
use super::places::{Inherit, Target};
use super::plan::{GroupPlan, Member, Plan, Spec};
use super::resolver::Pmus;
use super::{capacity, filter};
use crate::abi::{PAPI_ECOUNT, PAPI_ENOSUPP, PAPI_ESYS};
use crate::components::Request;
use crate::error::{Error, Result};
use crate::machine::files;

use crate::sys::perf::{Attributes, Counter, Place};

/// How often to start over when a process gains threads while their counters are being opened.
const ATTEMPTS: usize = 50;

/// Some Intel cores take no shorter period than one of these.
const LEAST_PERIODS: [u64; 2] = [32, 128];

/// Opens one counter. A PMU such as `msr` refuses to tell privilege levels apart, and then counts them all.
fn open_counter(
    spec: &Spec,
    attributes: impl Fn(&Spec) -> Attributes,
    place: Place,
    leader: Option<&Counter>,
) -> io::Result<Counter> {
    match Counter::open(&attributes(spec), place, leader) {
        Err(cause)
            if cause.raw_os_error() == Some(libc::EINVAL)
                && spec.part.class == Class::Auxiliary =>
        {
            let levels = Levels {
                user: true,
                kernel: true,
                hypervisor: true,
            };
            Counter::open(&attributes(&Spec { levels, ..*spec }), place, leader)
        }
        outcome => outcome,
    }
}

pub struct Opener<'a> {
    pub pmus: &'a Pmus,
    pub request: &'a Request<'a>,
}

impl Opener<'_> {
    pub fn open(&self) -> Result<KernelCounters> {
        lease::give_way();
        for _ in 0..ATTEMPTS {
            let target = Target::of(self.request.settings)?;
            let counters = self.open_plan(self.plan(&target)?)?;
            // A thread born meanwhile may or may not have inherited a counter, and nothing tells which.
            if target.inherit == Inherit::No
                || Target::of(self.request.settings)?.is_within(&target)
            {
                return Ok(counters);
            }
        }
        Err(Error::new(
            PAPI_ESYS,
            "The process starts threads faster than counters can be opened on them. Add the events before it does.",
        ))
    }

    fn plan(&self, target: &Target) -> Result<Plan> {
        let mut plan = Plan::new(self.pmus, self.request, target)?;
        for member in plan.groups.iter_mut().flat_map(|group| &mut group.members) {
            if member.spec.is_core() {
                filter::check(self.pmus, member.spec.part)
                    .map_err(|error| error.about(self.name_of(member)))?;
                member.spec.period = accepted_period(member.spec);
            }
        }
        plan.separate_triggers(|specs| capacity::fit(self.pmus, specs, false));

        let shares_counter = plan
            .groups
            .iter()
            .flat_map(GroupPlan::core_specs)
            .any(|spec| spec.period > 0);
        // Without a tick the kernel never resets its tally of interrupts, so it would stop the counter at any rate.
        if shares_counter
            && files::cpu_list(self.pmus.root(), format!("{}/nohz_full", files::CPUS))?
                .is_some_and(|cpus| !cpus.is_empty())
        {
            return Err(Error::new(
                PAPI_ENOSUPP,
                "No counter is free for its overflow.",
            ));
        }
        Ok(plan)
    }

    fn open_plan(&self, plan: Plan) -> Result<KernelCounters> {
        let mut groups = Vec::with_capacity(plan.groups.len());
        let mut vanished = None;
        for group in plan.groups {
            let place = group.place;
            match self.open_group(group, plan.inherit) {
                Ok(group) => groups.push(group),
                Err(error) if place.task > 0 && crate::sys::perf::task_has_exited(place.task) => {
                    vanished = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        // One thread of many may well exit before its turn.
        if let Some(error) = vanished.filter(|_| groups.is_empty() || plan.inherit == Inherit::No) {
            return Err(error);
        }
        let samples_hardware = (groups.iter().flat_map(|group| group.plan.core_specs()))
            .any(|spec| spec.period > 0)
            || plan.triggers.iter().any(|member| member.spec.is_core());
        let inherits = plan.inherit != Inherit::No;
        let is_rival = |group: &Group| {
            let plan = &group.plan;
            plan.core_specs().next().is_some()
                && (plan.place.task != 0 || plan.is_multiplexed() || inherits)
        };
        let counters = KernelCounters {
            rival: groups.iter().any(is_rival).then(Rival::default),
            triggers: plan
                .triggers
                .into_iter()
                .map(|member| self.open_trigger(member))
                .collect::<Result<_>>()?,
            least_overflow_interval: if samples_hardware {
                unthrottled_interval(self.pmus)?
            } else {
                Duration::ZERO
            },
            inherit: plan.inherit,
            clocked_words: plan.clocked_words,
            own_thread: plan.own_thread && groups.iter().all(|group| group.plan.place.task == 0),
            attached: self.request.settings.attached,
            from_exec: self.request.settings.from_exec,
            groups,
            ..KernelCounters::default()
        };
        // Leases end before the trial run, which needs their counters.
        counters.rival.iter().for_each(Rival::begin);
        // The threads of a process have the same groups, so one thread stands for all.
        let first_task = counters.groups.first().map(|group| group.plan.place.task);
        let checked = counters.groups.iter().filter(|group| {
            Some(group.plan.place.task) == first_task || group.plan.place.task <= 0
        });
        checked
            .clone()
            .try_for_each(|group| self.probe_schedulable(group))?;
        self.check_together(checked)?;
        counters.rival.iter().for_each(Rival::end);
        Ok(counters)
    }

    fn open_group(&self, plan: GroupPlan, inherit: Inherit) -> Result<Group> {
        let leader = self.open_member(&plan, 0, inherit, None)?;
        let siblings = self.open_siblings(&plan, 1, inherit, &leader)?;
        Ok(Group {
            plan,
            leader,
            siblings,
            clock: 0.into(),
        })
    }

    fn open_siblings(
        &self,
        plan: &GroupPlan,
        first: usize,
        inherit: Inherit,
        leader: &Counter,
    ) -> Result<Vec<Counter>> {
        if plan.members.len() > MAX_GROUP {
            return Err(Error::new(
                PAPI_ECOUNT,
                format!("An event set holds at most {MAX_GROUP} kernel events."),
            ));
        }
        (first..plan.members.len())
            .map(|index| self.open_member(plan, index, inherit, Some(leader)))
            .collect()
    }

    fn open_member(
        &self,
        plan: &GroupPlan,
        index: usize,
        inherit: Inherit,
        leader: Option<&Counter>,
    ) -> Result<Counter> {
        let member = &plan.members[index];
        let as_sibling = |spec: &Spec| spec.timed_attributes(inherit);
        let as_leader = |spec: &Spec| {
            let mut attributes = plan.leader_attributes(spec, inherit);
            attributes.set_enable_on_exec(self.request.settings.from_exec.into());
            attributes
        };
        let opened = match leader {
            Some(_) => open_counter(&member.spec, as_sibling, plan.place, leader),
            None => open_counter(&member.spec, as_leader, plan.place, None),
        };
        let signalling = |counter: Counter| match member.spec.period {
            0 => Ok(counter),
            _ => counter
                .signal_this_thread(member.spec.levels.kernel)
                .map(|()| counter),
        };
        opened.and_then(signalling).map_err(|cause| {
            let refused_company = matches!(
                cause.raw_os_error(),
                Some(libc::EINVAL | libc::ENOSPC | libc::E2BIG)
            );
            if leader.is_some()
                && refused_company
                && open_counter(&member.spec, as_leader, plan.place, None).is_ok()
            {
                return self.conflict(&plan.members[..=index]);
            }
            self.explain(&cause, member, plan.place, inherit)
        })
    }

    fn open_trigger(&self, member: Member) -> Result<Trigger> {
        let place = Place::CALLER;
        let mut attributes = member.spec.timed_attributes(Inherit::No);
        attributes.set_disabled(1);
        attributes.set_pinned(member.spec.is_core().into());
        let opened = Counter::open(&attributes, place, None).and_then(|counter| {
            counter
                .signal_this_thread(member.spec.levels.kernel)
                .map(|()| counter)
        });
        let counter = opened.map_err(|cause| self.explain(&cause, &member, place, Inherit::No))?;
        Ok(Trigger { member, counter })
    }

    /// On its CPU, a group of events with `cpu=` shares the counters with the task's group for any CPU.
    fn check_together<'a>(&self, groups: impl Iterator<Item = &'a Group> + Clone) -> Result<()> {
        let plans = (groups.filter(|group| group.is_pinned_to_hardware())).map(|group| &group.plan);
        let kind = |plan: &GroupPlan| match plan.core_specs().next()?.part.class {
            Class::Core { core, .. } => Some(core),
            _ => None,
        };
        for anywhere in plans
            .clone()
            .filter(|plan| plan.place.cpu < 0 && kind(plan).is_some())
        {
            let shares = |plan: &&GroupPlan| {
                plan.place.cpu >= 0
                    && plan.place.task == anywhere.place.task
                    && kind(plan) == kind(anywhere)
            };
            for bound in plans.clone().filter(shares) {
                let specs = Vec::from_iter(anywhere.core_specs().chain(bound.core_specs()));
                if !capacity::fit(self.pmus, &specs, false) {
                    return Err(self.conflict(&[&anywhere.members[..], &bound.members].concat()));
                }
            }
        }
        Ok(())
    }

    /// The kernel has checked the group against an idle PMU at best. A moment's run shows whether the NMI watchdog and
    /// other tools leave room. Where that cannot be had, or shows nothing, the watchdog is allowed for on paper.
    fn probe_schedulable(&self, group: &Group) -> Result<()> {
        if !group.is_pinned_to_hardware() {
            return Ok(());
        }
        let plan = &group.plan;
        let may_run =
            self.request.may_probe && plan.members.iter().all(|member| member.spec.period == 0);
        let is_evicted = may_run && {
            let _ = (group.leader.enable(), group.leader.disable());
            group.add_to(&mut []) == Err(&OUT_OF_COUNTERS)
        };
        // Another task may be asleep, and this thread may be on another kind of core.
        let has_run = may_run
            && (plan.place.task < 0
                || (plan.place == Place::CALLER && !plan.is_on_one_kind_of_core()));
        if is_evicted
            || !(has_run || capacity::fit(self.pmus, &Vec::from_iter(plan.core_specs()), true))
        {
            return Err(self.conflict(&plan.members));
        }
        Ok(())
    }

    /// Adds siblings to a lone group or takes some away, leaving the other counters open.
    pub fn reshape(&self, counters: &mut KernelCounters) -> Result<bool> {
        if !counters.own_thread || !counters.is_plain() {
            return Ok(false);
        }
        lease::give_way();
        let mut plan = self.plan(&Target::of(self.request.settings)?)?;
        let (Some(wanted), [], [], true) = (
            plan.groups.pop(),
            &plan.groups[..],
            &plan.triggers[..],
            plan.own_thread,
        ) else {
            return Ok(false);
        };
        let group = &mut counters.groups[0];
        if (wanted.place, &wanted.schedule) != (group.plan.place, &group.plan.schedule) {
            return Ok(false);
        }
        // Which of the present members stay, if the wanted ones begin with those in their order.
        let mut specs = wanted.members.iter().map(|member| member.spec).peekable();
        let stays: Vec<bool> = group
            .plan
            .members
            .iter()
            .map(|member| specs.next_if_eq(&member.spec).is_some())
            .collect();
        let additions = specs.count();
        if !stays[0] || (additions > 0 && stays.contains(&false)) || !group.leader.is_intact() {
            return Ok(false);
        }
        let added = self.open_siblings(
            &wanted,
            wanted.members.len() - additions,
            Inherit::No,
            &group.leader,
        )?;
        let mut stays = stays[1..].iter();
        group.siblings.retain(|_| stays.next() == Some(&true));
        let (before, kept) = (
            std::mem::replace(&mut group.plan, wanted),
            group.siblings.len(),
        );
        group.siblings.extend(added);
        if additions > 0 {
            self.probe_schedulable(group).inspect_err(|_| {
                group.siblings.truncate(kept);
                group.plan = before;
            })?;
        }
        Ok(true)
    }

    fn name_of(&self, member: &Member) -> &str {
        let native = self.request.natives.get(member.word);
        native.map_or("the count of time on its kind of core", |native| {
            &native.name
        })
    }

    fn conflict(&self, members: &[Member]) -> Error {
        let scarce = members
            .iter()
            .filter(|member| member.spec.is_scarce() || members.len() < 3);
        diagnosis::conflict(
            &scarce
                .map(|member| self.name_of(member))
                .collect::<Vec<_>>(),
        )
    }

    fn explain(&self, cause: &io::Error, member: &Member, place: Place, inherit: Inherit) -> Error {
        let attempt = Attempt {
            spec: member.spec,
            place,
            inherit,
        };
        diagnosis::explain(self.pmus, cause, &attempt).about(self.name_of(member))
    }
}

/// The period, or the shortest longer one that the kernel takes. A signal only prompts a look at the counts, so a
/// longer period merges calls and loses none.
fn accepted_period(spec: Spec) -> u64 {
    let longer = LEAST_PERIODS
        .into_iter()
        .filter(|&least| (1..least).contains(&spec.period));
    let is_accepted = |&period: &u64| {
        let mut attributes = Spec { period, ..spec }.attributes(Inherit::No);
        attributes.set_disabled(1);
        Counter::open(&attributes, Place::CALLER, None).is_ok()
    };
    let is_in_doubt = longer.clone().next().is_some();
    let found = is_in_doubt.then(|| [spec.period].into_iter().chain(longer).find(is_accepted));
    found.flatten().unwrap_or(spec.period)
}

/// The kernel stops a counter that interrupts more often than its sample rate allows. This leaves a margin.
fn unthrottled_interval(pmus: &Pmus) -> Result<Duration> {
    let rate = files::number::<u32>(pmus.root(), "proc/sys/kernel/perf_event_max_sample_rate")?
        .filter(|&rate| rate > 0);
    Ok(rate.map_or(Duration::ZERO, |rate| Duration::from_millis(1250) / rate))
}
