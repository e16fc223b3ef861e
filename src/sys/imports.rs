//! Redirecting the calls that loaded objects make to functions of other objects.
//!
//! Such a call goes through a slot that the loader fills in. Changing the slot costs a program nothing until it is
//! done, and works however and whenever this library was loaded.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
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

/// How many slots have been changed. The loader's lock is never taken under this one, since a constructor holds that.
static CHANGES: Lock<u64> = Lock::new(0);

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

/// How many objects the process has ever loaded.
pub fn loads() -> u64 {
    let mut count = 0;
    each_object(|object| {
        count = object.dlpi_adds;
        false
    });
    count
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
        let mut changes = CHANGES.lock();
        protect(libc::PROT_READ | libc::PROT_WRITE)?;
        *changes += u64::from(slot.swap(value, SeqCst) != value);
        protect(libc::PROT_READ)
    }

    fn redirect(&self, redirections: &[Redirection]) -> io::Result<()> {
        for (table, size) in [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)] {
            for (slot, symbol, name) in self.imports(table, size).into_iter().flatten() {
                let Some(wanted) = redirections.iter().find(|wanted| wanted.name == name) else {
                    continue;
                };
                if slot % align_of::<usize>() != 0 || !self.object.holds(slot, libc::PF_W) {
                    continue;
                }
                // SAFETY: the slot is an aligned word of the held object.
                let slot = unsafe { AtomicUsize::from_ptr(slot as *mut usize) };
                let (original, present) = (wanted.find_original(symbol), slot.load(SeqCst));
                // A call's slot may not be filled in yet. Any other may be a variable that has since been assigned.
                if original != 0
                    && present != wanted.replacement
                    && (table == DT_JMPREL || present == original)
                {
                    self.store(slot, wanted.replacement)?;
                }
            }
        }
        Ok(())
    }
}

impl Redirection {
    /// The first object to import the function decides, which is the program if that does.
    fn find_original(&self, import: &libc::Elf64_Sym) -> usize {
        if self.original.load(SeqCst) == 0 {
            // A program at a fixed address that takes a function's address makes its own stub stand for the function.
            // That stub goes through the slot that is about to change.
            let scope = if import.st_value == 0 {
                libc::RTLD_DEFAULT
            } else {
                libc::RTLD_NEXT
            };
            // SAFETY: the name is a C string.
            let found = unsafe { libc::dlsym(scope, self.name.as_ptr()) };
            self.original.store(found.addr(), SeqCst);
        }
        self.original.load(SeqCst)
    }
}

/// Redirects the calls of every loaded object, for good. This library's own stay as they are, unless
/// it is linked statically.
///
/// # Safety
/// Each replacement does what its function does.
pub unsafe fn redirect(redirections: &[Redirection]) -> io::Result<()> {
    let is_this_library = |object: &Seen| {
        object
            .path
            .as_bytes()
            .windows(10)
            .any(|part| part == b"libpapi.so")
    };
    let objects = objects();
    (objects.iter().filter(|object| !is_this_library(object)))
        .filter_map(Seen::hold)
        .try_for_each(|held| held.redirect(redirections))
}

/// How many slots have been redirected so far.
pub fn changes() -> u64 {
    *CHANGES.lock()
}
