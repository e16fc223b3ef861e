/* Hardware counters: known loops, the user-space read, running out of counters, and wrap-around. */
#include <errno.h>
#include <sys/syscall.h>

#include "common.h"
#include "seccomp.h"

enum { LOOPS = 1000000 };

TEST(presets_count_a_known_loop)
{
    skip_under_memcheck("it counts instructions");
    need_event("PAPI_TOT_INS");
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    CHECK_INSTRUCTIONS(counts[0], LOOPS);
    if (in_guest())
        CHECK_RANGE(counts[1], 2 * counts[0], 2 * counts[0] + 20000);
    else
        CHECK_RANGE(counts[1], LOOPS / 4, LOOPS * 20);
}

TEST(presets_without_a_pmu_are_refused_with_the_reason)
{
    init_library();
    if (PAPI_num_hwctrs() > 0)
        SKIP("this machine has counters");
    int set = empty_set();
    const int presets[] = {PAPI_TOT_INS, PAPI_FP_OPS, PAPI_CA_SNP};
    for (int i = 0; i < LENGTH(presets); i++) {
        FAILS(PAPI_add_event(set, presets[i]), PAPI_ENOEVNT);
        CHECK_CONTAINS(PAPIX_last_error(), "no PMU");
        CHECK_CONTAINS(PAPIX_last_error(), "papi run --emulate");
    }
    OK(PAPI_add_named_event(set, FAULTS));
    CHECK_FAULTS(faults_of_a_run(set, 100), 100);
}

/* The least of several tries, since an interrupt adds to a count. */
static long long instructions_between_reads(int set, long loops)
{
    long long before[2], after[2], least = 1LL << 62;
    for (int attempt = 0; attempt < 9; attempt++) {
        int outcome = PAPI_read(set, before);
        if (loops)
            run_loop(loops);
        outcome |= PAPI_read(set, after);
        OK(outcome);
        least = after[0] - before[0] < least ? after[0] - before[0] : least;
    }
    return least;
}

static void need_user_read(void)
{
    need_pmu();
    if (!in_guest() && !PAPI_get_component_info(0)->fast_counter_read)
        SKIP("the kernel allows no user-space reads");
}

TEST(the_user_space_read_counts_a_loop_exactly_with_no_system_call)
{
    need_user_read();
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long sum[2] = {0, 0};
    OK(PAPI_start(set));
    forbid_system_call(SYS_read, EIO);
    forbid_system_call(SYS_ioctl, EIO);
    CHECK_EQ(instructions_between_reads(set, 3000) - instructions_between_reads(set, 1000),
             2000 * LOOP_INSTRUCTIONS);
    OK(PAPI_reset(set));
    run_loop(LOOPS);
    OK(PAPI_accum(set, sum));
    CHECK_INSTRUCTIONS(sum[0], LOOPS);
}

TEST(the_user_space_read_agrees_with_the_system_call)
{
    need_user_read();
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long from_user_space[2], from_kernel[2];
    OK(PAPI_start(set));
    for (int round = 0; round < 20; round++) {
        run_loop(LOOPS / 20);
        usleep(100); /* The kernel moves the count from the counter to the page's offset. */
    }
    OK(PAPI_read(set, from_user_space));
    OK(PAPI_stop(set, from_kernel));
    CHECK_RANGE(from_user_space[0], LOOPS * LOOP_INSTRUCTIONS, LOOPS * LOOP_INSTRUCTIONS + 10000);
    CHECK_RANGE(from_kernel[0] - from_user_space[0], 1, 3000);
    CHECK_RANGE(from_kernel[1] - from_user_space[1], 1, 100000);
}

