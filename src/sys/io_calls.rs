//! Watching the C library's I/O calls.
//!
//! A replacement may run in a signal handler, and its thread may be cancelled inside it. So it takes no lock,
//! allocates nothing, and holds nothing that has a destructor.

use std::ffi::{CStr, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::host::clock_nsec;
use super::imports::{self, Redirection};
use super::perf::Errno;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Read,
    Write,
    Receive,
    Open,
    Close,
    Select,
    Seek,
}

/// A call that has returned.
pub struct Call {
    pub operation: Operation,
    /// The bytes that it asked for, or the size of a seek's offset.
    pub size: u64,
    /// The bytes that it moved.
    pub outcome: Result<u64, Errno>,
    pub nanoseconds: u64,
    /// These two are false unless [`Interest`] asked for them.
    pub is_on_socket: bool,
    pub would_block: bool,
}

/// What costs another system call to find out.
#[derive(Clone, Copy)]
pub struct Interest {
    pub sockets: bool,
    pub blocking: bool,
}

/// Both functions run on the calling thread, perhaps in a signal handler.
pub trait Observer {
    /// `None` if this thread is not watched.
    fn interest() -> Option<Interest>;
    fn record(call: &Call);
}

/// Where a function's arguments are.
#[derive(Clone, Copy)]
enum Shape {
    /// A descriptor, a buffer and a size.
    Buffer,
    /// A descriptor, an array of `iovec` and its length.
    Vector,
    /// A descriptor and a `msghdr`.
    Message,
    /// The place of an element's size. Their number and the stream follow.
    Stream(usize),
    /// A descriptor and an offset.
    Offset,
    /// None is of interest, and the result is an `int`.
    Other,
}

use Operation::*;
use Shape::*;

/// Every argument of these functions is an integer or a pointer, and so is passed in one of six registers. The type is
/// variadic as `open` is, which suits the others too.
type Original = unsafe extern "C-unwind" fn(usize, ...) -> isize;
type Arguments = [usize; 6];

macro_rules! functions {
    ($($operation:ident, $shape:expr => $($name:literal)+;)*) => {
        fn redirections<O: Observer>() -> Vec<Redirection> {
            vec![$($({
                static ORIGINAL: AtomicUsize = AtomicUsize::new(0);
                unsafe extern "C-unwind" fn replacement<O: Observer>(
                    a: usize, b: usize, c: usize, d: usize, e: usize, f: usize,
                ) -> isize {
                    // SAFETY: the caller meant these arguments for that function, whose address has been stored.
                    unsafe { pass_on::<O>(&ORIGINAL, $operation, $shape, [a, b, c, d, e, f]) }
                }
                let name: &CStr = $name;
                Redirection { name, replacement: replacement::<O> as *const () as usize, original: &ORIGINAL }
            },)+)*]
        }
    };
}

// With _FORTIFY_SOURCE or 64-bit offsets, a program's calls have other names.
functions! {
    Read, Buffer => c"read" c"__read_chk" c"pread" c"pread64" c"__pread_chk" c"__pread64_chk";
    Read, Vector => c"readv" c"preadv" c"preadv64" c"preadv2" c"preadv64v2";
    Read, Stream(1) => c"fread" c"fread_unlocked";
    Read, Stream(2) => c"__fread_chk" c"__fread_unlocked_chk";
    Write, Buffer => c"write" c"pwrite" c"pwrite64";
    Write, Vector => c"writev" c"pwritev" c"pwritev64" c"pwritev2" c"pwritev64v2";
    Write, Stream(1) => c"fwrite" c"fwrite_unlocked";
    Receive, Buffer => c"recv" c"__recv_chk" c"recvfrom" c"__recvfrom_chk";
    Receive, Message => c"recvmsg";
    Open, Other => c"open" c"open64" c"__open_2" c"__open64_2" c"creat" c"creat64";
    Open, Other => c"openat" c"openat64" c"__openat_2" c"__openat64_2";
    Close, Other => c"close";
    Select, Other => c"select" c"pselect";
    Seek, Offset => c"lseek" c"lseek64";
}

fn is_socket(descriptor: c_int) -> bool {
    let mut status = MaybeUninit::<libc::stat>::uninit();
    // SAFETY: `fstat` fills in the structure if it succeeds.
    unsafe {
        libc::fstat(descriptor, status.as_mut_ptr()) == 0
            && status.assume_init_ref().st_mode & libc::S_IFMT == libc::S_IFSOCK
    }
}

