/* What regions count, however they are nested and named. */
#include "regions.h"

#include <sys/resource.h>

static const struct json *reports_of(void (*program)(void))
{
    run_regions(FAULTS, program);
    return load_reports(REPORTS);
}

static void nested(void)
{
    OK(PAPI_hl_region_begin("outer"));
    fault_pages(200);
    OK(PAPI_hl_read("outer"));
    region("inner", 100);
    OK(PAPI_hl_read("outer"));
    region("inner", 400);
    OK(PAPI_hl_region_end("outer"));
    OK(PAPI_hl_region_begin("timed"));
    usleep(20000);
    OK(PAPI_hl_region_end("timed"));
}

TEST(regions_nest_and_keep_their_reads)
{
    const struct json *reports = reports_of(nested), *outer = region_named(reports, "outer");
    CHECK_FAULTS(number_of(member(outer, FAULTS), "read_1"), 200);
    CHECK_FAULTS(number_of(member(outer, FAULTS), "read_2"), 300);
    CHECK_FAULTS(number_of(member(outer, FAULTS), "region_value"), 700);
    CHECK_FAULTS(number_of(nth_region(reports, "inner", 0), FAULTS), 100);
    CHECK_FAULTS(number_of(nth_region(reports, "inner", 1), FAULTS), 400);
    CHECK_STR(text_of(outer, "parent_region_id"), "-1");
    CHECK_STR(text_of(nth_region(reports, "inner", 1), "parent_region_id"), outer->key);
    CHECK_RANGE(number_of(region_named(reports, "timed"), "real_time_nsec"), 20e6, 60e9);
    CHECK(number_of(region_named(reports, "timed"), "cycles") > 1000000);
    CHECK_STR(read_file("stderr"), "");
}

static void loop(void)
{
    region("warm", 0);
    OK(PAPI_hl_region_begin("loop"));
    run_loop(1000000);
    OK(PAPI_hl_region_end("loop"));
}

TEST(regions_count_instructions_by_default)
{
    need_pmu();
    run_regions("", loop);
    const struct json *counted = region_named(load_reports(REPORTS), "loop");
    CHECK_INSTRUCTIONS(number_of(counted, "PAPI_TOT_INS"), 1000000);
    CHECK(number_of(counted, "PAPI_TOT_CYC") > 100000);
    CHECK(number_of(counted, TASK_CLOCK) > 0);
}

static void overlapping(void)
{
    OK(PAPI_hl_region_begin("first"));
    fault_pages(100);
    OK(PAPI_hl_region_begin("second"));
    fault_pages(200);
    OK(PAPI_hl_region_end("first"));
    fault_pages(400);
    OK(PAPI_hl_region_end("second"));
}

TEST(regions_may_overlap)
{
    const struct json *reports = reports_of(overlapping);
    CHECK_FAULTS(number_of(region_named(reports, "first"), FAULTS), 300);
    CHECK_FAULTS(number_of(region_named(reports, "second"), FAULTS), 600);
    CHECK_STR(text_of(region_named(reports, "second"), "parent_region_id"), "-1");
}

enum { DEPTH = 2000 };

static void recursive(void)
{
    for (int i = 0; i < DEPTH; i++)
        OK(PAPI_hl_region_begin("deep"));
    fault_pages(100);
    for (int i = 0; i < DEPTH; i++)
        OK(PAPI_hl_region_end("deep"));
}

TEST(regions_recurse_deeply)
{
    const struct json *reports = reports_of(recursive);
    const struct json *innermost = nth_region(reports, "deep", DEPTH - 1);
    CHECK_EQ(regions_named(reports, "deep"), DEPTH);
    CHECK_EQ(number_of(innermost, "parent_region_id"), DEPTH - 2);
    CHECK_FAULTS(number_of(innermost, FAULTS), 100);
}

