/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the instructions of each case and of a sort: the emulator's count under it, and otherwise the PMU's. */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

static int counter = -1;

static long long instructions(void)
{
    long long count;
    if (counter < 0)
        return counts_of(WHOLE_PROCESS).of[INSTRUCTIONS];
    if (read(counter, &count, sizeof count) != sizeof count)
        abort();
    return count;
}

static __attribute__((noinline, noclone)) long long count_of(void (*work)(long), long size)
{
    long long before = instructions();
    work(size);
    return instructions() - before;
}

/* The least of a few tries, because an interrupt or a page fault may add to a PMU's count. */
static void print(const char *name, void (*work)(long), long size)
{
    long long least[2];
    for (int attempt = 0; attempt < 8; attempt++) {
        long long count = count_of(work, size << attempt % 2);
        if (attempt < 2 || count < least[attempt % 2])
            least[attempt % 2] = count;
    }
    printf("%s %lld\n", name, least[1] - least[0]);
}

/* Compiled code, with calls, loops and conditions that depend on data. */
static __attribute__((noinline)) void sort_range(double *values, long count)
{
    if (count < 2)
        return;
    long low = 0, high = count - 1;
    for (double pivot = values[count / 2]; low <= high;) {
        while (values[low] < pivot)
            low++;
        while (values[high] > pivot)
            high--;
        if (low <= high) {
            double kept = values[low];
            values[low++] = values[high], values[high--] = kept;
        }
    }
    sort_range(values, high + 1);
    sort_range(values + low, count - low);
}

static void sort(long count)
{
    static double values[1000];
    for (long i = 0; i < count; i++)
        values[i] = (i * i * 2654435761u >> 7) % 1000 * 0.5;
    sort_range(values, count);
}

int main(void)
{
    struct perf_event_attr event = {.size = sizeof event, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1};
    if (ASK(REQUEST_VERSION, 0, 0)) {
        enable(EXACT_COUNTERS);
    } else if ((counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0)) < 0) {
        perror("perf_event_open");
        return 1;
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!cases[i].needs_extensions || HAS_EXTENSIONS)
            print(cases[i].name, cases[i].kernel, 100);
    print("sort", sort, 500);
    return 0;
}
