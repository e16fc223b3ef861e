//! Switching inherited counters while tasks are being created. It neither locks nor allocates.
//!
//! A `clone` copies a counter's state first, and joins the list that an ioctl goes through later. An ioctl in between
//! misses the new task, and all its descendants inherit the wrong state.

use std::ffi::CStr;
use std::fmt::Arguments;
use std::io::Write;

use super::Attributes;
use super::counter::{Place, close, open};
use crate::sys::files::{for_each_number, for_each_numbered_entry};
use crate::sys::mask::keeping_errno;
use crate::sys::thread::Tid;

const MOST_ROUNDS: usize = 4;
/// Each generation of processes takes about a kilobyte of stack.
const MOST_GENERATIONS: usize = 4;

/// Calls `switch` until no task of `process` or of its descendants can have missed it.
///
/// A cloning task holds the lock of its counters throughout. To open a counter on a task takes that lock, and so
/// waits for the clone. Before Linux 6.2 hardware and software have a lock each, so `probes` has one of each in use.
#[inline(never)]
pub fn switch_across_clones<E>(
    process: Tid,
    probes: &[Option<Attributes>],
    switch: impl Fn() -> Result<(), E>,
) -> Result<(), E> {
    switch()?;
    for _ in 0..MOST_ROUNDS {
        let awaited = census(process, MOST_GENERATIONS, &mut |task| {
            for probe in probes.iter().flatten() {
                let _ = keeping_errno(|| open(probe, Place { task, cpu: -1 }, -1)).map(close);
            }
        });
        switch()?;
        // A task born meanwhile may have been cloning in turn.
        if census(process, MOST_GENERATIONS, &mut |_| {}) == awaited {
            break;
        }
    }
    Ok(())
}

/// Visits the tasks, and gives the sum of their ids.
fn census(process: Tid, generations: usize, visit: &mut dyn FnMut(Tid)) -> u64 {
    let mut sum = 0;
    with_path(format_args!("/proc/{process}/task\0"), &mut |tasks| {
        let _ = for_each_numbered_entry(tasks, &mut |task| {
            visit(task as Tid);
            sum += u64::from(task);
            if generations > 1 {
                with_path(
                    format_args!("/proc/{process}/task/{task}/children\0"),
                    &mut |children| {
                        let _ = for_each_number(children, &mut |child| {
                            sum += census(child as Tid, generations - 1, visit)
                        });
                    },
                );
            }
        });
    });
    sum
}

fn with_path(path: Arguments, action: &mut dyn FnMut(&CStr)) {
    let mut text = [0; 48];
    let _ = text.as_mut_slice().write_fmt(path);
    CStr::from_bytes_until_nul(&text)
        .into_iter()
        .for_each(action);
}
