//! Making event sets, and choosing their events and targets.

use std::ffi::{c_char, c_int, c_ulong};

use super::guard::{cold, freeing, hot};
use super::pointers::{array, name, place};
use crate::abi::{PAPI_EINVAL, PAPI_NULL, PAPI_OK};
use crate::components::{self, Multiplex};
use crate::error::{Error, Fault, Hot, Result};
use crate::eventset::{self, SharedSet, configure};
use crate::sys::perf::task_has_exited;
use crate::sys::thread::{Tid, current_tid};
use crate::{events, library};

static NEGATIVE_LENGTH: Fault = Fault::new(PAPI_EINVAL, c"An array's length cannot be negative.");

/// Shares a set to ask about it. A child of a fork that skipped the handlers takes over its sets first.
pub(super) fn inspect(handle: c_int) -> Hot<SharedSet> {
    if eventset::was_forked() {
        library::enter();
    }
    eventset::share(handle)
}

/// Makes an empty event set. `*EventSet` must be `PAPI_NULL`, and gets the handle.
///
/// # Arguments
/// - `EventSet`: the address of the handle.
///
/// # Errors
/// - `PAPI_EINVAL`: the handle is not `PAPI_NULL`.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
///
/// # Example
/// ```c
/// int set = PAPI_NULL;
/// PAPI_create_eventset(&set);
/// PAPI_add_named_event(set, "perf::TASK-CLOCK");
/// PAPI_cleanup_eventset(set);
/// PAPI_destroy_eventset(&set);
/// assert(set == PAPI_NULL);
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_create_eventset(EventSet: *mut c_int) -> c_int {
    cold(|| {
        library::require_initialised()?;
        // SAFETY: `EventSet` is NULL or points to the caller's handle.
        let handle = unsafe { place(EventSet) }?;
        if *handle != PAPI_NULL {
            return Err(Error::invalid(
                "The handle must be set to PAPI_NULL before PAPI_create_eventset.",
            ));
        }
        *handle = eventset::create()?;
        Ok(())
    })
}

/// Destroys a stopped, empty event set, and sets the handle to `PAPI_NULL`.
///
/// # Arguments
/// - `EventSet`: the address of the handle.
///
/// # Errors
/// - `PAPI_EINVAL`: the set still has events: call `PAPI_cleanup_eventset`.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_destroy_eventset(EventSet: *mut c_int) -> c_int {
    freeing(|| {
        // SAFETY: `EventSet` is NULL or points to the caller's handle.
        let handle = unsafe { place(EventSet) }?;
        eventset::destroy(*handle)?;
        *handle = PAPI_NULL;
        Ok(())
    })
}

/// Returns a stopped set to how it was created: no events, component, options, overflow or profiling.
///
/// # Errors
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_cleanup_eventset(EventSet: c_int) -> c_int {
    freeing(|| {
        configure(EventSet, |set| {
            set.clear();
            Ok(())
        })
    })
}

/// Binds a set to a component. Adding its first event does that too.
///
/// # Errors
/// - `PAPI_EINVAL`: the set is bound to another component.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_assign_eventset_component(EventSet: c_int, cidx: c_int) -> c_int {
    cold(|| {
        configure(EventSet, |set| {
            set.assign_component(components::checked_index(cidx)?)
        })
    })
}

/// Returns the index of a set's component.
///
/// # Errors
/// - `PAPI_ENOCMP`: the set has no component yet.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_eventset_component(EventSet: c_int) -> c_int {
    hot(|| inspect(EventSet)?.component())
}

fn add(handle: c_int, find: impl FnOnce() -> Result<c_int>) -> Result<()> {
    // A bad handle is reported before a bad event, and the event is found before the set is held.
    inspect(handle)?;
    let event = events::event(find()?)?;
    configure(handle, |set| set.add(event))
}

fn remove(handle: c_int, find: impl FnOnce() -> Result<c_int>) -> Result<()> {
    inspect(handle)?;
    let code = find()?;
    configure(handle, |set| set.remove(code))
}

