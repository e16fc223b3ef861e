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

pub mod abi;
mod api;
pub mod components;
pub mod discovery;
pub mod error;
pub mod events;
pub mod eventset;
#[allow(unsafe_code)]
pub mod ffi;
pub mod formula;
pub mod highlevel;
pub mod library;
pub mod machine;
mod metrics;
#[allow(unsafe_code)]
pub mod sys;
pub mod text;

pub use api::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
