//! Reports before the exit: at intervals, and when the job is told to end.
//!
//! A thread of ours writes them, since a signal handler must not allocate. The handler of SIGTERM waits for it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{env, process};

use once_cell::race::OnceRef;

use super::settings::warn;
use crate::library;
use crate::machine::HardwareInfo;
use crate::sys::lock::{Lock, PATIENCE, retry_within};
use crate::sys::repeater::Repeater;
use crate::sys::{self, termination};

const VARIABLE: &str = "PAPIX_HL_CHECKPOINT";
/// How soon a handler of SIGTERM that the program installs later is noticed.
const TICK: Duration = Duration::from_secs(1);
/// How long SIGTERM is held up at most. Slurm sends SIGKILL 30 s after it.
const LONGEST_WAIT: Duration = Duration::from_secs(15);

static FIRST: OnceRef<Writer> = OnceRef::new();
/// Reports that a handler has asked for, and the number of those when the last report began.
static REQUESTED: AtomicU32 = AtomicU32::new(0);
static SERVED: AtomicU32 = AtomicU32::new(0);

struct Writer {
    process: u32,
    thread: Repeater,
    /// A forked child's, in the child.
    next: OnceRef<'static, Writer>,
}

fn last_writer() -> Option<&'static Writer> {
    std::iter::successors(FIRST.get(), |writer| writer.next.get()).last()
}

/// Zero for a value that switches checkpoints off.
fn parse(text: &str) -> Option<Duration> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" | "off" | "no" | "false" if number.is_empty() => return Some(Duration::ZERO),
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()
}

pub fn interval_from_environment() -> Option<Duration> {
    let text = env::var_os(VARIABLE)?;
    let interval = parse(&text.to_string_lossy());
    if interval.is_none() {
        warn(&format!(
            "{VARIABLE}={text:?} is not a time, such as 600, 10m or 1h. The report is written only at the exit."
        ));
    }
    interval.filter(|interval| !interval.is_zero())
}

/// Once in a process: has `write` called at each interval, and at SIGTERM.
pub fn start(interval: Duration, write: impl Fn() + Send + 'static) {
    // The report has it, and to find it lists folders, for which the C library allocates.
    let _ = HardwareInfo::host();
    let last = Lock::new(Instant::now());
    let has_ticked: &AtomicBool = Box::leak(Box::default());
    let tick = move || {
        has_ticked.store(true, SeqCst);
        sys::allocator::keep_off_the_heap();
        let _section = library::enter();
        // The process would have ended with the program's last thread.
        if sys::process::is_last_thread() {
            process::exit(0);
        }
        termination::precede_handler(await_report);
        let requested = REQUESTED.load(SeqCst);
        if requested != SERVED.load(SeqCst) || last.lock().elapsed() >= interval {
            write();
            *last.lock() = Instant::now();
            SERVED.store(requested, SeqCst);
        }
    };
    match Repeater::new(interval.min(TICK), tick) {
        Ok(thread) => {
            let writer = Writer {
                process: process::id(),
                thread,
                next: OnceRef::new(),
            };
            // A handler must find the thread past its start-up, which uses the heap.
            retry_within(PATIENCE, || has_ticked.load(SeqCst).then_some(()));
            let _ = last_writer()
                .map_or(&FIRST, |last| &last.next)
                .set(Box::leak(Box::new(writer)));
            termination::precede_handler(await_report);
        }
        Err(cause) => warn(&format!(
            "Cannot start a thread for {VARIABLE}: {cause}. The report is written only at the exit."
        )),
    }
}

/// In the handler of SIGTERM.
fn await_report() {
    if let Some(writer) = last_writer().filter(|writer| writer.process == process::id()) {
        let own = REQUESTED.fetch_add(1, SeqCst) + 1;
        writer.thread.hurry();
        retry_within(LONGEST_WAIT, || (SERVED.load(SeqCst) >= own).then_some(()));
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn intervals_are_read_as_users_type_them() {
        let seconds = |text| parse(text).map(|interval| interval.as_secs_f64());
        for (text, expected) in [
            ("600", 600.0),
            (" 0.5\r", 0.5),
            ("10m", 600.0),
            ("2 MIN", 120.0),
            ("1h", 3600.0),
            ("30s", 30.0),
        ] {
            assert_eq!(seconds(text), Some(expected), "{text:?}");
        }
        for off in ["", "0", "off"] {
            assert_eq!(seconds(off), Some(0.0), "{off:?}");
        }
        for wrong in ["-1", "yes", "1,5", "00:10:00", "nan", "5ms", "m", "1e999"] {
            assert_eq!(seconds(wrong), None, "{wrong:?}");
        }
    }
}
