//! Variables that turn something on or off.

use std::env;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// `None` if the variable is unset or blank.
pub fn switch(variable: &str) -> Option<bool> {
    let value = env::var_os(variable)?;
    let value = value.to_string_lossy().trim().to_ascii_lowercase();
    (!value.is_empty()).then(|| !["0", "no", "off", "false"].contains(&value.as_str()))
}

/// A feature that is on unless a variable turns it off. The variable is read once.
pub struct Feature {
    variable: &'static str,
    state: AtomicU8,
}

impl Feature {
    const UNREAD: u8 = 2;

    pub const fn new(variable: &'static str) -> Self {
        Self {
            variable,
            state: AtomicU8::new(Self::UNREAD),
        }
    }

    pub fn is_on(&self) -> bool {
        if self.state.load(Relaxed) == Self::UNREAD {
            self.state
                .store(switch(self.variable).unwrap_or(true).into(), Relaxed);
        }
        self.state.load(Relaxed) != 0
    }
}

/// The path in a variable, unless that is empty. A job script saved on Windows leaves a carriage return after it.
pub fn path(variable: &str) -> Option<std::path::PathBuf> {
    let value = std::env::var_os(variable)?;
    let trimmed = value.to_str().map(|text| text.trim().into());
    Some(trimmed.unwrap_or(value))
        .filter(|path| !path.is_empty())
        .map(Into::into)
}
