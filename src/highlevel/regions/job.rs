//! Which run of a program this process belongs to.

use std::time::{Duration, SystemTime};

use crate::sys;
use crate::sys::host::clock_nsec;
use crate::sys::root::Root;

/// `PF_FORKNOEXEC` of Linux's `sched.h`.
const FORKED_WITHOUT_EXEC: u64 = 0x40;

pub struct Job {
    /// The same for a program and all that it forks.
    pub id: String,
    /// No earlier than the program's start, and within a clock tick of it.
    pub started: SystemTime,
    /// When the program's parent started: for an MPI rank, its launcher.
    pub launched: SystemTime,
}

#[derive(Clone, Copy)]
struct Process {
    id: u64,
    parent: u64,
    flags: u64,
    start_tick: u64,
}

impl Process {
    /// Fields 1, 4, 9 and 22 of `/proc/PID/stat`. The second is a name, which may hold anything.
    fn read(root: &Root, process: &str) -> Option<Self> {
        let stat = std::fs::read(root.path(format!("proc/{process}/stat"))).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let after_name = stat.rsplit_once(')')?.1;
        let field = |number: usize| after_name.split_whitespace().nth(number - 3)?.parse().ok();
        let id = stat.split(' ').next()?.parse().ok()?;
        Some(Self {
            id,
            parent: field(4)?,
            flags: field(9)?,
            start_tick: field(22)?,
        })
    }

    fn parent(self, root: &Root) -> Option<Self> {
        Self::read(root, &self.parent.to_string())
    }
}

impl Job {
    pub fn find(root: &Root) -> Self {
        let (now, uptime) = (SystemTime::now(), clock_nsec(libc::CLOCK_BOOTTIME) as u64);
        let time_of = |tick: u64| {
            now - Duration::from_nanos(uptime.saturating_sub(tick * sys::process::tick_nsec()))
        };
        let forked_from = |process: &Process| {
            (process.flags & FORKED_WITHOUT_EXEC != 0).then(|| process.parent(root))?
        };
        match std::iter::successors(Process::read(root, "self"), forked_from).last() {
            Some(program) => Self {
                id: format!("{}-{}", program.id, program.start_tick),
                started: time_of(program.start_tick + 1),
                launched: time_of(program.parent(root).unwrap_or(program).start_tick),
            },
            None => Self {
                id: format!("{}-{uptime}", std::process::id()),
                started: now,
                launched: now,
            },
        }
    }
}
