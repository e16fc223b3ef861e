//! The overflow signal, and a timer that sends it.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::time::Duration;
use std::{io, mem, ptr};

use super::lock::Lock;
use super::mask::{Signals, keeping_errno, without_write_signals};
use super::thread::current_tid;
use super::{arch, fork};

/// The same signal as upstream's, which programs already keep clear of.
pub fn overflow_signal() -> c_int {
    libc::SIGRTMIN() + 2
}

/// A counter that counts the kernel can overflow inside `execve`, and the new program then gets the signal. So such a
/// counter sends this one, which is ignored by default.
const HARMLESS_SIGNAL: c_int = libc::SIGURG;

/// Where a signal found its thread.
#[derive(Clone, Copy)]
pub struct Interruption {
    pub address: usize,
    /// The `ucontext_t`.
    pub context: *mut c_void,
}

static LISTENER: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());
static HAS_HARMLESS_SIGNAL: AtomicBool = AtomicBool::new(false);
static TAKEN: Lock<Taken> = Lock::new(Taken {
    listeners: 0,
    dispositions: Vec::new(),
});

struct Taken {
    listeners: usize,
    /// What the program had.
    dispositions: Vec<(c_int, libc::sigaction)>,
}

extern "C" fn on_signal(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: `Listening::new` stored a function of this type before it installed this handler, and the kernel passes
    // a `ucontext_t` to an SA_SIGINFO handler.
    keeping_errno(|| unsafe {
        let listener: fn(Interruption) = mem::transmute(LISTENER.load(Ordering::Acquire));
        let interrupted = &*context.cast::<libc::ucontext_t>();
        // A program keeps its handler away by blocking the overflow signal, and knows of no other.
        if signal == overflow_signal()
            || libc::sigismember(&interrupted.uc_sigmask, overflow_signal()) == 0
        {
            listener(Interruption {
                address: arch::program_counter(interrupted),
                context,
            });
        }
    })
}

/// Sets a signal's disposition, if there is a new one. Returns the one before.
pub(super) fn swap_disposition(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeroes are a valid `sigaction`. The library is never unloaded, so its handlers stay mapped.
    unsafe {
        let mut before = mem::zeroed();
        libc::sigaction(signal, new.map_or(ptr::null(), ptr::from_ref), &mut before);
        before
    }
}

/// Keeps the overflow signal's handler installed. With the last of these, the program gets its dispositions back.
pub struct Listening(());

impl Listening {
    /// `listener` is called on each overflow signal.
    pub fn new(listener: fn(Interruption)) -> Self {
        LISTENER.store(listener as *mut (), Ordering::Release);
        let mut taken = TAKEN.lock();
        taken.listeners += 1;
        taken.take(overflow_signal(), true);
        // When the signal queue is full the kernel sends SIGIO instead, which is fatal by default.
        taken.take(libc::SIGIO, false);
        Self(())
    }

    /// Takes the place of one that will never be dropped.
    pub fn successor(&self) -> Self {
        Self(())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let Some(mut taken) = TAKEN.lock_patiently() else {
            return;
        };
        taken.listeners -= 1;
        if taken.listeners > 0 {
            return;
        }
        HAS_HARMLESS_SIGNAL.store(false, Ordering::Relaxed);
        for (signal, programs) in taken.dispositions.drain(..) {
            if is_ours(&swap_disposition(signal, None)) {
                // To ignore a signal empties every thread's queue of it. One that met the default action would kill.
                swap_disposition(
                    signal,
                    Some(&libc::sigaction {
                        sa_sigaction: libc::SIG_IGN,
                        ..programs
                    }),
                );
                swap_disposition(signal, Some(&programs));
            }
        }
    }
}

fn is_ours(disposition: &libc::sigaction) -> bool {
    disposition.sa_sigaction == on_signal as *const () as usize
}

impl Taken {
    /// Installs our handler. Returns whether the signal is ours.
    fn take(&mut self, signal: c_int, even_if_handled: bool) -> bool {
        let present = swap_disposition(signal, None);
        if is_ours(&present) || !(even_if_handled || present.sa_sigaction == libc::SIG_DFL) {
            return is_ours(&present);
        }
        // SAFETY: zeroes are a valid `sigaction`, with an empty mask.
        let mut ours: libc::sigaction = unsafe { mem::zeroed() };
        ours.sa_sigaction = on_signal as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        for blocked in [overflow_signal(), libc::SIGIO, HARMLESS_SIGNAL] {
            // SAFETY: the mask is initialised.
            unsafe { libc::sigaddset(&mut ours.sa_mask, blocked) };
        }
        self.dispositions.retain(|&(own, _)| own != signal);
        self.dispositions
            .push((signal, swap_disposition(signal, Some(&ours))));
        true
    }
}

/// The signal that a counter should send, while a [`Listening`] lives.
pub fn signal_for_counter(counts_kernel: bool) -> c_int {
    let mut taken = TAKEN.lock();
    if counts_kernel && taken.listeners > 0 && taken.take(HARMLESS_SIGNAL, false) {
        HAS_HARMLESS_SIGNAL.store(true, Ordering::Relaxed);
        return HARMLESS_SIGNAL;
    }
    overflow_signal()
}

fn signals_in_use() -> Signals {
    let signals = [overflow_signal(), HARMLESS_SIGNAL];
    Signals::of(&signals[..1 + usize::from(HAS_HARMLESS_SIGNAL.load(Ordering::Relaxed))])
}

/// Whether this mask has the overflow signal blocked, as it has while its handler runs.
pub fn blocks_overflow(mask: Signals) -> bool {
    mask.includes(Signals::of(&[overflow_signal()]))
}

/// Whether an overflow signal waits for this thread, which has it blocked.
pub fn is_overflow_pending() -> bool {
    Signals::pending().meets(signals_in_use())
}

/// Takes the overflow signals that wait for this thread off its queue, up to a bound, since more may keep coming.
pub fn discard_pending_overflows() {
    const MOST: usize = 256;
    (0..MOST).find(|_| !signals_in_use().discard_one());
}

/// Sends the overflow signal to the calling thread, while a [`Listening`] lives.
pub fn raise() {
    // SAFETY: the call takes no pointer.
    unsafe { libc::raise(overflow_signal()) };
}

/// Runs the overflow signal's handler now, even if this thread has the signal blocked. Returns false if the program
/// has replaced that handler.
pub fn deliver_now() -> bool {
    let is_installed = is_ours(&swap_disposition(overflow_signal(), None));
    if is_installed {
        let before = Signals::of(&[overflow_signal()]).unblock();
        raise();
        before.restore();
    }
    is_installed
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

/// Writes one line to stderr. It takes no lock, allocates nothing, raises no signal and is no cancellation point.
pub fn write_stderr(pieces: [&[u8]; 3]) {
    let line = [pieces[0], pieces[1], pieces[2], b"\n"].map(io::IoSlice::new);
    // SAFETY: `IoSlice` has the layout of `iovec`.
    without_write_signals(|| unsafe {
        arch::syscall3(
            libc::SYS_writev,
            libc::STDERR_FILENO as usize,
            line.as_ptr() as usize,
            line.len(),
        )
    });
}
