//! The calling thread's last failure.

use std::cell::Cell;
use std::ffi::CString;

use super::thread::{Key, PerThread};
use crate::error::Fault;

/// Points to a static `Fault`, or to the one in this thread's `Worded`.
static LAST: Key = Key::without_destructor();
static WORDED: PerThread<Worded> = PerThread::new();

struct Worded {
    fault: Cell<Fault>,
    /// What `fault.detail` borrows.
    text: Cell<CString>,
}

impl Drop for Worded {
    fn drop(&mut self) {
        LAST.set(std::ptr::null());
    }
}

const NONE: Fault = Fault::new(0, c"");

/// Safe in a signal handler.
pub fn record_fault(fault: &'static Fault) {
    LAST.set(std::ptr::from_ref(fault).cast());
}

pub fn record(code: std::ffi::c_int, detail: &str) {
    let text = CString::new(detail.replace('\0', " ")).unwrap_or_default();
    let make = || Worded {
        fault: Cell::new(NONE),
        text: Cell::default(),
    };
    WORDED.with_or_init(make, |worded| {
        // SAFETY: the text stays where it is until it is replaced here, along with the fault that borrows it.
        let detail = unsafe { std::ffi::CStr::from_ptr(text.as_ptr()) };
        worded.fault.set(Fault::new(code, detail));
        worded.text.set(text);
        LAST.set(worded.fault.as_ptr().cast());
    });
}

/// The code and the sentence, which lasts until this thread's next failure. Before any failure: 0 and "".
pub fn last() -> (std::ffi::c_int, *const std::ffi::c_char) {
    // SAFETY: `LAST` is NULL, a static fault, or the one in this thread's `Worded`, which clears it when dropped.
    let fault = unsafe { LAST.get().cast::<Fault>().as_ref() }.unwrap_or(&NONE);
    (fault.code, fault.detail.as_ptr())
}
