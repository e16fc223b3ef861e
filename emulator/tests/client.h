/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the tool's own tests share. They talk to it directly, without the library. */
#ifndef PAPIX_CLIENT_H
#define PAPIX_CLIENT_H

#include <stdio.h>
#include <stdlib.h>

#include "../src/protocol.h"

#define EXACT_COUNTERS ((1ULL << EXACT_COUNT) - 1)
#define ALL_COUNTERS (~0ULL)
#define ASK(request, first, second) VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, first, second, 0, 0, 0)

typedef struct {
    long long of[COUNTER_COUNT];
} Counts;

static int failures;

static inline void expect_between(const char *what, long long value, long long least, long long most)
{
    if (value < least || value > most) {
        fprintf(stderr, "%s: %lld is not in %lld..%lld\n", what, value, least, most);
        failures++;
    }
}

static inline void expect(const char *what, long long value, long long wanted)
{
    expect_between(what, value, wanted, wanted);
}

static inline void enable(unsigned long long counters)
{
    if (ASK(REQUEST_VERSION, 0, 0) != PROTOCOL_VERSION || !ASK(REQUEST_ENABLE, counters, 0)) {
        fprintf(stderr, "This test must run under the emulator.\n");
        exit(1);
    }
}

static inline Counts counts_of(unsigned long thread)
{
    Counts counts;
    if (!ASK(REQUEST_READ, thread, &counts))
        abort();
    return counts;
}

/* The calling thread's counts over `work(size)`, with a constant overhead. */
static __attribute__((noinline, noclone, unused)) Counts measure(void (*work)(long), long size)
{
    unsigned long thread = ASK(REQUEST_THREAD, 0, 0);
    Counts before = counts_of(thread);
    work(size);
    Counts after = counts_of(thread);
    for (int c = 0; c < COUNTER_COUNT; c++)
        after.of[c] -= before.of[c];
    return after;
}

/* What `size` more of `work` adds, which leaves the overhead out. */
static inline Counts marginal(void (*work)(long), long size)
{
    Counts once = measure(work, size), twice = measure(work, 2 * size);
    for (int c = 0; c < COUNTER_COUNT; c++)
        twice.of[c] -= once.of[c];
    return twice;
}

/* Defines `void name(long rounds)`. Each round is `body`, then a decrement and a taken branch.
   %r8 or x8 points to `memory`. The stack pointer is below the red zone. */
#ifdef __x86_64__
#define KERNEL(name, memory, body) \
    static __attribute__((noinline, noclone)) void name(long rounds) \
    { \
        __asm__ volatile("mov %1, %%r8; sub $128, %%rsp; 9: " body "; dec %0; jnz 9b; add $128, %%rsp" \
                         : "+b"(rounds) \
                         : "r"(memory) \
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "xmm0", "xmm1", "xmm2", "cc", "memory"); \
    }
#else
#define KERNEL(name, memory, body) \
    static __attribute__((noinline, noclone)) void name(long rounds) \
    { \
        __asm__ volatile("mov x8, %1; 9: " body "; subs %0, %0, 1; b.ne 9b" \
                         : "+r"(rounds) \
                         : "r"(memory) \
                         : "x0", "x1", "x2", "x8", "x30", "v0", "v1", "v2", "cc", "memory"); \
    }
#endif

#endif
