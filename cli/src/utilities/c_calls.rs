//! The C interface's entry points. The utilities that report their cost must time those very functions.

use std::ffi::{CStr, c_char, c_int, c_longlong};

use anyhow::{Result, anyhow};
use papi::EventSet;

unsafe extern "C" {
    pub safe fn PAPI_get_real_cyc() -> c_longlong;
    pub safe fn PAPI_get_real_usec() -> c_longlong;
    pub safe fn PAPI_get_virt_cyc() -> c_longlong;
    pub safe fn PAPI_get_virt_usec() -> c_longlong;
    safe fn PAPIX_last_error() -> *const c_char;
    safe fn PAPI_start(set: c_int) -> c_int;
    safe fn PAPI_reset(set: c_int) -> c_int;
    fn PAPI_stop(set: c_int, values: *mut c_longlong) -> c_int;
    fn PAPI_read(set: c_int, values: *mut c_longlong) -> c_int;
    fn PAPI_read_ts(set: c_int, values: *mut c_longlong, cycles: *mut c_longlong) -> c_int;
    fn PAPI_accum(set: c_int, values: *mut c_longlong) -> c_int;
}

/// An event set that is run as a C program would run it.
pub struct CSet {
    handle: c_int,
    /// One for each event.
    values: Vec<c_longlong>,
    _owner: EventSet,
}

#[inline]
fn checked(code: c_int) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    // SAFETY: the text is never NULL, and lasts until this thread's next failure.
    let detail = unsafe { CStr::from_ptr(PAPIX_last_error()) };
    Err(anyhow!("{}", detail.to_string_lossy()))
}

impl CSet {
    pub fn new(set: EventSet) -> Self {
        let values = vec![0; set.events().len()];
        Self {
            handle: set.raw_handle(),
            values,
            _owner: set,
        }
    }

    pub fn start(&mut self) -> Result<()> {
        checked(PAPI_start(self.handle))
    }

    pub fn reset(&mut self) -> Result<()> {
        checked(PAPI_reset(self.handle))
    }

    pub fn stop(&mut self) -> Result<()> {
        // SAFETY: it writes a value for each event, and `values` has that many.
        checked(unsafe { PAPI_stop(self.handle, self.values.as_mut_ptr()) })
    }

    pub fn read(&mut self) -> Result<()> {
        // SAFETY: it writes a value for each event, and `values` has that many.
        checked(unsafe { PAPI_read(self.handle, self.values.as_mut_ptr()) })
    }

    pub fn read_ts(&mut self) -> Result<()> {
        // SAFETY: it writes a value for each event to `values`, and one time stamp to the temporary.
        checked(unsafe { PAPI_read_ts(self.handle, self.values.as_mut_ptr(), &mut 0) })
    }

    pub fn accum(&mut self) -> Result<()> {
        // SAFETY: it adds to a value for each event, and `values` has that many, all initialised.
        checked(unsafe { PAPI_accum(self.handle, self.values.as_mut_ptr()) })
    }
}
