//! What users type: the lines of their files, and names with a slip in them.

mod folder;
mod lines;
mod nearest;

pub use folder::files_at;
pub use lines::{at_line, first_word, number, quoted, read, statements};
pub use nearest::nearest;
