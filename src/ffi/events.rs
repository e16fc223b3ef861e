//! Events' names, codes and descriptions, and walking through them.

use std::ffi::{c_char, c_int, c_uint};
use std::mem::offset_of;

use super::guard::{cold, question};
use super::pointers::{NULL_POINTER, fill, name, place};
use crate::abi::*;
use crate::components::{self, CPU};
use crate::error::{Error, Fault, Result};
use crate::events::listing::{self, Filter};
use crate::events::{self, Code, Event, EventInfo};
use crate::eventset::check_countable;
use crate::library::{self, version};

static NO_MORE: Fault = Fault::new(PAPI_ENOEVNT, c"There are no more events of that kind.");

/// Before PAPI 7.2, the modifiers for unit masks and their combinations had these numbers.
const OLD_UMASKS: c_int = 15;
const OLD_UMASK_COMBOS: c_int = 16;

/// Gives the code of an event's name, in any letter case. It works before the library is initialised.
///
/// # Arguments
/// - `name`: a preset, a native event with any qualifiers, or a user-defined event.
/// - `code`: gets the code. That of a native event holds only in this process.
///
/// # Errors
/// - `PAPI_ENOEVNT`: there is no such event.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// int code;
/// PAPI_event_name_to_code("papi_tot_ins", &code);
/// assert(code == PAPI_TOT_INS);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_event_name_to_code(name: *const c_char, code: *mut c_int) -> c_int {
    question(|| {
        // SAFETY: `name` is NULL or a C string, and `code` is NULL or points to an `int`.
        let (name, code) = unsafe { (self::name(name)?, place(code)?) };
        if library::require_initialised().is_err() {
            events::user::load_from_environment();
        }
        *code = events::code_of(&name)?;
        Ok(())
    })
}

/// Copies an event's name into `out`, which has `PAPI_MAX_STR_LEN` bytes. A longer name is cut.
///
/// # Arguments
/// - `out`: gets the name.
///
/// # Errors
/// - `PAPI_ENOEVNT`: no event has that code.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_event_code_to_name(EventCode: c_int, out: *mut c_char) -> c_int {
    question(|| {
        let name = events::name_of(EventCode)?;
        // Programs pass shorter arrays than they should, so nothing is written past the name.
        // SAFETY: `out` is NULL or has room for the name and its NUL, up to `PAPI_MAX_STR_LEN` bytes.
        fill(
            unsafe {
                super::pointers::array(out, (name.len() + 1).min(PAPI_MAX_STR_LEN) as c_int)
            }?,
            &name,
        );
        Ok(())
    })
}

/// Returns `PAPI_OK` if adding the event to a new set would work, and otherwise that error.
///
/// # Errors
/// - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
/// - `PAPI_EPERM`: this user may not count it.
/// - `PAPI_ECMP_DISABLED`: its component is disabled.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_query_event(EventCode: c_int) -> c_int {
    question(|| {
        library::require_initialised()?;
        check_countable(events::event(EventCode)?)
    })
}

/// Like `PAPI_query_event`, by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_query_named_event(EventName: *const c_char) -> c_int {
    question(|| {
        // SAFETY: `EventName` is NULL or a C string.
        let name = unsafe { name(EventName) }?;
        library::require_initialised()?;
        check_countable(events::named(&name)?)
    })
}

/// Returns the index of the component that counts an event.
///
/// # Errors
/// - `PAPI_ENOEVNT`: no event has that code.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_event_component(EventCode: c_int) -> c_int {
    question(|| events::component_of(EventCode))
}

fn preset_filter(modifier: c_int) -> Result<Filter> {
    let is_old = version::expected() < version::CURRENT;
    match modifier {
        PAPI_ENUM_FIRST => Ok(Filter::All),
        _ if is_old && modifier & 2 != 0 => Ok(Filter::Available(check_countable)),
        _ if is_old => Ok(Filter::All),
        PAPI_ENUM_EVENTS | PAPI_PRESET_ENUM_CPU | PAPI_PRESET_ENUM_FIRST_COMP => Ok(Filter::All),
        PAPI_PRESET_ENUM_AVAIL | PAPI_PRESET_ENUM_CPU_AVAIL => {
            Ok(Filter::Available(check_countable))
        }
        PAPI_PRESET_ENUM_MSC..=PAPI_PRESET_ENUM_FP => Ok(Filter::Kind(1 << modifier)),
        _ => Err(Error::invalid(format!(
            "{modifier} is not a modifier for presets."
        ))),
    }
}

