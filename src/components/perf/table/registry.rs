//! All tables: the user's, then the built-in ones. Each is parsed on first use.

use std::path::Path;

use once_cell::race::OnceBox;

use super::contents::{CoreRole, Table};
use super::parse::{self, Source};
use crate::error::{Error, Result};
use crate::machine::cpu::Identity;
use crate::sys::environment;
use crate::text;

const VARIABLE: &str = "PAPIX_CPU_TABLES";

macro_rules! built_in {
    ($($stem:ident)*) => {
        &[$(Source {
            file: concat!(stringify!($stem), ".txt"),
            stem: stringify!($stem),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/cpus/", stringify!($stem), ".txt")),
            built_in: true,
        }),*]
    };
}

/// The first match wins, so `arm_pmuv3` follows the other Arm cores. Files that only serve `include` come last.
const BUILT_IN: &[Source] = built_in! {
    snb ivb ivb_ep hsw bdw skl skx icl icx adl_glc spr gnr mtl_rwc lnl_lnc adl_grt mtl_cmt lnl_skt arl_cmt zen1 zen2 zen3
    zen4 zen5 arm_ac53 arm_ac57 arm_ac76 arm_n1 arm_v1 arm_n2 arm_v2 arm_a64fx arm_pmuv3 generic
    sums intel intel_core intel_early intel_bridge intel_haswell intel_avx intel_avx512 intel_retired
    intel_walks intel_cove intel_atom amd_zen arm_speculative arm_cortex arm_dynamiq
    arm_neoverse intel_hsw_bdw intel_crestmont
};

pub struct TableRegistry {
    sources: Vec<Source>,
    tables: Vec<OnceBox<Table>>,
}

impl TableRegistry {
    /// The tables that `PAPIX_CPU_TABLES` names, then the built-in ones.
    pub fn system() -> Result<&'static Self> {
        static SYSTEM: OnceBox<TableRegistry> = OnceBox::new();
        SYSTEM.get_or_try_init(|| {
            let registry = match environment::path(VARIABLE) {
                Some(path) => Self::with_files(path.as_ref()).map_err(|e| e.about(VARIABLE))?,
                None => Self::built_in(),
            };
            Ok(Box::new(registry))
        })
    }

    pub fn built_in() -> Self {
        Self::of(BUILT_IN.to_vec())
    }

    /// The file `path` or the `.txt` files in the folder `path`, which are all checked, then the built-in tables.
    ///
    /// Their text stays in memory for the life of the process.
    pub fn with_files(path: &Path) -> Result<Self> {
        let files = text::files_at(path)?;
        let mut sources = Vec::new();
        for file in &files {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            sources.push(Source {
                text: text::read(file)?.leak(),
                file: file.display().to_string().leak(),
                stem: stem.into_owned().leak(),
                built_in: false,
            });
        }
        sources.extend(BUILT_IN);
        for (index, source) in sources.iter().enumerate().take(files.len()) {
            // A file without a name may use events of the files that include it, and is checked with them.
            parse::table(&sources, index, source.names().next().is_some())?;
        }
        if !(sources.iter()).any(|source| !source.built_in && source.names().next().is_some()) {
            let cause = "No table starts with a name line. In a folder, only .txt files are read.";
            return Err(Error::invalid(cause).about(path.display()));
        }
        Ok(Self::of(sources))
    }

    fn of(sources: Vec<Source>) -> Self {
        let tables = sources.iter().map(|_| OnceBox::new()).collect();
        Self { sources, tables }
    }

    pub fn for_cpu(&self, cpu: &Identity, role: CoreRole) -> Result<Option<&Table>> {
        self.first(|source| source.serves(cpu, role))
    }

    pub fn by_name(&self, name: &str) -> Result<Option<&Table>> {
        self.first(|source| source.names().any(|own| own.eq_ignore_ascii_case(name)))
    }

    pub fn all(&self) -> Result<Vec<&Table>> {
        (0..self.sources.len())
            .filter(|&index| self.sources[index].names().next().is_some())
            .map(|index| self.table(index))
            .collect()
    }

    fn first(&self, wanted: impl Fn(&Source) -> bool) -> Result<Option<&Table>> {
        let index = self.sources.iter().position(wanted);
        index.map(|index| self.table(index)).transpose()
    }

    fn table(&self, index: usize) -> Result<&Table> {
        self.tables[index]
            .get_or_try_init(|| parse::table(&self.sources, index, false).map(Box::new))
    }
}

/// The table for a core of this CPU. Every Arm core has one.
pub fn for_cpu(cpu: &Identity, role: CoreRole) -> Result<Option<&'static Table>> {
    TableRegistry::system()?.for_cpu(cpu, role)
}

/// The table with this name or alias, in any case.
pub fn by_name(name: &str) -> Result<Option<&'static Table>> {
    TableRegistry::system()?.by_name(name)
}

/// Every table, the user's first.
pub fn all() -> Result<Vec<&'static Table>> {
    TableRegistry::system()?.all()
}

/// The presets of a CPU that has no table, over the kernel's generic events.
pub fn generic() -> Result<&'static Table> {
    by_name("generic")?.ok_or_else(|| Error::no_event("No CPU table has the name \"generic\"."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_tables_pass_the_checks_for_users_tables() {
        for (index, source) in BUILT_IN.iter().enumerate() {
            let is_table = source.names().next().is_some();
            assert_eq!(parse::table(BUILT_IN, index, is_table).err(), None);
        }
    }

    #[test]
    fn every_file_in_the_folder_is_built_in() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/cpus");
        assert_eq!(text::files_at(&folder).unwrap().len(), BUILT_IN.len());
    }
}
