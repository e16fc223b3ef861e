"""Which CPUs each list is for. `match` lines are those of the CPU tables."""

# libpfm4's core PMUs: the name, and the CPUs.
LIBPFM_CORES: list[tuple[str, str]] = [
    ("ix86arch", "intel * *"),
    ("core", "intel 6 0x0f,0x16,0x17,0x1d"),
    ("atom", "intel 6 0x1c,0x26,0x27,0x35,0x36"),
    ("nhm", "intel 6 0x1a,0x1e,0x1f"),
    ("nhm_ex", "intel 6 0x2e"),
    ("wsm", "intel 6 0x25"),
    ("wsm_dp", "intel 6 0x2c,0x2f"),
    ("snb", "intel 6 0x2a"),
    ("snb_ep", "intel 6 0x2d"),
    ("ivb", "intel 6 0x3a"),
    ("ivb_ep", "intel 6 0x3e"),
    ("hsw", "intel 6 0x3c,0x45,0x46"),
    ("hsw_ep", "intel 6 0x3f"),
    ("bdw", "intel 6 0x3d,0x47"),
    ("bdw_ep", "intel 6 0x4f,0x56"),
    ("skl", "intel 6 0x4e,0x5e,0x8e,0x9e,0xa5,0xa6"),
    ("skx", "intel 6 0x55; steppings 0-4"),
    ("clx", "intel 6 0x55; steppings 5-15"),
    ("icl", "intel 6 0x6c,0x7d,0x7e,0x8c,0x8d,0x9d,0xa7"),
    ("icx", "intel 6 0x6a"),
    ("spr", "intel 6 0x8f"),
    ("emr", "intel 6 0xcf"),
    ("gnr", "intel 6 0xad,0xae"),
    ("adl_glc", "intel 6 0x97,0x9a,0xb7,0xba,0xbf,0xd7 performance only"),
    ("adl_grt", "intel 6 0x97,0x9a,0xb7,0xba,0xbf efficient; intel 6 0xbe"),
    ("slm", "intel 6 0x37,0x4a,0x4c,0x4d,0x5a"),
    ("glm", "intel 6 0x5c,0x5f"),
    ("tmt", "intel 6 0x86,0x96"),
    ("knl", "intel 6 0x57"),
    ("knm", "intel 6 0x85"),
    ("amd64_k8_revc", "amd 0xf 0x00-0x0f"),
    ("amd64_k8_revd", "amd 0xf 0x10-0x1f"),
    ("amd64_k8_reve", "amd 0xf 0x20-0x3f"),
    ("amd64_k8_revf", "amd 0xf 0x40-0x5f,0xc0-0xcf"),
    ("amd64_k8_revg", "amd 0xf 0x60-0x8f"),
    ("amd64_fam10h_barcelona", "amd 0x10 0-3,7,10-255"),
    ("amd64_fam10h_shanghai", "amd 0x10 4-6"),
    ("amd64_fam10h_istanbul", "amd 0x10 8,9"),
    ("amd64_fam11h_turion", "amd 0x11 *"),
    ("amd64_fam12h_llano", "amd 0x12 *"),
    ("amd64_fam14h_bobcat", "amd 0x14 *"),
    ("amd64_fam15h_interlagos", "amd 0x15 *"),
    ("amd64_fam16h", "amd 0x16 *"),
    ("amd64_fam17h_zen1", "amd 0x17 0x00-0x2f,0x50-0x5f; hygon 0x18 0x00-0x03"),
    ("amd64_fam17h_zen2", "amd 0x17 0x30-0x4f,0x60-0xaf"),
    ("amd64_fam19h_zen3", "amd 0x19 0x00-0x0f,0x20-0x5f"),
    ("amd64_fam19h_zen4", "amd 0x19 0x10-0x1f,0x60-0xaf"),
    ("amd64_fam1ah_zen5", "amd 0x1a 0x00-0x2f,0x40-0x4f,0x60-0x7f,0xd0-0xd7"),
    ("arm_ac53", "arm 0x41 0xd03"),
    ("arm_ac55", "arm 0x41 0xd05"),
    ("arm_ac57", "arm 0x41 0xd07"),
    ("arm_ac72", "arm 0x41 0xd08"),
    ("arm_ac76", "arm 0x41 0xd0b"),
    ("arm_n1", "arm 0x41 0xd0c"),
    ("arm_v1", "arm 0x41 0xd40"),
    ("arm_n2", "arm 0x41 0xd49; arm 0x6d 0xd49"),
    ("arm_v2", "arm 0x41 0xd4f"),
    ("arm_n3", "arm 0x41 0xd8e"),
    ("arm_v3", "arm 0x41 0xd83,0xd84"),
    ("arm_xgene", "arm 0x50 0x000"),
    ("arm_thunderx2", "arm 0x42 0x516; arm 0x43 0x0af"),
    ("arm_a64fx", "arm 0x46 0x001"),
    ("arm_monaka", "arm 0x46 0x003"),
    ("arm_kunpeng", "arm 0x48 0xd01"),
]

