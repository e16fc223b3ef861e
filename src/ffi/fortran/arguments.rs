//! How Fortran passes arguments. `bindings/fortran/generate.rs` has the Fortran declaration of each type named here.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_float, c_int, c_longlong, c_ulong};
use std::slice;

use crate::abi::{PAPI_2MAX_STR_LEN, PAPI_EINVAL};

/// An integer that is only read. It may be a constant in read-only memory.
pub type Int = c_int;
pub type Long = c_longlong;
/// Variables are cells, because programs pass the same one for all the results that they ignore.
pub type IntVariable = &'static Cell<c_int>;
pub type LongVariable = &'static Cell<c_longlong>;
pub type RealVariable = &'static Cell<c_float>;
/// Arrays go to the C entry points as they are.
pub type Codes = *mut c_int;
pub type CodesVariable = *mut c_int;
pub type Counts = *mut c_longlong;
pub type CountsVariable = *mut c_longlong;
pub type IdFunction = Option<extern "C" fn() -> c_ulong>;

/// A string that is only read. Its length is a separate argument.
#[repr(transparent)]
pub struct Text(*const u8);

/// A string that receives a result.
#[repr(transparent)]
pub struct TextVariable(*mut u8);

pub trait Argument: Sized {
    type Raw;

    /// Gives `None` for NULL. A reference in the result lasts only for the call.
    unsafe fn receive(raw: Self::Raw) -> Option<Self>;
}

impl Argument for Int {
    type Raw = *const c_int;

    unsafe fn receive(raw: Self::Raw) -> Option<Self> {
        // SAFETY: Fortran passes the address of an integer, which lasts for the call.
        unsafe { raw.as_ref() }.copied()
    }
}

impl<T> Argument for &'static Cell<T> {
    type Raw = *mut T;

    unsafe fn receive(raw: Self::Raw) -> Option<Self> {
        // SAFETY: Fortran passes the address of a variable of this type, and a cell has the layout of its contents.
        unsafe { raw.cast::<Cell<T>>().as_ref() }
    }
}

macro_rules! received_as_they_are {
    ($($kind:ty),*) => {$(
        impl Argument for $kind {
            type Raw = Self;

            unsafe fn receive(raw: Self) -> Option<Self> {
                Some(raw)
            }
        }
    )*};
}
received_as_they_are!(Codes, Counts, IdFunction, Text, TextVariable);

/// Stores a routine's result, or `PAPI_EINVAL` if it has none. Gives `None` if any argument was NULL.
#[inline]
pub unsafe fn deliver<T: From<c_int>>(outcome: Option<T>, result: *mut T) -> Option<()> {
    if result.is_null() {
        return None;
    }
    let complete = outcome.is_some();
    // SAFETY: `result` is not NULL, and is the address of the routine's last variable.
    unsafe { result.write_unaligned(outcome.unwrap_or(T::from(PAPI_EINVAL))) };
    complete.then_some(())
}

impl Text {
    /// Calls a C function with the string, less its trailing blanks. A NUL ends it, for programs that append one.
    pub unsafe fn pass<T>(self, length: c_int, to: unsafe extern "C" fn(*const c_char) -> T) -> T {
        // SAFETY: `length` is the one that the compiler passed for this string, and `with` gives `to` a C string.
        unsafe { self.with(length, |text| to(text)) }
    }

    /// Like `pass`, for a call with more arguments.
    pub unsafe fn with<T>(self, length: c_int, call: impl FnOnce(*const c_char) -> T) -> T {
        if self.0.is_null() || length < 1 {
            return call(c"".as_ptr());
        }
        // SAFETY: the string is not NULL and has `length` bytes, which `strnlen` does not pass.
        let padded =
            unsafe { slice::from_raw_parts(self.0, libc::strnlen(self.0.cast(), length as usize)) };
        let last = padded.iter().rposition(|&byte| byte != b' ');
        let text = &padded[..last.map_or(0, |last| last + 1)];
        // A region's name is passed inside a measurement, so the usual ones stay off the heap.
        if text.len() < PAPI_2MAX_STR_LEN {
            let mut copy = [0; PAPI_2MAX_STR_LEN];
            copy[..text.len()].copy_from_slice(text);
            call(copy.as_ptr().cast())
        } else {
            call([text, b"\0"].concat().as_ptr().cast())
        }
    }
}

impl TextVariable {
    /// Assigns as Fortran does: the text is cut or padded with blanks to the variable's length.
    pub unsafe fn assign(self, length: c_int, text: &[u8]) {
        if self.0.is_null() || length < 1 {
            return;
        }
        // SAFETY: the variable is not NULL, and has the `length` bytes that the compiler stated.
        let variable = unsafe { slice::from_raw_parts_mut(self.0, length as usize) };
        let (used, padding) = variable.split_at_mut(text.len().min(variable.len()));
        used.copy_from_slice(&text[..used.len()]);
        padding.fill(b' ');
    }

    /// Assigns one of the library's own C strings.
    pub unsafe fn assign_c(self, length: c_int, text: *const c_char) {
        // SAFETY: `length` is that of this variable, and the library terminates its strings.
        unsafe { self.assign(length, CStr::from_ptr(text).to_bytes()) }
    }
}
