//! The descriptions of machines that exist only as trees of files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::HardwareInfo;
use super::access::{Access, Seccomp};
use super::caches::{Associativity, Contents};
use super::cpu::{Identity, X86Vendor, arm_identity_of};
use super::files::CPUS;
use super::images::Images;
use super::memory::MemoryUse;
use super::topology::Topology;
use super::{clock, hypervisor};
use crate::abi::{PAPI_ESYS, PAPI_VENDOR_ARM_ARM, PAPI_VENDOR_INTEL};
use crate::sys::host::Segment;
use crate::sys::root::Root;

const XEON: &str = "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85\n\
    model name\t: Intel(R) Xeon(R) Gold 6148\nstepping\t: 4\nflags\t\t: fpu sse2\n";

const BIG_LITTLE: &str = "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n\
    CPU variant\t: 0x2\nCPU part\t: 0xd05\nCPU revision\t: 1\n\n\
    processor\t: 1\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0b\n";

struct Tree {
    root: Root,
    _directory: tempfile::TempDir,
}

impl Tree {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self {
            root: Root::at(directory.path()),
            _directory: directory,
        }
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.root.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
        self
    }

    fn cpu(&self, cpu: u32, file: &str, text: &str) -> &Self {
        self.write(&format!("{CPUS}/cpu{cpu}/{file}"), text)
    }

    fn cache(&self, index: u32, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.cpu(0, &format!("cache/index{index}/{name}"), text);
        }
    }

    /// Two sockets of two cores of two threads, on nodes 0 and 8. CPU n + 4 is n's sibling.
    fn two_sockets(online: &[u32]) -> Self {
        let tree = Self::new();
        let list = |wanted: &dyn Fn(u32) -> bool| {
            let cpus = online.iter().filter(|&&cpu| wanted(cpu));
            cpus.map(u32::to_string).collect::<Vec<_>>().join(",")
        };
        tree.write("proc/cpuinfo", XEON)
            .write(&format!("{CPUS}/online"), &list(&|_| true));
        tree.write(&format!("{CPUS}/cpufreq/boost"), "1");
        for cpu in 0..8 {
            let socket = cpu % 4 / 2;
            let node = format!("sys/devices/system/node/node{}", socket * 8);
            let memory = format!("Node {} MemTotal:  {} kB", socket * 8, 1024 << socket);
            tree.write(&format!("{node}/cpu{cpu}"), "")
                .write(&format!("{node}/meminfo"), &memory);
            tree.cpu(cpu, "uevent", "");
            if online.contains(&cpu) {
                tree.cpu(
                    cpu,
                    "topology/thread_siblings_list",
                    &list(&|n| n % 4 == cpu % 4),
                );
                tree.cpu(
                    cpu,
                    "topology/core_siblings_list",
                    &list(&|n| n % 4 / 2 == socket),
                );
            }
        }
        tree
    }
}

fn shape(topology: &Topology) -> [usize; 4] {
    [
        topology.present.len(),
        topology.sockets,
        topology.cores_per_socket,
        topology.threads_per_core,
    ]
}

#[test]
fn two_sockets_with_smt_and_sparse_nodes() {
    let tree = Tree::two_sockets(&[0, 1, 2, 3, 4, 5, 6, 7]);
    let topology = Topology::read(&tree.root).unwrap();
    assert_eq!(shape(&topology), [8, 2, 2, 2]);
    let nodes: Vec<_> = (topology
        .nodes
        .iter()
        .map(|node| (node.id, node.memory_kb(&tree.root).unwrap())))
    .collect();
    assert_eq!(nodes, [(0, Some(1024)), (8, Some(2048))]);
    assert_eq!(
        [5, 6, 8].map(|cpu| topology.node_of(cpu)),
        [Some(0), Some(1), None]
    );
}

#[test]
fn offline_cpus_invent_no_sockets() {
    let read = |online| Topology::read(&Tree::two_sockets(online).root).unwrap();
    let without_smt = read(&[0, 1, 2, 3]);
    assert_eq!(shape(&without_smt), [8, 2, 2, 1]);
    assert_eq!(without_smt.online_in(&without_smt.nodes[1]), 2);
    assert_eq!(without_smt.node_of(7), Some(1));
    assert_eq!(shape(&read(&[1, 2, 3, 7])), [8, 2, 2, 2]);
    assert_eq!(shape(&read(&[0, 4])), [8, 1, 1, 2]);
}

