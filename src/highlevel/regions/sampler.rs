//! One thread's running counters: an event set for each component.

use std::sync::atomic::Ordering::Relaxed;

use super::columns::{CLOCKS, Kind, UNCOUNTED};
use super::setup::Setup;
use crate::components::Multiplex;
use crate::error::{Hot, Result};
use crate::eventset::PrivateSet;
use crate::library;

struct Group {
    set: PrivateSet,
    /// For each value of a sample that the set gives: its index there, and its index in the set.
    routes: Vec<(usize, usize)>,
    values: Vec<i64>,
}

pub struct Sampler {
    groups: Vec<Group>,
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
            routes.push((CLOCKS.len() + number, position.unwrap_or(codes.len() - 1)));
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
                events = group
                    .routes
                    .iter()
                    .map(|route| route.0 - CLOCKS.len())
                    .collect();
                group.set.start()?;
                // The first read has page faults of its own.
                group.set.share()?.read(&mut group.values)?;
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
    pub fn start(setup: &Setup) -> Self {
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
        Self {
            groups: components.into_iter().filter_map(group).collect(),
        }
    }

    #[inline(always)]
    pub fn read_at_start(&mut self) -> Hot {
        self.groups
            .iter_mut()
            .rev()
            .try_for_each(|group| group.set.share()?.read(&mut group.values))
    }

    #[inline(always)]
    pub fn read_at_end(&mut self) -> Hot {
        self.groups
            .iter_mut()
            .try_for_each(|group| group.set.share()?.read(&mut group.values))
    }

    /// Puts the last read into a sample whose events are all [`UNCOUNTED`].
    #[inline(always)]
    pub fn copy_to(&self, sample: &mut [i64], kinds: &[Kind]) {
        debug_assert!(
            sample[CLOCKS.len()..]
                .iter()
                .all(|&value| value == UNCOUNTED)
        );
        for group in &self.groups {
            for &(place, position) in &group.routes {
                sample[place] = kinds[place].sample(group.values[position]);
            }
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        let _barrier = library::enter();
        self.groups.clear();
    }
}
