//! The names and meanings of the CPU's presets.

use std::ffi::c_int;

use crate::abi::{
    PAPI_PRESET_BIT_BR as BR, PAPI_PRESET_BIT_CACH as CACH, PAPI_PRESET_BIT_CND as CND,
    PAPI_PRESET_BIT_FP as FP, PAPI_PRESET_BIT_IDL as IDL, PAPI_PRESET_BIT_INS as INS,
    PAPI_PRESET_BIT_L1 as L1, PAPI_PRESET_BIT_L2 as L2, PAPI_PRESET_BIT_L3 as L3,
    PAPI_PRESET_BIT_MEM as MEM, PAPI_PRESET_BIT_MSC as MSC, PAPI_PRESET_BIT_TLB as TLB,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub short: &'static str,
    pub long: &'static str,
    /// The `PAPI_PRESET_BIT_*` that PAPI 7.2 reports, with its oddities: `PAPI_L3_DCH` has the L2 bit.
    pub kinds: u32,
}

const fn preset(
    name: &'static str,
    kinds: c_int,
    short: &'static str,
    long: &'static str,
) -> Preset {
    Preset {
        name,
        short,
        long,
        kinds: kinds as u32,
    }
}

/// At most 128: the codes after those are the other components'.
pub const COUNT: usize = 110;
const PREFIX: &str = "PAPI_";

/// Whether a name starts as those of all presets do, in any case.
pub fn has_prefix(name: &str) -> bool {
    (name.get(..PREFIX.len())).is_some_and(|start| start.eq_ignore_ascii_case(PREFIX))
}

/// The position in `PRESETS` of a name in any case.
pub fn index_of(name: &str) -> Option<usize> {
    let wanted = (has_prefix(name) && name.len() < PREFIX.len() + 8).then(|| key(name))?;
    let found = BY_KEY.binary_search_by_key(&wanted, |&(key, _)| key);
    Some(BY_KEY[found.ok()?].1)
}

/// The letters after the prefix, of which a preset has at most seven, as one number.
const fn key(name: &str) -> u64 {
    let (mut key, mut position) = (1, PREFIX.len());
    while position < name.len() {
        key = key << 8 | name.as_bytes()[position].to_ascii_uppercase() as u64;
        position += 1;
    }
    key
}

