//! One event: where its value comes from, and its zero.
//!
//! A counter's lock is held while its callback runs, so a library that has removed a counter is no longer called.
//! Locks are taken from a group to its members and from a statistic to its recorder, never the other way.

use std::collections::BTreeMap;
use std::ffi::{CString, c_int, c_void};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64};

use crate::counting_set::CountingSet;
use crate::foreign::{Order, Probe, malloc_copy};
use crate::lock;
use crate::recorder::Recorder;
use crate::status::{Failure, Result, SDE_ECMP, invalid};
use crate::value::{Operation, Value};

pub type Id = u32;

const REMOVED: &str = "the counter has been removed";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A tool sees the rise since its last reset.
    Delta,
    Instant,
}

impl Mode {
    pub fn from_c(mode: c_int) -> Result<Self> {
        match mode & 0xf0 {
            0x00 => Ok(Self::Delta),
            0x10 => Ok(Self::Instant),
            _ => Err(Failure(
                SDE_ECMP,
                "the mode is neither PAPI_SDE_DELTA nor PAPI_SDE_INSTANT",
            )),
        }
    }
}

pub enum Source {
    /// A tool has asked for the name, and no library has registered it yet.
    Awaited,
    Registered(Mode, Probe),
    /// Its value is [`Counter::total`].
    Created(Mode),
    Group(Operation, Vec<&'static Counter>),
    Recorder(Recorder),
    /// How many elements a recorder has.
    Count(&'static Counter),
    /// A recorder's element of this rank in percent.
    Quantile(&'static Counter, usize, Order),
    CountingSet(CountingSet),
    /// With its last value if it is in a group, whose sum must not fall.
    Removed(Option<(Mode, Value)>),
}

/// It is never freed, so a handle or a name that outlives its removal is harmless.
pub struct Counter {
    pub id: Id,
    /// `library::counter`.
    pub name: CString,
    pub source: Mutex<Source>,
    /// The last is current. A tool may still hold an earlier one.
    pub descriptions: Mutex<Vec<CString>>,
    /// Whether a tool has asked for overflow. It only gets that answer back.
    pub is_watched: AtomicBool,
    /// The value at the last reset of each delta counter that this one's value is made of.
    zeros: Mutex<BTreeMap<Id, Value>>,
    is_in_group: AtomicBool,
    /// These two spare an increment the lock.
    is_created: AtomicBool,
    total: AtomicI64,
}

impl Counter {
    pub fn new(id: Id, name: CString) -> Self {
        Self {
            id,
            descriptions: Mutex::new(vec![name.clone()]),
            name,
            source: Mutex::new(Source::Awaited),
            is_watched: false.into(),
            zeros: Mutex::default(),
            is_in_group: false.into(),
            is_created: false.into(),
            total: 0.into(),
        }
    }

    /// The first definition of a name stands. Returns whether this was it.
    pub fn define(&self, wanted: Source) -> bool {
        let mut source = lock(&self.source);
        let is_first = matches!(*source, Source::Awaited);
        if is_first {
            (self.is_created).store(matches!(wanted, Source::Created(_)), Release);
            *source = wanted;
        }
        is_first
    }

    /// With `groups_remain`, a member of a group is read once more.
    pub fn remove(&self, groups_remain: bool) {
        let mut source = lock(&self.source);
        self.is_created.store(false, Release);
        let last = (groups_remain && self.is_in_group.load(Relaxed)).then(|| self.sample(&source));
        *source = Source::Removed(last.flatten());
    }

    pub fn is(&self, test: fn(&Source) -> bool) -> bool {
        test(&lock(&self.source))
    }

    /// The total of a counter from `papi_sde_create_counter`.
    pub fn total(&self) -> Result<&AtomicI64> {
        match self.is_created.load(Acquire) {
            true => Ok(&self.total),
            false => Err(invalid(
                "the handle is not from papi_sde_create_counter, or its counter has been removed",
            )),
        }
    }

    pub fn with_recorder<T>(&self, action: impl FnOnce(&mut Recorder) -> Result<T>) -> Result<T> {
        match &mut *lock(&self.source) {
            Source::Recorder(recorder) => action(recorder),
            _ => Err(invalid("the handle is not that of a living recorder")),
        }
    }

    pub fn with_set(&self, action: impl FnOnce(&mut CountingSet) -> Result) -> Result {
        match &mut *lock(&self.source) {
            Source::CountingSet(set) => action(set),
            _ => Err(invalid("the handle is not that of a living counting set")),
        }
    }

    /// Makes this a group if it is not one yet. The caller keeps other threads from changing groups meanwhile.
    pub fn add_member(&self, member: &'static Self, operation: Operation) -> Result {
        if member.contains(self) {
            return Err(invalid("a group cannot contain itself"));
        }
        self.define(Source::Group(operation, Vec::new()));
        match &mut *lock(&self.source) {
            Source::Group(own, members) if *own == operation => {
                member.is_in_group.store(true, Relaxed);
                if !members.iter().any(|known| known.id == member.id) {
                    members.push(member);
                }
                Ok(())
            }
            Source::Group(..) => Err(invalid("the group was made with other flags")),
            _ => Err(invalid("the group's name is that of a counter")),
        }
    }

    fn contains(&self, other: &Self) -> bool {
        self.id == other.id
            || matches!(&*lock(&self.source), Source::Group(_, members)
                if members.iter().any(|member| member.contains(other)))
    }

    /// The present value of a counter that is one number, with no zero taken off.
    fn sample(&self, source: &Source) -> Option<(Mode, Value)> {
        match source {
            Source::Registered(mode, probe) => Some((*mode, probe.read())),
            Source::Created(mode) => Some((*mode, Value::Integer(self.total.load(Relaxed)))),
            Source::Count(recorder) => {
                let count = recorder.with_recorder(|recorder| Ok(recorder.count()));
                Some((Mode::Instant, Value::Integer(count.ok()? as i64)))
            }
            Source::Removed(last) => *last,
            _ => None,
        }
    }

    /// The value of a number or a group. Each delta counter in it passes through `since_reset`.
    fn number(
        &self,
        source: &Source,
        since_reset: &mut dyn FnMut(Id, Value) -> Value,
    ) -> Option<Value> {
        if let Source::Group(operation, members) = source {
            return (members.iter())
                .filter_map(|member| member.number(&lock(&member.source), since_reset))
                .reduce(|left, right| operation.apply(left, right));
        }
        self.sample(source).map(|(mode, value)| match mode {
            Mode::Delta => since_reset(self.id, value),
            Mode::Instant => value,
        })
    }

    /// A number, or the address of a copy that the caller frees.
    pub fn read(&self) -> Result<i64> {
        let source = lock(&self.source);
        let copy: *mut c_void = match &*source {
            // Upstream's PAPI passes this on, as its sign of a counter that is not there yet.
            Source::Awaited => return Ok(-1),
            Source::Removed(_) => return Err(invalid(REMOVED)),
            Source::Recorder(recorder) => malloc_copy(recorder.elements())?,
            Source::CountingSet(set) => set.to_list()?,
            Source::Quantile(recorder, percent, order) => recorder.with_recorder(|recorder| {
                (recorder.quantile(*percent, *order)?).map_or(Ok(ptr::null_mut()), malloc_copy)
            })?,
            number => {
                let zeros = lock(&self.zeros);
                let value = self.number(number, &mut |id, value| {
                    zeros.get(&id).map_or(value, |&zero| value.minus(zero))
                });
                return (value.map(Value::bits)).ok_or(invalid("the group has no number in it"));
            }
        };
        Ok(copy as i64)
    }

    /// Makes a delta counter read 0, and empties a counting set. A group has zeros of its own.
    pub fn reset(&self) {
        match &mut *lock(&self.source) {
            Source::CountingSet(set) => *set = CountingSet::default(),
            source => {
                let mut zeros = lock(&self.zeros);
                self.number(source, &mut |id, value| {
                    zeros.insert(id, value);
                    value
                });
            }
        }
    }

    pub fn write(&self, bits: i64) -> Result {
        match &*lock(&self.source) {
            Source::Registered(_, probe) => probe.write(bits),
            Source::Created(_) => {
                self.total.store(bits, Relaxed);
                Ok(())
            }
            _ => Err(invalid("the counter has no variable to write")),
        }
    }
}
