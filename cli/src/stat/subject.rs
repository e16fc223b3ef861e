//! What decides how long the counting lasts: a program, or else the end of other processes or an interrupt.

use std::io;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::child::Supervised;

const LOOK_INTERVAL: Duration = Duration::from_millis(20);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub enum Subject {
    Program(Box<Supervised>),
    /// With none, only an interrupt ends it.
    Processes(Vec<u32>),
}

/// Its first thread stays a zombie for as long as others run.
pub fn is_alive(process: u32) -> bool {
    let status = std::fs::read(format!("/proc/{process}/status")).unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let has_ended = status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
    !status.is_empty() && !has_ended
}

impl Subject {
    #[allow(unsafe_code)]
    pub fn until_end_of(processes: Vec<u32>) -> Self {
        extern "C" fn note(_: libc::c_int) {
            IS_INTERRUPTED.store(true, Relaxed);
        }
        for signal in [libc::SIGINT, libc::SIGTERM] {
            // SAFETY: the handler only stores to an atomic.
            unsafe { libc::signal(signal, note as extern "C" fn(_) as libc::sighandler_t) };
        }
        Self::Processes(processes)
    }

    /// Waits for at most `limit`. Gives a status once it is over.
    pub fn wait(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        match self {
            Self::Program(program) => program.wait(limit),
            Self::Processes(processes) => {
                std::thread::sleep(limit.min(LOOK_INTERVAL));
                let have_ended = !processes.is_empty() && !processes.iter().copied().any(is_alive);
                Ok((have_ended || IS_INTERRUPTED.load(Relaxed)).then(ExitStatus::default))
            }
        }
    }
}
