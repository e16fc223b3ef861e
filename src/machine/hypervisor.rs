//! Whether this machine is virtual.

use super::files;
use crate::error::Result;
use crate::sys::root::Root;

const UNNAMED: &str = "unknown hypervisor";

/// How a hypervisor's CPUID signature or firmware vendor begins, and its usual name.
const NAMES: &[(&str, &str)] = &[
    ("KVM", "KVM"),
    ("Linux KVM", "KVM"),
    ("TCG", "QEMU"),
    ("QEMU", "QEMU"),
    ("linux,dummy-virt", "QEMU"),
    ("Microsoft Hv", "Hyper-V"),
    ("Virtual Machine", "Hyper-V"),
    ("VMware", "VMware"),
    ("Xen", "Xen"),
    ("xen", "Xen"),
    ("VBox", "VirtualBox"),
    ("VirtualBox", "VirtualBox"),
    ("bhyve", "bhyve"),
    ("Parallels", "Parallels"),
    ("Apple Virtualization", "Apple Virtualization"),
    ("Google Compute Engine", "Google Compute Engine"),
];

/// Arm has no instruction that names the hypervisor, so the firmware has to.
const FIRMWARE: [&str; 4] = [
    "sys/hypervisor/type",
    "sys/class/dmi/id/product_name",
    "sys/class/dmi/id/sys_vendor",
    "sys/firmware/devicetree/base/compatible",
];

/// The name of the hypervisor, such as `KVM`, or `None` if there is no sign of one.
pub fn hypervisor(root: &Root) -> Option<String> {
    let signature = signature(root).ok()??;
    Some(usual_name(&signature).map_or(signature, str::to_owned))
}

/// What the hypervisor calls itself in CPUID, such as `KVMKVMKVM`, or else its usual name.
pub(super) fn signature(root: &Root) -> Result<Option<String>> {
    if let Some(cpuid) = files::cpuid_of(root) {
        let present = cpuid(1, 0)[2] >> 31 == 1;
        return Ok(present.then(|| {
            let [_, name @ ..] = cpuid(0x4000_0000, 0);
            let bytes = name.map(u32::to_le_bytes);
            match String::from_utf8_lossy(bytes.as_flattened()).trim_matches(['\0', ' ']) {
                "" => UNNAMED.to_owned(),
                text => text.to_owned(),
            }
        }));
    }
    for path in FIRMWARE {
        if let Some(name) = root.text(path)?.as_deref().and_then(usual_name) {
            return Ok(Some(name.to_owned()));
        }
    }
    let cpuinfo = root.text("proc/cpuinfo")?.unwrap_or_default();
    let flags = files::field(&cpuinfo, "flags").unwrap_or_default();
    let flagged = flags.split_whitespace().any(|flag| flag == "hypervisor");
    Ok(flagged.then(|| UNNAMED.to_owned()))
}

fn usual_name(text: &str) -> Option<&'static str> {
    (NAMES.iter()).find_map(|(start, name)| text.starts_with(start).then_some(*name))
}
