/* Calls that the program leaves by cancellation, by a jump or by a fork in a signal handler. */
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "regions.h"

static int set;
static long long counts[4];
static const char *event = FAULTS;

static void alarm_in(long microseconds, void (*handler)(int))
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static int tries(void) { return in_guest() || under_memcheck() ? 8 : 30; }

/* ---- Cancellation ---- */

static volatile bool made_every_call;

static void *call_everything_while_cancelled(void *unused)
{
    PAPI_dmem_info_t memory;
    PAPI_event_info_t info;
    int code = PAPI_NATIVE_MASK;
    pthread_cancel(pthread_self());
    region("first", 0);
    FAILS(PAPI_hl_region_end("never begun"), PAPI_EINVAL); /* It writes a warning. */
    OK(PAPI_get_dmem_info(&memory));
    CHECK(PAPI_get_hardware_info() && PAPI_get_executable_info() && PAPI_get_component_info(0));
    CHECK(PAPI_get_virt_cyc() > 0 && PAPI_get_real_cyc() > 0);
    OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    OK(PAPI_get_event_info(code, &info));
    set = set_with("net:::lo:rx:bytes");
    OK(PAPI_start(set));
    OK(PAPI_stop(set, counts));
    OK(PAPI_set_debug(PAPI_VERB_ECONT));
    FAILS(PAPI_stop(set, counts), PAPI_ENOTRUN);
    PAPI_perror("on purpose");
    PAPI_shutdown();
    made_every_call = true;
    pthread_testcancel();
    return unused;
}

static void *outcome_of(void *(*body)(void *))
{
    pthread_t thread;
    void *outcome;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, &outcome) == 0);
    return outcome;
}

TEST(no_call_is_a_cancellation_point)
{
    setenv("PAPI_EVENTS", FAULTS, 1);
    CHECK(outcome_of(call_everything_while_cancelled) == PTHREAD_CANCELED);
    CHECK(made_every_call);
}

static void exit_the_thread(int number) { pthread_exit((void *)(long)number); }

static void mask_alarm(int how)
{
    sigset_t alarm;
    sigemptyset(&alarm), sigaddset(&alarm, SIGALRM);
    pthread_sigmask(how, &alarm, NULL);
}

static void *read_until_the_handler_exits(void *unused)
{
    OK(PAPI_start(set));
    fault_pages(50);
    mask_alarm(SIG_UNBLOCK);
    for (alarm_in(1000, exit_the_thread);;)
        PAPI_read(set, counts);
    return unused;
}

TEST(a_handler_may_end_a_thread_that_is_inside_a_call)
{
    mask_alarm(SIG_BLOCK);
    for (int try = 0; try < tries(); try++) {
        set = set_with(FAULTS);
        CHECK(outcome_of(read_until_the_handler_exits) == (void *)SIGALRM);
        OK(PAPI_stop(set, counts));
        CHECK(counts[0] >= 50);
        OK(PAPI_cleanup_eventset(set));
        OK(PAPI_destroy_eventset(&set));
    }
}

static void exit_from_overflow(int handle, void *address, long long vector, void *context)
{
    (void)handle, (void)address, (void)vector, (void)context;
    pthread_exit(&set);
}

static void *overflow_once(void *unused)
{
    OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, exit_from_overflow));
    OK(PAPI_start(set));
    fault_pages(100000);
    return unused;
}

TEST(an_overflow_handler_may_end_its_thread)
{
    skip_under_memcheck("Valgrind delivers signals late");
    set = set_with(FAULTS);
    CHECK(outcome_of(overflow_once) == &set);
    OK(PAPI_stop(set, counts));
    CHECK(counts[0] >= 100);
}

/* ---- Jumps ---- */

static sigjmp_buf timeout;

static void jump(int number) { siglongjmp(timeout, number); }

/* Repeats a step until a handler jumps out of it. */
static void until_timeout(int try, void (*step)(void))
{
    if (!sigsetjmp(timeout, 1))
        for (alarm_in(500 + 37 * try, jump);;)
            step();
}

static void read_step(void) { PAPI_read(set, counts), PAPI_accum(set, counts); }
static void restart_step(void) { PAPI_stop(set, counts), PAPI_start(set); }
static void change_step(void)
{
    PAPI_stop(set, counts);
    PAPI_add_named_event(set, TASK_CLOCK), PAPI_remove_named_event(set, TASK_CLOCK);
}

static void check_a_run(void)
{
    if (strcmp(event, FAULTS) == 0)
        return CHECK_FAULTS(faults_of_a_run(set, 100), 100);
    OK(PAPI_start(set));
    run_loop(100000);
    OK(PAPI_stop(set, counts));
    CHECK_INSTRUCTIONS(counts[0], 100000);
}

static void check_jumps_out_of(void (*step)(void))
{
    init_library();
    int before = open_fds();
    for (int try = 0; try < tries(); try++) {
        set = set_with(event);
        OK(PAPI_start(set));
        until_timeout(try, step);
        int stopped = PAPI_stop(set, counts);
        CHECK(stopped == PAPI_OK || (stopped == PAPI_ENOTRUN && step != read_step));
        if (try % 2)
            check_a_run();
        PAPI_remove_named_event(set, TASK_CLOCK);
        OK(PAPI_add_named_event(set, MINOR_FAULTS));
        check_a_run();
        OK(PAPI_cleanup_eventset(set));
        OK(PAPI_destroy_eventset(&set));
    }
    CHECK_EQ(open_fds(), before);
}

