/* What only a real GPU shows. It changes none of the GPU's settings. */
#include "gpu.h"

#define SENSOR(name) "nvml:::device_0:" name

TEST(energy_agrees_with_power_under_load)
{
    enum { ENERGY, LIFETIME, POWER, LIMIT, CLOCK, TOP_CLOCK, USED, INSTALLED, EVENTS };
    need_event(SENSOR("energy"));
    need_event(SENSOR("gpu_inst_power"));
    struct work work = on_primary_context(0);
    int set = set_with(SENSOR("energy"), SENSOR("total_energy_consumption"), SENSOR("gpu_inst_power"),
                       SENSOR("power_management_limit"), SENSOR("sm_clock"), SENSOR("sm_max_clock"),
                       SENSOR("allocated_memory"), SENSOR("total_memory"));
    long long first[EVENTS], values[EVENTS];
    OK(PAPI_start(set));
    OK(PAPI_read(set, first));
    double integral = 0;
    for (long long began = PAPI_get_real_usec(), last = began; last - began < 2000000;) {
        compute(work, "fp32", 100000);
        OK(PAPI_read(set, values));
        CU(CtxSynchronize());
        long long now = PAPI_get_real_usec();
        integral += values[POWER] * (now - last) / 1e6;
        last = now;
    }
    OK(PAPI_stop(set, values));
    CHECK_RANGE(values[ENERGY], 0.75 * integral, 1.25 * integral);
    CHECK_RANGE(values[LIFETIME] - first[LIFETIME], 0.75 * integral, 1.25 * integral);
    CHECK_RANGE(values[POWER], 5000, 1.2 * values[LIMIT]);
    CHECK_RANGE(values[CLOCK], 100, values[TOP_CLOCK]);
    CHECK_RANGE(values[USED], 2LL * COPY_BYTES, values[INSTALLED]);
}

/* CUPTI merges the ranges of a set that has a maximum. It must keep every count, beyond 16 bits of ranges too. */
TEST(a_sum_beside_a_maximum_stays_exact_over_many_reads)
{
    struct work work = on_primary_context(0);
    int set = set_with(FFMA, "cuda:::sm__sass_thread_inst_executed_op_ffma_pred_on.max");
    long long expected = 0;
    OK(PAPI_start(set));
    for (int round = 0; round < 70000; round++) {
        if (round % 100 < 3) {
            launch(work, "fp32", 1 + round % 7, 1 + round % 1000);
            expected += 4LL * BLOCK * (1 + round % 7) * (1 + round % 1000);
        }
        CHECK_EQ(value_read(set), expected);
    }
}

TEST(a_ratio_of_nothing_can_be_read)
{
    const char *name = "cuda:::smsp__average_inst_executed_per_warp.ratio:double";
    struct work work = on_primary_context(0);
    need_event(name);
    int set = set_with(name);
    OK(PAPI_start(set));
    CHECK(as_double(value_read(set)) == 0);
    /* A round has ten instructions or a few more. The mean of 100 and 300 rounds is over both, whatever the reads. */
    compute(work, "fp32", 100);
    double first = as_double(value_read(set));
    CHECK_RANGE(first, 1000, 1400);
    value_read(set);
    compute(work, "fp32", 300);
    CHECK_RANGE(as_double(value_at_stop(set)), 1.9 * first, 2 * first);
}

TEST(device_attributes_are_the_drivers)
{
    void *type;
    int count, expected;
    unsigned units;
    init_library();
    OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &type));
    OK(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
    CHECK_EQ(count, open_driver());
    OK(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &units));
    CU(DeviceGetAttribute(&expected, 16, 0));
    CHECK_EQ(units, expected);
}
