use std::process::Command;
use std::sync::mpsc;
use std::thread;

use papi::{Component, Count, Domain, ErrorKind, EventSet, Result, Source, Target};

use crate::{assert_faults, output_of, touch_pages};

const FAULTS: &str = "perf::PAGE-FAULTS";
const CLOCK: &str = "perf::TASK-CLOCK";

fn first(counts: Result<Vec<Count>>) -> u64 {
    counts.unwrap()[0].value.as_u64().unwrap()
}

fn kind<T: std::fmt::Debug>(outcome: Result<T>) -> ErrorKind {
    outcome.unwrap_err().kind()
}

fn counting(target: Target) -> EventSet {
    EventSet::builder().target(target).build([FAULTS]).unwrap()
}

#[test]
fn counts_between_start_and_stop() {
    let mut set = EventSet::new([FAULTS, CLOCK]).unwrap();
    touch_pages(1000);
    set.start().unwrap();
    touch_pages(1000);
    assert_faults(first(set.read()), 1000);
    let mut raw = [0; 2];
    set.read_raw(&mut raw).unwrap();
    assert_faults(raw[0] as u64, 1000);
    set.reset().unwrap();
    touch_pages(2000);
    let counts = set.stop().unwrap();
    touch_pages(1000);
    assert_eq!(set.read().unwrap(), counts);
    let [faults, clock] = &counts[..] else {
        panic!("{counts:?}")
    };
    assert_faults(faults.value.as_u64().unwrap(), 2000);
    assert_eq!((faults.source, faults.coverage), (Source::Measured, 1.0));
    assert_eq!(clock.event.name(), CLOCK);
    let (output, counts) = set.measure(|| (touch_pages(500), 7).1).unwrap();
    assert_eq!(output, 7);
    assert_faults(first(Ok(counts)), 500);
}

#[test]
fn a_refused_call_leaves_the_set_as_it_was() {
    let mut set = EventSet::new([CLOCK, FAULTS]).unwrap();
    assert_eq!(kind(set.add("nothing")), ErrorKind::NoEvent);
    assert_eq!(kind(set.add(FAULTS)), ErrorKind::Conflict);
    assert_eq!(kind(set.remove("PAPI_TOT_INS")), ErrorKind::InvalidInput);
    assert_eq!(kind(set.read_raw(&mut [0])), ErrorKind::InvalidInput);
    assert_eq!(kind(set.stop()), ErrorKind::NotRunning);
    set.remove(CLOCK).unwrap();
    set.start().unwrap();
    assert_eq!(kind(set.start()), ErrorKind::Running);
    assert_eq!(kind(set.add(CLOCK)), ErrorKind::Running);
    assert_eq!(kind(set.remove(FAULTS)), ErrorKind::Running);
    touch_pages(1000);
    assert!(set.is_running() && set.events().map(|event| event.name()).eq([FAULTS]));
    assert_faults(first(set.stop()), 1000);
}

#[test]
fn dropping_a_running_set_frees_its_handle() {
    let handles = (0..1000).map(|_| {
        let mut set = EventSet::new([FAULTS]).unwrap();
        set.start().unwrap();
        set.raw_handle()
    });
    // The other tests hold a few at the same time.
    assert!(handles.max() < Some(100));
}

#[test]
fn a_set_counts_the_thread_that_starts_it() {
    let mut set = EventSet::new([FAULTS]).unwrap();
    let worker = thread::spawn(move || set.measure(|| touch_pages(1000)));
    touch_pages(3000);
    assert_faults(
        first(worker.join().unwrap().map(|(_, counts)| counts)),
        1000,
    );
}

#[test]
fn targets_decide_which_threads_count() {
    let (go, wait) = mpsc::channel();
    let (tell, id) = mpsc::channel();
    let older = thread::spawn(move || {
        let own = std::fs::read_link("/proc/thread-self").unwrap();
        let own = own.file_name().unwrap().to_str().unwrap();
        tell.send(own.parse().unwrap()).unwrap();
        touch_pages(wait.recv().unwrap());
    });
    let task = Target::Task(id.recv().unwrap());
    let mut sets = [Target::Thread, Target::ThreadAndChildren, task].map(counting);
    sets.iter_mut().for_each(|set| set.start().unwrap());
    touch_pages(1000);
    thread::spawn(|| touch_pages(2000)).join().unwrap();
    go.send(4000).unwrap();
    older.join().unwrap();
    for (set, pages) in sets.iter_mut().zip([1000, 3000, 4000]) {
        assert_faults(first(set.stop()), pages);
    }
}

#[test]
fn the_process_includes_threads_that_are_older_than_the_set() {
    let (go, wait) = mpsc::channel();
    let older = thread::spawn(move || touch_pages(wait.recv().unwrap()));
    let mut set = counting(Target::Process);
    set.start().unwrap();
    go.send(20_000).unwrap();
    older.join().unwrap();
    assert!(first(set.stop()) >= 20_000);
}

#[test]
fn all_cpus_include_this_thread_or_need_permission() {
    match EventSet::builder().target(Target::AllCpus).build([FAULTS]) {
        Ok(mut set) => {
            let (_, counts) = set.measure(|| touch_pages(20_000)).unwrap();
            assert!(first(Ok(counts)) >= 20_000);
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Permission, "{error}"),
    }
}

#[test]
fn the_emulator_cannot_take_over_events_in_use() {
    let _set = EventSet::new([FAULTS]).unwrap();
    assert_eq!(
        kind(papi::emulator::use_for_programs()),
        ErrorKind::InvalidInput
    );
}

#[test]
fn programs_count_only_while_the_set_runs_and_without_their_parent() {
    let run = || output_of(&mut Command::new("true"));
    let mut set = counting(Target::Programs);
    let mut other = counting(Target::Programs);
    other.start().unwrap();
    for _ in 0..2 {
        // Each is counted, also if the kernel switches straight from this thread to the program.
        for _ in 0..20 {
            run();
            assert!(first(other.read()) > 0);
            other.reset().unwrap();
        }
        set.start().unwrap();
        assert!(set.read().unwrap_err().to_string().contains("setuid"));
        let before = other.read().unwrap();
        touch_pages(5000);
        run();
        let faults = first(set.stop());
        assert!((1..5000).contains(&faults), "{faults}");
        assert_eq!(first(other.read()) - first(Ok(before)), faults);
    }
}

#[test]
fn targets_and_domains_that_cannot_be_served_are_refused() {
    let build = |target, name| EventSet::builder().target(target).build([name]);
    for target in [
        Target::Task(0),
        Target::Task(u32::MAX),
        Target::Cpu(u32::MAX),
    ] {
        assert_eq!(kind(build(target, FAULTS)), ErrorKind::InvalidInput);
    }
    for target in [Target::Programs, Target::ThreadAndChildren] {
        assert_eq!(kind(build(target, "io:::rchar")), ErrorKind::Unsupported);
    }
    let in_kernel = EventSet::builder().domain(Domain::Kernel).build([FAULTS]);
    match Component::CPU.may_count_kernel() {
        true => {
            let (_, counts) = in_kernel.unwrap().measure(|| touch_pages(1000)).unwrap();
            assert_faults(first(Ok(counts)), 0);
        }
        false => assert_eq!(kind(in_kernel), ErrorKind::Permission),
    }
}