/* To map a counter's page a second time takes the kernel milliseconds. */
TEST(a_counter_keeps_its_page_while_its_set_changes)
{
    need_user_read();
    if (guest_has("hybrid"))
        SKIP("on a hybrid CPU a change opens the counters anew");
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    forbid_system_call(SYS_mmap, ENOMEM);
    OK(PAPI_remove_event(set, PAPI_TOT_CYC));
    OK(PAPI_start(set));
    forbid_system_call(SYS_read, EIO);
    CHECK_INSTRUCTIONS(instructions_between_reads(set, LOOPS), LOOPS);
}

TEST(user_space_reads_can_be_switched_off)
{
    setenv("PAPIX_USER_READ", " Off ", 1);
    need_pmu();
    CHECK(!PAPI_get_component_info(0)->fast_counter_read);
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    OK(PAPI_start(set));
    CHECK_INSTRUCTIONS(instructions_between_reads(set, LOOPS), LOOPS);
    forbid_system_call(SYS_read, EIO);
    FAILS(PAPI_read(set, counts), PAPI_ECLOST);
}

TEST(counting_works_where_the_kernel_forbids_user_space_reads)
{
    if (guest_has("hybrid")) {
        set_sysctl("/sys/devices/cpu_core/rdpmc", 0); /* It stands for both kinds of core. */
    } else {
        set_sysctl(guest_has("x86") ? "/sys/devices/cpu/rdpmc" : "kernel.perf_user_access", 0);
    }
    need_pmu();
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    OK(PAPI_start(set));
    CHECK_INSTRUCTIONS(instructions_between_reads(set, LOOPS), LOOPS);
}

TEST(measuring_adds_few_instructions)
{
    need_guest_with("arm64"); /* `make bench` has the targets for x86. */
    need_release_build();
    int set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    long long counts[2];
    for (int round = 0; round < 2; round++)
        OK(PAPI_start(set) | PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], 1, 80);
    OK(PAPI_start(set));
    /* The benchmark holds a read to 80. Here the helper's own test of `loops` is counted too. */
    CHECK_RANGE(instructions_between_reads(set, 0), 1, 84);
}

TEST(a_count_is_right_after_its_counter_wraps)
{
    need_guest_with("arm64"); /* Its counters have 32 bits. Those of x86 take hours to wrap. */
    const long cycles = 200000000, stretches = 23;
    int set = set_with("PAPI_TOT_CYC");
    long long previous = 0, now;
    OK(PAPI_start(set));
    for (int round = 0; round < stretches; round++) {
        run_wide_loop(cycles / 2 / WIDE_LOOP_INSTRUCTIONS);
        OK(PAPI_read(set, &now));
        CHECK_RANGE(now - previous, cycles, 1.00025 * cycles);
        previous = now;
    }
    OK(PAPI_stop(set, &now));
    CHECK(previous > 1LL << 32);
    CHECK_RANGE(now - previous, 1, 20000);
}

/* Cycles, then instructions under as many names as fit. */
static int fullest_set(void)
{
    int set = set_with("perf::CYCLES"), outcome = PAPI_OK;
    for (int alias = 0; outcome == PAPI_OK; alias++)
        outcome = PAPI_add_named_event(set, instructions_alias(alias));
    FAILS(outcome, PAPI_ECNFLCT);
    return set;
}

/* The set's first event is cycles, and the others are instructions. */
static void check_counts_loop(int set, long loops_so_far)
{
    long long counts[40];
    run_loop(LOOPS);
    OK(PAPI_stop(set, counts));
    for (int event = 1; event < PAPI_num_events(set); event++)
        CHECK_RANGE(counts[event], (loops_so_far + LOOPS) * LOOP_INSTRUCTIONS,
                    (loops_so_far + LOOPS) * LOOP_INSTRUCTIONS * 1.1);
}

