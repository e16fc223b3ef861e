//! One perf descriptor.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::io;
use std::sync::OnceLock;

use perf_event_open_sys::bindings::{self, PERF_FLAG_FD_CLOEXEC};

use super::{Attributes, UserPage};
use crate::sys::arch::syscall3;
use crate::sys::lock::Lock;
use crate::sys::signal::signal_for_counter;
use crate::sys::thread::{Tid, current_tid};

pub type Errno = c_int;

/// The low numbers are the program's: it expects them from `open`, and reuses them first if it closes ours.
const OUT_OF_THE_WAY: c_int = 200;

// The libc crate lacks these.
const F_SETSIG: c_int = 10;
const F_SETOWN_EX: c_int = 15;
const F_OWNER_TID: c_int = 0;

/// Numbers that a `Counter` believes it has. If the program closed one, it must not come back as another counter.
static HELD: Lock<BTreeSet<c_int>> = Lock::new(BTreeSet::new());

/// What a counter watches: a task (0 is the caller, -1 any) on a CPU (-1 is any).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub task: Tid,
    pub cpu: c_int,
}

impl Place {
    /// The calling thread, on any CPU.
    pub const CALLER: Self = Self { task: 0, cpu: -1 };
}

/// A counter's descriptor, for a thread that does not keep the counter open.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub fd: c_int,
    /// The kernel's name for the event, which tells whether `fd` is still ours.
    pub id: u64,
}

impl Descriptor {
    pub const NONE: Self = Self { fd: -1, id: 0 };

    /// Makes only raw system calls.
    pub fn disable_if_intact(self) {
        if self.fd >= 0 && event_id(self.fd) == Some(self.id) {
            let _ = switch(self.fd, bindings::DISABLE, 0);
        }
    }
}

#[inline(always)]
fn switch(fd: c_int, request: u32, flags: u32) -> Result<(), Errno> {
    // SAFETY: the requests to enable and to disable take a number, not a pointer.
    checked(unsafe {
        syscall3(
            libc::SYS_ioctl,
            fd as usize,
            request as usize,
            flags as usize,
        )
    })
    .map(drop)
}

#[derive(Debug)]
pub struct Counter {
    fd: c_int,
    id: u64,
    page: OnceLock<Option<UserPage>>,
}

impl Counter {
    /// Opens a group's leader, or with `leader` one more member.
    pub fn open(attributes: &Attributes, place: Place, leader: Option<&Self>) -> io::Result<Self> {
        #[cfg(test)]
        let (attributes, place) = &super::fake::intercept(attributes, place, leader.map(|l| l.fd))?;
        #[cfg(test)]
        let place = *place;

        if leader.is_some_and(|leader| !leader.is_intact()) {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        let opened = open(attributes, place, leader.map_or(-1, |leader| leader.fd));
        let fd = claim(opened.map_err(io::Error::from_raw_os_error)?)?;
        let id = event_id(fd).unwrap_or_default();
        #[cfg(test)]
        super::fake::opened_as(fd);
        let page = OnceLock::new();
        Ok(Self { fd, id, page })
    }

    /// Whether it can be opened. The descriptor is closed at once, so it needs no place among those that are held.
    pub fn probe(attributes: &Attributes, place: Place) -> io::Result<()> {
        if cfg!(test) {
            return Self::open(attributes, place, None).map(drop);
        }
        let opened = open(attributes, place, -1);
        opened.map(close).map_err(io::Error::from_raw_os_error)
    }

    /// Mapped once: to map an event again, the kernel waits for an RCU grace period, which takes milliseconds.
    pub fn page(&self) -> Option<UserPage> {
        self.page.get_or_init(|| UserPage::map(self.fd)).clone()
    }

    pub fn is_intact(&self) -> bool {
        event_id(self.fd) == Some(self.id)
    }

    /// With its siblings, which the program may have disabled by `prctl`.
    #[inline(always)]
    pub fn enable(&self) -> Result<(), Errno> {
        switch(self.fd, bindings::ENABLE, bindings::PERF_IOC_FLAG_GROUP)
    }

    #[inline(always)]
    pub fn disable(&self) -> Result<(), Errno> {
        switch(self.fd, bindings::DISABLE, 0)
    }

    pub fn descriptor(&self) -> Descriptor {
        Descriptor {
            fd: self.fd,
            id: self.id,
        }
    }

    /// Sets the sampling period, and starts it afresh.
    pub fn set_period(&self, period: u64) -> Result<(), Errno> {
        let (request, period) = (bindings::PERIOD as usize, &raw const period as usize);
        // SAFETY: the request reads one u64.
        checked(unsafe { syscall3(libc::SYS_ioctl, self.fd as usize, request, period) }).map(drop)
    }

    /// The words that the kernel gives. A pinned group that lost its counters gives none.
    #[inline(always)]
    pub fn read<'a>(
        &self,
        buffer: &'a mut [std::mem::MaybeUninit<u64>],
    ) -> Result<&'a [u64], Errno> {
        let (start, room) = (buffer.as_mut_ptr(), size_of_val(buffer));
        // SAFETY: the kernel writes at most `room` bytes.
        let bytes =
            checked(unsafe { syscall3(libc::SYS_read, self.fd as usize, start as usize, room) })?;
        #[cfg(test)]
        let bytes = super::fake::rewrite_read(self.fd, buffer, bytes)?;
        // SAFETY: that many bytes were written.
        Ok(unsafe { std::slice::from_raw_parts(start.cast(), bytes / size_of::<u64>()) })
    }

    /// The count, the time enabled and the time running, of a counter that is read by itself. `None` if it is pinned
    /// and lost its counter.
    pub fn read_with_times(&self) -> Result<Option<[u64; 3]>, Errno> {
        match self.read(&mut [std::mem::MaybeUninit::uninit(); 4])? {
            [] => Ok(None),
            words => words.try_into().map(Some).map_err(|_| libc::EBADF),
        }
    }

    /// Has each overflow send the overflow signal to the calling thread.
    pub fn signal_this_thread(&self, counts_kernel: bool) -> io::Result<()> {
        let owner = [F_OWNER_TID, current_tid()];
        // SAFETY: `owner` has the layout of `f_owner_ex`; the other arguments are numbers.
        let failed = unsafe {
            libc::fcntl(self.fd, F_SETOWN_EX, owner.as_ptr()) != 0
                || libc::fcntl(self.fd, F_SETSIG, signal_for_counter(counts_kernel)) != 0
                || libc::fcntl(self.fd, libc::F_SETFL, libc::O_ASYNC) != 0
        };
        if failed {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }

    /// Quicker, but a sibling that has been disabled stays so.
    #[inline(always)]
    pub fn enable_alone(&self) -> Result<(), Errno> {
        switch(self.fd, bindings::ENABLE, 0)
    }

    /// For a counter that will never be dropped.
    pub fn close(&self) {
        let intact = self.is_intact();
        if let Some(mut held) = HELD.lock_patiently() {
            held.remove(&self.fd);
        }
        if intact {
            close(self.fd);
        }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.close();
    }
}

