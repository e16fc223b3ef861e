//! One metric of one region, over ranks and threads.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::amount::Amount;
use super::computed::{Formula, Operands};
use super::figures::{Figure, Kind};
use super::marks::Mark;

/// A value, and who had it.
#[derive(Clone, Copy, Default)]
struct Extreme {
    amount: Amount,
    rank: u64,
    thread: u32,
}

#[derive(Clone, Default)]
struct Spread {
    count: u64,
    sum: Amount,
    min: Extreme,
    max: Extreme,
}

/// The spread over ranks or over threads, in the metric's unit.
#[derive(Clone, Copy, Serialize)]
pub struct Range {
    pub mean: f64,
    pub min: Amount,
    pub max: Amount,
    pub min_rank: u64,
    pub max_rank: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_thread: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_thread: Option<u32>,
}

pub struct Metric {
    pub name: Box<str>,
    pub kind: Kind,
    pub marks: BTreeSet<Mark>,
    ranks: Spread,
    /// Absent while it would equal `ranks`.
    threads: Option<Box<Spread>>,
    /// The operands are summed over the ranks. Absent once two have different formulas, as on different CPUs.
    derivation: Option<Box<(Formula, Operands)>>,
    /// For the time, the nanoseconds of the slowest thread.
    elapsed: f64,
    overhead: Option<f64>,
}

impl Spread {
    fn add(&mut self, own: Extreme) {
        if self.count == 0 || own.amount.order(&self.min.amount).is_lt() {
            self.min = own;
        }
        if self.count == 0 || own.amount.order(&self.max.amount).is_gt() {
            self.max = own;
        }
        self.count += 1;
        self.sum += own.amount;
    }
}

/// What a rank adds to a metric, beside its figure.
pub struct Contribution {
    pub rank: u64,
    /// Each thread's number and figure.
    pub threads: Vec<(u32, Amount)>,
    pub elapsed: f64,
    pub overhead: Option<f64>,
}

impl Metric {
    pub fn new(figure: &Figure) -> Self {
        let derivation = figure.derivation.as_ref();
        Self {
            name: figure.name.as_ref().into(),
            kind: figure.kind,
            marks: BTreeSet::new(),
            ranks: Spread::default(),
            threads: None,
            derivation: derivation
                .map(|(formula, _)| Box::new((formula.clone(), Operands::default()))),
            elapsed: 0.0,
            overhead: Some(0.0),
        }
    }

    pub fn add(&mut self, figure: Figure, own: Contribution) {
        let of = |(thread, amount): (u32, Amount)| Extreme {
            amount,
            rank: own.rank,
            thread,
        };
        if own.threads.len() != 1 || self.threads.is_some() {
            let threads = self
                .threads
                .get_or_insert_with(|| self.ranks.clone().into());
            own.threads
                .iter()
                .for_each(|&thread| threads.add(of(thread)));
        }
        self.ranks.add(of((
            own.threads.first().map_or(0, |own| own.0),
            figure.amount,
        )));
        self.marks.extend(figure.marks);
        self.elapsed = self.elapsed.max(own.elapsed);
        self.overhead = self.overhead.zip(own.overhead).map(|(sum, own)| sum + own);
        match (self.derivation.as_deref_mut(), figure.derivation) {
            (Some((known, sum)), Some((formula, operands))) if known.is_like(&formula) => {
                sum.add(&operands)
            }
            _ => self.derivation = None,
        }
    }

    pub fn rank_count(&self) -> u64 {
        self.ranks.count
    }

    fn in_unit(&self, amount: Amount) -> Amount {
        match self.kind {
            Kind::Time => Amount::Real(amount.real() / 1e9),
            _ => amount,
        }
    }

    fn has_total(&self) -> bool {
        let is_shared = self.marks.contains(&Mark::Shared) && self.ranks.count > 1;
        !is_shared && !self.marks.contains(&Mark::Instant)
    }

    /// Of a rate: all counts over the sum of all threads' times, which is one thread's rate.
    pub fn total(&self) -> Option<Amount> {
        match self.kind {
            _ if !self.has_total() => None,
            Kind::Derived => {
                let (formula, sum) = self.derivation.as_deref()?;
                formula.value(&sum.counts, sum.seconds).map(Amount::Real)
            }
            _ => Some(self.in_unit(self.ranks.sum)),
        }
    }

    /// The time of the slowest thread, or the rate of all threads together over that time.
    pub fn job(&self) -> Option<f64> {
        match self.derivation.as_deref() {
            Some((formula, sum)) if formula.is_rate() && self.has_total() => {
                formula.value(&sum.counts, sum.elapsed)
            }
            _ => (self.kind == Kind::Time).then_some(self.elapsed / 1e9),
        }
    }

    /// The part of the total that the library's own calls are estimated to make up.
    pub fn overhead(&self) -> Option<Amount> {
        let total = self.ranks.sum.real().max(0.0);
        let overhead = self.overhead.filter(|_| self.has_total())?.min(total);
        Some(self.in_unit(Amount::Whole(overhead as i128)))
    }

    fn range(&self, spread: &Spread, names_threads: bool) -> Range {
        Range {
            mean: self.in_unit(spread.sum).real() / spread.count as f64,
            min: self.in_unit(spread.min.amount),
            max: self.in_unit(spread.max.amount),
            min_rank: spread.min.rank,
            max_rank: spread.max.rank,
            min_thread: names_threads.then_some(spread.min.thread),
            max_thread: names_threads.then_some(spread.max.thread),
        }
    }

    /// Over the ranks that have it.
    pub fn ranks(&self) -> Range {
        self.range(&self.ranks, false)
    }

    pub fn threads(&self) -> Option<Range> {
        let spread = self.threads.as_deref().unwrap_or(&self.ranks);
        (spread.count > 0).then(|| self.range(spread, true))
    }
}

impl Range {
    /// Whole if the values are, and it is too.
    pub fn mean_amount(&self) -> Amount {
        match self.min {
            Amount::Whole(_) if self.mean.fract() == 0.0 => Amount::Whole(self.mean as i128),
            _ => Amount::Real(self.mean),
        }
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Members<'a> {
            name: &'a str,
            total: Option<Amount>,
            #[serde(flatten)]
            ranks: Range,
            marks: &'a BTreeSet<Mark>,
            threads: Option<Range>,
            job: Option<f64>,
            overhead: Option<Amount>,
        }
        let members = Members {
            name: &self.name,
            total: self.total(),
            ranks: self.ranks(),
            marks: &self.marks,
            threads: self.threads(),
            job: self.job(),
            overhead: self.overhead(),
        };
        members.serialize(serializer)
    }
}
