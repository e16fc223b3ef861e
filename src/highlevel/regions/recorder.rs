//! One thread's open regions.
//!
//! A begin does its bookkeeping before it reads the counters, and an end after, so that little of it is counted.

use super::columns::{CLOCKS, UNCOUNTED};
use super::faults::{NOT_OPEN, NOT_STARTED, OUT_OF_MEMORY};
use super::log::{Log, Place, as_text};
use super::run::{Run, Warning};
use super::sampler::Sampler;
use crate::error::{Fault, Hot};
use crate::machine::clock;
use crate::sys::fork;
use crate::{eventset, library};

struct Frame {
    place: Place,
    /// Absent in a forked child, for a region that its parent began and reports.
    row: Option<usize>,
}

pub struct Recorder {
    run: &'static Run,
    generation: u32,
    log: Log,
    sampler: Option<Sampler>,
    open: Vec<Frame>,
    /// The sample with which each open region began.
    starts: Vec<i64>,
    latest: Vec<i64>,
}

#[inline(always)]
fn read_clocks(sample: &mut [i64]) {
    sample[..CLOCKS.len()].copy_from_slice(&[clock::real_cycles(), clock::real_nsec()]);
}

impl Recorder {
    #[cold]
    pub fn new() -> Self {
        let _barrier = library::enter();
        let run = Run::get();
        Self {
            run,
            generation: fork::generation(),
            log: run.new_log(),
            sampler: None,
            open: Vec::new(),
            starts: Vec::new(),
            latest: vec![UNCOUNTED; run.setup.columns.kinds.len()],
        }
    }

    /// Catches up with what has happened to the process since the last call.
    #[inline(always)]
    pub fn refresh(&mut self) -> Hot {
        if self.generation != fork::generation() || eventset::was_forked() {
            self.begin_as_child()?;
        }
        self.run.expect_more();
        Ok(())
    }

    #[cold]
    fn begin_as_child(&mut self) -> Hot {
        let parent = std::mem::replace(self, Self::new());
        for frame in &parent.open {
            let name = self.log.number_of(parent.log.name(frame.place.name))?;
            self.open.push(Frame {
                place: Place {
                    name,
                    ..frame.place
                },
                row: None,
            });
        }
        self.starts = parent.starts;
        Ok(())
    }

    #[inline(always)]
    pub fn begin(&mut self, name: &[u8]) -> Hot {
        let width = self.latest.len();
        (self.open.try_reserve(1).and(self.starts.try_reserve(width)))
            .map_err(|_| &OUT_OF_MEMORY)?;
        let parent = self.open.last().and_then(|frame| frame.row);
        let place = Place {
            parent,
            name: self.log.number_of(name)?,
            is_counted: true,
        };
        let row = self.log.row_for(place)?;
        self.log.change_open_calls(row, 1);
        let at = self.starts.len();
        self.starts.resize(at + width, UNCOUNTED);
        self.open.push(Frame {
            place,
            row: Some(row),
        });
        if !self.sample_start(at) {
            self.restart(at);
        }
        Ok(())
    }

    #[inline(always)]
    fn sample_start(&mut self, at: usize) -> bool {
        let sample = &mut self.starts[at..];
        read_clocks(sample);
        let Some(sampler) = &mut self.sampler else {
            return false;
        };
        let was_read = sampler.read_at_start().is_ok();
        if was_read {
            sampler.copy_to(sample, &self.run.setup.columns.kinds);
        }
        was_read
    }

    /// Starts the counters for the region that is beginning.
    #[cold]
    fn restart(&mut self, at: usize) {
        let _barrier = library::enter();
        self.lose_counters();
        self.sampler = Some(self.run.start_sampler());
        if let Some(frame) = self.open.last_mut() {
            frame.place.is_counted = true;
        }
        self.sample_start(at);
    }

    /// The open regions keep their times, but a part of their counts would pass for the whole.
    #[cold]
    fn lose_counters(&mut self) {
        self.sampler = None;
        self.open
            .iter_mut()
            .for_each(|frame| frame.place.is_counted = false);
        for start in self.starts.chunks_exact_mut(self.latest.len()) {
            start[CLOCKS.len()..].fill(UNCOUNTED);
        }
    }

    /// Puts in `latest` the values of the innermost open region with this name. Returns its depth.
    #[inline(always)]
    fn measure(&mut self, name: &[u8]) -> Option<usize> {
        let was_read = self
            .sampler
            .as_mut()
            .map(|sampler| sampler.read_at_end().is_ok());
        self.latest.fill(UNCOUNTED);
        read_clocks(&mut self.latest);
        let kinds = &self.run.setup.columns.kinds;
        match &self.sampler {
            Some(sampler) if was_read == Some(true) => sampler.copy_to(&mut self.latest, kinds),
            Some(_) => self.lose_counters(),
            None => {}
        }
        let depth = self
            .open
            .iter()
            .rposition(|frame| self.log.name(frame.place.name) == name)?;
        let start = &self.starts[depth * kinds.len()..];
        for ((value, &start), kind) in self.latest.iter_mut().zip(start).zip(kinds) {
            *value = kind.between(start, *value);
        }
        Some(depth)
    }

    pub fn read(&mut self, name: &[u8]) -> Hot {
        let Some(depth) = self.measure(name) else {
            self.not_open("PAPI_hl_read", name);
            return Ok(());
        };
        match self.open[depth].row {
            Some(row) if !self.log.aggregates() => self.log.add_read(row, &self.latest),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn end(&mut self, name: &[u8]) -> Hot {
        let depth = self
            .measure(name)
            .ok_or_else(|| self.not_open("PAPI_hl_region_end", name))?;
        let (frame, width) = (self.open.remove(depth), self.latest.len());
        self.starts.drain(depth * width..(depth + 1) * width);
        let Some(row) = frame.row else { return Ok(()) };
        let total = if frame.place.is_counted {
            row
        } else {
            self.row_without_counts(frame.place, row)?
        };
        self.log
            .add_call(total, &self.run.setup.columns.kinds, &self.latest);
        self.log.change_open_calls(row, -1);
        if depth < self.open.len() {
            self.move_outwards(depth)?;
        }
        Ok(())
    }

    #[cold]
    fn row_without_counts(&mut self, place: Place, own_row: usize) -> Hot<usize> {
        self.run.warn_once(Warning::Interrupted, || {
            format!(
                "Region {:?} is reported without counts: the counters stopped while it was open. \
                 Call PAPI_hl_stop and PAPI_shutdown outside regions.",
                as_text(self.log.name(place.name))
            )
        });
        if self.log.aggregates() {
            self.log.row_for(place)
        } else {
            Ok(own_row)
        }
    }

    /// A region ended before those that began inside it, and so is not their parent. Were it to stay in their paths,
    /// regions that keep overlapping would make ever longer ones.
    #[cold]
    fn move_outwards(&mut self, from: usize) -> Hot {
        for depth in from..self.open.len() {
            let parent = self.open[..depth].last().and_then(|frame| frame.row);
            let frame = &mut self.open[depth];
            let Some(row) = frame.row else { continue };
            if frame.place.parent == parent {
                break;
            }
            frame.place.parent = parent;
            frame.row = Some(self.log.move_open_call(row, frame.place)?);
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
