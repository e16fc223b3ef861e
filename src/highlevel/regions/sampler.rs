//! One thread's running counters: an event set for each component.

use std::sync::atomic::Ordering::Relaxed;

use super::columns::{CLOCKS, Kind, UNCOUNTED};
use super::setup::Setup;
use crate::components::Multiplex;
use crate::error::{Hot, Result};
use crate::eventset::PrivateSet;

struct Group {
    set: PrivateSet,
    /// For each column that the set serves: its number, and its event's position in the set.
    routes: Vec<(usize, usize)>,
    values: Vec<i64>,
}

pub struct Sampler {
    groups: Vec<Group>,
    kinds: &'static [Kind],
    /// Takes the place of `groups` if one set gives every column, in order and as it is.
    only_set: Option<PrivateSet>,
}

impl Group {
    /// Holds as many of these events as it can. Returns their numbers too.
    fn open(setup: &Setup, component: usize, events: &[usize]) -> Result<Self> {
        let set = PrivateSet::create()?;
        if setup.multiplexes(component) {
            set.configure(|set| {
                set.change_settings(|settings| settings.multiplex = Some(Multiplex::default()))
            })?;
        }
        let (mut codes, mut routes) = (Vec::new(), Vec::new());
        for &number in events {
            let column = &setup.columns.events[number];
            // Two names may stand for one event.
            let position = codes.iter().position(|&code| code == column.event.code);
            if position.is_none() {
                if let Err(error) = set.add(column.event.clone()) {
                    setup
                        .columns
                        .note_dropped(&column.name, &error, &setup.settings);
                    continue;
                }
                codes.push(column.event.code);
            }
            routes.push((number, position.unwrap_or(codes.len() - 1)));
        }
        Ok(Self {
            set,
            routes,
            values: vec![0; codes.len()],
        })
    }

    /// Only a start shows whether the counters are free. If not, events are given up from the last.
    fn start(setup: &Setup, component: usize, mut events: Vec<usize>) -> Option<Self> {
        loop {
            let started = Self::open(setup, component, &events).and_then(|mut group| {
                events = group.routes.iter().map(|route| route.0).collect();
                group.set.start()?;
                // The first read has page faults of its own.
                group.set.read(&mut group.values)?;
                Ok(group)
            });
            match started {
                Ok(group) => {
                    events.iter().for_each(|&number| {
                        setup.columns.events[number]
                            .was_counted
                            .store(true, Relaxed)
                    });
                    return Some(group);
                }
                Err(error) => setup.columns.note_dropped(
                    &setup.columns.events[events.pop()?].name,
                    &error,
                    &setup.settings,
                ),
            }
        }
    }
}

impl Sampler {
    /// What cannot be counted is left out, so this may count nothing.
    pub fn start(setup: &'static Setup) -> Self {
        let events = &setup.columns.events;
        let mut components: Vec<_> = events.iter().map(|column| column.event.component).collect();
        // The CPU's counters come first, and so are read nearest to the region's own code.
        components.sort_unstable();
        components.dedup();
        let group = |component| {
            let own =
                (0..events.len()).filter(|&number| events[number].event.component == component);
            Group::start(setup, component, own.collect())
        };
        let mut groups: Vec<Group> = components.into_iter().filter_map(group).collect();
        let kinds = &setup.columns.kinds[CLOCKS.len()..];
        let in_order = |group: &Group| {
            group
                .routes
                .iter()
                .copied()
                .eq((0..kinds.len()).map(|number| (number, number)))
        };
        let is_one_plain_set = matches!(&groups[..], [only] if in_order(only))
            && kinds.iter().all(|kind| !kind.is_real);
        let only_set = is_one_plain_set
            .then(|| groups.pop())
            .flatten()
            .map(|group| group.set);
        Self {
            groups,
            kinds,
            only_set,
        }
    }

    pub fn counts_everything(&self) -> bool {
        self.only_set.is_some()
            || self
                .groups
                .iter()
                .map(|group| group.routes.len())
                .sum::<usize>()
                == self.kinds.len()
    }

    /// Fills in a value for each column.
    #[inline(always)]
    pub fn read_at_start(&mut self, counts: &mut [i64]) -> Hot {
        self.read(counts, true)
    }

    #[inline(always)]
    pub fn read_at_end(&mut self, counts: &mut [i64]) -> Hot {
        self.read(counts, false)
    }

    #[inline(always)]
    fn read(&mut self, counts: &mut [i64], backwards: bool) -> Hot {
        match &self.only_set {
            Some(set) => set.read(counts),
            None => self.read_groups(counts, backwards),
        }
    }

    #[inline(never)]
    fn read_groups(&mut self, counts: &mut [i64], backwards: bool) -> Hot {
        let read = |group: &mut Group| group.set.read(&mut group.values);
        match backwards {
            true => self.groups.iter_mut().rev().try_for_each(read)?,
            false => self.groups.iter_mut().try_for_each(read)?,
        }
        counts.fill(UNCOUNTED);
        for group in &self.groups {
            for &(number, position) in &group.routes {
                counts[number] = self.kinds[number].sample(group.values[position]);
            }
        }
        Ok(())
    }
}
