//! The events of memory controllers and last-level caches in the built-in lists, and libpfm4's names for RAPL.

use std::sync::Arc;

use super::Pmus;
use super::listed::{self, UNDESCRIBED};
use super::modifiers::{Letters, Modifiers};
use super::resolve::only_modifiers;
use super::slashes::{is_in_family, set_term};
use super::syntax::{self, Attribute, Words};
use super::sysfs::{Device, device_names};
use crate::components::perf::encoding::{Class, Encoding, NativeEvent, Part};
use crate::components::perf::lists::{Layout, List, Selector};
use crate::error::{Error, Result};

/// libpfm4's names, and those of the `power` PMU.
const RAPL: [(&str, &str); 5] = [
    ("RAPL_ENERGY_PKG", "energy-pkg"),
    ("RAPL_ENERGY_CORES", "energy-cores"),
    ("RAPL_ENERGY_GPU", "energy-gpu"),
    ("RAPL_ENERGY_DRAM", "energy-ram"),
    ("RAPL_ENERGY_PSYS", "energy-psys"),
];

/// One uncore PMU in sysfs.
#[derive(Debug)]
pub(super) struct UncoreBox {
    name: String,
    /// What ends its name, or nothing.
    number: String,
    pmu_type: u32,
    cpus: Vec<u32>,
}

impl UncoreBox {
    /// Whether `prefix::` names this box as libpfm4 does, or names it or its family as sysfs does.
    fn answers_to(&self, prefix: &str, list: &List) -> bool {
        let is_libpfms = |stem: &str| format!("{stem}{}", self.number).eq_ignore_ascii_case(prefix);
        list.names().any(is_libpfms) || is_in_family(&self.name, prefix)
    }
}

impl Pmus {
    fn box_lists(&self) -> Result<impl DoubleEndedIterator<Item = (&'static List, &'static str)>> {
        let lists = self.cores()?[0].all_lists().iter();
        Ok(lists.filter_map(|&list| Some((list, list.family()?))))
    }

    /// A family's boxes, by number. They are kept, since a listing asks for them with each of thousands of names.
    fn boxes(&self, family: &'static str) -> Result<Arc<[UncoreBox]>> {
        if let Some(known) = self.boxes.lock().get(family) {
            return Ok(known.clone());
        }
        let mut found = Vec::new();
        for name in device_names(&self.root)? {
            let device = self.device(&name);
            let ending = name
                .strip_prefix(family)
                .map(|own| own.trim_start_matches('_'));
            let Some(number) = ending.filter(|own| own.bytes().all(|byte| byte.is_ascii_digit()))
            else {
                continue;
            };
            if let (Some(pmu_type), Some(cpus)) = (device.pmu_type()?, device.cpu_list("cpumask")?)
            {
                let number = number.to_owned();
                found.push(UncoreBox {
                    name,
                    number,
                    pmu_type,
                    cpus,
                });
            }
        }
        found.sort_by_key(|own| own.number.parse::<u32>().ok());
        let found: Arc<[UncoreBox]> = found.into();
        // The driver may yet be loaded.
        if !found.is_empty() {
            self.boxes.lock().insert(family, found.clone());
        }
        Ok(found)
    }

