/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a digest of the registers and memory after each of the instructions that the tool hands to the host.
   It must be the same with and without the tool. */
#include <stdio.h>

#ifdef __x86_64__
static _Alignas(32) union {
    float numbers[256];
    unsigned long long words[128];
} state;
static __attribute__((used)) _Alignas(32) float constants[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static void report(const char *instruction)
{
    unsigned long long digest = 0;
    for (int i = 0; i < 128; i++)
        digest = (digest ^ digest >> 29 ^ state.words[i]) * 0x100000001B3;
    printf("%016llx %s\n", digest, instruction);
}

#define EACH_REGISTER(line) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" line "\n.endr\n"
/* The integer instructions keep it out of the runs that load and store. %r13 and %rbx point to the operands. */
#define TRY(instruction) \
    for (int i = 0; i < 256; i++) \
        state.numbers[i] = 1.1f + i * 0.37f; \
    __asm__ volatile(EACH_REGISTER("vmovups 32 * \\n(%0), %%ymm\\n") \
                     "lea 640(%0), %%r13; mov %%r13, %%rbx; mov $8, %%r12d; mov $4, %%ecx; mov %%r13, %%r10; shr $2, %%r10;" \
                     instruction "; inc %%ecx\n" EACH_REGISTER("vmovups %%ymm\\n, 32 * \\n(%0)") "vzeroupper" \
                     : \
                     : "D"(&state) \
                     : "rbx", "rcx", "r10", "r12", "r13", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory"); \
    report(instruction);
/* A wide instruction in front brings a narrow one into its run. */
#define NARROW(instruction) TRY("vaddps %%ymm7, %%ymm7, %%ymm6; " instruction)
#define BINARY(name) \
    TRY(name " %%ymm9, %%ymm2, %%ymm12") TRY(name " -32(%%r13,%%r12,4), %%ymm10, %%ymm3") NARROW(name " %%xmm1, %%xmm14, %%xmm4")
#define SCALAR(name) NARROW(name " %%xmm9, %%xmm2, %%xmm12") NARROW(name " 8(%%rbx), %%xmm10, %%xmm3")
#define UNARY(name) TRY(name " %%ymm9, %%ymm2") TRY(name " (%%r13), %%ymm11")

int main(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return puts("this CPU has no AVX2 and FMA"), 77;
    BINARY("vaddpd") BINARY("vsubps") BINARY("vmulpd") BINARY("vdivps") BINARY("vminpd") BINARY("vmaxps") BINARY("vandnpd")
    BINARY("vxorps") BINARY("vunpcklpd") BINARY("vunpckhps") BINARY("vhaddpd") BINARY("vhsubps") BINARY("vaddsubpd")
    BINARY("vshufpd $5,") BINARY("vcmpltps") BINARY("vblendps $9,") BINARY("vblendpd $2,") BINARY("vpermilps") BINARY("vpermilpd")
    BINARY("vfmadd132pd") BINARY("vfmsub213ps") BINARY("vfnmadd231pd") BINARY("vfmaddsub231ps")
    SCALAR("vaddsd") SCALAR("vdivss") SCALAR("vsqrtsd") SCALAR("vcmplesd") SCALAR("vfmadd231sd") SCALAR("vfnmsub132ss")
    UNARY("vmovups") UNARY("vmovapd") UNARY("vsqrtpd") UNARY("vmovddup") UNARY("vmovshdup") UNARY("vmovsldup")
    UNARY("vpermpd $27,") UNARY("vpermilpd $5,") UNARY("vpermilps $177,")
    TRY("vpermps %%ymm9, %%ymm2, %%ymm12") TRY("vperm2f128 $33, (%%rbx), %%ymm2, %%ymm12")
    TRY("vbroadcastss 4(%%rbx), %%ymm8") TRY("vbroadcastsd %%xmm9, %%ymm1") TRY("vbroadcastf128 (%%r13), %%ymm15")
    TRY("vinsertf128 $1, %%xmm9, %%ymm2, %%ymm3") TRY("vinsertf128 $0, (%%rbx), %%ymm2, %%ymm3")
    TRY("vextractf128 $1, %%ymm9, %%xmm2") TRY("vextractf128 $1, %%ymm2, %%xmm9") TRY("vextractf128 $1, %%ymm9, 16(%%rbx)")
    TRY("vmovups %%ymm9, 4(%%r13,%%rcx,2)") TRY("vmovapd %%ymm1, 256(%%rbx)") TRY("%{store%} vmovaps %%ymm1, %%ymm9")
    TRY("vmovups 32(,%%r10,4), %%ymm1") TRY("vaddps constants(%%rip), %%ymm1, %%ymm2") TRY("vshufps $7, constants(%%rip), %%ymm1, %%ymm2")
    TRY("mov %%r13, %%r12; vmovups (%%r12), %%ymm1") TRY("vmovups %%ymm1, -200(%%rsp); vmovups -200(%%rsp), %%ymm2")
    NARROW("vmovsd (%%rbx), %%xmm9") NARROW("vmovss %%xmm9, (%%rbx)") NARROW("vmovsd %%xmm9, %%xmm2, %%xmm3")
    NARROW("%{store%} vmovss %%xmm9, %%xmm2, %%xmm3") NARROW("vmovhpd (%%rbx), %%xmm9, %%xmm1") NARROW("vmovlps %%xmm9, (%%rbx)")
    NARROW("vmovhlps %%xmm9, %%xmm2, %%xmm1") NARROW("vmovhps %%xmm2, (%%r13)") NARROW("vmovddup (%%rbx), %%xmm9")
    /* Registers that pass between the host's runs and VEX's own code. */
    TRY("vaddpd %%xmm1, %%xmm2, %%xmm3; vmulps %%ymm1, %%ymm3, %%ymm4; prefetcht0 (%%rbx); vfmadd231ps %%ymm4, %%ymm2, %%ymm1")
    TRY("addps %%xmm1, %%xmm2; vmulps %%ymm2, %%ymm2, %%ymm2; addps %%xmm2, %%xmm1; vmovups %%ymm1, (%%rbx); addps (%%rbx), %%xmm5")
    TRY("mov (%%rbx), %%r10; vmovups %%ymm1, (%%rbx); mov %%r10, 64(%%rbx); add $32, %%rbx; vmovups (%%rbx), %%ymm2")
    TRY("1: vfmadd231ps (%%rbx,%%rcx,8), %%ymm1, %%ymm2; dec %%ecx; vaddps %%ymm2, %%ymm3, %%ymm3; jnz 1b")
    return 0;
}
#else
int main(void)
{
    return puts("only x86-64 has instructions that the host runs"), 77;
}
#endif
