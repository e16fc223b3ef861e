//! The CPU that a listing is about: this machine's, or another that has a table.

use std::io::Write;

use anyhow::Context;
use papi::{Component, CpuTable, Event, EventInfo, Result};
use serde_json::{Value, json};

use super::hardware::Overview;
use super::listed::Listed;
use super::suggest::Suggest;
use crate::output;

#[derive(clap::Args)]
pub struct CpuOption {
    /// Show what the table of another CPU defines, such as skx or arm_n1; `papi_avail --list-cpus` has the names
    #[arg(long, value_name = "NAME", value_parser = Suggest::CPUS, hide_possible_values = true)]
    cpu: Option<String>,
}

/// What a listing describes.
#[derive(Clone, Copy)]
pub enum Subject {
    Host,
    Table(CpuTable),
}

impl CpuOption {
    pub fn subject(&self) -> anyhow::Result<Subject> {
        let Some(name) = &self.cpu else {
            return Ok(Subject::Host);
        };
        let names = || Suggest::CPUS.words().join(", ");
        let table = CpuTable::named(name)?
            .with_context(|| format!("no CPU table is named {name:?}. There are: {}", names()))?;
        Ok(Subject::Table(table))
    }
}

impl Subject {
    pub fn write_banner(self, out: &mut dyn Write, title: &str) -> anyhow::Result<()> {
        let Self::Table(table) = self else {
            return Ok(Overview::of_host()?.write_banner(out, title)?);
        };
        let counters = table.general_counters() + table.fixed_counters();
        let rows = [
            (
                "CPU table",
                format!("{} ({})", table.name(), table.description()),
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
            Self::Host => all.insert("hardware".into(), json!(Overview::of_host()?)),
            Self::Table(table) => all.insert("cpu_table".into(), table_json(table)),
        };
        if let Value::Object(members) = listing {
            all.extend(members);
        }
        Ok(output::json(out, &all)?)
    }

    pub fn presets(self) -> Result<Vec<Listed>> {
        match self {
            Self::Host => (Component::all()
                .filter(shows_presets)
                .flat_map(Component::presets))
            .map(|preset| Listed::plain(&preset, true))
            .collect(),
            Self::Table(table) => Ok(table.presets().map(Listed::from).collect()),
        }
    }

    pub fn user_events(self) -> Result<Vec<Listed>> {
        match self {
            Self::Host => Event::user_defined()?
                .iter()
                .map(|event| Listed::plain(event, true))
                .collect(),
            Self::Table(_) => Ok(Vec::new()),
        }
    }

    /// One event, with its qualifiers.
    pub fn event(self, name: &str) -> Result<Listed> {
        match self {
            Self::Host => Listed::with_qualifiers(&Event::named(name)?, true),
            Self::Table(table) => table.event(name).map(Listed::from),
        }
    }
}

fn preset_count(table: CpuTable) -> usize {
    table.presets().filter(EventInfo::is_available).count()
}

fn table_json(table: CpuTable) -> Value {
    json!({
        "name": table.name(),
        "aliases": table.aliases(),
        "description": table.description(),
        "general_counters": table.general_counters(),
        "fixed_counters": table.fixed_counters(),
        "presets": preset_count(table),
    })
}

pub fn write_tables(out: &mut dyn Write, as_json: bool) -> anyhow::Result<()> {
    let tables = CpuTable::all()?.into_iter();
    if as_json {
        let tables: Vec<_> = tables.map(table_json).collect();
        return Ok(output::json(out, &json!({ "cpu_tables": tables }))?);
    }
    let row = |table: CpuTable| {
        let (count, aliases) = (preset_count(table).to_string(), table.aliases().join(" "));
        vec![
            table.name().into(),
            count,
            table.description().into(),
            aliases,
        ]
    };
    let header = ["Name", "Presets", "CPUs", "Other names"];
    Ok(output::table(out, &header, tables.map(row), [1])?)
}

/// The CPU's presets are always listed, and a GPU's only where that works.
fn shows_presets(component: &Component) -> bool {
    *component == Component::CPU
        || (component.presets().next().is_some() && component.check().is_ok())
}
