/* The cuda component when a step of the driver or of CUPTI fails. */
#include "gpu.h"

struct failure {
    const char *plan;
    int code;
    const char *reason;
};

TEST(a_failure_to_load_is_the_components_reason)
{
    const struct failure failures[] = {
        {"cuInit=100", PAPI_ECMP, "CUDA_VISIBLE_DEVICES"},
        {"cuInit=803", PAPI_ECMP, "Reboot"},
        {"cuptiProfilerInitialize=35", PAPI_EPERM, "NVreg_RestrictProfilingToAdminUsers=0"},
        {"cuptiDeviceGetChipName=999", PAPI_ECMP, "cuptiDeviceGetChipName gave 999"},
    };
    for (int i = 0; i < LENGTH(failures); i++) {
        plan_failure(failures[i].plan);
        init_library();
        REFUSES(PAPI_query_named_event(FFMA), failures[i].code, failures[i].reason);
        CHECK_CONTAINS(component_named("cuda")->disabled_reason, failures[i].reason);
        CHECK_STR(listing_of("cuda"), "");
        PAPI_shutdown();
    }
    plan_failure("");
    set_with(FFMA);
}

static void check_that_it_counts(int set)
{
    int is_active;
    unsigned flags;
    plan_failure("");
    CU(DevicePrimaryCtxGetState(0, &flags, &is_active));
    CHECK(!is_active);
    struct work work = on_new_context(0);
    OK(PAPI_start(set));
    compute(work, "fp32", 2);
    CHECK_EQ(value_at_stop(set), 2 * FMAS);
    CU(CtxDestroy_v2(work.context));
}

TEST(a_start_that_fails_at_any_step_gives_everything_back)
{
    const struct failure failures[] = {
        {"cuptiProfilerGetCounterAvailability=35", PAPI_EPERM, "NVreg_RestrictProfilingToAdminUsers=0"},
        {"cuDevicePrimaryCtxRetain=46", PAPI_ECMP, "exclusive mode"},
        {"cuDevicePrimaryCtxRetain=2", PAPI_ENOMEM, "out of memory"},
        {"cuCtxSynchronize=700", PAPI_ECMP, "A kernel has failed"},
        {"cuptiRangeProfilerEnable=39", PAPI_ECNFLCT, "Another profiler"},
        {"cuptiRangeProfilerGetCounterDataSize=999", PAPI_ECMP, "GetCounterDataSize"},
        {"cuptiRangeProfilerCounterDataImageInitialize=1", PAPI_ECMP, "ImageInitialize"},
        {"cuptiRangeProfilerSetConfig=7", PAPI_ECMP, "SetConfig"},
        {"cuptiRangeProfilerStart=26", PAPI_ECNFLCT, "dcgmi profile --pause"},
        {"cuptiRangeProfilerStart=43", PAPI_ENOSUPP, "present mode"},
        {"cuptiRangeProfilerPushRange=1", PAPI_ECMP, "PushRange"},
        {"cuptiRangeProfilerDecodeData=999", PAPI_ECMP, "DecodeData"},
    };
    int set = set_with(FFMA), state;
    CHECK(open_driver());
    for (int i = 0; i < LENGTH(failures); i++) {
        plan_failure(failures[i].plan);
        REFUSES(PAPI_start(set), failures[i].code, failures[i].reason);
        OK(PAPI_state(set, &state));
        CHECK_EQ(state, PAPI_STOPPED);
        check_that_it_counts(set);
    }
}

TEST(a_read_that_fails_at_any_step_loses_the_run)
{
    const struct failure failures[] = {
        {"cuptiRangeProfilerPopRange=999", PAPI_ECMP, "Xid"},
        {"cuptiRangeProfilerStop=9", PAPI_ECMP, "ProfilerStop"},
        {"cuptiRangeProfilerDecodeData=999", PAPI_ECMP, "DecodeData"},
        {"cuptiProfilerHostEvaluateToGpuValues=999", PAPI_ECMP, "Evaluate"},
        {"cuptiRangeProfilerCounterDataImageInitialize=1", PAPI_ECMP, "ImageInitialize"},
        {"cuptiRangeProfilerStart=26", PAPI_ECNFLCT, "Another profiler"},
        {"passes=1", PAPI_ECLOST, "lost part"},
        {"dropped=1", PAPI_ECLOST, "lost part"},
    };
    int set = set_with(FFMA);
    long long value;
    CHECK(open_driver());
    for (int i = 0; i < LENGTH(failures); i++) {
        OK(PAPI_start(set));
        plan_failure(failures[i].plan);
        REFUSES(PAPI_read(set, &value), failures[i].code, failures[i].reason);
        plan_failure("");
        FAILS(PAPI_read(set, &value), failures[i].code);
        FAILS(PAPI_stop(set, &value), failures[i].code);
        check_that_it_counts(set);
    }
}

TEST(a_value_that_is_no_number_is_an_error)
{
    /* The stand-in has no such counter, and gives NaN as CUPTI does. */
    REFUSES(PAPI_start(set_with("cuda:::sm__inst_executed.sum")), PAPI_ECMP, "NaN for sm__inst_executed.sum");
}

TEST(a_counter_that_the_gpu_lacks_is_refused_once_that_is_known)
{
    REFUSES(PAPI_start(set_with("cuda:::ctc__rx_bytes.sum")), PAPI_ENOEVNT, "ctc__rx_bytes:stat=sum:device=0: GPU 0 does not have");
    FAILS(PAPI_query_named_event("cuda:::nvlrx__bytes.sum"), PAPI_ENOEVNT);
}

TEST(an_unexplained_failure_of_an_ordinary_user_names_the_drivers_option)
{
    CHECK(system("mkdir -p proc/driver/nvidia && echo 'RmProfilingAdminOnly: 1' >proc/driver/nvidia/params") == 0);
    int set = set_with(FFMA);
    setenv("PAPIX_SYSROOT", ".", 1);
    plan_failure("cuptiProfilerGetCounterAvailability=999");
    REFUSES(PAPI_start(set), PAPI_EPERM, "NVreg_RestrictProfilingToAdminUsers=0");
}

TEST(a_second_gpu_that_is_busy_frees_the_first)
{
    pretend_gpus("GH100,GH100");
    int second = set_with(FFMA ":device=1");
    OK(PAPI_start(second));
    FAILS(PAPI_start(set_with(FFMA, FFMA ":device=1")), PAPI_EISRUN);
    CHECK(open_driver());
    check_that_it_counts(set_with(FFMA));
}

TEST(overflow_and_other_targets_are_refused)
{
    int set = set_with(FFMA);
    FAILS(PAPI_overflow(set, code_of(FFMA), 1000, 0, ignore_overflow), PAPI_ENOSUPP);
    FAILS(PAPI_attach(set, getppid()), PAPI_ECMP);
    CHECK(open_driver());
    check_that_it_counts(set);
}
