//! Histograms of the addresses at which an event passes its threshold.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::abi::{PAPI_PROFIL_COMPRESS, PAPI_PROFIL_RANDOM};
use crate::sys::buckets::Buckets;

/// At this scale each address has a bucket of its own.
const SCALE_SHIFT: u32 = 17;
/// Beyond this many samples at once, chance is applied to equal shares of them.
const MOST_DRAWS: u64 = 64;

#[derive(Clone)]
pub struct Region {
    pub buckets: Buckets,
    pub offset: usize,
    pub scale: u32,
}

impl Region {
    /// As in sprofil(3), offset 0 with scale 2 takes the samples that fall in no other region.
    pub fn is_catch_all(offset: usize, scale: u32) -> bool {
        (offset, scale) == (0, 2)
    }

    fn bucket_of(&self, address: usize) -> Option<usize> {
        if Self::is_catch_all(self.offset, self.scale) {
            return Some(0);
        }
        let bucket =
            (address.checked_sub(self.offset)? as u128 * u128::from(self.scale)) >> SCALE_SHIFT;
        (bucket < self.buckets.count() as u128).then_some(bucket as usize)
    }
}

pub struct Profile {
    /// The highest offset first, so that where regions overlap the nearest one takes a sample.
    regions: Vec<Region>,
    flags: c_int,
    random: AtomicU32,
}

impl Clone for Profile {
    fn clone(&self) -> Self {
        Self::new(self.regions.clone(), self.flags)
    }
}

impl Profile {
    pub fn new(mut regions: Vec<Region>, flags: c_int) -> Self {
        regions.sort_by_key(|region| {
            (
                std::cmp::Reverse(region.offset),
                Region::is_catch_all(region.offset, region.scale),
            )
        });
        Self {
            regions,
            flags,
            random: AtomicU32::new(1),
        }
    }

    /// Each sample stands for one threshold, so a late signal weighs as much as the thresholds that it covers.
    pub(super) fn record(&self, address: usize, samples: u64) {
        let found = self
            .regions
            .iter()
            .find_map(|region| Some((region, region.bucket_of(address)?)));
        if let Some((region, bucket)) = found.filter(|_| samples > 0) {
            region.buckets.update(bucket, |value| {
                value.saturating_add(self.kept(samples, value))
            });
        }
    }

    fn kept(&self, samples: u64, bucket_value: u64) -> u64 {
        let draws = samples.min(MOST_DRAWS);
        let is_dropped = || {
            (self.flags & PAPI_PROFIL_RANDOM != 0 && self.draw() < 1 << 14)
                || (self.flags & PAPI_PROFIL_COMPRESS != 0 && self.draw() < bucket_value)
        };
        let kept = (0..draws).filter(|_| !is_dropped()).count() as u64;
        (u128::from(samples) * u128::from(kept) / u128::from(draws.max(1))) as u64
    }

    /// Sixteen bits of a linear congruential generator, which needs no lock or thread-local.
    fn draw(&self) -> u64 {
        let next = self
            .random
            .load(Relaxed)
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        self.random.store(next, Relaxed);
        u64::from(next >> 16)
    }
}
