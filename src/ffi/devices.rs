//! The device calls. All the CPUs together are one device.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::guard;
use super::machine::{associativity_code, hardware_info, int};
use super::pointers::place;
use crate::abi::*;
use crate::error::{Error, Result};
use crate::machine::HardwareInfo;
use crate::machine::caches::Contents::{Data, Instructions, Unified};
use crate::machine::gpus::GpuVendor;
use crate::sys::lock::Lock;
use crate::sys::root::Root;

/// A handle is the address of one of these.
static TYPES: [c_int; 3] = [
    PAPI_DEV_TYPE_ID__CPU,
    PAPI_DEV_TYPE_ID__CUDA,
    PAPI_DEV_TYPE_ID__ROCM,
];

/// Where the enumeration goes on. The interface has no cursor, so the process has one.
static NEXT: AtomicUsize = AtomicUsize::new(0);

const INITIALISED: &CStr = c"Device Initialized";

enum Value {
    Number(c_int),
    Long(c_ulong),
    Text(*const c_char),
}

/// The next device type among those in the modifier. At the end it gives `PAPI_EINVAL`, and starts over.
///
/// # Arguments
/// - `enum_modifier`: `PAPI_DEV_TYPE_ENUM__FIRST`, or other `PAPI_DEV_TYPE_ENUM__` bits.
/// - `handle`: gets the type's handle.
///
/// # Errors
/// - `PAPI_EINVAL`: there are no more types.
/// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
///
/// # Example
/// ```c
/// void *type;
/// const char *name;
/// while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &type) == PAPI_OK) {
///     PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__CHAR_NAME, &name);
///     puts(name);
/// }
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_enum_dev_type(
    enum_modifier: c_int,
    handle: *mut *mut c_void,
) -> c_int {
    guard::question(|| {
        crate::library::require_initialised()?;
        // SAFETY: `handle` is NULL or points to the caller's handle.
        let handle = unsafe { place(handle) }?;
        let (found, next) = if enum_modifier == PAPI_DEV_TYPE_ENUM__FIRST {
            (Some(0), 0)
        } else {
            let wanted = |&index: &usize| enum_modifier & (1 << TYPES[index]) != 0;
            let found = (NEXT.load(Relaxed)..TYPES.len()).find(wanted);
            (found, found.map_or(0, |index| index + 1))
        };
        NEXT.store(next, Relaxed);
        *handle = found.map_or(ptr::null_mut(), |index| {
            ptr::from_ref(&TYPES[index]).cast_mut().cast()
        });
        found
            .map(drop)
            .ok_or_else(|| Error::invalid("There are no more device types."))
    })
}

/// Stores an attribute of a device type: an `int` or a `const char *`, as its name says.
///
/// # Arguments
/// - `handle`: a device type, from `PAPI_enum_dev_type`.
/// - `attr`: a `PAPI_DEV_TYPE_ATTR__` value.
/// - `value`: the address of a variable of the type that the attribute's name gives.
///
/// # Errors
/// - `PAPI_EINVAL`: the handle is not that of a device type.
/// - `PAPI_ENOSUPP`: there is no such attribute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_dev_type_attr(
    handle: *mut c_void,
    attr: PAPI_dev_type_attr_e,
    value: *mut c_void,
) -> c_int {
    // SAFETY: `value` is NULL or points to a variable of the type that the attribute's name gives.
    guard::cold(|| unsafe { store(value, type_attribute(type_of(handle)?, attr)?) })
}

/// Stores an attribute of a device. `id` is a CPU or a node for the NUMA attributes.
///
/// # Arguments
/// - `handle`: a device type, from `PAPI_enum_dev_type`.
/// - `id`: the device's number among those of its type.
/// - `attr`: a `PAPI_DEV_ATTR__` value.
/// - `value`: the address of a variable of the type that the attribute's name gives.
///
/// # Errors
/// - `PAPI_EINVAL`: there is no such type, device, CPU or node.
/// - `PAPI_ENOSUPP`: the device has no such attribute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn PAPI_get_dev_attr(
    handle: *mut c_void,
    id: c_int,
    attr: PAPI_dev_attr_e,
    value: *mut c_void,
) -> c_int {
    guard::cold(|| {
        let found = match vendor_of(type_of(handle)?) {
            Some(vendor) => gpu_attribute(vendor, id, attr)?,
            None => cpu_attribute(id, attr)?,
        };
        // SAFETY: `value` is NULL or points to a variable of the type that the attribute's name gives.
        unsafe { store(value, found) }
    })
}

unsafe fn store(pointer: *mut c_void, value: Value) -> Result<()> {
    // SAFETY: `value` has the type that the attribute's name gives, and so has the caller's variable.
    unsafe {
        match value {
            Value::Number(number) => *place(pointer.cast())? = number,
            Value::Long(number) => *place(pointer.cast())? = number,
            Value::Text(text) => *place(pointer.cast())? = text,
        }
    }
    Ok(())
}

fn type_of(handle: *mut c_void) -> Result<c_int> {
    (TYPES.iter().find(|&id| ptr::eq(id, handle.cast())).copied())
        .ok_or_else(|| Error::invalid("The device handle did not come from PAPI_enum_dev_type."))
}

fn vendor_of(id: c_int) -> Option<GpuVendor> {
    match id {
        PAPI_DEV_TYPE_ID__CUDA => Some(GpuVendor::Nvidia),
        PAPI_DEV_TYPE_ID__ROCM => Some(GpuVendor::Amd),
        _ => None,
    }
}

