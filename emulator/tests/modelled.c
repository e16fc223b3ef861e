/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Access and branch patterns whose misses can be worked out.
   The caches must be 32 KiB in 8 ways (both L1s), 256 KiB in 8 and 3 MiB in 16. */
#include "client.h"

#define KIB 1024L
#define LINE 64
#define PAGE 4096
#define ROUNDS 4

static _Alignas(PAGE) char memory[8192 * KIB];
static long span, stride;

/* These touch nothing but `memory` in their loops. */
static void read_sweeps(long rounds)
{
    for (long end = span, step = stride; rounds--;)
        for (long at = 0; at < end; at += step)
            (void)*(volatile char *)&memory[at];
}

static void write_sweeps(long rounds)
{
    for (long end = span, step = stride; rounds--;)
        for (long at = 0; at < end; at += step)
            *(volatile char *)&memory[at] = 1;
}

static Counts warm(void (*work)(long), long rounds)
{
    measure(work, rounds);
    return marginal(work, rounds);
}

/* Under LRU, a cyclic sweep that does not fit misses every time. The harness's own lines add a few. */
static void check_sweep(const char *what, long bytes, long step, int counter, int writes)
{
    span = bytes, stride = step;
    long wanted = ROUNDS * bytes / step, slack = wanted < 1000 ? 0 : 16;
    Counts counts = warm(writes ? write_sweeps : read_sweeps, wanted < 1000 ? 1000 * ROUNDS : ROUNDS);
    if (!slack)
        wanted *= 1000, slack = 16;
    expect_between(what, counts.of[counter], wanted - slack, wanted + slack);
}

#ifdef __x86_64__
KERNEL(straddling, memory, "mov 60(%%r8), %%rax")
KERNEL(locked, memory, "lock incq (%%r8)")
KERNEL(fused, memory, "vfmadd231pd (%%r8), %%ymm1, %%ymm0")
KERNEL(fill, memory, "mov %%r8, %%rdi; mov $10, %%ecx; rep stosq")
KERNEL(much_code, memory, "jmp 1f; .p2align 6; 1: .rept 1023; jmp 2f; .p2align 6; 2: ; .endr")
KERNEL(far_code, memory, "jmp 1f; .p2align 12; 1: .rept 255; jmp 2f; .p2align 12; 2: ; .endr")
KERNEL(alternating, memory, "test $1, %0; jz 1f; nop; 1:")
KERNEL(coin, memory, "mov $6364136223846793005, %%rax; imul (%%r8), %%rax; inc %%rax; mov %%rax, (%%r8); js 1f; nop; 1:")
KERNEL(two_targets, memory, "lea 1f(%%rip), %%rax; mov %0, %%rdx; and $1, %%edx; add %%rdx, %%rax; jmp *%%rax; 1: nop")

static void check_kernels(void)
{
    expect("a load across two lines", warm(straddling, 100).of[READS_L1], 200);
    expect("its bytes", warm(straddling, 100).of[OPERAND_BYTES], 800);
    expect("a locked add, reads", warm(locked, 100).of[READS_L1], 100);
    expect("a locked add, writes", warm(locked, 100).of[WRITES_L1], 100);
    expect("each element of a string", warm(fill, 100).of[WRITES_L1], 1000);
    if (__builtin_cpu_supports("fma"))
        expect("an operand split into lanes", warm(fused, 100).of[READS_L1], 100);
    expect_between("64 KiB of code", warm(much_code, 10).of[FETCHES_L2], 10240, 10260);
    expect_between("256 pages of code", warm(far_code, 10).of[INSTRUCTION_TLB_MISSES], 2560, 2580);

    expect_between("a pattern", warm(alternating, 10000).of[CONDITIONAL_MISPREDICTED], -2, 2);
    Counts tosses = warm(coin, 10000);
    expect_between("a coin", tosses.of[CONDITIONAL_MISPREDICTED], 4500, 5500);
    expect("predictions", tosses.of[CONDITIONAL_PREDICTED] + tosses.of[CONDITIONAL_MISPREDICTED], 20000);
    expect("two targets in turn", warm(two_targets, 1000).of[INDIRECT_MISPREDICTED], 1000);
}
#else
#define check_kernels()
#endif

int main(void)
{
    enable(ALL_COUNTERS);
    check_sweep("reads that fit L1", 16 * KIB, LINE, READS_L1, 0);
    check_sweep("reads that fit L2", 128 * KIB, LINE, READS_L2, 0);
    check_sweep("reads that fit L3", 2048 * KIB, LINE, READS_L3, 0);
    check_sweep("reads that fit nothing", 8192 * KIB, LINE, READS_MEMORY, 0);
    check_sweep("writes that fit L2", 128 * KIB, LINE, WRITES_L2, 1);
    check_sweep("writes that fit nothing", 8192 * KIB, LINE, WRITES_MEMORY, 1);
    check_sweep("write-backs of what fits nothing", 8192 * KIB, LINE, WRITE_BACKS_L3, 1);
    check_sweep("write-backs of what fits L2", 128 * KIB, LINE, WRITE_BACKS_L1, 1);
    expect_between("lines that stay dirty in L2", warm(write_sweeps, ROUNDS).of[WRITE_BACKS_L2], -16, 16);
    expect_between("write-backs of reads", warm(read_sweeps, ROUNDS).of[WRITE_BACKS_L1], -16, 16);
    check_sweep("8 lines in one set", 8 * PAGE, PAGE, READS_L1, 0);
    check_sweep("9 lines in one set", 9 * PAGE, PAGE, READS_L2, 0);
    check_sweep("more pages than the TLB holds", 2048 * PAGE, PAGE, DATA_TLB_MISSES, 0);
    span = 512 * PAGE;
    expect("pages that fit the TLB", warm(read_sweeps, ROUNDS).of[DATA_TLB_MISSES], 0);
    check_kernels();
    return failures != 0;
}
