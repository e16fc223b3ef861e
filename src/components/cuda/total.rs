//! One event's value over all the ranges of a run.

use super::metric::Metric;
use crate::abi::{PAPI_ECLOST, PAPI_ECMP};
use crate::error::{Error, Result};

/// The unit of a fixed-point sum. A `double` would drop small ranges from a large total.
const ONE: i128 = 1 << 32;

#[derive(Clone, Copy, Default)]
pub struct Total {
    /// The sum of the ranges that CUPTI's image no longer holds.
    settled: i128,
    /// The value over those that it holds.
    in_image: f64,
    at_reset: i128,
}

impl Total {
    /// `mean` is CUPTI's value for the mean of the raw counts of these `ranges`.
    pub fn update(&mut self, metric: &Metric, mean: f64, ranges: u32) -> Result<()> {
        let name = || metric.full_name.to_string_lossy();
        if !mean.is_finite() {
            let detail = format!(
                "CUPTI gave {mean} for {}. Another profiler may have taken the counters.",
                name()
            );
            return Err(Error::new(PAPI_ECMP, detail));
        }
        self.in_image = if metric.grows {
            mean * f64::from(ranges)
        } else {
            mean
        };
        if !metric.is_double && (self.sum() - self.at_reset) / ONE >= i64::MAX.into() {
            let detail = format!(
                "{} has passed 2^63. Reset the set more often, or add :double.",
                name()
            );
            return Err(Error::new(PAPI_ECLOST, detail));
        }
        Ok(())
    }

    fn sum(&self) -> i128 {
        self.settled
            .saturating_add((self.in_image * ONE as f64) as i128)
    }

    /// The image is about to be cleared.
    pub fn settle(&mut self) {
        (self.settled, self.in_image) = (self.sum(), 0.0);
    }

    /// Zeroes a `double`. An integer word goes on rising, since the event set moves its baseline.
    pub fn count_from_here(&mut self) {
        self.at_reset = self.sum();
    }

    pub fn word(&self, metric: &Metric) -> u64 {
        match metric.is_double {
            true => ((self.settled - self.at_reset) as f64 / ONE as f64 + self.in_image).to_bits(),
            false => (self.sum() + ONE / 2).div_euclid(ONE) as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count() -> Metric {
        Metric {
            full_name: c"count.avg".into(),
            device: 0,
            grows: true,
            adds_up: true,
            is_double: false,
        }
    }

    fn add(total: &mut Total, value: f64) -> Result<()> {
        total.update(&count(), value, 1).map(|()| total.settle())
    }

    #[test]
    fn fractions_and_small_ranges_are_not_lost() {
        let mut total = Total::default();
        add(&mut total, 2f64.powi(60)).unwrap();
        (0..1000).for_each(|_| add(&mut total, 0.3).unwrap());
        assert_eq!(total.word(&count()), (1 << 60) + 300);
    }

    #[test]
    fn a_double_keeps_what_came_after_its_reset() {
        let double = Metric {
            is_double: true,
            ..count()
        };
        let mut total = Total::default();
        total.update(&double, 5.0, 1).unwrap();
        total.count_from_here();
        total.update(&double, 3.75, 2).unwrap();
        total.settle();
        assert_eq!(f64::from_bits(total.word(&double)), 2.5);
    }

    #[test]
    fn only_a_count_beyond_63_bits_since_the_reset_is_lost() {
        let mut total = Total::default();
        add(&mut total, 6e18).unwrap();
        total.count_from_here();
        add(&mut total, 6e18).unwrap();
        assert_eq!(total.word(&count()), 12_000_000_000_000_000_000);
        assert_eq!(add(&mut total, 6e18).unwrap_err().code(), PAPI_ECLOST);
    }
}