/// Adds an event to a stopped set. It succeeds only if the event can be counted beside the others.
///
/// # Arguments
/// - `Event`: a preset, or a code from `PAPI_event_name_to_code`.
///
/// # Errors
/// - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
/// - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
/// - `PAPI_EPERM`: this user may not count it.
/// - `PAPI_ECMP_DISABLED`: its component is disabled.
/// - `PAPI_EINVAL`: the set belongs to another component.
/// - `PAPI_EISRUN`: the set is running.
///
/// # Example
/// ```c
/// int set = PAPI_NULL;
/// PAPI_create_eventset(&set);
/// if (PAPI_add_event(set, PAPI_TOT_INS) != PAPI_OK)
///     PAPI_perror("PAPI_TOT_INS");
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_add_event(EventSet: c_int, Event: c_int) -> c_int {
    cold(|| add(EventSet, || Ok(Event)))
}

/// Like `PAPI_add_event`, by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_add_named_event(EventSet: c_int, EventName: *const c_char) -> c_int {
    // SAFETY: `EventName` is NULL or a C string.
    cold(|| add(EventSet, || events::code_of(&unsafe { name(EventName) }?)))
}

/// Takes an event out of a stopped set.
///
/// # Errors
/// - `PAPI_EINVAL`: the event is not in the set.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_remove_event(EventSet: c_int, EventCode: c_int) -> c_int {
    cold(|| remove(EventSet, || Ok(EventCode)))
}

/// Like `PAPI_remove_event`, by name.
///
/// # Errors
/// - `PAPI_EINVAL`: the event is not in the set.
/// - `PAPI_EISRUN`: the set is running.
/// - `PAPI_ENOEVNT`: there is no such event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_remove_named_event(
    EventSet: c_int,
    EventName: *const c_char,
) -> c_int {
    // SAFETY: `EventName` is NULL or a C string.
    cold(|| remove(EventSet, || events::code_of(&unsafe { name(EventName) }?)))
}

unsafe fn each(
    handle: c_int,
    codes: *mut c_int,
    length: c_int,
    step: extern "C" fn(c_int, c_int) -> c_int,
) -> c_int {
    hot(|| {
        // SAFETY: `codes` is NULL or has `length` elements.
        let mut outcomes = unsafe { array(codes, length) }?
            .iter()
            .map(|&code| step(handle, code))
            .enumerate();
        Ok(match outcomes.find(|&(_, outcome)| outcome < 0) {
            Some((0, error)) => error,
            Some((done, _)) => done as c_int,
            None => 0,
        })
    })
}

/// Adds events until one fails. Returns `PAPI_OK`, the first event's error, or how many were added.
///
/// # Arguments
/// - `Events`: the codes.
/// - `number`: how many there are.
///
/// # Errors
/// - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
/// - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
/// - `PAPI_EPERM`: this user may not count it.
/// - `PAPI_ECMP_DISABLED`: its component is disabled.
/// - `PAPI_EINVAL`: the set belongs to another component.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_add_events(
    EventSet: c_int,
    Events: *mut c_int,
    number: c_int,
) -> c_int {
    // SAFETY: `Events` is NULL or has `number` codes.
    unsafe { each(EventSet, Events, number, PAPI_add_event) }
}

/// Removes events until one fails. Returns `PAPI_OK`, the first event's error, or how many were removed.
///
/// # Arguments
/// - `Events`: the codes.
/// - `number`: how many there are.
///
/// # Errors
/// - `PAPI_EINVAL`: the event is not in the set.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_remove_events(
    EventSet: c_int,
    Events: *mut c_int,
    number: c_int,
) -> c_int {
    // SAFETY: `Events` is NULL or has `number` codes.
    unsafe { each(EventSet, Events, number, PAPI_remove_event) }
}

/// Returns the number of events in a set.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_num_events(EventSet: c_int) -> c_int {
    hot(|| Ok(inspect(EventSet)?.event_count()))
}

