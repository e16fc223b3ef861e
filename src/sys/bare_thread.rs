//! A thread that the C library does not know of.
//!
//! Unlike `pthread_create`, starting one is safe in a signal handler, and no profiler's wrapper sees it.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr};
use std::time::Duration;

use super::arch::syscall3;
use super::mapping;
use super::mask::{keeping_errno, with_signals_blocked};

const STACK_BYTES: usize = 64 << 10;

unsafe extern "C" {
    /// glibc's `clone`, under the name that sanitizers do not take for a fork.
    fn __clone(
        run: extern "C" fn(*mut c_void) -> c_int,
        stack: *mut c_void,
        flags: c_int,
        argument: *mut c_void,
        ...
    ) -> c_int;
}

/// Room for one such thread at a time.
pub struct BareThread {
    /// The kernel clears it once the thread has left its stack.
    is_alive: AtomicI32,
    stack: AtomicPtr<u8>,
}

impl BareThread {
    pub const fn new() -> Self {
        Self {
            is_alive: AtomicI32::new(0),
            stack: AtomicPtr::new(ptr::null_mut()),
        }
    }

    /// Runs `job` with every signal blocked. Returns whether it started. Leaves `errno` alone.
    ///
    /// The thread has no thread-local storage of its own, so `job` may use only atomics and raw system calls.
    pub fn start(&'static self, job: fn()) -> bool {
        extern "C" fn run(job: *mut c_void) -> c_int {
            // SAFETY: `start` passes a `fn()` as the argument.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(job)() };
            0
        }
        if self.is_alive.swap(1, AcqRel) != 0 {
            return false;
        }
        let flags = libc::CLONE_VM
            | libc::CLONE_FS
            | libc::CLONE_FILES
            | libc::CLONE_SIGHAND
            | libc::CLONE_THREAD
            | libc::CLONE_SYSVSEM
            | libc::CLONE_CHILD_CLEARTID;
        let (none, alive) = (ptr::null_mut::<c_void>(), self.is_alive.as_ptr());
        let has_started = keeping_errno(|| {
            self.stack_top().is_some_and(|top| {
                // SAFETY: no other thread is on the stack, and both it and `is_alive` last for good.
                with_signals_blocked(|| unsafe {
                    __clone(
                        run,
                        top.cast(),
                        flags,
                        job as *mut c_void,
                        none,
                        none,
                        alive,
                    )
                }) > 0
            })
        });
        if !has_started {
            self.is_alive.store(0, Release);
        }
        has_started
    }

    fn stack_top(&self) -> Option<*mut u8> {
        if self.stack.load(Acquire).is_null() {
            self.stack
                .store(mapping::zeroed(STACK_BYTES).ok()?.as_ptr(), Release);
        }
        Some(self.stack.load(Acquire).wrapping_add(STACK_BYTES))
    }

    /// The thread does not exist in a forked child.
    pub fn forget(&self) {
        self.is_alive.store(0, Release);
    }
}

/// Sleeps by a raw system call, which a bare thread may make, and which is no cancellation point.
pub fn sleep(time: Duration) {
    let time = libc::timespec {
        tv_sec: time.as_secs() as _,
        tv_nsec: time.subsec_nanos().into(),
    };
    // SAFETY: the call reads one `timespec`.
    unsafe { syscall3(libc::SYS_nanosleep, &raw const time as usize, 0, 0) };
}

/// Whether the caller has a real-time policy, under which a thread on the same CPU might never run.
pub fn caller_is_real_time() -> bool {
    // SAFETY: the argument is a number.
    let policy = unsafe { syscall3(libc::SYS_sched_getscheduler, 0, 0, 0) } as c_int;
    ![libc::SCHED_OTHER, libc::SCHED_BATCH, libc::SCHED_IDLE]
        .contains(&(policy & !libc::SCHED_RESET_ON_FORK))
}
