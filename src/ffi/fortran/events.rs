//! Events, and the contents of event sets.

use super::arguments::*;
use crate::abi::{PAPI_OK, PAPI_event_info_t};
use crate::events;
use crate::ffi::events::*;
use crate::ffi::guard::question;
use crate::ffi::sets::*;

routines! {
    /// # Arguments
    /// - `event`: gets the code.
    fn event_name_to_code as EVENT_NAME_TO_CODE(name: Text, event: IntVariable) -> check: Int where length {
        name.with(length, |name| PAPI_event_name_to_code(name, event.as_ptr()))
    }
    // Not through the C call, which cuts a name that a longer variable could hold.
    /// Gives the name of an event's code.
    ///
    /// # Arguments
    /// - `name`: gets the name, padded with blanks.
    fn event_code_to_name as EVENT_CODE_TO_NAME(event: Int, name: TextVariable) -> check: Int where length {
        question(|| events::name_of(event).map(|found| name.assign(length, found.as_bytes())))
    }
    /// Tells whether adding the event to a new set would work.
    fn query_event as QUERY_EVENT(event: Int) -> check: Int { PAPI_query_event(event) }
    fn query_named_event as QUERY_NAMED_EVENT(name: Text) -> check: Int where length {
        name.pass(length, PAPI_query_named_event)
    }
    /// Replaces `event` by the first or next event of its kind.
    ///
    /// # Arguments
    /// - `modifier`: `PAPI_ENUM_FIRST`, `PAPI_ENUM_EVENTS`, or another that the C function takes.
    fn enum_event as ENUM_EVENT(event: IntVariable, modifier: Int) -> check: Int {
        PAPI_enum_event(event.as_ptr(), modifier)
    }
    /// # Arguments
    /// - `symbol`: gets the name.
    /// - `long_descr`, `short_descr`: gets a description.
    /// - `count`: gets the number of native events in a preset, or 0 if it cannot be counted here.
    /// - `note`: gets any caveat about the count.
    /// - `flags`: not used.
    fn get_event_info as GET_EVENT_INFO(
        event: Int, symbol: TextVariable, long_descr: TextVariable, short_descr: TextVariable, count: IntVariable,
        note: TextVariable, flags: Int
    ) -> check: Int where symbol_length, long_length, short_length, note_length {
        // No release has had a use for it.
        let _ = flags;
        let mut info: Box<PAPI_event_info_t> = Box::new(std::mem::zeroed());
        let check = PAPI_get_event_info(event, &mut *info);
        if check == PAPI_OK {
            symbol.assign_c(symbol_length, info.symbol.as_ptr());
            long_descr.assign_c(long_length, info.long_descr.as_ptr());
            short_descr.assign_c(short_length, info.short_descr.as_ptr());
            note.assign_c(note_length, info.note.as_ptr());
            count.set(info.count as Int);
        }
        check
    }

    /// # Arguments
    /// - `event_set`: must be `PAPI_NULL`, and gets the handle.
    fn create_eventset as CREATE_EVENTSET(event_set: IntVariable) -> check: Int {
        match PAPI_create_eventset(event_set.as_ptr()) {
            PAPI_OK => super::settings::apply_inheritance(event_set.get()),
            error => error,
        }
    }
    fn destroy_eventset as DESTROY_EVENTSET(event_set: IntVariable) -> check: Int {
        PAPI_destroy_eventset(event_set.as_ptr())
    }
    fn cleanup_eventset as CLEANUP_EVENTSET(event_set: Int) -> check: Int { PAPI_cleanup_eventset(event_set) }
    fn assign_eventset_component as ASSIGN_EVENTSET_COMPONENT(event_set: Int, component: Int) -> check: Int {
        PAPI_assign_eventset_component(event_set, component)
    }
    fn add_event as ADD_EVENT(event_set: Int, event: Int) -> check: Int { PAPI_add_event(event_set, event) }
    /// # Arguments
    /// - `check`: gets `PAPI_OK`, the first event's error, or how many events were done before one failed.
    fn add_events as ADD_EVENTS(event_set: Int, events: Codes, number: Int) -> check: Int {
        PAPI_add_events(event_set, events, number)
    }
    fn add_named_event as ADD_NAMED_EVENT(event_set: Int, name: Text) -> check: Int where length {
        name.with(length, |name| PAPI_add_named_event(event_set, name))
    }
    fn remove_event as REMOVE_EVENT(event_set: Int, event: Int) -> check: Int { PAPI_remove_event(event_set, event) }
    /// # Arguments
    /// - `check`: gets `PAPI_OK`, the first event's error, or how many events were done before one failed.
    fn remove_events as REMOVE_EVENTS(event_set: Int, events: Codes, number: Int) -> check: Int {
        PAPI_remove_events(event_set, events, number)
    }
    fn remove_named_event as REMOVE_NAMED_EVENT(event_set: Int, name: Text) -> check: Int where length {
        name.with(length, |name| PAPI_remove_named_event(event_set, name))
    }
    /// Gives the number of events in a set.
    ///
    /// # Arguments
    /// - `number`: gets that, or a negative error code.
    fn num_events as NUM_EVENTS(event_set: Int) -> number: Int { PAPI_num_events(event_set) }
    /// Copies a set's event codes, in order.
    ///
    /// # Arguments
    /// - `events`: gets the codes.
    /// - `number`: the array's length. It gets how many were copied or, if it was 0, how many the set has.
    fn list_events as LIST_EVENTS(event_set: Int, events: CodesVariable, number: IntVariable) -> check: Int {
        PAPI_list_events(event_set, events, number.as_ptr())
    }
    fn multiplex_init as MULTIPLEX_INIT() -> check: Int { PAPI_multiplex_init() }
    fn set_multiplex as SET_MULTIPLEX(event_set: Int) -> check: Int { PAPI_set_multiplex(event_set) }
    /// Tells whether a set is multiplexed.
    ///
    /// # Arguments
    /// - `check`: gets 1 if it is, 0 if it is not, or a negative error code.
    fn get_multiplex as GET_MULTIPLEX(event_set: Int) -> check: Int { PAPI_get_multiplex(event_set) }
}
