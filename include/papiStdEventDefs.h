/* The preset events of PAPI 7.3. Programs include papi.h, which includes this file.
 * SPDX-License-Identifier: BSD-3-Clause
 * Generated from src/abi, src/ffi and include/templates by `make headers`. */

#ifndef _PAPISTDEVENTDEFS
#define _PAPISTDEVENTDEFS

/* Marks a native event. The cast hides it from bindgen, since the papi-sys crate defines it by itself. */
#define PAPI_NATIVE_MASK ((int)0x40000000)
/* Leaves the index of a native event. */
#define PAPI_NATIVE_AND_MASK 0xBFFFFFFF

/**
 * An event code is a preset if only the top bit is set of its two highest, native if only the
 * other is, and user-defined if both are. The `AND` masks leave the index.
 */
#define PAPI_PRESET_MASK (-2147483647 - 1)
#define PAPI_UE_MASK (PAPI_PRESET_MASK | PAPI_NATIVE_MASK)
#define PAPI_PRESET_AND_MASK 2147483647
#define PAPI_UE_AND_MASK 1073741823

/**
 * Limits on preset and user-defined events.
 */
#define PAPI_MAX_USER_EVENTS 50
#define PAPI_MAX_PRESET_EVENTS 128
#define USER_EVENT_OPERATION_LEN 512

/**
 * Enumeration: the index of each preset.
 */
