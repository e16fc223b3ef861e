//! How far a value can be trusted.

/// Where a value comes from, most trustworthy first. A result of several values has their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// Counted all the time.
    Measured,
    /// Multiplexed: counted for part of the time, and scaled up to all of it.
    Scaled,
    /// Counted by the emulator, instruction by instruction.
    EmulatedExact,
    /// Computed from the emulator's model of a CPU.
    EmulatedModelled,
    /// Emulated, without some processes that did not report their counts.
    EmulatedIncomplete,
}

impl Source {
    /// Whether the emulator gave the value.
    pub fn is_emulated(self) -> bool {
        self > Self::Scaled
    }
}

/// Whether the note of an event or a metric marks it as approximate: the CPU counts only something like it.
pub fn is_approximate(note: &str) -> bool {
    crate::formula::is_approximate(note)
}
