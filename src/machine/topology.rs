//! How CPUs group into cores, sockets and memory nodes.

use std::collections::BTreeSet;

use super::files::{self, CPUS};
use crate::error::Result;
use crate::sys::root::Root;

const NODES: &str = "sys/devices/system/node";

/// Sockets, cores and threads are those online. Where they differ in size, the largest counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    /// Every CPU in the machine, online or not.
    pub present: Vec<u32>,
    pub online: Vec<u32>,
    pub sockets: usize,
    pub cores_per_socket: usize,
    pub threads_per_core: usize,
    /// At least one, in the kernel's order.
    pub nodes: Vec<Node>,
}

/// A NUMA node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The kernel's number for it. The numbers may have gaps.
    pub id: u32,
    /// Its CPUs, online or not.
    pub cpus: Vec<u32>,
    /// The file that states its memory, and the key in it.
    meminfo: (String, String),
}

impl Node {
    /// Read on demand, since the kernel takes long to compose that file.
    pub fn memory_kb(&self, root: &Root) -> Result<Option<u64>> {
        let (path, key) = &self.meminfo;
        Ok(root
            .text(path)?
            .and_then(|text| files::kilobytes(&text, key)))
    }
}

impl Topology {
    pub fn read(root: &Root) -> Result<Self> {
        let online = online_cpus(root)?;
        let mut present = listed_or_numbered(root, CPUS, "present", "cpu")?;
        present.extend(&online);
        present.sort_unstable();
        present.dedup();
        let cores = groups(root, &online, "thread_siblings_list", |cpu| vec![cpu])?;
        let sockets = groups(root, &online, "core_siblings_list", |_| online.clone())?;
        let cores_in =
            |socket: &BTreeSet<u32>| cores.iter().filter(|core| core.is_subset(socket)).count();
        Ok(Self {
            sockets: sockets.len(),
            cores_per_socket: sockets.iter().map(cores_in).fold(1, usize::max),
            threads_per_core: cores.iter().map(BTreeSet::len).fold(1, usize::max),
            nodes: nodes(root, &present)?,
            present,
            online,
        })
    }

    /// How many of a node's CPUs are online.
    pub fn online_in(&self, node: &Node) -> usize {
        let is_online = |cpu: &&u32| self.online.binary_search(cpu).is_ok();
        node.cpus.iter().filter(is_online).count()
    }

    /// The position in `nodes` of a CPU's node.
    pub fn node_of(&self, cpu: u32) -> Option<usize> {
        self.nodes.iter().position(|node| node.cpus.contains(&cpu))
    }
}

/// The online CPUs, divided as the sibling list `file` says, or as `otherwise` does without it.
fn groups(
    root: &Root,
    online: &[u32],
    file: &str,
    otherwise: impl Fn(u32) -> Vec<u32>,
) -> Result<Vec<BTreeSet<u32>>> {
    let mut left: BTreeSet<u32> = online.iter().copied().collect();
    let mut groups = Vec::new();
    while let Some(cpu) = left.pop_first() {
        // The last CPU has no siblings left.
        let listed = match left.is_empty() {
            true => None,
            false => files::cpu_list(root, format!("{CPUS}/cpu{cpu}/topology/{file}"))?,
        };
        let siblings = listed.unwrap_or_else(|| otherwise(cpu)).into_iter();
        groups.push(
            siblings
                .filter(|sibling| left.remove(sibling))
                .chain([cpu])
                .collect(),
        );
    }
    Ok(groups)
}

/// The numbers of a folder's entries. Reading the file that lists them costs less than reading the folder.
fn listed_or_numbered(root: &Root, folder: &str, file: &str, prefix: &str) -> Result<Vec<u32>> {
    let listed = files::cpu_list(root, format!("{folder}/{file}"))?;
    listed.map_or_else(|| files::numbered(root, folder, prefix), Ok)
}

fn nodes(root: &Root, present: &[u32]) -> Result<Vec<Node>> {
    let ids = listed_or_numbered(root, NODES, "online", "node")?;
    if ids.is_empty() {
        // A kernel built without NUMA sees one node.
        return Ok(vec![Node {
            id: 0,
            cpus: present.to_vec(),
            meminfo: ("proc/meminfo".into(), "MemTotal".into()),
        }]);
    }
    let node = |&id| {
        let directory = format!("{NODES}/node{id}");
        Ok(Node {
            id,
            // Unlike `cpulist`, the links include offline CPUs.
            cpus: match ids.len() {
                1 => present.to_vec(),
                _ => files::numbered(root, &directory, "cpu")?,
            },
            meminfo: (
                format!("{directory}/meminfo"),
                format!("Node {id} MemTotal"),
            ),
        })
    };
    ids.iter().map(node).collect()
}

/// The CPUs that can run something now, in ascending order. There is at least one.
pub fn online_cpus(root: &Root) -> Result<Vec<u32>> {
    let path = format!("{CPUS}/online");
    if let Some(cpus) = files::cpu_list(root, &path)?.filter(|cpus| !cpus.is_empty()) {
        return Ok(cpus);
    }
    // Sandboxes often mount /proc without /sys.
    let cpuinfo = root.text("proc/cpuinfo")?.unwrap_or_default();
    let cpus: Vec<u32> = (cpuinfo.lines())
        .filter_map(|line| files::integer(files::field(line, "processor")?))
        .collect();
    if cpus.is_empty() {
        return Err(files::unreadable(root, &path));
    }
    Ok(cpus)
}
