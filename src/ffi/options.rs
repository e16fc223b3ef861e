//! Options of the library, of a component and of an event set.
//!
//! Callers pass a bare member where the union is declared, so only the member that an option names is touched.

use std::ffi::{OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::components::in_use;
use super::guard::cold;
use super::interval::{TIMER, multiplex_ns};
use super::pointers::{bytes, fill, place};
use super::sets::{self, inspect};
use super::{component_info, machine};
use crate::abi::*;
use crate::components::{self, Multiplex, Settings, defaults};
use crate::error::{Error, Result};
use crate::events;
use crate::events::component_info::{counter_count, multiplex_limit};
use crate::eventset::configure;
use crate::library::{self, debug, version};
use crate::machine::topology::online_cpus;
use crate::sys::root::Root;

unsafe fn member<'a, T>(option: *mut PAPI_option_t) -> Result<&'a mut T> {
    // SAFETY: the caller promises that `option` is NULL or points to a `T`, the member that its option names.
    Ok(unsafe { place(option.cast()) }?)
}

fn unknown(option: c_int) -> Error {
    Error::invalid(format!("{option} is not an option that this call takes."))
}

fn change(handle: c_int, change: impl FnOnce(&mut Settings)) -> Result<()> {
    configure(handle, |set| set.change_settings(change))
}

/// A set's settings, with the CPU component's defaults for what is still open.
fn settings_of(handle: c_int) -> Result<Settings> {
    let set = inspect(handle)?;
    match set.component() {
        Ok(_) => Ok(set.settings().clone()),
        Err(_) => defaults::complete(set.settings(), components::CPU),
    }
}

fn not_negative(ns: c_int) -> Result<c_int> {
    if ns < 0 {
        Err(Error::invalid("An interval cannot be negative."))
    } else {
        Ok(ns)
    }
}

/// Sets an option. A set must be stopped, and need not have a component yet.
///
/// # Arguments
/// - `option`: for a set, `PAPI_DOMAIN`, `PAPI_GRANUL`, `PAPI_INHERIT`, `PAPI_MULTIPLEX`, `PAPI_ATTACH`, `PAPI_DETACH`
///   or `PAPI_CPU_ATTACH`. For the library, `PAPI_DEBUG`, `PAPI_DEFDOM`, `PAPI_DEFGRN`, `PAPI_USER_EVENTS_FILE`,
///   `PAPI_DEF_MPX_NS`, `PAPI_DEF_ITIMER` or `PAPI_DEF_ITIMER_NS`.
/// - `ptr`: the member of the union that belongs to the option. For an option of a set, fill in its `eventset`.
///
/// # Errors
/// - `PAPI_EINVAL`: the option or its value is not valid.
/// - `PAPI_ENOEVST`: no event set has that handle.
/// - `PAPI_EISRUN`: the set is running.
/// - `PAPI_ECMP`: the set's component cannot count in that way.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
///
/// # Example
/// ```c
/// int set = PAPI_NULL;
/// PAPI_create_eventset(&set);
/// PAPI_add_named_event(set, "perf::TASK-CLOCK");
/// PAPI_option_t option = {.inherit = {set, PAPI_INHERIT_ALL}};
/// assert(PAPI_set_opt(PAPI_INHERIT, &option) == PAPI_OK);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_set_opt(option: c_int, ptr: *mut PAPI_option_t) -> c_int {
    cold(|| {
        if option != PAPI_DEBUG {
            library::require_initialised()?;
        }
        // SAFETY: `ptr` is NULL or points to the member of the union that `option` names.
        unsafe { set_for_library(option, ptr) }
    })
}

unsafe fn set_for_library(option: c_int, ptr: *mut PAPI_option_t) -> Result<()> {
    // SAFETY: each arm reads `ptr` as the member of the union that its option names, which the caller has passed.
    unsafe {
        match option {
            PAPI_DEBUG => {
                let chosen: &PAPI_debug_option_t = member(ptr)?;
                debug::set_level(chosen.level)?;
                debug::set_handler(std::mem::transmute::<
                    PAPI_debug_handler_t,
                    Option<debug::Handler>,
                >(chosen.handler));
            }
            PAPI_DEFDOM => {
                let chosen: &PAPI_domain_option_t = member(ptr)?;
                defaults::set_domain(in_use(chosen.def_cidx)?, chosen.domain)?;
            }
            PAPI_DEFGRN => {
                let chosen: &PAPI_granularity_option_t = member(ptr)?;
                defaults::set_granularity(in_use(chosen.def_cidx)?, chosen.granularity)?;
            }
            PAPI_DEF_MPX_NS => {
                TIMER.lock().ns = not_negative(member::<PAPI_multiplex_option_t>(ptr)?.ns)?
            }
            PAPI_DEF_ITIMER_NS => {
                TIMER.lock().ns = not_negative(member::<PAPI_itimer_option_t>(ptr)?.ns)?
            }
            PAPI_DEF_ITIMER => {
                let chosen: &PAPI_itimer_option_t = member(ptr)?;
                not_negative(chosen.ns)?;
                *TIMER.lock() = *chosen;
            }
            PAPI_USER_EVENTS_FILE => {
                let path = bytes(*member::<*const c_char>(ptr)?, libc::PATH_MAX as usize)?;
                events::user::load(Path::new(OsStr::from_bytes(path)))?;
            }
            _ => set_for_eventset(option, ptr)?,
        }
    }
    Ok(())
}

