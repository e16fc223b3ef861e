//! The folder of reports. Many processes share it, and none replaces another's file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process;

use super::job::Job;
use super::settings::{Settings, warn};
use crate::machine::clock;
use crate::sys;

/// Added to the number in a file name that is taken. Readers want a number there, and no rank or process id is as high.
const NUMBER_STEP: u64 = 10_000_000;
/// A report names its job within this many bytes.
const HEAD_BYTES: u64 = 1024;

fn report_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("rank_{number:06}.json"))
}

/// Whether a report begins with this member.
fn has_member(report: &Path, key: &str, value: &str) -> bool {
    let mut head = Vec::new();
    let _ = File::open(report).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    String::from_utf8_lossy(&head)
        .contains(&format!("\"{key}\":{}", serde_json::Value::from(value)))
}

fn is_of_job(report: &Path, job: &Job) -> bool {
    has_member(report, "job", &job.id)
}

/// On another node, a rank may end before this one's launcher starts. A batch job's name alone proves nothing.
fn is_of_launch(report: &Path, job: &Job) -> bool {
    let launch = job.launch.name.as_deref().filter(|_| job.launch.is_unique);
    launch.is_some_and(|launch| has_member(report, "launch", launch))
}

/// A rank that starts late must leave the reports of the quick ones, and two runs within a second must not mix.
fn holds_earlier_run(settings: &Settings, job: &Job) -> io::Result<bool> {
    let folder = &settings.folder;
    let changed = folder.metadata()?.modified()?;
    let mut files = folder
        .read_dir()?
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .peekable();
    Ok(files.peek().is_some()
        && match settings.rank.map(|rank| report_path(folder, rank.into())) {
            Some(own) if own.exists() => !is_of_job(&own, job),
            Some(_) => {
                changed < job.launched && !files.take(4).any(|file| is_of_launch(&file, job))
            }
            None => changed < job.started && !files.take(4).any(|file| is_of_job(&file, job)),
        })
}

fn set_aside(folder: &Path) -> io::Result<()> {
    let dated = format!("papi_hl_output-{}", sys::process::local_time_stamp());
    let names = std::iter::once(dated.clone()).chain((2..).map(|count| format!("{dated}-{count}")));
    let free = names
        .map(|name| folder.with_file_name(name))
        .find(|path| !path.is_symlink() && !path.exists());
    free.map_or(Ok(()), |free| fs::rename(folder, free))
}

/// At the first region: moves an earlier run's reports aside, and warns now if the report is likely to fail.
pub fn prepare(settings: &Settings, job: &Job) {
    let folder = &settings.folder;
    // If the folder has gone, another rank was quicker.
    if holds_earlier_run(settings, job).unwrap_or(false) {
        if let Some(cause) = set_aside(folder).err().filter(|_| folder.exists()) {
            warn(&format!(
                "Cannot rename {}: {cause}. It will hold the reports of more than one run.",
                folder.display()
            ));
        }
    }
    let nearest = folder.ancestors().find(|path| path.exists());
    let refusal = nearest.and_then(|path| sys::process::check_writable_folder(path).err());
    if let Some(cause) = refusal.filter(|cause| cause.kind() != ErrorKind::NotFound) {
        warn(&format!(
            "As things stand, the report cannot go in {}: {cause}. PAPI_OUTPUT_DIRECTORY chooses another place.",
            folder.display()
        ));
    }
}

/// Gives a file a name that no other has, or fails with `AlreadyExists`.
fn claim(temporary: &Path, name: &Path) -> io::Result<()> {
    match fs::hard_link(temporary, name) {
        // A file system without links.
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
            File::create_new(name)?;
            fs::rename(temporary, name)
        }
        outcome => outcome,
    }
}

/// Writes a report that appears whole or not at all. It replaces only `earlier`, this process's own.
pub fn save(
    settings: &Settings,
    is_child: bool,
    earlier: Option<&Path>,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let folder = &settings.folder;
    fs::create_dir_all(folder)?;
    // Process ids repeat across nodes and containers.
    let temporary = folder.join(format!(
        ".rank_{}-{}.tmp",
        process::id(),
        clock::real_nsec()
    ));
    let file = match File::create_new(&temporary) {
        // The counters of many threads may have taken the last descriptor.
        Err(cause) if cause.raw_os_error() == Some(libc::EMFILE) => {
            sys::process::with_most_descriptors(|| File::create_new(&temporary))?
        }
        outcome => outcome?,
    };
    // A network file system may tell of a full disk only when the data is flushed.
    let saved = fill(&file).and_then(|()| file.sync_data()).and_then(|()| {
        if let Some(earlier) = earlier {
            return fs::rename(&temporary, earlier).map(|()| earlier.to_owned());
        }
        // A rank's forked child leaves the plain name to its parent.
        let mut number = match settings.rank {
            Some(rank) => u64::from(rank) + u64::from(is_child) * NUMBER_STEP,
            None => process::id().into(),
        };
        loop {
            let name = report_path(folder, number);
            match claim(&temporary, &name) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += NUMBER_STEP,
                outcome => return outcome.map(|()| name),
            }
        }
    });
    drop(file);
    let _ = fs::remove_file(&temporary);
    saved
}
