/* The appio component, on real files, pipes and sockets. */
#include "components.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>

static char buffer[4096];

static int started(const char *const *names)
{
    int set = empty_set();
    for (char name[64]; *names; names++) {
        sprintf(name, "appio:::%s", *names);
        OK(PAPI_add_named_event(set, name));
    }
    OK(PAPI_start(set));
    return set;
}
#define START(...) started((const char *const[]){__VA_ARGS__, NULL})

/* The set's counts, each followed by a space. */
static const char *counts(int set)
{
    static char text[512];
    long long values[16];
    OK(PAPI_read(set, values));
    for (int index = 0, length = 0; index < PAPI_num_events(set); index++)
        length += sprintf(text + length, "%lld ", values[index]);
    return text;
}

TEST(appio_counts_a_files_reads_writes_and_seeks)
{
    int writes = START("WRITE_BYTES", "WRITE_CALLS", "WRITE_BLOCK_SIZE", "WRITE_ERR");
    int reads = START("READ_BYTES", "READ_CALLS", "READ_SHORT", "READ_EOF", "READ_ERR", "READ_BLOCK_SIZE");
    int others = START("OPEN_CALLS", "OPEN_ERR", "OPEN_FDS", "SEEK_CALLS", "SEEK_ABS_STRIDE_SIZE");
    int file = open("data", O_RDWR | O_CREAT, 0600);
    struct stat status;
    CHECK(fstat(file, &status) == 0 && (status.st_mode & 0777) == 0600);
    CHECK(open("absent", O_RDONLY) == -1 && errno == ENOENT);
    struct iovec halves[] = {{buffer, 100}, {buffer, 200}};
    CHECK(write(file, buffer, 1000) == 1000 && writev(file, halves, 2) == 300 && pwrite(file, buffer, 200, 1300) == 200);
    CHECK(write(-1, buffer, 1) == -1 && errno == EBADF);
    CHECK(lseek(file, -1000, SEEK_CUR) == 300 && lseek(file, 0, SEEK_SET) == 0);
    errno = EDOM;
    CHECK(read(file, buffer, 1024) == 1024 && read(file, buffer, 1024) == 476 && read(file, buffer, 1024) == 0);
    CHECK_EQ(errno, EDOM);
    CHECK_STR(counts(writes), "1500 4 500 1 ");
    CHECK_STR(counts(reads), "1500 3 1 1 0 1024 ");
    CHECK_STR(counts(others), "2 1 1 2 500 ");
    close(file);
    CHECK_STR(counts(others), "2 1 0 2 500 ");
}

TEST(appio_and_io_share_a_name_but_for_its_case)
{
    CHECK_STR(info_of("READ_BYTES").symbol, "appio:::READ_BYTES");
    need_event("io:::read_bytes");
    CHECK_STR(info_of("read_bytes").symbol, "io:::read_bytes");
}

TEST(appio_counts_streams_once_and_starts_afresh)
{
    int set = START("WRITE_BYTES", "READ_BYTES", "READ_EOF", "WRITE_BLOCK_SIZE");
    FILE *stream = fopen("data", "w+");
    CHECK_EQ(fwrite(buffer, 8, 100, stream), 100);
    rewind(stream);
    CHECK(fread(buffer, 16, 256, stream) == 50 && fread(buffer, 16, 256, stream) == 0);
    CHECK_STR(counts(set), "800 800 1 800 ");
    OK(PAPI_reset(set));
    CHECK_EQ(fwrite(buffer, 2, 5, stream), 5);
    OK(PAPI_stop(set, NULL));
    CHECK_EQ(fwrite(buffer, 2, 50, stream), 50);
    CHECK_STR(counts(set), "10 0 0 10 ");
    OK(PAPI_start(set));
    CHECK_EQ(fwrite(buffer, 3, 2, stream), 2);
    CHECK_STR(counts(set), "6 0 0 6 ");
    fclose(stream);
}