#[test]
fn an_x86_server() {
    let tree = Tree::two_sockets(&[0, 1, 2, 3]);
    tree.cpu(0, "cpufreq/cpuinfo_max_freq", "3700000").cpu(
        0,
        "cpufreq/cpuinfo_min_freq",
        "1000000",
    );
    for (index, level, contents, size, ways) in [
        (0, "1", "Instruction", "32K", "8"),
        (1, "1", "Data", "48K", "0"),
        (2, "3", "Unified", "28160K", "11"),
    ] {
        tree.cache(
            index,
            &[("level", level), ("type", contents), ("size", size)],
        );
        tree.cache(
            index,
            &[
                ("ways_of_associativity", ways),
                ("coherency_line_size", "64"),
            ],
        );
    }
    let machine = HardwareInfo::read(&tree.root).unwrap();
    let xeon = Identity::X86 {
        vendor: X86Vendor::Intel,
        family: 6,
        model: 85,
        stepping: 4,
    };
    assert_eq!(Identity::of_host(&tree.root), Ok(xeon));
    assert_eq!(
        (machine.processor.vendor, machine.processor.model),
        (PAPI_VENDOR_INTEL, 85)
    );
    assert_eq!(machine.processor.model_name, "Intel(R) Xeon(R) Gold 6148");
    assert_eq!((machine.max_mhz, machine.min_mhz), (3700, 1000));
    let caches: Vec<_> = (machine.caches.iter())
        .map(|cache| {
            (
                cache.level,
                cache.contents,
                cache.lines(),
                cache.associativity,
            )
        })
        .collect();
    let expected = [
        (1, Contents::Data, 768, Associativity::Full),
        (1, Contents::Instructions, 512, Associativity::Ways(8)),
        (3, Contents::Unified, 450_560, Associativity::Ways(11)),
    ];
    assert_eq!(caches, expected);
    assert_eq!(
        machine.cache(3, Contents::Data).map(|cache| cache.size),
        Some(28160 << 10)
    );
    assert_eq!(machine.cache(2, Contents::Data), None);
    assert_eq!(machine.hypervisor, None);
}

#[test]
fn a_sandbox_without_sysfs() {
    let tree = Tree::new();
    tree.write(
        "proc/cpuinfo",
        &format!("{}\nprocessor : 1", XEON.replace("sse2", "hypervisor")),
    );
    tree.write("proc/meminfo", "MemTotal:  4096 kB");
    let machine = HardwareInfo::read(&tree.root).unwrap();
    assert_eq!(shape(&machine.topology), [2, 1, 2, 1]);
    assert_eq!(
        machine.topology.nodes[0].memory_kb(&tree.root).unwrap(),
        Some(4096)
    );
    assert_eq!((machine.caches.len(), machine.tlbs.len()), (0, 0));
    assert_eq!(i64::from(machine.max_mhz), clock::max_mhz());
    assert_eq!(machine.hypervisor.as_deref(), Some("unknown hypervisor"));
}

#[test]
fn an_empty_tree_is_an_error_with_a_remedy() {
    let tree = Tree::new();
    let error = HardwareInfo::read(&tree.root).unwrap_err();
    assert_eq!(error.code(), PAPI_ESYS);
    assert!(
        error.to_string().contains("mount /proc and /sys"),
        "{error}"
    );
    assert_eq!(Identity::of_host(&tree.root), Ok(Identity::Unknown));
}

#[test]
fn an_arm_board_with_two_kinds_of_core() {
    let tree = Tree::new();
    tree.write("proc/cpuinfo", BIG_LITTLE);
    tree.write(
        "sys/firmware/devicetree/base/compatible",
        "linux,dummy-virt\0",
    );
    tree.cpu(2, "regs/identification/midr_el1", "0x00000000461f0010");
    tree.cache(
        0,
        &[
            ("level", "1"),
            ("type", "Data"),
            ("write_policy", "WriteBack"),
        ],
    );
    let arm = |implementer, part| Identity::Arm { implementer, part };
    assert_eq!(
        [0, 1, 2, 3].map(|cpu| arm_identity_of(&tree.root, cpu).unwrap()),
        [
            arm(0x41, 0xd05),
            arm(0x41, 0xd0b),
            arm(0x46, 1),
            Identity::Unknown
        ]
    );
    let HardwareInfo {
        processor, caches, ..
    } = HardwareInfo::read(&tree.root).unwrap();
    assert_eq!(
        (processor.vendor, &*processor.vendor_name),
        (PAPI_VENDOR_ARM_ARM, "ARM_ARM")
    );
    assert_eq!(processor.model_name, "Cortex-A55");
    let numbers = [
        processor.family,
        processor.model,
        processor.stepping,
        processor.revision,
    ];
    assert_eq!(numbers, [8, 0xd05, 2, 1]);
    assert_eq!(
        (caches[0].size, caches[0].lines(), caches[0].write_back),
        (0, 0, true)
    );
    assert_eq!(hypervisor(&tree.root).as_deref(), Some("QEMU"));
}

