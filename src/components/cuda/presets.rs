//! The `PAPI_CUDA_` presets.

use super::gpus::Gpus;
use super::name::Qualifiers;
use crate::abi::PAPI_PRESET_BIT_MSC;
use crate::components::preset::Preset;
use crate::error::{Error, Result};
use crate::formula::Definition;

const fn preset(name: &'static str, short: &'static str, long: &'static str) -> Preset {
    let kinds = PAPI_PRESET_BIT_MSC as u32;
    Preset {
        name,
        short,
        long,
        kinds,
    }
}

/// In the order of their codes. The first six are upstream's.
#[rustfmt::skip]
pub static PRESETS: [Preset; 13] = [
    preset("PAPI_CUDA_FP16_FMA", "GPU FP16 FMAs", "Half-precision fused multiply-adds on the GPU"),
    preset("PAPI_CUDA_BF16_FMA", "GPU BF16 FMAs", "Bfloat16 fused multiply-adds on the GPU"),
    preset("PAPI_CUDA_FP32_FMA", "GPU FP32 FMAs", "Single-precision fused multiply-adds on the GPU"),
    preset("PAPI_CUDA_FP64_FMA", "GPU FP64 FMAs", "Double-precision fused multiply-adds on the GPU"),
    preset("PAPI_CUDA_FP_FMA", "GPU FMAs", "Fused multiply-adds of any precision on the GPU"),
    preset("PAPI_CUDA_FP8_OPS", "GPU FP8 operations", "FP8 operations of the tensor cores"),
    preset("PAPI_CUDA_FP16_OPS", "GPU FP16 operations", "16-bit operations on the GPU, two for a fused multiply-add"),
    preset("PAPI_CUDA_FP32_OPS", "GPU FP32 operations", "Single-precision operations on the GPU, two for a fused multiply-add"),
    preset("PAPI_CUDA_FP64_OPS", "GPU FP64 operations", "Double-precision operations on the GPU, two for a fused multiply-add"),
    preset("PAPI_CUDA_FP16_TC_OPS", "Tensor FP16 operations", "Half-precision operations of the tensor cores"),
    preset("PAPI_CUDA_BF16_TC_OPS", "Tensor BF16 operations", "Bfloat16 operations of the tensor cores"),
    preset("PAPI_CUDA_TF32_TC_OPS", "Tensor TF32 operations", "TF32 operations of the tensor cores"),
    preset("PAPI_CUDA_FP64_TC_OPS", "Tensor FP64 operations", "Double-precision operations of the tensor cores"),
];

const SHARED_FMA: &str = "Approximate: the GPU counts FP16 and BF16 together, and an instruction on a pair of values as one.";
const NO_TF32: &str = "It leaves out the tensor cores: see PAPI_CUDA_TF32_TC_OPS.";
const NO_FP16_SUMS: &str = "Approximate: it leaves out the instructions that accumulate in FP16.";

/// For each preset its formulas and their notes, the best first. `@` begins the name of an instruction, and `%` the
/// rest of a name of the tensor cores. Blackwell's instructions that end in 2 work on a pair of values.
#[rustfmt::skip]
static FORMULAS: [&[(&str, &str)]; PRESETS.len()] = [
    &[("@hfma", SHARED_FMA)],
    &[("@hfma", SHARED_FMA)],
    &[("@ffma + 2 * @ffma2", ""), ("@ffma", "")],
    &[("@dfma", "")],
    &[("@hfma + @ffma + 2 * @ffma2 + @dfma", ""), ("@hfma + @ffma + @dfma", "")],
    &[("%src_fp8", ""), ("%src_fp8_dst_fp16 + %src_fp8_dst_fp32", ""), ("%src_fp8_dst_fp32", NO_FP16_SUMS)],
    &[("2 * @hadd + 2 * @hmul + 4 * @hfma", "Approximate: it includes BF16, and takes each instruction to work on a pair of values. It leaves out the tensor cores.")],
    &[
        ("@fadd + @fmul + 2 * @ffma + 2 * @fadd2 + 2 * @fmul2 + 4 * @ffma2", NO_TF32),
        ("@fadd + @fmul + 2 * @ffma", NO_TF32),
    ],
    &[("@dadd + @dmul + 2 * @dfma", "It leaves out the tensor cores, which matrix libraries use: see PAPI_CUDA_FP64_TC_OPS.")],
    &[
        ("%src_fp16", ""),
        ("%src_fp16_dst_fp16 + %src_fp16_dst_fp32", ""),
        ("%op_hgmma_src_fp16 + %op_hmma_src_fp16_dst_fp32", "Approximate: it leaves out the mma instructions that accumulate in FP16, which need a second pass."),
        ("%src_fp16_dst_fp32", NO_FP16_SUMS),
    ],
    &[("%src_bf16_dst_fp32", "")],
    &[("%src_tf32_dst_fp32", "")],
    &[("%src_fp64", "")],
];

fn base_name(short: &str) -> String {
    match short.split_at(1) {
        ("@", instruction) => format!("sm__sass_thread_inst_executed_op_{instruction}_pred_on"),
        (_, rest) => format!("sm__ops_path_tensor_{rest}"),
    }
}

/// The definitions whose terms the device has. `qualifiers` is empty, or begins with a colon.
pub fn definitions(gpus: &Gpus, position: usize, qualifiers: &str) -> Result<Vec<Definition>> {
    let chosen = Qualifiers::parse(qualifiers)?;
    let first_usable =
        || (0..super::catalog::MOST_DEVICES).find(|&device| gpus.chip(device).is_ok());
    let device = chosen.device.or_else(first_usable).unwrap_or(0);
    let (chip, stat) = (
        gpus.chip(device)?.to_string_lossy(),
        chosen.stat.unwrap_or("sum"),
    );
    let double = if chosen.double == Some(true) {
        ":double"
    } else {
        ""
    };
    let mut definitions = Vec::new();
    for (formula, note) in FORMULAS[position] {
        let mut definition = Definition::parse_named(formula, note)?;
        let bases = Vec::from_iter(definition.terms.iter().map(|term| base_name(term)));
        if (bases.iter()).all(|name| {
            gpus.catalog
                .find(name)
                .is_some_and(|base| base.is_on(device))
        }) {
            if bases.len() > 1 && !["sum", "avg"].contains(&stat) {
                return Err(Error::no_event(format!(
                    "It adds several counts, so `stat={stat}` would mean nothing."
                )));
            }
            let event =
                |base: &String| format!("cuda:::{base}:stat={stat}:device={device}{double}");
            definition.terms = bases.iter().map(event).collect();
            definitions.push(definition);
        }
    }
    if definitions.is_empty() {
        return Err(Error::no_event(format!(
            "GPU {device} is a {chip}, which has no counter for it."
        )));
    }
    Ok(definitions)
}
