//! Reading a set's fields, each file once. Only opening locks or allocates.

use std::ffi::{CString, OsStr};
use std::fs;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::field::{Field, Kind, Tracked};
use crate::abi::{PAPI_ECLOST, PAPI_EINVAL, PAPI_EPERM, PAPI_ESYS};
use crate::components::{Counters, Reading};
use crate::error::{Error, Fault, Hot, Result};
use crate::sys::files::{self, Traffic};
use crate::sys::host::clock_nsec;
use crate::sys::perf::Errno;
use crate::sys::repeater::Repeater;

const LOOKS_PER_WRAP: u32 = 4;

static GONE: Fault = Fault::new(
    PAPI_ECLOST,
    c"The device, interface or CPU of an event has disappeared. Remove the event, or bring it back and start the set again.",
);
static FORBIDDEN: Fault = Fault::new(
    PAPI_EPERM,
    c"This user may not access the event's file in /sys or /proc. Run as root, or have its mode changed with chmod.",
);
static NO_DESCRIPTOR: Fault = Fault::new(
    PAPI_ESYS,
    c"The process is out of file descriptors: close some, or raise the limit with `ulimit -n`.",
);
static FAILED: Fault = Fault::new(
    PAPI_ESYS,
    c"The event's driver reports an error: its device may be asleep, faulty or without this feature.",
);
static BAD_SETTING: Fault = Fault::new(PAPI_EINVAL, c"The value is out of range for this limit.");
static UNWATCHED: Fault = Fault::new(
    PAPI_ECLOST,
    c"The process was stopped for so long that a counter may have wrapped around unseen. Start the set again.",
);

fn fault_of(errno: Errno) -> &'static Fault {
    match errno {
        libc::ENOENT | libc::ENODEV | libc::ENOTDIR => &GONE,
        libc::EACCES | libc::EPERM | libc::EROFS => &FORBIDDEN,
        libc::EMFILE | libc::ENFILE => &NO_DESCRIPTOR,
        _ => &FAILED,
    }
}

struct File {
    path: CString,
    fields: Vec<Tracked>,
    own_bytes: AtomicU64,
    own_calls: AtomicU64,
    /// That of its first field. A number that wraps has a file to itself.
    kind: Kind,
    read_at: AtomicI64,
}

impl File {
    fn new(field: &Field) -> Self {
        Self {
            path: CString::new(field.path.as_os_str().as_bytes()).unwrap_or_default(),
            fields: Vec::new(),
            own_bytes: 0.into(),
            own_calls: 0.into(),
            kind: field.kind,
            read_at: clock_nsec(libc::CLOCK_MONOTONIC).into(),
        }
    }

    /// The watcher passes no `words`. That works because a number that wraps has a file to itself.
    fn read(&self, words: &mut [u64]) -> Hot {
        let outcome = self.scan(words).and_then(|()| self.check_watched());
        if outcome == Err(&GONE) {
            self.fields.iter().for_each(Tracked::lose);
        }
        outcome
    }

