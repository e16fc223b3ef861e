/* Hot calls under a storm of signals whose handlers make hot calls on the same set. */
#include <signal.h>
#include <sys/time.h>

#include "common.h"

static int set;
static volatile long signals;
static long long handlers_sum[2];

static void read_and_accumulate(int number)
{
    long long counts[2];
    int state;
    (void)number;
    OK(PAPI_read(set, counts));
    CHECK(counts[0] >= 0 && counts[1] >= 0);
    OK(PAPI_state(set, &state));
    OK(PAPI_accum(set, handlers_sum));
    signals++;
}

static long storm_size(void) { return in_guest() ? 1000 : 3000; }

static void storm(void (*handler)(int), long microseconds)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

/* Two accumulators and a witness set must agree: no count is lost, and none is taken twice. */
static void check_sums_agree(const char *first, const char *second, double slack)
{
    skip_under_memcheck("Valgrind delivers too few signals");
    int witness = set_with(first);
    long long own_sum[2] = {0, 0}, counts[2], whole;
    set = set_with(first, second);
    OK(PAPI_start(witness));
    OK(PAPI_start(set));
    /* Where a page fault takes longer than the period, the handler gets to every one of them first.
     * So the storm eases until both have had a share. */
    for (long period = 100; !(handlers_sum[0] > 0 && own_sum[0] > 0); period *= 2) {
        CHECK(period < 10000);
        storm(read_and_accumulate, period);
        for (signals = 0; signals < storm_size();) {
            OK(PAPI_read(set, counts));
            CHECK(counts[0] >= 0 && counts[1] >= 0);
            OK(PAPI_accum(set, own_sum));
            FAILS(PAPI_add_named_event(set, TASK_CLOCK), PAPI_EISRUN);
            fault_pages(1);
        }
    }
    storm(SIG_IGN, 0);
    OK(PAPI_stop(set, counts));
    OK(PAPI_stop(witness, &whole));
    CHECK_RANGE(own_sum[0] + handlers_sum[0] + counts[0], whole - slack, whole);
}

TEST(signal_storm_loses_no_software_count) { check_sums_agree(FAULTS, MINOR_FAULTS, STRAY_FAULTS); }

TEST(signal_storm_loses_no_hardware_count)
{
    need_pmu();
    check_sums_agree("PAPI_TOT_INS", "PAPI_TOT_CYC", 100000);
}

static volatile long stopped_by_handler;

static void stop_if_running(int number)
{
    long long counts[2];
    int outcome = PAPI_stop(set, counts);
    (void)number;
    CHECK(outcome == PAPI_OK || outcome == PAPI_ENOTRUN);
    stopped_by_handler += outcome == PAPI_OK;
    signals++;
}

TEST(signal_storm_stops_each_run_exactly_once)
{
    skip_under_memcheck("Valgrind delivers too few signals");
    long runs = 0, stopped_here = 0;
    long long counts[2];
    set = set_with(FAULTS, MINOR_FAULTS);
    storm(stop_if_running, 100);
    for (; signals < storm_size(); runs++) {
        OK(PAPI_start(set));
        fault_pages(2);
        OK(PAPI_read(set, counts));
        CHECK_FAULTS(counts[0], 0);
        int outcome = PAPI_stop(set, counts);
        CHECK(outcome == PAPI_OK || outcome == PAPI_ENOTRUN);
        stopped_here += outcome == PAPI_OK;
        /* Counters left on by a lost race would carry these into the next run. */
        fault_pages(runs % 64 ? 0 : 100);
    }
    storm(SIG_IGN, 0);
    CHECK(stopped_by_handler > 0);
    CHECK_EQ(stopped_here + stopped_by_handler, runs);
}
