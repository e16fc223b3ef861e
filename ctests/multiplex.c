/* Multiplexing. */
#include "common.h"

TEST(multiplex_may_be_asked_for_before_or_after_the_events)
{
    for (int events_before = 0; events_before <= 2; events_before++) {
        const char *names[] = {FAULTS, MINOR_FAULTS};
        int set = empty_set();
        long long counts[2];
        double coverage[2];
        OK(PAPI_multiplex_init());
        for (int event = 0; event <= 2; event++) {
            CHECK_EQ(PAPI_get_multiplex(set), event > events_before);
            if (event == events_before)
                OK(PAPI_set_multiplex(set));
            if (event < 2)
                OK(PAPI_add_named_event(set, names[event]));
        }
        FAILS(PAPI_set_multiplex(set), PAPI_EINVAL);
        CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_MULTIPLEXING);
        OK(PAPI_start(set));
        fault_pages(700);
        OK(PAPI_reset(set));
        fault_pages(300);
        OK(PAPI_stop(set, counts));
        OK(PAPIX_get_coverage(set, coverage));
        CHECK_FAULTS(counts[0], 300);
        CHECK_FAULTS(counts[1], 300);
        CHECK(coverage[0] == 1 && coverage[1] == 1);
    }
}

enum { MOST_EVENTS = 32 };

/* Five more events than there are counters. */
static int crowded_set(int flags)
{
    need_pmu();
    int set = empty_set();
    PAPI_option_t option = {.multiplex = {set, 0, flags}};
    OK(PAPI_set_opt(PAPI_MULTIPLEX, &option));
    for (int alias = 0; alias < PAPI_num_hwctrs() + 5; alias++)
        OK(PAPI_add_named_event(set, instructions_alias(alias)));
    return set;
}

/* A guest's CPUs share one clock, so the work of a second would slow the loop in some events' turns. */
static int crowded_set_at_a_steady_rate(int flags)
{
    const char *second_cpu = "/sys/devices/system/cpu/cpu1/online";
    int set = crowded_set(flags);
    if (in_guest() && access(second_cpu, W_OK) == 0)
        set_sysctl(second_cpu, 0);
    return set;
}

/* Iterations of the wide loop that give each event several turns. */
static long long_run(void) { return in_guest() ? 1200000 : 80000000; }

static void check_estimates(int set, const long long *counts, long loops, double in_a_guest)
{
    /* On silicon the loop's speed changes with the clock and with the core's other thread. */
    double tolerance = in_guest() ? in_a_guest : 0.2, truth = (double)loops * WIDE_LOOP_INSTRUCTIONS;
    for (int event = 0; event < PAPI_num_events(set); event++)
        CHECK_RANGE(counts[event], truth * (1 - tolerance), truth * (1 + tolerance));
}

TEST(multiplexed_estimates_are_within_one_percent_and_give_their_coverage)
{
    int set = crowded_set_at_a_steady_rate(PAPI_MULTIPLEX_FORCE_SW);
    long long counts[MOST_EVENTS];
    double coverage[MOST_EVENTS], busy_counters = 0;
    OK(PAPI_start(set));
    run_wide_loop(long_run());
    OK(PAPI_stop(set, counts));
    check_estimates(set, counts, long_run(), 0.01);
    OK(PAPIX_get_coverage(set, coverage));
    for (int event = 0; event < PAPI_num_events(set); event++) {
        CHECK_RANGE(coverage[event], 0.2, 0.9);
        busy_counters += coverage[event];
    }
    /* That number is the small cores', and the large ones may have more. */
    int more = access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0 ? 2 : 0;
    CHECK_RANGE(busy_counters, PAPI_num_hwctrs() - 2.1, PAPI_num_hwctrs() + more + 0.1);
}

TEST(multiplexed_estimates_forget_the_rate_before_a_reset)
{
    int set = crowded_set_at_a_steady_rate(0);
    long long counts[MOST_EVENTS];
    OK(PAPI_start(set));
    /* Time in the kernel, where no user instruction retires. */
    for (long long until = PAPI_get_virt_usec() + 80000; PAPI_get_virt_usec() < until;)
        fault_pages(100);
    OK(PAPI_reset(set));
    run_wide_loop(long_run());
    OK(PAPI_stop(set, counts));
    check_estimates(set, counts, long_run(), 0.01);
}

TEST(multiplexed_sums_are_right_when_intervals_are_shorter_than_a_turn)
{
    int set = crowded_set_at_a_steady_rate(0);
    /* Each start finds the kernel at another point of its rotation. */
    for (int run = 1; run <= 3; run++) {
        long long sums[MOST_EVENTS] = {0};
        long slices = run * (in_guest() ? 40 : 2000), loops = 2 * long_run() / slices * slices;
        OK(PAPI_start(set));
        /* Equal slices can keep step with the turns, and then the same events pay for every accum. */
        for (long slice = 0, mean = loops / slices, skew = 0; slice < slices; slice++) {
            skew = slice % 2 ? -skew : random() % mean;
            run_wide_loop(mean + skew);
            OK(PAPI_accum(set, sums));
        }
        OK(PAPI_stop(set, NULL));
        /* Each accum falls in some event's turn, and on a hybrid CPU it reads twice as many groups. */
        check_estimates(set, sums, loops, guest_has("hybrid") ? 0.02 : 0.01);
    }
}

TEST(multiplexed_reads_never_run_backwards)
{
    int set = crowded_set(0);
    long long previous[MOST_EVENTS] = {0}, counts[MOST_EVENTS];
    OK(PAPI_start(set));
    for (int round = 0; round < 400; round++) {
        if (round / 20 % 2)
            fault_pages(100);
        else
            run_wide_loop(2000);
        OK(PAPI_read(set, counts));
        for (int event = 0; event < PAPI_num_events(set); event++) {
            CHECK(counts[event] >= previous[event]);
            previous[event] = counts[event];
        }
    }
    CHECK(previous[PAPI_num_events(set) - 1] > 0);
}

TEST(multiplexed_terms_of_one_event_are_counted_over_the_same_time)
{
    write_file("events", "EVENT,NOTHING,DERIVED_SUB,perf::INSTRUCTIONS,perf::INSTRUCTIONS:u=1\n");
    setenv("PAPI_USER_EVENTS_FILE", "events", 1);
    int set = crowded_set(0), last = PAPI_num_events(set);
    long long counts[MOST_EVENTS];
    OK(PAPI_add_named_event(set, "NOTHING"));
    OK(PAPI_start(set));
    for (int round = 0; round < 10; round++) {
        fault_pages(1000);
        run_wide_loop(long_run() / 30);
    }
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[last], -counts[0] / 1e5, counts[0] / 1e5);
}

TEST(a_multiplexed_event_that_never_had_a_turn_is_not_a_silent_zero)
{
    need_guest(); /* Elsewhere the thread may be preempted for long enough to give each a turn. */
    int set = crowded_set(0), unmeasured = 0;
    long long counts[MOST_EVENTS];
    double coverage[MOST_EVENTS];
    redirect(STDERR_FILENO, "errors");
    OK(PAPI_start(set));
    OK(PAPI_stop(set, counts));
    OK(PAPIX_get_coverage(set, coverage));
    for (int event = 0; event < PAPI_num_events(set); event++)
        unmeasured += coverage[event] == 0 && counts[event] == 0;
    CHECK(unmeasured > 0);
    CHECK_CONTAINS(read_file("errors"), "stopped before each event had a turn");
}
