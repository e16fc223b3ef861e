/* A child never touches its parent's counters, and can count for itself. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common.h"

static int parents_set, descriptors_before;
static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

static void meddle_then_count(void)
{
    long long count = -1;
    FAILS(PAPI_read(parents_set, &count), PAPI_ECLOST);
    CHECK_CONTAINS(PAPIX_last_error(), "parent");
    CHECK(PAPI_stop(parents_set, &count) < 0);
    CHECK_EQ(count, -1);
    CHECK_FAULTS(faults_of_a_run(parents_set, 3000), 3000);
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 200), 200);
    PAPI_shutdown();
    CHECK_EQ(open_fds(), descriptors_before);
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 200), 200);
}

/* The parent takes a fault for each page that it writes after the fork. */
static void check_parent_counts_on(void)
{
    long long before, after;
    OK(PAPI_read(parents_set, &before));
    CHECK_RANGE(before, 500, 700);
    fault_pages(1000);
    OK(PAPI_stop(parents_set, &after));
    CHECK_FAULTS(after - before, 1000);
}

static void start_parent(void)
{
    descriptors_before = open_fds();
    parents_set = set_with(FAULTS);
    OK(PAPI_start(parents_set));
    fault_pages(500);
}

TEST(fork_child_counts_for_itself_and_leaves_the_parent_alone)
{
    start_parent();
    CHECK_EQ(run_in_child(meddle_then_count), 0);
    check_parent_counts_on();
}

TEST(fork_without_the_handlers_is_noticed_too)
{
    skip_under_memcheck("Valgrind knows only the C library's fork");
    start_parent();
    int status;
    pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) {
        meddle_then_count();
        _exit(0);
    }
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
    check_parent_counts_on();
}

static void read_hardware_in_child(void)
{
    long long counts[2];
    FAILS(PAPI_read(parents_set, counts), PAPI_ECLOST);
    OK(PAPI_start(parents_set));
    run_loop(3000000);
    OK(PAPI_read(parents_set, counts));
    CHECK_INSTRUCTIONS(counts[0], 3000000);
}

TEST(fork_child_does_not_read_the_parents_pages)
{
    need_pmu();
    long long counts[2];
    parents_set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    OK(PAPI_start(parents_set));
    CHECK_EQ(run_in_child(read_hardware_in_child), 0);
    OK(PAPI_reset(parents_set));
    run_loop(1000000);
    OK(PAPI_read(parents_set, counts));
    CHECK_INSTRUCTIONS(counts[0], 1000000);
}

static void overflow_in_child(void)
{
    fault_pages(1000);
    CHECK_EQ(calls, 0);
    faults_of_a_run(parents_set, 5500);
    CHECK_EQ(calls, 5);
}

TEST(fork_child_gets_no_overflow_until_it_starts_the_set)
{
    skip_under_memcheck("Valgrind delivers signals late, and causes events of its own");
    parents_set = set_with(FAULTS);
    OK(PAPI_overflow(parents_set, code_of(FAULTS), 1000, 0, count_call));
    OK(PAPI_start(parents_set));
    CHECK_EQ(run_in_child(overflow_in_child), 0);
    CHECK_EQ(calls, 0);
    fault_pages(2000);
    CHECK_EQ(calls, 2);
}

TEST(fork_child_that_keeps_our_descriptors_does_not_spoil_a_removal)
{
    skip_under_memcheck("Valgrind knows only the C library's fork");
    int set = set_with(FAULTS, TASK_CLOCK, MINOR_FAULTS);
    long long counts[2];
    pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0)
        pause();
    OK(PAPI_remove_named_event(set, TASK_CLOCK));
    OK(PAPI_start(set));
    fault_pages(300);
    OK(PAPI_stop(set, counts));
    kill(pid, SIGKILL);
    CHECK_FAULTS(counts[1], 300);
}

static atomic_int finished;

static void count_in_child(void)
{
    int listed;
    OK(PAPI_lock(PAPI_USR1_LOCK));
    OK(PAPI_list_threads(NULL, &listed));
    CHECK_RANGE(listed, 0, 1);
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 100), 100);
    PAPI_shutdown();
    _exit(0);
}

static void fork_or_churn(int index)
{
    if (index == 0) {
        for (int child = 0; child < (in_guest() ? 4 : 40); child++)
            CHECK_EQ(run_in_child(count_in_child), 0);
        finished = 1;
    }
    while (!finished) {
        int set = set_with(FAULTS, TASK_CLOCK);
        OK(PAPI_lock(PAPI_USR1_LOCK));
        faults_of_a_run(set, 1);
        OK(PAPI_unlock(PAPI_USR1_LOCK));
        OK(PAPI_cleanup_eventset(set));
        OK(PAPI_destroy_eventset(&set));
    }
}

TEST(fork_child_of_busy_threads_can_use_the_library)
{
    skip_under_memcheck("a child loses the other threads' memory");
    init_library();
    run_threads(4, fork_or_churn);
}

static int inheritable_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 1000; fd++)
        count += fcntl(fd, F_GETFD) == 0;
    return count;
}

TEST(no_descriptor_survives_exec)
{
    int before = inheritable_descriptors(), open_before = open_fds(), set = set_with(FAULTS, TASK_CLOCK);
    OK(PAPI_overflow(set, code_of(FAULTS), 100000, 0, count_call));
    OK(PAPI_start(set));
    CHECK_EQ(open_fds(), open_before + 3);
    CHECK_EQ(inheritable_descriptors(), before);
}
