/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Threads, fork, faults, alarms and bad requests. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "client.h"

#define MILLION 1000000L

static _Alignas(16) char memory[32];
/* Each faulting instruction has one add before it and one after. */
#define BETWEEN_ADDS(setup, fault) setup "; " ADD "; " fault "; " ADD
#ifdef __x86_64__
#define ADD "addsd %%xmm1, %%xmm0"
#define MULTIPLY "mulsd %%xmm1, %%xmm0"
#define PROGRAM_COUNTER(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP]
/* The length of each faulting instruction, and at least that of a loop's decrement. */
#define STEP 4
KERNEL(bad_address, memory, BETWEEN_ADDS("xor %%eax, %%eax", "mulps 16(%%rax), %%xmm0"))
KERNEL(misaligned, memory, BETWEEN_ADDS("mov %%r8, %%rax", "movaps 1(%%rax), %%xmm0"))
KERNEL(by_zero, memory, BETWEEN_ADDS("mov (%%r8), %%rcx", "div %%rcx; nop"))
KERNEL(illegal, memory, BETWEEN_ADDS("nop", "ud2; nop; nop"))
KERNEL(in_native_run, memory, "xor %%eax, %%eax; vaddpd %%ymm1, %%ymm1, %%ymm0; vmulpd (%%rax), %%ymm1, %%ymm0; vaddpd %%ymm1, %%ymm1, %%ymm0")
#define FAULTING_KERNELS bad_address, misaligned, by_zero, illegal, __builtin_cpu_supports("avx2") ? in_native_run : bad_address
#else
#define ADD "fadd d0, d0, d1"
#define MULTIPLY "fmul d0, d0, d1"
#define PROGRAM_COUNTER(context) ((ucontext_t *)(context))->uc_mcontext.pc
#define STEP 4
KERNEL(bad_address, memory, BETWEEN_ADDS("mov x0, 0", "ldr d2, [x0]"))
KERNEL(illegal, memory, BETWEEN_ADDS("nop", "udf 0"))
#define FAULTING_KERNELS bad_address, illegal
#endif
KERNEL(multiply, memory, MULTIPLY)
KERNEL(labelled, memory, "first_add: " ADD "; " MULTIPLY "; nop; last_add:")
extern __attribute__((visibility("hidden"))) const char first_add[], last_add[];

static void *multiply_in_thread(void *rounds)
{
    unsigned long thread = ASK(REQUEST_THREAD, 0, 0);
    multiply((long)rounds);
    return (void *)thread;
}

static void check_threads(void)
{
    unsigned long self = ASK(REQUEST_THREAD, 0, 0);
    long long own = counts_of(self).of[FP_MULTIPLY], all = counts_of(WHOLE_PROCESS).of[FP_MULTIPLY];
    /* The second batch reuses Valgrind's thread numbers. */
    for (int batch = 0; batch < 2; batch++) {
        pthread_t threads[3];
        for (long i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, multiply_in_thread, (void *)((i + 1) * MILLION));
        multiply(MILLION);
        for (long i = 0; i < 3; i++) {
            void *thread;
            pthread_join(threads[i], &thread);
            expect("an ended thread", counts_of((unsigned long)thread).of[FP_MULTIPLY], (i + 1) * MILLION);
        }
    }
    expect("the main thread", counts_of(self).of[FP_MULTIPLY] - own, 2 * MILLION);
    expect("the process", counts_of(WHOLE_PROCESS).of[FP_MULTIPLY] - all, 14 * MILLION);
}

static void step_over(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    PROGRAM_COUNTER(context) += STEP;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    sigaction(signal, &action, NULL);
}

static void check_faults(void)
{
    void (*const kernels[])(long) = {FAULTING_KERNELS};
    handle(SIGSEGV, step_over);
    handle(SIGFPE, step_over);
    handle(SIGILL, step_over);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        Counts counts = measure(kernels[i], 100);
        expect("adds around a fault", counts.of[FP_ADD], 200);
        expect("an instruction that faults", counts.of[FP_MULTIPLY], 0);
    }
    signal(SIGSEGV, SIG_DFL);
}

static volatile long rings, rings_in_place;

static void ring(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    const char *address = (const char *)PROGRAM_COUNTER(context);
    rings++;
    /* The loop's decrement follows the last label. */
    rings_in_place += first_add <= address && address <= last_add + STEP;
}

/* Each round of `labelled` adds 3 to the sum. */
static void arm(long period)
{
    struct alarm_request alarm = {7, ASK(REQUEST_THREAD, 0, 0), SIGRTMIN, 0, period, {[FP_ADD] = 1, [FP_MULTIPLY] = 2}};
    Counts now = counts_of(alarm.thread);
    alarm.first = now.of[FP_ADD] + 2 * now.of[FP_MULTIPLY] + period;
    rings = rings_in_place = 0;
    expect("arming", ASK(REQUEST_ARM, &alarm, 0), 1);
}

static void check_alarms(void)
{
    handle(SIGRTMIN, ring);
    const long periods[] = {3, 7, 1000, 30000};
    for (int i = 0; i < 4; i++) {
        arm(periods[i]);
        expect("adds under an alarm", measure(labelled, 10000).of[FP_ADD], 10000);
        expect("signals", rings, 30000 / periods[i]);
        expect("signals at the right address", rings_in_place, rings);
    }

    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGRTMIN);
    arm(30);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    labelled(1000);
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    expect("blocked signals merge", rings, 1);

    arm(30);
    pthread_t other;
    pthread_create(&other, NULL, multiply_in_thread, (void *)MILLION);
    pthread_join(other, NULL);
    expect("another thread's work", rings, 0);

    int status;
    if (fork() == 0)
        _exit(measure(labelled, 1000).of[FP_ADD] != 1000 || rings != 0);
    wait(&status);
    expect("a child counts, and has no alarm", status, 0);

    ASK(REQUEST_DISARM, 7, 0);
    labelled(1000);
    expect("after disarming", rings, 0);
}

static void check_bad_requests(void)
{
    Counts counts;
    struct alarm_request no_period = {1, ASK(REQUEST_THREAD, 0, 0), SIGRTMIN, 1, 0, {1}};
    expect("an unknown thread", ASK(REQUEST_READ, 1000, &counts), 0);
    expect("no buffer", ASK(REQUEST_READ, WHOLE_PROCESS, NULL), 0);
    expect("no alarm", ASK(REQUEST_ARM, NULL, 0), 0);
    expect("no period", ASK(REQUEST_ARM, &no_period, 0), 0);
}

int main(void)
{
    enable(ALL_COUNTERS);
    check_threads();
    check_faults();
    check_alarms();
    check_bad_requests();
    return failures != 0;
}
