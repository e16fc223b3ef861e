/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work for the comparison with Cachegrind and for the benchmark. It runs with or without the tool.
   usage: workload none|exact|all scalar|avx2|fma|sort|stencil|unsupported SIZE */
#include <string.h>

#include "client.h"

#ifdef __x86_64__
#define TARGET(instruction_set) target(instruction_set)
#define UNSUPPORTED "vaddpd %zmm0, %zmm0, %zmm0"
#else
#define TARGET(instruction_set) noinline
#define UNSUPPORTED ".inst 0x65C00000" /* SVE's fadd */
#endif

#define PRODUCT(name, instruction_set, optimizations) \
    static __attribute__((TARGET(instruction_set), optimize(optimizations))) void name( \
        long n, const double *restrict a, const double *restrict b, double *restrict c) \
    { \
        for (long i = 0; i < n; i++) \
            for (long k = 0; k < n; k++) \
                for (long j = 0; j < n; j++) \
                    c[i * n + j] += a[i * n + k] * b[k * n + j]; \
    }
PRODUCT(scalar, "sse2", "no-tree-vectorize")
PRODUCT(avx2, "avx2", "O3")
PRODUCT(fused, "avx2,fma", "O3")

static __attribute__((optimize("O3"))) void stencil(long n, double *from, double *to)
{
    for (int sweep = 0; sweep < 200; sweep++) {
        for (long i = 1; i < n - 1; i++)
            for (long at = i * n + 1; at < i * n + n - 1; at++)
                to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
        double *swept = to;
        to = from, from = swept;
    }
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static long long sum(const Counts *counts, int first, int last)
{
    return first > last ? 0 : counts->of[first] + sum(counts, first + 1, last);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    int counting = strcmp(argv[1], "none") != 0;
    if (counting)
        enable(strcmp(argv[1], "exact") ? ALL_COUNTERS : EXACT_COUNTERS);
    long n = atol(argv[3]);
    double *a = calloc(3 * n * n, sizeof *a), *b = a + n * n, *c = b + n * n;
    for (long i = 0; i < 2 * n * n; i++)
        a[i] = (i * i * 2654435761u >> 7) % 100000;

    if (!strcmp(argv[2], "sort"))
        qsort(a, 2 * n * n, sizeof *a, compare);
    else if (!strcmp(argv[2], "stencil"))
        stencil(n, a, b);
    else if (!strcmp(argv[2], "unsupported"))
        __asm__ volatile(UNSUPPORTED);
    else
        (!strcmp(argv[2], "fma") ? fused : !strcmp(argv[2], "avx2") ? avx2 : scalar)(n, a, b, c);
    __asm__ volatile("" : : "r"(a) : "memory");

    if (counting) {
        /* Cachegrind's names. */
        Counts all = counts_of(WHOLE_PROCESS);
        printf("Ir %lld\nDr %lld\nD1mr %lld\nDLmr %lld\nD1mw %lld\nBc %lld\n", all.of[INSTRUCTIONS], all.of[LOADS],
               sum(&all, READS_L2, READS_MEMORY), sum(&all, READS_L3, READS_MEMORY),
               sum(&all, WRITES_L2, WRITES_MEMORY), sum(&all, BRANCHES_TAKEN, BRANCHES_NOT_TAKEN));
    }
    return 0;
}
