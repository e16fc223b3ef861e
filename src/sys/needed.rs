//! The libraries that the loaded objects were linked against.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

const DT_NULL: i64 = 0;
const DT_NEEDED: i64 = 1;
const DT_STRTAB: i64 = 5;

/// Every `DT_NEEDED` name that begins with `prefix`, without it.
pub fn needed_libraries(prefix: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    // SAFETY: `collect` takes its last argument for a `Vec<String>`, and `names` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut names).cast()) };
    names
        .iter()
        .filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned()))
        .collect()
}

/// Adds one loaded object's `DT_NEEDED` names to the `Vec<String>` at `names`.
unsafe extern "C" fn collect(
    object: *mut libc::dl_phdr_info,
    _: usize,
    names: *mut c_void,
) -> c_int {
    // SAFETY: the loader keeps the object, its headers and its string table mapped during the call.
    // The dynamic section is pairs of words up to DT_NULL, and each DT_NEEDED is the offset of a C string.
    unsafe {
        let (object, names) = (&*object, &mut *names.cast::<Vec<String>>());
        let headers = slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
        for header in headers
            .iter()
            .filter(|header| header.p_type == libc::PT_DYNAMIC)
        {
            let first = (object.dlpi_addr.wrapping_add(header.p_vaddr)) as *const [i64; 2];
            let entries = (0..)
                .map(|index| *first.add(index))
                .take_while(|&[tag, _]| tag != DT_NULL);
            let Some([_, strings]) = entries.clone().find(|&[tag, _]| tag == DT_STRTAB) else {
                continue;
            };
            // glibc relocates the entry in place, unless the section is read-only.
            let strings = strings as u64
                + if (strings as u64) < object.dlpi_addr {
                    object.dlpi_addr
                } else {
                    0
                };
            for [_, offset] in entries.filter(|&[tag, _]| tag == DT_NEEDED) {
                names.push(
                    CStr::from_ptr((strings + offset as u64) as *const _)
                        .to_string_lossy()
                        .into_owned(),
                );
            }
        }
    }
    0
}
