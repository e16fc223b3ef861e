//! The C library's heap without the program's wrappers, and a reserve for when it is full.
//!
//! Tools wrap `malloc` and call PAPI from there, so an allocation under a lock must not reach them. And Rust aborts
//! when an allocation fails, so the call that meets a full heap finishes on the reserve, and later calls are refused.

#![cfg_attr(
    not(feature = "c-library"),
    allow(dead_code, reason = "only libpapi installs it")
)]

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use linked_list_allocator::Heap;

use super::lock::Lock;
use super::thread::Affinity;
use super::{mapping, valgrind};

/// Its pages are touched only when they are needed.
const RESERVE_BYTES: usize = 4 << 20;
/// A block this large is mapped by itself, as `malloc` would do.
const LARGE_BYTES: usize = RESERVE_BYTES / 4;
/// What `malloc` aligns to.
const MALLOC_ALIGNMENT: usize = 16;

static mut RESERVE: MaybeUninit<[u8; RESERVE_BYTES]> = MaybeUninit::uninit();
static RESERVE_HEAP: Lock<Heap> = Lock::new(Heap::empty());
static RESERVE_USED: AtomicUsize = AtomicUsize::new(0);
static OFF_THE_HEAP: Affinity = Affinity::none();

unsafe extern "C" {
    safe fn __libc_memalign(alignment: usize, bytes: usize) -> *mut c_void;
    safe fn __libc_malloc(bytes: usize) -> *mut c_void;
    fn __libc_realloc(block: *mut c_void, bytes: usize) -> *mut c_void;
    fn __libc_free(block: *mut c_void);
}

/// Whether the heap is full, and what is left of the reserve should go to calls that free memory or report.
#[inline]
pub fn is_exhausted() -> bool {
    RESERVE_USED.load(Relaxed) > RESERVE_BYTES / 8 && is_heap_full()
}

/// Whether it lacks room for what one call may need.
pub fn is_heap_full() -> bool {
    let probe = __libc_malloc(LARGE_BYTES);
    // SAFETY: it is NULL or a block of that heap.
    unsafe { __libc_free(probe) };
    probe.is_null()
}

/// From now on the calling thread takes the reserve before the heap. A signal handler may then wait for it, even one
/// that has interrupted `malloc`. It serves one thread at a time, which must never exit.
pub fn keep_off_the_heap() {
    OFF_THE_HEAP.set_to_current();
}

pub struct Allocator;

#[cold]
fn with_reserve<T>(action: impl FnOnce(&mut Heap) -> T) -> Option<T> {
    let mut heap = RESERVE_HEAP.lock_patiently()?;
    if heap.size() == 0 {
        // SAFETY: nothing else uses the reserve, and this happens once.
        unsafe { heap.init((&raw mut RESERVE).cast(), RESERVE_BYTES) };
    }
    let outcome = action(&mut heap);
    RESERVE_USED.store(heap.used(), Relaxed);
    Some(outcome)
}

/// The sanitizers replace `__libc_memalign` and not `__libc_free`, so a block is aligned by hand. Not under Valgrind,
/// which would report a block that is known only by an inner address as possibly lost.
fn padding(layout: Layout) -> usize {
    match layout.align() > MALLOC_ALIGNMENT && !valgrind::is_running() {
        true => layout.align(),
        false => 0,
    }
}

fn is_reserve(block: *mut u8) -> bool {
    block.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES
}

fn is_large(bytes: usize) -> bool {
    bytes >= LARGE_BYTES && !valgrind::is_running()
}

fn from_reserve(layout: Layout) -> Option<NonNull<u8>> {
    with_reserve(|heap| heap.allocate_first_fit(layout).ok())?
}

fn from_heap(layout: Layout) -> Option<NonNull<u8>> {
    let padding = padding(layout);
    let start = match layout.align() > MALLOC_ALIGNMENT && padding == 0 {
        true => __libc_memalign(layout.align(), layout.size()),
        false => __libc_malloc(layout.size() + padding),
    };
    if start.is_null() || padding == 0 {
        return NonNull::new(start.cast());
    }
    let block = start.map_addr(|address| (address + padding) & !(padding - 1));
    // SAFETY: both ends are aligned to at least a word and differ, so the word before the block is padding.
    unsafe { block.cast::<*mut c_void>().sub(1).write(start) };
    NonNull::new(block.cast())
}

// SAFETY: each block has its layout's size and alignment, and goes back to where it came from. No type of ours is
// aligned to more than a page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = if is_large(layout.size()) {
            mapping::zeroed(layout.size()).ok()
        } else if OFF_THE_HEAP.is_current().is_some() {
            from_reserve(layout).or_else(|| from_heap(layout))
        } else {
            from_heap(layout).or_else(|| from_reserve(layout))
        };
        block.map_or(ptr::null_mut(), NonNull::as_ptr)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` gave the block for this layout, and its size and address tell from where.
        unsafe {
            if is_large(layout.size()) {
                mapping::unmap(NonNull::new_unchecked(block), layout.size());
            } else if is_reserve(block) {
                with_reserve(|heap| heap.deallocate(NonNull::new_unchecked(block), layout));
            } else if padding(layout) > 0 {
                __libc_free(block.cast::<*mut c_void>().sub(1).read());
            } else {
                __libc_free(block.cast());
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        let stays_on_heap = !is_reserve(block) && !is_large(bytes.max(layout.size()));
        // SAFETY: `alloc` gave the block for this layout, and the caller promises that the new size makes one too.
        unsafe {
            if stays_on_heap && layout.align() <= MALLOC_ALIGNMENT {
                let resized = __libc_realloc(block.cast(), bytes);
                if !resized.is_null() {
                    return resized.cast();
                }
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, bytes.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
