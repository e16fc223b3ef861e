//! Where in a program an event happened.

use std::path::Path;
use std::sync::Arc;

/// The place of some machine code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// In a program or a library.
    File {
        /// The file's path when it was mapped.
        path: Arc<Path>,
        /// From the start of the file.
        offset: u64,
    },
    /// In memory that no file backs: the output of a JIT, or the kernel's vDSO.
    Anonymous,
    /// In the kernel.
    Kernel,
}
