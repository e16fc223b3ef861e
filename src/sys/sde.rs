//! libsde's interface for tools. The program brings libsde; only `papi_native_avail -sde` loads it.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_longlong, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::os::unix::Library;
use once_cell::race::OnceBox;

use super::c_string::text;
use crate::abi::PAPI_ECMP;
use crate::error::{Error, Result};

/// Ours and Debian's, and that of upstream's own build.
const SONAMES: [&str; 2] = ["libsde.so.1", "libsde.so"];

/// The members of `papi_sde_fptr_struct_t`, in order.
const PRODUCER_FUNCTIONS: [&CStr; 17] = [
    c"papi_sde_init",
    c"papi_sde_shutdown",
    c"papi_sde_register_counter",
    c"papi_sde_register_counter_cb",
    c"papi_sde_unregister_counter",
    c"papi_sde_describe_counter",
    c"papi_sde_add_counter_to_group",
    c"papi_sde_create_counter",
    c"papi_sde_inc_counter",
    c"papi_sde_create_recorder",
    c"papi_sde_create_counting_set",
    c"papi_sde_counting_set_insert",
    c"papi_sde_counting_set_remove",
    c"papi_sde_record",
    c"papi_sde_reset_recorder",
    c"papi_sde_reset_counter",
    c"papi_sde_get_counter_handle",
];

/// The functions of [`Libsde`], in order.
macro_rules! tool_functions {
    ($($name:literal),*) => {
        const TOOL_FUNCTIONS: [&str; 8] = [$($name),*];
        // Weak references, which Rust cannot express. Only they find a libsde.a that is linked into the program.
        std::arch::global_asm!(
            $(concat!(".weak ", $name),)*
            ".pushsection .data.rel.ro.linked_sde_functions, \"aw\"",
            ".balign 8",
            ".globl linked_sde_functions",
            ".hidden linked_sde_functions",
            "linked_sde_functions:",
            $(concat!(".8byte ", $name),)*
            ".popsection",
        );
    };
}
tool_functions!(
    "sde_ti_get_num_reg_events",
    "sde_ti_get_event_name",
    "sde_ti_get_event_description",
    "sde_ti_name_to_code",
    "sde_ti_read_counter",
    "sde_ti_write_counter",
    "sde_ti_reset_counter",
    "sde_ti_set_counter_overflow"
);

type Addresses = [Option<extern "C" fn()>; TOOL_FUNCTIONS.len()];

unsafe extern "C" {
    safe static linked_sde_functions: Addresses;
}

/// The number that libsde gives a counter.
pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Its library has removed it.
    Gone,
    /// A name that no library has registered yet.
    Awaited,
    /// A recorder or a counting set. Each read allocates a copy, and gives its address.
    Buffer,
    Number,
}

/// The functions that take an [`Id`] check it.
#[repr(C)]
pub struct Libsde {
    count: extern "C" fn() -> c_int,
    name: extern "C" fn(Id) -> *const c_char,
    description: extern "C" fn(Id) -> *const c_char,
    find: extern "C" fn(*const c_char, &mut Id) -> c_int,
    read: extern "C" fn(Id, &mut c_longlong) -> c_int,
    write: extern "C" fn(Id, c_longlong) -> c_int,
    reset: extern "C" fn(Id) -> c_int,
    /// The one that does not check.
    set_overflow: unsafe extern "C" fn(Id, c_int) -> c_int,
}

/// The library is never closed, since its functions are kept. The error is the loader's own sentence.
fn open(
    path: impl AsRef<OsStr>,
    flags: c_int,
) -> std::result::Result<ManuallyDrop<Library>, String> {
    // SAFETY: it is libsde, or a library whose events the user asked for.
    let opened = unsafe { Library::open(Some(path), flags) };
    opened
        .map(ManuallyDrop::new)
        .map_err(|cause| cause.to_string())
}

/// # Safety
/// `F` is the type of the function `name`.
unsafe fn function<F: Copy>(library: &Library, name: &[u8]) -> Option<F> {
    // SAFETY: the caller vouches for the type.
    Some(*unsafe { library.get(name) }.ok()?)
}

