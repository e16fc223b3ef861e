//! Which events a listing shows: those that are not ruled out by a fact that is known without opening them.

use super::capacity::may_count_kernel;
use super::encoding::{Class, KernelEvent};
use super::resolver::Pmus;
use crate::sys::lock::Lock;

/// Found once for each listing.
static MAY_COUNT_KERNEL: Lock<Option<bool>> = Lock::new(None);

pub fn forget_permission() {
    *MAY_COUNT_KERNEL.lock() = None;
}

pub fn is_offered(pmus: &Pmus, event: &KernelEvent) -> bool {
    let counts_kernel = event.kernel_only
        || event.levels.is_some_and(|levels| levels.kernel)
        || event
            .parts
            .iter()
            .any(|part| part.class == Class::Auxiliary);
    event
        .parts
        .iter()
        .all(|part| pmus.has_counter_for(part) == Ok(true))
        && (!counts_kernel || {
            let known = *MAY_COUNT_KERNEL.lock();
            let may = known.unwrap_or_else(may_count_kernel);
            *MAY_COUNT_KERNEL.lock().insert(may)
        })
}