unsafe fn set_for_eventset(option: c_int, ptr: *mut PAPI_option_t) -> Result<()> {
    // SAFETY: each arm reads `ptr` as the member of the union that its option names, which the caller has passed.
    unsafe {
        match option {
            PAPI_ATTACH => {
                let chosen: &PAPI_attach_option_t = member(ptr)?;
                sets::attach(chosen.eventset, chosen.tid)
            }
            PAPI_DETACH => sets::detach(member::<PAPI_attach_option_t>(ptr)?.eventset),
            PAPI_CPU_ATTACH => {
                let PAPI_cpu_option_t { eventset, cpu_num } = *member(ptr)?;
                inspect(eventset)?;
                if !online_cpus(&Root::system())?.contains(&cpu_num) {
                    return Err(Error::invalid(format!(
                        "CPU {cpu_num} does not exist or is offline."
                    )));
                }
                change(eventset, |settings| settings.cpu = Some(cpu_num))
            }
            PAPI_MULTIPLEX => {
                let PAPI_multiplex_option_t {
                    eventset,
                    ns,
                    flags,
                } = *member(ptr)?;
                sets::multiplex(
                    eventset,
                    Multiplex {
                        ns: not_negative(ns)?,
                        flags,
                    },
                )
            }
            PAPI_DOMAIN => {
                let PAPI_domain_option_t {
                    eventset, domain, ..
                } = *member(ptr)?;
                let component = inspect(eventset)?.component().unwrap_or(components::CPU);
                let domain = defaults::allowed_domain(components::get(component), domain)?;
                change(eventset, |settings| settings.domain = domain)
            }
            PAPI_GRANUL => {
                let PAPI_granularity_option_t {
                    eventset,
                    granularity,
                    ..
                } = *member(ptr)?;
                let component = inspect(eventset)?.component().unwrap_or(components::CPU);
                let granularity = Settings::allowed_granularity(
                    components::get(component).descriptor(),
                    granularity,
                )?;
                change(eventset, |settings| settings.granularity = granularity)
            }
            PAPI_INHERIT => {
                let PAPI_inherit_option_t { eventset, inherit } = *member(ptr)?;
                change(eventset, |settings| {
                    settings.inherit = inherit != PAPI_INHERIT_NONE
                })
            }
            PAPI_DATA_ADDRESS | PAPI_INSTR_ADDRESS => {
                inspect(member::<PAPI_addr_range_option_t>(ptr)?.eventset)?;
                Err(Error::new(
                    PAPI_ENOSUPP,
                    "Only Itanium can confine counting to a range of addresses.",
                ))
            }
            _ => Err(unknown(option)),
        }
    }
}

/// Gets an option: as the return value if it is one number, and otherwise in `ptr`.
///
/// Returns 1 or 0 for the options that are on or off: `PAPI_MULTIPLEX`, `PAPI_ATTACH`, `PAPI_DETACH` and
/// `PAPI_CPU_ATTACH`.
///
/// # Arguments
/// - `option`: one that `PAPI_set_opt` or `PAPI_get_cmp_opt` takes, except `PAPI_USER_EVENTS_FILE`. Or
///   `PAPI_LIB_VERSION`, `PAPI_CLOCKRATE`, `PAPI_MAX_CPUS`, `PAPI_HWINFO`, `PAPI_EXEINFO` or `PAPI_PRELOAD`.
/// - `ptr`: the member of the union that belongs to the option. For an option of a set, fill in its `eventset`.
///
/// # Errors
/// - `PAPI_EINVAL`: the option is not valid.
/// - `PAPI_ENOEVST`: no event set has that handle.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_opt(option: c_int, ptr: *mut PAPI_option_t) -> c_int {
    cold(|| {
        if ![PAPI_DEBUG, PAPI_LIB_VERSION].contains(&option) {
            library::require_initialised()?;
        }
        // SAFETY: `ptr` is NULL or points to the member of the union that `option` names.
        unsafe { get_for_library(option, ptr) }
    })
}

/// Gets `PAPI_MAX_HWCTRS`, `PAPI_MAX_MPX_CTRS`, `PAPI_DEFDOM`, `PAPI_DEFGRN`, `PAPI_SHLIBINFO` or
/// `PAPI_COMPONENTINFO` for one component.
///
/// Returns the value of the first four.
///
/// # Arguments
/// - `option`: one of those.
/// - `ptr`: gets the address of the description, for the last two. Otherwise it may be NULL.
///
/// # Errors
/// - `PAPI_EINVAL`: the option is another.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_cmp_opt(
    option: c_int,
    ptr: *mut PAPI_option_t,
    cidx: c_int,
) -> c_int {
    // SAFETY: `ptr` is NULL or points to the member of the union that `option` names.
    cold(|| unsafe { get_for_component(option, ptr, in_use(cidx)?) })
}

