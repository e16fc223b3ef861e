/* Listing, querying and adding agree, and events are described. */
#include "common.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>

static int try_adding(int code)
{
    int set = empty_set(), outcome = PAPI_add_event(set, code);
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
    return outcome;
}

/* Only opening tells which of the kernel's generic cache events an x86 core has. */
static void check_can_be_added(int code)
{
    char name[PAPI_MAX_STR_LEN];
    OK(PAPI_event_code_to_name(code, name));
    int added = try_adding(code);
    CHECK_EQ(PAPI_query_event(code), added);
    const char *caches[] = {"perf::PERF_COUNT_HW_CACHE_", "perf::L1-", "perf::LLC-", "perf::DTLB-", "perf::ITLB-",
                            "perf::BRANCH-LOAD", "perf::NODE-"};
    for (int index = 0; index < LENGTH(caches); index++)
        if (added == PAPI_ENOEVNT && PAPI_num_hwctrs() > 0 && !strncmp(name, caches[index], strlen(caches[index])))
            return;
    if (added != PAPI_OK)
        FAIL("%s is listed, and refused: %s", name, PAPIX_last_error());
}

static void check_name_leads_back(int code)
{
    PAPI_event_info_t info;
    OK(PAPI_get_event_info(code, &info));
    CHECK_EQ(info.event_code, (unsigned)code);
    CHECK_EQ(code_of(info.symbol), code);
}

TEST(presets_listed_queried_and_added_agree)
{
    init_library();
    int code = PAPI_PRESET_MASK | 50, all = 0, available = 0, too_large = 0, next_available = PAPI_PRESET_MASK;
    OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    CHECK_EQ(code, PAPI_L1_DCM);
    do {
        PAPI_event_info_t info;
        int added = try_adding(code);
        bool filtered = added != PAPI_OK && strstr(PAPIX_last_error(), "filters it out");
        check_name_leads_back(code);
        CHECK_EQ(PAPI_query_event(code), added);
        OK(PAPI_get_event_info(code, &info));
        CHECK_EQ(info.count > 0, added == PAPI_OK);
        CHECK(info.short_descr[0] && info.long_descr[0]);
        for (unsigned term = 0; term < info.count; term++)
            CHECK_EQ(code_of(info.name[term]), (int)info.code[term]);
        if (added == PAPI_OK && all > 0) {
            OK(PAPI_enum_event(&next_available, PAPI_PRESET_ENUM_AVAIL));
            CHECK_EQ(next_available, code);
        }
        available += added == PAPI_OK;
        too_large += added == PAPI_ECNFLCT || filtered;
        all++;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    CHECK_EQ(all, 110);
    FAILS(PAPI_enum_event(&next_available, PAPI_PRESET_ENUM_AVAIL), PAPI_ENOEVNT);
    /* It also counts a definition that needs more counters than are free or a filtered event, or a generic event that the CPU lacks. */
    CHECK_RANGE(PAPI_get_component_info(0)->num_preset_events, available, available + too_large + (available > 0));
}

static void check_listed_natives_can_be_added(void)
{
    init_library();
    int code = PAPI_NATIVE_MASK, listed = 0, variants = 0, faults_listed = 0;
    int bound = PAPI_get_component_info(0)->num_native_events;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, 0) == PAPI_OK; step = PAPI_ENUM_EVENTS) {
        check_can_be_added(code);
        check_name_leads_back(code);
        CHECK_EQ(PAPI_get_event_component(code), 0);
        faults_listed += code == code_of(FAULTS);
        /* A real CPU has thousands of variants. */
        for (int variant = code; variants < 300 && PAPI_enum_event(&variant, PAPI_NTV_ENUM_UMASKS) == PAPI_OK; variants++) {
            check_can_be_added(variant);
            check_name_leads_back(variant);
        }
        listed++;
    }
    CHECK_EQ(faults_listed, 1);
    CHECK(variants > 0 && listed <= bound);
    CHECK_EQ(PAPI_get_component_info(0)->num_native_events, listed);
}

TEST(every_listed_native_event_can_be_added) { check_listed_natives_can_be_added(); }

TEST(every_native_event_listed_for_an_ordinary_user_can_be_added)
{
    drop_privileges();
    check_listed_natives_can_be_added();
}

#define LET_THROUGH 0x50415049
static volatile int opens;

/* Counts a perf_event_open, and repeats it with a sixth argument that passes the filter. */
static void count_open(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    greg_t *r = machine->gregs, *result = &r[REG_RAX], arguments[] = {r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10], r[REG_R8]};
#elif defined(__powerpc64__)
    unsigned long *result = &machine->gp_regs[3], *arguments = result;