    /// A binary file has one line: its number, or nothing if the driver has marked that as missing.
    fn read_lines(
        &self,
        mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> std::result::Result<Traffic, Errno> {
        let Some(offset) = self.fields[0].field.accumulator_at else {
            return files::read_lines(&self.path, visit);
        };
        let mut text = io::Cursor::new([0; 24]);
        let mut bytes = [0; 8];
        fs::File::open(OsStr::from_bytes(self.path.as_bytes()))
            .and_then(|file| file.read_exact_at(&mut bytes, offset as u64))
            .map_err(|cause| cause.raw_os_error().unwrap_or(libc::EIO))?;
        let count = u64::from_ne_bytes(bytes);
        if count != u64::MAX {
            let _ = write!(text, "{}", (u128::from(count) * 1_000_000) >> 16);
        }
        let _ = visit(&text.get_ref()[..text.position() as usize]);
        Ok(Traffic::default())
    }

    fn scan(&self, words: &mut [u64]) -> Hot {
        let mut spare = 0;
        for tracked in &self.fields {
            *words.get_mut(tracked.word).unwrap_or(&mut spare) = tracked.highest();
        }
        let own = Traffic {
            bytes: self.own_bytes.load(Relaxed),
            calls: self.own_calls.load(Relaxed),
        };
        let (mut missing, mut outcome) = (self.fields.len(), Ok(()));
        let mut take = |tracked: &Tracked, text: &str| {
            let word = words.get_mut(tracked.word).unwrap_or(&mut spare);
            let found = tracked.word_of(text, *word, own);
            outcome = outcome.and(found.map(|found| *word = found));
        };
        // A file has only a few sparse fields, and then no others.
        let mut seen = 0u64;
        let bit = |index: usize| 1u64.wrapping_shl(index as u32);
        let traffic = self.read_lines(|line| {
            let line = std::str::from_utf8(line).unwrap_or_default();
            for (index, tracked) in self.fields.iter().enumerate() {
                if let Some(text) = tracked.field.text_in(line) {
                    take(tracked, text);
                    seen |= bit(index);
                    missing = missing.saturating_sub(1);
                }
            }
            match missing {
                0 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        let traffic = traffic.map_err(fault_of)?;
        self.own_bytes.fetch_add(traffic.bytes, Relaxed);
        self.own_calls.fetch_add(traffic.calls, Relaxed);
        for (index, tracked) in self.fields.iter().enumerate() {
            if tracked.field.is_sparse && seen & bit(index) == 0 {
                take(tracked, "0");
                missing = missing.saturating_sub(1);
            }
        }
        if missing > 0 { Err(&GONE) } else { outcome }
    }

    /// Once this fails, it does so until the next start.
    fn check_watched(&self) -> Hot {
        let Some(longest_gap) = self.kind.longest_gap() else {
            return Ok(());
        };
        let now = clock_nsec(libc::CLOCK_MONOTONIC);
        let gap = now.saturating_sub(self.read_at.load(Relaxed));
        if i128::from(gap) > longest_gap.as_nanos() as i128 {
            return Err(&UNWATCHED);
        }
        self.read_at.fetch_max(now, Relaxed);
        Ok(())
    }
}

struct Shared {
    files: Vec<File>,
    is_running: AtomicBool,
}

/// The counters of fields. There is a word for each, in order.
pub struct Reader {
    shared: Arc<Shared>,
    /// Reads wrapping counts often enough to see every wrap-around, however rarely the program does.
    _watcher: Option<Repeater>,
}

impl Shared {
    fn open<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Result<Self> {
        let mut files: Vec<File> = Vec::new();
        let mut count = 0;
        for field in fields {
            let shares =
                |file: &File| field.cell.is_some() && file.fields[0].field.path == field.path;
            let index = files.iter().position(shares).unwrap_or_else(|| {
                files.push(File::new(field));
                files.len() - 1
            });
            files[index].fields.push(Tracked::new(field.clone(), count));
            count += 1;
        }
        let mut words = vec![0; count];
        for file in &files {
            let path = file.path.to_string_lossy();
            file.read(&mut words)
                .map_err(|fault| Error::from(fault).about(path))?;
        }
        let is_running = false.into();
        Ok(Self { files, is_running })
    }
}

impl Reader {
    /// Fails unless every field can be read now.
    pub fn check<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Result<()> {
        Shared::open(fields).map(drop)
    }

    pub fn open<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Result<Self> {
        let shared = Arc::new(Shared::open(fields)?);
        let watcher = watch(shared.clone())
            .map_err(|cause| Error::system("start a thread to watch for wrap-around", &cause))?;
        Ok(Self {
            shared,
            _watcher: watcher,
        })
    }
}

fn watch(shared: Arc<Shared>) -> io::Result<Option<Repeater>> {
    let shortest = shared
        .files
        .iter()
        .filter_map(|file| file.kind.wrap_time())
        .min();
    let look = move || {
        for file in &shared.files {
            if file.kind.wrap_time().is_some() && shared.is_running.load(Relaxed) {
                // A failure that matters shows in the program's next read.
                let _ = file.read(&mut []);
            }
        }
    };
    let interval = |turn: Duration| (turn / LOOKS_PER_WRAP).max(Duration::from_millis(10));
    shortest
        .map(|turn| Repeater::new(interval(turn), look))
        .transpose()
}

impl Counters for Reader {
    fn read(&self, words: &mut [u64]) -> Hot {
        self.shared
            .files
            .iter()
            .try_for_each(|file| file.read(words))
    }

    fn start(&self) -> Hot {
        for file in &self.shared.files {
            file.fields.iter().for_each(Tracked::begin_run);
            file.read_at
                .store(clock_nsec(libc::CLOCK_MONOTONIC), Relaxed);
        }
        self.shared.is_running.store(true, Relaxed);
        Ok(())
    }

    fn stop(&self) -> Hot {
        self.shared.is_running.store(false, Relaxed);
        Ok(())
    }

    /// Programs read a set, change a limit and write everything back, so an unchanged level is no error.
    fn write(&self, word: usize, value: i64) -> Hot<bool> {
        let alone = self
            .shared
            .files
            .iter()
            .find_map(|file| match &file.fields[..] {
                [only] if only.word == word => Some((file, only)),
                _ => None,
            });
        let Some((file, tracked)) =
            alone.filter(|(_, tracked)| tracked.field.kind.reading() == Reading::Instant)
        else {
            return Ok(false);
        };
        let mut present = None;
        let read = file.read_lines(|line| {
            let text = std::str::from_utf8(line).unwrap_or_default().trim();
            present = tracked.word_of(text, 0, Traffic::default()).ok();
            ControlFlow::Break(())
        });
        let is_unchanged = read
            .map(|_| present == Some(value as u64))
            .map_err(fault_of)?;
        if is_unchanged || tracked.field.kind != Kind::Setting {
            return Ok(is_unchanged);
        }
        let value = u64::try_from(value).map_err(|_| &BAD_SETTING)?;
        match files::write_number(&file.path, value) {
            Ok(()) => Ok(true),
            Err(libc::EINVAL | libc::ERANGE) => Err(&BAD_SETTING),
            Err(errno) => Err(fault_of(errno)),
        }
    }
}
