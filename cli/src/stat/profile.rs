//! `--by-function`: splits each event's count up, by the emulator's counts or by samples.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};
use papi::{Code, Count, Domain, Event, Profile, Sampler, emulator};

use super::row::reason;
use super::selection::Selection;
use crate::functions::symbols::{NO_SYMBOL, Symbols};
use crate::functions::{Column, Function, Functions};

pub struct Profiler {
    /// Absent under the emulator.
    sampler: Option<Sampler>,
    /// For each of the selection's events, whether it can be split up.
    events: Vec<papi::Result<Event>>,
    in_kernel: bool,
}

/// One event's count by place. What no place accounts for is in `rest`.
struct Parts {
    column: Column,
    places: HashMap<Code, f64>,
    rest: Option<(&'static str, f64)>,
}

fn from_samples(name: &str, count: &Count, profile: Profile, in_kernel: bool) -> Parts {
    let (total, sampled) = (count.value.as_f64(), profile.weights.values().sum::<f64>());
    // A clock counts the time in the kernel too, where it takes no samples unless asked to.
    let misses_kernel = !in_kernel && name.to_ascii_uppercase().contains("-CLOCK");
    let scale = match total / sampled {
        _ if sampled <= 0.0 => 0.0,
        scale if misses_kernel => scale.min(1.0),
        scale => scale,
    };
    let rest = if misses_kernel {
        "[kernel, or not sampled]"
    } else {
        "[not sampled]"
    };
    Parts {
        column: Column {
            name: name.to_owned(),
            source: "sampled".to_owned(),
            samples: Some(profile.samples),
        },
        places: profile
            .weights
            .into_iter()
            .map(|(code, weight)| (code, weight * scale))
            .collect(),
        rest: Some((rest, total - sampled * scale)),
    }
}

fn name_functions(all: Vec<Parts>, notes: &mut Vec<String>) -> Functions {
    let progress = ProgressBar::new(all.iter().map(|parts| parts.places.len() as u64).sum());
    if let Ok(style) = ProgressStyle::with_template("Reading symbols {wide_bar} {percent}%") {
        progress.set_style(style);
    }
    let (mut symbols, mut functions) = (Symbols::default(), Functions::default());
    for parts in all {
        let mut sums = HashMap::<_, f64>::new();
        for (code, amount) in progress.wrap_iter(parts.places.iter()) {
            *sums.entry(symbols.locate(code)).or_default() += amount;
        }
        sums.extend(
            parts
                .rest
                .map(|(name, amount)| ((name.to_owned(), String::new()), amount)),
        );
        let counted = sums.into_iter().filter(|(_, amount)| amount.round() != 0.0);
        let function = |((name, file), amount): (_, f64)| Function {
            name,
            file,
            counts: IndexMap::from([(parts.column.name.clone(), amount.round() as i64)]),
        };
        functions.merge(Functions {
            functions: counted.map(function).collect(),
            events: vec![parts.column],
        });
    }
    progress.finish_and_clear();
    notes.append(&mut symbols.failures);
    if functions
        .functions
        .iter()
        .take(3)
        .any(|function| function.name == NO_SYMBOL)
    {
        notes.push(format!("{NO_SYMBOL} is code of a stripped file. Install its debugging symbols, or do not strip it."));
    }
    functions
}

impl Profiler {
    pub fn new(selection: &Selection, is_emulated: bool, in_kernel: bool) -> papi::Result<Self> {
        let mut sampler = (!is_emulated).then(Sampler::new).transpose()?;
        let domain = if in_kernel {
            Domain::UserAndKernel
        } else {
            Domain::User
        };
        let events = selection.events.iter().map(|chosen| {
            chosen.counter.as_ref().map_err(Clone::clone)?;
            let event = Event::named(&chosen.name)?;
            sampler
                .as_mut()
                .map_or(Ok(()), |sampler| sampler.add(&event, domain))?;
            Ok(event)
        });
        Ok(Self {
            events: events.collect(),
            sampler,
            in_kernel,
        })
    }

    pub fn is_sampling(&self) -> bool {
        self.sampler.is_some()
    }

    pub fn poll(&mut self) {
        self.sampler.iter_mut().for_each(Sampler::poll);
    }

    /// `totals` is the emulator's file.
    pub fn finish(
        self,
        counts: &[papi::Result<Count>],
        totals: Option<&Path>,
        notes: &mut Vec<String>,
    ) -> Functions {
        let (profiles, lost) = self.sampler.map(Sampler::finish).unwrap_or_default();
        let (mut profiles, mut all, mut samples) = (profiles.into_iter(), Vec::new(), Vec::new());
        for (event, count) in self.events.into_iter().zip(counts) {
            let profile = event.as_ref().ok().and_then(|_| profiles.next());
            // Its row says why it was not counted.
            let Ok(count) = count else { continue };
            let name = count.event.to_string();
            let parts = event.and_then(|event| match profile {
                Some(profile) => {
                    samples.push(format!("{} of {name}", profile.samples));
                    Ok(from_samples(&name, count, profile, self.in_kernel))
                }
                None => Ok(Parts {
                    column: Column {
                        name: name.clone(),
                        source: count.source.to_string(),
                        samples: None,
                    },
                    places: emulator::counts_by_code(totals.unwrap_or(Path::new("")), &event)?,
                    rest: None,
                }),
            });
            match parts {
                Ok(parts) => all.push(parts),
                Err(error) => notes.push(format!(
                    "{name} is not given by function. {}",
                    reason(&error)
                )),
            }
        }
        if !samples.is_empty() {
            notes.push(format!(
                "The counts by function are estimates. Samples: {}.",
                samples.join(", ")
            ));
        }
        if lost > 0 {
            notes.push(format!(
                "{lost} samples found the buffer full, so the shares may be skewed."
            ));
        }
        name_functions(all, notes)
    }
}
