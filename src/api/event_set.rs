//! Events that are counted together.

use std::fmt;

use super::event::emulation_of;
use super::exec_check::ExecCheck;
use super::{Component, Count, Error, Event, Result, Source, ToEvent, Value, enter};
use crate::abi::*;
use crate::components::emulated::programs;
use crate::components::{Multiplex, Settings};
use crate::events;
use crate::eventset::PrivateSet;

/// Events of one component that start and stop together. Dropping the set frees its counters.
///
/// ```
/// use papi::EventSet;
///
/// let mut set = EventSet::new(["perf::PAGE-FAULTS", "perf::TASK-CLOCK"])?;
/// set.start()?;
/// std::hint::black_box(vec![1_u8; 64 << 20]);
/// for count in set.stop()? {
///     println!("{}: {} ({})", count.event, count.value, count.source);
///     assert!(count.value.as_u64() > Some(0));
/// }
/// # Ok::<(), papi::Error>(())
/// ```
///
/// Each change opens the counters at once. So an event that cannot be counted, or does not fit
/// beside the others, is refused when it is added, and the set stays as it was.
pub struct EventSet {
    set: PrivateSet,
    options: EventSetBuilder,
    members: Vec<Member>,
    /// Filled by each read, so that nothing is allocated before the counters are off.
    raw: Vec<i64>,
    exec_check: Option<ExecCheck>,
}

struct Member {
    event: Event,
    data_type: i32,
    emulated: Option<Source>,
}

/// Whom an [`EventSet`] counts, and how.
///
/// ```
/// use papi::{EventSet, Target};
///
/// let mut set = EventSet::builder().target(Target::Programs).build(["perf::PAGE-FAULTS"])?;
/// let (status, counts) = set.measure(|| std::process::Command::new("true").status())?;
/// assert!(status?.success() && counts[0].value.as_u64() > Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct EventSetBuilder {
    target: Target,
    domain: Option<Domain>,
    multiplex: bool,
}

/// Whose work a set counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The thread that starts the set. A component such as `rapl` counts the whole machine.
    #[default]
    Thread,
    /// That thread, and the threads and processes that it creates once the events are added.
    ThreadAndChildren,
    /// Every thread of this process.
    Process,
    /// Another thread, by the kernel's id for it. A process id stands for its first thread.
    Task(u32),
    /// Every thread of another process, and the threads and children that they create. The `io`
    /// component can count it too, with those children that it has waited for.
    OtherProcess(u32),
    /// The same, for a process that has just been started: the `io` component counts it from its creation.
    NewProcess(u32),
    /// All that runs on one CPU.
    Cpu(u32),
    /// All that runs on the machine.
    AllCpus,
    /// The programs that the starting thread runs while the set is running, each from its `exec`
    /// and with its threads and children. Such a set is always multiplexed, and a read fails until
    /// the kernel has counted a program.
    Programs,
}

/// The privilege levels at which a set counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// The program's own instructions. This is the default for the CPU's events.
    User,
    /// What the kernel does for the program.
    Kernel,
    /// Both.
    UserAndKernel,
}

impl Target {
    pub(super) fn apply(self, settings: &mut Settings) {
        match self {
            Self::Thread => {}
            Self::ThreadAndChildren => settings.inherit = true,
            Self::Process => settings.granularity = PAPI_GRN_PROC,
            Self::Task(id) => settings.attached = Some(id as _),
            Self::OtherProcess(id) | Self::NewProcess(id) => {
                (settings.attached, settings.inherit) = (Some(id as _), true);
                settings.granularity = PAPI_GRN_PROC;
            }
            Self::Cpu(cpu) => settings.cpu = Some(cpu),
            Self::AllCpus => settings.granularity = PAPI_GRN_SYS_CPU,
            Self::Programs => (settings.inherit, settings.from_exec) = (true, true),
        }
    }
}

impl EventSetBuilder {
    /// Chooses whose work is counted.
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Chooses the privilege levels.
    pub fn domain(self, domain: Domain) -> Self {
        let domain = Some(domain);
        Self { domain, ..self }
    }

    /// Lets the set hold more events than there are counters. The kernel rotates them, and each
    /// [`Count`] that had only part of the time is scaled up and says so.
    pub fn multiplex(self, multiplex: bool) -> Self {
        Self { multiplex, ..self }
    }

    /// Makes a stopped set with these events.
    pub fn build(self, events: impl IntoIterator<Item: ToEvent>) -> Result<EventSet> {
        let mut set = self.build_empty()?;
        events.into_iter().try_for_each(|event| set.add(event))?;
        Ok(set)
    }

