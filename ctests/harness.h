/* The harness of the C tests. Every .c file in this folder becomes part of one program.
 *
 * Each test runs in a process of its own, in an empty temporary directory, under a time limit,
 * with the library not yet initialised. Its output is shown only if it fails. Checks also work in
 * threads and forked children. docs/contributing.md has an example. */
#ifndef HARNESS_H
#define HARNESS_H

#include <papi.h>
#include <papi_ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Defining tests ---- */

struct test {
    const char *name;
    const char *file;
    void (*run)(void);
    struct test *next;
};
void register_test(struct test *test);

#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static struct test test = {#name, __FILE__, test_##name, NULL};                            \
        register_test(&test);                                                                      \
    }                                                                                              \
    static void test_##name(void)

/* ---- Checks. Each evaluates its arguments once, and ends the test if it fails. ---- */

#define FAIL(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)
#define SKIP(...) skip_test(__VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_EQ(value, expected)                                                                  \
    check_equal(__FILE__, __LINE__, #value, (long long)(value), (long long)(expected))
#define CHECK_STR(text, expected) check_text(__FILE__, __LINE__, #text, (text), (expected), true)
#define CHECK_CONTAINS(text, part) check_text(__FILE__, __LINE__, #text, (text), (part), false)

/* For measurements; the bounds are included. Valgrind adds its own time, instructions and page
 * faults to the test's, so under memcheck only the lower bound applies. */
#define CHECK_RANGE(value, low, high)                                                              \
    check_range(__FILE__, __LINE__, #value, (long double)(value), (long double)(low),              \
                (long double)(high))

/* The call returns PAPI_OK, or this code. A failure shows PAPIX_last_error(). */
#define OK(call) check_code(__FILE__, __LINE__, #call, (call), PAPI_OK)
#define FAILS(call, code) check_code(__FILE__, __LINE__, #call, (call), (code))

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* ---- The library ---- */

void init_library(void);

/* These three initialise the library if the test has not. */
int code_of(const char *name);
/* Skips the test, with the library's reason, unless the event can be counted. */
void need_event(const char *name);
/* A new event set with the named events. */
#define set_with(...) set_with_names((const char *const[]){__VA_ARGS__, NULL})
int set_with_names(const char *const *names);

/* ---- Known work ---- */

/* Causes exactly this many page faults in user mode. */
void fault_pages(long pages);

/* Uses this much of the calling thread's CPU time, nearly all of it in user mode. */
void spin_ms(long milliseconds);

/* Executes exactly LOOP_INSTRUCTIONS instructions per iteration, of which one is a conditional
 * branch, taken every time but the last. None touches memory. At least one iteration. */
#define LOOP_INSTRUCTIONS 2
__attribute__((always_inline)) static inline void run_loop(long iterations)
{
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n\tjnz 1b" : "+r"(iterations) : : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(iterations) : : "cc", "memory");
#elif defined(__powerpc64__)
    __asm__ volatile("1: addic. %0, %0, -1\n\tbne 1b" : "+r"(iterations) : : "cr0", "xer", "memory");
#elif defined(__riscv)
    __asm__ volatile("1: addi %0, %0, -1\n\tbnez %0, 1b" : "+r"(iterations) : : "memory");
#else
#error "no known loop for this architecture"
#endif
}

/* The same with nops in each iteration. QEMU runs it many times faster, instruction for instruction,
 * so it suits a test that must let a guest's time pass. */
#define WIDE_LOOP_INSTRUCTIONS 100
__attribute__((always_inline)) static inline void run_wide_loop(long iterations)
{
#if defined(__x86_64__)
    __asm__ volatile("1: .rept 98\n\tnop\n\t.endr\n\tdec %0\n\tjnz 1b" : "+r"(iterations) : : "cc", "memory");
#elif defined(__powerpc64__)
    __asm__ volatile("1: .rept 98\n\tnop\n\t.endr\n\taddic. %0, %0, -1\n\tbne 1b" : "+r"(iterations) : : "cr0", "xer", "memory");
#elif defined(__riscv)
    __asm__ volatile("1: .rept 98\n\tnop\n\t.endr\n\taddi %0, %0, -1\n\tbnez %0, 1b" : "+r"(iterations) : : "memory");
#else
    __asm__ volatile("1: .rept 98\n\tnop\n\t.endr\n\tsubs %0, %0, #1\n\tb.ne 1b" : "+r"(iterations) : : "cc", "memory");
#endif
}

/* ---- The process ---- */

/* The number of open descriptors. */
int open_fds(void);
/* Lets the process open only this many more descriptors, until unlimit_fds(). */
void limit_fds(int spare);
void unlimit_fds(void);

/* Becomes the user nobody, if the test runs as root. The working directory stays writable. */
void drop_privileges(void);

/* Runs body(0) to body(count - 1) in threads that start together, and waits for them. */
void run_threads(int count, void (*body)(int index));
/* Runs body in a forked child, which then calls exit(0). Returns the status from waitpid. */
int run_in_child(void (*body)(void));

/* The contents of a file, valid until the next call. */
const char *read_file(const char *path);
void write_file(const char *path, const char *text);
/* Sends what is written to a descriptor, such as STDERR_FILENO, to a new file. */
void redirect(int fd, const char *path);

/* ---- The rig ---- */

/* Replaces the limit that ends a test which hangs: 300 seconds, or 60 on a guest's clock. */
void time_limit(int seconds);

bool under_memcheck(void);
void skip_under_memcheck(const char *reason);
/* Skips the test in a PROFILE=quick build, whose instruction counts mean nothing. */
void need_release_build(void);

bool in_guest(void);
void need_guest(void);
/* Whether this is a guest with a trait, which is one of:
 *   "arm64", "x86", "intel", "amd", or a CPU of guest/models such as "hsw";
 *   "hybrid"      CPU 0 is a performance core, and CPU 1 an efficient one;
 *   "topdown"     it has Intel's top-down register;
 *   "watchdog"    the NMI watchdog holds a counter;
 *   "old-kernel"  Linux 6.1, which is older than gnr, srf, mtl, arl and zen5;
 *   "filter"      a virtual machine whose host forbids some events. */
bool guest_has(const char *trait);
void need_guest_with(const char *trait);
/* How many hardware events the guest's PMU can count at once, beside the watchdog if that is on. */
int guest_counters(void);
/* Whether the host's filter keeps the events with this event select, such as 0xc5, at 0. */
bool guest_forbids(unsigned event_select);
/* In the arm64 guest, makes instruction overflows prompt (guest/tick.h). Call it as root. */
void need_tick(void);
/* set_sysctl("kernel.perf_event_paranoid", 3), or the same for a file such as "/sys/devices/cpu/rdpmc".
 * Skips the test outside a guest. Call it as root. The old value is restored however the test ends. */
void set_sysctl(const char *name, long value);

/* ---- Behind the macros ---- */

__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line,
                                                               const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void skip_test(const char *format, ...);
void check_equal(const char *file, int line, const char *what, long long value, long long expected);
void check_range(const char *file, int line, const char *what, long double value, long double low,
                 long double high);
void check_text(const char *file, int line, const char *what, const char *text,
                const char *expected, bool whole);
void check_code(const char *file, int line, const char *call, int code, int expected);

#endif
