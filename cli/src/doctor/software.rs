//! libpfm4, the emulator, the components, and the presets that can be counted.

use papi::{Component, ErrorKind, Event, diagnosis};

use super::{Finding, Status, machine};
use crate::run::prefix::Prefix;

pub fn libpfm() -> Finding {
    match diagnosis::check_libpfm() {
        Ok(()) => Finding::new(
            "libpfm4",
            Status::Ok,
            "Loads, for descriptions and the events that are not built in",
        ),
        Err(_) if std::env::var_os("PAPIX_LIBPFM").is_some_and(|path| !path.is_empty()) => {
            Finding::new(
                "libpfm4",
                Status::Limit,
                "The copy that PAPIX_LIBPFM names does not load. Presets do not need it",
            )
            .fix("unset PAPIX_LIBPFM")
        }
        Err(_) => Finding::new(
            "libpfm4",
            Status::Limit,
            "Missing, so native events lack descriptions, and some uncore names are unknown",
        )
        .fix("sudo apt install libpfm4   # or: sudo dnf install libpfm"),
    }
}

/// Runs the emulator, because its files are not enough: this kernel or C library may be too new for its Valgrind.
pub fn emulator() -> Finding {
    let limit = |detail: &str| Finding::new("Emulator", Status::Limit, detail);
    let script = match Prefix::find().and_then(|prefix| prefix.emulator()) {
        Ok(script) => script,
        Err(error) => return limit(&format!("Unavailable: {error:#}")),
    };
    match std::process::Command::new(script)
        .args(["/bin/sh", "-c", ":"])
        .output()
    {
        Ok(output) if output.status.success() => Finding::new(
            "Emulator",
            Status::Ok,
            "Works: papi run --emulate, papi stat --emulate",
        ),
        Ok(output) => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            limit(&format!(
                "Does not start: {}",
                complaint.lines().next().unwrap_or("it gives no reason")
            ))
            .fix("make clean install   # with a newer Valgrind installed")
        }
        Err(error) => limit(&format!("Does not start: {error}")),
    }
}

pub fn components() -> Finding {
    let (mut usable, mut others) = (Vec::new(), Vec::new());
    for component in Component::all() {
        match component.check() {
            Ok(()) => usable.push(component.name()),
            Err(_) => others.push(component.name()),
        }
    }
    match others.is_empty() {
        true => Finding::new("Components", Status::Ok, usable.join(" ")),
        false => Finding::new(
            "Components",
            Status::Limit,
            format!("{}; not {}", usable.join(" "), others.join(" ")),
        )
        .fix("papi_component_avail   # gives the reason for each"),
    }
}

/// The presets that can be counted. A failure that says nothing about a preset is an error.
pub fn available_presets() -> papi::Result<Vec<Event>> {
    let available = Event::presets().filter_map(|preset| match preset.check() {
        Ok(()) => Some(Ok(preset)),
        Err(error) => (error.kind() == ErrorKind::System).then_some(Err(error)),
    });
    available.collect()
}

/// Why an event cannot be counted, or nothing if it can.
pub fn refusal_of(name: &str) -> String {
    let refusal = Event::named(name).and_then(|event| event.check()).err();
    refusal.map(|error| error.to_string()).unwrap_or_default()
}

pub fn presets() -> Finding {
    let problem = |detail: String| Finding::new("Presets", Status::Problem, detail);
    match available_presets().map(|presets| presets.len()) {
        Ok(0) if !machine::has_pmu() => {
            problem("None without a PMU. Software events such as perf::TASK-CLOCK count".to_owned())
        }
        Ok(0) => problem(format!("None. {}", refusal_of("PAPI_TOT_CYC"))),
        Ok(count) => {
            let counters = Component::CPU
                .counters()
                .ok()
                .map(|counters| format!(", on {counters} counters"));
            let detail = format!(
                "{count} of {}{}",
                Event::presets().count(),
                counters.unwrap_or_default()
            );
            Finding::new(
                "Presets",
                Status::Ok,
                detail + ". papi doctor --validate tests them",
            )
        }
        Err(error) => problem(error.to_string()),
    }
}
