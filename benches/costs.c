/* costs: prints all that measuring costs a program, in instructions of user and kernel mode.
 * costs NAME COMMAND...: prints the same for one run of a command.
 * It reads the x86 guest's clock, on which an instruction takes 4 ns, so waiting is included. */
#include <fcntl.h>
#include <sys/wait.h>

#include "bench.h"

enum { NS_PER_INSTRUCTION = 4, TURNS = 1000 };

static void print_cost(const char *name, double began, int turns)
{
    printf("%s %.0f\n", name, (now_ns() - began) / NS_PER_INSTRUCTION / turns);
}

/* Profilers ask about the component and the hardware before they count. */
static int first_count(void)
{
    double began = now_ns();
    init_library();
    MUST(PAPI_get_component_info(0));
    MUST(PAPI_get_hardware_info());
    int set = instructions_and_cycles();
    OK(PAPI_start(set));
    print_cost("first_count", began, 1);
    return set;
}

static void restarts(int set)
{
    long long counts[2];
    double began = now_ns();
    for (int i = 0; i < TURNS; i++) {
        OK(PAPI_stop(set, counts));
        OK(PAPI_start(set));
    }
    print_cost("restart", began, TURNS);
    OK(PAPI_stop(set, counts));
}

static void enter_and_leave_region(void)
{
    OK(PAPI_hl_region_begin("region"));
    OK(PAPI_hl_region_end("region"));
}

static void regions(void)
{
    setenv("PAPI_EVENTS", "PAPI_TOT_INS,PAPI_TOT_CYC", 1);
    enter_and_leave_region();
    double began = now_ns();
    for (int i = 0; i < TURNS; i++)
        enter_and_leave_region();
    print_cost("region", began, TURNS);
}

static void whole_command(const char *name, char **command)
{
    int status;
    double began = now_ns();
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execv(command[0], command);
        _exit(127);
    }
    MUST(waitpid(child, &status, 0) == child && status == 0);
    print_cost(name, began, 1);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        whole_command(argv[1], argv + 2);
    } else {
        restarts(first_count());
        regions();
    }
}
