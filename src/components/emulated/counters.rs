//! A set's emulated counters, beside any of the kernel's software events.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Sum, programs};
use crate::abi::{PAPI_ECMP, PAPI_GRN_THR};
use crate::components::{Component, Counters, Request, Source, perf};
use crate::error::{Fault, Hot, Result};
use crate::sys::signal::overflow_signal;
use crate::sys::thread::OnThread;
use crate::sys::valgrind::{self, Subject};

/// Serving a signal takes a few thousand instructions. With a shorter period, the program would never run again.
const LEAST_PERIOD: u64 = if cfg!(debug_assertions) {
    50_000
} else {
    5_000
};

static REFUSED: Fault = Fault::new(
    PAPI_ECMP,
    c"The emulator refused a request. Install the library and the emulator from one build.",
);

struct Word {
    position: usize,
    sum: Sum,
    period: u64,
    alarm_key: u64,
}

pub struct EmulatedCounters {
    subject: Subject,
    /// It counts the programs that this process starts, and not `subject`.
    of_programs: bool,
    words: Vec<Word>,
    kernel: Option<Source>,
    /// Where the kernel's words go, in rising order.
    kernel_positions: Vec<usize>,
    /// If not 0, the next read sets the alarms, with their periods multiplied by this.
    pending_stretch: AtomicU64,
}

impl EmulatedCounters {
    pub fn open(request: &Request) -> Result<Self> {
        static ALARMS: AtomicU64 = AtomicU64::new(0);
        let period_of =
            |position: usize| request.periods.get(position).copied().unwrap_or_default();
        let (mut words, mut kernel_positions) = (Vec::new(), Vec::new());
        for (position, native) in request.natives.iter().enumerate() {
            let Some(sum) = native.selector.downcast_ref::<Sum>() else {
                kernel_positions.push(position);
                continue;
            };
            let period = match period_of(position) {
                period @ 1.. if !sum.is_floating_point() => period * LEAST_PERIOD.div_ceil(period),
                period => period,
            };
            words.push(Word {
                position,
                sum: sum.clone(),
                period,
                alarm_key: ALARMS.fetch_add(1, Relaxed),
            });
        }
        let positions = kernel_positions.iter().copied();
        let (natives, periods): (Vec<_>, Vec<_>) = positions
            .map(|position| (request.natives[position], period_of(position)))
            .unzip();
        let of_kernel = Request {
            natives: &natives,
            periods: &periods,
            ..*request
        };
        let kernel = (!natives.is_empty()).then(|| perf::CORE.open(&of_kernel));
        Ok(Self {
            subject: match request.settings.granularity {
                PAPI_GRN_THR => Subject::this_thread(),
                _ => Subject::PROCESS,
            },
            of_programs: request.settings.from_exec,
            words,
            kernel: kernel.transpose()?,
            kernel_positions,
            pending_stretch: 0.into(),
        })
    }

    fn kernel(&self) -> Option<&dyn Counters> {
        self.kernel.as_ref().map(Source::counters)
    }

    fn alarmed(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| word.period > 0)
    }

    fn set_alarms(&self, counts: &valgrind::Counts) -> Hot {
        let stretch = self.pending_stretch.swap(0, Relaxed);
        for word in self.alarmed().filter(|_| stretch > 0) {
            let period = word.period.saturating_mul(stretch);
            let first = word.sum.value(counts).saturating_add(period);
            let (signal, weights) = (overflow_signal(), word.sum.weights());
            if !self
                .subject
                .arm(word.alarm_key, signal, &weights, first, period)
            {
                return Err(&REFUSED);
            }
        }
        Ok(())
    }

    fn clear_alarms(&self) {
        self.pending_stretch.store(0, Relaxed);
        self.alarmed()
            .for_each(|word| valgrind::disarm(word.alarm_key));
    }
}

impl Counters for EmulatedCounters {
    fn read(&self, words: &mut [u64]) -> Hot {
        let counts = match self.of_programs {
            true => programs::totals(),
            false => self.subject.read().ok_or(&REFUSED)?,
        };
        self.kernel().map_or(Ok(()), |kernel| kernel.read(words))?;
        for (packed, &position) in self.kernel_positions.iter().enumerate().rev() {
            words[position] = mem::take(&mut words[packed]);
        }
        for word in &self.words {
            words[word.position] = word.sum.value(&counts);
        }
        self.set_alarms(&counts)
    }

    /// The alarms are set by the read that follows, so that they start from the same counts as the baselines.
    fn start(&self) -> Hot {
        let mask = (self.words.iter()).fold(0, |mask, word| mask | word.sum.mask());
        match self.of_programs {
            true => programs::enable(mask),
            false => valgrind::enable(mask),
        }
        self.pending_stretch.store(1, Relaxed);
        self.kernel().map_or(Ok(()), Counters::start)
    }

    fn stop(&self) -> Hot {
        self.clear_alarms();
        self.kernel().map_or(Ok(()), Counters::stop)
    }

    fn stretch_periods(&self, factor: u64) {
        self.pending_stretch.store(factor, Relaxed);
        self.kernel()
            .inspect(|kernel| kernel.stretch_periods(factor));
    }

    fn uses_perf(&self) -> bool {
        self.kernel.is_some()
    }

    fn check_still_on(&self, opener: Option<OnThread>) -> Hot {
        self.kernel()
            .map_or(Ok(()), |kernel| kernel.check_still_on(opener))
    }

    fn follows_opener(&self) -> bool {
        self.subject != Subject::PROCESS && !self.of_programs
    }
}

impl Drop for EmulatedCounters {
    fn drop(&mut self) {
        self.clear_alarms();
    }
}
