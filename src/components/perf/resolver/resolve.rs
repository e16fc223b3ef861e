//! Finding the event that a name stands for, among the sources that need no libpfm4 first.

use perf_event_open_sys::bindings::{PERF_TYPE_SOFTWARE, PERF_TYPE_TRACEPOINT};

use super::modifiers::{Letters, Modifiers};
use super::syntax::{self, Attribute, Name, Words};
use super::vendor::Found;
use super::{CorePmu, Pmus, generic, sysfs};
use crate::components::perf::encoding::{Class, Encoding, KernelEvent, NativeEvent, Part};
use crate::error::{Error, Result};
use crate::formula::add_note;

/// x86's modifiers, as libpfm4 spells them: the key, the bit in `config`, and the largest value.
const X86_FIELDS: [(&str, u32, u64); 3] = [("e", 18, 1), ("i", 23, 1), ("c", 24, 255)];

impl NativeEvent {
    pub(super) fn of_parts(parts: Vec<Part>, description: impl Into<String>) -> Self {
        let kernel = KernelEvent {
            parts,
            ..KernelEvent::default()
        };
        Self {
            description: description.into(),
            kernel,
            ..Self::default()
        }
    }

    /// A software event or a tracepoint.
    pub(super) fn of_kernel(
        pmu_type: u32,
        config: u64,
        description: impl Into<String>,
    ) -> Result<Self> {
        let encoding = Encoding {
            pmu_type,
            config,
            ..Encoding::default()
        };
        let mut event = Self::of_parts(
            vec![Part {
                encoding,
                class: Class::Software,
            }],
            description,
        );
        event.kernel.kernel_only =
            pmu_type == PERF_TYPE_TRACEPOINT || generic::software_is_kernel_only(config)?;
        Ok(event)
    }

    pub(super) fn with(mut self, modifiers: &Modifiers) -> Result<Self> {
        modifiers.apply(&mut self.kernel)?;
        add_note(&mut self.note, modifiers.caveat());
        Ok(self)
    }
}

/// For an event that has no unit masks left to take.
pub(super) fn only_modifiers(attributes: &[Attribute]) -> Result<Modifiers> {
    let mut rest = attributes.to_vec();
    let modifiers = Modifiers::extract(&mut rest, Letters::Perf)?;
    match rest.first() {
        Some(stray) => Err(Error::no_event(format!(
            "`{stray}` is not a unit mask or modifier of this event."
        ))),
        None => Ok(modifiers),
    }
}

impl Pmus {
    /// The event keeps its name as typed. Spellings that differ only in case keep the first, so they get one code.
    pub fn resolve(&self, name: &str) -> Result<NativeEvent> {
        let name = name.trim();
        self.look_up(name)?
            .map_err(|hint| self.unknown(name, &hint))
    }

    /// Whether a name resolves, for a caller that tries several.
    pub fn check_name(&self, name: &str) -> Result<()> {
        let unknown = |_| Error::no_event(format!("This CPU has no event {name}."));
        self.look_up(name)?.map(drop).map_err(unknown)
    }

    /// Like [`Self::resolve`], without the slow search for a name that was meant.
    pub(super) fn look_up(&self, name: &str) -> Result<Found> {
        let mut event = match self.in_any_source(name)? {
            Ok(event) => NativeEvent {
                name: name.to_owned(),
                ..event
            },
            unknown => return Ok(unknown),
        };
        let without_pmu = name.split_once("::").map_or(name, |(_, rest)| rest);
        self.adapt_to_cores(&mut event, &without_pmu.replace('.', ":"))?;
        let mut spellings = self.spellings.lock();
        let first = spellings
            .entry(name.to_ascii_uppercase())
            .or_insert_with(|| event.clone());
        Ok(Ok(if first.kernel == event.kernel {
            first.clone()
        } else {
            event
        }))
    }

