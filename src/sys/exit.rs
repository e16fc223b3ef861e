//! The C library's exit handlers, and the standard output that a report shares with the program.

use std::io::{self, Write};

use super::mask::without_write_signals;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

/// Returns whether the handler was registered. One that is registered during `exit` still runs.
pub fn at_exit(handler: extern "C" fn()) -> bool {
    // SAFETY: the library is never unloaded, so the handler stays mapped.
    unsafe { libc::atexit(handler) == 0 }
}

/// C's `stdout`, so that our text keeps its place among the program's.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the bytes are readable, and the C library owns the stream.
        Ok(unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) })
    }

    fn flush(&mut self) -> io::Result<()> {
        // SAFETY: the C library owns the stream.
        unsafe { libc::fflush(stdout) };
        Ok(())
    }
}

/// Flushes too: left in the buffer, our text could meet a closed pipe later, and end the program.
pub fn print(bytes: &[u8]) {
    let _ = without_write_signals(|| Stdout.write_all(bytes).and_then(|()| Stdout.flush()));
}