    /// Makes a stopped set without events.
    pub fn build_empty(self) -> Result<EventSet> {
        // The kernel takes 0 for the caller, and -1 for every task or CPU.
        if let Target::Task(id @ (0 | 0x8000_0000..))
        | Target::OtherProcess(id @ (0 | 0x8000_0000..))
        | Target::NewProcess(id @ (0 | 0x8000_0000..))
        | Target::Cpu(id @ 0x8000_0000..) = self.target
        {
            let detail = format!("{id} is not the number of a thread or a CPU.");
            return Err(Error::new(PAPI_EINVAL, detail));
        }
        let set = enter(|| {
            let set = PrivateSet::create()?;
            set.configure(|set| set.change_settings(|settings| self.apply(settings)))?;
            Ok(set)
        })?;
        Ok(EventSet {
            set,
            options: self,
            members: Vec::new(),
            raw: Vec::new(),
            exec_check: None,
        })
    }

    /// A program's copy of a pinned counter would stop unnoticed if it found the PMU full.
    fn multiplexes(self) -> bool {
        self.multiplex || self.target == Target::Programs
    }

    fn apply(self, settings: &mut Settings) {
        self.target.apply(settings);
        settings.multiplex = self.multiplexes().then(Multiplex::default);
        settings.owner_checks_coverage = true;
        settings.domain = match self.domain {
            None => settings.domain,
            Some(Domain::User) => PAPI_DOM_USER,
            Some(Domain::Kernel) => PAPI_DOM_KERNEL,
            Some(Domain::UserAndKernel) => PAPI_DOM_USER | PAPI_DOM_KERNEL,
        };
    }
}

impl EventSet {
    /// Makes a stopped set that counts these events for the thread that starts it.
    pub fn new(events: impl IntoIterator<Item: ToEvent>) -> Result<Self> {
        Self::builder().build(events)
    }

    /// Begins a set with another target or domain, or a multiplexed one.
    pub fn builder() -> EventSetBuilder {
        EventSetBuilder::default()
    }

    /// Adds an event to a stopped set.
    pub fn add(&mut self, event: impl ToEvent) -> Result<()> {
        let event = event.to_event()?;
        let definition = enter(|| events::event(event.code()))?;
        let component = Component(definition.component);
        if self.options.target == Target::Programs && component != Component::CPU {
            let remedy = match component.name() {
                "topdown" => " The metric group topdown can.",
                _ => "",
            };
            let detail = format!("The {component} component cannot follow a program.{remedy}");
            return Err(Error::new(PAPI_ECMP, detail));
        }
        if let (Target::OtherProcess(id) | Target::NewProcess(id), "io", []) =
            (self.options.target, component.name(), &self.members[..])
        {
            let of_process = |settings: &mut Settings| {
                *settings = Settings {
                    io_of: Some(id),
                    io_since_creation: self.options.target == Target::NewProcess(id),
                    ..Settings::default()
                };
            };
            enter(|| self.set.configure(|set| set.change_settings(of_process)))?;
        }
        let member = Member {
            event,
            data_type: definition.data_type(),
            emulated: emulation_of(&definition),
        };
        enter(|| self.set.add(definition))?;
        self.members.push(member);
        self.raw.push(0);
        Ok(())
    }

    /// Removes an event from a stopped set.
    pub fn remove(&mut self, event: impl ToEvent) -> Result<()> {
        let event = event.to_event()?;
        enter(|| self.set.configure(|set| set.remove(event.code())))?;
        self.members.retain(|member| member.event != event);
        self.raw.pop();
        Ok(())
    }

