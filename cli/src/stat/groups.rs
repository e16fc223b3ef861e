//! The metric groups of `groups.txt`.

use std::sync::LazyLock;

use papi::components;
use papi::error::{Error, Result};
use serde::Deserialize;

const SECONDS: &str = "SECONDS";
const UNCORE: &str = "perf_event_uncore";

/// One way to compute a metric.
#[derive(Deserialize)]
pub struct Recipe {
    pub group: String,
    pub metric: String,
    pub unit: String,
    pub factor: f64,
    events: String,
    per: String,
}

pub static RECIPES: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
    let mut format = csv::ReaderBuilder::new();
    format
        .delimiter(b'|')
        .comment(Some(b'#'))
        .trim(csv::Trim::All);
    let recipes = format
        .from_reader(&include_bytes!("groups.txt")[..])
        .into_deserialize();
    recipes
        .collect::<csv::Result<_>>()
        .expect("groups.txt is well formed")
});

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = RECIPES.iter().map(|recipe| recipe.group.as_str()).collect();
    names.dedup();
    names
}

/// For each metric of a group, its recipes.
pub fn metrics(group: &str) -> impl Iterator<Item = &'static [Recipe]> {
    let all = RECIPES.chunk_by(|one, next| one.metric == next.metric);
    all.filter(move |recipes| recipes[0].group.eq_ignore_ascii_case(group))
}

impl Recipe {
    pub fn is_rate(&self) -> bool {
        self.per == SECONDS
    }

    /// The event that divides the sum.
    pub fn divisor(&self) -> Option<&str> {
        Some(self.per.as_str()).filter(|per| !per.is_empty() && !self.is_rate())
    }

    /// The events to add up, on this machine.
    pub fn summands(&self) -> Result<Vec<String>> {
        let expanded = self.events.split_whitespace().map(expand);
        Ok(expanded.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The names that a pattern stands for. Its `*` is in a component's event, or else in an uncore PMU's name.
fn expand(pattern: &str) -> Result<Vec<String>> {
    let Some((before, after)) = pattern.split_once('*') else {
        return Ok(vec![pattern.to_owned()]);
    };
    let owner = pattern.split_once(":::").map(|(owner, _)| owner);
    let component = components::enabled(components::index_of(owner.unwrap_or(UNCORE))?)?;
    component.status()?;
    let known = match owner {
        Some(_) => component.names()?,
        None => component.pmu_names()?,
    };
    fn bare(name: &str) -> &str {
        name.rsplit(":::").next().unwrap_or(name)
    }
    let number_in = |name: &String| bare(name).strip_prefix(bare(before))?.parse().ok();
    let mut numbers: Vec<u32> = known.iter().filter_map(number_in).collect();
    numbers.sort_unstable();
    if numbers.is_empty() {
        return Err(Error::no_event(format!("This machine has no {pattern}.")));
    }
    Ok(numbers
        .iter()
        .map(|number| format!("{before}{number}{after}"))
        .collect())
}

#[cfg(test)]
mod tests {
    use papi::events::definitions::preset;

    use super::*;

    #[test]
    fn the_groups_name_real_presets_and_are_documented() {
        for recipe in RECIPES.iter() {
            let names = recipe.events.split_whitespace().chain(recipe.divisor());
            for name in names.filter(|name| !name.contains([':', '/'])) {
                assert!(preset::index_of(name).is_some(), "{name}");
            }
        }
        let manual = include_str!("../../../docs/commands.md");
        for group in names() {
            assert_eq!(
                manual.matches(&format!("| `{group}` |")).count(),
                1,
                "{group}"
            );
        }
    }
}
