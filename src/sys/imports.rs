//! Redirecting the calls that loaded objects make to functions of other objects.
//!
//! Such a call goes through a slot that the loader fills in. Changing the slot costs a program nothing until it is
//! done, and works however and whenever this library was loaded.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{io, ptr, slice};

use super::host::page_size;
use super::lock::Lock;

const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const SHN_UNDEF: u16 = 0;

/// The loader's lock is never taken under this one, since a constructor holds that.
static REDIRECTED: Lock<Redirected> = Lock::new(Redirected {
    gaps: 0,
    slots: Vec::new(),
    turnover: [0; 2],
});

struct Redirected {
    /// How often calls may have gone by unseen.
    gaps: u64,
    /// The address of each slot, and the replacement in it.
    slots: Vec<[usize; 2]>,
    /// The objects that had been loaded, and unloaded, when the slots were sought.
    turnover: [u64; 2],
}

/// `Elf64_Rela`.
#[repr(C)]
struct Relocation {
    offset: usize,
    info: usize,
    addend: isize,
}

/// A function, and what to call in its place.
pub struct Redirection {
    pub name: &'static CStr,
    /// The address of a function of the same type, which stays mapped.
    pub replacement: usize,
    /// Gets the address of the function itself, before the replacement is first called.
    pub original: &'static AtomicUsize,
}

/// An object that was loaded a moment ago. Another thread may still be loading it, or have unloaded it.
struct Seen {
    path: CString,
    base: usize,
    headers: Vec<libc::Elf64_Phdr>,
}

/// Calls `visit` for each loaded object, the program first, until that returns false.
fn each_object<F: FnMut(&libc::dl_phdr_info) -> bool>(mut visit: F) {
    unsafe extern "C" fn call<F: FnMut(&libc::dl_phdr_info) -> bool>(
        object: *mut libc::dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes an object's description, and the closure that it was given.
        unsafe { (!(*visit.cast::<F>())(&*object)).into() }
    }
    // SAFETY: `call` takes its last argument for an `F`, and `visit` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(call::<F>), (&raw mut visit).cast()) };
}

/// How many objects the process has ever loaded and unloaded, unless every slot is known to be redirected.
fn turnover_if_stale() -> Option<[u64; 2]> {
    let mut stale = None;
    each_object(|object| {
        let (known, turnover) = (REDIRECTED.lock(), [object.dlpi_adds, object.dlpi_subs]);
        // SAFETY: no object was unloaded since the slot was found, and the loader unloads none during this call.
        let is_intact = |&[slot, value]: &[usize; 2]| unsafe {
            AtomicUsize::from_ptr(slot as *mut usize).load(SeqCst) == value
        };
        let is_current = known.turnover == turnover && known.slots.iter().all(is_intact);
        stale = (!is_current).then_some(turnover);
        false
    });
    stale
}

fn objects() -> Vec<Seen> {
    let mut objects = Vec::new();
    each_object(|object| {
        // SAFETY: the loader keeps the name and the headers during the call.
        let (path, headers) = unsafe {
            (
                CStr::from_ptr(object.dlpi_name),
                slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()),
            )
        };
        objects.push(Seen {
            path: path.to_owned(),
            base: object.dlpi_addr as usize,
            headers: headers.to_vec(),
        });
        true
    });
    objects
}

/// Whether the program has a dynamic loader, and so slots.
pub fn is_dynamic() -> bool {
    let program = objects().into_iter().next();
    program.is_some_and(|program| program.segment(libc::PT_INTERP).is_some())
}

impl Seen {
    fn range(&self, header: &libc::Elf64_Phdr) -> std::ops::Range<usize> {
        let start = self.base.wrapping_add(header.p_vaddr as usize);
        start..start + header.p_memsz as usize
    }

    fn segment(&self, kind: u32) -> Option<std::ops::Range<usize>> {
        let header = self.headers.iter().find(|header| header.p_type == kind)?;
        Some(self.range(header))
    }

    /// Whether the address is in a part of the object with this `PF_` flag.
    fn holds(&self, address: usize, flag: u32) -> bool {
        (self.headers.iter()).any(|header| {
            header.p_type == libc::PT_LOAD
                && header.p_flags & flag != 0
                && self.range(header).contains(&address)
        })
    }

