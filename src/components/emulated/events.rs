//! The emulated events, each a weighted sum of the emulator's counters. `docs/no-pmu.md` defines them.

use crate::sys::valgrind::Counter::{self, *};
use crate::sys::valgrind::{COUNTERS, Counts};

/// What an access adds to the modelled cycles when L1, L2, L3 or memory serves it.
const LATENCIES: [u64; 4] = [0, 10, 40, 200];
const TLB_MISS_CYCLES: u64 = 20;
const MISPREDICTION_CYCLES: u64 = 15;

const LINE_BYTES: u64 = 64;

/// The events that no preset has, with their descriptions.
pub const TRAFFIC: [(&str, &str); 4] = [
    ("L1_BYTES", "Bytes that instructions load and store"),
    (
        "L2_BYTES",
        "Bytes of data between L1 and L2: fills and write-backs",
    ),
    (
        "L3_BYTES",
        "Bytes of data between L2 and L3: fills and write-backs",
    ),
    (
        "MEM_BYTES",
        "Bytes of data between L3 and memory: fills and write-backs",
    ),
];

const FETCHES: [Counter; 4] = [FetchesL1, FetchesL2, FetchesL3, FetchesMemory];
const READS: [Counter; 4] = [ReadsL1, ReadsL2, ReadsL3, ReadsMemory];
const WRITES: [Counter; 4] = [WritesL1, WritesL2, WritesL3, WritesMemory];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum(Vec<(Counter, u64)>);

impl Sum {
    /// The sum for a preset's name without its `PAPI_`, in upper case.
    pub fn named(name: &str) -> Option<Self> {
        let of = |counters: &[Counter]| Self::weighted(counters, 1);
        Some(match name {
            "TOT_INS" => of(&[Instructions]),
            "LD_INS" => of(&[Loads]),
            "SR_INS" => of(&[Stores]),
            "LST_INS" => of(&[Loads, Stores]),
            "BR_TKN" => of(&[BranchesTaken]),
            "BR_NTK" => of(&[BranchesNotTaken]),
            "BR_CN" => of(&[BranchesTaken, BranchesNotTaken]),
            "BR_UCN" => of(&[BranchesUnconditional]),
            "BR_INS" => of(&[BranchesTaken, BranchesNotTaken, BranchesUnconditional]),
            "FAD_INS" => of(&[FpAdd]),
            "FML_INS" => of(&[FpMultiply]),
            "FDV_INS" => of(&[FpDivide]),
            "FSQ_INS" => of(&[FpSquareRoot]),
            "FMA_INS" => of(&[FpFused]),
            "FNV_INS" => of(&[FpReciprocal]),
            "FP_INS" => of(&[FpAdd, FpMultiply, FpDivide, FpSquareRoot]).plus(of(&[
                FpFused,
                FpReciprocal,
                FpOther,
            ])),
            "VEC_SP" => of(&[VectorSingle]),
            "VEC_DP" => of(&[VectorDouble]),
            "VEC_INS" => of(&[VectorSingle, VectorDouble]),
            "SP_OPS" => of(&[OperationsSingle]),
            "DP_OPS" => of(&[OperationsDouble]),
            "FP_OPS" => of(&[OperationsSingle, OperationsDouble, OperationsOther]),
            "TLB_IM" => of(&[InstructionTlbMisses]),
            "TLB_DM" => of(&[DataTlbMisses]),
            "TLB_TL" => of(&[InstructionTlbMisses, DataTlbMisses]),
            "BR_PRC" => of(&[ConditionalPredicted]),
            "BR_MSP" => of(&[ConditionalMispredicted]),
            "BTAC_M" => of(&[IndirectMispredicted]),
            "MEM_RCY" => Self::waiting_for(READS),
            "MEM_WCY" => Self::waiting_for(WRITES),
            "MEM_SCY" => Self::waiting_for(READS).plus(Self::waiting_for(WRITES)),
            "TOT_CYC" | "REF_CYC" => Self::cycles(),
            "L1_BYTES" => of(&[OperandBytes]),
            "L2_BYTES" => Self::traffic_below(1, WriteBacksL1),
            "L3_BYTES" => Self::traffic_below(2, WriteBacksL2),
            "MEM_BYTES" => Self::traffic_below(3, WriteBacksL3),
            _ => return Self::of_cache(name),
        })
    }

    /// `L2_DCM` and its like.
    fn of_cache(name: &str) -> Option<Self> {
        let (level, kind) = name.strip_prefix('L')?.split_once('_')?;
        let level = ["1", "2", "3"].iter().position(|&own| own == level)?;
        let (hits, misses, accesses) = (level..level + 1, level + 1..4, level..4);
        let (streams, served_by): (&[[Counter; 4]], _) = match kind {
            "DCH" => (&[READS, WRITES], hits),
            "ICH" => (&[FETCHES], hits),
            "TCH" => (&[FETCHES, READS, WRITES], hits),
            "DCM" => (&[READS, WRITES], misses),
            "ICM" => (&[FETCHES], misses),
            "TCM" => (&[FETCHES, READS, WRITES], misses),
            "LDM" => (&[READS], misses),
            "STM" => (&[WRITES], misses),
            "DCA" => (&[READS, WRITES], accesses),
            "ICA" | "ICR" => (&[FETCHES], accesses),
            "TCA" => (&[FETCHES, READS, WRITES], accesses),
            "DCR" => (&[READS], accesses),
            "TCR" => (&[FETCHES, READS], accesses),
            "DCW" | "TCW" => (&[WRITES], accesses),
            _ => return None,
        };
        let counters = streams.iter().flat_map(|stream| &stream[served_by.clone()]);
        Some(Self(counters.map(|&counter| (counter, 1)).collect()))
    }

