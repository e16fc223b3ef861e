//! The summary of one job. Its size depends on the number of region names and call paths, and not on that of ranks or calls.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::amount::Amount;
use super::computed::{self, Computed};
use super::contents::{CYCLES, Header, Overhead, TIME};
use super::counted;
use super::figures::{self, Kind};
use super::files::{self, Skipped};
use super::jobs::Job;
use super::marks::Mark;
use super::metric::{Contribution, Metric};
use super::rank::{Rank, Totals};
use super::tree::{LibraryCalls, Tree};
use crate::functions::Functions;

/// The most columns in a chart of ranks. Beyond it, neighbours share a column.
const BINS: usize = 128;

#[derive(Serialize)]
pub struct Region {
    pub name: Rc<str>,
    pub ranks: u64,
    pub threads: u64,
    /// The threads that can have been in it at once.
    #[serde(skip)]
    pub concurrent_threads: u64,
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

/// What only results of `papi stat` tell.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Programs {
    pub kernel_mode: bool,
    pub all_cpus: bool,
    /// The ranks that ended with a signal or with a status other than 0.
    pub failed: u64,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub format: u32,
    pub job: String,
    pub ranks: usize,
    pub cpus: BTreeSet<String>,
    pub emulated: bool,
    /// The ranks whose reports lack the end of the run, or some of its processes.
    pub partial_ranks: u64,
    pub warnings: Vec<String>,
    /// The longest first.
    pub regions: Vec<Region>,
    pub tree: Tree,
    /// Of the first rank.
    pub overhead: IndexMap<String, Overhead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub programs: Option<Programs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_function: Option<Functions>,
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

impl Region {
    fn new(name: Rc<str>) -> Self {
        Self {
            name,
            ranks: 0,
            threads: 0,
            concurrent_threads: 0,
            metrics: Vec::new(),
            bins: Vec::new(),
        }
    }

    pub fn seconds(&self) -> &Metric {
        &self.metrics[1]
    }

    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| *metric.name == *name)
    }

    fn add(
        &mut self,
        rank: &Rank,
        number: u64,
        computed: &[Computed],
        threads: &[Totals],
        library: LibraryCalls,
    ) {
        let times = rank.times(threads);
        let figures = figures::of(rank, computed, &rank.combine(threads), times);
        let mut of_threads = vec![Vec::new(); figures.len()];
        for totals in threads {
            for own in figures::of(
                rank,
                computed,
                totals,
                rank.times(std::slice::from_ref(totals)),
            ) {
                let index = figures.iter().position(|figure| figure.name == own.name);
                index
                    .into_iter()
                    .for_each(|index| of_threads[index].push((totals.thread, own.amount)));
            }
        }
        self.ranks += 1;
        self.threads += threads.len() as u64;
        self.concurrent_threads += rank.lanes(threads).len() as u64;
        self.metrics
            .reserve_exact(figures.len().saturating_sub(self.metrics.len()));
        for (figure, threads) in figures.into_iter().zip(of_threads) {
            let key = if figure.kind == Kind::Time {
                TIME
            } else {
                &figure.name
            };
            let overhead = rank
                .header
                .extension
                .overhead
                .get(key)
                .filter(|_| !figure.marks.contains(&Mark::Shared));
            let overhead = overhead.map(|cost| {
                library.own * cost.own.real()
                    + library.inner * cost.parent.real()
                    + library.reads * cost.read.real()
            });
            let known = self
                .metrics
                .iter()
                .position(|metric| *metric.name == *figure.name);
            let index = known.unwrap_or_else(|| {
                self.metrics.push(Metric::new(&figure));
                self.metrics.len() - 1
            });
            let contribution = Contribution {
                rank: number,
                threads,
                elapsed: times.elapsed,
                overhead,
            };
            self.metrics[index].add(figure, contribution);
        }
    }

    fn add_to_bin(&mut self, bin: usize, seconds: f64) {
        let own = super::grown_to(&mut self.bins, bin).get_or_insert(Bin {
            min: seconds,
            max: seconds,
        });
        (own.min, own.max) = (own.min.min(seconds), own.max.max(seconds));
    }

    fn finish(&mut self) {
        self.metrics.sort_by_key(|metric| metric.kind);
        for metric in &mut self.metrics {
            let is_partial = metric.rank_count() < self.ranks;
            metric.marks.extend(is_partial.then_some(Mark::Partial));
        }
    }
}