static void unbalanced(void)
{
    FAILS(PAPI_hl_region_end("early"), PAPI_EMISC);
    FAILS(PAPI_hl_read("early"), PAPI_EMISC);
    FAILS(PAPI_hl_stop(), PAPI_ENOEVNT);
    FAILS(PAPI_hl_region_begin(NULL), PAPI_EINVAL);
    OK(PAPI_hl_region_begin("outer"));
    OK(PAPI_hl_region_begin("left open"));
    for (int i = 0; i < 3; i++)
        FAILS(PAPI_hl_region_end("never begun"), PAPI_EINVAL);
    FAILS(PAPI_hl_region_end(NULL), PAPI_EINVAL);
    region("work", 100);
    FAILS(PAPI_hl_region_end("work"), PAPI_EINVAL);
    OK(PAPI_hl_region_end("outer"));
}

TEST(regions_that_are_unbalanced_spoil_no_others)
{
    const struct json *reports = reports_of(unbalanced);
    const struct json *unfinished = member(member(reports->first, "papix"), "unfinished_regions");
    CHECK_FAULTS(number_of(region_named(reports, "work"), FAULTS), 100);
    CHECK_EQ(regions_named(reports, "work"), 1);
    CHECK_EQ(regions_named(reports, "outer"), 1);
    CHECK_EQ(regions_named(reports, "left open"), 0);
    CHECK_EQ(number_of(member(unfinished, "left open"), "calls"), 1);
    CHECK_EQ(occurrences(read_file("stderr"), "never begun"), 1);
    CHECK_CONTAINS(read_file("stderr"), "left open");
}

static char long_name[60000];
static const char *const names[] = {
    "", "say \"hello\"", "back\\slash\\", "one\ntwo\r\tthree\x01\x1f", "%s%n", "größe 計算 😀",
    "name", "\"},{", long_name,
};

static void oddly_named(void)
{
    static char too_long[70000];
    for (int i = 0; i < LENGTH(names); i++)
        region(names[i], 0);
    region("caf\xe9", 0);
    region("caf\xe8", 0);
    char reused[] = "a";
    region(reused, 0);
    reused[0] = 'b';
    region(reused, 0);
    FAILS(PAPI_hl_region_begin(memset(too_long, 'x', sizeof too_long - 1)), PAPI_EINVAL);
}

TEST(regions_keep_any_name_as_text)
{
    memset(long_name, 'n', sizeof long_name - 1);
    const struct json *reports = reports_of(oddly_named);
    for (int i = 0; i < LENGTH(names); i++)
        CHECK_EQ(regions_named(reports, names[i]), 1);
    CHECK_EQ(regions_named(reports, "caf\\xE9"), 1);
    CHECK_EQ(regions_named(reports, "caf\\xE8"), 1);
    CHECK_EQ(regions_named(reports, "a"), 1);
    CHECK_EQ(regions_named(reports, "b"), 1);
}

static void stopped(void)
{
    region("before", 100);
    int counting = open_fds();
    OK(PAPI_hl_stop());
    CHECK(open_fds() < counting);
    FAILS(PAPI_hl_stop(), PAPI_ENOEVNT);
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 50), 50);
    region("after stop", 200);
    OK(PAPI_hl_region_begin("across"));
    PAPI_shutdown();
    region("after shutdown", 300);
    OK(PAPI_hl_region_end("across"));
    PAPI_shutdown();
}

TEST(regions_outlast_stop_and_shutdown)
{
    const struct json *reports = reports_of(stopped), *across = region_named(reports, "across");
    CHECK_FAULTS(number_of(region_named(reports, "before"), FAULTS), 100);
    CHECK_FAULTS(number_of(region_named(reports, "after stop"), FAULTS), 200);
    CHECK_FAULTS(number_of(region_named(reports, "after shutdown"), FAULTS), 300);
    CHECK(number_of(across, "real_time_nsec") > 0);
    CHECK(!member(across, FAULTS));
    CHECK_CONTAINS(read_file("stderr"), "\"across\" is reported without counts");
}

static void beside_a_set(void)
{
    int set = set_with(FAULTS);
    long long count;
    region("warm", 0);
    OK(PAPI_start(set));
    fault_pages(200);
    region("work", 100);
    OK(PAPI_stop(set, &count));
    CHECK_FAULTS(count, 300);
}

TEST(regions_run_beside_the_programs_own_set)
{
    CHECK_FAULTS(number_of(region_named(reports_of(beside_a_set), "work"), FAULTS), 100);
}

