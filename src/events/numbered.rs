//! The codes of events that their component numbers. They are computed, so a listing of any length stores nothing.

use std::ffi::c_int;

use super::code::{Code, unknown};
use crate::components::{self, Native, NumberedEvents, Qualifier};
use crate::error::Result;

/// A native code's index is this flag, then the fields of [`NumberedCode`] in their order.
const FLAG: usize = 1 << (COMPONENT_BITS + QUALIFIER_BITS + NUMBER_BITS);
const COMPONENT_BITS: usize = 5;
const QUALIFIER_BITS: usize = 4;
const NUMBER_BITS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberedCode {
    pub component: usize,
    /// 0 for the event itself, or which of the component's qualifiers is appended, from 1.
    pub qualifier: usize,
    pub number: usize,
}

impl NumberedCode {
    /// `None` for a code of any other kind.
    pub fn split(code: c_int) -> Option<Self> {
        let Ok(Code::Native(index @ FLAG..)) = Code::split(code) else {
            return None;
        };
        let field = |shift: usize, bits: usize| index >> shift & ((1 << bits) - 1);
        let split = Self {
            component: field(QUALIFIER_BITS + NUMBER_BITS, COMPONENT_BITS),
            qualifier: field(NUMBER_BITS, QUALIFIER_BITS),
            number: field(0, NUMBER_BITS),
        };
        split.code().map(|_| split)
    }

    /// `None` if the component has no such event or qualifier.
    pub fn code(self) -> Option<c_int> {
        let exists = self.number < self.events()?.count().min(1 << NUMBER_BITS)
            && self.qualifier <= self.qualifiers().len().min((1 << QUALIFIER_BITS) - 1);
        let index =
            (self.component << QUALIFIER_BITS | self.qualifier) << NUMBER_BITS | self.number;
        exists.then(|| Code::Native(FLAG | index).number())
    }

    /// The code that a listing gives for this name, if it gives one.
    pub fn of_name(component: usize, name: &str) -> Option<c_int> {
        let first = Self {
            component,
            qualifier: 0,
            number: 0,
        };
        let events = first.events()?;
        let qualified = || {
            let (event, last) = name.rsplit_once(':')?;
            let number = events.number_of(event)?;
            let position = first
                .qualifiers()
                .iter()
                .position(|own| events.example(number, own) == last)?;
            Some((number, position + 1))
        };
        let (number, qualifier) = events
            .number_of(name)
            .map(|number| (number, 0))
            .or_else(qualified)?;
        Self {
            number,
            qualifier,
            ..first
        }
        .code()
    }

    fn events(self) -> Option<&'static dyn NumberedEvents> {
        (self.component < components::count())
            .then(|| components::get(self.component).numbered())?
    }

    fn qualifiers(self) -> &'static [Qualifier] {
        components::get(self.component).descriptor().qualifiers
    }

    pub fn appended(self) -> Option<&'static Qualifier> {
        self.qualifiers().get(self.qualifier.checked_sub(1)?)
    }

    /// The event without its qualifier. Nothing keeps it.
    pub fn native(self) -> Result<Native> {
        let events = self
            .events()
            .ok_or_else(|| unknown(self.code().unwrap_or_default()))?;
        events.get(self.number)
    }

    pub fn name(self) -> Result<String> {
        let name = self.native()?.name;
        Ok(match self.appended().zip(self.events()) {
            Some((own, events)) => format!("{name}:{}", events.example(self.number, own)),
            None => name,
        })
    }
}
