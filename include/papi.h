/* The PAPI 7.2 interface, with the calls that PAPI 6 removed, as papi-rs implements it.
 * papi-rs is independent of upstream PAPI. SPDX-License-Identifier: BSD-3-Clause
 * Generated from src/abi, src/ffi and include/templates by `make headers`. */

#ifndef _PAPI
#define _PAPI

/* Programs rely on papi.h to bring these in. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papiStdEventDefs.h"

/* A version is four bytes. Build systems search this file for the line of PAPI_VERSION. */
#define PAPI_VERSION_NUMBER(a, b, c, d) (((a) << 24) | ((b) << 16) | ((c) << 8) | (d))
#define PAPI_VERSION_MAJOR(version) (((version) >> 24) & 0xff)
#define PAPI_VERSION_MINOR(version) (((version) >> 16) & 0xff)
#define PAPI_VERSION_REVISION(version) (((version) >> 8) & 0xff)
#define PAPI_VERSION_INCREMENT(version) ((version) & 0xff)
#define PAPI_VERSION PAPI_VERSION_NUMBER(7,2,0,0)

/* The argument of PAPI_library_init, and its result on success. */
#define PAPI_VER_CURRENT (PAPI_VERSION & 0xffff0000)

/* The kind of an event code. */
#define IS_PRESET(code) (((code) & PAPI_PRESET_MASK) && !((code) & PAPI_NATIVE_MASK))
#define IS_NATIVE(code) (!((code) & PAPI_PRESET_MASK) && ((code) & PAPI_NATIVE_MASK))
#define IS_USER_DEFINED(code) (((code) & PAPI_PRESET_MASK) && ((code) & PAPI_NATIVE_MASK))

/* The parts of the type of a cache or TLB, to compare with PAPI_MH_TYPE_ values. */
#define PAPI_MH_CACHE_TYPE(type) ((type) & 0xf)
#define PAPI_MH_CACHE_WRITE_POLICY(type) ((type) & 0xf0)
#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type) ((type) & 0xf00)
#define PAPI_MH_CACHE_ALLOCATION_POLICY(type) ((type) & 0xf0000)

/* Older spellings. */
#define long_long long long
#define u_long_long unsigned long long
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)
#define PAPI_descr_error(code) PAPI_strerror(code)

/* Marks a domain whose other bits belong to a component. */
#define PAPI_DOM_HWSPEC 0x80000000

/**
 * Options of `PAPI_get_opt` and `PAPI_set_opt`.
 */
#define PAPI_DETACH 1
#define PAPI_DEBUG 2
#define PAPI_MULTIPLEX 3
#define PAPI_DEFDOM 4
#define PAPI_DOMAIN 5
#define PAPI_DEFGRN 6
#define PAPI_GRANUL 7
#define PAPI_DEF_MPX_NS 8
#define PAPI_MAX_MPX_CTRS 11
#define PAPI_PROFIL 12
#define PAPI_PRELOAD 13
#define PAPI_CLOCKRATE 14
#define PAPI_MAX_HWCTRS 15
#define PAPI_HWINFO 16
#define PAPI_EXEINFO 17
#define PAPI_MAX_CPUS 18
#define PAPI_ATTACH 19
#define PAPI_SHLIBINFO 20
#define PAPI_LIB_VERSION 21
#define PAPI_COMPONENTINFO 22
#define PAPI_DATA_ADDRESS 23
#define PAPI_INSTR_ADDRESS 24
#define PAPI_DEF_ITIMER 25
#define PAPI_DEF_ITIMER_NS 26
#define PAPI_CPU_ATTACH 27
#define PAPI_INHERIT 28
#define PAPI_USER_EVENTS_FILE 29

/**
 * Return codes. `PAPI_strerror` names them.
 */
#define PAPI_OK 0
#define PAPI_EINVAL -1
#define PAPI_ENOMEM -2
#define PAPI_ESYS -3
#define PAPI_ECMP -4
#define PAPI_ESBSTR -4
#define PAPI_ECLOST -5
#define PAPI_EBUG -6
#define PAPI_ENOEVNT -7
#define PAPI_ECNFLCT -8
#define PAPI_ENOTRUN -9
#define PAPI_EISRUN -10
#define PAPI_ENOEVST -11
#define PAPI_ENOTPRESET -12
#define PAPI_ENOCNTR -13
#define PAPI_EMISC -14
#define PAPI_EPERM -15
#define PAPI_ENOINIT -16
#define PAPI_ENOCMP -17
#define PAPI_ENOSUPP -18
#define PAPI_ENOIMPL -19
#define PAPI_EBUF -20
#define PAPI_EINVAL_DOM -21
#define PAPI_EATTR -22
#define PAPI_ECOUNT -23
#define PAPI_ECOMBO -24
#define PAPI_ECMP_DISABLED -25
#define PAPI_EDELAY_INIT -26
#define PAPI_EMULPASS -27
#define PAPI_PARTIAL -28
#define PAPI_NUM_ERRORS 29

/**
 * The handle of no event set.
 */
#define PAPI_NULL -1

/**
 * Bits of the result of `PAPI_is_initialized`.
 */
#define PAPI_NOT_INITED 0
#define PAPI_LOW_LEVEL_INITED 1
#define PAPI_HIGH_LEVEL_INITED 2
#define PAPI_THREAD_LEVEL_INITED 4

/**
 * Domains: the privilege levels at which events count.
 */
#define PAPI_DOM_MIN 1
#define PAPI_DOM_USER 1
#define PAPI_DOM_KERNEL 2
#define PAPI_DOM_OTHER 4
#define PAPI_DOM_SUPERVISOR 8
#define PAPI_DOM_ALL 15
#define PAPI_DOM_MAX 15

/**
 * Granularities: whose events count.
 */
#define PAPI_GRN_MIN 1
#define PAPI_GRN_THR 1
#define PAPI_GRN_PROC 2
#define PAPI_GRN_PROCG 4
#define PAPI_GRN_SYS 8
#define PAPI_GRN_MAX 16
#define PAPI_GRN_SYS_CPU 16

/**
 * Bits of the state of an event set.
 */
#define PAPI_STOPPED 1
#define PAPI_RUNNING 2
#define PAPI_PAUSED 4
#define PAPI_NOT_INIT 8
#define PAPI_OVERFLOWING 16
#define PAPI_PROFILING 32
#define PAPI_MULTIPLEXING 64
#define PAPI_ATTACHED 128
#define PAPI_CPU_ATTACHED 256

/**
 * Debug levels: say nothing, report errors, or report one and exit.
 */
#define PAPI_QUIET 0
#define PAPI_VERB_ECONT 1
#define PAPI_VERB_ESTOP 2

/**
 * Tags of thread-specific data.
 */
#define PAPI_TLS_USR1 0
#define PAPI_USR1_TLS 0
#define PAPI_TLS_USR2 1
#define PAPI_USR2_TLS 1
#define PAPI_TLS_HIGH_LEVEL 2
#define PAPI_NUM_TLS 3
#define PAPI_TLS_NUM 3
#define PAPI_TLS_ALL_THREADS 16
#define PAPI_HIGH_LEVEL_TLS 2

/**
 * The locks of `PAPI_lock`.
 */
#define PAPI_LOCK_USR1 0
#define PAPI_USR1_LOCK 0
#define PAPI_LOCK_USR2 1
#define PAPI_USR2_LOCK 1
#define PAPI_LOCK_NUM 2
#define PAPI_NUM_LOCK 2

/**
 * Flags of `PAPI_profil` and `PAPI_sprofil`.
 */
#define PAPI_PROFIL_POSIX 0
#define PAPI_PROFIL_RANDOM 1
#define PAPI_PROFIL_WEIGHTED 2
#define PAPI_PROFIL_COMPRESS 4
#define PAPI_PROFIL_BUCKET_16 8
#define PAPI_PROFIL_BUCKET_32 16
#define PAPI_PROFIL_BUCKET_64 32
#define PAPI_PROFIL_BUCKETS 56
#define PAPI_PROFIL_FORCE_SW 64
#define PAPI_PROFIL_DATA_EAR 128
#define PAPI_PROFIL_INST_EAR 256

/**
 * Flags of `PAPI_overflow`.
 */
