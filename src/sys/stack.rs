//! Telling a call that is still on this thread's stack from one that the program left by a jump.
//!
//! A signal handler may `siglongjmp` out of a hot call. What that call had taken then looks just like what an
//! interrupted call holds. Only the stack tells them apart, so it is walked when a later call finds something taken.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};
use std::{mem, ptr};

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        state: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: *mut c_int) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

#[derive(Default)]
struct Walk {
    mark: usize,
    /// The upper ends of the frame that holds `mark`, and of the outermost frame.
    end_of_marked: Option<usize>,
    end_of_all: usize,
    met_signal: bool,
}

fn walk(mark: usize) -> Walk {
    extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
        let mut was_interrupted = 0;
        // SAFETY: the unwinder passes a frame of its own, and the `Walk` that it was given.
        let (end, walk) = unsafe {
            _Unwind_GetIPInfo(frame, &mut was_interrupted);
            (_Unwind_GetCFA(frame), &mut *walk.cast::<Walk>())
        };
        walk.end_of_marked = walk
            .end_of_marked
            .or(Some(end).filter(|&end| end > walk.mark));
        walk.end_of_all = end;
        walk.met_signal = was_interrupted != 0;
        // Anything but 0 ends the walk.
        was_interrupted
    }
    // The unwinder needs more room than a signal stack may have.
    let mut walk = Walk {
        mark,
        met_signal: is_on_signal_stack(),
        ..Walk::default()
    };
    if !walk.met_signal {
        // SAFETY: `visit` takes its second argument for what it is.
        unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) };
    }
    walk
}

fn is_on_signal_stack() -> bool {
    // SAFETY: zeroes are a valid `stack_t`, and without a new stack the call changes nothing.
    unsafe {
        let mut stack: libc::stack_t = mem::zeroed();
        libc::sigaltstack(ptr::null(), &mut stack);
        stack.ss_flags & libc::SS_ONSTACK != 0
    }
}

#[cold]
#[inline(never)]
pub fn is_in_signal_handler() -> bool {
    walk(0).met_signal
}

/// What a [`CallCell`]'s user keeps in its frame.
const TOKEN: usize = 0x5041_5049;

/// Like a `RefCell`, but it is free again once its user's frame is gone.
#[derive(Default)]
pub struct CallCell<T> {
    /// The address of the user's token, or 0.
    user: Cell<usize>,
    value: UnsafeCell<T>,
}

impl<T> CallCell<T> {
    /// Lends the value, unless a call further up the stack has it. If its last user never finished, `repair` gets
    /// it first.
    #[inline(always)]
    pub fn with<R>(&self, repair: fn(&mut T), action: impl FnOnce(&mut T) -> R) -> Option<R> {
        struct Use<'a>(&'a Cell<usize>);
        impl Drop for Use<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                compiler_fence(SeqCst);
                self.0.set(0);
            }
        }
        let mut token = mem::MaybeUninit::uninit();
        // SAFETY: it is a local variable. The write is volatile, since only a later call reads it.
        unsafe { ptr::write_volatile(token.as_mut_ptr(), TOKEN) };
        let own = token.as_ptr().expose_provenance();
        if self.user.get() != 0 {
            self.take_over(own, repair)?;
        }
        self.user.set(own);
        let _use = Use(&self.user);
        compiler_fence(SeqCst);
        // SAFETY: the cell belongs to one thread, and no other frame of that thread is using the value.
        Some(action(unsafe { &mut *self.value.get() }))
    }

    #[cold]
    #[inline(never)]
    fn take_over(&self, own: usize, repair: fn(&mut T)) -> Option<()> {
        let (user, walk) = (self.user.get(), walk(own));
        let callers = walk.end_of_marked.unwrap_or(own)..walk.end_of_all;
        // A walk that ends early, in code without unwind tables, says nothing of what lies above.
        let is_live = walk.met_signal
            || user >= walk.end_of_all
            // SAFETY: the address lies in a frame of this thread's stack.
            || (callers.contains(&user) && unsafe { ptr::with_exposed_provenance::<usize>(user).read_volatile() } == TOKEN);
        (!is_live).then_some(())?;
        self.user.set(own);
        compiler_fence(SeqCst);
        // SAFETY: the frame that was using the value is gone.
        repair(unsafe { &mut *self.value.get() });
        Some(())
    }
}