fn would_block(fd: c_int, operation: Operation) -> bool {
    let events = if operation == Write {
        libc::POLLOUT
    } else {
        libc::POLLIN
    };
    let (mut request, no_wait) = (
        libc::pollfd {
            fd,
            events,
            revents: 0,
        },
        [0i64; 2],
    );
    // SAFETY: there is one request, a zero `timespec` and no signal mask. Unlike `poll`, this is no cancellation point.
    fd >= 0
        && unsafe {
            libc::syscall(
                libc::SYS_ppoll,
                &raw mut request,
                1usize,
                &raw const no_wait,
                0usize,
                0usize,
            )
        } == 0
}

/// # Safety
/// The kernel has just accepted this array.
unsafe fn total_length(vectors: *const libc::iovec, count: usize) -> u64 {
    // SAFETY: the array has that many elements.
    (0..count)
        .map(|index| unsafe { (*vectors.add(index)).iov_len } as u64)
        .sum()
}

/// The size and the outcome of a [`Call`].
///
/// # Safety
/// A function of that shape has just given this result for these arguments.
unsafe fn measure(
    shape: Shape,
    arguments: Arguments,
    result: isize,
    errno: Errno,
) -> (u64, Result<u64, Errno>) {
    let outcome = u64::try_from(result).or(Err(errno));
    // SAFETY: the call succeeded with these pointers, or was given this stream.
    unsafe {
        match shape {
            Buffer => (arguments[2] as u64, outcome),
            Vector | Message if result < 0 => (0, outcome),
            Vector => (
                total_length(arguments[1] as _, arguments[2] as c_int as usize),
                outcome,
            ),
            Message => {
                let message = &*(arguments[1] as *const libc::msghdr);
                (total_length(message.msg_iov, message.msg_iovlen), outcome)
            }
            Stream(first) => {
                let [size, count, stream] = [0, 1, 2].map(|offset| arguments[first + offset]);
                let asked = size.wrapping_mul(count) as u64;
                let has_failed = result == 0 && asked > 0 && libc::feof(stream as _) == 0;
                (
                    asked,
                    if has_failed {
                        Err(errno)
                    } else {
                        Ok(size.wrapping_mul(result as usize) as u64)
                    },
                )
            }
            Offset => ((arguments[1] as i64).unsigned_abs(), outcome.map(|_| 0)),
            Other => (
                0,
                if result as c_int >= 0 {
                    Ok(0)
                } else {
                    Err(errno)
                },
            ),
        }
    }
}

/// # Safety
/// `original` holds the address of a function of that shape, which takes these arguments.
#[inline]
unsafe fn pass_on<O: Observer>(
    original: &AtomicUsize,
    operation: Operation,
    shape: Shape,
    arguments: Arguments,
) -> isize {
    let [a, b, c, d, e, f] = arguments;
    // SAFETY: the caller vouches for the function and its arguments.
    let call = || unsafe {
        std::mem::transmute::<usize, Original>(original.load(SeqCst))(a, b, c, d, e, f)
    };
    let Some(interest) = O::interest() else {
        return call();
    };
    let has_descriptor = matches!(shape, Buffer | Vector | Message);
    // SAFETY: `errno` is this thread's own. `measure` gets the call's own arguments and result.
    unsafe {
        let errno = libc::__errno_location();
        let earlier = *errno;
        let is_on_socket = has_descriptor && interest.sockets && is_socket(a as c_int);
        let would_block = has_descriptor && interest.blocking && would_block(a as c_int, operation);
        let start = clock_nsec(libc::CLOCK_MONOTONIC);
        *errno = earlier;
        let result = call();
        let code = *errno;
        let nanoseconds = (clock_nsec(libc::CLOCK_MONOTONIC) - start) as u64;
        let (size, outcome) = measure(shape, arguments, result, code);
        O::record(&Call {
            operation,
            size,
            outcome,
            nanoseconds,
            is_on_socket,
            would_block,
        });
        *errno = code;
        result
    }
}

/// Makes the calls of every loaded object known to `O`. The result rises whenever some may have been missed.
pub fn watch<O: Observer>() -> io::Result<u64> {
    // SAFETY: each replacement passes its call on.
    unsafe { imports::redirect(&redirections::<O>()) }
}
