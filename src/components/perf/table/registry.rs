//! All tables: the user's, then the built-in ones. Each is parsed on first use.

use std::path::Path;

use once_cell::race::OnceBox;

use super::contents::Table;
use super::parse::{self, Source};
use crate::components::perf::cpu_match::CoreRole;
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

/// The first match wins, so `arm_pmuv3` follows the other Arm cores. A search reads them in this order, so the CPUs that are
/// most in use come first, and the files that only serve `include` last.
const BUILT_IN: &[Source] = built_in! {
    spr gnr icx skx zen5 zen4 zen3 zen2 arm_v2 arm_v1 arm_n2 arm_n1 arm_a64fx adl_glc adl_grt mtl_rwc mtl_cmt lnl_lnc lnl_skt
    arl_cmt ptl_cgc ptl_dkt nvl_cyc nvl_arw srf grr cwf icl skl bdw hsw ivb_ep ivb snb wsm nhm core knl slm atom
    zen6 zen1 amd_16h amd_15h amd_14h amd_12h amd_10h amd_k8
    arm_v3 arm_n3 arm_olympus arm_ampereone arm_monaka arm_thunderx2 arm_xgene arm_ac76 arm_ac57 arm_ac53 arm_pmuv3 generic
    sums intel intel_core intel_early intel_bridge intel_haswell intel_hsw_bdw intel_avx intel_avx512 intel_retired
    intel_walks intel_cove intel_lion intel_atom intel_crestmont intel_darkmont intel_l3 intel_old intel_fsb
    intel_nehalem intel_silvermont amd_zen amd_old amd_own_l2 amd_sse arm_speculative arm_cortex arm_dynamiq
    arm_neoverse arm_fujitsu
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
            let has_other_space = source.text.contains("  ") || source.text.contains('\t');
            assert!(!has_other_space, "{}", source.file);
        }
    }

    #[test]
    fn every_file_in_the_folder_is_built_in() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/cpus");
        assert_eq!(folder.read_dir().unwrap().count(), BUILT_IN.len());
    }
}
