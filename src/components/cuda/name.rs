//! Events' names: upstream's `BASE[.ENDING]:stat=S:device=N`, and CUPTI's `BASE.S[.ENDING]`.

use super::DESCRIPTOR;
use super::catalog::{Base, Catalog, MOST_DEVICES};
use super::gpus::Gpus;
use super::metric::{self, Ending, Metric, STATS};
use crate::abi::PAPI_DATATYPE_FP64;
use crate::components::{Native, Qualifier, Reading, Values, unknown_name};
use crate::error::{Error, Result};
use crate::formula::add_note;

const PREFIX: &str = "cuda:::";

pub const STAT: Qualifier = Qualifier {
    name: "stat",
    values: Values::OneOf(&STATS),
    description: "How the GPU's units are combined: avg, sum, min or max. A ratio takes max_rate, pct or ratio",
};
pub const DEVICE: Qualifier = Qualifier {
    name: "device",
    values: Values::UpTo(MOST_DEVICES as u64 - 1),
    description: "The GPU, as CUDA numbers them",
};
/// It is not listed, because programs build a name from all the qualifiers that are.
const DOUBLE: Qualifier = Qualifier {
    name: "double",
    values: Values::Flag,
    description: "",
};

const GRAPHS: &str = "Kernels that a CUDA graph launches are not counted.";
const PAUSES: &str = "Counting pauses inside each read, so that time, and what another thread launches in it, may be missing.";
const ROUNDED: &str = "It is rounded to a whole number, unless :double is added.";
const NOT_A_SUM: &str = "It is over all the time since the start or the last reset, so PAPI_accum and regions cannot split it.";
const CONSTANT: &str =
    "This is the highest ratio possible, and no measurement: add :stat=pct or :stat=ratio.";

/// What follows a name's colons.
#[derive(Default)]
pub struct Qualifiers {
    pub stat: Option<&'static str>,
    pub device: Option<usize>,
    pub double: Option<bool>,
}

struct Parsed<'a> {
    base: &'a Base,
    ending: &'static Ending,
    stat: &'static str,
    device: usize,
    is_double: bool,
}

impl Qualifiers {
    /// `text` is empty, or begins with a colon.
    pub fn parse(text: &str) -> Result<Self> {
        let mut all = Self::default();
        for word in text.split(':').skip(1) {
            let (key, value) = word
                .split_once('=')
                .map_or((word, None), |(key, value)| (key, Some(value.trim())));
            let number = |qualifier: Qualifier| {
                qualifier
                    .values
                    .parse(key, value)
                    .map(|number| number as usize)
            };
            let is_repeated = match key.trim().to_ascii_lowercase().as_str() {
                "stat" => all.stat.replace(STATS[number(STAT)?]).is_some(),
                "device" => all.device.replace(number(DEVICE)?).is_some(),
                "double" => all.double.replace(number(DOUBLE)? != 0).is_some(),
                _ => {
                    return Err(Error::no_event(format!(
                        "`{word}` is none of stat=, device= and double."
                    )));
                }
            };
            if is_repeated {
                return Err(Error::no_event(format!("`{key}` is given twice.")));
            }
        }
        Ok(all)
    }
}

/// A base's name may have dots before its `__`, and has none after it.
fn split_base(metric: &str) -> (&str, &str) {
    let unit_end = metric.find("__").unwrap_or(0);
    metric.split_at(
        metric[unit_end..]
            .find('.')
            .map_or(metric.len(), |dot| unit_end + dot),
    )
}

fn ending_of(base: &Base, text: &str) -> Result<&'static Ending> {
    let endings = metric::endings(base.kind);
    let found = endings
        .iter()
        .find(|own| own.text.eq_ignore_ascii_case(text));
    found.ok_or_else(|| {
        if text.contains("_frame") || text.contains("_region") {
            return Error::no_event("CUPTI measures frames and regions only for graphics. Use the ending with `elapsed`.");
        }
        let known = Vec::from_iter(endings.iter().map(|own| own.text).filter(|own| !own.is_empty()));
        Error::no_event(match known[..] {
            [] => format!("{} is a ratio, and has no ending `{text}`.", base.name),
            _ => format!("{} has no ending `{text}`. It has {}.", base.name, known.join(", ")),
        })
    })
}

