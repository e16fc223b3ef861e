//! What stands between this user and the GPUs.

use papi::hardware::{self, GpuVendor};
use papi::{Component, ErrorKind, EventSet, diagnosis};

use super::{Finding, Status};

const ALLOW_COUNTING: &str = "echo 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' | sudo tee /etc/modprobe.d/nvidia-profiling.conf   # then rebuild the initramfs, and reboot";

fn check(component: &str) -> papi::Result<()> {
    Component::named(component)?.check()
}

fn sensors(title: &'static str, component: &str, if_working: &str) -> Finding {
    match check(component) {
        Ok(()) => Finding::new(title, Status::Ok, if_working),
        Err(reason) => Finding::new(title, Status::Limit, reason),
    }
}

/// Only a start shows a missing permission, or another profiler.
fn counters() -> Finding {
    let try_counting = || {
        check("cuda")?;
        EventSet::new(["cuda:::sm__ctas_launched.sum"])?.measure(|| ())?;
        hardware::gpus(GpuVendor::Nvidia)
    };
    match try_counting() {
        Ok(gpus) => {
            let mut names = Vec::from_iter(gpus.iter().map(|gpu| gpu.name.as_str()));
            names.dedup();
            let detail = format!(
                "Start on {}. This release has not been tested on a real GPU: run papi doctor --validate",
                names.join(", ")
            );
            Finding::new("GPU counters", Status::Ok, detail)
        }
        Err(reason) if reason.kind() == ErrorKind::Permission => {
            Finding::new("GPU counters", Status::Limit, reason).fix(ALLOW_COUNTING)
        }
        Err(reason) => Finding::new("GPU counters", Status::Limit, reason),
    }
}

/// Nothing for a vendor of whose GPUs there is no sign.
pub fn findings() -> Vec<Finding> {
    let has =
        |vendor: GpuVendor, component: &str| diagnosis::has_gpu(vendor) || check(component).is_ok();
    let mut findings = Vec::new();
    if has(GpuVendor::Nvidia, "nvml") {
        findings.extend([
            sensors("NVIDIA GPU", "nvml", "NVML gives its power and sensors"),
            counters(),
        ]);
    }
    if has(GpuVendor::Amd, "rocm_smi") {
        let caveat =
            "amdgpu gives its power and sensors. This has not been tested on a real AMD GPU";
        findings.push(sensors("AMD GPU", "rocm_smi", caveat));
    }
    findings
}
