/* Prints how many instructions land in the caller's own count: between two reads of two hardware
 * events, and between a start and a stop. "user" counts user mode, and "all" the kernel too. Each
 * figure is the least of many tries. It needs a PMU. */
#include "bench.h"

enum { TRIES = 101 };

static long long between_reads(int set)
{
    long long before[2], after[2], least = 1LL << 62;
    OK(PAPI_start(set));
    for (int i = 0; i < TRIES; i++) {
        OK(PAPI_read(set, before));
        OK(PAPI_read(set, after));
        least = after[0] - before[0] < least ? after[0] - before[0] : least;
    }
    OK(PAPI_stop(set, after));
    return least;
}

static long long between_start_and_stop(int set)
{
    long long counts[2], least = 1LL << 62;
    for (int i = 0; i < TRIES; i++) {
        OK(PAPI_start(set));
        OK(PAPI_stop(set, counts));
        least = counts[0] < least ? counts[0] : least;
    }
    return least;
}

static void measure(const char *label, int domain)
{
    OK(PAPI_set_domain(domain));
    int set = instructions_and_cycles();
    printf("read_%s %lld\n", label, between_reads(set));
    printf("start_stop_%s %lld\n", label, between_start_and_stop(set));
    OK(PAPI_cleanup_eventset(set));
}

int main(void)
{
    /* The peer in the arm64 guest is PAPI 7.0. */
    MUST(PAPI_library_init(PAPI_VER_CURRENT) > 0 || PAPI_library_init(PAPI_VERSION_NUMBER(7, 0, 0, 0)) > 0);
    measure("user", PAPI_DOM_USER);
    measure("all", PAPI_DOM_USER | PAPI_DOM_KERNEL);
}
