/* Bad pointers, handles, codes and order of calls give errors, and the errors can be read. */
#include <limits.h>
#include <sys/wait.h>

#include "common.h"

static void check_refused_everywhere(int set, int code)
{
    static unsigned short buckets[8];
    long long values[2] = {7, 7}, stamp;
    double coverage[2];
    int codes[2] = {code}, number = 2, state;
    const int outcomes[] = {
        PAPI_accum(set, values),
        PAPI_add_event(set, code),
        PAPI_add_events(set, codes, 1),
        PAPI_add_named_event(set, FAULTS),
        PAPI_assign_eventset_component(set, 0),
        PAPI_attach(set, (unsigned long)getpid()),
        PAPI_cleanup_eventset(set),
        PAPI_destroy_eventset(&set),
        PAPI_detach(set),
        PAPI_get_eventset_component(set),
        PAPI_get_multiplex(set),
        PAPI_get_overflow_event_index(set, 1, codes, &number),
        PAPI_list_events(set, codes, &number),
        PAPI_num_events(set),
        PAPI_overflow(set, code, 10, 0, ignore_overflow),
        PAPI_profil(buckets, sizeof buckets, buckets, 65536, set, code, 10, 0),
        PAPI_read(set, values),
        PAPI_read_ts(set, values, &stamp),
        PAPI_remove_event(set, code),
        PAPI_remove_events(set, codes, 1),
        PAPI_remove_named_event(set, FAULTS),
        PAPI_reset(set),
        PAPI_set_multiplex(set),
        PAPI_start(set),
        PAPI_state(set, &state),
        PAPI_stop(set, values),
        PAPI_write(set, values),
        PAPIX_get_coverage(set, coverage),
    };
    for (int call = 0; call < LENGTH(outcomes); call++)
        if (outcomes[call] != PAPI_ENOEVST)
            FAIL("call %d on handle %d gave %d", call, set, outcomes[call]);
    CHECK_EQ(values[0], 7);
}

TEST(handles_that_name_no_set_are_refused)
{
    int stale = empty_set(), copy = stale, code = code_of(FAULTS);
    OK(PAPI_destroy_eventset(&copy));
    const int handles[] = {stale, PAPI_NULL, -2, 1, 1023, 1024, 1 << 20, INT_MAX, INT_MIN};
    for (int i = 0; i < LENGTH(handles); i++)
        check_refused_everywhere(handles[i], code);
}

TEST(calls_before_init_are_refused_and_start_nothing)
{
    int set = PAPI_NULL, code = PAPI_TOT_INS, number = 0, before = open_fds();
    void *pointer;
    PAPI_event_info_t info;
    check_refused_everywhere(0, PAPI_TOT_INS);
    FAILS(PAPI_create_eventset(&set), PAPI_ENOINIT);
    CHECK_CONTAINS(PAPIX_last_error(), "PAPI_library_init");
    FAILS(PAPI_query_event(code), PAPI_ENOINIT);
    FAILS(PAPI_enum_event(&code, PAPI_ENUM_FIRST), PAPI_ENOINIT);
    FAILS(PAPI_get_event_info(code, &info), PAPI_ENOINIT);
    FAILS(PAPI_get_opt(PAPI_CLOCKRATE, NULL), PAPI_ENOINIT);
    FAILS(PAPI_num_hwctrs(), PAPI_ENOINIT);
    FAILS(PAPI_set_domain(PAPI_DOM_USER), PAPI_ENOINIT);
    OK(PAPI_multiplex_init());
    FAILS(PAPI_thread_init(NULL), PAPI_ENOINIT);
    FAILS(PAPI_register_thread(), PAPI_ENOINIT);
    FAILS(PAPI_list_threads(NULL, &number), PAPI_ENOINIT);
    FAILS(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer), PAPI_ENOINIT);
    CHECK(PAPI_get_hardware_info() == NULL);
    PAPI_shutdown();
    CHECK_EQ(set, PAPI_NULL);
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK_EQ(open_fds(), before);
}

