/* A set that is restarted often leaves its counters on. It must count exactly, and never keep them from others for long. */
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "common.h"
#include "seccomp.h"

enum { LOOPS = 20000, MOST = 40 };

static void need_leases(void)
{
    need_pmu();
    if (!PAPI_get_component_info(0)->fast_counter_read)
        SKIP("the kernel allows no user-space reads");
}

static int thread_count(void)
{
    int count = -2;
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

static void restart(int set, int times)
{
    for (int turn = 0; turn < times; turn++)
        OK(PAPI_start(set) | PAPI_stop(set, NULL));
}

/* Leaves the set stopped, with its counters on. The helper thread exists only while that is so for some set. */
static void earn_lease(int set)
{
    for (int attempt = 0; attempt < 1000; attempt++) {
        restart(set, 20);
        if (thread_count() == 2) {
            restart(set, 20);
            return;
        }
    }
    FAIL("the set never got a lease");
}

/* Cycles, then instructions on all the other counters. */
static int fullest_set(void)
{
    int set = set_with("perf::CYCLES");
    for (int alias = 0; PAPI_add_named_event(set, instructions_alias(alias)) == PAPI_OK; alias++)
        continue;
    return set;
}

/* The second event counts instructions. */
static void check_run(int set)
{
    long long counts[MOST];
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[1], LOOPS * LOOP_INSTRUCTIONS, LOOPS * LOOP_INSTRUCTIONS * 1.2);
}

/* The PMU's other user: a counter of instructions on this thread, as another library would open it. */
static int open_foreign(bool pinned)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .config = PERF_COUNT_HW_INSTRUCTIONS,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .pinned = pinned,
    };
    int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0L);
    CHECK(fd >= 0);
    return fd;
}

/* How many more counters the thread could have. With `keep`, it has them afterwards. */
static int free_counters(bool keep)
{
    int fds[MOST], count = 0;
    long long value;
    while (count < MOST - 1 && read(fds[count] = open_foreign(true), &value, sizeof value) == sizeof value)
        count++;
    for (int i = keep ? count : 0; i <= count; i++)
        close(fds[i]);
    return count;
}

/* A foreign event that names no kind of core counts on a hybrid CPU's first kind. */
static void stay_on_first_cpu(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(0, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus))
        SKIP("this process may not run on CPU 0");
}

TEST(restart_counts_each_run_and_nothing_between_runs)
{
    need_leases();
    int set = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    long long at_stop[2], later[2];
    for (int turn = 0; turn < 60; turn++) {
        OK(PAPI_start(set));
        run_loop(2000);
        OK(PAPI_stop(set, at_stop));
        run_loop(10000);
        CHECK_INSTRUCTIONS(at_stop[1], 2000);
        OK(PAPI_read(set, later));
        CHECK_EQ(later[1], at_stop[1]);
        CHECK_EQ(state_of(set), PAPI_STOPPED);
        /* The lease runs out twice. */
        if (turn % 25 == 24)
            usleep(50000);
    }
}

TEST(restart_makes_no_system_call)
{
    need_guest(); /* Only there is the clock sure to let the lease last. */
    need_leases();
    int set = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    earn_lease(set);
    forbid_system_call(SYS_ioctl, EIO);
    forbid_system_call(SYS_read, EIO);
    for (int turn = 0; turn < 10; turn++)
        check_run(set);
}

TEST(restart_keeps_derived_events_and_written_counts_right)
{
    write_file("events", "EVENT,MIX,DERIVED_INFIX,3*N0+N1,perf::INSTRUCTIONS,perf::PERF_COUNT_HW_INSTRUCTIONS:u\n");
    setenv("PAPI_USER_EVENTS_FILE", "events", 1);
    need_leases();
    int set = set_with("MIX");
    long long count, base = 1000000000;
    earn_lease(set);
    OK(PAPI_start(set));
    OK(PAPI_write(set, &base));
    run_loop(LOOPS);
    OK(PAPI_stop(set, &count));
    CHECK_INSTRUCTIONS((count - base) / 4, LOOPS);
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_read(set, &count));
    CHECK_INSTRUCTIONS(count / 4, LOOPS);
    OK(PAPI_stop(set, &count));
    CHECK_INSTRUCTIONS(count / 4, LOOPS);
}

TEST(restart_of_a_set_started_once_or_seldom_frees_its_counters_at_the_stop)
{
    stay_on_first_cpu();
    need_leases();
    int set = fullest_set(), all = free_counters(false);
    for (int turn = 0; turn < 10; turn++) {
        OK(PAPI_start(set));
        CHECK(free_counters(false) < all);
        OK(PAPI_stop(set, NULL));
        CHECK_EQ(free_counters(false), all);
        CHECK_EQ(thread_count(), 1);
        usleep(4000);
    }
}

TEST(restart_can_be_switched_off)
{
    setenv("PAPIX_FAST_RESTART", " No ", 1);
    stay_on_first_cpu();
    need_leases();
    int set = fullest_set(), all = free_counters(false);
    restart(set, 40);
    CHECK_EQ(free_counters(false), all);
    CHECK_EQ(thread_count(), 1);
}

TEST(restart_frees_the_counters_for_another_user_of_the_pmu_without_a_further_call)
{
    stay_on_first_cpu();
    need_leases();
    int set = fullest_set();
    OK(PAPI_start(set));
    free_counters(true); /* A hybrid CPU's large cores have more than the set could use. */
    OK(PAPI_stop(set, NULL));
    earn_lease(set);
    if (in_guest())
        CHECK_EQ(free_counters(false), 0);
    int waiting = open_foreign(false), naps = 0;
    for (; thread_count() > 1; naps++)
        usleep(5000);
    if (in_guest())
        CHECK_RANGE(naps, 1, 6);
    long long before, after;
    CHECK_EQ(read(waiting, &before, sizeof before), sizeof before);
    run_loop(LOOPS);
    CHECK_EQ(read(waiting, &after, sizeof after), sizeof after);
    CHECK_INSTRUCTIONS(after - before, LOOPS);
    close(waiting);
    check_run(set);
}