impl<'a> Parsed<'a> {
    fn new(gpus: &'a Gpus, name: &str) -> Result<Self> {
        let (metric, qualifiers) = name.split_at(name.find(':').unwrap_or(name.len()));
        let qualifiers = Qualifiers::parse(qualifiers)?;
        let (base, rest) = split_base(metric.trim());
        let base = (gpus.catalog.find(base))
            .ok_or_else(|| unknown_name(&DESCRIPTOR, base, gpus.catalog.names()))?;
        let first_word = rest.split('.').nth(1).unwrap_or_default();
        let spelt = STATS
            .into_iter()
            .find(|stat| stat.eq_ignore_ascii_case(first_word));
        let ending = ending_of(base, &rest[spelt.map_or(0, |stat| 1 + stat.len())..])?;
        let stats = metric::stats(base.kind);
        let stat = match (spelt, qualifiers.stat) {
            (Some(spelt), Some(stat)) if spelt != stat => {
                return Err(Error::no_event(format!(
                    "`.{spelt}` contradicts `:stat={stat}`."
                )));
            }
            (spelt, stat) => spelt.or(stat).unwrap_or(stats[0]),
        };
        if !stats.contains(&stat) {
            let stats = stats.join(", ");
            return Err(Error::no_event(format!(
                "{} takes one of {stats}, and not {stat}.",
                base.name
            )));
        }
        let device = qualifiers.device.unwrap_or(base.first_device());
        let chip = gpus.chip(device)?.to_string_lossy();
        if !base.is_on(device) {
            return Err(Error::no_event(format!(
                "GPU {device} is a {chip}, which has no {}.",
                base.name
            )));
        }
        let is_double = qualifiers.double.unwrap_or(false);
        Ok(Self {
            base,
            ending,
            stat,
            device,
            is_double,
        })
    }

    fn with_defaults(base: &'a Base, ending: &'static Ending) -> Self {
        let (stat, device) = (metric::stats(base.kind)[0], base.first_device());
        Self {
            base,
            ending,
            stat,
            device,
            is_double: false,
        }
    }

    fn listed_name(&self) -> String {
        format!("{PREFIX}{}{}", self.base.name, self.ending.text)
    }

    /// A listed name stays as it is, so that it leads back to its code. Any other gets all its qualifiers.
    fn name(&self, typed: &str) -> String {
        let bare = self.listed_name();
        let defaults =
            [STAT, DEVICE].map(|qualifier| format!("{bare}:{}", default_of(self.base, &qualifier)));
        let mut listed = [bare.clone()].into_iter().chain(defaults);
        let found = listed.find(|own| own[PREFIX.len()..].eq_ignore_ascii_case(typed));
        found.unwrap_or_else(|| {
            let double = if self.is_double { ":double" } else { "" };
            format!("{bare}:stat={}:device={}{double}", self.stat, self.device)
        })
    }

    fn native(&self, name: String) -> Native {
        let Self {
            base,
            ending,
            stat,
            device,
            is_double,
        } = *self;
        let metric = Metric {
            full_name: metric::full_name(&base.name, stat, ending),
            device,
            grows: ending.grows,
            adds_up: ending.grows && ["sum", "avg"].contains(&stat),
            is_double,
        };
        let caveats = [
            (CONSTANT, stat == "max_rate"),
            (GRAPHS, base.name.contains("_sass_")),
            (ROUNDED, !is_double && (!ending.grows || stat == "avg")),
            (NOT_A_SUM, !metric.adds_up && stat != "max_rate"),
            (PAUSES, stat != "max_rate"),
        ];
        let mut note = String::new();
        for (caveat, _) in caveats.into_iter().filter(|(_, applies)| *applies) {
            add_note(&mut note, caveat);
        }
        let reading = if metric.rises() {
            Reading::Rising
        } else {
            Reading::Instant
        };
        // CUPTI has no description for some metrics.
        let subject = match base.description.as_str() {
            "" => &base.name,
            own => own,
        };
        let mut native = Native {
            note,
            reading,
            units: metric::unit(&base.unit, stat, ending),
            ..Native::new(name, format!("{subject}{}", ending.meaning), metric)
        };
        if is_double {
            native.data_type = PAPI_DATATYPE_FP64;
        }
        native
    }
}

pub fn resolve(gpus: &Gpus, name: &str) -> Result<Native> {
    let parsed = Parsed::new(gpus, name)?;
    Ok(parsed.native(parsed.name(name)))
}

pub fn listed(catalog: &Catalog, number: usize) -> Result<Native> {
    let (base, ending) =
        (catalog.listed(number)).ok_or_else(|| Error::no_event("The GPUs have no such event."))?;
    let parsed = Parsed::with_defaults(base, ending);
    Ok(parsed.native(parsed.listed_name()))
}

/// The inverse of [`listed`].
pub fn number_of(catalog: &Catalog, name: &str) -> Option<usize> {
    let (base, ending) = split_base(name.strip_prefix(PREFIX)?);
    let base = catalog.find(base)?;
    base.number_of(
        metric::endings(base.kind)
            .iter()
            .find(|own| own.text == ending)?,
    )
}

/// A qualifier with the value that an event of this base has without it.
pub fn default_of(base: &Base, qualifier: &Qualifier) -> String {
    match qualifier.name == STAT.name {
        true => format!("stat={}", metric::stats(base.kind)[0]),
        false => format!("device={}", base.first_device()),
    }
}
