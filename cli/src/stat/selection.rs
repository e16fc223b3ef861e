//! The events and metrics of one run.

use std::collections::BTreeSet;

use papi::{
    Component, Count, Domain, ErrorKind, Event, EventInfo, EventSet, Metric, MetricGroup, Result,
    Target, Value,
};

/// Whom the CPU's and the `io` component count. The others count the machine.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Program,
    Processes(BTreeSet<u32>),
    Machine,
}

/// The same events for each of several processes, or one set. Their counts add up.
struct Sets {
    each: Vec<EventSet>,
    /// The latest counts of each, for when its process has gone.
    latest: Vec<Option<Vec<Count>>>,
    /// Some of the counts are from before the end.
    is_stale: bool,
    /// The `io` component's set for this process, to which the kernel adds the counts of the program when it has ended.
    is_own_io: bool,
    /// With `is_own_io`: the program's own counts while it runs.
    follower: Option<EventSet>,
}

/// An event in a set of its own, so that its failure costs no other event its count. Only the events of the top-down
/// register share a set, since they would otherwise take turns.
pub struct Counter {
    pub info: EventInfo,
    /// Whether it counts the program alone, and not all that happens while it runs.
    pub counts_program: bool,
    /// Its set among the selection's, and its position in that.
    place: (usize, usize),
}

pub struct ChosenEvent {
    pub name: String,
    pub counter: Result<Counter>,
}

pub struct ChosenMetric {
    pub metric: Metric,
    /// The positions of its events among the chosen ones.
    pub operands: Result<Vec<usize>>,
}

#[derive(Default)]
pub struct Selection {
    in_kernel: bool,
    scope: Scope,
    sets: Vec<Result<Sets>>,
    pub events: Vec<ChosenEvent>,
    pub metrics: Vec<ChosenMetric>,
}

fn add(sum: &mut Count, other: &Count) {
    sum.value = match (sum.value, other.value) {
        (Value::Signed(own), Value::Signed(other)) => Value::Signed(own.saturating_add(other)),
        (Value::Unsigned(own), Value::Unsigned(other)) => {
            Value::Unsigned(own.saturating_add(other))
        }
        (own, other) => Value::Real(own.as_f64() + other.as_f64()),
    };
    (sum.source, sum.coverage) = (
        sum.source.max(other.source),
        sum.coverage.min(other.coverage),
    );
}

impl Sets {
    fn take(
        &mut self,
        action: fn(&mut EventSet) -> Result<Vec<Count>>,
        may_be_gone: bool,
    ) -> Result<Vec<Count>> {
        let mut sums: Vec<Count> = Vec::new();
        for (set, latest) in self.each.iter_mut().zip(&mut self.latest) {
            let counts = match (action(set), latest) {
                (Ok(counts), latest) => latest.insert(counts),
                (Err(_), Some(latest)) if may_be_gone => {
                    self.is_stale = true;
                    latest
                }
                (Err(error), _) => return Err(error),
            };
            match sums.is_empty() {
                true => sums.clone_from(counts),
                false => sums
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(sum, own)| add(sum, own)),
            }
        }
        Ok(sums)
    }
}

impl Selection {
    pub fn new(scope: Scope, in_kernel: bool) -> Self {
        Self {
            scope,
            in_kernel,
            ..Self::default()
        }
    }

    fn targets(&self, component: Component) -> Vec<Target> {
        // The last three would count this process. Asked for another, they refuse, as `io` does for the machine.
        let has_target = component == Component::CPU
            || ["io", "topdown", "cuda", "appio"].contains(&component.name());
        match &self.scope {
            _ if !has_target => vec![Target::Thread],
            Scope::Program if component.name() == "io" => vec![Target::Thread],
            Scope::Program => vec![Target::Programs],
            Scope::Processes(ids) => ids.iter().copied().map(Target::OtherProcess).collect(),
            Scope::Machine => vec![Target::AllCpus],
        }
    }

    pub fn open(&mut self, name: &str) -> Result<Counter> {
        let event = Event::named(name)?;
        let (component, info) = (event.component()?, event.info()?);
        let is_io = component.name() == "io";
        let counts_program = (component == Component::CPU || is_io) && self.scope != Scope::Machine;
        let shares =
            |own: &&Counter| own.info.is_of_top_down_register && info.is_of_top_down_register;
        if let Some((index, last)) = self.counters().filter(shares).last().map(|own| own.place) {
            if self.sets[index]
                .as_mut()
                .is_ok_and(|sets| sets.each.iter_mut().all(|set| set.add(&event).is_ok()))
            {
                return Ok(Counter {
                    info,
                    counts_program,
                    place: (index, last + 1),
                });
            }
        }
        let options = EventSet::builder().multiplex(true);
        let options = if self.in_kernel && component == Component::CPU {
            options.domain(Domain::UserAndKernel)
        } else {
            options
        };
        let each = self
            .targets(component)
            .into_iter()
            .map(|target| options.target(target).build([&event]));
        let each = each.collect::<Result<Vec<_>>>()?;
        self.sets.push(Ok(Sets {
            latest: vec![None; each.len()],
            each,
            is_stale: false,
            is_own_io: is_io && self.scope == Scope::Program,
            follower: None,
        }));
        Ok(Counter {
            info,
            counts_program,
            place: (self.sets.len() - 1, 0),
        })
    }

