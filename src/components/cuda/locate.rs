//! Finding a CUPTI that has the range profiler, and that the driver is new enough for.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::abi::PAPI_ECMP;
use crate::error::{Error, Result};
use crate::sys::nvidia::cupti::Candidate;
use crate::sys::nvidia::{Library, path_in};
use crate::sys::root::Root;

const OLDEST: u32 = 12;
const NEWEST: u32 = 13;

/// Where a toolkit, or a conda environment, has its libraries.
const IN_TOOLKIT: [&str; 4] = ["extras/CUPTI/lib64", "lib64", "lib", "extras/CUPTI/lib"];
/// Where NVIDIA's wheels for CUDA 13 and 12 have them.
const IN_SITE_PACKAGES: [&str; 2] = ["nvidia/cu13/lib", "nvidia/cuda_cupti/lib"];

/// `driver_major` is the newest release of CUDA that the driver serves.
pub fn cupti(driver_major: u32) -> Result<Candidate> {
    if let Some(path) = path_in("PAPI_CUDA_CUPTI") {
        let named = Library::open(&path).and_then(Candidate::new);
        return named.map_err(|error| error.about("PAPI_CUDA_CUPTI"));
    }
    let newest = driver_major.clamp(OLDEST, NEWEST);
    let sonames = Vec::from_iter(
        (OLDEST..=newest)
            .rev()
            .map(|major| format!("libcupti.so.{major}")),
    );
    // Two copies in one process would compete for the driver's hooks, so the program's own comes first.
    let loaded = sonames
        .iter()
        .filter_map(|soname| Library::if_loaded(soname));
    // The empty folder stands for the loader's own search.
    let folders = (chosen_folders().chain([PathBuf::new()]))
        .chain(std::iter::once_with(usual_folders).flatten());
    let files = folders.flat_map(|folder| sonames.iter().map(move |soname| folder.join(soname)));
    let found = loaded.chain(files.filter_map(|file| Library::open(&file).ok()));
    let mut too_old: Option<Error> = None;
    for library in found {
        match Candidate::new(library) {
            Ok(candidate) => return Ok(candidate),
            Err(error) => too_old = too_old.or(Some(error)),
        }
    }
    let wheel = if newest == OLDEST {
        "nvidia-cuda-cupti-cu12"
    } else {
        "nvidia-cuda-cupti"
    };
    let seen = too_old.map(|error| format!(" {error}")).unwrap_or_default();
    Err(Error::new(
        PAPI_ECMP,
        format!(
            "No CUPTI of CUDA 12.6 to {newest}.x: set PAPI_CUDA_ROOT to a toolkit, or run `pip install {wheel}`.{seen}"
        ),
    ))
}

fn in_toolkit(toolkit: PathBuf) -> [PathBuf; 4] {
    IN_TOOLKIT.map(|folder| toolkit.join(folder))
}

/// Those that upstream's variables lead to.
fn chosen_folders() -> impl Iterator<Item = PathBuf> {
    let runtime = path_in("PAPI_CUDA_RUNTIME").and_then(|file| prefix_of(&file));
    (path_in("PAPI_CUDA_ROOT").into_iter().chain(runtime)).flat_map(in_toolkit)
}

/// The `/usr` of `/usr/bin/python3`.
fn prefix_of(file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.parent()?.to_owned())
}

fn list_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    // An empty or relative entry would load code from whatever folder the program is in.
    env::split_paths(&list)
        .filter(|folder| folder.is_absolute())
        .collect()
}

fn prefix_of_program(name: &str) -> Option<PathBuf> {
    let mut files = list_in("PATH").into_iter().map(|folder| folder.join(name));
    prefix_of(&files.find(|file| file.is_file())?)
}

/// Each `lib/python3.N/site-packages` of a prefix, and Debian's name for that.
fn site_packages(prefix: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(prefix.join("lib"))
        .into_iter()
        .flatten()
        .flatten();
    let pythons =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("python3"));
    let both = |python: fs::DirEntry| {
        ["site-packages", "dist-packages"].map(|own| python.path().join(own))
    };
    pythons.flat_map(both).collect()
}

fn usual_folders() -> Vec<PathBuf> {
    let system = |path: &str| Some(Root::system().path(path));
    let toolkits = [
        path_in("CUDA_HOME"),
        path_in("CUDA_PATH"),
        path_in("CONDA_PREFIX"),
        prefix_of_program("nvcc"),
        system("usr/local/cuda"),
        system("opt/cuda"),
    ];
    let pythons = [
        path_in("VIRTUAL_ENV"),
        path_in("CONDA_PREFIX"),
        prefix_of_program("python3"),
        path_in("HOME").map(|home| home.join(".local")),
        system("usr/local"),
    ];
    let sites = (list_in("PYTHONPATH").into_iter())
        .chain(pythons.into_iter().flatten().flat_map(site_packages));
    let wheels = sites.flat_map(|site| IN_SITE_PACKAGES.map(|folder| site.join(folder)));
    (toolkits.into_iter().flatten().flat_map(in_toolkit))
        .chain(wheels)
        .collect()
}
