/* The nvml component and the device calls, on the stand-ins. */
#include "gpu.h"

#include <cuda.h>

#define GPU0 "nvml:::Stand-in_GH100:device_0:"
#define GPU1 "nvml:::Stand-in_GA100:device_1:"

static int shared_set;

TEST(nvml_has_upstreams_events_in_upstreams_order)
{
    const struct {
        const char *name;
        long long value;
    } events[] = {
        {"graphics_clock", 400}, {"sm_clock", 500}, {"memory_clock", 600},
        {"l1_single_ecc_errors", 10}, {"l2_single_ecc_errors", 12}, {"memory_single_ecc_errors", 14},
        {"regfile_single_ecc_errors", 16}, {"1l_double_ecc_errors", 20}, {"l2_double_ecc_errors", 22},
        {"memory_double_ecc_errors", 24}, {"regfile_double_ecc_errors", 26},
        {"graphics_max_clock", 1400}, {"sm_max_clock", 1500}, {"memory_max_clock", 1600},
        {"total_memory", 80LL << 30}, {"unallocated_memory", 77LL << 30}, {"allocated_memory", 3LL << 30},
        {"pstate", 2}, {"power", 102000}, {"total_energy_consumption", 5000000}, {"gpu_inst_power", 82000},
        {"gpu_memory_avg_power", 43000}, {"temperature", 38}, {"total_ecc_errors", 70},
        {"total_double_ecc_errors", 80}, {"gpu_utilization", 90}, {"memory_utilization", 20},
        {"power_management_limit", 600000}, {"power_management_limit_constraint_min", 200000},
        {"power_management_limit_constraint_max", 700000},
    };
    pretend_gpus("GH100,GA100");
    char name[PAPI_MAX_STR_LEN], listing[4096] = "";
    for (int i = 0; i < LENGTH(events); i++) {
        sprintf(name, GPU1 "%s", events[i].name);
        sprintf(listing + strlen(listing), "%s ", name);
        int set = set_with(name);
        OK(PAPI_start(set));
        OK(PAPI_reset(set));
        CHECK_EQ(value_at_stop(set), events[i].value + 1);
    }
    CHECK_CONTAINS(listing_of("nvml"), listing);
    CHECK_STR(info_of(GPU0 "power").units, "mW");
    CHECK_EQ(code_of("nvml:::device_1:POWER"), code_of(GPU1 "power"));
    CHECK_EQ(code_of("Stand-in_GA100:device_1:power"), code_of(GPU1 "power"));
    REFUSES(PAPI_query_named_event(GPU0 "fan_speed"), PAPI_ENOEVNT, "has no event");
}

TEST(nvml_counts_the_energy_of_each_visible_gpu_and_of_all)
{
    pretend_gpus("GH100,HIDE!,GH100");
    int set = set_with(GPU0 "energy", "nvml:::device_2:energy", "nvml:::total_energy");
    long long values[3];
    FAILS(PAPI_query_named_event("nvml:::device_1:energy"), PAPI_ENOEVNT);
    write_file("joules", "100");
    OK(PAPI_start(set));
    write_file("joules", "107");
    OK(PAPI_stop(set, values));
    CHECK(values[0] == 7000 && values[1] == 21000 && values[2] == 28000);
}

static void shut_down(void) { PAPI_shutdown(); }

TEST(nvml_writes_the_power_limit_and_restores_it)
{
    int set = set_with(GPU0 "power_management_limit", GPU0 "temperature");
    long long values[2];
    OK(PAPI_start(set));
    OK(PAPI_read(set, values));
    for (values[0] = 300000; values[0] <= 400000; values[0] += 100000) {
        OK(PAPI_write(set, values));
        CHECK_EQ(value_read(set), values[0]);
    }
    REFUSES(PAPI_write(set, (long long[]){199999, 38}), PAPI_EINVAL, "from 200000 to 700000");
    FAILS(PAPI_write(set, (long long[]){(1LL << 32) + 300000, 38}), PAPI_EINVAL);
    FAILS(PAPI_write(set, (long long[]){400000, 20}), PAPI_ENOSUPP);
    plan_failure("nvmlDeviceSetPowerManagementLimit=4");
    REFUSES(PAPI_write(set, values), PAPI_EPERM, "needs root");
    plan_failure("");
    OK(PAPI_accum(set, values));
    CHECK_EQ(value_read(set), 400000);
    CHECK_EQ(run_in_child(shut_down), 0);
    PAPI_shutdown();
    set = set_with(GPU0 "power_management_limit");
    OK(PAPI_start(set));
    CHECK_EQ(value_read(set), 600000);
}