TEST(a_set_outlasts_a_jump_out_of_a_read) { check_jumps_out_of(read_step); }
TEST(a_set_outlasts_a_jump_out_of_a_start_or_stop) { check_jumps_out_of(restart_step); }
TEST(a_set_outlasts_a_jump_out_of_a_change) { check_jumps_out_of(change_step); }

TEST(a_set_of_hardware_events_outlasts_jumps)
{
    need_pmu();
    event = "perf::INSTRUCTIONS";
    check_jumps_out_of(read_step);
    check_jumps_out_of(restart_step);
}

static void never_called(int handle, void *address, long long vector, void *context)
{
    (void)handle, (void)address, (void)vector, (void)context;
}

TEST(the_overflow_signal_is_given_back_after_a_jump)
{
    for (int try = 0; try < 5; try++) {
        set = set_with(FAULTS);
        OK(PAPI_overflow(set, code_of(FAULTS), 1000000, 0, never_called));
        OK(PAPI_start(set));
        until_timeout(try, read_step);
        OK(PAPI_stop(set, counts));
        OK(PAPI_cleanup_eventset(set));
        CHECK(signal(SIGRTMIN + 2, SIG_DFL) == SIG_DFL);
    }
}

static pthread_barrier_t turn;

static void *start_and_exit(void *counted)
{
    OK(PAPI_attach(set, (long)counted));
    OK(PAPI_start(set));
    pthread_barrier_wait(&turn), pthread_barrier_wait(&turn);
    return NULL;
}

TEST(a_run_on_another_thread_outlasts_its_starter_and_a_jump)
{
    pthread_t starter;
    pthread_barrier_init(&turn, NULL, 2);
    set = set_with(FAULTS);
    mask_alarm(SIG_BLOCK);
    CHECK(pthread_create(&starter, NULL, start_and_exit, (void *)(long)getpid()) == 0);
    mask_alarm(SIG_UNBLOCK);
    pthread_barrier_wait(&turn);
    for (int try = 0; try < 5; try++)
        until_timeout(try, read_step);
    pthread_barrier_wait(&turn);
    pthread_join(starter, NULL);
    OK(PAPI_reset(set));
    fault_pages(100);
    OK(PAPI_stop(set, counts));
    CHECK_FAULTS(counts[0], 100);
}

static void counters_step(void) { PAPI_read_counters(counts, 1); }

TEST(papi_5_counters_outlast_a_jump)
{
    int code = code_of(FAULTS);
    OK(PAPI_start_counters(&code, 1));
    for (int try = 0; try < tries(); try++) {
        until_timeout(try, counters_step);
        OK(PAPI_read_counters(counts, 1));
        fault_pages(100);
        OK(PAPI_read_counters(counts, 1));
        CHECK_FAULTS(counts[0], 100);
    }
}

static void region_step(void) { PAPI_hl_region_begin("cut"), PAPI_hl_read("cut"), PAPI_hl_region_end("cut"); }

static void regions_with_timeouts(void)
{
    for (int try = 0; try < tries(); try++) {
        until_timeout(try, region_step);
        region_step();
        PAPI_hl_region_end("cut");
        region("after", 100);
    }
}

TEST(regions_outlast_a_jump)
{
    run_regions(FAULTS, regions_with_timeouts);
    const struct json *reports = load_reports(REPORTS);
    CHECK_EQ(regions_named(reports, "after"), tries());
    for (int try = 0; try < tries(); try++)
        CHECK_FAULTS(number_of(nth_region(reports, "after", try), FAULTS), 100);
}

/* ---- A fork in a handler ---- */

static volatile pid_t child;

static void fork_now(int number) { (void)number, child = fork(); }

static void check_forks_during_reads(void)
{
    mallopt(M_PERTURB, 0xa5); /* A read of freed memory then gives nonsense. */
    set = set_with(event);
    OK(PAPI_start(set));
    for (int try = 0; try < tries(); try++) {
        int code = PAPI_OK, status;
        child = -1;
        for (alarm_in(500 + 37 * try, fork_now); child < 0;)
            code = PAPI_read(set, counts);
        if (child == 0) {
            CHECK(code == PAPI_ECLOST || (code == PAPI_OK && counts[0] >= 0 && counts[0] < 1LL << 44));
            FAILS(PAPI_read(set, counts), PAPI_ECLOST);
            check_a_run();
            OK(PAPI_cleanup_eventset(set));
            _exit(0);
        }
        OK(code);
        CHECK(waitpid(child, &status, 0) == child);
        CHECK_EQ(status, 0);
    }
    OK(PAPI_stop(set, counts));
}

TEST(a_handler_may_fork_during_a_read) { check_forks_during_reads(); }

TEST(a_handler_may_fork_during_a_user_space_read)
{
    need_pmu();
    event = "perf::INSTRUCTIONS";
    check_forks_during_reads();
}