TEST(appio_tells_sockets_from_pipes)
{
    int sockets[2], pipes[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0 && pipe(pipes) == 0);
    int set = START("WRITE_BYTES", "SOCK_WRITE_BYTES", "READ_BYTES", "SOCK_READ_BYTES", "SOCK_READ_WOULD_BLOCK", "SOCK_READ_ERR");
    int received = START("RECV_BYTES", "RECV_CALLS", "RECV_WOULD_BLOCK", "RECV_SHORT", "RECV_EOF");
    CHECK(write(pipes[1], buffer, 7) == 7 && read(pipes[0], buffer, 7) == 7);
    CHECK(read(sockets[0], buffer, 1) == -1 && recv(sockets[0], buffer, 1, 0) == -1 && errno == EAGAIN);
    CHECK(write(sockets[1], buffer, 100) == 100 && read(sockets[0], buffer, 60) == 60);
    struct msghdr message = {.msg_iov = &(struct iovec){buffer, 500}, .msg_iovlen = 1};
    close(sockets[1]);
    CHECK(recvmsg(sockets[0], &message, 0) == 40 && recvfrom(sockets[0], buffer, 9, 0, NULL, NULL) == 0);
    CHECK_STR(counts(set), "107 100 67 60 1 1 ");
    CHECK_STR(counts(received), "40 3 1 1 1 ");
}

static void do_nothing(int signal) { (void)signal; }

TEST(appio_times_waits_and_sees_interruptions)
{
    int pipes[2], times = START("SELECT_USEC"), set = START("READ_WOULD_BLOCK", "READ_INTERRUPTED");
    long long waited, start = PAPI_get_real_usec();
    CHECK_EQ(select(0, NULL, NULL, NULL, &(struct timeval){0, 20000}), 0);
    OK(PAPI_stop(times, &waited));
    CHECK_RANGE(waited, 20000, PAPI_get_real_usec() - start + 1000);

    timer_t timer;
    CHECK(pipe(pipes) == 0 && sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing}, NULL) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 20000000}, {0, 20000000}}, NULL) == 0);
    CHECK(read(pipes[0], buffer, 1) == -1 && errno == EINTR);
    timer_delete(timer);
    CHECK_STR(counts(set), "1 1 ");
}

static void write_own_amount(int thread)
{
    int set = START("WRITE_BYTES"), sink = open("/dev/null", O_WRONLY);
    long long bytes;
    for (int round = 0; round < 100; round++)
        CHECK_EQ(write(sink, buffer, thread + 1), thread + 1);
    OK(PAPI_stop(set, &bytes));
    CHECK_EQ(bytes, 100 * (thread + 1));
}

TEST(appio_counts_each_thread_apart)
{
    init_library();
    run_threads(4, write_own_amount);
    int set = START("WRITE_BYTES");
    run_threads(4, write_own_amount);
    CHECK_STR(counts(set), "0 ");
}

static pthread_barrier_t counting;

static void *wait_for_input(void *descriptor)
{
    START("READ_CALLS");
    pthread_barrier_wait(&counting);
    FAIL("read returned %zd", read(*(int *)descriptor, buffer, 1));
}

TEST(appio_lets_a_thread_be_cancelled_in_a_read)
{
    int pipes[2];
    pthread_t thread;
    void *result;
    init_library();
    CHECK(pipe(pipes) == 0 && pthread_barrier_init(&counting, NULL, 2) == 0);
    CHECK(pthread_create(&thread, NULL, wait_for_input, pipes) == 0);
    pthread_barrier_wait(&counting);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

TEST(appio_gives_no_count_that_missed_a_late_librarys_calls)
{
    int set = START("WRITE_BYTES");
    long long bytes;
    if (!dlopen("libstdc++.so.6", RTLD_NOW))
        SKIP("missing tool: libstdc++ (run make deps)");
    FAILS(PAPI_stop(set, &bytes), PAPI_ECLOST);
    CHECK_CONTAINS(PAPIX_last_error(), "loaded during the run");
    OK(PAPI_start(set));
    CHECK_EQ(write(open("/dev/null", O_WRONLY), buffer, 5), 5);
    CHECK_STR(counts(set), "5 ");
}
