//! One event of a list, and what its unit masks select.

use crate::error::{Error, Result};
use crate::text::{first_word, number};

/// `config`, `config1` and `config2`.
pub type Configs = [u64; 3];

/// The bits of `config` that hold x86's event select. AMD has four more above bit 31.
const EVENT_SELECT: u64 = 0xff;
const UNIT_MASK: u64 = 0xff00;
/// An error offers no more masks than this.
const MOST_OFFERED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    Configs(Configs),
    /// Such as `event=0x5,umask=0xcf`, to be placed as the PMU's `format` folder says.
    Fields(&'static str),
}

#[derive(Clone, Copy, Debug)]
struct Mask {
    /// A vendor's may have several words, with colons between them.
    name: &'static str,
    encoding: &'static str,
    class: Option<u8>,
}

#[derive(Debug, Default)]
pub struct ListedEvent {
    pub name: &'static str,
    /// Separated by spaces.
    pub(super) modifiers: &'static str,
    /// Empty if it needs a unit mask.
    encoding: &'static str,
    masks: Vec<Mask>,
    /// Classes in order, and the bits that they add.
    joins: Vec<(&'static str, &'static str)>,
}

pub(super) fn parse(body: &'static str) -> Vec<ListedEvent> {
    let (mut events, mut modifiers) = (Vec::<ListedEvent>::new(), "");
    for line in body.lines() {
        let (first, rest) = first_word(line.trim_start());
        let (second, third) = first_word(rest);
        match (first, events.last_mut()) {
            (name, Some(event)) if line.starts_with(' ') => event.masks.push(Mask {
                name,
                encoding: second,
                class: third.bytes().next(),
            }),
            ("join", Some(event)) => event.joins.push((second, third)),
            ("modifiers", _) => modifiers = rest,
            _ => events.push(ListedEvent {
                name: second,
                modifiers,
                encoding: third,
                ..ListedEvent::default()
            }),
        }
    }
    events
}

fn configs(encoding: &str) -> Option<Configs> {
    let mut words = Configs::default();
    for (word, text) in words.iter_mut().zip(encoding.split(',')) {
        *word = number(text)?;
    }
    Some(words)
}

fn selector(encoding: &'static str) -> Selector {
    configs(encoding).map_or(Selector::Fields(encoding), Selector::Configs)
}

