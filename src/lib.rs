//! A drop-in replacement for PAPI. `docs/architecture.md` describes the layers.

pub mod abi;
mod api;
pub mod catalog;
pub mod components;
pub mod discovery;
pub mod error;
pub mod events;
pub mod eventset;
#[allow(unsafe_code)]
pub mod ffi;
pub mod highlevel;
pub mod library;
mod metrics;
pub mod platform;
#[allow(unsafe_code)]
pub mod sys;

pub use api::*;
