//! Intel's top-down register. The kernel gives each of its shares as a count of slots, in a group that the slots lead.

use super::capacity;
use super::counters::KernelCounters;
use super::encoding::{Encoding, Part};
use super::group::OUT_OF_COUNTERS;
use super::plan::{GroupPlan, Member, NO_WORD, Plan, Schedule, Spec};
use super::resolver::{Pmus, SLOTS, TopDown};
use crate::abi::PAPI_ENOSUPP;
use crate::error::{Error, Result};

impl Plan {
    /// Runs once the groups and their times are settled.
    pub(super) fn lead_with_slots(&mut self, pmus: &Pmus) -> Result<()> {
        let role = |member: &Member| pmus.top_down_role(member.spec.part);
        let mut members = self.groups.iter().flat_map(|group| &group.members);
        if members.all(|member| role(member) != Some(TopDown::Share)) {
            return Ok(());
        }
        self.merge_turns(|group| group.members.iter().all(|own| role(own).is_some()));
        for members in self.groups.iter_mut().map(|group| &mut group.members) {
            let Some(&Member { spec, .. }) =
                members.iter().find(|own| role(own) == Some(TopDown::Share))
            else {
                continue;
            };
            if (members.iter()).any(|own| role(own).is_some() && own.spec.period > 0) {
                return Err(Error::new(
                    PAPI_ENOSUPP,
                    "The top-down register has no interrupt.",
                ));
            }
            let leader = match members
                .iter()
                .position(|own| role(own) == Some(TopDown::Slots))
            {
                Some(position) => members.remove(position),
                None => {
                    let encoding = Encoding {
                        config: SLOTS,
                        ..spec.part.encoding
                    };
                    let part = Part {
                        encoding,
                        ..spec.part
                    };
                    Member {
                        spec: Spec { part, ..spec },
                        word: NO_WORD,
                    }
                }
            };
            members.insert(0, leader);
        }
        Ok(())
    }

    /// There is one counter of slots. Multiplexed groups that need nothing else share it, and need not take turns.
    fn merge_turns(&mut self, needs_only_slots: impl Fn(&GroupPlan) -> bool) {
        let mut merged: Vec<GroupPlan> = Vec::new();
        for group in std::mem::take(&mut self.groups) {
            let may_merge = |own: &GroupPlan| own.is_multiplexed() && needs_only_slots(own);
            let is_host = |own: &&mut GroupPlan| {
                let (spec, other) = (own.members[0].spec, group.members[0].spec);
                may_merge(own)
                    && own.place == group.place
                    && (spec.part.class, spec.levels) == (other.part.class, other.levels)
            };
            let host = merged
                .iter_mut()
                .find(is_host)
                .filter(|_| may_merge(&group));
            let (
                Some(host),
                Schedule::Multiplexed {
                    word,
                    reports_enabled,
                },
            ) = (host, &group.schedule)
            else {
                merged.push(group);
                continue;
            };
            host.further_times.push((*word, *reports_enabled));
            for member in group.members {
                match host.members.iter().position(|own| own.spec == member.spec) {
                    Some(position) => host
                        .further_words
                        .push((host.members[position].word, member.word)),
                    None => host.members.push(member),
                }
            }
        }
        self.groups = merged;
    }
}

impl KernelCounters {
    /// Fails if a multiplexed group could never get its counters, beside the NMI watchdog.
    pub fn check_each_group_fits(&self, pmus: &Pmus) -> Result<()> {
        let mut plans = self
            .groups
            .iter()
            .map(|group| Vec::from_iter(group.plan.core_specs()));
        match plans.all(|specs| capacity::fit(pmus, &specs, true)) {
            true => Ok(()),
            false => Err((&OUT_OF_COUNTERS).into()),
        }
    }
}
