//! Changing a stopped set. Each change opens its counters at once, so it succeeds or leaves the set as it was.

use std::ffi::c_int;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::handler;
use super::layout::Layout;
use super::open_counters::OpenCounters;
use super::overflow::Overflow;
use super::registry::{exclusive_if_stopped, share};
use super::set::{EventSet, Member};
use super::state::Phase;
use super::threads::{self, Ownership};
use super::values::Effect;
use crate::abi::{PAPI_ECNFLCT, PAPI_ENOSUPP, PAPI_NULL};
use crate::components::perf::KernelCounters;
use crate::components::{self, Component, Request, Settings, Source, defaults};
use crate::error::{Error, Result};
use crate::events::Event;
use crate::sys::signal::CpuTimer;

/// Runs `change` with exclusive access to a stopped set.
pub fn configure<T>(handle: c_int, change: impl FnOnce(&mut EventSet) -> Result<T>) -> Result<T> {
    // A running set is refused without being held, since its overflow handler may interrupt this call and read it.
    share(handle)?.check_stopped_or_abandoned()?;
    change(&mut *exclusive_if_stopped(handle)?)
}

/// Whether an event can be added to a new set, found by adding it to one unless its component can tell.
pub fn check_countable(event: Arc<Event>) -> Result<()> {
    (event.check_fit()).unwrap_or_else(|| count_alone(event, Settings::default()))
}

fn count_alone(event: Arc<Event>, settings: Settings) -> Result<()> {
    EventSet {
        settings,
        ..EventSet::new(PAPI_NULL, None)
    }
    .add(event)
}

impl EventSet {
    pub fn assign_component(&mut self, index: usize) -> Result<()> {
        match self.component {
            Some(present) if present != index => {
                let [present, wanted] =
                    [present, index].map(|index| components::get(index).descriptor().name);
                Err(Error::invalid(format!(
                    "The event set belongs to the {present} component, so it cannot count for {wanted}. Use a second set."
                )))
            }
            Some(_) => Ok(()),
            None => {
                let component = components::enabled(index)?;
                component.status()?;
                self.settings = defaults::complete(&self.settings, index)?;
                self.component = Some(index);
                Ok(())
            }
        }
    }

    pub fn add(&mut self, event: Arc<Event>) -> Result<()> {
        if self.position_of(event.code).is_ok() {
            return Err(Error::new(
                PAPI_ECNFLCT,
                format!("{} is in the event set already.", event.name),
            ));
        }
        // A multiplexed group opens even if its terms never fit on the counters together.
        if self.settings.multiplex.is_some() && event.terms.len() > 1 {
            count_alone(
                event.clone(),
                Settings {
                    multiplex: None,
                    ..self.settings.clone()
                },
            )?;
        }
        let unbound = self.component.is_none().then(|| self.settings.clone());
        self.assign_component(event.component)?;
        self.save_counts();
        self.members.push(Member {
            event,
            offset: 0.into(),
            floor: 0.into(),
            overflow: None,
        });
        self.open_counters().map_err(|error| {
            let refused = self
                .members
                .pop()
                .filter(|member| !member.event.is_native());
            self.restore_counters();
            if let Some(settings) = unbound {
                (self.component, self.settings) = (None, settings);
            }
            refused
                .into_iter()
                .fold(error, |error, member| error.about(&member.event.name))
        })
    }

    pub fn remove(&mut self, code: c_int) -> Result<()> {
        let position = self.position_of(code)?;
        self.save_counts();
        self.members.remove(position);
        // Removing must work whatever else is wrong. The next start opens the rest, or says why it cannot.
        if self.open_counters().is_err() {
            self.close_counters();
        }
        self.stop_listening_if_unused();
        Ok(())
    }

    /// Returns the set to how it was created.
    pub fn clear(&mut self) {
        *self = Self {
            private_key: self.private_key,
            ..Self::new(self.handle, self.owner.take())
        };
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        if let Some(component) = self.component {
            settings = defaults::complete(&settings, component)?;
        }
        if self.members.iter().any(|member| member.overflow.is_some()) {
            Overflow::check_target(&settings)?;
        }
        self.try_swapping(settings, |set| &mut set.settings)
    }

    /// Starts or, with `None`, ends overflow or profiling on an event.
    pub fn set_overflow(&mut self, code: c_int, overflow: Option<Overflow>) -> Result<()> {
        let position = self
            .position_of(code)
            .map_err(|error| Error::no_event(error.to_string()))?;
        match &overflow {
            Some(_) => self.check_overflow(position)?,
            None if self.members[position].overflow.is_none() => {
                return Err(Error::invalid(
                    "The threshold is 0, but the event has no overflow or profile to switch off.",
                ));
            }
            None => {}
        }
        let overflow = overflow.map(|own| own.for_event(&self.members[position].event));
        if overflow.is_some() {
            self.listening = Some(handler::listen());
        }
        let outcome = self.try_swapping(overflow, |set| &mut set.members[position].overflow);
        self.stop_listening_if_unused();
        outcome
    }

    fn stop_listening_if_unused(&mut self) {
        if self.overflows().next().is_none() {
            self.listening = None;
        }
    }

    /// Puts `new` in a field, and takes it out again if the counters cannot be opened that way.
    fn try_swapping<T>(&mut self, new: T, field: impl Fn(&mut Self) -> &mut T) -> Result<()> {
        self.save_counts();
        let old = mem::replace(field(self), new);
        self.open_counters().inspect_err(|_| {
            *field(self) = old;
            self.restore_counters();
        })
    }

