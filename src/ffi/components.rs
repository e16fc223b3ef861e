//! Components, and their defaults.

use std::ffi::{c_char, c_int};

use super::component_info;
use super::guard::{cold, cold_or, question};
use super::pointers::name;
use crate::abi::{PAPI_ENOINIT, PAPI_component_info_t};
use crate::components::{self, defaults};
use crate::error::{Error, Result};
use crate::events::component_info::counter_count;
use crate::library;

/// Returns the number of components, whether or not they work here.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_num_components() -> c_int {
    components::count() as c_int
}

/// Returns the index of a component, given its name.
///
/// # Arguments
/// - `name`: its name or short name, in any case.
///
/// # Errors
/// - `PAPI_ENOCMP`: no component has that name.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_component_index(name: *const c_char) -> c_int {
    // SAFETY: `name` is NULL or a C string.
    question(|| components::index_of(&unsafe { self::name(name) }?))
}

/// Describes a component, or returns NULL if there is none with that index. Until its events have been listed,
/// `num_native_events` may be an upper bound.
///
/// # Example
/// ```c
/// for (int index = 0; index < PAPI_num_components(); index++) {
///     const PAPI_component_info_t *info = PAPI_get_component_info(index);
///     printf("%s %s\n", info->name, info->disabled ? info->disabled_reason : "works");
/// }
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_component_info(cidx: c_int) -> *const PAPI_component_info_t {
    // Programs walk the components until they get NULL, so that is no failure.
    let Ok(index) = components::checked_index(cidx) else {
        return std::ptr::null();
    };
    cold_or(std::ptr::null(), || {
        Ok(component_info::of(index).cast_const())
    })
}

fn disable(index: usize) -> Result<()> {
    if library::require_initialised().is_ok() {
        return Err(Error::new(
            PAPI_ENOINIT,
            "A component can be disabled only before PAPI_library_init.",
        ));
    }
    components::disable(index);
    Ok(())
}

/// Keeps a component from being used. Call it before `PAPI_library_init`.
///
/// # Errors
/// - `PAPI_ENOINIT`: the library is initialised already.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_disable_component(cidx: c_int) -> c_int {
    cold(|| disable(components::checked_index(cidx)?))
}

/// Like `PAPI_disable_component`, by name.
///
/// # Arguments
/// - `name`: the component's name or short name.
///
/// # Errors
/// - `PAPI_ENOINIT`: the library is initialised already.
/// - `PAPI_ENOCMP`: no component has that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_disable_component_by_name(name: *const c_char) -> c_int {
    // SAFETY: `name` is NULL or a C string.
    cold(|| disable(components::index_of(&unsafe { self::name(name) }?)?))
}

/// Checks the index of a component that a call is about to use.
pub(super) fn in_use(index: c_int) -> Result<usize> {
    let index = components::checked_index(index)?;
    library::require_initialised()?;
    Ok(index)
}

/// Returns how many events a component can count at once.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_num_cmp_hwctrs(cidx: c_int) -> c_int {
    cold(|| counter_count(in_use(cidx)?))
}

/// Returns how many hardware events can be counted at once: 0 without a PMU.
///
/// # Errors
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_num_hwctrs() -> c_int {
    PAPI_num_cmp_hwctrs(components::CPU as c_int)
}

/// Sets the domain of the sets that are bound to a component from now on.
///
/// # Arguments
/// - `domain`: `PAPI_DOM_USER`, `PAPI_DOM_KERNEL`, both or-ed together, or `PAPI_DOM_ALL` for all that this user may
///   count.
///
/// # Errors
/// - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_cmp_domain(domain: c_int, cidx: c_int) -> c_int {
    cold(|| defaults::set_domain(in_use(cidx)?, domain))
}

/// `PAPI_set_cmp_domain` for the CPU component.
///
/// # Arguments
/// - `domain`: `PAPI_DOM_USER`, `PAPI_DOM_KERNEL`, both or-ed together, or `PAPI_DOM_ALL` for all that this user may
///   count.
///
/// # Errors
/// - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_domain(domain: c_int) -> c_int {
    PAPI_set_cmp_domain(domain, components::CPU as c_int)
}

/// Sets the granularity of the sets that are bound to a component from now on.
///
/// # Arguments
/// - `granularity`: one `PAPI_GRN_` value: the thread, the process, its group, one CPU or every CPU.
///
/// # Errors
/// - `PAPI_EINVAL`: the component does not take that granularity.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_cmp_granularity(granularity: c_int, cidx: c_int) -> c_int {
    cold(|| defaults::set_granularity(in_use(cidx)?, granularity))
}

/// `PAPI_set_cmp_granularity` for the CPU component.
///
/// # Arguments
/// - `granularity`: one `PAPI_GRN_` value: the thread, the process, its group, one CPU or every CPU.
///
/// # Errors
/// - `PAPI_EINVAL`: the component does not take that granularity.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_granularity(granularity: c_int) -> c_int {
    PAPI_set_cmp_granularity(granularity, components::CPU as c_int)
}
