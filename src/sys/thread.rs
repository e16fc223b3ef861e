//! Per-thread values on POSIX keys.
//!
//! Rust's thread-locals would call `malloc` on a thread's first access after `dlopen`, perhaps in a signal handler.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use super::arch;

pub type Tid = libc::pid_t;

pub fn current_tid() -> Tid {
    // SAFETY: gettid has no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as Tid }
}

/// The CPU that this thread is on.
pub fn current_cpu() -> u32 {
    // SAFETY: no arguments.
    unsafe { libc::sched_getcpu() }.max(0) as u32
}

/// The CPUs that this thread may run on. Empty if the kernel does not tell.
pub fn allowed_cpus() -> Vec<u32> {
    /// Linux's largest `CONFIG_NR_CPUS`.
    const MOST_CPUS: u32 = 8192;
    let mut mask = [0u64; (MOST_CPUS / 64) as usize];
    // SAFETY: the call writes at most the given number of bytes.
    unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    (0..MOST_CPUS)
        .filter(|&cpu| mask[cpu as usize / 64] >> (cpu % 64) & 1 != 0)
        .collect()
}

/// The process group of a process, or of this one for 0.
pub fn process_group(pid: Tid) -> Option<Tid> {
    // SAFETY: any number is a valid argument.
    let group = unsafe { libc::getpgid(pid) };
    (group >= 0).then_some(group)
}

const NO_KEY: libc::pthread_key_t = libc::pthread_key_t::MAX;

/// A POSIX key, created without a lock on first use and never deleted.
pub struct Key {
    key: AtomicU32,
    destructor: Option<unsafe extern "C" fn(*mut c_void)>,
}

impl Key {
    pub const fn without_destructor() -> Self {
        Self {
            key: AtomicU32::new(NO_KEY),
            destructor: None,
        }
    }

    #[inline]
    pub fn get(&self) -> *mut c_void {
        match self.key.load(Ordering::Acquire) {
            NO_KEY => std::ptr::null_mut(),
            // SAFETY: the key was created and is never deleted.
            key => unsafe { libc::pthread_getspecific(key) },
        }
    }

    /// Returns whether the value was stored: a process has a limited number of keys.
    pub(super) fn set(&self, value: *const c_void) -> bool {
        // SAFETY: the key was created and is never deleted.
        self.created()
            .is_some_and(|key| unsafe { libc::pthread_setspecific(key, value) } == 0)
    }

    fn created(&self) -> Option<libc::pthread_key_t> {
        let mut key = self.key.load(Ordering::Acquire);
        if key != NO_KEY {
            return Some(key);
        }
        // SAFETY: `key` is writable, and the library is never unloaded, so the destructor stays mapped.
        if unsafe { libc::pthread_key_create(&mut key, self.destructor) } != 0 {
            return None;
        }
        match (self.key).compare_exchange(NO_KEY, key, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => Some(key),
            Err(winner) => {
                // SAFETY: nobody else has seen this key.
                unsafe { libc::pthread_key_delete(key) };
                Some(winner)
            }
        }
    }
}

/// One value for each thread, dropped when that thread exits. The main thread's is never dropped.
pub struct PerThread<T> {
    key: Key,
    value: PhantomData<fn() -> T>,
}

impl<T: 'static> PerThread<T> {
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        let key = Key {
            key: AtomicU32::new(NO_KEY),
            destructor: Some(Self::drop_value),
        };
        Self {
            key,
            value: PhantomData,
        }
    }

    /// Uses this thread's value, if it has one. Safe in a signal handler.
    #[inline(always)]
    pub fn with<R>(&self, action: impl FnOnce(&T) -> R) -> Option<R> {
        // SAFETY: the pointer is null or a boxed `T`, freed only once this thread has left all its frames.
        unsafe { self.key.get().cast::<T>().as_ref() }.map(action)
    }

    /// Uses this thread's value, making it first if need be. `None` means that the process is out of keys.
    #[inline]
    pub fn with_or_init<R>(
        &self,
        make: impl FnOnce() -> T,
        action: impl FnOnce(&T) -> R,
    ) -> Option<R> {
        if self.key.get().is_null() {
            self.key.created()?;
            self.key.set(Box::into_raw(Box::new(make())).cast());
        }
        self.with(action)
    }

    unsafe extern "C" fn drop_value(value: *mut c_void) {
        // SAFETY: the C library passes the non-null pointer that `with_or_init` stored, once.
        let value = unsafe { Box::from_raw(value.cast::<T>()) };
        let _ = catch_unwind(AssertUnwindSafe(|| drop(value)));
    }
}

/// Proof that the caller is on the thread that some [`Affinity`] names.
#[derive(Clone, Copy)]
pub struct OnThread(PhantomData<*const ()>);

/// One living thread, or none. Whoever sets it clears it before that thread exits, since a later thread may get the
/// same thread pointer.
#[derive(Debug, Default)]
pub struct Affinity(AtomicUsize);

impl Affinity {
    #[inline(always)]
    pub fn set_to_current(&self) {
        self.0.store(arch::thread_pointer(), Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn clear(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn is_current(&self) -> Option<OnThread> {
        (self.0.load(Ordering::Relaxed) == arch::thread_pointer()).then_some(OnThread(PhantomData))
    }
}

/// A place for a C function that returns a thread's id. Safe in a signal handler.
#[derive(Default)]
pub struct Callback(AtomicUsize);

pub type IdFunction = extern "C" fn() -> std::ffi::c_ulong;

impl Callback {
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    pub fn set(&self, function: Option<IdFunction>) {
        self.0.store(
            function.map_or(0, |function| function as usize),
            Ordering::Release,
        );
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Acquire) != 0
    }

    pub fn call(&self) -> Option<std::ffi::c_ulong> {
        // SAFETY: `set` stored either such a function or zero, which is `None`.
        let function: Option<IdFunction> =
            unsafe { std::mem::transmute(self.0.load(Ordering::Acquire)) };
        function.map(|function| function())
    }
}
