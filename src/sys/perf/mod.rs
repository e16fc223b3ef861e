//! `perf_event_open` and what its descriptors can do.

mod clones;
mod counter;
#[cfg(test)]
pub mod fake;
mod page;
mod ring;
mod tripwire;

pub use clones::switch_across_clones;
pub use counter::{Counter, Descriptor, Errno, Place, task_has_exited};
pub use page::UserPage;
pub use perf_event_open_sys::bindings::{
    PERF_FORMAT_GROUP, PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING,
    PERF_TYPE_HARDWARE, PERF_TYPE_HW_CACHE, perf_event_attr as Attributes,
};
pub use ring::Ring;
pub use tripwire::Tripwire;

/// The type and config of an event that every kernel has, and that counts nothing.
pub const DUMMY_EVENT: (u32, u64) = (
    perf_event_open_sys::bindings::PERF_TYPE_SOFTWARE,
    perf_event_open_sys::bindings::PERF_COUNT_SW_DUMMY as u64,
);

/// `config1` and `config2`, which share their places with a breakpoint's fields.
pub fn further_configs(attributes: &Attributes) -> [u64; 2] {
    // SAFETY: every member of both unions is a u64.
    unsafe {
        [
            attributes.__bindgen_anon_3.config1,
            attributes.__bindgen_anon_4.config2,
        ]
    }
}

/// Before Linux 4.13, an inherited group cannot be read as a whole, and the mapped page can give wrong counts.
pub fn kernel_is_before_4_13() -> bool {
    static ANSWER: once_cell::race::OnceBool = once_cell::race::OnceBool::new();
    ANSWER.get_or_init(release_is_before_4_13)
}

fn release_is_before_4_13() -> bool {
    // SAFETY: zeroes are a valid `utsname`, which the call fills with C strings.
    let release = unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&mut names);
        std::ffi::CStr::from_ptr(names.release.as_ptr())
            .to_string_lossy()
            .into_owned()
    };
    let numbers = release
        .split(|c: char| !c.is_ascii_digit())
        .map_while(|word| word.parse::<u32>().ok());
    numbers.lt([4, 13])
}
