//! Overflow and profiling.

use std::ffi::{c_int, c_longlong, c_uint, c_void};

use super::guard::{cold, hot};
use super::pointers::{NULL_POINTER, array, place};
use super::sets::inspect;
use crate::abi::{
    PAPI_EINVAL, PAPI_ENOSUPP, PAPI_OVERFLOW_FORCE_SW, PAPI_PROFIL_BUCKET_16,
    PAPI_PROFIL_BUCKET_32, PAPI_PROFIL_BUCKET_64, PAPI_PROFIL_BUCKETS, PAPI_PROFIL_COMPRESS,
    PAPI_PROFIL_DATA_EAR, PAPI_PROFIL_FORCE_SW, PAPI_PROFIL_INST_EAR, PAPI_PROFIL_RANDOM,
    PAPI_PROFIL_WEIGHTED, PAPI_overflow_handler_t, PAPI_sprofil_t, vptr_t,
};
use crate::error::{Error, Fault, Result};
use crate::eventset::{Action, Handler, Overflow, Profile, Region, configure};
use crate::sys::buckets::{Buckets, Width};

static NO_SUCH_OVERFLOW: Fault = Fault::new(
    PAPI_EINVAL,
    c"The overflow vector names no event of this set.",
);

/// A threshold of 0 switches off whatever the event had, and `action` is then not asked for.
fn overflow(
    handle: c_int,
    code: c_int,
    threshold: c_int,
    by_timer: bool,
    action: impl FnOnce() -> Result<Action>,
) -> Result<()> {
    configure(handle, |set| {
        let overflow = match u64::try_from(threshold) {
            Ok(0) => None,
            Ok(threshold) => Some(Overflow::new(action()?, threshold, by_timer)),
            Err(_) => return Err(Error::invalid("The threshold cannot be negative.")),
        };
        set.set_overflow(code, overflow)
    })
}

/// Has `handler` called, on the thread that starts the set, each time the event has counted `threshold` more.
/// A threshold of 0 switches that off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_overflow(
    EventSet: c_int,
    EventCode: c_int,
    threshold: c_int,
    flags: c_int,
    handler: PAPI_overflow_handler_t,
) -> c_int {
    // SAFETY: the two types differ only in `unsafe`, and the program's handler takes any such arguments.
    let handler =
        unsafe { std::mem::transmute::<PAPI_overflow_handler_t, Option<Handler>>(handler) };
    let action = || Ok(Action::Call(handler.ok_or(&NULL_POINTER)?));
    cold(|| {
        overflow(
            EventSet,
            EventCode,
            threshold,
            flags & PAPI_OVERFLOW_FORCE_SW != 0,
            action,
        )
    })
}

/// Gives the positions in the set of the events in a handler's overflow vector. `*number` is the array's length on
/// entry, and the number of positions on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_overflow_event_index(
    Eventset: c_int,
    overflow_vector: c_longlong,
    array: *mut c_int,
    number: *mut c_int,
) -> c_int {
    hot(|| {
        // SAFETY: `number` is NULL or points to the caller's `int`.
        let number = unsafe { place(number) }?;
        // SAFETY: `array` is NULL or has `*number` elements.
        let positions = unsafe { self::array(array, *number) }?;
        let events = inspect(Eventset)?
            .event_count()
            .min(c_longlong::BITS as usize) as c_int;
        if overflow_vector == 0 || events == 0 {
            return Err(&NO_SUCH_OVERFLOW);
        }
        let overflowed = (0..events).filter(|position| overflow_vector >> position & 1 != 0);
        *number = positions
            .iter_mut()
            .zip(overflowed)
            .map(|(place, position)| *place = position)
            .count() as c_int;
        Ok(())
    })
}

fn bucket_width(flags: c_int) -> Result<Width> {
    let modes =
        PAPI_PROFIL_RANDOM | PAPI_PROFIL_WEIGHTED | PAPI_PROFIL_COMPRESS | PAPI_PROFIL_FORCE_SW;
    if flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR) != 0 {
        return Err(Error::new(
            PAPI_ENOSUPP,
            "Only Itanium has event address registers.",
        ));
    }
    match flags & !modes {
        0 | PAPI_PROFIL_BUCKET_16 => Ok(Width::Bits16),
        PAPI_PROFIL_BUCKET_32 => Ok(Width::Bits32),
        PAPI_PROFIL_BUCKET_64 => Ok(Width::Bits64),
        rest if rest & !PAPI_PROFIL_BUCKETS == 0 => {
            Err(Error::invalid("The flags name more than one bucket size."))
        }
        _ => Err(Error::invalid(
            "The flags are not made of PAPI_PROFIL_ bits.",
        )),
    }
}

unsafe fn region(described: &PAPI_sprofil_t, width: Width) -> Result<Region> {
    let (offset, scale) = (described.pr_off.addr(), described.pr_scale);
    let whole_buckets = described.pr_size as usize / width as usize;
    // By the convention of sprofil(3), the catch-all's one bucket may be given as size 1.
    let count =
        whole_buckets.max((Region::is_catch_all(offset, scale) && described.pr_size > 0).into());
    if described.pr_base.is_null() {
        return Err((&NULL_POINTER).into());
    }
    Ok(Region {
        // SAFETY: `pr_base` has `pr_size` bytes, and the program keeps them until it switches profiling off.
        buckets: unsafe { Buckets::new(described.pr_base, count, width) },
        offset,
        scale,
    })
}

/// Like `PAPI_profil`, over several regions. One with offset 0 and scale 2 counts the samples outside the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_sprofil(
    prof: *mut PAPI_sprofil_t,
    profcnt: c_int,
    EventSet: c_int,
    EventCode: c_int,
    threshold: c_int,
    flags: c_int,
) -> c_int {
    let action = || {
        let width = bucket_width(flags)?;
        // SAFETY: `prof` is NULL or has `profcnt` regions, each of which describes a buffer of the program's.
        let regions = unsafe {
            array(prof, profcnt)?
                .iter()
                .map(|described| region(described, width))
        };
        Ok(Action::Profile(Profile::new(
            regions.collect::<Result<_>>()?,
            flags,
        )))
    };
    cold(|| {
        overflow(
            EventSet,
            EventCode,
            threshold,
            flags & PAPI_PROFIL_FORCE_SW != 0,
            action,
        )
    })
}

/// Each time the event has counted `threshold` more, adds one to the bucket of `buf` at index
/// (address - offset) * scale / 131072. A threshold of 0 switches that off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_profil(
    buf: *mut c_void,
    bufsiz: c_uint,
    offset: vptr_t,
    scale: c_uint,
    EventSet: c_int,
    EventCode: c_int,
    threshold: c_int,
    flags: c_int,
) -> c_int {
    let mut region = PAPI_sprofil_t {
        pr_base: buf,
        pr_size: bufsiz,
        pr_off: offset,
        pr_scale: scale,
    };
    // SAFETY: there is one region, and it describes the caller's `buf` of `bufsiz` bytes.
    unsafe { PAPI_sprofil(&mut region, 1, EventSet, EventCode, threshold, flags) }
}
