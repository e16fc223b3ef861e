//! Errors with a cause and a remedy.

use std::fmt;

use crate::abi::*;
use crate::error::Fault;
use crate::library::messages::{self, ERRORS};

/// The result of a call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. It displays as a sentence that gives the cause and, where there is one, the remedy.
///
/// ```
/// let error = papi::Event::named("PAPI_TOT_INST").unwrap_err();
/// assert_eq!(error.kind(), papi::ErrorKind::NoEvent);
/// assert!(error.to_string().ends_with("Did you mean PAPI_TOT_INS?"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(super) crate::error::Error);

/// The classes of failure that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such event, or this machine cannot count it.
    NoEvent,
    /// The events do not fit on the counters together, or something else holds the counters.
    Conflict,
    /// This user may not count that.
    Permission,
    /// The component is missing or disabled, or cannot do what was asked.
    Unsupported,
    /// The call needs a stopped event set.
    Running,
    /// The call needs a running event set.
    NotRunning,
    /// An argument is not valid.
    InvalidInput,
    /// The counts were lost, for example across a `fork`.
    Lost,
    /// A system call failed, or memory ran out. This says nothing about the event.
    System,
    /// Anything else. [`Error::code`] tells more.
    Other,
}

/// One of the return codes of PAPI's C interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ErrorCode(i32);

impl Error {
    pub(super) fn new(code: i32, detail: impl Into<String>) -> Self {
        Self(crate::error::Error::new(code, detail))
    }

    pub(super) fn from_fault(fault: &'static Fault) -> Self {
        Self(fault.into())
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        match self.0.code() {
            PAPI_ENOEVNT | PAPI_ENOTPRESET | PAPI_ENOCNTR => ErrorKind::NoEvent,
            PAPI_ECNFLCT | PAPI_ECOUNT | PAPI_EMULPASS => ErrorKind::Conflict,
            PAPI_EPERM | PAPI_EINVAL_DOM => ErrorKind::Permission,
            PAPI_ECMP | PAPI_ENOCMP | PAPI_ECMP_DISABLED | PAPI_ENOSUPP | PAPI_ENOIMPL
            | PAPI_ECOMBO => ErrorKind::Unsupported,
            PAPI_EISRUN => ErrorKind::Running,
            PAPI_ENOTRUN => ErrorKind::NotRunning,
            PAPI_EINVAL | PAPI_EATTR => ErrorKind::InvalidInput,
            PAPI_ECLOST | PAPI_ENOEVST => ErrorKind::Lost,
            PAPI_ESYS | PAPI_ENOMEM => ErrorKind::System,
            _ => ErrorKind::Other,
        }
    }

    /// What the C interface returns for this failure.
    pub fn code(&self) -> ErrorCode {
        ErrorCode(self.0.code())
    }
}

impl ErrorCode {
    /// Every code, from `PAPI_OK` downwards.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..ERRORS.len() as i32).map(|index| Self(-index))
    }

    /// Its value in C, which is negative for a failure.
    pub fn number(self) -> i32 {
        self.0
    }

    /// Its name in C, such as `PAPI_ENOEVNT`.
    pub fn name(self) -> &'static str {
        let entry = ERRORS.get(self.0.unsigned_abs() as usize);
        entry.map_or("", |(name, _)| name)
    }

    /// The fixed text that `PAPI_strerror` gives.
    pub fn text(self) -> &'static str {
        let text = messages::text(self.0).and_then(|text| text.to_str().ok());
        text.unwrap_or_default()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `main` and `unwrap` print this form, so it too holds the sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.code().name())
    }
}

impl std::error::Error for Error {}
