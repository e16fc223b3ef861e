//! The events and metrics of one run.

use papi::{
    Component, Count, Domain, ErrorKind, Event, EventInfo, EventSet, Metric, MetricGroup, Result,
    Target,
};

/// An event in a set of its own, so that its failure costs no other event its count.
pub struct Counter {
    pub info: EventInfo,
    set: EventSet,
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
    pub in_kernel: bool,
    pub events: Vec<ChosenEvent>,
    pub metrics: Vec<ChosenMetric>,
}

impl Counter {
    pub fn open(name: &str, in_kernel: bool) -> Result<Self> {
        let event = Event::named(name)?;
        let options = EventSet::builder().multiplex(true);
        let options = match event.component()? {
            Component::CPU if in_kernel => options
                .target(Target::Programs)
                .domain(Domain::UserAndKernel),
            Component::CPU => options.target(Target::Programs),
            _ => options,
        };
        Ok(Self {
            set: options.build([&event])?,
            info: event.info()?,
        })
    }

    /// Whether it counts the program alone, and not all that happens while it runs.
    pub fn counts_program(&self) -> bool {
        // The kernel adds a child's I/O to that of the parent which waits for it.
        self.info.component == Component::CPU || self.info.component.name() == "io"
    }
}

impl Selection {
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
            let counter = Counter::open(&name, self.in_kernel);
            self.events.push(ChosenEvent { name, counter });
            self.events.len() - 1
        })
    }

    /// Adds those metrics of a group that `wanted` accepts.
    pub fn add_group(&mut self, name: &str, wanted: impl Fn(&Metric) -> bool) -> Result<()> {
        let metrics = MetricGroup::named(name).map_or(Ok(Vec::new()), MetricGroup::metrics)?;
        for metric in metrics.into_iter().filter(wanted) {
            if (self.metrics.iter()).all(|chosen| chosen.metric.name() != metric.name()) {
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
        for chosen in &mut self.events {
            if let Ok(Err(error)) = chosen.counter.as_mut().map(|counter| counter.set.start()) {
                chosen.counter = Err(error);
            }
        }
    }

    /// Reads the counters that can wrap around, such as energy, so that they never do so twice unseen.
    pub fn poll(&self) {
        let may_wrap = |counter: &&Counter| counter.info.component != Component::CPU;
        for counter in self.counters().filter(may_wrap) {
            // A lasting failure shows at the stop.
            let _ = counter.set.read_raw(&mut [0]);
        }
    }

    /// Gives a count for each event.
    pub fn stop(&mut self) -> Vec<Result<Count>> {
        let stop = |chosen: &mut ChosenEvent| match &mut chosen.counter {
            Ok(counter) => Ok(counter.set.stop()?.remove(0)),
            Err(error) => Err(error.clone()),
        };
        self.events.iter_mut().map(stop).collect()
    }
}
