/* Work of a known size. */
#include "../harness.h"
#include "report.h"

#include <link.h>
#include <sys/mman.h>
#include <time.h>

void fault_pages(long pages)
{
    if (pages == 0)
        return;
    long page_size = getpagesize();
    size_t size = pages * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    /* Fails only where the kernel has no huge pages to avoid. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (long page = 0; page < pages; page++)
        ((volatile char *)memory)[page * page_size] = 1;
    CHECK(munmap(memory, size) == 0);
}

static long long thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void spin_ms(long milliseconds)
{
    long long end = thread_nanoseconds() + milliseconds * 1000000LL;
    while (thread_nanoseconds() < end)
        run_wide_loop(1000);
}

static int touch_segments(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    ElfW(Addr) page_size = getpagesize();
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
        for (ElfW(Addr) page = start & -page_size; page < start + segment->p_memsz;
             page += page_size) {
            (void)*(volatile char *)page;
            /* Fails, harmlessly, on the pages that the loader has made read-only. */
            if (segment->p_flags & PF_W)
                madvise((void *)page, page_size, MADV_POPULATE_WRITE);
        }
    }
    return 0;
}

void warm_up(void)
{
    if (under_memcheck())
        return;
    volatile char stack[256 * 1024];
    for (size_t at = 0; at < sizeof stack; at += 1024)
        stack[at] = 0;
    dl_iterate_phdr(touch_segments, NULL);
    spin_ms(0);
}
