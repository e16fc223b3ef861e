/* Seeded random call sequences, against a simple model of an event set. MODEL_SEEDS asks for a longer run. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#endif

#include "allocation.h"
#include "common.h"

enum { SETS = 3, EVENTS = 4, PAGES = 200 };

/* Each counts one for a page touched, but for the last, which counts none. */
static const char *const names[EVENTS] = {FAULTS, MINOR_FAULTS, "perf::FAULTS:u=1", "perf::MAJOR-FAULTS"};

struct model {
    int handle, size, events[EVENTS];
    bool bound, running, multiplexed;
    long long pages[EVENTS];
    /* stray_faults() when the counts were last set. */
    long long strays;
};

static _Thread_local struct model models[SETS];
static _Thread_local unsigned seed;
static _Thread_local long long intended_faults;

/* By the kernel's other account: those of stacks, of the heap, and of copying after a fork. */
static long long stray_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt - intended_faults;
}

static int draw(int choices) { return rand_r(&seed) % choices; }

static int position(const struct model *model, int event)
{
    for (int at = 0; at < model->size; at++)
        if (model->events[at] == event)
            return at;
    return -1;
}

static void zero(struct model *model, long long strays)
{
    memset(model->pages, 0, sizeof model->pages);
    model->strays = strays;
}

static void check_counts(const struct model *model, const long long *counts)
{
    for (int at = 0; at < model->size; at++)
        CHECK_RANGE(counts[at], model->pages[at], model->pages[at] + stray_faults() - model->strays + PAGES / 2);
}

/* Whether the call gave what the model expects, and that was success. */
#define EXPECT(call, expected) (FAILS(call, expected), (expected) == PAPI_OK)

static void change(struct model *model)
{
    int event = draw(EVENTS), at = position(model, event), set = model->handle;
    int busy = model->running ? PAPI_EISRUN : PAPI_OK;
    switch (draw(8)) {
    case 0:
        if (EXPECT(PAPI_cleanup_eventset(set), busy))
            *model = (struct model){.handle = set};
        break;
    case 1:
        if (EXPECT(PAPI_set_multiplex(set), busy ? busy : model->multiplexed ? PAPI_EINVAL : PAPI_OK))
            model->multiplexed = true;
        break;
    case 2:
        if (EXPECT(PAPI_destroy_eventset(&set), busy ? busy : model->size ? PAPI_EINVAL : PAPI_OK))
            *model = (struct model){.handle = empty_set()};
        break;
    case 3:
        if (EXPECT(PAPI_remove_named_event(set, names[event]), busy ? busy : at < 0 ? PAPI_EINVAL : PAPI_OK)) {
            for (model->size--; at < model->size; at++)
                model->events[at] = model->events[at + 1], model->pages[at] = model->pages[at + 1];
        }
        break;
    default:
        if (EXPECT(PAPI_add_named_event(set, names[event]), busy ? busy : at >= 0 ? PAPI_ECNFLCT : PAPI_OK)) {
            model->pages[model->size] = 0;
            model->events[model->size++] = event;
            model->bound = true;
        }
    }
}

static void run(struct model *model)
{
    long long counts[EVENTS] = {0};
    int set = model->handle, unbound = model->bound ? PAPI_OK : PAPI_ENOCMP;
    long long strays = stray_faults();
    switch (draw(6)) {
    case 0:
        if (EXPECT(PAPI_start(set), unbound ? unbound : model->running ? PAPI_EISRUN : model->size ? PAPI_OK : PAPI_EINVAL))
            zero(model, strays), model->running = true;
        break;
    case 1:
        if (EXPECT(PAPI_stop(set, counts), unbound ? unbound : model->running ? PAPI_OK : PAPI_ENOTRUN))
            check_counts(model, counts), model->running = false;
        break;
    case 2:
        if (EXPECT(PAPI_read(set, counts), unbound))
            check_counts(model, counts);
        break;
    case 3:
        if (EXPECT(PAPI_accum(set, counts), unbound))
            check_counts(model, counts), zero(model, strays);
        break;
    case 4:
        if (EXPECT(PAPI_reset(set), unbound))
            zero(model, strays);
        break;
    default:
        for (int at = 0; at < EVENTS; at++)
            counts[at] = PAGES * draw(100);
        if (EXPECT(PAPI_write(set, counts), unbound))
            memcpy(model->pages, counts, sizeof counts);
    }
}