    pub(super) fn box_lists_named(&self, prefix: &str) -> Result<Vec<&'static List>> {
        let mut found = Vec::new();
        for (list, family) in self.box_lists()? {
            let boxes = self.boxes(family)?;
            let is_libpfms = !is_in_family(family, prefix);
            if list.is_vendors() != is_libpfms
                && boxes.iter().any(|own| own.answers_to(prefix, list))
            {
                found.push(list);
            }
        }
        Ok(found)
    }

    /// A name without a prefix is the sum over all boxes, as in perf, unless upstream takes it for the first box's.
    /// Only perf's names have a dot.
    pub(super) fn among_box_lists(
        &self,
        words: Words,
        has_dot: bool,
    ) -> Result<Option<NativeEvent>> {
        let mut attributes = words.attributes.to_vec();
        let modifiers = Modifiers::extract(&mut attributes, Letters::Unambiguous)?;
        let mut lists = Vec::from_iter(self.box_lists()?);
        if words.pmu.map_or(has_dot, |prefix| {
            lists.iter().any(|(_, family)| is_in_family(family, prefix))
        }) {
            lists.reverse();
        }
        let mut refusal = None;
        for (list, family) in lists {
            let Some(event) = list.event(words.event) else {
                continue;
            };
            let boxes = self.boxes(family)?;
            let is_first_only =
                words.pmu.is_none() && !has_dot && !list.is_vendors() && boxes.len() > 1;
            let chosen = (boxes.iter())
                .filter(|own| words.pmu.is_none_or(|prefix| own.answers_to(prefix, list)));
            let chosen = Vec::from_iter(chosen.take(if is_first_only { 1 } else { usize::MAX }));
            let found = match listed::select(event, &attributes, Layout::Box, None) {
                _ if boxes.is_empty() => Err(Error::no_event(format!(
                    "The kernel has no driver loaded for its PMU, {family}, or a hypervisor hides it."
                ))),
                _ if chosen.is_empty() => continue,
                selected => selected.and_then(|selector| self.on_boxes(&chosen, selector)),
            };
            match found {
                Ok(mut found) => {
                    if is_first_only {
                        let name = syntax::join(words.event, &attributes);
                        found.note = format!(
                            "It counts in the first box alone. `{family}::{name}` sums all."
                        );
                    }
                    return found.with(&modifiers).map(Some);
                }
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    fn on_boxes(&self, boxes: &[&UncoreBox], selector: Selector) -> Result<NativeEvent> {
        let encoding = placed(self.device(&boxes[0].name), selector)?;
        let part = |own: &&UncoreBox| Part {
            encoding: Encoding {
                pmu_type: own.pmu_type,
                ..encoding
            },
            class: Class::Uncore,
        };
        let place = match boxes {
            [only] => only.name.clone(),
            _ => format!("each of {} boxes such as {}", boxes.len(), boxes[0].name),
        };
        let description = format!("{UNDESCRIBED}{:#x} in {place}", encoding.config);
        let mut event = NativeEvent::of_parts(boxes.iter().map(part).collect(), description);
        (event.kernel).count_on_masks(boxes.iter().map(|own| own.cpus.clone()).collect());
        Ok(event)
    }

    /// The encoding of a term such as `l1d.replacement`, between the slashes of one PMU.
    pub(super) fn listed_on(&self, device: Device, term: &str) -> Result<Option<Encoding>> {
        let mut words = term.split(['.', ':']);
        let event = words.next().unwrap_or_default();
        let masks = Vec::from_iter(words.map(|key| Attribute { key, value: None }));
        if let Some(core) = self
            .core_pmus()?
            .iter()
            .find(|core| core.name == device.name)
        {
            let configs = core.listed_encoding(None, event, &masks)?;
            return Ok(configs.map(|configs| Encoding::of_configs(0, configs)));
        }
        let lists = self
            .box_lists()?
            .rev()
            .filter(|(_, family)| is_in_family(device.name, family));
        let selections = lists
            .filter_map(|(list, _)| list.event(event))
            .map(|event| listed::select(event, &masks, Layout::Box, None));
        let selected = selections.reduce(|first, next| first.or_else(|error| next.or(Err(error))));
        selected
            .map(|selector| placed(device, selector?))
            .transpose()
    }

    pub(super) fn as_rapl(&self, words: Words) -> Result<Option<NativeEvent>> {
        let is_rapl = |prefix: &str| {
            ["rapl", "amd64_rapl"]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(prefix))
        };
        let found = RAPL
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(words.event));
        let Some(&(_, key)) = found.filter(|_| words.pmu.is_none_or(is_rapl)) else {
            return Ok(None);
        };
        let event = self.between_slashes("power", &[Attribute { key, value: None }])?;
        let event = event.ok_or_else(|| {
            Error::no_event(format!(
                "The kernel has no power/{key}/: the CPU does not measure it, the driver rapl is not loaded, or a hypervisor hides it."
            ))
        })?;
        event.with(&only_modifiers(words.attributes)?).map(Some)
    }

    /// Each prefix under which a list is shown: libpfm4's for each box, or the family's for the vendor's names.
    fn box_prefixes(&self) -> Result<Vec<(String, &'static List)>> {
        let mut prefixes = Vec::new();
        for (list, family) in self.box_lists()? {
            let boxes = self.boxes(family)?;
            match list.names().next() {
                Some(stem) => prefixes.extend(
                    boxes
                        .iter()
                        .map(|own| (format!("{stem}{}", own.number), list)),
                ),
                None => prefixes.extend(boxes.first().map(|_| (family.to_owned(), list))),
            }
        }
        Ok(prefixes)
    }

    /// Without unit masks.
    pub(super) fn box_list_names(&self) -> Result<Vec<String>> {
        let prefix = if self.cores()?[0].is_intel() {
            "rapl"
        } else {
            "amd64_rapl"
        };
        let mut names = Vec::from_iter(RAPL.iter().map(|(name, _)| format!("{prefix}::{name}")));
        for (prefix, list) in self.box_prefixes()? {
            names.extend((list.events().iter()).map(|event| format!("{prefix}::{}", event.name)));
        }
        Ok(names)
    }

    /// At least as many as a listing gives for [`Self::box_list_names`], or 0 if no list applies.
    pub(super) fn box_list_bound(&self) -> Result<usize> {
        let prefixes = self.box_prefixes()?;
        Ok((prefixes.iter())
            .map(|(_, list)| list.name_count_bound() + RAPL.len())
            .sum())
    }
}

fn placed(device: Device, selector: Selector) -> Result<Encoding> {
    match selector {
        Selector::Configs(configs) => Ok(Encoding::of_configs(0, configs)),
        Selector::Fields(fields) => {
            let mut encoding = Encoding::default();
            for term in syntax::terms_of(fields)? {
                set_term(device, &mut encoding, term)?;
            }
            Ok(encoding)
        }
    }
}
