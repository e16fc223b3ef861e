//! The call tree: each path of region names, with its inclusive and exclusive figures.

use std::collections::HashMap;
use std::iter::successors;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use super::amount::Amount;
use super::contents::Region;
use super::{SECONDS, grown_to};

/// Where one call stands. No name occurs twice in a path, so recursion does not make the tree grow.
#[derive(Clone, Copy)]
pub struct Position {
    /// The path that the regions inside it extend.
    path: u32,
    /// The path that it counts for: in a recursive call, that of the outermost call of its name.
    owner: u32,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    inclusive: Amount,
    exclusive: Amount,
    records: u64,
}

/// The library's calls that fall within a region.
#[derive(Clone, Copy, Default)]
pub struct LibraryCalls {
    pub own: f64,
    pub inner: f64,
    pub reads: f64,
}

#[derive(Default)]
struct Path {
    calls: Amount,
    records: u64,
    library: LibraryCalls,
    /// The time, then the events.
    sums: Vec<Sums>,
}

/// A parent comes before its children.
#[derive(Default)]
pub struct Tree {
    paths: IndexMap<(Option<u32>, Rc<str>), Path>,
    /// Once merged, the names of the sums after the time.
    events: IndexSet<String>,
}

#[derive(Serialize)]
pub struct Share {
    pub inclusive: Amount,
    /// `None` if a region inside lacks the event.
    pub exclusive: Option<Amount>,
}

#[derive(Serialize)]
pub struct Line<'a> {
    pub name: &'a str,
    /// Its parent is the nearest earlier line of a lesser depth.
    pub depth: usize,
    pub calls: Amount,
    pub metrics: IndexMap<&'a str, Share>,
}

impl Path {
    fn complete(&self, column: usize) -> Option<&Sums> {
        self.sums
            .get(column)
            .filter(|sums| sums.records == self.records)
    }
}

impl Tree {
    fn key(&self, path: u32) -> &(Option<u32>, Rc<str>) {
        self.paths
            .get_index(path as usize)
            .expect("a position is of this tree")
            .0
    }

    /// Also says whether the call is inside one of the same name. Equal names must be one allocation.
    pub fn place(
        &mut self,
        parent: Option<Position>,
        name: &Rc<str>,
        is_new: bool,
    ) -> (Position, bool) {
        let key = (parent.map(|parent| parent.path), name.clone());
        if let Some(path) = key.0.filter(|_| !is_new && !self.paths.contains_key(&key)) {
            let mut callers = successors(Some(path), |&path| self.key(path).0);
            if let Some(owner) = callers.find(|&path| Rc::ptr_eq(&self.key(path).1, name)) {
                return (Position { path, owner }, true);
            }
        }
        let entry = self.paths.entry(key);
        let path = entry.index() as u32;
        entry.or_default();
        (Position { path, owner: path }, false)
    }

    pub fn add(
        &mut self,
        parent: Option<Position>,
        position: Position,
        is_recursive: bool,
        region: &Region,
        time: Amount,
        events: &[(usize, Amount)],
    ) {
        let values = || {
            [(0, time)]
                .into_iter()
                .chain(events.iter().map(|&(index, amount)| (index + 1, amount)))
        };
        let library = &mut self.paths[position.path as usize].library;
        library.reads += region.reads as f64;
        *(if is_recursive {
            &mut library.inner
        } else {
            &mut library.own
        }) += region.calls().real();
        let owner = &mut self.paths[position.owner as usize];
        owner.calls += region.calls();
        owner.records += 1;
        for (column, amount) in values() {
            let sums = grown_to(&mut owner.sums, column);
            sums.records += 1;
            sums.exclusive += amount;
            if !is_recursive {
                sums.inclusive += amount;
            }
        }
        if let Some(parent) = parent {
            let sums = &mut self.paths[parent.owner as usize].sums;
            values().for_each(|(column, amount)| grown_to(sums, column).exclusive += -amount);
        }
    }

