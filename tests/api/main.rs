//! The Rust interface as another crate sees it, with the kernel's software events.

mod dependent;
mod event_set;
mod listings;
mod region;

use std::process::Command;

/// Gives what a command prints, which must succeed.
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {printed}{errors}");
    printed.into_owned()
}

/// Causes one page fault for each of `pages`.
#[allow(unsafe_code)]
fn touch_pages(pages: u64) {
    // SAFETY: the mapping is new and private, the writes stay inside it, and nothing else sees it.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let (length, access) = (pages as usize * page, libc::PROT_READ | libc::PROT_WRITE);
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let memory = libc::mmap(std::ptr::null_mut(), length, access, kind, -1, 0);
        assert_ne!(memory, libc::MAP_FAILED);
        libc::madvise(memory, length, libc::MADV_NOHUGEPAGE);
        for offset in (0..length).step_by(page) {
            memory.cast::<u8>().add(offset).write_volatile(1);
        }
        libc::munmap(memory, length);
    }
}

/// Asserts that `counted` is `pages` page faults, and the few of the test's own code.
#[track_caller]
fn assert_faults(counted: u64, pages: u64) {
    assert!((pages..pages + 300).contains(&counted), "{counted}");
}
