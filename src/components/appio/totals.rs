//! What each thread's I/O calls add up to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::sys::io_calls::{Call, Interest, Observer, Operation};
use crate::sys::thread::PerThread;

/// Which calls a sum is over.
#[derive(Clone, Copy, Debug)]
pub enum Calls {
    All(Operation),
    SocketReads,
    SocketWrites,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sum {
    Calls,
    Bytes,
    Errors,
    Interrupted,
    WouldBlock,
    Short,
    Ends,
    Nanoseconds,
    /// The calls that moved data or a position, and the sizes that they asked for.
    Moves,
    Asked,
}

const ROWS: usize = Operation::Seek as usize + 3;
const COLUMNS: usize = Sum::Asked as usize + 1;

impl Calls {
    fn row(self) -> usize {
        match self {
            Self::All(operation) => operation as usize,
            Self::SocketReads => ROWS - 2,
            Self::SocketWrites => ROWS - 1,
        }
    }
}

/// The sums at one moment, or their rise between two.
#[derive(Clone, Copy, Default)]
pub struct Sums([[u64; COLUMNS]; ROWS]);

impl Sums {
    pub fn get(&self, calls: Calls, sum: Sum) -> u64 {
        self.0[calls.row()][sum as usize]
    }

    pub fn since(mut self, earlier: &Self) -> Self {
        let pairs = self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(earlier.0.as_flattened());
        pairs.for_each(|(now, then)| *now = now.wrapping_sub(*then));
        self
    }
}

#[derive(Default)]
struct Totals {
    sums: [[AtomicU64; COLUMNS]; ROWS],
    /// How many sets are running, and how many of those need each extra system call.
    watchers: [AtomicUsize; 3],
}

static TOTALS: PerThread<Arc<Totals>> = PerThread::new();

/// Keeps the calls of one thread counted.
pub struct Watcher {
    totals: Arc<Totals>,
    needs: [bool; 3],
}

impl Watcher {
    /// `None` if the process has used up its pthread keys.
    pub fn of_this_thread(interest: Interest) -> Option<Self> {
        let totals = TOTALS.with_or_init(Arc::default, Arc::clone)?;
        let needs = [true, interest.sockets, interest.blocking];
        for (count, is_needed) in totals.watchers.iter().zip(needs) {
            count.fetch_add(is_needed.into(), Relaxed);
        }
        Some(Self { totals, needs })
    }

    pub fn sums(&self) -> Sums {
        Sums((self.totals.sums.each_ref()).map(|row| row.each_ref().map(|sum| sum.load(Relaxed))))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        for (count, is_needed) in self.totals.watchers.iter().zip(self.needs) {
            count.fetch_sub(is_needed.into(), Relaxed);
        }
    }
}

impl Totals {
    fn add(&self, calls: Calls, call: &Call) {
        let add = |sum: Sum, amount: u64| {
            if amount > 0 {
                self.sums[calls.row()][sum as usize].fetch_add(amount, Relaxed);
            }
        };
        add(Sum::Calls, 1);
        add(Sum::Nanoseconds, call.nanoseconds);
        add(
            Sum::WouldBlock,
            (call.would_block || call.outcome == Err(libc::EAGAIN)).into(),
        );
        match call.outcome {
            Err(errno) => {
                add(Sum::Errors, 1);
                add(Sum::Interrupted, (errno == libc::EINTR).into());
            }
            Ok(0) if call.operation != Operation::Seek => add(Sum::Ends, (call.size > 0).into()),
            Ok(bytes) => {
                add(Sum::Bytes, bytes);
                add(Sum::Short, (bytes < call.size).into());
                add(Sum::Moves, 1);
                add(Sum::Asked, call.size);
            }
        }
    }
}

pub struct Threads;

impl Observer for Threads {
    #[inline]
    fn interest() -> Option<Interest> {
        let wanted = TOTALS.with(|totals| {
            totals
                .watchers
                .each_ref()
                .map(|count| count.load(Relaxed) > 0)
        });
        let [is_watched, sockets, blocking] = wanted?;
        is_watched.then_some(Interest { sockets, blocking })
    }

    fn record(call: &Call) {
        TOTALS.with(|totals| {
            totals.add(Calls::All(call.operation), call);
            match call.operation {
                Operation::Read if call.is_on_socket => totals.add(Calls::SocketReads, call),
                Operation::Write if call.is_on_socket => totals.add(Calls::SocketWrites, call),
                _ => {}
            }
        });
    }
}
