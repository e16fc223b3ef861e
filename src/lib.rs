//! Counts what a program makes the CPU and the kernel do, through PAPI's events and without `unsafe`.
//!
//! ```
//! let mut set = papi::EventSet::new(["perf::TASK-CLOCK"])?;
//! let (sum, counts) = set.measure(|| (0..1_000_000_u64).sum::<u64>())?;
//! println!("Adding up to {sum} took {} ns.", counts[0].value);
//! # Ok::<(), papi::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Count events over a piece of code, a thread, a CPU or another program | [`EventSet`] |
//! | Mark parts of a program, and get a report when it exits | [`Region`], [`region()`] |
//! | Find out what can be counted, and why not | [`Event`], [`Component`], [`Error`] |
//! | Turn counts into rates and ratios | [`MetricGroup`] |
//! | Describe the machine | [`hardware`] |
//!
//! The library initialises itself at the first call. The same crate is also `libpapi`, a drop-in
//! replacement for PAPI's C library.

#![deny(missing_docs)]

#[allow(dead_code, reason = "the headers are generated from it")]
mod abi;
mod api;
mod components;
mod error;
mod events;
mod eventset;
#[allow(unsafe_code)]
mod ffi;
mod formula;
mod highlevel;
mod library;
mod machine;
mod metrics;
#[allow(unsafe_code)]
mod sys;
mod text;

pub use api::*;

// They test private modules, so they are unit tests.
#[cfg(test)]
#[path = "../tests/presets/mod.rs"]
mod preset_tests;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
