//! The changes from one summary to another.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::functions::Functions;
use crate::report::{Amount, Kind, Mark, Metric, Region, Summary, counted};

#[derive(Serialize)]
pub struct Change {
    /// A region's or a function's name.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub metric: String,
    /// Absent if only the other run has it.
    pub old: Option<Amount>,
    pub new: Option<Amount>,
    pub difference: Option<Amount>,
    /// Absent too for a change from zero.
    pub percent: Option<f64>,
    pub marks: BTreeSet<Mark>,
    pub is_regression: bool,
}

#[derive(Serialize)]
pub struct Comparison {
    format: u32,
    pub old: String,
    pub new: String,
    pub warnings: Vec<String>,
    /// As they were given.
    pub limits: Vec<String>,
    pub regressions: Vec<String>,
    pub regions: Vec<Change>,
    /// Those that changed: by event, and the largest change first.
    pub functions: Vec<Change>,
}

impl Change {
    fn new(
        name: &str,
        metric: &str,
        old: Option<Amount>,
        new: Option<Amount>,
        marks: BTreeSet<Mark>,
    ) -> Self {
        let difference = old.zip(new).map(|(old, new)| new + -old);
        let percent = difference
            .zip(old)
            .map(|(difference, old)| match difference.real() {
                0.0 => 0.0,
                difference => 100.0 * difference / old.real().abs(),
            });
        Self {
            name: name.to_owned(),
            file: None,
            metric: metric.to_owned(),
            old,
            new,
            difference,
            percent: percent.filter(|percent| percent.is_finite()),
            marks,
            is_regression: false,
        }
    }
}

/// A time or a rate is the whole job's, so that more threads do not pass for a slowdown.
fn value(metric: &Metric) -> Amount {
    (metric.job().map(Amount::Real).or(metric.total())).unwrap_or(metric.ranks().mean_amount())
}

fn of_region(name: &str, sides: [Option<&Region>; 2]) -> Vec<Change> {
    let all = || {
        sides
            .into_iter()
            .flatten()
            .flat_map(|region| &region.metrics)
    };
    // The emulator's times say nothing of the program's.
    let shown = all()
        .filter(|metric| !(metric.kind == Kind::Time && metric.marks.contains(&Mark::Emulated)));
    let change = |metric: &str| {
        let [old, new] = sides.map(|region| region?.metric(metric));
        let marks = old
            .into_iter()
            .chain(new)
            .flat_map(|own| own.marks.iter().copied());
        Change::new(
            name,
            metric,
            old.map(value),
            new.map(value),
            marks.collect(),
        )
    };
    IndexSet::<&str>::from_iter(shown.map(|metric| &*metric.name))
        .into_iter()
        .map(change)
        .collect()
}

/// The two builds may be in different folders and have different names, so a function is known by its own name.
fn of_functions(sides: [&Functions; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    for event in sides[1]
        .events
        .iter()
        .filter(|event| sides[0].events.iter().any(|own| own.name == event.name))
    {
        let mut counts = IndexMap::<&str, ([i128; 2], &str)>::new();
        for (side, functions) in sides.iter().enumerate() {
            for function in &functions.functions {
                let (sums, file) = counts.entry(&function.name).or_default();
                sums[side] += i128::from(function.count(event));
                *file = function.file_name();
            }
        }
        counts.retain(|_, ([old, new], _)| old != new);
        counts.sort_by_cached_key(|_, ([old, new], _)| std::cmp::Reverse(old.abs_diff(*new)));
        let marks = BTreeSet::from_iter(event.samples.map(|_| Mark::Sampled));
        changes.extend(counts.into_iter().map(|(name, (sums, file))| {
            let [old, new] = sums.map(|sum| Some(Amount::Whole(sum)));
            Change {
                file: Some(file.to_owned()),
                ..Change::new(name, &event.name, old, new, marks.clone())
            }
        }));
    }
    changes
}

fn check_alike(old: &Summary, new: &Summary) -> Result<(), String> {
    let differences = [
        (
            old.programs.is_some() != new.programs.is_some(),
            "one is a result of papi stat, and the other has regions",
        ),
        (old.emulated != new.emulated, "only one was emulated"),
        (
            old.programs.map(|own| own.kernel_mode) != new.programs.map(|own| own.kernel_mode),
            "only one was counted in kernel mode",
        ),
        (
            old.programs.map(|own| own.all_cpus) != new.programs.map(|own| own.all_cpus),
            "only one counted all CPUs",
        ),
    ];
    differences
        .into_iter()
        .find(|own| own.0)
        .map_or(Ok(()), |own| Err(own.1.to_owned()))
}

fn warnings(old: &Summary, new: &Summary) -> Vec<String> {
    let mut warnings = Vec::new();
    for (side, summary) in [("Old", old), ("New", new)] {
        warnings.extend(
            summary
                .warnings
                .iter()
                .map(|warning| format!("{side} run: {warning}")),
        );
        let unfinished = summary.unfinished_regions.keys();
        warnings.extend(
            unfinished.map(|name| {
                format!("{side} run: calls of \"{name}\" never ended, and are left out.")
            }),
        );
    }
    if old.ranks != new.ranks {
        warnings.push(format!(
            "The old run has {}, and the new one {}.",
            counted(old.ranks as u64, "rank"),
            new.ranks
        ));
    }
    if old.cpus != new.cpus && !old.cpus.is_empty() && !new.cpus.is_empty() {
        let [old, new] = [old, new].map(|own| Vec::from_iter(own.cpus.iter().cloned()).join(", "));
        warnings.push(format!(
            "The old run was on {old}, and the new one on {new}."
        ));
    }
    warnings
}

impl Comparison {
    /// Of the regions in `wanted`, or of all if that is empty. An error says why the runs cannot be compared.
    pub fn of(sides: [(&Path, &Summary); 2], wanted: &[String]) -> Result<Self, String> {
        let [(old_path, old), (new_path, new)] = sides;
        check_alike(old, new)?;
        let by_name = [old, new].map(|own| {
            HashMap::<&str, _>::from_iter(own.regions.iter().map(|own| (&*own.name, own)))
        });
        let in_both = |name: &str| by_name.iter().all(|regions| regions.contains_key(name));
        if let Some(name) = wanted.iter().find(|name| !in_both(name)) {
            return Err(format!("\"{name}\" is not a region of both"));
        }
        // By name, so that the output of two equal runs is the same.
        let names = BTreeSet::from_iter(
            old.regions
                .iter()
                .chain(&new.regions)
                .map(|region| &*region.name),
        );
        let (mut regions, mut warnings) = (Vec::new(), warnings(old, new));
        if !names.iter().any(|name| in_both(name)) {
            return Err("they have no region in common".to_owned());
        }
        for name in names
            .into_iter()
            .filter(|name| wanted.is_empty() || wanted.iter().any(|own| own == name))
        {
            let sides = by_name.each_ref().map(|regions| regions.get(name).copied());
            if !in_both(name) {
                let side = if sides[0].is_some() { "old" } else { "new" };
                warnings.push(format!(
                    "Only the {side} run has the region \"{name}\", so no limit applies to it."
                ));
            }
            regions.extend(of_region(name, sides));
        }
        let functions = old.by_function.as_ref().zip(new.by_function.as_ref());
        Ok(Self {
            format: 1,
            old: old_path.display().to_string(),
            new: new_path.display().to_string(),
            warnings,
            limits: Vec::new(),
            regressions: Vec::new(),
            regions,
            functions: functions
                .map(|(old, new)| of_functions([old, new]))
                .unwrap_or_default(),
        })
    }
}
