//! Noticing that the program has switched our counters.
//!
//! `prctl(PR_TASK_PERF_EVENTS_ENABLE)` turns on every counter that the calling thread has opened. So each thread has
//! one that we never turn on, and whose page therefore never changes. Its mapping keeps it open, without a descriptor.

use super::UserPage;
use super::counter::{Place, close, disabled_dummy, open};

/// The default one never trips.
#[derive(Clone, Default)]
pub struct Tripwire {
    page: UserPage,
    sequence: u32,
}

impl Tripwire {
    /// For the calling thread.
    pub fn new() -> Option<Self> {
        let fd = open(&disabled_dummy(), Place::CALLER, -1).ok()?;
        let page = UserPage::map(fd);
        close(fd);
        page.map(|page| Self {
            sequence: page.sequence(),
            page,
        })
    }

    #[inline(always)]
    pub fn is_tripped(&self) -> bool {
        self.page.sequence() != self.sequence
    }

    pub fn page(&self) -> &UserPage {
        &self.page
    }
}
