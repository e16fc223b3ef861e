//! Which reports are ranks of one job.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::files::Source;
use super::input::{self, Depth};

pub struct Job {
    pub name: String,
    pub sources: Vec<Source>,
}

struct Origin {
    source: Source,
    folder: PathBuf,
    is_stat: bool,
    rank: Option<u64>,
    /// Shared by the reports of a process and of its forks. Upstream's reports have none.
    process: Option<String>,
    launch: Option<String>,
    launcher: Option<String>,
}

impl Origin {
    /// Gives the source back if it is no report, or a pipe, which can be read only once.
    fn read(mut source: Source) -> Result<Self, Source> {
        let header =
            (source.path.is_file()).then(|| input::read(&source.path, Depth::Origin, |_, _| {}));
        let Some(Ok(header)) = header else {
            return Err(source);
        };
        let (is_stat, own) = (header.program.is_some(), header.extension);
        let rank = own.rank.and_then(|rank| rank.parse().ok());
        source.rank = rank.filter(|_| is_stat).unwrap_or(source.rank);
        let path = source.path.canonicalize().unwrap_or(source.path.clone());
        Ok(Self {
            folder: path.parent().unwrap_or(&path).to_owned(),
            source,
            is_stat,
            rank,
            process: own.job,
            launch: own.launch,
            launcher: own.launcher,
        })
    }

    /// Reports that differ in this are never of one job.
    fn identity(&self) -> (bool, Option<String>, Option<PathBuf>) {
        match (self.rank, self.is_stat) {
            (Some(_), _) => (self.is_stat, self.launch.clone(), None),
            (None, true) => (true, None, Some(self.source.path.clone())),
            (None, false) => (false, self.process.clone(), Some(self.folder.clone())),
        }
    }

    /// Its file's name without the numbers.
    fn pattern(&self) -> String {
        let name = self.source.path.file_name().unwrap_or_default();
        name.to_string_lossy()
            .replace(|own: char| own.is_ascii_digit(), "")
    }
}

fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// For each report, how many other processes had its rank before it.
fn repetitions<'a>(reports: impl IntoIterator<Item = &'a Origin>) -> Vec<usize> {
    let mut holders = HashMap::<u64, Vec<(&Path, Option<&str>)>>::new();
    let repetition = |report: &'a Origin| {
        let Some(known) = report.rank.map(|rank| holders.entry(rank).or_default()) else {
            return 0;
        };
        let own = (report.folder.as_path(), report.process.as_deref());
        known
            .iter()
            .position(|other| *other == own)
            .unwrap_or_else(|| {
                known.push(own);
                known.len() - 1
            })
    };
    reports.into_iter().map(repetition).collect()
}

/// Not every launcher names its job. But a job has each rank once, so a repeated rank reveals another.
fn separate(reports: Vec<Origin>) -> Vec<Vec<Origin>> {
    let clues: [fn(&Origin) -> String; 3] = [
        |report| report.folder.display().to_string(),
        Origin::pattern,
        |report| report.launcher.clone().unwrap_or_default(),
    ];
    let repeats = |group: Vec<&Origin>| {
        repetitions(group)
            .into_iter()
            .filter(|&count| count > 0)
            .count()
    };
    let before = repeats(reports.iter().collect());
    let helps = |clue: &fn(&Origin) -> String| {
        let groups = group_by(&reports, |report| clue(report));
        groups.into_iter().map(repeats).sum::<usize>() < before
    };
    match clues.into_iter().find(helps) {
        Some(clue) => group_by(reports, clue)
            .into_iter()
            .flat_map(separate)
            .collect(),
        None => {
            let mut numbers = repetitions(&reports).into_iter();
            group_by(reports, |_| numbers.next())
        }
    }
}

fn job_of(reports: Vec<Origin>) -> Job {
    let first = &reports[0];
    let path = &first.source.path;
    let place = match path.parent() {
        Some(folder) if reports.len() > 1 && !folder.as_os_str().is_empty() => folder,
        _ => path,
    };
    let name = match &first.launch {
        Some(launch) => format!("{} ({launch})", place.display()),
        None => place.display().to_string(),
    };
    let mut sources = Vec::from_iter(reports.into_iter().map(|report| report.source));
    sources.sort_by_key(|source| source.rank);
    Job { name, sources }
}

/// At least one job. What cannot be read goes with the first, whose reading says why.
pub fn split(sources: Vec<Source>) -> Vec<Job> {
    let (mut reports, mut unread) = (Vec::new(), Vec::new());
    for source in sources {
        match Origin::read(source) {
            Ok(report) => reports.push(report),
            Err(source) => unread.push(source),
        }
    }
    let groups = group_by(reports, Origin::identity)
        .into_iter()
        .flat_map(separate);
    let mut jobs = Vec::from_iter(groups.map(job_of));
    match jobs.first_mut() {
        Some(first) => first.sources.append(&mut unread),
        None => jobs.push(Job {
            name: String::new(),
            sources: unread,
        }),
    }
    jobs
}