impl ListedEvent {
    pub fn mask_names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.masks.iter().map(|mask| mask.name)
    }

    /// Whether a word is a unit mask, or a part of one.
    pub(super) fn has_mask_word(&self, word: &str) -> bool {
        let mut words = self.mask_names().flat_map(|name| name.split(':'));
        words.any(|own| own.eq_ignore_ascii_case(word))
    }

    fn mask(&self, name: &str) -> Option<Mask> {
        let found = (self.masks.iter()).find(|mask| mask.name.eq_ignore_ascii_case(name));
        found.copied()
    }

    /// What the event counts with these unit masks. `corrected` gives the vendor's encoding of a mask that the list has
    /// wrong.
    pub fn select(
        &self,
        words: &[&str],
        corrected: impl Fn(&str) -> Option<Configs>,
    ) -> Result<Selector> {
        let raw = words
            .iter()
            .find(|word| word.starts_with("0x") || word.starts_with("0X"));
        let mut masks: Vec<Mask> = match (self.mask(&words.join(":")), raw) {
            _ if words.is_empty() && self.encoding.is_empty() => {
                return Err(self.refusal("It needs a unit mask."));
            }
            _ if words.is_empty() => return Ok(selector(self.encoding)),
            (Some(whole), _) => vec![whole],
            (None, Some(raw)) if words.len() == 1 => return self.with_raw_mask(raw),
            (None, _) => {
                let unknown = |word: &str| {
                    self.refusal(&format!(
                        "`{word}` is not one of its unit masks or modifiers."
                    ))
                };
                let known = |word: &&str| self.mask(word).ok_or_else(|| unknown(word));
                words.iter().map(known).collect::<Result<_>>()?
            }
        };
        masks.sort_by_key(|mask| (mask.class, mask.encoding));
        masks.dedup_by_key(|mask| (mask.class, mask.encoding));
        let is_one_mask = masks.iter().all(|own| own.encoding == masks[0].encoding);
        if is_one_mask && self.added_by(&masks).is_none() {
            masks.truncate(1);
        }
        if is_one_mask && masks[0].class.is_none() {
            return Ok(selector(masks[0].encoding));
        }
        let apart = || Error::no_event("These unit masks cannot be combined. Add each by itself.");
        let mut sum = match (self.added_by(&masks), masks.len()) {
            (Some(bits), _) => bits,
            (None, 1) => return Err(self.refusal("It needs a further unit mask.")),
            (None, _) => return Err(apart()),
        };
        let mut event_select = None;
        for mask in &masks {
            let own = corrected(mask.name).or_else(|| configs(mask.encoding));
            let own = own.ok_or_else(apart)?;
            if *event_select.get_or_insert(own[0] & EVENT_SELECT) != own[0] & EVENT_SELECT {
                return Err(apart());
            }
            sum = [0, 1, 2].map(|word| sum[word] | own[word]);
        }
        Ok(Selector::Configs(sum))
    }

    /// The bits of the default masks that go with these, or `None` if they cannot be used together.
    fn added_by(&self, masks: &[Mask]) -> Option<Configs> {
        let mut classes = Option::<Vec<u8>>::from_iter(masks.iter().map(|mask| mask.class))?;
        classes.sort_unstable();
        if (classes.windows(2)).any(|pair| pair[0] == pair[1] && pair[0].is_ascii_lowercase()) {
            return None;
        }
        classes.make_ascii_lowercase();
        classes.sort_unstable();
        classes.dedup();
        match (self.joins.iter()).find(|(own, _)| own.as_bytes() == classes) {
            Some((_, bits)) => configs(bits),
            None => (classes.len() == 1).then_some([0; 3]),
        }
    }

    /// `EVENT:0x41`. For an offcore response, the number is the whole of the extra register.
    fn with_raw_mask(&self, word: &str) -> Result<Selector> {
        let encodings = self.masks.iter().map(|mask| mask.encoding);
        let all: Vec<Configs> = encodings
            .chain([self.encoding])
            .filter_map(configs)
            .collect();
        let is_one_event = |first: &Configs| {
            all.iter()
                .all(|own| (own[0] ^ first[0]) & EVENT_SELECT == 0)
        };
        let is_offcore = ["OFFCORE_RESPONSE", "OCR"]
            .iter()
            .any(|start| self.name.starts_with(start));
        let common = all.iter().fold(u64::MAX, |bits, own| bits & own[0]);
        match (
            all.first().filter(|first| is_one_event(first)),
            number(word),
        ) {
            (Some(first), Some(value)) if is_offcore => Ok(Selector::Configs([first[0], value, 0])),
            (Some(first), Some(value @ ..=0xff)) => {
                // An event without unit masks may have one as part of its code.
                let own = if self.masks.is_empty() {
                    first[0]
                } else {
                    common & (EVENT_SELECT | 0xf << 32)
                };
                Ok(Selector::Configs([own | (value << 8 & UNIT_MASK), 0, 0]))
            }
            _ => Err(self.refusal(&format!("It cannot take `{word}` as a unit mask."))),
        }
    }

    fn refusal(&self, cause: &str) -> Error {
        let offered: Vec<&str> = self.mask_names().take(MOST_OFFERED).collect();
        Error::no_event(match self.masks.len() {
            0 => cause.to_owned(),
            1..=MOST_OFFERED => format!("{cause} Its unit masks are {}.", offered.join(", ")),
            _ => format!(
                "{cause} `papi_native_avail -i {}` lists its unit masks.",
                self.name
            ),
        })
    }
}
