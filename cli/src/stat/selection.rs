//! The events and metrics of one run.

use papi::{
    Component, Count, Domain, ErrorKind, Event, EventInfo, EventSet, Metric, MetricGroup, Result,
    Target,
};

/// An event in a set of its own, so that its failure costs no other event its count. Only the events of the top-down
/// register share a set, since they would otherwise take turns.
pub struct Counter {
    pub info: EventInfo,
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
    sets: Vec<Result<EventSet>>,
    pub events: Vec<ChosenEvent>,
    pub metrics: Vec<ChosenMetric>,
}

impl Counter {
    /// Whether it counts the program alone, and not all that happens while it runs.
    pub fn counts_program(&self) -> bool {
        // The kernel adds a child's I/O to that of the parent which waits for it.
        self.info.component == Component::CPU || self.info.component.name() == "io"
    }
}

impl Selection {
    pub fn new(in_kernel: bool) -> Self {
        Self {
            in_kernel,
            ..Self::default()
        }
    }

    pub fn open(&mut self, name: &str) -> Result<Counter> {
        let event = Event::named(name)?;
        let (component, info) = (event.component()?, event.info()?);
        let shares =
            |own: &&Counter| own.info.is_of_top_down_register && info.is_of_top_down_register;
        if let Some((index, last)) = self.counters().filter(shares).last().map(|own| own.place) {
            if self.sets[index]
                .as_mut()
                .is_ok_and(|set| set.add(&event).is_ok())
            {
                return Ok(Counter {
                    info,
                    place: (index, last + 1),
                });
            }
        }
        let options = EventSet::builder().multiplex(true);
        let options = match component {
            Component::CPU if self.in_kernel => options
                .target(Target::Programs)
                .domain(Domain::UserAndKernel),
            Component::CPU => options.target(Target::Programs),
            // It would count this process. Asked for the program, it refuses.
            own if ["topdown", "cuda", "appio"].contains(&own.name()) => {
                options.target(Target::Programs)
            }
            _ => options,
        };
        self.sets.push(Ok(options.build([&event])?));
        Ok(Counter {
            info,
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
    pub fn add_group(&mut self, name: &str, wanted: impl Fn(&Metric) -> bool) -> Result<()> {
        let metrics = MetricGroup::find(name)?.metrics()?;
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
        for set in &mut self.sets {
            if let Ok(Err(error)) = set.as_mut().map(EventSet::start) {
                *set = Err(error);
            }
        }
    }

    /// Reads the counters that can wrap around, such as energy, so that they never do so twice unseen.
    pub fn poll(&self) {
        let may_wrap = |counter: &&Counter| counter.info.component != Component::CPU;
        for set in self
            .counters()
            .filter(may_wrap)
            .flat_map(|counter| &self.sets[counter.place.0])
        {
            // A lasting failure shows at the stop.
            let _ = set.read_raw(&mut [0]);
        }
    }

    /// Gives a count for each event.
    pub fn stop(&mut self) -> Vec<Result<Count>> {
        let stop = |set: &mut Result<EventSet>| set.as_mut().map_err(|error| error.clone())?.stop();
        let counts: Vec<Result<Vec<Count>>> = self.sets.iter_mut().map(stop).collect();
        let count = |chosen: &ChosenEvent| {
            let (set, position) = chosen.counter.as_ref().map_err(Clone::clone)?.place;
            Ok(counts[set].clone()?.swap_remove(position))
        };
        self.events.iter().map(count).collect()
    }
}
