//! Strings that other libraries return.

use std::ffi::{CStr, c_char};

/// A copy of the text, or nothing for NULL.
///
/// # Safety
/// `pointer` is NULL or a C string.
pub unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: it is not NULL, so by this function's contract it is a C string.
    unsafe { CStr::from_ptr(pointer) }
        .to_string_lossy()
        .into_owned()
}
