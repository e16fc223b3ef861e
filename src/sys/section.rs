//! Code that locks or allocates, and so must run to its end.

use std::ffi::c_int;
use std::marker::PhantomData;

use super::fork::ForkBarrier;
use super::mask::Signals;

const PTHREAD_CANCEL_DISABLE: c_int = 1;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, before: *mut c_int) -> c_int;
}

/// While one lives, nothing leaves this thread's code half done: cancellation and signals wait, and so does a `fork`
/// in any thread. Sections may nest.
pub struct CriticalSection {
    // The fields end in this order, so that a handler which the last one lets in may fork at once.
    _barrier: Option<ForkBarrier>,
    hold: Hold,
}

struct Hold {
    blocked_before: Signals,
    cancel_state: c_int,
    on_this_thread: PhantomData<*const ()>,
}

impl CriticalSection {
    pub fn enter() -> Self {
        let mut section = Self::without_barrier();
        section.raise_barrier();
        section
    }

    /// Does not hold forks back yet. A caller that must check for an earlier fork calls [`Self::raise_barrier`] after that.
    pub fn without_barrier() -> Self {
        let mut hold = Hold {
            blocked_before: Signals::ASYNCHRONOUS.block(),
            cancel_state: 0,
            on_this_thread: PhantomData,
        };
        // SAFETY: the state is a valid one, and the old one has a place.
        unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut hold.cancel_state) };
        Self {
            _barrier: None,
            hold,
        }
    }

    pub fn raise_barrier(&mut self) {
        // An inner section that let a fork go first would wait for the fork, and the fork for the outer section.
        let may_be_nested = self.hold.cancel_state == PTHREAD_CANCEL_DISABLE;
        self._barrier = Some(if may_be_nested {
            ForkBarrier::raise_at_once()
        } else {
            ForkBarrier::raise()
        });
    }

    /// The signals that the caller had blocked.
    pub fn blocked_before(&self) -> Signals {
        self.hold.blocked_before
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // SAFETY: it is the state that the thread had.
        unsafe { pthread_setcancelstate(self.cancel_state, std::ptr::null_mut()) };
        if !self.blocked_before.includes(Signals::ASYNCHRONOUS) {
            self.blocked_before.restore();
        }
    }
}
