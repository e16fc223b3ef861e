/* Software-defined events, with this project's libsde, with Debian's and with conda-forge's. */
#include "sde.h"

enum { DELTA = PAPI_SDE_DELTA, WRITABLE = PAPI_SDE_RW, INSTANT = PAPI_SDE_INSTANT };
enum { LONG_LONG = PAPI_SDE_long_long, DOUBLE = PAPI_SDE_double };

#define SDE_TEST(name)                                                                             \
    static void name(void);                                                                        \
    TEST(name##_own) { load_own(), name(); }                                                       \
    TEST(name##_debian) { load_from_debian(), name(); }                                            \
    TEST(name##_conda) { load_from_conda(), name(); }                                              \
    static void name(void)

static long long steps, depth;

SDE_TEST(sde_reads_and_writes_delta_and_instant_counters)
{
    static double residual;
    steps = 100, depth = 7;
    SDE(register_counter, library, "steps", DELTA | WRITABLE, LONG_LONG, &steps);
    SDE(register_counter, library, "depth", INSTANT | WRITABLE, LONG_LONG, &depth);
    SDE(register_counter, library, "residual", INSTANT, DOUBLE, &residual);
    CHECK_STR(listing_of("sde"), "sde:::Solver::steps sde:::Solver::depth sde:::Solver::residual ");

    int set = set_with("sde:::Solver::steps", "sde:::solver::DEPTH", "Solver::residual");
    long long values[3];
    OK(PAPI_start(set));
    steps += 5, depth = -3, residual = 0.25;
    OK(PAPI_read(set, values));
    CHECK(values[0] == 5 && values[1] == -3 && as_double(values[2]) == 0.25);
    OK(PAPI_reset(set));
    steps += 2;
    OK(PAPI_read(set, values));
    CHECK(values[0] == 2 && values[1] == -3);
    values[0] = 40, values[1] = 9;
    OK(PAPI_write(set, values));
    CHECK(steps == 40 && depth == 9 && residual == 0.25);
    steps++;
    OK(PAPI_stop(set, values));
    CHECK(values[0] == 41 && values[1] == 9);
}

SDE_TEST(sde_passes_on_a_description)
{
    skip_under_memcheck("libsde loses the description that it replaces");
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    SDE(describe_counter, library, "steps", "Steps taken");
    CHECK_STR(info_of("sde:::Solver::steps").long_descr, "Steps taken");
}

SDE_TEST(sde_waits_for_a_counter_that_is_registered_late)
{
    int set = set_with("sde:::Solver::steps");
    long long value;
    FAILS(PAPI_query_named_event("Solver::unheard_of"), PAPI_ENOEVNT);
    CHECK_STR(listing_of("sde"), "");
    OK(PAPI_start(set));
    redirect(STDERR_FILENO, "stderr");
    OK(PAPI_read(set, &value));
    CHECK_EQ(value, -1);
    CHECK_CONTAINS(read_file("stderr"), "no library has registered sde:::Solver::steps");
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    steps += 3;
    OK(PAPI_read(set, &value));
    CHECK_EQ(value, 3);
}

static void remove_and_register_again(void)
{
    long long value;
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    int set = set_with("sde:::Solver::steps");
    OK(PAPI_start(set));
    SDE(unregister_counter, library, "steps");
    FAILS(PAPI_stop(set, &value), PAPI_ECLOST);

    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    OK(PAPI_start(set));
    steps += 4;
    OK(PAPI_stop(set, &value));
    CHECK_EQ(value, 4);
}

/* Debian's libsde reads freed memory once a counter is removed. */
TEST(sde_notices_that_a_counter_is_removed_own) { load_own(), remove_and_register_again(); }
TEST(sde_notices_that_a_counter_is_removed_conda) { load_from_conda(), remove_and_register_again(); }

SDE_TEST(sde_tells_a_set_whose_zero_another_has_moved)
{
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    SDE(register_counter, library, "depth", INSTANT, LONG_LONG, &depth);
    int first = set_with("sde:::Solver::steps"), gauge = set_with("sde:::Solver::depth");
    int second = set_with("sde:::Solver::steps", "sde:::Solver::depth");
    long long values[2];
    OK(PAPI_start(first));
    OK(PAPI_start(gauge));
    steps = 10, depth = 6;
    OK(PAPI_start(second));
    FAILS(PAPI_read(first, values), PAPI_ECLOST);
    OK(PAPI_read(gauge, values));
    CHECK_EQ(values[0], 6);
}

static volatile int calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    CHECK(set >= 0 && address && context && vector == 1);
    calls++;
}

SDE_TEST(sde_overflows_at_the_increment_that_passes_the_threshold)
{
    void *counter;
    SDE(create_counter, library, "hits", DELTA, &counter);
    int set = set_with("sde:::Solver::hits");
    long long sum = 0;
    if (!dlsym(RTLD_DEFAULT, "papi_sde_check_overflow_status"))
        SKIP("a program that is linked with libpapi.a does not export the hook");
    OK(PAPI_overflow(set, code_of("sde:::Solver::hits"), 10, 0, count_call));
    OK(PAPI_start(set));
    for (int hits = 1; hits <= 1000; hits++) {
        SDE(inc_counter, counter, 1LL);
        CHECK_EQ(calls, hits / 10);
        if (hits % 37 == 0)
            OK(PAPI_accum(set, &sum));
    }
    OK(PAPI_accum(set, &sum));
    CHECK_EQ(sum, 1000);
}

static int read_in_handler, stop_in_handler;

static void use_set(int set, void *address, long long vector, void *context)
{
    long long value;
    (void)address, (void)vector, (void)context;
    read_in_handler = PAPI_read(set, &value);
    stop_in_handler = PAPI_stop(set, &value);
    calls++;
}

SDE_TEST(sde_is_refused_to_an_overflow_handler_and_counts_on)
{
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    int set = set_with("sde:::Solver::steps");
    OK(PAPI_overflow(set, code_of("sde:::Solver::steps"), 100, 0, use_set));
    OK(PAPI_start(set));
    steps += 150;
    while (!calls)
        spin_ms(1);
    CHECK_EQ(read_in_handler, PAPI_ENOSUPP);
    CHECK_EQ(stop_in_handler, PAPI_ENOSUPP);
    CHECK_CONTAINS(PAPIX_last_error(), "takes locks");
    long long value;
    OK(PAPI_stop(set, &value));
    CHECK_EQ(value, 150);
}

SDE_TEST(sde_watches_a_variable_by_timer)
{
    steps = 12345;
    SDE(register_counter, library, "steps", DELTA, LONG_LONG, &steps);
    int set = set_with("sde:::Solver::steps");
    OK(PAPI_overflow(set, code_of("sde:::Solver::steps"), 100, 0, count_call));
    OK(PAPI_start(set));
    steps += 750;
    void *busy;
    SDE(create_counter, library, "busy", DELTA, &busy);
    /* Nearly every tick finds this thread inside libsde's lock. */
    int (*increment)(void *, long long) = dlsym(libsde, "papi_sde_inc_counter");
    for (long long until = PAPI_get_virt_usec() + 100 * 1000; !calls || PAPI_get_virt_usec() < until;)
        for (int round = 0; round < 1000; round++)
            increment(busy, 1);
    spin_ms(30);
    CHECK_EQ(calls, 7);
}

SDE_TEST(sde_hands_over_a_recorder_once_for_each_read)
{
    void *recorder;
    SDE(create_recorder, library, "trace", sizeof steps, NULL, &recorder);
    int set = set_with("sde:::Solver::trace:CNT", "sde:::Solver::trace");
    FAILS(PAPI_overflow(set, code_of("sde:::Solver::trace"), 1, 0, count_call), PAPI_EINVAL);
    OK(PAPI_start(set));
    OK(PAPI_reset(set));
    for (steps = 0; steps < 3; steps++)
        SDE(record, recorder, sizeof steps, &steps);
    long long values[2];
    OK(PAPI_stop(set, values));
    long long *trace = (long long *)values[1];
    CHECK(values[0] == 3 && trace[0] == 0 && trace[2] == 2);
    free(trace);
}
