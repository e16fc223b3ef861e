//! From the caller's pointers to checked types. Each `unsafe` function needs a pointer that is NULL or valid for what it returns.

use std::borrow::Cow;
use std::ffi::{c_char, c_int};
use std::slice;

use crate::abi::PAPI_EINVAL;
use crate::error::{Fault, Hot};

pub static NULL_POINTER: Fault = Fault::new(PAPI_EINVAL, c"A pointer argument is NULL.");
static BAD_LENGTH: Fault = Fault::new(PAPI_EINVAL, c"An array's length must be at least 1.");
static TOO_LONG: Fault = Fault::new(
    PAPI_EINVAL,
    c"A name or path is longer than this call accepts.",
);

/// A place that the call reads or writes.
#[inline(always)]
pub unsafe fn place<'a, T>(pointer: *mut T) -> Hot<&'a mut T> {
    // SAFETY: the caller promises that a pointer other than NULL is aligned and valid for a `T`.
    unsafe { pointer.as_mut() }.ok_or(&NULL_POINTER)
}

/// An array of a length that the caller gives.
#[inline]
pub unsafe fn array<'a, T>(pointer: *mut T, length: c_int) -> Hot<&'a mut [T]> {
    if pointer.is_null() {
        return Err(&NULL_POINTER);
    }
    if length < 1 {
        return Err(&BAD_LENGTH);
    }
    // SAFETY: the pointer is not NULL, and the caller promises `length` elements.
    Ok(unsafe { slice::from_raw_parts_mut(pointer, length as usize) })
}

/// The bytes of a C string that is shorter than `limit`. A longer one is refused without being read to its end.
#[inline]
pub unsafe fn bytes<'a>(pointer: *const c_char, limit: usize) -> Hot<&'a [u8]> {
    if pointer.is_null() {
        return Err(&NULL_POINTER);
    }
    // SAFETY: the pointer is not NULL, and `strnlen` stops at the string's end or at `limit`, so those bytes exist.
    let bytes = unsafe { slice::from_raw_parts(pointer.cast(), libc::strnlen(pointer, limit)) };
    if bytes.len() == limit {
        return Err(&TOO_LONG);
    }
    Ok(bytes)
}

/// The name of an event or a component: at most 1023 bytes.
pub unsafe fn name<'a>(pointer: *const c_char) -> Hot<Cow<'a, str>> {
    // SAFETY: the caller promises NULL or a C string, as `bytes` needs.
    unsafe { bytes(pointer, crate::abi::PAPI_HUGE_STR_LEN) }.map(String::from_utf8_lossy)
}

/// Fills a C array with as much of `text` as fits before a NUL, and zeroes the rest.
pub fn fill(array: &mut [c_char], text: &str) {
    let mut length = text.len().min(array.len().saturating_sub(1));
    while !text.is_char_boundary(length) {
        length -= 1;
    }
    let bytes = text.bytes().take(length).chain(std::iter::repeat(0));
    for (place, byte) in array.iter_mut().zip(bytes) {
        *place = byte as c_char;
    }
}
