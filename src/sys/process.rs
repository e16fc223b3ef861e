//! The process's permissions, limits and units of time. None of this is safe in a signal handler.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Whether this process may make a file in `folder`.
pub fn check_writable_folder(folder: &Path) -> io::Result<()> {
    let path = CString::new(folder.join(".").as_os_str().as_bytes())?;
    // SAFETY: the path is a C string.
    match unsafe {
        libc::faccessat(
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::W_OK | libc::X_OK,
            libc::AT_EACCESS,
        )
    } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Runs `action` with as many descriptors as the hard limit allows.
pub fn with_most_descriptors<T>(action: impl FnOnce() -> T) -> T {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: each call gets a valid `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) != 0 {
            return action();
        }
        libc::setrlimit(
            libc::RLIMIT_NOFILE,
            &libc::rlimit {
                rlim_cur: limit.rlim_max,
                ..limit
            },
        );
        let outcome = action();
        libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        outcome
    }
}

/// Whether the main thread has called `pthread_exit`, and the caller is the only other one.
pub fn is_last_thread() -> bool {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    status.contains("\nState:\tZ") && status.contains("\nThreads:\t2\n")
}

/// The unit of the times in `/proc/PID/stat`.
pub fn tick_nsec() -> u64 {
    // SAFETY: the call takes no pointer.
    1_000_000_000 / unsafe { libc::sysconf(libc::_SC_CLK_TCK) }.max(1) as u64
}

/// The local time, as in `20240131-235959`.
pub fn local_time_stamp() -> String {
    let mut text = [0u8; 32];
    // SAFETY: zero is a valid `tm`, and each call gets places of the size that it expects.
    let length = unsafe {
        let mut parts = std::mem::zeroed();
        libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut parts);
        libc::strftime(
            text.as_mut_ptr().cast(),
            text.len(),
            c"%Y%m%d-%H%M%S".as_ptr(),
            &parts,
        )
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
