//! Named regions, which the process reports when it exits.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::{Error, Result};
use crate::highlevel::regions;

/// A named part of the program that is being counted. It ends when it is dropped.
///
/// Regions count the events in the variable `PAPI_EVENTS`, and may nest, overlap and recurse. When
/// the process exits, it writes their counts to the folder `papi_hl_output`, for `papi report`.
///
/// ```no_run
/// let solve = papi::Region::begin("solve")?;
/// for _ in 0..3 {
///     let _step = papi::Region::begin("step")?;
///     std::hint::black_box(vec![1_u8; 1 << 20]);
/// }
/// solve.end()?;
/// # Ok::<(), papi::Error>(())
/// ```
///
/// A region ends on the thread that began it:
///
/// ```compile_fail,E0277
/// let region = papi::Region::begin("solve").unwrap();
/// std::thread::spawn(move || region.end());
/// ```
#[derive(Debug)]
#[must_use = "the region ends when this is dropped"]
pub struct Region<'a> {
    name: &'a str,
    not_send: PhantomData<*const ()>,
}

impl<'a> Region<'a> {
    /// The version of the reports' format. It rises only when an older reader would misread them.
    pub const REPORT_FORMAT: u32 = regions::FORMAT;

    /// Begins a region on this thread.
    #[inline]
    pub fn begin(name: &'a str) -> Result<Self> {
        regions::begin(name.as_bytes()).map_err(Error::from_fault)?;
        Ok(Self {
            name,
            not_send: PhantomData,
        })
    }

    /// Adds the counts so far to the report, and goes on counting.
    pub fn record(&self) -> Result<()> {
        regions::read(self.name.as_bytes()).map_err(Error::from_fault)
    }

    /// Ends the region. Unlike a drop, it tells of a failure.
    #[inline]
    pub fn end(self) -> Result<()> {
        regions::end(ManuallyDrop::new(self).name.as_bytes()).map_err(Error::from_fault)
    }
}

impl Drop for Region<'_> {
    #[inline]
    fn drop(&mut self) {
        let _ = regions::end(self.name.as_bytes());
    }
}

/// Runs `work` as a [`Region`].
///
/// ```no_run
/// let sum: u64 = papi::region("sum", || (1..=100).sum())?;
/// assert_eq!(sum, 5050);
/// # Ok::<(), papi::Error>(())
/// ```
pub fn region<T>(name: &str, work: impl FnOnce() -> T) -> Result<T> {
    let region = Region::begin(name)?;
    let output = work();
    region.end().map(|()| output)
}
