/* The cuda component on kernels of known work. These tests run on the stand-ins and on a real GPU. */
#include "gpu.h"
#include "regions.h"

#include <dlfcn.h>
#include <math.h>

static struct work work;
static int shared_set;

TEST(presets_count_each_precision_exactly)
{
    work = on_primary_context(0);
    int set = empty_set();
    int codes[] = {PAPI_CUDA_FP16_FMA, PAPI_CUDA_FP32_FMA, PAPI_CUDA_FP64_FMA, PAPI_CUDA_FP_FMA,
                   PAPI_CUDA_FP16_OPS, PAPI_CUDA_FP32_OPS, PAPI_CUDA_FP64_OPS};
    long long values[LENGTH(codes)];
    long long expected[] = {3 * FMAS, 50 * FMAS, 700 * FMAS, 753 * FMAS, 2 * 3 * FLOPS, 50 * FLOPS, 700 * FLOPS};
    OK(PAPI_add_events(set, codes, LENGTH(codes)));
    compute(work, "fp32", 100000); /* Queued before the start. */
    OK(PAPI_start(set));
    compute(work, "fp16", 3);
    compute(work, "fp32", 50);
    compute(work, "fp64", 700);
    OK(PAPI_stop(set, values));
    for (int i = 0; i < LENGTH(codes); i++)
        CHECK_EQ(values[i], expected[i]);
}

TEST(read_reset_accum_write_and_restart)
{
    work = on_primary_context(0);
    int set = set_with(FFMA);
    long long sum = 5;
    OK(PAPI_start(set));
    compute(work, "fp32", 10);
    CHECK_EQ(value_read(set), 10 * FMAS);
    CHECK_EQ(value_read(set), 10 * FMAS);
    compute(work, "fp32", 5000);
    CHECK_EQ(value_read(set), 5010 * FMAS);
    compute(work, "fp32", 1);
    OK(PAPI_reset(set));
    compute(work, "fp32", 3);
    OK(PAPI_accum(set, &sum));
    CHECK_EQ(sum, 5 + 3 * FMAS);
    OK(PAPI_write(set, &(long long){7}));
    compute(work, "fp32", 4);
    CHECK_EQ(value_at_stop(set), 7 + 4 * FMAS);
    compute(work, "fp32", 1);
    CHECK_EQ(value_read(set), 7 + 4 * FMAS);
    OK(PAPI_start(set));
    compute(work, "fp32", 2);
    CHECK_EQ(value_at_stop(set), 2 * FMAS);
}

TEST(memory_traffic_is_that_of_a_copy)
{
    work = on_primary_context(0);
    need_event(DRAM_READ ".sum");
    int set = set_with(DRAM_READ ".sum", "cuda:::dram__bytes_write:stat=sum");
    long long values[2];
    OK(PAPI_start(set));
    for (int i = 0; i < 4; i++)
        copy(work);
    OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], 3.6 * COPY_BYTES, 4.4 * COPY_BYTES);
    CHECK_RANGE(values[1], 3.6 * COPY_BYTES, 4.4 * COPY_BYTES);
}

/* Each range has few blocks, so rounding its mean, or keeping the highest of the maxima, would show. */
TEST(statistics_and_rates_do_not_depend_on_the_reads)
{
    enum { SUM, MEAN, ROUNDED_MEAN, MOST, LEAST, RATE, TIME, EVENTS };
    work = on_primary_context(0);
    int set = set_with(CTAS ":stat=sum", CTAS ":double", CTAS, CTAS ":stat=max", CTAS ":stat=min",
                       CTAS ".per_second:stat=sum:double", "cuda:::gpu__time_duration.sum");
    int units, blocks = 0;
    long long values[EVENTS];
    CU(DeviceGetAttribute(&units, 16, 0));
    OK(PAPI_start(set));
    for (int round = 0; round < 2; round++) {
        for (blocks = 0; blocks < 3 * units + 1; blocks += 1 + blocks % 2) {
            launch(work, "fp32", 1 + blocks % 2, 1);
            OK(PAPI_read(set, values));
        }
        CHECK_EQ(values[SUM], blocks);
        CHECK_RANGE(as_double(values[MEAN]) * units, blocks - 1e-6, blocks + 1e-6);
        CHECK_EQ(values[ROUNDED_MEAN], round == 0 ? lround(1.0 * blocks / units) : lround(2.0 * blocks / units) - lround(1.0 * blocks / units));
        CHECK_RANGE(values[MOST], 4, blocks);
        CHECK_RANGE(values[LEAST], 0, 3);
        /* The rate also covers the moment between the start, or the reset, and its baseline. */
        CHECK_RANGE(as_double(values[RATE]) * values[TIME] / 1e9, 0.9 * blocks, 1.1 * blocks);
        OK(PAPI_reset(set));
    }
    OK(PAPI_stop(set, values));
    CHECK(values[SUM] == 0 && values[MOST] == 0 && as_double(values[MEAN]) == 0);
}

