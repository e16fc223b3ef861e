//! perf's `pmu/terms/` names, for any PMU in sysfs.

use perf_event_open_sys::bindings::{PERF_TYPE_SOFTWARE, PERF_TYPE_TRACEPOINT};

use super::syntax::{self, Attribute};
use super::sysfs::{Device, device_names};
use super::{Pmus, generic};
use crate::components::perf::encoding::{Class, Encoding, NativeEvent, Part};
use crate::error::{Error, Result};

/// Whether `typed` names `device`, or, as in perf, a family that it is in: `imc` and `uncore_imc` for `uncore_imc_0`.
pub(super) fn is_in_family(device: &str, typed: &str) -> bool {
    let family = device
        .rsplit_once('_')
        .filter(|(_, box_number)| box_number.parse::<u32>().is_ok());
    let family = family.map_or(device, |(family, _)| family);
    let names = [device, family]
        .into_iter()
        .flat_map(|name| [Some(name), name.strip_prefix("uncore_")]);
    names.flatten().any(|name| name.eq_ignore_ascii_case(typed))
}

impl Pmus {
    /// A family's event is the sum over its boxes. `None` if there is no such PMU, or it has no such event.
    pub(super) fn between_slashes(
        &self,
        pmu: &str,
        terms: &[Attribute],
    ) -> Result<Option<NativeEvent>> {
        let mut names = device_names(&self.root)?;
        let has_exact = names.iter().any(|name| name.eq_ignore_ascii_case(pmu));
        names.retain(|name| {
            if has_exact {
                name.eq_ignore_ascii_case(pmu)
            } else {
                is_in_family(name, pmu)
            }
        });
        if names.is_empty() && pmu.eq_ignore_ascii_case("cpu") {
            return Err(match self.core_pmus()? {
                [] => Error::no_event(
                    "There is no PMU on this machine or in this virtual machine. `papi doctor` tells why, and \
                     `papi run --emulate -- PROGRAM` gives emulated presets.",
                ),
                [core, ..] => Error::no_event(format!(
                    "This CPU has no PMU called cpu. Name one such as {}.",
                    core.name
                )),
            });
        }
        let mut sum: Option<NativeEvent> = None;
        let mut masks = Vec::new();
        for name in &names {
            let Some(event) = self.on_device(self.device(name), terms)? else {
                return Ok(None);
            };
            masks.push(event.kernel.cpus.clone());
            match &mut sum {
                Some(sum)
                    if sum.scale == event.scale
                        && sum.kernel.cpus.is_empty() == event.kernel.cpus.is_empty() =>
                {
                    sum.kernel.parts.extend(event.kernel.parts)
                }
                Some(_) => {
                    return Err(Error::no_event(format!(
                        "The boxes of {pmu} differ, so they cannot be summed. Name one, such as {name}."
                    )));
                }
                None => sum = Some(event),
            }
        }
        sum.iter_mut()
            .for_each(|sum| sum.kernel.count_on_masks(masks.clone()));
        Ok(sum)
    }

    fn on_device(&self, device: Device, terms: &[Attribute]) -> Result<Option<NativeEvent>> {
        let Some(pmu_type) = device.pmu_type()? else {
            return Ok(None);
        };
        let mut encoding = Encoding {
            pmu_type,
            ..Encoding::default()
        };
        let mut alias = None;
        for &term in terms {
            let listed = if term.value.is_none() {
                device.event_named(term.key)?
            } else {
                None
            };
            if let Some(name) = listed {
                let text = device.text(&format!("events/{name}"))?.unwrap_or_default();
                for fixed in syntax::terms_of(&text)? {
                    // `?` marks a field that the name has to give.
                    if fixed.value != Some("?") {
                        set_term(device, &mut encoding, fixed)?;
                    } else if !terms.iter().any(|term| term.is(fixed.key)) {
                        return Err(Error::no_event(format!(
                            "It needs a value for `{}`.",
                            fixed.key
                        )));
                    }
                }
                alias = Some(name);
            } else if let Some(config) = syntax::raw_code(term.key)
                .filter(|_| term.key.contains(|c: char| c.is_ascii_digit()))
            {
                encoding.config = config;
            } else if let Some(listed) = self.listed_term(device, term)? {
                encoding = Encoding { pmu_type, ..listed };
            } else if term.value.is_none() && terms.len() == 1 {
                return self.generic_on(device, term.key);
            } else if !term.is("name") {
                set_term(device, &mut encoding, term)?;
            }
        }
        let mut event = self.event_on(device, encoding, alias.as_deref().unwrap_or_default())?;
        if let Some(alias) = alias {
            event.description = format!("The {alias} event of the {} PMU.", device.name);
            event.units = device
                .text(&format!("events/{alias}.unit"))?
                .unwrap_or_default();
            event.scale = device
                .text(&format!("events/{alias}.scale"))?
                .and_then(|scale| scale.parse().ok());
        }
        Ok(Some(event))
    }

    /// A name from the built-in lists. Those of the kernel's generic events keep their meaning.
    fn listed_term(&self, device: Device, term: Attribute) -> Result<Option<Encoding>> {
        if term.value.is_some() || generic::find(term.key, &mut Vec::new())?.is_some() {
            return Ok(None);
        }
        self.listed_on(device, term.key)
    }

    /// `cpu_core/cycles/`.
    fn generic_on(&self, device: Device, name: &str) -> Result<Option<NativeEvent>> {
        let core = self
            .core_pmus()?
            .iter()
            .find(|core| core.name == device.name);
        let found = generic::find(name, &mut Vec::new())?
            .filter(|found| found.pmu_type != PERF_TYPE_SOFTWARE);
        let event = |(core, found): (_, generic::Generic)| {
            Ok(NativeEvent::of_parts(
                vec![self.generic_part(core, found.pmu_type, found.config)?],
                found.description,
            ))
        };
        core.zip(found).map(event).transpose()
    }

    /// An encoding on a PMU of any class.
    pub(super) fn event_on(
        &self,
        device: Device,
        encoding: Encoding,
        sysfs_name: &str,
    ) -> Result<NativeEvent> {
        let description = format!("Event {:#x} of the {} PMU.", encoding.config, device.name);
        let mask = device.cpu_list("cpumask")?;
        if mask.is_none() && [PERF_TYPE_SOFTWARE, PERF_TYPE_TRACEPOINT].contains(&encoding.pmu_type)
        {
            return NativeEvent::of_kernel(encoding.pmu_type, encoding.config, description);
        }
        if let Some(core) = self
            .core_pmus()?
            .iter()
            .find(|core| core.name == device.name)
        {
            return Ok(NativeEvent::of_parts(
                vec![self.raw_part(core, encoding, sysfs_name)?],
                description,
            ));
        }
        let class = if mask.is_some() {
            Class::Uncore
        } else {
            Class::Auxiliary
        };
        let mut event = NativeEvent::of_parts(vec![Part { encoding, class }], description);
        event.kernel.cpus = mask.unwrap_or_default();
        Ok(event)
    }
}

pub(super) fn set_term(device: Device, encoding: &mut Encoding, term: Attribute) -> Result<()> {
    let value = if term.value.is_some() {
        term.number_up_to(u64::MAX)?
    } else {
        1
    };
    if device.set_field(encoding, term.key, value)? {
        return Ok(());
    }
    Err(Error::no_event(format!(
        "The {} PMU has no event or field `{}`.",
        device.name, term.key
    )))
}