TEST(null_pointers_are_refused)
{
    int set = set_with(FAULTS), code = code_of(FAULTS), number = 1;
    long long value;
    float time;
    const int outcomes[] = {
        PAPI_accum(set, NULL),
        PAPI_accum_counters(NULL, 1),
        PAPI_add_events(set, NULL, 1),
        PAPI_add_named_event(set, NULL),
        PAPI_create_eventset(NULL),
        PAPI_destroy_eventset(NULL),
        PAPI_disable_component_by_name(NULL),
        PAPI_enum_cmp_event(NULL, PAPI_ENUM_FIRST, 0),
        PAPI_enum_event(NULL, PAPI_ENUM_FIRST),
        PAPI_epc(0, &time, &time, NULL, &value, &value, &time),
        PAPI_event_code_to_name(code, NULL),
        PAPI_event_name_to_code(FAULTS, NULL),
        PAPI_event_name_to_code(NULL, &number),
        PAPI_flips(&time, NULL, &value, &time),
        PAPI_flips_rate(PAPI_FP_INS, NULL, &time, &value, &time),
        PAPI_flops(&time, &time, NULL, &time),
        PAPI_flops_rate(PAPI_FP_OPS, &time, &time, &value, NULL),
        PAPI_get_cmp_opt(PAPI_COMPONENTINFO, NULL, 0),
        PAPI_get_component_index(NULL),
        PAPI_get_event_info(code, NULL),
        PAPI_get_opt(PAPI_HWINFO, NULL),
        PAPI_get_overflow_event_index(set, 1, NULL, &number),
        PAPI_get_overflow_event_index(set, 1, &number, NULL),
        PAPI_get_thr_specific(PAPI_USR1_TLS, NULL),
        PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, NULL),
        PAPI_ipc(NULL, &time, &value, &time),
        PAPI_list_events(set, NULL, &number),
        PAPI_list_events(set, &number, NULL),
        PAPI_list_threads(NULL, NULL),
        PAPI_overflow(set, code, 10, 0, NULL),
        PAPI_profil(NULL, 8, &value, 65536, set, code, 10, 0),
        PAPI_query_named_event(NULL),
        PAPI_read(set, NULL),
        PAPI_read_counters(NULL, 1),
        PAPI_read_ts(set, NULL, &value),
        PAPI_read_ts(set, &value, NULL),
        PAPI_remove_events(set, NULL, 1),
        PAPI_remove_named_event(set, NULL),
        PAPI_sprofil(NULL, 1, set, code, 10, 0),
        PAPI_start_counters(NULL, 1),
        PAPI_state(set, NULL),
        PAPI_write(set, NULL),
        PAPIX_get_coverage(set, NULL),
    };
    for (int call = 0; call < LENGTH(outcomes); call++)
        if (outcomes[call] != PAPI_EINVAL)
            FAIL("call %d gave %d", call, outcomes[call]);
    for (int option = -1; option < 32; option++)
        FAILS(PAPI_set_opt(option, NULL), PAPI_EINVAL);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_FAULTS(faults_of_a_run(set, 100), 100);
}

TEST(codes_and_component_indices_that_name_nothing_are_refused)
{
    const unsigned codes[] = {0, 1, 0x3fffffff, 0x400fffff, 0x800000ff, 0x80007fff, 0xc0000000, 0xffffffff};
    int set = set_with(FAULTS);
    char name[PAPI_MAX_STR_LEN];
    PAPI_event_info_t info;
    for (int i = 0; i < LENGTH(codes); i++) {
        int code = (int)codes[i];
        CHECK(PAPI_add_event(set, code) < 0 && PAPI_remove_event(set, code) < 0);
        CHECK(PAPI_query_event(code) < 0 && PAPI_event_code_to_name(code, name) < 0);
        CHECK(PAPI_get_event_info(code, &info) < 0 && PAPI_get_event_component(code) < 0);
        FAILS(PAPI_overflow(set, code, 10, 0, ignore_overflow), PAPI_ENOEVNT);
    }
    const int indices[] = {-1, PAPI_num_components(), INT_MAX};
    for (int i = 0; i < LENGTH(indices); i++) {
        int code = PAPI_NATIVE_MASK;
        FAILS(PAPI_assign_eventset_component(set, indices[i]), PAPI_ENOCMP);
        FAILS(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, indices[i]), PAPI_ENOCMP);
        FAILS(PAPI_num_cmp_hwctrs(indices[i]), PAPI_ENOCMP);
        FAILS(PAPI_set_cmp_domain(PAPI_DOM_USER, indices[i]), PAPI_ENOCMP);
        CHECK(PAPI_get_component_info(indices[i]) == NULL);
    }
}

TEST(a_name_past_the_limit_is_refused)
{
    char name[1 << 20] = "";
    int set = empty_set();
    memset(name, 'A', sizeof name - 1);
    FAILS(PAPI_add_named_event(set, name), PAPI_EINVAL);
    name[PAPI_HUGE_STR_LEN - 1] = '\0';
    FAILS(PAPI_add_named_event(set, name), PAPI_ENOEVNT);
    FAILS(PAPI_add_named_event(set, "\xff%s%n"), PAPI_ENOEVNT);
}

