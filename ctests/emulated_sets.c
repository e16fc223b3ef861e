/* Event sets under the emulator: marks, refusals, threads, fork and software events. */
#include "emulated.h"

#include <pthread.h>
#include <sys/wait.h>

enum { TIMES = 100000 };

TEST(emulation_happens_only_on_request)
{
    if (getenv("PAPIX_TEST_EMULATOR"))
        SKIP("runs only without the emulator");
    init_library();
    FAILS(PAPI_query_named_event("emulated::TOT_INS"), PAPI_ENOEVNT);
    CHECK(!strcasestr(PAPI_get_component_info(0)->description, "emulated"));
}

static const char *note_of(const char *name)
{
    static PAPI_event_info_t info;
    OK(PAPI_get_event_info(code_of(name), &info));
    return info.note;
}

TEST(emulated_events_are_marked)
{
    need_emulator();
    CHECK_CONTAINS(note_of("PAPI_FP_OPS"), "Emulated, exact");
    CHECK_CONTAINS(note_of("emulated::fp_ops"), "Emulated, exact");
    CHECK_CONTAINS(note_of("PAPI_TOT_CYC"), "Emulated, modelled");
    CHECK_CONTAINS(note_of("perf::TASK-CLOCK"), "emulator");
    CHECK_CONTAINS(PAPI_get_component_info(0)->description, "Emulated");

    int available = 0, code = PAPI_PRESET_MASK;
    OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    do {
        PAPI_event_info_t info;
        OK(PAPI_get_event_info(code, &info));
        CHECK_CONTAINS(info.note, "Emulated");
        available++;
    } while (PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK);
    CHECK_EQ(available, 81);

    int emulated = 0;
    code = PAPI_NATIVE_MASK;
    OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0));
    do {
        PAPI_event_info_t info;
        OK(PAPI_get_event_info(code, &info));
        CHECK(strcasestr(info.note, "emulat"));
        emulated += strncmp(info.symbol, "emulated::", 10) == 0;
    } while (PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0) == PAPI_OK);
    CHECK_EQ(emulated, available + 4); /* The bytes of each level have no presets. */
}

static void check_refused(int code)
{
    CHECK(code < PAPI_OK);
    CHECK(strcasestr(PAPIX_last_error(), "emulat"));
}

static int empty_set(void)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_assign_eventset_component(set, 0));
    return set;
}

TEST(emulated_sets_refuse_what_they_cannot_count)
{
    need_emulator();
    check_refused(PAPI_query_named_event("PAPI_HW_INT"));
    check_refused(PAPI_query_named_event("perf::INSTRUCTIONS"));
    check_refused(PAPI_query_named_event("emulated::NO_SUCH"));
    check_refused(PAPI_query_named_event("emulated::TOT_INS:k=1"));
    check_refused(PAPI_attach(empty_set(), getppid()));
    PAPI_option_t inherit = {.inherit = {empty_set(), PAPI_INHERIT_ALL}};
    check_refused(PAPI_set_opt(PAPI_INHERIT, &inherit));
    PAPI_option_t cpu = {.cpu = {empty_set(), 0}};
    check_refused(PAPI_set_opt(PAPI_CPU_ATTACH, &cpu));
    PAPI_option_t kernel = {.domain = {.eventset = empty_set(), .domain = PAPI_DOM_KERNEL}};
    check_refused(PAPI_set_opt(PAPI_DOMAIN, &kernel));
    PAPI_option_t system = {.granularity = {.eventset = empty_set(), .granularity = PAPI_GRN_SYS}};
    check_refused(PAPI_set_opt(PAPI_GRANUL, &system));
}

TEST(emulated_read_reset_accum_and_restart)
{
    need_emulator();
    int set = set_with("PAPI_DP_OPS");
    long long count, total = 5;
    multiply(1);
    OK(PAPI_start(set));
    multiply(10);
    OK(PAPI_read(set, &count));
    CHECK_EQ(count, 10);
    OK(PAPI_reset(set));
    multiply(20);
    OK(PAPI_accum(set, &total));
    CHECK_EQ(total, 25);
    multiply(30);
    OK(PAPI_stop(set, &count));
    CHECK_EQ(count, 30);
    multiply(40);
    OK(PAPI_start(set));
    multiply(50);
    OK(PAPI_stop(set, &count));
    CHECK_EQ(count, 50);
}

TEST(emulated_and_software_events_share_a_set)
{
    need_emulator();
    need_event("perf::PAGE-FAULTS");
    int set = set_with("perf::TASK-CLOCK", "PAPI_FP_OPS", "perf::PAGE-FAULTS", "PAPI_FML_INS");
    long long counts[4];
    for (int run = 0; run < 2; run++) {
        OK(PAPI_start(set));
        multiply(TIMES);
        fault_pages(5000);
        OK(PAPI_stop(set, counts));
    }
    CHECK(counts[0] > TIMES);
    CHECK_EQ(counts[1], TIMES);
    CHECK_RANGE(counts[2], 5000, 5500);
    CHECK_EQ(counts[3], TIMES);
}

TEST(emulated_multiplexing_is_exact)
{
    need_emulator();
    OK(PAPI_multiplex_init());
    int set = empty_set();
    OK(PAPI_set_multiplex(set));
    OK(PAPI_add_event(set, PAPI_FP_OPS));
    OK(PAPI_add_event(set, PAPI_FP_INS));
    long long counts[2];
    OK(PAPI_start(set));
    multiply(TIMES);
    OK(PAPI_stop(set, counts));
    CHECK_EQ(counts[0], TIMES);
    CHECK_EQ(counts[1], TIMES);
}

static void count_own_work(int index)
{
    int set = set_with("PAPI_FP_OPS");
    long long count, times = (index + 1) * 10 * TIMES;
    OK(PAPI_start(set));
    multiply(times);
    OK(PAPI_stop(set, &count));
    CHECK_EQ(count, times);
}

TEST(emulated_threads_count_apart_and_the_process_counts_all)
{
    need_emulator();
    OK(PAPI_thread_init(pthread_self));
    int own = set_with("PAPI_FP_OPS"), process = empty_set();
    PAPI_option_t whole = {.granularity = {.eventset = process, .granularity = PAPI_GRN_PROC}};
    OK(PAPI_set_opt(PAPI_GRANUL, &whole));
    OK(PAPI_add_event(process, PAPI_FP_OPS));
    long long count;
    OK(PAPI_start(own));
    run_threads(3, count_own_work);
    OK(PAPI_stop(own, &count));
    CHECK_EQ(count, 0);

    OK(PAPI_start(process));
    run_threads(3, count_own_work);
    multiply(7);
    OK(PAPI_stop(process, &count));
    CHECK_EQ(count, 60 * TIMES + 7);
}

static void count_in_child(void)
{
    init_library();
    count_own_work(0);
}

TEST(emulated_child_counts_apart)
{
    need_emulator();
    int set = set_with("PAPI_FP_OPS");
    long long count;
    OK(PAPI_start(set));
    multiply(11);
    CHECK_EQ(run_in_child(count_in_child), 0);
    multiply(12);
    OK(PAPI_stop(set, &count));
    CHECK_EQ(count, 23);
}
