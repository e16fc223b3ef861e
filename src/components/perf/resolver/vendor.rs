//! The vendors' events that the built-in lists lack, and an installed libpfm4 knows.

use std::env;

use perf_event_open_sys::bindings::{PERF_TYPE_HARDWARE, PERF_TYPE_RAW};

use super::modifiers::{Letters, Modifiers};
use super::syntax::{Words, base_of};
use super::sysfs::{self, device_names};
use super::{CorePmu, Pmus, descriptions, syntax};
use crate::components::perf::encoding::{Encoding, NativeEvent};
use crate::components::perf::libpfm::{self, Libpfm, NOT_FOUND, PmuKind};
use crate::components::perf::lists::ARCHITECTURAL;
use crate::components::perf::table;
use crate::error::{Error, Result};
use crate::sys::perf::{Attributes, further_configs};

/// An event or, for an unknown name, a hint for the error message. The hint may be empty.
pub(super) type Found = std::result::Result<NativeEvent, String>;

impl Pmus {
    pub(super) fn among_vendors(&self, words: Words) -> Result<Found> {
        let mut masks = words.attributes.to_vec();
        let modifiers = Modifiers::extract(&mut masks, Letters::Unambiguous)?;
        let name = syntax::join(words.event, &masks);
        let found = match libpfm::with(|library| self.ask(library, words.pmu, &name)) {
            Ok(found) => found?,
            Err(missing) => Err(missing.to_string()),
        };
        let is_like_tracepoint =
            masks.len() == 1 && !name.contains(|c: char| c.is_ascii_uppercase());
        Ok(match found {
            Ok(event) => Ok(event.with(&modifiers)?),
            Err(_) if is_like_tracepoint && !sysfs::lists_tracepoints(&self.root) => Err(
                "Tracepoints need a readable /sys/kernel/tracing: mount tracefs there.".to_owned(),
            ),
            Err(hint) => Err(hint),
        })
    }

    fn ask(&self, library: &Libpfm, prefix: Option<&str>, name: &str) -> Result<Found> {
        let cores = self.cores_named(prefix)?;
        let on_core = |core: &CorePmu| {
            // On a hybrid CPU, libpfm4 needs its own name for the kind of core, which is the table's name.
            let typed = prefix.filter(|prefix| !prefix.eq_ignore_ascii_case(&core.name));
            let prefix = typed.or(core
                .libpfm_names()
                .next()
                .filter(|_| self.cores().is_ok_and(|all| all.len() > 1)));
            self.encode(library, prefix, name, Some(core))
        };
        let found: Vec<_> = match cores[..] {
            [] => vec![self.encode(library, prefix, name, None)?],
            _ => cores
                .iter()
                .map(|core| on_core(core))
                .collect::<Result<_>>()?,
        };
        let having: Vec<_> = cores
            .iter()
            .zip(&found)
            .filter(|(_, event)| event.is_some())
            .collect();
        if let Some((core, _)) = having.first().filter(|_| having.len() < cores.len()) {
            let prefix = core.libpfm_names().next().unwrap_or(&core.name);
            return Err(Error::no_event(format!(
                "Only some cores of this CPU have it. `{prefix}::{name}` counts on those alone."
            )));
        }
        let sum = found.into_iter().flatten().reduce(|mut sum, event| {
            sum.kernel.parts.extend(event.kernel.parts);
            sum
        });
        Ok(sum.ok_or_else(|| match prefix {
            _ if !knows_cpu(library) => {
                "This libpfm4 does not know the CPU: name a newer copy in PAPIX_LIBPFM, or give the event's code, as in `r01c7`.".to_owned()
            }
            Some(prefix) if !library.pmus().iter().any(|pmu| pmu.name.eq_ignore_ascii_case(prefix)) && cores.is_empty() => {
                format!("This machine has no PMU called {prefix}.")
            }
            _ => String::new(),
        }))
    }

    fn encode(
        &self,
        library: &Libpfm,
        prefix: Option<&str>,
        name: &str,
        core: Option<&CorePmu>,
    ) -> Result<Option<NativeEvent>> {
        let full = prefix.map_or_else(|| name.to_owned(), |prefix| format!("{prefix}::{name}"));
        let Some(known) = library
            .event(base_of(&full))
            .filter(|known| known.pmu.kind != PmuKind::Other)
        else {
            return Ok(None);
        };
        let attributes = match library.encode(&full) {
            Ok(attributes) => attributes,
            Err(NOT_FOUND) => return Ok(None),
            Err(code) => {
                let masks: Vec<_> = known
                    .unit_masks
                    .iter()
                    .map(|(mask, _)| mask.as_str())
                    .collect();
                let offer = if masks.is_empty() {
                    String::new()
                } else {
                    format!(" Its unit masks are {}.", masks.join(", "))
                };
                return Err(Error::no_event(format!(
                    "libpfm4 refuses it: {}.{offer}",
                    library.describe(code)
                )));
            }
        };
        let encoding = encoding_of(&attributes);
        let mut event = match known.pmu.kind {
            PmuKind::Core => {
                let encoding = corrected(library, &known, core, name, encoding)?;
                self.on_named_core(&known.pmu.name, encoding, core)?
            }
            _ => self.on_pmu_of_type(encoding)?,
        };
        event.description = descriptions::with_masks(&known, name);
        Ok(Some(event))
    }

