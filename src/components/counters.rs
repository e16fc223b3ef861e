//! What a component's open counters provide.

use std::time::Duration;

use crate::error::Hot;
use crate::sys::thread::OnThread;

/// Open counters. Any thread may call these, in a signal handler too: they take no lock and allocate nothing.
pub trait Counters: Send + Sync {
    /// Fills in every word. They are zero on entry.
    fn read(&self, words: &mut [u64]) -> Hot;

    /// Also starts each overflow period afresh.
    fn start(&self) -> Hot {
        Ok(())
    }

    /// One more read follows.
    fn stop(&self) -> Hot {
        Ok(())
    }

    /// The set was reset. Only a word that is a value, and has its own idea of zero, needs to know.
    fn reset(&self, _after_read: bool) -> Hot {
        Ok(())
    }

    /// Serves `PAPI_write` for a word. Returns whether it did; if not, a rising count carries on from `value`.
    fn write(&self, _word: usize, _value: i64) -> Hot<bool> {
        Ok(false)
    }

    /// Multiplies the overflow periods, until the next start.
    fn stretch_periods(&self, _factor: u64) {}

    /// Overflows closer together than this would cost counts.
    fn least_overflow_interval(&self) -> Duration {
        Duration::ZERO
    }

    /// Whether some are the kernel's perf counters, which the program can switch by `prctl`.
    fn uses_perf(&self) -> bool {
        false
    }

    /// Fails if somebody else has switched off counters that should be on. `opener` is present on their own thread.
    fn check_still_on(&self, _opener: Option<OnThread>) -> Hot {
        Ok(())
    }

    /// Whether they count only the thread that opened them, and so end with it.
    fn follows_opener(&self) -> bool {
        false
    }
}