# libpfm4's memory controllers and last-level caches: the name and the kernel's, both without a box's number.
LIBPFM_BOXES: list[tuple[str, str, str]] = [
    ("snb_unc_cbo", "uncore_cbox", "intel 6 0x2a"),
    ("ivb_unc_cbo", "uncore_cbox", "intel 6 0x3a"),
    *[
        (f"{cpu}_unc_{own}", f"uncore_{kernels}", f"intel 6 {models}")
        for cpu, models in [("snbep", "0x2d"), ("ivbep", "0x3e"), ("hswep", "0x3f"), ("bdx", "0x4f,0x56")]
        for own, kernels in [("imc", "imc"), ("cbo", "cbox")]
    ],
    *[
        (f"{cpu}_unc_{box}", f"uncore_{box}", f"intel 6 {models}")
        for cpu, models in [("knl", "0x57"), ("knm", "0x85"), ("skx", "0x55"), ("icx", "0x6a,0x6c"), ("spr", "0x8f,0xcf")]
        for box in ["imc", "cha"]
    ],
    *[
        (f"{cpu}_unc_{box}", f"uncore_{box}", f"intel 6 {models}")
        for cpu, models in [("knl", "0x57"), ("knm", "0x85")]
        for box in ["edc_eclk", "edc_uclk"]
    ],
    ("gnr_unc_imc", "uncore_imc", "intel 6 0xad,0xae"),
    ("amd64_fam15h_nb", "amd_nb", "amd 0x15 *"),
    ("amd64_fam19h_zen3_l3", "amd_l3", "amd 0x19 0x00-0x0f,0x20-0x5f"),
    ("amd64_fam1ah_zen5_l3", "amd_l3", "amd 0x1a 0x00-0x2f,0x40-0x4f,0x60-0x7f,0xd0-0xd7"),
]

# The units of perf's lists that are memory controllers or last-level caches, and the kernel's names for them.
PERF_BOXES: dict[str, str] = {
    "iMC": "uncore_imc",
    "IMC": "uncore_imc",
    "iMC_DCLK": "uncore_imc",
    "MCHBM": "uncore_hbm",
    "EDC_ECLK": "uncore_edc_eclk",
    "EDC_UCLK": "uncore_edc_uclk",
    "imc_free_running_0": "uncore_imc_free_running_0",
    "imc_free_running_1": "uncore_imc_free_running_1",
    "CHA": "uncore_cha",
    "CBOX": "uncore_cbox",
    "L3PMC": "amd_l3",
    "DFPMC": "amd_df",
    "UMCPMC": "amd_umc",
}

# The kinds of core in perf's lists for hybrid CPUs.
PERF_ROLES: dict[str, str] = {"cpu_core": "performance only", "cpu_atom": "efficient", "cpu_lowpower": "lowpower"}

# CPUs that perf's own map lacks, and the list of the same core.
PERF_RELATIVES: dict[str, list[str]] = {
    "alderlake": ["intel 6 0xd7"],
    "pantherlake": ["intel 6 0xe5"],
    "arm/neoverse-n2-v2": ["arm 0x6d 0xd49"],
    "arm/neoverse-v3": ["arm 0x41 0xd84"],
}

