/* ctests [--list] [FILTER...]: runs the tests, and prints a PASS, FAIL or SKIP line for each.
 * A filter selects the tests whose name or file contains it; ^FILTER, those whose name starts so;
 * FILE.c, those of that file. */
#include "../harness.h"
#include "report.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

/* The limits only end a test that hangs. A busy host slows a test, but not a guest's clock. */
enum { HOST_SECONDS = 300, GUEST_SECONDS = 60, MEMCHECK_SLOWDOWN = 3 };

struct report *report;
static struct test *tests, **last_test = &tests;

void register_test(struct test *test)
{
    *last_test = test;
    last_test = &test->next;
}

static void require(bool succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        exit(2);
    }
}

/* Another PAPI may be installed, or preloaded. Only this project's has the PAPIX_ functions. */
static void require_own_library(void)
{
    Dl_info standard, own;
    require(dladdr((void *)PAPI_library_init, &standard) && dladdr((void *)PAPIX_last_error, &own),
            "dladdr");
    if (standard.dli_fbase != own.dli_fbase) {
        printf("FAIL harness: PAPI_library_init comes from %s\n", standard.dli_fname);
        exit(1);
    }
}

static bool matches(const struct test *test, const char *filter)
{
    if (filter[0] == '^')
        return strncmp(test->name, filter + 1, strlen(filter + 1)) == 0;
    if (strstr(filter, ".c"))
        return strcmp(basename(test->file), filter) == 0;
    return strstr(test->name, filter) || strstr(basename(test->file), filter);
}

static bool selected(const struct test *test, char **filters)
{
    for (char **filter = filters; *filter; filter++)
        if (matches(test, *filter))
            return true;
    return !filters[0];
}

static sigset_t only_sigchld(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

__attribute__((noreturn)) static void become_test(const struct test *test, const char *directory,
                                                  int output)
{
    sigset_t sigchld = only_sigchld();
    sigprocmask(SIG_UNBLOCK, &sigchld, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    CHECK(chdir(directory) == 0 && dup2(output, STDOUT_FILENO) >= 0);
    CHECK(dup2(output, STDERR_FILENO) >= 0 && close(output) == 0);
    warm_up();
    test->run();
    report->reached_end = true;
    exit(0);
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Waits for the test, ends whatever it left running, and tells whether it kept to its time. */
static bool await_test(pid_t child, int *status)
{
    sigset_t sigchld = only_sigchld();
    time_t start = seconds_now();
    int slowdown = under_memcheck() ? MEMCHECK_SLOWDOWN : 1;
    siginfo_t ended = {0};
    /* WNOWAIT keeps the id of the process group from being reused before the kill. */
    while (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid &&
           seconds_now() - start <= report->seconds_allowed * slowdown)
        sigtimedwait(&sigchld, NULL, &(struct timespec){.tv_sec = 1});
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    require(waitpid(child, status, 0) == child, "waitpid");
    return ended.si_pid != 0;
}

/* Fails a test that ended in any way but by returning or skipping. */
static void judge_ending(bool in_time, int status)
{
    char *reason = report->reason;
    size_t size = sizeof report->reason;
    if (report->verdict == FAILED)
        return;
    if (!in_time)
        snprintf(reason, size, "over its limit of %d s", report->seconds_allowed);
    else if (WIFSIGNALED(status))
        snprintf(reason, size, "killed by a signal: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        snprintf(reason, size, "exit status %d", WEXITSTATUS(status));
    else if (!report->reached_end && report->verdict != SKIPPED)
        snprintf(reason, size, "exited before its end");
    else
        return;
    report->verdict = FAILED;
}

static void restore_settings(void)
{
    for (int i = report->settings_saved; i-- > 0;) {
        FILE *file = fopen(report->settings[i].path, "w");
        require(file && fputs(report->settings[i].value, file) >= 0 && fclose(file) == 0,
                report->settings[i].path);
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void show_output(FILE *output)
{
    char line[1024];
    rewind(output);
    while (fgets(line, sizeof line, output))
        printf("    %.*s\n", (int)strcspn(line, "\n"), line);
}

static bool run_test(const struct test *test)
{
    char directory[] = "/tmp/papi-test.XXXXXX";
    FILE *output = tmpfile();
    require(output && mkdtemp(directory), "temporary file");
    memset(report, 0, sizeof *report);
    report->seconds_allowed = in_guest() ? GUEST_SECONDS : HOST_SECONDS;

    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0)
        become_test(test, directory, fileno(output));
    int status;
    bool in_time = await_test(child, &status);
    judge_ending(in_time, status);
    restore_settings();
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    if (report->verdict == UNDECIDED)
        printf("PASS %s\n", test->name);
    else
        printf("%s %s: %s\n", report->verdict == FAILED ? "FAIL" : "SKIP", test->name,
               report->reason);
    if (report->verdict == FAILED)
        show_output(output);
    fclose(output);
    return report->verdict != FAILED;
}

int main(int argc, char **argv)
{
    bool list = argc > 1 && strcmp(argv[1], "--list") == 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    require_own_library();
    report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(report != MAP_FAILED, "mmap");
    sigset_t sigchld = only_sigchld();
    sigprocmask(SIG_BLOCK, &sigchld, NULL);

    int chosen = 0, failed = 0;
    for (const struct test *test = tests; test; test = test->next) {
        if (!selected(test, argv + 1 + list))
            continue;
        chosen++;
        if (list)
            puts(test->name);
        else
            failed += !run_test(test);
    }
    if (!chosen)
        fprintf(stderr, "No test matches the filter.\n");
    return failed || !chosen;
}
