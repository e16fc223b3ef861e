! The constants of PAPI, and interfaces that let the compiler check every call.
! The module has no code: a program that uses it links with -lpapi alone.
! Generated from src/abi, src/ffi and include/templates by `make headers`.

module papi
  use, intrinsic :: iso_c_binding, only: c_float, c_int, c_long_long
  implicit none
  private :: c_float, c_int, c_long_long

  ! The kind of counts, times and addresses.
  integer, parameter :: PAPIX_COUNT_KIND = c_long_long

  integer(c_int), parameter :: PAPI_VERSION = 117571584
  integer(c_int), parameter :: PAPI_VER_CURRENT = 117571584
  integer(c_int), parameter :: PAPI_DOM_HWSPEC = (-2147483647-1)
  integer(c_int), parameter :: PAPI_DETACH = 1
  integer(c_int), parameter :: PAPI_DEBUG = 2
  integer(c_int), parameter :: PAPI_MULTIPLEX = 3
  integer(c_int), parameter :: PAPI_DEFDOM = 4
  integer(c_int), parameter :: PAPI_DOMAIN = 5
  integer(c_int), parameter :: PAPI_DEFGRN = 6
  integer(c_int), parameter :: PAPI_GRANUL = 7
  integer(c_int), parameter :: PAPI_DEF_MPX_NS = 8
  integer(c_int), parameter :: PAPI_MAX_MPX_CTRS = 11
  integer(c_int), parameter :: PAPI_PROFIL = 12
  integer(c_int), parameter :: PAPI_PRELOAD = 13
  integer(c_int), parameter :: PAPI_CLOCKRATE = 14
  integer(c_int), parameter :: PAPI_MAX_HWCTRS = 15
  integer(c_int), parameter :: PAPI_HWINFO = 16
  integer(c_int), parameter :: PAPI_EXEINFO = 17
  integer(c_int), parameter :: PAPI_MAX_CPUS = 18
  integer(c_int), parameter :: PAPI_ATTACH = 19
  integer(c_int), parameter :: PAPI_SHLIBINFO = 20
  integer(c_int), parameter :: PAPI_LIB_VERSION = 21
  integer(c_int), parameter :: PAPI_COMPONENTINFO = 22
  integer(c_int), parameter :: PAPI_DATA_ADDRESS = 23
  integer(c_int), parameter :: PAPI_INSTR_ADDRESS = 24
  integer(c_int), parameter :: PAPI_DEF_ITIMER = 25
  integer(c_int), parameter :: PAPI_DEF_ITIMER_NS = 26
  integer(c_int), parameter :: PAPI_CPU_ATTACH = 27
  integer(c_int), parameter :: PAPI_INHERIT = 28
  integer(c_int), parameter :: PAPI_USER_EVENTS_FILE = 29
  integer(c_int), parameter :: PAPI_OK = 0
  integer(c_int), parameter :: PAPI_EINVAL = -1
  integer(c_int), parameter :: PAPI_ENOMEM = -2
  integer(c_int), parameter :: PAPI_ESYS = -3
  integer(c_int), parameter :: PAPI_ECMP = -4
  integer(c_int), parameter :: PAPI_ESBSTR = -4
  integer(c_int), parameter :: PAPI_ECLOST = -5
  integer(c_int), parameter :: PAPI_EBUG = -6
  integer(c_int), parameter :: PAPI_ENOEVNT = -7
  integer(c_int), parameter :: PAPI_ECNFLCT = -8
  integer(c_int), parameter :: PAPI_ENOTRUN = -9
  integer(c_int), parameter :: PAPI_EISRUN = -10
  integer(c_int), parameter :: PAPI_ENOEVST = -11
  integer(c_int), parameter :: PAPI_ENOTPRESET = -12
  integer(c_int), parameter :: PAPI_ENOCNTR = -13
  integer(c_int), parameter :: PAPI_EMISC = -14
  integer(c_int), parameter :: PAPI_EPERM = -15
  integer(c_int), parameter :: PAPI_ENOINIT = -16
  integer(c_int), parameter :: PAPI_ENOCMP = -17
  integer(c_int), parameter :: PAPI_ENOSUPP = -18
  integer(c_int), parameter :: PAPI_ENOIMPL = -19
  integer(c_int), parameter :: PAPI_EBUF = -20
  integer(c_int), parameter :: PAPI_EINVAL_DOM = -21
  integer(c_int), parameter :: PAPI_EATTR = -22
  integer(c_int), parameter :: PAPI_ECOUNT = -23
  integer(c_int), parameter :: PAPI_ECOMBO = -24
  integer(c_int), parameter :: PAPI_ECMP_DISABLED = -25
  integer(c_int), parameter :: PAPI_EDELAY_INIT = -26
  integer(c_int), parameter :: PAPI_EMULPASS = -27
  integer(c_int), parameter :: PAPI_PARTIAL = -28
  integer(c_int), parameter :: PAPI_NUM_ERRORS = 29
  integer(c_int), parameter :: PAPI_NULL = -1
  integer(c_int), parameter :: PAPI_NOT_INITED = 0
  integer(c_int), parameter :: PAPI_LOW_LEVEL_INITED = 1
  integer(c_int), parameter :: PAPI_HIGH_LEVEL_INITED = 2
  integer(c_int), parameter :: PAPI_THREAD_LEVEL_INITED = 4
  integer(c_int), parameter :: PAPI_DOM_MIN = 1
  integer(c_int), parameter :: PAPI_DOM_USER = 1
  integer(c_int), parameter :: PAPI_DOM_KERNEL = 2
  integer(c_int), parameter :: PAPI_DOM_OTHER = 4
  integer(c_int), parameter :: PAPI_DOM_SUPERVISOR = 8
  integer(c_int), parameter :: PAPI_DOM_ALL = 15
  integer(c_int), parameter :: PAPI_DOM_MAX = 15
  integer(c_int), parameter :: PAPI_GRN_MIN = 1
  integer(c_int), parameter :: PAPI_GRN_THR = 1
  integer(c_int), parameter :: PAPI_GRN_PROC = 2
  integer(c_int), parameter :: PAPI_GRN_PROCG = 4
  integer(c_int), parameter :: PAPI_GRN_SYS = 8
  integer(c_int), parameter :: PAPI_GRN_MAX = 16
  integer(c_int), parameter :: PAPI_GRN_SYS_CPU = 16
  integer(c_int), parameter :: PAPI_STOPPED = 1
  integer(c_int), parameter :: PAPI_RUNNING = 2
  integer(c_int), parameter :: PAPI_PAUSED = 4
  integer(c_int), parameter :: PAPI_NOT_INIT = 8
  integer(c_int), parameter :: PAPI_OVERFLOWING = 16
  integer(c_int), parameter :: PAPI_PROFILING = 32
  integer(c_int), parameter :: PAPI_MULTIPLEXING = 64
  integer(c_int), parameter :: PAPI_ATTACHED = 128
  integer(c_int), parameter :: PAPI_CPU_ATTACHED = 256
  integer(c_int), parameter :: PAPI_QUIET = 0
  integer(c_int), parameter :: PAPI_VERB_ECONT = 1
  integer(c_int), parameter :: PAPI_VERB_ESTOP = 2
  integer(c_int), parameter :: PAPI_TLS_USR1 = 0
  integer(c_int), parameter :: PAPI_USR1_TLS = 0
  integer(c_int), parameter :: PAPI_TLS_USR2 = 1
  integer(c_int), parameter :: PAPI_USR2_TLS = 1
  integer(c_int), parameter :: PAPI_TLS_HIGH_LEVEL = 2
  integer(c_int), parameter :: PAPI_NUM_TLS = 3
  integer(c_int), parameter :: PAPI_TLS_NUM = 3
  integer(c_int), parameter :: PAPI_TLS_ALL_THREADS = 16
  integer(c_int), parameter :: PAPI_HIGH_LEVEL_TLS = 2
  integer(c_int), parameter :: PAPI_LOCK_USR1 = 0
  integer(c_int), parameter :: PAPI_USR1_LOCK = 0
  integer(c_int), parameter :: PAPI_LOCK_USR2 = 1
  integer(c_int), parameter :: PAPI_USR2_LOCK = 1
  integer(c_int), parameter :: PAPI_LOCK_NUM = 2
  integer(c_int), parameter :: PAPI_NUM_LOCK = 2
  integer(c_int), parameter :: PAPI_PROFIL_POSIX = 0
  integer(c_int), parameter :: PAPI_PROFIL_RANDOM = 1
  integer(c_int), parameter :: PAPI_PROFIL_WEIGHTED = 2
  integer(c_int), parameter :: PAPI_PROFIL_COMPRESS = 4
  integer(c_int), parameter :: PAPI_PROFIL_BUCKET_16 = 8
  integer(c_int), parameter :: PAPI_PROFIL_BUCKET_32 = 16
  integer(c_int), parameter :: PAPI_PROFIL_BUCKET_64 = 32
  integer(c_int), parameter :: PAPI_PROFIL_BUCKETS = 56
  integer(c_int), parameter :: PAPI_PROFIL_FORCE_SW = 64
  integer(c_int), parameter :: PAPI_PROFIL_DATA_EAR = 128
  integer(c_int), parameter :: PAPI_PROFIL_INST_EAR = 256
  integer(c_int), parameter :: PAPI_OVERFLOW_FORCE_SW = 64
  integer(c_int), parameter :: PAPI_OVERFLOW_HARDWARE = 128
  integer(c_int), parameter :: PAPI_MULTIPLEX_DEFAULT = 0
  integer(c_int), parameter :: PAPI_MULTIPLEX_FORCE_SW = 1
  integer(c_int), parameter :: PAPI_INHERIT_NONE = 0
  integer(c_int), parameter :: PAPI_INHERIT_ALL = 1
  integer(c_int), parameter :: PAPI_MAX_MEM_HIERARCHY_LEVELS = 4
  integer(c_int), parameter :: PAPI_MH_MAX_LEVELS = 6
  integer(c_int), parameter :: PAPI_MAX_COMP_QUALS = 8
  integer(c_int), parameter :: PAPI_MAX_INFO_TERMS = 12
  integer(c_int), parameter :: PAPI_INIT_SLOTS = 64
  integer(c_int), parameter :: PAPI_MIN_STR_LEN = 64
  integer(c_int), parameter :: PAPI_PMU_MAX = 80
  integer(c_int), parameter :: PAPI_MAX_STR_LEN = 128
  integer(c_int), parameter :: PAPI_2MAX_STR_LEN = 256
  integer(c_int), parameter :: PAPI_HUGE_STR_LEN = 1024
  integer(c_int), parameter :: PAPI_DERIVED = 1
  integer(c_int), parameter :: PAPI_PRESET_BIT_MSC = 16
  integer(c_int), parameter :: PAPI_PRESET_BIT_INS = 32
  integer(c_int), parameter :: PAPI_PRESET_BIT_IDL = 64
  integer(c_int), parameter :: PAPI_PRESET_BIT_BR = 128
  integer(c_int), parameter :: PAPI_PRESET_BIT_CND = 256
  integer(c_int), parameter :: PAPI_PRESET_BIT_MEM = 512
  integer(c_int), parameter :: PAPI_PRESET_BIT_CACH = 1024
  integer(c_int), parameter :: PAPI_PRESET_BIT_L1 = 2048
  integer(c_int), parameter :: PAPI_PRESET_BIT_L2 = 4096
  integer(c_int), parameter :: PAPI_PRESET_BIT_L3 = 8192
  integer(c_int), parameter :: PAPI_PRESET_BIT_TLB = 16384
  integer(c_int), parameter :: PAPI_PRESET_BIT_FP = 32768
  integer(c_int), parameter :: PAPI_NTV_GROUP_SHIFT = 16
  integer(c_int), parameter :: PAPI_NTV_GROUP_AND_MASK = 16711680
  integer(c_int), parameter :: PAPI_VENDOR_UNKNOWN = 0
  integer(c_int), parameter :: PAPI_VENDOR_INTEL = 1
  integer(c_int), parameter :: PAPI_VENDOR_AMD = 2
  integer(c_int), parameter :: PAPI_VENDOR_IBM = 3
  integer(c_int), parameter :: PAPI_VENDOR_CRAY = 4
  integer(c_int), parameter :: PAPI_VENDOR_SUN = 5
  integer(c_int), parameter :: PAPI_VENDOR_FREESCALE = 6
  integer(c_int), parameter :: PAPI_VENDOR_ARM = 7
  integer(c_int), parameter :: PAPI_VENDOR_MIPS = 8
  integer(c_int), parameter :: PAPI_VENDOR_ARM_ARM = 65
  integer(c_int), parameter :: PAPI_VENDOR_ARM_BROADCOM = 66
  integer(c_int), parameter :: PAPI_VENDOR_ARM_CAVIUM = 67
  integer(c_int), parameter :: PAPI_VENDOR_ARM_FUJITSU = 70
  integer(c_int), parameter :: PAPI_VENDOR_ARM_HISILICON = 72
  integer(c_int), parameter :: PAPI_VENDOR_ARM_APM = 80
  integer(c_int), parameter :: PAPI_VENDOR_ARM_QUALCOMM = 81
  integer(c_int), parameter :: PAPI_MH_TYPE_EMPTY = 0
  integer(c_int), parameter :: PAPI_MH_TYPE_UNKNOWN = 0
  integer(c_int), parameter :: PAPI_MH_TYPE_WT = 0
  integer(c_int), parameter :: PAPI_MH_TYPE_INST = 1
  integer(c_int), parameter :: PAPI_MH_TYPE_DATA = 2
  integer(c_int), parameter :: PAPI_MH_TYPE_UNIFIED = 3
  integer(c_int), parameter :: PAPI_MH_TYPE_VECTOR = 4
  integer(c_int), parameter :: PAPI_MH_TYPE_TRACE = 8
  integer(c_int), parameter :: PAPI_MH_TYPE_WB = 16
  integer(c_int), parameter :: PAPI_MH_TYPE_LRU = 256
  integer(c_int), parameter :: PAPI_MH_TYPE_PSEUDO_LRU = 512
  integer(c_int), parameter :: PAPI_MH_TYPE_FIFO = 1024
  integer(c_int), parameter :: PAPI_MH_TYPE_TLB = 4096
  integer(c_int), parameter :: PAPI_MH_TYPE_PREF = 8192
  integer(c_int), parameter :: PAPI_MH_TYPE_RD_ALLOC = 65536
  integer(c_int), parameter :: PAPI_MH_TYPE_WR_ALLOC = 131072
  integer(c_int), parameter :: PAPI_MH_TYPE_RW_ALLOC = 262144
  integer(c_int), parameter :: PAPI_ENUM_ALL = 0
  integer(c_int), parameter :: PAPIF_DMEM_VMPEAK = 1
  integer(c_int), parameter :: PAPIF_DMEM_VMSIZE = 2
  integer(c_int), parameter :: PAPIF_DMEM_RESIDENT = 3
  integer(c_int), parameter :: PAPIF_DMEM_HIGH_WATER = 4
  integer(c_int), parameter :: PAPIF_DMEM_SHARED = 5
  integer(c_int), parameter :: PAPIF_DMEM_TEXT = 6
  integer(c_int), parameter :: PAPIF_DMEM_LIBRARY = 7
  integer(c_int), parameter :: PAPIF_DMEM_HEAP = 8
  integer(c_int), parameter :: PAPIF_DMEM_LOCKED = 9
  integer(c_int), parameter :: PAPIF_DMEM_STACK = 10
  integer(c_int), parameter :: PAPIF_DMEM_PAGESIZE = 11
  integer(c_int), parameter :: PAPIF_DMEM_MAXVAL = 12
  integer(c_int), parameter :: PAPIF_DMEM_PTE = 12
  integer(c_int), parameter :: PAPI_ENUM_EVENTS = 0
  integer(c_int), parameter :: PAPI_ENUM_FIRST = 1
  integer(c_int), parameter :: PAPI_PRESET_ENUM_FIRST_COMP = 2
  integer(c_int), parameter :: PAPI_PRESET_ENUM_AVAIL = 3
  integer(c_int), parameter :: PAPI_PRESET_ENUM_MSC = 4
  integer(c_int), parameter :: PAPI_PRESET_ENUM_INS = 5
  integer(c_int), parameter :: PAPI_PRESET_ENUM_IDL = 6
  integer(c_int), parameter :: PAPI_PRESET_ENUM_BR = 7
  integer(c_int), parameter :: PAPI_PRESET_ENUM_CND = 8
  integer(c_int), parameter :: PAPI_PRESET_ENUM_MEM = 9
  integer(c_int), parameter :: PAPI_PRESET_ENUM_CACH = 10
  integer(c_int), parameter :: PAPI_PRESET_ENUM_L1 = 11
  integer(c_int), parameter :: PAPI_PRESET_ENUM_L2 = 12
  integer(c_int), parameter :: PAPI_PRESET_ENUM_L3 = 13
  integer(c_int), parameter :: PAPI_PRESET_ENUM_TLB = 14
  integer(c_int), parameter :: PAPI_PRESET_ENUM_FP = 15
  integer(c_int), parameter :: PAPI_PRESET_ENUM_CPU = 16
  integer(c_int), parameter :: PAPI_PRESET_ENUM_CPU_AVAIL = 17
  integer(c_int), parameter :: PAPI_NTV_ENUM_UMASKS = 18
  integer(c_int), parameter :: PAPI_NTV_ENUM_UMASK_COMBOS = 19
  integer(c_int), parameter :: PAPI_NTV_ENUM_IARR = 20
  integer(c_int), parameter :: PAPI_NTV_ENUM_DARR = 21
  integer(c_int), parameter :: PAPI_NTV_ENUM_OPCM = 22
  integer(c_int), parameter :: PAPI_NTV_ENUM_IEAR = 23
  integer(c_int), parameter :: PAPI_NTV_ENUM_DEAR = 24
  integer(c_int), parameter :: PAPI_NTV_ENUM_GROUPS = 25
  integer(c_int), parameter :: PAPI_LOCATION_CORE = 0
  integer(c_int), parameter :: PAPI_LOCATION_CPU = 1
  integer(c_int), parameter :: PAPI_LOCATION_PACKAGE = 2
  integer(c_int), parameter :: PAPI_LOCATION_UNCORE = 3
  integer(c_int), parameter :: PAPI_DATATYPE_INT64 = 0
  integer(c_int), parameter :: PAPI_DATATYPE_UINT64 = 1
  integer(c_int), parameter :: PAPI_DATATYPE_FP64 = 2
  integer(c_int), parameter :: PAPI_DATATYPE_BIT64 = 3
  integer(c_int), parameter :: PAPI_VALUETYPE_RUNNING_SUM = 0
  integer(c_int), parameter :: PAPI_VALUETYPE_ABSOLUTE = 1
  integer(c_int), parameter :: PAPI_TIMESCOPE_SINCE_START = 0
  integer(c_int), parameter :: PAPI_TIMESCOPE_SINCE_LAST = 1
  integer(c_int), parameter :: PAPI_TIMESCOPE_UNTIL_NEXT = 2
  integer(c_int), parameter :: PAPI_TIMESCOPE_POINT = 3
  integer(c_int), parameter :: PAPI_UPDATETYPE_ARBITRARY = 0
  integer(c_int), parameter :: PAPI_UPDATETYPE_PUSH = 1
  integer(c_int), parameter :: PAPI_UPDATETYPE_PULL = 2
  integer(c_int), parameter :: PAPI_UPDATETYPE_FIXEDFREQ = 3
  integer(c_int), parameter :: PAPI_DEV_TYPE_ENUM__FIRST = 0
  integer(c_int), parameter :: PAPI_DEV_TYPE_ENUM__CPU = 1
  integer(c_int), parameter :: PAPI_DEV_TYPE_ENUM__CUDA = 2
  integer(c_int), parameter :: PAPI_DEV_TYPE_ENUM__ROCM = 4
  integer(c_int), parameter :: PAPI_DEV_TYPE_ENUM__ALL = 7
  integer(c_int), parameter :: PAPI_DEV_TYPE_ID__CPU = 0
  integer(c_int), parameter :: PAPI_DEV_TYPE_ID__CUDA = 1
  integer(c_int), parameter :: PAPI_DEV_TYPE_ID__ROCM = 2
  integer(c_int), parameter :: PAPI_DEV_TYPE_ID__MAX_NUM = 3
  integer(c_int), parameter :: PAPI_DEV_TYPE_ATTR__INT_PAPI_ID = 0
  integer(c_int), parameter :: PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID = 1
  integer(c_int), parameter :: PAPI_DEV_TYPE_ATTR__CHAR_NAME = 2
  integer(c_int), parameter :: PAPI_DEV_TYPE_ATTR__INT_COUNT = 3
  integer(c_int), parameter :: PAPI_DEV_TYPE_ATTR__CHAR_STATUS = 4
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_CHAR_NAME = 0
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE = 1
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE = 2
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE = 3
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_SIZE = 4
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE = 5
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_SIZE = 6
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_SIZE = 7
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_SIZE = 8
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT = 9
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_COUNT = 10
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_COUNT = 11
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_COUNT = 12
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC = 13
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_ASSOC = 14
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_ASSOC = 15
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC = 16
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT = 17
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT = 18
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT = 19
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT = 20
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_FAMILY = 21
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_MODEL = 22
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_STEPPING = 23
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE = 24
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY = 25
  integer(c_int), parameter :: PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA = 26
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_ULONG_UID = 27
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME = 28
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE = 29
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_BLK = 30
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_SM = 31
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_X = 32
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Y = 33
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Z = 34
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_X = 35
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Y = 36
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Z = 37
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_THR_PER_BLK = 38
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT = 39
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_MULTI_KERNEL = 40
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_MAP_HOST_MEM = 41
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_MEMCPY_OVERLAP = 42
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_UNIFIED_ADDR = 43
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_MANAGED_MEM = 44
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR = 45
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR = 46
  integer(c_int), parameter :: PAPI_DEV_ATTR__CUDA_UINT_BLK_PER_SM = 47
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_ULONG_UID = 48
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME = 49
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE = 50
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WORKGROUP_SIZE = 51
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU = 52
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG = 53
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_X = 54
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Y = 55
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Z = 56
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_X = 57
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Y = 58
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Z = 59
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT = 60
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU = 61
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR = 62
  integer(c_int), parameter :: PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR = 63
  integer(c_int), parameter :: PAPI_PRESET_MASK = (-2147483647-1)
  integer(c_int), parameter :: PAPI_NATIVE_MASK = 1073741824
  integer(c_int), parameter :: PAPI_UE_MASK = -1073741824
  integer(c_int), parameter :: PAPI_PRESET_AND_MASK = 2147483647
  integer(c_int), parameter :: PAPI_UE_AND_MASK = 1073741823
  integer(c_int), parameter :: PAPI_NATIVE_AND_MASK = -1073741825
  integer(c_int), parameter :: PAPI_MAX_USER_EVENTS = 50
  integer(c_int), parameter :: PAPI_MAX_PRESET_EVENTS = 128
  integer(c_int), parameter :: USER_EVENT_OPERATION_LEN = 512
  integer(c_int), parameter :: PAPI_L1_DCM = (-2147483647-1)
  integer(c_int), parameter :: PAPI_L1_ICM = -2147483647
  integer(c_int), parameter :: PAPI_L2_DCM = -2147483646
  integer(c_int), parameter :: PAPI_L2_ICM = -2147483645
  integer(c_int), parameter :: PAPI_L3_DCM = -2147483644
  integer(c_int), parameter :: PAPI_L3_ICM = -2147483643
  integer(c_int), parameter :: PAPI_L1_TCM = -2147483642
  integer(c_int), parameter :: PAPI_L2_TCM = -2147483641
  integer(c_int), parameter :: PAPI_L3_TCM = -2147483640
  integer(c_int), parameter :: PAPI_CA_SNP = -2147483639
  integer(c_int), parameter :: PAPI_CA_SHR = -2147483638
  integer(c_int), parameter :: PAPI_CA_CLN = -2147483637
  integer(c_int), parameter :: PAPI_CA_INV = -2147483636
  integer(c_int), parameter :: PAPI_CA_ITV = -2147483635
  integer(c_int), parameter :: PAPI_L3_LDM = -2147483634
  integer(c_int), parameter :: PAPI_L3_STM = -2147483633
  integer(c_int), parameter :: PAPI_BRU_IDL = -2147483632
  integer(c_int), parameter :: PAPI_FXU_IDL = -2147483631
  integer(c_int), parameter :: PAPI_FPU_IDL = -2147483630
  integer(c_int), parameter :: PAPI_LSU_IDL = -2147483629
  integer(c_int), parameter :: PAPI_TLB_DM = -2147483628
  integer(c_int), parameter :: PAPI_TLB_IM = -2147483627
  integer(c_int), parameter :: PAPI_TLB_TL = -2147483626
  integer(c_int), parameter :: PAPI_L1_LDM = -2147483625
  integer(c_int), parameter :: PAPI_L1_STM = -2147483624
  integer(c_int), parameter :: PAPI_L2_LDM = -2147483623
  integer(c_int), parameter :: PAPI_L2_STM = -2147483622
  integer(c_int), parameter :: PAPI_BTAC_M = -2147483621
  integer(c_int), parameter :: PAPI_PRF_DM = -2147483620
  integer(c_int), parameter :: PAPI_L3_DCH = -2147483619
  integer(c_int), parameter :: PAPI_TLB_SD = -2147483618
  integer(c_int), parameter :: PAPI_CSR_FAL = -2147483617
  integer(c_int), parameter :: PAPI_CSR_SUC = -2147483616
  integer(c_int), parameter :: PAPI_CSR_TOT = -2147483615
  integer(c_int), parameter :: PAPI_MEM_SCY = -2147483614
  integer(c_int), parameter :: PAPI_MEM_RCY = -2147483613
  integer(c_int), parameter :: PAPI_MEM_WCY = -2147483612
  integer(c_int), parameter :: PAPI_STL_ICY = -2147483611
  integer(c_int), parameter :: PAPI_FUL_ICY = -2147483610
  integer(c_int), parameter :: PAPI_STL_CCY = -2147483609
  integer(c_int), parameter :: PAPI_FUL_CCY = -2147483608
  integer(c_int), parameter :: PAPI_HW_INT = -2147483607
  integer(c_int), parameter :: PAPI_BR_UCN = -2147483606
  integer(c_int), parameter :: PAPI_BR_CN = -2147483605
  integer(c_int), parameter :: PAPI_BR_TKN = -2147483604
  integer(c_int), parameter :: PAPI_BR_NTK = -2147483603
  integer(c_int), parameter :: PAPI_BR_MSP = -2147483602
  integer(c_int), parameter :: PAPI_BR_PRC = -2147483601
  integer(c_int), parameter :: PAPI_FMA_INS = -2147483600
  integer(c_int), parameter :: PAPI_TOT_IIS = -2147483599
  integer(c_int), parameter :: PAPI_TOT_INS = -2147483598
  integer(c_int), parameter :: PAPI_INT_INS = -2147483597
  integer(c_int), parameter :: PAPI_FP_INS = -2147483596
  integer(c_int), parameter :: PAPI_LD_INS = -2147483595
  integer(c_int), parameter :: PAPI_SR_INS = -2147483594
  integer(c_int), parameter :: PAPI_BR_INS = -2147483593
  integer(c_int), parameter :: PAPI_VEC_INS = -2147483592
  integer(c_int), parameter :: PAPI_RES_STL = -2147483591
  integer(c_int), parameter :: PAPI_FP_STAL = -2147483590
  integer(c_int), parameter :: PAPI_TOT_CYC = -2147483589
  integer(c_int), parameter :: PAPI_LST_INS = -2147483588
  integer(c_int), parameter :: PAPI_SYC_INS = -2147483587
  integer(c_int), parameter :: PAPI_L1_DCH = -2147483586
  integer(c_int), parameter :: PAPI_L2_DCH = -2147483585
  integer(c_int), parameter :: PAPI_L1_DCA = -2147483584
  integer(c_int), parameter :: PAPI_L2_DCA = -2147483583
  integer(c_int), parameter :: PAPI_L3_DCA = -2147483582
  integer(c_int), parameter :: PAPI_L1_DCR = -2147483581
  integer(c_int), parameter :: PAPI_L2_DCR = -2147483580
  integer(c_int), parameter :: PAPI_L3_DCR = -2147483579
  integer(c_int), parameter :: PAPI_L1_DCW = -2147483578
  integer(c_int), parameter :: PAPI_L2_DCW = -2147483577
  integer(c_int), parameter :: PAPI_L3_DCW = -2147483576
  integer(c_int), parameter :: PAPI_L1_ICH = -2147483575
  integer(c_int), parameter :: PAPI_L2_ICH = -2147483574
  integer(c_int), parameter :: PAPI_L3_ICH = -2147483573
  integer(c_int), parameter :: PAPI_L1_ICA = -2147483572
  integer(c_int), parameter :: PAPI_L2_ICA = -2147483571
  integer(c_int), parameter :: PAPI_L3_ICA = -2147483570
  integer(c_int), parameter :: PAPI_L1_ICR = -2147483569
  integer(c_int), parameter :: PAPI_L2_ICR = -2147483568
  integer(c_int), parameter :: PAPI_L3_ICR = -2147483567
  integer(c_int), parameter :: PAPI_L1_ICW = -2147483566
  integer(c_int), parameter :: PAPI_L2_ICW = -2147483565
  integer(c_int), parameter :: PAPI_L3_ICW = -2147483564
  integer(c_int), parameter :: PAPI_L1_TCH = -2147483563
  integer(c_int), parameter :: PAPI_L2_TCH = -2147483562
  integer(c_int), parameter :: PAPI_L3_TCH = -2147483561
  integer(c_int), parameter :: PAPI_L1_TCA = -2147483560
  integer(c_int), parameter :: PAPI_L2_TCA = -2147483559
  integer(c_int), parameter :: PAPI_L3_TCA = -2147483558
  integer(c_int), parameter :: PAPI_L1_TCR = -2147483557
  integer(c_int), parameter :: PAPI_L2_TCR = -2147483556
  integer(c_int), parameter :: PAPI_L3_TCR = -2147483555
  integer(c_int), parameter :: PAPI_L1_TCW = -2147483554
  integer(c_int), parameter :: PAPI_L2_TCW = -2147483553
  integer(c_int), parameter :: PAPI_L3_TCW = -2147483552
  integer(c_int), parameter :: PAPI_FML_INS = -2147483551
  integer(c_int), parameter :: PAPI_FAD_INS = -2147483550
  integer(c_int), parameter :: PAPI_FDV_INS = -2147483549
  integer(c_int), parameter :: PAPI_FSQ_INS = -2147483548
  integer(c_int), parameter :: PAPI_FNV_INS = -2147483547
  integer(c_int), parameter :: PAPI_FP_OPS = -2147483546
  integer(c_int), parameter :: PAPI_SP_OPS = -2147483545
  integer(c_int), parameter :: PAPI_DP_OPS = -2147483544
  integer(c_int), parameter :: PAPI_VEC_SP = -2147483543
  integer(c_int), parameter :: PAPI_VEC_DP = -2147483542
  integer(c_int), parameter :: PAPI_REF_CYC = -2147483541
  integer(c_int), parameter :: PAPI_HP_OPS = -2147483540
  integer(c_int), parameter :: PAPI_VEC_HP = -2147483539
  integer(c_int), parameter :: PAPI_END = -2147483538
  integer(c_int), parameter :: PAPI_CUDA_FP16_FMA = -2147483520
  integer(c_int), parameter :: PAPI_CUDA_BF16_FMA = -2147483519
  integer(c_int), parameter :: PAPI_CUDA_FP32_FMA = -2147483518
  integer(c_int), parameter :: PAPI_CUDA_FP64_FMA = -2147483517
  integer(c_int), parameter :: PAPI_CUDA_FP_FMA = -2147483516
  integer(c_int), parameter :: PAPI_CUDA_FP8_OPS = -2147483515
  integer(c_int), parameter :: PAPI_CUDA_FP16_OPS = -2147483514
  integer(c_int), parameter :: PAPI_CUDA_FP32_OPS = -2147483513
  integer(c_int), parameter :: PAPI_CUDA_FP64_OPS = -2147483512
  integer(c_int), parameter :: PAPI_CUDA_FP16_TC_OPS = -2147483511
  integer(c_int), parameter :: PAPI_CUDA_BF16_TC_OPS = -2147483510
  integer(c_int), parameter :: PAPI_CUDA_TF32_TC_OPS = -2147483509
  integer(c_int), parameter :: PAPI_CUDA_FP64_TC_OPS = -2147483508

  ! What many of the following share.
  !
  ! # Arguments
  ! - `check`: gets `PAPI_OK`, or a negative error code.
  ! - `event_set`: the handle of an event set, from `PAPIF_create_eventset`.
  ! - `event`: a preset, or a code from `PAPIF_event_name_to_code`.
  ! - `events`: the codes of events.
  ! - `number`: the length of the array.
  ! - `name`: an event's name, in any case. Trailing blanks are ignored.
  ! - `values`: has a place for each event, in the order of their adding.
  ! - `component`: the index of a component, from 0.
  ! - `real_time`: gets the real seconds.
  ! - `proc_time`: gets the thread's CPU seconds.
  ! - `count`: gets the count.
  ! - `rate`: gets the rate.
  ! - `cycles`, `time`: gets the time.
  ! - `lock`: `PAPI_USR1_LOCK` or `PAPI_USR2_LOCK`.
  ! - `domain`: `PAPI_DOM_USER`, `PAPI_DOM_KERNEL`, both or-ed together, or `PAPI_DOM_ALL` for all that this user
  !   may count.
  ! - `granularity`: one `PAPI_GRN_` value: the thread, the process, its group, one CPU or every CPU.
  !
  ! # Errors
  ! - `PAPI_ENOEVST`: `event_set` is not the handle of an event set.
  ! - `PAPI_ENOCMP`: `component` is not the index of a component.

  interface
    subroutine PAPIF_accum(event_set, values, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_accum_counters(values, number, check)
      import
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_add_event(event_set, event, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(in) :: event
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `check`: gets `PAPI_OK`, the first event's error, or how many events were done before one failed.
    subroutine PAPIF_add_events(event_set, events, number, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), dimension(*), intent(in) :: events
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_add_named_event(event_set, name, check)
      import
      integer(c_int), intent(in) :: event_set
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_assign_eventset_component(event_set, component, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(in) :: component
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_cleanup_eventset(event_set, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `event_set`: must be `PAPI_NULL`, and gets the handle.
    subroutine PAPIF_create_eventset(event_set, check)
      import
      integer(c_int), intent(inout) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_destroy_eventset(event_set, check)
      import
      integer(c_int), intent(inout) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `modifier`: `PAPI_DEV_TYPE_ENUM__FIRST`, or other `PAPI_DEV_TYPE_ENUM__` bits.
    ! - `handle`: gets the type's handle.
    subroutine PAPIF_enum_dev_type(modifier, handle, check)
      import
      integer(c_int), intent(in) :: modifier
      integer(c_int), intent(inout) :: handle
      integer(c_int), intent(out) :: check
    end subroutine

    ! Replaces `event` by the first or next event of its kind.
    !
    ! # Arguments
    ! - `modifier`: `PAPI_ENUM_FIRST`, `PAPI_ENUM_EVENTS`, or another that the C function takes.
    subroutine PAPIF_enum_event(event, modifier, check)
      import
      integer(c_int), intent(inout) :: event
      integer(c_int), intent(in) :: modifier
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `reference_cycles`: gets the reference cycles, or 0 if the CPU cannot count them.
    ! - `core_cycles`: gets the core's cycles.
    subroutine PAPIF_epc(event, real_time, proc_time, reference_cycles, core_cycles, count, &
        rate, check)
      import
      integer(c_int), intent(in) :: event
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: reference_cycles
      integer(c_long_long), intent(inout) :: core_cycles
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the name of an event's code.
    !
    ! # Arguments
    ! - `name`: gets the name, padded with blanks.
    subroutine PAPIF_event_code_to_name(event, name, check)
      import
      integer(c_int), intent(in) :: event
      character(len=*), intent(inout) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `event`: gets the code.
    subroutine PAPIF_event_name_to_code(name, event, check)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(inout) :: event
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_flips(real_time, proc_time, count, rate, check)
      import
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_flips_rate(event, real_time, proc_time, count, rate, check)
      import
      integer(c_int), intent(in) :: event
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_flops(real_time, proc_time, count, rate, check)
      import
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_flops_rate(event, real_time, proc_time, count, rate, check)
      import
      integer(c_int), intent(in) :: event
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the processor's highest clock rate.
    !
    ! # Arguments
    ! - `mhz`: gets it in MHz, or a negative error code.
    subroutine PAPIF_get_clockrate(mhz)
      import
      integer(c_int), intent(out) :: mhz
    end subroutine

    ! Gives an attribute of a device.
    !
    ! # Arguments
    ! - `handle`: a device type, from `PAPIF_enum_dev_type`.
    ! - `value`: gets an attribute that is a number.
    ! - `string`: gets one that is a text.
    ! - `attribute`: a `PAPI_DEV_ATTR__` value.
    ! - `id`: the device's number, or a CPU or a node for the NUMA attributes.
    subroutine PAPIF_get_dev_attr(handle, id, attribute, value, string, check)
      import
      integer(c_int), intent(in) :: handle
      integer(c_int), intent(in) :: id
      integer(c_int), intent(in) :: attribute
      integer(c_int), intent(inout) :: value
      character(len=*), intent(inout) :: string
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives an attribute of a device type.
    !
    ! # Arguments
    ! - `handle`: a device type, from `PAPIF_enum_dev_type`.
    ! - `value`: gets an attribute that is a number.
    ! - `string`: gets one that is a text.
    ! - `attribute`: a `PAPI_DEV_TYPE_ATTR__` value.
    subroutine PAPIF_get_dev_type_attr(handle, attribute, value, string, check)
      import
      integer(c_int), intent(in) :: handle
      integer(c_int), intent(in) :: attribute
      integer(c_int), intent(inout) :: value
      character(len=*), intent(inout) :: string
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `values`: gets the 12 members of `PAPI_dmem_info_t`. The `PAPIF_DMEM_` constants are their indices.
    subroutine PAPIF_get_dmem_info(values, check)
      import
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the default domain, or that of an event set.
    !
    ! # Arguments
    ! - `domain`: gets it.
    ! - `mode`: `PAPI_DEFDOM` for the default, or `PAPI_DOMAIN` for the set's.
    !
    ! # Errors
    ! - `PAPI_EINVAL`: the mode is another.
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_get_domain(event_set, domain, mode, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(inout) :: domain
      integer(c_int), intent(in) :: mode
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `symbol`: gets the name.
    ! - `long_descr`, `short_descr`: gets a description.
    ! - `count`: gets the number of native events in a preset, or 0 if it cannot be counted here.
    ! - `note`: gets any caveat about the count.
    ! - `flags`: not used.
    subroutine PAPIF_get_event_info(event, symbol, long_descr, short_descr, count, note, &
        flags, check)
      import
      integer(c_int), intent(in) :: event
      character(len=*), intent(inout) :: symbol
      character(len=*), intent(inout) :: long_descr
      character(len=*), intent(inout) :: short_descr
      integer(c_int), intent(inout) :: count
      character(len=*), intent(inout) :: note
      integer(c_int), intent(in) :: flags
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the program's path and addresses, as `PAPI_get_executable_info` does.
    !
    ! # Arguments
    ! - `fullname`: gets the path.
    ! - `name`: gets the file's name.
    ! - `text_start`, `data_start`, `bss_start`: gets the address where that segment starts.
    ! - `text_end`, `data_end`, `bss_end`: gets the address where that segment ends.
    !
    ! # Errors
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_get_exe_info(fullname, name, text_start, text_end, data_start, data_end, &
        bss_start, bss_end, check)
      import
      character(len=*), intent(inout) :: fullname
      character(len=*), intent(inout) :: name
      integer(c_long_long), intent(inout) :: text_start
      integer(c_long_long), intent(inout) :: text_end
      integer(c_long_long), intent(inout) :: data_start
      integer(c_long_long), intent(inout) :: data_end
      integer(c_long_long), intent(inout) :: bss_start
      integer(c_long_long), intent(inout) :: bss_end
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the default granularity, or that of an event set.
    !
    ! # Arguments
    ! - `granularity`: gets it.
    ! - `mode`: `PAPI_DEFGRN` for the default, or `PAPI_GRANUL` for the set's.
    !
    ! # Errors
    ! - `PAPI_EINVAL`: the mode is another.
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_get_granularity(event_set, granularity, mode, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(inout) :: granularity
      integer(c_int), intent(in) :: mode
      integer(c_int), intent(out) :: check
    end subroutine

    ! Describes the processor and its topology. A failure gives zeroes and blanks.
    !
    ! # Arguments
    ! - `ncpu`: gets the CPUs of one NUMA node.
    ! - `nnodes`: gets the number of NUMA nodes.
    ! - `totalcpus`: gets the CPUs of the machine.
    ! - `vendor`: gets a `PAPI_VENDOR_` value.
    ! - `vendor_string`, `model_string`: gets a name.
    ! - `model`, `revision`: gets that number of the processor.
    ! - `mhz`: gets the highest clock rate.
    subroutine PAPIF_get_hardware_info(ncpu, nnodes, totalcpus, vendor, vendor_string, model, &
        model_string, revision, mhz)
      import
      integer(c_int), intent(inout) :: ncpu
      integer(c_int), intent(inout) :: nnodes
      integer(c_int), intent(inout) :: totalcpus
      integer(c_int), intent(inout) :: vendor
      character(len=*), intent(inout) :: vendor_string
      integer(c_int), intent(inout) :: model
      character(len=*), intent(inout) :: model_string
      real(c_float), intent(inout) :: revision
      real(c_float), intent(inout) :: mhz
    end subroutine

    ! Tells whether a set is multiplexed.
    !
    ! # Arguments
    ! - `check`: gets 1 if it is, 0 if it is not, or a negative error code.
    subroutine PAPIF_get_multiplex(event_set, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the name of the variable that preloads a library.
    !
    ! # Arguments
    ! - `variable`: gets the name, which is `LD_PRELOAD`.
    !
    ! # Errors
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_get_preload(variable, check)
      import
      character(len=*), intent(inout) :: variable
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_get_real_cyc(cycles)
      import
      integer(c_long_long), intent(out) :: cycles
    end subroutine

    subroutine PAPIF_get_real_nsec(time)
      import
      integer(c_long_long), intent(out) :: time
    end subroutine

    subroutine PAPIF_get_real_usec(time)
      import
      integer(c_long_long), intent(out) :: time
    end subroutine

    subroutine PAPIF_get_virt_cyc(cycles)
      import
      integer(c_long_long), intent(out) :: cycles
    end subroutine

    subroutine PAPIF_get_virt_usec(time)
      import
      integer(c_long_long), intent(out) :: time
    end subroutine

    ! # Arguments
    ! - `name`: the region's name.
    subroutine PAPIF_hl_read(name, check)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `name`: the region's name.
    subroutine PAPIF_hl_region_begin(name, check)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `name`: the region's name.
    subroutine PAPIF_hl_region_end(name, check)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_hl_stop(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_ipc(real_time, proc_time, count, rate, check)
      import
      real(c_float), intent(inout) :: real_time
      real(c_float), intent(inout) :: proc_time
      integer(c_long_long), intent(inout) :: count
      real(c_float), intent(inout) :: rate
      integer(c_int), intent(out) :: check
    end subroutine

    ! Tells whether the library has been started.
    !
    ! # Arguments
    ! - `level`: gets `PAPI_NOT_INITED`, or the `_INITED` bits of how it was started.
    subroutine PAPIF_is_initialized(level)
      import
      integer(c_int), intent(out) :: level
    end subroutine

    ! # Arguments
    ! - `check`: set it to `PAPI_VER_CURRENT`. It keeps that value, or gets a negative error code.
    subroutine PAPIF_library_init(check)
      import
      integer(c_int), intent(inout) :: check
    end subroutine

    ! Copies a set's event codes, in order.
    !
    ! # Arguments
    ! - `events`: gets the codes.
    ! - `number`: the array's length. It gets how many were copied or, if it was 0, how many the set has.
    subroutine PAPIF_list_events(event_set, events, number, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), dimension(*), intent(inout) :: events
      integer(c_int), intent(inout) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_lock(lock, check)
      import
      integer(c_int), intent(in) :: lock
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_multiplex_init(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives how many events a component can count at once.
    !
    ! # Arguments
    ! - `number`: gets that, or a negative error code.
    subroutine PAPIF_num_cmp_hwctrs(component, number)
      import
      integer(c_int), intent(in) :: component
      integer(c_int), intent(out) :: number
    end subroutine

    ! Gives how many hardware events can be counted at once.
    !
    ! # Arguments
    ! - `number`: gets that, or 0 without a PMU.
    subroutine PAPIF_num_counters(number)
      import
      integer(c_int), intent(out) :: number
    end subroutine

    ! Gives the number of events in a set.
    !
    ! # Arguments
    ! - `number`: gets that, or a negative error code.
    subroutine PAPIF_num_events(event_set, number)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: number
    end subroutine

    ! Gives how many hardware events can be counted at once.
    !
    ! # Arguments
    ! - `number`: gets that, or a negative error code.
    subroutine PAPIF_num_hwctrs(number)
      import
      integer(c_int), intent(out) :: number
    end subroutine

    ! Writes a message and the calling thread's last error to stderr.
    !
    ! # Arguments
    ! - `message`: what to write first.
    subroutine PAPIF_perror(message)
      import
      character(len=*), intent(in) :: message
    end subroutine

    ! Tells whether adding the event to a new set would work.
    subroutine PAPIF_query_event(event, check)
      import
      integer(c_int), intent(in) :: event
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_query_named_event(name, check)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_rate_stop(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_read(event_set, values, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_read_counters(values, number, check)
      import
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_read_ts(event_set, values, cycles, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_long_long), intent(inout) :: cycles
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_register_thread(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_remove_event(event_set, event, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(in) :: event
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `check`: gets `PAPI_OK`, the first event's error, or how many events were done before one failed.
    subroutine PAPIF_remove_events(event_set, events, number, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), dimension(*), intent(in) :: events
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_remove_named_event(event_set, name, check)
      import
      integer(c_int), intent(in) :: event_set
      character(len=*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_reset(event_set, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_set_cmp_domain(domain, component, check)
      import
      integer(c_int), intent(in) :: domain
      integer(c_int), intent(in) :: component
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_set_cmp_granularity(granularity, component, check)
      import
      integer(c_int), intent(in) :: granularity
      integer(c_int), intent(in) :: component
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `level`: `PAPI_QUIET`, `PAPI_VERB_ECONT` or `PAPI_VERB_ESTOP`.
    subroutine PAPIF_set_debug(level, check)
      import
      integer(c_int), intent(in) :: level
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_set_domain(domain, check)
      import
      integer(c_int), intent(in) :: domain
      integer(c_int), intent(out) :: check
    end subroutine

    ! Sets the domain of one stopped event set.
    !
    ! # Errors
    ! - `PAPI_EINVAL_DOM`: nothing can be counted in that domain, or this user may not count in it.
    ! - `PAPI_EISRUN`: the set is running.
    subroutine PAPIF_set_event_domain(event_set, domain, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(in) :: domain
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_set_granularity(granularity, check)
      import
      integer(c_int), intent(in) :: granularity
      integer(c_int), intent(out) :: check
    end subroutine

    ! Chooses whether the sets that Fortran creates from now on also count child threads and processes.
    !
    ! # Arguments
    ! - `inherit`: `PAPI_INHERIT_ALL` or `PAPI_INHERIT_NONE`.
    !
    ! # Errors
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_set_inherit(inherit, check)
      import
      integer(c_int), intent(in) :: inherit
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_set_multiplex(event_set, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_shutdown()
      import
    end subroutine

    ! Zeroes the set's counts and starts counting on the calling thread.
    !
    ! # Example
    ! ```fortran
    ! integer :: set = PAPI_NULL, check = PAPI_VER_CURRENT
    ! integer(PAPIX_COUNT_KIND) :: values(1)
    ! call PAPIF_library_init(check)
    ! call PAPIF_create_eventset(set, check)
    ! call PAPIF_add_named_event(set, 'perf::TASK-CLOCK', check)
    ! call PAPIF_start(set, check)
    ! call PAPIF_stop(set, values, check)
    ! if (check /= PAPI_OK) error stop
    ! ```
    subroutine PAPIF_start(event_set, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_start_counters(events, number, check)
      import
      integer(c_int), dimension(*), intent(in) :: events
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    ! # Arguments
    ! - `status`: gets the bits.
    subroutine PAPIF_state(event_set, status, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_int), intent(inout) :: status
      integer(c_int), intent(out) :: check
    end subroutine

    ! Stops counting, and copies the counts to `values`.
    subroutine PAPIF_stop(event_set, values, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_stop_counters(values, number, check)
      import
      integer(c_long_long), dimension(*), intent(inout) :: values
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    ! Gives the calling thread's id.
    !
    ! # Arguments
    ! - `id`: gets the result of the function that `PAPIF_thread_init` was given.
    subroutine PAPIF_thread_id(id)
      import
      integer(c_long_long), intent(out) :: id
    end subroutine

    ! Gives the library a function that names the calling thread.
    !
    ! # Arguments
    ! - `id_function`: a function without arguments, such as `omp_get_thread_num`.
    subroutine PAPIF_thread_init(id_function, check)
      import
      integer(c_int), external :: id_function
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_unlock(lock, check)
      import
      integer(c_int), intent(in) :: lock
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_unregister_thread(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    ! The spelling of `PAPIF_unregister_thread` before PAPI 5.6.
    !
    ! # Errors
    ! - `PAPI_ENOINIT`: `PAPI_library_init` has not been called.
    subroutine PAPIF_unregster_thread(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine PAPIF_write(event_set, values, check)
      import
      integer(c_int), intent(in) :: event_set
      integer(c_long_long), dimension(*), intent(in) :: values
      integer(c_int), intent(out) :: check
    end subroutine
  end interface
end module papi
