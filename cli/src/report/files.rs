//! Finding the report files, and reading each in turn.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::output::printable;

/// The exit status when the output lacks some of the files.
const SOME_SKIPPED: u8 = 3;
pub const NONE_READABLE: &str = "no file is a readable report";

#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// The number in `rank_000012.json`, or else the file's place in the list.
    pub rank: u64,
}

#[derive(Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let inner = folder.join("papi_hl_output");
    let folder = if inner.is_dir() { &inner } else { folder };
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        listed.with_context(|| format!("cannot list {}", folder.display()))?;
    // Opening a pipe would wait for ever. A broken link is kept, so that it is reported as skipped.
    paths.retain(|path| path.is_file() || !path.exists());
    paths.retain(|path| !name_of(path).starts_with('.') || is_half_written(path));
    if paths.is_empty() {
        bail!(
            "{} has no reports. A program with regions writes them when it exits",
            folder.display()
        );
    }
    Ok(paths)
}

fn is_half_written(path: &Path) -> bool {
    name_of(path).starts_with(".rank_")
}

/// The given files, and the reports in the given folders, sorted by rank.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut files = Vec::new();
    for path in paths {
        match path
            .metadata()
            .with_context(|| format!("cannot read {}", path.display()))?
            .is_dir()
        {
            true => files.extend(files_in(path)?),
            false => files.push(path.clone()),
        }
    }
    let number = |path: &Path| {
        name_of(path)
            .strip_prefix("rank_")?
            .split('.')
            .next()?
            .parse::<u64>()
            .ok()
    };
    files.sort_by_cached_key(|path| {
        (
            number(path).is_none(),
            number(path),
            path.canonicalize().unwrap_or(path.clone()),
        )
    });
    files.dedup_by_key(|path| path.canonicalize().unwrap_or(path.clone()));
    let source = |(path, place): (PathBuf, u64)| Source {
        rank: number(&path).unwrap_or(place),
        path,
    };
    Ok(files.into_iter().zip(0..).map(source).collect())
}

/// Like [`try_each`], but it fails if all files do.
pub fn read_each(
    sources: &[Source],
    read: impl FnMut(usize, &Source) -> Result<()>,
) -> Result<Vec<Skipped>> {
    let skipped = try_each(sources, read)?;
    ensure!(skipped.len() < sources.len(), NONE_READABLE);
    Ok(skipped)
}

/// Passes each file to `read`. One that fails is named on stderr and skipped.
pub fn try_each(
    sources: &[Source],
    mut read: impl FnMut(usize, &Source) -> Result<()>,
) -> Result<Vec<Skipped>> {
    let style = ProgressStyle::with_template("Reading reports {wide_bar} {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(sources.len() as u64).with_style(style);
    let mut skipped = Vec::new();
    for (place, source) in sources.iter().enumerate() {
        let outcome = match is_half_written(&source.path) {
            true => Err(anyhow::anyhow!(
                "its process is still writing it, or was killed meanwhile"
            )),
            false => read(place, source),
        };
        if let Err(error) = outcome {
            let (file, reason) = (source.path.display().to_string(), format!("{error:#}"));
            progress.suspend(|| complain(&format!("skipped {file}: {reason}")));
            skipped.push(Skipped { file, reason });
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(skipped)
}

pub fn complain(message: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "papi: {}", printable(message));
}

pub fn status(skipped: &[Skipped]) -> ExitCode {
    if skipped.is_empty() {
        ExitCode::SUCCESS
    } else {
        SOME_SKIPPED.into()
    }
}
