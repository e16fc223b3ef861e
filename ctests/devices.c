/* The three device calls. */
#include "harness.h"

static void *device_type(int modifier)
{
    void *handle, *none;
    OK(PAPI_enum_dev_type(modifier, &handle));
    FAILS(PAPI_enum_dev_type(modifier, &none), PAPI_EINVAL);
    return handle;
}

static unsigned cpu_number(int id, PAPI_dev_attr_e attribute)
{
    unsigned value[2] = {0, 77};
    OK(PAPI_get_dev_attr(device_type(PAPI_DEV_TYPE_ENUM__CPU), id, attribute, value));
    CHECK_EQ(value[1], 77);
    return value[0];
}

TEST(device_types_are_listed_and_one_without_devices_says_why)
{
    init_library();
    for (int pass = 0; pass < 2; pass++) {
        void *handle;
        int seen = 0, id, count;
        const char *status;
        while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &handle) == PAPI_OK) {
            OK(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &id));
            OK(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
            OK(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__CHAR_STATUS, &status));
            CHECK_EQ(id, seen++);
            CHECK(id != PAPI_DEV_TYPE_ID__CPU || count == 1);
            CHECK_CONTAINS(status, count ? "Initialized" : "GPU");
        }
        CHECK_EQ(seen, 3);
    }
}

TEST(cpu_attributes_describe_this_machine)
{
    init_library();
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    const PAPI_mh_cache_info_t *data = &info->mem_hierarchy.level[0].cache[0];
    const char *name;
    OK(PAPI_get_dev_attr(device_type(PAPI_DEV_TYPE_ENUM__CPU), 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, &name));
    CHECK_STR(name, info->model_string);
    CHECK_EQ(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_MODEL), info->cpuid_model);
    CHECK_EQ(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE), data->size);
    CHECK_EQ(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_SIZE), data->line_size);
    CHECK_EQ(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_COUNT), data->num_lines);
    CHECK_EQ(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_ASSOC), data->associativity);
    unsigned nodes = cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT), threads = 0, megabytes = 0;
    for (unsigned node = 0; node < nodes; node++) {
        threads += cpu_number(node, PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA);
        megabytes += cpu_number(node, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE);
    }
    CHECK_EQ(threads, sysconf(_SC_NPROCESSORS_ONLN));
    CHECK_EQ(threads, cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT));
    long installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    CHECK_RANGE(megabytes, 0.9 * installed, 1.1 * installed);
    CHECK(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY) < nodes);
}

TEST(device_calls_refuse_bad_arguments)
{
    init_library();
    void *cpu = device_type(PAPI_DEV_TYPE_ENUM__CPU), *gpu = device_type(PAPI_DEV_TYPE_ENUM__CUDA);
    int value = 77;
    FAILS(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, NULL), PAPI_EINVAL);
    FAILS(PAPI_get_dev_type_attr(NULL, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value), PAPI_EINVAL);
    FAILS(PAPI_get_dev_type_attr(cpu, PAPI_DEV_TYPE_ATTR__INT_COUNT, NULL), PAPI_EINVAL);
    FAILS(PAPI_get_dev_type_attr(cpu, 99, &value), PAPI_ENOSUPP);
    FAILS(PAPI_get_dev_attr(&value, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, &value), PAPI_EINVAL);
    FAILS(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, NULL), PAPI_EINVAL);
    FAILS(PAPI_get_dev_attr(cpu, -1, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, &value), PAPI_EINVAL);
    FAILS(PAPI_get_dev_attr(cpu, 1 << 20, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, &value), PAPI_EINVAL);
    FAILS(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE, &value), PAPI_ENOSUPP);
    FAILS(PAPI_get_dev_attr(gpu, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, &value), PAPI_ENOSUPP);
    CHECK_EQ(value, 77);
}
