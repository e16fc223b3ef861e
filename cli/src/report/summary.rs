//! The summary of all ranks. Its size depends on the number of region names, and not on that of ranks or calls.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::amount::Amount;
use super::computed::{self, Computed, Operands};
use super::files::{self, Skipped, Source};
use super::input::Definition;
use super::rank::{RATIOS, Rank, Totals};

pub const CALLS: &str = "calls";
pub const SECONDS: &str = "time (s)";
/// The most columns in a chart of ranks. Beyond it, neighbours share a column.
const BINS: usize = 128;

/// Why a figure is not a plain sum of hardware counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Emulated,
    Exact,
    Modelled,
    Approximate,
    Multiplexed,
    Partial,
    Instant,
    Shared,
}

impl Mark {
    pub fn word_and_meaning(self) -> (&'static str, &'static str) {
        match self {
            Self::Emulated => (
                "emulated",
                "counted by an emulator, and not by the hardware. Times and rates are those of the slower, emulated run",
            ),
            Self::Exact => ("exact", "the emulator counted every instruction"),
            Self::Modelled => ("modelled", "computed from the emulator's model of a CPU"),
            Self::Approximate => (
                "approximate",
                "the CPU counts only something like it, as the note says",
            ),
            Self::Multiplexed => (
                "multiplexed",
                "estimated from the event's turns on a counter",
            ),
            Self::Partial => (
                "partial",
                "some calls were not counted, and are missing from the figure",
            ),
            Self::Instant => (
                "instant",
                "the mean of the readings at the region's end, which have no total",
            ),
            Self::Shared => (
                "shared",
                "threads and ranks may read the same counter, so they are not added up",
            ),
        }
    }
}

#[derive(Serialize)]
pub struct Metric {
    pub name: String,
    pub total: Option<Amount>,
    /// Over the ranks that have it.
    pub mean: f64,
    pub min: Amount,
    pub max: Amount,
    pub min_rank: u64,
    pub max_rank: u64,
    pub marks: BTreeSet<Mark>,
}

#[derive(Serialize)]
pub struct Region {
    pub name: String,
    pub ranks: u64,
    pub threads: u64,
    /// The calls, the time, the ratios, then the events.
    #[serde(serialize_with = "by_name")]
    pub metrics: Vec<Metric>,
    #[serde(skip)]
    pub bins: Vec<Option<Bin>>,
}

/// The seconds of the quickest and the slowest of some neighbouring ranks.
#[derive(Clone, Copy)]
pub struct Bin {
    pub min: f64,
    pub max: f64,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub format: u32,
    pub ranks: usize,
    pub cpus: BTreeSet<String>,
    /// The longest first.
    pub regions: Vec<Region>,
    pub event_notes: BTreeMap<String, BTreeSet<String>>,
    pub dropped_events: BTreeMap<String, String>,
    pub unfinished_regions: BTreeMap<String, Amount>,
    pub skipped_files: Vec<Skipped>,
    /// The first and last rank of each bin.
    #[serde(skip)]
    pub bin_ranks: Vec<(u64, u64)>,
}

fn by_name<S: Serializer>(metrics: &[Metric], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(metrics.iter().map(|metric| (&metric.name, metric)))
}

/// One metric of one region, over the ranks so far.
#[derive(Default)]
struct Spread {
    ranks: u64,
    sum: Amount,
    min: (Amount, u64),
    max: (Amount, u64),
    marks: BTreeSet<Mark>,
}

impl Spread {
    fn add(&mut self, amount: Amount, rank: u64, marks: impl IntoIterator<Item = Mark>) {
        if self.ranks == 0 || amount.order(&self.min.0).is_lt() {
            self.min = (amount, rank);
        }
        if self.ranks == 0 || amount.order(&self.max.0).is_gt() {
            self.max = (amount, rank);
        }
        self.ranks += 1;
        self.sum += amount;
        self.marks.extend(marks);
    }

    fn has_total(&self) -> bool {
        let is_shared = self.marks.contains(&Mark::Shared) && self.ranks > 1;
        !is_shared && !self.marks.contains(&Mark::Instant)
    }

    fn metric(self, name: &str, total: Option<Amount>) -> Metric {
        Metric {
            name: name.to_owned(),
            total,
            mean: self.sum.real() / self.ranks as f64,
            min: self.min.0,
            max: self.max.0,
            min_rank: self.min.1,
            max_rank: self.max.1,
            marks: self.marks,
        }
    }
}

/// A group's metric, over the ranks so far.
struct Merging {
    spread: Spread,
    metric: papi::Metric,
    /// Summed over the ranks. `None` once two have different formulas, as on different CPUs.
    operands: Option<Operands>,
}

#[derive(Default)]
struct Merged {
    threads: u64,
    calls: Spread,
    seconds: Spread,
    nanoseconds: Amount,
    ratios: [(Spread, f64, f64); RATIOS.len()],
    computed: IndexMap<String, Merging>,
    events: IndexMap<String, Spread>,
    bins: Vec<Option<Bin>>,
}