    /// By region name.
    pub fn library_calls(&self) -> HashMap<Rc<str>, LibraryCalls> {
        let mut below = vec![(0.0, 0.0); self.paths.len()];
        let mut by_name = HashMap::<_, LibraryCalls>::new();
        for (index, ((parent, name), path)) in self.paths.iter().enumerate().rev() {
            let (inner, reads) = (
                path.library.inner + below[index].0,
                path.library.reads + below[index].1,
            );
            if let Some(sums) = parent.map(|parent| &mut below[parent as usize]) {
                *sums = (sums.0 + inner + path.library.own, sums.1 + reads);
            }
            let sum = by_name.entry(name.clone()).or_default();
            (sum.own, sum.inner, sum.reads) = (
                sum.own + path.library.own,
                sum.inner + inner,
                sum.reads + reads,
            );
        }
        by_name
    }

    /// Adds a rank's tree. `events` has the name of each of its events that can be added up.
    pub fn merge(&mut self, rank: Self, events: &[Option<&str>]) {
        let column = |event: &Option<&str>| {
            event.map(|event| 1 + self.events.insert_full(event.to_owned()).0)
        };
        let columns = Vec::from_iter([Some(0)].into_iter().chain(events.iter().map(column)));
        let mut places: Vec<u32> = Vec::new();
        for ((parent, name), own) in rank.paths {
            let entry = self
                .paths
                .entry((parent.map(|parent| places[parent as usize]), name));
            places.push(entry.index() as u32);
            let path = entry.or_default();
            path.calls += own.calls;
            path.records += own.records;
            for (own, column) in own.sums.iter().zip(&columns) {
                if let Some(sums) = column.map(|column| grown_to(&mut path.sums, column)) {
                    sums.inclusive += own.inclusive;
                    sums.exclusive += own.exclusive;
                    sums.records += own.records;
                }
            }
        }
    }

    pub fn is_nested(&self) -> bool {
        self.paths.keys().any(|(parent, _)| parent.is_some())
    }

    /// Depth first, and the longest child first. An event that some of a path's calls lack is left out.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut children = HashMap::<Option<u32>, Vec<u32>>::new();
        for ((parent, _), path) in self.paths.keys().zip(0..) {
            children.entry(*parent).or_default().push(path);
        }
        let time = |path: u32| {
            self.paths[path as usize]
                .complete(0)
                .map_or(0.0, |sums| sums.inclusive.real())
        };
        let mut inside = move |parent: Option<u32>| {
            let mut paths = children.remove(&parent).unwrap_or_default();
            paths.sort_by(|&a, &b| time(a).total_cmp(&time(b)).then(b.cmp(&a)));
            paths
        };
        let mut pending = Vec::from_iter(inside(None).into_iter().map(|path| (path, 0)));
        std::iter::from_fn(move || {
            let (index, depth) = pending.pop()?;
            let (path, children) = (&self.paths[index as usize], inside(Some(index)));
            pending.extend(children.iter().map(|&child| (child, depth + 1)));
            let share = |(column, name)| {
                let sums = path.complete(column)?;
                let in_unit = |amount: Amount| {
                    if column == 0 {
                        Amount::Real(amount.real() / 1e9)
                    } else {
                        amount
                    }
                };
                let is_known = (children.iter())
                    .all(|&child| self.paths[child as usize].complete(column).is_some());
                // Multiplexing can give the parts more than the whole.
                let exclusive = std::cmp::max_by(sums.exclusive, Amount::default(), Amount::order);
                let (inclusive, exclusive) = (
                    in_unit(sums.inclusive),
                    is_known.then(|| in_unit(exclusive)),
                );
                Some((
                    name,
                    Share {
                        inclusive,
                        exclusive,
                    },
                ))
            };
            let names = [SECONDS]
                .into_iter()
                .chain(self.events.iter().map(String::as_str));
            Some(Line {
                name: &self.key(index).1,
                depth,
                calls: path.calls,
                metrics: names.enumerate().filter_map(share).collect(),
            })
        })
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.lines())
    }
}
