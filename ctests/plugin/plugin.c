/* A plugin that holds libpapi.a. */
#include <papi.h>
#include <stdlib.h>

void work(void)
{
    int set = PAPI_NULL;
    if (PAPI_hl_region_begin("plugin") || PAPI_hl_region_end("plugin") || PAPI_create_eventset(&set))
        exit(3);
    PAPI_shutdown();
}

__attribute__((destructor)) static void at_unload(void)
{
    if (getenv("WORK_AT_UNLOAD"))
        work();
}
