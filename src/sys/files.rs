//! Reading and writing `/proc` and `/sys` in a signal handler: no lock, no allocation, and `errno` is kept.
//!
//! A file is open only during a call, so a fork, a closed descriptor or a replaced device cannot leave a stale one.

use std::ffi::{CStr, c_int};
use std::ops::ControlFlow;

use super::perf::Errno;

/// Longer than any line that holds a counter.
const LONGEST_LINE: usize = 1024;

/// What reading a file added to the process's own I/O statistics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub bytes: u64,
    pub calls: u64,
}

struct File(c_int);

/// Makes a raw system call, which unlike the C library's is no cancellation point.
///
/// # Safety
/// The arguments must suit the call.
unsafe fn call(number: libc::c_long, [a, b, c]: [usize; 3]) -> Result<usize, Errno> {
    loop {
        // SAFETY: the caller promises that the arguments are valid for this system call.
        let outcome = unsafe { super::arch::syscall3(number, a, b, c) };
        match usize::try_from(outcome).map_err(|_| outcome.wrapping_neg() as Errno) {
            Err(libc::EINTR) if number != libc::SYS_close => {}
            done => return done,
        }
    }
}

impl File {
    fn open(path: &CStr, flags: c_int) -> Result<Self, Errno> {
        let (path, flags) = (path.as_ptr() as usize, (flags | libc::O_CLOEXEC) as usize);
        // SAFETY: `path` is terminated, and without O_CREAT there is no fourth argument.
        let fd = unsafe { call(libc::SYS_openat, [libc::AT_FDCWD as usize, path, flags]) }?;
        Ok(Self(fd as c_int))
    }

    fn read(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        let arguments = [self.0 as usize, buffer.as_mut_ptr() as usize, buffer.len()];
        // SAFETY: `buffer` has the stated length.
        unsafe { call(libc::SYS_read, arguments) }
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        let _ = unsafe { call(libc::SYS_close, [self.0 as usize, 0, 0]) };
    }
}

/// Passes each line to `visit` until that breaks. Overlong lines are left out.
pub fn read_lines(
    path: &CStr,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<Traffic, Errno> {
    let file = File::open(path, libc::O_RDONLY)?;
    let mut traffic = Traffic::default();
    let mut buffer = [0; LONGEST_LINE];
    let (mut filled, mut is_overlong) = (0, false);
    loop {
        let added = file.read(&mut buffer[filled..])?;
        traffic.bytes += added as u64;
        traffic.calls += 1;
        let mut rest = &buffer[..filled + added];
        if added == 0 {
            if !rest.is_empty() && !is_overlong {
                let _ = visit(rest);
            }
            return Ok(traffic);
        }
        while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
            if !std::mem::take(&mut is_overlong) && visit(&rest[..end]).is_break() {
                return Ok(traffic);
            }
            rest = &rest[end + 1..];
        }
        let (end, left) = (filled + added, rest.len());
        is_overlong |= left == LONGEST_LINE;
        filled = left % LONGEST_LINE;
        buffer.copy_within(end - filled..end, 0);
    }
}

/// The number in a one-line file.
pub fn number_in_file(path: &CStr) -> Option<u32> {
    let mut text = [0; 32];
    let length = File::open(path, libc::O_RDONLY)
        .ok()?
        .read(&mut text)
        .ok()?;
    std::str::from_utf8(&text[..length])
        .ok()?
        .trim()
        .parse()
        .ok()
}

/// Passes each number in a file to `visit`.
pub fn for_each_number(path: &CStr, visit: &mut dyn FnMut(u32)) -> Result<(), Errno> {
    let file = File::open(path, libc::O_RDONLY)?;
    let (mut buffer, mut number) = ([0; 128], None);
    while let length @ 1.. = file.read(&mut buffer)? {
        for &byte in &buffer[..length] {
            match char::from(byte).to_digit(10) {
                Some(digit) => {
                    number = Some(number.unwrap_or(0u32).wrapping_mul(10).wrapping_add(digit))
                }
                None => number.take().into_iter().for_each(&mut *visit),
            }
        }
    }
    number.into_iter().for_each(visit);
    Ok(())
}

/// Passes each name in a directory that is a number to `visit`.
pub fn for_each_numbered_entry(path: &CStr, visit: &mut dyn FnMut(u32)) -> Result<(), Errno> {
    // The offsets of `d_reclen` and `d_name` in a `linux_dirent64`.
    const LENGTH: usize = 16;
    const NAME: usize = 19;
    let directory = File::open(path, libc::O_RDONLY | libc::O_DIRECTORY)?;
    let mut buffer = [0u8; 512];
    loop {
        let arguments = [
            directory.0 as usize,
            buffer.as_mut_ptr() as usize,
            buffer.len(),
        ];
        // SAFETY: `buffer` has the stated length.
        let mut entries = &buffer[..unsafe { call(libc::SYS_getdents64, arguments) }?];
        if entries.is_empty() {
            return Ok(());
        }
        while let Some(&[low, high]) = entries.get(LENGTH..LENGTH + 2) {
            let (entry, rest) = entries.split_at(u16::from_ne_bytes([low, high]).into());
            let name = CStr::from_bytes_until_nul(&entry[NAME..]).ok();
            name.and_then(|name| name.to_str().ok()?.parse().ok())
                .into_iter()
                .for_each(&mut *visit);
            entries = rest;
        }
    }
}

/// Replaces the contents of an existing file with a number.
pub fn write_number(path: &CStr, number: u64) -> Result<(), Errno> {
    use std::io::Write;
    let mut text = std::io::Cursor::new([0; 24]);
    let _ = writeln!(text, "{number}");
    let file = File::open(path, libc::O_WRONLY | libc::O_TRUNC)?;
    let (start, length) = (text.get_ref().as_ptr() as usize, text.position() as usize);
    // SAFETY: that many bytes of `text` were written.
    let written = unsafe { call(libc::SYS_write, [file.0 as usize, start, length]) }?;
    (written == length).then_some(()).ok_or(libc::EIO)
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;

    use super::*;

    #[test]
    fn lines_arrive_whole_wherever_the_buffer_ends() {
        let mut random = fastrand::Rng::with_seed(8);
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = CString::new(file.path().to_str().unwrap()).unwrap();
        for _ in 0..200 {
            let mut line = |_| {
                let length = [40, LONGEST_LINE + 2, 3 * LONGEST_LINE][random.usize(..3)];
                let length = length - random.usize(..40);
                std::iter::repeat_with(|| random.alphanumeric())
                    .take(length)
                    .collect()
            };
            let mut lines: Vec<String> = (0..12).map(&mut line).collect();
            let text = lines.join("\n") + if random.bool() { "\n" } else { "" };
            std::fs::write(&file, &text).unwrap();
            let mut seen = Vec::new();
            let traffic = read_lines(&path, |line| {
                seen.push(String::from_utf8_lossy(line).into_owned());
                ControlFlow::Continue(())
            });
            lines.retain(|line| line.len() < LONGEST_LINE);
            assert_eq!(seen, lines);
            assert_eq!(traffic.unwrap().bytes, text.len() as u64);
        }
    }
}