impl Summary {
    /// It has no ranks if every file was skipped.
    pub fn of(job: &Job, keeps_bins: bool) -> Result<Self> {
        let per_bin = job.sources.len().div_ceil(BINS).max(1);
        let bins = job.sources.chunks(per_bin);
        let mut summary = Self {
            format: 1,
            job: job.name.clone(),
            bin_ranks: bins
                .map(|bin| (bin[0].rank, bin[bin.len() - 1].rank))
                .collect(),
            ..Self::default()
        };
        let mut regions = IndexMap::<Rc<str>, Region>::new();
        summary.skipped_files = files::try_each(&job.sources, |place, source| {
            let mut rank = Rank::read(&source.path)?;
            let computed = computed::metrics_of(&rank.header)?;
            let (library, tree) = (rank.tree.library_calls(), std::mem::take(&mut rank.tree));
            let adds_up = |event: &&str| {
                !rank.definition(event).is_instant() && !rank.definition(event).is_shared()
            };
            let events = rank
                .events
                .iter()
                .map(|event| Some(event.as_str()).filter(adds_up));
            summary.tree.merge(tree, &Vec::from_iter(events));
            for (name, threads) in std::mem::take(&mut rank.regions) {
                let calls = library.get(&name).copied().unwrap_or_default();
                let region = regions
                    .entry(name.clone())
                    .or_insert_with(|| Region::new(name));
                region.add(&rank, source.rank, &computed, &threads, calls);
                if keeps_bins {
                    let time: Amount = threads.iter().map(|totals| totals.time).sum();
                    region.add_to_bin(place / per_bin, time.real() / 1e9);
                }
            }
            summary.add_header(rank.header);
            Ok(())
        })?;
        summary.regions = regions.into_values().collect();
        summary.regions.iter_mut().for_each(Region::finish);
        let time = |region: &Region| region.seconds().total().unwrap_or_default();
        (summary.regions).sort_by(|own, other| {
            time(other)
                .order(&time(own))
                .then_with(|| own.name.cmp(&other.name))
        });
        summary.warn();
        Ok(summary)
    }

    fn warn(&mut self) {
        let of_all = |count: u64| format!("{count} of {}", counted(self.ranks as u64, "rank"));
        let partial = (self.partial_ranks > 0).then(|| match self.programs {
            None => format!(
                "The figures are partial: {} reported before the program's end, and later regions are missing.",
                of_all(self.partial_ranks)
            ),
            Some(_) => format!("The figures are partial: in {}, some processes did not report.", of_all(self.partial_ranks)),
        });
        let failed = self.programs.filter(|programs| programs.failed > 0);
        let failed =
            failed.map(|programs| format!("The program failed in {}.", of_all(programs.failed)));
        self.warnings = partial.into_iter().chain(failed).collect();
    }

    pub fn is_parallel(&self) -> bool {
        self.regions.iter().any(|region| region.threads > 1)
    }

    pub fn headline(&self) -> String {
        let counts = [
            counted(self.regions.len() as u64, "region"),
            counted(self.ranks as u64, "rank"),
        ];
        Vec::from_iter(counts.into_iter().chain(self.cpus.iter().cloned())).join(", ")
    }

    fn add_header(&mut self, header: Header) {
        self.emulated |= header.is_emulated();
        self.partial_ranks += u64::from(header.is_partial);
        if self.ranks == 0 {
            self.overhead = header.extension.overhead;
            self.overhead.shift_remove(CYCLES);
        }
        self.ranks += 1;
        self.cpus.extend(header.cpu);
        if let Some(program) = header.program {
            let programs = self.programs.get_or_insert_default();
            programs.kernel_mode |= program.kernel_mode;
            programs.all_cpus |= program.all_cpus;
            programs.failed += u64::from(program.has_failed());
            if let Some(functions) = program.by_function {
                self.by_function.get_or_insert_default().merge(functions);
            }
        }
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
        let mut notes = Mark::legend(BTreeSet::from_iter(
            metrics.flat_map(|metric| metric.marks.iter().copied()),
        ));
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
        if self.is_parallel() {
            notes.push(
                "Total adds the threads' times, so its rates are one thread's. Whole job has the slowest thread's time, and the \
                 rate of all threads over it. That is too high if they were alive together but took turns in the region."
                    .to_owned(),
            );
        }
        notes.extend(self.overhead_note());
        notes
    }

    fn overhead_note(&self) -> Option<String> {
        let list = |pick: fn(&Overhead) -> Amount| {
            let costs = self
                .overhead
                .iter()
                .filter(|(_, own)| pick(own).real() > 0.0);
            let words = costs.map(|(key, own)| {
                format!(
                    "{} {}",
                    pick(own).readable(),
                    if key == TIME { "ns" } else { key }
                )
            });
            words.reduce(|list, word| format!("{list}, {word}"))
        };
        Some(format!(
            "Library: about this share of the total is the library's own calls, which are not subtracted. \
             A begin and an end add to their region {}; and to each region around it {}.",
            list(|own| own.own).unwrap_or("nothing".to_owned()),
            list(|own| own.parent)?,
        ))
    }
}