#[test]
fn the_cheap_identity_agrees_with_the_kernel() {
    let root = Root::at("/");
    let from_kernel = HardwareInfo::read(&root).unwrap().processor.identity;
    assert_ne!(from_kernel, Identity::Unknown);
    assert_eq!(Identity::of_host(&root), Ok(from_kernel));
}

#[test]
fn access_in_a_container() {
    let tree = Tree::new();
    assert_eq!(Access::read(&tree.root), Ok(Access::default()));
    tree.write(
        "proc/self/status",
        "CapEff:\t0000004000000000\nSeccomp:\t2\nSeccomp_filters:\t1",
    )
    .write("proc/self/uid_map", "         0          0 4294967295")
    .write("proc/sys/kernel/perf_event_paranoid", "-1")
    .write("proc/sys/kernel/nmi_watchdog", "1")
    .write("proc/sys/kernel/perf_user_access", "0")
    .write("proc/sys/kernel/perf_event_max_sample_rate", "25000")
    .write("sys/bus/event_source/devices/cpu_core/rdpmc", "2")
    .write("run/.containerenv", "");
    let expected = Access {
        paranoid: Some(-1),
        cap_perfmon: true,
        cap_sys_admin: false,
        seccomp: Seccomp::Filter,
        container: Some("podman".into()),
        nmi_watchdog: Some(true),
        rdpmc: Some(2),
        perf_user_access: Some(false),
        max_sample_rate: Some(25000),
    };
    assert_eq!(Access::read(&tree.root), Ok(expected));
    tree.write("proc/self/uid_map", "0 1000 1");
    assert!(!Access::read(&tree.root).unwrap().privileged());
}

#[test]
fn memory_use_marks_what_the_kernel_omits() {
    let tree = Tree::new();
    let status = "VmPeak:\t 900 kB\nVmSize:\t 800 kB\nRssFile:\t 30 kB\nRssShmem:\t 4 kB";
    let used = MemoryUse::read(&tree.write("proc/self/status", status).root).unwrap();
    let amounts = [used.peak, used.size, used.shared, used.locked];
    assert_eq!(amounts, [Some(900), Some(800), Some(34), None]);
}

#[test]
fn images_keep_odd_paths_whole() {
    let maps = b"1000-3000 r-xp 00000000 fe:00 11      /opt/my jobs/a b (deleted)\n\
        5000-6000 r-xp 00000000 00:00 0       [vdso]\n\
        6000-7000 rw-p 00000000 00:00 0 \n\
        9000-a000 r-xp 00000000 fe:00 12      /lib/caf\xe9  x.so\n";
    let segment = |start, file_end, end, writable: bool| Segment {
        start,
        file_end,
        end,
        executable: !writable,
        writable,
    };
    let objects = [
        vec![
            segment(0x1040, 0x2100, 0x2100, false),
            segment(0x3100, 0x3200, 0x4000, true),
            segment(0x4200, 0x4300, 0x4800, true),
        ],
        vec![segment(0x5000, 0x5800, 0x5800, false)],
        vec![segment(0x9000, 0x9800, 0x9800, false)],
    ];
    let Images { program, libraries } = Images::new(&objects, maps, 0x1000);
    assert_eq!(program.path.as_os_str(), "/opt/my jobs/a b");
    let parts = [program.text, program.data, program.bss];
    assert_eq!(parts, [0x1000..0x3000, 0x3100..0x4300, 0x4300..0x4800]);
    assert_eq!(libraries.len(), 1);
    assert_eq!(
        libraries[0].path.as_os_str(),
        OsStr::from_bytes(b"/lib/caf\xe9  x.so")
    );
    assert_eq!(libraries[0].data, 0..0);
}
