//! Has the C compiler check this module's layouts and numbers against NVIDIA's headers.

use std::fmt::Write;
use std::mem::offset_of;
use std::process::Command;
use std::{env, fs};

use super::cupti::MetricType;
use super::cupti_blocks::{self as blocks, layouts};
use super::nvml::{self, Clock, Ecc, FieldValue, Place};

const HEADERS: [&str; 5] = [
    "stddef.h",
    "cupti_target.h",
    "cupti_profiler_host.h",
    "cupti_range_profiler.h",
    "nvml.h",
];

/// Each C expression, with the value that it must have.
fn claims() -> Vec<(String, usize)> {
    let mut claims: Vec<(String, usize)> = Vec::new();
    for (function, (block, size, fields)) in layouts() {
        let takes_block =
            format!("__builtin_types_compatible_p(__typeof__({function}), CUptiResult({block} *))");
        claims.extend([(takes_block, 1), (format!("{block}_STRUCT_SIZE"), size)]);
        for &(field, offset, size) in fields {
            claims.push((format!("offsetof({block}, {field})"), offset));
            claims.push((format!("sizeof((({block} *)0)->{field})"), size));
        }
    }
    #[rustfmt::skip]
    let others = [
        ("CUPTI_PROFILER_TYPE_RANGE_PROFILER", blocks::RANGE_PROFILER as usize),
        ("CUPTI_UserRange", blocks::USER_RANGE as usize),
        ("CUPTI_UserReplay", blocks::USER_REPLAY as usize),
        ("CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED", blocks::UNSUPPORTED as usize),
        ("CUPTI_PROFILER_CONFIGURATION_DISABLED", blocks::DISABLED as usize),
        ("CUPTI_METRIC_TYPE_COUNTER", MetricType::Counter as usize),
        ("CUPTI_METRIC_TYPE_RATIO", MetricType::Ratio as usize),
        ("CUPTI_METRIC_TYPE_THROUGHPUT", MetricType::Throughput as usize),
        ("sizeof(CUuuid)", size_of::<[u8; 16]>()),
        ("sizeof(nvmlFieldValue_t)", size_of::<FieldValue>()),
        ("offsetof(nvmlFieldValue_t, fieldId)", offset_of!(FieldValue, field)),
        ("offsetof(nvmlFieldValue_t, scopeId)", offset_of!(FieldValue, scope)),
        ("offsetof(nvmlFieldValue_t, valueType)", offset_of!(FieldValue, value_type)),
        ("offsetof(nvmlFieldValue_t, nvmlReturn)", offset_of!(FieldValue, status)),
        ("offsetof(nvmlFieldValue_t, value)", offset_of!(FieldValue, value)),
        ("NVML_VALUE_TYPE_UNSIGNED_INT", nvml::UNSIGNED_INT as usize),
        ("NVML_FI_DEV_POWER_INSTANT", nvml::INSTANT_POWER[0] as usize),
        ("NVML_POWER_SCOPE_GPU", nvml::INSTANT_POWER[1] as usize),
        ("NVML_FI_DEV_POWER_AVERAGE", nvml::MEMORY_POWER[0] as usize),
        ("NVML_POWER_SCOPE_MEMORY", nvml::MEMORY_POWER[1] as usize),
        ("NVML_CLOCK_GRAPHICS", Clock::Graphics as usize),
        ("NVML_CLOCK_SM", Clock::Sm as usize),
        ("NVML_CLOCK_MEM", Clock::Memory as usize),
        ("NVML_MEMORY_ERROR_TYPE_CORRECTED", Ecc::Corrected as usize),
        ("NVML_MEMORY_ERROR_TYPE_UNCORRECTED", Ecc::Uncorrected as usize),
        ("sizeof(nvmlEccErrorCounts_t)", size_of::<[u64; 4]>()),
        ("offsetof(nvmlEccErrorCounts_t, l1Cache) / 8", Place::L1 as usize),
        ("offsetof(nvmlEccErrorCounts_t, l2Cache) / 8", Place::L2 as usize),
        ("offsetof(nvmlEccErrorCounts_t, deviceMemory) / 8", Place::Memory as usize),
        ("offsetof(nvmlEccErrorCounts_t, registerFile) / 8", Place::Registers as usize),
        ("sizeof(nvmlMemory_t)", size_of::<[u64; 3]>()),
        ("offsetof(nvmlMemory_t, free) / 8", 1),
        ("offsetof(nvmlMemory_t, used) / 8", 2),
        ("sizeof(nvmlUtilization_t)", size_of::<[u32; 2]>()),
        ("offsetof(nvmlUtilization_t, memory) / 4", 1),
    ];
    claims.extend(others.map(|(expression, value)| (expression.to_owned(), value)));
    claims
}

#[test]
#[ignore = "needs NVIDIA's headers"]
fn layouts_and_numbers_are_those_of_the_headers() {
    let mut source = String::new();
    for header in HEADERS {
        writeln!(source, "#include <{header}>").unwrap();
    }
    for (expression, value) in claims() {
        writeln!(
            source,
            "_Static_assert(({expression}) == {value}, \"{expression}\");"
        )
        .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("claims.c"), source).unwrap();
    // One of the headers includes this one of C++, and uses nothing of it.
    fs::write(folder.path().join("string"), "").unwrap();
    let nvidia = env::var("PAPIX_TEST_NVIDIA").expect("make sets PAPIX_TEST_NVIDIA");
    let compiled = Command::new("cc")
        .args([
            "-fsyntax-only",
            "-I.",
            &format!("-I{nvidia}/include"),
            "claims.c",
        ])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(
        compiled.status.success(),
        "{}",
        String::from_utf8_lossy(&compiled.stderr)
    );
}
