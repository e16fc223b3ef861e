//! Which events an Intel core really counts, given what the kernel's driver knows of it.

use super::{CorePmu, Pmus};
use crate::components::perf::encoding::Encoding;
use crate::error::{Error, Result};

/// Event 0 stands for the fixed counters, which its unit mask numbers.
const REFERENCE_CYCLES: u64 = 0x0300;
pub const SLOTS: u64 = 0x0400;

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

impl Pmus {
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
        let is_fixed = number & 0xff == 0;
        let needs_driver = encoding.config1 != 0 || is_fixed && number != REFERENCE_CYCLES;
        let driver = if needs_driver {
            self.generic_driver(core)?
        } else {
            None
        };
        let cause = match driver {
            _ if is_fixed && number >= 0x8000 => {
                "A top-down metric is a rounded share of the slots, not a count. Use an event with a counter of its \
                 own, such as TOPDOWN:BACKEND_BOUND_SLOTS."
            }
            _ if is_fixed && number >= 0x0800 => {
                "Its encoding stands for a fixed counter that no core has, so it would read zero."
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
        // By Intel's event lists, these events of retirement run on every general counter.
        let is_unconstrained = matches!(number & 0xff, 0 | 0xc1..=0xc9 | 0xcf);
        if ARCHITECTURAL.contains(&number) || is_unconstrained && !core.spans_core_kinds {
            return Ok("");
        }
        Ok(self.kernel_limitation()?.unwrap_or_default())
    }
}
