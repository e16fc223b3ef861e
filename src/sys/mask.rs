//! A thread's signal mask. All of it is safe in a signal handler, and leaves `errno` alone.

use std::ffi::c_int;

/// A set of signals, as the kernel has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signals(u64);

impl Signals {
    pub const ALL: Self = Self(u64::MAX);
    /// All but those that an instruction raises, which are fatal if blocked, and the C library's own two, for
    /// which `setuid` in another thread waits.
    pub const ASYNCHRONOUS: Self = Self(
        !Self::of(&[
            libc::SIGSEGV,
            libc::SIGBUS,
            libc::SIGFPE,
            libc::SIGILL,
            libc::SIGTRAP,
            libc::SIGSYS,
            32,
            33,
        ])
        .0 & !Self::of(&[libc::SIGKILL, libc::SIGSTOP]).0,
    );

    pub const fn of(signals: &[c_int]) -> Self {
        match signals {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << (*first - 1) | Self::of(rest).0),
        }
    }

    pub fn includes(self, others: Self) -> bool {
        self.0 & others.0 == others.0
    }

    pub fn meets(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Those that this thread has blocked.
    pub fn blocked() -> Self {
        Self(0).block()
    }

    /// Those that are blocked, and wait for this thread or for the process.
    pub fn pending() -> Self {
        let mut pending = 0u64;
        // SAFETY: the kernel's signal set is one word.
        unsafe {
            super::arch::syscall3(
                libc::SYS_rt_sigpending,
                &raw mut pending as usize,
                size_of::<u64>(),
                0,
            )
        };
        Self(pending)
    }

    /// Returns the mask before.
    pub fn block(self) -> Self {
        self.apply(libc::SIG_BLOCK)
    }

    /// Returns the mask before.
    pub fn unblock(self) -> Self {
        self.apply(libc::SIG_UNBLOCK)
    }

    /// Makes these the blocked ones.
    pub fn restore(self) {
        self.apply(libc::SIG_SETMASK);
    }

    /// The raw call, since `pthread_sigmask` leaves out the C library's own signals.
    fn apply(self, how: c_int) -> Self {
        let mut before = 0u64;
        // SAFETY: the kernel's signal set is one word, and both outlive the call.
        unsafe {
            libc::syscall(
                libc::SYS_rt_sigprocmask,
                how,
                &raw const self.0,
                &raw mut before,
                size_of::<u64>(),
            )
        };
        Self(before)
    }

    /// Takes one pending signal of these off its queue. Returns whether there was one.
    pub fn discard_one(self) -> bool {
        let no_wait = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: the set and the time outlive the call, which is given no place to write to.
        keeping_errno(|| unsafe {
            libc::syscall(
                libc::SYS_rt_sigtimedwait,
                &raw const self.0,
                0usize,
                &raw const no_wait,
                size_of::<u64>(),
            )
        }) > 0
    }
}

pub fn keeping_errno<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: the C library gives the address of this thread's `errno`.
    unsafe {
        let saved = *libc::__errno_location();
        let outcome = action();
        *libc::__errno_location() = saved;
        outcome
    }
}

/// Runs `action` with every signal blocked on this thread.
pub fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    let before = Signals::ALL.block();
    let outcome = action();
    before.restore();
    outcome
}

/// Runs `write`. A closed pipe or the limit on file size then gives it an error, and does not end the program.
pub fn without_write_signals<T>(write: impl FnOnce() -> T) -> T {
    const RAISED: [c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];
    let before = Signals::of(&RAISED).block();
    let programs = Signals::pending();
    let outcome = write();
    for signal in RAISED.map(|signal| Signals::of(&[signal])) {
        if !programs.includes(signal) {
            signal.discard_one();
        }
    }
    before.restore();
    outcome
}