pub(super) fn disabled_dummy() -> Attributes {
    let mut attributes = Attributes {
        type_: super::DUMMY_EVENT.0,
        config: super::DUMMY_EVENT.1,
        ..Attributes::default()
    };
    attributes.set_disabled(1);
    attributes.set_exclude_kernel(1);
    attributes
}

/// Whether a task is gone or a zombie. Enabling its counters would succeed, and count nothing.
pub fn task_has_exited(task: Tid) -> bool {
    open(&disabled_dummy(), Place { task, cpu: -1 }, -1).map(close) == Err(libc::ESRCH)
}

pub(super) fn open(attributes: &Attributes, place: Place, leader: c_int) -> Result<c_int, Errno> {
    let mut attributes = *attributes;
    attributes.size = size_of::<Attributes>() as u32;
    let flags = PERF_FLAG_FD_CLOEXEC.into();
    // SAFETY: `attributes` is as large as it says.
    let fd = unsafe {
        perf_event_open_sys::perf_event_open(&mut attributes, place.task, place.cpu, leader, flags)
    };
    if fd < 0 {
        return Err(io::Error::last_os_error()
            .raw_os_error()
            .unwrap_or_default());
    }
    Ok(fd)
}

/// Records a new descriptor as held, under a number that no other counter claims.
fn claim(mut fd: c_int) -> io::Result<c_int> {
    if fd < OUT_OF_THE_WAY {
        // Under a low descriptor limit it stays where it is.
        fd = moved(fd, OUT_OF_THE_WAY).unwrap_or(fd);
    }
    while !HELD.lock().insert(fd) {
        fd = moved(fd, fd + 1).inspect_err(|_| close(fd))?;
    }
    Ok(fd)
}

fn moved(fd: c_int, at_least: c_int) -> io::Result<c_int> {
    // SAFETY: the arguments are numbers.
    let copy = unsafe { libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, at_least) };
    if copy < 0 {
        return Err(io::Error::from_raw_os_error(libc::EMFILE));
    }
    close(fd);
    Ok(copy)
}

pub(super) fn close(fd: c_int) {
    // SAFETY: callers own `fd`. Unlike the C library's, the raw call is no cancellation point.
    unsafe { syscall3(libc::SYS_close, fd as usize, 0, 0) };
}

fn event_id(fd: c_int) -> Option<u64> {
    let mut id = 0u64;
    // SAFETY: the request writes one u64.
    let outcome = unsafe {
        syscall3(
            libc::SYS_ioctl,
            fd as usize,
            bindings::ID as usize,
            &raw mut id as usize,
        )
    };
    (outcome == 0).then_some(id)
}

#[inline(always)]
fn checked(outcome: isize) -> Result<usize, Errno> {
    usize::try_from(outcome).map_err(|_| outcome.wrapping_neg() as Errno)
}
