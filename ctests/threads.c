/* Any thread may call anything. */
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common.h"

static pthread_barrier_t barrier;
static int shared_set;

static void count_own_work(int index)
{
    CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    int set = set_with(FAULTS);
    long long count;
    OK(PAPI_start(set));
    pthread_barrier_wait(&barrier);
    fault_pages(50 + index);
    OK(PAPI_stop(set, &count));
    CHECK_FAULTS(count, 50 + index);
}

TEST(threads_256_initialise_at_once_and_count_their_own_work)
{
    int threads = under_memcheck() || guest_has("x86") ? 16 : 256, before = open_fds();
    pthread_barrier_init(&barrier, NULL, (unsigned)threads);
    run_threads(threads, count_own_work);
    CHECK_EQ(open_fds(), before);
}

static void run_shared_set(int index)
{
    (void)index;
    CHECK_FAULTS(faults_of_a_run(shared_set, 700), 700);
}

TEST(a_set_counts_whichever_thread_starts_it)
{
    shared_set = set_with(FAULTS);
    /* The second thread gets the first one's stack, and so its thread pointer. */
    run_threads(1, run_shared_set);
    run_threads(1, run_shared_set);
    CHECK_FAULTS(faults_of_a_run(shared_set, 100), 100);
}

static void exit_while_counting(int index)
{
    (void)index;
    shared_set = set_with(FAULTS);
    OK(PAPI_start(shared_set));
    fault_pages(400);
}

TEST(a_threads_exit_closes_its_counters_and_keeps_its_count)
{
    init_library();
    int before = open_fds(), listed;
    long long count;
    run_threads(1, exit_while_counting);
    CHECK_EQ(open_fds(), before);
    OK(PAPI_list_threads(NULL, &listed));
    CHECK_EQ(listed, 1);
    fault_pages(1000);
    OK(PAPI_stop(shared_set, &count));
    CHECK_FAULTS(count, 400);
    CHECK_FAULTS(faults_of_a_run(shared_set, 100), 100);
}

static void unregister_while_counting(int index)
{
    exit_while_counting(index);
    OK(PAPI_unregister_thread());
    FAILS(PAPI_num_events(shared_set), PAPI_ENOEVST);
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 100), 100);
}

TEST(unregistering_destroys_only_that_threads_sets)
{
    int own = set_with(FAULTS);
    run_threads(1, unregister_while_counting);
    CHECK_EQ(PAPI_num_events(own), 1);
}

static long heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

static void use_and_destroy(int index)
{
    int set = set_with(FAULTS, TASK_CLOCK);
    (void)index;
    FAILS(PAPI_add_named_event(set, FAULTS), PAPI_ECNFLCT);
    faults_of_a_run(set, 1);
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
}

static void one_thread(void) { run_threads(1, use_and_destroy); }

static void one_life(void)
{
    OK(PAPI_start(set_with(FAULTS, TASK_CLOCK)));
    PAPI_query_event(PAPI_TOT_INS);
    PAPI_shutdown();
}

static void check_leaks_nothing(void (*cycle)(void))
{
    init_library();
    for (int warming = 0; warming < 50; warming++)
        cycle();
    long descriptors = open_fds(), cycles = under_memcheck() ? 10 : in_guest() ? 50 : 500, growth[2];
    for (int half = 0; half < 2; half++) {
        long heap = heap_in_use();
        for (int round = 0; round < cycles; round++)
            cycle();
        growth[half] = heap_in_use() - heap;
    }
    CHECK_EQ(open_fds(), descriptors);
    /* The allocator's caches count as used while they fill. A leak would be 32 bytes a cycle or more, in both halves. */
    CHECK_RANGE(growth[0] < growth[1] ? growth[0] : growth[1], -1e6, 24 * cycles);
}

TEST(a_thousand_threads_leak_nothing) { check_leaks_nothing(one_thread); }
TEST(a_thousand_cycles_of_init_and_shutdown_leak_nothing) { check_leaks_nothing(one_life); }

static __thread unsigned long own_id = 99;
static unsigned long get_own_id(void) { return own_id; }
static int slots[4];

