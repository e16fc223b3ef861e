//! Leases: a set that is restarted often leaves its counters on while it is stopped, and so needs no system call.
//!
//! A stopped set must not keep a counter from anyone for long. So its lease ends:
//! - at once, when its thread opens or starts other counters, or any thread starts a [`Rival`];
//! - at the first [`TICK`] in which it was started fewer than [`STARTS`] times. A helper thread sees to that, and
//!   exists only while there are leases.
//!
//! Only [`Lease::of_this_thread`] allocates. The rest is safe in a signal handler.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;

use once_cell::race::OnceRef;

use super::pages::MAX_GROUPS;
use crate::sys::bare_thread::{self, BareThread};
use crate::sys::environment::Feature;
use crate::sys::host::clock_nsec;
use crate::sys::lock::retry;
use crate::sys::mask::with_signals_blocked;
use crate::sys::perf::Descriptor;
use crate::sys::thread::PerThread;

/// A set gets a lease, and keeps it, by this many starts in a tick.
const STARTS: u32 = 4;
const TICK: Duration = Duration::from_millis(10);
/// `setuid` does not reach the helper thread, so it must not live long. The leases end with it, and are earned anew.
const MOST_TICKS: usize = 100;

static FAST_RESTART: Feature = Feature::new("PAPIX_FAST_RESTART");

// The low bits of a lease's state. The others hold the id of its first group's leader.
const FREE: u64 = 0;
/// The set is running.
const IN_USE: u64 = 1;
/// The set is stopped, and its counters are on.
const IDLE: u64 = 2;
/// Somebody is turning the counters off, or filling in the lease.
const CHANGING: u64 = 3;
const PHASE: u64 = 3;

/// The first of a list of all leases. They are never freed, so the helper thread needs no lock.
static ALL: OnceRef<Lease> = OnceRef::new();
static OWN: PerThread<Holder> = PerThread::new();
static RIVALS: AtomicUsize = AtomicUsize::new(0);
static HELPER: BareThread = BareThread::new();
/// The helper thread will look at every lease at least once more.
static IS_SUPERVISED: AtomicBool = AtomicBool::new(false);

/// A thread's right to leave the counters of one of its sets on.
#[derive(Default)]
#[repr(align(128))]
pub struct Lease {
    state: AtomicU64,
    /// Starts under this lease, and their number at the last tick.
    starts: AtomicU32,
    starts_at_tick: AtomicU32,
    leaders: [(AtomicI32, AtomicU64); MAX_GROUPS],
    has_thread: AtomicBool,
    next: OnceRef<'static, Lease>,
}

/// Hands a lease on to a later thread when its own exits.
struct Holder(&'static Lease);

impl Drop for Holder {
    fn drop(&mut self) {
        self.0.revoke();
        self.0.has_thread.store(false, SeqCst);
    }
}

fn all() -> impl Iterator<Item = &'static Lease> {
    std::iter::successors(ALL.get(), |lease| lease.next.get())
}

