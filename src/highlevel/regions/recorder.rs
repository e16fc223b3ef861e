//! One thread's open regions.
//!
//! A begin does its bookkeeping before it reads the counters, and an end after, so that little of it is counted.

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

/// An open region. Frames are kept for reuse, so that a begin allocates nothing.
struct Frame {
    name: Option<&'static Name>,
    parent: i64,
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
        self.name.is_some_and(|name| given.is(&name.text))
    }

    #[inline(always)]
    fn row_index(&self) -> i64 {
        self.row.map_or(NO_PARENT, |row| row.index)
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
    let mut start = Vec::new();
    (frames.try_reserve(1).and(start.try_reserve_exact(width))).map_err(|_| &OUT_OF_MEMORY)?;
    start.resize(width, UNCOUNTED);
    frames.push(Frame {
        name: None,
        parent: NO_PARENT,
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
        let _barrier = library::enter();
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
        let parent = std::mem::replace(self, Self::new());
        (self.frames, self.depth) = (parent.frames, parent.depth);
        self.frames.iter_mut().for_each(|frame| frame.row = None);
    }

    #[inline(always)]
    pub fn begin(&mut self, given: impl GivenName) -> Hot {
        let name = self.log.names.find_or_add(given)?;
        let depth = self.depth;
        let parent = self
            .frames
            .get(depth.wrapping_sub(1))
            .map_or(NO_PARENT, Frame::row_index);
        let frame = match self.frames.get_mut(depth) {
            Some(frame) => frame,
            None => add_frame(&mut self.frames, self.latest.len())?,
        };
        self.log.enter(parent, name.number, &mut frame.row)?;
        (frame.name, frame.parent, frame.is_counted) = (Some(name), parent, true);
        self.depth = depth + 1;
        if !sample_start(&mut self.sampler, &mut frame.start) {
            self.restart();
        }
        Ok(())
    }

    /// Starts the counters for the region that is beginning.
    #[cold]
    #[inline(never)]
    fn restart(&mut self) {
        let _barrier = library::enter();
        self.lose_counters();
        let sampler = self.sampler.insert(self.run.start_sampler());
        self.has_only_counts &= sampler.counts_everything();
        let frame = &mut self.frames[self.depth - 1];
        frame.is_counted = true;
        if !sample_start(&mut self.sampler, &mut frame.start) {
            self.lose_counters();
        }
    }

    /// The open regions keep their times, but a part of their counts would pass for the whole.
    #[cold]
    #[inline(never)]
    fn lose_counters(&mut self) {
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
                row.end_with_rises(&frame.start, &self.latest);
                self.depth = depth;
                Ok(())
            }
            _ => self.end_any(given.bytes()?),
        }
    }

    #[inline(never)]
    fn end_any(&mut self, name: &[u8]) -> Hot {
        let depth =
            (self.measure(name)).ok_or_else(|| self.not_open("PAPI_hl_region_end", name))?;
        self.frames[depth..self.depth].rotate_left(1);
        self.depth -= 1;
        let frame = &self.frames[self.depth];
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
                .map_or(NO_PARENT, Frame::row_index);
            let frame = &mut self.frames[depth];
            let Some(row) = frame.row else { continue };
            if frame.parent == parent {
                break;
            }
            frame.parent = parent;
            frame.row = Some(self.log.move_open_call(
                row,
                Place {
                    is_counted: true,
                    ..frame.place()
                },
            )?);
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
