//! What each preset should read for one round of each kernel.
//!
//! A preset is listed only where all vendors mean the same by it. For example, Intel counts a fused multiply-add as
//! two instructions in `PAPI_FP_INS`, and square roots in `PAPI_FDV_INS`.

use super::kernels::{Arithmetic, Kernel, LOOP_INSTRUCTIONS};

/// Interrupts and speculation add a little on silicon.
const CLOSE: (f64, f64) = (-0.02, 0.02);
/// No predictor is right more than half of the time, but some count a miss twice or on the way to retirement.
const STATISTICAL: (f64, f64) = (-0.2, 0.2);
/// An addition takes one cycle on most cores, and two on a few.
const CYCLES: (f64, f64) = (-0.02, 1.5);

pub struct Expectation {
    pub preset: &'static str,
    pub per_round: f64,
    /// The least and the greatest relative error that pass.
    pub tolerance: (f64, f64),
}

pub struct Trial {
    pub name: String,
    pub kernel: Kernel,
    pub expectations: Vec<Expectation>,
}

fn trial(name: impl Into<String>, kernel: Kernel, counts: &[(&'static str, u32)]) -> Trial {
    let close = |&(preset, count): &(_, u32)| Expectation {
        preset,
        per_round: count.into(),
        tolerance: CLOSE,
    };
    Trial {
        name: name.into(),
        kernel,
        expectations: counts.iter().map(close).collect(),
    }
}

impl Trial {
    fn roughly(mut self, preset: &'static str, per_round: f64, tolerance: (f64, f64)) -> Self {
        self.expectations.push(Expectation {
            preset,
            per_round,
            tolerance,
        });
        self
    }
}

fn float(arithmetic: Arithmetic, bits: u32, lanes: u32) -> Trial {
    let (word, instructions, operations) = match arithmetic {
        Arithmetic::AddMultiply => ("add-mul", 7, 7 * lanes),
        Arithmetic::Divide => ("div", 2, 2 * lanes),
        Arithmetic::SquareRoot => ("sqrt", 2, 2 * lanes),
        Arithmetic::Fused => ("fma", 3, 6 * lanes),
    };
    let if_bits = |wanted, count| if bits == wanted { count } else { 0 };
    let mut counts = vec![
        ("PAPI_FP_OPS", operations),
        ("PAPI_SP_OPS", if_bits(32, operations)),
        ("PAPI_DP_OPS", if_bits(64, operations)),
    ];
    match (arithmetic, lanes) {
        (Arithmetic::AddMultiply, 1) => {
            counts.extend([
                ("PAPI_FP_INS", instructions),
                ("PAPI_FAD_INS", 4),
                ("PAPI_FML_INS", 3),
            ]);
        }
        // Some cores split wider vectors into several micro-operations, and count those.
        (Arithmetic::AddMultiply, _) if bits * lanes == 128 => counts.extend([
            ("PAPI_VEC_INS", instructions),
            ("PAPI_VEC_SP", if_bits(32, instructions)),
            ("PAPI_VEC_DP", if_bits(64, instructions)),
        ]),
        (Arithmetic::AddMultiply, _) => {}
        // Vendors differ on how many operations these are.
        (Arithmetic::Divide, _) => counts = vec![("PAPI_FDV_INS", instructions)],
        (Arithmetic::SquareRoot, _) => counts = vec![("PAPI_FSQ_INS", instructions)],
        (Arithmetic::Fused, _) => counts.push(("PAPI_FMA_INS", instructions)),
    }
    trial(
        format!("{word} {lanes}xf{bits}"),
        Kernel::Float {
            arithmetic,
            bits,
            lanes,
        },
        &counts,
    )
}

pub fn trials() -> Vec<Trial> {
    let instructions = |body| ("PAPI_TOT_INS", body + LOOP_INSTRUCTIONS);
    let branches = [
        instructions(9),
        ("PAPI_BR_INS", 9),
        ("PAPI_BR_CN", 8),
        ("PAPI_BR_TKN", 3),
        ("PAPI_BR_NTK", 5),
        ("PAPI_BR_UCN", 1),
    ];
    let memory = [
        instructions(8),
        ("PAPI_LD_INS", 5),
        ("PAPI_SR_INS", 3),
        ("PAPI_LST_INS", 8),
    ];
    let mut trials = vec![
        trial("branches", Kernel::Branches, &branches),
        trial("memory", Kernel::Memory, &memory),
        trial("chain", Kernel::Chain, &[instructions(32)]).roughly("PAPI_TOT_CYC", 32.0, CYCLES),
        trial("coin toss", Kernel::CoinToss, &[])
            .roughly("PAPI_BR_MSP", 0.5, STATISTICAL)
            .roughly("PAPI_BR_PRC", 1.5, STATISTICAL),
        float(Arithmetic::Divide, 64, 1),
        float(Arithmetic::SquareRoot, 64, 1),
        float(Arithmetic::Fused, 64, 1),
        float(Arithmetic::Fused, 32, 4),
    ];
    for bits in [32, 64] {
        trials.extend(
            [bits, 128, 256, 512].map(|width| float(Arithmetic::AddMultiply, bits, width / bits)),
        );
    }
    trials
}
