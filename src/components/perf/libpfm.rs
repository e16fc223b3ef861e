//! libpfm4, loaded on first need. It is not thread-safe, so all use goes through [`with`].

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;
use std::{env, ptr};

use crate::error::{Error, Result};
use libloading::os::unix::Library;

use crate::abi::PAPI_EMISC;
use crate::sys::c_string::text;
use crate::sys::lock::{Lock, PATIENCE};
use crate::sys::perf::Attributes;
use crate::sys::valgrind;

const VARIABLE: &str = "PAPIX_LIBPFM";
const OS_NONE: c_int = 0;
const OS_PERF_EVENT: c_int = 1;
const USER_AND_KERNEL: c_int = 0x8 | 0x1;
const ATTR_UMASK: c_int = 1;
/// Above every PMU number of libpfm4 4.13, with room for later releases.
const PMU_NUMBERS: c_int = 4096;

pub const NOT_FOUND: c_int = -4;

#[repr(C)]
struct PmuInfo {
    name: *const c_char,
    description: *const c_char,
    size: usize,
    pmu: c_int,
    kind: c_int,
    events: c_int,
    first_event: c_int,
    counters: [c_int; 3],
    flags: u32,
}

#[repr(C)]
struct EventInfo {
    name: *const c_char,
    description: *const c_char,
    equivalent: *const c_char,
    size: usize,
    code: u64,
    pmu: c_int,
    data_type: c_int,
    index: c_int,
    attributes: c_int,
    reserved_and_flags: [u32; 2],
}

#[repr(C)]
struct AttributeInfo {
    name: *const c_char,
    description: *const c_char,
    equivalent: *const c_char,
    size: usize,
    code: u64,
    kind: c_int,
    rest: [u32; 5],
}

#[repr(C)]
struct EncodeArguments {
    attributes: *mut Attributes,
    full_name: *mut *mut c_char,
    size: usize,
    index: c_int,
    rest: [c_int; 3],
}

pub struct Libpfm {
    /// What it has been asked before. A listing asks about each event once for each unit mask.
    present: OnceCell<Vec<Pmu>>,
    events: RefCell<BTreeMap<c_int, Arc<Event>>>,
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
    pmu_info: unsafe extern "C" fn(c_int, *mut PmuInfo) -> c_int,
    event_next: unsafe extern "C" fn(c_int) -> c_int,
    find_event: unsafe extern "C" fn(*const c_char) -> c_int,
    event_info: unsafe extern "C" fn(c_int, c_int, *mut EventInfo) -> c_int,
    attribute_info: unsafe extern "C" fn(c_int, c_int, c_int, *mut AttributeInfo) -> c_int,
    encode: unsafe extern "C" fn(*const c_char, c_int, c_int, *mut EncodeArguments) -> c_int,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PmuKind {
    Core,
    Uncore,
    Other,
}

pub struct Pmu {
    pub name: String,
    pub kind: PmuKind,
    /// Its events need no `pmu::` prefix.
    pub is_default: bool,
    is_present: bool,
    first_event: c_int,
}

pub struct Event {
    pub pmu: Pmu,
    pub description: String,
    /// Names and descriptions.
    pub unit_masks: Vec<(String, String)>,
}

static LOADED: Lock<Option<Libpfm>> = Lock::new(None);

/// Runs `action` with the library, or says why it cannot be loaded. A failure is not remembered.
pub fn with<T>(action: impl FnOnce(&Libpfm) -> T) -> Result<T> {
    // libpfm4 is not thread-safe, and calls `malloc` and `fopen`, whose wrappers may be waiting for this thread.
    let mut loaded = LOADED.lock_within(5 * PATIENCE).ok_or_else(|| {
        Error::new(PAPI_EMISC, "libpfm4 is in use by a call that does not return. If a wrapper of malloc or of I/O made this call, look the event up outside it.")
    })?;
    let _locale = CLocale::enter();
    let library = match &mut *loaded {
        Some(library) => library,
        none => none.insert(valgrind::with_real_cpuid(Libpfm::load)?),
    };
    Ok(action(library))
}

/// libpfm4 folds case by the thread's locale, and in Turkish `i` is not the lower case of `I`.
struct CLocale {
    ours: libc::locale_t,
    programs: libc::locale_t,
}

impl CLocale {
    fn enter() -> Self {
        // SAFETY: `uselocale` takes what `newlocale` gave; given NULL it changes nothing.
        unsafe {
            let ours = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut());
            Self {
                ours,
                programs: libc::uselocale(ours),
            }
        }
    }
}

