/* What the benchmarks share. They use only PAPI's public calls, so one binary measures any libpapi. */
#ifndef BENCH_H
#define BENCH_H

#include <linux/perf_event.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A call that fails is usually quick, so each is checked. */
#define MUST(succeeded) ((succeeded) ? (void)0 : give_up(#succeeded))
#define OK(call) MUST((call) == PAPI_OK)

static inline void give_up(const char *what)
{
    fprintf(stderr, "Not true: %s\n", what);
    _exit(1);
}

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline int rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline double median(double *values, int count)
{
    qsort(values, count, sizeof *values, rising);
    return values[count / 2];
}

/* Software events, so that every machine has them. */
enum { EVENTS = 4 };
static const struct {
    const char *name;
    int config;
} events[EVENTS] = {
    {"perf::TASK-CLOCK", PERF_COUNT_SW_TASK_CLOCK},
    {"perf::PAGE-FAULTS", PERF_COUNT_SW_PAGE_FAULTS},
    {"perf::MINOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"perf::CPU-CLOCK", PERF_COUNT_SW_CPU_CLOCK},
};

static inline void init_library(void)
{
    MUST(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
}

static inline int set_of_first(int count)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    for (int i = 0; i < count; i++)
        OK(PAPI_add_named_event(set, events[i].name));
    return set;
}

static inline int instructions_and_cycles(void)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_add_event(set, PAPI_TOT_INS));
    OK(PAPI_add_event(set, PAPI_TOT_CYC));
    return set;
}

static inline int raw_open(int event, int leader)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = events[event].config,
        .read_format = PERF_FORMAT_GROUP,
        .disabled = leader < 0,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int fd = syscall(SYS_perf_event_open, &attributes, 0, -1, leader, 0);
    MUST(fd >= 0);
    return fd;
}

/* Returns the leader. */
static inline int raw_group_of_first(int count)
{
    int leader = raw_open(0, -1);
    for (int i = 1; i < count; i++)
        raw_open(i, leader);
    return leader;
}

static inline void raw_switch(int leader, unsigned long request)
{
    MUST(ioctl(leader, request, 0) == 0);
}

static inline void raw_read(int leader)
{
    unsigned long long words[1 + EVENTS];
    MUST(read(leader, words, sizeof words) > 0);
}

#endif
