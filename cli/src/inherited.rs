//! What this process inherited and Rust's start-up changes. A program that it runs gets the original.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{mem, ptr};

static IGNORED_SIGPIPE: AtomicBool = AtomicBool::new(false);
/// Rust opens `/dev/null` in place of a standard stream that is closed.
static CLOSED: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_START_UP: extern "C" fn() = remember;

extern "C" fn remember() {
    // SAFETY: zeroes are a valid `sigaction`, and neither call changes anything.
    unsafe {
        let mut on_pipe: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGPIPE, ptr::null(), &mut on_pipe);
        IGNORED_SIGPIPE.store(on_pipe.sa_sigaction == libc::SIG_IGN, Relaxed);
        for (fd, closed) in (0..).zip(&CLOSED) {
            closed.store(libc::fcntl(fd, libc::F_GETFD) < 0, Relaxed);
        }
    }
}

pub fn pass_on(command: &mut Command) -> &mut Command {
    // SAFETY: the closure runs just before exec, and makes only async-signal-safe calls.
    unsafe {
        command.pre_exec(|| {
            if IGNORED_SIGPIPE.load(Relaxed) {
                libc::signal(libc::SIGPIPE, libc::SIG_IGN);
            }
            for (fd, _) in (0..)
                .zip(&CLOSED)
                .filter(|(_, closed)| closed.load(Relaxed))
            {
                libc::close(fd);
            }
            Ok(())
        })
    }
}
