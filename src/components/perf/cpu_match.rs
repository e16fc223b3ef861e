//! The `match` lines with which tables, lists and metric groups name CPUs.

use crate::error::{Error, Result};
use crate::machine::cpu::{Identity, X86Vendor};
use crate::sys::bytes::{pieces, split_at_byte};
use crate::text::{self, quoted};

/// Which of a CPU's core PMUs is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CoreRole {
    /// The CPU shows one kind of core.
    Only,
    Performance,
    Efficient,
    LowPower,
}

/// Whether `VENDOR FAMILY MODELS [ROLES]` or `arm IMPLEMENTER PARTS` names this CPU. A bad line fails on any CPU.
pub fn matches(line: &str, cpu: &Identity, role: CoreRole) -> Result<bool> {
    let mut words = line.split_ascii_whitespace();
    let (Some(maker), Some(families), Some(models)) = (words.next(), words.next(), words.next())
    else {
        return Err(Error::invalid(
            "A match line needs a vendor, a family and a list of models.",
        ));
    };
    let makers = [
        ("intel", Some(X86Vendor::Intel)),
        ("amd", Some(X86Vendor::Amd)),
        ("hygon", Some(X86Vendor::Hygon)),
        ("arm", None),
    ];
    let maker = one_of(maker, &makers)?;
    let (same_maker, family, model) = match *cpu {
        Identity::X86 {
            vendor,
            family,
            model,
            ..
        } => (maker == Some(vendor), family, model),
        Identity::Arm { implementer, part } => (maker.is_none(), implementer, part),
        Identity::Unknown => (false, 0, 0),
    };
    let roles = [
        ("only", CoreRole::Only),
        ("performance", CoreRole::Performance),
        ("efficient", CoreRole::Efficient),
        ("lowpower", CoreRole::LowPower),
    ];
    let mut same_role = words.clone().next().is_none();
    for word in words {
        same_role |= one_of(word, &roles)? == role;
    }
    Ok(same_maker & same_role & lists(families, family)? & lists(models, model)?)
}

/// Whether a list such as `0x2a,0x30-0x4f` has `value`. `*` has every value.
fn lists(list: &str, value: u32) -> Result<bool> {
    if list == "*" {
        return Ok(true);
    }
    pieces(list, b',').try_fold(false, |found, range| {
        let (low, high) = split_at_byte(range, b'-').unwrap_or((range, range));
        Ok(found | (number(low)?..=number(high)?).contains(&value.into()))
    })
}

pub(super) fn number(word: &str) -> Result<u64> {
    text::number(word)
        .ok_or_else(|| Error::invalid(format!("{} is not a number like 60 or 0x3c.", quoted(word))))
}

pub(super) fn one_of<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T> {
    let exact = choices.iter().find(|(own, _)| *own == word);
    let found = exact.or_else(|| {
        choices
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(word))
    });
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        Error::invalid(format!(
            "{} is not one of: {}.",
            quoted(word),
            names.join(", ")
        ))
    })
}
