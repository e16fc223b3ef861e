//! The calls that describe the machine and the process. What they return is never freed or changed.

use std::ffi::{OsStr, c_char, c_int, c_longlong};
use std::os::unix::ffi::OsStrExt;
use std::{array, ptr};

use once_cell::race::OnceBox;

use super::guard;
use super::pointers::{fill, place};
use crate::abi::*;
use crate::error::Result;
use crate::machine::HardwareInfo;
use crate::machine::caches::{Associativity, Cache, Contents, Tlb};
use crate::machine::cpu::Identity;
use crate::machine::images::{Image, Images};
use crate::machine::memory::MemoryUse;
use crate::sys::host;
use crate::sys::root::Root;

fn once_initialised<T>(describe: fn() -> Result<&'static T>) -> *const T {
    guard::cold_or(ptr::null(), || {
        crate::library::require_initialised()?;
        describe().map(ptr::from_ref)
    })
}

/// The processor, its topology and its caches, or NULL on failure.
///
/// # Example
/// ```c
/// const PAPI_hw_info_t *machine = PAPI_get_hardware_info();
/// printf("%d CPUs: %s\n", machine->totalcpus, machine->model_string);
/// ```
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_hardware_info() -> *const PAPI_hw_info_t {
    once_initialised(hardware_info)
}

/// The program's path and addresses, or NULL on failure.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_executable_info() -> *const PAPI_exe_info_t {
    once_initialised(executable_info)
}

/// The libraries that are loaded now, or NULL on failure. Earlier results stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn PAPI_get_shared_lib_info() -> *const PAPI_shlib_info_t {
    once_initialised(shared_lib_info)
}

/// The process's use of memory in KiB, and the page size in bytes.
///
/// # Arguments
/// - `dest`: gets the figures.
///
/// # Errors
/// - `PAPI_ESYS`: /proc cannot be read.
/// - `PAPI_EINVAL`: an argument is a NULL pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_dmem_info(dest: *mut PAPI_dmem_info_t) -> c_int {
    guard::cold(|| {
        // SAFETY: `dest` is NULL or points to the caller's structure.
        let dest = unsafe { place(dest) }?;
        *dest = memory_info()?;
        Ok(())
    })
}

/// A C structure whose pointers are mere addresses, or lead to memory that never changes.
struct Frozen<T>(T);

// SAFETY: nothing is written through the pointers.
unsafe impl<T> Send for Frozen<T> {}
// SAFETY: threads that share it only read it.
unsafe impl<T> Sync for Frozen<T> {}

pub(super) fn hardware_info() -> Result<&'static PAPI_hw_info_t> {
    static INFO: OnceBox<PAPI_hw_info_t> = OnceBox::new();
    INFO.get_or_try_init(|| Ok(Box::new(describe(HardwareInfo::host()?))))
}

pub(super) fn executable_info() -> Result<&'static PAPI_exe_info_t> {
    static INFO: OnceBox<Frozen<PAPI_exe_info_t>> = OnceBox::new();
    let gather = || -> Result<_> {
        let program = Images::of_this_process()?.program;
        Ok(Box::new(Frozen(PAPI_exe_info_t {
            fullname: path_array(program.path.as_os_str()),
            address_info: address_map(&program, program.path.file_name().unwrap_or_default()),
        })))
    };
    Ok(&INFO.get_or_try_init(gather)?.0)
}

/// Each distinct list is kept for good, since a thread may be reading it, and reused if it recurs.
pub(super) fn shared_lib_info() -> Result<&'static PAPI_shlib_info_t> {
    struct Snapshot {
        libraries: Vec<Image>,
        info: Frozen<PAPI_shlib_info_t>,
        _maps: Frozen<Vec<PAPI_address_map_t>>,
        next: OnceBox<Snapshot>,
    }
    static FIRST: OnceBox<Snapshot> = OnceBox::new();
    let libraries = Images::of_this_process()?.libraries;
    let take = || {
        let map_of = |image| address_map(image, image.path.as_os_str());
        let mut maps: Vec<_> = libraries.iter().map(map_of).collect();
        let map = if maps.is_empty() {
            ptr::null_mut()
        } else {
            maps.as_mut_ptr()
        };
        Box::new(Snapshot {
            libraries: libraries.clone(),
            info: Frozen(PAPI_shlib_info_t {
                map,
                count: int(maps.len()),
            }),
            _maps: Frozen(maps),
            next: OnceBox::new(),
        })
    };
    let mut snapshot = FIRST.get_or_init(take);
    while snapshot.libraries != libraries {
        snapshot = snapshot.next.get_or_init(take);
    }
    Ok(&snapshot.info.0)
}

pub(super) fn memory_info() -> Result<PAPI_dmem_info_t> {
    let used = MemoryUse::read(&Root::at("/"))?;
    let amount = |kb: Option<u64>| kb.map_or(PAPI_EINVAL.into(), |kb| kb as c_longlong);
    Ok(PAPI_dmem_info_t {
        peak: amount(used.peak),
        size: amount(used.size),
        resident: amount(used.resident),
        high_water_mark: amount(used.peak_resident),
        shared: amount(used.shared),
        text: amount(used.text),
        library: amount(used.libraries),
        heap: amount(used.heap),
        locked: amount(used.locked),
        stack: amount(used.stack),
        pagesize: host::page_size() as c_longlong,
        pte: amount(used.page_tables),
    })
}

