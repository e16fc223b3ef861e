//! The refusals that several components share.

use super::Descriptor;
use crate::error::{Error, Result};
use crate::text::nearest;

/// The first failure, unless some attempt succeeds.
pub fn any_works<T>(attempts: impl Iterator<Item = Result<T>>) -> Result<()> {
    let mut first = Ok(());
    for attempt in attempts {
        match attempt {
            Ok(_) => return Ok(()),
            Err(error) => first = first.and(Err(error)),
        }
    }
    first
}

/// The error for a name that is none of `names`.
pub fn unknown_name<'a>(
    descriptor: &Descriptor,
    name: &str,
    names: impl Iterator<Item = &'a str>,
) -> Error {
    let nearest = nearest(&[name], names, |name| [name]);
    let component = descriptor.name;
    let hint = nearest.map(|nearest| format!(" Did you mean {component}:::{nearest}?"));
    Error::no_event(format!(
        "The {component} component has no event \"{name}\".{}",
        hint.unwrap_or_default()
    ))
}
