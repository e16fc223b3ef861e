/* A tool that wraps the allocator and I/O, and calls PAPI from its wrappers. It is a program of its own, since the
 * wrappers are there for every test in it. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "common.h"

static _Thread_local void (*hook)(void);
static long hooked;

static void run_hook(void)
{
    void (*own)(void) = hook;
    hook = NULL; /* As every such tool does, it does not watch itself. */
    if (own)
        hooked++, own();
    hook = own;
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);
void *malloc(size_t size) { return run_hook(), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return run_hook(), __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return run_hook(), __libc_realloc(old, size); }
void free(void *old) { run_hook(), __libc_free(old); }
ssize_t read(int fd, void *buffer, size_t size) { return run_hook(), syscall(SYS_read, fd, buffer, size); }
ssize_t write(int fd, const void *buffer, size_t size) { return run_hook(), syscall(SYS_write, fd, buffer, size); }
int close(int fd) { return run_hook(), syscall(SYS_close, fd); }
int munmap(void *place, size_t size) { return run_hook(), syscall(SYS_munmap, place, size); }

void *mmap(void *place, size_t size, int access, int flags, int fd, off_t offset)
{
    return run_hook(), (void *)syscall(SYS_mmap, place, size, access, flags, fd, offset);
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return run_hook(), syscall(SYS_openat, -100 /* AT_FDCWD */, path, flags, mode);
}

static void count_something(void)
{
    long long count;
    int set = set_with(FAULTS);
    OK(PAPI_start(set));
    OK(PAPI_stop(set, &count));
    OK(PAPI_cleanup_eventset(set));
    OK(PAPI_destroy_eventset(&set));
    CHECK(PAPI_get_component_info(0));
}

/* Nearly all that makes the library open a file or map memory. */
static void use_the_library(void)
{
    PAPI_event_info_t info;
    PAPI_dmem_info_t memory;
    count_something();
    CHECK(PAPI_get_hardware_info() && PAPI_get_executable_info() && PAPI_get_shared_lib_info());
    OK(PAPI_get_dmem_info(&memory));
    OK(PAPI_get_event_info(code_of("net:::lo:rx:bytes"), &info));
    PAPI_query_event(PAPI_TOT_INS);
    int set = set_with(FAULTS, TASK_CLOCK);
    OK(PAPI_set_multiplex(set));
    OK(PAPI_hl_region_begin("program"));
    OK(PAPI_hl_region_end("program"));
    OK(PAPI_hl_stop());
}

static void use_with(void (*in_wrappers)(void))
{
    setenv("PAPI_EVENTS", FAULTS, 1);
    time_limit(60);
    hook = in_wrappers;
    use_the_library();
    hook = NULL;
    CHECK(hooked > 20);
}

TEST(wrappers_may_count_on_the_same_thread) { use_with(count_something); }

static void region_in_wrapper(void)
{
    /* Inside the program's own region calls it is refused. */
    int begun = PAPI_hl_region_begin("wrapper");
    CHECK(begun == PAPI_OK || begun == PAPI_EINVAL);
    if (begun == PAPI_OK)
        OK(PAPI_hl_region_end("wrapper"));
}

TEST(wrappers_may_have_regions) { use_with(region_in_wrapper); }

static sem_t asked, answered;
static void (*answer_with)(void) = count_something;

static void *answer(void *unused)
{
    for (;;)
        if (sem_wait(&asked) == 0)
            answer_with(), sem_post(&answered);
    return unused;
}

/* Like a wrapper that waits for the tool's lock, which a thread that is in a PAPI call holds. */
static void wait_for_another_thread(void) { sem_post(&asked), sem_wait(&answered); }

TEST(wrappers_may_wait_for_a_thread_that_counts)
{
    pthread_t thread;
    sem_init(&asked, 0, 0), sem_init(&answered, 0, 0);
    CHECK(pthread_create(&thread, NULL, answer, NULL) == 0);
    use_with(wait_for_another_thread);
}

static void one_region(void) { OK(PAPI_hl_region_begin("work")), OK(PAPI_hl_region_end("work")); }

TEST(a_thread_that_overtakes_a_held_up_start_repeats_no_warning)
{
    pthread_t thread;
    setenv("PAPI_EVENTS", "NO_SUCH_EVENT," FAULTS, 1);
    redirect(STDERR_FILENO, "stderr");
    time_limit(60);
    sem_init(&asked, 0, 0), sem_init(&answered, 0, 0);
    answer_with = one_region;
    CHECK(pthread_create(&thread, NULL, answer, NULL) == 0);
    hook = wait_for_another_thread;
    one_region();
    hook = NULL;
    const char *warnings = read_file("stderr");
    CHECK_CONTAINS(warnings, "NO_SUCH_EVENT");
    CHECK_STR(strchr(warnings, '\n'), "\n");
}
