//! Arguments that take any text, and have words for the shell to complete.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use papi::events::definitions::preset::PRESETS;
use papi::events::definitions::table;

#[derive(Clone, Copy)]
pub struct Suggest(fn() -> Vec<&'static str>);

impl Suggest {
    pub const PRESETS: Self = Self(|| PRESETS.iter().map(|preset| preset.name).collect());
    pub const CPUS: Self = Self(|| {
        let tables = table::all().unwrap_or_default();
        tables.iter().map(|table| table.name).collect()
    });

    pub fn words(self) -> Vec<&'static str> {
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
