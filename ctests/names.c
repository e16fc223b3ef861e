/* What upstream accepts in an event's name or in a file of events, with no libpfm4 at hand. */
#include "components.h"

static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

TEST(names_of_libpfm_and_of_the_vendor_count_the_same_without_libpfm)
{
    need_guest_with("x86");
    if (guest_has("hybrid") || guest_has("mtl") || guest_has("filter"))
        SKIP("needs a guest with one kind of core and every event");
    setenv("PAPIX_LIBPFM", "/absent/libpfm.so.4", 1);
    /* No CPU table has these. */
    int set = guest_has("amd") ? set_with("RETIRED_NEAR_RETURNS", "ex_ret_near_ret", "rc8")
        : guest_has("srf")     ? set_with("MACHINE_CLEARS:SMC", "machine_clears.smc", "r01c3")
                               : set_with("MACHINE_CLEARS:SMC", "machine_clears.smc", "r04c3");
    long long counts[3];
    OK(PAPI_start(set));
    run_loop(1000000);
    OK(PAPI_stop(set, counts));
    CHECK(counts[2] > 0);
    CHECK_RANGE(counts[0], counts[2] * 0.99, counts[2] * 1.01);
    CHECK_RANGE(counts[1], counts[2] * 0.99, counts[2] * 1.01);
}

TEST(names_with_sampling_modifiers_count_as_without)
{
    const char *names[] = {FAULTS ":period=1000", FAULTS ":freq=100", FAULTS ":pinned=1", FAULTS ":excl=1", FAULTS ":precise=2"};
    for (int i = 0; i < LENGTH(names); i++)
        CHECK_FAULTS(faults_of_a_run(set_with(names[i]), 300), 300);
    CHECK_CONTAINS(info_of(FAULTS ":precise=2").note, "no effect");
    FAILS(PAPI_add_named_event(empty_set(), FAULTS ":period=10:freq=10"), PAPI_EATTR);
    CHECK_CONTAINS(PAPIX_last_error(), "exclude each other");
}

/* Gives the calls for each second of the thread's CPU time. The threshold alone would give none. */
static double overflow_rate(const char *name)
{
    int set = set_with(name);
    OK(PAPI_overflow(set, code_of(name), 2000000000, 0, count_call));
    long long began = PAPI_get_virt_nsec();
    OK(PAPI_start(set));
    spin_ms(300);
    OK(PAPI_stop(set, NULL));
    return calls * 1e9 / (PAPI_get_virt_nsec() - began);
}

TEST(names_with_a_frequency_overflow_at_that_rate_on_a_clock)
{
    skip_under_memcheck("Valgrind delivers signals late");
    CHECK_RANGE(overflow_rate(TASK_CLOCK ":freq=200"), 150, 201);
}

TEST(names_with_a_frequency_make_no_more_calls_than_there_are_events)
{
    int set = set_with(FAULTS ":freq=10000");
    long long faults;
    OK(PAPI_overflow(set, code_of(FAULTS ":freq=10000"), 2000000000, 0, count_call));
    skip_under_memcheck("Valgrind has page faults of its own");
    OK(PAPI_start(set));
    spin_ms(100);
    fault_pages(20);
    spin_ms(10);
    OK(PAPI_stop(set, &faults));
    CHECK_RANGE(calls, 1, faults);
}

TEST(names_with_a_frequency_overflow_at_that_rate_on_a_hardware_event)
{
    need_guest_with("x86");
    CHECK_RANGE(overflow_rate("perf::CYCLES:freq=200"), 150, 201);
}

TEST(names_come_from_the_csv_variable_and_sections_for_other_devices_are_skipped)
{
    write_file("presets.csv", "CPU,perf\nPRESET,PAPI_SYC_INS,NOT_DERIVED," FAULTS "\n"
                              "cuda,SOME_GPU\nEVENT,OF_THE_GPU,NOT_DERIVED,cuda:::some_metric\n");
    setenv("PAPI_CSV_EVENT_FILE", "presets.csv", 1);
    redirect(STDERR_FILENO, "stderr");
    CHECK_FAULTS(faults_of_a_run(set_with("PAPI_SYC_INS"), 300), 300);
    CHECK_STR(read_file("stderr"), "");
    FAILS(PAPI_query_named_event("OF_THE_GPU"), PAPI_ENOEVNT);
}
