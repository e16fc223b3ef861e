//! The overflow signal, and a timer that sends it.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use super::thread::current_tid;
use super::{arch, fork};

/// The same signal as upstream's, which programs already keep clear of.
pub fn overflow_signal() -> c_int {
    libc::SIGRTMIN() + 2
}

/// Where a signal found its thread.
#[derive(Clone, Copy)]
pub struct Interruption {
    pub address: usize,
    /// The `ucontext_t`.
    pub context: *mut c_void,
}

static LISTENER: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: `listen` stored a function of this type before it installed this handler, the kernel passes a
    // `ucontext_t` to an SA_SIGINFO handler, and `errno` belongs to this thread.
    unsafe {
        let listener: fn(Interruption) = mem::transmute(LISTENER.load(Ordering::Acquire));
        let errno = *libc::__errno_location();
        let address = arch::program_counter(&*context.cast());
        listener(Interruption { address, context });
        *libc::__errno_location() = errno;
    }
}

/// Calls `listener` on each overflow signal. The handler stays for good: a queued real-time signal that met the
/// default action would kill the process.
pub fn listen(listener: fn(Interruption)) -> io::Result<()> {
    LISTENER.store(listener as *mut (), Ordering::Release);
    // SAFETY: all-zero `sigaction`s are valid, and the library is never unloaded, so the handler stays mapped.
    unsafe {
        let mut ours: libc::sigaction = mem::zeroed();
        ours.sa_sigaction = on_signal as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaddset(&mut ours.sa_mask, overflow_signal());
        libc::sigaddset(&mut ours.sa_mask, libc::SIGIO);
        if libc::sigaction(overflow_signal(), &ours, ptr::null_mut()) != 0 {
            return Err(io::Error::last_os_error());
        }
        // When the signal queue is full the kernel sends SIGIO instead, which is fatal by default.
        let mut present: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGIO, ptr::null(), &mut present);
        if present.sa_sigaction == libc::SIG_DFL {
            libc::sigaction(libc::SIGIO, &ours, ptr::null_mut());
        }
    }
    Ok(())
}

/// Runs `action` with every signal blocked on this thread. Safe in a signal handler.
pub fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    // The raw call, since `pthread_sigmask` leaves out the C library's own signals.
    let set_mask = |mask: u64| {
        let mut before = 0u64;
        // SAFETY: the kernel's signal set is one word, and both outlive the call.
        unsafe {
            libc::syscall(
                libc::SYS_rt_sigprocmask,
                libc::SIG_SETMASK,
                &raw const mask,
                &raw mut before,
                size_of::<u64>(),
            )
        };
        before
    };
    let before = set_mask(u64::MAX);
    let outcome = action();
    set_mask(before);
    outcome
}

fn overflow_mask() -> u64 {
    1 << (overflow_signal() - 1)
}

/// Whether this thread has the overflow signal blocked, as it has while its handler runs.
pub fn is_overflow_blocked() -> bool {
    let mut blocked = 0u64;
    // SAFETY: the kernel's signal set is one word, and without a new one the mask stays as it is.
    unsafe {
        libc::syscall(
            libc::SYS_rt_sigprocmask,
            libc::SIG_BLOCK,
            0usize,
            &raw mut blocked,
            size_of::<u64>(),
        )
    };
    blocked & overflow_mask() != 0
}

/// Whether an overflow signal waits for this thread, which has it blocked.
pub fn is_overflow_pending() -> bool {
    let mut pending = 0u64;
    // SAFETY: the kernel's signal set is one word.
    unsafe {
        arch::syscall3(
            libc::SYS_rt_sigpending,
            &raw mut pending as usize,
            size_of::<u64>(),
            0,
        )
    };
    pending & overflow_mask() != 0
}

/// Takes the overflow signals that wait for this thread off its queue, up to a bound, since more may keep coming.
pub fn discard_pending_overflows() {
    const MOST: usize = 256;
    let (mask, no_wait) = (
        overflow_mask(),
        libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        },
    );
    // SAFETY: the mask and the time outlive the call, which is given no place to write to.
    let take = || unsafe {
        libc::syscall(
            libc::SYS_rt_sigtimedwait,
            &raw const mask,
            0usize,
            &raw const no_wait,
            size_of::<u64>(),
        )
    };
    (0..MOST).find(|_| take() < 0);
}

/// Sends the overflow signal to the calling thread, after [`listen`].
pub fn raise() {
    // SAFETY: the call takes no pointer.
    unsafe { libc::raise(overflow_signal()) };
}

/// Sends the overflow signal to the thread that made it, as that thread uses CPU time.
#[derive(Debug)]
pub struct CpuTimer {
    id: c_int,
    generation: u32,
}

impl CpuTimer {
    pub fn new() -> io::Result<Self> {
        let mut id: c_int = 0;
        // SAFETY: an all-zero `sigevent` is valid, and both pointers outlive the call. The raw call keeps librt
        // out of static links.
        let outcome = unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = overflow_signal();
            event.sigev_notify_thread_id = current_tid();
            let clock = libc::CLOCK_THREAD_CPUTIME_ID;
            libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut id)
        };
        if outcome != 0 {
            return Err(io::Error::last_os_error());
        }
        let generation = fork::generation();
        Ok(Self { id, generation })
    }

    /// A zero interval stops it. Safe in a signal handler.
    pub fn tick_every(&self, interval: Duration) {
        let period = libc::timespec {
            tv_sec: interval.as_secs() as _,
            tv_nsec: interval.subsec_nanos().into(),
        };
        let setting = libc::itimerspec {
            it_interval: period,
            it_value: period,
        };
        // SAFETY: `setting` outlives the call, which cannot fail for a timer that exists.
        unsafe {
            libc::syscall(
                libc::SYS_timer_settime,
                self.id,
                0,
                &raw const setting,
                0usize,
            )
        };
    }
}

impl Drop for CpuTimer {
    fn drop(&mut self) {
        if self.generation == fork::generation() {
            // SAFETY: the timer is ours.
            unsafe { libc::syscall(libc::SYS_timer_delete, self.id) };
        }
    }
}

/// Writes one line to stderr without a lock or an allocation.
pub fn write_stderr(pieces: [&[u8]; 3]) {
    let line = [pieces[0], pieces[1], pieces[2], b"\n"].map(io::IoSlice::new);
    // SAFETY: `IoSlice` has the layout of `iovec`.
    unsafe {
        libc::writev(
            libc::STDERR_FILENO,
            line.as_ptr().cast(),
            line.len() as c_int,
        )
    };
}
