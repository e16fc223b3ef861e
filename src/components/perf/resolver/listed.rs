//! The cores' events in the built-in lists.

use super::modifiers::{Letters, Modifiers};
use super::syntax::{Attribute, Words};
use super::{CorePmu, Pmus};
use crate::components::perf::encoding::{Encoding, NativeEvent};
use crate::components::perf::lists::{self, Configs, Layout, List, ListedEvent, Selector};
use crate::components::perf::table::Table;
use crate::error::{Error, Result};

/// How the description of a listed event starts. The lists have no prose, so it tells only the encoding.
pub const UNDESCRIBED: &str = "Encoded as ";

pub fn description([config, config1, _]: Configs) -> String {
    match config1 {
        0 => format!("{UNDESCRIBED}{config:#x}"),
        _ => format!("{UNDESCRIBED}{config:#x}, with {config1:#x} in config1"),
    }
}

/// What an event's unit masks and its PMU's modifiers select. An encoding in `table` comes before the list's.
pub(super) fn select(
    event: &ListedEvent,
    attributes: &[Attribute],
    layout: Layout,
    table: Option<&Table>,
) -> Result<Selector> {
    let modifier = |attribute: &Attribute| event.modifier(attribute.key, attribute.value);
    let masks = attributes.iter().filter(|own| modifier(own).is_none());
    let masks: Vec<String> = masks.map(Attribute::to_string).collect();
    let masks: Vec<&str> = masks.iter().map(String::as_str).collect();
    let in_table = |masks: &[&str]| table?.native(&[&[event.name], masks].concat().join(":"));
    let corrected = |mask: &str| {
        let right = in_table(&[mask]).filter(|own| own.corrects_libpfm)?;
        Some([right.config, right.config1, 0])
    };
    let mut selector = match in_table(&masks) {
        Some(own) => Selector::Configs([own.config, own.config1, 0]),
        None => event.select(&masks, corrected)?,
    };
    for attribute in attributes {
        if let (Some(name), Selector::Configs(configs)) = (modifier(attribute), &mut selector) {
            layout.apply(configs, name, attribute.value)?;
        }
    }
    Ok(selector)
}

/// The encoding in the first of the lists that takes the name. If none does, the first refusal.
fn in_first(
    lists: impl Iterator<Item = &'static List>,
    table: Option<&Table>,
    event: &str,
    attributes: &[Attribute],
) -> Result<Option<Configs>> {
    let mut refusal = None;
    for event in lists.filter_map(|list| list.event(event)) {
        match select(event, attributes, Layout::Core, table) {
            Ok(Selector::Configs(configs)) => return Ok(Some(configs)),
            outcome => refusal = refusal.or(outcome.err()),
        }
    }
    refusal.map_or(Ok(None), Err)
}

/// The encoding of `EVENT[:ATTRIBUTE]...` on the first CPU that a table serves, by its lists.
pub fn listed_for(table: &Table, name: &str) -> Option<Configs> {
    let Ok(super::syntax::Name::Colons {
        pmu: None,
        event,
        attributes,
    }) = super::syntax::parse(name)
    else {
        return None;
    };
    in_first(
        lists::for_table(table.name).into_iter(),
        Some(table),
        event,
        &attributes,
    )
    .ok()?
}

impl CorePmu {
    /// The lists of this kind of core, and of the CPU's uncore.
    pub(super) fn all_lists(&self) -> &[&'static List] {
        self.lists.get_or_init(|| {
            let mut found = lists::for_cpu(&self.identity, self.role);
            let is_of_model = |list: &List| list.family().is_none() && !list.is_architectural();
            if self.spans_core_kinds || self.is_apple() {
                found.retain(|list| !is_of_model(list));
            } else if let Some(table) = self
                .table
                .filter(|_| !found.iter().any(|list| is_of_model(list)))
            {
                // A user's table may give a CPU that no list knows the name of one that it resembles.
                found.splice(..0, lists::for_table(table.name));
            }
            Box::new(found)
        })
    }

