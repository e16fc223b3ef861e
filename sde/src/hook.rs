//! Telling PAPI of each increment, so that it can call an overflow handler at once.

use std::ffi::{c_longlong, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::counter::Id;

type Hook = extern "C" fn(Id, c_longlong);

// A weak reference, which Rust cannot express. It finds a PAPI that is linked statically, and makes a program that
// holds libpapi.a export the function.
std::arch::global_asm!(
    ".weak papi_sde_check_overflow_status",
    ".pushsection .data.rel.ro.linked_overflow_hook, \"aw\"",
    ".balign 8",
    ".globl linked_overflow_hook",
    ".hidden linked_overflow_hook",
    "linked_overflow_hook: .8byte papi_sde_check_overflow_status",
    ".popsection",
);

unsafe extern "C" {
    safe static linked_overflow_hook: usize;
}

static HOOK: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Looks for PAPI, which may have been loaded since the last look.
pub fn find() {
    if HOOK.load(Relaxed).is_null() {
        let found = match linked_overflow_hook {
            // SAFETY: the name is a C string.
            0 => unsafe {
                libc::dlsym(
                    libc::RTLD_DEFAULT,
                    c"papi_sde_check_overflow_status".as_ptr(),
                )
            },
            address => address as *mut c_void,
        };
        HOOK.store(found, Relaxed);
    }
}

#[inline]
pub fn announce(counter: Id, total: i64) {
    // SAFETY: the pointer is NULL or PAPI's function of this type. The loader keeps a library that `dlsym` has found
    // by RTLD_DEFAULT for as long as the library that asked.
    let hook = unsafe { std::mem::transmute::<*mut c_void, Option<Hook>>(HOOK.load(Relaxed)) };
    if let Some(hook) = hook {
        hook(counter, total);
    }
}