static void work(void)
{
    fault_pages(PAGES);
    intended_faults += PAGES;
    for (struct model *model = models; model < models + SETS; model++)
        for (int at = 0; model->running && at < model->size; at++)
            model->pages[at] += model->events[at] == EVENTS - 1 ? 0 : PAGES;
}

static void step(void)
{
    struct model *model = &models[draw(SETS)];
    int kind = draw(10);
    kind < 3 ? change(model) : kind < 9 ? run(model) : work();
    CHECK_EQ(PAPI_num_events(model->handle), model->size);
    CHECK_EQ(state_of(model->handle),
             (model->running ? PAPI_RUNNING : PAPI_STOPPED) | (model->multiplexed ? PAPI_MULTIPLEXING : 0));
}

static void begin(unsigned first_seed)
{
    printf("seed %u\n", seed = first_seed);
    for (int i = 0; i < SETS; i++)
        models[i] = (struct model){.handle = empty_set()};
}

static unsigned seeds(unsigned usual)
{
    const char *wanted = getenv("MODEL_SEEDS");
    if (wanted)
        time_limit(24 * 3600);
    return wanted ? (unsigned)atoi(wanted) : under_memcheck() || in_guest() ? 1 : usual;
}

TEST(random_call_sequences_follow_the_model)
{
    for (unsigned first_seed = 1; first_seed <= seeds(12); first_seed++) {
        begin(first_seed);
        for (int i = 0; i < 1500; i++)
            step();
        PAPI_shutdown();
    }
}

/* ---- The same on several threads, with all that a job does to them ---- */

enum { THREADS = 3 };
static unsigned round_number;
static _Thread_local sigjmp_buf timeout;
static _Thread_local volatile bool wants_jump;

static void on_tick(int number)
{
    long long counts[EVENTS];
    if (wants_jump)
        wants_jump = false, siglongjmp(timeout, number);
    for (struct model *model = models; model < models + SETS; model++) {
        /* A handle that was just given up may be another thread's by now. */
        int code = model->size ? PAPI_read(model->handle, counts) : PAPI_OK;
        CHECK(code == PAPI_OK || code == PAPI_ENOCMP);
    }
}

static void read_until_a_jump(const struct model *model)
{
    long long counts[EVENTS];
    if (!sigsetjmp(timeout, 1))
        for (wants_jump = true;;)
            PAPI_read(model->handle, counts);
}

/* The child finds the sets stopped, and carries on with them. */
static void carry_on_in_a_child(void)
{
    long long counts[EVENTS];
    int status;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pid_t child = fork();
    if (child == 0) {
#ifdef VALGRIND_CLO_CHANGE
        /* The other threads are gone, and with them the only pointers to their own memory. */
        VALGRIND_CLO_CHANGE("--leak-check=no");
#endif
        intended_faults = 0;
        for (struct model *model = models; model < models + SETS; model++) {
            if (model->running)
                FAILS(PAPI_read(model->handle, counts), PAPI_ECLOST);
            model->running = false;
            if (model->bound)
                OK(PAPI_reset(model->handle));
            zero(model, stray_faults());
        }
        for (int i = 0; i < 40; i++)
            step();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQ(status, 0);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
}

static void *disturbed_thread(void *number)
{
    timer_t timer;
    struct sigevent tick = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1, ._sigev_un._tid = syscall(SYS_gettid)};
    struct timespec period = {0, in_guest() || under_memcheck() ? 5000000 : 200000};
    begin(round_number * THREADS + (long)number);
    CHECK(timer_create(CLOCK_MONOTONIC, &tick, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    /* It stays pending, and so would act at any cancellation point. */
    pthread_cancel(pthread_self());
    for (int i = 0; i < (in_guest() || under_memcheck() ? 200 : 600); i++) {
        int kind = draw(100);
        if (kind == 0)
            carry_on_in_a_child();
        else if (kind == 1)
            read_until_a_jump(&models[draw(SETS)]);
#ifndef __SANITIZE_ADDRESS__
        heap_is_full = kind >= 70;
#endif
        step();
        heap_is_full = false;
    }
    timer_delete(timer);
    return NULL;
}

TEST(the_model_holds_with_threads_forks_signals_cancellation_and_a_full_heap)
{
    pthread_t threads[THREADS];
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    for (round_number = 1; round_number <= seeds(4); round_number++) {
        void *outcome;
        init_library();
        int before = open_fds();
        for (long i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, disturbed_thread, (void *)i) == 0);
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_join(threads[i], &outcome) == 0 && outcome != PTHREAD_CANCELED);
        CHECK_EQ(open_fds(), before);
        PAPI_shutdown();
    }
}