TEST(init_takes_the_versions_whose_layouts_are_known)
{
    const int unknown[] = {0, -1, PAPI_VERSION_NUMBER(5, 1, 0, 0), PAPI_VERSION_NUMBER(7, 2, 1, 0),
                           PAPI_VERSION_NUMBER(7, 4, 0, 0), PAPI_VERSION_NUMBER(8, 0, 0, 0)};
    for (int i = 0; i < LENGTH(unknown); i++)
        FAILS(PAPI_library_init(unknown[i]), PAPI_EINVAL);
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_EQ(PAPI_get_opt(PAPI_LIB_VERSION, NULL), PAPI_VER_CURRENT);
    CHECK_EQ(PAPI_library_init(PAPI_VERSION_NUMBER(5, 7, 0, 0)), PAPI_VERSION_NUMBER(5, 7, 0, 0));
    CHECK_EQ(PAPI_library_init(PAPI_VERSION_NUMBER(7, 3, 0, 0)), PAPI_VERSION_NUMBER(7, 3, 0, 0));
    CHECK_EQ(PAPI_get_opt(PAPI_LIB_VERSION, NULL), PAPI_VERSION_NUMBER(5, 7, 0, 0));
}

TEST(every_error_has_a_text_before_init)
{
    for (int code = 0; code > -PAPI_NUM_ERRORS; code--)
        CHECK(strlen(PAPI_strerror(code)) > 5);
    CHECK_STR(PAPI_strerror(PAPI_ENOEVNT), "Event does not exist");
    CHECK(!PAPI_strerror(1) && !PAPI_strerror(-PAPI_NUM_ERRORS) && !PAPI_strerror(INT_MIN));
}

static void fail_in_own_way(int index)
{
    char name[40];
    int code;
    CHECK_STR(PAPIX_last_error(), "");
    snprintf(name, sizeof name, "PAPI_THREAD_%d_", index);
    for (int round = 0; round < 20; round++) {
        FAILS(PAPI_event_name_to_code(name, &code), PAPI_ENOEVNT);
        CHECK_CONTAINS(PAPIX_last_error(), name);
    }
}

TEST(each_thread_has_its_own_last_error)
{
    init_library();
    FAILS(PAPI_reset(99), PAPI_ENOEVST);
    run_threads(8, fail_in_own_way);
    CHECK_CONTAINS(PAPIX_last_error(), "No event set has this handle");
}

TEST(perror_gives_the_fixed_text_and_then_the_cause)
{
    redirect(STDERR_FILENO, "errors");
    FAILS(PAPI_add_named_event(empty_set(), "PAPI_TOT_ISN"), PAPI_ENOEVNT);
    PAPI_perror("adding");
    CHECK_STR(read_file("errors"), "adding: Event does not exist\n"
                                   "  There is no event \"PAPI_TOT_ISN\". Did you mean PAPI_TOT_INS?\n");
}

static int handled;
static int note_error(int code) { return handled = code; }

static void fail_under_estop(void)
{
    OK(PAPI_set_debug(PAPI_VERB_ESTOP));
    PAPI_query_named_event("PAPI_NOTHING");
    PAPI_reset(99);
}

TEST(debug_levels_print_exit_or_call_the_handler)
{
    init_library();
    redirect(STDERR_FILENO, "errors");
    PAPI_reset(99);
    FAILS(PAPI_set_debug(3), PAPI_EINVAL);
    CHECK_STR(read_file("errors"), "");
    OK(PAPI_set_debug(PAPI_VERB_ECONT));
    PAPI_reset(99);
    CHECK_CONTAINS(read_file("errors"), "PAPI Error: No event set has this handle");
    CHECK_EQ(WEXITSTATUS(run_in_child(fail_under_estop)), -PAPI_ENOEVST);

    PAPI_option_t option = {.debug = {PAPI_VERB_ECONT, note_error}}, back;
    OK(PAPI_set_opt(PAPI_DEBUG, &option));
    FAILS(PAPI_reset(99), PAPI_ENOEVST);
    CHECK_EQ(handled, PAPI_ENOEVST);
    OK(PAPI_get_opt(PAPI_DEBUG, &back));
    CHECK(back.debug.level == PAPI_VERB_ECONT && back.debug.handler == note_error);
}