impl Drop for CLocale {
    fn drop(&mut self) {
        if !self.ours.is_null() {
            // SAFETY: the locale is no longer in use when it is freed.
            unsafe {
                libc::uselocale(self.programs);
                libc::freelocale(self.ours);
            }
        }
    }
}

impl Libpfm {
    fn load() -> Result<Self> {
        let path = env::var_os(VARIABLE)
            .filter(|path| !path.is_empty())
            .unwrap_or_else(|| "libpfm.so.4".into());
        let failed = |cause: String| {
            Error::no_event(format!(
                "libpfm4, which knows the vendors' other events, cannot be loaded ({cause}): install it (Debian's \
                 libpfm4), or name a copy in {VARIABLE}."
            ))
        };
        // SAFETY: the library is the system's libpfm4, or one that the user chose.
        let loaded = unsafe { Library::open(Some(&path), libc::RTLD_NOW) };
        // It is never closed, since its functions and strings are kept.
        let loaded = ManuallyDrop::new(loaded.map_err(|cause| failed(cause.to_string()))?);
        // SAFETY: only the prefix's own libpfm, which passes calls on to the real one, has this function.
        let finds_real = unsafe { loaded.get::<extern "C" fn() -> c_int>(b"papix_libpfm_found\0") };
        if finds_real.is_ok_and(|finds_real| finds_real() == 0) {
            return Err(failed("there is only the stand-in of papi-rs".into()));
        }
        // SAFETY: each function gets the type that pfmlib.h declares.
        let bind = || unsafe {
            let initialize: unsafe extern "C" fn() -> c_int = *loaded.get(b"pfm_initialize\0")?;
            let library = Self {
                present: OnceCell::new(),
                events: RefCell::default(),
                strerror: *loaded.get(b"pfm_strerror\0")?,
                pmu_info: *loaded.get(b"pfm_get_pmu_info\0")?,
                event_next: *loaded.get(b"pfm_get_event_next\0")?,
                find_event: *loaded.get(b"pfm_find_event\0")?,
                event_info: *loaded.get(b"pfm_get_event_info\0")?,
                attribute_info: *loaded.get(b"pfm_get_event_attr_info\0")?,
                encode: *loaded.get(b"pfm_get_os_event_encoding\0")?,
            };
            Ok::<_, libloading::Error>((initialize(), library))
        };
        match bind() {
            Ok((0, library)) => Ok(library),
            Ok((code, library)) => Err(failed(library.describe(code))),
            Err(_) => Err(failed(format!(
                "{} lacks its functions",
                path.to_string_lossy()
            ))),
        }
    }

    pub fn describe(&self, code: c_int) -> String {
        // SAFETY: it returns a static string for any number.
        unsafe { text((self.strerror)(code)) }
    }

    fn pmu(&self, number: c_int) -> Option<Pmu> {
        // SAFETY: zeroes are a valid structure, and a size of 0 asks for the first version of it.
        unsafe {
            let mut info: PmuInfo = mem::zeroed();
            ((self.pmu_info)(number, &mut info) == 0).then(|| Pmu {
                name: text(info.name),
                kind: [PmuKind::Other, PmuKind::Core, PmuKind::Uncore]
                    .get(info.kind as usize)
                    .copied()
                    .unwrap_or(PmuKind::Other),
                is_present: info.flags & 1 != 0,
                is_default: info.flags & 2 != 0,
                first_event: info.first_event,
            })
        }
    }

