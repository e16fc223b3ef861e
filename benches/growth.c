/* Does each kind of work at one size and at ten times that, and fails if time or memory grow much faster. */
#include <pthread.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "bench.h"

/* Caches make a larger run somewhat dearer for each step. Work that grew with the square would give 100. */
enum { SCALE = 10, MOST_GROWTH = 20, TRIES = 3 };

static const char *name_of(long number)
{
    static char name[32];
    sprintf(name, "region %ld", number);
    return name;
}

static void region(const char *name) { OK(PAPI_hl_region_begin(name)), OK(PAPI_hl_region_end(name)); }

static void calls(long size)
{
    while (size--)
        region("a");
}

static void names(long size)
{
    while (size--)
        region(name_of(size));
}

static void nesting(long size)
{
    for (long i = 0; i < size; i++)
        OK(PAPI_hl_region_begin("a"));
    while (size--)
        OK(PAPI_hl_region_end("a"));
}

static void reads(long size)
{
    OK(PAPI_hl_region_begin("a"));
    while (size--)
        OK(PAPI_hl_read("a"));
    OK(PAPI_hl_region_end("a"));
}

static void overlaps(long size)
{
    bool is_open[16] = {false};
    setenv("PAPIX_HL_AGGREGATE", "1", 1);
    for (unsigned seed = 1; size--;) {
        int i = rand_r(&seed) % 16;
        OK((is_open[i] = !is_open[i]) ? PAPI_hl_region_begin(name_of(i)) : PAPI_hl_region_end(name_of(i)));
    }
    for (int i = 0; i < 16; i++)
        if (is_open[i])
            OK(PAPI_hl_region_end(name_of(i)));
}

static void *leave_sets_and_a_region(void *unused)
{
    for (int i = 0; i < 50; i++)
        set_of_first(0);
    region("a");
    return unused;
}

static void threads(long size)
{
    for (pthread_t thread; size--;)
        MUST(!pthread_create(&thread, NULL, leave_sets_and_a_region, NULL) && !pthread_join(thread, NULL));
}

static void sets(long size)
{
    while (size--)
        set_of_first(0);
    PAPI_shutdown();
}

static void lives(long size)
{
    for (; size--; init_library())
        OK(PAPI_start(set_of_first(2))), PAPI_shutdown();
}

struct cost {
    double seconds, kilobytes;
};

/* The least of a few processes, each with its exit and its report. */
static struct cost cost_of(void (*work)(long), long size)
{
    struct cost least = {1e9, 1e9};
    for (int try = 0, status; try < TRIES; try++) {
        struct rusage usage;
        fflush(stdout);
        if (fork() == 0)
            init_library(), work(size), exit(0);
        MUST(wait3(&status, 0, &usage) > 0 && status == 0);
        double seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
        least.seconds = seconds < least.seconds ? seconds : least.seconds;
        least.kilobytes = usage.ru_maxrss < least.kilobytes ? usage.ru_maxrss : least.kilobytes;
    }
    return least;
}

int main(void)
{
    static const struct {
        const char *label;
        void (*work)(long);
        long size;
    } kinds[] = {
        {"Calls of one region", calls, 30000},
        {"Region names", names, 20000},
        {"Depth of nesting", nesting, 20000},
        {"Reads of one region", reads, 30000},
        {"Aggregated regions that overlap", overlaps, 100000},
        {"Threads that leave 50 sets each", threads, 200},
        {"Sets alive at shutdown", sets, 30000},
        {"Inits and shutdowns", lives, 300},
    };
    bool missed = false;
    setenv("PAPI_EVENTS", "perf::PAGE-FAULTS", 1);
    printf("\n%-34s %9s %10s %12s\n", "At ten times the size", "from", "CPU time", "peak memory");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct cost small = cost_of(kinds[i].work, kinds[i].size), large = cost_of(kinds[i].work, SCALE * kinds[i].size);
        double time = large.seconds / small.seconds, memory = large.kilobytes / small.kilobytes;
        bool misses = time > MOST_GROWTH || memory > SCALE;
        printf("%-34s %9ld %8.1f x %10.1f x %s\n", kinds[i].label, kinds[i].size, time, memory, misses ? "MISSED" : "");
        missed |= misses;
    }
    return missed;
}
