//! Measuring a machine's peak rate and bandwidths with a number of threads.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use indicatif::ProgressBar;
use serde::Serialize;

use super::kernels::{self, Access, Vectors};
use super::placement::{self, Level};

/// Short tries, of which the best counts: on a busy machine some of them still run undisturbed.
const TRY: Duration = Duration::from_millis(2);
const TRYING: Duration = Duration::from_millis(120);
const LEAST_TRIES: usize = 4;
const PIECE_BYTES: usize = 8 << 20;

#[derive(Serialize)]
pub struct Bandwidth {
    pub level: Level,
    /// That of the best loop.
    pub bytes_per_second: f64,
    pub bytes_per_thread: usize,
    pub loops: IndexMap<Access, f64>,
}

#[derive(Serialize)]
pub struct Roofs {
    pub threads: usize,
    pub instructions: &'static str,
    pub double_flops_per_second: f64,
    pub single_flops_per_second: f64,
    /// From L1 outwards.
    pub bandwidths: Vec<Bandwidth>,
}

/// Does some rounds on a thread's own data, and says how much work that was.
type Work<'a> = &'a (dyn Fn(&mut Data, u64) -> f64 + Sync);

struct Data {
    bytes: Vec<u8>,
    /// What a round covers. Rounds take the pieces in turn, so a try is short however much data there is.
    piece: usize,
    next: usize,
}

impl Data {
    fn pieces(&self) -> usize {
        self.bytes.len() / self.piece.max(1)
    }

    fn sweep(&mut self, vectors: Vectors, access: Access, rounds: u64) -> f64 {
        if self.pieces() == 1 {
            return vectors.sweep(access, &mut self.bytes, rounds);
        }
        let round = |_| {
            self.next = (self.next + 1) % self.pieces();
            vectors.sweep(
                access,
                &mut self.bytes[self.next * self.piece..][..self.piece],
                1,
            )
        };
        (0..rounds).map(round).sum()
    }
}

/// What the threads of one measurement share.
struct Team {
    size: usize,
    arrived: AtomicUsize,
    barrier: Barrier,
    /// The start, end and work of each thread in the present try.
    tries: std::sync::Mutex<Vec<(Instant, Instant, f64)>>,
}

impl Team {
    /// One try by all threads at once. Each gets its duration and its work.
    fn attempt(&self, work: Work, data: &mut Data, rounds: u64) -> (Duration, f64) {
        // Waking from the barrier takes a good part of a try.
        let all = (self.arrived.fetch_add(1, SeqCst) / self.size + 1) * self.size;
        while self.arrived.load(SeqCst) < all {
            std::hint::spin_loop();
        }
        let start = Instant::now();
        let amount = work(data, rounds);
        let own = (start, Instant::now(), amount);
        let tries = || {
            self.tries
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        tries().push(own);
        self.barrier.wait();
        let (first, last, sum) = (tries().iter()).fold((own.0, own.1, 0.0), |all, own| {
            (all.0.min(own.0), all.1.max(own.1), all.2 + own.2)
        });
        if self.barrier.wait().is_leader() {
            tries().clear();
        }
        (last - first, sum)
    }

    /// Work per second. All threads see the same figures, and so make the same number of tries.
    fn best_rate(&self, work: Work, data: &mut Data) -> f64 {
        // Until the caches are full of this loop's lines, its stores cause no write-backs.
        work(data, data.pieces() as u64);
        let (mut rounds, mut spent, mut tries, mut best) = (1, Duration::ZERO, 0, 0.0_f64);
        while spent < TRYING || tries < LEAST_TRIES {
            let (time, amount) = self.attempt(work, data, rounds);
            best = best.max(amount / time.as_secs_f64().max(1e-9));
            if amount / best < TRY.as_secs_f64() / 2.0 {
                rounds *= 2;
            } else {
                // A try that was interrupted must not use up the time of the others.
                (spent, tries) = (
                    spent + time.min(Duration::from_secs_f64(2.0 * amount / best)),
                    tries + 1,
                );
            }
        }
        best
    }
}

/// The rate of each kind of work, with a thread on each of `cpus`.
fn rates(cpus: &[u32], bytes: usize, works: &[Work]) -> Vec<f64> {
    let team = Team {
        size: cpus.len(),
        arrived: 0.into(),
        barrier: Barrier::new(cpus.len()),
        tries: Vec::new().into(),
    };
    std::thread::scope(|scope| {
        let member = |&cpu: &u32| {
            let team = &team;
            scope.spawn(move || {
                // One thread is best left to find an idle CPU. Any is measured all the same if it cannot be bound.
                if team.size > 1 {
                    let _ = crate::doctor::bind_to(&[cpu]);
                }
                // Written here, so that it lies in this CPU's own node. These bytes make ordinary numbers.
                let mut data = Data {
                    bytes: vec![0x3f; bytes],
                    piece: bytes / (bytes / PIECE_BYTES).max(1),
                    next: 0,
                };
                Vec::from_iter(works.iter().map(|work| team.best_rate(work, &mut data)))
            })
        };
        let members = Vec::from_iter(cpus.iter().map(member));
        members
            .into_iter()
            .filter_map(|member| member.join().ok())
            .last()
            .unwrap_or_default()
    })
}

fn bandwidth(vectors: Vectors, cpus: &[u32], level: Level, bytes: usize) -> Bandwidth {
    let loops = Access::ALL
        .map(|access| move |data: &mut Data, rounds| data.sweep(vectors, access, rounds));
    let rates = rates(cpus, bytes, &loops.each_ref().map(|work| work as Work));
    Bandwidth {
        level,
        bytes_per_second: rates.iter().copied().fold(0.0, f64::max),
        bytes_per_thread: bytes,
        loops: Access::ALL.into_iter().zip(rates).collect(),
    }
}

impl Roofs {
    /// With fewer threads if there are fewer CPUs.
    pub fn measure(threads: usize, progress: &ProgressBar) -> Result<Self> {
        let vectors =
            kernels::widest().context("roofs can be measured only on x86-64 and arm64")?;
        let cpus = placement::choose_cpus(threads)?;
        let step = |what: &str| {
            progress.set_message(format!(
                "Measuring {what} with {}",
                crate::report::counted(cpus.len() as u64, "thread")
            ))
        };
        step("the peak rate");
        let precisions = [false, true]
            .map(|is_single| move |_: &mut Data, rounds| vectors.compute(is_single, rounds));
        let peaks = rates(&cpus, 0, &precisions.each_ref().map(|work| work as Work));
        let of_level = |(level, bytes): (Level, usize)| {
            step(&format!("the bandwidth of {level}"));
            bandwidth(vectors, &cpus, level, bytes)
        };
        Ok(Self {
            threads: cpus.len(),
            instructions: vectors.name,
            double_flops_per_second: peaks[0],
            single_flops_per_second: peaks[1],
            bandwidths: placement::working_sets(&cpus)?
                .into_iter()
                .map(of_level)
                .collect(),
        })
    }

    pub fn peak(&self, is_single: bool) -> f64 {
        if is_single {
            self.single_flops_per_second
        } else {
            self.double_flops_per_second
        }
    }

    pub fn bandwidth(&self, level: Level) -> Option<f64> {
        self.bandwidths
            .iter()
            .find(|own| own.level == level)
            .map(|own| own.bytes_per_second)
    }
}
