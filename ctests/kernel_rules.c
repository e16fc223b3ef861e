/* What the kernel's drivers and hypervisors do to a counter, and how counts stay right all the same. */
#include <errno.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common.h"
#include "seccomp.h"

enum { LOOPS = 200000, MOST = 40 };

static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

/* Adds instructions under other names until no more fit. */
static void fill(int set)
{
    for (int alias = 0; PAPI_add_named_event(set, instructions_alias(alias)) == PAPI_OK; alias++)
        continue;
    CHECK_CONTAINS(PAPIX_last_error(), "Out of counters");
}

/* The first event counts cycles, and the second instructions. */
static void check_full_set_counts(int set, double most)
{
    long long counts[MOST];
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[1], LOOPS * LOOP_INSTRUCTIONS, LOOPS * LOOP_INSTRUCTIONS * most);
}

TEST(a_set_that_was_filled_beside_a_running_one_fits_once_that_has_stopped)
{
    need_pmu();
    int running = set_with("perf::INSTRUCTIONS"), set = set_with("perf::CYCLES");
    OK(PAPI_start(running));
    fill(set);
    OK(PAPI_stop(running, NULL));
    check_full_set_counts(set, 1.05);
}

TEST(a_set_that_was_filled_with_overflow_on_fits_and_calls_its_handler)
{
    need_pmu();
    int set = set_with("perf::CYCLES"), plain = set_with("perf::CYCLES");
    OK(PAPI_overflow(set, code_of("perf::CYCLES"), LOOPS / 8, 0, count_call));
    fill(set);
    fill(plain);
    CHECK_EQ(PAPI_num_events(set), PAPI_num_events(plain));
    check_full_set_counts(set, 1.5);
    CHECK(calls > 0);
}

/* The kernel then allows a counter one interrupt in a tick, and stops it for the rest of the tick. */
TEST(throttling_costs_a_sampled_event_no_counts)
{
    need_guest_with("x86");
    set_sysctl("kernel.perf_cpu_time_max_percent", 25);
    set_sysctl("kernel.perf_event_max_sample_rate", 250);
    set_sysctl("kernel.perf_cpu_time_max_percent", 0);
    int set = set_with("perf::INSTRUCTIONS", "perf::INSTRUCTIONS:u");
    long long counts[2];
    OK(PAPI_overflow(set, code_of("perf::INSTRUCTIONS"), 20000, 0, count_call));
    OK(PAPI_start(set));
    run_loop(40 * LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], counts[1] - 100, counts[1] + 100);
    CHECK_RANGE(counts[0], 40 * LOOPS * LOOP_INSTRUCTIONS, 44 * LOOPS * LOOP_INSTRUCTIONS);
    CHECK_RANGE(calls, counts[0] / 20000 * 0.7, counts[0] / 20000);
}

/* Haswell's driver takes no period below 32. */
TEST(a_threshold_below_the_cpus_least_period_is_served)
{
    need_guest_with("x86");
    static unsigned long long bucket;
    need_event("PAPI_BR_MSP");
    int set = set_with("PAPI_BR_MSP");
    long long count;
    PAPI_sprofil_t everywhere = {.pr_base = &bucket, .pr_size = sizeof bucket, .pr_scale = 2};
    OK(PAPI_sprofil(&everywhere, 1, set, PAPI_BR_MSP, 10, PAPI_PROFIL_BUCKET_64));
    OK(PAPI_start(set));
    run_loop(LOOPS / 20);
    OK(PAPI_stop(set, &count));
    CHECK(count > 1000);
    CHECK_RANGE(bucket, count / 10 * 0.8, count / 10);
}

TEST(an_event_that_the_hypervisor_filters_out_is_refused)
{
    need_guest_with("filter");
    CHECK(guest_forbids(guest_has("amd") ? 0xc3 : 0xc5));
    int set = empty_set();
    const char *const forbidden[] = {"PAPI_BR_MSP", guest_has("amd") ? "r00c3" : "r00c5", "perf::BRANCH-MISSES"};
    for (int i = 0; i < LENGTH(forbidden); i++) {
        FAILS(PAPI_add_named_event(set, forbidden[i]), PAPI_ENOEVNT);
        CHECK_CONTAINS(PAPIX_last_error(), "filters it out");
    }
    long long counts[2];
    OK(PAPI_add_event(set, PAPI_BR_INS));
    OK(PAPI_add_event(set, PAPI_TOT_INS));
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK(counts[0] > 0);
    CHECK_INSTRUCTIONS(counts[1], LOOPS);
    PAPI_event_info_t info;
    OK(PAPI_get_event_info(code_of("perf::L1-DCACHE-LOADS"), &info));
    CHECK_CONTAINS(info.note, "filters it out");
}

/* `uname` then gives a release of 2.6. */
static void pretend_old_kernel(void)
{
    skip_under_memcheck("it changes the process's personality");
    if (personality(personality(0xffffffff) | UNAME26) < 0)
        SKIP("the personality cannot be changed");
}

static void fault_500_pages(void) { fault_pages(500); }

TEST(inherited_counts_are_read_one_by_one_on_a_kernel_before_4_13)
{
    pretend_old_kernel();
    for (int multiplexed = 0; multiplexed < 2; multiplexed++) {
        int set = set_with(FAULTS, MINOR_FAULTS);
        long long counts[2];
        OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}}));
        if (multiplexed)
            OK(PAPI_set_multiplex(set));
        OK(PAPI_start(set));
        CHECK_EQ(run_in_child(fault_500_pages), 0);
        OK(PAPI_stop(set, counts));
        CHECK_RANGE(counts[0], 500, 900);
        CHECK_RANGE(counts[1], 500, 900);
    }
}

TEST(a_kernel_before_4_13_is_read_by_system_call)
{
    pretend_old_kernel();
    need_pmu();
    CHECK(!PAPI_get_component_info(0)->fast_counter_read);
    int set = set_with("PAPI_TOT_INS");
    long long count;
    OK(PAPI_start(set));
    OK(PAPI_read(set, &count));
    forbid_system_call(SYS_read, EIO);
    FAILS(PAPI_read(set, &count), PAPI_ECLOST);
}

/* Valgrind knows no instruction that reads a counter. The next test runs this one under it. */
TEST(reads_and_restarts_work_with_any_tool_of_valgrind)
{
    need_event("PAPI_TOT_INS");
    int set = set_with("PAPI_TOT_INS");
    for (int turn = 0; turn < 20; turn++) {
        long long count;
        OK(PAPI_start(set));
        run_loop(1000);
        OK(PAPI_read(set, &count));
        OK(PAPI_stop(set, NULL));
        CHECK(count >= 1000 * LOOP_INSTRUCTIONS);
    }
}
