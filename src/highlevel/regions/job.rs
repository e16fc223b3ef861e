//! Which run of a program this process belongs to.

use std::iter::successors;
use std::time::{Duration, SystemTime};

use super::launch::Launch;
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
    /// When the program's launcher started.
    pub launched: SystemTime,
    /// Like `id`, of the launcher: the nearest ancestor that is no wrapper around this one rank.
    pub launcher: Option<String>,
    pub launch: Launch,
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

    fn name(self) -> String {
        format!("{}-{}", self.id, self.start_tick)
    }

    /// Whether it was started with the same rank, as `timeout` or a script around a rank is, or is a subshell.
    fn is_wrapper(self, root: &Root, launch: &Launch) -> bool {
        let Some(variable) = launch.rank_variable else {
            return false;
        };
        let own_rank = format!("{variable}={}", std::env::var(variable).unwrap_or_default());
        let environment = std::fs::read(root.path(format!("proc/{}/environ", self.id)));
        environment.is_ok_and(|environment| {
            let is_subshell = self.flags & FORKED_WITHOUT_EXEC != 0;
            is_subshell
                || (environment.split(|&byte| byte == 0)).any(|entry| entry == own_rank.as_bytes())
        })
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
        let program = successors(Process::read(root, "self"), forked_from).last();
        let launch = Launch::current();
        let parent = program.and_then(|program| program.parent(root));
        let beyond = |process: &Process| {
            process
                .is_wrapper(root, &launch)
                .then(|| process.parent(root))?
        };
        let launcher = successors(parent, beyond).last();
        Self {
            id: program.map_or_else(|| format!("{}-{uptime}", std::process::id()), Process::name),
            started: program.map_or(now, |program| time_of(program.start_tick + 1)),
            launched: launcher
                .or(program)
                .map_or(now, |process| time_of(process.start_tick)),
            launcher: launcher.map(Process::name),
            launch,
        }
    }
}
