//! The core's counters behind a set of shares.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Share;
use crate::abi::{PAPI_ECNFLCT, PAPI_ECOUNT};
use crate::components::perf::{self, lease};
use crate::components::{Component, Counters, Native, Request, Source};
use crate::error::{Error, Hot, Result};
use crate::formula::{Formula, MAX_TERMS};
use crate::sys::thread::OnThread;

/// Hot calls keep this many words on the stack: twelve shares of twelve terms, with their times.
const MOST_WORDS: usize = 12 * (MAX_TERMS + 2);

/// How the terms get their counters, from the most exact way to the one that always fits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turns {
    Never,
    /// A share's terms are counted at the same moments.
    ByShare,
    ByTerm,
}

#[derive(Clone, Copy)]
struct Term {
    word: usize,
    /// The multiplex group that it is in.
    group: Option<usize>,
}

pub struct Shares {
    source: Source,
    shares: Vec<(Formula, Vec<Term>)>,
    /// Where the groups' times begin among the words.
    first_time: usize,
    baselines: Vec<AtomicU64>,
    /// The words at the last read.
    latest: Vec<AtomicU64>,
}

impl Shares {
    pub fn open(request: &Request) -> Result<Self> {
        let does_not_fit = |error: &Error| [PAPI_ECNFLCT, PAPI_ECOUNT].contains(&error.code());
        let mut outcome = Self::open_with(request, Turns::Never);
        for turns in [Turns::ByShare, Turns::ByTerm] {
            if outcome.as_ref().is_err_and(does_not_fit) {
                outcome = Self::open_with(request, turns);
            }
        }
        outcome
    }

    fn open_with(request: &Request, turns: Turns) -> Result<Self> {
        let (mut natives, mut groups) = (Vec::<&Native>::new(), Vec::<Range<usize>>::new());
        let mut shares = Vec::new();
        for share in request.selectors::<Share>()? {
            // Shares that take turns cannot have a counter in common.
            let first = if turns == Turns::ByShare {
                natives.len()
            } else {
                0
            };
            let mut terms = Vec::new();
            for native in &share.terms {
                let known = natives[first..]
                    .iter()
                    .position(|own| own.name == native.name);
                let word = known.map_or(natives.len(), |position| first + position);
                natives.extend(known.is_none().then_some(native));
                let group = match turns {
                    Turns::Never => None,
                    Turns::ByShare => Some(shares.len()),
                    Turns::ByTerm => Some(word),
                };
                terms.push(Term { word, group });
            }
            groups.extend((turns == Turns::ByShare).then_some(first..natives.len()));
            shares.push((share.formula.clone(), terms));
        }
        if turns == Turns::ByTerm {
            groups.extend((0..natives.len()).map(|word| word..word + 1));
        }
        let words = natives.len() + 2 * groups.len();
        if words > MOST_WORDS {
            return Err(Error::new(PAPI_ECOUNT, "The set has too many events."));
        }
        let source = perf::CORE.open(&Request {
            multiplex_groups: &groups,
            may_probe: request.may_probe,
            ..Request::plain(&natives, request.settings)
        })?;
        // The kernel opens a group that the NMI watchdog never lets run.
        if let (Source::Kernel(kernel), Turns::ByShare) = (&source, turns) {
            kernel.check_each_group_fits(perf::resolver::Pmus::host())?;
        }
        let zeroes = || Vec::from_iter((0..words).map(|_| AtomicU64::new(0)));
        Ok(Self {
            source,
            shares,
            first_time: natives.len(),
            baselines: zeroes(),
            latest: zeroes(),
        })
    }

    fn update(&self) -> Hot {
        let mut words = [0; MOST_WORDS];
        self.source.counters().read(&mut words)?;
        for (latest, word) in self.latest.iter().zip(words) {
            latest.fetch_max(word, Relaxed);
        }
        Ok(())
    }

    fn rise(&self, word: usize) -> f64 {
        let load = |words: &[AtomicU64]| words.get(word).map_or(0, |own| own.load(Relaxed));
        load(&self.latest).saturating_sub(load(&self.baselines)) as f64
    }

    /// Not a number if the term waited for a counter all the time.
    fn count(&self, term: Term) -> f64 {
        let times = term.group.map(|group| self.first_time + 2 * group);
        match times.map(|word| (self.rise(word), self.rise(word + 1))) {
            Some((wanted, measured)) if wanted > measured => {
                self.rise(term.word) * wanted / measured
            }
            _ => self.rise(term.word),
        }
    }
}

impl Counters for Shares {
    /// A share of no slots is not a number.
    fn read(&self, words: &mut [u64]) -> Hot {
        self.update()?;
        for ((formula, terms), word) in self.shares.iter().zip(words) {
            let mut counts = [0.0; MAX_TERMS];
            for (count, &term) in counts.iter_mut().zip(terms) {
                *count = self.count(term);
            }
            let percent = formula.evaluate_checked(&counts).unwrap_or(f64::NAN);
            *word = percent.clamp(0.0, 100.0).to_bits();
        }
        Ok(())
    }

    fn start(&self) -> Hot {
        lease::give_way();
        self.reset(false)?;
        self.source.counters().start()
    }

    fn stop(&self) -> Hot {
        self.source.counters().stop()
    }

    fn reset(&self, after_read: bool) -> Hot {
        if !after_read {
            self.update()?;
        }
        for (baseline, latest) in self.baselines.iter().zip(&self.latest) {
            baseline.store(latest.load(Relaxed), Relaxed);
        }
        Ok(())
    }

    fn uses_perf(&self) -> bool {
        self.source.counters().uses_perf()
    }

    fn check_still_on(&self, opener: Option<OnThread>) -> Hot {
        self.source.counters().check_still_on(opener)
    }

    fn follows_opener(&self) -> bool {
        self.source.counters().follows_opener()
    }
}
