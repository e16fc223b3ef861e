//! The calling thread's last failure.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::thread::{PerThread, current_tid};
use crate::error::Fault;

static OWN: PerThread<Last> = PerThread::new();

/// The faults of threads that have no [`Last`], by thread id: to give a thread a value under a POSIX key may
/// allocate. An entry has the fault's address, and above it the rest of the id.
static BY_TID: [AtomicU64; ENTRIES] = [const { AtomicU64::new(0) }; ENTRIES];
const ENTRIES: usize = 4096;
const ADDRESS_BITS: u32 = 52;

#[derive(Default)]
struct Last {
    /// Absent if the failure is the worded one.
    fixed: Cell<Option<&'static Fault>>,
    code: Cell<c_int>,
    text: Cell<CString>,
    detail: Cell<Option<*const c_char>>,
}

/// This thread's entry, and what it holds above the address.
fn entry() -> (&'static AtomicU64, u64) {
    let tid = current_tid() as usize;
    (&BY_TID[tid % ENTRIES], (tid / ENTRIES) as u64)
}

/// Safe in a signal handler.
pub fn record_fault(fault: &'static Fault) {
    if OWN.with(|last| last.fixed.set(Some(fault))).is_none() {
        let (entry, tag) = entry();
        entry.store(
            tag << ADDRESS_BITS | ptr::from_ref(fault).expose_provenance() as u64,
            Relaxed,
        );
    }
}

pub fn record(code: c_int, detail: &str) {
    let text = CString::new(detail.replace('\0', " ")).unwrap_or_default();
    OWN.with_or_init(Last::default, |last| {
        last.code.set(code);
        last.detail.set(Some(text.as_ptr()));
        last.text.set(text);
        last.fixed.set(None);
    });
}

/// The code and the sentence, which lasts until this thread's next failure. Before any failure: 0 and "".
pub fn last() -> (c_int, *const c_char) {
    const NONE: &CStr = c"";
    let parts = |fault: &Fault| (fault.code, fault.detail.as_ptr());
    let own = OWN.with(|last| {
        let worded = (last.code.get(), last.detail.get().unwrap_or(NONE.as_ptr()));
        last.fixed.get().map_or(worded, parts)
    });
    own.unwrap_or_else(|| {
        let (entry, tag) = entry();
        let word = entry.load(Relaxed);
        let address =
            ptr::with_exposed_provenance::<Fault>((word & ((1 << ADDRESS_BITS) - 1)) as usize);
        // SAFETY: an entry is 0, or has the address of a static fault.
        let fault = unsafe { address.as_ref() }.filter(|_| word >> ADDRESS_BITS == tag);
        fault.map_or((0, NONE.as_ptr()), parts)
    })
}