impl Lease {
    fn of_this_thread() -> Option<&'static Self> {
        let take = || {
            let mut link = &ALL;
            loop {
                let lease = link.get_or_init(|| Box::leak(Box::default()));
                if !lease.has_thread.load(Relaxed) && !lease.has_thread.swap(true, SeqCst) {
                    return Holder(lease);
                }
                link = &lease.next;
            }
        };
        OWN.with_or_init(take, |holder| holder.0)
    }

    #[inline(always)]
    fn change(&self, from: u64, to: u64) -> bool {
        self.state
            .compare_exchange(from, to, SeqCst, SeqCst)
            .is_ok()
    }

    /// Ends the lease, unless somebody else is changing it. Returns whether it is free now.
    fn try_revoke(&self) -> bool {
        let state = self.state.load(SeqCst);
        match state & PHASE {
            FREE => true,
            // The stop will turn the counters off.
            IN_USE => self.change(state, FREE),
            IDLE if self.change(state, CHANGING) => {
                for (fd, id) in &self.leaders {
                    Descriptor {
                        fd: fd.load(Relaxed),
                        id: id.load(Relaxed),
                    }
                    .disable_if_intact();
                }
                self.state.store(FREE, SeqCst);
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn revoke(&self) {
        if self.state.load(SeqCst) != FREE {
            // A handler that found the lease changing would wait for ever for the frame that it interrupted.
            with_signals_blocked(|| retry(|| self.try_revoke().then_some(())));
        }
    }

    /// At a tick: whether the lease is in force, and has been earned.
    fn review(&self) -> bool {
        let starts = self.starts.load(Relaxed);
        let recent = starts.wrapping_sub(self.starts_at_tick.swap(starts, Relaxed));
        self.state.load(SeqCst) != FREE && (recent >= STARTS || !self.try_revoke())
    }
}

/// The helper thread's job.
fn supervise() {
    for _ in 0..MOST_TICKS {
        bare_thread::sleep(TICK);
        if all().filter(|lease| lease.review()).count() == 0 {
            break;
        }
    }
    IS_SUPERVISED.store(false, SeqCst);
    for lease in all() {
        while !lease.try_revoke() {
            bare_thread::sleep(TICK / 100);
        }
    }
}

fn revoke_all() {
    all().for_each(Lease::revoke);
}

/// Frees the counters that a stopped set of this thread holds.
#[inline]
pub fn give_way() {
    OWN.with(|holder| holder.0.revoke());
}

/// In a forked child the leases are the parent's, whose counters must stay on.
pub fn forget_after_fork() {
    let own = OWN.with(|holder| std::ptr::from_ref(holder.0));
    for lease in all() {
        lease.state.store(FREE, SeqCst);
        lease.has_thread.store(own == Some(lease), SeqCst);
    }
    IS_SUPERVISED.store(false, SeqCst);
    HELPER.forget();
}

/// One set's claim to its thread's lease.
pub struct Tenant {
    lease: &'static Lease,
    leaders: Vec<Descriptor>,
    /// The lease's state while this set has it, without the phase.
    key: u64,
    /// Starts with a system call, and the time of the first of them.
    starts: AtomicU32,
    since: AtomicI64,
}

impl Tenant {
    /// For counters that count the calling thread, and that it can read without a system call.
    pub fn new(leaders: Vec<Descriptor>) -> Option<Self> {
        let key = leaders.first()?.id << PHASE.count_ones();
        FAST_RESTART.is_on().then_some(())?;
        Some(Self {
            lease: Lease::of_this_thread()?,
            leaders,
            key,
            starts: 0.into(),
            since: 0.into(),
        })
    }

    /// Counts a start that is about to turn the counters on, after [`give_way`]. Returns whether it earned a lease.
    pub fn earn(&self) -> bool {
        let starts = self.starts.load(Relaxed) + 1;
        self.starts.store(starts % STARTS, Relaxed);
        let now = || clock_nsec(libc::CLOCK_MONOTONIC);
        if starts == 1 {
            self.since.store(now(), Relaxed);
        }
        starts == STARTS
            && now() - self.since.load(Relaxed) < TICK.as_nanos() as i64
            && RIVALS.load(Relaxed) == 0
            && !bare_thread::caller_is_real_time()
            && with_signals_blocked(|| self.take())
    }

    #[cold]
    fn take(&self) -> bool {
        let lease = self.lease;
        if !lease.change(FREE, CHANGING) {
            return false;
        }
        for (index, (fd, id)) in lease.leaders.iter().enumerate() {
            let leader = self.leaders.get(index).unwrap_or(&Descriptor::NONE);
            fd.store(leader.fd, Relaxed);
            id.store(leader.id, Relaxed);
        }
        // The next tick may come at once.
        lease
            .starts_at_tick
            .store(lease.starts.load(Relaxed).wrapping_sub(STARTS), Relaxed);
        lease.state.store(self.key | IN_USE, SeqCst);
        if !IS_SUPERVISED.swap(true, SeqCst) && !HELPER.start(supervise) {
            IS_SUPERVISED.store(false, SeqCst);
            revoke_all();
        }
        // A rival that began meanwhile may have missed this lease.
        if RIVALS.load(SeqCst) > 0 {
            lease.revoke();
        }
        lease.state.load(SeqCst) != FREE
    }

    /// At a start. Returns whether the counters are still on, and will stay so.
    #[inline(always)]
    pub fn resume(&self) -> bool {
        let lease = self.lease;
        lease
            .starts
            .store(lease.starts.load(Relaxed).wrapping_add(1), Relaxed);
        lease.change(self.key | IDLE, self.key | IN_USE)
    }

    /// At a stop. Returns whether the counters may stay on.
    #[inline(always)]
    pub fn pause(&self) -> bool {
        self.lease.change(self.key | IN_USE, self.key | IDLE)
    }

    /// Gives up the lease, if this set has it. A stopped set's counters are off afterwards.
    pub fn release(&self) {
        let state = self.lease.state.load(SeqCst);
        if state & !PHASE == self.key || state == CHANGING {
            self.lease.revoke();
        }
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        self.release();
    }
}

/// Counters that any stopped set could be in the way of: they take turns, or they count other threads or a CPU.
/// While they run there are no leases.
#[derive(Default)]
pub struct Rival {
    is_running: AtomicBool,
}

impl Rival {
    pub fn begin(&self) {
        if !self.is_running.swap(true, SeqCst) {
            RIVALS.fetch_add(1, SeqCst);
        }
        revoke_all();
    }

    pub fn end(&self) {
        if self.is_running.swap(false, SeqCst) {
            RIVALS.fetch_sub(1, SeqCst);
        }
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        self.end();
    }
}
