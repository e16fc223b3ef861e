/* Reads the hexadecimal offsets of the library's functions, and prints each that runs for the first few counts.
 * It puts a breakpoint on each, so it is for x86 only. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

#include "bench.h"

/* One more restart would earn a lease, which is taken with SIGTRAP blocked. */
enum { MOST = 1 << 16, PAGE = 4096, RESTARTS = 2, BREAKPOINT = 0xcc };

static unsigned char *starts[MOST], first_bytes[MOST];
static int count;

static void resume(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
#ifdef __x86_64__
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    --*next;
    for (int i = 0; i < count; i++)
        if ((greg_t)starts[i] == *next)
            *starts[i] = first_bytes[i];
#endif
}

int main(void)
{
    Dl_info library;
    MUST(dladdr(dlsym(RTLD_DEFAULT, "PAPI_start"), &library));
    MUST(sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = resume, .sa_flags = SA_SIGINFO}, NULL) == 0);
    for (unsigned long offset; count < MOST && scanf("%lx", &offset) == 1; count++) {
        unsigned char *start = starts[count] = (unsigned char *)library.dli_fbase + offset;
        MUST(mprotect(start - offset % PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
        first_bytes[count] = *start;
        *start = BREAKPOINT;
    }
    init_library();
    MUST(PAPI_get_component_info(0) && PAPI_get_hardware_info());
    int set = instructions_and_cycles();
    OK(PAPI_start(set));
    for (long long counts[2], turn = 0; turn < RESTARTS; turn++)
        OK(PAPI_stop(set, counts)), OK(PAPI_start(set));
    for (int i = 0; i < count; i++)
        if (*starts[i] != BREAKPOINT)
            printf("%016lx\n", starts[i] - (unsigned char *)library.dli_fbase);
}