enum {
    PAPI_L1_DCM_idx = 0,
    PAPI_L1_ICM_idx = 1,
    PAPI_L2_DCM_idx = 2,
    PAPI_L2_ICM_idx = 3,
    PAPI_L3_DCM_idx = 4,
    PAPI_L3_ICM_idx = 5,
    PAPI_L1_TCM_idx = 6,
    PAPI_L2_TCM_idx = 7,
    PAPI_L3_TCM_idx = 8,
    PAPI_CA_SNP_idx = 9,
    PAPI_CA_SHR_idx = 10,
    PAPI_CA_CLN_idx = 11,
    PAPI_CA_INV_idx = 12,
    PAPI_CA_ITV_idx = 13,
    PAPI_L3_LDM_idx = 14,
    PAPI_L3_STM_idx = 15,
    PAPI_BRU_IDL_idx = 16,
    PAPI_FXU_IDL_idx = 17,
    PAPI_FPU_IDL_idx = 18,
    PAPI_LSU_IDL_idx = 19,
    PAPI_TLB_DM_idx = 20,
    PAPI_TLB_IM_idx = 21,
    PAPI_TLB_TL_idx = 22,
    PAPI_L1_LDM_idx = 23,
    PAPI_L1_STM_idx = 24,
    PAPI_L2_LDM_idx = 25,
    PAPI_L2_STM_idx = 26,
    PAPI_BTAC_M_idx = 27,
    PAPI_PRF_DM_idx = 28,
    PAPI_L3_DCH_idx = 29,
    PAPI_TLB_SD_idx = 30,
    PAPI_CSR_FAL_idx = 31,
    PAPI_CSR_SUC_idx = 32,
    PAPI_CSR_TOT_idx = 33,
    PAPI_MEM_SCY_idx = 34,
    PAPI_MEM_RCY_idx = 35,
    PAPI_MEM_WCY_idx = 36,
    PAPI_STL_ICY_idx = 37,
    PAPI_FUL_ICY_idx = 38,
    PAPI_STL_CCY_idx = 39,
    PAPI_FUL_CCY_idx = 40,
    PAPI_HW_INT_idx = 41,
    PAPI_BR_UCN_idx = 42,
    PAPI_BR_CN_idx = 43,
    PAPI_BR_TKN_idx = 44,
    PAPI_BR_NTK_idx = 45,
    PAPI_BR_MSP_idx = 46,
    PAPI_BR_PRC_idx = 47,
    PAPI_FMA_INS_idx = 48,
    PAPI_TOT_IIS_idx = 49,
    PAPI_TOT_INS_idx = 50,
    PAPI_INT_INS_idx = 51,
    PAPI_FP_INS_idx = 52,
    PAPI_LD_INS_idx = 53,
    PAPI_SR_INS_idx = 54,
    PAPI_BR_INS_idx = 55,
    PAPI_VEC_INS_idx = 56,
    PAPI_RES_STL_idx = 57,
    PAPI_FP_STAL_idx = 58,
    PAPI_TOT_CYC_idx = 59,
    PAPI_LST_INS_idx = 60,
    PAPI_SYC_INS_idx = 61,
    PAPI_L1_DCH_idx = 62,
    PAPI_L2_DCH_idx = 63,
    PAPI_L1_DCA_idx = 64,
    PAPI_L2_DCA_idx = 65,
    PAPI_L3_DCA_idx = 66,
    PAPI_L1_DCR_idx = 67,
    PAPI_L2_DCR_idx = 68,
    PAPI_L3_DCR_idx = 69,
    PAPI_L1_DCW_idx = 70,
    PAPI_L2_DCW_idx = 71,
    PAPI_L3_DCW_idx = 72,
    PAPI_L1_ICH_idx = 73,
    PAPI_L2_ICH_idx = 74,
    PAPI_L3_ICH_idx = 75,
    PAPI_L1_ICA_idx = 76,
    PAPI_L2_ICA_idx = 77,
    PAPI_L3_ICA_idx = 78,
    PAPI_L1_ICR_idx = 79,
    PAPI_L2_ICR_idx = 80,
    PAPI_L3_ICR_idx = 81,
    PAPI_L1_ICW_idx = 82,
    PAPI_L2_ICW_idx = 83,
    PAPI_L3_ICW_idx = 84,
    PAPI_L1_TCH_idx = 85,
    PAPI_L2_TCH_idx = 86,
    PAPI_L3_TCH_idx = 87,
    PAPI_L1_TCA_idx = 88,
    PAPI_L2_TCA_idx = 89,
    PAPI_L3_TCA_idx = 90,
    PAPI_L1_TCR_idx = 91,
    PAPI_L2_TCR_idx = 92,
    PAPI_L3_TCR_idx = 93,
    PAPI_L1_TCW_idx = 94,
    PAPI_L2_TCW_idx = 95,
    PAPI_L3_TCW_idx = 96,
    PAPI_FML_INS_idx = 97,
    PAPI_FAD_INS_idx = 98,
    PAPI_FDV_INS_idx = 99,
    PAPI_FSQ_INS_idx = 100,
    PAPI_FNV_INS_idx = 101,
    PAPI_FP_OPS_idx = 102,
    PAPI_SP_OPS_idx = 103,
    PAPI_DP_OPS_idx = 104,
    PAPI_VEC_SP_idx = 105,
    PAPI_VEC_DP_idx = 106,
    PAPI_REF_CYC_idx = 107,
    PAPI_HP_OPS_idx = 108,
    PAPI_VEC_HP_idx = 109,
    PAPI_END_idx = 110
};

/**
 * The code of each preset. `PAPI_END` is one past the last.
 */
