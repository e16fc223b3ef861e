//! A histogram in memory that the caller owns.

use std::ffi::c_void;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Bits16 = 2,
    Bits32 = 4,
    Bits64 = 8,
}

#[derive(Clone, Debug)]
pub struct Buckets {
    address: usize,
    count: usize,
    width: Width,
}

impl Buckets {
    /// # Safety
    /// `count` buckets at `base` must stay writable for as long as [`Self::update`] is called.
    pub unsafe fn new(base: *mut c_void, count: usize, width: Width) -> Self {
        Self {
            address: base.expose_provenance(),
            count,
            width,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Replaces a bucket's value, which stops at the most that the bucket holds.
    pub fn update(&self, index: usize, change: impl FnOnce(u64) -> u64) {
        if index >= self.count {
            return;
        }
        let bytes = self.width as usize;
        let bucket = std::ptr::with_exposed_provenance_mut::<u8>(self.address + index * bytes);
        let mut value = [0; 8];
        // SAFETY: the bucket is inside the buffer that the caller of `new` provided.
        // On a little-endian CPU, its low bytes come first.
        unsafe {
            bucket.copy_to_nonoverlapping(value.as_mut_ptr(), bytes);
            let changed = change(u64::from_le_bytes(value)).min(u64::MAX >> (64 - 8 * bytes));
            bucket.copy_from_nonoverlapping(changed.to_le_bytes().as_ptr(), bytes);
        }
    }
}
