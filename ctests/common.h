/* What the tests of counting share. */
#ifndef COMMON_H
#define COMMON_H

#include "harness.h"

#define FAULTS "perf::PAGE-FAULTS"
#define MINOR_FAULTS "perf::MINOR-FAULTS"
#define TASK_CLOCK "perf::TASK-CLOCK"

/* The first touch of a page of code or stack is a fault too. */
#define STRAY_FAULTS 40
#define CHECK_FAULTS(count, pages) CHECK_RANGE(count, pages, (pages) + STRAY_FAULTS)

/* Silicon adds about one instruction for each interrupt. */
#define CHECK_INSTRUCTIONS(count, loops)                                                           \
    CHECK_RANGE(count, (loops) * LOOP_INSTRUCTIONS, (loops) * LOOP_INSTRUCTIONS * 1.0001 + 3000)

static inline void ignore_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

/* Counts one run of fault_pages() in a set whose first event is page faults. */
static inline long long faults_of_a_run(int set, long pages)
{
    long long counts[8];
    OK(PAPI_start(set));
    fault_pages(pages);
    OK(PAPI_stop(set, counts));
    return counts[0];
}

static inline int empty_set(void)
{
    int set = PAPI_NULL;
    init_library();
    OK(PAPI_create_eventset(&set));
    return set;
}

static inline int state_of(int set)
{
    int state;
    OK(PAPI_state(set, &state));
    return state;
}

static inline int set_domain_of(int set, int domain)
{
    PAPI_option_t option = {.domain = {.eventset = set, .domain = domain}};
    return PAPI_set_opt(PAPI_DOMAIN, &option);
}

static inline int set_granularity_of(int set, int granularity)
{
    PAPI_option_t option = {.granularity = {.eventset = set, .granularity = granularity}};
    return PAPI_set_opt(PAPI_GRANUL, &option);
}

/* Skips the test unless this user may count the kernel's share of an event. */
static inline void need_kernel_domain(void) { need_event(FAULTS ":k=1"); }

/* Skips the test without a PMU that counts instructions and cycles. */
static inline void need_pmu(void)
{
    skip_under_memcheck("it counts instructions");
    need_event("perf::INSTRUCTIONS");
    need_event("perf::CYCLES");
}

/* Different names for user-mode instructions, each of which takes a counter of its own. */
static inline const char *instructions_alias(int index)
{
    static const char *const events[] = {"perf::INSTRUCTIONS", "perf::PERF_COUNT_HW_INSTRUCTIONS"};
    static const char *const modifiers[] = {
        "",         ":u",           ":u=1",         ":u=1:k=0",     ":k=0:u=1",     ":k=0",
        ":u=1:h=0", ":h=0:u=1",     ":h=0",         ":k=0:h=0",     ":h=0:k=0",     ":u=1:k=0:h=0",
        ":u:k=0",   ":u=1:h=0:k=0", ":k=0:u=1:h=0", ":k=0:h=0:u=1",
    };
    static char name[80];
    CHECK(index < LENGTH(events) * LENGTH(modifiers));
    snprintf(name, sizeof name, "%s%s", events[index % 2], modifiers[index / 2]);
    return name;
}

#endif