fn step(code: c_int, modifier: c_int, component: Option<usize>) -> Result<Option<c_int>> {
    let after = |index: usize| {
        if modifier == PAPI_ENUM_FIRST {
            0
        } else {
            index + 1
        }
    };
    // Only PAPI 7.2 has presets beyond the CPU's, and these modifiers.
    let is_old = version::expected() < version::CURRENT;
    let only_cpu = is_old || [PAPI_PRESET_ENUM_CPU, PAPI_PRESET_ENUM_CPU_AVAIL].contains(&modifier);
    let after_cpu = !is_old && modifier == PAPI_PRESET_ENUM_FIRST_COMP;
    match Code::split(code).map_err(|error| Error::invalid(error.to_string()))? {
        Code::Preset(index) => {
            let from = if after_cpu {
                PAPI_MAX_PRESET_EVENTS
            } else {
                after(index)
            };
            listing::preset_from(
                from,
                component.or(only_cpu.then_some(CPU)),
                preset_filter(modifier)?,
            )
        }
        Code::User(_) if after_cpu => Ok(None),
        Code::User(index) => listing::user_event_from(after(index), preset_filter(modifier)?),
        Code::Native(_) => match modifier {
            PAPI_ENUM_FIRST => listing::first_native(component.unwrap_or(CPU)),
            PAPI_ENUM_EVENTS | PAPI_PRESET_ENUM_FIRST_COMP | PAPI_PRESET_ENUM_AVAIL => {
                listing::next_native(code)
            }
            PAPI_NTV_ENUM_UMASKS | PAPI_NTV_ENUM_UMASK_COMBOS | OLD_UMASKS | OLD_UMASK_COMBOS => {
                listing::next_variant(code)
            }
            // These select kinds of event that only Itanium and POWER have.
            PAPI_PRESET_ENUM_CPU_AVAIL | PAPI_NTV_ENUM_IARR..=PAPI_NTV_ENUM_GROUPS => Ok(None),
            _ => Err(Error::invalid(format!(
                "{modifier} is not a modifier for native events."
            ))),
        },
    }
}

unsafe fn enumerate(code: *mut c_int, modifier: c_int, component: Option<c_int>) -> c_int {
    question(|| {
        // SAFETY: `code` is NULL or points to the caller's `int`.
        let code = unsafe { place(code) }?;
        let component = component.map(components::checked_index).transpose()?;
        library::require_initialised()?;
        let next = step(*code, modifier, component);
        if let (Some(index), PAPI_ENUM_FIRST) = (component, modifier) {
            super::component_info::refresh_if_deferred(index);
        }
        *code = next?.ok_or(&NO_MORE)?;
        Ok(())
    })
}

/// Replaces `*EventCode` by the first or next event of its kind: preset, native or user-defined. Native events are
/// not opened: a query tells whether one can be added. Returns `PAPI_ENOEVNT` after the last.
///
/// # Arguments
/// - `EventCode`: the address of an event's code. To begin, use `PAPI_PRESET_MASK`, `PAPI_NATIVE_MASK` or
///   `PAPI_UE_MASK`.
/// - `modifier`: `PAPI_ENUM_FIRST`, `PAPI_ENUM_EVENTS` for the next, `PAPI_PRESET_ENUM_AVAIL` for the next preset that
///   can be counted, another `PAPI_PRESET_ENUM_` value for one of that topic, or `PAPI_NTV_ENUM_UMASKS` for a native
///   event's next unit mask.
///
/// # Errors
/// - `PAPI_ENOEVNT`: there are no more.
/// - `PAPI_EINVAL`: the modifier does not suit that kind of event.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
///
/// # Example
/// ```c
/// int code = PAPI_NATIVE_MASK, step = PAPI_ENUM_FIRST;
/// char name[PAPI_MAX_STR_LEN];
/// for (; PAPI_enum_event(&code, step) == PAPI_OK; step = PAPI_ENUM_EVENTS) {
///     PAPI_event_code_to_name(code, name);
///     puts(name);
/// }
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_enum_event(EventCode: *mut c_int, modifier: c_int) -> c_int {
    // SAFETY: `EventCode` is NULL or points to the caller's `int`.
    unsafe { enumerate(EventCode, modifier, None) }
}

