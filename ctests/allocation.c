/* The calls that a signal handler may make never reach the allocator, and the others outlast a full heap. */
#include "allocation.h"

#include <pthread.h>
#include <sys/resource.h>

#include "regions.h"

/* These replace the C library's for the whole program. The library itself calls __libc_malloc. */
void *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void __libc_free(void *);
static _Thread_local volatile int allocations;
_Thread_local volatile bool heap_is_full;

#ifndef __SANITIZE_ADDRESS__
void *__libc_malloc(size_t size) { return allocations++, heap_is_full ? NULL : __libc_memalign(16, size); }
void *malloc(size_t size) { return __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }
void free(void *old) { allocations++, __libc_free(old); }
#endif

static int tested;

static void inspect(int unused)
{
    long long counts[4], stamp;
    int before = allocations, number = 4, numbers[4];
    (void)unused;
    OK(PAPI_read(tested, counts));
    OK(PAPI_read_ts(tested, counts, &stamp));
    OK(PAPI_accum(tested, counts));
    OK(PAPI_reset(tested));
    OK(PAPI_state(tested, numbers));
    OK(PAPI_list_events(tested, numbers, &number));
    OK(PAPI_get_overflow_event_index(tested, 1, numbers, &number));
    CHECK(PAPI_num_events(tested) > 0);
    CHECK(PAPI_get_real_nsec() > 0 && PAPI_get_real_cyc() > 0 && PAPI_get_virt_nsec() > 0 && PAPI_get_virt_cyc() > 0);
    FAILS(PAPI_read(tested + 1000, counts), PAPI_ENOEVST);
    CHECK_CONTAINS(PAPIX_last_error(), "No event set has this handle");
    CHECK_EQ(allocations - before, 0);
}

static void check_run(int set)
{
    long long counts[4];
    int before = allocations;
    tested = set;
    OK(PAPI_start(set));
    fault_pages(100);
    inspect(0);
    CHECK_EQ(allocations - before, 0);
    run_threads(1, inspect); /* A thread that has never called the library. */
    before = allocations;
    OK(PAPI_stop(set, counts));
    FAILS(PAPI_stop(set, counts), PAPI_ENOTRUN);
    CHECK_EQ(allocations - before, 0);
}

TEST(hot_calls_allocate_nothing)
{
    skip_under_memcheck("Valgrind replaces the allocator");
    /* Past the first 32 keys, a thread's first value under a key takes memory. */
    for (pthread_key_t key = 0; key < 40;)
        CHECK(pthread_key_create(&key, NULL) == 0);
    int before = allocations, plain = set_with(FAULTS, TASK_CLOCK);
    CHECK(allocations > before);
    check_run(plain);

    int multiplexed = set_with(FAULTS, TASK_CLOCK), watched = set_with(FAULTS);
    OK(PAPI_set_multiplex(multiplexed));
    check_run(multiplexed);
    OK(PAPI_overflow(watched, code_of(FAULTS), 10, 0, ignore_overflow));
    check_run(watched);
    check_run(set_with("net:::lo:rx:bytes"));
    if (PAPI_query_named_event("PAPI_TOT_INS") == PAPI_OK)
        check_run(set_with("PAPI_TOT_INS"));
}

TEST(a_full_heap_is_an_error_and_sets_can_still_be_freed)
{
    skip_under_memcheck("Valgrind replaces the allocator");
    int running = set_with(FAULTS), made = 0, code = PAPI_OK;
    static int sets[20000];
    long long count;
    OK(PAPI_start(running));
    heap_is_full = true;
    for (; code == PAPI_OK; made++) {
        CHECK(made < LENGTH(sets));
        sets[made] = PAPI_NULL;
        if ((code = PAPI_create_eventset(&sets[made])) == PAPI_OK)
            code = PAPI_add_named_event(sets[made], "net:::lo:rx:bytes");
    }
    FAILS(code, PAPI_ENOMEM);
    FAILS(PAPI_hl_region_begin("a"), PAPI_ENOMEM);
    fault_pages(500);
    OK(PAPI_stop(running, &count));
    CHECK(count >= 500);
    while (made-- > 0)
        if (sets[made] != PAPI_NULL)
            OK(PAPI_cleanup_eventset(sets[made])), OK(PAPI_destroy_eventset(&sets[made]));
    heap_is_full = false;
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 100), 100);
}

static void fill_the_address_space(void)
{
    long pages;
    region("first", 0);
    CHECK(sscanf(read_file("/proc/self/statm"), "%ld", &pages) == 1);
    rlim_t bytes = pages * getpagesize() + (1 << 20);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
    while (malloc(1000))
        continue;
    int code;
    while ((code = PAPI_hl_region_begin("more")) == PAPI_OK)
        OK(PAPI_hl_region_end("more"));
    FAILS(code, PAPI_ENOMEM);
}

TEST(regions_are_reported_by_a_program_that_is_out_of_memory)
{
    skip_under_memcheck("Valgrind needs the address space");
    run_regions(FAULTS, fill_the_address_space);
    CHECK_EQ(regions_named(load_reports(REPORTS), "first"), 1);
}

static void first_region_on_a_full_heap(void)
{
    setenv("PAPIX_HL_CHECKPOINT", "1h", 1);
    heap_is_full = true;
    region("a", 0);
}

TEST(a_full_heap_costs_the_checkpoints_and_not_the_program)
{
    skip_under_memcheck("Valgrind replaces the allocator");
    run_regions(FAULTS, first_region_on_a_full_heap);
    CHECK_CONTAINS(read_file("stderr"), "Cannot start a thread for PAPIX_HL_CHECKPOINT");
    CHECK_EQ(regions_named(load_reports(REPORTS), "a"), 1);
}
