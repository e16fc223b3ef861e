//! Client requests to the emulator. `emulator/src/protocol.h` is the other side. All are safe in a signal handler.

use std::ffi::c_int;

use super::arch;

pub const PROTOCOL_VERSION: usize = 2;

/// The emulator's counters. Accesses are counted at the level that served them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Instructions,
    Loads,
    Stores,
    BranchesTaken,
    BranchesNotTaken,
    BranchesUnconditional,
    FpAdd,
    FpMultiply,
    FpDivide,
    FpSquareRoot,
    FpFused,
    FpReciprocal,
    FpOther,
    VectorSingle,
    VectorDouble,
    OperationsSingle,
    OperationsDouble,
    OperationsOther,
    FetchesL1,
    FetchesL2,
    FetchesL3,
    FetchesMemory,
    ReadsL1,
    ReadsL2,
    ReadsL3,
    ReadsMemory,
    WritesL1,
    WritesL2,
    WritesL3,
    WritesMemory,
    WriteBacksL1,
    WriteBacksL2,
    WriteBacksL3,
    OperandBytes,
    InstructionTlbMisses,
    DataTlbMisses,
    ConditionalPredicted,
    ConditionalMispredicted,
    IndirectMispredicted,
}

pub const COUNTERS: usize = Counter::IndirectMispredicted as usize + 1;
pub type Counts = [u64; COUNTERS];

/// Whose counts: a thread, even one that has ended, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject(usize);

/// Sends `signal` to a thread when its weighted sum reaches `first`, and after each `period` more.
#[repr(C)]
struct Alarm {
    key: u64,
    thread: u64,
    signal: u64,
    first: u64,
    period: u64,
    weights: Counts,
}

#[derive(Clone, Copy)]
enum Request {
    Version,
    Enable,
    Thread,
    Read,
    Arm,
    Disarm,
    RealCpuid,
}

/// The emulator's protocol version, or 0 if the program does not run under it.
pub fn version() -> usize {
    // SAFETY: the request has no arguments.
    unsafe { request(Request::Version, 0, 0) }
}

/// Counts the counters whose bits are in `mask` from now on, in every thread.
pub fn enable(mask: u64) {
    // SAFETY: the argument is a number.
    unsafe { request(Request::Enable, mask as usize, 0) };
}

pub fn disarm(key: u64) {
    // SAFETY: the argument is a number.
    unsafe { request(Request::Disarm, key as usize, 0) };
}

/// Runs `action` with a CPUID that describes this machine, and not the one that Valgrind makes up.
pub fn with_real_cpuid<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: the argument is a number.
    let reveal = |on: bool| unsafe { request(Request::RealCpuid, on.into(), 0) };
    reveal(true);
    let outcome = action();
    reveal(false);
    outcome
}

impl Subject {
    pub const PROCESS: Self = Self(0);

    pub fn this_thread() -> Self {
        // SAFETY: the request has no arguments.
        Self(unsafe { request(Request::Thread, 0, 0) })
    }

    /// Only differences have meaning.
    pub fn read(self) -> Option<Counts> {
        let mut counts = [0; COUNTERS];
        let place = counts.as_mut_ptr().expose_provenance();
        // SAFETY: the emulator writes one `Counts`.
        (unsafe { request(Request::Read, self.0, place) } != 0).then_some(counts)
    }

    /// Replaces the alarm that has this key. Returns whether the emulator took it.
    pub fn arm(self, key: u64, signal: c_int, weights: &Counts, first: u64, period: u64) -> bool {
        let alarm = Alarm {
            key,
            thread: self.0 as u64,
            signal: signal as u64,
            first,
            period,
            weights: *weights,
        };
        // SAFETY: the emulator reads one `Alarm`.
        unsafe { request(Request::Arm, (&raw const alarm).expose_provenance(), 0) != 0 }
    }
}

/// Gives 0 on a real CPU, where the instructions do nothing, and under any other Valgrind tool.
///
/// # Safety
/// The arguments must be valid for the request.
unsafe fn request(kind: Request, first: usize, second: usize) -> usize {
    const TOOL_BASE: usize = (b'P' as usize) << 24 | (b'X' as usize) << 16;
    // SAFETY: the caller vouches for the arguments.
    unsafe { arch::valgrind_request(&[TOOL_BASE + kind as usize, first, second, 0, 0, 0]) }
}

/// Whether the program runs under any tool of Valgrind.
pub fn is_running() -> bool {
    const RUNNING_ON_VALGRIND: usize = 0x1001;
    // SAFETY: the request has no arguments.
    unsafe { arch::valgrind_request(&[RUNNING_ON_VALGRIND, 0, 0, 0, 0, 0]) != 0 }
}
