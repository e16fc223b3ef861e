/* Calls from the code that runs as a thread or the process ends. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "regions.h"

/* What C++ calls for a thread_local object. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *image);
extern void *__dso_handle;

static int set;
static pthread_key_t key;

static void begin_work(void)
{
    set = set_with(FAULTS);
    OK(PAPI_hl_region_begin("whole"));
    OK(PAPI_start(set));
    fault_pages(1000);
}

static void end_work(void)
{
    long long count;
    fault_pages(1000);
    OK(PAPI_stop(set, &count));
    CHECK_FAULTS(count, 2000);
    OK(PAPI_hl_region_end("whole"));
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 100), 100);
    region("late", 100);
}

static void check_both_regions(void (*program)(void))
{
    run_regions(FAULTS, program);
    const struct json *reports = load_reports(REPORTS);
    CHECK_RANGE(number_of(region_named(reports, "whole"), FAULTS), 2000, 2000 + 3 * STRAY_FAULTS);
    CHECK_FAULTS(number_of(region_named(reports, "late"), FAULTS), 100);
}

static void end_work_in(void *rounds_to_go)
{
    if ((long)rounds_to_go > 1)
        pthread_setspecific(key, (char *)rounds_to_go - 1);
    else
        end_work();
}

static long rounds;

static void thread_with_a_key(int unused)
{
    (void)unused;
    begin_work();
    CHECK(pthread_key_create(&key, end_work_in) == 0); /* After the library's keys, so its destructor is too. */
    pthread_setspecific(key, (void *)rounds);
}

static void key_program(void)
{
    int before = open_fds();
    run_threads(1, thread_with_a_key);
    CHECK_EQ(open_fds(), before);
}

TEST(every_call_works_in_a_keys_destructor) { rounds = 1, check_both_regions(key_program); }
TEST(every_call_works_in_a_keys_second_round) { rounds = 2, check_both_regions(key_program); }

static void all_work_in(void *unused) { (void)unused, begin_work(), end_work(); }

static void thread_that_only_sets_a_key(int unused) { (void)unused, pthread_setspecific(key, &key); }

static void first_use_program(void)
{
    int before = open_fds();
    region("so that the library's keys come first", 0);
    OK(PAPI_hl_stop());
    CHECK(pthread_key_create(&key, all_work_in) == 0);
    run_threads(1, thread_that_only_sets_a_key);
    CHECK_EQ(open_fds(), before);
}

TEST(a_thread_may_make_its_first_call_in_a_keys_destructor) { check_both_regions(first_use_program); }

static void thread_with_an_object(int unused)
{
    (void)unused;
    __cxa_thread_atexit_impl(end_work_in, NULL, &__dso_handle);
    begin_work();
}

static void object_program(void) { run_threads(1, thread_with_an_object); }
TEST(every_call_works_in_a_thread_local_destructor) { check_both_regions(object_program); }

static void atexit_program(void) { atexit(end_work), begin_work(); }
TEST(every_call_works_in_an_exit_handler) { check_both_regions(atexit_program); }

static bool ends_in_destructor;
__attribute__((destructor)) static void at_unload(void)
{
    if (ends_in_destructor)
        end_work();
}

static void destructor_program(void) { ends_in_destructor = true, begin_work(); }
TEST(every_call_works_in_an_elf_destructor) { check_both_regions(destructor_program); }

static void exit_with_nobody_listening(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    dup2(ends[1], STDOUT_FILENO), dup2(ends[1], STDERR_FILENO);
    signal(SIGPIPE, SIG_DFL), signal(SIGXFSZ, SIG_DFL);
    setenv("PAPI_EVENTS", FAULTS ",no-such-event", 1), setenv("PAPI_REPORT", "1", 1), setenv("PAPI_HL_VERBOSE", "1", 1);
    region("a", 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, 10}) == 0);
    exit(42);
}

TEST(a_closed_pipe_or_a_file_size_limit_leaves_the_exit_status_alone)
{
    int status = run_in_child(exit_with_nobody_listening);
    CHECK(WIFEXITED(status));
    CHECK_EQ(WEXITSTATUS(status), 42);
}
