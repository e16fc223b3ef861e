//! Mapping memory. The calls are raw ones, so that the program's wrappers do not run under our locks.

use std::ffi::{c_int, c_void};
use std::io;
use std::ptr::{self, NonNull};

const PRIVATE: c_int = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
const WRITABLE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// `wish` is the address that it should have if that is free, or NULL.
fn map(
    wish: *mut c_void,
    bytes: usize,
    access: c_int,
    flags: c_int,
    fd: c_int,
) -> io::Result<NonNull<u8>> {
    // SAFETY: without MAP_FIXED a new mapping disturbs nothing.
    let address = unsafe { libc::syscall(libc::SYS_mmap, wish, bytes, access, flags, fd, 0usize) };
    NonNull::new(ptr::with_exposed_provenance_mut(address as usize))
        .filter(|_| address != -1)
        .ok_or_else(io::Error::last_os_error)
}

/// Zeroed, page-aligned memory that is never freed.
pub fn zeroed(bytes: usize) -> io::Result<NonNull<u8>> {
    map(ptr::null_mut(), bytes, WRITABLE, PRIVATE, -1)
}

/// Like [`zeroed`], with its pages in place.
pub fn populated(bytes: usize) -> io::Result<NonNull<u8>> {
    map(
        ptr::null_mut(),
        bytes,
        WRITABLE,
        PRIVATE | libc::MAP_POPULATE,
        -1,
    )
}

/// Like [`zeroed`], and zeroed again in a child, even one made without the fork handlers.
pub fn wiped_on_fork(bytes: usize) -> io::Result<NonNull<u8>> {
    let memory = zeroed(bytes)?;
    // SAFETY: the range is ours. Before Linux 4.14 this fails, and the fork handlers alone notice a fork.
    unsafe {
        libc::syscall(
            libc::SYS_madvise,
            memory.as_ptr(),
            bytes,
            libc::MADV_WIPEONFORK,
        )
    };
    Ok(memory)
}

/// The start of a file, to be read.
pub(super) fn shared(fd: c_int, bytes: usize) -> io::Result<NonNull<u8>> {
    map(
        ptr::null_mut(),
        bytes,
        libc::PROT_READ,
        libc::MAP_SHARED,
        fd,
    )
}

/// Puts zeroes at an address, unless something is there.
pub(super) fn fill_hole(place: NonNull<u8>, bytes: usize) {
    let _ = map(place.as_ptr().cast(), bytes, libc::PROT_READ, PRIVATE, -1);
}

/// # Safety
/// The range is a mapping that nothing uses any more.
pub(super) unsafe fn unmap(place: NonNull<u8>, bytes: usize) {
    // SAFETY: the caller gives it up.
    unsafe { libc::syscall(libc::SYS_munmap, place.as_ptr(), bytes) };
}