fn marks_of(definition: &Definition, is_partial: bool) -> impl Iterator<Item = Mark> + use<> {
    let emulation = definition.emulated.as_deref();
    let marks = [
        (emulation.is_some(), Mark::Emulated),
        (emulation == Some("exact"), Mark::Exact),
        (emulation == Some("modelled"), Mark::Modelled),
        (papi::is_approximate(&definition.note), Mark::Approximate),
        (definition.is_multiplexed(), Mark::Multiplexed),
        (is_partial, Mark::Partial),
        (definition.is_instant(), Mark::Instant),
        (
            definition.is_shared() && !definition.is_instant(),
            Mark::Shared,
        ),
    ];
    marks
        .into_iter()
        .filter_map(|(applies, mark)| applies.then_some(mark))
}

impl Merged {
    fn add(&mut self, totals: &Totals, definitions: &BTreeMap<String, Definition>, rank: u64) {
        let plain = Definition::default();
        let marks = |event: &str| {
            let is_partial = totals
                .events
                .get(event)
                .is_some_and(|sums| sums.records < totals.records);
            marks_of(definitions.get(event).unwrap_or(&plain), is_partial)
        };
        self.threads += totals.threads;
        self.calls.add(totals.calls, rank, []);
        self.nanoseconds += totals.time;
        self.seconds
            .add(Amount::Real(totals.time.real() / 1e9), rank, []);
        for ((ratio, merged), &(numerator, denominator)) in
            RATIOS.iter().zip(&mut self.ratios).zip(&totals.ratios)
        {
            let mut marks: Vec<_> = marks(ratio.numerator)
                .chain(marks(ratio.denominator))
                .collect();
            // Neither a time nor a count of cycles is ever exact.
            marks.retain(|&mark| mark != Mark::Exact);
            if denominator > 0.0 && !marks.contains(&Mark::Instant) {
                merged.0.add(
                    Amount::Real(numerator / denominator * ratio.scale),
                    rank,
                    marks,
                );
                (merged.1, merged.2) = (merged.1 + numerator, merged.2 + denominator);
            }
        }
        for (event, sums) in &totals.events {
            let definition = definitions.get(event).unwrap_or(&plain);
            let (name, amount) = match definition {
                _ if definition.is_instant() => (
                    &format!("{event}=instant"),
                    Amount::Real(sums.sum.real() / sums.records as f64),
                ),
                _ if definition.is_shared() => (event, sums.largest_thread),
                _ => (event, sums.sum),
            };
            let spread = self.events.entry(name.clone()).or_default();
            spread.add(amount, rank, marks(event));
        }
    }

    fn add_computed(
        &mut self,
        computed: &Computed,
        totals: &Totals,
        definitions: &BTreeMap<String, Definition>,
        rank: u64,
    ) {
        let operands = computed.operands(totals, definitions);
        let Some((value, operands)) =
            operands.and_then(|own| Some((own.value(&computed.metric)?, own)))
        else {
            return;
        };
        let of_events = computed
            .events()
            .into_iter()
            .filter_map(|event| definitions.get(event));
        let marks = of_events.flat_map(|definition| marks_of(definition, false));
        let marks = marks.filter(|&mark| mark != Mark::Exact || !computed.metric.is_rate());
        let merging = (self.computed.entry(computed.title.clone())).or_insert_with(|| Merging {
            spread: Spread::default(),
            metric: computed.metric.clone(),
            operands: Some(Operands::default()),
        });
        let marks = marks.chain(computed.is_approximate.then_some(Mark::Approximate));
        merging.spread.add(Amount::Real(value), rank, marks);
        let is_alike = merging.metric.formula() == computed.metric.formula()
            && merging.metric.events().ok() == computed.metric.events().ok();
        match &mut merging.operands {
            Some(sum) if is_alike => sum.add(&operands),
            other => *other = None,
        }
    }

    fn add_to_bin(&mut self, bin: usize, seconds: f64) {
        self.bins.resize(self.bins.len().max(bin + 1), None);
        let Bin { min, max } = self.bins[bin].unwrap_or(Bin {
            min: seconds,
            max: seconds,
        });
        self.bins[bin] = Some(Bin {
            min: min.min(seconds),
            max: max.max(seconds),
        });
    }

    fn finish(self, name: String) -> Region {
        let (ranks, calls) = (self.calls.ranks, self.calls.sum);
        let marked = |mut spread: Spread| {
            spread
                .marks
                .extend((spread.ranks < ranks).then_some(Mark::Partial));
            spread
        };
        let mut metrics = vec![
            self.calls.metric(CALLS, Some(calls)),
            self.seconds
                .metric(SECONDS, Some(Amount::Real(self.nanoseconds.real() / 1e9))),
        ];
        for (ratio, (spread, numerator, denominator)) in RATIOS
            .iter()
            .zip(self.ratios)
            .filter(|(ratio, merged)| merged.0.ranks > 0 && !self.computed.contains_key(ratio.name))
        {
            metrics.push(marked(spread).metric(
                ratio.name,
                Some(Amount::Real(numerator / denominator * ratio.scale)),
            ));
        }
        for (
            title,
            Merging {
                mut spread,
                metric,
                operands,
            },
        ) in self.computed
        {
            if spread.marks.contains(&Mark::Modelled) {
                spread.marks.remove(&Mark::Exact);
            }
            let total = operands
                .filter(|_| spread.has_total())
                .and_then(|sum| sum.value(&metric));
            metrics.push(marked(spread).metric(&title, total.map(Amount::Real)));
        }
        for (event, spread) in self.events {
            let total = spread.has_total().then_some(spread.sum);
            metrics.push(marked(spread).metric(&event, total));
        }
        Region {
            name,
            ranks,
            threads: self.threads,
            metrics,
            bins: self.bins,
        }
    }
}