impl Libsde {
    /// A failure is not remembered, since the program may yet load a library that needs libsde.
    pub fn get() -> Result<&'static Self> {
        static FOUND: OnceBox<Libsde> = OnceBox::new();
        let loaded_privately = || {
            let loaded = |name: &&str| open(name, libc::RTLD_NOW | libc::RTLD_NOLOAD).ok();
            SONAMES.iter().find_map(loaded)
        };
        FOUND.get_or_try_init(|| {
            let found = Self::at(linked_sde_functions)
                .or_else(|| Self::bind(&Library::this()))
                .or_else(|| Self::bind(&*loaded_privately()?));
            found.map(Box::new).ok_or_else(|| {
                Error::new(
                    PAPI_ECMP,
                    "This program has not loaded libsde.so.1, so it has no software-defined events. Link it with -lsde.",
                )
            })
        })
    }

    fn bind(library: &Library) -> Option<Self> {
        // SAFETY: nothing is called by this type.
        Self::at(TOOL_FUNCTIONS.map(|name| unsafe { function(library, name.as_bytes()) }))
    }

    fn at(addresses: Addresses) -> Option<Self> {
        // SAFETY: none is NULL, and the members have the order of `TOOL_FUNCTIONS` and the types of libsde 1.0.
        (addresses.iter().all(Option::is_some))
            .then(|| unsafe { std::mem::transmute::<Addresses, Self>(addresses) })
    }

    fn ids(&self) -> std::ops::Range<Id> {
        0..(self.count)().max(0) as Id
    }

    /// The names that libraries have registered, as `library::counter`.
    pub fn names(&self) -> Vec<String> {
        self.ids()
            .filter(|&id| matches!(self.class(id), Class::Number | Class::Buffer))
            .map(|id| self.name_of(id))
            .collect()
    }

    fn name_of(&self, id: Id) -> String {
        // SAFETY: libsde gives NULL or a C string.
        unsafe { text((self.name)(id)) }
    }

    pub fn description(&self, id: Id) -> String {
        // SAFETY: libsde gives NULL or a C string.
        unsafe { text((self.description)(id)) }
    }

    /// Any name with a `library::` prefix has a number, which a later registration takes over.
    pub fn find(&self, name: &str) -> Option<Id> {
        // libsde 7.0 keeps a removed counter in its table of names, where a search would meet freed memory.
        if let Some(id) = self.ids().find(|&id| self.name_of(id) == name) {
            return Some(id);
        }
        let (name, mut id) = (CString::new(name).ok()?, 0);
        ((self.find)(name.as_ptr(), &mut id) == 0).then_some(id)
    }

    /// libsde has no query for this, but it answers a request for overflow, and its withdrawal, by class.
    pub fn class(&self, id: Id) -> Class {
        if (self.name)(id).is_null() {
            return Class::Gone;
        }
        // SAFETY: the counter exists.
        match unsafe { ((self.set_overflow)(id, 1), (self.set_overflow)(id, 0)) } {
            (..0, _) => Class::Buffer,
            (0, 1..) => Class::Awaited,
            _ => Class::Number,
        }
    }

    pub fn read(&self, id: Id) -> Option<i64> {
        let mut value = 0;
        ((self.read)(id, &mut value) == 0).then_some(value)
    }

    /// Sets the library's own variable. Returns whether the counter has one.
    pub fn write(&self, id: Id, value: i64) -> bool {
        (self.write)(id, value) == 0
    }

    /// Makes a delta counter read 0. An instantaneous one stays as it is.
    pub fn reset(&self, id: Id) {
        (self.reset)(id);
    }
}

/// Loads a library, and has its `papi_sde_hook_list_events` register its counters.
pub fn register_counters_of(file: &Path) -> Result<()> {
    let failed = |cause: String| {
        Error::new(
            PAPI_ECMP,
            format!("Cannot list the events of {}: {cause}.", file.display()),
        )
    };
    // The command has no search path of its own, so look in its prefix first.
    let command = std::env::current_exe().unwrap_or_default();
    let own = command.with_file_name("../lib").join(SONAMES[0]);
    let flags = libc::RTLD_NOW | libc::RTLD_GLOBAL;
    let libsde = (open(own, flags).or_else(|_| open(SONAMES[0], flags))).map_err(failed)?;
    let library = open(file, libc::RTLD_LAZY).map_err(failed)?;
    type Table = [Option<extern "C" fn()>; PRODUCER_FUNCTIONS.len()];
    // SAFETY: the hook has this type in sde_lib.h, and it calls each function of the table by its true type.
    unsafe {
        let table: Table = PRODUCER_FUNCTIONS.map(|name| function(&libsde, name.to_bytes()));
        let hook: unsafe extern "C" fn(&Table) -> *mut c_void =
            function(&library, b"papi_sde_hook_list_events")
                .ok_or_else(|| failed("it has no function papi_sde_hook_list_events".into()))?;
        hook(&table);
    }
    Ok(())
}
