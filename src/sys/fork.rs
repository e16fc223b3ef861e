//! Noticing a fork, and keeping it from copying the library in the middle of a change.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::SeqCst};

use once_cell::race::OnceRef;

use super::lock::{PATIENCE, retry_within};

static GENERATION: AtomicU32 = AtomicU32::new(0);
static STAMP: OnceRef<AtomicU32> = OnceRef::new();
static CALLS_INSIDE: AtomicUsize = AtomicUsize::new(0);
static FORKS_WAITING: AtomicUsize = AtomicUsize::new(0);
static HANDLERS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Differs between a process and its forked child. Mappings and timers of another generation do not exist here.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(SeqCst)
}

/// Called once in a forked child, before it touches anything that it inherited.
pub fn begin_generation() {
    GENERATION.fetch_add(1, SeqCst);
    if let Some(word) = STAMP.get() {
        word.store(0, SeqCst);
    }
    CALLS_INSIDE.store(0, SeqCst);
    FORKS_WAITING.store(0, SeqCst);
}

/// Tells in a few instructions that the process is a child of the one that took it, even after a fork that skipped
/// the handlers.
pub struct Stamp {
    word: &'static AtomicU32,
    value: u32,
}

impl Stamp {
    pub fn now() -> Self {
        let map = || {
            // SAFETY: the mapping is zeroed, aligned and never freed.
            super::mapping::wiped_on_fork(size_of::<AtomicU32>())
                .map(|word| unsafe { word.cast().as_ref() })
        };
        match STAMP.get_or_try_init(map) {
            Ok(word) => {
                let value = generation() + 1;
                word.store(value, SeqCst);
                Self { word, value }
            }
            Err(_) => Self {
                word: &GENERATION,
                value: generation(),
            },
        }
    }

    #[inline(always)]
    pub fn is_stale(&self) -> bool {
        self.word.load(SeqCst) != self.value
    }
}

/// While one of these lives, `fork` in any thread waits, so a child finds every lock free.
///
/// Neither side waits for ever: each may have interrupted the other.
pub struct ForkBarrier {
    generation: u32,
}

impl ForkBarrier {
    pub fn raise() -> Self {
        let enter = || {
            CALLS_INSIDE.fetch_add(1, SeqCst);
            if FORKS_WAITING.load(SeqCst) == 0 {
                return Some(());
            }
            CALLS_INSIDE.fetch_sub(1, SeqCst);
            None
        };
        match retry_within(PATIENCE, enter) {
            Some(()) => Self {
                generation: generation(),
            },
            None => Self::raise_at_once(),
        }
    }

    /// Does not let a fork that is waiting go first.
    pub(super) fn raise_at_once() -> Self {
        CALLS_INSIDE.fetch_add(1, SeqCst);
        Self {
            generation: generation(),
        }
    }
}

impl Drop for ForkBarrier {
    fn drop(&mut self) {
        if self.generation == generation() {
            CALLS_INSIDE.fetch_sub(1, SeqCst);
        }
    }
}

/// Makes `fork` respect [`ForkBarrier`], and run `in_child`. Only the first call counts.
#[inline]
pub fn install_handlers(in_child: extern "C" fn()) {
    extern "C" fn before() {
        FORKS_WAITING.fetch_add(1, SeqCst);
        retry_within(PATIENCE, || (CALLS_INSIDE.load(SeqCst) == 0).then_some(()));
    }
    extern "C" fn in_parent() {
        FORKS_WAITING.fetch_sub(1, SeqCst);
    }
    if !HANDLERS_INSTALLED.load(SeqCst) && !HANDLERS_INSTALLED.swap(true, SeqCst) {
        // SAFETY: the library is never unloaded, so the handlers stay mapped.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    }
}