/// Copies up to `*number` of a set's event codes, in order. `*number` gets how many were copied or, if it was 0,
/// how many the set has.
///
/// # Arguments
/// - `Events`: gets the codes.
/// - `number`: the address of the array's length.
///
/// # Errors
/// - `PAPI_EINVAL`: the length is negative.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_list_events(
    EventSet: c_int,
    Events: *mut c_int,
    number: *mut c_int,
) -> c_int {
    hot(|| {
        // SAFETY: `number` is NULL or points to the caller's `int`.
        let number = unsafe { place(number) }?;
        let codes = match *number {
            ..0 => return Err(&NEGATIVE_LENGTH),
            0 => &mut [],
            // SAFETY: `Events` is NULL or has as many elements as `*number` says.
            room => unsafe { array(Events, room) }?,
        };
        let set = inspect(EventSet)?;
        codes
            .iter_mut()
            .zip(set.events())
            .for_each(|(code, event)| *code = event.code);
        let count = set.event_count() as c_int;
        *number = if *number == 0 {
            count
        } else {
            count.min(*number)
        };
        Ok(())
    })
}

pub(super) fn attach(handle: c_int, task: c_ulong) -> Result<()> {
    configure(handle, |set| {
        let named = Tid::try_from(task)
            .ok()
            .map(|task| if task == 0 { current_tid() } else { task });
        let task = named.filter(|&task| !task_has_exited(task)).ok_or_else(|| {
            Error::invalid(format!("Thread or process {task} does not exist, or has exited. Pass the kernel's id for it."))
        })?;
        if set.settings().attached.is_some() || set.settings().cpu.is_some() {
            return Err(Error::invalid(
                "The event set is attached already: call PAPI_detach first.",
            ));
        }
        set.change_settings(|settings| settings.attached = Some(task))
    })
}

pub(super) fn detach(handle: c_int) -> Result<()> {
    configure(handle, |set| {
        if set.settings().attached.is_none() && set.settings().cpu.is_none() {
            return Err(Error::invalid("The event set is not attached."));
        }
        set.change_settings(|settings| (settings.attached, settings.cpu) = (None, None))
    })
}

/// Makes a stopped set count another thread or process, named by the kernel's id for it. 0 is the caller.
///
/// # Arguments
/// - `tid`: a process's id, or a thread's as `gettid` gives it.
///
/// # Errors
/// - `PAPI_EINVAL`: there is no such thread, or the set is attached already.
/// - `PAPI_EPERM`: this user may not watch it.
/// - `PAPI_ECMP`: the set's component cannot count another thread.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_attach(EventSet: c_int, tid: c_ulong) -> c_int {
    cold(|| attach(EventSet, tid))
}

/// Makes an attached set count the thread that starts it again.
///
/// # Errors
/// - `PAPI_EINVAL`: the set is not attached.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_detach(EventSet: c_int) -> c_int {
    cold(|| detach(EventSet))
}

pub(super) fn multiplex(handle: c_int, multiplex: Multiplex) -> Result<()> {
    configure(handle, |set| {
        if set.settings().multiplex.is_some() {
            return Err(Error::invalid("The event set is multiplexed already."));
        }
        set.change_settings(|settings| settings.multiplex = Some(multiplex))
    })
}

/// Nothing needs preparing for multiplexing, and programs call this before `PAPI_library_init` too.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_multiplex_init() -> c_int {
    PAPI_OK
}

/// Lets a set hold more events than there are counters. They take turns, and their values become estimates.
///
/// `PAPIX_get_coverage` tells how much of the time each was counted.
///
/// # Errors
/// - `PAPI_EINVAL`: the set is multiplexed already.
/// - `PAPI_EISRUN`: the set is running.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_set_multiplex(EventSet: c_int) -> c_int {
    cold(|| {
        multiplex(
            EventSet,
            Multiplex {
                ns: super::interval::multiplex_ns(),
                flags: 0,
            },
        )
    })
}

/// Returns 1 if the set is multiplexed, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_multiplex(EventSet: c_int) -> c_int {
    hot(|| {
        Ok(c_int::from(
            inspect(EventSet)?.settings().multiplex.is_some(),
        ))
    })
}
