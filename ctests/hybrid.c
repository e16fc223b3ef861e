/* A CPU with two kinds of core. In the guest, CPU 0 is a performance core and CPU 1 an efficient one. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>

#include "regions.h"
#include "seccomp.h"

enum { LOOPS = 100000, LARGE = 1 << 0, SMALL = 1 << 1 };

static void bind_to(int cpus)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    for (int cpu = 0; cpu < 2; cpu++)
        if (cpus >> cpu & 1)
            CPU_SET(cpu, &mask);
    CHECK_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

static void loop_on(int cpus, long loops)
{
    bind_to(cpus);
    run_loop(loops);
}

#define CHECK_ABOUT(count, loops) CHECK_RANGE(count, (loops) * LOOP_INSTRUCTIONS, (loops) * LOOP_INSTRUCTIONS * 1.05)

TEST(hybrid_counts_add_up_across_the_kinds_of_core)
{
    need_guest_with("hybrid");
    int set = set_with("PAPI_TOT_INS", "perf::INSTRUCTIONS", "cpu_atom/instructions/");
    long long counts[3];
    bind_to(LARGE);
    OK(PAPI_start(set));
    for (int round = 1; round <= 4; round++) {
        loop_on(round % 2 ? SMALL : LARGE, LOOPS);
        /* The first read after a move is a system call, and the second is not. */
        for (int again = 0; again < 2; again++) {
            OK(PAPI_read(set, counts));
            CHECK_ABOUT(counts[0], round * LOOPS);
            CHECK_ABOUT(counts[1], round * LOOPS);
            CHECK_ABOUT(counts[2], (round + 1) / 2 * LOOPS);
        }
    }
}

static void one_region(void) { region("work", 1); }

TEST(hybrid_reports_name_the_cores_that_an_event_covers)
{
    need_guest_with("hybrid");
    run_regions("cpu_atom/instructions/,PAPI_TOT_INS", one_region);
    const struct json *events = member(load_reports(REPORTS)->first, "event_definitions");
    CHECK_CONTAINS(text_of(member(events, "cpu_atom/instructions/"), "note"), "on the cores of cpu_atom.");
    CHECK(!member(member(events, "PAPI_TOT_INS"), "note"));
}

TEST(hybrid_reads_make_no_system_call_while_the_thread_stays_on_one_kind)
{
    need_guest_with("hybrid");
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    bind_to(LARGE);
    OK(PAPI_start(set));
    run_loop(LOOPS);
    bind_to(SMALL);
    OK(PAPI_read(set, counts));
    forbid_system_call(SYS_read, EIO);
    for (int round = 2; round < 5; round++) {
        usleep(1000);
        run_loop(LOOPS);
        OK(PAPI_read(set, counts));
        CHECK_ABOUT(counts[0], round * LOOPS);
    }
}

TEST(hybrid_read_fails_if_the_other_kind_had_no_counters_for_it)
{
    need_guest_with("hybrid");
    struct perf_event_attr attr = {.size = sizeof attr, .config = 0xc0, .pinned = 1};
    attr.type = atoi(read_file("/sys/devices/cpu_atom/type"));
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    for (int counter = 0; counter < 10; counter++)
        CHECK(syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0L) >= 0);
    bind_to(LARGE);
    OK(PAPI_start(set));
    OK(PAPI_read(set, counts));
    loop_on(SMALL, LOOPS);
    bind_to(LARGE);
    FAILS(PAPI_read(set, counts), PAPI_ECNFLCT);
    FAILS(PAPI_read(set, counts), PAPI_ECNFLCT);
}

static int set_on_cpu(int cpu)
{
    int set = empty_set();
    OK(PAPI_assign_eventset_component(set, 0));
    OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {.eventset = set, .cpu_num = cpu}}));
    return set;
}

TEST(hybrid_cpus_are_counted_one_by_one_and_together)
{
    need_guest_with("hybrid");
    for (int multiplexed = 0; multiplexed < 2; multiplexed++) {
        int sets[] = {set_on_cpu(0), set_on_cpu(1), empty_set()};
        const long loops[] = {LOOPS, 2 * LOOPS, 3 * LOOPS};
        OK(PAPI_assign_eventset_component(sets[2], 0));
        OK(set_granularity_of(sets[2], PAPI_GRN_SYS_CPU));
        for (int i = 0; i < LENGTH(sets); i++) {
            if (multiplexed)
                OK(PAPI_set_multiplex(sets[i]));
            OK(PAPI_add_event(sets[i], PAPI_TOT_INS));
        }
        for (int i = 0; i < LENGTH(sets); i++)
            OK(PAPI_start(sets[i]));
        loop_on(LARGE, loops[0]);
        loop_on(SMALL, loops[1]);
        for (int i = 0; i < LENGTH(sets); i++) {
            long long count;
            OK(PAPI_stop(sets[i], &count));
            CHECK_RANGE(count, loops[i] * LOOP_INSTRUCTIONS, loops[i] * LOOP_INSTRUCTIONS * 1.2);
        }
    }
}