#define PAPI_OVERFLOW_FORCE_SW 64
#define PAPI_OVERFLOW_HARDWARE 128

/**
 * Flags of the `PAPI_MULTIPLEX` option.
 */
#define PAPI_MULTIPLEX_DEFAULT 0
#define PAPI_MULTIPLEX_FORCE_SW 1

/**
 * Values of the `PAPI_INHERIT` option.
 */
#define PAPI_INHERIT_NONE 0
#define PAPI_INHERIT_ALL 1

/**
 * Lengths of strings, with their terminator, and of arrays.
 */
#define PAPI_MAX_MEM_HIERARCHY_LEVELS 4
#define PAPI_MH_MAX_LEVELS 6
#define PAPI_MAX_COMP_QUALS 8
#define PAPI_MAX_INFO_TERMS 12
#define PAPI_INIT_SLOTS 64
#define PAPI_MIN_STR_LEN 64
#define PAPI_PMU_MAX 80
#define PAPI_MAX_STR_LEN 128
#define PAPI_2MAX_STR_LEN 256
#define PAPI_HUGE_STR_LEN 1024

/**
 * Marks an event that is computed from several.
 */
#define PAPI_DERIVED 1

/**
 * Categories of presets: the bits of `event_type` in `PAPI_event_info_t`.
 */
#define PAPI_PRESET_BIT_MSC 16
#define PAPI_PRESET_BIT_INS 32
#define PAPI_PRESET_BIT_IDL 64
#define PAPI_PRESET_BIT_BR 128
#define PAPI_PRESET_BIT_CND 256
#define PAPI_PRESET_BIT_MEM 512
#define PAPI_PRESET_BIT_CACH 1024
#define PAPI_PRESET_BIT_L1 2048
#define PAPI_PRESET_BIT_L2 4096
#define PAPI_PRESET_BIT_L3 8192
#define PAPI_PRESET_BIT_TLB 16384
#define PAPI_PRESET_BIT_FP 32768

/**
 * Where the code of a native event holds its group, on POWER.
 */
#define PAPI_NTV_GROUP_SHIFT 16
#define PAPI_NTV_GROUP_AND_MASK 16711680

/**
 * CPU vendors. The `ARM_` values are the implementer field of MIDR_EL1.
 */
#define PAPI_VENDOR_UNKNOWN 0
#define PAPI_VENDOR_INTEL 1
#define PAPI_VENDOR_AMD 2
#define PAPI_VENDOR_IBM 3
#define PAPI_VENDOR_CRAY 4
#define PAPI_VENDOR_SUN 5
#define PAPI_VENDOR_FREESCALE 6
#define PAPI_VENDOR_ARM 7
#define PAPI_VENDOR_MIPS 8
#define PAPI_VENDOR_ARM_ARM 65
#define PAPI_VENDOR_ARM_BROADCOM 66
#define PAPI_VENDOR_ARM_CAVIUM 67
#define PAPI_VENDOR_ARM_FUJITSU 70
#define PAPI_VENDOR_ARM_HISILICON 72
#define PAPI_VENDOR_ARM_APM 80
#define PAPI_VENDOR_ARM_QUALCOMM 81

/**
 * Bits of the `type` of a cache or TLB: contents, and write, replacement and allocation policy.
 */
#define PAPI_MH_TYPE_EMPTY 0
#define PAPI_MH_TYPE_UNKNOWN 0
#define PAPI_MH_TYPE_WT 0
#define PAPI_MH_TYPE_INST 1
#define PAPI_MH_TYPE_DATA 2
#define PAPI_MH_TYPE_UNIFIED 3
#define PAPI_MH_TYPE_VECTOR 4
#define PAPI_MH_TYPE_TRACE 8
#define PAPI_MH_TYPE_WB 16
#define PAPI_MH_TYPE_LRU 256
#define PAPI_MH_TYPE_PSEUDO_LRU 512
#define PAPI_MH_TYPE_FIFO 1024
#define PAPI_MH_TYPE_TLB 4096
#define PAPI_MH_TYPE_PREF 8192
#define PAPI_MH_TYPE_RD_ALLOC 65536
#define PAPI_MH_TYPE_WR_ALLOC 131072
#define PAPI_MH_TYPE_RW_ALLOC 262144

/**
 * Another name for `PAPI_ENUM_EVENTS`.
 */
#define PAPI_ENUM_ALL 0

/**
 * Positions in the array that `PAPIF_get_dmem_info` fills, from 1.
 */
#define PAPIF_DMEM_VMPEAK 1
#define PAPIF_DMEM_VMSIZE 2
#define PAPIF_DMEM_RESIDENT 3
#define PAPIF_DMEM_HIGH_WATER 4
#define PAPIF_DMEM_SHARED 5
#define PAPIF_DMEM_TEXT 6
#define PAPIF_DMEM_LIBRARY 7
#define PAPIF_DMEM_HEAP 8
#define PAPIF_DMEM_LOCKED 9
#define PAPIF_DMEM_STACK 10
#define PAPIF_DMEM_PAGESIZE 11
#define PAPIF_DMEM_MAXVAL 12
#define PAPIF_DMEM_PTE 12

/**
 * Enumeration: the modifiers of `PAPI_enum_event`.
 */
enum {
    PAPI_ENUM_EVENTS = 0,
    PAPI_ENUM_FIRST = 1,
    PAPI_PRESET_ENUM_FIRST_COMP = 2,
    PAPI_PRESET_ENUM_AVAIL = 3,
    PAPI_PRESET_ENUM_MSC = 4,
    PAPI_PRESET_ENUM_INS = 5,
    PAPI_PRESET_ENUM_IDL = 6,
    PAPI_PRESET_ENUM_BR = 7,
    PAPI_PRESET_ENUM_CND = 8,
    PAPI_PRESET_ENUM_MEM = 9,
    PAPI_PRESET_ENUM_CACH = 10,
    PAPI_PRESET_ENUM_L1 = 11,
    PAPI_PRESET_ENUM_L2 = 12,
    PAPI_PRESET_ENUM_L3 = 13,
    PAPI_PRESET_ENUM_TLB = 14,
    PAPI_PRESET_ENUM_FP = 15,
    PAPI_PRESET_ENUM_CPU = 16,
    PAPI_PRESET_ENUM_CPU_AVAIL = 17,
    PAPI_NTV_ENUM_UMASKS = 18,
    PAPI_NTV_ENUM_UMASK_COMBOS = 19,
    PAPI_NTV_ENUM_IARR = 20,
    PAPI_NTV_ENUM_DARR = 21,
    PAPI_NTV_ENUM_OPCM = 22,
    PAPI_NTV_ENUM_IEAR = 23,
    PAPI_NTV_ENUM_DEAR = 24,
    PAPI_NTV_ENUM_GROUPS = 25
};

/**
 * Enumeration: where an event is counted.
 */
enum {
    PAPI_LOCATION_CORE = 0,
    PAPI_LOCATION_CPU = 1,
    PAPI_LOCATION_PACKAGE = 2,
    PAPI_LOCATION_UNCORE = 3
};

/**
 * Enumeration: how to read the 64 bits of a count.
 */
enum {
    PAPI_DATATYPE_INT64 = 0,
    PAPI_DATATYPE_UINT64 = 1,
    PAPI_DATATYPE_FP64 = 2,
    PAPI_DATATYPE_BIT64 = 3
};

/**
 * Enumeration: whether a value is a sum or a level.
 */
enum {
    PAPI_VALUETYPE_RUNNING_SUM = 0,
    PAPI_VALUETYPE_ABSOLUTE = 1
};

/**
 * Enumeration: the interval that a value covers.
 */
enum {
    PAPI_TIMESCOPE_SINCE_START = 0,
    PAPI_TIMESCOPE_SINCE_LAST = 1,
    PAPI_TIMESCOPE_UNTIL_NEXT = 2,
    PAPI_TIMESCOPE_POINT = 3
};

/**
 * Enumeration: when a value is refreshed.
 */
enum {
    PAPI_UPDATETYPE_ARBITRARY = 0,
    PAPI_UPDATETYPE_PUSH = 1,
    PAPI_UPDATETYPE_PULL = 2,
    PAPI_UPDATETYPE_FIXEDFREQ = 3
};

