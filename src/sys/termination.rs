//! Acting on SIGTERM first, and then letting the program have it as if nothing had.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use super::lock::Lock;
use super::mask::{Signals, keeping_errno};
use super::signal::swap_disposition;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// A program's handler may call the one that it replaced, which is ours. So each of the program's dispositions gets a
/// handler of its own, and the calls form a chain and not a loop.
const HANDLERS: [Handler; 4] = [
    on_signal::<0>,
    on_signal::<1>,
    on_signal::<2>,
    on_signal::<3>,
];

static PROGRAMS: [OnceLock<libc::sigaction>; HANDLERS.len()] =
    [const { OnceLock::new() }; HANDLERS.len()];
static FIRST_ACT: OnceLock<fn()> = OnceLock::new();
/// Each handler's address as it was installed. A function may have more than one.
static INSTALLED: [OnceLock<usize>; HANDLERS.len()] = [const { OnceLock::new() }; HANDLERS.len()];

extern "C" fn on_signal<const LINK: usize>(
    signal: c_int,
    info: *mut libc::siginfo_t,
    context: *mut c_void,
) {
    let (Some(programs), Some(act)) = (PROGRAMS[LINK].get(), FIRST_ACT.get()) else {
        return;
    };
    keeping_errno(act);
    if programs.sa_sigaction != libc::SIG_DFL {
        // SAFETY: the program installed this function. One that takes only the number ignores the other registers.
        return unsafe { std::mem::transmute::<usize, Handler>(programs.sa_sigaction) }(
            signal, info, context,
        );
    }
    // A handler that chains to this one would have found the default, and called nothing.
    if INSTALLED[LINK].get() == Some(&swap_disposition(signal, None).sa_sigaction) {
        swap_disposition(signal, Some(programs));
        // SAFETY: the call takes no pointer.
        unsafe { libc::raise(signal) };
        Signals::of(&[signal]).unblock();
    }
}

/// Has `act` run in a handler before whatever SIGTERM does now, unless it is ignored. Call it again to get ahead of a
/// handler that was installed since.
pub fn precede_handler(act: fn()) {
    static CHANGING: Lock<()> = Lock::new(());
    let _one_at_a_time = CHANGING.lock();
    FIRST_ACT.get_or_init(|| act);
    let present = swap_disposition(libc::SIGTERM, None);
    let is_ours = INSTALLED
        .iter()
        .any(|own| own.get() == Some(&present.sa_sigaction));
    if is_ours || present.sa_sigaction == libc::SIG_IGN {
        return;
    }
    let serves = |link: &OnceLock<libc::sigaction>| {
        link.get_or_init(|| present).sa_sigaction == present.sa_sigaction
    };
    let Some(link) = PROGRAMS.iter().position(serves) else {
        return;
    };
    let mut ours = present;
    ours.sa_sigaction = *INSTALLED[link].get_or_init(|| HANDLERS[link] as usize);
    ours.sa_flags |= libc::SA_SIGINFO;
    if present.sa_sigaction == libc::SIG_DFL {
        ours.sa_flags = libc::SA_SIGINFO;
    }
    let replaced = swap_disposition(libc::SIGTERM, Some(&ours));
    // The program has changed it this very moment.
    if replaced.sa_sigaction != present.sa_sigaction {
        swap_disposition(libc::SIGTERM, Some(&replaced));
    }
}
