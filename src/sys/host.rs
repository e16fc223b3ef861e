//! What the C library says about this machine and process.
//!
//! Everything but [`loaded_objects`] and [`kernel_release`] is safe in a signal handler.

use std::ffi::{c_int, c_void};
use std::slice;

/// The time on one of the kernel's clocks, in nanoseconds.
#[inline]
pub fn clock_nsec(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(clock, &mut now) };
    (now.tv_sec.wrapping_mul(1_000_000_000)).wrapping_add(now.tv_nsec)
}

/// The size of a base page, in bytes.
pub fn page_size() -> u64 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::getauxval(libc::AT_PAGESZ) }
}

/// A part of a program or library, as the dynamic loader placed it.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u64,
    /// Where the file's contents end and zeros begin.
    pub file_end: u64,
    pub end: u64,
    pub executable: bool,
    pub writable: bool,
}

/// The segments of the program and then of each library, each in ascending order.
pub fn loaded_objects() -> Vec<Vec<Segment>> {
    unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, all: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and `all` is the vector below.
        let (info, all) = unsafe { (&*info, &mut *all.cast::<Vec<Vec<Segment>>>()) };
        if info.dlpi_phdr.is_null() {
            return 0;
        }
        // SAFETY: the loader keeps this many headers mapped until we return.
        let headers = unsafe { slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
        let loaded = headers
            .iter()
            .filter(|header| header.p_type == libc::PT_LOAD);
        let segments = loaded.map(|header| {
            let start = info.dlpi_addr.wrapping_add(header.p_vaddr);
            Segment {
                start,
                file_end: start.wrapping_add(header.p_filesz),
                end: start.wrapping_add(header.p_memsz),
                executable: header.p_flags & libc::PF_X != 0,
                writable: header.p_flags & libc::PF_W != 0,
            }
        });
        all.push(segments.collect());
        0
    }
    let mut all: Vec<Vec<Segment>> = Vec::new();
    // SAFETY: `visit` casts the pointer back to this type, and does not keep it.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut all).cast()) };
    all
}

/// The kernel's release, such as `6.12.9`.
pub fn kernel_release() -> String {
    // SAFETY: zeroes are a valid `utsname`, and the call leaves each of its strings terminated.
    unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&mut names);
        super::c_string::text(names.release.as_ptr())
    }
}