/**
 * Enumeration: the modifiers of `PAPI_enum_dev_type`.
 */
enum {
    PAPI_DEV_TYPE_ENUM__FIRST = 0,
    PAPI_DEV_TYPE_ENUM__CPU = 1,
    PAPI_DEV_TYPE_ENUM__CUDA = 2,
    PAPI_DEV_TYPE_ENUM__ROCM = 4,
    PAPI_DEV_TYPE_ENUM__ALL = 7
};

/**
 * Enumeration `PAPI_dev_type_id_e`: the kinds of device.
 */
typedef enum {
    PAPI_DEV_TYPE_ID__CPU = 0,
    PAPI_DEV_TYPE_ID__CUDA = 1,
    PAPI_DEV_TYPE_ID__ROCM = 2,
    PAPI_DEV_TYPE_ID__MAX_NUM = 3
} PAPI_dev_type_id_e;

/**
 * Enumeration `PAPI_dev_type_attr_e`: what `PAPI_get_dev_type_attr` reports.
 */
typedef enum {
    PAPI_DEV_TYPE_ATTR__INT_PAPI_ID = 0,
    PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID = 1,
    PAPI_DEV_TYPE_ATTR__CHAR_NAME = 2,
    PAPI_DEV_TYPE_ATTR__INT_COUNT = 3,
    PAPI_DEV_TYPE_ATTR__CHAR_STATUS = 4
} PAPI_dev_type_attr_e;

/**
 * Enumeration `PAPI_dev_attr_e`: what `PAPI_get_dev_attr` reports.
 */
typedef enum {
    PAPI_DEV_ATTR__CPU_CHAR_NAME = 0,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE = 1,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE = 2,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE = 3,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_SIZE = 4,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE = 5,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_SIZE = 6,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_SIZE = 7,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_SIZE = 8,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT = 9,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_COUNT = 10,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_COUNT = 11,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_COUNT = 12,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC = 13,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_ASSOC = 14,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_ASSOC = 15,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC = 16,
    PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT = 17,
    PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT = 18,
    PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT = 19,
    PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT = 20,
    PAPI_DEV_ATTR__CPU_UINT_FAMILY = 21,
    PAPI_DEV_ATTR__CPU_UINT_MODEL = 22,
    PAPI_DEV_ATTR__CPU_UINT_STEPPING = 23,
    PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE = 24,
    PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY = 25,
    PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA = 26,
    PAPI_DEV_ATTR__CUDA_ULONG_UID = 27,
    PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME = 28,
    PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE = 29,
    PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_BLK = 30,
    PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_SM = 31,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_X = 32,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Y = 33,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Z = 34,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_X = 35,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Y = 36,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Z = 37,
    PAPI_DEV_ATTR__CUDA_UINT_THR_PER_BLK = 38,
    PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT = 39,
    PAPI_DEV_ATTR__CUDA_UINT_MULTI_KERNEL = 40,
    PAPI_DEV_ATTR__CUDA_UINT_MAP_HOST_MEM = 41,
    PAPI_DEV_ATTR__CUDA_UINT_MEMCPY_OVERLAP = 42,
    PAPI_DEV_ATTR__CUDA_UINT_UNIFIED_ADDR = 43,
    PAPI_DEV_ATTR__CUDA_UINT_MANAGED_MEM = 44,
    PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR = 45,
    PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR = 46,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_PER_SM = 47,
    PAPI_DEV_ATTR__ROCM_ULONG_UID = 48,
    PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME = 49,
    PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE = 50,
    PAPI_DEV_ATTR__ROCM_UINT_WORKGROUP_SIZE = 51,
    PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU = 52,
    PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG = 53,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_X = 54,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Y = 55,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Z = 56,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_X = 57,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Y = 58,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Z = 59,
    PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT = 60,
    PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU = 61,
    PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR = 62,
    PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR = 63
} PAPI_dev_attr_e;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/**
 * What many of the following share.
 *
 * # Arguments
 * - `EventSet`: the handle of an event set, from `PAPI_create_eventset`.
 * - `EventCode`: a preset, or a code from `PAPI_event_name_to_code`.
 * - `EventName`: a preset, a native event with any qualifiers, or a user-defined event, in any case.
 * - `values`: has a place for each event, in the order of their adding.
 * - `cidx`: the index of a component, from 0 to below `PAPI_num_components`.
 *
 * # Errors
 * - `PAPI_ENOEVST`: `EventSet` is not the handle of an event set.
 * - `PAPI_ENOCMP`: `cidx` is not the index of a component.
 */

/**
 * What a component is and can do. The library owns it.
 */
typedef struct _papi_component_option {
    char name[PAPI_MAX_STR_LEN];
    char short_name[PAPI_MIN_STR_LEN];
    char description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN];
    char support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled;
    char partially_disabled_reason[PAPI_HUGE_STR_LEN];
    int partially_disabled;
    int initialized;
    int CmpIdx;
    int num_cntrs;
    int num_mpx_cntrs;
    int num_preset_events;
    int num_native_events;
    int default_domain;
    int available_domains;
    int default_granularity;
    int available_granularities;
    int hardware_intr_sig;
    int component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    unsigned int hardware_intr : 1;
    unsigned int precise_intr : 1;
    unsigned int posix1b_timers : 1;
    unsigned int kernel_profile : 1;
    unsigned int kernel_multiplex : 1;
    unsigned int fast_counter_read : 1;
    unsigned int fast_real_timer : 1;
    unsigned int fast_virtual_timer : 1;
    unsigned int attach : 1;
    unsigned int attach_must_ptrace : 1;
    unsigned int cntr_umasks : 1;
    unsigned int cpu : 1;
    unsigned int inherit : 1;
    unsigned int reserved_bits : 19;
} PAPI_component_info_t;

/**
 * The description of an event. Before 7.2 it ended at `note`.
 */