    /// An unknown name is an error. An event that this machine cannot count is kept, with the reason.
    pub fn add_named(&mut self, name: &str) -> Result<()> {
        match Event::named(name) {
            Err(error) if error.kind() == ErrorKind::NoEvent => return Err(error),
            _ => self.add(name),
        };
        Ok(())
    }

    fn add(&mut self, name: &str) -> usize {
        let name = Event::named(name).map_or_else(|_| name.to_owned(), |event| event.to_string());
        let known = self.events.iter().position(|chosen| chosen.name == name);
        known.unwrap_or_else(|| {
            let counter = self.open(&name);
            self.events.push(ChosenEvent { name, counter });
            self.events.len() - 1
        })
    }

    /// Adds those metrics of a group that `wanted` accepts.
    pub fn add_group(
        &mut self,
        name: &str,
        wanted: impl Fn(&Metric) -> bool,
    ) -> anyhow::Result<()> {
        let metrics = MetricGroup::find(name)?.metrics()?;
        for metric in metrics.into_iter().filter(wanted) {
            let mut known = self.metrics.iter().map(|chosen| &chosen.metric);
            if let Some(known) = known.find(|known| known.name() == metric.name()) {
                anyhow::ensure!(
                    known.formula() == metric.formula(),
                    "two groups have different metrics called {:?}. Rename one.",
                    metric.name()
                );
            } else {
                let operands = (metric.events())
                    .map(|names| names.into_iter().map(|name| self.add(name)).collect());
                self.metrics.push(ChosenMetric { metric, operands });
            }
        }
        Ok(())
    }

    pub fn counters(&self) -> impl Iterator<Item = &Counter> {
        (self.events.iter()).filter_map(|chosen| chosen.counter.as_ref().ok())
    }

    pub fn start(&mut self) {
        for sets in &mut self.sets {
            if let Ok(Err(error)) = sets
                .as_mut()
                .map(|sets| sets.each.iter_mut().try_for_each(EventSet::start))
            {
                *sets = Err(error);
            }
        }
        self.poll();
    }

    fn own_io(&mut self) -> impl Iterator<Item = &mut Sets> {
        self.sets.iter_mut().flatten().filter(|sets| sets.is_own_io)
    }

    /// Lets [`Self::read`] see the input and output of the program that has just started.
    pub fn follow(&mut self, program: u32) {
        for sets in self.own_io() {
            let follower = EventSet::builder()
                .target(Target::NewProcess(program))
                .build(sets.each[0].events());
            // If it has ended already, the stop gives all.
            sets.follower = follower.and_then(|mut set| set.start().map(|()| set)).ok();
        }
    }

    /// Call it before each wait for the program. What this process read and wrote so far is not the program's.
    pub fn forget_own_io(&mut self) {
        // A lasting failure shows at the stop.
        self.own_io().for_each(|sets| drop(sets.each[0].reset()));
    }

    /// Reads the counters that can wrap around, such as energy, or vanish with their process.
    pub fn poll(&mut self) {
        let of_others = self
            .counters()
            .filter(|counter| counter.info.component != Component::CPU);
        for index in Vec::from_iter(of_others.map(|counter| counter.place.0)) {
            // A lasting failure shows at the stop.
            let _ = self.sets[index]
                .as_mut()
                .map(|sets| sets.take(EventSet::read, false));
        }
    }

    fn counts(
        &mut self,
        take: impl Fn(&mut Sets, bool) -> Result<Vec<Count>>,
    ) -> Vec<Result<Count>> {
        let is_attached = matches!(self.scope, Scope::Processes(_));
        let of_sets = |sets: &mut Result<Sets>| {
            let sets = sets.as_mut().map_err(|error| error.clone())?;
            let is_io = |event: &Event| {
                event
                    .component()
                    .is_ok_and(|component| component.name() == "io")
            };
            let may_be_gone = is_attached && sets.each[0].events().any(is_io);
            take(sets, may_be_gone)
        };
        let counts: Vec<Result<Vec<Count>>> = self.sets.iter_mut().map(of_sets).collect();
        let count = |chosen: &ChosenEvent| {
            let (set, position) = chosen.counter.as_ref().map_err(Clone::clone)?.place;
            Ok(counts[set].clone()?.swap_remove(position))
        };
        self.events.iter().map(count).collect()
    }

    /// Gives each event's count so far.
    pub fn read(&mut self) -> Vec<Result<Count>> {
        self.counts(|sets, may_be_gone| match &mut sets.follower {
            Some(follower) => follower.read(),
            None => {
                if sets.is_own_io {
                    sets.each[0].reset()?;
                }
                sets.take(EventSet::read, may_be_gone)
            }
        })
    }

    /// Gives a count for each event.
    pub fn stop(&mut self) -> Vec<Result<Count>> {
        self.counts(|sets, may_be_gone| sets.take(EventSet::stop, may_be_gone))
    }

    /// Whether its count lacks the last moments of a process.
    pub fn is_stale(&self, counter: &Counter) -> bool {
        self.sets[counter.place.0]
            .as_ref()
            .is_ok_and(|sets| sets.is_stale)
    }
}
