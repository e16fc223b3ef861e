//! What an event is, for every component: names, codes, presets, user-defined events and listings.

mod code;
pub mod component_info;
mod event;
mod event_info;
pub mod listing;
mod lookup;
mod natives;
mod numbered;
mod presets;
#[cfg(test)]
mod tests;
pub mod user;
pub mod user_file;

pub use code::{Code, all_presets};
pub use event::Event;
pub use event_info::{EventInfo, describe};
pub use lookup::{code_of, component_of, event, forget_definitions, name_of, named};