typedef struct event_info {
    unsigned int event_code;
    char symbol[PAPI_HUGE_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN];
    char long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location;
    int data_type;
    int value_type;
    int timescope;
    int update_type;
    int update_freq;
    unsigned int count;
    unsigned int event_type;
    char derived[PAPI_MIN_STR_LEN];
    char postfix[PAPI_2MAX_STR_LEN];
    unsigned int code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN];
    int num_quals;
    char quals[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
    char quals_descrs[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

/**
 * One TLB.
 */
typedef struct _papi_mh_tlb_info {
    int type;
    int num_entries;
    int page_size;
    int associativity;
} PAPI_mh_tlb_info_t;

/**
 * One cache. Sizes are in bytes.
 */
typedef struct _papi_mh_cache_info {
    int type;
    int size;
    int line_size;
    int num_lines;
    int associativity;
} PAPI_mh_cache_info_t;

/**
 * The TLBs and caches of one level.
 */
typedef struct _papi_mh_level_info {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

/**
 * The memory hierarchy.
 */
typedef struct _papi_mh_info {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

/**
 * The machine. `threads` is per core, `cores` per socket and `ncpu` per NUMA node.
 */
typedef struct _papi_hw_info {
    int ncpu;
    int threads;
    int cores;
    int sockets;
    int nnodes;
    int totalcpus;
    int vendor;
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family;
    int cpuid_model;
    int cpuid_stepping;
    int cpu_max_mhz;
    int cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN];
    char virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz;
    int clock_mhz;
    int reserved[8];
} PAPI_hw_info_t;

/**
 * An address in the program.
 */
typedef void *vptr_t;

/**
 * Where the segments of a program or library are mapped.
 */
typedef struct _papi_address_map {
    char name[PAPI_HUGE_STR_LEN];
    void *text_start;
    void *text_end;
    void *data_start;
    void *data_end;
    void *bss_start;
    void *bss_end;
} PAPI_address_map_t;

/**
 * The running program.
 */
typedef struct _papi_program_info {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

/**
 * The loaded shared libraries.
 */
typedef struct _papi_shared_lib_info {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/**
 * The memory use of the process, in KiB. `pagesize` is in bytes.
 */
typedef struct _dmem_t {
    long long peak;
    long long size;
    long long resident;
    long long high_water_mark;
    long long shared;
    long long text;
    long long library;
    long long heap;
    long long locked;
    long long stack;
    long long pagesize;
    long long pte;
} PAPI_dmem_info_t;

/**
 * The dynamic loader's variables and their separators.
 */
typedef struct _papi_preload_option {
    char lib_preload_env[PAPI_MAX_STR_LEN];
    char lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN];
    char lib_dir_sep;
} PAPI_preload_info_t;

/**
 * Called with the code of each error.
 */
typedef int (*PAPI_debug_handler_t)(int code);

/**
 * The argument of `PAPI_DEBUG`.
 */
typedef struct _papi_debug_option {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

/**
 * The argument of `PAPI_INHERIT`.
 */
typedef struct _papi_inherit_option {
    int eventset;
    int inherit;
} PAPI_inherit_option_t;

/**
 * The argument of `PAPI_GRANUL` and `PAPI_DEFGRN`.
 */
typedef struct _papi_granularity_option {
    int def_cidx;
    int eventset;
    int granularity;
} PAPI_granularity_option_t;

/**
 * The argument of `PAPI_DOMAIN` and `PAPI_DEFDOM`.
 */
typedef struct _papi_domain_option {
    int def_cidx;
    int eventset;
    int domain;
} PAPI_domain_option_t;

/**
 * The argument of `PAPI_ATTACH` and `PAPI_DETACH`.
 */
typedef struct _papi_attach_option {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

/**
 * The argument of `PAPI_CPU_ATTACH`.
 */
typedef struct _papi_cpu_option {
    int eventset;
    unsigned int cpu_num;
} PAPI_cpu_option_t;

/**
 * The argument of `PAPI_MULTIPLEX` and `PAPI_DEF_MPX_NS`.
 */
typedef struct _papi_multiplex_option {
    int eventset;
    int ns;
    int flags;
} PAPI_multiplex_option_t;

/**
 * The argument of `PAPI_DEF_ITIMER` and `PAPI_DEF_ITIMER_NS`.
 */
typedef struct _papi_itimer_option {
    int itimer_num;
    int itimer_sig;
    int ns;
    int flags;
} PAPI_itimer_option_t;

/**
 * The argument of `PAPI_DATA_ADDRESS` and `PAPI_INSTR_ADDRESS`.
 */
typedef struct _papi_addr_range_option {
    int eventset;
    void *start;
    void *end;
    int start_off;
    int end_off;
} PAPI_addr_range_option_t;

/**
 * The path of a file of event definitions.
 */
typedef char *PAPI_user_defined_events_file_t;

/**
 * The argument of `PAPI_get_opt` and `PAPI_set_opt`. The option selects the member.
 */
typedef union {
    PAPI_preload_info_t preload;
    PAPI_debug_option_t debug;
    PAPI_inherit_option_t inherit;
    PAPI_granularity_option_t granularity;
    PAPI_granularity_option_t defgranularity;
    PAPI_domain_option_t domain;
    PAPI_domain_option_t defdomain;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
    PAPI_exe_info_t *exe_info;
    PAPI_component_info_t *cmp_info;
    PAPI_addr_range_option_t addr;
    PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

/**
 * Called from a signal handler when an event passes its threshold.
 */
typedef void (*PAPI_overflow_handler_t)(int event_set,
                                        void *address,
                                        long long overflow_vector,
                                        void *context);

/**
 * One address range of `PAPI_sprofil` and its histogram.
 */
typedef struct _papi_sprofil {
    void *pr_base;
    unsigned int pr_size;
    void *pr_off;
    unsigned int pr_scale;
} PAPI_sprofil_t;

/**
 * What the function given to `PAPI_thread_init` returns.
 */
typedef unsigned long PAPI_thread_id_t;

/**
 * The thread-specific data of every thread, for `PAPI_TLS_ALL_THREADS`.
 */
typedef struct _papi_all_thr_spec {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

/**
 * A multiplexing timer. No function takes it.
 */
typedef struct _papi_mpx_info {
    int timer_sig;
    int timer_num;
    int timer_us;
} PAPI_mpx_info_t;

/**
 * Returns the number of components, whether or not they work here.
 */
int PAPI_num_components(void);

/**
 * Returns the index of a component, given its name.
 *
 * # Arguments
 * - `name`: its name or short name, in any case.
 *
 * # Errors
 * - `PAPI_ENOCMP`: no component has that name.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_get_component_index(const char *name);

/**
 * Describes a component, or returns NULL if there is none with that index. Until its events have been listed,
 * `num_native_events` may be an upper bound.
 *
 * # Example
 * ```c
 * for (int index = 0; index < PAPI_num_components(); index++) {
 *     const PAPI_component_info_t *info = PAPI_get_component_info(index);
 *     printf("%s %s\n", info->name, info->disabled ? info->disabled_reason : "works");
 * }
 * ```
 */
const PAPI_component_info_t *PAPI_get_component_info(int cidx);

/**
 * Keeps a component from being used. Call it before `PAPI_library_init`.
 *
 * # Errors
 * - `PAPI_ENOINIT`: the library is initialised already.
 */
int PAPI_disable_component(int cidx);

/**
 * Like `PAPI_disable_component`, by name.
 *
 * # Arguments
 * - `name`: the component's name or short name.
 *
 * # Errors
 * - `PAPI_ENOINIT`: the library is initialised already.
 * - `PAPI_ENOCMP`: no component has that name.
 */
int PAPI_disable_component_by_name(const char *name);

/**
 * Returns how many events a component can count at once.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_num_cmp_hwctrs(int cidx);

/**
 * Returns how many hardware events can be counted at once: 0 without a PMU.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_num_hwctrs(void);

/**
 * Sets the domain of the sets that are bound to a component from now on.
 *
 * # Arguments
 * - `domain`: `PAPI_DOM_USER`, `PAPI_DOM_KERNEL`, both or-ed together, or `PAPI_DOM_ALL` for all that this user may
 *   count.
 *
 * # Errors
 * - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_set_cmp_domain(int domain,
                        int cidx);

/**
 * `PAPI_set_cmp_domain` for the CPU component.
 *
 * # Arguments
 * - `domain`: `PAPI_DOM_USER`, `PAPI_DOM_KERNEL`, both or-ed together, or `PAPI_DOM_ALL` for all that this user may
 *   count.
 *
 * # Errors
 * - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_set_domain(int domain);

/**
 * Sets the granularity of the sets that are bound to a component from now on.
 *
 * # Arguments
 * - `granularity`: one `PAPI_GRN_` value: the thread, the process, its group, one CPU or every CPU.
 *
 * # Errors
 * - `PAPI_EINVAL`: the component does not take that granularity.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_set_cmp_granularity(int granularity, int cidx);

/**
 * `PAPI_set_cmp_granularity` for the CPU component.
 *
 * # Arguments
 * - `granularity`: one `PAPI_GRN_` value: the thread, the process, its group, one CPU or every CPU.
 *
 * # Errors
 * - `PAPI_EINVAL`: the component does not take that granularity.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_set_granularity(int granularity);

/**
 * Gives the times, count and rate of `PAPI_FP_OPS`, `PAPI_SP_OPS` or `PAPI_DP_OPS` since the previous call.
 *
 * The first call starts the counters, and gives zeroes.
 *
 * # Arguments
 * - `event`: the preset to count.
 * - `rtime`: gets the real seconds.
 * - `ptime`: gets the thread's CPU seconds.
 * - `flpops`: gets the count.
 * - `mflops`: gets the count in millions for each CPU second.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: this machine cannot count the event.
 * - `PAPI_EINVAL`: the thread has called `PAPI_start_counters`, or the event is not one that the call takes.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * float real, cpu, mflops;
 * long long count;
 * if (PAPI_flops_rate(PAPI_DP_OPS, &real, &cpu, &count, &mflops) == PAPI_OK) {
 *     work();
 *     PAPI_flops_rate(PAPI_DP_OPS, &real, &cpu, &count, &mflops);
 *     printf("%.0f MFLOPS\n", mflops);
 *     PAPI_rate_stop();
 * }
 * ```
 */
int PAPI_flops_rate(int event,
                    float *rtime,
                    float *ptime,
                    long long *flpops,
                    float *mflops);

/**
 * Like `PAPI_flops_rate`, for `PAPI_FP_INS`, `PAPI_VEC_SP` or `PAPI_VEC_DP`.
 *
 * # Arguments
 * - `flpins`: gets the count.
 * - `mflips`: gets the count in millions for each CPU second.
 */
int PAPI_flips_rate(int event, float *rtime, float *ptime, long long *flpins, float *mflips);

/**
 * Gives the times, instructions and instructions per cycle since the previous call. Programs built for PAPI 5 get
 * the times and instructions since the first call.
 *
 * The first call starts the counters, and gives zeroes.
 *
 * # Arguments
 * - `rtime`: gets the real seconds.
 * - `ptime`: gets the thread's CPU seconds.
 * - `ins`: gets the instructions.
 * - `ipc`: gets the instructions for each cycle.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: this machine cannot count the event.
 * - `PAPI_EINVAL`: the thread has called `PAPI_start_counters`.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_ipc(float *rtime,
             float *ptime,
             long long *ins,
             float *ipc);

/**
 * Like `PAPI_ipc`, for any event (0 is `PAPI_TOT_INS`), with reference and core cycles. `*ref` is 0 on a CPU that
 * cannot count `PAPI_REF_CYC`.
 *
 * # Arguments
 * - `event`: the code of the event.
 * - `ref`: gets the reference cycles.
 * - `core`: gets the core's cycles.
 * - `evt`: gets the event's count.
 * - `epc`: gets the events for each core cycle.
 */
int PAPI_epc(int event,
             float *rtime,
             float *ptime,
             long long *ref,
             long long *core,
             long long *evt,
             float *epc);

/**
 * Ends the calling thread's rate, and frees its counters.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: this thread has no rate running.
 */
int PAPI_rate_stop(void);

/**
 * Zeroes the set's counts and starts counting on the calling thread.
 *
 * `PAPI_read` gives the counts so far, and `PAPI_stop` ends the run.
 *
 * # Errors
 * - `PAPI_EISRUN`: the set is running already.
 * - `PAPI_ENOCMP`: the set has no component yet.
 * - `PAPI_EINVAL`: the set has no events.
 * - `PAPI_ECNFLCT`: other sets or programs hold the counters that it needs.
 *
 * # Example
 * ```c
 * int set = PAPI_NULL;
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "perf::TASK-CLOCK");
 * long long nanoseconds;
 * PAPI_start(set);
 * work();
 * PAPI_stop(set, &nanoseconds);
 * assert(nanoseconds > 0);
 * ```
 */
int PAPI_start(int EventSet);

/**
 * Stops counting, and copies the counts to `values` unless it is NULL.
 *
 * # Errors
 * - `PAPI_ENOTRUN`: the set is not running.
 * - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
 */
int PAPI_stop(int EventSet, long long *values);

/**
 * Copies the counts to `values`, and keeps counting.
 *
 * A stopped set gives the counts at its stop. The call is safe in a signal handler.
 *
 * # Errors
 * - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
 * - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * int set = PAPI_NULL;
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "perf::TASK-CLOCK");
 * long long before, after;
 * PAPI_start(set);
 * PAPI_read(set, &before);
 * work();
 * PAPI_read(set, &after);
 * assert(after > before);
 * ```
 */
int PAPI_read(int EventSet, long long *values);

/**
 * Like `PAPI_read`, and also gives the time of the read, as `PAPI_get_real_cyc` does.
 *
 * # Arguments
 * - `cyc`: gets the time.
 */
int PAPI_read_ts(int EventSet, long long *values, long long *cyc);

/**
 * Adds the counts to `values` and zeroes them, losing none in between.
 *
 * # Errors
 * - `PAPI_ECLOST`: the counts of this run were lost, or belong to the parent process.
 * - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_accum(int EventSet, long long *values);

/**
 * Zeroes the counts.
 *
 * # Errors
 * - `PAPI_ENOSUPP`: an overflow handler made the call, and the set's component takes locks.
 */
int PAPI_reset(int EventSet);

/**
 * Makes the counts carry on from `values`, or sets what a component lets be set.
 *
 * # Arguments
 * - `values`: a number for each event, in the order of their adding.
 *
 * # Errors
 * - `PAPI_ENOSUPP`: the set holds a reading, such as a temperature, that cannot be written.
 * - `PAPI_EPERM`: this user may not change the setting.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_write(int EventSet, long long *values);

/**
 * Gives `PAPI_STOPPED` or `PAPI_RUNNING`, with the bits of the set's other modes.
 *
 * # Arguments
 * - `status`: gets the bits. The others are `PAPI_OVERFLOWING`, `PAPI_PROFILING`, `PAPI_MULTIPLEXING`, `PAPI_ATTACHED`
 *   and `PAPI_CPU_ATTACHED`.
 *
 * # Errors
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_state(int EventSet,
               int *status);

/**
 * The next device type among those in the modifier. At the end it gives `PAPI_EINVAL`, and starts over.
 *
 * # Arguments
 * - `enum_modifier`: `PAPI_DEV_TYPE_ENUM__FIRST`, or other `PAPI_DEV_TYPE_ENUM__` bits.
 * - `handle`: gets the type's handle.
 *
 * # Errors
 * - `PAPI_EINVAL`: there are no more types.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 *
 * # Example
 * ```c
 * void *type;
 * const char *name;
 * while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &type) == PAPI_OK) {
 *     PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__CHAR_NAME, &name);
 *     puts(name);
 * }
 * ```
 */
int PAPI_enum_dev_type(int enum_modifier,
                       void **handle);

/**
 * Stores an attribute of a device type: an `int` or a `const char *`, as its name says.
 *
 * # Arguments
 * - `handle`: a device type, from `PAPI_enum_dev_type`.
 * - `attr`: a `PAPI_DEV_TYPE_ATTR__` value.
 * - `value`: the address of a variable of the type that the attribute's name gives.
 *
 * # Errors
 * - `PAPI_EINVAL`: the handle is not that of a device type.
 * - `PAPI_ENOSUPP`: there is no such attribute.
 */
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attr, void *value);

/**
 * Stores an attribute of a device. `id` is a CPU or a node for the NUMA attributes.
 *
 * # Arguments
 * - `handle`: a device type, from `PAPI_enum_dev_type`.
 * - `id`: the device's number among those of its type.
 * - `attr`: a `PAPI_DEV_ATTR__` value.
 * - `value`: the address of a variable of the type that the attribute's name gives.
 *
 * # Errors
 * - `PAPI_EINVAL`: there is no such type, device, CPU or node.
 * - `PAPI_ENOSUPP`: the device has no such attribute.
 */
int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attr, void *value);

/**
 * Gives the code of an event's name, in any letter case. It works before the library is initialised.
 *
 * # Arguments
 * - `name`: a preset, a native event with any qualifiers, or a user-defined event.
 * - `code`: gets the code. That of a native event holds only in this process.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: there is no such event.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * int code;
 * PAPI_event_name_to_code("papi_tot_ins", &code);
 * assert(code == PAPI_TOT_INS);
 * ```
 */
int PAPI_event_name_to_code(const char *name,
                            int *code);

/**
 * Copies an event's name into `out`, which has `PAPI_MAX_STR_LEN` bytes. A longer name is cut.
 *
 * # Arguments
 * - `out`: gets the name.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: no event has that code.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_event_code_to_name(int EventCode, char *out);

/**
 * Returns `PAPI_OK` if adding the event to a new set would work, and otherwise that error.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
 * - `PAPI_EPERM`: this user may not count it.
 * - `PAPI_ECMP_DISABLED`: its component is disabled.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_query_event(int EventCode);

/**
 * Like `PAPI_query_event`, by name.
 */
int PAPI_query_named_event(const char *EventName);

/**
 * Returns the index of the component that counts an event.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: no event has that code.
 */
int PAPI_get_event_component(int EventCode);

/**
 * Replaces `*EventCode` by the first or next event of its kind: preset, native or user-defined. Native events are
 * not opened: a query tells whether one can be added. Returns `PAPI_ENOEVNT` after the last.
 *
 * # Arguments
 * - `EventCode`: the address of an event's code. To begin, use `PAPI_PRESET_MASK`, `PAPI_NATIVE_MASK` or
 *   `PAPI_UE_MASK`.
 * - `modifier`: `PAPI_ENUM_FIRST`, `PAPI_ENUM_EVENTS` for the next, `PAPI_PRESET_ENUM_AVAIL` for the next preset that
 *   can be counted, another `PAPI_PRESET_ENUM_` value for one of that topic, or `PAPI_NTV_ENUM_UMASKS` for a native
 *   event's next unit mask.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: there are no more.
 * - `PAPI_EINVAL`: the modifier does not suit that kind of event.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 *
 * # Example
 * ```c
 * int code = PAPI_NATIVE_MASK, step = PAPI_ENUM_FIRST;
 * char name[PAPI_MAX_STR_LEN];
 * for (; PAPI_enum_event(&code, step) == PAPI_OK; step = PAPI_ENUM_EVENTS) {
 *     PAPI_event_code_to_name(code, name);
 *     puts(name);
 * }
 * ```
 */
int PAPI_enum_event(int *EventCode,
                    int modifier);

/**
 * Like `PAPI_enum_event`, for one component.
 */
int PAPI_enum_cmp_event(int *EventCode, int modifier, int cidx);

/**
 * Describes an event. A preset's `count` is 0 if it cannot be counted here.
 *
 * # Arguments
 * - `info`: gets the description. Its `note` has any caveat about the count.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: no event has that code.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * PAPI_event_info_t info;
 * PAPI_get_event_info(PAPI_TOT_CYC, &info);
 * printf("%s: %s\n", info.symbol, info.long_descr);
 * ```
 */
int PAPI_get_event_info(int EventCode, PAPI_event_info_t *info);

/**
 * The processor, its topology and its caches, or NULL on failure.
 *
 * # Example
 * ```c
 * const PAPI_hw_info_t *machine = PAPI_get_hardware_info();
 * printf("%d CPUs: %s\n", machine->totalcpus, machine->model_string);
 * ```
 */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);

/**
 * The program's path and addresses, or NULL on failure.
 */
const PAPI_exe_info_t *PAPI_get_executable_info(void);

/**
 * The libraries that are loaded now, or NULL on failure. Earlier results stay valid.
 */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);

/**
 * The process's use of memory in KiB, and the page size in bytes.
 *
 * # Arguments
 * - `dest`: gets the figures.
 *
 * # Errors
 * - `PAPI_ESYS`: /proc cannot be read.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_get_dmem_info(PAPI_dmem_info_t *dest);

/**
 * Sets an option. A set must be stopped, and need not have a component yet.
 *
 * # Arguments
 * - `option`: for a set, `PAPI_DOMAIN`, `PAPI_GRANUL`, `PAPI_INHERIT`, `PAPI_MULTIPLEX`, `PAPI_ATTACH`, `PAPI_DETACH`
 *   or `PAPI_CPU_ATTACH`. For the library, `PAPI_DEBUG`, `PAPI_DEFDOM`, `PAPI_DEFGRN`, `PAPI_USER_EVENTS_FILE`,
 *   `PAPI_DEF_MPX_NS`, `PAPI_DEF_ITIMER` or `PAPI_DEF_ITIMER_NS`.
 * - `ptr`: the member of the union that belongs to the option. For an option of a set, fill in its `eventset`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the option or its value is not valid.
 * - `PAPI_ENOEVST`: no event set has that handle.
 * - `PAPI_EISRUN`: the set is running.
 * - `PAPI_ECMP`: the set's component cannot count in that way.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 *
 * # Example
 * ```c
 * int set = PAPI_NULL;
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "perf::TASK-CLOCK");
 * PAPI_option_t option = {.inherit = {set, PAPI_INHERIT_ALL}};
 * assert(PAPI_set_opt(PAPI_INHERIT, &option) == PAPI_OK);
 * ```
 */
int PAPI_set_opt(int option,
                 PAPI_option_t *ptr);

/**
 * Gets an option: as the return value if it is one number, and otherwise in `ptr`.
 *
 * Returns 1 or 0 for the options that are on or off: `PAPI_MULTIPLEX`, `PAPI_ATTACH`, `PAPI_DETACH` and
 * `PAPI_CPU_ATTACH`.
 *
 * # Arguments
 * - `option`: one that `PAPI_set_opt` or `PAPI_get_cmp_opt` takes, except `PAPI_USER_EVENTS_FILE`. Or
 *   `PAPI_LIB_VERSION`, `PAPI_CLOCKRATE`, `PAPI_MAX_CPUS`, `PAPI_HWINFO`, `PAPI_EXEINFO` or `PAPI_PRELOAD`.
 * - `ptr`: the member of the union that belongs to the option. For an option of a set, fill in its `eventset`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the option is not valid.
 * - `PAPI_ENOEVST`: no event set has that handle.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_get_opt(int option,
                 PAPI_option_t *ptr);

/**
 * Gets `PAPI_MAX_HWCTRS`, `PAPI_MAX_MPX_CTRS`, `PAPI_DEFDOM`, `PAPI_DEFGRN`, `PAPI_SHLIBINFO` or
 * `PAPI_COMPONENTINFO` for one component.
 *
 * Returns the value of the first four.
 *
 * # Arguments
 * - `option`: one of those.
 * - `ptr`: gets the address of the description, for the last two. Otherwise it may be NULL.
 *
 * # Errors
 * - `PAPI_EINVAL`: the option is another.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_get_cmp_opt(int option, PAPI_option_t *ptr, int cidx);

/**
 * Begins a region on this thread. It counts the events in `PAPI_EVENTS`, and is reported when the process exits.
 *
 * It needs no `PAPI_library_init`. `PAPI_hl_region_end` ends the region, and `papi report` reads the reports.
 *
 * # Arguments
 * - `region`: its name. Regions may nest and repeat.
 *
 * # Errors
 * - `PAPI_ENOMEM`: there is no memory for another region.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * PAPI_hl_region_begin("solve");
 * work();
 * assert(PAPI_hl_region_end("solve") == PAPI_OK);
 * ```
 */
int PAPI_hl_region_begin(const char *region);

/**
 * Records the counts so far of an open region.
 *
 * # Arguments
 * - `region`: its name.
 *
 * # Errors
 * - `PAPI_EINVAL`: this thread has no open region of that name.
 * - `PAPI_EMISC`: this thread has not begun any region.
 */
int PAPI_hl_read(const char *region);

/**
 * Ends this thread's innermost open region of that name.
 *
 * # Arguments
 * - `region`: its name.
 *
 * # Errors
 * - `PAPI_EINVAL`: this thread has no open region of that name.
 * - `PAPI_EMISC`: this thread has not begun any region.
 */
int PAPI_hl_region_end(const char *region);

/**
 * Frees the counters that this thread's regions use, until the next one begins. Call it outside regions.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: this thread is not counting for regions.
 */
int PAPI_hl_stop(void);

/**
 * Has `handler` called, on the thread that starts the set, each time the event has counted `threshold` more.
 * A threshold of 0 switches that off.
 *
 * # Arguments
 * - `threshold`: the count between two samples.
 * - `flags`: 0, or `PAPI_OVERFLOW_FORCE_SW` to look at the count by a timer.
 * - `handler`: runs in a signal handler, with the set, the interrupted address, a bit for each event that overflowed,
 *   and the signal's context.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: the event is not in the set.
 * - `PAPI_EINVAL`: the threshold is negative, or the handler is NULL.
 * - `PAPI_EISRUN`: the set is running.
 * - `PAPI_ECOUNT`: the event is not among the set's first 64.
 *
 * # Example
 * ```c
 * static volatile int calls;
 * static void handler(int set, void *address, long long vector, void *context) { calls++; }
 *
 * int main(void)
 * {
 *     int set = PAPI_NULL, event;
 *     PAPI_library_init(PAPI_VER_CURRENT);
 *     PAPI_create_eventset(&set);
 *     PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
 *     PAPI_add_event(set, event);
 *     assert(PAPI_overflow(set, event, 1000000, 0, handler) == PAPI_OK);
 *     PAPI_start(set);
 *     while (calls < 3)
 *         work();
 *     return PAPI_stop(set, NULL);
 * }
 * ```
 */
int PAPI_overflow(int EventSet,
                  int EventCode,
                  int threshold,
                  int flags,
                  PAPI_overflow_handler_t handler);

/**
 * Gives the positions in the set of the events in a handler's overflow vector. `*number` is the array's length on
 * entry, and the number of positions on return.
 *
 * # Arguments
 * - `Eventset`, `overflow_vector`: as the handler of `PAPI_overflow` got them.
 * - `array`: gets the positions.
 * - `number`: the address of the length.
 *
 * # Errors
 * - `PAPI_EINVAL`: the vector is 0, or the set is empty.
 * - `PAPI_ENOEVST`: no event set has that handle.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_get_overflow_event_index(int Eventset,
                                  long long overflow_vector,
                                  int *array,
                                  int *number);

/**
 * Like `PAPI_profil`, over several regions. One with offset 0 and scale 2 counts the samples outside the others.
 *
 * # Arguments
 * - `prof`: the regions, each with its buckets, their size, its offset and its scale.
 * - `profcnt`: how many there are.
 */
int PAPI_sprofil(PAPI_sprofil_t *prof,
                 int profcnt,
                 int EventSet,
                 int EventCode,
                 int threshold,
                 int flags);

/**
 * Each time the event has counted `threshold` more, adds one to the bucket of `buf` at index
 * (address - offset) * scale / 131072. A threshold of 0 switches that off.
 *
 * # Arguments
 * - `buf`: the buckets. They must last until profiling is switched off.
 * - `bufsiz`: their size in bytes.
 * - `offset`: the address that the first bucket stands for, such as `text_start` from `PAPI_get_executable_info`.
 * - `scale`: 131072 gives each address a bucket, and 65536 each two.
 * - `threshold`: the count between two samples.
 * - `flags`: `PAPI_PROFIL_BUCKET_16`, which is the default, `PAPI_PROFIL_BUCKET_32` or `PAPI_PROFIL_BUCKET_64`, or-ed
 *   with other `PAPI_PROFIL_` bits.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: the event is not in the set.
 * - `PAPI_EINVAL`: the threshold is negative, or the flags are not valid.
 * - `PAPI_EISRUN`: the set is running.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 *
 * # Example
 * ```c
 * const PAPI_address_map_t *map = &PAPI_get_executable_info()->address_info;
 * unsigned size = (char *)map->text_end - (char *)map->text_start;
 * unsigned short *buckets = calloc(size, 1);
 * int set = PAPI_NULL, event;
 * PAPI_create_eventset(&set);
 * PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
 * PAPI_add_event(set, event);
 * assert(PAPI_profil(buckets, size, map->text_start, 65536, set, event, 100000, 0) == PAPI_OK);
 * PAPI_start(set);
 * work();
 * PAPI_stop(set, NULL);
 * ```
 */
int PAPI_profil(void *buf,
                unsigned int bufsiz,
                void *offset,
                unsigned int scale,
                int EventSet,
                int EventCode,
                int threshold,
                int flags);

/**
 * Makes an empty event set. `*EventSet` must be `PAPI_NULL`, and gets the handle.
 *
 * # Arguments
 * - `EventSet`: the address of the handle.
 *
 * # Errors
 * - `PAPI_EINVAL`: the handle is not `PAPI_NULL`.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 *
 * # Example
 * ```c
 * int set = PAPI_NULL;
 * PAPI_create_eventset(&set);
 * PAPI_add_named_event(set, "perf::TASK-CLOCK");
 * PAPI_cleanup_eventset(set);
 * PAPI_destroy_eventset(&set);
 * assert(set == PAPI_NULL);
 * ```
 */
int PAPI_create_eventset(int *EventSet);

/**
 * Destroys a stopped, empty event set, and sets the handle to `PAPI_NULL`.
 *
 * # Arguments
 * - `EventSet`: the address of the handle.
 *
 * # Errors
 * - `PAPI_EINVAL`: the set still has events: call `PAPI_cleanup_eventset`.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_destroy_eventset(int *EventSet);

/**
 * Returns a stopped set to how it was created: no events, component, options, overflow or profiling.
 *
 * # Errors
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_cleanup_eventset(int EventSet);

/**
 * Binds a set to a component. Adding its first event does that too.
 *
 * # Errors
 * - `PAPI_EINVAL`: the set is bound to another component.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_assign_eventset_component(int EventSet, int cidx);

/**
 * Returns the index of a set's component.
 *
 * # Errors
 * - `PAPI_ENOCMP`: the set has no component yet.
 */
int PAPI_get_eventset_component(int EventSet);

/**
 * Adds an event to a stopped set. It succeeds only if the event can be counted beside the others.
 *
 * # Arguments
 * - `Event`: a preset, or a code from `PAPI_event_name_to_code`.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
 * - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
 * - `PAPI_EPERM`: this user may not count it.
 * - `PAPI_ECMP_DISABLED`: its component is disabled.
 * - `PAPI_EINVAL`: the set belongs to another component.
 * - `PAPI_EISRUN`: the set is running.
 *
 * # Example
 * ```c
 * int set = PAPI_NULL;
 * PAPI_create_eventset(&set);
 * if (PAPI_add_event(set, PAPI_TOT_INS) != PAPI_OK)
 *     PAPI_perror("PAPI_TOT_INS");
 * ```
 */
int PAPI_add_event(int EventSet, int Event);

/**
 * Like `PAPI_add_event`, by name.
 */
int PAPI_add_named_event(int EventSet, const char *EventName);

/**
 * Takes an event out of a stopped set.
 *
 * # Errors
 * - `PAPI_EINVAL`: the event is not in the set.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_remove_event(int EventSet, int EventCode);

/**
 * Like `PAPI_remove_event`, by name.
 *
 * # Errors
 * - `PAPI_EINVAL`: the event is not in the set.
 * - `PAPI_EISRUN`: the set is running.
 * - `PAPI_ENOEVNT`: there is no such event.
 */
int PAPI_remove_named_event(int EventSet, const char *EventName);

/**
 * Adds events until one fails. Returns `PAPI_OK`, the first event's error, or how many were added.
 *
 * # Arguments
 * - `Events`: the codes.
 * - `number`: how many there are.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
 * - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
 * - `PAPI_EPERM`: this user may not count it.
 * - `PAPI_ECMP_DISABLED`: its component is disabled.
 * - `PAPI_EINVAL`: the set belongs to another component.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_add_events(int EventSet, int *Events, int number);

/**
 * Removes events until one fails. Returns `PAPI_OK`, the first event's error, or how many were removed.
 *
 * # Arguments
 * - `Events`: the codes.
 * - `number`: how many there are.
 *
 * # Errors
 * - `PAPI_EINVAL`: the event is not in the set.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_remove_events(int EventSet,
                       int *Events,
                       int number);

/**
 * Returns the number of events in a set.
 */
int PAPI_num_events(int EventSet);

/**
 * Copies up to `*number` of a set's event codes, in order. `*number` gets how many were copied or, if it was 0,
 * how many the set has.
 *
 * # Arguments
 * - `Events`: gets the codes.
 * - `number`: the address of the array's length.
 *
 * # Errors
 * - `PAPI_EINVAL`: the length is negative.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_list_events(int EventSet,
                     int *Events,
                     int *number);

/**
 * Makes a stopped set count another thread or process, named by the kernel's id for it. 0 is the caller.
 *
 * # Arguments
 * - `tid`: a process's id, or a thread's as `gettid` gives it.
 *
 * # Errors
 * - `PAPI_EINVAL`: there is no such thread, or the set is attached already.
 * - `PAPI_EPERM`: this user may not watch it.
 * - `PAPI_ECMP`: the set's component cannot count another thread.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_attach(int EventSet,
                unsigned long tid);

/**
 * Makes an attached set count the thread that starts it again.
 *
 * # Errors
 * - `PAPI_EINVAL`: the set is not attached.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_detach(int EventSet);

/**
 * Nothing needs preparing for multiplexing, and programs call this before `PAPI_library_init` too.
 */
int PAPI_multiplex_init(void);

/**
 * Lets a set hold more events than there are counters. They take turns, and their values become estimates.
 *
 * `PAPIX_get_coverage` tells how much of the time each was counted.
 *
 * # Errors
 * - `PAPI_EINVAL`: the set is multiplexed already.
 * - `PAPI_EISRUN`: the set is running.
 */
int PAPI_set_multiplex(int EventSet);

/**
 * Returns 1 if the set is multiplexed, and otherwise 0.
 */
int PAPI_get_multiplex(int EventSet);

/**
 * Starts the library. Pass `PAPI_VER_CURRENT`; any release's from 5.2 to 7.3 works. Returns its argument.
 *
 * Call it before the other functions, as the examples in their pages assume. It may be called again.
 *
 * # Arguments
 * - `version`: the release that the program was compiled for.
 *
 * # Errors
 * - `PAPI_EINVAL`: the version is not that of such a release.
 *
 * # Example
 * ```c
 * if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) {
 *     PAPI_perror("PAPI_library_init");
 *     exit(1);
 * }
 * ```
 */
int PAPI_library_init(int version);

/**
 * Returns `PAPI_NOT_INITED`, or the `_INITED` bits of how the library was started.
 */
int PAPI_is_initialized(void);

/**
 * Stops and destroys every event set. The library can be started again afterwards.
 */
void PAPI_shutdown(void);

/**
 * Chooses what a failing call does: nothing more (`PAPI_QUIET`), write to stderr, or write to stderr and exit.
 *
 * # Arguments
 * - `level`: `PAPI_QUIET`, `PAPI_VERB_ECONT` or `PAPI_VERB_ESTOP`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the level is another.
 */
int PAPI_set_debug(int level);

/**
 * Returns the fixed text of an error code, or NULL for a number that is none. Do not change or free it.
 *
 * # Arguments
 * - `code`: what a call returned. `PAPIX_last_error` gives the cause.
 */
char *PAPI_strerror(int code);

/**
 * Writes `msg` and the calling thread's last error to stderr, and on a second line its cause and remedy.
 *
 * # Arguments
 * - `msg`: what to write first, or NULL.
 */
void PAPI_perror(const char *msg);

/**
 * Gives the library a function, such as `pthread_self`, that names the calling thread. Counting works without it.
 *
 * # Arguments
 * - `id_fn`: gives a number that no other living thread has.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_thread_init(unsigned long (*id_fn)(void));

/**
 * Returns what the function of `PAPI_thread_init` does, or `PAPI_EMISC` without one.
 */
unsigned long PAPI_thread_id(void);

/**
 * Adds the calling thread to the list of threads. Creating an event set does that too.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_register_thread(void);

/**
 * Takes the calling thread off the list, and destroys its event sets.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_unregister_thread(void);

/**
 * Copies up to `*number` ids of registered threads, and sets `*number` to how many it copied. With NULL for `tids`
 * it only counts them.
 *
 * # Arguments
 * - `tids`: gets the ids, as `PAPI_thread_id` gives them.
 * - `number`: the address of the array's length.
 *
 * # Errors
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_list_threads(unsigned long *tids,
                      int *number);

/**
 * Stores a pointer for the calling thread.
 *
 * # Arguments
 * - `tag`: `PAPI_USR1_TLS` or `PAPI_USR2_TLS`.
 * - `ptr`: any pointer. `PAPI_get_thr_specific` gives it back.
 *
 * # Errors
 * - `PAPI_EINVAL`: the tag is another.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_set_thr_specific(int tag, void *ptr);

/**
 * Gives the calling thread's pointer, or NULL. With `PAPI_TLS_ALL_THREADS` in the tag, `ptr` is a
 * `PAPI_all_thr_spec_t`, and gets every thread's.
 *
 * # Arguments
 * - `tag`: `PAPI_USR1_TLS` or `PAPI_USR2_TLS`.
 * - `ptr`: gets what `PAPI_set_thr_specific` stored.
 *
 * # Errors
 * - `PAPI_EINVAL`: the tag is another.
 * - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
 */
int PAPI_get_thr_specific(int tag, void **ptr);

/**
 * Takes `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`. They are not recursive.
 *
 * # Arguments
 * - `lock`: `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the lock is another.
 */
int PAPI_lock(int lock);

/**
 * Releases a lock.
 *
 * # Arguments
 * - `lock`: `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the lock is another.
 */
int PAPI_unlock(int lock);

/**
 * Elapsed time in cycles, from an arbitrary start.
 */
long long PAPI_get_real_cyc(void);

/**
 * Nanoseconds since 1970. It never decreases.
 */
long long PAPI_get_real_nsec(void);

/**
 * Microseconds since 1970. It never decreases.
 *
 * # Example
 * ```c
 * long long start = PAPI_get_real_usec();
 * work();
 * printf("%lld us\n", PAPI_get_real_usec() - start);
 * ```
 */
long long PAPI_get_real_usec(void);

/**
 * The calling thread's CPU time, in cycles at `cpu_max_mhz`.
 */
long long PAPI_get_virt_cyc(void);

/**
 * The calling thread's CPU time, in nanoseconds.
 */
long long PAPI_get_virt_nsec(void);

/**
 * The calling thread's CPU time, in microseconds.
 */
long long PAPI_get_virt_usec(void);

/* The calls that PAPI 6 removed. A program that has its own defines PAPIX_NO_LEGACY_API. */
#ifndef PAPIX_NO_LEGACY_API

/**
 * Returns how many hardware events can be counted at once: 0 without a PMU.
 */
int PAPI_num_counters(void);

/**
 * Starts counting these events from zero.
 *
 * # Arguments
 * - `events`: their codes.
 * - `array_len`: how many there are.
 *
 * # Errors
 * - `PAPI_EINVAL`: this thread has counters or a rate running.
 * - `PAPI_ENOEVNT`: there is no such event, or this machine cannot count it.
 * - `PAPI_ECNFLCT`: the set has the event already, or there is no counter for it beside the others.
 * - `PAPI_EPERM`: this user may not count it.
 *
 * # Example
 * ```c
 * int event;
 * long long nanoseconds;
 * PAPI_event_name_to_code("perf::TASK-CLOCK", &event);
 * PAPI_start_counters(&event, 1);
 * work();
 * assert(PAPI_stop_counters(&nanoseconds, 1) == PAPI_OK);
 * ```
 */
int PAPI_start_counters(int *events, int array_len);

/**
 * Copies the counts, zeroes them, and keeps counting.
 *
 * # Arguments
 * - `array_len`: the length of `values`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the array is too short, or this thread has not called `PAPI_start_counters`.
 */
int PAPI_read_counters(long long *values, int array_len);

/**
 * Adds the counts to `values`, zeroes them, and keeps counting.
 *
 * # Arguments
 * - `array_len`: the length of `values`.
 *
 * # Errors
 * - `PAPI_EINVAL`: the array is too short, or this thread has not called `PAPI_start_counters`.
 */
int PAPI_accum_counters(long long *values, int array_len);

/**
 * Copies the counts and stops. It also ends a rate, and then ignores its arguments.
 *
 * # Arguments
 * - `array_len`: the length of `values`.
 *
 * # Errors
 * - `PAPI_ENOTRUN`: this thread has no counters or rate running.
 * - `PAPI_EINVAL`: the array is too short.
 */
int PAPI_stop_counters(long long *values, int array_len);

/**
 * Gives real seconds, CPU seconds and `PAPI_FP_OPS` since the first call, and MFLOPS since the previous one.
 *
 * The first call starts the counters, and gives zeroes. `PAPI_stop_counters` ends the rate.
 *
 * # Arguments
 * - `rtime`: gets the real seconds.
 * - `ptime`: gets the thread's CPU seconds.
 * - `flpops`: gets the count.
 * - `mflops`: gets the rate.
 *
 * # Errors
 * - `PAPI_ENOEVNT`: this machine cannot count the event.
 * - `PAPI_EINVAL`: the thread has counters or another rate running.
 * - `PAPI_EINVAL`: an argument is a NULL pointer.
 */
int PAPI_flops(float *rtime,
               float *ptime,
               long long *flpops,
               float *mflops);

/**
 * Like `PAPI_flops`, for `PAPI_FP_INS`.
 *
 * # Arguments
 * - `flpins`: gets the count.
 * - `mflips`: gets the count in millions for each CPU second.
 */
int PAPI_flips(float *rtime, float *ptime, long long *flpins, float *mflips);

#endif

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
