//! Event sets: the registry that holds them, configuring one (cold), and running it (hot).
//!
//! Hot calls share a set and use only atomics and the stack, so a signal handler may make them whatever it interrupted.
//! Cold calls take exclusive access, and only to a set that is stopped.

mod baseline;
mod configure;
#[allow(unsafe_code)]
mod direct;
mod gate;
mod handler;
mod layout;
mod lifecycle;
mod open_counters;
mod overflow;
mod private;
mod profile;
mod read;
#[allow(unsafe_code)]
mod registry;
mod run;
mod sampling;
mod set;
mod state;
mod successor;
#[allow(unsafe_code)]
mod sums;
pub mod threads;
mod values;

pub use configure::{check_countable, configure};
pub use direct::{read_plain, read_sums};
pub use handler::announce_total;
pub use lifecycle::{
    create, destroy, destroy_all, disown_after_fork, reopen, start, unregister_thread,
};
pub use overflow::{Action, Handler, Overflow};
pub use private::PrivateSet;
pub use profile::{Profile, Region};
pub use registry::{SharedSet, share, try_share, was_forked};
pub use run::{NOT_RUNNING, Started, SwitchedOff};
pub use set::EventSet;
