//! What `libpapi` needs as a part of a C program. A Rust program makes these choices for itself.

use std::ffi::{c_int, c_void};

use super::allocator::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// A plugin that holds `libpapi.a` must outlive its `dlclose`, as our signal, fork and thread-exit handlers do. This
/// runs at load time, because the first call may come from the plugin's destructor, when it is too late.
#[used]
#[unsafe(link_section = ".init_array")]
static KEEP_LOADED: extern "C" fn() = keep_loaded;

extern "C" fn keep_loaded() {
    extern "C" fn visit(image: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader passes an image with that many headers, and the place that it was given.
        unsafe {
            let image = &*image;
            let own = (keep_loaded as *const () as u64).wrapping_sub(image.dlpi_addr);
            let is_ours = std::slice::from_raw_parts(image.dlpi_phdr, image.dlpi_phnum.into())
                .iter()
                .any(|part| {
                    part.p_type == libc::PT_LOAD && own.wrapping_sub(part.p_vaddr) < part.p_memsz
                });
            if is_ours {
                found.cast::<*const libc::c_char>().write(image.dlpi_name);
            }
            is_ours.into()
        }
    }
    let mut name = c"".as_ptr();
    // SAFETY: the name belongs to the loaded image. The program itself has an empty one, and is never unloaded.
    unsafe {
        libc::dl_iterate_phdr(Some(visit), (&raw mut name).cast());
        if *name != 0 {
            libc::dlopen(
                name,
                libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE,
            );
        }
    }
}

type Personality = unsafe extern "C" fn(c_int, c_int, u64, *mut c_void, *mut c_void) -> c_int;

/// `scripts/prelink` has the unwind tables name this in place of Rust's own personality routine.
#[used]
#[unsafe(no_mangle)]
static libpapi_personality: Personality = personality;

/// A signal handler that interrupted the library may be cancelled, call `pthread_exit` or throw. Rust would abort
/// the process. Here such unwinding passes our frames as it does C's, which is the same to us as a `siglongjmp`.
unsafe extern "C" fn personality(
    version: c_int,
    actions: c_int,
    class: u64,
    exception: *mut c_void,
    frame: *mut c_void,
) -> c_int {
    const CONTINUE_UNWIND: c_int = 8;
    unsafe extern "C" {
        fn rust_eh_personality(_: c_int, _: c_int, _: u64, _: *mut c_void, _: *mut c_void)
        -> c_int;
    }
    // Releases of Rust differ in its byte order.
    if ![class.to_le_bytes(), class.to_be_bytes()].contains(b"MOZ\0RUST") {
        return CONTINUE_UNWIND;
    }
    // SAFETY: the unwinder's arguments are passed on.
    unsafe { rust_eh_personality(version, actions, class, exception, frame) }
}
