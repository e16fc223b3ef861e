//! The boundary: no panic crosses it, and every failure is recorded on the way out.

use std::any::Any;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::{PAPI_EBUG, PAPI_EMISC, PAPI_OK};
use crate::error::{Error, Fault, Hot, Result};
use crate::library::{self, debug};
use crate::sys::last_error;
use crate::sys::lock::Reentered;
use crate::sys::section::CriticalSection;

static PANICKED: Fault = Fault::new(
    PAPI_EBUG,
    c"The library has a bug, and abandoned the call. Please report the message that it wrote to stderr.",
);

static REENTERED: Fault = Fault::new(
    PAPI_EMISC,
    c"This call came from a wrapper of a function that another PAPI call was using, and needs what that call holds. Make it outside the wrapper.",
);

/// What an entry point returns when all went well: a number, or `PAPI_OK`.
pub trait Success {
    fn code(self) -> c_int;
}

impl Success for () {
    #[inline(always)]
    fn code(self) -> c_int {
        PAPI_OK
    }
}

impl Success for c_int {
    #[inline(always)]
    fn code(self) -> c_int {
        self
    }
}

impl Success for usize {
    #[inline(always)]
    fn code(self) -> c_int {
        c_int::try_from(self).unwrap_or(c_int::MAX)
    }
}

/// For a call that may run in a signal handler: takes no lock and allocates nothing.
#[inline(always)]
pub fn hot<T: Success>(body: impl FnOnce() -> Hot<T>) -> c_int {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(success)) => success.code(),
        Ok(Err(fault)) => fail_with(fault),
        Err(payload) => fail_with(fault_of(payload)),
    }
}

#[cold]
fn fault_of(payload: Box<dyn Any + Send>) -> &'static Fault {
    let is_reentered = payload.is::<Reentered>();
    std::mem::forget(payload);
    if is_reentered { &REENTERED } else { &PANICKED }
}

/// For any other call that returns a code.
#[inline]
pub fn cold<T: Success>(body: impl FnOnce() -> Result<T>) -> c_int {
    freeing(|| with_memory(body))
}

/// For a cold call that frees what the program holds, and so must work when memory is short.
#[inline]
pub fn freeing<T: Success>(body: impl FnOnce() -> Result<T>) -> c_int {
    guarded(body).map_or_else(|error| fail(&error), Success::code)
}

/// For a call that is made while counting, and enters a critical section itself if it has more to do than read.
#[inline]
pub fn counted<T: Success>(body: impl FnOnce() -> Result<T>) -> c_int {
    caught(body).map_or_else(|error| fail(&error), Success::code)
}

/// For a call that returns something else: `on_failure` stands for any error.
#[inline]
pub fn cold_or<T>(on_failure: T, body: impl FnOnce() -> Result<T>) -> T {
    guarded(|| with_memory(body)).unwrap_or_else(|error| {
        fail(&error);
        on_failure
    })
}

/// For a question, where "no" is an answer that the debug level does not act on.
#[inline]
pub fn question<T: Success>(body: impl FnOnce() -> Result<T>) -> c_int {
    guarded(|| with_memory(body)).map_or_else(|error| record(&error), Success::code)
}

#[inline]
fn with_memory<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    library::require_memory()?;
    body()
}

#[inline]
fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    caught(|| {
        let _section = library::enter();
        body()
    })
}

#[inline]
fn caught<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(Error::Fixed(fault_of(payload))))
}

#[cold]
#[inline(never)]
pub fn fail_with(fault: &'static Fault) -> c_int {
    last_error::record_fault(fault);
    debug::announce(fault.code, fault.detail.to_bytes());
    fault.code
}

#[cold]
pub fn fail(error: &Error) -> c_int {
    match error {
        Error::Fixed(fault) => fail_with(fault),
        Error::Worded { code, detail } => {
            record(error);
            debug::announce(*code, detail.as_bytes());
            *code
        }
    }
}

fn record(error: &Error) -> c_int {
    match error {
        Error::Fixed(fault) => last_error::record_fault(fault),
        Error::Worded { code, detail } => {
            let _section = CriticalSection::enter();
            last_error::record(*code, detail)
        }
    }
    error.code()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(cold::<()>(|| panic!("on purpose")), PAPI_EBUG);
        assert_eq!(hot::<()>(|| panic!("on purpose")), PAPI_EBUG);
        assert_eq!(cold_or(7, || panic!("on purpose")), 7);
        assert_eq!(last_error::last().0, PAPI_EBUG);
    }
}
