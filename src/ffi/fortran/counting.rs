//! Running an event set, PAPI 5's counters, rates and regions.

use super::arguments::*;
use crate::ffi::counters::*;
use crate::ffi::counting::*;
use crate::ffi::regions::*;

routines! {
    /// Zeroes the set's counts and starts counting on the calling thread.
    ///
    /// # Example
    /// ```fortran
    /// integer :: set = PAPI_NULL, check = PAPI_VER_CURRENT
    /// integer(PAPIX_COUNT_KIND) :: values(1)
    /// call PAPIF_library_init(check)
    /// call PAPIF_create_eventset(set, check)
    /// call PAPIF_add_named_event(set, 'perf::TASK-CLOCK', check)
    /// call PAPIF_start(set, check)
    /// call PAPIF_stop(set, values, check)
    /// if (check /= PAPI_OK) error stop
    /// ```
    fn start as START(event_set: Int) -> check: Int { PAPI_start(event_set) }
    /// Stops counting, and copies the counts to `values`.
    fn stop as STOP(event_set: Int, values: CountsVariable) -> check: Int { PAPI_stop(event_set, values) }
    fn read as READ(event_set: Int, values: CountsVariable) -> check: Int { PAPI_read(event_set, values) }
    fn read_ts as READ_TS(event_set: Int, values: CountsVariable, cycles: LongVariable) -> check: Int {
        PAPI_read_ts(event_set, values, cycles.as_ptr())
    }
    fn accum as ACCUM(event_set: Int, values: CountsVariable) -> check: Int { PAPI_accum(event_set, values) }
    fn reset as RESET(event_set: Int) -> check: Int { PAPI_reset(event_set) }
    fn write as WRITE(event_set: Int, values: Counts) -> check: Int { PAPI_write(event_set, values) }
    /// # Arguments
    /// - `status`: gets the bits.
    fn state as STATE(event_set: Int, status: IntVariable) -> check: Int { PAPI_state(event_set, status.as_ptr()) }

    /// Gives how many hardware events can be counted at once.
    ///
    /// # Arguments
    /// - `number`: gets that, or 0 without a PMU.
    fn num_counters as NUM_COUNTERS() -> number: Int { PAPI_num_counters() }
    fn start_counters as START_COUNTERS(events: Codes, number: Int) -> check: Int {
        PAPI_start_counters(events, number)
    }
    fn read_counters as READ_COUNTERS(values: CountsVariable, number: Int) -> check: Int {
        PAPI_read_counters(values, number)
    }
    fn accum_counters as ACCUM_COUNTERS(values: CountsVariable, number: Int) -> check: Int {
        PAPI_accum_counters(values, number)
    }
    fn stop_counters as STOP_COUNTERS(values: CountsVariable, number: Int) -> check: Int {
        PAPI_stop_counters(values, number)
    }

    fn flops as FLOPS(
        real_time: RealVariable, proc_time: RealVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        PAPI_flops(real_time.as_ptr(), proc_time.as_ptr(), count.as_ptr(), rate.as_ptr())
    }
    fn flips as FLIPS(
        real_time: RealVariable, proc_time: RealVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        PAPI_flips(real_time.as_ptr(), proc_time.as_ptr(), count.as_ptr(), rate.as_ptr())
    }
    fn ipc as IPC(
        real_time: RealVariable, proc_time: RealVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        PAPI_ipc(real_time.as_ptr(), proc_time.as_ptr(), count.as_ptr(), rate.as_ptr())
    }
    fn flops_rate as FLOPS_RATE(
        event: Int, real_time: RealVariable, proc_time: RealVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        PAPI_flops_rate(event, real_time.as_ptr(), proc_time.as_ptr(), count.as_ptr(), rate.as_ptr())
    }
    fn flips_rate as FLIPS_RATE(
        event: Int, real_time: RealVariable, proc_time: RealVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        PAPI_flips_rate(event, real_time.as_ptr(), proc_time.as_ptr(), count.as_ptr(), rate.as_ptr())
    }
    /// # Arguments
    /// - `reference_cycles`: gets the reference cycles, or 0 if the CPU cannot count them.
    /// - `core_cycles`: gets the core's cycles.
    fn epc as EPC(
        event: Int, real_time: RealVariable, proc_time: RealVariable, reference_cycles: LongVariable,
        core_cycles: LongVariable, count: LongVariable, rate: RealVariable
    ) -> check: Int {
        let (reference, core) = (reference_cycles.as_ptr(), core_cycles.as_ptr());
        PAPI_epc(event, real_time.as_ptr(), proc_time.as_ptr(), reference, core, count.as_ptr(), rate.as_ptr())
    }
    fn rate_stop as RATE_STOP() -> check: Int { PAPI_rate_stop() }

    /// # Arguments
    /// - `name`: the region's name.
    fn hl_region_begin as HL_REGION_BEGIN(name: Text) -> check: Int where length {
        name.pass(length, PAPI_hl_region_begin)
    }
    /// # Arguments
    /// - `name`: the region's name.
    fn hl_read as HL_READ(name: Text) -> check: Int where length { name.pass(length, PAPI_hl_read) }
    /// # Arguments
    /// - `name`: the region's name.
    fn hl_region_end as HL_REGION_END(name: Text) -> check: Int where length {
        name.pass(length, PAPI_hl_region_end)
    }
    fn hl_stop as HL_STOP() -> check: Int { PAPI_hl_stop() }
}
