//! The safe Rust interface. The crate's root exports all of it, and nothing else.

pub mod clock;
mod component;
mod count;
pub mod diagnosis;
pub mod emulator;
mod error;
mod event;
mod event_set;
mod exec_check;
pub mod hardware;
mod metric;
mod profile;
mod region;
mod source;
mod table;

pub use component::{Component, ComponentInfo};
pub use count::{Count, Value};
pub use error::{Error, ErrorCode, ErrorKind, Result};
pub use event::{Event, EventInfo, EventKind, Term, ToEvent, Topic};
pub use event_set::{Domain, EventSet, EventSetBuilder, Target};
pub use metric::{Metric, MetricGroup};
pub use profile::{Code, Profile, Sampler};
pub use region::{Region, region};
pub use source::{Source, is_approximate};
pub use table::CpuTable;

pub use crate::highlevel::regions::Launch;
use crate::{abi, library};

/// The release of PAPI whose interface the library has: major, minor, revision and increment.
pub const PAPI_VERSION: [u8; 4] = abi::PAPI_VERSION.to_be_bytes();

/// Runs a call that may lock or allocate, and initialises the library first if need be.
fn enter<T>(call: impl FnOnce() -> crate::error::Result<T>) -> Result<T> {
    let _section = library::enter();
    if library::require_initialised().is_err() {
        library::initialise(abi::PAPI_LOW_LEVEL_INITED);
    }
    call().map_err(Error)
}
