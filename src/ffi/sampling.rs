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
///
/// # Arguments
/// - `threshold`: the count between two samples.
/// - `flags`: 0, or `PAPI_OVERFLOW_FORCE_SW` to look at the count by a timer.
/// - `handler`: runs in a signal handler, with the set, the interrupted address, a bit for each event that overflowed,
///   and the signal's context.
///
/// # Errors
/// - `PAPI_ENOEVNT`: the event is not in the set.
/// - `PAPI_EINVAL`: the threshold is negative, or the handler is NULL.
/// - `PAPI_EISRUN`: the set is running.
/// - `PAPI_ECOUNT`: the event is not among the set's first 64.
///
/// # Example
/// ```c
/// static volatile int calls;
/// static void handler(int set, void *address, long long vector, void *context) { calls++; }
///
/// int main(void)
/// {
///     int set = PAPI_NULL, event;
///     PAPI_library_init(PAPI_VER_CURRENT);
///     PAPI_create_eventset(&set);
///     PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
///     PAPI_add_event(set, event);
///     assert(PAPI_overflow(set, event, 1000000, 0, handler) == PAPI_OK);
///     PAPI_start(set);
///     while (calls < 3)
///         work();
///     return PAPI_stop(set, NULL);
/// }
/// ```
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
///
/// # Arguments
/// - `Eventset`, `overflow_vector`: as the handler of `PAPI_overflow` got them.
/// - `array`: gets the positions.
/// - `number`: the address of the length.
///
/// # Errors
/// - `PAPI_EINVAL`: the vector is 0, or the set is empty.
/// - `PAPI_ENOEVST`: no event set has that handle.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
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
///
/// # Arguments
/// - `prof`: the regions, each with its buckets, their size, its offset and its scale.
/// - `profcnt`: how many there are.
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
///
/// # Arguments
/// - `buf`: the buckets. They must last until profiling is switched off.
/// - `bufsiz`: their size in bytes.
/// - `offset`: the address that the first bucket stands for, such as `text_start` from `PAPI_get_executable_info`.
/// - `scale`: 131072 gives each address a bucket, and 65536 each two.
/// - `threshold`: the count between two samples.
/// - `flags`: `PAPI_PROFIL_BUCKET_16`, which is the default, `PAPI_PROFIL_BUCKET_32` or `PAPI_PROFIL_BUCKET_64`, or-ed
///   with other `PAPI_PROFIL_` bits.
///
/// # Errors
/// - `PAPI_ENOEVNT`: the event is not in the set.
/// - `PAPI_EINVAL`: the threshold is negative, or the flags are not valid.
/// - `PAPI_EISRUN`: the set is running.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// const PAPI_address_map_t *map = &PAPI_get_executable_info()->address_info;
/// unsigned size = (char *)map->text_end - (char *)map->text_start;
/// unsigned short *buckets = calloc(size, 1);
/// int set = PAPI_NULL, event;
/// PAPI_create_eventset(&set);
/// PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
/// PAPI_add_event(set, event);
/// assert(PAPI_profil(buckets, size, map->text_start, 65536, set, event, 100000, 0) == PAPI_OK);
/// PAPI_start(set);
/// work();
/// PAPI_stop(set, NULL);
/// ```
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