    fn position_of(&self, code: c_int) -> Result<usize> {
        let position = self
            .members
            .iter()
            .position(|member| member.event.code == code);
        position.ok_or_else(|| Error::invalid(format!("Event {code:#x} is not in this event set.")))
    }

    /// Moves the counts into the members' offsets, where they outlast the counters.
    pub(super) fn save_counts(&mut self) {
        let mut counts = vec![0; self.members.len()];
        if self
            .report(Effect::Save, |index, value| counts[index] = value)
            .is_err()
            && !self.members.is_empty()
        {
            self.state.set(self.state.get().with(Phase::Lost));
        }
        *self.has_offsets.get_mut() = true;
        for (member, count) in self.members.iter_mut().zip(counts) {
            (*member.offset.get_mut(), *member.floor.get_mut()) = (count, 0);
        }
    }

    /// Makes the counters match the members and settings, for the calling thread. After an error the old counters
    /// are still open, and [`Self::restore_counters`] is due.
    pub(super) fn open_counters(&mut self) -> Result<()> {
        let Some(index) = self.component.filter(|_| !self.members.is_empty()) else {
            self.close_counters();
            return Ok(());
        };
        let component = components::enabled(index)?;
        let thread = threads::current()?;
        let layout = Layout::of(
            self.members.iter().map(|member| &*member.event),
            self.settings.multiplex.is_some() && component.multiplexes(),
        )?;
        let (periods, mut needs_timer) =
            self.overflow_periods(&layout, component.signals_overflow());
        let mut request = Request {
            natives: &layout.natives,
            settings: &self.settings,
            multiplex_groups: &layout.multiplex_groups,
            periods: &periods,
            may_probe: !thread.runs_hardware(),
            is_for_c: self.private_key == 0,
        };
        self.open.tenant().inspect(|tenant| tenant.release());
        let is_owner = self
            .owner
            .as_ref()
            .is_some_and(|owner| owner.is_of(&thread));
        if self.open.tripwire.is_tripped() || !(is_owner || self.handle == PAPI_NULL) {
            *self.open.needs_reopen.get_mut() = true;
        }
        let reshaped = self.open.reshape(component, &request)?;
        let source = match reshaped.map_or_else(|| component.open(&request), Ok) {
            Err(error)
                if error.code() == PAPI_ENOSUPP
                    && !periods.is_empty()
                    && component.signals_overflow() =>
            {
                (request.periods, needs_timer) = (&[], true);
                component.open(&request)?
            }
            outcome => outcome?,
        };
        if let Source::Kernel(kernel) = &source {
            check_every_event_has_a_counter(&layout, kernel)?;
        }
        let timer = needs_timer.then(CpuTimer::new).transpose();
        let timer = timer.map_err(|cause| Error::system("create a timer for overflow", &cause))?;
        let is_pinned = matches!(&source, Source::Kernel(kernel) if kernel.is_pinned_to_hardware());
        // A group that was changed in place, and so has left `self.open`, keeps its place in the kernel's order.
        let open_order = match self.open.open_order {
            _ if !is_pinned => 0,
            kept @ 1.. if self.open.source.is_none() => kept,
            _ => thread.next_open_order(),
        };

        let may_run = source.counters().uses_perf() && self.handle != PAPI_NULL;
        self.open = OpenCounters {
            tripwire: if may_run {
                thread.tripwire()
            } else {
                Default::default()
            },
            source: Some(source),
            layout,
            has_overflow: self.members.iter().any(|member| member.overflow.is_some()),
            timer,
            open_order,
            ..OpenCounters::default()
        };
        self.open.opener.set_to_current();
        if self.handle != PAPI_NULL && !is_owner {
            self.owner = Some(Ownership::new(thread, self.handle));
        }
        self.zero_counters();
        Ok(())
    }

    pub(super) fn restore_counters(&mut self) {
        if self.open.source.is_none() {
            self.close_counters();
        }
        self.zero_counters();
    }

    /// A read can fail here if a forked child still has a sibling open that was just closed, or if a trial run
    /// failed. The next start then opens everything anew.
    fn zero_counters(&mut self) {
        if self
            .open
            .map_and_zero(self.handle, self.private_key)
            .is_err()
        {
            self.close_counters();
        }
    }
}

/// An event of one kind of core would read zero on a CPU of another kind.
fn check_every_event_has_a_counter(layout: &Layout, kernel: &KernelCounters) -> Result<()> {
    let is_counted = |word: &usize| kernel.counts(*word) && !layout.natives[*word].is_guard;
    match layout
        .event_words
        .iter()
        .find(|own| !own.terms.iter().any(is_counted))
    {
        Some(own) => Err(Error::no_event(
            "Only another kind of core than this set's CPU has it. Attach the set to one of those.",
        )
        .about(&layout.natives[own.terms[0]].name)),
        None => Ok(()),
    }
}

impl OpenCounters {
    /// Changes the open counters in place if the component can, and then hands them over.
    fn reshape(&mut self, component: &dyn Component, request: &Request) -> Result<Option<Source>> {
        let usable = self.opener.is_current().is_some() && !self.needs_reopen.load(Relaxed);
        let Some(source) = self.source.as_mut().filter(|_| usable) else {
            return Ok(None);
        };
        // A mapped page would keep a closed sibling in its group.
        (self.states, self.direct, self.first_page) = Default::default();
        if let Source::Kernel(kernel) = source {
            kernel.unmap_pages();
        }
        Ok(if component.reshape(source, request)? {
            self.source.take()
        } else {
            None
        })
    }
}
