//! Whether a set runs. Starts and stops race through one word.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Stopped,
    Running,
    /// One call is starting it, and its baselines may not be in place.
    Starting,
    /// One call is stopping it.
    Stopping,
    /// Stopped, without the counts of its last run.
    Lost,
}

/// A phase, and the number of the run, so that a stop and a new start between two looks do not pass for one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct RunState(u32);

impl RunState {
    const PHASE: u32 = 0x7f;
    /// The run began with a lease, so its stop may leave the counters on.
    const LEASED: u32 = 0x80;
    const NEXT_RUN: u32 = 0x100;

    #[inline(always)]
    pub fn phase(self) -> Phase {
        match self.0 & Self::PHASE {
            0 => Phase::Stopped,
            1 => Phase::Running,
            2 => Phase::Starting,
            3 => Phase::Stopping,
            _ => Phase::Lost,
        }
    }

    /// Whether it is in this phase, and its run had a lease or had none.
    #[inline(always)]
    pub fn is(self, phase: Phase, leased: bool) -> bool {
        self.0 as u8 == Self::default().leased(leased).with(phase).0 as u8
    }

    #[inline(always)]
    pub fn is_leased(self) -> bool {
        self.0 & Self::LEASED != 0
    }

    #[inline(always)]
    pub fn with(self, phase: Phase) -> Self {
        Self(self.0 & !Self::PHASE | phase as u32)
    }

    #[inline(always)]
    pub fn leased(self, leased: bool) -> Self {
        Self(self.0 & !Self::LEASED | if leased { Self::LEASED } else { 0 })
    }

    #[inline(always)]
    pub fn next_run(self) -> Self {
        Self(self.0.wrapping_add(Self::NEXT_RUN)).with(Phase::Running)
    }
}

#[derive(Default)]
pub struct State(AtomicU32);

impl State {
    #[inline(always)]
    pub fn get(&self) -> RunState {
        RunState(self.0.load(Acquire))
    }

    #[inline(always)]
    pub fn set(&self, state: RunState) {
        self.0.store(state.0, Release);
    }

    /// Takes the right to start or stop, unless the state has moved on from `seen`.
    #[inline(always)]
    pub fn claim(&self, seen: RunState, phase: Phase) -> bool {
        self.0
            .compare_exchange(seen.0, seen.with(phase).0, AcqRel, Acquire)
            .is_ok()
    }
}