SECOND_MASK = 1 << 40
LION_COVE_ERRATA: dict[str, int | None] = {
    "BR_INST_RETIRED.COND_TAKEN_FWD": 0xC4 + SECOND_MASK,
    "BR_MISP_RETIRED.COND_TAKEN_FWD": 0xC5 + SECOND_MASK,
    "BR_MISP_RETIRED.COND_TAKEN_FWD_COST": 0x40C5 + SECOND_MASK,
    "BR_MISP_RETIRED.COND_TAKEN_BWD_COST": 0x41C5,
}
SECOND_MASK_ALONE: dict[str, int | None] = {
    "MEM_LOAD_L3_MISS_RETIRED.MEMSIDE_CACHE": 0xD3 + SECOND_MASK,
    "MEM_LOAD_RETIRED.L1_HIT_L1": 0xD1 + SECOND_MASK,
    "MEM_STORE_RETIRED.MEMSIDE_CACHE": 0x44 + 4 * SECOND_MASK,
}

# Where perf's list for a core would count something else: the `config` of Intel's own list, or None to leave the name out.
# perf loses an event's second unit mask if the first is 0, and gives Zen 6's half precision the mask of double precision.
PERF_ERRATA: dict[tuple[str, str], dict[str, int | None]] = {
    ("lunarlake", "cpu_core"): LION_COVE_ERRATA | SECOND_MASK_ALONE,
    ("arrowlake", "cpu_core"): LION_COVE_ERRATA | SECOND_MASK_ALONE,
    ("pantherlake", "cpu_core"): SECOND_MASK_ALONE
    | {"BR_INST_RETIRED.FAR_BRANCH": 0xC4 + SECOND_MASK, "BR_MISP_RETIRED.ALL_BRANCHES_TPEBS": 0xC5 + 0x80 * SECOND_MASK},
    ("pantherlake", "cpu_atom"): {"UOPS_RETIRED.X87": 0xC2 + SECOND_MASK},
    ("clearwaterforest", "cpu"): {"UOPS_RETIRED.X87": 0xC2 + SECOND_MASK},
    ("amdzen6", "cpu"): {"fp_ret_sse_avx_ops.scalar_half_flops": None, "fp_ret_sse_avx_ops.packed_half_flops": None},
}

# Linux counts these models as Zen 5, where perf's map has a catch-all for Zen 6.
ZEN5_MODELS: range = range(0xD0, 0xD8)

# The CPU table that shows each of perf's lists for a core.
PERF_TABLES: dict[str, str] = {
    "nehalemep": "nhm", "westmereep-sp": "wsm", "silvermont": "slm", "knightslanding": "knl", "bonnell": "atom",
    "sandybridge": "snb", "ivybridge": "ivb", "ivytown": "ivb_ep", "haswell": "hsw", "broadwell": "bdw",
    "skylake": "skl", "skylakex": "skx", "icelake": "icl", "icelakex": "icx", "sapphirerapids": "spr",
    "graniterapids": "gnr", "sierraforest": "srf", "grandridge": "grr", "clearwaterforest": "cwf",
    "alderlake_core": "adl_glc", "alderlake_atom": "adl_grt", "meteorlake_core": "mtl_rwc", "meteorlake_atom": "mtl_cmt",
    "lunarlake_core": "lnl_lnc", "lunarlake_atom": "lnl_skt", "arrowlake_lowpower": "arl_cmt",
    "pantherlake_core": "ptl_cgc", "pantherlake_atom": "ptl_dkt",
    "amdzen1": "amd64_fam17h_zen1", "amdzen2": "amd64_fam17h_zen2", "amdzen3": "amd64_fam19h_zen3",
    "amdzen4": "amd64_fam19h_zen4", "amdzen5": "amd64_fam1ah_zen5", "amdzen6": "amd64_fam1ah_zen6",
    "cortex-a53": "arm_ac53", "cortex-a57-a72": "arm_ac57", "cortex-a76": "arm_ac76", "neoverse-n1": "arm_n1",
    "neoverse-v1": "arm_v1", "neoverse-n2-v2": "arm_n2 arm_v2", "neoverse-n3": "arm_n3", "neoverse-v3": "arm_v3",
    "thunderx2": "arm_thunderx2", "a64fx": "arm_a64fx", "monaka": "arm_monaka", "emag": "arm_xgene",
    "ampereone": "arm_ampereone", "t410": "arm_olympus",
}
