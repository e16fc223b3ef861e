//! Which CPUs the measuring threads run on, and how much data keeps each level busy.

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use papi::hardware::{Contents, Hardware};
use serde::Serialize;

const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Level {
    L1,
    L2,
    L3,
    #[serde(rename = "memory")]
    Memory,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::L1, Self::L2, Self::L3, Self::Memory];
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["L1", "L2", "L3", "memory"][*self as usize])
    }
}

fn of_cpu(cpu: u32, file: &str) -> Option<String> {
    std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/{file}")).ok()
}

pub fn allowed_cpus() -> Result<Vec<u32>> {
    let allowed = rustix::thread::sched_getaffinity(None)?;
    Ok((0..rustix::thread::CpuSet::MAX_CPU)
        .filter(|&cpu| allowed.is_set(cpu))
        .map(|cpu| cpu as u32)
        .collect())
}

/// Spread evenly over the cores, as a scheduler would. A core gets a second thread only once all have one.
pub fn choose_cpus(threads: usize) -> Result<Vec<u32>> {
    let mut taken = HashMap::<String, usize>::new();
    let (first, further): (Vec<u32>, Vec<u32>) = allowed_cpus()?.into_iter().partition(|&cpu| {
        let count = taken
            .entry(of_cpu(cpu, "topology/thread_siblings_list").unwrap_or(cpu.to_string()))
            .or_default();
        *count += 1;
        *count == 1
    });
    Ok(match threads <= first.len() {
        true => (0..threads)
            .map(|thread| first[thread * first.len() / threads])
            .collect(),
        false => first.into_iter().chain(further).take(threads).collect(),
    })
}

/// The most of `cpus` that share one data cache of this level.
fn sharers(cpus: &[u32], level: u32) -> usize {
    let mut users = HashMap::<String, usize>::new();
    for &cpu in cpus {
        let file = |index: u32, name: &str| of_cpu(cpu, &format!("cache/index{index}/{name}"));
        let index = (0..8)
            .find(|&index| file(index, "level").is_some_and(|own| own.trim() == level.to_string()));
        let unknown = if level < 3 {
            cpu.to_string()
        } else {
            String::new()
        };
        *users
            .entry(
                index
                    .and_then(|index| file(index, "shared_cpu_list"))
                    .unwrap_or(unknown),
            )
            .or_default() += 1;
    }
    users.into_values().max().unwrap_or(1)
}

/// For each level, a thread's bytes that fit it and overflow the one before. A cache of unknown size is left out.
pub fn working_sets(cpus: &[u32]) -> Result<Vec<(Level, usize)>> {
    let hardware = Hardware::host()?;
    let (mut sets, mut before) = (Vec::new(), 0);
    for (level, number) in Level::ALL.into_iter().zip(1..=3) {
        if let Some(cache) = hardware
            .cache(number, Contents::Data)
            .filter(|cache| cache.size > 0)
        {
            let share = cache.size as usize / sharers(cpus, number);
            sets.push((
                level,
                if before == 0 {
                    share / 2
                } else {
                    (before + share / 2).min(8 * before)
                },
            ));
            before += share;
        }
    }
    let memory: Option<u64> = hardware
        .numa_nodes
        .iter()
        .map(|node| node.memory_bytes)
        .sum();
    let room = memory.map_or(usize::MAX, |bytes| bytes as usize / 4 / cpus.len());
    sets.push((
        Level::Memory,
        (8 * before).max(256 * MIB / cpus.len()).min(room),
    ));
    Ok(sets)
}