/// Like `PAPI_enum_event`, for one component.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_enum_cmp_event(
    EventCode: *mut c_int,
    modifier: c_int,
    cidx: c_int,
) -> c_int {
    // SAFETY: `EventCode` is NULL or points to the caller's `int`.
    unsafe { enumerate(EventCode, modifier, Some(cidx)) }
}

/// Describes an event. A preset's `count` is 0 if it cannot be counted here.
///
/// # Arguments
/// - `info`: gets the description. Its `note` has any caveat about the count.
///
/// # Errors
/// - `PAPI_ENOEVNT`: no event has that code.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
///
/// # Example
/// ```c
/// PAPI_event_info_t info;
/// PAPI_get_event_info(PAPI_TOT_CYC, &info);
/// printf("%s: %s\n", info.symbol, info.long_descr);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_event_info(
    EventCode: c_int,
    info: *mut PAPI_event_info_t,
) -> c_int {
    cold(|| {
        if info.is_null() {
            return Err((&NULL_POINTER).into());
        }
        let is_current = version::expected() >= version::CURRENT;
        if is_current {
            library::require_initialised()?;
        }
        // SAFETY: the structure is numbers and arrays of them, so zeroes are a value of it.
        let mut filled: Box<PAPI_event_info_t> = Box::new(unsafe { std::mem::zeroed() });
        fill_info(
            &mut filled,
            EventCode,
            &events::describe(EventCode, check_countable)?,
        );
        filled.event_type >>= u32::from(!is_current);
        // A caller built before 7.2 has allocated only the fields before `num_quals`.
        let bytes = match version::all_at_least(version::CURRENT) {
            true => size_of::<PAPI_event_info_t>(),
            false => offset_of!(PAPI_event_info_t, num_quals),
        };
        // SAFETY: `info` is not NULL, and `bytes` is at most the structure's size in the caller's release.
        unsafe {
            info.cast::<u8>()
                .copy_from_nonoverlapping((&raw const *filled).cast(), bytes)
        };
        Ok(())
    })
}

fn fill_info(info: &mut PAPI_event_info_t, code: c_int, described: &EventInfo) {
    info.event_code = code as c_uint;
    info.event_type = described.kinds;
    fill(&mut info.symbol, &described.name);
    fill(&mut info.short_descr, &described.short);
    fill(&mut info.long_descr, &described.long);
    fill(&mut info.note, &described.note);
    fill(&mut info.units, &described.units);
    info.component_index = described.component as c_int;
    (info.data_type, info.update_type) = (described.data_type, described.update_type);
    if described.is_instant {
        (info.value_type, info.timescope) = (PAPI_VALUETYPE_ABSOLUTE, PAPI_TIMESCOPE_POINT);
    }
    match &described.event {
        _ if matches!(Code::split(code), Ok(Code::Native(_))) => {}
        Some(event) => fill_definition(info, event),
        None => fill(&mut info.derived, "NOT_DERIVED"),
    }
}

fn fill_definition(info: &mut PAPI_event_info_t, event: &Event) {
    info.count = event.terms.len().min(PAPI_MAX_INFO_TERMS) as c_uint;
    fill(&mut info.derived, event.formula.derived_name());
    fill(&mut info.postfix, &event.formula.postfix());
    info.code
        .iter_mut()
        .zip(&event.term_codes)
        .for_each(|(place, &code)| *place = code as c_uint);
    info.name
        .iter_mut()
        .zip(&event.terms)
        .for_each(|(place, native)| fill(place, &native.name));
}
