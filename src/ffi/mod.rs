//! The C entry points. Each checks its pointers, calls inward through a guard, and maps the outcome.
//!
//! # Safety
//! In every `unsafe` entry point, a pointer argument is NULL, which is an error unless the manual
//! gives it a meaning, or it is aligned and valid for the object, array or C string that the manual describes.
#![allow(clippy::missing_safety_doc, non_snake_case)]

mod component_info;
pub mod components;
pub mod counters;
pub mod counting;
pub mod devices;
pub mod events;
pub mod fortran;
pub mod guard;
mod interval;
pub mod machine;
pub mod options;
pub mod pointers;
pub mod regions;
pub mod sampling;
pub mod sde;
pub mod sets;
pub mod startup;
pub mod threads;
pub mod timers;
