//! The Fortran entry points: thin wrappers over the C ones.
//!
//! `bindings/fortran/generate.rs` reads the declarations inside `routines!` to write the interfaces of the `papi` module.
//! A routine's comment goes there too, and says only what its manual page cannot take from the C function's.

/// Defines each routine under the four names that Fortran compilers give it, and any that follow `or`.
///
/// The value of the body goes to one more argument, named after `->`. The lengths of the strings, which compilers
/// add at the end, are named after `where`. They are `int` or `size_t`: the low 32 bits serve for both.
macro_rules! routines {
    ($(
        $(#[doc = $comment:literal])*
        fn $name:ident as $upper:ident $(or $mixed:ident)? ($($arguments:tt)*)
        $(-> $result:ident: $number:ty)? $(where $($length:ident),+)? $body:block
    )*) => {$(
        routines! {
            @each [
                concat!("papif_", stringify!($name)),
                concat!("papif_", stringify!($name), "_"),
                concat!("papif_", stringify!($name), "__"),
                concat!("PAPIF_", stringify!($upper))
                $(, concat!("PAPIF_", stringify!($mixed)))?
            ]
            { ($($arguments)*) ($($result: $number)?) ($($($length),+)?) $body }
        }
    )*};
    (@each [$($symbol:expr),+] $routine:tt) => {
        $(routines! { @one $symbol, $routine })+
    };
    (@one $symbol:expr, {
        ($($argument:ident: $kind:ty),*) ($($result:ident: $number:ty)?) ($($length:ident),*) $body:block
    }) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn routine(
                $($argument: <$kind as Argument>::Raw,)* $($result: *mut $number,)? $($length: std::ffi::c_int),*
            ) {
                // SAFETY: each argument is NULL or has the type that the routine declares, and the body passes it on
                // to a C entry point that takes that type.
                #[allow(unused_unsafe)]
                let call = || unsafe {
                    $(let $argument = <$kind as Argument>::receive($argument)?;)*
                    Some($body)
                };
                let outcome = call();
                // SAFETY: the result is NULL or the address of a variable of the declared type.
                $(let outcome = unsafe { deliver(outcome, $result) };)?
                if outcome.is_none() {
                    crate::ffi::guard::fail_with(&crate::ffi::pointers::NULL_POINTER);
                }
            }
        };
    };
}

/// cbindgen:ignore
mod arguments;
/// cbindgen:ignore
mod counting;
/// cbindgen:ignore
mod events;
/// cbindgen:ignore
mod machine;
/// cbindgen:ignore
mod settings;
