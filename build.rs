//! Generates the headers, and names the shared library.

#[cfg(feature = "headers")]
#[path = "include/templates/generate.rs"]
mod headers;

#[path = "data/pack.rs"]
mod pack;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    pack::event_lists();
    #[cfg(feature = "headers")]
    headers::generate();

    // For a plain `cargo build`; the Makefile links the library that it installs. Cargo would pass
    // `rustc-link-arg-cdylib` on, and so give this name to the libraries of dependent crates.
    println!("cargo::rustc-link-arg=-Wl,-soname,libpapi.so.7.2,-z,nodelete");
}
