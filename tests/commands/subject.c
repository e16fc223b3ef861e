/* subject WORK AMOUNT [HOW]...: a program with known counts, that knows nothing of PAPI.
   It does the work once, then once more in a thread, a child or a new image for each HOW. Any other HOW crashes. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *kind;
static long amount;

static void touch_pages(void)
{
    long size = sysconf(_SC_PAGESIZE);
    volatile char *pages = mmap(NULL, amount * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, amount * size, MADV_NOHUGEPAGE);
    for (long page = 0; page < amount; page++)
        pages[page * size] = 1;
}

/* Three instructions a round, one of them a floating-point addition. */
static void spin(void)
{
    long rounds = amount;
#ifdef __x86_64__
    __asm__ volatile("xorps %%xmm0, %%xmm0\n1: addsd %%xmm0, %%xmm0\n dec %0\n jnz 1b" : "+r"(rounds)::"xmm0", "cc");
#else
    __asm__ volatile("movi d0, 0\n1: fadd d0, d0, d0\n subs %0, %0, 1\n b.ne 1b" : "+r"(rounds)::"v0", "cc");
#endif
}

/* A hundred instructions a round, which QEMU runs quickly. */
static void nops(void)
{
    long rounds = amount;
#ifdef __x86_64__
    __asm__ volatile("1: .rept 98\n nop\n .endr\n dec %0\n jnz 1b" : "+r"(rounds)::"cc");
#else
    __asm__ volatile("1: .rept 98\n nop\n .endr\n subs %0, %0, 1\n b.ne 1b" : "+r"(rounds)::"cc");
#endif
}

static void *work(void *unused)
{
    if (strcmp(kind, "pages") == 0)
        touch_pages();
    else if (strcmp(kind, "nops") == 0)
        nops();
    else
        spin();
    return unused;
}

int main(int count, char **words)
{
    kind = words[1];
    amount = atol(words[2]);
    work(NULL);
    for (int i = 3; i < count; i++) {
        pthread_t thread;
        if (strcmp(words[i], "thread") == 0) {
            pthread_create(&thread, NULL, work, NULL);
            pthread_join(thread, NULL);
        } else if (strcmp(words[i], "fork") == 0) {
            if (fork() == 0)
                _exit(work(NULL) != NULL);
            wait(NULL);
        } else if (strcmp(words[i], "failed-exec") == 0) {
            execl("/no/such/program", "none", NULL);
            work(NULL);
        } else if (strcmp(words[i], "exec") == 0) {
            execl(words[0], words[0], words[1], words[2], NULL);
        } else {
            __builtin_trap();
        }
    }
    return 0;
}
