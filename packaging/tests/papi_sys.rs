//! A client of the papi-sys crate.

use papi_sys::*;

fn main() {
    let (mut set, mut count) = (PAPI_NULL, 0);
    // SAFETY: each pointer is to a C string, or to a variable of the type that the call takes.
    unsafe {
        assert_eq!(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        assert_eq!(PAPI_create_eventset(&mut set), 0);
        assert_eq!(PAPI_add_named_event(set, c"perf::TASK-CLOCK".as_ptr()), 0);
        assert_eq!((PAPI_start(set), PAPI_stop(set, &mut count)), (0, 0));
    }
    println!("counted {count}");
}
