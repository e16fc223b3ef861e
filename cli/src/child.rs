//! Running a program on a user's behalf: signals meant for it reach it, and its end becomes ours.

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
}

impl Supervised {
    /// The program gets the signal mask and dispositions that this process had. This process must have one thread,
    /// and keeps the signals blocked for good, so that a late one cannot cut its report short.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let awaited = set_of(PASSED_ON.into_iter().chain([libc::SIGCHLD]));
        let mut mask = set_of([]);
        // SAFETY: the sets are valid, no handler is installed, and the closure makes only async-signal-safe calls.
        unsafe {
            // An ignored SIGCHLD would discard the exit status.
            let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut mask);
            command.pre_exec(move || {
                libc::signal(libc::SIGCHLD, on_child);
                libc::sigprocmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
                Ok(())
            });
        }
        let child = command.spawn()?;
        Ok(Self { child, awaited })
    }

    /// Waits for the program's end, for a signal to pass on, or for `patience`.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        let timeout = libc::timespec {
            tv_sec: patience.as_secs() as _,
            tv_nsec: patience.subsec_nanos().into(),
        };
        // SAFETY: all zeros is a valid `siginfo_t`. The child has not been reaped, so the number is still its own.
        unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let signal = libc::sigtimedwait(&self.awaited, &mut info, &timeout);
            let child = self.child.id() as libc::pid_t;
            // A terminal signals the whole process group, and so does a program that signals its own.
            let has_it_already = match info.si_code {
                libc::SI_KERNEL => [libc::SIGINT, libc::SIGQUIT].contains(&signal),
                _ => info.si_pid() == child,
            };
            if PASSED_ON.contains(&signal) && !has_it_already {
                libc::kill(child, signal);
            }
        }
        self.child.try_wait()
    }
}

pub fn forgo_core_file() {
    // SAFETY: the arguments are numbers.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong) };
}

/// Ends this process as `signal` ended the program, but leaves no core file to overwrite the program's.
pub fn die_of(signal: c_int) -> ! {
    forgo_core_file();
    // SAFETY: the arguments are numbers and a valid set.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    // The first process of a container is immune to its own signals.
    std::process::exit(128 + signal)
}