TEST(a_mean_keeps_its_fractions_across_reads)
{
    work = on_primary_context(0);
    int set = set_with(CTAS), units;
    CU(DeviceGetAttribute(&units, 16, 0));
    OK(PAPI_start(set));
    for (int i = 0; i < 2 * units; i++) {
        launch(work, "fp32", 1, 1);
        value_read(set);
    }
    CHECK_EQ(value_at_stop(set), 2);
}

TEST(doubles_are_read_reset_and_accumulated)
{
    work = on_primary_context(0);
    int set = set_with("PAPI_CUDA_FP32_OPS:double");
    long long sum = 0;
    OK(PAPI_start(set));
    for (int rounds = 1; rounds <= 3; rounds++) {
        compute(work, "fp32", rounds);
        CHECK(as_double(value_read(set)) == rounds * FLOPS);
        compute(work, "fp32", 10);
        OK(PAPI_reset(set));
        compute(work, "fp32", rounds);
        OK(PAPI_accum(set, &sum));
    }
    CHECK(as_double(sum) == 6 * FLOPS);
}

TEST(without_a_context_the_primary_one_is_counted)
{
    int set = set_with(FFMA), is_active;
    unsigned flags;
    void *current;
    CHECK(open_driver());
    CU(DevicePrimaryCtxGetState(0, &flags, &is_active));
    CHECK(!is_active);
    OK(PAPI_start(set));
    CU(CtxGetCurrent(&current));
    CHECK(current == NULL);
    compute(on_primary_context(0), "fp32", 6);
    CHECK_EQ(value_at_stop(set), 6 * FMAS);
}

TEST(a_context_that_is_made_after_the_add_is_counted)
{
    int set = set_with(FFMA);
    work = on_new_context(0);
    OK(PAPI_start(set));
    compute(work, "fp32", 6);
    CHECK_EQ(value_at_stop(set), 6 * FMAS);
}

TEST(the_context_of_the_first_add_is_counted)
{
    work = on_new_context(0);
    int set = set_with(FFMA);
    struct work other = on_new_context(0);
    OK(PAPI_add_event(set, PAPI_CUDA_FP64_FMA));
    redirect(STDERR_FILENO, "stderr");
    OK(PAPI_start(set));
    compute(other, "fp32", 1);
    compute(work, "fp32", 6);
    CHECK_EQ(value_at_stop(set), 6 * FMAS);
    CHECK_CONTAINS(read_file("stderr"), "another is current");
}

TEST(a_destroyed_context_loses_the_run_and_no_more)
{
    work = on_new_context(0);
    int set = set_with(FFMA);
    long long value;
    OK(PAPI_start(set));
    compute(work, "fp32", 1);
    CU(CtxDestroy_v2(work.context));
    REFUSES(PAPI_read(set, &value), PAPI_ECLOST, "destroyed");
    FAILS(PAPI_stop(set, &value), PAPI_ECLOST);
    work = on_new_context(0);
    OK(PAPI_start(set));
    compute(work, "fp32", 2);
    CHECK_EQ(value_at_stop(set), 2 * FMAS);
}

static void work_read_and_try_a_second_set(int index)
{
    (void)index;
    compute(work, "fp32", 2);
    CHECK_EQ(value_read(shared_set), 3 * FMAS);
    REFUSES(PAPI_start(set_with("PAPI_CUDA_FP64_FMA")), PAPI_ECNFLCT, "one event set at a time");
}

TEST(one_set_at_a_time_counts_all_threads)
{
    work = on_primary_context(0);
    shared_set = set_with(FFMA);
    int second = set_with("PAPI_CUDA_FP64_FMA");
    OK(PAPI_start(shared_set));
    compute(work, "fp32", 1);
    FAILS(PAPI_start(second), PAPI_EISRUN);
    run_threads(1, work_read_and_try_a_second_set);
    CHECK_EQ(value_at_stop(shared_set), 3 * FMAS);
    OK(PAPI_start(second));
    compute(work, "fp64", 4);
    CHECK_EQ(value_at_stop(second), 4 * FMAS);
}

static void try_the_inherited_set(void)
{
    long long value;
    FAILS(PAPI_read(shared_set, &value), PAPI_ECLOST);
    REFUSES(PAPI_start(shared_set), PAPI_ECMP, "child");
    PAPI_shutdown();
}

TEST(a_forked_child_leaves_the_parents_count_alone)
{
    work = on_primary_context(0);
    shared_set = set_with(FFMA);
    OK(PAPI_start(shared_set));
    compute(work, "fp32", 1);
    CHECK_EQ(run_in_child(try_the_inherited_set), 0);
    compute(work, "fp32", 2);
    CHECK_EQ(value_at_stop(shared_set), 3 * FMAS);
}

static void count_once(void)
{
    work = on_primary_context(0);
    int set = set_with(FFMA);
    OK(PAPI_start(set));
    compute(work, "fp32", 2);
    CHECK_EQ(value_read(set), 2 * FMAS);
}

