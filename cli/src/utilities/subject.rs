//! The CPU that a listing is about: this machine's, or another that has a table.

use std::io::Write;

use anyhow::Context;
use papi::catalog::{Code, user};
use papi::components;
use papi::discovery::natives;
use papi::error::{Error, Result};
use papi::events::definitions::formula::Formula;
use papi::events::definitions::preset::{self, PRESETS};
use papi::events::definitions::table::{self, Table};
use serde_json::{Value, json};

use super::hardware::Hardware;
use super::listed::{Listed, Part, kind_names, preset_codes};
use super::suggest::Suggest;
use crate::output;

#[derive(clap::Args)]
pub struct CpuOption {
    /// Show what the table of another CPU defines, such as skx or arm_n1; `papi_avail --list-cpus` has the names
    #[arg(long, value_name = "NAME", value_parser = Suggest::CPUS, hide_possible_values = true)]
    cpu: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Host,
    Table(&'static Table),
}

impl CpuOption {
    pub fn subject(&self) -> anyhow::Result<Subject> {
        let Some(name) = &self.cpu else {
            return Ok(Subject::Host);
        };
        let names = || Suggest::CPUS.words().join(", ");
        let table = table::by_name(name.trim())?
            .with_context(|| format!("no CPU table is named {name:?}. There are: {}", names()))?;
        Ok(Subject::Table(table))
    }
}

impl Subject {
    pub fn write_banner(self, out: &mut dyn Write, title: &str) -> anyhow::Result<()> {
        let Self::Table(table) = self else {
            return Ok(Hardware::of_host()?.write_banner(out, title)?);
        };
        let counters = table.counters.general + table.counters.fixed;
        let rows = [
            (
                "CPU table",
                format!("{} ({})", table.name, table.description),
            ),
            ("Number Hardware Counters", counters.to_string()),
            ("Checked on this machine", "no".to_owned()),
        ];
        Ok(super::hardware::write_banner(out, title, &rows)?)
    }

    /// Writes `listing` as a JSON object, after a member that says what it is about.
    pub fn write_json(self, out: &mut dyn Write, listing: Value) -> anyhow::Result<()> {
        let mut all = serde_json::Map::new();
        match self {
            Self::Host => all.insert("hardware".into(), json!(Hardware::of_host()?)),
            Self::Table(table) => all.insert("cpu_table".into(), table_json(table)),
        };
        if let Value::Object(members) = listing {
            all.extend(members);
        }
        Ok(output::json(out, &all)?)
    }

    pub fn presets(self) -> Result<Vec<Listed>> {
        match self {
            Self::Host => preset_codes().map(Listed::here).collect(),
            Self::Table(table) => Ok((0..PRESETS.len()).map(|i| preset_in(table, i)).collect()),
        }
    }

    pub fn user_events(self) -> Result<Vec<Listed>> {
        let indices = (0..).take_while(|&i| matches!(self, Self::Host) && user::at(i).is_some());
        (indices.map(|index| Listed::here(Code::User(index).number()))).collect()
    }

    /// Each working component's name and native events.
    pub fn natives(self) -> Result<Vec<(&'static str, Vec<Listed>)>> {
        if let Self::Table(table) = self {
            let events = table.native_names().map(|name| self.event(name));
            return Ok(vec![(CPU_COMPONENT, events.collect::<Result<_>>()?)]);
        }
        let mut found = Vec::new();
        for index in 0..components::count() {
            if components::enabled(index).is_ok_and(|component| component.usability().is_ok()) {
                let events = natives::list(index)?.into_iter().map(Listed::here);
                let name = components::get(index).descriptor().name;
                found.push((name, events.collect::<Result<_>>()?));
            }
        }
        Ok(found)
    }

    pub fn event(self, name: &str) -> Result<Listed> {
        let Self::Table(table) = self else {
            return Listed::named(name);
        };
        let name = name.trim();
        if let Some(index) = preset::index_of(name) {
            return Ok(preset_in(table, index));
        }
        let missing = || format!("The table of {} has no event {name:?}.", table.name);
        let event = (table.native(name)).ok_or_else(|| Error::no_event(missing()))?;
        let listed = Listed {
            name: event.name,
            available: true,
            component: CPU_COMPONENT,
            description: event.description,
            ..Listed::default()
        };
        Ok(listed.with_formula(&Formula::identity()))
    }
}

const CPU_COMPONENT: &str = "perf_event";

fn preset_in(table: &Table, index: usize) -> Listed {
    let preset = &PRESETS[index];
    let mut listed = Listed {
        name: preset.name.to_owned(),
        code: Some(Code::Preset(index).number() as u32),
        component: CPU_COMPONENT,
        short_description: preset.short.to_owned(),
        description: preset.long.to_owned(),
        kinds: kind_names(preset.kinds),
        ..Listed::default()
    };
    let Some(definition) = table.definitions(index).into_iter().next() else {
        listed.reason = Some(format!("The table of {} does not define it.", table.name));
        return listed.with_formula(&Formula::identity());
    };
    let part = |name: String| Part {
        description: (table.native(&name)).map_or_else(String::new, |event| event.description),
        name,
        code: None,
    };
    listed.available = true;
    listed.note = definition.note;
    listed.terms = definition.terms.into_iter().map(part).collect();
    listed.with_formula(&definition.formula)
}

fn preset_count(table: &Table) -> usize {
    let is_defined = |&index: &usize| !table.definitions(index).is_empty();
    (0..PRESETS.len()).filter(is_defined).count()
}

fn table_json(table: &Table) -> Value {
    json!({
        "name": table.name,
        "aliases": table.aliases,
        "description": table.description,
        "general_counters": table.counters.general,
        "fixed_counters": table.counters.fixed,
        "presets": preset_count(table),
    })
}

pub fn write_tables(out: &mut dyn Write, as_json: bool) -> anyhow::Result<()> {
    let tables = table::all()?.into_iter();
    if as_json {
        let tables: Vec<_> = tables.map(table_json).collect();
        return Ok(output::json(out, &json!({ "cpu_tables": tables }))?);
    }
    let row = |table: &Table| {
        let (count, aliases) = (preset_count(table).to_string(), table.aliases.join(" "));
        vec![table.name.into(), count, table.description.into(), aliases]
    };
    let header = ["Name", "Presets", "CPUs", "Other names"];
    Ok(output::table(out, &header, tables.map(row), [1])?)
}
