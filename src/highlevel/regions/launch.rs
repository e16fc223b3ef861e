//! What MPI launchers and batch systems tell a process of its job.

use std::env;

/// The variable with the rank, and those that name the launch that the rank is of. A launcher's own come before
/// those of the batch system around it, whose steps it may start on some nodes only.
const LAUNCHERS: [(&str, &[&str]); 7] = [
    (
        "OMPI_COMM_WORLD_RANK",
        &["PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"],
    ),
    ("ALPS_APP_PE", &["ALPS_APP_ID"]),
    ("PMI_RANK", &["PMI_JOBID", "PALS_APID"]),
    ("PMIX_RANK", &["PMIX_NAMESPACE"]),
    ("PALS_RANKID", &["PALS_APID"]),
    ("FLUX_TASK_RANK", &["FLUX_JOB_ID"]),
    ("SLURM_PROCID", &["SLURM_STEP_ID"]),
];
const BATCH_JOBS: [&str; 3] = ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"];
/// The name must fit in the head of a report.
const LONGEST_VALUE: usize = 100;

/// This process's place in a parallel job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Its MPI rank.
    pub rank: Option<u32>,
    /// The same for all ranks of one launch, such as `SLURM_JOB_ID=11 SLURM_STEP_ID=0`.
    pub name: Option<String>,
    /// Whether no other launch has that name.
    pub is_unique: bool,
    /// The variable that gave the rank.
    pub rank_variable: Option<&'static str>,
}

pub fn variable(name: &str) -> String {
    env::var_os(name)
        .unwrap_or_default()
        .to_string_lossy()
        .trim()
        .to_owned()
}

impl Launch {
    /// From the environment.
    pub fn current() -> Self {
        let ranked = |&(name, launch): &(&'static str, &'static [&'static str])| {
            Some((variable(name).parse::<u32>().ok()?, name, launch))
        };
        let launcher = LAUNCHERS.iter().find_map(ranked);
        let first_set = |names: &[&str]| {
            let mut values = names.iter().map(|name| (name, variable(name)));
            let (name, value) = values.find(|(_, value)| !value.is_empty())?;
            Some(format!("{name}={value:.LONGEST_VALUE$}"))
        };
        let parts = [
            first_set(&BATCH_JOBS),
            launcher.and_then(|(.., names)| first_set(names)),
        ];
        Self {
            rank: launcher.map(|(rank, ..)| rank),
            is_unique: parts[1].is_some(),
            name: parts
                .into_iter()
                .flatten()
                .reduce(|batch, launch| format!("{batch} {launch}")),
            rank_variable: launcher.map(|(_, name, _)| name),
        }
    }
}
