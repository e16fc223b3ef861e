//! Sampling counters that follow the programs which this thread starts.

use std::collections::HashMap;

use super::diagnosis::{self, Attempt};
use super::encoding::{Class, Levels};
use super::places::Inherit;
use super::plan::{Spec, kernel_event};
use super::resolver::Pmus;
use super::samples::{SAMPLE_TYPE, Samples};
use crate::components::Native;
use crate::components::code::Code;
use crate::error::{Error, Result};
use crate::machine::files;
use crate::machine::topology::online_cpus;
use crate::sys::perf::{Attributes, Counter, DUMMY_EVENT, Place, Ring};

/// Not a multiple of the kernel's tick, so that samples do not keep step with it.
const SAMPLES_PER_SECOND: u64 = 3_989;
/// The software events `cpu-clock` and `task-clock`.
const CLOCKS: [u64; 2] = [0, 1];

pub struct Profiler {
    /// One for each CPU, since the kernel maps no buffer for an inherited counter that moves between them.
    rings: Vec<(u32, Ring)>,
    /// With the number of the event that each is a term of, and its weight there.
    counters: Vec<(Counter, usize, f64)>,
    events: usize,
    samples: Samples,
}

fn following_programs(mut attributes: Attributes, leads: bool) -> Attributes {
    attributes.sample_type = SAMPLE_TYPE;
    attributes.set_sample_id_all(1);
    attributes.set_inherit(1);
    attributes.set_disabled(leads.into());
    attributes.set_enable_on_exec(leads.into());
    attributes
}

fn on_cpu(cpu: u32) -> Place {
    Place {
        cpu: cpu as _,
        ..Place::CALLER
    }
}

fn sampling(spec: &Spec, rate: u64, leads: bool) -> Attributes {
    let mut attributes = following_programs(spec.attributes(Inherit::No), leads);
    // The kernel's other events come in bursts, and are rare enough to take them all.
    let is_steady = spec.part.class != Class::Software
        || (attributes.type_ == DUMMY_EVENT.0 && CLOCKS.contains(&attributes.config));
    attributes.set_freq(is_steady.into());
    attributes.__bindgen_anon_1.sample_period = if is_steady { rate } else { 1 };
    attributes
}

impl Profiler {
    pub fn open() -> Result<Self> {
        let mut tracker = following_programs(Attributes::default(), true);
        (tracker.type_, tracker.config) = DUMMY_EVENT;
        tracker.set_exclude_kernel(1);
        tracker.set_mmap(1);
        tracker.set_comm(1);
        tracker.set_comm_exec(1);
        tracker.set_task(1);
        let ring = |cpu: u32| {
            let ring = Counter::open(&tracker, on_cpu(cpu), None).and_then(Ring::map);
            Ok((
                cpu,
                ring.map_err(|cause| Error::system("make a buffer for samples", &cause))?,
            ))
        };
        Ok(Self {
            rings: online_cpus(Pmus::host().root())?
                .into_iter()
                .map(ring)
                .collect::<Result<_>>()?,
            counters: Vec::new(),
            events: 0,
            samples: Samples::default(),
        })
    }

    /// Samples a weighted sum. Its terms on the core form a group, so that multiplexing thins them out alike.
    pub fn add(&mut self, terms: &[(&Native, f64)], in_kernel: bool) -> Result<()> {
        let pmus = Pmus::host();
        let most = files::number::<u64>(pmus.root(), "proc/sys/kernel/perf_event_max_sample_rate")?;
        let rate = SAMPLES_PER_SECOND.min(most.unwrap_or(u64::MAX));
        let domain = Levels {
            user: true,
            kernel: in_kernel,
            hypervisor: false,
        };
        let mut opened: Vec<(Counter, usize, f64)> = Vec::new();
        for &(cpu, ref ring) in &self.rings {
            let mut core_leader: Option<usize> = None;
            for &(native, weight) in terms {
                let event = kernel_event(native)?;
                for &part in &event.parts {
                    let levels = event.levels_in(Levels {
                        kernel: in_kernel || event.kernel_only,
                        ..domain
                    });
                    let spec = Spec {
                        levels,
                        ..Spec::in_user_mode(part)
                    };
                    if let Class::Core { core, .. } = part.class {
                        let cpus = pmus
                            .core_pmus()?
                            .get(usize::from(core))
                            .map(|pmu| &pmu.cpus);
                        if cpus.is_some_and(|cpus| !cpus.is_empty() && !cpus.contains(&cpu)) {
                            continue;
                        }
                    }
                    let (place, leader) = (on_cpu(cpu), core_leader.filter(|_| spec.is_core()));
                    let attributes = sampling(&spec, rate, leader.is_none());
                    let counter = Counter::open(&attributes, place, leader.map(|at| &opened[at].0))
                        .and_then(|counter| ring.receive_from(&counter).map(|()| counter));
                    let attempt = Attempt {
                        spec: Spec {
                            period: rate,
                            ..spec
                        },
                        place,
                        inherit: Inherit::ThreadsAndProcesses,
                    };
                    let counter =
                        counter.map_err(|cause| diagnosis::explain(pmus, &cause, &attempt))?;
                    if spec.is_core() {
                        core_leader.get_or_insert(opened.len());
                    }
                    opened.push((counter, self.events, weight));
                }
            }
        }
        self.counters.extend(opened);
        self.events += 1;
        Ok(())
    }

    pub fn collect(&mut self, is_last: bool) {
        for (_, ring) in &mut self.rings {
            self.samples.parse(&ring.drain());
        }
        self.samples.settle(is_last);
    }

    pub fn lost(&self) -> u64 {
        self.samples.lost
    }

    /// For each event, the number of its samples, and the events that they stand for at each place.
    pub fn results(&self) -> Vec<(u64, HashMap<Code, f64>)> {
        let terms: HashMap<u64, (usize, f64)> = (self.counters.iter())
            .map(|(counter, event, weight)| (counter.descriptor().id, (*event, *weight)))
            .collect();
        let mut results = vec![(0, HashMap::new()); self.events];
        for ((counter, code), hits) in &self.samples.hits {
            if let Some(&(event, weight)) = terms.get(counter) {
                results[event].0 += hits.samples;
                *results[event].1.entry(code.clone()).or_default() += weight * hits.events as f64;
            }
        }
        results
    }
}