    /// The PMUs that it has detected.
    pub fn pmus(&self) -> &[Pmu] {
        let all = (0..PMU_NUMBERS).filter_map(|number| self.pmu(number));
        self.present
            .get_or_init(|| all.filter(|pmu| pmu.is_present).collect())
    }

    fn info(&self, index: c_int) -> Option<EventInfo> {
        // SAFETY: zeroes are a valid structure, and libpfm4 checks the index.
        unsafe {
            let mut info: EventInfo = mem::zeroed();
            ((self.event_info)(index, OS_NONE, &mut info) == 0).then_some(info)
        }
    }

    fn events_of(&self, pmu: &Pmu) -> impl Iterator<Item = EventInfo> {
        // SAFETY: it takes any number, and gives -1 after the last event.
        let next = |&index: &c_int| Some(unsafe { (self.event_next)(index) });
        let indices = std::iter::successors(Some(pmu.first_event), next);
        indices
            .take_while(|&index| index >= 0)
            .filter_map(|index| self.info(index))
    }

    pub fn event_names(&self, pmu: &Pmu) -> Vec<String> {
        // SAFETY: the name is a static string.
        self.events_of(pmu)
            .map(|info| unsafe { text(info.name) })
            .collect()
    }

    /// At least the number of a PMU's names, if each event is named either bare or with each of its unit masks.
    pub fn name_count_bound(&self, pmu: &Pmu) -> usize {
        self.events_of(pmu)
            .map(|info| info.attributes.max(1) as usize)
            .sum()
    }

    /// The event that a name begins with, whether or not its unit masks are complete.
    pub fn event(&self, name: &str) -> Option<Arc<Event>> {
        let name = CString::new(name).ok()?;
        // SAFETY: the name is a C string.
        let index =
            Some(unsafe { (self.find_event)(name.as_ptr()) }).filter(|&index| index >= 0)?;
        if let Some(known) = self.events.borrow().get(&index) {
            return Some(known.clone());
        }
        let info = self.info(index)?;
        // SAFETY: zeroes are a valid structure, libpfm4 checks the numbers, and the strings that it gives are static.
        let unit_mask = |position| unsafe {
            let mut mask: AttributeInfo = mem::zeroed();
            let found = (self.attribute_info)(info.index, position, OS_NONE, &mut mask) == 0;
            (found && mask.kind == ATTR_UMASK).then(|| (text(mask.name), text(mask.description)))
        };
        let event = Arc::new(Event {
            pmu: self.pmu(info.pmu)?,
            // SAFETY: the description is a static string.
            description: unsafe { text(info.description) },
            unit_masks: (0..info.attributes).filter_map(unit_mask).collect(),
        });
        self.events.borrow_mut().insert(index, event.clone());
        Some(event)
    }

    /// The attributes that select an event, or libpfm4's error code.
    pub fn encode(&self, name: &str) -> std::result::Result<Attributes, c_int> {
        let name = CString::new(name).map_err(|_| NOT_FOUND)?;
        // libpfm4 fills in as much as `size` says. Given 0, it stops before `config2`.
        let mut attributes = Attributes {
            size: size_of::<Attributes>() as u32,
            ..Attributes::default()
        };
        let mut arguments = EncodeArguments {
            attributes: &mut attributes,
            full_name: ptr::null_mut(),
            size: 0,
            index: 0,
            rest: [0; 3],
        };
        // SAFETY: the name is a C string, and the pointers outlive the call.
        match unsafe {
            (self.encode)(
                name.as_ptr(),
                USER_AND_KERNEL,
                OS_PERF_EVENT,
                &mut arguments,
            )
        } {
            0 => Ok(attributes),
            code => Err(code),
        }
    }
}