#elif defined(__riscv)
    unsigned long *result = &machine->__gregs[REG_A0], *arguments = result;
#else
    unsigned long long *result = machine->regs, *arguments = machine->regs;
#endif
    long opened = syscall(SYS_perf_event_open, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], LET_THROUGH);
    *result = opened < 0 ? -errno : opened;
    opens++;
}

static void count_opens(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, LET_THROUGH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {LENGTH(filter), filter};
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = count_open, .sa_flags = SA_SIGINFO}, NULL);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        SKIP("this kernel has no seccomp filters");
}

TEST(information_listings_and_misspelt_names_do_not_open_the_events)
{
    skip_under_memcheck("Valgrind makes the system calls, so a filter cannot count the program's");
    count_opens();
    init_library();
    /* Finding the permissions and the number of counters takes a few. */
    int counters = PAPI_get_component_info(0)->num_cntrs;
    CHECK_RANGE(opens, 1, 16 + 2 * counters);
    CHECK(!dlopen("libpfm.so.4", RTLD_NOW | RTLD_NOLOAD));

    opens = 0;
    PAPI_event_info_t info;
    int code = PAPI_NATIVE_MASK, listed = 0;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK; step = PAPI_ENUM_EVENTS, listed++) {
        int variant = code;
        do
            OK(PAPI_get_event_info(variant, &info));
        while (listed < 20 && PAPI_enum_event(&variant, PAPI_NTV_ENUM_UMASKS) == PAPI_OK);
    }
    CHECK(listed > 10 && opens <= 2);

    opens = 0;
    FAILS(PAPI_query_named_event("page-falts"), PAPI_ENOEVNT);
    FAILS(PAPI_query_named_event("PAPI_TOT_INZ"), PAPI_ENOEVNT);
    CHECK_EQ(opens, 0);
    OK(PAPI_query_named_event(FAULTS));
    CHECK(opens > 0);
}

TEST(presets_are_listed_by_kind)
{
    init_library();
    for (int modifier = PAPI_PRESET_ENUM_MSC; modifier <= PAPI_PRESET_ENUM_FP; modifier++) {
        int listed = PAPI_PRESET_MASK, found = 0;
        for (int code = PAPI_PRESET_MASK + 1; code < PAPI_END; code++) {
            PAPI_event_info_t info;
            OK(PAPI_get_event_info(code, &info));
            if (info.event_type & 1u << modifier) {
                OK(PAPI_enum_event(&listed, modifier));
                CHECK_EQ(listed, code);
                found++;
            }
        }
        CHECK(found > 0);
        FAILS(PAPI_enum_event(&listed, modifier), PAPI_ENOEVNT);
    }
    int code = PAPI_PRESET_MASK;
    FAILS(PAPI_enum_event(&code, PAPI_PRESET_ENUM_FIRST_COMP), PAPI_ENOEVNT);
    FAILS(PAPI_enum_event(&code, 99), PAPI_EINVAL);
    FAILS(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 1), PAPI_ENOEVNT);
    OK(PAPI_enum_event(&code, PAPI_PRESET_ENUM_CPU));
    CHECK_EQ(code, PAPI_L1_ICM);
}

TEST(preset_names_are_taken_in_any_case_and_a_component_may_be_named)
{
    char name[PAPI_MAX_STR_LEN];
    CHECK_EQ(code_of(" papi_tot_ins "), PAPI_TOT_INS);
    OK(PAPI_event_code_to_name(PAPI_DP_OPS, name));
    CHECK_STR(name, "PAPI_DP_OPS");
    CHECK_EQ(code_of("Perf_Event:::" FAULTS), code_of(FAULTS));
    FAILS(PAPI_query_named_event("no_such_component:::" FAULTS), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "perf_event_uncore");
}

TEST(a_missing_libpfm_is_named_only_where_it_is_needed)
{
    setenv("PAPIX_LIBPFM", "/absent/libpfm.so.4", 1);
    setenv("LIBPFM_FORCE_PMU", "skx", 1);
    CHECK_FAULTS(faults_of_a_run(set_with("page-faults:u"), 100), 100);
    FAILS(PAPI_query_named_event("SOME_VENDOR_EVENT:MASK"), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "/absent/libpfm.so.4");
    CHECK_CONTAINS(PAPIX_last_error(), "PAPIX_LIBPFM");
}
