//! Tells whether the kernel followed the programs that a thread started.
//!
//! The kernel drops the counters during the exec of a privileged program, and they then read as a
//! zero that was measured. No program runs without a page fault, so a count of those reveals it.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use crate::catalog;
use crate::error::{Error, Result};
use crate::eventset::PrivateSet;

thread_local! {
    /// A thread's sets share one counter, because each one slows the program's page faults down.
    static PAGE_FAULTS: RefCell<Weak<PrivateSet>> = const { RefCell::new(Weak::new()) };
}

pub struct ExecCheck {
    page_faults: Arc<PrivateSet>,
    at_start: i64,
}

fn count(set: &PrivateSet) -> Result<i64> {
    let mut value = [0];
    set.share()?.read(&mut value)?;
    Ok(value[0])
}

impl ExecCheck {
    pub fn begin() -> Result<Self> {
        let shared = PAGE_FAULTS.with_borrow(Weak::upgrade);
        let page_faults = match shared.filter(|set| set.is_running()) {
            Some(set) => set,
            None => {
                let set = Arc::new(PrivateSet::create()?);
                set.configure(|set| set.change_settings(|own| super::Target::Programs.apply(own)))?;
                set.add(catalog::named("perf::PAGE-FAULTS")?)?;
                set.start()?;
                PAGE_FAULTS.set(Arc::downgrade(&set));
                set
            }
        };
        Ok(Self {
            at_start: count(&page_faults)?,
            page_faults,
        })
    }

    /// Fails if no program has been counted since [`Self::begin`].
    pub fn verify(&self) -> Result<()> {
        if count(&self.page_faults)? > self.at_start {
            return Ok(());
        }
        Err(Error::no_event(
            "The kernel does not count a program that is setuid, has file capabilities or cannot be read.",
        ))
    }
}
