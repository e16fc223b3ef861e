/* Overflow: how often the handler is called, with what, and what it may do. */
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>

#include "common.h"
#include "sections.h"

static volatile long calls, calls_by_event[4], calls_in_place;
static const char *place_start, *place_end;

static void *program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__powerpc64__)
    return (void *)context->uc_mcontext.regs->nip;
#elif defined(__riscv)
    return (void *)context->uc_mcontext.__gregs[REG_PC];
#else
    return (void *)context->uc_mcontext.pc;
#endif
}

static void count_call(int set, void *address, long long vector, void *context)
{
    int positions[4], number = LENGTH(positions);
    OK(PAPI_get_overflow_event_index(set, vector, positions, &number));
    CHECK_EQ(number, 1);
    CHECK(address == program_counter(context));
    calls++;
    calls_by_event[positions[0]]++;
    calls_in_place += (const char *)address >= place_start && (const char *)address < place_end;
    errno = EBADMSG;
}

static void watch(int set, const char *event, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    skip_under_memcheck("Valgrind delivers signals late, and causes events of its own");
    OK(PAPI_overflow(set, code_of(event), threshold, flags, handler));
}

#define CHECK_CALLS(made, count, threshold) CHECK_RANGE(made, (count) / (threshold) - 1, (count) / (threshold))

TEST(overflow_single_event)
{
    int set = set_with(FAULTS);
    long long count;
    watch(set, FAULTS, 100, 0, count_call);
    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_OVERFLOWING);
    place_start = SECTION_START(first), place_end = SECTION_END(first);
    for (int run = 0; run < 3; run++) {
        calls = calls_in_place = errno = 0;
        OK(PAPI_start(set));
        fault_in_first(5050);
        OK(PAPI_stop(set, &count));
        CHECK_FAULTS(count, 5050);
        CHECK_EQ(calls, 50);
        CHECK_EQ(calls_in_place, 50);
        CHECK(errno != EBADMSG);
    }
}

TEST(overflow_on_every_event_loses_no_call_and_no_count)
{
    int set = set_with(FAULTS);
    long pages = in_guest() ? 2000 : 20000;
    watch(set, FAULTS, 1, 0, count_call);
    long long count = faults_of_a_run(set, pages);
    CHECK_FAULTS(count, pages);
    CHECK_CALLS(calls, count, 1);
}

TEST(overflow_on_two_events_tells_them_apart)
{
    int set = set_with(TASK_CLOCK, FAULTS, MINOR_FAULTS);
    long long counts[3];
    watch(set, FAULTS, 100, 0, count_call);
    watch(set, MINOR_FAULTS, 250, PAPI_OVERFLOW_FORCE_SW, count_call);
    OK(PAPI_remove_named_event(set, TASK_CLOCK));
    OK(PAPI_start(set));
    fault_pages(2020);
    OK(PAPI_stop(set, counts));
    CHECK_EQ(calls_by_event[0], 20);
    CHECK_EQ(calls_by_event[1], 8);
}

TEST(overflow_is_switched_off_by_threshold_zero)
{
    int set = set_with(FAULTS), code = code_of(FAULTS);
    FAILS(PAPI_overflow(set, code, 0, 0, NULL), PAPI_EINVAL);
    FAILS(PAPI_overflow(set, code, -1, 0, count_call), PAPI_EINVAL);
    FAILS(PAPI_overflow(set, code_of(TASK_CLOCK), 10, 0, count_call), PAPI_ENOEVNT);
    watch(set, FAULTS, 10, 0, count_call);
    OK(PAPI_overflow(set, code, 0, 0, NULL));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_FAULTS(faults_of_a_run(set, 500), 500);
    CHECK_EQ(calls, 0);
}