    /// The events, in the order in which they were added. Counts come in the same order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.members.iter().map(|member| &member.event)
    }

    /// Whether it has been started, and not stopped since. In a forked child it is not.
    pub fn is_running(&self) -> bool {
        self.set.is_running()
    }

    /// Starts counting from zero.
    #[inline]
    pub fn start(&mut self) -> Result<()> {
        if self.options.target == Target::Programs {
            return self.start_for_programs();
        }
        match self.set.try_start().map_err(Error::from_fault)? {
            true => Ok(()),
            false => enter(|| self.set.start()),
        }
    }

    fn start_for_programs(&mut self) -> Result<()> {
        let needs_kernel = self.members.iter().any(|member| member.emulated.is_none());
        self.exec_check = enter(|| {
            // Any exec switches inherited counters on, so only new ones are free of earlier programs.
            self.set.configure(|set| set.change_settings(|_| ()))?;
            let begin = || ExecCheck::begin(|settings| Target::Programs.apply(settings));
            let check = needs_kernel.then(begin).transpose()?;
            self.set.start().map(|()| check)
        })?;
        Ok(())
    }

    /// Stops counting, and gives the counts since the start or the last reset.
    ///
    /// It fails as [`read`](Self::read) does, but has then stopped the set all the same.
    #[inline]
    pub fn stop(&mut self) -> Result<Vec<Count>> {
        let stopped = self
            .set
            .share()
            .and_then(|set| set.stop_after(set.switch_off(), |_| &mut self.raw));
        stopped.map_err(Error::from_fault)?;
        self.counts(self.coverage()?)
    }

    /// Gives the counts since the start or the last reset. Those of a stopped set stay as they were.
    ///
    /// It fails if a multiplexed event has not yet been on a counter, since that has no value.
    /// [`read_raw`](Self::read_raw) and [`coverage`](Self::coverage) still give the others.
    pub fn read(&mut self) -> Result<Vec<Count>> {
        // First, so that an event which gets on a counter in between does not pass with a zero.
        let coverage = self.coverage()?;
        let read = self.set.share().and_then(|set| set.read(&mut self.raw));
        read.map_err(Error::from_fault)?;
        self.counts(coverage)
    }

    /// Counts `work`, and gives its result with the counts.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> Result<(T, Vec<Count>)> {
        self.start()?;
        let output = work();
        Ok((output, self.stop()?))
    }

    /// The cheapest read, for inner loops: it allocates nothing, and makes no system call where the
    /// CPU allows that. It gives what `PAPI_read` does, without [`read`](Self::read)'s checks.
    ///
    /// ```
    /// let mut set = papi::EventSet::new(["perf::TASK-CLOCK"])?;
    /// let (mut before, mut after) = ([0], [0]);
    /// set.start()?;
    /// set.read_raw(&mut before)?;
    /// set.read_raw(&mut after)?;
    /// assert!(after[0] > before[0]);
    /// # Ok::<(), papi::Error>(())
    /// ```
    #[inline]
    pub fn read_raw(&self, values: &mut [i64]) -> Result<()> {
        if values.len() != self.members.len() {
            return Err(self.wrong_length(values.len()));
        }
        self.set.read(values).map_err(Error::from_fault)
    }

    #[cold]
    fn wrong_length(&self, length: usize) -> Error {
        let events = self.members.len();
        let detail = format!("The set has {events} events, and the slice has room for {length}.");
        Error::new(PAPI_EINVAL, detail)
    }

    /// Sets the counts to zero. A running set goes on counting.
    #[inline]
    pub fn reset(&mut self) -> Result<()> {
        let reset = self.set.share().and_then(|set| set.reset());
        reset.map_err(Error::from_fault)
    }

    /// For each event, the share of the time in which it was on a counter.
    pub fn coverage(&self) -> Result<Vec<f64>> {
        let mut shares = vec![1.0; self.members.len()];
        if self.options.multiplexes() {
            let read = self.set.share().and_then(|set| set.coverage(&mut shares));
            read.map_err(Error::from_fault)?;
        }
        Ok(shares)
    }

    /// The set's handle, for C code in the process that starts, reads or stops it. That code must
    /// not change or destroy the set.
    pub fn raw_handle(&self) -> i32 {
        self.set.handle()
    }

    fn counts(&self, coverage: Vec<f64>) -> Result<Vec<Count>> {
        if let Some(check) = &self.exec_check {
            check.verify().map_err(Error)?;
        }
        let read = self.members.iter().zip(&self.raw).zip(coverage);
        read.map(|((member, &raw), coverage)| {
            Ok(Count {
                event: member.event.clone(),
                value: Value::from_raw(raw, member.data_type),
                source: self.source(member, coverage).map_err(Error)?,
                coverage,
            })
        })
        .collect()
    }

    fn source(&self, member: &Member, coverage: f64) -> crate::error::Result<Source> {
        let of_programs = self.options.target == Target::Programs;
        match member.emulated {
            Some(_) if of_programs && programs::missing()? > 0 => Ok(Source::EmulatedIncomplete),
            Some(source) => Ok(source),
            None if coverage >= 1.0 => Ok(Source::Measured),
            None if coverage > 0.0 => Ok(Source::Scaled),
            None => Err(crate::error::Error::new(
                PAPI_ECNFLCT,
                "It never had a turn on a counter. Count fewer events, or a longer run; another tool may hold the counters.",
            )
            .about(&member.event)),
        }
    }
}

impl fmt::Debug for EventSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventSet")
            .field("events", &Vec::from_iter(self.events().map(Event::name)))
            .field("options", &self.options)
            .field("running", &self.is_running())
            .finish()
    }
}
