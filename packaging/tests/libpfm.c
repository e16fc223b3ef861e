/* A program that really calls libpfm4. */
#include <stdio.h>

int pfm_initialize(void), pfm_find_event(const char *name);
const char *pfm_strerror(int code);

int main(void)
{
    int code = pfm_initialize();
    if (code == 0)
        code = pfm_find_event("perf::PERF_COUNT_SW_TASK_CLOCK");
    puts(code < 0 ? pfm_strerror(code) : "found");
    return code < 0;
}
