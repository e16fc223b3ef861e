//! Arithmetic over events: the one language of presets, user-defined events and metrics.

mod definition;
mod notation;
mod program;

pub use definition::{Definition, add_note, check_term_count, is_approximate};
pub use notation::implied_formula;
pub use program::{Formula, MAX_TERMS};
