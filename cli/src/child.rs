//! Running a program on a user's behalf: signals are passed on to it, and this process ends as it did.

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{io, mem, ptr};

/// What users, shells and batch systems send to end or to warn a job.
const PASSED_ON: [c_int; 7] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
];

fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: all zeros is the empty set, and `sigaddset` writes only to it.
    unsafe {
        let mut set = mem::zeroed();
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

pub struct Supervised {
    child: Child,
    awaited: libc::sigset_t,
    /// What this process had before.
    mask: libc::sigset_t,
    on_child: libc::sighandler_t,
}

impl Supervised {
    /// The program gets the signal mask and dispositions that this process had. This process must have one thread,
    /// and keeps the signals blocked from then on, so that a late one cannot cut its report short.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let awaited = set_of(PASSED_ON.into_iter().chain([libc::SIGCHLD]));
        let mut mask = set_of([]);
        // An ignored SIGCHLD would discard the exit status.
        // SAFETY: the default disposition runs no code of ours.
        let on_child = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        // SAFETY: both pointers are to initialised signal sets.
        unsafe { libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut mask) };
        // SAFETY: the closure runs between fork and exec, and makes only async-signal-safe calls.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGCHLD, on_child);
                libc::sigprocmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
                Ok(())
            });
        }
        let child = crate::inherited::pass_on(command).spawn()?;
        Ok(Self {
            child,
            awaited,
            mask,
            on_child,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Once the program has ended: gives this process its signals back, so that the next program inherits them too.
    pub fn release(self) {
        // SAFETY: the disposition and the mask are those that `spawn` replaced.
        unsafe {
            libc::signal(libc::SIGCHLD, self.on_child);
            libc::sigprocmask(libc::SIG_SETMASK, &self.mask, ptr::null_mut());
        }
    }

    /// Waits until the program ends, a signal has been passed on, or `limit` is over. Gives the status if it has ended.
    pub fn wait(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        let timeout = libc::timespec {
            tv_sec: limit.as_secs() as _,
            tv_nsec: limit.subsec_nanos().into(),
        };
        // SAFETY: all zeros is a valid `siginfo_t`, and each pointer is to a value of the expected type.
        let (signal, info) = unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            (libc::sigtimedwait(&self.awaited, &mut info, &timeout), info)
        };
        let child = self.child.id() as libc::pid_t;
        // A terminal signals the whole process group, and so does a program that signals its own group.
        let program_got_it_too = match info.si_code {
            libc::SI_KERNEL => [libc::SIGINT, libc::SIGQUIT].contains(&signal),
            // SAFETY: it reads an integer from the union, all of which is initialised.
            _ => child == unsafe { info.si_pid() },
        };
        if PASSED_ON.contains(&signal) && !program_got_it_too {
            // SAFETY: it takes only numbers. The child has not been reaped, so its id is still its own.
            unsafe { libc::kill(child, signal) };
        }
        self.child.try_wait()
    }
}

/// Keeps this process from writing a core file.
pub fn disable_core_dump() {
    // SAFETY: PR_SET_DUMPABLE takes a number, and touches no memory.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong) };
}

/// Ends this process as `signal` ended the program, but leaves no core file to overwrite the program's.
pub fn die_of(signal: c_int) -> ! {
    disable_core_dump();
    // SAFETY: no handler is installed, and the only pointer is to an initialised signal set.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    // The first process of a container is immune to its own signals.
    std::process::exit(128 + signal)
}