/// Each preset's key and position, sorted when the library is compiled.
static BY_KEY: [(u64, usize); COUNT] = {
    let (mut sorted, mut count) = ([(0, 0); COUNT], 0);
    while count < sorted.len() {
        let (key, mut place) = (key(PRESETS[count].name), count);
        while place > 0 && sorted[place - 1].0 > key {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[place] = (key, count);
        count += 1;
    }
    sorted
};

/// In the order of their codes.
#[rustfmt::skip]
pub static PRESETS: [Preset; COUNT] = [
    preset("PAPI_L1_DCM", CACH | L1, "L1 data misses", "L1 cache misses for data"),
    preset("PAPI_L1_ICM", INS | CACH | L1, "L1 code misses", "L1 cache misses for instructions"),
    preset("PAPI_L2_DCM", CACH | L2, "L2 data misses", "L2 cache misses for data"),
    preset("PAPI_L2_ICM", INS | CACH | L2, "L2 code misses", "L2 cache misses for instructions"),
    preset("PAPI_L3_DCM", CACH | L3, "L3 data misses", "L3 cache misses for data"),
    preset("PAPI_L3_ICM", INS | CACH | L3, "L3 code misses", "L3 cache misses for instructions"),
    preset("PAPI_L1_TCM", CACH | L1, "L1 misses", "L1 cache misses for data and instructions"),
    preset("PAPI_L2_TCM", CACH | L2, "L2 misses", "L2 cache misses for data and instructions"),
    preset("PAPI_L3_TCM", CACH | L3, "L3 misses", "L3 cache misses for data and instructions"),
    preset("PAPI_CA_SNP", CACH, "Snoops", "Snoop requests"),
    preset("PAPI_CA_SHR", CACH, "Shared line requests", "Requests to own a cache line that is shared"),
    preset("PAPI_CA_CLN", CACH, "Clean line requests", "Requests to own a cache line that is clean"),
    preset("PAPI_CA_INV", CACH, "Line invalidations", "Requests to invalidate a cache line"),
    preset("PAPI_CA_ITV", CACH, "Line interventions", "Requests that another cache answers with its copy of a line"),
    preset("PAPI_L3_LDM", CACH | L3, "L3 load misses", "L3 cache misses of loads"),
    preset("PAPI_L3_STM", CACH | L3, "L3 store misses", "L3 cache misses of stores"),
    preset("PAPI_BRU_IDL", IDL | BR, "Branch idle cycles", "Cycles in which the branch units have no work"),
    preset("PAPI_FXU_IDL", IDL, "Integer idle cycles", "Cycles in which the integer units have no work"),
    preset("PAPI_FPU_IDL", IDL | FP, "FP idle cycles", "Cycles in which the floating-point units have no work"),
    preset("PAPI_LSU_IDL", IDL | MEM, "Load/store idle cycles", "Cycles in which the load and store units have no work"),
    preset("PAPI_TLB_DM", TLB, "Data TLB misses", "Data addresses not found in the TLB"),
    preset("PAPI_TLB_IM", INS | TLB, "Code TLB misses", "Instruction addresses not found in the TLB"),
    preset("PAPI_TLB_TL", TLB, "TLB misses", "Data and instruction addresses not found in the TLB"),
    preset("PAPI_L1_LDM", CACH | L1, "L1 load misses", "L1 cache misses of loads"),
    preset("PAPI_L1_STM", CACH | L1, "L1 store misses", "L1 cache misses of stores"),
    preset("PAPI_L2_LDM", CACH | L2, "L2 load misses", "L2 cache misses of loads"),
    preset("PAPI_L2_STM", CACH | L2, "L2 store misses", "L2 cache misses of stores"),
    preset("PAPI_BTAC_M", BR, "Branch target misses", "Branches not found in the branch target cache"),
    preset("PAPI_PRF_DM", CACH, "Prefetch misses", "Data prefetches that miss the cache"),
    preset("PAPI_L3_DCH", CACH | L2, "L3 data hits", "L3 cache hits for data"),
    preset("PAPI_TLB_SD", TLB, "TLB shootdowns", "TLB invalidations that another processor asks for"),
    preset("PAPI_CSR_FAL", CND | MEM, "Failed cond. stores", "Conditional stores that fail"),
    preset("PAPI_CSR_SUC", CND | MEM, "Successful cond. stores", "Conditional stores that succeed"),
    preset("PAPI_CSR_TOT", CND | MEM, "Conditional stores", "Conditional stores, whatever their outcome"),
    preset("PAPI_MEM_SCY", MEM, "Memory stall cycles", "Cycles lost waiting for memory"),
    preset("PAPI_MEM_RCY", MEM, "Read stall cycles", "Cycles lost waiting to read memory"),
    preset("PAPI_MEM_WCY", MEM, "Write stall cycles", "Cycles lost waiting to write memory"),
    preset("PAPI_STL_ICY", INS, "Cycles without issue", "Cycles in which nothing is issued"),
    preset("PAPI_FUL_ICY", INS, "Cycles of full issue", "Cycles in which the core issues all it can"),
    preset("PAPI_STL_CCY", INS, "Cycles without retiring", "Cycles in which nothing retires"),
    preset("PAPI_FUL_CCY", INS, "Cycles of full retiring", "Cycles in which the core retires all it can"),
    preset("PAPI_HW_INT", MSC, "Interrupts", "Interrupts from hardware"),
    preset("PAPI_BR_UCN", BR | CND, "Unconditional branches", "Branches that have no condition"),
    preset("PAPI_BR_CN", BR | CND, "Conditional branches", "Branches that have a condition"),
    preset("PAPI_BR_TKN", BR | CND, "Taken branches", "Conditional branches that are taken"),
    preset("PAPI_BR_NTK", BR | CND, "Untaken branches", "Conditional branches that fall through"),
    preset("PAPI_BR_MSP", BR | CND, "Mispredicted branches", "Conditional branches that were predicted wrongly"),
    preset("PAPI_BR_PRC", BR | CND, "Predicted branches", "Conditional branches that were predicted rightly"),
    preset("PAPI_FMA_INS", INS | FP, "FMA instructions", "Fused multiply-add instructions"),
    preset("PAPI_TOT_IIS", INS, "Issued instructions", "Instructions issued, whether or not they retire"),
    preset("PAPI_TOT_INS", INS, "Instructions", "Instructions retired"),
    preset("PAPI_INT_INS", INS, "Integer instructions", "Instructions that compute on integers"),
    preset("PAPI_FP_INS", INS | FP, "FP instructions", "Instructions that compute on floating-point values"),
    preset("PAPI_LD_INS", MEM, "Loads", "Instructions that read memory"),
    preset("PAPI_SR_INS", MEM, "Stores", "Instructions that write memory"),
    preset("PAPI_BR_INS", BR, "Branches", "Branches of every kind"),
    preset("PAPI_VEC_INS", MSC, "Vector instructions", "Vector instructions, on some CPUs with the integer ones"),
    preset("PAPI_RES_STL", MSC | IDL, "Resource stall cycles", "Cycles lost waiting for any resource of the core"),
    preset("PAPI_FP_STAL", IDL | FP, "FP stall cycles", "Cycles lost waiting for the floating-point units"),
    preset("PAPI_TOT_CYC", MSC, "Cycles", "Core clock cycles"),
    preset("PAPI_LST_INS", INS | MEM, "Loads and stores", "Instructions that read or write memory"),
    preset("PAPI_SYC_INS", MSC | INS, "Barriers", "Instructions that synchronise, such as barriers"),
    preset("PAPI_L1_DCH", CACH | L1, "L1 data hits", "L1 cache hits for data"),
    preset("PAPI_L2_DCH", CACH | L2, "L2 data hits", "L2 cache hits for data"),
    preset("PAPI_L1_DCA", CACH | L1, "L1 data accesses", "L1 cache accesses for data"),
    preset("PAPI_L2_DCA", CACH | L2, "L2 data accesses", "L2 cache accesses for data"),
    preset("PAPI_L3_DCA", CACH | L3, "L3 data accesses", "L3 cache accesses for data"),
    preset("PAPI_L1_DCR", CACH | L1, "L1 data reads", "L1 cache reads for data"),
    preset("PAPI_L2_DCR", CACH | L2, "L2 data reads", "L2 cache reads for data"),
    preset("PAPI_L3_DCR", CACH | L3, "L3 data reads", "L3 cache reads for data"),
    preset("PAPI_L1_DCW", CACH | L1, "L1 data writes", "L1 cache writes for data"),
    preset("PAPI_L2_DCW", CACH | L2, "L2 data writes", "L2 cache writes for data"),
    preset("PAPI_L3_DCW", CACH | L3, "L3 data writes", "L3 cache writes for data"),
    preset("PAPI_L1_ICH", INS | CACH | L1, "L1 code hits", "L1 cache hits for instructions"),
    preset("PAPI_L2_ICH", INS | CACH | L2, "L2 code hits", "L2 cache hits for instructions"),
    preset("PAPI_L3_ICH", INS | CACH | L3, "L3 code hits", "L3 cache hits for instructions"),
    preset("PAPI_L1_ICA", INS | CACH | L1, "L1 code accesses", "L1 cache accesses for instructions"),
    preset("PAPI_L2_ICA", INS | CACH | L2, "L2 code accesses", "L2 cache accesses for instructions"),
    preset("PAPI_L3_ICA", INS | CACH | L3, "L3 code accesses", "L3 cache accesses for instructions"),
    preset("PAPI_L1_ICR", INS | CACH | L1, "L1 code reads", "L1 cache reads for instructions"),
    preset("PAPI_L2_ICR", INS | CACH | L2, "L2 code reads", "L2 cache reads for instructions"),
    preset("PAPI_L3_ICR", INS | CACH | L3, "L3 code reads", "L3 cache reads for instructions"),
    preset("PAPI_L1_ICW", INS | CACH | L1, "L1 code writes", "L1 cache writes for instructions"),
    preset("PAPI_L2_ICW", INS | CACH | L2, "L2 code writes", "L2 cache writes for instructions"),
    preset("PAPI_L3_ICW", INS | CACH | L3, "L3 code writes", "L3 cache writes for instructions"),
    preset("PAPI_L1_TCH", CACH | L1, "L1 hits", "L1 cache hits for data and instructions"),
    preset("PAPI_L2_TCH", CACH | L2, "L2 hits", "L2 cache hits for data and instructions"),
    preset("PAPI_L3_TCH", CACH | L3, "L3 hits", "L3 cache hits for data and instructions"),
    preset("PAPI_L1_TCA", CACH | L1, "L1 accesses", "L1 cache accesses for data and instructions"),
    preset("PAPI_L2_TCA", CACH | L2, "L2 accesses", "L2 cache accesses for data and instructions"),
    preset("PAPI_L3_TCA", CACH | L3, "L3 accesses", "L3 cache accesses for data and instructions"),
    preset("PAPI_L1_TCR", CACH | L1, "L1 reads", "L1 cache reads for data and instructions"),
    preset("PAPI_L2_TCR", CACH | L2, "L2 reads", "L2 cache reads for data and instructions"),
    preset("PAPI_L3_TCR", CACH | L3, "L3 reads", "L3 cache reads for data and instructions"),
    preset("PAPI_L1_TCW", CACH | L1, "L1 writes", "L1 cache writes for data and instructions"),
    preset("PAPI_L2_TCW", CACH | L2, "L2 writes", "L2 cache writes for data and instructions"),
    preset("PAPI_L3_TCW", CACH | L3, "L3 writes", "L3 cache writes for data and instructions"),
    preset("PAPI_FML_INS", INS | FP, "FP multiplications", "Instructions that multiply floating-point values"),
    preset("PAPI_FAD_INS", INS | FP, "FP additions", "Instructions that add floating-point values"),
    preset("PAPI_FDV_INS", INS | FP, "FP divisions", "Instructions that divide floating-point values"),
    preset("PAPI_FSQ_INS", INS | FP, "FP square roots", "Instructions that take a floating-point square root"),
    preset("PAPI_FNV_INS", INS | FP, "FP reciprocals", "Instructions that take a floating-point reciprocal"),
    preset("PAPI_FP_OPS", INS | FP, "FP operations", "Floating-point operations, one for each vector element"),
    preset("PAPI_SP_OPS", INS | FP, "SP operations", "Single-precision operations, one for each vector element"),
    preset("PAPI_DP_OPS", INS | FP, "DP operations", "Double-precision operations, one for each vector element"),
    preset("PAPI_VEC_SP", INS | FP, "SP vector instructions", "Vector instructions on single-precision values"),
    preset("PAPI_VEC_DP", INS | FP, "DP vector instructions", "Vector instructions on double-precision values"),
    preset("PAPI_REF_CYC", MSC, "Reference cycles", "Cycles of a clock that keeps a constant rate"),
    preset("PAPI_HP_OPS", INS | FP, "HP operations", "Half-precision operations, one for each vector element"),
    preset("PAPI_VEC_HP", INS | FP, "HP vector instructions", "Vector instructions on half-precision values"),
];
