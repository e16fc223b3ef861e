//! Failures: a PAPI error code with a sentence that gives the cause and the remedy.

use std::ffi::{CStr, CString, c_int};
use std::{fmt, io};

use once_cell::race::OnceRef;

use crate::abi::{PAPI_EINVAL, PAPI_ENOEVNT, PAPI_ENOMEM, PAPI_EPERM, PAPI_ESYS};

pub type Result<T> = std::result::Result<T, Error>;

/// The result of a call that may run in a signal handler, and so must not allocate.
pub type Hot<T = ()> = std::result::Result<T, &'static Fault>;

/// A failure whose sentence is known at compile time.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: c_int,
    pub detail: &'static CStr,
}

impl Fault {
    pub const fn new(code: c_int, detail: &'static CStr) -> Self {
        Self { code, detail }
    }

    /// A worded error in the form that hot calls pass on. Each wording is kept for good, up to a limit.
    pub fn of(error: Error) -> &'static Self {
        const MOST: usize = 1024;
        const BEYOND: &CStr =
            c"The component has failed in too many ways for this one to be described.";
        static KEPT: OnceRef<Kept> = OnceRef::new();
        let code = error.code();
        let detail = CString::new(error.to_string().replace('\0', " ")).unwrap_or_default();
        let (mut link, mut position) = (&KEPT, 0);
        loop {
            let wanted = if position < MOST { &detail } else { BEYOND };
            let kept = link.get_or_init(|| {
                let fault = Self::new(code, Box::leak(wanted.into()));
                Box::leak(Box::new(Kept {
                    fault,
                    next: OnceRef::new(),
                }))
            });
            if (kept.fault.code, kept.fault.detail) == (code, wanted) {
                return &kept.fault;
            }
            (link, position) = (&kept.next, position + 1);
        }
    }
}

struct Kept {
    fault: Fault,
    next: OnceRef<'static, Kept>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Fixed(&'static Fault),
    Worded { code: c_int, detail: String },
}

impl Error {
    pub fn new(code: c_int, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self::Worded { code, detail }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(PAPI_EINVAL, detail)
    }

    pub fn no_event(detail: impl Into<String>) -> Self {
        Self::new(PAPI_ENOEVNT, detail)
    }

    /// A failed system call. `action` completes "Cannot ...".
    pub fn system(action: impl fmt::Display, cause: &io::Error) -> Self {
        let (code, remedy) = match cause.raw_os_error() {
            Some(libc::EMFILE | libc::ENFILE) => (
                PAPI_ESYS,
                " The process is out of file descriptors: close some, or raise the limit with `ulimit -n`.",
            ),
            Some(libc::EACCES | libc::EPERM) => (PAPI_EPERM, ""),
            Some(libc::ENOMEM) => (PAPI_ENOMEM, ""),
            _ => (PAPI_ESYS, ""),
        };
        Self::new(code, format!("Cannot {action}: {cause}.{remedy}"))
    }

    pub fn code(&self) -> c_int {
        match self {
            Self::Fixed(fault) => fault.code,
            Self::Worded { code, .. } => *code,
        }
    }

    /// The same failure, with the name of what it concerns in front.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self::new(self.code(), format!("{subject}: {self}"))
    }
}

/// Turns a refusal into `None`. Running out of descriptors or memory says nothing about the request, and stays an error.
pub fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if [PAPI_ESYS, PAPI_ENOMEM].contains(&error.code()) => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

impl From<&'static Fault> for Error {
    fn from(fault: &'static Fault) -> Self {
        Self::Fixed(fault)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(fault) => f.write_str(&fault.detail.to_string_lossy()),
            Self::Worded { detail, .. } => f.write_str(detail),
        }
    }
}

impl std::error::Error for Error {}
