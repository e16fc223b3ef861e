//! Finding a program, and telling whether preloading can reach it.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use elf::abi::{EM_AARCH64, EM_X86_64, PT_INTERP};
use elf::endian::AnyEndian;
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;
use rustix::fs::{Access, access, fgetxattr};
use rustix::io::Errno;
use rustix::process::{getgid, getuid};

type Elf = elf::ElfStream<AnyEndian, File>;

const MACHINE: u16 = if cfg!(target_arch = "x86_64") {
    EM_X86_64
} else if cfg!(target_arch = "powerpc64") {
    elf::abi::EM_PPC64
} else if cfg!(target_arch = "riscv64") {
    elf::abi::EM_RISCV
} else {
    EM_AARCH64
};

/// The file that `execvp` would run.
pub fn find(name: &OsStr) -> io::Result<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return executable(name.into());
    }
    let folders = env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "it is not in PATH");
    for path in env::split_paths(&folders)
        .map(|folder| folder.join(name))
        .filter(|path| path.is_file())
    {
        match executable(path) {
            Ok(path) => return Ok(path),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn executable(path: PathBuf) -> io::Result<PathBuf> {
    if path.is_dir() {
        return Err(Errno::ISDIR.into());
    }
    access(&path, Access::EXEC_OK)?;
    Ok(path)
}

/// Why the program will not get the preloaded library, as the rest of a sentence that starts with its name.
pub fn obstacle_to_preloading(path: &Path) -> Option<&'static str> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let is_privileged = gains_privileges(&file);
    // A script is not ELF and returns here, rightly: the kernel ignores its set-user-ID bit.
    let mut elf = Elf::open_stream(file).ok()?;
    if is_privileged {
        Some(
            "is setuid, setgid or has file capabilities, so the loader ignores LD_PRELOAD. Relink it with -lpapi.",
        )
    } else if elf.ehdr.e_machine != MACHINE {
        Some("is built for another architecture than this library, which it cannot load.")
    } else if !elf
        .segments()
        .iter()
        .any(|segment| segment.p_type == PT_INTERP)
    {
        Some(
            "is statically linked, so it keeps any PAPI that it was built with. Relink it to change that.",
        )
    } else if contains_papi(&mut elf) {
        Some("was linked with libpapi.a, so it keeps that PAPI. Relink it to change that.")
    } else {
        None
    }
}

fn gains_privileges(file: &File) -> bool {
    let changes_identity = file.metadata().is_ok_and(|file| {
        (file.mode() & libc::S_ISUID != 0 && file.uid() != getuid().as_raw())
            || (file.mode() & libc::S_ISGID != 0 && file.gid() != getgid().as_raw())
    });
    changes_identity
        || (!getuid().is_root() && fgetxattr(file, "security.capability", &mut [0u8; 64]).is_ok())
}

fn contains_papi(elf: &mut Elf) -> bool {
    let defines_papi = |table: Option<(SymbolTable<AnyEndian>, StringTable)>| {
        let (symbols, names) = table?;
        let init = symbols.iter().find(|symbol| {
            names
                .get_raw(symbol.st_name as usize)
                .is_ok_and(|name| name == b"PAPI_library_init")
        })?;
        Some(!init.is_undefined())
    };
    // The full table can be huge, so it is read only if the dynamic one does not tell.
    defines_papi(elf.dynamic_symbol_table().ok().flatten())
        .or_else(|| defines_papi(elf.symbol_table().ok().flatten()))
        .unwrap_or(false)
}