static void two_paths(void)
{
    for (int i = 0; i < 10; i++) {
        OK(PAPI_hl_region_begin("step"));
        region("solve", 30);
        region("solve", 20);
        OK(PAPI_hl_region_end("step"));
        region("solve", 10);
    }
}

TEST(regions_aggregate_by_call_path)
{
    setenv("PAPIX_HL_AGGREGATE", "1", 1);
    const struct json *reports = reports_of(two_paths);
    const struct json *inner = nth_region(reports, "solve", 0);
    const struct json *alone = nth_region(reports, "solve", 1);
    CHECK_EQ(regions_named(reports, "solve"), 2);
    CHECK_STR(text_of(inner, "parent_region_id"), region_named(reports, "step")->key);
    CHECK_EQ(number_of(inner, "region_count"), 20);
    CHECK_FAULTS(number_of(inner, FAULTS), 500);
    CHECK_EQ(number_of(alone, "region_count"), 10);
    CHECK_FAULTS(number_of(alone, FAULTS), 100);
}

static long rounds(void) { return in_guest() || under_memcheck() ? 2000 : 100000; }

static long faults_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* The two regions overlap for ever, which must not make ever longer paths. */
static void many_calls(void)
{
    long settled = 0;
    OK(PAPI_hl_region_begin("a"));
    for (long i = 0; i < rounds(); i++) {
        if (i == 10)
            settled = faults_so_far();
        OK(PAPI_hl_region_begin("b"));
        OK(PAPI_hl_region_end("a"));
        OK(PAPI_hl_read("b"));
        OK(PAPI_hl_region_begin("a"));
        OK(PAPI_hl_region_end("b"));
    }
    CHECK_RANGE(faults_so_far() - settled, 0, 20);
    OK(PAPI_hl_region_end("a"));
}

TEST(regions_aggregate_in_constant_memory)
{
    setenv("PAPIX_HL_AGGREGATE", "1", 1);
    const struct json *reports = reports_of(many_calls);
    CHECK_EQ(regions_named(reports, "b"), 1);
    CHECK_EQ(number_of(region_named(reports, "b"), "region_count"), rounds());
}

/* Like requests in flight, they end in any order. */
static void overlapping_calls(void)
{
    char names[16][8];
    bool is_open[16] = {false};
    unsigned seed = 1;
    for (int i = 0; i < 16; i++)
        sprintf(names[i], "r%d", i);
    OK(PAPI_hl_region_begin("outer"));
    for (int step = 0; step < 4000; step++) {
        int i = rand_r(&seed) % 16;
        OK((is_open[i] = !is_open[i]) ? PAPI_hl_region_begin(names[i]) : PAPI_hl_region_end(names[i]));
    }
    for (int i = 0; i < 16; i++)
        if (is_open[i])
            OK(PAPI_hl_region_end(names[i]));
    OK(PAPI_hl_region_end("outer"));
}

TEST(regions_that_overlap_aggregate_into_few_rows)
{
    setenv("PAPIX_HL_AGGREGATE", "1", 1);
    const struct json *reports = reports_of(overlapping_calls);
    CHECK_RANGE(regions_named(reports, "r7"), 1, 4);
    long long calls = 0;
    for (int i = 0; i < regions_named(reports, "r7"); i++)
        calls += number_of(nth_region(reports, "r7", i), "region_count");
    CHECK_RANGE(calls, 100, 150); /* A sixteenth of the steps, of which half are begins. */
}

static void names_from_one_buffer(void)
{
    static char name[8];
    for (int i = 0; i < 4; i++) {
        region("a", 0);
        strcpy(name, i % 2 ? "a" : "b");
        OK(PAPI_hl_region_begin(name));
        strcpy(name, "c");
        FAILS(PAPI_hl_region_end(name), PAPI_EINVAL);
        OK(PAPI_hl_region_end(i % 2 ? "a" : "b"));
    }
}

TEST(regions_go_by_the_text_of_a_name_and_not_its_address)
{
    const struct json *reports = reports_of(names_from_one_buffer);
    CHECK_EQ(regions_named(reports, "a"), 6);
    CHECK_EQ(regions_named(reports, "b"), 2);
}
