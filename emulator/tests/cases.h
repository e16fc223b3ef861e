/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A loop for each kind of instruction, with what one round of it counts. */
#ifndef PAPIX_CASES_H
#define PAPIX_CASES_H

#include <sys/auxv.h>

#include "client.h"

#define TAKEN [BRANCHES_TAKEN]
#define NOT_TAKEN [BRANCHES_NOT_TAKEN]
#define JUMPS [BRANCHES_UNCONDITIONAL]
#define SINGLE [OPERATIONS_SINGLE]
#define DOUBLE [OPERATIONS_DOUBLE]

#ifdef __x86_64__
#define CASES "instructions_amd64.def"
#define EXTENSIONS "AVX2 and FMA"
#define HAS_EXTENSIONS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define CASES "instructions_arm64.def"
#define EXTENSIONS "atomic"
#define HAS_EXTENSIONS (getauxval(AT_HWCAP) & HWCAP_ATOMICS)
#endif

static _Alignas(64) char memory[256];

#define CASE(name, extended, assembly, ...) KERNEL(kernel_##name, memory, assembly)
#include CASES
#undef CASE

static const struct {
    const char *name;
    void (*kernel)(long);
    int needs_extensions;
    Counts each_round;
} cases[] = {
#define CASE(name, extended, assembly, ...) {#name, kernel_##name, extended, {{[INSTRUCTIONS] = __VA_ARGS__}}},
#include CASES
};

#endif
