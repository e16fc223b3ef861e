//! One thread's open regions.
//!
//! A begin does its bookkeeping before it reads the counters, and an end after, so that little of it is counted.
//! A signal handler may jump out of either, so a region is open only between the one's end and the other's writes.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::compiler_fence;

use super::columns::{CLOCKS, UNCOUNTED};
use super::faults::{NOT_OPEN, NOT_STARTED, OUT_OF_MEMORY};
use super::log::{Log, NO_PARENT, Place, RowRef};
use super::names::{GivenName, Name, as_text};
use super::run::{Run, Warning};
use super::sampler::Sampler;
use crate::error::{Fault, Hot};
use crate::library;
use crate::machine::clock;
use crate::sys::fork;
use crate::sys::section::CriticalSection;

/// An open region. Frames are kept for reuse, so that a begin allocates nothing.
struct Frame {
    name: Option<&'static Name>,
    parent: i64,
    /// The parent of the regions that begin inside it.
    as_parent: i64,
    /// Absent in a forked child, for a region that its parent began and reports.
    row: Option<RowRef>,
    is_counted: bool,
    /// The clocks and counts with which it began.
    start: Vec<i64>,
}

pub struct Recorder {
    run: &'static Run,
    stamp: fork::Stamp,
    log: Log,
    sampler: Option<Sampler>,
    /// The first `depth` of them are open.
    frames: Vec<Frame>,
    depth: usize,
    latest: Vec<i64>,
    /// Every value is a plain count, and none has ever been missing from a sample.
    has_only_counts: bool,
}

impl Frame {
    #[inline(always)]
    fn is_named(&self, given: impl GivenName) -> bool {
        self.name.is_some_and(|name| name.is(given))
    }

    #[inline(always)]
    fn settle(&mut self, name: &Name, parent: i64, row: RowRef) {
        (self.parent, self.row) = (parent, Some(row));
        self.as_parent = if name.overlaps.load(Relaxed) {
            parent
        } else {
            row.index
        };
    }

    fn place(&self) -> Place {
        Place {
            parent: self.parent,
            name: self.name.map_or(0, |name| name.number),
            is_counted: self.is_counted,
        }
    }
}

#[cold]
#[inline(never)]
fn add_frame(frames: &mut Vec<Frame>, width: usize) -> Hot<&mut Frame> {
    let _section = CriticalSection::enter();
    let mut start = Vec::new();
    (frames.try_reserve(1).and(start.try_reserve_exact(width))).map_err(|_| &OUT_OF_MEMORY)?;
    start.resize(width, UNCOUNTED);
    frames.push(Frame {
        name: None,
        parent: NO_PARENT,
        as_parent: NO_PARENT,
        row: None,
        is_counted: false,
        start,
    });
    frames.last_mut().ok_or(&OUT_OF_MEMORY)
}

#[inline(always)]
fn read_clocks() -> [i64; CLOCKS.len()] {
    [clock::real_cycles(), clock::monotonic_nsec()]
}

/// Returns whether the counters were read.
#[inline(always)]
fn sample_start(sampler: &mut Option<Sampler>, sample: &mut [i64]) -> bool {
    let (Some((clocks, counts)), Some(sampler)) = (sample.split_first_chunk_mut(), sampler) else {
        return false;
    };
    *clocks = read_clocks();
    sampler.read_at_start(counts).is_ok()
}

impl Recorder {
    #[cold]
    pub fn new() -> Self {
        let run = Run::get();
        Self {
            run,
            stamp: fork::Stamp::now(),
            log: run.new_log(),
            sampler: None,
            frames: Vec::new(),
            depth: 0,
            latest: vec![UNCOUNTED; run.setup.columns.kinds.len()],
            has_only_counts: run
                .setup
                .columns
                .kinds
                .iter()
                .all(|kind| kind.is_plain_count()),
        }
    }

    /// Records in `log`, or in one that nobody reports, from now on. No region may be open.
    pub fn swap_log(&mut self, log: Option<Log>) -> Log {
        let log = log.unwrap_or_else(|| Log::new(self.latest.len(), false));
        std::mem::replace(&mut self.log, log)
    }

    /// After a jump out of a call.
    pub fn repair(&mut self) {
        self.log.repair();
        self.frames
            .get(self.depth)
            .and_then(|frame| frame.row)
            .inspect(|row| row.abandon_end());
    }

    /// Catches up with what has happened to the process since the last call.
    #[inline(always)]
    pub fn refresh(&mut self) {
        if self.stamp.is_stale() {
            self.begin_as_child();
        }
        self.run.expect_more();
    }

    #[cold]
    #[inline(never)]
    fn begin_as_child(&mut self) {
        let _section = library::enter();
        let parent = std::mem::replace(self, Self::new());
        (self.frames, self.depth) = (parent.frames, parent.depth);
        self.frames
            .iter_mut()
            .for_each(|frame| (frame.row, frame.as_parent) = (None, NO_PARENT));
    }

    #[inline(always)]
    pub fn begin(&mut self, given: impl GivenName) -> Hot {
        let name = self.log.names.find_or_add(given)?;
        let depth = self.depth;
        let parent = self
            .frames
            .get(depth.wrapping_sub(1))
            .map_or(NO_PARENT, |outer| outer.as_parent);
        let frame = match self.frames.get_mut(depth) {
            Some(frame) => frame,
            None => add_frame(&mut self.frames, self.latest.len())?,
        };
        frame.settle(name, parent, self.log.enter(parent, name.number)?);
        (frame.name, frame.is_counted) = (Some(name), true);
        if !sample_start(&mut self.sampler, &mut frame.start) {
            self.restart();
        }
        compiler_fence(SeqCst);
        self.depth = depth + 1;
        Ok(())
    }