    /// The lists of this kind of core that a name with this prefix may be in.
    pub(super) fn lists(&self, prefix: Option<&str>) -> impl Iterator<Item = &'static List> {
        let allows = move |list: &&List| {
            let is_named =
                |prefix: &str| list.names().any(|name| name.eq_ignore_ascii_case(prefix));
            list.family().is_none()
                && prefix.is_none_or(|prefix| self.answers_to(prefix) || is_named(prefix))
        };
        self.all_lists().iter().copied().filter(allows)
    }

    pub(super) fn listed_encoding(
        &self,
        prefix: Option<&str>,
        event: &str,
        attributes: &[Attribute],
    ) -> Result<Option<Configs>> {
        let table = self
            .table
            .filter(|_| prefix.is_none_or(|own| !own.eq_ignore_ascii_case(lists::ARCHITECTURAL)));
        in_first(self.lists(prefix), table, event, attributes)
    }

    /// The prefix with which listings show this kind of core's events on a hybrid CPU.
    pub(super) fn listing_prefix(&self) -> &str {
        self.libpfm_names().next().unwrap_or(&self.name)
    }
}

impl Pmus {
    /// On a hybrid CPU, a name without a prefix is the sum over all kinds of core.
    pub(super) fn among_core_lists(&self, words: Words) -> Result<Option<NativeEvent>> {
        let mut attributes = words.attributes.to_vec();
        let modifiers = Modifiers::extract(&mut attributes, Letters::Unambiguous)?;
        let is_allowed =
            |core: &&CorePmu| words.pmu.is_none() || core.lists(words.pmu).next().is_some();
        let cores: Vec<&CorePmu> = self.cores()?.iter().filter(is_allowed).collect();
        let answers =
            (cores.iter()).map(|core| core.listed_encoding(words.pmu, words.event, &attributes));
        let answers: Vec<Result<Option<Configs>>> = answers.collect();
        let Some(first) = answers.iter().position(|own| matches!(own, Ok(Some(_)))) else {
            return answers
                .into_iter()
                .try_for_each(|own| own.map(drop))
                .map(|()| None);
        };
        let mut event = NativeEvent::default();
        for (core, answer) in cores.iter().zip(answers) {
            let Ok(Some(configs)) = answer else {
                return Err(Error::no_event(format!(
                    "Only some cores of this CPU have it. `{}::{}` counts on those alone.",
                    cores[first].listing_prefix(),
                    super::syntax::join(words.event, &attributes)
                )));
            };
            let part = self.raw_part(core, Encoding::of_configs(0, configs), words.event)?;
            event.kernel.parts.push(part);
            event.description = description(configs);
        }
        event.with(&modifiers).map(Some)
    }

    /// The lists' events of the cores, without unit masks.
    pub(super) fn core_list_names(&self) -> Result<Vec<String>> {
        let (cores, mut names) = (self.cores()?, Vec::new());
        for core in cores {
            for list in core.lists(None) {
                let prefix = match cores.len() {
                    _ if list.is_architectural() => format!("{}::", lists::ARCHITECTURAL),
                    1 => String::new(),
                    _ => format!("{}::", core.listing_prefix()),
                };
                names.extend((list.events().iter()).map(|event| format!("{prefix}{}", event.name)));
            }
        }
        Ok(names)
    }

    /// The unit masks that the lists have for `[pmu::]EVENT`.
    pub(super) fn listed_masks(&self, name: &str) -> Result<Vec<&'static str>> {
        let (prefix, event) =
            (name.split_once("::")).map_or((None, name), |(pmu, event)| (Some(pmu), event));
        let mut lists: Vec<&List> =
            Vec::from_iter(self.cores()?.iter().flat_map(|core| core.lists(prefix)));
        if let Some(prefix) = prefix {
            lists.extend(self.box_lists_named(prefix)?);
        }
        let events = lists.into_iter().filter_map(|list| list.event(event));
        Ok(events.flat_map(ListedEvent::mask_names).collect())
    }
}
