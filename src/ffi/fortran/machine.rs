//! Timers, and descriptions of the machine, the process and the devices.

use std::ffi::{c_char, c_float, c_ulong, c_void};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use super::arguments::*;
use crate::abi::*;
use crate::ffi::devices::*;
use crate::ffi::machine::*;
use crate::ffi::options::PAPI_get_opt;
use crate::ffi::timers::*;

/// An integer cannot hold the C handle of a device type, so Fortran's is the type's id: an index into this.
static HANDLES: [AtomicPtr<c_void>; PAPI_DEV_TYPE_ID__MAX_NUM as usize] =
    [const { AtomicPtr::new(ptr::null_mut()) }; PAPI_DEV_TYPE_ID__MAX_NUM as usize];

fn slot(handle: Int) -> Option<&'static AtomicPtr<c_void>> {
    HANDLES.get(usize::try_from(handle).ok()?)
}

/// NULL for a handle that was never given out, which the C calls refuse.
fn c_handle(handle: Int) -> *mut c_void {
    slot(handle).map_or(ptr::null_mut(), |slot| slot.load(Relaxed))
}

/// Has `get` store a text attribute, and assigns it.
unsafe fn get_text(text: TextVariable, length: Int, get: impl FnOnce(*mut c_void) -> Int) -> Int {
    let mut found: *const c_char = ptr::null();
    let check = get((&raw mut found).cast());
    if check == PAPI_OK {
        // SAFETY: `length` is that of `text`, and `get` has stored a C string.
        unsafe { text.assign_c(length, found) };
    }
    check
}