unsafe fn get_for_library(option: c_int, ptr: *mut PAPI_option_t) -> Result<c_int> {
    // SAFETY: each arm reads `ptr` as the member of the union that its option names, which the caller has passed.
    unsafe {
        match option {
            PAPI_LIB_VERSION => return Ok(version::expected().number()),
            PAPI_CLOCKRATE => return Ok(machine::hardware_info()?.cpu_max_mhz),
            PAPI_MAX_CPUS => return Ok(machine::hardware_info()?.ncpu),
            PAPI_HWINFO => *member(ptr)? = std::ptr::from_ref(machine::hardware_info()?),
            PAPI_EXEINFO => *member(ptr)? = std::ptr::from_ref(machine::executable_info()?),
            PAPI_DEBUG => {
                let handler =
                    debug::handler().map(|handler| handler as unsafe extern "C" fn(c_int) -> c_int);
                *member(ptr)? = PAPI_debug_option_t {
                    level: debug::level(),
                    handler,
                };
            }
            PAPI_PRELOAD => {
                let preload: &mut PAPI_preload_info_t = member(ptr)?;
                fill(&mut preload.lib_preload_env, "LD_PRELOAD");
                fill(&mut preload.lib_dir_env, "LD_LIBRARY_PATH");
                (preload.lib_preload_sep, preload.lib_dir_sep) = (b' ' as c_char, b':' as c_char);
            }
            PAPI_DEF_MPX_NS => member::<PAPI_multiplex_option_t>(ptr)?.ns = multiplex_ns(),
            PAPI_DEF_ITIMER_NS => member::<PAPI_itimer_option_t>(ptr)?.ns = multiplex_ns(),
            PAPI_DEF_ITIMER => *member(ptr)? = *TIMER.lock(),
            PAPI_ATTACH | PAPI_DETACH | PAPI_CPU_ATTACH | PAPI_MULTIPLEX | PAPI_DOMAIN
            | PAPI_GRANUL | PAPI_INHERIT => {
                return get_for_eventset(option, ptr);
            }
            _ => return get_for_component(option, ptr, components::CPU),
        }
    }
    Ok(PAPI_OK)
}

/// The options that are on or off return 1 or 0.
unsafe fn get_for_eventset(option: c_int, ptr: *mut PAPI_option_t) -> Result<c_int> {
    // SAFETY: each arm reads `ptr` as the member of the union that its option names, which the caller has passed.
    let is_on = unsafe {
        match option {
            PAPI_ATTACH | PAPI_DETACH => {
                let asked: &mut PAPI_attach_option_t = member(ptr)?;
                let attached = settings_of(asked.eventset)?.attached;
                asked.tid = attached.unwrap_or_default() as _;
                attached.is_some() == (option == PAPI_ATTACH)
            }
            PAPI_CPU_ATTACH => {
                let asked: &mut PAPI_cpu_option_t = member(ptr)?;
                let cpu = settings_of(asked.eventset)?.cpu;
                asked.cpu_num = cpu.unwrap_or_default();
                cpu.is_some()
            }
            PAPI_MULTIPLEX => {
                let asked: &mut PAPI_multiplex_option_t = member(ptr)?;
                let multiplex = settings_of(asked.eventset)?.multiplex;
                Multiplex {
                    ns: asked.ns,
                    flags: asked.flags,
                } = multiplex.unwrap_or_default();
                multiplex.is_some()
            }
            PAPI_DOMAIN => {
                let asked: &mut PAPI_domain_option_t = member(ptr)?;
                asked.domain = settings_of(asked.eventset)?.domain;
                false
            }
            PAPI_GRANUL => {
                let asked: &mut PAPI_granularity_option_t = member(ptr)?;
                asked.granularity = settings_of(asked.eventset)?.granularity;
                false
            }
            _ => {
                let asked: &mut PAPI_inherit_option_t = member(ptr)?;
                asked.inherit = settings_of(asked.eventset)?.inherit.into();
                false
            }
        }
    };
    Ok(is_on.into())
}

unsafe fn get_for_component(
    option: c_int,
    ptr: *mut PAPI_option_t,
    component: usize,
) -> Result<c_int> {
    match option {
        PAPI_MAX_HWCTRS => return Ok(counter_count(component)? as c_int),
        PAPI_MAX_MPX_CTRS => return Ok(multiplex_limit(component)? as c_int),
        PAPI_DEFDOM => return Ok(defaults::of(component).domain),
        PAPI_DEFGRN => return Ok(defaults::of(component).granularity),
        PAPI_SHLIBINFO => {
            // SAFETY: for this option, `ptr` is NULL or has room for one pointer.
            *unsafe { member(ptr) }? = std::ptr::from_ref(machine::shared_lib_info()?)
        }
        // SAFETY: for this option, `ptr` is NULL or has room for one pointer.
        PAPI_COMPONENTINFO => *unsafe { member(ptr) }? = component_info::of(component),
        _ => return Err(unknown(option)),
    }
    Ok(PAPI_OK)
}