TEST(running_out_of_counters_names_the_conflict_and_keeps_the_set)
{
    need_pmu();
    int set = fullest_set();
    CHECK_CONTAINS(PAPIX_last_error(), "Out of counters");
    CHECK_CONTAINS(PAPIX_last_error(), "perf::CYCLES");
    /* Intel has one more counter, which counts nothing but reference cycles. */
    bool has_reference = PAPI_add_named_event(set, "perf::REF-CYCLES") == PAPI_OK;
    CHECK_EQ(PAPI_num_events(set), PAPI_num_hwctrs());
    if (in_guest())
        CHECK_EQ(PAPI_num_events(set), guest_counters());
    if (has_reference)
        OK(PAPI_remove_named_event(set, "perf::REF-CYCLES"));
    OK(PAPI_add_named_event(set, FAULTS));
    OK(PAPI_remove_named_event(set, FAULTS));
    OK(PAPI_start(set));
    check_counts_loop(set, 0);
}

TEST(overflow_leaves_the_last_counter_to_an_event_for_one_cpu)
{
    need_guest_with("spr");
    int set = fullest_set();
    OK(PAPI_remove_named_event(set, instructions_alias(1)));
    OK(PAPI_add_named_event(set, "perf::INSTRUCTIONS:cpu=0"));
    OK(PAPI_overflow(set, code_of("perf::CYCLES"), 1000000000, 0, ignore_overflow));
    OK(PAPI_start(set));
    run_loop(LOOPS);
    OK(PAPI_stop(set, NULL));
}

TEST(an_event_for_one_cpu_is_refused_when_the_others_fill_the_counters)
{
    need_guest();
    if (guest_has("hybrid"))
        SKIP("CPU 0 has more counters than the set was filled for");
    int set = fullest_set();
    FAILS(PAPI_add_named_event(set, "perf::INSTRUCTIONS:cpu=0"), PAPI_ECNFLCT);
    OK(PAPI_start(set));
    check_counts_loop(set, 0);
}

TEST(a_second_set_that_does_not_fit_is_refused_and_the_first_counts_on)
{
    need_pmu();
    int older = fullest_set(), younger = fullest_set();
    for (int round = 0; round < 2; round++) {
        int running = round ? older : younger, refused = round ? younger : older;
        OK(PAPI_start(running));
        FAILS(PAPI_start(refused), PAPI_ECNFLCT);
        CHECK_CONTAINS(PAPIX_last_error(), "out of counters");
        CHECK_EQ(state_of(refused), PAPI_STOPPED);
        check_counts_loop(running, 0);
        OK(PAPI_start(refused));
        check_counts_loop(refused, 0);
    }
}

TEST(two_hardware_sets_run_together_while_counters_last)
{
    need_pmu();
    int inner = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS"), outer = set_with("PAPI_TOT_CYC", "PAPI_TOT_INS");
    OK(PAPI_start(outer));
    OK(PAPI_start(inner));
    check_counts_loop(inner, 0);
    check_counts_loop(outer, LOOPS);
}

TEST(hardware_and_software_events_share_a_set_in_either_order)
{
    need_pmu();
    for (int first = 0; first < 2; first++) {
        int set = first ? set_with("PAPI_TOT_INS", FAULTS) : set_with(FAULTS, "PAPI_TOT_INS");
        long long counts[2];
        OK(PAPI_start(set));
        fault_pages(100);
        run_loop(LOOPS);
        OK(PAPI_stop(set, counts));
        CHECK_FAULTS(counts[first], 100);
        CHECK_INSTRUCTIONS(counts[!first], LOOPS);
    }
}

static int shared_set;

static void read_shared_set(int index)
{
    long long counts[2];
    (void)index;
    run_loop(5 * LOOPS);
    OK(PAPI_read(shared_set, counts));
    CHECK_RANGE(counts[0], LOOPS * LOOP_INSTRUCTIONS, LOOPS * LOOP_INSTRUCTIONS * 1.2);
}

TEST(another_thread_reads_the_owners_hardware_count)
{
    need_pmu();
    shared_set = set_with("PAPI_TOT_INS", "PAPI_TOT_CYC");
    OK(PAPI_start(shared_set));
    run_loop(LOOPS);
    run_threads(1, read_shared_set);
}