TEST(hybrid_event_with_a_cpu_counts_there)
{
    need_guest_with("hybrid");
    int set = set_with("perf::INSTRUCTIONS:cpu=1");
    long long count;
    bind_to(LARGE);
    OK(PAPI_start(set));
    run_loop(3 * LOOPS);
    loop_on(SMALL, LOOPS);
    OK(PAPI_stop(set, &count));
    CHECK_ABOUT(count, LOOPS);
}

TEST(hybrid_event_of_one_kind_is_refused_on_a_cpu_of_the_other)
{
    need_guest_with("hybrid");
    int set = set_on_cpu(0);
    FAILS(PAPI_add_named_event(set, "cpu_atom/instructions/"), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "another kind of core");
    OK(PAPI_add_named_event(set, "cpu_core/instructions/"));
    FAILS(PAPI_add_named_event(set, "cpu_atom/instructions/"), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_num_events(set), 1);
}

TEST(hybrid_multiplexed_event_of_one_kind_is_not_scaled_for_time_on_the_other)
{
    need_guest_with("hybrid");
    int set = set_with("cpu_core/instructions/", "cpu_atom/instructions/", "PAPI_TOT_INS");
    long long counts[3];
    OK(PAPI_set_multiplex(set));
    bind_to(LARGE);
    OK(PAPI_start(set));
    run_loop(5 * LOOPS);
    loop_on(SMALL, 15 * LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_ABOUT(counts[0], 5 * LOOPS);
    CHECK_ABOUT(counts[1], 15 * LOOPS);
    CHECK_ABOUT(counts[2], 20 * LOOPS);
}

TEST(hybrid_flops_are_refused_to_an_unbound_thread_with_how_to_bind_it)
{
    need_guest_with("adl"); /* Later small cores count FLOPs too. */
    int set = empty_set();
    const int unfit[] = {LARGE | SMALL, SMALL};
    for (int i = 0; i < LENGTH(unfit); i++) {
        bind_to(LARGE);
        OK(PAPI_query_event(PAPI_DP_OPS));
        bind_to(unfit[i]);
        FAILS(PAPI_add_event(set, PAPI_DP_OPS), PAPI_ENOEVNT);
        CHECK_CONTAINS(PAPIX_last_error(), "taskset -c 0 ");
    }
}

TEST(hybrid_flops_of_a_bound_thread_count_and_straying_is_an_error)
{
    need_guest_with("adl");
    for (int multiplexed = 0; multiplexed < 2; multiplexed++) {
        bind_to(LARGE);
        int set = set_with("PAPI_DP_OPS");
        long long first, second;
        if (multiplexed)
            OK(PAPI_set_multiplex(set));
        OK(PAPI_start(set));
        run_loop(LOOPS);
        OK(PAPI_stop(set, &first));
        CHECK(first > 0);

        OK(PAPI_start(set));
        loop_on(SMALL, 100);
        bind_to(LARGE);
        FAILS(PAPI_read(set, &second), PAPI_ECLOST);
        CHECK_CONTAINS(PAPIX_last_error(), "kind of core");
        FAILS(PAPI_accum(set, &second), PAPI_ECLOST);
        FAILS(PAPI_stop(set, &second), PAPI_ECLOST);
        CHECK_EQ(state_of(set) & PAPI_STOPPED, PAPI_STOPPED);
        /* A change of the set must not turn the short count into a stored one. */
        OK(PAPI_add_event(set, PAPI_TOT_CYC));
        OK(PAPI_remove_event(set, PAPI_TOT_CYC));
        FAILS(PAPI_read(set, &second), PAPI_ECLOST);

        OK(PAPI_start(set));
        run_loop(LOOPS);
        OK(PAPI_stop(set, &second));
        CHECK_RANGE(second, first * 0.97, first * 1.03);
    }
}

TEST(hybrid_set_that_was_accepted_fits_on_both_kinds)
{
    need_guest_with("hybrid");
    for (int first = LARGE; first <= SMALL; first++) {
        bind_to(first);
        int set = set_with("perf::CYCLES");
        long long counts[40];
        for (int alias = 0; PAPI_add_named_event(set, instructions_alias(alias)) == PAPI_OK; alias++)
            continue;
        OK(PAPI_start(set));
        loop_on(SMALL, LOOPS);
        loop_on(LARGE, LOOPS);
        OK(PAPI_stop(set, counts));
        CHECK_ABOUT(counts[1], 2 * LOOPS);
    }
}
