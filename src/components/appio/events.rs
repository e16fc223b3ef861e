//! The events of `appio`, in upstream's order.

use super::totals::{Calls, Sum, Sums};
use crate::components::{Native, Reading};
use crate::sys::io_calls::Operation::{Close, Open, Read, Receive, Seek, Select, Write};

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Total(Calls, Sum),
    MeanSize(Calls),
    OpenDescriptors,
}

impl Event {
    /// A total is its rise since the start, from which the event set takes its own zero.
    pub fn word(self, since_start: &Sums, since_reset: &Sums) -> u64 {
        let successes = |operation| {
            let sum = |sum| since_start.get(Calls::All(operation), sum);
            sum(Sum::Calls).saturating_sub(sum(Sum::Errors))
        };
        match self {
            Self::Total(calls, Sum::Nanoseconds) => since_start.get(calls, Sum::Nanoseconds) / 1000,
            Self::Total(calls, sum) => since_start.get(calls, sum),
            Self::MeanSize(calls) => {
                since_reset.get(calls, Sum::Asked) / since_reset.get(calls, Sum::Moves).max(1)
            }
            Self::OpenDescriptors => successes(Open).saturating_sub(successes(Close)),
        }
    }
}

/// The start of the events' names, their calls, those in words, and the ends of the names.
#[rustfmt::skip]
const FAMILIES: [(&str, Calls, &str, &str); 8] = [
    ("READ", Calls::All(Read), "read, pread, readv and fread", "BYTES CALLS ERR INTERRUPTED WOULD_BLOCK SHORT EOF BLOCK_SIZE USEC"),
    ("WRITE", Calls::All(Write), "write, pwrite, writev and fwrite", "BYTES CALLS ERR SHORT INTERRUPTED WOULD_BLOCK BLOCK_SIZE USEC"),
    ("OPEN", Calls::All(Open), "open, openat and creat", "CALLS ERR FDS"),
    ("SELECT", Calls::All(Select), "select and pselect", "USEC"),
    ("RECV", Calls::All(Receive), "recv, recvfrom and recvmsg", "BYTES CALLS ERR INTERRUPTED WOULD_BLOCK SHORT EOF BLOCK_SIZE USEC"),
    ("SOCK_READ", Calls::SocketReads, "read and readv on sockets", "BYTES CALLS ERR SHORT WOULD_BLOCK USEC"),
    ("SOCK_WRITE", Calls::SocketWrites, "write and writev on sockets", "BYTES CALLS ERR SHORT WOULD_BLOCK USEC"),
    ("SEEK", Calls::All(Seek), "lseek", "CALLS ABS_STRIDE_SIZE USEC"),
];

/// An event, its units, and its description with `{}` for the functions.
#[rustfmt::skip]
fn meaning(suffix: &str, calls: Calls) -> (Event, &'static str, &'static str) {
    let total = |sum| Event::Total(calls, sum);
    match suffix {
        "BYTES" => (total(Sum::Bytes), "bytes", "Bytes moved by {}."),
        "CALLS" => (total(Sum::Calls), "", "Calls of {}."),
        "ERR" => (total(Sum::Errors), "", "Calls of {} that failed."),
        "INTERRUPTED" => (total(Sum::Interrupted), "", "Calls of {} that a signal made fail."),
        "WOULD_BLOCK" => (total(Sum::WouldBlock), "", "Calls of {} whose descriptor was not ready."),
        "SHORT" => (total(Sum::Short), "", "Calls of {} that moved some bytes, but fewer than they asked for."),
        "EOF" => (total(Sum::Ends), "", "Calls of {} that met the end of the data."),
        "USEC" => (total(Sum::Nanoseconds), "us", "Real time spent in {}."),
        "BLOCK_SIZE" => (Event::MeanSize(calls), "bytes", "The mean size asked of {}, in the calls that moved data."),
        "ABS_STRIDE_SIZE" => (Event::MeanSize(calls), "bytes", "The mean size of the offset given to {}."),
        _ => (Event::OpenDescriptors, "", "Successful calls of {} since the start, less those of close, or else 0."),
    }
}

pub fn all() -> impl Iterator<Item = Native> {
    FAMILIES
        .into_iter()
        .flat_map(|(family, calls, functions, suffixes)| {
            suffixes.split(' ').map(move |suffix| {
                let (event, units, description) = meaning(suffix, calls);
                let name = format!("appio:::{family}_{suffix}");
                Native {
                    units: units.to_owned(),
                    reading: match event {
                        Event::Total(..) => Reading::Rising,
                        _ => Reading::Instant,
                    },
                    ..Native::new(name, description.replace("{}", functions), event)
                }
            })
        })
}
