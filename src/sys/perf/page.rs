//! Reading a counter from user space, by the sequence lock of `perf_event_open(2)`.

use std::ffi::c_int;
use std::ptr::NonNull;
use std::sync::Arc;

use perf_event_open_sys::bindings::perf_event_mmap_page;

use crate::sys::thread::OnThread;
use crate::sys::{arch, fork, mapping};

/// The kernel rounds it up to one page.
const BYTES: usize = size_of::<perf_event_mmap_page>();
const CAP_USER_RDPMC: u64 = 1 << 2;
const CAP_USER_TIME: u64 = 1 << 3;

static NOWHERE: [u64; BYTES / 8] = [0; BYTES / 8];

/// A counter's mapped page, which keeps the event alive.
#[derive(Debug)]
struct Mapping {
    page: NonNull<perf_event_mmap_page>,
    /// Of the process that mapped it.
    generation: u32,
}

/// The page in which the kernel tells where a counter is.
#[derive(Clone, Debug)]
pub struct UserPage {
    page: NonNull<perf_event_mmap_page>,

    mapping: Option<Arc<Mapping>>,
}

// SAFETY: the mapping belongs to the process, and is only read.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}
// SAFETY: as above.
unsafe impl Send for UserPage {}
// SAFETY: as above.
unsafe impl Sync for UserPage {}

impl UserPage {
    pub(super) fn map(counter_fd: c_int) -> Option<Self> {
        let mapping = Mapping {
            page: mapping::shared(counter_fd, BYTES).ok()?.cast(),
            generation: fork::generation(),
        };
        Some(Self {
            page: mapping.page,
            mapping: Some(Arc::new(mapping)),
        })
    }

    /// A forked child does not inherit the mapping.
    pub fn is_mapped(&self) -> bool {
        (self.mapping.as_ref()).is_some_and(|mapping| mapping.generation == fork::generation())
    }

    /// In a forked child, puts zeroes where the page was, for a read that the forking signal handler interrupted.
    pub fn replace_with_zeroes(&self) {
        if self.mapping.is_some() && !self.is_mapped() {
            mapping::fill_hole(self.page.cast(), BYTES);
        }
    }

    /// Whether the kernel lets user space read this counter.
    pub fn allows_reads(&self) -> bool {
        // SAFETY: the page is mapped, and every member of the union is plain bits.
        let (capabilities, width) = unsafe {
            (
                (*self.page.as_ptr()).__bindgen_anon_1.capabilities,
                (*self.page.as_ptr()).pmc_width,
            )
        };
        arch::READS_COUNTERS && capabilities & CAP_USER_RDPMC != 0 && (1..=64).contains(&width)
    }

    /// The rate of the counter behind the kernel's clock, if the page states it.
    pub fn time_stamp_mhz(&self) -> Option<u32> {
        // SAFETY: the page is mapped, and every member of the union is plain bits.
        let (capabilities, shift, factor) = unsafe {
            let page = self.page.as_ptr();
            (
                (*page).__bindgen_anon_1.capabilities,
                (*page).time_shift,
                (*page).time_mult,
            )
        };
        let is_stated = capabilities & CAP_USER_TIME != 0 && factor > 0;
        is_stated.then(|| (1e3 * 2f64.powi(shift.into()) / f64::from(factor)).round() as u32)
    }

    /// Changes whenever the kernel writes to the page.
    #[inline(always)]
    pub fn sequence(&self) -> u32 {
        // SAFETY: the page is mapped.
        unsafe { (&raw const (*self.page.as_ptr()).lock).read_volatile() }
    }

    /// The whole count of an event that is not on a counter.
    #[inline(always)]
    pub fn count_while_off(&self) -> u64 {
        // SAFETY: the page is mapped.
        unsafe { (&raw const (*self.page.as_ptr()).offset).read_volatile() as u64 }
    }

    /// The nanoseconds in which the thread ran with the event enabled, but not on a counter.
    #[inline(always)]
    pub fn time_off_counters(&self) -> u64 {
        let page = self.page.as_ptr();
        // SAFETY: the page is mapped.
        unsafe {
            (&raw const (*page).time_enabled)
                .read_volatile()
                .wrapping_sub((&raw const (*page).time_running).read_volatile())
        }
    }

    /// Whether the event is on a counter that user space may read.
    #[inline(always)]
    pub fn is_scheduled(&self) -> bool {
        // SAFETY: the page is mapped.
        unsafe { (&raw const (*self.page.as_ptr()).index).read_volatile() != 0 }
    }

    /// The count, or `None` if the event is not on a counter or the kernel interrupted the read.
    ///
    /// `owner` proves that this is the measured thread: any other would read some other event's counter, or fault.
    #[inline(always)]
    pub fn try_read(&self, owner: OnThread) -> Option<u64> {
        self.read_or_negative(owner).try_into().ok()
    }

    /// The same, with -1 for `None`. Less a baseline it is still below zero, so one test serves for both.
    #[inline(always)]
    pub fn read_or_negative(&self, _owner: OnThread) -> i64 {
        // SAFETY: the page is mapped, and its event counts this thread.
        unsafe { arch::read_counter(self.page.as_ptr()) }
    }
}

/// A page whose event is never on a counter. It spares each read a test for absence.
impl Default for UserPage {
    fn default() -> Self {
        Self {
            page: NonNull::from(&NOWHERE).cast(),

            mapping: None,
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // A child does not inherit the mapping, and may have put something else at its address.
        if self.generation == fork::generation() {
            // SAFETY: the mapping is ours, and nothing borrows it.
            unsafe { mapping::unmap(self.page.cast(), BYTES) };
        }
    }
}
