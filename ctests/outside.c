/* Counters that somebody else switches: the program by prctl, the kernel as a CPU goes, or a clone in flight. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "regions.h"

static bool on_hardware;

static void work(void) { on_hardware ? run_loop(100000) : fault_pages(500); }
static void switch_all(int how) { CHECK(prctl(how, 0, 0, 0, 0) == 0); }

static void check_a_run(int set)
{
    long long counts[2];
    OK(PAPI_start(set));
    work();
    OK(PAPI_stop(set, counts));
    for (int i = 0; i < 2; i++)
        on_hardware ? CHECK_INSTRUCTIONS(counts[i], 100000) : CHECK_FAULTS(counts[i], 500);
}

/* With a lease, the counters are on even while the set is stopped. */
static void restart_often(int set, int times)
{
    while (times--)
        OK(PAPI_start(set)), OK(PAPI_stop(set, NULL));
}

static void check_switching(int set, int restarts)
{
    long long counts[2];
    switch_all(PR_TASK_PERF_EVENTS_ENABLE);
    work();
    check_a_run(set);

    restart_often(set, restarts);
    switch_all(PR_TASK_PERF_EVENTS_DISABLE);
    check_a_run(set);

    /* So soon after a start, the next one may take the counters for on. Then its stop must tell. */
    restart_often(set, 3);
    switch_all(PR_TASK_PERF_EVENTS_DISABLE);
    OK(PAPI_start(set));
    work();
    int stopped = PAPI_stop(set, counts);
    CHECK(stopped == PAPI_ECLOST || (stopped == PAPI_OK && counts[0] >= 500 && counts[1] >= 500));
    check_a_run(set);

    for (int switches_back = 0; switches_back < 2; switches_back++) {
        restart_often(set, restarts);
        OK(PAPI_start(set));
        switch_all(PR_TASK_PERF_EVENTS_DISABLE);
        work();
        if (switches_back)
            switch_all(PR_TASK_PERF_EVENTS_ENABLE);
        FAILS(PAPI_stop(set, counts), PAPI_ECLOST);
        CHECK_CONTAINS(PAPIX_last_error(), "prctl");
        check_a_run(set);
    }
}

TEST(prctl_spoils_no_software_count_in_silence)
{
    int set = set_with(FAULTS, MINOR_FAULTS);
    check_switching(set, 0);
    OK(PAPI_set_multiplex(set));
    check_switching(set, 0);
}

TEST(prctl_spoils_no_hardware_count_in_silence)
{
    need_pmu();
    on_hardware = true;
    int set = set_with("perf::INSTRUCTIONS", "perf::INSTRUCTIONS:u=1");
    check_switching(set, 0);
    check_switching(set, 10);
}

static void regions_after_prctl(void)
{
    region("before", 100);
    switch_all(PR_TASK_PERF_EVENTS_DISABLE);
    region("at once", 100);
    region("later", 100);
}

TEST(prctl_gives_regions_no_silent_zero)
{
    run_regions(FAULTS, regions_after_prctl);
    const struct json *reports = load_reports(REPORTS);
    CHECK(!member(region_named(reports, "at once"), FAULTS));
    CHECK_CONTAINS(read_file("stderr"), "prctl");
    CHECK_FAULTS(number_of(region_named(reports, "later"), FAULTS), 100);
}

static void cycle_cpu_1(void)
{
    static const char online[] = "/sys/devices/system/cpu/cpu1/online";
    set_sysctl(online, 0);
    set_sysctl(online, 1);
}

static void work_on_cpu_1(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(1, &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    fault_pages(500);
}

TEST(a_cpu_that_has_been_offline_gives_no_silent_zero)
{
    need_guest_with("hybrid"); /* The guests that have a second CPU. */
    long long count;
    int one = set_with(FAULTS), all = set_with(FAULTS);
    OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {.eventset = one, .cpu_num = 1}}));
    OK(set_granularity_of(all, PAPI_GRN_SYS_CPU));
    OK(PAPI_start(one));
    OK(PAPI_start(all));
    cycle_cpu_1();
    PAPI_read(one, &count); /* Its clock has moved since the start. */
    FAILS(PAPI_read(one, &count), PAPI_ECLOST);
    FAILS(PAPI_stop(one, &count), PAPI_ECLOST);
    FAILS(PAPI_stop(all, &count), PAPI_ECLOST);
    CHECK_CONTAINS(PAPIX_last_error(), "offline");
    for (int while_stopped = 0; while_stopped < 2; while_stopped++) {
        if (while_stopped)
            cycle_cpu_1();
        for (int i = 0; i < 2; i++) {
            OK(PAPI_start(i ? all : one));
            work_on_cpu_1();
            OK(PAPI_stop(i ? all : one, &count));
            CHECK(count >= 500);
        }
    }
}

enum { PAGES = 50, BATCH = 4 };
static atomic_long begun, ended;
static atomic_bool quits;

static void touch(int unused)
{
    (void)unused;
    begun++;
    fault_pages(PAGES);
    ended++;
}

static void *keep_creating_threads(void *unused)
{
    while (!quits)
        run_threads(BATCH, touch);
    return unused;
}

static void await_threads(long more)
{
    for (long goal = ended + more; ended < goal;)
        usleep(100);
}

TEST(an_inherited_set_counts_every_thread_that_is_created_as_it_starts)
{
    skip_under_memcheck("Valgrind runs one thread at a time");
    int set = set_with(FAULTS, TASK_CLOCK);
    pthread_t creator;
    OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    CHECK(pthread_create(&creator, NULL, keep_creating_threads, NULL) == 0);
    for (int run = 0; run < (in_guest() ? 5 : 200); run++) {
        long long counts[2];
        long ended_before = ended;
        OK(PAPI_start(set));
        long begun_before = begun;
        await_threads(3 * BATCH);
        long wholly_inside = ended - begun_before;
        OK(PAPI_stop(set, counts));
        CHECK_RANGE(counts[0], wholly_inside * PAGES, (begun - ended_before + BATCH) * (PAGES + 8) + 100);
    }
    quits = true;
    pthread_join(creator, NULL);
}