    fn on_named_core(
        &self,
        pmu: &str,
        encoding: Encoding,
        core: Option<&CorePmu>,
    ) -> Result<NativeEvent> {
        // libpfm4 normally offers only this machine's PMUs. If it is forced to offer others, its PMU must be checked.
        let is_forced = ["LIBPFM_FORCE_PMU", "LIBPFM_ENCODE_INACTIVE"]
            .iter()
            .any(|name| env::var_os(name).is_some())
            || !crate::machine::files::is_live(&self.root);
        let cores = self.cores()?;
        let by_type = cores
            .iter()
            .find(|core| cores.len() == 1 || (core.pmu_type == encoding.pmu_type && core.is_x86()));
        let fits = |core: &&CorePmu| {
            !is_forced || core.answers_to(pmu) || (pmu == ARCHITECTURAL && core.is_x86())
        };
        let core = core.or(by_type).filter(fits).ok_or_else(|| {
            Error::no_event(format!(
                "It is an event of {pmu}, and would count something else on this CPU."
            ))
        })?;
        let part = match encoding.pmu_type {
            PERF_TYPE_HARDWARE..PERF_TYPE_RAW => self.generic_part(
                core,
                encoding.pmu_type,
                encoding.config & u64::from(u32::MAX),
            )?,
            _ => self.raw_part(core, encoding, "")?,
        };
        Ok(NativeEvent::of_parts(vec![part], ""))
    }

    fn on_pmu_of_type(&self, encoding: Encoding) -> Result<NativeEvent> {
        let mut names = self.names_by_type.lock().clone();
        // For a box that the kernel lacks, libpfm4 gives the core's type.
        let is_box = encoding.pmu_type > PERF_TYPE_RAW;
        if is_box && !names.contains_key(&encoding.pmu_type) {
            for name in device_names(&self.root)? {
                names.extend(self.device(&name).pmu_type()?.zip(Some(name)));
            }
            self.names_by_type.lock().clone_from(&names);
        }
        let name = names
            .get(&encoding.pmu_type)
            .filter(|_| is_box)
            .ok_or_else(|| {
                Error::no_event(
                    "The kernel has no driver loaded for its PMU, or a hypervisor hides it.",
                )
            })?;
        self.event_on(self.device(name), encoding, "")
    }
}

fn encoding_of(attributes: &Attributes) -> Encoding {
    let [config1, config2] = further_configs(attributes);
    Encoding {
        pmu_type: attributes.type_,
        config: attributes.config,
        config1,
        config2,
    }
}

/// Applies a table's `correction` lines to a name that the table cannot encode, for its modifiers or further masks.
fn corrected(
    library: &Libpfm,
    known: &libpfm::Event,
    core: Option<&CorePmu>,
    name: &str,
    whole: Encoding,
) -> Result<Encoding> {
    const SELECTOR: u64 = 0xffff;
    const COUNTER_MASK: u64 = 0xff << 24;
    let own = core
        .filter(|core| core.answers_to(&known.pmu.name))
        .and_then(|core| core.table);
    let Some(table) = own.map_or_else(|| table::by_name(&known.pmu.name), |own| Ok(Some(own)))?
    else {
        return Ok(whole);
    };
    let is_mask = |word: &&str| {
        known
            .unit_masks
            .iter()
            .any(|(mask, _)| mask.eq_ignore_ascii_case(word))
    };
    let masks = name.split(':').skip(1).filter(is_mask);
    let masks: Vec<_> = masks
        .map(|mask| format!("{}:{mask}", base_of(name)))
        .collect();
    let correction = |mask: &str| table.native(mask).filter(|event| event.corrects_libpfm);
    if masks.iter().all(|mask| correction(mask).is_none()) {
        return Ok(whole);
    }
    // What is left of `whole` without the masks' own bits comes from the modifiers.
    let (mut modifiers, mut config, mut config1) = (whole, None, 0);
    for mask in &masks {
        let alone = library.encode(&format!("{}::{mask}", known.pmu.name));
        let alone = alone.as_ref().map(encoding_of).unwrap_or_default();
        modifiers.config &= !(alone.config | SELECTOR);
        modifiers.config1 &= !alone.config1;
        let (right, right1) = correction(mask).map_or((alone.config, alone.config1), |event| {
            (event.config, event.config1)
        });
        let sum = config.get_or_insert(right);
        if (*sum ^ right) & 0xff != 0 {
            return Err(Error::no_event(
                "Its unit masks belong to different events of this CPU. Add each by itself.",
            ));
        }
        *sum |= right;
        config1 |= right1;
    }
    let replaced = if modifiers.config & COUNTER_MASK == 0 {
        0
    } else {
        COUNTER_MASK
    };
    Ok(Encoding {
        config: config.unwrap_or_default() & !replaced | modifiers.config,
        config1: config1 | modifiers.config1,
        ..whole
    })
}

fn knows_cpu(library: &Libpfm) -> bool {
    library
        .pmus()
        .iter()
        .any(|pmu| pmu.kind == PmuKind::Core && pmu.name != ARCHITECTURAL)
}