#define PAPI_L1_DCM (PAPI_L1_DCM_idx | PAPI_PRESET_MASK)
#define PAPI_L1_ICM (PAPI_L1_ICM_idx | PAPI_PRESET_MASK)
#define PAPI_L2_DCM (PAPI_L2_DCM_idx | PAPI_PRESET_MASK)
#define PAPI_L2_ICM (PAPI_L2_ICM_idx | PAPI_PRESET_MASK)
#define PAPI_L3_DCM (PAPI_L3_DCM_idx | PAPI_PRESET_MASK)
#define PAPI_L3_ICM (PAPI_L3_ICM_idx | PAPI_PRESET_MASK)
#define PAPI_L1_TCM (PAPI_L1_TCM_idx | PAPI_PRESET_MASK)
#define PAPI_L2_TCM (PAPI_L2_TCM_idx | PAPI_PRESET_MASK)
#define PAPI_L3_TCM (PAPI_L3_TCM_idx | PAPI_PRESET_MASK)
#define PAPI_CA_SNP (PAPI_CA_SNP_idx | PAPI_PRESET_MASK)
#define PAPI_CA_SHR (PAPI_CA_SHR_idx | PAPI_PRESET_MASK)
#define PAPI_CA_CLN (PAPI_CA_CLN_idx | PAPI_PRESET_MASK)
#define PAPI_CA_INV (PAPI_CA_INV_idx | PAPI_PRESET_MASK)
#define PAPI_CA_ITV (PAPI_CA_ITV_idx | PAPI_PRESET_MASK)
#define PAPI_L3_LDM (PAPI_L3_LDM_idx | PAPI_PRESET_MASK)
#define PAPI_L3_STM (PAPI_L3_STM_idx | PAPI_PRESET_MASK)
#define PAPI_BRU_IDL (PAPI_BRU_IDL_idx | PAPI_PRESET_MASK)
#define PAPI_FXU_IDL (PAPI_FXU_IDL_idx | PAPI_PRESET_MASK)
#define PAPI_FPU_IDL (PAPI_FPU_IDL_idx | PAPI_PRESET_MASK)
#define PAPI_LSU_IDL (PAPI_LSU_IDL_idx | PAPI_PRESET_MASK)
#define PAPI_TLB_DM (PAPI_TLB_DM_idx | PAPI_PRESET_MASK)
#define PAPI_TLB_IM (PAPI_TLB_IM_idx | PAPI_PRESET_MASK)
#define PAPI_TLB_TL (PAPI_TLB_TL_idx | PAPI_PRESET_MASK)
#define PAPI_L1_LDM (PAPI_L1_LDM_idx | PAPI_PRESET_MASK)
#define PAPI_L1_STM (PAPI_L1_STM_idx | PAPI_PRESET_MASK)
#define PAPI_L2_LDM (PAPI_L2_LDM_idx | PAPI_PRESET_MASK)
#define PAPI_L2_STM (PAPI_L2_STM_idx | PAPI_PRESET_MASK)
#define PAPI_BTAC_M (PAPI_BTAC_M_idx | PAPI_PRESET_MASK)
#define PAPI_PRF_DM (PAPI_PRF_DM_idx | PAPI_PRESET_MASK)
#define PAPI_L3_DCH (PAPI_L3_DCH_idx | PAPI_PRESET_MASK)
#define PAPI_TLB_SD (PAPI_TLB_SD_idx | PAPI_PRESET_MASK)
#define PAPI_CSR_FAL (PAPI_CSR_FAL_idx | PAPI_PRESET_MASK)
#define PAPI_CSR_SUC (PAPI_CSR_SUC_idx | PAPI_PRESET_MASK)
#define PAPI_CSR_TOT (PAPI_CSR_TOT_idx | PAPI_PRESET_MASK)
#define PAPI_MEM_SCY (PAPI_MEM_SCY_idx | PAPI_PRESET_MASK)
#define PAPI_MEM_RCY (PAPI_MEM_RCY_idx | PAPI_PRESET_MASK)
#define PAPI_MEM_WCY (PAPI_MEM_WCY_idx | PAPI_PRESET_MASK)
#define PAPI_STL_ICY (PAPI_STL_ICY_idx | PAPI_PRESET_MASK)
#define PAPI_FUL_ICY (PAPI_FUL_ICY_idx | PAPI_PRESET_MASK)
#define PAPI_STL_CCY (PAPI_STL_CCY_idx | PAPI_PRESET_MASK)
#define PAPI_FUL_CCY (PAPI_FUL_CCY_idx | PAPI_PRESET_MASK)
#define PAPI_HW_INT (PAPI_HW_INT_idx | PAPI_PRESET_MASK)
#define PAPI_BR_UCN (PAPI_BR_UCN_idx | PAPI_PRESET_MASK)
#define PAPI_BR_CN (PAPI_BR_CN_idx | PAPI_PRESET_MASK)
#define PAPI_BR_TKN (PAPI_BR_TKN_idx | PAPI_PRESET_MASK)
#define PAPI_BR_NTK (PAPI_BR_NTK_idx | PAPI_PRESET_MASK)
#define PAPI_BR_MSP (PAPI_BR_MSP_idx | PAPI_PRESET_MASK)
#define PAPI_BR_PRC (PAPI_BR_PRC_idx | PAPI_PRESET_MASK)
#define PAPI_FMA_INS (PAPI_FMA_INS_idx | PAPI_PRESET_MASK)
#define PAPI_TOT_IIS (PAPI_TOT_IIS_idx | PAPI_PRESET_MASK)
#define PAPI_TOT_INS (PAPI_TOT_INS_idx | PAPI_PRESET_MASK)
#define PAPI_INT_INS (PAPI_INT_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FP_INS (PAPI_FP_INS_idx | PAPI_PRESET_MASK)
#define PAPI_LD_INS (PAPI_LD_INS_idx | PAPI_PRESET_MASK)
#define PAPI_SR_INS (PAPI_SR_INS_idx | PAPI_PRESET_MASK)
#define PAPI_BR_INS (PAPI_BR_INS_idx | PAPI_PRESET_MASK)
#define PAPI_VEC_INS (PAPI_VEC_INS_idx | PAPI_PRESET_MASK)
#define PAPI_RES_STL (PAPI_RES_STL_idx | PAPI_PRESET_MASK)
#define PAPI_FP_STAL (PAPI_FP_STAL_idx | PAPI_PRESET_MASK)
#define PAPI_TOT_CYC (PAPI_TOT_CYC_idx | PAPI_PRESET_MASK)
#define PAPI_LST_INS (PAPI_LST_INS_idx | PAPI_PRESET_MASK)
#define PAPI_SYC_INS (PAPI_SYC_INS_idx | PAPI_PRESET_MASK)
#define PAPI_L1_DCH (PAPI_L1_DCH_idx | PAPI_PRESET_MASK)
#define PAPI_L2_DCH (PAPI_L2_DCH_idx | PAPI_PRESET_MASK)
#define PAPI_L1_DCA (PAPI_L1_DCA_idx | PAPI_PRESET_MASK)
#define PAPI_L2_DCA (PAPI_L2_DCA_idx | PAPI_PRESET_MASK)
#define PAPI_L3_DCA (PAPI_L3_DCA_idx | PAPI_PRESET_MASK)
#define PAPI_L1_DCR (PAPI_L1_DCR_idx | PAPI_PRESET_MASK)
#define PAPI_L2_DCR (PAPI_L2_DCR_idx | PAPI_PRESET_MASK)
#define PAPI_L3_DCR (PAPI_L3_DCR_idx | PAPI_PRESET_MASK)
#define PAPI_L1_DCW (PAPI_L1_DCW_idx | PAPI_PRESET_MASK)
#define PAPI_L2_DCW (PAPI_L2_DCW_idx | PAPI_PRESET_MASK)
#define PAPI_L3_DCW (PAPI_L3_DCW_idx | PAPI_PRESET_MASK)
#define PAPI_L1_ICH (PAPI_L1_ICH_idx | PAPI_PRESET_MASK)
#define PAPI_L2_ICH (PAPI_L2_ICH_idx | PAPI_PRESET_MASK)
#define PAPI_L3_ICH (PAPI_L3_ICH_idx | PAPI_PRESET_MASK)
#define PAPI_L1_ICA (PAPI_L1_ICA_idx | PAPI_PRESET_MASK)
#define PAPI_L2_ICA (PAPI_L2_ICA_idx | PAPI_PRESET_MASK)
#define PAPI_L3_ICA (PAPI_L3_ICA_idx | PAPI_PRESET_MASK)
#define PAPI_L1_ICR (PAPI_L1_ICR_idx | PAPI_PRESET_MASK)
#define PAPI_L2_ICR (PAPI_L2_ICR_idx | PAPI_PRESET_MASK)
#define PAPI_L3_ICR (PAPI_L3_ICR_idx | PAPI_PRESET_MASK)
#define PAPI_L1_ICW (PAPI_L1_ICW_idx | PAPI_PRESET_MASK)
#define PAPI_L2_ICW (PAPI_L2_ICW_idx | PAPI_PRESET_MASK)
#define PAPI_L3_ICW (PAPI_L3_ICW_idx | PAPI_PRESET_MASK)
#define PAPI_L1_TCH (PAPI_L1_TCH_idx | PAPI_PRESET_MASK)
#define PAPI_L2_TCH (PAPI_L2_TCH_idx | PAPI_PRESET_MASK)
#define PAPI_L3_TCH (PAPI_L3_TCH_idx | PAPI_PRESET_MASK)
#define PAPI_L1_TCA (PAPI_L1_TCA_idx | PAPI_PRESET_MASK)
#define PAPI_L2_TCA (PAPI_L2_TCA_idx | PAPI_PRESET_MASK)
#define PAPI_L3_TCA (PAPI_L3_TCA_idx | PAPI_PRESET_MASK)
#define PAPI_L1_TCR (PAPI_L1_TCR_idx | PAPI_PRESET_MASK)
#define PAPI_L2_TCR (PAPI_L2_TCR_idx | PAPI_PRESET_MASK)
#define PAPI_L3_TCR (PAPI_L3_TCR_idx | PAPI_PRESET_MASK)
#define PAPI_L1_TCW (PAPI_L1_TCW_idx | PAPI_PRESET_MASK)
#define PAPI_L2_TCW (PAPI_L2_TCW_idx | PAPI_PRESET_MASK)
#define PAPI_L3_TCW (PAPI_L3_TCW_idx | PAPI_PRESET_MASK)
#define PAPI_FML_INS (PAPI_FML_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FAD_INS (PAPI_FAD_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FDV_INS (PAPI_FDV_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FSQ_INS (PAPI_FSQ_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FNV_INS (PAPI_FNV_INS_idx | PAPI_PRESET_MASK)
#define PAPI_FP_OPS (PAPI_FP_OPS_idx | PAPI_PRESET_MASK)
#define PAPI_SP_OPS (PAPI_SP_OPS_idx | PAPI_PRESET_MASK)
#define PAPI_DP_OPS (PAPI_DP_OPS_idx | PAPI_PRESET_MASK)
#define PAPI_VEC_SP (PAPI_VEC_SP_idx | PAPI_PRESET_MASK)
#define PAPI_VEC_DP (PAPI_VEC_DP_idx | PAPI_PRESET_MASK)
#define PAPI_REF_CYC (PAPI_REF_CYC_idx | PAPI_PRESET_MASK)
#define PAPI_HP_OPS (PAPI_HP_OPS_idx | PAPI_PRESET_MASK)
#define PAPI_VEC_HP (PAPI_VEC_HP_idx | PAPI_PRESET_MASK)
#define PAPI_END (PAPI_END_idx | PAPI_PRESET_MASK)

