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

/// A macro, so that the model checker can have the same code over its own atomics.
macro_rules! state_over {
    ($atomic:ty) => {
        #[derive(Default)]
        pub struct State($atomic);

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
                let claimed = seen.with(phase);
                self.0
                    .compare_exchange(seen.0, claimed.0, AcqRel, Acquire)
                    .is_ok()
            }

            /// Makes every claim that was prepared before now fail. Returns the phase.
            pub fn outdate_claims(&self) -> Phase {
                RunState(self.0.fetch_add(RunState::NEXT_RUN, AcqRel)).phase()
            }
        }
    };
}

state_over!(AtomicU32);

/// The steps of `run.rs` and `successor.rs`, in every order that threads or signal handlers can give them.
#[cfg(test)]
mod tests {
    use loom::sync::Arc;
    use loom::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
    use loom::thread;

    use super::{AcqRel, Acquire, Phase, Release, RunState};

    state_over!(AtomicU32);

    #[derive(Default)]
    struct Set {
        state: State,
        needs_reopen: AtomicBool,
        /// A start writes it with no order of its own, as it does the baselines.
        baseline: AtomicU32,
        starts: AtomicU32,
        stops: AtomicU32,
        /// The starts so far when the set was copied, plus one. 0 if it was not.
        copied: AtomicU32,
    }

    impl Set {
        fn start(&self) {
            let seen = self.state.get();
            let may_start = seen.phase() == Phase::Stopped && !self.needs_reopen.load(Relaxed);
            if may_start && self.state.claim(seen, Phase::Starting) {
                let earlier = self.starts.fetch_add(1, Relaxed);
                assert_eq!(earlier, self.stops.load(Relaxed), "two runs overlap");
                self.baseline.store(seen.next_run().0, Relaxed);
                self.state.set(seen.next_run());
            }
        }

        fn stop(&self) {
            let seen = self.state.get();
            if seen.phase() == Phase::Running && self.state.claim(seen, Phase::Stopping) {
                assert_eq!(
                    self.baseline.load(Relaxed),
                    seen.0,
                    "a stop has another run's baseline"
                );
                let earlier = self.stops.fetch_add(1, Relaxed);
                assert_eq!(
                    earlier + 1,
                    self.starts.load(Relaxed),
                    "a run was stopped twice"
                );
                self.state.set(seen.with(Phase::Stopped));
            }
        }

        fn retire(&self) {
            self.needs_reopen.store(true, Relaxed);
            if self.state.outdate_claims() == Phase::Stopped {
                self.copied.store(self.starts.load(Relaxed) + 1, Relaxed);
            }
        }
    }

    fn check(roles: [fn(&Set); 3], at_the_end: fn(&Set)) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(2);
        model.check(move || {
            let set = Arc::new(Set::default());
            let threads = [roles[0], roles[1]].map(|role| {
                let set = set.clone();
                thread::spawn(move || role(&set))
            });
            roles[2](&set);
            threads
                .into_iter()
                .for_each(|thread| thread.join().unwrap());
            at_the_end(&set);
        });
    }

    fn restart(set: &Set) {
        set.start();
        set.stop();
        set.start();
    }

    #[test]
    fn each_run_is_stopped_once_with_its_own_baseline() {
        check([Set::stop, Set::start, restart], |set| {
            let open_runs = set.starts.load(Relaxed) - set.stops.load(Relaxed);
            assert_eq!(
                open_runs,
                u32::from(set.state.get().phase() == Phase::Running)
            );
        });
    }

    #[test]
    fn a_set_that_was_copied_while_stopped_never_starts() {
        check([Set::start, Set::start, Set::retire], |set| {
            let (starts, copied) = (set.starts.load(Relaxed), set.copied.load(Relaxed));
            assert!(
                copied == 0 || copied == starts + 1,
                "a retired set was started"
            );
        });
    }
}