TEST(overflow_on_a_clock_keeps_up_at_a_high_rate)
{
    /* The witness counts the same clock without overflow. The thread's CPU time would not do: it also
     * includes a part of each context switch. */
    int set = set_with(TASK_CLOCK), witness = set_with(TASK_CLOCK);
    long long count, witnessed = 0;
    watch(set, TASK_CLOCK, 100000, 0, count_call);
    OK(PAPI_start(set));
    OK(PAPI_start(witness));
    while (witnessed < 100000000) {
        spin_ms(1);
        OK(PAPI_read(witness, &witnessed));
    }
    OK(PAPI_stop(set, &count));
    CHECK(count >= witnessed);
    CHECK_RANGE(calls, count / 100000 * 0.8, count / 100000);
}

TEST(overflow_on_a_derived_event_follows_its_value)
{
    write_file("events", "EVENT,WEIGHTED,DERIVED_INFIX,N0+3*N1," FAULTS "," MINOR_FAULTS "\n");
    setenv("PAPI_USER_EVENTS_FILE", "events", 1);
    int set = set_with("WEIGHTED");
    watch(set, "WEIGHTED", 1000, 0, count_call);
    long long count = faults_of_a_run(set, 5100);
    CHECK_FAULTS(count / 4, 5100);
    CHECK_CALLS(calls, count, 1000);
}

static volatile long long previous_count;

static void read_and_reset(int set, void *address, long long vector, void *context)
{
    long long count;
    count_call(set, address, vector, context);
    OK(PAPI_read(set, &count));
    CHECK_RANGE(count, 99, 101);
    OK(PAPI_reset(set));
}

TEST(overflow_handler_may_read_and_reset)
{
    int set = set_with(FAULTS);
    watch(set, FAULTS, 100, 0, read_and_reset);
    OK(PAPI_start(set) | PAPI_stop(set, NULL));
    long long rest = faults_of_a_run(set, 3050);
    CHECK_EQ(calls, 30);
    CHECK_FAULTS(rest, 50);
}

static void stop_own_set(int set, void *address, long long vector, void *context)
{
    long long count;
    count_call(set, address, vector, context);
    OK(PAPI_stop(set, &count));
    previous_count = count;
}

TEST(overflow_handler_may_stop_and_nothing_fires_afterwards)
{
    int set = set_with(FAULTS, MINOR_FAULTS);
    OK(PAPI_remove_named_event(set, MINOR_FAULTS));
    watch(set, FAULTS, 100, 0, stop_own_set);
    for (int run = 1; run <= 2; run++) {
        sigset_t all, old, pending;
        OK(PAPI_start(set));
        fault_pages(150);
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &old);
        fault_pages(1000);
        sigpending(&pending);
        sigprocmask(SIG_SETMASK, &old, NULL);
        CHECK(!sigismember(&pending, PAPI_get_component_info(0)->hardware_intr_sig));
        CHECK_EQ(calls, run);
        CHECK_FAULTS(previous_count, 100);
        FAILS(PAPI_stop(set, NULL), PAPI_ENOTRUN);
    }
}

TEST(overflow_survives_a_full_signal_queue_and_a_shutdown_with_signals_pending)
{
    sigset_t all, old;
    int set = set_with(FAULTS);
    long long count;
    watch(set, FAULTS, 1, 0, count_call);
    CHECK_EQ(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){50, 50}), 0);
    sigfillset(&all);
    OK(PAPI_start(set));
    sigprocmask(SIG_BLOCK, &all, &old);
    fault_pages(1000);
    sigprocmask(SIG_SETMASK, &old, NULL);
    OK(PAPI_read(set, &count));
    CHECK_FAULTS(calls, 1000);

    sigprocmask(SIG_BLOCK, &all, NULL);
    long before = calls;
    fault_pages(100);
    PAPI_shutdown();
    sigprocmask(SIG_SETMASK, &old, NULL);
    CHECK_EQ(calls, before);
}

static void cause_more_than_the_threshold(int set, void *address, long long vector, void *context)
{
    count_call(set, address, vector, context);
    fault_pages(30);
}

TEST(overflow_handler_that_outpaces_its_threshold_does_not_hang_the_program)
{
    int set = set_with(FAULTS);
    watch(set, FAULTS, 10, 0, cause_more_than_the_threshold);
    long long count = faults_of_a_run(set, 5000);
    CHECK_RANGE(calls, 10, 500);
    CHECK_FAULTS(count, 5000 + 30 * calls);
}