TEST(a_program_that_names_no_gpu_event_loads_nothing)
{
    int code = PAPI_PRESET_MASK, presets = 0;
    init_library();
    for (int index = 0; index < PAPI_num_components(); index++)
        CHECK(PAPI_get_component_info(index));
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK; step = PAPI_ENUM_EVENTS)
        presets++;
    CHECK_EQ(presets, PAPI_END - PAPI_L1_DCM);
    FAILS(PAPI_query_named_event("misspelt"), PAPI_ENOEVNT);
    CHECK(!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) && !dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NOLOAD));
    CHECK_EQ(run_in_child(count_once), 0);

    const PAPI_component_info_t *cuda = component_named("cuda");
    CHECK_EQ(cuda->disabled, PAPI_EDELAY_INIT);
    OK(PAPI_enum_cmp_event(&(int){PAPI_NATIVE_MASK}, PAPI_ENUM_FIRST, cuda->CmpIdx));
    CHECK(cuda->disabled == 0 && cuda->num_native_events > 10000 && cuda->num_preset_events >= 8);
}

TEST(shutdown_gives_the_counters_back)
{
    count_once();
    PAPI_shutdown();
    count_once();
}

static void two_regions(void)
{
    OK(PAPI_hl_region_begin("outer"));
    work = on_primary_context(0);
    compute(work, "fp64", 1);
    OK(PAPI_hl_region_begin("inner"));
    compute(work, "fp64", 20);
    fault_pages(50);
    OK(PAPI_hl_region_end("inner"));
    OK(PAPI_hl_region_end("outer"));
}

TEST(regions_mix_gpu_and_cpu_events)
{
    run_regions("PAPI_CUDA_FP64_OPS,perf::PAGE-FAULTS,nvml:::device_0:temperature," DRAM_READ ".sum", two_regions);
    const struct json *reports = load_reports(REPORTS), *inner = region_named(reports, "inner");
    CHECK_EQ(number_of(inner, "PAPI_CUDA_FP64_OPS"), 20 * FLOPS);
    CHECK_EQ(number_of(region_named(reports, "outer"), "PAPI_CUDA_FP64_OPS"), 21 * FLOPS);
    CHECK_RANGE(number_of(inner, "nvml:::device_0:temperature"), 5, 110);
    CHECK(number_of(inner, "perf::PAGE-FAULTS") >= 50);
    CHECK(!member(inner, DRAM_READ ".sum"));
    CHECK_CONTAINS(read_file("stderr"), "Regions do not count " DRAM_READ);
}

static void a_copy(void)
{
    work = on_primary_context(0);
    OK(PAPI_hl_region_begin("copy"));
    copy(work);
    OK(PAPI_hl_region_end("copy"));
}

TEST(regions_take_the_gpu_groups)
{
    run_regions("gpu_memory,gpu_energy", a_copy);
    const struct json *region = region_named(load_reports(REPORTS), "copy");
    CHECK_STR(read_file("stderr"), "");
    CHECK(member(region, "nvml:::total_energy"));
    const char *reads = member(region, DRAM_READ ".sum") ? DRAM_READ ".sum" : "cuda:::dram__bytes_op_read.sum";
    CHECK_RANGE(number_of(region, reads), 0.9 * COPY_BYTES, 1.1 * COPY_BYTES);
}

TEST(a_start_warns_if_the_program_is_on_another_gpu)
{
    pretend_gpus("GH100,GH100");
    if (open_driver() < 2)
        SKIP("the machine has one GPU");
    on_primary_context(1);
    redirect(STDERR_FILENO, "stderr");
    OK(PAPI_start(set_with(FFMA)));
    CHECK_CONTAINS(read_file("stderr"), "Add :device=1");
}

TEST(one_set_counts_two_gpus_each_in_its_own_context)
{
    pretend_gpus("GH100,GH100");
    if (open_driver() < 2)
        SKIP("the machine has one GPU");
    struct work first = on_new_context(0);
    int set = set_with("PAPI_CUDA_FP32_OPS");
    leave_context();
    struct work second = on_new_context(1);
    OK(PAPI_add_named_event(set, "PAPI_CUDA_FP32_OPS:device=1"));
    leave_context();
    long long values[2];
    OK(PAPI_start(set));
    compute(first, "fp32", 3);
    compute(second, "fp32", 40);
    OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], 3 * FLOPS);
    CHECK_EQ(values[1], 40 * FLOPS);
}

static void count_on_own_gpu(int device)
{
    struct work own = on_primary_context(device);
    int set = set_with(device ? FFMA ":device=1" : FFMA);
    OK(PAPI_start(set));
    for (int round = 1; round <= 100; round++) {
        compute(own, "fp32", device + 1);
        CHECK_EQ(value_read(set), round * (device + 1) * FMAS);
    }
}

TEST(two_threads_count_two_gpus)
{
    pretend_gpus("GH100,GH100");
    if (open_driver() < 2)
        SKIP("the machine has one GPU");
    init_library();
    run_threads(2, count_on_own_gpu);
}
