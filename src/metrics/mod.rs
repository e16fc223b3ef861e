//! Metric groups: the files of `data/groups/` and the user's own. `docs/metrics.md` gives their format.

mod chosen;
#[cfg(test)]
mod tests;

use std::path::Path;

use once_cell::race::OnceBox;

pub use chosen::Chosen;

use crate::components::groups::{GroupFile, Machine};
use crate::components::perf::resolver::Pmus;
use crate::error::{Error, Result};
use crate::sys::environment;
use crate::text::{self, nearest, quoted};

const VARIABLE: &str = "PAPIX_GROUPS";

#[derive(Debug)]
pub struct Group {
    pub name: &'static str,
    /// What messages call it.
    label: &'static str,
    pub text: &'static str,
}

macro_rules! groups {
    ($($name:literal),+) => {
        &[$(Group { name: $name, label: $name, text: include_str!(concat!("../../data/groups/", $name, ".txt")) }),+]
    };
}

pub static GROUPS: &[Group] = groups![
    "system",
    "ipc",
    "topdown",
    "flops",
    "vectorisation",
    "intensity",
    "cache",
    "branches",
    "tlb",
    "energy",
    "memory",
    "gpu_flops",
    "gpu_memory",
    "gpu_energy"
];

/// The groups that `PAPIX_GROUPS` names. Their text stays in memory for the life of the process.
fn users_groups() -> Result<&'static [Group]> {
    static USERS: OnceBox<Vec<Group>> = OnceBox::new();
    let read = || {
        let files =
            environment::path(VARIABLE).map_or(Ok(Vec::new()), |path| text::files_at(&path))?;
        files
            .iter()
            .map(|file| Group::read(file))
            .collect::<Result<_>>()
            .map(Box::new)
    };
    Ok(USERS
        .get_or_try_init(read)
        .map_err(|error: Error| error.about(VARIABLE))?)
}

/// Every group. A user's takes the place of a built-in one of its name.
pub fn all() -> Result<Vec<&'static Group>> {
    let users = users_groups()?;
    let is_kept = |group: &&Group| {
        !users
            .iter()
            .any(|own| own.name.eq_ignore_ascii_case(group.name))
    };
    Ok(GROUPS.iter().filter(is_kept).chain(users).collect())
}

/// A group by its name in any case, or by the path of its `.txt` file.
pub fn find(name: &str) -> Result<&'static Group> {
    let name = name.trim();
    if name.to_ascii_lowercase().ends_with(".txt") {
        return Ok(Box::leak(Box::new(Group::read(Path::new(name))?)));
    }
    among(&all()?, name)
}

fn among(groups: &[&'static Group], name: &str) -> Result<&'static Group> {
    let named = |name: &str| {
        groups
            .iter()
            .copied()
            .find(|group| group.name.eq_ignore_ascii_case(name))
    };
    let american = || named(&name.to_ascii_lowercase().replace("ization", "isation"));
    named(name).or_else(american).ok_or_else(|| {
        let names = Vec::from_iter(groups.iter().map(|group| group.name));
        Error::no_event(format!(
            "There is no group {}. Did you mean {}? The groups are {}.",
            quoted(name),
            nearest(&[name], names.iter().copied(), |name| [name]).unwrap_or_default(),
            names.join(", ")
        ))
    })
}

impl Group {
    fn read(path: &Path) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            text: text::read(path)?.leak(),
            name: stem.into_owned().leak(),
            label: path.display().to_string().leak(),
        })
    }

    /// A group never includes itself, so a user's `memory.txt` can extend the built-in one.
    pub fn parse(&self) -> Result<GroupFile> {
        let includes = |name: &str| {
            let mut others = Vec::from_iter(users_groups()?.iter().chain(GROUPS));
            others.retain(|other| other.label != self.label);
            among(&others, name).map(|group| (group.label, group.text))
        };
        GroupFile::parse(self.label, self.text, &includes)
    }

    /// Its metrics, each with the formula that suits this machine best.
    pub fn choose_formulas(&self) -> Result<Vec<Chosen>> {
        Ok(chosen::choose_all(
            &self.parse()?,
            &Machine::of(Pmus::host())?,
        ))
    }
}
