//! The caveats of a figure.

use std::collections::BTreeSet;

use serde::Serialize;

use super::contents::Definition;

/// Why a figure is not a plain sum of hardware counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Emulated,
    Exact,
    Modelled,
    Approximate,
    Multiplexed,
    Partial,
    Instant,
    Shared,
    Sampled,
}

impl Mark {
    pub fn words(marks: &BTreeSet<Self>) -> String {
        Vec::from_iter(marks.iter().map(|mark| mark.word_and_meaning().0)).join(" ")
    }

    /// A figure's name with its marks.
    pub fn label(name: &str, marks: &BTreeSet<Self>) -> String {
        match marks.is_empty() {
            true => name.to_owned(),
            false => format!("{name} [{}]", Self::words(marks)),
        }
    }

    /// A sentence on each.
    pub fn legend(marks: impl IntoIterator<Item = Self>) -> Vec<String> {
        marks
            .into_iter()
            .map(Self::word_and_meaning)
            .map(|(word, meaning)| format!("{word}: {meaning}."))
            .collect()
    }

    fn word_and_meaning(self) -> (&'static str, &'static str) {
        match self {
            Self::Emulated => (
                "emulated",
                "from a run under the emulator. Its times are longer than the program's own, so no rates are given",
            ),
            Self::Exact => ("exact", "the emulator counted every instruction"),
            Self::Modelled => ("modelled", "computed from the emulator's model of a CPU"),
            Self::Approximate => (
                "approximate",
                "the CPU counts only something like it, as the note says",
            ),
            Self::Multiplexed => (
                "multiplexed",
                "estimated from the event's turns on a counter",
            ),
            Self::Partial => (
                "partial",
                "some calls were not counted, and are missing from the figure",
            ),
            Self::Instant => (
                "instant",
                "the mean of the readings at the region's end, which have no total",
            ),
            Self::Sampled => ("sampled", "estimated from samples"),
            Self::Shared => (
                "shared",
                "threads and ranks may read the same counter, so they are not added up",
            ),
        }
    }
}

pub fn marks_of(definition: &Definition, is_partial: bool) -> impl Iterator<Item = Mark> + use<> {
    let emulation = definition.emulated.as_deref();
    let marks = [
        (emulation.is_some(), Mark::Emulated),
        (emulation == Some("exact"), Mark::Exact),
        (emulation == Some("modelled"), Mark::Modelled),
        (papi::is_approximate(&definition.note), Mark::Approximate),
        (definition.is_multiplexed(), Mark::Multiplexed),
        (is_partial, Mark::Partial),
        (definition.is_instant(), Mark::Instant),
        (
            definition.is_shared() && !definition.is_instant(),
            Mark::Shared,
        ),
    ];
    marks
        .into_iter()
        .filter_map(|(applies, mark)| applies.then_some(mark))
}
