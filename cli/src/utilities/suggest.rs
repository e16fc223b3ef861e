//! Arguments that take any text, and have words for the shell to complete.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use papi::{CpuTable, Event, MetricGroup};

#[derive(Clone, Copy)]
pub struct Suggest(fn() -> Vec<String>);

impl Suggest {
    pub const PRESETS: Self = Self(|| Event::presets().map(|preset| preset.to_string()).collect());
    pub const GROUPS: Self = Self(|| {
        MetricGroup::all()
            .map(|group| group.name().to_owned())
            .collect()
    });
    pub const CPUS: Self = Self(|| {
        let tables = CpuTable::all().unwrap_or_default();
        tables.iter().map(|table| table.name().to_owned()).collect()
    });

    pub fn words(self) -> Vec<String> {
        self.0()
    }
}

impl TypedValueParser for Suggest {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.words().into_iter().map(PossibleValue::new)))
    }
}
