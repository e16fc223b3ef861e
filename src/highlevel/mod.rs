//! Calls that need no event set of the caller's. They start the library if need be, and are clients of `eventset`.

pub mod counters;
mod meter;
pub mod rates;
pub mod regions;
mod session;