    pub(super) fn in_any_source(&self, name: &str) -> Result<Found> {
        let about = |error: Error| error.about(name);
        let (pmu, event, attributes) = match syntax::parse(name).map_err(about)? {
            Name::Colons {
                pmu,
                event,
                attributes,
            } => (pmu, event, attributes),
            Name::Slashes {
                pmu,
                mut terms,
                mut attributes,
            } => {
                // perf writes these between the slashes.
                let is_modifier = |term: &Attribute| term.is("period") || term.is("freq");
                attributes.extend(terms.iter().copied().filter(is_modifier));
                terms.retain(|term| !is_modifier(term));
                let Some(event) = self.between_slashes(pmu, &terms).map_err(about)? else {
                    return Ok(Err(String::new()));
                };
                let modified =
                    only_modifiers(&attributes).and_then(|modifiers| event.with(&modifiers));
                return modified.map(Ok).map_err(about);
            }
        };
        let words = Words {
            pmu,
            event,
            attributes: &attributes,
        };
        let sources = [
            Self::among_generic,
            Self::among_tables,
            Self::as_raw_code,
            Self::among_tracepoints,
            Self::among_sysfs,
            Self::as_rapl,
        ];
        if let Some(found) = sources
            .iter()
            .find_map(|source| source(self, words).transpose())
        {
            return found.map(Ok).map_err(about);
        }
        let listed = self.among_core_lists(words).transpose();
        let listed = listed.or_else(|| self.among_box_lists(words, name.contains('.')).transpose());
        // libpfm4 may be newer than the lists, or take a modifier that they do not.
        match listed {
            Some(Ok(event)) => Ok(Ok(event)),
            Some(Err(refusal)) => match self.among_vendors(words) {
                Ok(Ok(event)) => Ok(Ok(event)),
                _ => Err(about(refusal)),
            },
            None => self.among_vendors(words).map_err(about),
        }
    }

    /// The cores that a prefix allows. None, if it names something else.
    pub(super) fn cores_named(&self, prefix: Option<&str>) -> Result<Vec<&CorePmu>> {
        Ok(self
            .cores()?
            .iter()
            .filter(|core| prefix.is_none_or(|prefix| core.answers_to(prefix)))
            .collect())
    }

    fn among_generic(&self, words: Words) -> Result<Option<NativeEvent>> {
        let prefix = words
            .pmu
            .filter(|prefix| !prefix.eq_ignore_ascii_case("perf"));
        let mut attributes = words.attributes.to_vec();
        let Some(found) = generic::find(words.event, &mut attributes)? else {
            return Ok(None);
        };
        let event = match found.pmu_type {
            PERF_TYPE_SOFTWARE if prefix.is_some() => return Ok(None),
            PERF_TYPE_SOFTWARE => {
                NativeEvent::of_kernel(found.pmu_type, found.config, &found.description)?
            }
            _ => {
                let cores = self.cores_named(prefix)?;
                if cores.is_empty() {
                    return Ok(None);
                }
                let parts = cores
                    .iter()
                    .map(|core| self.generic_part(core, found.pmu_type, found.config));
                NativeEvent::of_parts(parts.collect::<Result<_>>()?, &found.description)
            }
        };
        NativeEvent {
            units: found.units().to_owned(),
            ..event
        }
        .with(&only_modifiers(&attributes)?)
        .map(Some)
    }

    /// On a hybrid CPU every kind of core must have the event, or the name is left to libpfm4.
    fn among_tables(&self, words: Words) -> Result<Option<NativeEvent>> {
        let mut masks = words.attributes.to_vec();
        let modifiers = Modifiers::extract(&mut masks, Letters::Unambiguous)?;
        let mut found: Option<NativeEvent> = None;
        for core in self.cores_named(words.pmu)? {
            let mut masks = masks.clone();
            let fields = if core.is_x86() {
                take_x86_fields(&mut masks)?
            } else {
                0
            };
            let listed = core
                .table
                .and_then(|table| table.native(&syntax::join(words.event, &masks)));
            // An event that has these fields set already, or that stands for a fixed counter, cannot take them.
            let Some(listed) = listed.filter(|listed| {
                fields == 0 || (listed.config & 0xff84_0000 == 0 && listed.config & 0xff != 0)
            }) else {
                return Ok(None);
            };
            let encoding = Encoding {
                config: listed.config | fields,
                config1: listed.config1,
                ..Encoding::default()
            };
            let part = self.raw_part(core, encoding, &listed.name)?;
            found
                .get_or_insert_with(|| NativeEvent::of_parts(Vec::new(), listed.description))
                .kernel
                .parts
                .push(part);
        }
        found.map(|event| event.with(&modifiers)).transpose()
    }