    /// Starts the counters for the region that is beginning.
    #[cold]
    #[inline(never)]
    fn restart(&mut self) {
        let section = library::enter();
        self.lose_counters();
        let sampler = self.sampler.insert(self.run.start_sampler());
        self.has_only_counts &= sampler.counts_everything();
        drop(section);
        let frame = &mut self.frames[self.depth];
        frame.is_counted = true;
        if !sample_start(&mut self.sampler, &mut frame.start) {
            self.lose_counters();
        }
    }

    /// The open regions keep their times, but a part of their counts would pass for the whole.
    #[cold]
    #[inline(never)]
    fn lose_counters(&mut self) {
        let _section = library::enter();
        self.sampler = None;
        for frame in &mut self.frames {
            frame.is_counted = false;
            frame.start[CLOCKS.len()..].fill(UNCOUNTED);
        }
        self.latest[CLOCKS.len()..].fill(UNCOUNTED);
    }

    #[cold]
    #[inline(never)]
    fn fail_to_read(&mut self, fault: &'static Fault) {
        self.run.warn_once(Warning::Interrupted, || {
            format!(
                "The open regions are reported without counts. {}",
                fault.detail.to_string_lossy()
            )
        });
        self.lose_counters();
    }

    #[inline(always)]
    fn sample_end(&mut self) {
        let Some((clocks, counts)) = self.latest.split_first_chunk_mut() else {
            return;
        };
        let read = match &mut self.sampler {
            Some(sampler) => sampler.read_at_end(counts),
            None => Ok(()),
        };
        *clocks = read_clocks();
        if let Err(fault) = read {
            self.fail_to_read(fault);
        }
    }

    /// Turns `latest` into the values of the innermost open region with this name. Returns its depth.
    fn measure(&mut self, name: &[u8]) -> Option<usize> {
        let depth = self.frames[..self.depth]
            .iter()
            .rposition(|frame| frame.is_named(name))?;
        let (start, kinds) = (&self.frames[depth].start, &self.run.setup.columns.kinds);
        for ((value, &start), kind) in self.latest.iter_mut().zip(start).zip(kinds) {
            *value = kind.between(start, *value);
        }
        Some(depth)
    }

    pub fn read(&mut self, name: &[u8]) -> Hot {
        self.sample_end();
        let Some(depth) = self.measure(name) else {
            self.not_open("PAPI_hl_read", name);
            return Ok(());
        };
        match self.frames[depth].row {
            Some(row) if !self.log.aggregates() => self.log.add_read(row, &self.latest),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn end(&mut self, given: impl GivenName) -> Hot {
        self.sample_end();
        let depth = self.depth.wrapping_sub(1);
        match self.frames.get(depth) {
            Some(
                frame @ Frame {
                    row: Some(row),
                    is_counted: true,
                    ..
                },
            ) if self.has_only_counts && frame.is_named(given) => {
                self.depth = depth;
                compiler_fence(SeqCst);
                row.end_with_rises(&frame.start, &self.latest);
                Ok(())
            }
            _ => self.end_any(given.bytes()?),
        }
    }

    #[inline(never)]
    fn end_any(&mut self, name: &[u8]) -> Hot {
        let depth =
            (self.measure(name)).ok_or_else(|| self.not_open("PAPI_hl_region_end", name))?;
        let _section = (depth + 1 < self.depth).then(CriticalSection::enter);
        self.frames[depth..self.depth].rotate_left(1);
        self.depth -= 1;
        let frame = &self.frames[self.depth];
        if let Some(name) = frame
            .name
            .filter(|_| depth < self.depth && self.log.aggregates())
        {
            name.overlaps.store(true, Relaxed);
        }
        let Some(mut row) = frame.row else {
            return Ok(());
        };
        if !frame.is_counted {
            self.run.warn_once(Warning::Interrupted, || {
                format!(
                    "Region {:?} is reported without counts: the counters stopped while it was open. \
                     Call PAPI_hl_stop and PAPI_shutdown outside regions.",
                    as_text(name)
                )
            });
            row = self.log.move_open_call(row, frame.place())?;
        }
        row.end_with_values(&self.run.setup.columns.kinds, &self.latest);
        self.move_outwards(depth)
    }

    /// A region ended before those that began inside it, and so is not their parent. Were it to stay in their paths,
    /// regions that keep overlapping would make ever longer ones.
    fn move_outwards(&mut self, from: usize) -> Hot {
        for depth in from..self.depth {
            let parent = self.frames[..depth]
                .last()
                .map_or(NO_PARENT, |outer| outer.as_parent);
            let frame = &mut self.frames[depth];
            let (Some(row), Some(name)) = (frame.row, frame.name) else {
                continue;
            };
            if frame.parent != parent {
                let place = Place {
                    parent,
                    is_counted: true,
                    ..frame.place()
                };
                frame.settle(name, parent, self.log.move_open_call(row, place)?);
            }
        }
        Ok(())
    }

    #[cold]
    fn not_open(&self, call: &str, name: &[u8]) -> &'static Fault {
        let message = || {
            format!(
                "{call}({:?}) is ignored: this thread has no open region of that name.",
                as_text(name)
            )
        };
        self.run.warn_once(Warning::NotOpen, message);
        &NOT_OPEN
    }

    pub fn stop(&mut self) -> Hot {
        self.sampler.as_ref().ok_or(&NOT_STARTED)?;
        self.lose_counters();
        Ok(())
    }
}
