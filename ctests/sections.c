#include "sections.h"

#include <sys/mman.h>

#define PLACE(place)                                                                               \
    __attribute__((section("work_" #place), noipa)) void fault_in_##place(long pages)              \
    {                                                                                              \
        size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)pages * page;                  \
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
        madvise(memory, size, MADV_NOHUGEPAGE);                                                    \
        for (size_t at = 0; at < size; at += page)                                                 \
            ((volatile char *)memory)[at] = 1;                                                     \
        munmap(memory, size);                                                                      \
    }                                                                                              \
    __attribute__((section("work_" #place), noipa)) void loop_in_##place(long iterations)          \
    {                                                                                              \
        run_wide_loop(iterations);                                                                 \
    }

PLACE(first)
PLACE(second)