    fn as_raw_code(&self, words: Words) -> Result<Option<NativeEvent>> {
        // Without a digit, a word such as READ would pass for a code.
        let code = syntax::raw_code(words.event)
            .filter(|_| words.event.contains(|c: char| c.is_ascii_digit()));
        let Some(config) = code else {
            return Ok(None);
        };
        match self.cores_named(
            words
                .pmu
                .filter(|prefix| !prefix.eq_ignore_ascii_case("perf_raw")),
        )?[..]
        {
            [] => Ok(None),
            [core] => {
                let part = self.raw_part(
                    core,
                    Encoding {
                        config,
                        ..Encoding::default()
                    },
                    "",
                )?;
                let event =
                    NativeEvent::of_parts(vec![part], format!("The core's event {config:#x}"));
                event.with(&only_modifiers(words.attributes)?).map(Some)
            }
            [core, ..] => Err(Error::no_event(format!(
                "A code means something else on each kind of core of this CPU. Name one, as in `{}/{}/`.",
                core.name, words.event
            ))),
        }
    }

    fn among_tracepoints(&self, words: Words) -> Result<Option<NativeEvent>> {
        let in_perf = words
            .pmu
            .is_none_or(|prefix| prefix.eq_ignore_ascii_case("perf"));
        let Some((name, rest)) = words
            .attributes
            .split_first()
            .filter(|(name, _)| in_perf && name.value.is_none())
        else {
            return Ok(None);
        };
        let id = sysfs::tracepoint_id(&self.root, words.event, name.key)?;
        let event = |id| {
            NativeEvent::of_kernel(PERF_TYPE_TRACEPOINT, id, "Passes through this tracepoint")?
                .with(&only_modifiers(rest)?)
        };
        id.map(event).transpose()
    }

    /// `pmu::event` for any PMU in sysfs, and the bare name of an event that every core PMU has there.
    fn among_sysfs(&self, words: Words) -> Result<Option<NativeEvent>> {
        let mut cores = self.cores_named(words.pmu)?;
        // libpfm4 has the top-down register's events as `perf::slots` and `perf::topdown-retiring`.
        if words
            .pmu
            .is_some_and(|prefix| prefix.eq_ignore_ascii_case("perf"))
        {
            for core in self.core_pmus()? {
                cores.extend(self.is_in_sysfs(core, "slots")?.then_some(core));
            }
        }
        for core in &cores {
            if !self.is_in_sysfs(core, words.event)? {
                return Ok(None);
            }
        }
        let devices = if cores.is_empty() {
            Vec::from_iter(words.pmu)
        } else {
            cores.iter().map(|core| core.name.as_str()).collect()
        };
        // What follows the name may be libpfm4's unit masks for an event of the same name.
        let Ok(modifiers) = only_modifiers(words.attributes) else {
            return Ok(None);
        };
        let mut found: Option<NativeEvent> = None;
        for device in devices {
            let Some(event) = self.between_slashes(
                device,
                &[Attribute {
                    key: words.event,
                    value: None,
                }],
            )?
            else {
                return Ok(None);
            };
            match &mut found {
                Some(first) => first.kernel.parts.extend(event.kernel.parts),
                None => found = Some(event),
            }
        }
        found.map(|event| event.with(&modifiers)).transpose()
    }
}

/// Takes x86's edge, invert and counter-mask modifiers out of `attributes`, as bits of `config`.
fn take_x86_fields(attributes: &mut Vec<Attribute>) -> Result<u64> {
    let mut bits = 0;
    for (key, shift, limit) in X86_FIELDS {
        if let Some(position) = attributes.iter().position(|attribute| attribute.is(key)) {
            let attribute = attributes.remove(position);
            bits |= if limit == 1 {
                attribute.flag()?.into()
            } else {
                attribute.number_up_to(limit)?
            } << shift;
        }
    }
    Ok(bits)
}