    fn traffic_below(level: usize, write_backs: Counter) -> Self {
        let lines = [&READS[level..], &WRITES[level..], &[write_backs]].concat();
        Self::weighted(&lines, LINE_BYTES)
    }

    fn cycles() -> Self {
        let tlb_misses = [InstructionTlbMisses, DataTlbMisses];
        let mispredictions = [ConditionalMispredicted, IndirectMispredicted];
        [FETCHES, READS, WRITES]
            .map(Self::waiting_for)
            .into_iter()
            .fold(Self::weighted(&[Instructions], 1), Self::plus)
            .plus(Self::weighted(&tlb_misses, TLB_MISS_CYCLES))
            .plus(Self::weighted(&mispredictions, MISPREDICTION_CYCLES))
    }

    fn waiting_for(stream: [Counter; 4]) -> Self {
        Self(stream.into_iter().zip(LATENCIES).skip(1).collect())
    }

    fn weighted(counters: &[Counter], weight: u64) -> Self {
        Self(counters.iter().map(|&counter| (counter, weight)).collect())
    }

    fn plus(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn value(&self, counts: &Counts) -> u64 {
        self.0.iter().fold(0, |sum, &(counter, weight)| {
            sum.wrapping_add(counts[counter as usize].wrapping_mul(weight))
        })
    }

    /// A bit for each counter that it needs.
    pub fn mask(&self) -> u64 {
        let bits = self.0.iter().map(|&(counter, _)| 1 << counter as u32);
        bits.fold(0, |mask, bit| mask | bit)
    }

    pub fn weights(&self) -> Counts {
        let mut weights = [0; COUNTERS];
        for &(counter, weight) in &self.0 {
            weights[counter as usize] = weight;
        }
        weights
    }

    pub fn is_exact(&self) -> bool {
        self.mask() >> FetchesL1 as u32 == 0
    }

    /// The library does none of this work while it serves a signal.
    pub fn is_floating_point(&self) -> bool {
        self.is_exact() && self.mask().trailing_zeros() >= FpAdd as u32
    }

    /// How event information and reports mark it.
    pub fn note(&self) -> &'static str {
        if self.is_exact() {
            "Emulated, exact: counted by binary instrumentation, not by hardware."
        } else {
            "Emulated, modelled: computed from a simple model of a CPU, not measured on this one."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(name: &str) -> u64 {
        let counts = std::array::from_fn(|counter| 3u64.pow(counter as u32));
        Sum::named(name).unwrap().value(&counts)
    }

    #[test]
    fn the_cache_events_add_up() {
        for level in 1..=3 {
            let at = |kind: &str| value(&format!("L{level}_{kind}"));
            for side in ["D", "I", "T"] {
                let [hits, misses, accesses] =
                    ["CH", "CM", "CA"].map(|k| at(&format!("{side}{k}")));
                assert_eq!(hits + misses, accesses);
                if level < 3 {
                    assert_eq!(misses, value(&format!("L{}_{side}CA", level + 1)));
                }
            }
            assert_eq!(at("LDM") + at("STM"), at("DCM"));
            assert_eq!(at("DCM") + at("ICM"), at("TCM"));
            assert_eq!(at("DCR") + at("DCW"), at("DCA"));
            assert_eq!(at("TCR") + at("TCW"), at("TCA"));
        }
    }

    #[test]
    fn the_counters_are_in_the_order_of_the_protocol() {
        let header = include_str!("../../../emulator/src/protocol.h");
        let list = header.split_once("enum counter {").unwrap().1;
        let names: Vec<_> = list
            .split_once("COUNTER_COUNT")
            .unwrap()
            .0
            .lines()
            .collect();
        let names = names
            .iter()
            .filter_map(|line| line.trim().strip_suffix(','));
        let names: Vec<_> = names.map(|name| name.replace('_', "")).collect();
        assert_eq!(names.len(), COUNTERS);
        let all = [
            "TOT_CYC", "L1_TCA", "LST_INS", "BR_INS", "BR_PRC", "FP_INS", "FP_OPS", "VEC_INS",
        ];
        let all = all
            .into_iter()
            .chain(TRAFFIC.map(|(name, _)| name))
            .filter_map(Sum::named)
            .fold(Sum::default(), Sum::plus);
        assert_eq!(all.mask(), (1 << COUNTERS) - 1);
        for (counter, _) in all.0 {
            assert_eq!(
                format!("{counter:?}").to_uppercase(),
                names[counter as usize]
            );
        }
    }
}
