//! A stand-in for a kernel with other PMUs, for the tests of the calling thread.
//!
//! Each counter is really a dummy software event, so descriptors and groups behave, and the test decides which opens
//! fail and what reads give.

use std::cell::RefCell;
use std::ffi::c_int;
use std::io;
use std::mem::MaybeUninit;

use perf_event_open_sys::bindings::{PERF_COUNT_SW_DUMMY, PERF_TYPE_SOFTWARE};

use super::{Attributes, Errno, Place};

#[derive(Clone)]
pub struct Opened {
    pub attributes: Attributes,
    pub place: Place,
    /// The position of its leader among the opens.
    pub leader: Option<usize>,
    /// The size of the group that it leads.
    pub members: usize,
    fd: c_int,
}

type Refusal = Box<dyn Fn(&Opened, &[Opened]) -> Option<Errno>>;
type Reading = Box<dyn Fn(&Opened, &[u64]) -> Result<Vec<u64>, Errno>>;

#[derive(Default)]
struct Kernel {
    opened: Vec<Opened>,
    refusal: Option<Refusal>,
    reading: Option<Reading>,
}

thread_local! {
    static KERNEL: RefCell<Option<Kernel>> = const { RefCell::new(None) };
}

fn with<R>(action: impl FnOnce(&mut Kernel) -> R) -> Option<R> {
    KERNEL.with_borrow_mut(|kernel| kernel.as_mut().map(action))
}

pub fn install() {
    KERNEL.set(Some(Kernel::default()));
}

/// `refusal` sees a request and the earlier opens.
pub fn refuse(refusal: impl Fn(&Opened, &[Opened]) -> Option<Errno> + 'static) {
    with(|kernel| kernel.refusal = Some(Box::new(refusal)));
}

/// `reading` sees the leader and what the dummy group gave.
pub fn answer_reads(reading: impl Fn(&Opened, &[u64]) -> Result<Vec<u64>, Errno> + 'static) {
    with(|kernel| kernel.reading = Some(Box::new(reading)));
}

pub fn opened() -> Vec<Opened> {
    with(|kernel| kernel.opened.clone()).unwrap_or_default()
}

pub(super) fn intercept(
    attributes: &Attributes,
    place: Place,
    leader: Option<c_int>,
) -> io::Result<(Attributes, Place)> {
    let substitute = with(|kernel| {
        let leader = kernel
            .opened
            .iter()
            .rposition(|open| Some(open.fd) == leader);
        let request = Opened {
            attributes: *attributes,
            place,
            leader,
            members: 1,
            fd: -1,
        };
        if let Some(errno) = kernel
            .refusal
            .as_ref()
            .and_then(|refusal| refusal(&request, &kernel.opened))
        {
            return Err(io::Error::from_raw_os_error(errno));
        }
        kernel.opened.push(request);
        leader.inspect(|&leader| kernel.opened[leader].members += 1);
        let mut dummy = Attributes {
            type_: PERF_TYPE_SOFTWARE,
            config: PERF_COUNT_SW_DUMMY.into(),
            read_format: attributes.read_format,
            ..Attributes::default()
        };
        dummy.set_exclude_kernel(1);
        Ok((dummy, Place { task: 0, cpu: -1 }))
    });
    substitute.unwrap_or(Ok((*attributes, place)))
}

pub(super) fn opened_as(fd: c_int) {
    with(|kernel| kernel.opened.last_mut().map(|open| open.fd = fd));
}

pub(super) fn rewrite_read(
    fd: c_int,
    buffer: &mut [MaybeUninit<u64>],
    bytes: usize,
) -> Result<usize, Errno> {
    let answer = with(|kernel| {
        // SAFETY: the kernel wrote that many bytes.
        let real = unsafe { std::slice::from_raw_parts(buffer.as_ptr().cast(), bytes / 8) };
        let leader = kernel.opened.iter().rfind(|open| open.fd == fd)?;
        Some(kernel.reading.as_ref()?(leader, real))
    });
    let Some(words) = answer.flatten().transpose()? else {
        return Ok(bytes);
    };
    for (place, &word) in buffer.iter_mut().zip(&words) {
        place.write(word);
    }
    Ok(words.len().min(buffer.len()) * 8)
}