    /// The word that the object's file has for this address.
    fn word_in_file(&self, address: usize) -> Option<usize> {
        let offset = self.headers.iter().find_map(|header| {
            let within = address.checked_sub(self.range(header).start)? as u64;
            (header.p_type == libc::PT_LOAD && within < header.p_filesz)
                .then(|| header.p_offset + within)
        })?;
        let path = match self.path.as_bytes() {
            [] => b"/proc/self/exe",
            path => path,
        };
        let (file, mut word) = (
            File::open(OsStr::from_bytes(path)).ok()?,
            [0; size_of::<usize>()],
        );
        file.read_exact_at(&mut word, offset).ok()?;
        Some(usize::from_ne_bytes(word))
    }

    /// Waits until the object is loaded in full, and keeps it so. `None` if it is gone.
    fn hold(&self) -> Option<Held<'_>> {
        let path = if self.path.is_empty() {
            ptr::null()
        } else {
            self.path.as_ptr()
        };
        // SAFETY: with RTLD_NOLOAD nothing is loaded or run.
        let handle = unsafe { libc::dlopen(path, libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        let held = (!handle.is_null()).then(|| Held {
            object: self,
            handle,
        })?;
        let mut map: *const [usize; 3] = ptr::null();
        // SAFETY: the request stores the address of a `link_map`, which starts with the base, the name and the
        // address of the dynamic section.
        let [base, _, dynamic] = unsafe {
            libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast());
            *map.as_ref()?
        };
        (base == self.base && dynamic == self.segment(libc::PT_DYNAMIC)?.start).then_some(held)
    }
}

struct Held<'a> {
    object: &'a Seen,
    handle: *mut c_void,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is from `dlopen`, and is closed once.
        unsafe { libc::dlclose(self.handle) };
    }
}

impl Held<'_> {
    /// The value of an entry of the dynamic section.
    fn entry(&self, wanted: usize) -> Option<usize> {
        let first = self.object.segment(libc::PT_DYNAMIC)?.start as *const [usize; 2];
        // SAFETY: the section is pairs of words, up to one whose tag is 0.
        let entries = (0..).map(|index| unsafe { *first.add(index) });
        (entries.take_while(|&[tag, _]| tag != 0))
            .find_map(|[tag, value]| (tag == wanted).then_some(value))
    }

    /// glibc relocates an address in place, unless the section is read-only.
    fn address(&self, wanted: usize) -> Option<usize> {
        let (value, base) = (self.entry(wanted)?, self.object.base);
        Some(if value < base { value + base } else { value })
    }

    /// The slots of one table that refer to other objects, each with its symbol and that one's name.
    fn imports(
        &self,
        table: usize,
        size: usize,
    ) -> Option<impl Iterator<Item = (usize, &libc::Elf64_Sym, &CStr)>> {
        let symbols = self.address(DT_SYMTAB)? as *const libc::Elf64_Sym;
        let names = self.address(DT_STRTAB)? as *const c_char;
        let count = self.entry(size)? / size_of::<Relocation>();
        // SAFETY: the table has that size, and the object is held. Every supported architecture has addends.
        let relocations =
            unsafe { slice::from_raw_parts(self.address(table)? as *const Relocation, count) };
        Some(relocations.iter().filter_map(move |relocation| {
            let index = Some(relocation.info >> 32)
                .filter(|&index| index != 0 && relocation.addend == 0)?;
            // SAFETY: a relocation has the index of a symbol, which has the offset of a C string.
            let (symbol, name) = unsafe {
                let symbol = &*symbols.add(index);
                (symbol, CStr::from_ptr(names.add(symbol.st_name as usize)))
            };
            (symbol.st_shndx == SHN_UNDEF).then_some((
                self.object.base + relocation.offset,
                symbol,
                name,
            ))
        }))
    }

    /// The loader makes the whole pages of one segment read-only when it has filled them in.
    fn store(&self, slot: &AtomicUsize, value: usize) -> io::Result<()> {
        let size = page_size() as usize;
        let page_of = |address: usize| address & !(size - 1);
        let page = page_of(slot.as_ptr().addr());
        let sealed = self.object.segment(libc::PT_GNU_RELRO).unwrap_or_default();
        let is_sealed = (page_of(sealed.start)..page_of(sealed.end)).contains(&page);
        // SAFETY: the page is data of the held object, and ends with the protection that it had.
        let protect =
            |access| match is_sealed && unsafe { libc::mprotect(page as _, size, access) } != 0 {
                true => Err(io::Error::last_os_error()),
                false => Ok(()),
            };
        let mut redirected = REDIRECTED.lock();
        protect(libc::PROT_READ | libc::PROT_WRITE)?;
        redirected.gaps += u64::from(slot.swap(value, SeqCst) != value);
        protect(libc::PROT_READ)
    }

    fn lookup(&self, name: &CStr) -> usize {
        // SAFETY: the handle is open, and the name is a C string.
        unsafe { libc::dlsym(self.handle, name.as_ptr()) }.addr()
    }

    /// Until its first call, a slot leads to a stub of its own object. The file tells that from a hook in the object.
    fn is_unbound(&self, slot: usize, present: usize) -> bool {
        let object = self.object;
        let is_code = |address: &usize| object.holds(*address, libc::PF_X);
        // ppc64le's files leave the slots empty.
        let stub = || {
            Some(
                object
                    .word_in_file(slot)
                    .filter(|&word| word != 0)?
                    .wrapping_add(object.base),
            )
        };
        is_code(&present) && stub().filter(is_code).is_none_or(|stub| stub == present)
    }

    /// Adds the slots that hold a replacement to `slots`.
    fn redirect(
        &self,
        redirections: &[Redirection],
        slots: &mut Vec<[usize; 2]>,
    ) -> io::Result<()> {
        let sealed = self.object.segment(libc::PT_GNU_RELRO).unwrap_or_default();
        for (table, size) in [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)] {
            for (address, symbol, name) in self.imports(table, size).into_iter().flatten() {
                let Some(wanted) = redirections.iter().find(|wanted| wanted.name == name) else {
                    continue;
                };
                if address % align_of::<usize>() != 0 || !self.object.holds(address, libc::PF_W) {
                    continue;
                }
                // SAFETY: the slot is an aligned word of the held object.
                let slot = unsafe { AtomicUsize::from_ptr(address as *mut usize) };
                let (original, present) = (wanted.find_original(symbol), slot.load(SeqCst));
                let is_variable = table == DT_RELA && !sealed.contains(&address);
                if original == 0
                    || is_variable && ![original, wanted.replacement].contains(&present)
                {
                    continue;
                }
                if present == original || self.is_unbound(address, present) {
                    self.store(slot, wanted.replacement)?;
                } else if present != wanted.replacement {
                    // The program's stub, which is redirected too.
                    if present == global(name) {
                        continue;
                    }
                    // An object that was loaded with RTLD_DEEPBIND has its own choice of the function.
                    if present != self.lookup(name) {
                        return Err(io::Error::other(format!(
                            "another tool has hooked {}. Use the io component",
                            name.to_string_lossy()
                        )));
                    }
                    self.store(slot, wanted.replacement)?;
                }
                slots.push([address, wanted.replacement]);
            }
        }
        Ok(())
    }
}

