//! The metric groups in `PAPI_EVENTS`: their events become columns, and the report records their formulas.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use super::columns::Columns;
use super::settings::{Settings, warn};
use crate::abi::{PAPI_ECNFLCT, PAPI_ECOUNT};
use crate::components;
use crate::error::{Error, Result};
use crate::eventset::PrivateSet;
use crate::metrics::{Chosen, Group};

impl Columns {
    /// A metric that cannot be counted is named once, as an event is.
    pub(super) fn add_group(&mut self, group: &Group, settings: &Settings) -> Result<()> {
        for metric in group.choose_formulas()? {
            if let Some(known) = self.metrics.iter().find(|own| own.name == metric.name) {
                if known.text() != metric.text() {
                    let clash = Error::invalid(
                        "An earlier group has another metric of that name. Rename one.",
                    );
                    self.note_dropped(
                        &format!("{} of {}", metric.name, group.name),
                        &clash,
                        settings,
                    );
                }
                continue;
            }
            let before = self.events.len();
            let added = (metric.events())
                .and_then(|events| events.iter().try_for_each(|name| self.add(name, false)));
            match added {
                Ok(()) => self.metrics.push(metric),
                Err(error) => {
                    self.truncate(before);
                    self.note_dropped(&metric.name, &error, settings);
                }
            }
        }
        Ok(())
    }

    /// Has the components whose counters cannot hold a group's events take turns.
    pub(super) fn multiplex_where_needed(&mut self, settings: &Settings) {
        if self.metrics.is_empty() || settings.multiplexes {
            return;
        }
        let owners = BTreeSet::from_iter(self.events.iter().map(|column| column.event.component));
        for component in owners
            .into_iter()
            .filter(|&own| components::get(own).multiplexes())
        {
            let mut codes = BTreeSet::new();
            let events = self.events.iter().map(|column| &column.event);
            let mut events =
                events.filter(|event| event.component == component && codes.insert(event.code));
            let added = PrivateSet::create()
                .and_then(|set| events.try_for_each(|event| set.add(event.clone())));
            if added.is_err_and(|error: Error| [PAPI_ECNFLCT, PAPI_ECOUNT].contains(&error.code()))
            {
                self.crowded.push(component);
            }
        }
        if !self.crowded.is_empty() {
            warn(
                "The events of PAPI_EVENTS need more counters than there are, so they are multiplexed: counts and metrics are estimates.",
            );
        }
    }

    /// The metrics whose events have all been counted.
    pub fn counted_metrics(&self) -> impl Iterator<Item = &Chosen> {
        let was_counted = |name: &&str| {
            let mut columns = self.events.iter();
            columns.any(|column| {
                column.name.eq_ignore_ascii_case(name) && column.was_counted.load(Relaxed)
            })
        };
        (self.metrics.iter()).filter(move |metric| {
            metric
                .events()
                .is_ok_and(|events| events.iter().all(was_counted))
        })
    }
}
