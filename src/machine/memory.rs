//! This process's use of memory.

use super::files;
use crate::error::Result;
use crate::sys::root::Root;

/// In KiB. An amount is `None` if the kernel does not state it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    pub peak: Option<u64>,
    pub size: Option<u64>,
    pub resident: Option<u64>,
    pub peak_resident: Option<u64>,
    /// Resident pages of files and of shared memory.
    pub shared: Option<u64>,
    pub text: Option<u64>,
    pub libraries: Option<u64>,
    /// All private writable memory but the main stack.
    pub heap: Option<u64>,
    pub locked: Option<u64>,
    pub stack: Option<u64>,
    pub page_tables: Option<u64>,
}

impl MemoryUse {
    pub fn read(root: &Root) -> Result<Self> {
        // `proc/self` describes no memory once the main thread has exited.
        let status = match root.text("proc/thread-self/status")? {
            Some(status) => status,
            None => files::required(root, "proc/self/status")?,
        };
        let amount = |key| files::kilobytes(&status, key);
        Ok(Self {
            peak: amount("VmPeak"),
            size: amount("VmSize"),
            resident: amount("VmRSS"),
            peak_resident: amount("VmHWM"),
            shared: (amount("RssFile").zip(amount("RssShmem"))).map(|(file, shm)| file + shm),
            text: amount("VmExe"),
            libraries: amount("VmLib"),
            heap: amount("VmData"),
            locked: amount("VmLck"),
            stack: amount("VmStk"),
            page_tables: amount("VmPTE"),
        })
    }
}
