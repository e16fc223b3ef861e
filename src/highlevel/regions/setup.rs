//! What is decided once, at a process's first region.

use super::columns::Columns;
use super::job::Job;
use super::settings::Settings;
use crate::components;

pub struct Setup {
    pub settings: Settings,
    pub columns: Columns,
    pub job: Job,
}

impl Setup {
    pub fn multiplexes(&self, component: usize) -> bool {
        self.settings.multiplexes && components::get(component).multiplexes()
            || self.columns.crowded.contains(&component)
    }
}