fn global(name: &CStr) -> usize {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }.addr()
}

/// The first definition in a library, in the loader's order.
fn in_libraries(name: &CStr) -> usize {
    let own = |object: &Seen| {
        Some(object.hold()?.lookup(name)).filter(|&found| object.holds(found, libc::PF_X))
    };
    objects().iter().skip(1).find_map(own).unwrap_or(0)
}

impl Redirection {
    /// The first object to import the function decides, which is the program if that does.
    fn find_original(&self, import: &libc::Elf64_Sym) -> usize {
        if self.original.load(SeqCst) == 0 {
            // A program at a fixed address that takes a function's address makes its own stub stand for the function.
            // That stub goes through the slot that is about to change.
            let found = match import.st_value {
                0 => global(self.name),
                _ => in_libraries(self.name),
            };
            self.original.store(found, SeqCst);
        }
        self.original.load(SeqCst)
    }
}

/// Redirects the calls of every loaded object, for good. This library's own stay as they are, unless
/// it is linked statically. The result rises whenever calls may have gone by since the last time.
///
/// # Safety
/// Each replacement does what its function does.
pub unsafe fn redirect(redirections: &[Redirection]) -> io::Result<u64> {
    let Some(turnover) = turnover_if_stale() else {
        return Ok(REDIRECTED.lock().gaps);
    };
    let is_this_library = |object: &Seen| {
        object
            .path
            .as_bytes()
            .windows(10)
            .any(|part| part == b"libpapi.so")
    };
    let (objects, mut slots) = (objects(), Vec::new());
    (objects.iter().filter(|object| !is_this_library(object)))
        .filter_map(Seen::hold)
        .try_for_each(|held| held.redirect(redirections, &mut slots))?;
    let mut known = REDIRECTED.lock();
    // An object may have come and gone.
    known.gaps += u64::from(turnover[0] > known.turnover[0] && turnover[1] > known.turnover[1]);
    (known.slots, known.turnover) = (slots, turnover);
    Ok(known.gaps)
}
