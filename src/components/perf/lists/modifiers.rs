//! The modifiers of x86's PMUs, as libpfm4 spells them, and the bits that they set.

use super::{Configs, ListedEvent};
use crate::components::Values;
use crate::error::{Error, Result};

/// The two kinds of register that select an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Core,
    Box,
}

/// The word of [`Configs`], the lowest bit, and the largest value.
type Field = (usize, u32, u64);

fn field(modifier: &str, layout: Layout) -> Option<Field> {
    Some(match (modifier, layout) {
        ("e", _) => (0, 18, 1),
        ("i", _) => (0, 23, 1),
        ("c", _) | ("t", Layout::Box) => (0, 24, 0xff),
        ("t", Layout::Core) => (0, 21, 1),
        ("intx", _) => (0, 32, 1),
        ("intxcp", _) => (0, 33, 1),
        ("ldlat", _) => (1, 0, 0xffff),
        ("fe_thres", _) => (1, 8, 0xfff),
        _ => return None,
    })
}

impl ListedEvent {
    /// The modifier that `key=value`, or a bare `key`, is. A unit mask such as `I` comes before one of the same name.
    pub fn modifier(&self, key: &str, value: Option<&str>) -> Option<&'static str> {
        let found = (self.modifiers.split(' ')).find(|own| own.eq_ignore_ascii_case(key));
        found.filter(|_| value.is_some() || !self.has_mask_word(key))
    }
}

impl Layout {
    /// A value of 0 changes nothing, since listings show each modifier so. Any other replaces the unit mask's own.
    pub fn apply(self, configs: &mut Configs, modifier: &str, value: Option<&str>) -> Result<()> {
        let (word, shift, limit) = field(modifier, self).unwrap_or((0, 0, 1));
        let values = if limit == 1 {
            Values::Flag
        } else {
            Values::UpTo(limit)
        };
        let value = values.parse(modifier, value)?;
        let cause = match modifier {
            _ if value == 0 => return Ok(()),
            "g" => "Write `mg=1` to count in a guest.",
            "ldlat" | "fe_thres" if configs[1] == 0 => {
                "It needs a unit mask that measures a latency."
            }
            _ => {
                configs[word] = configs[word] & !(limit << shift) | value << shift;
                return Ok(());
            }
        };
        Err(Error::no_event(format!(
            "`{modifier}` does not apply here. {cause}"
        )))
    }
}