impl Metric {
    pub fn mark_words(&self) -> String {
        let words: Vec<_> = self
            .marks
            .iter()
            .map(|mark| mark.word_and_meaning().0)
            .collect();
        words.join(" ")
    }

    /// The total, mean, minimum and maximum.
    pub fn figures(&self, text: fn(Amount) -> String) -> [String; 4] {
        let is_whole = matches!(self.min, Amount::Whole(_)) && self.mean.fract() == 0.0;
        let mean = if is_whole {
            Amount::Whole(self.mean as i128)
        } else {
            Amount::Real(self.mean)
        };
        [
            self.total.map(text).unwrap_or_default(),
            text(mean),
            text(self.min),
            text(self.max),
        ]
    }
}

impl Region {
    pub fn seconds(&self) -> &Metric {
        &self.metrics[1]
    }
}

impl Summary {
    pub fn of(sources: &[Source], keeps_bins: bool) -> Result<Self> {
        let per_bin = sources.len().div_ceil(BINS).max(1);
        let bin_ranks = sources
            .chunks(per_bin)
            .map(|bin| (bin[0].rank, bin[bin.len() - 1].rank))
            .collect();
        let mut summary = Self {
            format: 1,
            bin_ranks,
            ..Self::default()
        };
        let mut regions = IndexMap::<String, Merged>::new();
        summary.skipped_files = files::read_each(sources, |place, source| {
            let rank = Rank::read(&source.path)?;
            let metrics = computed::metrics_of(&rank.header)?;
            for (name, totals) in rank.regions {
                let merged = regions.entry(name).or_default();
                merged.add(&totals, &rank.header.definitions, source.rank);
                for metric in &metrics {
                    merged.add_computed(metric, &totals, &rank.header.definitions, source.rank);
                }
                if keeps_bins {
                    merged.add_to_bin(place / per_bin, totals.time.real() / 1e9);
                }
            }
            summary.add_header(rank.header);
            Ok(())
        })?;
        regions.sort_by(|name, merged, other_name, other| {
            let longest_first = other.nanoseconds.order(&merged.nanoseconds);
            longest_first.then_with(|| name.cmp(other_name))
        });
        summary.regions = regions
            .into_iter()
            .map(|(name, merged)| merged.finish(name))
            .collect();
        Ok(summary)
    }

    fn add_header(&mut self, header: super::input::Header) {
        self.ranks += 1;
        self.cpus.extend(header.cpu);
        for (event, definition) in header
            .definitions
            .into_iter()
            .filter(|(_, definition)| !definition.note.is_empty() && definition.emulated.is_none())
        {
            self.event_notes
                .entry(event)
                .or_default()
                .insert(definition.note);
        }
        for (name, metric) in header
            .extension
            .metrics
            .into_iter()
            .filter(|(_, own)| !own.note.is_empty())
        {
            (self.event_notes.entry(name).or_default()).insert(metric.note);
        }
        for (event, dropped) in header.extension.dropped_events {
            self.dropped_events.entry(event).or_insert(dropped.reason);
        }
        for (region, unfinished) in header.extension.unfinished_regions {
            *self.unfinished_regions.entry(region).or_default() +=
                Amount::of(&unfinished.calls).unwrap_or_default();
        }
    }

    /// What a reader of the figures should know, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let metrics = self.regions.iter().flat_map(|region| &region.metrics);
        let marks: BTreeSet<_> = metrics.flat_map(|metric| &metric.marks).collect();
        let mut notes: Vec<_> = (marks.iter().map(|mark| mark.word_and_meaning()))
            .map(|(word, meaning)| format!("{word}: {meaning}."))
            .collect();
        let mut group = |lead: &str, pairs: Vec<(&String, &String)>| {
            let mut events = BTreeMap::<_, Vec<&str>>::new();
            pairs
                .into_iter()
                .for_each(|(event, text)| events.entry(text).or_default().push(event));
            notes.extend(
                events
                    .iter()
                    .map(|(text, events)| format!("{lead}{}: {text}", events.join(", "))),
            );
        };
        group(
            "",
            self.event_notes
                .iter()
                .flat_map(|(event, texts)| texts.iter().map(move |text| (event, text)))
                .collect(),
        );
        group("Not counted, ", self.dropped_events.iter().collect());
        for (region, calls) in &self.unfinished_regions {
            notes.push(format!(
                "Calls of \"{region}\" that never ended, and are left out: {}.",
                calls.readable()
            ));
        }
        notes
    }
}
