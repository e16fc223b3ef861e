//! A library's variables and functions, and memory that the caller frees.

use std::ffi::{c_int, c_longlong, c_void};
use std::ptr::{self, NonNull};

use crate::status::{NO_MEMORY, Result, invalid};
use crate::value::{Type, Value};

pub type Callback = unsafe extern "C" fn(*mut c_void) -> c_longlong;
pub type Compare = unsafe extern "C" fn(*const c_void, *const c_void) -> c_int;

/// Where a library keeps a value, or how it computes one.
pub struct Probe {
    kind: Type,
    /// The variable, or the callback's argument.
    pointer: *mut c_void,
    callback: Option<Callback>,
}

// SAFETY: the interface lets a tool read a registered counter from any thread.
unsafe impl Send for Probe {}

impl Probe {
    /// # Safety
    /// `pointer` is a variable of that type, or what `callback` takes, until the counter is removed.
    pub unsafe fn new(
        kind: Type,
        pointer: *mut c_void,
        callback: Option<Callback>,
    ) -> Result<Self> {
        if pointer.is_null() && callback.is_none() {
            return Err(invalid("the variable or the callback is NULL"));
        }
        Ok(Self {
            kind,
            pointer,
            callback,
        })
    }

    pub fn is_variable(&self) -> bool {
        self.callback.is_none()
    }

    pub fn read(&self) -> Value {
        // SAFETY: `new` was promised a variable of this size, or an argument for the callback.
        self.kind.value_of(unsafe {
            match (self.callback, self.kind) {
                (Some(callback), _) => callback(self.pointer),
                (None, Type::LongLong | Type::Double) => self.pointer.cast::<i64>().read_volatile(),
                (None, Type::Int | Type::Float) => {
                    self.pointer.cast::<i32>().read_volatile().into()
                }
            }
        })
    }

    /// `bits` is as [`Value::bits`] gives it.
    pub fn write(&self, bits: i64) -> Result {
        if !self.is_variable() {
            return Err(invalid("a callback cannot be written"));
        }
        // SAFETY: `new` was promised a variable of this type.
        unsafe {
            match self.kind {
                Type::LongLong | Type::Double => self.pointer.cast::<i64>().write_volatile(bits),
                Type::Int => self.pointer.cast::<i32>().write_volatile(bits as i32),
                Type::Float => {
                    (self.pointer.cast::<f32>()).write_volatile(f64::from_bits(bits as u64) as f32)
                }
            }
        }
        Ok(())
    }
}

/// A library's order of elements of one size.
#[derive(Clone, Copy)]
pub struct Order {
    size: usize,
    compare: Compare,
}

impl Order {
    /// # Safety
    /// `compare` takes two elements of `size` bytes, which is not 0, until the recorder is removed.
    pub unsafe fn new(size: usize, compare: Compare) -> Self {
        Self { size, compare }
    }

    pub fn sort(self, elements: &mut [u8]) {
        let (start, count) = (elements.as_mut_ptr().cast(), elements.len() / self.size);
        // SAFETY: the slice has that many whole elements, and `new` was promised a function for them.
        unsafe { libc::qsort(start, count, self.size, Some(self.compare)) };
    }
}

/// A copy that the caller of `PAPI_read` frees.
pub fn malloc_copy(bytes: &[u8]) -> Result<*mut c_void> {
    // SAFETY: the new block has room for the bytes.
    unsafe {
        let copy = NonNull::new(libc::malloc(bytes.len().max(1))).ok_or(NO_MEMORY)?;
        ptr::copy_nonoverlapping(bytes.as_ptr(), copy.as_ptr().cast(), bytes.len());
        Ok(copy.as_ptr())
    }
}

/// `cset_list_object_t`.
#[repr(C)]
struct Node {
    count: u32,
    type_id: u32,
    size: usize,
    element: *mut c_void,
    next: *mut Node,
}

/// A list that the caller of `PAPI_read` frees, node by node. It frees itself until it is handed over.
pub struct List(*mut Node);

impl List {
    pub fn new() -> Self {
        Self(ptr::null_mut())
    }

    pub fn push_front(&mut self, count: u32, type_id: u32, element: &[u8]) -> Result {
        // SAFETY: the block has the size of a node, and zeroes are a valid one.
        let node = unsafe { libc::calloc(1, size_of::<Node>()).cast::<Node>().as_mut() };
        let node = node.ok_or(NO_MEMORY)?;
        (node.count, node.type_id, node.size, node.next) = (count, type_id, element.len(), self.0);
        let copy = malloc_copy(element).map(|copy| node.element = copy);
        self.0 = node;
        copy
    }

    pub fn hand_over(mut self) -> *mut c_void {
        std::mem::replace(&mut self.0, ptr::null_mut()).cast()
    }
}

impl Drop for List {
    fn drop(&mut self) {
        while !self.0.is_null() {
            // SAFETY: `push_front` allocated the node and its element, and nobody else has them.
            unsafe {
                let node = self.0.read();
                libc::free(node.element);
                libc::free(std::mem::replace(&mut self.0, node.next).cast());
            }
        }
    }
}
