/* PAPIX_HL_CHECKPOINT: reports from a program that never reaches its exit. */
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "regions.h"

/* The text of the only report, or NULL. */
static const char *report_text(void)
{
    glob_t found;
    if (glob(REPORTS "/*.json", 0, NULL, &found) != 0)
        return NULL;
    CHECK_EQ(found.gl_pathc, 1);
    const char *text = read_file(found.gl_pathv[0]);
    globfree(&found);
    return text;
}

static int status_of(const char *interval, void (*program)(void))
{
    setenv("PAPI_EVENTS", FAULTS, 1);
    setenv("PAPIX_HL_CHECKPOINT", interval, 1);
    return run_in_child(program);
}

static void check_report(bool is_partial)
{
    CHECK(report_text());
    CHECK_EQ(occurrences(report_text(), "\"partial\":true"), is_partial);
    CHECK_FAULTS(number_of(region_named(load_reports(REPORTS), "step"), FAULTS), 100);
}

static void terminated(void)
{
    OK(PAPI_hl_region_begin("main"));
    region("step", 100);
    kill(getpid(), SIGTERM);
    FAIL("SIGTERM did not end the program");
}

TEST(regions_are_reported_at_sigterm_which_still_ends_the_program)
{
    CHECK_EQ(status_of("1h", terminated), SIGTERM);
    check_report(true);
    CHECK_CONTAINS(report_text(), "\"main\":{"); /* Among the unfinished ones. */
}

TEST(regions_leave_sigterm_alone_unless_asked)
{
    CHECK_EQ(status_of("0", terminated), SIGTERM);
    CHECK(!report_text());
}

static void *wait_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void terminated_inside_malloc(void)
{
    timer_t timer;
    pthread_t thread;
    static void *volatile block;
    mallopt(M_ARENA_MAX, 1);
    sigset_t all, before;
    sigfillset(&all), pthread_sigmask(SIG_BLOCK, &all, &before);
    CHECK(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    region("step", 100);
    CHECK(seteuid(geteuid()) == 0); /* The C library has every thread make this call. */
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2000000}, NULL);
    for (;;)
        block = malloc(5000), free(block);
}

TEST(regions_are_reported_when_sigterm_interrupts_malloc)
{
    for (int try = 0; try < (in_guest() || under_memcheck() ? 2 : 10); try++) {
        char folder[16];
        sprintf(folder, "%d", try);
        CHECK(mkdir(folder, 0777) == 0 && chdir(folder) == 0);
        CHECK_EQ(status_of("1h", terminated_inside_malloc), SIGTERM);
        check_report(true);
    }
}

static struct sigaction replaced;

static void end_as_the_program_likes(int number, siginfo_t *info, void *context)
{
    if (replaced.sa_flags & SA_SIGINFO)
        replaced.sa_sigaction(number, info, context);
    _exit(info->si_pid == getpid() ? 9 : 1);
}

static void handle_sigterm(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = end_as_the_program_likes, .sa_flags = SA_SIGINFO}, &replaced);
}

static void handler_first(void) { handle_sigterm(), terminated(); }

static void handler_later(void)
{
    struct sigaction present;
    region("first", 0);
    handle_sigterm();
    do
        usleep(10000), sigaction(SIGTERM, NULL, &present);
    while (present.sa_sigaction == end_as_the_program_likes);
    terminated();
}

TEST(regions_are_reported_before_the_programs_handler_of_sigterm)
{
    CHECK_EQ(status_of("1h", handler_first), 9 << 8);
    check_report(true);
}

TEST(regions_are_reported_before_a_later_handler_that_chains_to_ours)
{
    CHECK_EQ(status_of("1h", handler_later), 9 << 8);
    check_report(true);
}

static void ignoring(void)
{
    signal(SIGTERM, SIG_IGN);
    region("step", 100);
    CHECK(signal(SIGTERM, SIG_IGN) == SIG_IGN);
}

TEST(regions_leave_an_ignored_sigterm_ignored)
{
    CHECK_EQ(status_of("1h", ignoring), 0);
    check_report(false);
}

static void until_a_checkpoint(void)
{
    region("step", 100);
    while (!report_text() || !strstr(report_text(), "\"name\":\"step\""))
        usleep(10000);
}

static void killed(void) { until_a_checkpoint(), raise(SIGKILL); }

TEST(regions_are_reported_at_intervals)
{
    CHECK_EQ(status_of("0.02", killed), SIGKILL);
    check_report(true);
}

TEST(regions_final_report_replaces_the_checkpoints)
{
    CHECK_EQ(status_of("0.02", until_a_checkpoint), 0);
    check_report(false);
}

static void main_thread_exits(void) { region("step", 100), pthread_exit(NULL); }

TEST(regions_checkpoints_do_not_keep_a_program_alive)
{
    CHECK_EQ(status_of("0.02", main_thread_exits), 0);
    check_report(false);
}

static void one_step(void) { region("step", 100); }

TEST(regions_name_a_checkpoint_interval_that_is_no_time)
{
    setenv("PAPIX_HL_CHECKPOINT", "00:10:00", 1);
    run_regions(FAULTS, one_step);
    CHECK_CONTAINS(read_file("stderr"), "PAPIX_HL_CHECKPOINT=\"00:10:00\" is not a time");
    check_report(false);
}
