//! The buffer in which the kernel leaves the records of sampling counters.

use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU64, Ordering};

use perf_event_open_sys::bindings::{SET_OUTPUT, perf_event_mmap_page};

use super::Counter;
use crate::sys::host::page_size;

/// What any user may lock for each CPU by default.
const MOST_BYTES: usize = 512 << 10;

pub struct Ring {
    owner: Counter,
    header: NonNull<perf_event_mmap_page>,
    data_bytes: usize,
}

// SAFETY: the mapping belongs to the process, and only `&mut self` touches it.
unsafe impl Send for Ring {}

impl Ring {
    /// Makes the largest buffer that the limit on locked memory leaves room for.
    pub fn map(owner: Counter) -> io::Result<Self> {
        let page = page_size() as usize;
        let mut data_bytes = MOST_BYTES.max(page);
        loop {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let fd = owner.descriptor().fd;
            // SAFETY: a new mapping disturbs nothing.
            let memory = unsafe {
                libc::mmap(
                    ptr::null_mut(),
                    page + data_bytes,
                    access,
                    libc::MAP_SHARED,
                    fd,
                    0,
                )
            };
            match NonNull::new(memory.cast()).filter(|_| memory != libc::MAP_FAILED) {
                Some(header) => {
                    return Ok(Self {
                        owner,
                        header,
                        data_bytes,
                    });
                }
                None if data_bytes > page => data_bytes /= 2,
                None => return Err(io::Error::last_os_error()),
            }
        }
    }

    /// Sends the records of another counter on the same CPU here.
    pub fn receive_from(&self, counter: &Counter) -> io::Result<()> {
        let (from, to) = (counter.descriptor().fd, self.owner.descriptor().fd);
        // SAFETY: the request takes a descriptor, not a pointer.
        match unsafe { libc::ioctl(from, SET_OUTPUT as _, to) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Takes out all the records so far, which are whole.
    pub fn drain(&mut self) -> Vec<u8> {
        let header = self.header.as_ptr();
        // SAFETY: both fields are aligned words of the mapping, which the kernel accesses atomically.
        let (head, tail) = unsafe {
            (
                AtomicU64::from_ptr(&raw mut (*header).data_head),
                AtomicU64::from_ptr(&raw mut (*header).data_tail),
            )
        };
        let (from, to) = (tail.load(Ordering::Relaxed), head.load(Ordering::Acquire));
        let (start, length) = (from as usize % self.data_bytes, (to - from) as usize);
        let before_end = length.min(self.data_bytes - start);
        // SAFETY: the data follow the first page, and the kernel leaves alone what lies between tail and head.
        let records = unsafe {
            let data = header.cast::<u8>().add(page_size() as usize);
            let first = std::slice::from_raw_parts(data.add(start), before_end);
            [first, std::slice::from_raw_parts(data, length - before_end)].concat()
        };
        tail.store(to, Ordering::Release);
        records
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and nothing borrows from it.
        unsafe {
            libc::munmap(
                self.header.as_ptr().cast(),
                page_size() as usize + self.data_bytes,
            )
        };
    }
}
