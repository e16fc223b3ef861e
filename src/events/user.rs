//! The events that the program's users have defined in files.

use std::ffi::c_int;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::code::preset_named;
use super::event::Event;
use super::user_file::{MAX_EVENTS, UserEvent, parse_file};
use super::{natives, presets};
use crate::components;
use crate::error::{Error, Result};
use crate::formula::Definition;
use crate::sys::environment;
use crate::sys::lock::{Lock, PATIENCE};
use crate::sys::signal::write_stderr;

#[derive(Clone)]
pub struct Defined {
    pub name: String,
    pub short: String,
    pub long: String,
    /// Its terms name native events or built-in presets.
    pub definition: Definition,
    /// The file and line.
    origin: String,
}

#[derive(Default)]
struct Loaded {
    events: Vec<Defined>,
    /// Those that have a preset's name, and take its place.
    replacements: Vec<Defined>,
}

static LOADED: Lock<Loaded> = Lock::new(Loaded {
    events: Vec::new(),
    replacements: Vec::new(),
});
static VARIABLE_READ: AtomicBool = AtomicBool::new(false);

fn position(events: &[Defined], name: &str) -> Option<usize> {
    events
        .iter()
        .position(|event| event.name.eq_ignore_ascii_case(name))
}

impl Loaded {
    fn list_for(&mut self, name: &str) -> &mut Vec<Defined> {
        if preset_named(name).is_some() {
            &mut self.replacements
        } else {
            &mut self.events
        }
    }

    /// Earlier events are expanded here and now, so no definition can come to refer to itself.
    fn define(&mut self, event: UserEvent, origin: String) -> Result<Defined> {
        let mut expand = |term: &String| {
            let list = self.list_for(term);
            position(list, term).map_or_else(
                || Definition::single(term),
                |index| list[index].definition.clone(),
            )
        };
        let parts: Vec<_> = event.definition.terms.iter().map(&mut expand).collect();
        let definition = event.definition.compose(&parts)?;
        let defined = Defined {
            name: event.name,
            short: event.short,
            long: event.long,
            definition,
            origin,
        };
        let list = self.list_for(&defined.name);
        match position(list, &defined.name) {
            Some(index) => list[index] = defined.clone(),
            None if list.len() < MAX_EVENTS => list.push(defined.clone()),
            None => {
                return Err(Error::invalid(format!(
                    "At most {MAX_EVENTS} events can be defined."
                )));
            }
        }
        Ok(defined)
    }
}

/// Adds a file's events. Each bad line is named on stderr; the other lines still count, and the first is the error.
pub fn load(path: &Path) -> Result<()> {
    let pmus = components::enabled(components::CPU)?.pmu_names()?;
    let file = parse_file(path, &pmus.iter().map(String::as_str).collect::<Vec<_>>())
        .inspect_err(complain)?;
    let mut problems = file.problems;
    for event in file.events {
        let origin = format!("{}:{}", path.display(), event.line);
        let defined = LOADED.lock().define(event, origin.clone());
        let terms = defined
            .map(|defined| defined.definition.terms)
            .unwrap_or_else(|error| {
                problems.push(error.about(&origin));
                Vec::new()
            });
        let mut native_terms = terms.iter().filter(|term| preset_named(term).is_none());
        problems.extend(
            native_terms
                .find_map(|term| natives::native(term).err())
                .map(|error| error.about(&origin)),
        );
    }
    problems.iter().for_each(complain);
    problems
        .first()
        .map_or(Ok(()), |first| Err(Error::invalid(first.to_string())))
}

fn complain(problem: &Error) {
    write_stderr([b"PAPI Error: ", problem.to_string().as_bytes(), b""]);
}

/// Loads the files that the two variables name, once until the next shutdown. A bad file stops nothing else.
pub fn load_from_environment() {
    static LOADING: Lock<()> = Lock::new(());
    // Not for ever: the holder may be in a wrapper of `open` that waits for this thread.
    let _one_at_a_time = LOADING.lock_within(5 * PATIENCE);
    let paths = ["PAPI_CSV_EVENT_FILE", "PAPI_USER_EVENTS_FILE"].map(environment::path);
    if paths.iter().any(Option::is_some) && !VARIABLE_READ.swap(true, Relaxed) {
        for path in paths.iter().flatten() {
            let _ = load(path);
        }
    }
}

pub(super) fn forget() {
    *LOADED.lock() = Loaded::default();
    VARIABLE_READ.store(false, Relaxed);
}

pub(super) fn index_of(name: &str) -> Option<usize> {
    position(&LOADED.lock().events, name)
}

pub fn at(index: usize) -> Option<Defined> {
    LOADED.lock().events.get(index).cloned()
}

pub(super) fn names() -> Vec<String> {
    LOADED
        .lock()
        .events
        .iter()
        .map(|event| event.name.clone())
        .collect()
}

pub(super) fn replacement_for(preset: &str, code: c_int) -> Option<Result<Arc<Event>>> {
    let loaded = LOADED.lock();
    let defined = Defined {
        name: preset.to_owned(),
        ..loaded.replacements[position(&loaded.replacements, preset)?].clone()
    };
    drop(loaded);
    Some(event(&defined, code))
}

pub(super) fn event(defined: &Defined, code: c_int) -> Result<Arc<Event>> {
    let expand = |term: &String| match preset_named(term) {
        Some(index) => presets::definition(index).map_err(|error| error.about(term)),
        None => Ok(Definition::single(term)),
    };
    let parts: Result<Vec<_>> = defined.definition.terms.iter().map(expand).collect();
    let event = parts.and_then(|parts| {
        natives::defined_as(code, &defined.name, &defined.definition.compose(&parts)?)
    });
    event
        .map(Arc::new)
        .map_err(|error| error.about(&defined.origin))
}
