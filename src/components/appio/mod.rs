//! `appio`: the I/O calls that one thread makes to the C library.

mod events;
mod totals;

use self::events::Event;
use self::totals::{Calls, Sum, Sums, Threads, Watcher};
use super::{
    Blocking, BlockingCounters, Component, Descriptor, Native, Request, Source, unknown_name,
};
use crate::abi::{PAPI_ECLOST, PAPI_ECMP, PAPI_ENOMEM};
use crate::error::{Error, Result};
use crate::sys::imports;
use crate::sys::io_calls::{self, Interest};
use crate::sys::lock::Lock;

pub struct Appio;

fn short_name(native: &Native) -> &str {
    native.name.trim_start_matches("appio:::")
}

fn find(name: &str) -> Option<Native> {
    events::all().find(|native| short_name(native).eq_ignore_ascii_case(name))
}

impl Component for Appio {
    fn descriptor(&self) -> &'static Descriptor {
        &const { Descriptor::new("appio", "Linux I/O system calls") }
    }

    fn status(&self) -> Result<()> {
        match imports::is_dynamic() {
            true => Ok(()),
            false => Err(Error::new(
                PAPI_ECMP,
                "The calls of a program that is linked with -static cannot be watched. Use the io component.",
            )),
        }
    }

    fn list(&self) -> Result<Vec<Native>> {
        Ok(events::all().collect())
    }

    fn resolve(&self, name: &str) -> Result<Native> {
        self.status()?;
        find(name).ok_or_else(|| {
            let all: Vec<_> = events::all().collect();
            unknown_name(self.descriptor(), name, all.iter().map(short_name))
        })
    }

    fn resolve_unprefixed(&self, name: &str) -> Result<Native> {
        let native = find(name).ok_or_else(|| Error::no_event("It is another component's."))?;
        self.status().map(|()| native)
    }

    fn open(&self, request: &Request) -> Result<Source> {
        let counters = AppioCounters {
            events: request.selectors::<Event>()?.into_iter().copied().collect(),
            run: Lock::new(Run::default()),
        };
        Blocking::new(counters, request.periods).map(Source::Blocking)
    }
}

struct AppioCounters {
    events: Vec<Event>,
    run: Lock<Run>,
}

#[derive(Default)]
struct Run {
    /// The thread that started the set, until the stop.
    watcher: Option<Watcher>,
    /// What [`watch`] gave at the start, and at the last look.
    watched: [u64; 2],
    at_start: Sums,
    at_reset: Sums,
    latest: Sums,
}

fn watch() -> Result<u64> {
    io_calls::watch::<Threads>()
        .map_err(|cause| Error::system("redirect the program's I/O calls", &cause))
}

impl Run {
    fn update(&mut self) -> Result<()> {
        if let Some(watcher) = &self.watcher {
            self.latest = watcher.sums();
            self.watched[1] = watch()?;
        }
        Ok(())
    }
}

impl BlockingCounters for AppioCounters {
    fn start(&self) -> Result<()> {
        let any = |test: fn(&Event) -> bool| self.events.iter().any(test);
        let interest = Interest {
            sockets: any(|event| {
                matches!(
                    event,
                    Event::Total(Calls::SocketReads | Calls::SocketWrites, _)
                )
            }),
            blocking: any(|event| matches!(event, Event::Total(_, Sum::WouldBlock))),
        };
        let watched = [watch()?; 2];
        let watcher = Watcher::of_this_thread(interest)
            .ok_or_else(|| Error::new(PAPI_ENOMEM, "The process has used up its pthread keys."))?;
        let now = watcher.sums();
        *self.run.lock() = Run {
            watcher: Some(watcher),
            watched,
            at_start: now,
            at_reset: now,
            latest: now,
        };
        Ok(())
    }

    fn stop(&self) -> Result<()> {
        let mut run = self.run.lock();
        let outcome = run.update();
        run.watcher = None;
        outcome
    }

    fn read(&self, words: &mut [u64]) -> Result<()> {
        let mut run = self.run.lock();
        run.update()?;
        if run.watched[0] != run.watched[1] {
            return Err(Error::new(
                PAPI_ECLOST,
                "A library that makes I/O calls was loaded during the run, and its first calls went uncounted. \
                 Start the set again, or load the library earlier.",
            ));
        }
        let (since_start, since_reset) = (
            run.latest.since(&run.at_start),
            run.latest.since(&run.at_reset),
        );
        for (word, event) in words.iter_mut().zip(&self.events) {
            *word = event.word(&since_start, &since_reset);
        }
        Ok(())
    }

    fn reset(&self, after_read: bool) -> Result<()> {
        let mut run = self.run.lock();
        if !after_read {
            run.update()?;
        }
        run.at_reset = run.latest;
        Ok(())
    }
}
