//! The events and metrics of one run.

use papi::abi::PAPI_ENOEVNT;
use papi::catalog;
use papi::error::Result;

use super::gauge::Gauge;
use super::groups::{self, Recipe};

pub struct Chosen {
    pub name: String,
    pub gauge: Result<Gauge>,
}

/// Positions among the chosen events.
pub struct Operands {
    pub summands: Vec<usize>,
    pub divisor: Option<usize>,
}

pub struct Metric {
    pub recipe: &'static Recipe,
    pub operands: Result<Operands>,
}

#[derive(Default)]
pub struct Selection {
    pub in_kernel: bool,
    pub events: Vec<Chosen>,
    pub metrics: Vec<Metric>,
}

impl Selection {
    /// A name that means nothing is an error. An event that this machine cannot count is kept, with the reason.
    pub fn add_named(&mut self, name: &str) -> Result<()> {
        match catalog::code_of(name) {
            Err(error) if error.code() == PAPI_ENOEVNT => return Err(error),
            _ => self.add(name),
        };
        Ok(())
    }

    fn add(&mut self, name: &str) -> usize {
        let name = catalog::code_of(name)
            .and_then(catalog::name_of)
            .unwrap_or_else(|_| name.to_owned());
        self.events
            .iter()
            .position(|chosen| chosen.name == name)
            .unwrap_or_else(|| {
                let gauge = Gauge::open(&name, self.in_kernel);
                self.events.push(Chosen { name, gauge });
                self.events.len() - 1
            })
    }

    fn add_operands(&mut self, recipe: &Recipe) -> Result<Operands> {
        Ok(Operands {
            summands: recipe
                .summands()?
                .iter()
                .map(|name| self.add(name))
                .collect(),
            divisor: recipe.divisor().map(|name| self.add(name)),
        })
    }

    /// Whether this machine can count all of a recipe's events, and whether it at least knows their names.
    fn rate(&mut self, recipe: &Recipe) -> (bool, bool) {
        let before = self.events.len();
        let rating = self
            .add_operands(recipe)
            .map_or((false, false), |operands| {
                let mut events = operands.all().map(|index| &self.events[index]);
                let countable = operands.all().all(|index| self.events[index].gauge.is_ok());
                (
                    countable,
                    events.all(|chosen| catalog::code_of(&chosen.name).is_ok()),
                )
            });
        self.events.truncate(before);
        rating
    }

    /// With `only_countable`, the metrics that this machine lacks are left out, and not shown with their reasons.
    pub fn add_group(&mut self, group: &str, only_countable: bool) {
        for recipes in groups::metrics(group) {
            if self
                .metrics
                .iter()
                .any(|metric| metric.recipe.metric == recipes[0].metric)
            {
                continue;
            }
            // Of equals, `max_by_key` takes the last.
            let Some(recipe) = recipes.iter().rev().max_by_key(|recipe| self.rate(recipe)) else {
                continue;
            };
            if !only_countable || self.rate(recipe).0 {
                let operands = self.add_operands(recipe);
                self.metrics.push(Metric { recipe, operands });
            }
        }
    }

    pub fn gauges(&self) -> impl Iterator<Item = &Gauge> {
        self.events
            .iter()
            .filter_map(|chosen| chosen.gauge.as_ref().ok())
    }

    pub fn start(&mut self) {
        for chosen in &mut self.events {
            if let Ok(Err(error)) = chosen.gauge.as_mut().map(Gauge::start) {
                chosen.gauge = Err(error);
            }
        }
    }
}

impl Operands {
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.summands.iter().copied().chain(self.divisor)
    }
}
