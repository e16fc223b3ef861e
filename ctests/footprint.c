/* What the library leaves of the program's own state, and how much of its stack it takes. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "regions.h"

static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

static void programs_handler(int number) { (void)number; }

static void describe_signals(char *text, size_t room)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1, used = 0; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        used += snprintf(text + used, room - used, "%d:%p:%d ", number, (void *)action.sa_handler, sigismember(&mask, number));
    }
}

TEST(signal_dispositions_and_the_mask_come_back_when_overflow_ends)
{
    char before[4096], after[4096];
    signal(SIGRTMIN + 2, programs_handler);
    describe_signals(before, sizeof before);
    for (int way = 0; way < 4; way++) {
        int set = set_with(FAULTS), code = code_of(FAULTS);
        if (PAPI_query_named_event(FAULTS ":k=1") == PAPI_OK && way % 2)
            OK(set_domain_of(set, PAPI_DOM_ALL));
        calls = 0;
        OK(PAPI_overflow(set, code, 10, 0, count_call));
        long long count = faults_of_a_run(set, 200);
        CHECK_RANGE(calls, count / 10 - 1, count / 10);
        if (way == 3)
            OK(PAPI_start(set)), PAPI_shutdown();
        else
            OK(way == 0 ? PAPI_overflow(set, code, 0, 0, NULL) : way == 1 ? PAPI_remove_event(set, code) : PAPI_cleanup_eventset(set));
        describe_signals(after, sizeof after);
        CHECK_STR(after, before);
    }
}

static void exec_while_sampling_the_kernel(void)
{
    int set = set_with(TASK_CLOCK);
    OK(set_domain_of(set, PAPI_DOM_ALL));
    OK(PAPI_overflow(set, code_of(TASK_CLOCK), in_guest() ? 400000 : 50000, 0, count_call));
    OK(PAPI_start(set));
    execl("/bin/sh", "sh", "-c", "exit 7", NULL);
    FAIL("no exec");
}

TEST(exec_with_overflow_running_starts_the_new_program)
{
    skip_under_memcheck("Valgrind's exec passes its own queue of signals on");
    need_kernel_domain();
    for (int try = 0; try < 5; try++)
        CHECK_EQ(run_in_child(exec_while_sampling_the_kernel), 7 << 8);
}

TEST(the_program_gets_the_descriptor_numbers_that_it_would_without_us)
{
    close(STDIN_FILENO);
    OK(PAPI_start(set_with(FAULTS, MINOR_FAULTS, TASK_CLOCK)));
    CHECK_EQ(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

static void check_limit_is_low(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max);
}

static void exit_without_descriptors(void)
{
    atexit(check_limit_is_low); /* It runs after the report. */
    region("a", 0);
    limit_fds(0);
}

TEST(the_report_leaves_the_descriptor_limit_as_it_was)
{
    skip_under_memcheck("Valgrind keeps the limit itself");
    run_regions(FAULTS, exit_without_descriptors);
    CHECK_EQ(regions_named(load_reports(REPORTS), "a"), 1);
}

TEST(overflow_calls_are_made_at_the_stop_if_the_signal_is_blocked)
{
    sigset_t all, mask;
    int set = set_with(FAULTS);
    redirect(STDERR_FILENO, "stderr");
    OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, count_call));
    sigfillset(&all), sigprocmask(SIG_BLOCK, &all, NULL);
    long long count = faults_of_a_run(set, 2000);
    CHECK_EQ(calls, count / 100);
    CHECK_CONTAINS(read_file("stderr"), "Leave SIGRTMIN+2 unblocked");
    sigprocmask(SIG_BLOCK, NULL, &mask);
    CHECK(sigismember(&mask, SIGRTMIN + 2));
}

static void dear_at_first(int set, void *address, long long vector, void *context)
{
    count_call(set, address, vector, context);
    if (calls <= 20)
        fault_pages(150);
}

TEST(overflow_period_recovers_after_slow_calls)
{
    skip_under_memcheck("Valgrind delivers signals late");
    int set = set_with(FAULTS), prompt = 0;
    OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, dear_at_first));
    OK(PAPI_start(set));
    while (calls <= 20)
        fault_pages(100);
    fault_pages(20 * 100); /* The next signal is still a long period away. */
    for (int block = 0; block < 100; block++) {
        long before = calls;
        fault_pages(100);
        prompt += calls > before;
    }
    OK(PAPI_stop(set, NULL));
    CHECK_RANGE(prompt, 98, 100);
}

static int tested;

static void hot_calls(void)
{
    static long long counts[16], stamp;
    static int state;
    OK(PAPI_start(tested));
    OK(PAPI_read(tested, counts));
    OK(PAPI_read_ts(tested, counts, &stamp));
    OK(PAPI_accum(tested, counts));
    OK(PAPI_reset(tested));
    OK(PAPI_state(tested, &state));
    OK(PAPI_stop(tested, counts));
    FAILS(PAPI_stop(tested, counts), PAPI_ENOTRUN);
}

/* Runs the calls on a painted stack, and sees how much of the paint is gone. */
static void check_stack_of(int set)
{
    static char stack[1 << 16];
    ucontext_t caller, callee;
    tested = set;
    hot_calls();
    memset(stack, 0x5a, sizeof stack);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, hot_calls, 0);
    swapcontext(&caller, &callee);
    size_t untouched = 0;
    while (stack[untouched] == 0x5a)
        untouched++;
    printf("%zu bytes for %d events\n", sizeof stack - untouched, PAPI_num_events(set));
    CHECK_RANGE(sizeof stack - untouched, 64, 2047);
    OK(PAPI_cleanup_eventset(set));
}

TEST(hot_calls_take_under_2_kb_of_stack)
{
    need_release_build();
    skip_under_memcheck("it reads below the stack pointer");
    check_stack_of(set_with(FAULTS, TASK_CLOCK));
    bool has_pmu = PAPI_query_named_event("perf::INSTRUCTIONS") == PAPI_OK;
    if (has_pmu)
        check_stack_of(set_with("perf::INSTRUCTIONS", "perf::CYCLES"));
    int set = set_with(FAULTS, MINOR_FAULTS, TASK_CLOCK, "perf::MAJOR-FAULTS", "perf::CPU-CLOCK", "perf::FAULTS:u=1");
    OK(PAPI_set_multiplex(set));
    for (int i = 0; has_pmu && i < 6; i++)
        OK(PAPI_add_named_event(set, instructions_alias(i)));
    check_stack_of(set);
}