static void start_again(void)
{
    OK(PAPI_start(shared_set));
    CHECK_EQ(value_at_stop(shared_set), 102000);
}

TEST(nvml_works_in_a_forked_child)
{
    shared_set = set_with(GPU0 "power");
    OK(PAPI_start(shared_set));
    CHECK_EQ(run_in_child(start_again), 0);
    CHECK_EQ(value_at_stop(shared_set), 102000);
}

TEST(nvml_failures_give_reasons_and_no_values)
{
    long long value;
    plan_failure("nvmlInit_v2=9");
    init_library();
    REFUSES(PAPI_query_named_event(GPU0 "power"), PAPI_ECMP, "driver is not loaded");
    CHECK_CONTAINS(component_named("nvml")->disabled_reason, "driver is not loaded");
    plan_failure("");
    int set = set_with(GPU0 "gpu_inst_power");
    OK(PAPI_start(set));
    plan_failure("field=3");
    FAILS(PAPI_read(set, &value), PAPI_ENOSUPP);
    plan_failure("nvmlDeviceGetFieldValues=15");
    REFUSES(PAPI_read(set, &value), PAPI_ECLOST, "GPU 0: The GPU has fallen off the bus");
}

TEST(device_calls_describe_nvidia_gpus)
{
#define PAIR(papi, driver) {PAPI_DEV_ATTR__CUDA_UINT_##papi, 1000 + CU_DEVICE_ATTRIBUTE_##driver}
    const unsigned attributes[][2] = {
        PAIR(WARP_SIZE, WARP_SIZE), PAIR(SHM_PER_BLK, MAX_SHARED_MEMORY_PER_BLOCK),
        PAIR(SHM_PER_SM, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), PAIR(BLK_DIM_X, MAX_BLOCK_DIM_X),
        PAIR(BLK_DIM_Y, MAX_BLOCK_DIM_Y), PAIR(BLK_DIM_Z, MAX_BLOCK_DIM_Z), PAIR(GRD_DIM_X, MAX_GRID_DIM_X),
        PAIR(GRD_DIM_Y, MAX_GRID_DIM_Y), PAIR(GRD_DIM_Z, MAX_GRID_DIM_Z), PAIR(THR_PER_BLK, MAX_THREADS_PER_BLOCK),
        PAIR(MULTI_KERNEL, CONCURRENT_KERNELS), PAIR(MAP_HOST_MEM, CAN_MAP_HOST_MEMORY),
        PAIR(MEMCPY_OVERLAP, GPU_OVERLAP), PAIR(UNIFIED_ADDR, UNIFIED_ADDRESSING), PAIR(MANAGED_MEM, MANAGED_MEMORY),
        PAIR(COMP_CAP_MAJOR, COMPUTE_CAPABILITY_MAJOR), PAIR(COMP_CAP_MINOR, COMPUTE_CAPABILITY_MINOR),
        PAIR(BLK_PER_SM, MAX_BLOCKS_PER_MULTIPROCESSOR), {PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, 4},
    };
    void *type;
    unsigned value;
    unsigned long uid, hash = 5381;
    const char *name;
    pretend_gpus("GH100,GA100");
    init_library();
    OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &type));
    OK(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value));
    CHECK_EQ(value, 2);
    for (int i = 0; i < LENGTH(attributes); i++) {
        OK(PAPI_get_dev_attr(type, 1, attributes[i][0], &value));
        CHECK_EQ(value, attributes[i][1]);
    }
    OK(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME, &name));
    CHECK_STR(name, "Stand-in GA100");
    OK(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__CUDA_ULONG_UID, &uid));
    for (const char *letter = "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f"; *letter; letter++)
        hash = 33 * hash + *letter;
    CHECK_EQ(uid, hash);
    FAILS(PAPI_get_dev_attr(type, 2, PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE, &value), PAPI_EINVAL);
    FAILS(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__ROCM_ULONG_UID, &uid), PAPI_ENOSUPP);
}
