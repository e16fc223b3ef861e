/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Code that changes, and mappings larger than Valgrind's own limit. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

#define GIB (1L << 30)

typedef int Function(void);

/* Writes `return value` through `written`, and runs it at `code`. */
static int write_and_run(void *written, void *code, int value)
{
#ifdef __x86_64__
    const unsigned char bytes[] = {0xB8, value, 0, 0, 0, 0xC3};
#else
    const unsigned bytes[] = {0x52800000 | value << 5, 0xD65F03C0};
#endif
    memcpy(written, bytes, sizeof bytes);
    __builtin___clear_cache(code, (char *)code + sizeof bytes);
    return ((Function *)code)();
}

static void check_rewrites(const char *what, void *written, void *code)
{
    for (int value = 1; value < 5; value++)
        expect(what, write_and_run(written, code, value), value);
}

static void *map(int file, int protection, int sharing)
{
    return mmap(NULL, getpagesize(), protection, sharing, file, 0);
}

static int new_file(void)
{
    int file = memfd_create("code", 0);
    expect("sizing a file", ftruncate(file, getpagesize()), 0);
    return file;
}

static void check_changing_code(void)
{
    int file = new_file();
    void *written = map(file, PROT_READ | PROT_WRITE, MAP_SHARED);
    check_rewrites("mapped twice", written, map(file, PROT_READ | PROT_EXEC, MAP_SHARED));
    check_rewrites("run from a private mapping", written, map(file, PROT_READ | PROT_EXEC, MAP_PRIVATE));

    for (int is_shared_later = 0; is_shared_later < 2; is_shared_later++) {
        file = new_file();
        expect("copying the code", write(file, written, 16), 16);
        void *code = map(file, PROT_READ | PROT_EXEC, MAP_PRIVATE);
        expect("a file's code", ((Function *)code)(), 4);
        if (is_shared_later) {
            check_rewrites("shared after it has run", map(file, PROT_READ | PROT_WRITE, MAP_SHARED), code);
        } else {
            mprotect(code, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC);
            check_rewrites("patched in place", code, code);
        }
    }
}

static char *reserve(long bytes)
{
    char *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    expect("a large mapping", start != MAP_FAILED, 1);
    expect("opening its end", mprotect(start + bytes - GIB / 1024, GIB / 1024, PROT_READ | PROT_WRITE), 0);
    return start;
}

static void check_large_mappings(void)
{
    for (int round = 0; round < 2 && !failures; round++) {
        volatile char *first = reserve(64 * GIB), *second = reserve(1024 * GIB);
        if (failures)
            return;
        first[64 * GIB - 1] = 1, second[1024 * GIB - 1] = 2;
        expect("two large mappings", first[64 * GIB - 1] + second[1024 * GIB - 1], 3);
        expect("unmapping", munmap((void *)first, 64 * GIB) | munmap((void *)second, 1024 * GIB), 0);
    }
    void *small = mmap(NULL, GIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    expect("growing a mapping", mremap(small, GIB, 100 * GIB, MREMAP_MAYMOVE) != MAP_FAILED, 1);
}

int main(void)
{
    enable(EXACT_COUNTERS);
    check_changing_code();
    check_large_mappings();
    return failures != 0;
}
