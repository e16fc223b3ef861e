//! Tells whether the kernel followed the programs that a thread started.
//!
//! The kernel drops the counters during the exec of a privileged program, and they then read as a
//! zero that was measured. No program runs without a page fault, so a count of those reveals it.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use crate::components::{Multiplex, Settings};
use crate::error::{Error, Result};
use crate::events;
use crate::eventset::PrivateSet;

const PAGE_FAULTS: &str = "perf::PAGE-FAULTS";

thread_local! {
    /// A thread's sets share it, because each inherited counter slows the program's page faults down.
    static SHARED: RefCell<Weak<Shared>> = const { RefCell::new(Weak::new()) };
}

struct Shared {
    page_faults: PrivateSet,
    /// Never started. If a child inherits all of a thread's counters, the kernel may swap them with the
    /// child's copies. Its exec then uses up their `enable_on_exec`, and later programs go uncounted.
    _not_inherited: PrivateSet,
}

pub struct ExecCheck {
    shared: Arc<Shared>,
    at_start: i64,
}

impl Shared {
    fn open(follow_programs: fn(&mut Settings)) -> Result<Self> {
        let (page_faults, not_inherited) = (PrivateSet::create()?, PrivateSet::create()?);
        not_inherited.configure(|set| {
            set.change_settings(|settings| settings.multiplex = Some(Multiplex::default()))?;
            // Before Linux 6.2, hardware counters are swapped apart from the others. There may be no PMU.
            let _ = events::named("perf::CYCLES").and_then(|cycles| set.add(cycles));
            set.add(events::named(PAGE_FAULTS)?)
        })?;
        page_faults.configure(|set| {
            set.change_settings(follow_programs)?;
            set.add(events::named(PAGE_FAULTS)?)
        })?;
        page_faults.start()?;
        Ok(Self {
            page_faults,
            _not_inherited: not_inherited,
        })
    }

    fn count(&self) -> Result<i64> {
        let mut value = [0];
        self.page_faults.share()?.read(&mut value)?;
        Ok(value[0])
    }
}

impl ExecCheck {
    /// `follow_programs` gives a set the target that is to be checked.
    pub fn begin(follow_programs: fn(&mut Settings)) -> Result<Self> {
        let known = SHARED.with_borrow(Weak::upgrade);
        let shared = match known.filter(|shared| shared.page_faults.is_running()) {
            Some(shared) => shared,
            None => Arc::new(Shared::open(follow_programs)?),
        };
        SHARED.set(Arc::downgrade(&shared));
        Ok(Self {
            at_start: shared.count()?,
            shared,
        })
    }

    /// Fails if no program has been counted since [`Self::begin`].
    pub fn verify(&self) -> Result<()> {
        if self.shared.count()? > self.at_start {
            return Ok(());
        }
        Err(Error::no_event(
            "The kernel does not count a program that is setuid, has file capabilities or cannot be read.",
        ))
    }
}
