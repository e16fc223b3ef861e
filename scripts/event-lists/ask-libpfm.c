/* Answers questions about the PMU that LIBPFM_FORCE_PMU names, through libpfm4's public interface.
 *
 * With the argument "list" it prints each event and its code, unit masks and modifiers.
 * Otherwise it reads a name from each line, and prints config, config1 and config2 in hex and the name with the
 * default masks that libpfm4 added, or "-" if libpfm4 refuses the name. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* libpfm4 encodes an uncore event only if sysfs has its PMU. These three stand in for the C library's functions. */
static const char devices[] = "/sys/bus/event_source/devices";

int access(const char *path, int mode)
{
    return strstr(path, devices) ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

FILE *fopen(const char *path, const char *mode)
{
    static char type[] = "77\n";
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return strstr(path, devices) ? fmemopen(type, strlen(type), "r") : real(path, mode);
}

int scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **))
{
    static const char *const boxes[]
        = {"uncore_imc_0", "uncore_cha_0", "uncore_cbox_0", "uncore_edc_eclk_0", "uncore_edc_uclk_0", "amd_l3", "amd_nb"};
    enum { COUNT = sizeof boxes / sizeof *boxes };
    if (!strstr(path, devices))
        return scandirat(AT_FDCWD, path, entries, filter, order);
    *entries = calloc(COUNT, sizeof **entries);
    for (int i = 0; i < COUNT; i++) {
        (*entries)[i] = calloc(1, sizeof(struct dirent));
        strcpy((*entries)[i]->d_name, boxes[i]);
    }
    return COUNT;
}

static void list_event(int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    printf("event %s %" PRIx64 "\n", event.name, event.code);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS)
            printf("%s %s %d\n", attribute.type == PFM_ATTR_UMASK ? "mask" : "modifier", attribute.name, attribute.is_dfl);
    }
}

static void list(const char *name)
{
    pfm_pmu_t number;
    pfm_for_all_pmus(number)
    {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info(number, &pmu) == PFM_SUCCESS && pmu.is_present && strcmp(pmu.name, name) == 0)
            for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
                list_event(index);
    }
}

static void encode(const char *name)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    char *full_name = NULL;
    pfm_perf_encode_arg_t argument = {.size = sizeof argument, .attr = &attributes, .fstr = &full_name};
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument) == PFM_SUCCESS)
        printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %s\n", (uint64_t)attributes.config, (uint64_t)attributes.config1,
               (uint64_t)attributes.config2, full_name ? full_name : name);
    else
        puts("-");
    free(full_name);
}

int main(int argc, char **argv)
{
    char line[4096];
    const char *pmu = getenv("LIBPFM_FORCE_PMU");
    if (!pmu || pfm_initialize() != PFM_SUCCESS)
        return 1;
    if (argc > 1 && strcmp(argv[1], "list") == 0)
        list(pmu);
    else
        while (fgets(line, sizeof line, stdin))
            encode(strtok(line, "\n"));
    return 0;
}