TEST(restart_gives_way_to_other_sets_at_once)
{
    need_leases();
    int leased = fullest_set(), other = fullest_set();
    for (int round = 0; round < 2; round++) {
        earn_lease(leased);
        check_run(other);
        check_run(leased);
    }
    earn_lease(leased);
    CHECK_EQ(PAPI_num_events(fullest_set()), PAPI_num_events(leased));
}

TEST(restart_leaves_a_multiplexed_set_its_turns)
{
    need_leases();
    int leased = fullest_set(), taking_turns = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    long long counts[2];
    double coverage[2];
    OK(PAPI_set_multiplex(taking_turns));
    earn_lease(leased);
    OK(PAPI_start(taking_turns));
    restart(leased, 20);
    usleep(100); /* The kernel hands out free counters at a context switch. */
    OK(PAPI_reset(taking_turns));
    run_loop(10 * LOOPS);
    OK(PAPIX_get_coverage(taking_turns, coverage));
    OK(PAPI_stop(taking_turns, counts));
    CHECK_RANGE(coverage[1], 0.99, 1);
    CHECK_RANGE(counts[1], 10 * LOOPS * LOOP_INSTRUCTIONS, 11 * LOOPS * LOOP_INSTRUCTIONS);
}

TEST(restart_after_an_eviction_counts_or_is_refused_and_is_never_short)
{
    need_guest(); /* It needs the right to count a CPU. */
    stay_on_first_cpu();
    need_leases();
    int set = fullest_set(), all = free_counters(false), of_cpu[MOST];
    earn_lease(set);
    struct perf_event_attr attr = {.size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1};
    for (int i = 0; i < all / 2 + 1; i++)
        CHECK((of_cpu[i] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0L)) >= 0);
    FAILS(PAPI_start(set), PAPI_ECNFLCT);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    for (int i = 0; i < all / 2 + 1; i++)
        close(of_cpu[i]);
    check_run(set);
}

TEST(restart_never_turns_off_a_long_run)
{
    need_leases();
    int set = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    long long before[2], after[2];
    earn_lease(set);
    OK(PAPI_start(set));
    while (thread_count() > 1)
        usleep(5000);
    OK(PAPI_read(set, before));
    run_loop(LOOPS);
    OK(PAPI_stop(set, after));
    CHECK_INSTRUCTIONS(after[1] - before[1], LOOPS);
    check_run(set);
}

static int shared_set;

static void use_in_child(void)
{
    check_run(shared_set);
    earn_lease(shared_set);
    OK(PAPI_cleanup_eventset(shared_set));
}

TEST(restart_in_a_forked_child_leaves_the_parents_counters_on)
{
    need_leases();
    shared_set = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    earn_lease(shared_set);
    pid_t child = fork();
    if (child == 0)
        use_in_child(), exit(0);
    int status;
    do
        check_run(shared_set);
    while (waitpid(child, &status, WNOHANG) == 0 && !sched_yield());
    CHECK_EQ(status, 0);
}

static void change_shared_set(int index)
{
    (void)index;
    OK(PAPI_remove_event(shared_set, PAPI_TOT_CYC));
    OK(PAPI_add_event(shared_set, PAPI_TOT_CYC));
}

TEST(restart_lets_another_thread_change_the_stopped_set)
{
    need_leases();
    shared_set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    earn_lease(shared_set);
    run_threads(1, change_shared_set);
    long long counts[2];
    OK(PAPI_start(shared_set));
    run_loop(LOOPS);
    OK(PAPI_stop(shared_set, counts));
    CHECK_INSTRUCTIONS(counts[0], LOOPS);
}

static void restart_own_set(int index)
{
    int set = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    for (int turn = 0; turn < 30; turn++) {
        restart(set, 10);
        check_run(set);
        if (turn % 8 == index)
            usleep(15000);
    }
}

TEST(restart_works_on_many_threads_that_end_with_a_lease)
{
    need_leases();
    int before = open_fds();
    run_threads(4, restart_own_set);
    while (thread_count() > 1)
        usleep(5000);
    CHECK_EQ(open_fds(), before);
}

static volatile sig_atomic_t rebuilds;

/* The main thread is in PAPI_read or between two, so no lock of malloc's is held. */
static void rebuild_set(int number)
{
    (void)number;
    OK(PAPI_stop(shared_set, NULL));
    /* It is refused if the read was one that passes the gate. */
    if (PAPI_remove_event(shared_set, PAPI_TOT_CYC) == PAPI_OK) {
        OK(PAPI_add_event(shared_set, PAPI_TOT_CYC));
        rebuilds++;
    }
    OK(PAPI_start(shared_set));
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

TEST(a_user_space_read_survives_a_handler_that_replaces_its_counters)
{
    need_leases();
    shared_set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    OK(PAPI_start(shared_set));
    signal(SIGALRM, rebuild_set);
    raise(SIGALRM);
    while (rebuilds < 40) {
        long long counts[2] = {-1, -1};
        OK(PAPI_read(shared_set, counts));
        CHECK(counts[0] >= 0 && counts[1] >= 0);
    }
    signal(SIGALRM, SIG_IGN);
}
