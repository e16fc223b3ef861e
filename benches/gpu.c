/* What the GPU components cost: listing, adding, starting, reading and stopping, and the slowdown of kernels.
 * With an argument it times only the first two, which CUPTI does on the host. */
#include "../tests/gpu/work.h"
#include "bench.h"

#define SASS(operation) "cuda:::sm__sass_thread_inst_executed_op_" operation "_pred_on:stat=sum"
/* The median microseconds of a statement: elapsed, or of this thread's CPU time. */
#define TIMED(samples, statement) TIMED_BY(now_ns, samples, statement)
#define CPU_TIMED(samples, statement) TIMED_BY(PAPI_get_virt_nsec, samples, statement)
#define TIMED_BY(clock, samples, statement)                                                        \
    ({                                                                                             \
        double times[samples];                                                                     \
        for (int sample = 0; sample < samples; sample++) {                                         \
            double began = clock();                                                                \
            statement;                                                                             \
            times[sample] = (clock() - began) / 1e3;                                               \
        }                                                                                          \
        median(times, samples);                                                                    \
    })

enum { MOST_EVENTS = 9, RUNS = 5 };

static const struct {
    const char *title, *names[MOST_EVENTS + 1];
} sets[] = {
    {"1 SASS count", {SASS("ffma")}},
    {"9 SASS counts", {SASS("ffma"), SASS("fadd"), SASS("fmul"), SASS("dfma"), SASS("dadd"), SASS("dmul"), SASS("hfma"), SASS("hadd"), SASS("hmul")}},
    {"Blocks launched", {"cuda:::sm__ctas_launched:stat=sum"}},
    {"DRAM bytes", {"cuda:::dram__bytes_read:stat=sum", "cuda:::dram__bytes_write:stat=sum"}},
    {"NVML power", {"nvml:::device_0:power"}},
    {"NVML energy", {"nvml:::device_0:energy"}},
};

static struct work work;

static int describe_all(int cuda, int code)
{
    static PAPI_event_info_t info;
    int events = 0;
    do {
        OK(PAPI_get_event_info(code, &info));
        events++;
    } while (PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, cuda) == PAPI_OK);
    return events;
}

static void time_host_calls(void)
{
    int cuda = PAPI_get_component_index("cuda"), code = PAPI_NATIVE_MASK, events = 0, set = PAPI_NULL;
    long long values[MOST_EVENTS];
    puts("CPU time");
    printf("First use of cuda: %.0f ms\n", CPU_TIMED(1, OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, cuda))) / 1e3);
    double seconds = CPU_TIMED(3, events = describe_all(cuda, code)) / 1e6;
    printf("Describing %d events: %.2f s%s\n", events, seconds, seconds < 2 ? "" : ", over the target of 2 s");
    OK(PAPI_create_eventset(&set));
    /* From the first start on, an add also asks which of its chip's counters the GPU has. */
    for (int starts = 0; starts < 2; starts++) {
        printf("Adding each of %d events, %s a start, in ms:", MOST_EVENTS, starts ? "after" : "before");
        OK(PAPI_cleanup_eventset(set));
        for (const char *const *name = sets[1].names; *name; name++)
            printf(" %.1f", CPU_TIMED(1, OK(PAPI_add_named_event(set, *name))) / 1e3);
        putchar('\n');
        OK(PAPI_start(set));
        OK(PAPI_stop(set, values));
    }
}

static void run_short_kernels(void)
{
    for (int i = 0; i < 1000; i++)
        launch(work, "fp32", 1, 1);
    CU(CtxSynchronize());
}

static void print_kernel_times(void)
{
    printf(" %12.1f", TIMED(RUNS, run_short_kernels()) / 1000);
    printf(" %12.0f\n", TIMED(RUNS, compute(work, "fp32", 1500); CU(CtxSynchronize())));
}

static void time_set(const char *title, const char *const *names)
{
    int set = PAPI_NULL, count = 0;
    long long values[MOST_EVENTS];
    double starts[RUNS], stops[RUNS];
    OK(PAPI_create_eventset(&set));
    for (; names[count]; count++)
        if (PAPI_add_named_event(set, names[count]) != PAPI_OK) {
            printf("%-16s this GPU has no %s\n", title, names[count]);
            return;
        }
    for (int run = 0; run < RUNS; run++) {
        starts[run] = TIMED(1, OK(PAPI_start(set)));
        stops[run] = TIMED(1, OK(PAPI_stop(set, values)));
    }
    OK(PAPI_start(set));
    double read = TIMED(51, OK(PAPI_read(set, values)));
    printf("%-16s %9.0f %9.1f %9.0f", title, median(starts, RUNS), read, median(stops, RUNS));
    print_kernel_times();
    OK(PAPI_stop(set, values));
}

int main(int argc, char **argv)
{
    (void)argv;
    if (!open_driver()) {
        puts("SKIP bench-gpu: no NVIDIA GPU, or no driver for it");
        return 0;
    }
    init_library();
    work = on_primary_context(0);
    time_host_calls();
    if (argc > 1)
        return 0;
    printf("\n%-16s %9s %9s %9s %12s %12s\n", "Microseconds", "Start", "Read", "Stop", "Tiny kernel", "FMA kernel");
    printf("%-46s", "Not counting");
    print_kernel_times();
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        time_set(sets[i].title, sets[i].names);
}