pub(super) fn int(number: impl TryInto<c_int>) -> c_int {
    number.try_into().unwrap_or(c_int::MAX)
}

pub(super) fn associativity_code(associativity: Associativity) -> c_int {
    match associativity {
        Associativity::Unknown => 0,
        Associativity::Ways(ways) => int(ways),
        Associativity::Full => i16::MAX.into(),
    }
}

fn text_array<const N: usize>(text: &str) -> [c_char; N] {
    let mut array = [0; N];
    fill(&mut array, text);
    array
}

/// A path is bytes, which `fill` would not keep.
fn path_array<const N: usize>(path: &OsStr) -> [c_char; N] {
    let bytes = &path.as_bytes()[..path.len().min(N - 1)];
    array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char))
}

fn address_map(image: &Image, name: &OsStr) -> PAPI_address_map_t {
    PAPI_address_map_t {
        name: path_array(name),
        text_start: image.text.start as vptr_t,
        text_end: image.text.end as vptr_t,
        data_start: image.data.start as vptr_t,
        data_end: image.data.end as vptr_t,
        bss_start: image.bss.start as vptr_t,
        bss_end: image.bss.end as vptr_t,
    }
}

fn describe(machine: &HardwareInfo) -> PAPI_hw_info_t {
    let (processor, topology) = (&machine.processor, &machine.topology);
    let node_sizes = topology.nodes.iter().map(|node| topology.online_in(node));
    PAPI_hw_info_t {
        ncpu: int(node_sizes.fold(1, usize::max)),
        threads: int(topology.threads_per_core),
        cores: int(topology.cores_per_socket),
        sockets: int(topology.sockets),
        nnodes: int(topology.nodes.len()),
        totalcpus: int(topology.present.len()),
        vendor: processor.vendor,
        vendor_string: text_array(&processor.vendor_name),
        model: int(match processor.identity {
            // Upstream's callers find Arm's revision here, and its part in `cpuid_model`.
            Identity::Arm { .. } => processor.revision,
            _ => processor.model,
        }),
        model_string: text_array(&processor.model_name),
        revision: processor.revision as f32,
        cpuid_family: int(processor.family),
        cpuid_model: int(processor.model),
        cpuid_stepping: int(processor.stepping),
        cpu_max_mhz: int(machine.max_mhz),
        cpu_min_mhz: int(machine.min_mhz),
        mem_hierarchy: hierarchy(machine),
        virtualized: machine.hypervisor.is_some().into(),
        virtual_vendor_string: text_array(machine.hypervisor.as_deref().unwrap_or_default()),
        virtual_vendor_version: text_array(""),
        mhz: machine.max_mhz as f32,
        clock_mhz: int(machine.max_mhz),
        reserved: [0; 8],
    }
}

fn hierarchy(machine: &HardwareInfo) -> PAPI_mh_info_t {
    let mut hierarchy = PAPI_mh_info_t::default();
    for (level, number) in hierarchy.level.iter_mut().zip(1..) {
        let caches = machine.caches.iter().filter(|cache| cache.level == number);
        for (slot, cache) in level.cache.iter_mut().zip(caches) {
            *slot = cache_info(cache);
            hierarchy.levels = int(number);
        }
        let tlbs = machine.tlbs.iter().filter(|tlb| tlb.level == number);
        for (slot, tlb) in level.tlb.iter_mut().zip(tlbs) {
            *slot = tlb_info(tlb);
            hierarchy.levels = int(number);
        }
    }
    hierarchy
}

fn type_code(contents: Contents) -> c_int {
    match contents {
        Contents::Data => PAPI_MH_TYPE_DATA,
        Contents::Instructions => PAPI_MH_TYPE_INST,
        Contents::Unified => PAPI_MH_TYPE_UNIFIED,
    }
}

fn cache_info(cache: &Cache) -> PAPI_mh_cache_info_t {
    let writing = if cache.write_back { PAPI_MH_TYPE_WB } else { 0 };
    let allocation = match (cache.read_allocate, cache.write_allocate) {
        (true, true) => PAPI_MH_TYPE_RW_ALLOC,
        (true, false) => PAPI_MH_TYPE_RD_ALLOC,
        (false, true) => PAPI_MH_TYPE_WR_ALLOC,
        (false, false) => 0,
    };
    PAPI_mh_cache_info_t {
        r#type: type_code(cache.contents) | writing | allocation,
        size: int(cache.size),
        line_size: int(cache.line_size),
        num_lines: int(cache.lines()),
        associativity: associativity_code(cache.associativity),
    }
}

fn tlb_info(tlb: &Tlb) -> PAPI_mh_tlb_info_t {
    PAPI_mh_tlb_info_t {
        r#type: type_code(tlb.contents),
        num_entries: int(tlb.entries),
        page_size: int(tlb.page_size),
        associativity: associativity_code(tlb.associativity),
    }
}