static __thread volatile long own_calls;

static void count_own_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    own_calls++;
}

static void overflow_in_thread(int index)
{
    int set = set_with(FAULTS), threshold = 50 * (index + 1);
    watch(set, FAULTS, threshold, 0, count_own_call);
    long long count = faults_of_a_run(set, 2000);
    CHECK_FAULTS(count, 2000);
    CHECK_CALLS(own_calls, count, threshold);
}

TEST(overflow_goes_to_each_thread_for_its_own_events)
{
    init_library();
    run_threads(8, overflow_in_thread);
}

TEST(overflow_is_refused_where_the_address_would_be_another_threads)
{
    int set = set_with(FAULTS);
    OK(set_granularity_of(set, PAPI_GRN_PROC));
    FAILS(PAPI_overflow(set, code_of(FAULTS), 10, 0, count_call), PAPI_EINVAL);
    OK(set_granularity_of(set, PAPI_GRN_THR));
    watch(set, FAULTS, 10, 0, count_call);
    FAILS(PAPI_attach(set, (unsigned long)getppid()), PAPI_EINVAL);
}

/* The kernel looks at a thread's timers on its tick, whose length is the resolution of the coarse clocks. */
static long long ticks_so_far(void)
{
    struct timespec tick;
    CHECK_EQ(clock_getres(CLOCK_MONOTONIC_COARSE, &tick), 0);
    return PAPI_get_virt_nsec() / tick.tv_nsec;
}

static long long cycles_with_overflow(int threshold, int flags, long loops)
{
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    watch(set, "PAPI_TOT_CYC", threshold, flags, count_call);
    place_start = SECTION_START(first), place_end = SECTION_END(first);
    long long first_tick = ticks_so_far(), instructions = loops * WIDE_LOOP_INSTRUCTIONS;
    OK(PAPI_start(set));
    loop_in_first(loops);
    OK(PAPI_stop(set, counts));
    /* The instructions of the calls are counted too, and so is the timer's look at the count on every tick. */
    long long ticks = flags & PAPI_OVERFLOW_FORCE_SW ? ticks_so_far() - first_tick : 0;
    CHECK_RANGE(counts[0], instructions, instructions + 6000 * (calls + 1) + 1500 * ticks);
    CHECK_EQ(calls_by_event[1], calls);
    return counts[1];
}

TEST(overflow_on_cycles_is_exact_and_has_the_true_address)
{
    need_pmu();
    long long cycles = cycles_with_overflow(1000000, 0, 600000);
    CHECK_CALLS(calls, cycles, 1000000);
    CHECK_RANGE(calls_in_place, calls - 1, calls);
}

TEST(overflow_forced_into_software_uses_a_timer)
{
    need_pmu();
    long long cycles = cycles_with_overflow(50000000, PAPI_OVERFLOW_FORCE_SW, in_guest() ? 1400000 : 60000000);
    CHECK(calls >= 4);
    CHECK_CALLS(calls, cycles, 50000000);
    CHECK_RANGE(calls_in_place, calls - 1, calls);
}

TEST(overflow_on_instructions_is_exact)
{
    need_pmu();
    need_tick();
    int set = set_with("PAPI_TOT_INS");
    long long count;
    watch(set, "PAPI_TOT_INS", 500000, 0, count_call);
    OK(PAPI_start(set));
    run_wide_loop(202000);
    OK(PAPI_stop(set, &count));
    CHECK_CALLS(calls, count, 500000);
}

TEST(overflow_with_a_tiny_threshold_ends_and_keeps_the_count)
{
    need_pmu();
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    long loops = in_guest() ? 500000 : 5000000;
    watch(set, "PAPI_TOT_CYC", 50, 0, count_own_call);
    OK(PAPI_start(set));
    run_loop(loops);
    OK(PAPI_stop(set, counts));
    CHECK(own_calls > 0);
    CHECK_RANGE(counts[0], loops * LOOP_INSTRUCTIONS * 0.99, 1e10);
}