/**
 * The presets of the `cuda` component. Upstream has the first six.
 */
#define PAPI_CUDA_FP16_FMA (PAPI_PRESET_MASK | 128)
#define PAPI_CUDA_BF16_FMA (PAPI_PRESET_MASK | 129)
#define PAPI_CUDA_FP32_FMA (PAPI_PRESET_MASK | 130)
#define PAPI_CUDA_FP64_FMA (PAPI_PRESET_MASK | 131)
#define PAPI_CUDA_FP_FMA (PAPI_PRESET_MASK | 132)
#define PAPI_CUDA_FP8_OPS (PAPI_PRESET_MASK | 133)
#define PAPI_CUDA_FP16_OPS (PAPI_PRESET_MASK | 134)
#define PAPI_CUDA_FP32_OPS (PAPI_PRESET_MASK | 135)
#define PAPI_CUDA_FP64_OPS (PAPI_PRESET_MASK | 136)
#define PAPI_CUDA_FP16_TC_OPS (PAPI_PRESET_MASK | 137)
#define PAPI_CUDA_BF16_TC_OPS (PAPI_PRESET_MASK | 138)
#define PAPI_CUDA_TF32_TC_OPS (PAPI_PRESET_MASK | 139)
#define PAPI_CUDA_FP64_TC_OPS (PAPI_PRESET_MASK | 140)

#endif
