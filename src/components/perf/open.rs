//! Opening the groups of a plan, and changing a group in place.

use std::io;
use std::time::Duration;

use super::counters::{Group, KernelCounters, MAX_GROUP, Trigger, group_buffer};
use super::diagnosis::{self, Attempt};
use super::encoding::{Class, Levels};
use super::places::Target;
use super::plan::{GroupPlan, Inherit, Member, Plan, Spec};
use super::resolver::Pmus;
use crate::abi::{PAPI_ECOUNT, PAPI_ESYS};
use crate::components::Request;
use crate::error::{Error, Result};
use crate::machine::access::Access;
use crate::sys::perf::{Attributes, Counter, Place};
use crate::sys::root::Root;

/// How often to start over when a process gains threads while their counters are being opened.
const ATTEMPTS: usize = 50;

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
    pub machine: &'a Pmus,
    pub request: &'a Request<'a>,
}

impl Opener<'_> {
    pub fn open(&self) -> Result<KernelCounters> {
        for _ in 0..ATTEMPTS {
            let target = Target::of(self.request.settings)?;
            let counters = self.open_plan(Plan::new(self.machine, self.request, &target)?)?;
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
        let samples_hardware = groups
            .iter()
            .flat_map(|group| &group.plan.members)
            .any(|member| member.spec.period > 0);
        let counters = KernelCounters {
            triggers: plan
                .triggers
                .into_iter()
                .map(|member| self.open_trigger(member))
                .collect::<Result<_>>()?,
            least_overflow_interval: if samples_hardware {
                unthrottled_interval()?
            } else {
                Duration::ZERO
            },
            inherit: plan.inherit,
            own_thread: plan.own_thread && groups.iter().all(|group| group.plan.place.task == 0),
            attached: self.request.settings.attached,
            from_exec: self.request.settings.from_exec,
            groups,
        };
        counters
            .groups
            .iter()
            .try_for_each(|group| self.probe_schedulable(group))?;
        Ok(counters)
    }

    fn open_group(&self, plan: GroupPlan, inherit: Inherit) -> Result<Group> {
        let leader = self.open_member(&plan, 0, inherit, None)?;
        let siblings = self.open_siblings(&plan, 1, inherit, &leader)?;
        Ok(Group {
            plan,
            leader,
            siblings,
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
        let as_sibling = |spec: &Spec| spec.attributes(inherit);
        let as_leader = |spec: &Spec| {
            let mut attributes = plan.leader_attributes(as_sibling(spec));
            attributes.set_enable_on_exec(self.request.settings.from_exec.into());
            attributes
        };
        let opened = match leader {
            Some(_) => open_counter(&member.spec, as_sibling, plan.place, leader),
            None => open_counter(&member.spec, as_leader, plan.place, None),
        };
        let signalling = |counter: Counter| match member.spec.period {
            0 => Ok(counter),
            _ => counter.signal_this_thread().map(|()| counter),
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
        let place = Place { task: 0, cpu: -1 };
        let mut attributes = member.spec.attributes(Inherit::No);
        attributes.set_disabled(1);
        let opened = Counter::open(&attributes, place, None)
            .and_then(|counter| counter.signal_this_thread().map(|()| counter));
        let counter = opened.map_err(|cause| self.explain(&cause, &member, place, Inherit::No))?;
        Ok(Trigger { member, counter })
    }

    /// The kernel checks a group against an idle PMU. Only running it shows whether the NMI watchdog leaves room.
    fn probe_schedulable(&self, group: &Group) -> Result<()> {
        let sampled = group
            .plan
            .members
            .iter()
            .any(|member| member.spec.period > 0);
        if !self.request.may_probe || sampled || !group.is_pinned_to_hardware() {
            return Ok(());
        }
        let _ = (group.leader.enable(), group.leader.disable());
        match group.read(&mut group_buffer()) {
            Err(fault) if *fault == super::counters::OUT_OF_COUNTERS => {
                Err(self.conflict(&group.plan.members))
            }
            _ => Ok(()),
        }
    }

    /// Adds siblings to a lone group or takes some away, leaving the other counters open.
    pub fn reshape(&self, counters: &mut KernelCounters) -> Result<bool> {
        if !counters.own_thread || !counters.is_plain() {
            return Ok(false);
        }
        let mut plan = Plan::new(
            self.machine,
            self.request,
            &Target::of(self.request.settings)?,
        )?;
        let (Some(wanted), [], [], true) = (
            plan.groups.pop(),
            &plan.groups[..],
            &plan.triggers[..],
            plan.own_thread,
        ) else {
            return Ok(false);
        };
        let group = &mut counters.groups[0];
        if (wanted.place, wanted.times) != (group.plan.place, group.plan.times) {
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
        &self.request.natives[member.word].name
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
        diagnosis::explain(self.machine, cause, &attempt).about(self.name_of(member))
    }
}

/// The kernel stops a counter that interrupts more often than its sample rate allows. This leaves a margin.
fn unthrottled_interval() -> Result<Duration> {
    let rate = Access::read(&Root::system())?
        .max_sample_rate
        .filter(|&rate| rate > 0);
    Ok(rate.map_or(Duration::ZERO, |rate| Duration::from_millis(1250) / rate))
}