/// Callers keep the pointer, so each text is kept for good.
fn kept(text: String) -> Value {
    static TEXTS: Lock<BTreeMap<String, CString>> = Lock::new(BTreeMap::new());
    let terminated = |text: &String| CString::new(text.as_str()).unwrap_or_default();
    Value::Text(
        TEXTS
            .lock()
            .entry(text)
            .or_insert_with_key(terminated)
            .as_ptr(),
    )
}

fn type_attribute(id: c_int, attribute: c_int) -> Result<Value> {
    let (vendor, name) = match vendor_of(id) {
        None => hardware_info().map(|info| (info.vendor, info.vendor_string.as_ptr()))?,
        Some(GpuVendor::Nvidia) => (PAPI_VENDOR_UNKNOWN, c"NVIDIA".as_ptr()),
        Some(GpuVendor::Amd) => (PAPI_VENDOR_UNKNOWN, c"AMD/ATI".as_ptr()),
    };
    // Only these two attributes start a GPU's driver.
    let count = || vendor_of(id).map_or(Ok(1), |vendor| vendor.find_gpus().map(<[_]>::len));
    Ok(match attribute {
        PAPI_DEV_TYPE_ATTR__INT_PAPI_ID => Value::Number(id),
        PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID => Value::Number(vendor),
        PAPI_DEV_TYPE_ATTR__CHAR_NAME => Value::Text(name),
        PAPI_DEV_TYPE_ATTR__INT_COUNT => Value::Number(int(count().unwrap_or(0))),
        PAPI_DEV_TYPE_ATTR__CHAR_STATUS => match count() {
            Ok(_) => Value::Text(INITIALISED.as_ptr()),
            Err(reason) => kept(reason.to_string()),
        },
        _ => {
            return Err(Error::new(
                PAPI_ENOSUPP,
                format!("A device type has no attribute {attribute}."),
            ));
        }
    })
}

fn gpu_attribute(vendor: GpuVendor, id: c_int, attribute: c_int) -> Result<Value> {
    let gpus =
        (vendor.find_gpus()).map_err(|reason| Error::new(PAPI_ENOSUPP, reason.to_string()))?;
    let gpu = usize::try_from(id).ok().and_then(|id| gpus.get(id));
    let gpu = gpu.ok_or_else(|| Error::invalid(format!("There is no GPU {id} of this type.")))?;
    let [uid, name, major, minor] = match vendor {
        GpuVendor::Nvidia => [
            PAPI_DEV_ATTR__CUDA_ULONG_UID,
            PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME,
            PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR,
            PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR,
        ],
        GpuVendor::Amd => [
            PAPI_DEV_ATTR__ROCM_ULONG_UID,
            PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME,
            PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR,
            PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR,
        ],
    };
    let mut numbers = (gpu.attributes.iter().map(|own| (own.code, own.value)))
        .chain([major, minor].into_iter().zip(gpu.compute_capability));
    match numbers.find(|&(code, _)| code == attribute) {
        Some((_, number)) => Ok(Value::Number(number as c_int)),
        None if attribute == uid => Ok(Value::Long(gpu.uid)),
        None if attribute == name => Ok(kept(gpu.name.clone())),
        None => Err(Error::new(
            PAPI_ENOSUPP,
            format!("This type of GPU has no attribute {attribute}."),
        )),
    }
}

fn cpu_attribute(id: c_int, attribute: c_int) -> Result<Value> {
    let (machine, info) = (HardwareInfo::host()?, hardware_info()?);
    let topology = &machine.topology;
    let missing = |what| Error::invalid(format!("This machine has no {what} {id}."));
    let node = || {
        let found = usize::try_from(id)
            .ok()
            .and_then(|id| topology.nodes.get(id));
        found.ok_or_else(|| missing("NUMA node"))
    };
    Ok(Value::Number(match attribute {
        PAPI_DEV_ATTR__CPU_CHAR_NAME => return Ok(Value::Text(info.model_string.as_ptr())),
        PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE..=PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC => {
            cache_attribute(
                machine,
                (attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE) as usize,
            )
        }
        PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT => info.sockets,
        PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT => info.nnodes,
        PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT => info.cores,
        PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT => int(topology.online.len()),
        PAPI_DEV_ATTR__CPU_UINT_FAMILY => info.cpuid_family,
        PAPI_DEV_ATTR__CPU_UINT_MODEL => info.cpuid_model,
        PAPI_DEV_ATTR__CPU_UINT_STEPPING => info.cpuid_stepping,
        PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE => {
            int(node()?.memory_kb(&Root::system())?.unwrap_or(0) / 1024)
        }
        PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA => int(topology.online_in(node()?)),
        PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY => {
            let found = u32::try_from(id).ok().and_then(|cpu| topology.node_of(cpu));
            int(found.ok_or_else(|| missing("CPU"))?)
        }
        _ => {
            return Err(Error::new(
                PAPI_ENOSUPP,
                format!("A CPU has no attribute {attribute}."),
            ));
        }
    }))
}

/// The attributes are four properties of four caches. Callers take a size of 0 to mean no such cache.
fn cache_attribute(machine: &HardwareInfo, index: usize) -> c_int {
    let (level, contents) = [(1, Instructions), (1, Data), (2, Unified), (3, Unified)][index % 4];
    machine.cache(level, contents).map_or(0, |cache| {
        let ways = associativity_code(cache.associativity);
        [
            int(cache.size),
            int(cache.line_size),
            int(cache.lines()),
            ways,
        ][index / 4]
    })
}
