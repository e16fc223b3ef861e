//! Opening one of NVIDIA's shared libraries.

use std::env;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix as loader;

use crate::abi::PAPI_ECMP;
use crate::error::{Error, Result};

/// It is closed when dropped, so whoever keeps its functions keeps it too.
pub struct Library(loader::Library);

/// The path in a variable, unless that is unset or empty.
pub fn path_in(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

impl Library {
    fn with_flags(path: &Path, flags: c_int) -> Result<Self> {
        // SAFETY: it is one of NVIDIA's libraries, or a file that the user has named in its place.
        let opened = unsafe { loader::Library::open(Some(path), libc::RTLD_LAZY | flags) };
        (opened.map(Self)).map_err(|cause| Error::new(PAPI_ECMP, format!("{cause}.")))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::with_flags(path, 0)
    }

    /// The copy that the process has already, if any.
    pub fn if_loaded(soname: &str) -> Option<Self> {
        Self::with_flags(Path::new(soname), libc::RTLD_NOLOAD).ok()
    }

    /// A library that comes with the driver: the file that `variable` names, or else `soname`.
    pub fn of_driver(variable: &str, soname: &str) -> Result<Self> {
        match path_in(variable) {
            Some(path) => Self::open(&path).map_err(|error| error.about(variable)),
            None => Self::open(Path::new(soname)).map_err(|_| {
                let detail = format!(
                    "No NVIDIA driver: {soname} does not load. Install the driver, or give the container its GPUs."
                );
                Error::new(PAPI_ECMP, detail)
            }),
        }
    }

    /// # Safety
    /// `F` must be the function's pointer type, and the pointer must not outlive the library.
    pub(super) unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type.
        let found = unsafe { self.0.get::<F>(name.as_bytes()) };
        (found.map(|symbol| *symbol))
            .map_err(|cause| Error::new(PAPI_ECMP, format!("The library is too old: {cause}.")))
    }

    /// The file that defines one of its functions.
    pub fn file_of(&self, function: &str) -> Option<PathBuf> {
        // SAFETY: the address is only looked up. `Dl_info` is pointers, so zeroes are a value of it, and on success its
        // file name is a C string.
        unsafe {
            let address: *const c_void = self.function(function).ok()?;
            let mut info: libc::Dl_info = mem::zeroed();
            (libc::dladdr(address, &mut info) != 0)
                .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
        }
    }
}

/// Declares a structure of a library's functions, each of which returns a status.
macro_rules! functions {
    ($table:ident { $($name:ident($($argument:ty),*);)+ }) => {
        #[allow(non_snake_case, reason = "they are NVIDIA's names")]
        struct $table {
            $($name: unsafe extern "C" fn($($argument),*) -> std::ffi::c_int,)+
            _library: $crate::sys::nvidia::Library,
        }

        impl $table {
            fn of(library: $crate::sys::nvidia::Library) -> $crate::error::Result<Self> {
                Ok(Self {
                    // SAFETY: the signatures are those of NVIDIA's headers, and the structure keeps the library.
                    $($name: unsafe { library.function(stringify!($name)) }?,)+
                    _library: library,
                })
            }
        }
    };
}
pub(super) use functions;

/// The text at the start of a buffer.
pub(super) fn text_in(buffer: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(buffer).unwrap_or_default();
    text.to_string_lossy().into_owned()
}