static void register_and_list(int index)
{
    void *pointer = slots, *pointers[8];
    own_id = (unsigned long)index;
    OK(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer));
    CHECK(pointer == NULL);
    OK(PAPI_register_thread());
    CHECK_EQ(PAPI_thread_id(), index);
    OK(PAPI_set_thr_specific(PAPI_USR1_TLS, &slots[index]));
    pthread_barrier_wait(&barrier);
    OK(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer));
    CHECK(pointer == &slots[index]);

    unsigned long ids[8];
    PAPI_all_thr_spec_t all = {LENGTH(ids), ids, pointers};
    OK(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    CHECK_EQ(all.num, 5);
    for (int i = 0; i < all.num; i++)
        CHECK(pointers[i] == (ids[i] == 99 ? NULL : &slots[ids[i]]));
    int room = 2;
    OK(PAPI_list_threads(ids, &room));
    CHECK(room == 2 && ids[0] == 99);
    pthread_barrier_wait(&barrier);
}

TEST(threads_have_ids_and_pointers_of_their_own)
{
    init_library();
    CHECK_EQ(PAPI_thread_id(), (unsigned long)PAPI_EMISC);
    OK(PAPI_thread_init(get_own_id));
    CHECK_EQ(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    FAILS(PAPI_set_thr_specific(PAPI_TLS_NUM, slots), PAPI_EINVAL);
    pthread_barrier_init(&barrier, NULL, LENGTH(slots));
    run_threads(LENGTH(slots), register_and_list);
}

static volatile long guarded;

static void add_under_lock(int index)
{
    (void)index;
    for (int round = 0; round < 2000; round++) {
        OK(PAPI_lock(PAPI_USR2_LOCK));
        long seen = guarded;
        if (round % 100 == 0)
            sched_yield();
        guarded = seen + 1;
        OK(PAPI_unlock(PAPI_USR2_LOCK));
    }
}

TEST(locks_exclude_each_other_and_nothing_else)
{
    init_library();
    FAILS(PAPI_lock(PAPI_NUM_LOCK), PAPI_EINVAL);
    FAILS(PAPI_unlock(-1), PAPI_EINVAL);
    OK(PAPI_lock(PAPI_USR1_LOCK));
    run_threads(8, add_under_lock);
    CHECK_EQ(guarded, 16000);
}

static atomic_int finished;

static void read_or_grow(int index)
{
    long long count, previous = 0;
    if (index == 0) {
        for (int i = 0; i < 5000; i++)
            empty_set();
        finished = 1;
    }
    while (!finished) {
        OK(PAPI_read(shared_set, &count));
        CHECK(count >= previous);
        previous = count;
        sched_yield();
    }
}

TEST(a_handle_stays_valid_while_another_thread_creates_thousands)
{
    shared_set = set_with(TASK_CLOCK);
    OK(PAPI_start(shared_set));
    run_threads(3, read_or_grow);
}

static void count_or_shut_down(int index)
{
    for (int round = 0; round < (under_memcheck() || in_guest() ? 20 : 300); round++) {
        int set = PAPI_NULL;
        long long counts[16] = {0};
        if (index == 0 && round % 3 == 0)
            PAPI_shutdown();
        CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        /* A shutdown frees handles, so this one may by now be another thread's. */
        const int outcomes[] = {
            PAPI_create_eventset(&set),
            PAPI_add_event(set, PAPI_TOT_INS),
            PAPI_add_named_event(set, FAULTS),
            PAPI_start(set),
            PAPI_read(set, counts),
            PAPI_accum(set, counts),
            PAPI_stop(set, counts),
            PAPI_cleanup_eventset(set),
        };
        for (int call = 0; call < LENGTH(outcomes); call++)
            CHECK(outcomes[call] != PAPI_EBUG);
        CHECK(counts[0] >= 0);
    }
}

TEST(shutdown_in_one_thread_crashes_no_other)
{
    int before = open_fds();
    run_threads(4, count_or_shut_down);
    PAPI_shutdown();
    CHECK_EQ(open_fds(), before);
}
