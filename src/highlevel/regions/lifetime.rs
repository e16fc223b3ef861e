//! Which threads were alive at the same time. A job's rate needs that: the times of the others add up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static MOMENTS: AtomicU64 = AtomicU64::new(0);

/// A thread's first region and its end, numbered in the order of all such moments.
pub struct Lifetime {
    began: u64,
    ended: AtomicU64,
}

/// Ends the lifetime when it is dropped.
pub struct Alive(pub &'static Lifetime);

impl Alive {
    pub fn new() -> Self {
        Self(Box::leak(Box::new(Lifetime {
            began: MOMENTS.fetch_add(1, Relaxed),
            ended: u64::MAX.into(),
        })))
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        self.0.ended.store(MOMENTS.fetch_add(1, Relaxed), Relaxed);
    }
}

/// A lane for each thread, named after the first thread in it. The threads of a lane ran one after another.
pub fn lanes<'a>(threads: impl Iterator<Item = &'a Lifetime>) -> impl Iterator<Item = usize> {
    let mut by_end = BinaryHeap::new();
    threads.enumerate().map(move |(number, thread)| {
        let lane = match by_end.peek() {
            Some(&Reverse((ended, lane))) if ended < thread.began => {
                by_end.pop();
                lane
            }
            _ => number,
        };
        by_end.push(Reverse((thread.ended.load(Relaxed), lane)));
        lane
    })
}
