/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every exact counter, for each kind of instruction. */
#include <string.h>

#include "cases.h"

#define ROUNDS 1000

static void check_cases(void)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (cases[i].needs_extensions && !HAS_EXTENSIONS)
            continue;
        Counts wanted = cases[i].each_round, counted = marginal(cases[i].kernel, ROUNDS);
        wanted.of[INSTRUCTIONS] += 2;
        wanted.of[BRANCHES_TAKEN] += 1;
        for (int c = 0; c < EXACT_COUNT; c++) {
            char what[80];
            snprintf(what, sizeof what, "%s, counter %d", cases[i].name, c);
            expect(what, counted.of[c], wanted.of[c] * ROUNDS);
        }
    }
}

#ifdef __x86_64__
/* (1 + e)(1 - e) - 1 is -e * e only if the product is not rounded. */
static __attribute__((target("fma"))) void check_fused_results(void)
{
    volatile double e = 0x1p-30;
    volatile float f = 0x1p-14f;
    expect("fused double", __builtin_fma(1 + e, 1 - e, -1) == -e * e, 1);
    expect("fused float", __builtin_fmaf(1 + f, 1 - f, -1) == -f * f, 1);
    double lanes[4] = {2, 3, 4, 5};
    const double wanted[4] = {-2, -6, -12, -20};
    __asm__("vmovupd %0, %%ymm0; vfnmadd231pd %0, %%ymm0, %%ymm0; vmovupd %%ymm0, %0" : "+m"(lanes) : : "xmm0");
    expect("fused lanes", memcmp(lanes, wanted, sizeof lanes), 0);
}
#endif

int main(void)
{
    enable(1 << INSTRUCTIONS);
    expect("loads, before they are asked for", marginal(kernel_load_and_store, ROUNDS).of[LOADS], 0);
    enable(EXACT_COUNTERS);
    check_cases();
    expect("a model that nobody asked for", counts_of(WHOLE_PROCESS).of[FETCHES_L1], 0);

    /* Models and alarms change the generated code, and must not change the counts. */
    enable(ALL_COUNTERS);
    struct alarm_request far_off = {1, ASK(REQUEST_THREAD, 0, 0), 40, 1ULL << 50, 1, {[INSTRUCTIONS] = 1}};
    expect("arming", ASK(REQUEST_ARM, &far_off, 0), 1);
    check_cases();

    if (!HAS_EXTENSIONS)
        puts("SKIP: the " EXTENSIONS " cases, which this CPU cannot run");
#ifdef __x86_64__
    else
        check_fused_results();
#endif
    return failures != 0;
}
