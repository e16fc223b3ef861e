//! Per-thread values on POSIX keys.
//!
//! Rust's thread-locals would call `malloc` on a thread's first access after `dlopen`, perhaps in a signal handler.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use super::arch;
use super::section::CriticalSection;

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

/// The C library goes through the keys' destructors up to four times. A value is dropped on the third visit: after
/// the program's own destructors, and still in time if one of those made it.
const LAST_VISIT: u8 = 3;

/// One value for each thread, dropped when that thread exits. The main thread's is never dropped.
pub struct PerThread<T> {
    /// Created without a lock on first use, and never deleted.
    key: AtomicU32,
    value: PhantomData<fn() -> T>,
}

#[repr(C)]
struct Entry<T> {
    value: T,
    key: libc::pthread_key_t,
    visits: Cell<u8>,
}

impl<T: 'static> PerThread<T> {
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self {
            key: AtomicU32::new(NO_KEY),
            value: PhantomData,
        }
    }

    /// Uses this thread's value, if it has one. Safe in a signal handler.
    #[inline(always)]
    pub fn with<R>(&self, action: impl FnOnce(&T) -> R) -> Option<R> {
        // SAFETY: glibc gives NULL for `NO_KEY`. Any other pointer is a boxed entry, freed only once this thread has
        // left all its frames.
        let entry = unsafe {
            libc::pthread_getspecific(self.key.load(Ordering::Acquire))
                .cast::<Entry<T>>()
                .as_ref()
        };
        Some(action(&entry?.value))
    }

    /// Uses this thread's value, making it first if need be. `None` means that the process is out of keys or memory.
    #[inline]
    pub fn with_or_init<R>(
        &self,
        make: impl FnOnce() -> T,
        action: impl FnOnce(&T) -> R,
    ) -> Option<R> {
        if self.with(|_| ()).is_none() {
            self.init(make);
        }
        self.with(action)
    }

    #[cold]
    fn init(&self, make: impl FnOnce() -> T) {
        let _section = CriticalSection::enter();
        let Some(key) = self.created() else { return };
        // SAFETY: the key exists, and the entry is freed here only if the key did not take it.
        unsafe {
            let entry = Box::into_raw(Box::new(Entry {
                value: make(),
                key,
                visits: 0.into(),
            }));
            if libc::pthread_setspecific(key, entry.cast()) != 0 {
                drop(Box::from_raw(entry));
            }
        }
    }

    fn created(&self) -> Option<libc::pthread_key_t> {
        let mut key = self.key.load(Ordering::Acquire);
        if key != NO_KEY {
            return Some(key);
        }
        // SAFETY: `key` is writable, and the library is never unloaded, so the destructor stays mapped.
        if unsafe { libc::pthread_key_create(&mut key, Some(Self::visit)) } != 0 {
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

    unsafe extern "C" fn visit(pointer: *mut c_void) {
        // SAFETY: the C library passes the entry that `init` stored, and has taken it out of the key.
        unsafe {
            let entry = &*pointer.cast::<Entry<T>>();
            entry.visits.set(entry.visits.get() + 1);
            if entry.visits.get() < LAST_VISIT && libc::pthread_setspecific(entry.key, pointer) == 0
            {
                return;
            }
            let _section = CriticalSection::enter();
            let _ = catch_unwind(AssertUnwindSafe(|| {
                drop(Box::from_raw(pointer.cast::<Entry<T>>()))
            }));
        }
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
    pub const fn none() -> Self {
        Self(AtomicUsize::new(0))
    }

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
