/* The topdown component, and the events of Intel's top-down register. The x86 guest's register never changes. */
#include <math.h>
#include <sched.h>

#include "components.h"
#include "regions.h"

enum { LOOPS = 1000000, SLOTS_PER_INSTRUCTION = 12, LEVEL_1 = 4 };

static const struct {
    const char *name;
    int of_255;
} shares[] = {
    {"TOPDOWN_RETIRING_PERC", 64},  {"TOPDOWN_BAD_SPEC_PERC", 26},       {"TOPDOWN_FE_BOUND_PERC", 51},
    {"TOPDOWN_BE_BOUND_PERC", 114}, {"TOPDOWN_HEAVY_OPS_PERC", 13},      {"TOPDOWN_BR_MISPREDICT_PERC", 20},
    {"TOPDOWN_FETCH_LAT_PERC", 38}, {"TOPDOWN_MEM_BOUND_PERC", 77},      {"TOPDOWN_LIGHT_OPS_PERC", 64 - 13},
    {"TOPDOWN_MACHINE_CLEARS_PERC", 26 - 20}, {"TOPDOWN_FETCH_BAND_PERC", 51 - 38}, {"TOPDOWN_CORE_BOUND_PERC", 114 - 77},
};

#define CHECK_SHARE(bits, of_255) CHECK_RANGE(as_double(bits), (of_255) / 2.55 - 0.05, (of_255) / 2.55 + 0.05)

static void bind_to(int cpu)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(cpu, &mask);
    CHECK_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

/* Leaves the thread on a core that has the register. */
static void need_register(void)
{
    need_guest_with("topdown");
    if (guest_has("mtl") && guest_has("old-kernel"))
        SKIP("this kernel does not know the CPU's kinds of core");
    bind_to(0);
}

static int set_of_shares(int count)
{
    int set = empty_set();
    for (int i = 0; i < count; i++)
        OK(PAPI_add_named_event(set, shares[i].name));
    return set;
}

TEST(topdown_gives_the_shares_of_the_register)
{
    need_register();
    int count = guest_has("icx") ? LEVEL_1 : LENGTH(shares), set = set_of_shares(count);
    long long values[LENGTH(shares)];
    for (int run = 0; run < 2; run++) {
        OK(PAPI_start(set));
        /* With small cores there are more events than counters, so they need time for their turns. */
        run_wide_loop(guest_has("hybrid") ? LOOPS / 2 : LOOPS / 50);
        OK(PAPI_stop(set, values));
        for (int i = 0; i < count; i++)
            CHECK_SHARE(values[i], shares[i].of_255);
    }
    if (count == LEVEL_1)
        FAILS(PAPI_add_named_event(set, shares[LEVEL_1].name), PAPI_ENOEVNT);
    PAPI_event_info_t info = info_of("topdown:::TOPDOWN_RETIRING_PERC");
    CHECK_EQ(info.data_type, PAPI_DATATYPE_FP64);
    CHECK_EQ(info.component_index, component_named("topdown")->CmpIdx);
    CHECK_CONTAINS(listing_of("topdown"), shares[count - 1].name);
}

static void one_region(void) { region("work", 1); }

TEST(topdown_shares_since_the_start_are_not_passed_off_as_a_regions)
{
    need_register();
    run_regions("TOPDOWN_RETIRING_PERC,PAPI_TOT_INS", one_region);
    CHECK_CONTAINS(read_file("stderr"), "name the group topdown");
    CHECK(!member(region_named(load_reports(REPORTS), "work"), "TOPDOWN_RETIRING_PERC"));
}

TEST(topdown_resets_and_accumulates)
{
    need_register();
    int set = set_of_shares(LEVEL_1);
    long long values[LEVEL_1], sums[LEVEL_1] = {0};
    OK(PAPI_start(set));
    for (int turn = 1; turn <= 2; turn++) {
        run_loop(LOOPS);
        OK(PAPI_accum(set, sums));
        CHECK_SHARE(sums[0], turn * shares[0].of_255);
    }
    OK(PAPI_reset(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, values));
    CHECK_SHARE(values[3], shares[3].of_255);
}

static double retiring_after_a_loop_on(int cpu, int set)
{
    long long value;
    bind_to(cpu);
    run_loop(LOOPS);
    OK(PAPI_read(set, &value));
    return as_double(value);
}

TEST(topdown_follows_a_thread_to_a_small_core_and_forgets_it_at_a_reset)
{
    need_guest_with("hybrid");
    need_register();
    int set = set_of_shares(1);
    bind_to(1);
    OK(PAPI_start(set));
    double large = shares[0].of_255 / 2.55, small = retiring_after_a_loop_on(1, set);
    CHECK(small > 0 && fabs(small - large) > 2);
    double both = retiring_after_a_loop_on(0, set);
    CHECK_RANGE(both, fmin(small, large) + 0.5, fmax(small, large) - 0.5);
    OK(PAPI_reset(set));
    CHECK_RANGE(retiring_after_a_loop_on(0, set), large - 0.05, large + 0.05);
}

/* The guest's rates for plain events are made up, so the unit tests check the formulas. */
TEST(topdown_counts_with_plain_events_where_there_is_no_register)
{
    if (!guest_has("hsw") && !guest_has("skx") && !guest_has("srf") && !guest_has("zen4") && !guest_has("zen5"))
        SKIP("needs a guest whose CPU has events for top-down analysis, and no register");
    int set = set_of_shares(LEVEL_1);
    long long first[LEVEL_1], second[LEVEL_1];
    OK(PAPI_start(set));
    run_wide_loop(LOOPS / 2);
    OK(PAPI_read(set, first));
    OK(PAPI_reset(set));
    run_wide_loop(LOOPS / 2);
    OK(PAPI_stop(set, second));
    CHECK(as_double(first[0]) > 0);
    for (int i = 0; i < LEVEL_1; i++) {
        CHECK_RANGE(as_double(first[i]), 0, 100);
        CHECK_RANGE(as_double(second[i]), as_double(first[i]) - 1, as_double(first[i]) + 1);
    }
}

TEST(topdown_says_why_a_cpu_has_none)
{
    if (!guest_has("zen2") && !guest_has("zen3") && !guest_has("cortex-a57"))
        SKIP("needs a guest whose CPU has no events for top-down analysis");
    CHECK_CONTAINS(component_named("topdown")->disabled_reason, "no events for top-down");
    CHECK(PAPI_add_named_event(empty_set(), "topdown:::TOPDOWN_RETIRING_PERC") < 0);
}

static volatile long calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    calls++;
}

TEST(topdown_events_of_the_register_count_slots_in_any_set)
{
    need_register();
    const char *retiring = guest_has("hybrid") ? "cpu_core/topdown-retiring/" : "topdown-retiring";
    int set = set_with("PAPI_TOT_INS", retiring);
    long long counts[2];
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], LOOPS * LOOP_INSTRUCTIONS, LOOPS * LOOP_INSTRUCTIONS * 1.02);
    CHECK_RANGE(255.0 * counts[1] / counts[0] / SLOTS_PER_INSTRUCTION, 63.5, 64.5);

    /* The register has no interrupt, so a timer makes the calls. */
    OK(PAPI_overflow(set, code_of(retiring), LOOPS, 0, count_call));
    OK(PAPI_start(set));
    run_wide_loop(LOOPS / 10);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(calls, counts[1] / LOOPS * 3 / 4, counts[1] / LOOPS);
}