routines! {
    fn get_real_cyc as GET_REAL_CYC() -> cycles: Long { PAPI_get_real_cyc() }
    fn get_real_nsec as GET_REAL_NSEC() -> time: Long { PAPI_get_real_nsec() }
    fn get_real_usec as GET_REAL_USEC() -> time: Long { PAPI_get_real_usec() }
    fn get_virt_cyc as GET_VIRT_CYC() -> cycles: Long { PAPI_get_virt_cyc() }
    fn get_virt_usec as GET_VIRT_USEC() -> time: Long { PAPI_get_virt_usec() }

    // It has no argument for an error, so a failure gives zeroes and blanks.
    /// Describes the processor and its topology. A failure gives zeroes and blanks.
    ///
    /// # Arguments
    /// - `ncpu`: gets the CPUs of one NUMA node.
    /// - `nnodes`: gets the number of NUMA nodes.
    /// - `totalcpus`: gets the CPUs of the machine.
    /// - `vendor`: gets a `PAPI_VENDOR_` value.
    /// - `vendor_string`, `model_string`: gets a name.
    /// - `model`, `revision`: gets that number of the processor.
    /// - `mhz`: gets the highest clock rate.
    fn get_hardware_info as GET_HARDWARE_INFO(
        ncpu: IntVariable, nnodes: IntVariable, totalcpus: IntVariable, vendor: IntVariable,
        vendor_string: TextVariable, model: IntVariable, model_string: TextVariable, revision: RealVariable,
        mhz: RealVariable
    ) where vendor_length, model_length {
        let unknown: PAPI_hw_info_t = std::mem::zeroed();
        let info = PAPI_get_hardware_info().as_ref().unwrap_or(&unknown);
        ncpu.set(info.ncpu);
        nnodes.set(info.nnodes);
        totalcpus.set(info.totalcpus);
        vendor.set(info.vendor);
        vendor_string.assign_c(vendor_length, info.vendor_string.as_ptr());
        model.set(info.model);
        model_string.assign_c(model_length, info.model_string.as_ptr());
        revision.set(info.revision);
        mhz.set(info.cpu_max_mhz as c_float);
    }
    /// Gives the program's path and addresses, as `PAPI_get_executable_info` does.
    ///
    /// # Arguments
    /// - `fullname`: gets the path.
    /// - `name`: gets the file's name.
    /// - `text_start`, `data_start`, `bss_start`: gets the address where that segment starts.
    /// - `text_end`, `data_end`, `bss_end`: gets the address where that segment ends.
    ///
    /// # Errors
    /// - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    fn get_exe_info as GET_EXE_INFO(
        fullname: TextVariable, name: TextVariable, text_start: LongVariable, text_end: LongVariable,
        data_start: LongVariable, data_end: LongVariable, bss_start: LongVariable, bss_end: LongVariable
    ) -> check: Int where fullname_length, name_length {
        let mut found: *const PAPI_exe_info_t = ptr::null();
        let check = PAPI_get_opt(PAPI_EXEINFO, (&raw mut found).cast());
        if let Some(PAPI_exe_info_t { fullname: path, address_info: map }) = found.as_ref() {
            fullname.assign_c(fullname_length, path.as_ptr());
            name.assign_c(name_length, map.name.as_ptr());
            text_start.set(map.text_start as Long);
            text_end.set(map.text_end as Long);
            data_start.set(map.data_start as Long);
            data_end.set(map.data_end as Long);
            bss_start.set(map.bss_start as Long);
            bss_end.set(map.bss_end as Long);
        }
        check
    }
    /// # Arguments
    /// - `values`: gets the 12 members of `PAPI_dmem_info_t`. The `PAPIF_DMEM_` constants are their indices.
    fn get_dmem_info as GET_DMEM_INFO(values: CountsVariable) -> check: Int { PAPI_get_dmem_info(values.cast()) }

    /// # Arguments
    /// - `modifier`: `PAPI_DEV_TYPE_ENUM__FIRST`, or other `PAPI_DEV_TYPE_ENUM__` bits.
    /// - `handle`: gets the type's handle.
    fn enum_dev_type as ENUM_DEV_TYPE(modifier: Int, handle: IntVariable) -> check: Int {
        let mut found = ptr::null_mut();
        let mut check = PAPI_enum_dev_type(modifier, &mut found);
        if check == PAPI_OK {
            check = PAPI_get_dev_type_attr(found, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, handle.as_ptr().cast());
            slot(handle.get())?.store(found, Relaxed);
        }
        check
    }
    /// Gives an attribute of a device type.
    ///
    /// # Arguments
    /// - `handle`: a device type, from `PAPIF_enum_dev_type`.
    /// - `value`: gets an attribute that is a number.
    /// - `string`: gets one that is a text.
    /// - `attribute`: a `PAPI_DEV_TYPE_ATTR__` value.
    fn get_dev_type_attr as GET_DEV_TYPE_ATTR(
        handle: Int, attribute: Int, value: IntVariable, string: TextVariable
    ) -> check: Int where length {
        let get = |place| PAPI_get_dev_type_attr(c_handle(handle), attribute, place);
        match attribute {
            PAPI_DEV_TYPE_ATTR__CHAR_NAME | PAPI_DEV_TYPE_ATTR__CHAR_STATUS => get_text(string, length, get),
            _ => get(value.as_ptr().cast()),
        }
    }
    /// Gives an attribute of a device.
    ///
    /// # Arguments
    /// - `handle`: a device type, from `PAPIF_enum_dev_type`.
    /// - `value`: gets an attribute that is a number.
    /// - `string`: gets one that is a text.
    /// - `attribute`: a `PAPI_DEV_ATTR__` value.
    /// - `id`: the device's number, or a CPU or a node for the NUMA attributes.
    fn get_dev_attr as GET_DEV_ATTR(
        handle: Int, id: Int, attribute: Int, value: IntVariable, string: TextVariable
    ) -> check: Int where length {
        let get = |place| PAPI_get_dev_attr(c_handle(handle), id, attribute, place);
        match attribute {
            PAPI_DEV_ATTR__CPU_CHAR_NAME | PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME | PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME => {
                get_text(string, length, get)
            }
            // The variable has room for only the low half.
            PAPI_DEV_ATTR__CUDA_ULONG_UID | PAPI_DEV_ATTR__ROCM_ULONG_UID => {
                let mut uid: c_ulong = 0;
                let check = get((&raw mut uid).cast());
                if check == PAPI_OK {
                    value.set(uid as Int);
                }
                check
            }
            _ => get(value.as_ptr().cast()),
        }
    }
}
