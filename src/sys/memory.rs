//! Memory that lasts for good, and whose lack is an answer and not an abort.

use std::slice;
use std::sync::atomic::AtomicI64;

use super::allocator::is_exhausted;
use super::mapping;

/// Smaller blocks come from `malloc`, so that they share pages.
const LEAST_MAPPED_BYTES: usize = 8 << 10;

pub fn leak<T>(value: T) -> Option<&'static T> {
    (!is_exhausted()).then_some(())?;
    let mut room = Vec::new();
    room.try_reserve_exact(1).ok()?;
    room.push(value);
    room.leak().first()
}

/// A large block comes with its pages, whose faults would otherwise land in the counts of open regions.
pub fn zeroed_words(count: usize) -> Option<&'static [AtomicI64]> {
    let bytes = count.checked_mul(size_of::<AtomicI64>())?;
    if bytes < LEAST_MAPPED_BYTES {
        (!is_exhausted()).then_some(())?;
        let mut words = Vec::new();
        words.try_reserve_exact(count).ok()?;
        words.resize_with(count, AtomicI64::default);
        return Some(words.leak());
    }
    // SAFETY: the mapping has that size, is aligned and zeroed, and is never unmapped.
    Some(unsafe { slice::from_raw_parts(mapping::populated(bytes).ok()?.as_ptr().cast(), count) })
}
