//! Replacing a set whose share never ends.
//!
//! A call that is left by a jump keeps its share for good, and nothing tells it from a call that is merely slow. So
//! such a set is never changed or freed. It gives up its counters, and a copy takes over its handle.

use std::sync::atomic::Ordering::Relaxed;

use super::overflow::Overflow;
use super::set::{EventSet, Member};
use super::state::Phase;
use super::values::Effect;
use crate::sys::signal::Listening;

impl EventSet {
    /// Switches the counters off and closes them. Returns the copy.
    pub(super) fn retire(&self) -> Self {
        let phase = self.bar_starts();
        let mut counts = vec![0; self.members.len()];
        let follows_opener = self
            .open
            .counters()
            .is_none_or(|counters| counters.follows_opener());
        let has_counts = match phase {
            // A run that counts another task would go on, which the copy cannot.
            Phase::Running => self.stop(&mut counts).is_ok() && follows_opener,
            _ => self.copy_stopped_counts(phase, &mut counts),
        };
        if matches!(phase, Phase::Starting | Phase::Stopping) {
            self.end_bookkeeping();
            self.discard_counters();
        }
        self.open.tenant().inspect(|tenant| tenant.release());
        self.close_and_copy(if has_counts { phase } else { Phase::Lost }, counts)
    }

    /// The same in a forked child, where the counters are the parent's, and must stay on.
    pub(super) fn retire_in_child(&self) -> Self {
        let phase = self.bar_starts();
        self.open.blank_pages();
        let mut counts = vec![0; self.members.len()];
        let has_counts = self.copy_stopped_counts(phase, &mut counts);
        self.close_and_copy(if has_counts { phase } else { Phase::Lost }, counts)
    }

    fn bar_starts(&self) -> Phase {
        self.open.needs_reopen.store(true, Relaxed);
        self.open.opener.clear();
        self.state.outdate_claims()
    }

    fn copy_stopped_counts(&self, phase: Phase, counts: &mut [i64]) -> bool {
        phase == Phase::Stopped
            && (counts.is_empty()
                || self
                    .report(Effect::Keep, |index, count| counts[index] = count)
                    .is_ok())
    }

    fn close_and_copy(&self, phase: Phase, counts: Vec<i64>) -> Self {
        self.open.direct.iter().for_each(|loan| loan.withdraw());
        self.open
            .kernel()
            .inspect(|kernel| kernel.close_descriptors());
        let copy_member = |(member, count): (&Member, i64)| Member {
            event: member.event.clone(),
            offset: count.into(),
            floor: 0.into(),
            overflow: (member.overflow.as_ref()).map(|overflow| {
                Overflow::new(
                    overflow.action.clone(),
                    overflow.threshold,
                    overflow.by_timer,
                )
                .for_event(&member.event)
            }),
        };
        let copy = Self {
            has_offsets: true.into(),
            members: self.members.iter().zip(counts).map(copy_member).collect(),
            private_key: self.private_key,
            component: self.component,
            settings: self.settings.clone(),
            listening: self.listening.as_ref().map(Listening::successor),
            ..Self::new(
                self.handle,
                self.owner.as_ref().map(|owner| owner.for_successor()),
            )
        };
        copy.state.set(copy.state.get().with(phase));
        copy
    }
}
