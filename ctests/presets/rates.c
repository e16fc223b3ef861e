/* Adds and counts each preset, and prints its count for every 256 instructions of a loop.
 * On the x86 guest's PMU that rate depends only on the encodings of the events. So one binary, run
 * against two libraries, shows where their definitions differ. */
#include <papi.h>
#include <stdio.h>

enum { PRESETS = 110, TURNS = 1 << 16, INSTRUCTIONS = 2 * TURNS };

static int count_loop(int set, long turns, long long *count)
{
    long long before = 0;
    int status = PAPI_read(set, &before);
    __asm__ volatile("1: dec %0\n\tjnz 1b" : "+r"(turns) : : "cc");
    status = status ?: PAPI_read(set, count);
    *count -= before;
    return status;
}

/* The difference of two loops leaves out the library's own instructions. An interrupt can make a
 * read start again, so this goes on until two results in a row agree. */
static int measure(int set, long long *rate)
{
    for (int attempt = 0; attempt < 10; attempt++) {
        long long once = 0, twice = 0, previous = *rate;
        int status = count_loop(set, TURNS, &once) ?: count_loop(set, 2 * TURNS, &twice);
        *rate = ((twice - once) * 256 + (twice < once ? -INSTRUCTIONS : INSTRUCTIONS) / 2) / INSTRUCTIONS;
        if (status != PAPI_OK || (attempt > 0 && *rate == previous))
            return status;
    }
    return PAPI_EMISC;
}

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    for (int index = 0; index < PRESETS; index++) {
        int code = PAPI_PRESET_MASK | index, set = PAPI_NULL;
        char name[PAPI_MAX_STR_LEN];
        long long rate = 0;
        if (PAPI_query_event(code) != PAPI_OK)
            continue;
        int status = PAPI_event_code_to_name(code, name) ?: PAPI_create_eventset(&set) ?: PAPI_add_event(set, code)
            ?: PAPI_start(set) ?: measure(set, &rate);
        if (status == PAPI_OK)
            printf("%s %lld\n", name, rate);
        else
            printf("%s error(%d)\n", name, status);
        PAPI_stop(set, &rate);
        PAPI_cleanup_eventset(set);
        PAPI_destroy_eventset(&set);
    }
    puts("end");
}
