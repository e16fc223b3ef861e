//! Repeated timings, and their statistics.

use anyhow::Result;
use papi::clock::real_cycles;

/// Each sample is kept, in eight bytes.
const MOST_SAMPLES: i64 = 100_000_000;

pub fn count_parser() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=MOST_SAMPLES)
}

/// Sorted, and never empty.
pub struct Samples(Vec<i64>);

impl Samples {
    pub fn new(mut values: Vec<i64>) -> Self {
        assert!(!values.is_empty());
        values.sort_unstable();
        Self(values)
    }

    /// The cycles that `action` takes, after a first call that is not timed.
    pub fn time(count: u32, mut action: impl FnMut() -> Result<()>) -> Result<Self> {
        let mut cycles = vec![-1; count as usize];
        action()?;
        for sample in &mut cycles {
            let start = real_cycles();
            let outcome = action();
            *sample = real_cycles() - start;
            outcome?;
        }
        Ok(Self::new(cycles))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn min(&self) -> i64 {
        self.0[0]
    }

    pub fn max(&self) -> i64 {
        self.0[self.count() - 1]
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<i64>() as f64 / self.count() as f64
    }

    /// The sample standard deviation, or 0 for one sample.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self
            .0
            .iter()
            .map(|&value| (value as f64 - mean).powi(2))
            .sum();
        (squares / (self.count() - 1).max(1) as f64).sqrt()
    }

    /// `percent` is below 100.
    pub fn percentile(&self, percent: usize) -> i64 {
        self.0[self.count() * percent / 100]
    }

    pub fn count_above(&self, limit: f64) -> usize {
        self.count() - self.0.partition_point(|&value| value as f64 <= limit)
    }

    /// Each bin's lowest value and its count. The bins are equally wide, and none starts past the largest sample.
    pub fn histogram(&self, most_bins: u32) -> impl Iterator<Item = (i64, usize)> {
        let width = (self.max() - self.min()) / i64::from(most_bins) + 1;
        let below = |limit: i64| self.0.partition_point(|&value| value < limit);
        let starts = (self.min()..=self.max()).step_by(width as usize);
        starts.map(move |start| (start, below(start + width) - below(start)))
    }
}

#[cfg(test)]
mod tests {
    use super::Samples;

    #[test]
    fn statistics_of_known_samples() {
        let samples = Samples::new(vec![9, 2, 4, 4, 4, 5, 5, 7]);
        assert_eq!((samples.min(), samples.max(), samples.mean()), (2, 9, 5.0));
        assert_eq!(samples.deviation(), (32.0_f64 / 7.0).sqrt());
        assert_eq!(
            [25, 50, 75, 99].map(|p| samples.percentile(p)),
            [4, 5, 7, 9]
        );
        assert_eq!(
            [5.0, 7.0, 9.0].map(|limit| samples.count_above(limit)),
            [2, 1, 0]
        );
        assert_eq!(
            Vec::from_iter(samples.histogram(4)),
            [(2, 1), (4, 5), (6, 1), (8, 1)]
        );
    }

    #[test]
    fn one_sample_has_no_spread() {
        let samples = Samples::new(vec![3]);
        assert_eq!((samples.deviation(), samples.percentile(99)), (0.0, 3));
        assert_eq!(Vec::from_iter(samples.histogram(100)), [(3, 1)]);
    }
}
