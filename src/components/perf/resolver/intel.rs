//! Which events an Intel core really counts, given what the kernel's driver knows of it.

use super::{CorePmu, Pmus};
use crate::components::perf::encoding::{Class, Encoding, Part};
use crate::error::{Error, Result};

/// Event 0 stands for the fixed counters, which its unit mask numbers.
const REFERENCE_CYCLES: u64 = 0x0300;
pub const SLOTS: u64 = 0x0400;
pub(super) const SECOND_MASK: u64 = 0xff << 40;
const EDGE_INVERT_AND_COUNTER_MASK: u64 = 0xff84_0000;

/// The events that mean the same on every core, and that any driver schedules rightly.
const ARCHITECTURAL: [u64; 8] = [
    0x003c,
    0x00c0,
    0x013c,
    REFERENCE_CYCLES,
    0x4f2e,
    0x412e,
    0x00c4,
    0x00c5,
];

const MIXED_CORES: &str = "The kernel does not tell this CPU's kinds of core apart, so a model-specific event counts something else on some of them: use a newer kernel.";
const UNKNOWN_CONSTRAINTS: &str = "The kernel does not know this CPU's counter constraints, so an event that needs certain counters may get another and read low, above all beside more than three other events: use a newer kernel.";

const ROUNDED: &str = "Approximate: it is good to 1/255 of the slots since the last read.";
const NEEDS_PEBS: &str = "Load latencies are measured only during precise sampling, which this library does not set up, so it may read 0.";

/// The part that an event has in the top-down register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopDown {
    Slots,
    Share,
}

pub(super) fn top_down_role(number: u64) -> Option<TopDown> {
    match number {
        SLOTS => Some(TopDown::Slots),
        0x8000..=0x8700 if number & 0xff == 0 => Some(TopDown::Share),
        _ => None,
    }
}

impl Pmus {
    pub fn top_down_role(&self, part: Part) -> Option<TopDown> {
        let (role, Class::Core { core, .. }) = (top_down_role(part.encoding.config)?, part.class)
        else {
            return None;
        };
        let core = self.core_pmus().ok()?.get(usize::from(core))?;
        (core.is_intel() && core.pmu_type == part.encoding.pmu_type).then_some(role)
    }

    /// The register has four shares on Ice Lake and eight from Golden Cove on. Guests and small cores lack it.
    fn check_share(&self, core: &CorePmu, number: u64) -> Result<()> {
        let last_of_level = if number < 0x8400 {
            "topdown-be-bound"
        } else {
            "topdown-mem-bound"
        };
        if self.is_in_sysfs(core, "slots")? && self.is_in_sysfs(core, last_of_level)? {
            return Ok(());
        }
        Err(Error::no_event(
            "This core, or this virtual machine, has no top-down register with that share. The topdown component and \
             `papi stat -g topdown` use what the core has.",
        ))
    }

    /// A driver that does not know the second unit mask drops it, and so counts another event.
    pub(super) fn programs_second_mask(&self, core: &CorePmu) -> Result<bool> {
        let format = self.device(&core.name).text("format/umask")?;
        Ok(format.is_none_or(|bits| bits.contains("40-47")))
    }

    /// What goes wrong because the kernel is older than the CPU, and the remedy.
    pub fn kernel_limitation(&self) -> Result<Option<&'static str>> {
        Ok(match self.core_pmus()? {
            [core] if core.spans_core_kinds => Some(MIXED_CORES),
            [core] if self.generic_driver(core)?.is_some() => Some(UNKNOWN_CONSTRAINTS),
            _ => None,
        })
    }

    /// The name of the fallback driver, which the kernel uses for a model that it does not know.
    fn generic_driver<'a>(&self, core: &'a CorePmu) -> Result<Option<&'a str>> {
        let read = || self.device(&core.name).text("caps/pmu_name").map(Box::new);
        let name = core.driver.get_or_try_init(read)?.as_deref();
        Ok(name.filter(|name| name.starts_with("generic_arch")))
    }

    /// Refuses the encodings that the kernel would open and that would count nothing, or something else.
    pub(super) fn check_intel_event(&self, core: &CorePmu, encoding: Encoding) -> Result<()> {
        let number = encoding.config & 0xffff;
        if top_down_role(number) == Some(TopDown::Share) {
            return self.check_share(core, number);
        }
        if encoding.config & SECOND_MASK != 0 && !self.programs_second_mask(core)? {
            return Err(Error::no_event(
                "It needs a second unit mask, which this kernel or virtual machine does not program. Use Linux 6.11 or later.",
            ));
        }
        let is_fixed = number & 0xff == 0;
        let needs_driver = encoding.config1 != 0 || is_fixed && number != REFERENCE_CYCLES;
        let driver = if needs_driver {
            self.generic_driver(core)?
        } else {
            None
        };
        let cause = match driver {
            _ if is_fixed && number >= 0x0800 => {
                "Its encoding stands for a fixed counter that no core has, so it would read zero."
            }
            _ if is_fixed && encoding.config & EDGE_INVERT_AND_COUNTER_MASK != 0 => {
                "A fixed counter cannot take `e`, `i` or `c`."
            }
            Some("generic_arch_v5+") if is_fixed && number >= SLOTS => return Ok(()),
            Some(_) => {
                "The kernel does not know this CPU, and would not program the fixed counter or the extra register that \
                 the event needs. Use a newer kernel."
            }
            None => return Ok(()),
        };
        Err(Error::no_event(cause))
    }

    /// Why a kernel that is older than the CPU may miscount this event, or nothing.
    pub(super) fn intel_caveat(&self, core: &CorePmu, encoding: Encoding) -> Result<&'static str> {
        let number = encoding.config & 0xffff;
        if top_down_role(number) == Some(TopDown::Share) {
            return Ok(ROUNDED);
        }
        if encoding.config1 != 0 && [0x01cd, 0x05d0, 0x100b].contains(&number) {
            return Ok(NEEDS_PEBS);
        }
        // By Intel's event lists, these events of retirement run on every general counter.
        let is_unconstrained = matches!(number & 0xff, 0 | 0xc1..=0xc9 | 0xcf);
        if ARCHITECTURAL.contains(&number) || is_unconstrained && !core.spans_core_kinds {
            return Ok("");
        }
        Ok(self.kernel_limitation()?.unwrap_or_default())
    }
}
