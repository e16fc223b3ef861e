//! What limits counting for this process.

use super::files::{self, field};
use crate::error::Result;
use crate::sys::root::Root;

const CAP_SYS_ADMIN: u32 = 21;
const CAP_PERFMON: u32 = 38;

/// Files that container runtimes leave, and the runtime's name.
const CONTAINER_MARKS: [(&str, &str); 3] = [
    (".dockerenv", "docker"),
    ("run/.containerenv", "podman"),
    (".singularity.d", "apptainer"),
];

/// How seccomp restricts the process's system calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seccomp {
    /// Not at all.
    #[default]
    Off,
    /// To reading, writing and exiting.
    Strict,
    /// By a filter, which may or may not allow `perf_event_open`.
    Filter,
}

/// What limits counting for this process. A setting is `None` where the kernel lacks it or withholds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// `kernel.perf_event_paranoid`, which every kernel with perf events has.
    pub paranoid: Option<i32>,
    /// It has `CAP_PERFMON` in the first user namespace. In any other, that grants nothing.
    pub cap_perfmon: bool,
    /// The same for `CAP_SYS_ADMIN`.
    pub cap_sys_admin: bool,
    /// Its seccomp mode.
    pub seccomp: Seccomp,
    /// The container runtime's name, such as `docker`.
    pub container: Option<String>,
    /// `kernel.nmi_watchdog`, which holds one hardware counter while it is on.
    pub nmi_watchdog: Option<bool>,
    /// x86's `rdpmc` setting: 0 never, 1 for mapped events, 2 always.
    pub rdpmc: Option<u32>,
    /// arm64's `kernel.perf_user_access`.
    pub perf_user_access: Option<bool>,
    /// `kernel.perf_event_max_sample_rate`, in overflows a second.
    pub max_sample_rate: Option<u32>,
}

impl Access {
    pub(crate) fn read(root: &Root) -> Result<Self> {
        let setting = |name: &str| files::number::<i32>(root, format!("proc/sys/kernel/{name}"));
        let rdpmc = |pmu| files::number(root, format!("sys/bus/event_source/devices/{pmu}/rdpmc"));
        let status = root.text("proc/self/status")?.unwrap_or_default();
        let effective = field(&status, "CapEff").and_then(|hex| u64::from_str_radix(hex, 16).ok());
        let capabilities = match effective {
            Some(bits) if in_first_user_namespace(root)? => bits,
            _ => 0,
        };
        Ok(Self {
            paranoid: setting("perf_event_paranoid")?,
            cap_perfmon: capabilities & (1 << CAP_PERFMON) != 0,
            cap_sys_admin: capabilities & (1 << CAP_SYS_ADMIN) != 0,
            seccomp: match field(&status, "Seccomp") {
                Some("1") => Seccomp::Strict,
                Some("2") => Seccomp::Filter,
                _ => Seccomp::Off,
            },
            container: container(root)?,
            nmi_watchdog: setting("nmi_watchdog")?.map(|value| value != 0),
            rdpmc: rdpmc("cpu")?.or(rdpmc("cpu_core")?),
            perf_user_access: setting("perf_user_access")?.map(|value| value != 0),
            max_sample_rate: files::number(root, "proc/sys/kernel/perf_event_max_sample_rate")?,
        })
    }

    /// Whether the process is exempt from the paranoid levels up to 2.
    pub fn privileged(&self) -> bool {
        self.cap_perfmon || self.cap_sys_admin
    }
}

/// The first namespace maps every user to itself, as user_namespaces(7) describes.
fn in_first_user_namespace(root: &Root) -> Result<bool> {
    let map = root.text("proc/self/uid_map")?;
    Ok(map.is_none_or(|map| map.split_whitespace().eq(["0", "0", "4294967295"])))
}

fn container(root: &Root) -> Result<Option<String>> {
    if let Some((_, name)) = (CONTAINER_MARKS.iter()).find(|(mark, _)| root.path(mark).exists()) {
        return Ok(Some((*name).to_owned()));
    }
    if root.path("run/secrets/kubernetes.io").exists() {
        return Ok(Some("kubernetes".to_owned()));
    }
    root.text("run/systemd/container")
}
