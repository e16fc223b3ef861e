//! Running the kernels of `gpu_kernels.ptx` on an NVIDIA GPU.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{env, ptr};

use anyhow::{Result, ensure};
use libloading::Library;

const PTX: &str = concat!(include_str!("gpu_kernels.ptx"), "\0");
const BLOCK: u32 = 256;
const BLOCKS: u32 = 1000;
pub const THREADS: i64 = (BLOCKS * BLOCK) as i64;
/// Several times any GPU's L2 cache.
pub const COPY_BYTES: u32 = 1 << 29;

type Handle = *mut c_void;

/// The kernels and their memory, in a context of their own that is current on this thread.
pub struct Kernels {
    driver: Library,
    context: Handle,
    module: Handle,
    data: u64,
}

macro_rules! call {
    ($kernels:expr, $name:ident($($value:expr => $type:ty),*)) => {{
        // SAFETY: the types are those of `cuda.h`, and each pointer is a reference, a C string or the driver's own handle.
        let status = unsafe {
            $kernels.driver.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name).as_bytes())?($($value),*)
        };
        ensure!(status == 0, "{} gave {status}", stringify!($name));
    }};
}

impl Kernels {
    pub fn load(device: usize) -> Result<Self> {
        let path = env::var_os("PAPI_CUDA_MAIN").filter(|path| !path.is_empty());
        // SAFETY: it is the CUDA driver, which the library has loaded already.
        let driver = unsafe { Library::new(path.unwrap_or("libcuda.so.1".into())) }?;
        let mut own = Self {
            driver,
            context: ptr::null_mut(),
            module: ptr::null_mut(),
            data: 0,
        };
        let bytes = COPY_BYTES as usize;
        call!(own, cuCtxCreate_v2(&mut own.context => &mut Handle, 0 => c_uint, device as c_int => c_int));
        call!(own, cuModuleLoadData(&mut own.module => &mut Handle, PTX.as_ptr() => *const u8));
        call!(own, cuMemAlloc_v2(&mut own.data => &mut u64, 2 * bytes => usize));
        // The second half comes last, and pushes the first out of the cache.
        for half in [own.data, own.data + u64::from(COPY_BYTES)] {
            call!(own, cuMemsetD8_v2(half => u64, 0 => u8, bytes => usize));
        }
        Ok(own)
    }

    fn launch(&self, name: &CStr, blocks: u32, mut number: u32) -> Result<()> {
        let (mut function, mut data): (Handle, u64) = (ptr::null_mut(), self.data);
        let arguments: [Handle; 2] = [(&raw mut data).cast(), (&raw mut number).cast()];
        call!(self, cuModuleGetFunction(&mut function => &mut Handle, self.module => Handle, name.as_ptr() => *const c_char));
        call!(self, cuLaunchKernel(
            function => Handle, blocks => c_uint, 1 => c_uint, 1 => c_uint, BLOCK => c_uint, 1 => c_uint, 1 => c_uint,
            0 => c_uint, ptr::null_mut() => Handle, &arguments => &[Handle; 2], ptr::null_mut() => Handle
        ));
        call!(self, cuCtxSynchronize());
        Ok(())
    }

    /// Runs `fp16`, `fp32` or `fp64` in [`THREADS`] threads.
    pub fn compute(&self, name: &CStr, rounds: u32) -> Result<()> {
        self.launch(name, BLOCKS, rounds)
    }

    /// Copies [`COPY_BYTES`].
    pub fn copy(&self) -> Result<()> {
        self.launch(c"copy", COPY_BYTES / 16 / BLOCK, COPY_BYTES)
    }

    fn destroy(&self) -> Result<()> {
        call!(self, cuCtxDestroy_v2(self.context => Handle));
        Ok(())
    }
}

impl Drop for Kernels {
    fn drop(&mut self) {
        if !self.context.is_null() {
            let _ = self.destroy();
        }
    }
}
